/* The tables from which the command line is parsed and explained. */
#ifndef SCHEDBENCH_FLAGS_H
#define SCHEDBENCH_FLAGS_H

#include <stddef.h>

/* Where a flag applies. */
enum {
    RUN = 1,
    SIMULATE = 2,
    COMPARE = 4,
    SIMULATIONS = SIMULATE | COMPARE,
    ANYWHERE = RUN | SIMULATIONS,
    GENERATED_ONLY = 8,
};

typedef enum value_type {
    SWITCH,
    TEXT,
    WORDS,
    WHOLE,
    REAL,
    SEED,
    SHAPE,
} value_type;

typedef struct flag {
    const char *name;
    const char *value; /* what the help calls it; NULL for a switch */
    int scope;
    value_type type;
    size_t offset;
    const char *help;
    double minimum;
    double maximum;
} flag;

typedef struct usage {
    const char *command;
    int scope;
    const char *arguments;
    const char *summary;
    const char *details;  /* lines */
    const char *examples; /* lines */
} usage;

enum {
    FLAG_COUNT = 25
};

extern const flag flags[];
/* Ends with a zeroed row. */
extern const usage usages[];

/* NULL if `command` is NULL or unknown. */
const usage *find_usage(const char *command);

#endif
