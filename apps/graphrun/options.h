/* The command line: what it can say, and the tables from which it is parsed and explained.
 * A new flag is a field of `options` and a row of `flags`; a new command, a row of `commands`. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include "program.h"

typedef struct word_list {
    const char **items;
    size_t count;
} word_list;

typedef struct command command;
typedef struct environment environment;

/* The strings are those of argv. */
typedef struct options {
    const command *command;
    word_list operands;
    word_list inputs;
    word_list outputs;
    word_list shapes;
    word_list fixed;
    word_list limits;
    word_list plugins;
    const char *mean;
    const char *deviation;
    const char *labels;
    const char *trace;
    const char *beside;
    const char *hint;
    const char *costs;
    const char *configurations;
    const char *use;
    const char *instruction_set;
    const char *opencl_device;
    const char *rounding;
    const char *target;
    const char *name;
    const char *folder;
    const char *tuned; /* the file of configurations to write */
    const char *agreement;
    int threads;
    int seed;
    int runs;
    int resize;      /* or 0 */
    double rate;     /* or 0 */
    double max_loss; /* or negative */
    double seconds;
    bool hpvm_only;
    bool crop;
    bool bgr;
    bool strict;
    bool no_winograd;
    const char *policy;
    bool profile;
    bool self_test;
    bool json;
    bool dot;
    bool template;
    bool help;
    bool version;
} options;

/* A bit for each command. */
enum {
    RUN = 1 << 0,
    BENCH = 1 << 1,
    INSPECT = 1 << 2,
    CHECK = 1 << 3,
    DEVICES = 1 << 4,
    EXPORT = 1 << 5,
    TUNE = 1 << 6,
    EVERY_COMMAND = INT32_MAX,
};

struct command {
    const char *name; /* "" for the one that needs none */
    unsigned bit;
    /* A failure with an empty message has been reported already. */
    gr_status (*perform)(const environment *shared, gr_error *error);
    const char *operand; /* such as "FILE"; NULL if it takes none */
    bool many_operands;
    const char *summary;
    const char *examples; /* lines */
};

typedef enum flag_kind {
    SWITCH, /* sets a bool */
    NUMBER, /* an int */
    REAL,   /* a double */
    WORD,   /* a string */
    WORDS,  /* adds to a word_list */
} flag_kind;

typedef struct flag {
    const char *name;
    const char *value; /* what the help calls it; NULL for a switch */
    flag_kind kind;
    size_t field;      /* its offset in `options` */
    unsigned commands; /* those that take it */
    const char *help;
    const char *short_name;
    const char *excludes; /* a flag that it cannot go with */
    double minimum;
    double maximum;
} flag;

/* Each ends with a zeroed row. The first command is the one with no name. */
extern const command commands[];
extern const flag flags[];

/* Release the options even after a failure. */
gr_status parse_options(int count, char **words, options *given, gr_error *error);
void release_options(options *given);

/* `name` may be the short one. */
bool takes_flag(const command *chosen, const char *name);

void print_help(const command *topic);

gr_status run_command(const environment *shared, gr_error *error);
gr_status bench_command(const environment *shared, gr_error *error);
gr_status inspect_command(const environment *shared, gr_error *error);
gr_status export_command(const environment *shared, gr_error *error);
gr_status tune_command(const environment *shared, gr_error *error);
gr_status check_command(const environment *shared, gr_error *error);
gr_status devices_command(const environment *shared, gr_error *error);

#endif
