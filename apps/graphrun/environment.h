/* What all the models of one command share. */
#ifndef APP_ENVIRONMENT_H
#define APP_ENVIRONMENT_H

#include "images/recipe.h"
#include "limit_set.h"

#include <graphrun/registry.h>

struct environment {
    const options *given;
    limit_set limits;
    image_recipe recipe;
    gr_rounding rounding;
    gr_runtime *runtime;
    gr_registry *registry;
    const gr_policy *policy;           /* or NULL */
    gr_trace *trace;                   /* or NULL */
    gr_costs *costs;                   /* or NULL */
    size_t loaded_costs;               /* how many it held at first */
    gr_configurations *configurations; /* or NULL */
    double start_ms;                   /* how long it took to open */
};

/* As the flags say. Close it even after a failure. */
gr_status open_environment(const options *given, environment *shared, gr_error *error);
void close_environment(environment *shared);

/* Writes the trace, if one was asked for, once a command has ended with `outcome`. A failed
 * command's is written too if anything ran. Gives the status to end with. */
gr_status save_trace(const environment *shared, gr_status outcome, gr_error *error);

/* The same for the costs, if anything was measured. */
gr_status save_costs(const environment *shared, gr_status outcome, gr_error *error);

#endif
