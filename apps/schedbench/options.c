#include "options.h"

#include "flags.h"

#include <graphrun/runtime.h>

#include "base/error.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns. The flags follow the characters, in the order of their table. */
enum {
    OPERAND = 1,
    MISSING_VALUE = ':',
    HELP_LETTER = 'h',
    FIRST_FLAG = UCHAR_MAX + 1,
};

/* ---- Values */

static gr_status parse_whole(const flag *row, int *number, gr_error *error)
{
    char *end;
    double value = (double)strtoll(optarg, &end, 10);
    if (!isdigit((unsigned char)*optarg) || *end || value < row->minimum || value > row->maximum)
        return GRI_FAIL(error, WRONG_CALL, "--%s takes a whole number from %.0f to %.0f, not '%s'",
                        row->name, row->minimum, row->maximum, optarg);
    *number = (int)value;
    return GR_OK;
}

static gr_status parse_real(const flag *row, double *number, gr_error *error)
{
    char *end;
    *number = strtod(optarg, &end);
    if (end == optarg || *end || !(*number >= row->minimum && *number <= row->maximum))
        return GRI_FAIL(error, WRONG_CALL, "--%s takes a number from %g to %g, not '%s'", row->name,
                        row->minimum, row->maximum, optarg);
    return GR_OK;
}

static gr_status parse_seed(uint64_t *seed, gr_error *error)
{
    char *end;
    errno = 0;
    *seed = strtoull(optarg, &end, 10);
    if (!isdigit((unsigned char)*optarg) || *end || errno != 0)
        return GRI_FAIL(error, WRONG_CALL,
                        "--seed takes a whole number from 0 to %" PRIu64 ", not '%s'", UINT64_MAX,
                        optarg);
    return GR_OK;
}

static gr_status parse_shape(const shape **form, gr_error *error)
{
    *form = find_shape(optarg);
    if (*form)
        return GR_OK;
    gri_error_set(error, WRONG_CALL, "unknown shape '%s'; the shapes are", optarg);
    for (const shape *row = shapes; row->name; row++)
        gri_error_append(error, "%s %s", row == shapes ? "" : ",", row->name);
    return WRONG_CALL;
}

static gr_status add_word(const flag *row, word_list *words, gr_error *error)
{
    if (words->count == MAX_WORDS)
        return GRI_FAIL(error, WRONG_CALL, "--%s is given over %d times", row->name, MAX_WORDS);
    words->items[words->count++] = optarg;
    return GR_OK;
}

static gr_status parse_value(const flag *row, options *given, gr_error *error)
{
    void *field = (char *)given + row->offset;
    if (row->scope & GENERATED_ONLY)
        given->shape_flag = row->name;
    switch (row->type) {
    case SWITCH:
        *(bool *)field = true;
        return GR_OK;
    case TEXT:
        *(const char **)field = optarg;
        return GR_OK;
    case WORDS:
        return add_word(row, field, error);
    case WHOLE:
        return parse_whole(row, field, error);
    case REAL:
        return parse_real(row, field, error);
    case SEED:
        return parse_seed(field, error);
    default:
        return parse_shape(field, error);
    }
}

/* ---- Words */

static gr_status parse_operand(const char *word, options *given, gr_error *error)
{
    if (!given->command && strcmp(word, "help") == 0)
        given->help = true;
    else if (!given->command && strcmp(word, "version") == 0)
        given->version = true;
    else if (!given->command)
        given->command = word;
    else if (!given->file && strcmp(given->command, "run") != 0)
        given->file = word;
    else
        return GRI_FAIL(error, WRONG_CALL, "unexpected argument '%s'", word);
    return GR_OK;
}

static gr_status parse_word(int found, const char *word, options *given, gr_error *error)
{
    if (found >= FIRST_FLAG) {
        const flag *row = &flags[found - FIRST_FLAG];
        /* getopt_long takes abbreviations, which a new flag could make ambiguous. */
        if (strcspn(word, "=") != strlen("--") + strlen(row->name))
            return GRI_FAIL(error, WRONG_CALL, "unknown flag '%s'; did you mean '--%s'?", word,
                            row->name);
        return parse_value(row, given, error);
    }
    switch (found) {
    case OPERAND:
        return parse_operand(word, given, error);
    case HELP_LETTER:
        given->help = true;
        return GR_OK;
    case MISSING_VALUE:
        return GRI_FAIL(error, WRONG_CALL, "%s needs a value", word);
    default:
        if (optopt >= FIRST_FLAG)
            return GRI_FAIL(error, WRONG_CALL, "'%s' is a flag that takes no value", word);
        return GRI_FAIL(error, WRONG_CALL, "unknown flag '%s'", word);
    }
}

static gr_status check_scopes(const options *given, const bool *is_given, gr_error *error)
{
    const usage *chosen = find_usage(given->command);
    if (!chosen)
        return GR_OK;
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (is_given[i] && !(flags[i].scope & chosen->scope))
            return GRI_FAIL(error, WRONG_CALL, "--%s is not a flag of '%s'", flags[i].name,
                            given->command);
    if (chosen->scope != COMPARE && given->policies.count > 1)
        return GRI_FAIL(error, WRONG_CALL, "'%s' takes one --policy", given->command);
    return GR_OK;
}

static const options defaults = {
    .tasks = NOT_GIVEN,
    .task_cost = NOT_GIVEN,
    .edge_cost = NOT_GIVEN,
    .task_ns = NOT_GIVEN,
    .threads = GR_ALL_CORES,
    .processors = NOT_GIVEN,
    .deadline = INFINITY,
    .frames = 10,
    .seed = 1,
    .seeds = 5,
};

gr_status parse_options(int argc, char **argv, options *given, gr_error *error)
{
    *given = defaults;
    bool is_given[FLAG_COUNT] = {0};
    struct option known[FLAG_COUNT + 1] = {0};
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        int argument = flags[i].type == SWITCH ? no_argument : required_argument;
        known[i] = (struct option){flags[i].name, argument, NULL, FIRST_FLAG + (int)i};
    }
    /* The '-' keeps the words in their order, and the ':' leaves the messages to us. */
    while (optind < argc) {
        const char *word = argv[optind];
        int found = getopt_long(argc, argv, "-:h", known, NULL);
        if (found == -1)
            break;
        if (found >= FIRST_FLAG)
            is_given[found - FIRST_FLAG] = true;
        GRI_TRY(parse_word(found, word, given, error));
    }
    while (optind < argc)
        GRI_TRY(parse_operand(argv[optind++], given, error));
    return given->help ? GR_OK : check_scopes(given, is_given, error);
}
