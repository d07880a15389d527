#include "options.h"

#include "file_paths.h"
#include "text.h"

#include "base/names.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

typedef struct parser {
    char **next;
    char **end;
    bool *seen;         /* by row of `flags` */
    bool may_have_verb; /* the first operand follows no command, and no "--" */
    bool said_run;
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

bool takes_flag(const command *chosen, const char *name)
{
    for (const flag *row = flags; row->name; row++)
        if ((is_spelt(name, row->name) || is_spelt(name, row->short_name)) &&
            row->commands & chosen->bit)
            return true;
    return false;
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

static const char *spoken_name(const command *row)
{
    return *row->name ? row->name : "run";
}

static const command *find_command(const char *word)
{
    for (const command *row = commands; row->name; row++)
        if (strcmp(spoken_name(row), word) == 0)
            return row;
    return NULL;
}

static gr_status refuse_unknown_command(const char *word, gr_error *error)
{
    gri_suggestion suggestion = {.typed = word};
    for (const command *row = commands; row->name; row++)
        gri_suggestion_offer(&suggestion, spoken_name(row));
    gri_error_set(error, WRONG_CALL, "unknown command '%s'", word);
    gri_suggestion_append(&suggestion, error);
    return WRONG_CALL;
}

/* Only the first word that is no flag can name a command. "run" is left to parse_verb. */
static bool parse_command(parser *state, const char *word)
{
    options *given = state->given;
    if (given->command != commands || given->operands.count > 0)
        return false;
    const command *named = find_command(word);
    given->command = named ? named : commands;
    state->may_have_verb = given->command == commands;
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
        else if (only_operands || !parse_command(state, word))
            add_word(&state->given->operands, word);
    }
    return GR_OK;
}

static gr_status choose_topic(options *given, const char *word, gr_error *error)
{
    const command *topic = find_command(word);
    if (!topic)
        return refuse_unknown_command(word, error);
    given->command = topic;
    return GR_OK;
}

/* "run", "help" and "version" mean what they say, unless they are all that could be FILE and such a
 * file exists. */
static gr_status parse_verb(parser *state, gr_error *error)
{
    options *given = state->given;
    word_list *operands = &given->operands;
    const char *verb = operands->items[0];
    if (operands->count == 1 && access(verb, F_OK) == 0 && !is_folder(verb))
        return GR_OK;
    if (strcmp(verb, "run") == 0) {
        state->said_run = true;
        operands->count--;
        memmove(operands->items, operands->items + 1, operands->count * sizeof *operands->items);
    } else if (strcmp(verb, "version") == 0) {
        given->version = true;
    } else if (strcmp(verb, "help") == 0) {
        given->help = true;
        if (operands->count > 1)
            return choose_topic(given, operands->items[1], error);
    }
    return GR_OK;
}

static gr_status refuse_foreign_flag(const command *chosen, const char *name, gr_error *error)
{
    gri_error_set(error, WRONG_CALL, "'graphrun %s' does not take %s",
                  *chosen->name ? chosen->name : chosen->operand, name);
    const char *separator = "; it is for ";
    for (const command *row = commands; row->name; row++) {
        if (!takes_flag(row, name))
            continue;
        gri_error_append(error, "%s'%s'", separator, spoken_name(row));
        separator = ", ";
    }
    return WRONG_CALL;
}

static gr_status check_flags(const parser *state, gr_error *error)
{
    const command *chosen = state->given->command;
    for (const flag *row = flags; row->name; row++) {
        if (!state->seen[row - flags])
            continue;
        if (!(row->commands & chosen->bit))
            return refuse_foreign_flag(chosen, row->name, error);
        if (row->excludes && state->seen[find_flag(state, row->excludes) - flags])
            return GRI_FAIL(error, WRONG_CALL, "%s cannot go with %s", row->name, row->excludes);
    }
    return GR_OK;
}

static gr_status refuse_operand(const command *chosen, const char *word, gr_error *error)
{
    gri_error_set(error, WRONG_CALL, "unexpected argument '%s'", word);
    bool may_be_input =
        strpbrk(word, "./=") && !ends_with(word, ".onnx") && !ends_with(word, ".json");
    if (may_be_input && takes_flag(chosen, "-i"))
        gri_error_append(error, "; each input's file goes after its own -i");
    return WRONG_CALL;
}

static gr_status check_operands(const parser *state, gr_error *error)
{
    const command *chosen = state->given->command;
    const word_list *operands = &state->given->operands;
    size_t needed = chosen->operand ? 1 : 0;
    if (operands->count < needed)
        return GRI_FAIL(error, WRONG_CALL, "%s is missing", chosen->operand);
    if (operands->count == needed || chosen->many_operands)
        return GR_OK;
    if (chosen != commands || state->said_run || strpbrk(operands->items[0], "./"))
        return refuse_operand(chosen, operands->items[needed], error);
    return refuse_unknown_command(operands->items[0], error);
}

gr_status parse_options(int count, char **words, options *given, gr_error *error)
{
    size_t flag_count = 0;
    while (flags[flag_count].name)
        flag_count++;
    parser state = {words, words + count, new_array(flag_count, sizeof(bool)), .given = given};
    given->command = commands;

    gr_status status = parse_words(&state, error);
    if (status == GR_OK && state.may_have_verb)
        status = parse_verb(&state, error);
    if (status == GR_OK && !given->help && !given->version) {
        status = check_operands(&state, error);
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
