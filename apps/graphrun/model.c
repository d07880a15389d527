#include "model.h"

#include "text.h"

#include <uv.h>

double now_ms(void)
{
    return (double)uv_hrtime() / 1e6;
}

gr_status start_runtime(const options *given, gr_runtime **runtime, gr_error *error)
{
    gr_runtime_options wanted = {.size = sizeof wanted, .instruction_set = given->instruction_set};
    gr_status status = gr_runtime_create(given->threads, &wanted, runtime, error);
    return status == GR_INVALID ? WRONG_CALL : status;
}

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
    double start = now_ms();
    GRI_TRY(gather_outputs(gr_root(graph), &given->outputs, &opened->outputs, error));
    GRI_TRY(gather_inputs(gr_root(graph), &given->inputs, missing, &opened->inputs, error));
    opened->load_ms -= now_ms() - start;

    opened->threads = gr_runtime_threads(runtime);
    opened->instruction_set = gr_runtime_instruction_set(runtime);
    return compile(runtime, graph, given, opened, error);
}

gr_status open_model(const char *path, const options *given, missing_inputs missing, model *opened,
                     gr_error *error)
{
    *opened = (model){0};
    double start = now_ms();
    gr_runtime *runtime;
    GRI_TRY(start_runtime(given, &runtime, error));
    gr_graph *graph;
    gr_status status = gr_graph_load(path, NULL, &graph, error);
    if (status == GR_OK)
        status = prepare(runtime, graph, given, missing, opened, error);
    /* The plan keeps what it needs of both. The graph's weights go before the run's memory comes.
     */
    gr_graph_destroy(graph);
    gr_runtime_destroy(runtime);
    GRI_TRY(status);

    if (missing != ASSUME_SHAPE)
        GRI_TRY(gr_run_create(opened->plan, &opened->run, error));
    opened->results = new_array((size_t)gr_plan_output_count(opened->plan), sizeof(gr_tensor));
    opened->load_ms += now_ms() - start;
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

gr_status run_model(model *opened, gr_error *error)
{
    GRI_TRY(gr_launch(opened->run, opened->inputs.tensors, opened->inputs.count, NULL, error));
    GRI_TRY(gr_wait(opened->run, error));
    int count = gr_plan_output_count(opened->plan);
    for (int i = 0; i < count; i++)
        GRI_TRY(gr_request_tensor(opened->run, i, GR_HOST, &opened->results[i], error));
    return GR_OK;
}

gr_port plan_output(const model *opened, int index)
{
    gr_port port = {.size = sizeof port};
    gr_plan_output(opened->plan, index, &port);
    return port;
}
