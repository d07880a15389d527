/* A graph file made ready to run, as the flags say. */
#ifndef APP_MODEL_H
#define APP_MODEL_H

#include "environment.h"
#include "inputs.h"
#include "outputs.h"

typedef struct model {
    input_set inputs;
    output_set outputs;
    gr_plan *plan;
    gr_run *run;        /* NULL under ASSUME_SHAPE, which is for looking only */
    gr_tensor *results; /* the plan's outputs, after run_model */
    double load_ms;     /* from the file to being ready, less the reading of inputs */
} model;

/* Uses the flags -i, -o, --hint and --strict, and prints the plan's warnings. Close the model even
 * after a failure. */
gr_status open_model(const environment *shared, const char *path, const options *given,
                     missing_inputs missing, model *opened, gr_error *error);
void close_model(model *opened);

/* To await is to wait and request every output; to run is to launch and await. `terms` may be NULL.
 */
gr_status launch_model(model *opened, const gr_launch_options *terms, gr_error *error);
gr_status await_model(model *opened, gr_error *error);
gr_status run_model(model *opened, const gr_launch_options *terms, gr_error *error);

/* Runs it a few times, and gives their median time. */
gr_status warm_up(model *opened, double *median_ms, gr_error *error);

gr_port plan_output(const model *opened, int index);

#endif
