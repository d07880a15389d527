/* A graph file made ready to run, as the flags say. */
#ifndef APP_MODEL_H
#define APP_MODEL_H

#include "environment.h"
#include "files/inputs.h"
#include "files/outputs.h"

typedef struct model {
    const environment *shared;
    bool is_main;    /* it is FILE, which the flags are about */
    gr_graph *graph; /* until it is dropped */
    input_set inputs;
    output_set outputs;
    gr_plan_cache *cache; /* or NULL */
    gr_plan *plan;
    gr_run *run;        /* NULL under ASSUME_SHAPE, which is for looking only */
    gr_tensor *results; /* the plan's outputs, once requested */
    double load_ms;     /* from the file to being ready, less the reading of inputs */
} model;

/* Loads FILE, and matches the arguments of -i, -o and --shape to its ports. Close a model even
 * after a failure. */
gr_status load_main_model(const environment *shared, model *loaded, gr_error *error);

/* Loads a graph that those flags are not for. Its inputs have yet to be assigned. */
gr_status load_model(const environment *shared, const char *path, model *loaded, gr_error *error);
void close_model(model *loaded);

/* Reads the inputs, compiles, drops the graph, and makes the run. */
gr_status prepare_model(model *loaded, missing_inputs missing, gr_error *error);

/* The parts of that. Compiling is for `tensors`, one to an input, and as -o, --hint and --strict
 * say; it may leave a plan to destroy even if it fails. An adopted plan replaces the model's; the
 * first one's warnings are printed. */
gr_status compile_model(const model *loaded, const gr_tensor *tensors, gr_plan **plan,
                        gr_error *error);
void adopt_plan(model *loaded, gr_plan *plan);
void drop_graph(model *loaded);

size_t variant_count(const gr_plan *plan);

/* From now on, compiling for shapes that were seen lately gives the same plan again. */
gr_status cache_plans(model *loaded, gr_error *error);

/* To await is to wait and request the results; to run, to launch and await. `terms` may be NULL. */
gr_status launch_model(model *prepared, const gr_launch_options *terms, gr_error *error);
gr_status await_model(model *prepared, gr_error *error);
gr_status run_model(model *prepared, const gr_launch_options *terms, gr_error *error);
gr_status request_results(model *prepared, gr_run *run, gr_error *error);

/* Runs it a few times, and gives their median time. */
gr_status warm_up(model *prepared, double *median_ms, gr_error *error);

#endif
