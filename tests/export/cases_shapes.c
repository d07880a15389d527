/* The less usual forms of ops, outputs that no layer writes, and what is refused. */
#include "export/harness.h"

#include "base/tensor.h"
#include "export/export.h"

#include <math.h>
#include <string.h>

static void add_output(sketch *draft, source value, const char *name)
{
    gr_bind_output(value.node, value.output, gr_add_output(gr_root(draft->graph), name));
}

/* A value of shape [2, 3, 4, 5] in the arena, with its channels last. */
static source inner_image(sketch *draft)
{
    source x = dense_input(draft, SHAPE(2, 2, 4, 5));
    return APPLY(draft, "Conv", x, random_constant(draft, SHAPE(3, 2, 1, 1)));
}

static source scaled_product(sketch *draft, const char **kernel)
{
    (void)kernel;
    uint64_t form = draft->seed;
    source a = APPLY(draft, "Relu", dense_input(draft, form & 1 ? SHAPE(7, 3) : SHAPE(3, 7)));
    const gr_tensor *matrix = form & 2 ? SHAPE(5, 7) : SHAPE(7, 5);
    source b = (form == 1 || form == 2 ? dense_input : random_constant)(draft, matrix);
    source bias = random_constant(draft, form & 1 ? SHAPE(1) : SHAPE(1, 5));
    source sums = APPLY(draft, "Gemm", a, b, bias);
    gr_set_int(sums.node, "transA", form & 1 ? 1 : 0);
    gr_set_int(sums.node, "transB", form & 2 ? 1 : 0);
    gr_set_float(sums.node, "alpha", form < 2 ? 0.5F : 1);
    gr_set_float(sums.node, "beta", form < 3 ? -2 : 1);
    return APPLY(draft, "Sigmoid", sums);
}
EXPORTS_IN_FLOATS(scaled_product, 4)

static source product_of_images(sketch *draft, const char **kernel)
{
    (void)kernel;
    source x = inner_image(draft);
    add_output(draft, APPLY(draft, "MatMul", x, random_constant(draft, SHAPE(5))), "by_vector");
    source flat = APPLY(draft, "Flatten", inner_image(draft));
    add_output(draft, APPLY(draft, "MatMul", flat, dense_input(draft, SHAPE(60, 2))), "by_input");
    source sums = APPLY(draft, "MatMul", x, random_constant(draft, SHAPE(5, 5)));
    return APPLY(draft, "Tanh", APPLY(draft, "Add", sums, x));
}
EXPORTS_IN_FLOATS(product_of_images, 1)

static source computed_weights(sketch *draft, const char **kernel)
{
    (void)kernel;
    source x = inner_image(draft);
    source bias = APPLY(draft, "Neg", dense_input(draft, SHAPE(2)));
    source sums = APPLY(draft, "Conv", x, x, bias);
    gr_set_ints(sums.node, "pads", GR_INTS(1, 2, 1, 2));
    return APPLY(draft, "PRelu", sums, random_constant(draft, SHAPE(2, 1, 1)));
}
EXPORTS_IN_FLOATS(computed_weights, 1)

static source dropped_axes(sketch *draft, const char **kernel)
{
    (void)kernel;
    static const char *const names[] = {"batch", "channels", "rows", "columns", "pixels", "apart"};
    static const int64_t axes[][2] = {{0}, {1}, {2}, {3}, {2, 3}, {0, 2}};
    source x = inner_image(draft);
    for (size_t i = 0; i < GRI_COUNT(axes); i++) {
        source mean = APPLY(draft, "ReduceMean", x, integers(draft, axes[i], i < 4 ? 1 : 2));
        gr_set_int(mean.node, "keepdims", i == 5);
        add_output(draft, mean, names[i]);
    }
    gr_tensor index = gr_tensor_wrap(&(int64_t){-2}, GR_INT64, NULL, 0);
    source row = APPLY(draft, "Gather", x, constant_of(draft, &index));
    gr_set_int(row.node, "axis", 2);
    return row;
}
EXPORTS_IN_FLOATS(dropped_axes, 1)

/* The last window hangs over the padding, and only the padding counts in the divisor. */
static source overhanging_pool(sketch *draft, const char **kernel)
{
    (void)kernel;
    bool is_float = draft->type == GR_FLOAT32;
    const gr_tensor *shape = SHAPE(2, 3, 10);
    source x =
        is_float ? dense_input(draft, shape) : dequantize(draft, quantized_input(draft, shape));
    source mean = APPLY(draft, "AveragePool", x);
    gr_set_ints(mean.node, "kernel_shape", GR_INTS(3));
    gr_set_ints(mean.node, "strides", GR_INTS(2));
    gr_set_ints(mean.node, "pads", GR_INTS(1, 1));
    gr_set_int(mean.node, "ceil_mode", 1);
    gr_set_int(mean.node, "count_include_pad", 1);
    return is_float ? mean : quantize(draft, mean, (grid){draft->type, 1.0F / 32, 100}).bytes;
}
EXPORTS_IN_FLOATS(overhanging_pool, 1)
EXPORTS_IN_8_BITS(overhanging_pool, 2)

static source unwritten_outputs(sketch *draft, const char **kernel)
{
    (void)kernel;
    gr_tensor shape = gr_tensor_wrap(NULL, draft->type, GR_INTS(2, 3, 4));
    source x = dense_input(draft, &shape);
    add_output(draft, APPLY(draft, "Identity", x), "input");
    add_output(draft, APPLY(draft, "Identity", random_constant(draft, &shape)), "constant");
    source largest = APPLY(draft, "Max", x, random_constant(draft, &shape));
    add_output(draft, largest, "repeated");
    add_output(draft, APPLY(draft, "Flatten", largest), "view");
    add_output(draft, transposed(draft, largest, GR_INTS(0, 2, 1)), "read");
    return largest;
}
EXPORTS_IN_FLOATS(unwritten_outputs, 1)
EXPORTS_IN_8_BITS(unwritten_outputs, 2)

/* Many of these sums are ties but for the rounding of their terms, which a fused multiply-add
 * skips. */
static source every_sum(sketch *draft, const char **kernel)
{
    *kernel = is_target("generic") ? "broadcast_s8" : NULL;
    uint8_t bytes[256];
    for (int i = 0; i < 256; i++)
        bytes[i] = (uint8_t)i;
    gr_tensor column = gr_tensor_wrap(bytes, draft->type, GR_INTS(256, 1));
    gr_tensor row = gr_tensor_wrap(bytes, draft->type, GR_INTS(256));
    source a = dequantize(draft, (quantized){input_of(draft, &column), {draft->type, 0.1F, 60}});
    source b = dequantize(draft, (quantized){input_of(draft, &row), {draft->type, 0.3F, 70}});
    source sums = APPLY(draft, draft->type == GR_INT8 ? "Add" : "Sub", a, b);
    return quantize(draft, sums, (grid){draft->type, 1, 50}).bytes;
}
EXPORTS_IN_8_BITS(every_sum, 2)

/* A compiler may fold such a scale into the conversion of an integer to a float. */
static source scales_of_two(sketch *draft, const char **kernel)
{
    (void)kernel;
    static const char *const ops[] = {"Sub", "Mul", "Max", "GlobalAveragePool"};
    gr_tensor shape = gr_tensor_wrap(NULL, draft->type, GR_INTS(1, 103, 2, 2));
    source a = dequantize(draft, (quantized){dense_input(draft, &shape), {draft->type, 0.25F, 9}});
    source b = dequantize(draft, (quantized){dense_input(draft, &shape), {draft->type, 1, 0}});
    for (size_t i = 0;; i++) {
        bool is_last = i == GRI_COUNT(ops) - 1;
        source reals = is_last ? APPLY(draft, ops[i], a) : APPLY(draft, ops[i], a, b);
        source bytes = quantize(draft, reals, (grid){draft->type, is_last ? 1 : 4, 20}).bytes;
        if (is_last)
            return bytes;
        add_output(draft, bytes, ops[i]);
    }
}
EXPORTS_IN_8_BITS(scales_of_two, 2)

static source quantized_nans(sketch *draft, const char **kernel)
{
    (void)kernel;
    float values[64];
    for (int i = 0; i < 64; i++)
        values[i] = (float[]){NAN, 3, -NAN, INFINITY, -INFINITY}[i % 5];
    source x = input_of(draft, (gr_tensor[]){gr_tensor_wrap(values, GR_FLOAT32, GR_INTS(64))});
    return quantize(draft, x, (grid){draft->type, 0.3F, 20}).bytes;
}
EXPORTS_IN_8_BITS(quantized_nans, 1)

static source powers_and_sums(sketch *draft, const char **kernel)
{
    (void)kernel;
    source x = inner_image(draft);
    source squares = APPLY(draft, "Pow", x, scalar(draft, 2));
    add_output(draft, APPLY(draft, "Pow", squares, scalar(draft, 0.5F)), "roots");
    add_output(draft, APPLY(draft, "Sum", x), "alone");
    source row = dense_input(draft, SHAPE(5));
    return APPLY(draft, "Sum", row, squares, random_constant(draft, SHAPE(3, 1, 1)), x);
}
EXPORTS_IN_FLOATS(powers_and_sums, 1)

/* The first ops read a row-major port, and the later ones a value in the arena. */
static source blocks_of_space(sketch *draft, const char **kernel)
{
    (void)kernel;
    source x =
        dense_input(draft, (gr_tensor[]){gr_tensor_wrap(NULL, draft->type, GR_INTS(2, 3, 4, 6))});
    gr_tensor scales = gr_tensor_wrap((float[]){1, 1, 3, 2}, GR_FLOAT32, GR_INTS(4));
    add_output(draft, APPLY(draft, "Upsample", x, constant_of(draft, &scales)), "larger");
    x = APPLY(draft, "SpaceToDepth", x);
    gr_set_int(x.node, "blocksize", 2);
    x = APPLY(draft, "MaxPool", x);
    gr_set_ints(x.node, "kernel_shape", GR_INTS(2, 1));
    x = APPLY(draft, "SpaceToDepth", APPLY(draft, "Upsample", x, constant_of(draft, &scales)));
    gr_set_int(x.node, "blocksize", 3);
    return x;
}
EXPORTS_IN_FLOATS(blocks_of_space, 1)
EXPORTS_IN_8_BITS(blocks_of_space, 2)

static void assert_refused(sketch *draft, source result, const char *expected)
{
    add_output(draft, result, "result");
    gr_error error;
    gri_bundle bundle;
    gri_export_options options = {.name = "refused", .target = gri_export_target_at(0)};
    assert_int_equal(gri_bundle_make(draft->graph, &options, &bundle, &error), GR_UNSUPPORTED);
    if (!strstr(error.message, expected))
        stop_test(__FILE__, __LINE__, "'%s' lacks '%s'", error.message, expected);
    gri_bundle_free(&bundle);
    for (size_t i = 0; i < draft->input_count; i++)
        gr_tensor_destroy(draft->inputs[i]);
    gr_graph_destroy(draft->graph);
}

static source start(sketch *draft, const gr_tensor *shape)
{
    *draft = (sketch){.graph = gr_graph_create(), .type = GR_FLOAT32};
    return dense_input(draft, shape);
}

TEST(a_form_that_has_no_kernel_is_refused_with_the_reason)
{
    sketch draft;
    source x = start(&draft, SHAPE(1, 2, 3, 3));
    x = APPLY(&draft, "Resize", x, UNCONNECTED, UNCONNECTED, integers(&draft, GR_INTS(1, 2, 5, 5)));
    gr_set_string(x.node, "mode", "linear");
    assert_refused(&draft, x, "its mode is not nearest");

    x = start(&draft, SHAPE(1, 2, 3, 3, 3));
    x = APPLY(&draft, "MaxPool", x);
    gr_set_ints(x.node, "kernel_shape", GR_INTS(2, 2, 2));
    assert_refused(&draft, x, "three spatial axes");

    x = start(&draft, SHAPE(1, 2, 3));
    x = APPLY(&draft, "MaxPool", x);
    gr_set_ints(x.node, "kernel_shape", GR_INTS(2));
    assert_refused(&draft, (source){x.node, .output = 1}, "second output");

    x = start(&draft, SHAPE(4));
    assert_refused(&draft, APPLY(&draft, "Pow", x, x), "its exponent");

    x = start(&draft, SHAPE(4));
    x = APPLY(&draft, "Gather", x, integers(&draft, GR_INTS(4)));
    assert_refused(&draft, x, "out of range");

    gr_tensor counts = gr_tensor_wrap(NULL, GR_INT32, GR_INTS(4));
    x = start(&draft, &counts);
    assert_refused(&draft, APPLY(&draft, "Add", x, x), "neither float32 nor quantised bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scaled_product_exports_in_floats),
        cmocka_unit_test(product_of_images_exports_in_floats),
        cmocka_unit_test(computed_weights_exports_in_floats),
        cmocka_unit_test(dropped_axes_exports_in_floats),
        cmocka_unit_test(overhanging_pool_exports_in_floats),
        cmocka_unit_test(overhanging_pool_exports_in_8_bits),
        cmocka_unit_test(unwritten_outputs_exports_in_floats),
        cmocka_unit_test(unwritten_outputs_exports_in_8_bits),
        cmocka_unit_test(every_sum_exports_in_8_bits),
        cmocka_unit_test(scales_of_two_exports_in_8_bits),
        cmocka_unit_test(quantized_nans_exports_in_8_bits),
        cmocka_unit_test(powers_and_sums_exports_in_floats),
        cmocka_unit_test(blocks_of_space_exports_in_floats),
        cmocka_unit_test(blocks_of_space_exports_in_8_bits),
        cmocka_unit_test(a_form_that_has_no_kernel_is_refused_with_the_reason),
    };
    return RUN_EXPORT_TESTS(tests);
}
