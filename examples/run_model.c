/* Runs a classifier from a file on one input, and prints the class that scores highest.
 *
 *     run_model classifier/model.onnx classifier/samples/sneaker.npy */
#include <graphrun/graphrun.h>

#include <stdio.h>

static bool print_top_class(const gr_tensor *scores)
{
    if (scores->type != GR_FLOAT32 || gr_tensor_count(scores) == 0) {
        fputs("run_model: the first output holds no float32 scores\n", stderr);
        return false;
    }
    const float *score = scores->data;
    size_t best = 0;
    for (size_t i = 1; i < gr_tensor_count(scores); i++)
        if (score[i] > score[best])
            best = i;
    printf("class %zu scores %g\n", best, score[best]);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: run_model MODEL INPUT.npy\n", stderr);
        return 2;
    }
    gr_runtime *runtime = NULL;
    gr_graph *graph = NULL;
    gr_tensor *input = NULL;
    gr_plan *plan = NULL;
    gr_run *run = NULL;
    gr_tensor scores;
    gr_error error;

    /* GR_OK is 0, so the chain stops at the first failure. */
    bool failed = gr_runtime_create(GR_ALL_CORES, NULL, &runtime, &error) ||
                  gr_graph_load(argv[1], NULL, &graph, &error) ||
                  gr_tensor_load(argv[2], &input, &error);
    gr_compile_options shapes = {.size = sizeof shapes, .inputs = input, .input_count = 1};
    failed = failed || gr_compile(runtime, graph, &shapes, &plan, &error) ||
             gr_run_create(plan, &run, &error) || gr_launch(run, input, 1, NULL, &error) ||
             gr_wait(run, &error) || gr_request_tensor(run, 0, GR_HOST, &scores, &error);

    if (failed)
        fprintf(stderr, "run_model: %s\n", error.message);
    else
        failed = !print_top_class(&scores);

    gr_run_destroy(run);
    gr_plan_destroy(plan);
    gr_tensor_destroy(input);
    gr_graph_destroy(graph);
    gr_runtime_destroy(runtime);
    return failed;
}
