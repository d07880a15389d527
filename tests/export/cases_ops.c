/* Every op beside the products, in small random networks. Their values have several readers and
 * either layout, and live in the arena, so that a layer which overwrites too much is found out. */
#include "export/harness.h"

#include "base/tensor.h"

#include <math.h>

enum {
    MOST_VALUES = 24,
    MOST_ELEMENTS = 3000,
};

/* Floats of rank 4, which in a quantised network have just been dequantised. */
typedef struct image {
    source reals;
    gr_tensor shape;
} image;

/* `other` is an earlier value, of any shape. */
typedef image stage(sketch *draft, image x, image other);

#define PICK_NAME(draft, ...)                                                                      \
    pick_name(draft, (const char *[]){__VA_ARGS__},                                                \
              sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

static bool is_float(const sketch *draft)
{
    return draft->type == GR_FLOAT32;
}

static source real(sketch *draft, float value)
{
    gr_tensor tensor = gr_tensor_wrap(&value, GR_FLOAT32, NULL, 0);
    return constant_of(draft, &tensor);
}

static source on_a_grid(sketch *draft, source reals)
{
    return is_float(draft) ? reals
                           : dequantize(draft, quantize(draft, reals, pick_grid(draft, 1.0F / 32)));
}

/* From -size to size. */
static source weights(sketch *draft, const gr_tensor *shape, float size)
{
    gr_tensor bytes = gr_tensor_wrap(NULL, GR_INT8, shape->shape, shape->rank);
    return dequantize(draft, (quantized){random_constant(draft, &bytes), {GR_INT8, size / 128, 0}});
}

static source fresh_input(sketch *draft, const gr_tensor *shape)
{
    return is_float(draft) ? dense_input(draft, shape)
                           : dequantize(draft, quantized_input(draft, shape));
}

/* A window that fits, along both spatial axes. Padding may be wider on one side. */
static gr_tensor slide(sketch *draft, gr_node *node, gr_tensor shape, const int64_t *kernel,
                       bool dilates)
{
    int64_t pads[4];
    int64_t strides[2];
    int64_t dilations[2];
    for (int i = 0; i < 2; i++) {
        int64_t extent = shape.shape[2 + i];
        dilations[i] = dilates && extent >= 5 ? pick(draft, 1, 2) : 1;
        int64_t span = (kernel[i] - 1) * dilations[i] + 1;
        pads[i] = pick(draft, 0, (int)kernel[i] - 1);
        pads[2 + i] = extent < span ? kernel[i] - 1 : pick(draft, 0, (int)kernel[i] - 1);
        strides[i] = extent > 3 ? pick(draft, 1, 2) : 1;
        shape.shape[2 + i] = (extent + pads[i] + pads[2 + i] - span) / strides[i] + 1;
    }
    gr_set_ints(node, "kernel_shape", kernel, 2);
    gr_set_ints(node, "pads", pads, 4);
    gr_set_ints(node, "strides", strides, 2);
    gr_set_ints(node, "dilations", dilations, 2);
    return shape;
}

static source activate(sketch *draft, source x)
{
    if (pick(draft, 0, 5) == 0) {
        source low = pick(draft, 0, 1) ? real(draft, -0.5F) : UNCONNECTED;
        return APPLY(draft, "Clip", x, low, real(draft, 0.75F));
    }
    return APPLY(draft,
                 PICK_NAME(draft, "Relu", "LeakyRelu", "Sigmoid", "Tanh", "HardSigmoid",
                           "HardSwish", "Swish", "Gelu", "Softplus", "Mish", "Elu", "Selu"),
                 x);
}

static image convolve(sketch *draft, image x, image other)
{
    (void)other;
    int64_t channels = x.shape.shape[1];
    int64_t groups = pick(draft, 0, 2) ? 1 : channels;
    int64_t kernel[2];
    for (int i = 0; i < 2; i++)
        kernel[i] = pick(draft, 1, 3);
    gr_tensor filter =
        *SHAPE(groups > 1 ? groups : pick(draft, 1, 8), channels / groups, kernel[0], kernel[1]);
    source sums =
        APPLY(draft, "Conv", x.reals, weights(draft, &filter, 3 / (float)(2 + filter.shape[1])));
    gr_set_int(sums.node, "group", groups);
    gr_tensor shape = slide(draft, sums.node, x.shape, kernel, true);
    shape.shape[1] = filter.shape[0];
    return (image){is_float(draft) && pick(draft, 0, 1) ? activate(draft, sums) : sums, shape};
}

static image add_residual(sketch *draft, image x, image other)
{
    (void)other;
    int64_t channels = x.shape.shape[1];
    source inner = on_a_grid(draft, activate(draft, x.reals));
    source sums =
        APPLY(draft, "Conv", inner, weights(draft, SHAPE(channels, channels, 1, 1), 0.5F));
    return (image){in_either_order(draft, "Add", on_a_grid(draft, sums), x.reals), x.shape};
}

static image pool(sketch *draft, image x, image other)
{
    (void)other;
    bool averages = pick(draft, 0, 1);
    source pooled = APPLY(draft, averages ? "AveragePool" : "MaxPool", x.reals);
    if (averages)
        gr_set_int(pooled.node, "count_include_pad", pick(draft, 0, 1));
    int64_t rows = pick(draft, 1, 3);
    return (image){pooled,
                   slide(draft, pooled.node, x.shape, (int64_t[]){rows, pick(draft, 1, 3)}, true)};
}

/* As a squeeze-and-excite block does, it puts the summary back on the image. */
static image summarise(sketch *draft, image x, image other)
{
    (void)other;
    source summary;
    if (pick(draft, 0, 2) == 0) {
        summary = APPLY(draft, PICK_NAME(draft, "GlobalAveragePool", "GlobalMaxPool"), x.reals);
    } else {
        int first = pick(draft, 0, 3);
        source axes =
            integers(draft, (int64_t[]){first, first + 1}, first < 3 ? pick(draft, 1, 2) : 1);
        const char *op = is_float(draft)
                             ? PICK_NAME(draft, "ReduceMean", "ReduceMax", "ReduceMin", "ReduceSum")
                             : "ReduceMean";
        summary = APPLY(draft, op, x.reals, axes);
    }
    return (image){in_either_order(draft, "Sub", x.reals, on_a_grid(draft, summary)), x.shape};
}

static image combine(sketch *draft, image x, image other)
{
    gr_tensor shape = narrow(draft, &x.shape, 0);
    shape.type = GR_FLOAT32;
    if (!gri_same_shape(&x.shape, &other.shape) || pick(draft, 0, 2) == 0)
        other.reals = draft->input_count < 4 && pick(draft, 0, 1) ? fresh_input(draft, &shape)
                                                                  : weights(draft, &shape, 1);
    if (is_float(draft) && pick(draft, 0, 3) == 0) {
        source positive = APPLY(draft, "Exp", APPLY(draft, "Tanh", other.reals));
        return (image){APPLY(draft, PICK_NAME(draft, "Div", "PRelu"), x.reals, positive), x.shape};
    }
    const char *op = PICK_NAME(draft, "Add", "Sub", "Mul", "Max", "Min");
    return (image){in_either_order(draft, op, x.reals, other.reals), x.shape};
}

static image map(sketch *draft, image x, image other)
{
    (void)other;
    if (pick(draft, 0, 2) > 0)
        return (image){activate(draft, x.reals), x.shape};
    source positive = APPLY(draft, "Softplus", APPLY(draft, "Abs", x.reals));
    return (image){
        APPLY(draft, PICK_NAME(draft, "Sqrt", "Log", "Reciprocal", "Erf", "Neg"), positive),
        x.shape};
}

static image normalise(sketch *draft, image x, image other)
{
    (void)other;
    int choice = is_float(draft) ? pick(draft, 0, 3) : 0;
    if (choice == 3) {
        source terms[4];
        for (int i = 0; i < 4; i++)
            terms[i] = weights(draft, SHAPE(x.shape.shape[1]), 1);
        return (image){APPLY(draft, "BatchNormalization", x.reals, terms[0], terms[1], terms[2],
                             APPLY(draft, "Exp", terms[3])),
                       x.shape};
    }
    source result;
    if (choice == 2) {
        source terms = weights(draft, SHAPE(x.shape.shape[3]), 1);
        result = pick(draft, 0, 1) ? APPLY(draft, "LayerNormalization", x.reals, terms, terms)
                                   : APPLY(draft, "RMSNormalization", x.reals, terms);
        gr_set_float(result.node, "epsilon", 0.1F);
    } else {
        result = APPLY(draft, choice ? "LogSoftmax" : "Softmax", x.reals);
    }
    gr_set_int(result.node, "axis", pick(draft, 0, 3));
    return (image){result, x.shape};
}

static image concatenate(sketch *draft, image x, image other)
{
    int axis = pick(draft, 0, 3);
    gr_tensor matching = x.shape;
    matching.shape[axis] = other.shape.shape[axis];
    if (!gri_same_shape(&matching, &other.shape))
        other = (image){on_a_grid(draft, APPLY(draft, "Tanh", x.reals)), x.shape};
    source joined = in_either_order(draft, "Concat", x.reals, other.reals);
    gr_set_int(joined.node, "axis", axis);
    x.shape.shape[axis] += other.shape.shape[axis];
    return (image){joined, x.shape};
}

static image cut(sketch *draft, image x, image other)
{
    (void)other;
    int axis = pick(draft, 1, 3);
    int extent = (int)x.shape.shape[axis];
    int start = pick(draft, 0, extent - 1);
    if (start > 0 && pick(draft, 0, 2) == 0) {
        source parts =
            APPLY(draft, "Split", x.reals, integers(draft, GR_INTS(start, extent - start)));
        gr_set_int(parts.node, "axis", axis);
        source swapped = APPLY(draft, "Concat", (source){parts.node, .output = 1}, parts);
        gr_set_int(swapped.node, "axis", axis);
        return (image){swapped, x.shape};
    }
    int step = (int[]){1, 2, -1}[pick(draft, 0, 2)];
    source limits[] = {x.reals, integers(draft, GR_INTS(start)),
                       integers(draft, GR_INTS(step < 0 ? -1000 : 1000)),
                       integers(draft, GR_INTS(axis)), integers(draft, GR_INTS(step))};
    x.shape.shape[axis] = step < 0 ? start + 1 : (extent - start + step - 1) / step;
    return (image){apply(draft, "Slice", limits, GRI_COUNT(limits)), x.shape};
}

static image pad(sketch *draft, image x, image other)
{
    (void)other;
    int64_t pads[8] = {0};
    for (int i = 0; i < 8; i++) {
        pads[i] = i % 4 > 0 ? pick(draft, x.shape.shape[i % 4] > 5 ? -1 : 0, 2) : 0;
        x.shape.shape[i % 4] += pads[i];
    }
    source value = pick(draft, 0, 1) ? real(draft, 0.5F) : UNCONNECTED;
    source padded = APPLY(draft, "Pad", x.reals, integers(draft, pads, 8), value);
    gr_set_string(padded.node, "mode",
                  PICK_NAME(draft, "constant", "constant", "reflect", "edge", "wrap"));
    return (image){padded, x.shape};
}

static image resample(sketch *draft, image x, image other)
{
    (void)other;
    int axis = pick(draft, 1, 3);
    int extent = (int)x.shape.shape[axis];
    int choice = pick(draft, 0, 3);
    if (choice == 0) {
        int64_t repeats[] = {1, 1, 1, 1};
        x.shape.shape[axis] *= repeats[axis] = 2;
        return (image){APPLY(draft, "Tile", x.reals, integers(draft, repeats, 4)), x.shape};
    }
    if (choice == 1) {
        int64_t index = pick(draft, -extent, extent - 1);
        source picked = APPLY(draft, "Gather", x.reals, integers(draft, GR_INTS(index, 0, -1)));
        gr_set_int(picked.node, "axis", axis);
        x.shape.shape[axis] = 3;
        return (image){picked, x.shape};
    }
    for (int i = 2; i < 4; i++)
        x.shape.shape[i] = pick(draft, 2, 12);
    source resized = APPLY(draft, "Resize", x.reals, UNCONNECTED, UNCONNECTED,
                           integers(draft, x.shape.shape, 4));
    gr_set_string(resized.node, "nearest_mode", PICK_NAME(draft, "floor", "round_prefer_floor"));
    return (image){resized, x.shape};
}

static image reorder(sketch *draft, image x, image other)
{
    (void)other;
    const int64_t *extents = x.shape.shape;
    if (extents[1] % 4 == 0 && pick(draft, 0, 1)) {
        source spread = APPLY(draft, "DepthToSpace", x.reals);
        gr_set_int(spread.node, "blocksize", 2);
        return (image){spread, *SHAPE(extents[0], extents[1] / 4, 2 * extents[2], 2 * extents[3])};
    }
    if (extents[1] % 2 == 0 && pick(draft, 0, 1)) {
        source groups = APPLY(draft, "Reshape", x.reals,
                              integers(draft, GR_INTS(extents[0], 2, -1, extents[2], extents[3])));
        return (image){APPLY(draft, "Reshape", transposed(draft, groups, GR_INTS(0, 2, 1, 3, 4)),
                             integers(draft, extents, 4)),
                       x.shape};
    }
    static const int64_t orders[][4] = {{0, 2, 3, 1}, {0, 3, 1, 2}, {0, 1, 3, 2}, {0, 2, 1, 3}};
    const int64_t *order = orders[pick(draft, 0, 3)];
    gr_tensor shape = *SHAPE(extents[0], extents[order[1]], extents[order[2]], extents[order[3]]);
    if (pick(draft, 0, 3) == 0)
        return (image){APPLY(draft, "Reshape", x.reals, integers(draft, shape.shape, 4)), shape};
    return (image){transposed(draft, x.reals, order, 4), shape};
}

/* A fully connected layer, whose results become channels. */
static image flatten(sketch *draft, image x, image other)
{
    (void)other;
    int64_t batch = x.shape.shape[0];
    int64_t depth = (int64_t)gr_tensor_count(&x.shape) / batch;
    bool transposes = pick(draft, 0, 1);
    gr_tensor matrix = transposes ? *SHAPE(6, depth) : *SHAPE(depth, 6);
    source rows = APPLY(draft, "Flatten", x.reals);
    source sums = APPLY(draft, "Gemm", rows, weights(draft, &matrix, 8 / (float)(depth + 8)));
    gr_set_int(sums.node, "transB", transposes);
    gr_tensor shape = *SHAPE(batch, 6, 1, 1);
    return (image){APPLY(draft, "Reshape", sums, integers(draft, shape.shape, 4)), shape};
}

static source finish(sketch *draft, source reals)
{
    return is_float(draft) ? reals : quantize(draft, reals, pick_grid(draft, 1.0F / 32)).bytes;
}

/* Each value is read at least by the next stage, and one along the way may be an output too. */
static source network(sketch *draft, stage *const *stages, int stage_count, int length)
{
    image values[MOST_VALUES];
    int64_t extents[4];
    for (int i = 0; i < 4; i++)
        extents[i] = i == 0 ? pick(draft, 1, 2) : pick(draft, 2, 8);
    values[0].shape = gr_tensor_wrap(NULL, GR_FLOAT32, extents, 4);
    values[0].reals = fresh_input(draft, &values[0].shape);
    for (int i = 1; i <= length; i++) {
        stage *next = stages[pick(draft, 0, stage_count - 1)];
        if (i == 1 && pick(draft, 0, 3) > 0)
            next = convolve;
        if (gr_tensor_count(&values[i - 1].shape) > MOST_ELEMENTS)
            next = cut;
        values[i] = next(draft, values[i - 1], values[pick(draft, 0, i - 1)]);
        if (i < length)
            values[i].reals = on_a_grid(draft, values[i].reals);
    }
    if (pick(draft, 0, 1)) {
        source extra = finish(draft, values[pick(draft, 0, length - 1)].reals);
        if (extra.node)
            gr_bind_output(extra.node, extra.output, gr_add_output(gr_root(draft->graph), "extra"));
    }
    return finish(draft, values[length].reals);
}

#define NETWORKS(kind, count, length, ...)                                                         \
    static source kind(sketch *draft, const char **kernel)                                         \
    {                                                                                              \
        (void)kernel;                                                                              \
        static stage *const stages[] = {__VA_ARGS__};                                              \
        return network(draft, stages, GRI_COUNT(stages), length);                                  \
    }                                                                                              \
    EXPORTS_IN_FLOATS(kind, count)                                                                 \
    EXPORTS_IN_8_BITS(kind, count)

NETWORKS(pooling, 3, 6, pool, pool, summarise)
NETWORKS(arithmetic, 3, 7, combine, combine, add_residual)
NETWORKS(activation, 2, 8, map, map, convolve)
NETWORKS(normalisation, 2, 6, normalise, normalise, convolve)
NETWORKS(movement, 3, 7, concatenate, cut, pad, resample, reorder)
NETWORKS(any_network, 6, 14, convolve, convolve, add_residual, pool, summarise, combine, map,
         normalise, concatenate, cut, pad, resample, reorder, flatten)

/* Floats at both ports, with a scale for each channel at one of them. */
static source float_ports(sketch *draft, const char **kernel)
{
    *kernel = is_target("generic") ? "quantize_s8" : NULL;
    float scales[] = {0.25F, 0.011F, 0.5F};
    uint8_t zeros[] = {3, 128, 255};
    image x = {.shape = *SHAPE(2, 3, 5, 4)};
    source bytes =
        APPLY(draft, "QuantizeLinear", dense_input(draft, &x.shape),
              constant_of(draft, (gr_tensor[]){gr_tensor_wrap(scales, GR_FLOAT32, GR_INTS(3))}),
              constant_of(draft, (gr_tensor[]){gr_tensor_wrap(zeros, draft->type, GR_INTS(3))}));
    gr_bind_output(bytes.node, 0, gr_add_output(gr_root(draft->graph), "bytes"));
    x.reals = on_a_grid(draft, dense_input(draft, &x.shape));
    return on_a_grid(draft, convolve(draft, x, x).reals);
}
EXPORTS_IN_8_BITS(float_ports, 2)

/* Ops on bytes that stand for nothing. */
static source plain_bytes(sketch *draft, const char **kernel)
{
    *kernel = is_target("generic") ? "extreme_s8" : NULL;
    source x =
        dense_input(draft, (gr_tensor[]){gr_tensor_wrap(NULL, draft->type, GR_INTS(2, 3, 9))});
    source y = dense_input(draft, (gr_tensor[]){gr_tensor_wrap(NULL, draft->type, GR_INTS(3, 1))});
    source wide = APPLY(draft, "Expand", y, integers(draft, GR_INTS(2, 1, 9)));
    source low = scalar(draft, 5);
    source clipped = APPLY(draft, "Clip", APPLY(draft, "Max", x, y, wide), low, scalar(draft, 100));
    source padded = APPLY(draft, "Pad", clipped, integers(draft, GR_INTS(0, 0, 1, 0, 1, 0)));
    source reals = APPLY(draft, "Cast", padded);
    gr_set_int(reals.node, "to", GR_FLOAT32);
    return reals;
}
EXPORTS_IN_8_BITS(plain_bytes, 2)

/* The harness's inputs are small, and these functions have ranges to get right. */
static source extreme_floats(sketch *draft, const char **kernel)
{
    (void)kernel;
    static const char *const ops[] = {"Exp",  "Log",         "Sqrt", "Erf",      "Sigmoid",
                                      "Tanh", "Swish",       "Gelu", "Softplus", "Mish",
                                      "Elu",  "HardSigmoid", "Relu"};
    float values[] = {0,  1e-40F, 1e-20F, 0.03F, 0.7F, 1.5F, 4,     7,
                      19, 50,     87,     88.5F, 90,   1e6F, 1e18F, NAN};
    source x = input_of(
        draft, (gr_tensor[]){gr_tensor_wrap(values, GR_FLOAT32, GR_INTS(GRI_COUNT(values)))});
    source both = APPLY(draft, "Concat", x, APPLY(draft, "Neg", x));
    gr_set_int(both.node, "axis", 0);
    source results[GRI_COUNT(ops) + 1];
    for (size_t i = 0; i < GRI_COUNT(results); i++)
        results[i] = APPLY(draft, i < GRI_COUNT(ops) ? ops[i] : "Gelu", both);
    gr_set_string(results[GRI_COUNT(ops)].node, "approximate", "tanh");
    source all = apply(draft, "Concat", results, GRI_COUNT(results));
    gr_set_int(all.node, "axis", 0);
    return all;
}
EXPORTS_IN_FLOATS(extreme_floats, 1)

#define BOTH_TESTS(kind)                                                                           \
    cmocka_unit_test(kind##_exports_in_floats), cmocka_unit_test(kind##_exports_in_8_bits)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_TESTS(pooling),
        BOTH_TESTS(arithmetic),
        BOTH_TESTS(activation),
        BOTH_TESTS(normalisation),
        BOTH_TESTS(movement),
        BOTH_TESTS(any_network),
        cmocka_unit_test(float_ports_exports_in_8_bits),
        cmocka_unit_test(plain_bytes_exports_in_8_bits),
        cmocka_unit_test(extreme_floats_exports_in_floats),
    };
    return RUN_EXPORT_TESTS(tests);
}
