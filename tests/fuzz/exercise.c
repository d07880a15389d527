#include "exercise.h"

#include "formats/onnx.h"
#include "formats/onnx_skim.h"
#include "plan/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Small, so that the time goes to new inputs and not to arithmetic. */
enum {
    MAX_INPUTS = 16,
    MAX_BYTES = 1 << 17,
    MAX_FLOPS = 1 << 22,
};

bool starts_like_json(const uint8_t *data, size_t size)
{
    return size > 0 && (data[0] == '{' || data[0] == ' ' || data[0] == 0xef);
}

/* A failure must be the one returned, and say something. */
static bool succeeded(gr_status status, const gr_error *error)
{
    if (status != GR_OK && (error->status != status || !error->message[0]))
        abort();
    return status == GR_OK;
}

static gr_tensor *make_input(const gr_node *root, int index)
{
    gr_port port = {.size = sizeof port};
    gr_node_input(root, index, &port);
    gr_tensor wanted = port.tensor;
    wanted.type = wanted.type == GR_NO_TYPE ? GR_FLOAT32 : wanted.type;
    wanted.rank = wanted.rank == GR_ANY ? 0 : wanted.rank;
    double bytes = (double)gr_type_size(wanted.type);
    for (int axis = 0; axis < wanted.rank; axis++) {
        wanted.shape[axis] = wanted.shape[axis] == GR_ANY ? 2 : wanted.shape[axis];
        bytes *= (double)wanted.shape[axis];
    }
    gr_tensor *tensor;
    if (bytes > MAX_BYTES ||
        gr_tensor_create(wanted.type, wanted.shape, wanted.rank, &tensor, NULL) != GR_OK)
        return NULL;
    for (size_t i = 0; i < gr_tensor_count(tensor); i++) {
        if (tensor->type == GR_FLOAT32)
            ((float *)tensor->data)[i] = (float)(i * 7 % 11) / 4 - 1;
        else
            ((uint8_t *)tensor->data)[i * gr_type_size(tensor->type)] = (uint8_t)(i % 2);
    }
    return tensor;
}

static bool is_quick(const gr_plan *plan)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    double flops = 0;
    for (size_t i = 0; i < report->step_count; i++)
        flops += report->steps[i].flops;
    return flops < MAX_FLOPS;
}

/* Copying each output has the sanitizer check that all of it exists. */
static void read_outputs(gr_run *run, int count)
{
    for (int i = 0; i < count; i++) {
        gr_tensor output;
        if (gr_request_tensor(run, i, GR_HOST, &output, NULL) != GR_OK)
            abort();
        size_t bytes = gr_tensor_bytes(&output);
        void *volatile copy = malloc(bytes + 1);
        if (copy && bytes > 0)
            memcpy(copy, output.data, bytes);
        free(copy);
    }
}

static void run_variant(gr_plan *plan, const char *variant, const gr_tensor *inputs, size_t count)
{
    gr_error error;
    gr_run *run = NULL;
    gr_launch_options terms = {sizeof terms, .expiry = gr_now() + 1000000000, .variant = variant};
    if (succeeded(gr_run_create(plan, &run, &error), &error) &&
        succeeded(gr_launch(run, inputs, count, &terms, &error), &error) &&
        succeeded(gr_wait(run, &error), &error))
        read_outputs(run, gr_plan_output_count(plan));
    gr_run_destroy(run);
}

/* Runs each variant, on the options' inputs. */
static void compile_and_run(gr_runtime *runtime, gr_graph *graph, const gr_compile_options *options)
{
    gr_error error;
    gr_plan *plan;
    if (succeeded(gr_compile_and_destroy(runtime, graph, options, &plan, &error), &error) &&
        is_quick(plan)) {
        for (int i = 0; gr_plan_variant(plan, i); i++)
            run_variant(plan, gr_plan_variant(plan, i), options->inputs, options->input_count);
    }
    gr_plan_destroy(plan);
}

/* Destroys the graph. */
static void exercise_loaded(gr_graph *graph, const gr_tensor *first)
{
    static gr_runtime *runtime;
    if (!runtime && gr_runtime_create(0, NULL, &runtime, NULL) != GR_OK)
        abort();
    int wanted = gr_node_input_count(gr_root(graph));
    gr_tensor *made[MAX_INPUTS];
    gr_tensor inputs[MAX_INPUTS];
    int count = 0;
    for (;
         count < wanted && count < MAX_INPUTS && (made[count] = make_input(gr_root(graph), count));
         count++)
        inputs[count] = count == 0 && first ? *first : *made[count];
    gr_compile_options options = {sizeof options, inputs, (size_t)count};
    if (count == wanted)
        compile_and_run(runtime, graph, &options);
    else
        gr_graph_destroy(graph);
    while (count-- > 0)
        gr_tensor_destroy(made[count]);
}

static const gr_graph_options limits = {sizeof limits, .max_memory_bytes = 1 << 20,
                                        .max_nodes = 1000};

void exercise_graph(const void *data, size_t size, const gr_tensor *first)
{
    gr_graph *graph;
    gr_error error;
    if (succeeded(gr_graph_load_bytes(data, size, NULL, &limits, &graph, &error), &error))
        exercise_loaded(graph, first);
}

bool exercise_skimming(const void *data, size_t size)
{
    static FILE *stream;
    if ((!stream && !(stream = tmpfile())) ||
        pwrite(fileno(stream), data, size, 0) != (ssize_t)size)
        abort();
    gr_graph *graph = gr_graph_create_with(&limits);
    gri_file file = {0}; /* with no path, so that it can name no other file */
    gr_error error;
    bool is_skimmed = gri_onnx_skim(fileno(stream), size, &file) == GR_OK;
    if (is_skimmed && succeeded(gri_onnx_read_model(&file, gr_root(graph), &error), &error))
        exercise_loaded(graph, NULL);
    else
        gr_graph_destroy(graph);
    gri_file_release(&file);
    return is_skimmed;
}

static gr_node *add_after(gr_node *root, gr_node *source, const char *op)
{
    gr_node *node = gr_create_node(root, NULL, op);
    gr_create_edge(source, node, GR_ALL_TO_ALL, 0, 0);
    return node;
}

/* To HPVM: conv add relu pool_mean, then softmax. */
static gr_graph *build_network(void)
{
    static const float ones[4 * 2 * 3 * 3] = {1};
    gr_tensor filter = gr_tensor_wrap(ones, GR_FLOAT32, GR_INTS(4, 2, 3, 3));
    gr_tensor bias = gr_tensor_wrap(ones, GR_FLOAT32, GR_INTS(4));
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *conv = gr_create_node(root, NULL, "Conv");
    gr_bind_input(conv, gr_add_input(root, "x", GR_FLOAT32, GR_INTS(1, 2, 7, 5)), 0);
    gr_create_edge(gr_create_constant_node(root, NULL, &filter), conv, GR_ALL_TO_ALL, 0, 1);
    gr_create_edge(gr_create_constant_node(root, NULL, &bias), conv, GR_ALL_TO_ALL, 0, 2);
    gr_node *pool = add_after(root, add_after(root, conv, "Relu"), "AveragePool");
    gr_set_ints(pool, "kernel_shape", GR_INTS(2, 2));
    gr_bind_output(add_after(root, pool, "Softmax"), 0, gr_add_output(root, "y"));
    return graph;
}

void exercise_network(gr_runtime *runtime, gr_compile_options options)
{
    gr_graph *graph = build_network();
    gr_tensor *input = make_input(gr_root(graph), 0);
    if (!input)
        abort();
    options.size = sizeof options;
    options.inputs = input;
    options.input_count = 1;
    compile_and_run(runtime, graph, &options);
    gr_tensor_destroy(input);
}
