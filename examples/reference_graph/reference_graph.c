/* HPVM's reference graph, built in C: a group convolution, max pooling, and a softmax over the
 * channels. graph.json beside this file is the same graph, with the same data. */
#include <graphrun/graphrun.h>

#include <stdio.h>

enum {
    CHANNELS = 32,
    SIDE = 16,
};

/* No call needs a check: the graph remembers a mistake, and gr_compile reports it. */
static gr_graph *build_graph(void)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_set_hint(root, "promise");
    int image = gr_add_input(root, "image", GR_FLOAT32, GR_INTS(1, CHANNELS, SIDE, SIDE));
    int filter = gr_add_input(root, "filter", GR_FLOAT32, GR_INTS(CHANNELS, 1, 3, 3));
    int scores = gr_add_output(root, "scores");

    gr_node *conv = gr_create_node(root, "conv", "Conv");
    gr_set_ints(conv, "pads", GR_INTS(1, 1, 1, 1));
    gr_set_int(conv, "group", CHANNELS);

    gr_node *pool = gr_create_node(root, "pool", "MaxPool");
    gr_set_ints(pool, "kernel_shape", GR_INTS(2, 2));
    gr_set_ints(pool, "strides", GR_INTS(2, 2));

    gr_node *softmax = gr_create_node(root, "softmax", "Softmax");
    gr_set_int(softmax, "axis", 1);

    gr_bind_input(conv, image, 0);
    gr_bind_input(conv, filter, 1);
    gr_create_edge(conv, pool, GR_ALL_TO_ALL, 0, 0);
    gr_create_edge(pool, softmax, GR_ALL_TO_ALL, 0, 0);
    gr_bind_output(softmax, 0, scores);
    return graph;
}

/* A sawtooth from -1 to 1 stands in for real data. */
static void fill(float *values, int count, int period)
{
    for (int i = 0; i < count; i++)
        values[i] = 2 * (float)(i % period) / (float)(period - 1) - 1;
}

static gr_status run_once(gr_run *run, gr_error *error)
{
    float image[CHANNELS * SIDE * SIDE];
    float filter[CHANNELS * 3 * 3];
    fill(image, CHANNELS * SIDE * SIDE, 33);
    fill(filter, CHANNELS * 3 * 3, 17);
    gr_tensor inputs[] = {
        gr_tensor_wrap(image, GR_FLOAT32, GR_INTS(1, CHANNELS, SIDE, SIDE)),
        gr_tensor_wrap(filter, GR_FLOAT32, GR_INTS(CHANNELS, 1, 3, 3)),
    };

    gr_tensor scores;
    if (gr_launch(run, inputs, 2, NULL, error) || gr_wait(run, error) ||
        gr_request_tensor(run, 0, GR_HOST, &scores, error))
        return error->status;

    const float *score = scores.data;
    size_t pixels = gr_tensor_count(&scores) / CHANNELS;
    puts("scores of the top left pixel:");
    for (size_t channel = 0; channel < CHANNELS; channel++)
        printf("%.6f%c", score[channel * pixels], channel % 8 == 7 ? '\n' : ' ');
    return GR_OK;
}

int main(void)
{
    gr_graph *graph = build_graph();
    gr_runtime *runtime = NULL;
    gr_plan *plan = NULL;
    gr_run *run = NULL;
    gr_error error;

    /* GR_OK is 0, so the chain stops at the first failure. */
    bool failed = gr_runtime_create(GR_ALL_CORES, NULL, &runtime, &error) ||
                  gr_compile(runtime, graph, NULL, &plan, &error) ||
                  gr_run_create(plan, &run, &error) || run_once(run, &error);
    if (failed)
        fprintf(stderr, "reference_graph: %s\n", error.message);

    gr_run_destroy(run);
    gr_plan_destroy(plan);
    gr_runtime_destroy(runtime);
    gr_graph_destroy(graph);
    return failed;
}
