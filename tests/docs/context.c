/* The program around a C fragment of the manual. A fragment may destroy or replace any of the
 * handles, so none is destroyed here. */
#include "context.h"

gr_runtime *runtime;
gr_graph *graph;
gr_plan *plan;
gr_run *run;
gr_tensor *image;
gr_error error;

static bool run_classifier(void)
{
    if (gr_runtime_create(2, NULL, &runtime, &error) ||
        gr_graph_load("model.onnx", NULL, &graph, &error) ||
        gr_tensor_load("input.npy", &image, &error))
        return false;
    gr_compile_options options = {.size = sizeof options, .inputs = image, .input_count = 1};
    return !(gr_compile(runtime, graph, &options, &plan, &error) ||
             gr_run_create(plan, &run, &error) || gr_launch(run, image, 1, NULL, &error) ||
             gr_wait(run, &error));
}

int main(void)
{
    if (run_classifier())
        example();
    /* The last pop from a stream gives GR_CLOSED. */
    if (error.status == GR_OK || error.status == GR_CLOSED)
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
