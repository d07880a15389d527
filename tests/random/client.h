/* A client sends frames through a plan, by a run or a stream, and compares what comes back with the
 * interpreter's account. Its first frames may fail or be cancelled; the last must be right again.
 * It makes no assertion, since it has a thread of its own. */
#ifndef TESTS_RANDOM_CLIENT_H
#define TESTS_RANDOM_CLIENT_H

#include "random/recipe.h"

typedef struct tally {
    int done;
    int failed;
    int cancelled;
} tally;

typedef struct client {
    const recipe *recipe;
    gr_plan *plan;
    uint64_t seed;

    tally tally;
    char complaint[1200]; /* the first disagreement, or "" */
} client;

/* The body of a thread, whose argument is a client. */
void run_client(void *argument);

#endif
