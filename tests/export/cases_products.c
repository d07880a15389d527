/* Convolutions and matrix products of any shape, which every target must take. */
#include "export/harness.h"

#include <math.h>

static source dequantized_weights(sketch *draft, const gr_tensor *shape, int64_t depth)
{
    float scales[64];
    int8_t zeros[64] = {0};
    int64_t channels = shape->shape[0];
    require(channels <= 64);
    for (int i = 0; i < channels; i++)
        scales[i] = pick_scale(draft, 1 / (64 * sqrtf((float)depth)));
    return dequantized_filters(draft, shape, scales, zeros);
}

/* The op on an input and weights whose first axis is the output's channels. */
static source weigh(sketch *draft, const char *op, const gr_tensor *input, const gr_tensor *filter)
{
    gr_tensor typed = gr_tensor_wrap(NULL, draft->type, input->shape, input->rank);
    source x = dense_input(draft, &typed);
    if (draft->type == GR_FLOAT32) {
        source weights = random_constant(draft, filter);
        return APPLY(draft, op, x, weights, random_constant(draft, SHAPE(filter->shape[0])));
    }
    grid from = {draft->type, 1.0F / 32, pick_zero_point(draft, draft->type)};
    source reals = dequantize(draft, (quantized){x, from});
    int64_t depth = (int64_t)gr_tensor_count(filter) / filter->shape[0];
    return APPLY(draft, op, reals, dequantized_weights(draft, filter, depth));
}

static source finish(sketch *draft, source sums)
{
    return draft->type == GR_FLOAT32 ? sums : quantize(draft, sums, pick_grid(draft, 0.1F)).bytes;
}

static source convolution(sketch *draft, const char **kernel)
{
    (void)kernel;
    bool is_depthwise = draft->seed % 3 == 2;
    int64_t groups = is_depthwise ? pick(draft, 2, 21) : pick(draft, 1, 2);
    int64_t depth = is_depthwise ? 1 : pick(draft, 1, 19);
    window drawn;
    do
        drawn = pick_window(draft, groups * depth, 1, 3);
    while (drawn.input.rank > 4 || gr_tensor_count(&drawn.input) > 4000);
    gr_tensor filter = *SHAPE(groups * pick(draft, 1, is_depthwise ? 1 : 19), depth,
                              drawn.kernel[0], drawn.kernel[1]);
    filter.rank = drawn.input.rank;
    source sums = weigh(draft, "Conv", &drawn.input, &filter);
    set_window(sums.node, &drawn);
    gr_set_int(sums.node, "group", groups);
    return finish(draft, sums);
}
EXPORTS_IN_FLOATS(convolution, 6)
EXPORTS_IN_8_BITS(convolution, 6)

static source product(sketch *draft, const char **kernel)
{
    (void)kernel;
    int depth = pick(draft, 1, 70);
    gr_tensor input = *SHAPE(pick(draft, 1, 3), depth);
    source sums = weigh(draft, "Gemm", &input, SHAPE(pick(draft, 1, 20), depth));
    gr_set_int(sums.node, "transB", 1);
    return finish(draft, sums);
}
EXPORTS_IN_FLOATS(product, 2)
EXPORTS_IN_8_BITS(product, 2)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolution_exports_in_floats),
        cmocka_unit_test(convolution_exports_in_8_bits),
        cmocka_unit_test(product_exports_in_floats),
        cmocka_unit_test(product_exports_in_8_bits),
    };
    return RUN_EXPORT_TESTS(tests);
}
