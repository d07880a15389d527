/* A graph file made ready to run, as the flags say. */
#ifndef APP_MODEL_H
#define APP_MODEL_H

#include "inputs.h"
#include "outputs.h"

typedef struct model {
    input_set inputs;
    output_set outputs;
    gr_plan *plan;
    gr_run *run;        /* NULL under ASSUME_SHAPE, which is for looking only */
    gr_tensor *results; /* the plan's outputs, after run_model */
    int threads;
    const char *instruction_set;
    double load_ms; /* from the file to being ready, less the reading of inputs */
} model;

/* As --threads and --isa say. */
gr_status start_runtime(const options *given, gr_runtime **runtime, gr_error *error);

/* Uses the flags -i, -o, --threads, --isa, --hint and --strict, and prints the plan's warnings.
 * Close the model even after a failure. */
gr_status open_model(const char *path, const options *given, missing_inputs missing, model *opened,
                     gr_error *error);
void close_model(model *opened);

/* Launches, waits, and requests every output. */
gr_status run_model(model *opened, gr_error *error);

gr_port plan_output(const model *opened, int index);

/* On the monotonic clock. */
double now_ms(void);

#endif
