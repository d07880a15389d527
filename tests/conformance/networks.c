#include "conformance/networks.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>

static void begin(network *built, const gr_allocator *allocator)
{
    *built = (network){.seed = 7};
    built->graph = gr_graph_create_with(&(gr_graph_options){sizeof(gr_graph_options), allocator});
}

static layer *next_layer(network *built, int first, int second)
{
    require(built->layer_count < (int)GRI_COUNT(built->layers));
    layer *added = &built->layers[built->layer_count];
    *added = (layer){.sources = {first, second}};
    snprintf(added->name, sizeof added->name, "layer%d", built->layer_count++);
    return added;
}

static int last(const network *built)
{
    return built->layer_count - 1;
}

static gr_node *last_node(const network *built)
{
    return built->layers[last(built)].node;
}

static int add_input(network *built, const int64_t *shape, int rank)
{
    layer *added = next_layer(built, -1, -1);
    added->is_input = true;
    added->node = add_source(gr_root(built->graph), added->name, shape, rank);
    built->made[built->input_count] = random_tensor(&built->seed, shape, rank);
    built->inputs[built->input_count] = *built->made[built->input_count];
    built->input_count++;
    return last(built);
}

static int add_layer(network *built, const char *op, int first, int second)
{
    layer *added = next_layer(built, first, second);
    added->node = add_op(gr_root(built->graph), added->name, op, built->layers[first].node,
                         second < 0 ? NULL : built->layers[second].node);
    return last(built);
}

/* For the last layer. */
static void add_weights(network *built, int port, float low, float high, const int64_t *shape,
                        int rank)
{
    gr_create_edge(add_random(gr_root(built->graph), &built->seed, low, high, shape, rank),
                   last_node(built), GR_ALL_TO_ALL, 0, port);
}

static void set_window(const network *built, int64_t kernel, int64_t stride)
{
    int64_t pad = (kernel - 1) / 2;
    gr_set_ints(last_node(built), "kernel_shape", GR_INTS(kernel, kernel));
    gr_set_ints(last_node(built), "strides", GR_INTS(stride, stride));
    gr_set_ints(last_node(built), "pads", GR_INTS(pad, pad, pad, pad));
}

static void end_with_softmax(network *built)
{
    add_layer(built, "Softmax", last(built), -1);
    gr_set_int(last_node(built), "axis", 1);
    add_result(gr_root(built->graph), last_node(built), "scores");
}

void build_reference_graph(network *built, const gr_allocator *allocator)
{
    begin(built, allocator);
    int image = add_input(built, GR_INTS(1, 32, 16, 16));
    add_layer(built, "Conv", image, add_input(built, GR_INTS(32, 1, 3, 3)));
    set_window(built, 3, 1);
    gr_set_int(last_node(built), "group", 32);
    add_layer(built, "MaxPool", last(built), -1);
    set_window(built, 2, 2);
    end_with_softmax(built);
}

static int convolve(network *built, int input, int64_t from, int64_t to, int64_t kernel,
                    int64_t stride)
{
    float bound = sqrtf(3 / (float)(from * kernel * kernel));
    add_layer(built, "Conv", input, -1);
    add_weights(built, 1, -bound, bound, GR_INTS(to, from, kernel, kernel));
    set_window(built, kernel, stride);
    add_layer(built, "BatchNormalization", last(built), -1);
    for (int port = 1; port <= 4; port++)
        add_weights(built, port, port == 1 || port == 4 ? 0.5F : -0.5F, 1, GR_INTS(to));
    return last(built);
}

static void add_block(network *built, int64_t from, int64_t to)
{
    int input = last(built);
    int64_t stride = from == to ? 1 : 2;
    int inner = add_layer(built, "Relu", convolve(built, input, from, to, 3, stride), -1);
    int result = convolve(built, inner, to, to, 3, 1);
    int shortcut = from == to ? input : convolve(built, input, from, to, 1, stride);
    add_layer(built, "Relu", add_layer(built, "Add", result, shortcut), -1);
}

static void add_stem(network *built, int64_t side, int64_t kernel, int64_t channels)
{
    int image = add_input(built, GR_INTS(1, 3, side, side));
    int features = add_layer(built, "Relu", convolve(built, image, 3, channels, kernel, 2), -1);
    add_layer(built, "MaxPool", features, -1);
    set_window(built, 3, 2);
}

static void pool_and_flatten(network *built)
{
    add_layer(built, "Flatten", add_layer(built, "GlobalAveragePool", last(built), -1), -1);
    built->layers[last(built)].is_view = true;
}

void build_residual_network(network *built, const gr_allocator *allocator)
{
    begin(built, allocator);
    add_stem(built, 24, 5, 8);
    add_block(built, 8, 8);
    add_block(built, 8, 12);
    add_block(built, 12, 12);
    pool_and_flatten(built);
    add_layer(built, "MatMul", last(built), -1);
    add_weights(built, 1, -0.3F, 0.3F, GR_INTS(12, 10));
    end_with_softmax(built);
}

void build_narrow_resnet18(network *built, const gr_allocator *allocator)
{
    static const int64_t widths[] = {8, 8, 8, 12, 12, 16, 16, 20, 20};
    begin(built, allocator);
    add_stem(built, 36, 7, widths[0]);
    for (size_t i = 1; i < GRI_COUNT(widths); i++)
        add_block(built, widths[i - 1], widths[i]);
    pool_and_flatten(built);
    add_layer(built, "Gemm", last(built), -1);
    gr_set_int(last_node(built), "transB", 1);
    add_weights(built, 1, -0.3F, 0.3F, GR_INTS(10, 20));
    add_weights(built, 2, -1, 1, GR_INTS(10));
    add_result(gr_root(built->graph), last_node(built), "logits");
}

void destroy_network(network *built)
{
    gr_graph_destroy(built->graph);
    for (size_t i = 0; i < built->input_count; i++)
        gr_tensor_destroy(built->made[i]);
}
