/* Perforation and sampling, against plain implementations of their arithmetic. */
#include "knob_rig.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

typedef struct layer {
    int batch;
    int channels;
    int filters; /* 0 for a pool */
    int groups;
    int size[2];
    int kernel[2];
    int stride[2];
    int dilation[2];
    int pad[4];
} layer;

static int extent_of(const layer *shape, int axis)
{
    int span = (shape->kernel[axis] - 1) * shape->dilation[axis] + 1;
    return (shape->size[axis] + shape->pad[axis] + shape->pad[axis + 2] - span) /
               shape->stride[axis] +
           1;
}

/* The place in a channel that a tap reads for an output pixel, or -1 in the padding. */
static int place_of(const layer *shape, int pixel, int tap)
{
    int width = extent_of(shape, 1);
    int y = pixel / width * shape->stride[0] - shape->pad[0] +
            tap / shape->kernel[1] * shape->dilation[0];
    int x = pixel % width * shape->stride[1] - shape->pad[1] +
            tap % shape->kernel[1] * shape->dilation[1];
    return y < 0 || y >= shape->size[0] || x < 0 || x >= shape->size[1] ? -1
                                                                        : y * shape->size[1] + x;
}

static void set_window(gr_node *node, const layer *shape)
{
    gr_set_ints(node, "kernel_shape", GR_INTS(shape->kernel[0], shape->kernel[1]));
    gr_set_ints(node, "strides", GR_INTS(shape->stride[0], shape->stride[1]));
    gr_set_ints(node, "dilations", GR_INTS(shape->dilation[0], shape->dilation[1]));
    gr_set_ints(node, "pads", GR_INTS(shape->pad[0], shape->pad[1], shape->pad[2], shape->pad[3]));
}

static layer pick_layer(uint64_t *seed)
{
    layer shape = {random_between(seed, 1, 3), .groups = 1};
    for (int axis = 0; axis < 2; axis++) {
        shape.kernel[axis] = random_between(seed, 1, 4);
        shape.stride[axis] = random_between(seed, 1, 3);
        shape.dilation[axis] = 1 + (random_between(seed, 0, 3) == 0);
        int span = (shape.kernel[axis] - 1) * shape.dilation[axis] + 1;
        shape.size[axis] = span + random_between(seed, 0, 12);
        shape.pad[axis] = random_between(seed, 0, span - 1);
        shape.pad[axis + 2] = random_between(seed, 0, span - 1);
    }
    shape.channels = random_between(seed, 1, 21);
    return shape;
}

/* ---- Convolutions. */

enum {
    COLUMNS = 1, /* the axes, as in a layer */
    ROWS = 0,
    FILTER = 2,
};

typedef struct knob {
    int id;
    int target;
    int rate;
    int offset;
    bool is_half;
} knob;

enum {
    KNOBS = 54
};

static knob knob_at(int index)
{
    static const knob firsts[] = {{121, COLUMNS, 2}, {123, ROWS, 2},    {125, COLUMNS, 3},
                                  {128, ROWS, 3},    {131, COLUMNS, 4}, {135, ROWS, 4},
                                  {231, FILTER, 2},  {233, FILTER, 3},  {236, FILTER, 4}};
    const knob *first = firsts;
    int offset = index / 2;
    for (; offset >= first->rate; first++)
        offset -= first->rate;
    return (knob){first->id + offset + index % 2 * 30, first->target, first->rate, offset,
                  index % 2};
}

static float operand(const gr_tensor *tensor, int index, bool is_half)
{
    float value = ((const float *)tensor->data)[index];
    return is_half ? nearest_half(value) : value;
}

typedef struct convolution {
    layer shape;
    knob turned;
    gr_tensor *image;
    gr_tensor *weights;
} convolution;

static double sum_at(const convolution *given, int plane, int pixel)
{
    const layer *shape = &given->shape;
    knob turned = given->turned;
    int channels = shape->channels / shape->groups;
    int taps = shape->kernel[0] * shape->kernel[1];
    int filter = plane % shape->filters;
    int first = plane / shape->filters * shape->channels +
                filter / (shape->filters / shape->groups) * channels;
    double sum = 0;
    for (int tap = 0; tap < taps; tap++) {
        int place = place_of(shape, pixel, tap);
        for (int c = 0; place >= 0 && c < channels; c++) {
            int offset =
                taps % turned.rate == 0 ? (turned.offset + c) % turned.rate : turned.offset;
            if (turned.target == FILTER && (c * taps + tap) % turned.rate == offset)
                continue;
            sum += (double)operand(given->weights, (filter * channels + c) * taps + tap,
                                   turned.is_half) *
                   operand(given->image, (first + c) * shape->size[0] * shape->size[1] + place,
                           turned.is_half);
        }
    }
    return turned.target == FILTER ? sum * turned.rate / (turned.rate - 1) : sum;
}

static double convolved_at(const convolution *given, int plane, int pixel)
{
    knob turned = given->turned;
    if (turned.target == FILTER)
        return sum_at(given, plane, pixel);
    int width = extent_of(&given->shape, 1);
    int lines = extent_of(&given->shape, turned.target);
    int line = turned.target == ROWS ? pixel / width : pixel % width;
    int step = turned.target == ROWS ? width : 1;
    if (lines == 1 || line % turned.rate != turned.offset)
        return sum_at(given, plane, pixel);
    if (line == 0 || line == lines - 1)
        return sum_at(given, plane, line == 0 ? pixel + step : pixel - step);
    return (sum_at(given, plane, pixel - step) + sum_at(given, plane, pixel + step)) / 2;
}

typedef enum ending {
    BARE,
    BIAS_AND_RELU,
    SCALE_RESIDUAL_AND_TANH,
    GIVEN_WEIGHTS, /* bare, and they are an input */
    ENDINGS,
} ending;

/* The inputs are the image, the residual and the weights. */
static gr_graph *build_convolution(const layer *shape, ending end, const gr_tensor inputs[3],
                                   const gr_tensor *bias)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *image = add_source(root, "image", inputs[0].shape, 4);
    gr_node *residual = add_source(root, "residual", inputs[1].shape, 4);
    gr_node *weights = add_source(root, "weights", inputs[2].shape, 4);
    if (end != GIVEN_WEIGHTS)
        weights = gr_create_constant_node(root, NULL, &inputs[2]);
    bool has_bias = end == BIAS_AND_RELU || end == SCALE_RESIDUAL_AND_TANH;
    gr_node *last = add_op(root, "conv", "Conv", image, weights,
                           has_bias ? gr_create_constant_node(root, NULL, bias) : NULL);
    set_window(last, shape);
    gr_set_int(last, "group", shape->groups);
    if (end == BIAS_AND_RELU)
        last = add_op(root, "relu", "Relu", last);
    if (end == SCALE_RESIDUAL_AND_TANH) {
        gr_tensor factor = gr_tensor_wrap((float[]){-0.25F}, GR_FLOAT32, GR_INTS(1));
        last = add_op(root, "scale", "Mul", last, gr_create_constant_node(root, NULL, &factor));
        last = add_op(root, "tanh", "Tanh", add_op(root, "add", "Add", last, residual));
    }
    add_result(root, last, "result");
    return graph;
}

static void check_convolution(uint64_t *seed, layer shape, knob turned, ending end, bool tries_all)
{
    int pixels = extent_of(&shape, 0) * extent_of(&shape, 1);
    int channels = shape.channels / shape.groups;
    convolution given = {
        shape, turned,
        random_tensor(seed, GR_INTS(shape.batch, shape.channels, shape.size[0], shape.size[1])),
        random_tensor(seed, GR_INTS(shape.filters, channels, shape.kernel[0], shape.kernel[1]))};
    gr_tensor *bias = random_tensor(seed, GR_INTS(shape.filters));
    gr_tensor *residual = random_tensor(
        seed, GR_INTS(shape.batch, shape.filters, extent_of(&shape, 0), extent_of(&shape, 1)));
    float *output = malloc(gr_tensor_bytes(residual));
    require(output);
    for (int i = 0; i < (int)gr_tensor_count(residual); i++) {
        double sum = convolved_at(&given, i / pixels, i % pixels);
        double biased = sum + operand(bias, i / pixels % shape.filters, false);
        if (end == SCALE_RESIDUAL_AND_TANH)
            output[i] = (float)tanh(biased * -0.25 + operand(residual, i, false));
        else
            output[i] = (float)(end == BIAS_AND_RELU ? fmax(biased, 0) : sum);
    }
    static const char *const kernels[] = {"perf_rows", "perf_columns", "samp"};
    bool samples = turned.target == FILTER;
    bool drops_all =
        samples && turned.offset == 0 && channels * shape.kernel[0] * shape.kernel[1] == 1;
    bool skips = samples ? !drops_all : extent_of(&shape, turned.target) > 1;
    const gr_tensor inputs[] = {*given.image, *residual, *given.weights};
    check_knobs(
        build_convolution(&shape, end, inputs, bias),
        SETTINGS({0, samples ? "samp" : "perf", turned.id}), inputs, 3,
        (expectation){output, 1e-4, skips ? kernels[turned.target] : NULL, drops_all, tries_all});
    free(output);
    gr_tensor_destroy(residual);
    gr_tensor_destroy(bias);
    gr_tensor_destroy(given.image);
    gr_tensor_destroy(given.weights);
}

TEST(every_knob_of_a_convolution_matches_its_arithmetic)
{
    uint64_t seed = 1;
    for (int i = 0; i < (is_emulated() ? 1 : 5) * KNOBS; i++) {
        layer shape = pick_layer(&seed);
        shape.filters = random_between(&seed, 1, 37);
        int kind = random_between(&seed, 0, 3);
        if (kind == 0) {
            shape.groups = shape.channels;
            shape.filters = shape.groups * random_between(&seed, 1, 2);
        } else if (kind == 1) {
            shape.groups = random_between(&seed, 2, 3);
            shape.channels = shape.groups * random_between(&seed, 2, 7);
            shape.filters = shape.groups * random_between(&seed, 1, 11);
        }
        check_convolution(&seed, shape, knob_at(i % KNOBS),
                          (ending)random_between(&seed, 0, ENDINGS - 1), i % 41 == 0);
    }
}

TEST(knobs_hold_on_the_smallest_outputs_and_across_tiles_and_blocks)
{
    static const layer shapes[] = {
        {2, 5, 3, 1, {3, 4}, {3, 3}, {1, 1}, {1, 1}},                   /* one row, two columns */
        {1, 9, 9, 9, {2, 1}, {1, 1}, {1, 1}, {1, 1}},                   /* one weight a filter */
        {1, 3, 24, 1, {31, 29}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},  /* in strips */
        {1, 4, 32, 1, {3, 301}, {3, 3}, {1, 1}, {1, 1}, {0, 1, 1, 1}},  /* tiles cut its rows */
        {1, 32, 32, 1, {12, 11}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}}, /* for Winograd's way */
        {1, 700, 17, 1, {5, 3}, {1, 1}, {1, 1}, {1, 1}},                /* several blocks deep */
        {1, 70, 70, 70, {2, 203}, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},
        {1, 12, 8, 1, {4, 4}, {1, 1}, {1, 1}, {1, 1}, {2, 2, 2, 2}}, /* windows in the padding */
    };
    uint64_t seed = 2;
    for (size_t i = 0; i < GRI_COUNT(shapes); i++)
        for (int index = (int)i % 5; index < KNOBS; index += is_emulated() ? 17 : 5)
            check_convolution(&seed, shapes[i], knob_at(index),
                              (ending)random_between(&seed, 0, ENDINGS - 1), false);
}

/* ---- Pools. */

typedef enum pooling {
    MAXIMUM,
    AVERAGE,
    AVERAGE_WITH_PADDING,
    GLOBAL_MAXIMUM,
    GLOBAL_AVERAGE,
    POOLINGS,
} pooling;

static float pooled_at(const layer *shape, pooling kind, int id, const float *channel, int pixel)
{
    static const int skipped_percents[] = {50, 40, 25};
    int places[400];
    int count = 0;
    int taps = shape->kernel[0] * shape->kernel[1];
    for (int tap = 0; tap < taps; tap++)
        if ((places[count] = place_of(shape, pixel, tap)) >= 0)
            count++;
    int size = count - count * skipped_percents[(id - 41) / 2] / 100;
    double largest = -INFINITY;
    double mean = 0;
    for (int i = 0; i < size; i++) {
        float value = channel[places[i * count / size]];
        value = id % 2 == 0 ? nearest_half(value) : value;
        largest = fmax(largest, value);
        mean += (double)value / size;
    }
    if (kind == MAXIMUM || kind == GLOBAL_MAXIMUM)
        return (float)largest;
    return (float)(kind == AVERAGE_WITH_PADDING ? mean * count / taps : mean);
}

static void check_pool(uint64_t *seed, pooling kind, int id, bool tries_all)
{
    static const char *const ops[] = {"MaxPool", "AveragePool", "AveragePool", "GlobalMaxPool",
                                      "GlobalAveragePool"};
    layer shape = pick_layer(seed);
    shape.channels *= random_between(seed, 1, 5);
    if (kind >= GLOBAL_MAXIMUM)
        shape = (layer){shape.batch,
                        shape.channels,
                        0,
                        1,
                        {shape.size[0], shape.size[1]},
                        {shape.size[0], shape.size[1]},
                        {1, 1},
                        {1, 1}};
    gr_tensor *image =
        random_tensor(seed, GR_INTS(shape.batch, shape.channels, shape.size[0], shape.size[1]));
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *pool = add_op(root, "pool", ops[kind], add_source(root, "image", image->shape, 4));
    if (kind < GLOBAL_MAXIMUM)
        set_window(pool, &shape);
    if (kind == AVERAGE_WITH_PADDING)
        gr_set_int(pool, "count_include_pad", 1);
    add_result(root, pool, "result");
    int pixels = extent_of(&shape, 0) * extent_of(&shape, 1);
    int count = shape.batch * shape.channels * pixels;
    float *output = malloc((size_t)count * sizeof *output);
    require(output);
    for (int i = 0; i < count; i++) {
        int first = i / pixels * shape.size[0] * shape.size[1];
        output[i] = pooled_at(&shape, kind, id, (const float *)image->data + first, i % pixels);
    }
    check_knobs(graph, SETTINGS({0, "red_samp", id}), image, 1,
                (expectation){output, 1e-6, "red_samp", false, tries_all});
    free(output);
    gr_tensor_destroy(image);
}

TEST(every_knob_of_a_pool_matches_its_arithmetic)
{
    uint64_t seed = 3;
    for (int i = 0; i < (is_emulated() ? 1 : 3) * 6 * POOLINGS; i++)
        check_pool(&seed, (pooling)(i % POOLINGS), 41 + i % 6, i % 37 == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_knob_of_a_convolution_matches_its_arithmetic),
        cmocka_unit_test(knobs_hold_on_the_smallest_outputs_and_across_tiles_and_blocks),
        cmocka_unit_test(every_knob_of_a_pool_matches_its_arithmetic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
