/* Counts on each side of a vector's or a block's end, and scales far from 1. Each graph has several
 * layers, each with an output of its own. */
#include "export/harness.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_CHANNELS = 67,
    LAYERS = 8,
    /* With this many graphs, a test meets every count of channels. */
    GRAPHS = (MOST_CHANNELS + LAYERS - 1) / LAYERS,
};

typedef source layer_sketcher(sketch *draft, int64_t channels);

static source draw_layers(sketch *draft, layer_sketcher *draw)
{
    int64_t graph = (int64_t)draft->seed;
    for (int i = 0;; i++) {
        source result = draw(draft, 1 + (graph + (int64_t)i * GRAPHS) % MOST_CHANNELS);
        if (i == LAYERS - 1)
            return result;
        char name[20];
        snprintf(name, sizeof name, "layer_%d", i);
        gr_bind_output(result.node, result.output, gr_add_output(gr_root(draft->graph), name));
    }
}

static const char *on_helium(const sketch *draft, const char *in_floats, const char *in_bytes)
{
    if (!is_target("helium"))
        return NULL;
    return draft->type == GR_FLOAT32 ? in_floats : in_bytes;
}

static source operand(sketch *draft, const gr_tensor *shape)
{
    gr_tensor typed = gr_tensor_wrap(NULL, draft->type, shape->shape, shape->rank);
    source x = dense_input(draft, &typed);
    if (draft->type == GR_FLOAT32)
        return x;
    grid from = {draft->type, pick_scale(draft, 1.0F / 32), pick_zero_point(draft, draft->type)};
    return dequantize(draft, (quantized){x, from});
}

/* One time in four, the output's steps are much finer or coarser than is typical. */
static source finish(sketch *draft, source x, float typical_scale)
{
    if (draft->type == GR_FLOAT32)
        return x;
    int shift = pick(draft, 0, 3) ? 0 : pick(draft, -12, 8);
    return clamp_and_quantize(draft, x, pick_grid(draft, ldexpf(typical_scale, shift))).bytes;
}

/* Some layers have zero points, and some have channels whose scales are extreme. */
static source weights_of(sketch *draft, const gr_tensor *shape)
{
    if (draft->type == GR_FLOAT32)
        return random_constant(draft, shape);
    float scales[3 * MOST_CHANNELS];
    int8_t zeros[3 * MOST_CHANNELS];
    int64_t channels = shape->shape[0];
    require(channels <= (int64_t)sizeof zeros);
    float typical = 1 / (64 * sqrtf((float)gr_tensor_count(shape) / (float)channels));
    bool has_zeros = pick(draft, 0, 2) == 0;
    bool has_extremes = pick(draft, 0, 2) == 0;
    for (int i = 0; i < channels; i++) {
        int shift = has_extremes && i % 2 ? pick(draft, -12, 12) : 0;
        scales[i] = pick_scale(draft, ldexpf(typical, shift));
        zeros[i] = (int8_t)(has_zeros ? pick_zero_point(draft, GR_INT8) : 0);
    }
    return dequantized_filters(draft, shape, scales, zeros);
}

static window small_window(sketch *draft, int64_t channels, int most_kernel)
{
    window drawn;
    do
        drawn = pick_window(draft, channels, 1, most_kernel);
    while (drawn.input.rank > 4 || gr_tensor_count(&drawn.input) > 100 * (size_t)channels);
    return drawn;
}

static source convolve(sketch *draft, const window *drawn, int64_t groups, int64_t outputs)
{
    gr_tensor filter =
        *SHAPE(outputs, drawn->input.shape[1] / groups, drawn->kernel[0], drawn->kernel[1]);
    filter.rank = drawn->input.rank;
    source x = operand(draft, &drawn->input);
    source weights = weights_of(draft, &filter);
    source sums = APPLY(draft, "Conv", x, weights, random_constant(draft, SHAPE(outputs)));
    set_window(sums.node, drawn);
    gr_set_int(sums.node, "group", groups);
    if (draft->type == GR_FLOAT32 && pick(draft, 0, 1))
        sums = pick_activation(draft, sums);
    return finish(draft, sums, 0.1F);
}

static source grouped_layer(sketch *draft, int64_t channels)
{
    int64_t groups = pick(draft, 0, 1) ? 1 : pick(draft, 2, 3);
    window drawn = small_window(draft, groups * pick(draft, 1, 20), 4);
    return convolve(draft, &drawn, groups, groups * channels);
}

static source grouped(sketch *draft, const char **kernel)
{
    *kernel = on_helium(draft, "helium_conv_f32", "helium_conv_s8");
    return draw_layers(draft, grouped_layer);
}
EXPORTS_IN_FLOATS(grouped, 1)
EXPORTS_IN_8_BITS(grouped, 2)

static source pointwise_layer(sketch *draft, int64_t channels)
{
    int64_t stride = pick(draft, 1, 2);
    window drawn = {.input = *SHAPE(pick(draft, 1, 2), channels, 3, 4),
                    .kernel = {1, 1},
                    .strides = {stride, stride},
                    .dilations = {1, 1}};
    return convolve(draft, &drawn, 1, pick(draft, 1, 20));
}

static source pointwise(sketch *draft, const char **kernel)
{
    *kernel = on_helium(draft, "helium_conv_f32", "helium_conv_s8");
    return draw_layers(draft, pointwise_layer);
}
EXPORTS_IN_FLOATS(pointwise, 1)
EXPORTS_IN_8_BITS(pointwise, 3)

static source depthwise_layer(sketch *draft, int64_t channels)
{
    window drawn = {.input = *SHAPE(1, channels, 4, 5),
                    .kernel = {3, 3},
                    .strides = {1, 1},
                    .dilations = {1, 1},
                    .pads = {1, 1, 1, 1}};
    if (pick(draft, 0, 2))
        drawn = small_window(draft, channels, 5);
    return convolve(draft, &drawn, channels, channels);
}

static source depthwise(sketch *draft, const char **kernel)
{
    *kernel = on_helium(draft, "helium_conv_f32", "helium_depthwise_s8");
    return draw_layers(draft, depthwise_layer);
}
EXPORTS_IN_FLOATS(depthwise, 1)
EXPORTS_IN_8_BITS(depthwise, GRAPHS)

static source pair_layer(sketch *draft, int64_t channels)
{
    static const char *const ops[] = {"Mul", "Mul", "Add", "Sub", "Max", "Min"};
    gr_tensor shape = *SHAPE(pick(draft, 1, 3), pick(draft, 1, 3), channels);
    gr_tensor other = pick(draft, 0, 1) ? shape : narrow(draft, &shape, 1);
    source a = operand(draft, &shape);
    source b = operand(draft, &other);
    return finish(draft, in_either_order(draft, pick_name(draft, ops, GRI_COUNT(ops)), a, b),
                  0.06F);
}

static source pairs(sketch *draft, const char **kernel)
{
    *kernel = on_helium(draft, "helium_binary_f32", NULL);
    return draw_layers(draft, pair_layer);
}
EXPORTS_IN_FLOATS(pairs, 1)
EXPORTS_IN_8_BITS(pairs, 2)

static source pool_layer(sketch *draft, int64_t channels)
{
    bool averages = pick(draft, 0, 2);
    window drawn = {.input = *SHAPE(pick(draft, 1, 2), channels, 5, 6),
                    .kernel = {pick(draft, 2, 4), pick(draft, 2, 4)},
                    .strides = {pick(draft, 1, 2), 2},
                    .dilations = {1, 1},
                    .pads = {pick(draft, 0, 1), 1, 0, pick(draft, 0, 1)}};
    source x = operand(draft, &drawn.input);
    source pooled = APPLY(draft, averages ? "AveragePool" : "MaxPool", x);
    set_window(pooled.node, &drawn);
    if (averages)
        gr_set_int(pooled.node, "count_include_pad", pick(draft, 0, 1));
    return finish(draft, pooled, 1.0F / 32);
}

static source pools(sketch *draft, const char **kernel)
{
    *kernel = on_helium(draft, "helium_average_pool_f32", "helium_average_pool_s8");
    return draw_layers(draft, pool_layer);
}
EXPORTS_IN_FLOATS(pools, 1)
EXPORTS_IN_8_BITS(pools, 2)

static source activation_layer(sketch *draft, int64_t channels)
{
    return finish(draft, pick_activation(draft, operand(draft, SHAPE(1, channels))), 1.0F / 32);
}

static source activations(sketch *draft, const char **kernel)
{
    *kernel = on_helium(draft, "helium_activate_f32", "helium_lookup_s8");
    return draw_layers(draft, activation_layer);
}
EXPORTS_IN_FLOATS(activations, 1)
EXPORTS_IN_8_BITS(activations, 1)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grouped_exports_in_floats),
        cmocka_unit_test(grouped_exports_in_8_bits),
        cmocka_unit_test(pointwise_exports_in_floats),
        cmocka_unit_test(pointwise_exports_in_8_bits),
        cmocka_unit_test(depthwise_exports_in_floats),
        cmocka_unit_test(depthwise_exports_in_8_bits),
        cmocka_unit_test(pairs_exports_in_floats),
        cmocka_unit_test(pairs_exports_in_8_bits),
        cmocka_unit_test(pools_exports_in_floats),
        cmocka_unit_test(pools_exports_in_8_bits),
        cmocka_unit_test(activations_exports_in_floats),
        cmocka_unit_test(activations_exports_in_8_bits),
    };
    return RUN_EXPORT_TESTS(tests);
}
