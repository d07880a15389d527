#include "formats/json.h"

#include "base/names.h"
#include "formats/signature.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* ---- Parsing */

/* cJSON notes the outcome of every parse in a global of its own, which this guards. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

/* The thread that held the lock is not in a forked child. What it was writing does not matter,
 * since each parse starts the global afresh. */
static void reset_parser_lock(void)
{
    pthread_mutex_init(&parser_lock, NULL);
}

/* This runs as the library loads, since at the first parse a fork could already be under way. */
__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, reset_parser_lock);
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static void prefix_position(const char *text, const char *at, gr_error *error)
{
    size_t line = 1;
    size_t column = 1;
    for (const char *c = text; c < at; c++) {
        bool ends_line = *c == '\n' || (*c == '\r' && c[1] != '\n');
        line += ends_line;
        column = ends_line ? 1 : column + !continues_character(*c);
    }
    gri_error_prefix(error, "line %zu, column %zu", line, column);
}

/* cJSON would cut a string short at a NUL, whether it is a byte or an escape. */
static const char *find_nul(const char *text, const char *end)
{
    const char *c = text;
    while (*(c += strcspn(c, "\\")) && strncmp(c, "\\u0000", 6) != 0)
        c += c[1] ? 2 : 1;
    return c < end ? c : NULL;
}

/* cJSON points one character too far when it wanted a key's opening quote, and at the start of the
 * contents when a string does not end. Where that hides the cause, this steps back. */
static const char *cause_of(const char *text, const char *at)
{
    if (at == text || strchr(" \t\r\n,:[{", at[-1]))
        return at;
    const char *before = at - 1;
    while (before > text && strchr(" \t\r\n", before[-1]))
        before--;
    return before > text && strchr(",{", before[-1]) ? at - 1 : at;
}

/* Python's json module writes these words unless it is told not to. */
static bool is_bare_non_finite(const char *at)
{
    return strncmp(at, "NaN", 3) == 0 || strncmp(at + (*at == '-'), "Infinity", 8) == 0;
}

static void explain_syntax(const char *text, const char *end, const char *at, gr_error *error)
{
    at = cause_of(text, at < end ? at : end);
    const char *before = at;
    while (before > text && strchr(" \t\r\n", before[-1]))
        before--;
    size_t shown = gri_min(strcspn(at, "\r\n"), 24);
    while (shown > 0 && continues_character(at[shown]))
        shown--;
    if (!at[strspn(at, " \t\r\n")])
        gri_error_set(error, GR_INVALID, "the JSON ends too soon: a bracket is left open");
    else if (*at == '/' || *at == '#')
        gri_error_set(error, GR_INVALID, "JSON has no comments");
    else if (*at == '\'')
        gri_error_set(error, GR_INVALID, "JSON's strings take double quotes");
    else if (is_bare_non_finite(at))
        gri_error_set(error, GR_INVALID,
                      "JSON has no NaN or Infinity; a 'value' takes \"nan\", \"inf\" and \"-inf\"");
    else if ((*at == '}' || *at == ']') && before > text && before[-1] == ',')
        gri_error_set(error, GR_INVALID, "JSON allows no comma before '%c'", *at);
    else
        gri_error_set(error, GR_INVALID, "JSON syntax error at '%.*s'", (int)shown, at);
    prefix_position(text, at, error);
}

/* cJSON takes its memory from malloc, where we cannot count it. Every item but the first follows
 * one of these characters. */
static size_t bytes_of_items(const char *text)
{
    size_t count = 0;
    for (const char *c = text; *c; c++)
        count += *c == ',' || *c == '[' || *c == '{';
    return gri_saturating_multiply(count, sizeof(cJSON));
}

gr_status gri_json_parse(gri_file *file, gri_origin *origin, cJSON **document, gr_error *error)
{
    *document = NULL;
    GRI_TRY(gri_file_own(file, error));
    GRI_TRY(gri_origin_work(origin, bytes_of_items(file->data), error));
    const char *text = file->data + gri_byte_order_mark_bytes(file);
    const char *end = file->data + file->bytes;
    const char *stop = find_nul(text, end);
    if (stop) {
        gri_error_set(error, GR_INVALID, "the NUL character is not allowed");
        prefix_position(text, stop, error);
        return GR_INVALID;
    }
    stop = text;
    pthread_mutex_lock(&parser_lock);
    errno = 0;
    *document = cJSON_ParseWithLengthOpts(text, (size_t)(end - text) + 1, &stop, true);
    bool ran_out = errno == ENOMEM;
    pthread_mutex_unlock(&parser_lock);
    if (*document)
        return GR_OK;
    if (ran_out)
        return GRI_NO_MEMORY(error);
    explain_syntax(text, end, stop, error);
    return GR_INVALID;
}

/* ---- Objects and values */

static gr_status refuse_key(const char *key, const char *const *keys, gr_error *error)
{
    gri_error_set(error, GR_INVALID, "unknown key '%.100s'", key);
    gri_suggestion suggestion = {.typed = key};
    for (size_t i = 0; keys[i]; i++)
        gri_suggestion_offer(&suggestion, keys[i]);
    gri_suggestion_append(&suggestion, error);
    for (size_t i = 0; !suggestion.nearest && keys[i]; i++)
        gri_error_append(error, "%s'%s'", i == 0 ? "; the keys here are " : ", ", keys[i]);
    return GR_INVALID;
}

gr_status gri_json_check_keys(const cJSON *object, const char *const *keys, gr_error *error)
{
    if (!cJSON_IsObject(object))
        return GRI_FAIL(error, GR_INVALID, "it must be an object, not %s",
                        gri_json_describe(object).text);
    uint32_t seen = 0;
    for (const cJSON *member = object->child; member; member = member->next) {
        unsigned index = 0;
        while (keys[index] && strcmp(keys[index], member->string) != 0)
            index++;
        if (!keys[index])
            return refuse_key(member->string, keys, error);
        if (seen & 1U << index)
            return GRI_FAIL(error, GR_INVALID, "the key '%s' is given twice", keys[index]);
        seen |= 1U << index;
    }
    return GR_OK;
}

const cJSON *gri_json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

gr_status gri_json_optional_string(const cJSON *object, const char *key, const char **text,
                                   gr_error *error)
{
    const cJSON *item = gri_json_get(object, key);
    *text = cJSON_GetStringValue(item);
    if (item && !*text)
        return GRI_FAIL(error, GR_INVALID, "'%s' must be a string, not %s", key,
                        gri_json_describe(item).text);
    if (*text && !**text)
        return GRI_FAIL(error, GR_INVALID, "'%s' is empty", key);
    return GR_OK;
}

gr_status gri_json_string(const cJSON *object, const char *key, const char **text, gr_error *error)
{
    GRI_TRY(gri_json_optional_string(object, key, text, error));
    return *text ? GR_OK : GRI_FAIL(error, GR_INVALID, "the key '%s' is missing", key);
}

gr_status gri_json_optional_list(const cJSON *object, const char *key, const cJSON **list,
                                 gr_error *error)
{
    *list = gri_json_get(object, key);
    if (*list && !cJSON_IsArray(*list))
        return GRI_FAIL(error, GR_INVALID, "'%s' must be a list, not %s", key,
                        gri_json_describe(*list).text);
    return GR_OK;
}

gr_status gri_json_flag(const cJSON *object, const char *key, bool *flag, gr_error *error)
{
    const cJSON *item = gri_json_get(object, key);
    *flag = cJSON_IsTrue(item);
    if (item && !cJSON_IsBool(item))
        return GRI_FAIL(error, GR_INVALID, "'%s' must be true or false, not %s", key,
                        gri_json_describe(item).text);
    return GR_OK;
}

bool gri_json_is_integer(const cJSON *item)
{
    return cJSON_IsNumber(item) && fabs(item->valuedouble) < 0x1p53 &&
           item->valuedouble == trunc(item->valuedouble);
}

gri_json_text gri_json_describe(const cJSON *item)
{
    gri_json_text result = {"null"};
    if (cJSON_IsNumber(item))
        snprintf(result.text, sizeof result.text, "%.15g", item->valuedouble);
    else if (cJSON_IsString(item))
        snprintf(result.text, sizeof result.text, "\"%.64s\"", item->valuestring);
    else if (cJSON_IsBool(item))
        snprintf(result.text, sizeof result.text, "%s", cJSON_IsTrue(item) ? "true" : "false");
    else if (!cJSON_IsNull(item))
        snprintf(result.text, sizeof result.text, cJSON_IsArray(item) ? "a list" : "an object");
    return result;
}
