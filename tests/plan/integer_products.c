/* Which convolutions and matrix products become integer ops, and which stay in float. */
#include "plan/quantized.h"

static const grid in = {GR_UINT8, 0.021F, 120};
static const grid weights = {GR_INT8, 0.0013F};
static const grid out = {GR_INT8, 0.037F, -9};

static gr_node *image(void)
{
    return source(in, GR_INTS(1, 4, 6, 5));
}

static gr_node *filter(void)
{
    return per_channel("DequantizeLinear", stored(GR_INT8, GR_INTS(4, 4, 3, 3)), weights, 0, 4);
}

static gr_node *convolve(gr_node *input, gr_node *filters, gr_node *bias)
{
    gr_node *node = OP("Conv", input, filters, bias);
    gr_set_ints(node, "pads", GR_INTS(1, 1, 1, 1));
    return node;
}

static gr_node *plain_convolution(void)
{
    gr_node *input = image();
    return convolve(input, filter(), NULL);
}

static gr_type byte_type(int is_signed)
{
    return is_signed ? GR_INT8 : GR_UINT8;
}

static void mixed_types(int bits)
{
    grid x = {byte_type(bits & 1), 0.02F, 7};
    grid w = {byte_type(bits & 2), 0.0005F, bits & 8 ? 30 : 0};
    gr_node *input = source(x, GR_INTS(1, 4, 6, 5));
    gr_node *bytes = (bits & 16 ? fed : stored)(w.type, GR_INTS(4, 4, 3, 3));
    gr_node *filters = per_channel("DequantizeLinear", bytes, w, 0, bits & 8 ? 4 : 1);
    result(convolve(input, filters, NULL), (grid){byte_type(bits & 4), 0.07F, 20});
}

TEST(a_convolution_takes_any_mix_of_signs_scales_and_sources_of_weights)
{
    for (int bits = 0; bits < 32; bits++)
        check(mixed_types, bits, "QLinearConv");
}

enum {
    BIAS_ON_THE_GRID,
    BIAS_FED_ON_THE_GRID,
    BIAS_OFF_THE_GRID,
    BIAS_IN_FLOAT,
    BIAS_TOO_LARGE,
    BIAS_FED_OFF_THE_GRID,
};

static void biased(int kind)
{
    grid own = {GR_INT32, in.scale * weights.scale};
    if (kind == BIAS_OFF_THE_GRID || kind == BIAS_FED_OFF_THE_GRID)
        own = (grid){GR_INT32, 0.001F, 100};
    bool is_fed = kind == BIAS_FED_ON_THE_GRID || kind == BIAS_FED_OFF_THE_GRID;
    gr_node *bias =
        per_channel("DequantizeLinear", (is_fed ? fed : stored)(GR_INT32, GR_INTS(4)), own, 0, 4);
    if (kind == BIAS_IN_FLOAT || kind == BIAS_TOO_LARGE)
        bias = floats(-2, kind == BIAS_TOO_LARGE ? 1e7F : 2, GR_INTS(4));
    gr_node *input = image();
    result(convolve(input, filter(), bias), out);
}

TEST(a_bias_is_brought_to_the_scale_of_the_sums_if_it_can_be)
{
    for (int kind = BIAS_ON_THE_GRID; kind <= BIAS_IN_FLOAT; kind++)
        check(biased, kind, "QLinearConv");
    check(biased, BIAS_TOO_LARGE, "* Conv");
    check(biased, BIAS_FED_OFF_THE_GRID, "* Conv");
}

static void trained_with_quantization(int variant)
{
    (void)variant;
    gr_node *bytes =
        per_channel("QuantizeLinear", floats(-0.2F, 0.2F, GR_INTS(4, 4, 3, 3)), weights, 0, 4);
    result(convolve(image(), per_channel("DequantizeLinear", bytes, weights, 0, 4), NULL), out);
}

TEST(float_weights_that_the_graph_quantizes_count_as_bytes)
{
    check(trained_with_quantization, 0, "QLinearConv");
}

enum {
    SCALES_ON_ANOTHER_AXIS,
    WIDE_WEIGHTS,
    BLOCKED_WEIGHTS,
    FLOAT_WEIGHTS,
    NEGATIVE_SCALE,
    WIDE_OUTPUT,
    OUTPUT_PER_CHANNEL,
    LEAKY,
    NEAR_MISSES,
};

static gr_node *unfit_filter(int kind)
{
    gr_node *bytes = stored(kind == WIDE_WEIGHTS ? GR_INT16 : GR_INT8, GR_INTS(4, 4, 3, 3));
    if (kind == SCALES_ON_ANOTHER_AXIS)
        return per_channel("DequantizeLinear", bytes, weights, 1, 4);
    if (kind == WIDE_WEIGHTS || kind == NEGATIVE_SCALE)
        return dequantize(bytes, (grid){GR_INT16, kind == WIDE_WEIGHTS ? 1e-4F : -1e-3F});
    if (kind != BLOCKED_WEIGHTS)
        return kind == FLOAT_WEIGHTS ? floats(-0.2F, 0.2F, GR_INTS(4, 4, 3, 3)) : filter();
    gr_node *blocked = OP("DequantizeLinear", bytes, floats(1e-3F, 2e-3F, GR_INTS(2, 4, 3, 3)));
    gr_set_int(blocked, "axis", 0);
    gr_set_int(blocked, "block_size", 2);
    return blocked;
}

static void near_miss(int kind)
{
    gr_node *input = image();
    gr_node *sums = convolve(input, unfit_filter(kind), NULL);
    if (kind == OUTPUT_PER_CHANNEL)
        add_result(root, per_channel("QuantizeLinear", sums, out, 1, 4), "y");
    else
        result(kind == LEAKY ? OP("LeakyRelu", sums) : sums,
               kind == WIDE_OUTPUT ? (grid){GR_INT16, 0.01F} : out);
}

TEST(a_convolution_that_no_integer_op_means_stays_in_float)
{
    for (int kind = 0; kind < NEAR_MISSES; kind++)
        check(near_miss, kind, "* Conv");
}

enum {
    CLAMPS,
    CROSSED_BOUNDS,
    QUANTIZED_BOUND,
    CLAMP_AFTER_MOVES,
    CLAMP_BETWEEN_GRIDS,
    CLAMP_WITH_ITS_OWN_HINT,
    BOUND_FROM_THE_RUN,
};

static void clamped(int kind)
{
    gr_node *x = plain_convolution();
    if (kind == CLAMP_BETWEEN_GRIDS)
        x = dequantize(quantize(x, out), out);
    if (kind == CLAMP_AFTER_MOVES)
        x = OP("Transpose", x);
    gr_node *high = scalar(kind == CROSSED_BOUNDS ? -2 : 1.5F);
    if (kind == QUANTIZED_BOUND || kind == BOUND_FROM_THE_RUN)
        high = dequantize((kind == QUANTIZED_BOUND ? stored : fed)(GR_UINT8, NULL, 0), in);
    x = OP("Clip", OP("Relu", x), scalar(-1), high);
    if (kind == CLAMP_WITH_ITS_OWN_HINT)
        gr_set_hint(x, "cpu,reference");
    result(x, out);
}

TEST(constant_clamps_narrow_the_result)
{
    for (int kind = CLAMPS; kind <= CLAMP_BETWEEN_GRIDS; kind++)
        check(clamped, kind, kind == CLAMP_AFTER_MOVES ? "QLinearConv Transpose" : "QLinearConv");
    check(clamped, BOUND_FROM_THE_RUN, "* Conv");
}

TEST(a_clamp_with_another_hint_keeps_a_step_of_its_own)
{
    check(clamped, CLAMP_WITH_ITS_OWN_HINT, "QLinearConv Lookup");
}

TEST(a_step_lists_the_nodes_that_it_stands_for)
{
    check_nodes(clamped, CLAMPS, "QLinearConv+Relu+Clip+QuantizeLinear");
    check_nodes(clamped, CLAMP_BETWEEN_GRIDS,
                "QLinearConv+QuantizeLinear+Relu+Clip+QuantizeLinear");
}

enum {
    SAME_GRID_TWICE,
    TWO_GRIDS,
    FLOATS_TOO,
    BYTES_BEFORE_THE_CLAMP_TOO,
};

static void read_twice(int kind)
{
    gr_node *x = plain_convolution();
    gr_node *bytes = quantize(x, out);
    add_result(root, bytes, "first");
    if (kind == FLOATS_TOO)
        add_result(root, x, "floats");
    else if (kind == BYTES_BEFORE_THE_CLAMP_TOO)
        result(OP("Relu", dequantize(bytes, out)), out);
    else
        result(x, kind == TWO_GRIDS ? in : out);
}

TEST(every_reader_of_a_sum_gets_what_it_asks_for)
{
    check(read_twice, SAME_GRID_TWICE, "QLinearConv");
    check(read_twice, TWO_GRIDS, "QLinearConv QLinearConv");
    check(read_twice, FLOATS_TOO, "* Conv QLinearConv");
    check(read_twice, BYTES_BEFORE_THE_CLAMP_TOO, "QLinearConv Lookup");
}

enum {
    TRANSPOSE_A = 1,
    TRANSPOSE_B = 2,
    ROW_BIAS = 4,
    SCALAR_BIAS = 8,
    COLUMN_BIAS = 16,
    ALPHA = 32,
    BETA = 64,
};

/* Square, so that a mistaken axis would go unrefused. */
static void gemm(int bits)
{
    gr_node *a = source(in, GR_INTS(7, 7));
    grid own = {GR_INT8, 0.002F, 3};
    gr_node *b = per_channel("DequantizeLinear", stored(GR_INT8, GR_INTS(7, 7)), own,
                             !(bits & TRANSPOSE_B), 7);
    gr_node *bias = NULL;
    if (bits & (ROW_BIAS | SCALAR_BIAS | COLUMN_BIAS))
        bias = floats(-1, 1, GR_INTS(bits & COLUMN_BIAS ? 7 : 1, bits & ROW_BIAS ? 7 : 1));
    gr_node *node = OP("Gemm", a, b, bias);
    gr_set_int(node, "transA", bits & TRANSPOSE_A);
    gr_set_int(node, "transB", (bits & TRANSPOSE_B) != 0);
    gr_set_float(node, "alpha", bits & ALPHA ? 2 : 1);
    gr_set_float(node, "beta", bits & BETA ? 2 : 1);
    result(node, out);
}

TEST(gemm_takes_transposes_and_a_bias_for_each_column)
{
    for (int bits = 0; bits < (ROW_BIAS | SCALAR_BIAS); bits++)
        check(gemm, bits, "QLinearGemm");
    check(gemm, COLUMN_BIAS, "* Gemm");
    check(gemm, ALPHA, "* Gemm");
    check(gemm, BETA | ROW_BIAS, "* Gemm");
}

enum {
    BY_A_MATRIX,
    BY_A_VECTOR,
    BY_ACTIVATIONS,
    BY_TRANSPOSED_WEIGHTS,
    THEN_A_BIAS,
    THEN_A_MATRIX,
    THEN_A_BIAS_ELSEWHERE,
};

static void matrix_product(int kind)
{
    gr_node *a = source(in, GR_INTS(2, 3, 8));
    gr_node *b = per_channel("DequantizeLinear", stored(GR_INT8, GR_INTS(8, 8)), weights,
                             kind != BY_TRANSPOSED_WEIGHTS, 8);
    if (kind == BY_TRANSPOSED_WEIGHTS)
        b = OP("Transpose", b);
    if (kind == BY_A_VECTOR)
        b = dequantize(stored(GR_INT8, GR_INTS(8)), weights);
    if (kind == BY_ACTIVATIONS)
        b = source(weights, GR_INTS(2, 8, 5));
    gr_node *y = OP("MatMul", a, b);
    if (kind >= THEN_A_BIAS)
        y = OP("Add", floats(-1, 1, GR_INTS(kind == THEN_A_MATRIX ? 3 : 1, 8)), y);
    if (kind == THEN_A_BIAS_ELSEWHERE)
        gr_set_hint(y, "cpu");
    result(y, out);
}

TEST(a_matrix_product_takes_weights_or_activations)
{
    for (int kind = BY_A_MATRIX; kind <= BY_TRANSPOSED_WEIGHTS; kind++)
        check(matrix_product, kind, "QLinearMatMul");
}

TEST(an_add_after_a_matrix_product_is_its_bias_only_if_it_is_per_column)
{
    check(matrix_product, THEN_A_BIAS, "QLinearGemm");
    check_nodes(matrix_product, THEN_A_BIAS, "QLinearGemm+Add+QuantizeLinear");
    check(matrix_product, THEN_A_MATRIX, "* MatMul Add");
    check(matrix_product, THEN_A_BIAS_ELSEWHERE, "* MatMul Add");
}

TEST(running_out_of_memory_is_clean)
{
    check_allocations(matrix_product, THEN_A_BIAS);
    check_allocations(clamped, CLAMP_BETWEEN_GRIDS);
    check_allocations(clamped, CLAMP_WITH_ITS_OWN_HINT);
}

/* A quarter of the first element of each row. */
static gr_node *quarter(gr_node *rows, int64_t depth)
{
    static const int8_t column[1 << 15] = {1};
    gr_tensor tensors[] = {gr_tensor_wrap(column, GR_INT8, GR_INTS(depth, 1)),
                           gr_tensor_wrap((float[]){0.5F}, GR_FLOAT32, NULL, 0),
                           gr_tensor_wrap((float[]){1}, GR_FLOAT32, NULL, 0),
                           gr_tensor_wrap((int8_t[]){0}, GR_INT8, NULL, 0)};
    gr_node *nodes[4];
    for (size_t i = 0; i < 4; i++)
        nodes[i] = gr_create_constant_node(root, NULL, &tensors[i]);
    return OP("QLinearMatMul", rows, nodes[1], nodes[3], nodes[0], nodes[1], nodes[3], nodes[2],
              nodes[3]);
}

enum {
    FOLDED,
    PLANNED,
    DYNAMIC,
    COMPILED_IN_THE_RUN,
    PLACES,
};

static void assert_rounds_ten_quarters(int place, gr_rounding rounding, int expected)
{
    static int8_t elements[2 << 15] = {10};
    int64_t depth = place == COMPILED_IN_THE_RUN ? 1 << 15 : 1;
    gr_tensor input = gr_tensor_wrap(elements, GR_INT8, GR_INTS(2, depth));
    gr_graph *graph = gr_graph_create();
    root = gr_root(graph);
    gr_node *rows = gr_create_node(root, NULL, "Identity");
    gr_bind_input(rows, gr_add_input(root, "rows", GR_INT8, GR_INTS(2, depth)), 0);
    if (place == FOLDED)
        rows = gr_create_constant_node(root, NULL, &input);
    if (place >= DYNAMIC) {
        gr_node *first = OP("Gather", OP("Reshape", rows, add_ints(root, GR_INTS(-1))),
                            add_ints(root, GR_INTS(0)));
        gr_node *where = OP("Reshape", OP("NonZero", first), add_ints(root, GR_INTS(1)));
        rows = OP("Slice", rows, where, add_ints(root, GR_INTS(2)));
    }
    add_result(root, quarter(rows, depth), "y");
    gr_compile_options options = {.size = sizeof options, .rounding = rounding};
    fixture running = fixture_start(graph, 0, &options);
    gr_graph_destroy(graph);
    fixture_run(&running, &input, 1);
    assert_int_equal(*(const int8_t *)fixture_output(&running, 0).data, expected);
    fixture_stop(&running);
}

TEST(the_rounding_mode_reaches_an_op_wherever_it_is_computed)
{
    for (int place = 0; place < PLACES; place++) {
        assert_rounds_ten_quarters(place, GR_ROUND_ONNX, 2);
        assert_rounds_ten_quarters(place, GR_ROUND_FIXED, 3);
    }
}

TEST(an_unknown_rounding_mode_is_refused)
{
    gr_compile_options options = {.size = sizeof options, .rounding = (gr_rounding)2};
    assert_refused(gr_graph_create(), &options, GR_INVALID, "the rounding mode is 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_convolution_takes_any_mix_of_signs_scales_and_sources_of_weights),
        cmocka_unit_test(a_bias_is_brought_to_the_scale_of_the_sums_if_it_can_be),
        cmocka_unit_test(float_weights_that_the_graph_quantizes_count_as_bytes),
        cmocka_unit_test(a_convolution_that_no_integer_op_means_stays_in_float),
        cmocka_unit_test(constant_clamps_narrow_the_result),
        cmocka_unit_test(a_clamp_with_another_hint_keeps_a_step_of_its_own),
        cmocka_unit_test(a_step_lists_the_nodes_that_it_stands_for),
        cmocka_unit_test(every_reader_of_a_sum_gets_what_it_asks_for),
        cmocka_unit_test(gemm_takes_transposes_and_a_bias_for_each_column),
        cmocka_unit_test(a_matrix_product_takes_weights_or_activations),
        cmocka_unit_test(an_add_after_a_matrix_product_is_its_bias_only_if_it_is_per_column),
        cmocka_unit_test(running_out_of_memory_is_clean),
        cmocka_unit_test(the_rounding_mode_reaches_an_op_wherever_it_is_computed),
        cmocka_unit_test(an_unknown_rounding_mode_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
