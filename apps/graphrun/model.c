#include "model.h"

#include "text.h"
#include "times.h"

/* Warming up ends at whichever comes first. */
enum {
    WARM_UP_RUNS = 10,
    WARM_UP_MS = 1000,
};

/* Only compiling can tell whether the names that -o gives exist: they are at fault if the graph
 * compiles without them. */
static bool kept_names_are_wrong(gr_runtime *runtime, const gr_graph *graph,
                                 gr_compile_options wanted)
{
    if (wanted.keep_count == 0)
        return false;
    gr_plan *plan;
    wanted.keep_count = 0;
    gr_status status = gr_compile(runtime, graph, &wanted, &plan, NULL);
    gr_plan_destroy(plan);
    return status == GR_OK;
}

static gr_status compile(gr_runtime *runtime, const gr_graph *graph, const options *given,
                         model *opened, gr_error *error)
{
    gr_compile_options wanted = {
        .size = sizeof wanted,
        .inputs = opened->inputs.tensors,
        .input_count = opened->inputs.count,
        .keep = opened->outputs.inner_values.items,
        .keep_count = opened->outputs.inner_values.count,
        .hint = given->hint,
        .strict = given->strict,
    };
    gr_status status = gr_compile(runtime, graph, &wanted, &opened->plan, error);
    if (status == GR_INVALID && kept_names_are_wrong(runtime, graph, wanted))
        return WRONG_CALL;
    GRI_TRY(status);
    for (int i = 0; gr_plan_warning(opened->plan, i); i++)
        print_message("warning: %s", gr_plan_warning(opened->plan, i));
    return GR_OK;
}

static gr_status prepare(gr_runtime *runtime, gr_graph *graph, const options *given,
                         missing_inputs missing, model *opened, gr_error *error)
{
    uint64_t start = gr_now();
    GRI_TRY(gather_outputs(gr_root(graph), &given->outputs, &opened->outputs, error));
    GRI_TRY(gather_inputs(gr_root(graph), &given->inputs, missing, &opened->inputs, error));
    opened->load_ms -= ms_since(start);
    return compile(runtime, graph, given, opened, error);
}

gr_status open_model(const environment *shared, const char *path, const options *given,
                     missing_inputs missing, model *opened, gr_error *error)
{
    *opened = (model){.load_ms = shared->start_ms};
    uint64_t start = gr_now();
    gr_graph *graph;
    GRI_TRY(gr_graph_load(path, NULL, &graph, error));
    gr_status status = prepare(shared->runtime, graph, given, missing, opened, error);
    /* The graph's weights go before the run's memory comes. */
    gr_graph_destroy(graph);
    GRI_TRY(status);

    if (missing != ASSUME_SHAPE)
        GRI_TRY(gr_run_create(opened->plan, &opened->run, error));
    opened->results = new_array((size_t)gr_plan_output_count(opened->plan), sizeof(gr_tensor));
    opened->load_ms += ms_since(start);
    return GR_OK;
}

void close_model(model *opened)
{
    free(opened->results);
    gr_run_destroy(opened->run);
    gr_plan_destroy(opened->plan);
    release_outputs(&opened->outputs);
    release_inputs(&opened->inputs);
}

gr_status launch_model(model *opened, const gr_launch_options *terms, gr_error *error)
{
    return gr_launch(opened->run, opened->inputs.tensors, opened->inputs.count, terms, error);
}

gr_status await_model(model *opened, gr_error *error)
{
    GRI_TRY(gr_wait(opened->run, error));
    int count = gr_plan_output_count(opened->plan);
    for (int i = 0; i < count; i++)
        GRI_TRY(gr_request_tensor(opened->run, i, GR_HOST, &opened->results[i], error));
    return GR_OK;
}

gr_status run_model(model *opened, const gr_launch_options *terms, gr_error *error)
{
    GRI_TRY(launch_model(opened, terms, error));
    return await_model(opened, error);
}

gr_status warm_up(model *opened, double *median_ms, gr_error *error)
{
    double times[WARM_UP_RUNS];
    size_t count = 0;
    for (double spent = 0; count < WARM_UP_RUNS && spent < WARM_UP_MS; spent += times[count++]) {
        uint64_t start = gr_now();
        GRI_TRY(run_model(opened, NULL, error));
        times[count] = ms_since(start);
    }
    *median_ms = sort_for_median(times, count);
    return GR_OK;
}

gr_port plan_output(const model *opened, int index)
{
    gr_port port = {.size = sizeof port};
    gr_plan_output(opened->plan, index, &port);
    return port;
}
