#include "document.h"

#include "formats/signature.h"

#include <string.h>

enum {
    MAX_FILE_BYTES = 1 << 30
};

/* The parser would find only a NUL or a syntax error in these. An ONNX model has no signature. */
static gr_status refuse_other_formats(const gri_file *file, gr_error *error)
{
    gri_signature signature = gri_signature_of(file);
    if (signature.format != GRI_JSON_FORMAT && signature.description)
        return GRI_FAIL(error, GR_INVALID, "it is %s, not JSON", signature.description);
    if (signature.format == GRI_UNKNOWN_FORMAT && memchr(file->data, 0, file->bytes))
        return GRI_FAIL(error, GR_INVALID, "it is not JSON in UTF-8; a model needs --costs FILE");
    return GR_OK;
}

gr_status read_document(const char *path, cJSON **document, gr_error *error)
{
    *document = NULL;
    gri_file file;
    GRI_TRY(gri_file_read_within(path, MAX_FILE_BYTES, NULL, &file, error));
    gri_origin origin = gri_origin_make(&file, NULL, NULL);
    gr_status status = refuse_other_formats(&file, error);
    if (status == GR_OK)
        status = gri_json_parse(&file, &origin, document, error);
    gri_file_release(&file);
    return GRI_IN_CONTEXT(status, error, "%s", path);
}

bool is_amount(const cJSON *item, double minimum)
{
    return cJSON_IsNumber(item) && item->valuedouble >= minimum && item->valuedouble <= MAX_AMOUNT;
}

gr_status read_amount(const cJSON *object, const char *key, double minimum, double *amount,
                      gr_error *error)
{
    const cJSON *item = gri_json_get(object, key);
    if (!item)
        return GR_OK;
    if (!is_amount(item, minimum))
        return GRI_FAIL(error, GR_INVALID, "'%s' must be a number from %g to %g, not %s", key,
                        minimum, MAX_AMOUNT, gri_json_describe(item).text);
    *amount = item->valuedouble;
    return GR_OK;
}

gr_status read_count(const cJSON *object, const char *key, uint32_t maximum, uint32_t *count,
                     gr_error *error)
{
    const cJSON *item = gri_json_get(object, key);
    if (!item)
        return GR_OK;
    if (!gri_json_is_integer(item) || item->valuedouble < 1 || item->valuedouble > maximum)
        return GRI_FAIL(error, GR_INVALID, "'%s' must be a whole number from 1 to %u, not %s", key,
                        maximum, gri_json_describe(item).text);
    *count = (uint32_t)item->valuedouble;
    return GR_OK;
}

gr_status require_key(const cJSON *object, const char *key, gr_error *error)
{
    if (!cJSON_IsObject(object))
        return GRI_FAIL(error, GR_INVALID, "it must be an object, not %s",
                        gri_json_describe(object).text);
    if (!gri_json_get(object, key))
        return GRI_FAIL(error, GR_INVALID, "the key '%s' is missing", key);
    return GR_OK;
}

gr_status read_filled_list(const cJSON *object, const char *key, const cJSON **list,
                           gr_error *error)
{
    GRI_TRY(require_key(object, key, error));
    GRI_TRY(gri_json_optional_list(object, key, list, error));
    return (*list)->child ? GR_OK : GRI_FAIL(error, GR_INVALID, "'%s' is empty", key);
}

gr_status read_name(const cJSON *object, const char *key, gri_arena *arena, const char **name,
                    gr_error *error)
{
    GRI_TRY(require_key(object, key, error));
    GRI_TRY(gri_json_string(object, key, name, error));
    *name = gri_arena_string(arena, *name);
    return *name ? GR_OK : GRI_NO_MEMORY(error);
}

static void prefix_item(const cJSON *list, size_t index, const cJSON *item, gr_error *error)
{
    const char *name = cJSON_GetStringValue(gri_json_get(item, "id"));
    if (!name)
        name = cJSON_GetStringValue(gri_json_get(item, "name"));
    if (name)
        gri_error_prefix(error, "%s[%zu] ('%.100s')", list->string, index, name);
    else
        gri_error_prefix(error, "%s[%zu]", list->string, index);
}

gr_status read_each(const cJSON *list, item_reader read, void *reader, gr_error *error)
{
    size_t index = 0;
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next, index++) {
        gr_status status = read(reader, item, error);
        if (status != GR_OK) {
            prefix_item(list, index, item, error);
            return status;
        }
    }
    return GR_OK;
}
