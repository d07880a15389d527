/* The command line: what it can say, and the commands that act on it. */
#ifndef SCHEDBENCH_OPTIONS_H
#define SCHEDBENCH_OPTIONS_H

#include "dag.h"

/* A status of the program's own: the fault is in the command line. */
#define WRONG_CALL ((gr_status)-1)

enum {
    NOT_GIVEN = -1
};

typedef struct options {
    const char *command; /* NULL if there is none */
    const shape *form;
    int tasks;
    int task_ns;
    int threads;
    int runs; /* 0 leaves it to the command */
    bool json;
    bool help;
    bool version;
} options;

gr_status parse_options(int argc, char **argv, options *given, gr_error *error);
void print_help(void);

gr_status run_command(const options *given, gr_error *error);

#endif
