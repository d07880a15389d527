#include "options.h"

#include "base/names.h"

#include <ctype.h>
#include <string.h>

typedef struct parser {
    char **next;
    char **end;
    bool *seen; /* by row of `flags` */
    options *given;
} parser;

static void add_word(word_list *list, const char *word)
{
    list->items = allocated(reallocarray(list->items, list->count + 1, sizeof *list->items));
    list->items[list->count++] = word;
}

static bool is_spelt(const char *word, const char *name)
{
    size_t length = strcspn(word, "=");
    return name && strlen(name) == length && strncmp(word, name, length) == 0;
}

/* The flag of a word such as "--runs" or "--runs=5", or NULL. Of two that are spelt alike, it is
 * the command's own. */
static const flag *find_flag(const parser *state, const char *word)
{
    const flag *found = NULL;
    for (const flag *row = flags; row->name; row++)
        if ((is_spelt(word, row->name) || is_spelt(word, row->short_name)) &&
            (!found || row->commands & state->given->command->bit))
            found = row;
    return found;
}

static gr_status refuse_unknown_flag(const char *word, gr_error *error)
{
    char *name = allocated(strndup(word, strcspn(word, "=")));
    gri_suggestion suggestion = {.typed = name};
    for (const flag *row = flags; row->name; row++)
        gri_suggestion_offer(&suggestion, row->name);
    gri_error_set(error, WRONG_CALL, "unknown flag '%s'", name);
    gri_suggestion_append(&suggestion, error);
    free(name);
    return WRONG_CALL;
}

static bool is_in_range(const flag *row, double value)
{
    return value >= row->minimum && value <= row->maximum;
}

static gr_status parse_real(const flag *row, const char *text, double *real, gr_error *error)
{
    char *end;
    *real = strtod(text, &end);
    if (*end || !is_in_range(row, *real))
        return GRI_FAIL(error, WRONG_CALL, "%s takes a number from %.10g to %.10g, not '%s'",
                        row->name, row->minimum, row->maximum, text);
    return GR_OK;
}

static gr_status parse_number(const flag *row, const char *text, int *number, gr_error *error)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || !is_in_range(row, (double)value))
        return GRI_FAIL(error, WRONG_CALL, "%s takes a whole number from %.0f to %.0f, not '%s'",
                        row->name, row->minimum, row->maximum, text);
    *number = (int)value;
    return GR_OK;
}

static gr_status parse_flag(parser *state, const char *word, gr_error *error)
{
    const flag *row = find_flag(state, word);
    if (!row)
        return refuse_unknown_flag(word, error);
    state->seen[row - flags] = true;
    void *field = (char *)state->given + row->field;
    const char *value = strchr(word, '=');

    if (row->kind == SWITCH) {
        *(bool *)field = true;
        return value ? GRI_FAIL(error, WRONG_CALL, "%s takes no value", row->name) : GR_OK;
    }
    if (value)
        value++;
    else if (state->next < state->end && !find_flag(state, *state->next))
        value = *state->next++;
    if (!value || !*value)
        return GRI_FAIL(error, WRONG_CALL, "%.*s needs a value: %s", (int)strcspn(word, "="), word,
                        row->value);

    if (row->kind == NUMBER)
        return parse_number(row, value, field, error);
    if (row->kind == REAL)
        return parse_real(row, value, field, error);
    if (row->kind == WORDS)
        add_word(field, value);
    else
        *(const char **)field = value;
    return GR_OK;
}

/* Only the first word that is no flag can name a command. */
static bool parse_command(options *given, const char *word)
{
    if (given->command != commands || given->operands.count > 0)
        return false;
    for (const command *row = commands + 1; row->name; row++)
        if (strcmp(row->name, word) == 0)
            given->command = row;
    return given->command != commands;
}

static gr_status parse_words(parser *state, gr_error *error)
{
    bool only_operands = false;
    while (state->next < state->end) {
        const char *word = *state->next++;
        if (!only_operands && strcmp(word, "--") == 0)
            only_operands = true;
        else if (!only_operands && word[0] == '-')
            GRI_TRY(parse_flag(state, word, error));
        else if (only_operands || !parse_command(state->given, word))
            add_word(&state->given->operands, word);
    }
    return GR_OK;
}

static gr_status check_flags(const parser *state, gr_error *error)
{
    const command *chosen = state->given->command;
    for (const flag *row = flags; row->name; row++) {
        if (!state->seen[row - flags])
            continue;
        if (!(row->commands & chosen->bit))
            return GRI_FAIL(error, WRONG_CALL, "'graphrun %s' does not take %s",
                            *chosen->name ? chosen->name : chosen->operand, row->name);
        if (row->excludes && state->seen[find_flag(state, row->excludes) - flags])
            return GRI_FAIL(error, WRONG_CALL, "%s cannot go with %s", row->name, row->excludes);
    }
    return GR_OK;
}

static gr_status check_operands(const options *given, gr_error *error)
{
    const command *chosen = given->command;
    const word_list *operands = &given->operands;
    size_t needed = chosen->operand ? 1 : 0;
    if (operands->count < needed)
        return GRI_FAIL(error, WRONG_CALL, "%s is missing", chosen->operand);
    if (operands->count == needed || chosen->many_operands)
        return GR_OK;

    const char *first = operands->items[0];
    if (chosen != commands || strpbrk(first, "./"))
        return GRI_FAIL(error, WRONG_CALL, "unexpected argument '%s'", operands->items[needed]);
    gri_suggestion suggestion = {.typed = first};
    for (const command *row = commands + 1; row->name; row++)
        gri_suggestion_offer(&suggestion, row->name);
    gri_error_set(error, WRONG_CALL, "unknown command '%s'", first);
    gri_suggestion_append(&suggestion, error);
    return WRONG_CALL;
}

gr_status parse_options(int count, char **words, options *given, gr_error *error)
{
    size_t flag_count = 0;
    while (flags[flag_count].name)
        flag_count++;
    parser state = {words, words + count, new_array(flag_count, sizeof(bool)), given};
    given->command = commands;

    gr_status status = parse_words(&state, error);
    if (status == GR_OK && !given->help && !given->version) {
        status = check_operands(given, error);
        if (status == GR_OK)
            status = check_flags(&state, error);
    }
    free(state.seen);
    return status;
}

void release_options(options *given)
{
    for (const flag *row = flags; row->name; row++) {
        if (row->kind != WORDS)
            continue;
        word_list *list = (word_list *)((char *)given + row->field);
        free(list->items);
        *list = (word_list){0}; /* two flags may share it */
    }
    free(given->operands.items);
}
