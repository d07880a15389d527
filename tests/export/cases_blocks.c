/* The edges of kernels that work in blocks of channels, pixels and taps, and of their rescaling. */
#include "base/error.h"
#include "export/harness.h"

#include <math.h>

enum {
    MOST_CHANNELS = 67
};

typedef struct names {
    const char *cortex_m4;
    const char *neon;
} names;

static const char *kernel_among(names kernels)
{
    if (is_target("cortex-m4"))
        return kernels.cortex_m4;
    return is_target("neon") ? kernels.neon : NULL;
}

/* Counts on each side of a block of 2, 4 or 8, in turn. */
static int64_t channels_for(uint64_t number)
{
    static const int64_t counts[] = {67, 8, 1, 12, 5, 33, 2, 16, 7, 9, 3, 4, 31};
    return counts[number % GRI_COUNT(counts)];
}

static source quantized_filters(sketch *draft, const gr_tensor *shape, bool has_extreme_scales)
{
    float scales[3 * MOST_CHANNELS];
    int8_t zeros[3 * MOST_CHANNELS] = {0};
    int64_t channels = shape->shape[0];
    bool has_zeros = pick(draft, 0, 1);
    float typical = 1 / (64 * sqrtf((float)gr_tensor_count(shape) / (float)channels));
    for (int i = 0; i < channels; i++) {
        int exponent = has_extreme_scales ? pick(draft, -40, 24) : 0;
        scales[i] = ldexpf(pick_scale(draft, typical), exponent);
        zeros[i] = (int8_t)(has_zeros ? pick_zero_point(draft, GR_INT8) : 0);
    }
    return dequantized_filters(draft, shape, scales, zeros);
}

typedef struct plan {
    int64_t groups;
    int64_t inputs; /* of a group */
    int64_t outputs;
    int most_taps;
    bool has_extreme_scales;
} plan;

static source finish_floats(sketch *draft, source sums, gr_tensor output)
{
    if (pick(draft, 0, 1))
        sums = APPLY(draft, "Add", sums, dense_input(draft, &output));
    switch (pick(draft, 0, 4)) {
    case 0:
        return APPLY(draft, "Relu", sums);
    case 1:
        return APPLY(draft, "Clip", sums, scalar(draft, -0.5F), scalar(draft, 0.75F));
    case 2:
        return APPLY(draft, "LeakyRelu", sums);
    case 3:
        return APPLY(draft, "PRelu", sums, random_constant(draft, SHAPE(output.shape[1], 1, 1)));
    default:
        return sums;
    }
}

static source convolve(sketch *draft, plan layer)
{
    window drawn;
    do
        drawn = pick_window(draft, layer.groups * layer.inputs, 1, layer.most_taps);
    while (drawn.input.rank != 4 || gr_tensor_count(&drawn.input) > 9000 ||
           drawn.output.shape[0] * drawn.output.shape[2] * drawn.output.shape[3] > 150);
    gr_tensor filter =
        *SHAPE(layer.groups * layer.outputs, layer.inputs, drawn.kernel[0], drawn.kernel[1]);
    drawn.input.type = draft->type;
    drawn.output.shape[1] = filter.shape[0];
    source x = dense_input(draft, &drawn.input);
    source sums;
    if (draft->type == GR_FLOAT32) {
        source weights = random_constant(draft, &filter);
        sums = APPLY(draft, "Conv", x, weights, random_constant(draft, SHAPE(filter.shape[0])));
    } else {
        grid from = {draft->type, 1.0F / 32, pick_zero_point(draft, draft->type)};
        source reals = dequantize(draft, (quantized){x, from});
        source weights = quantized_filters(draft, &filter, layer.has_extreme_scales);
        sums = layer.has_extreme_scales ? APPLY(draft, "Conv", reals, weights)
                                        : APPLY(draft, "Conv", reals, weights,
                                                random_constant(draft, SHAPE(filter.shape[0])));
    }
    set_window(sums.node, &drawn);
    gr_set_int(sums.node, "group", layer.groups);
    if (draft->type == GR_FLOAT32)
        return finish_floats(draft, sums, drawn.output);
    return clamp_and_quantize(draft, sums, pick_grid(draft, 0.1F)).bytes;
}

static source blocks(sketch *draft, const char **kernel)
{
    uint64_t number = draft->seed;
    plan layer = {number % 4 == 3 ? 3 : 1, channels_for(number * 5 + 3), channels_for(number),
                  number % 3 == 0 ? 1 : 3, number % 5 == 4};
    if (draft->type != GR_FLOAT32)
        *kernel = kernel_among((names){"conv_s8_dsp", "conv_s8_neon"});
    else if (layer.outputs > 1)
        *kernel = kernel_among((names){"conv_f32_blocked", "conv_f32_blocked"});
    return convolve(draft, layer);
}
EXPORTS_IN_FLOATS(blocks, 8)
EXPORTS_IN_8_BITS(blocks, 13)

static source depthwise_blocks(sketch *draft, const char **kernel)
{
    plan layer = {channels_for(draft->seed), 1, 1, 5, draft->seed % 3 == 1};
    if (layer.groups >= 8 && draft->type == GR_FLOAT32)
        *kernel = kernel_among((names){"depthwise_f32_blocked", "depthwise_f32_blocked"});
    else if (layer.groups >= 8)
        *kernel = kernel_among((names){"depthwise_s8_dsp", "depthwise_s8_neon"});
    return convolve(draft, layer);
}
EXPORTS_IN_FLOATS(depthwise_blocks, 6)
EXPORTS_IN_8_BITS(depthwise_blocks, 7)

/* Each function of two tensors of one shape, and then with one that is spread along an axis. */
static source pair_blocks(sketch *draft, const char **kernel)
{
    static const char *const ops[] = {"Add", "Mul", "Max", "Sub", "Min"};
    uint64_t number = draft->seed;
    bool spreads = number >= GRI_COUNT(ops);
    *kernel = kernel_among(spreads ? (names){"broadcast_s8_dsp", "broadcast_s8_neon"}
                                   : (names){"binary_s8_dsp", "binary_s8_neon"});
    gr_tensor full = *SHAPE(pick(draft, 5, 9), pick(draft, 9, MOST_CHANNELS));
    gr_tensor other = full;
    if (spreads)
        other.shape[number % 2] = 1;
    source a = dequantize(draft, quantized_input(draft, &full));
    source b = dequantize(draft, quantized_input(draft, &other));
    source result = in_either_order(draft, ops[number % GRI_COUNT(ops)], a, b);
    return clamp_and_quantize(draft, result, pick_grid(draft, number % 4 == 2 ? 1e-3F : 0.1F))
        .bytes;
}
EXPORTS_IN_8_BITS(pair_blocks, 8)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_exports_in_floats),
        cmocka_unit_test(blocks_exports_in_8_bits),
        cmocka_unit_test(depthwise_blocks_exports_in_floats),
        cmocka_unit_test(depthwise_blocks_exports_in_8_bits),
        cmocka_unit_test(pair_blocks_exports_in_8_bits),
    };
    return RUN_EXPORT_TESTS(tests);
}
