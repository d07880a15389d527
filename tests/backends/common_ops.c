#include "backends/common_ops.h"

#include "backends/epilogues.h"

#include "backends/backend.h"

#include <string.h>

/* ---- Windows. */

static source convolve(sketch *draft, window drawn, int64_t groups, int64_t outputs_per_group)
{
    drawn.output.shape[1] = groups * outputs_per_group;
    gr_tensor filter = *SHAPE(drawn.output.shape[1], drawn.input.shape[1] / groups, drawn.kernel[0],
                              drawn.kernel[1], drawn.kernel[2]);
    filter.rank = drawn.input.rank;
    source operands[3] = {random_input(draft, &drawn.input)};
    operands[1] = random_operand(draft, &filter);
    operands[2] = random_operand(draft, SHAPE(filter.shape[0]));
    source result = apply(draft, "Conv", operands, (size_t)pick(draft, 2, 3));
    set_window(result.node, &drawn);
    gr_set_int(result.node, "group", groups);
    return add_epilogue(draft, result, &drawn.output, true);
}

static source dense(sketch *draft, const char **kernel)
{
    *kernel = "conv.dense";
    window drawn = pick_window(draft, pick(draft, 1, 14), 2, 4);
    return convolve(draft, drawn, 1, pick(draft, 1, 70));
}

static source pointwise(sketch *draft, const char **kernel)
{
    *kernel = "conv.pointwise";
    window drawn = pick_window(draft, pick(draft, 9, 40), 1, 1);
    return convolve(draft, drawn, 1, pick(draft, 1, 150));
}

static source grouped(sketch *draft, const char **kernel)
{
    *kernel = "conv.grouped";
    int64_t groups = pick(draft, 2, 4);
    window drawn = pick_window(draft, groups * pick(draft, 2, 7), 1, 3);
    return convolve(draft, drawn, groups, pick(draft, 1, 20));
}

/* Few output channels in a group, from an even number of inputs. */
static source narrow_groups(sketch *draft, const char **kernel)
{
    *kernel = "conv";
    int64_t groups = pick(draft, 1, 3);
    int64_t channels =
        2 * (int64_t)(pick(draft, 0, 5) ? pick(draft, 2, 16) : pick(draft, 190, 200));
    window drawn = {*SHAPE(1, groups * channels, 6, 9),
                    *SHAPE(1, 0, 6, 9),
                    {3, 3},
                    {1, 1},
                    {1, 1},
                    {1, 1, 1, 1}};
    return convolve(draft, drawn, groups, pick(draft, 1, pick(draft, 0, 1) ? 8 : 32));
}

static source depthwise(sketch *draft, const char **kernel)
{
    *kernel = "conv.depthwise";
    int64_t groups = pick(draft, 0, 3) ? pick(draft, 2, 40) : pick(draft, 60, 150);
    window drawn = pick_window(draft, groups, 1, 5);
    return convolve(draft, drawn, groups, pick(draft, 0, 2) ? 1 : pick(draft, 2, 3));
}

/* The filter is larger than a block of the cache, so that sums pass through the output. */
static source deep(sketch *draft, const char **kernel)
{
    *kernel = "conv.dense";
    window drawn = {*SHAPE(1, pick(draft, 0, 1) ? 700 : 6001, 3, 4),
                    *SHAPE(1, 0, 3, 3),
                    .kernel = {3, 2},
                    {1, 1},
                    {1, 1},
                    {1, 0, 1, 0}};
    return convolve(draft, drawn, 1, pick(draft, 50, 70));
}

/* The residual is the convolution's own input, which it must not overwrite. */
static source shortcut(sketch *draft, const char **kernel)
{
    int64_t channels = pick(draft, 9, 80);
    int64_t groups = pick(draft, 0, 1) ? channels : 1;
    *kernel = groups > 1 ? "conv.depthwise" : "conv.dense";
    source x = APPLY(draft, "Relu", random_input(draft, SHAPE(1, channels, 9, 11)));
    source filter = random_constant(draft, SHAPE(channels, channels / groups, 3, 3));
    source result = APPLY(draft, "Conv", x, filter);
    gr_set_ints(result.node, "pads", GR_INTS(1, 1, 1, 1));
    gr_set_int(result.node, "group", groups);
    return APPLY(draft, "Add", result, x);
}

/* It takes the output of a convolution back to that convolution's input. */
static source deconvolution(sketch *draft, const char **kernel)
{
    *kernel = "conv.transposed";
    int64_t groups = pick(draft, 0, 2) ? 1 : pick(draft, 2, 5);
    int64_t outputs = pick(draft, 0, 3) ? pick(draft, 1, 70 / (int)groups) : 1;
    window drawn = pick_window(draft, groups * outputs, 1, 4);
    drawn.output.shape[1] = groups * (pick(draft, 0, 3) ? pick(draft, 1, 14) : 1);
    int axes = drawn.input.rank - 2;
    int64_t extra[3];
    for (int i = 0; i < axes; i++)
        extra[i] = drawn.input.shape[2 + i] + drawn.pads[i] + drawn.pads[axes + i] - 1 -
                   (drawn.output.shape[2 + i] - 1) * drawn.strides[i] -
                   (drawn.kernel[i] - 1) * drawn.dilations[i];
    gr_tensor filter =
        *SHAPE(drawn.output.shape[1], outputs, drawn.kernel[0], drawn.kernel[1], drawn.kernel[2]);
    filter.rank = drawn.input.rank;
    source operands[3] = {random_input(draft, &drawn.output)};
    operands[1] = random_operand(draft, &filter);
    operands[2] = random_operand(draft, SHAPE(groups * outputs));
    source result = apply(draft, "ConvTranspose", operands, (size_t)pick(draft, 2, 3));
    set_window(result.node, &drawn);
    gr_set_ints(result.node, "output_padding", extra, axes);
    gr_set_int(result.node, "group", groups);
    return add_epilogue(draft, result, &drawn.input, true);
}

static source pool(sketch *draft, const char **kernel)
{
    bool averages = pick(draft, 0, 1);
    *kernel = averages ? "pool.average" : "pool.max";
    window drawn = pick_window(draft, pick(draft, 1, 140), 1, 4);
    source input = random_input(draft, &drawn.input);
    source result = APPLY(draft, averages ? "AveragePool" : "MaxPool", input);
    set_window(result.node, &drawn);
    gr_set_int(result.node, "ceil_mode", pick(draft, 0, 1));
    if (averages)
        gr_set_int(result.node, "count_include_pad", pick(draft, 0, 1));
    return result;
}

static source global_pool(sketch *draft, const char **kernel)
{
    gr_tensor shape = pick_shape(draft, pick(draft, 3, 5), 12);
    shape.shape[0] = pick(draft, 1, 2);
    shape.shape[1] = pick(draft, 1, 700);
    source input = random_input(draft, &shape);
    bool averages = pick(draft, 0, 1);
    *kernel = averages ? "pool.average" : "pool.max";
    return APPLY(draft, averages ? "GlobalAveragePool" : "GlobalMaxPool", input);
}

/* ---- Products. */

static source gemm(sketch *draft, const char **kernel)
{
    *kernel = "gemm";
    gr_tensor output = pick_shape(draft, 2, 130);
    int64_t rows = output.shape[0];
    int64_t columns = output.shape[1];
    int64_t depth = pick(draft, 1, 60);
    bool transpose_a = pick(draft, 0, 1);
    bool transpose_b = pick(draft, 0, 1);
    gr_tensor c = narrow(draft, &output, 0);
    source operands[3];
    operands[0] = random_operand(draft, transpose_a ? SHAPE(depth, rows) : SHAPE(rows, depth));
    operands[1] = (operands[0].node ? random_input : random_operand)(
        draft, transpose_b ? SHAPE(columns, depth) : SHAPE(depth, columns));
    operands[2] = random_operand(draft, &c);
    source result = apply(draft, "Gemm", operands, pick(draft, 0, 3) ? 3 : 2);
    gr_set_int(result.node, "transA", transpose_a);
    gr_set_int(result.node, "transB", transpose_b);
    gr_set_float(result.node, "alpha", pick(draft, 0, 1) ? 1 : 0.7F);
    gr_set_float(result.node, "beta", pick(draft, 0, 1) ? 1 : -1.5F);
    return add_epilogue(draft, result, &output, true);
}

static source batched_product(sketch *draft, const char **kernel)
{
    *kernel = "gemm";
    gr_tensor batch = pick_shape(draft, pick(draft, 0, 2), 4);
    gr_tensor sizes = pick_shape(draft, 3, 70);
    gr_tensor shapes[2];
    for (int side = 0; side < 2; side++) {
        shapes[side] = narrow(draft, &batch, 0);
        shapes[side].shape[shapes[side].rank++] = sizes.shape[side];
        shapes[side].shape[shapes[side].rank++] = sizes.shape[side + 1];
        if (pick(draft, 0, 7) == 0)
            shapes[side] = *SHAPE(sizes.shape[1]);
    }
    source left = random_input(draft, &shapes[0]);
    source result = APPLY(draft, "MatMul", left, random_operand(draft, &shapes[1]));
    if (shapes[0].rank == 1 || shapes[1].rank == 1)
        return activate(draft, result);
    return add_epilogue(draft, result, SHAPE(sizes.shape[0], sizes.shape[2]), false);
}

/* ---- The rest. */

static source unary(sketch *draft, const char **kernel)
{
    static const char *const ops[] = {"Neg", "Abs",      "Sqrt", "Exp", "Log", "Reciprocal",
                                      "Erf", "Softplus", "Mish", "Elu", "Gelu"};
    *kernel = "unary";
    gr_tensor shape = pick_any_shape(draft, 0);
    source input = random_input(draft, &shape);
    if (pick(draft, 0, 2) == 0)
        return activate(draft, input);
    const char *op = pick_name(draft, ops, GRI_COUNT(ops));
    source result = APPLY(draft, op, APPLY(draft, "Mul", input, scalar(draft, 4)));
    if (strcmp(op, "Elu") == 0 && pick(draft, 0, 1))
        gr_set_float(result.node, "alpha", 0.3F);
    if (strcmp(op, "Gelu") == 0 && pick(draft, 0, 1))
        gr_set_string(result.node, "approximate", "tanh");
    return result;
}

static source power(sketch *draft, const char **kernel)
{
    *kernel = "unary";
    gr_tensor shape = pick_any_shape(draft, 1);
    source input = random_input(draft, &shape);
    int64_t exponent = pick(draft, -4, 6);
    return APPLY(draft, "Pow", input,
                 pick(draft, 0, 2) ? scalar(draft, (float)exponent / 2)
                                   : integers(draft, &exponent, 1));
}

static source prelu(sketch *draft, const char **kernel)
{
    *kernel = "binary";
    gr_tensor shape = pick_any_shape(draft, 0);
    gr_tensor slope = narrow(draft, &shape, 0);
    source input = random_input(draft, &shape);
    return APPLY(draft, "PRelu", input, random_operand(draft, &slope));
}

static source variadic(sketch *draft, const char **kernel)
{
    static const char *const ops[] = {"Sum", "Max", "Min"};
    *kernel = "binary";
    gr_tensor full = pick_any_shape(draft, 0);
    source operands[4];
    size_t count = (size_t)pick(draft, 2, GRI_COUNT(operands));
    for (size_t i = 0; i < count; i++) {
        gr_tensor shape = narrow(draft, &full, 0);
        operands[i] = (i == 1 ? random_input : random_operand)(draft, &shape);
    }
    return apply(draft, pick_name(draft, ops, GRI_COUNT(ops)), operands, count);
}

static source where(sketch *draft, const char **kernel)
{
    static source (*const makers[])(sketch *, const gr_tensor *) = {random_condition,
                                                                    random_operand, random_input};
    *kernel = "where";
    gr_tensor full = pick_any_shape(draft, 0);
    source operands[GRI_COUNT(makers)];
    for (size_t i = 0; i < GRI_COUNT(makers); i++) {
        gr_tensor shape = narrow(draft, &full, 0);
        operands[i] = makers[i](draft, &shape);
    }
    return apply(draft, "Where", operands, GRI_COUNT(operands));
}

static source binary(sketch *draft, const char **kernel)
{
    static const char *const ops[] = {"Add", "Sub", "Mul", "Div", "Max", "Min"};
    *kernel = "binary";
    gr_tensor full = pick_any_shape(draft, 0);
    gr_tensor first = narrow(draft, &full, 0);
    gr_tensor second = narrow(draft, &full, 0);
    source operands[2] = {random_input(draft, &first)};
    operands[1] = random_operand(draft, &second);
    int side = pick(draft, 0, 1);
    return APPLY(draft, pick_name(draft, ops, GRI_COUNT(ops)), operands[side], operands[!side]);
}

static source batch_norm(sketch *draft, const char **kernel)
{
    *kernel = "batch_norm";
    gr_tensor shape = pick_any_shape(draft, 1);
    return normalise(draft, random_input(draft, &shape), shape.rank > 1 ? shape.shape[1] : 1,
                     random_operand);
}

static source softmax(sketch *draft, const char **kernel)
{
    bool takes_logarithm = pick(draft, 0, 1);
    *kernel = takes_logarithm ? "log_softmax" : "softmax";
    gr_tensor shape = pick_any_shape(draft, 1);
    source input = random_input(draft, &shape);
    source logits = APPLY(draft, "Mul", input, scalar(draft, pick(draft, 0, 3) ? 10 : 1e30F));
    source result = APPLY(draft, takes_logarithm ? "LogSoftmax" : "Softmax", logits);
    gr_set_int(result.node, "axis", pick(draft, -shape.rank, shape.rank - 1));
    return result;
}

const sketch_kind common_ops[] = {
    {"dense_matches_the_reference", dense, 100, 2e-5},
    {"pointwise_matches_the_reference", pointwise, 60, 2e-5},
    {"grouped_matches_the_reference", grouped, 60, 2e-5},
    {"narrow_groups_matches_the_reference", narrow_groups, 30, 1e-4},
    {"depthwise_matches_the_reference", depthwise, 120, 2e-5},
    {"deep_matches_the_reference", deep, 4, 5e-4},
    {"shortcut_matches_the_reference", shortcut, 10, 5e-5},
    {"deconvolution_matches_the_reference", deconvolution, 100, 2e-5},
    {"pool_matches_the_reference", pool, 80, 1e-6},
    {"global_pool_matches_the_reference", global_pool, 40, 1e-6},
    {"gemm_matches_the_reference", gemm, 120, 2e-5},
    {"batched_product_matches_the_reference", batched_product, 120, 2e-5},
    {"unary_matches_the_reference", unary, 120, 1e-6},
    {"power_matches_the_reference", power, 40, 5e-6},
    {"prelu_matches_the_reference", prelu, 40, 1e-6},
    {"variadic_matches_the_reference", variadic, 60, 1e-6},
    {"where_matches_the_reference", where, 100, 0},
    {"binary_matches_the_reference", binary, 300, 1e-6},
    {"batch_norm_matches_the_reference", batch_norm, 40, 1e-6},
    {"softmax_matches_the_reference", softmax, 60, 1e-6},
};
