#include "options.h"

#include <graphrun/runtime.h>

#include "base/error.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_TASKS = 10000000,
    MAX_TASK_NS = 1000000000,
    MAX_RUNS = 10000000,
};

/* What getopt_long returns; flags with no letter lie past the characters. */
enum {
    OPERAND = 1,
    MISSING_VALUE = ':',
    HELP_LETTER = 'h',
    SHAPE = UCHAR_MAX + 1,
    TASKS,
    TASK_NS,
    THREADS,
    RUNS,
    JSON,
    HELP,
    VERSION,
};

static const struct option flags[] = {
    {"shape", required_argument, NULL, SHAPE},
    {"tasks", required_argument, NULL, TASKS},
    {"task-ns", required_argument, NULL, TASK_NS},
    {"threads", required_argument, NULL, THREADS},
    {"runs", required_argument, NULL, RUNS},
    {"json", no_argument, NULL, JSON},
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, VERSION},
    {0},
};

void print_help(void)
{
    puts("Usage: schedbench run --shape S --tasks N --task-ns T [FLAG]...\n"
         "Time the scheduler on a graph of N C functions, once it is seen to call them in order.\n"
         "\n"
         "Flags:\n"
         "      --shape S      one of the shapes below\n"
         "      --tasks N      how many nodes the graph has\n"
         "      --task-ns T    the nanoseconds for which each spins; with 0 it is empty\n"
         "      --threads N    worker threads, or 0 for none (default: one per core)\n"
         "      --runs R       how many runs to time (default: half a second's worth)\n"
         "      --json         print JSON\n"
         "  -h, --help         print this help\n"
         "      --version      print the version\n"
         "\n"
         "Shapes:");
    for (const shape *row = shapes; row->name; row++)
        printf("  %-11s%s\n", row->name, row->summary);
    puts("\nExamples:\n"
         "  schedbench run --shape wavefront --tasks 65536 --task-ns 0\n"
         "  schedbench run --shape tree --tasks 4096 --task-ns 10000 --threads 2 --json\n"
         "\n"
         "The exit status is 0, 1 for a failure, or 2 for a wrong call.");
}

static gr_status parse_number(const char *flag, int minimum, int maximum, int *number,
                              gr_error *error)
{
    char *end;
    long long value = strtoll(optarg, &end, 10);
    if (!isdigit((unsigned char)*optarg) || *end || value < minimum || value > maximum)
        return GRI_FAIL(error, WRONG_CALL, "%s takes a whole number from %d to %d, not '%s'", flag,
                        minimum, maximum, optarg);
    *number = (int)value;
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

static gr_status parse_operand(const char *word, options *given, gr_error *error)
{
    if (given->command)
        return GRI_FAIL(error, WRONG_CALL, "unexpected argument '%s'", word);
    given->command = word;
    return GR_OK;
}

static gr_status parse_word(int found, const char *word, options *given, gr_error *error)
{
    switch (found) {
    case OPERAND:
        return parse_operand(word, given, error);
    case SHAPE:
        return parse_shape(&given->form, error);
    case TASKS:
        return parse_number("--tasks", 1, MAX_TASKS, &given->tasks, error);
    case TASK_NS:
        return parse_number("--task-ns", 0, MAX_TASK_NS, &given->task_ns, error);
    case THREADS:
        return parse_number("--threads", 0, GR_MAX_THREADS, &given->threads, error);
    case RUNS:
        return parse_number("--runs", 1, MAX_RUNS, &given->runs, error);
    case JSON:
        given->json = true;
        return GR_OK;
    case HELP:
    case HELP_LETTER:
        given->help = true;
        return GR_OK;
    case VERSION:
        given->version = true;
        return GR_OK;
    case MISSING_VALUE:
        return GRI_FAIL(error, WRONG_CALL, "%s needs a value", word);
    default:
        if (optopt >= SHAPE)
            return GRI_FAIL(error, WRONG_CALL, "'%s' is a flag that takes no value", word);
        return GRI_FAIL(error, WRONG_CALL, "unknown flag '%s'", word);
    }
}

gr_status parse_options(int argc, char **argv, options *given, gr_error *error)
{
    *given = (options){.tasks = NOT_GIVEN, .task_ns = NOT_GIVEN, .threads = GR_ALL_CORES};
    /* The '-' keeps the words in their order, and the ':' leaves the messages to us. */
    while (optind < argc) {
        const char *word = argv[optind];
        int found = getopt_long(argc, argv, "-:h", flags, NULL);
        if (found == -1)
            break;
        GRI_TRY(parse_word(found, word, given, error));
    }
    while (optind < argc)
        GRI_TRY(parse_operand(argv[optind++], given, error));
    return GR_OK;
}
