/* What all the models of one command share. */
#ifndef APP_ENVIRONMENT_H
#define APP_ENVIRONMENT_H

#include "options.h"

struct environment {
    const options *given;
    gr_runtime *runtime;
    double start_ms; /* how long it took to open */
};

/* As --threads and --isa say. Close it even after a failure. */
gr_status open_environment(const options *given, environment *shared, gr_error *error);
void close_environment(environment *shared);

#endif
