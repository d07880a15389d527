/* The command line: what it can say, and the commands that act on it. */
#ifndef SCHEDBENCH_OPTIONS_H
#define SCHEDBENCH_OPTIONS_H

#include "../common/wrong_call.h"
#include "dag.h"

enum {
    NOT_GIVEN = -1,
    MAX_WORDS = 64,
};

/* The values of a flag that may be repeated. */
typedef struct word_list {
    int count;
    const char *items[MAX_WORDS];
} word_list;

/* Texts are NULL unless they are given. */
typedef struct options {
    const char *command;
    const char *file;
    word_list policies;
    word_list plugins;
    bool json;
    bool help;
    bool version;

    const shape *form;
    int tasks;
    double task_cost;
    double edge_cost;
    double edge_bytes;
    const char *shape_flag; /* the name of one of these five that was given */

    int task_ns;
    int threads;
    int runs; /* 0 leaves it to the command */

    const char *costs;
    const char *machine;
    int processors;
    double period;   /* or 0 */
    double deadline; /* or INFINITY */
    int frames;
    uint64_t seed;
    double noise;

    int seeds;
    word_list baseline;
    bool csv;
    const char *html;
} options;

/* Refuses a flag or an operand that the command has no use for. */
gr_status parse_options(int argc, char **argv, options *given, gr_error *error);
/* Of that command; of them all if it is NULL or unknown. */
void print_help(const char *command);

gr_status run_command(const options *given, gr_error *error);
gr_status simulate_command(const options *given, gr_error *error);
gr_status compare_command(const options *given, gr_error *error);

#endif
