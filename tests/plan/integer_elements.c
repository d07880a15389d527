/* Which arithmetic, tables, pools and moves become integer ops, and which stay in float. */
#include "plan/quantized.h"
#include "support/functions.h"

#include <stdio.h>

static const grid in = {GR_UINT8, 0.031F, 120};
static const grid other = {GR_INT8, 0.017F, -20};
static const grid out = {GR_INT8, 0.043F, 11};

static gr_node *image(grid on)
{
    return source(on, GR_INTS(2, 4, 8, 6));
}

/* ---- Arithmetic */

static const char *const binary_ops[] = {"Add", "Sub", "Mul", "Max", "Min", "Sum"};

static void arithmetic(int variant)
{
    gr_node *a = image(in);
    gr_node *b = variant / 6 == 0 ? image(other) : NULL;
    if (variant / 6 == 1)
        b = dequantize(stored(GR_INT8, GR_INTS(4, 1, 1)), other);
    if (variant / 6 == 2)
        b = source(other, NULL, 0);
    gr_node *y = OP(binary_ops[variant % 6], b, a);
    result(variant / 6 == 1 ? OP("Relu", y) : y, out);
}

TEST(arithmetic_on_two_operands_broadcasts_and_clamps)
{
    for (int variant = 0; variant < 18; variant++)
        check(arithmetic, variant, "QLinearBinary");
}

/* The first result has an operand that a table can take in. For the second it is spread out, which
 * hides that. Scales that are powers of 2 make many ties. */
static void arithmetic_both_ways(int variant)
{
    static const grid coarse = {GR_INT8, 0.25F, 3};
    gr_node *x = source((grid){GR_UINT8, 0.125F, 120}, GR_INTS(1000));
    gr_node *bytes = variant / 6 % 2 ? quantize(OP("Neg", x), coarse) : stored(GR_INT8, NULL, 0);
    gr_node *operands[] = {bytes, OP("Expand", bytes, add_ints(root, GR_INTS(1000)))};
    for (size_t i = 0; i < 2; i++) {
        gr_node *b = dequantize(operands[i], coarse);
        const char *op = binary_ops[variant % 6];
        gr_node *y = variant < 12 ? OP(op, x, b) : OP("Clip", OP(op, b, x), scalar(-9));
        add_result(root, quantize(y, (grid){GR_INT8, 0.5F, 1}), i ? "spread" : "table");
    }
}

TEST(arithmetic_that_becomes_a_table_keeps_to_the_formula_of_the_mode)
{
    for (int variant = 0; variant < 24; variant++) {
        check(arithmetic_both_ways, variant, "* Lookup");
        check(arithmetic_both_ways, variant, "* QLinearBinary");
        check_results_agree(arithmetic_both_ways, variant);
    }
}

enum {
    FLOAT_OPERAND,
    THREE_OPERANDS,
    OPERAND_PER_CHANNEL,
    TINY_OUTPUT_SCALE,
    UNFIT_SUMS,
};

static void unfit_sum(int kind)
{
    gr_node *a = image(in);
    gr_node *b = kind == FLOAT_OPERAND ? floats(-1, 1, GR_INTS(6)) : image(other);
    if (kind == OPERAND_PER_CHANNEL)
        b = per_channel("DequantizeLinear", stored(GR_INT8, GR_INTS(6)), other, 0, 6);
    result(OP("Sum", a, b, kind == THREE_OPERANDS ? b : NULL),
           kind == TINY_OUTPUT_SCALE ? (grid){GR_INT8, 1e-9F} : out);
}

TEST(a_sum_that_the_formula_cannot_hold_stays_in_float)
{
    for (int kind = 0; kind < UNFIT_SUMS; kind++)
        check(unfit_sum, kind, "* Sum");
}

/* ---- Averages and softmax */

static void pool(int variant)
{
    gr_node *node = OP("AveragePool", image(in));
    gr_set_ints(node, "kernel_shape", GR_INTS(3, 3));
    gr_set_ints(node, "strides", GR_INTS(2, 1));
    gr_set_ints(node, "pads", GR_INTS(1, 2, 0, 1));
    gr_set_int(node, "count_include_pad", variant & 1);
    gr_set_int(node, "ceil_mode", variant / 2);
    result(node, other);
}

static void mean(int axes)
{
    int64_t list[4];
    int count = 0;
    for (int axis = 0; axis < 4; axis++)
        if (axes >> axis & 1)
            list[count++] = axis;
    gr_node *x = image(in);
    gr_node *node =
        count > 0 ? OP("ReduceMean", x, add_ints(root, list, count)) : OP("GlobalAveragePool", x);
    if (count > 0)
        gr_set_int(node, "keepdims", 0);
    result(node, other);
}

TEST(averages_over_spatial_axes_are_integer_pools)
{
    for (int variant = 0; variant < 4; variant++) {
        check(pool, variant, "QLinearAveragePool");
        check(mean, variant << 2, "QLinearAveragePool");
    }
}

TEST(a_mean_over_any_neighbouring_axes_is_a_pool_too)
{
    static const int followed[] = {0x1, 0x2, 0x3, 0x6, 0x7};
    for (size_t i = 0; i < sizeof followed / sizeof *followed; i++)
        check(mean, followed[i], "Transpose QLinearAveragePool");
    check(mean, 0xE, "QLinearAveragePool");
    check(mean, 0xF, "QLinearAveragePool");
    check(mean, 0x5, "* ReduceMean");
}

static void softmax(int axis)
{
    gr_node *node = OP("Softmax", image(axis & 1 ? in : other));
    gr_set_int(node, "axis", axis);
    result(node, axis & 2 ? (grid){GR_INT8, 1 / 256.F, -128} : (grid){GR_UINT8, 1 / 255.F});
}

TEST(softmax_runs_in_integers_along_any_axis)
{
    for (int axis = 0; axis < 4; axis++)
        check(softmax, axis, "QLinearSoftmax");
}

/* ---- Tables */

static const char *const unary_ops[] = {"Sigmoid", "Tanh", "HardSwish", "LeakyRelu",
                                        "Gelu",    "Erf",  "Mish",      "Elu",
                                        "Log",     "Relu", "Identity",  "Sin"};

static void activation(int index)
{
    result(OP(unary_ops[index], image(index & 1 ? in : other)), out);
}

TEST(a_function_of_one_value_is_a_table_unless_it_needs_libm)
{
    for (int index = 0; index < 11; index++)
        check(activation, index, "Lookup");
    check(activation, 11, "* Sin");
}

enum {
    PLAIN_CHAIN,
    QUANTIZED_CHAIN,
    TWO_HINTS,
    WIDENING_SCALAR,
};

static void chain(int kind)
{
    gr_node *x = image(in);
    gr_node *two = kind == WIDENING_SCALAR ? floats(2, 3, GR_INTS(1, 1, 1, 1, 1)) : scalar(2);
    gr_node *gate = OP("Sigmoid", OP("Div", x, two));
    if (kind == TWO_HINTS)
        gr_set_hint(gate, "cpu");
    if (kind == QUANTIZED_CHAIN)
        gate = dequantize(quantize(gate, other), other);
    gr_node *product = OP("Mul", x, gate);
    if (kind == TWO_HINTS)
        gr_set_hint(product, "reference");
    result(product, out);
}

TEST(a_chain_from_one_value_is_one_table)
{
    check(chain, PLAIN_CHAIN, "Lookup");
    check(chain, QUANTIZED_CHAIN, "Lookup");
    check_nodes(chain, QUANTIZED_CHAIN, "Lookup+Sigmoid+QuantizeLinear+Mul+QuantizeLinear");
    check(chain, WIDENING_SCALAR, "* Sigmoid");
}

static void hinted_tables(int variant)
{
    (void)variant;
    gr_node *first = OP("Tanh", image(in));
    gr_node *second = OP("Exp", dequantize(quantize(first, other), other));
    gr_set_hint(first, "reference");
    gr_set_hint(second, "reference,cpu");
    result(second, out);
}

TEST(tables_with_different_hints_stay_apart)
{
    check(hinted_tables, 0, "Lookup Lookup");
    check(chain, TWO_HINTS, "* Mul");
}

static gr_status clear(gr_call *call)
{
    *(uint8_t *)output_data(call, 0) = 0;
    return GR_OK;
}

static const gr_function *const clearing =
    FUNCTION(clear, PORTS({"x", GR_IN_OUT, GR_UINT8, GR_ANY}));

static void round_trip(int is_written)
{
    gr_node *bytes = OP("Transpose", fed(GR_UINT8, GR_INTS(4, 5)));
    gr_node *again = quantize(OP("Neg", OP("Neg", dequantize(bytes, in))), in);
    add_result(root, bytes, "before");
    if (is_written) {
        gr_node *writer = gr_create_function_node(root, NULL, clearing);
        gr_create_edge(OP("Flatten", again), writer, GR_ALL_TO_ALL, 0, 0);
        again = writer;
    }
    add_result(root, again, "after");
}

TEST(a_table_that_changes_nothing_is_no_step_unless_its_result_is_written)
{
    check(round_trip, false, "Transpose");
    check(round_trip, true, "* Transpose Lookup");
}

static void input_to_output(int is_negated)
{
    gr_node *x = image(in);
    result(is_negated ? OP("Neg", OP("Neg", x)) : x, in);
}

TEST(an_output_that_equals_an_input_is_a_copy_of_it)
{
    check(input_to_output, false, "Lookup");
    check(input_to_output, true, "Lookup");
}

/* ---- What PyTorch's exporter puts between QuantizeLinear and DequantizeLinear */

static gr_node *cast_to(gr_node *x, gr_type type)
{
    gr_node *cast = OP("Cast", x);
    gr_set_int(cast, "to", type);
    return cast;
}

static gr_node *quantized_sum(void)
{
    gr_node *a = image(in);
    return quantize(OP("Add", a, image(other)), out);
}

static void cast_between(int type)
{
    grid after = {(gr_type)type, out.scale, out.zero_point};
    gr_node *x = dequantize(cast_to(quantized_sum(), after.type), after);
    result(OP("Relu", cast_to(x, GR_FLOAT32)), after);
}

static void cast_for_a_writer(int variant)
{
    (void)variant;
    gr_node *bytes = quantize(OP("Tanh", image(in)), in);
    gr_node *writer = gr_create_function_node(root, NULL, clearing);
    gr_create_edge(cast_to(bytes, GR_UINT8), writer, GR_ALL_TO_ALL, 0, 0);
    add_result(root, bytes, "before");
    add_result(root, writer, "after");
}

TEST(a_cast_that_changes_nothing_is_no_step_unless_its_result_is_written)
{
    check(cast_between, GR_INT8, "QLinearBinary");
    check(cast_between, GR_INT16, "* QLinearBinary Cast");
    check(cast_for_a_writer, 0, "* Lookup Cast");
}

enum {
    BOTH_BOUNDS,
    UPPER_BOUND,
    CROSSED_BOUNDS,
    FED_BOUND,
};

static gr_node *byte(int8_t value)
{
    gr_tensor tensor = gr_tensor_wrap(&value, GR_INT8, NULL, 0);
    return gr_create_constant_node(root, NULL, &tensor);
}

static void clipped_bytes(int kind)
{
    gr_node *sum = quantized_sum();
    gr_node *low = kind == UPPER_BOUND ? NULL : byte(kind == CROSSED_BOUNDS ? 50 : -30);
    gr_node *high = kind == FED_BOUND ? fed(GR_INT8, NULL, 0) : byte(40);
    add_result(root, OP("Clip", sum, low, high), "y");
}

TEST(a_clip_of_bytes_is_a_clamp_in_the_op_before)
{
    for (int kind = BOTH_BOUNDS; kind <= FED_BOUND; kind++)
        check(clipped_bytes, kind, kind < CROSSED_BOUNDS ? "QLinearBinary" : "QLinearBinary Clip");
}

static const char *const byte_ops[] = {"Clip", "Add", "Div", "Max"};

static void op_on_bytes_between_tables(int index)
{
    gr_node *bytes = OP(byte_ops[index], quantize(image(in), out), byte(index == 1 ? 100 : 7));
    result(dequantize(bytes, out), in);
}

TEST(an_op_on_bytes_is_not_taken_for_a_function_of_reals)
{
    char steps[64];
    for (int index = 0; index < 4; index++) {
        snprintf(steps, sizeof steps, "Lookup %s Lookup", byte_ops[index]);
        check(op_on_bytes_between_tables, index, steps);
    }
}

/* ---- Moves */

static gr_node *add_max_pool(gr_node *x, int64_t dilation)
{
    gr_node *node = OP("MaxPool", x);
    gr_set_ints(node, "kernel_shape", GR_INTS(2, 2));
    gr_set_ints(node, "dilations", GR_INTS(1, dilation));
    gr_set_ints(node, "pads", GR_INTS(1, 1, 1, 1));
    return node;
}

static gr_node *add_move(int kind, gr_node *x)
{
    gr_node *node;
    switch (kind) {
    case 0:
        return add_max_pool(x, 1);
    case 1:
        return OP("GlobalMaxPool", x);
    case 2:
        return OP("Transpose", OP("Flatten", x));
    case 3:
        return OP("Slice", x, add_ints(root, GR_INTS(1, 1)), add_ints(root, GR_INTS(2, 3)));
    case 4:
        return OP("Gather", x, add_ints(root, GR_INTS(1, 1, 0)));
    case 5:
        return OP("Pad", x, add_ints(root, GR_INTS(0, 0, 1, 2, 0, 0, 3, 0)));
    case 6:
        return OP("Resize", x, NULL, NULL, add_ints(root, GR_INTS(2, 4, 11, 12)));
    case 7:
        gr_set_int(node = OP("DepthToSpace", x), "blocksize", 2);
        return node;
    case 8:
        gr_set_int(node = OP("Concat", x, x), "axis", 1);
        return node;
    default:
        gr_set_int(node = OP("Split", x), "num_outputs", 2);
        gr_node *second = gr_create_node(root, NULL, "Identity");
        gr_create_edge(node, second, GR_ALL_TO_ALL, 1, 0);
        return second;
    }
}

static const char *const move_steps[] = {"MaxPool", "MaxPool", "Transpose",    "Slice",  "Gather",
                                         "Pad",     "Resize",  "DepthToSpace", "Concat", "Split"};

static void move_on_one_grid(int kind)
{
    result(add_move(kind, image(in)), in);
}

static void move_then_float(int kind)
{
    add_result(root, add_move(kind, image(other)), "floats");
}

static void arithmetic_then_move(int kind)
{
    gr_node *a = image(in);
    result(add_move(kind, OP("Add", a, image(other))), out);
}

TEST(moves_are_done_on_bytes_after_dequantizing_and_before_quantizing)
{
    char steps[64];
    for (int kind = 0; kind < 10; kind++) {
        check(move_on_one_grid, kind, move_steps[kind]);
        snprintf(steps, sizeof steps, "%s DequantizeLinear", move_steps[kind]);
        check(move_then_float, kind, steps);
        snprintf(steps, sizeof steps, "QLinearBinary %s", move_steps[kind]);
        check(arithmetic_then_move, kind, steps);
    }
}

static void concatenate(int with_constant)
{
    gr_node *a = image(out);
    gr_node *b = with_constant ? floats(-9, 9, GR_INTS(1, 4, 8, 6)) : image(in);
    gr_node *node = OP("Concat", a, b);
    gr_set_int(node, "axis", 0);
    result(node, out);
}

TEST(concat_brings_its_inputs_to_the_output_grid)
{
    check(concatenate, false, "Lookup Concat");
    check(concatenate, true, "Concat");
}

static void pad_off_the_grid(int is_quantized)
{
    gr_node *padded =
        OP("Pad", source(in, GR_INTS(5)), add_ints(root, GR_INTS(4, 4)), scalar(0.7F));
    add_result(root, is_quantized ? quantize(padded, out) : padded, "y");
}

TEST(padding_is_rounded_only_where_the_graph_quantizes_it)
{
    check(pad_off_the_grid, true, "Lookup Pad");
    check(pad_off_the_grid, false, "DequantizeLinear Pad");
}

enum {
    WINDOW_OF_PADDING,
    MAXIMUM_OF_NAN,
    INTERPOLATION,
};

static void unfit_move(int kind)
{
    gr_node *x = image(in);
    if (kind == INTERPOLATION)
        gr_set_string(x = add_move(6, x), "mode", "linear");
    else
        x = kind == MAXIMUM_OF_NAN ? add_max_pool(OP("Log", x), 1) : add_max_pool(x, 7);
    result(x, (grid){GR_INT8, 0.1F});
}

TEST(a_move_that_makes_new_values_stays_in_float)
{
    check(unfit_move, WINDOW_OF_PADDING, "* MaxPool QuantizeLinear");
    check(unfit_move, MAXIMUM_OF_NAN, "* MaxPool QuantizeLinear");
    check(unfit_move, INTERPOLATION, "* Resize QuantizeLinear");
}

static void long_way_back(int length)
{
    gr_node *a = image(in);
    gr_node *x = OP("Add", a, image(other));
    for (int i = 0; i < length; i++)
        x = OP("Flatten", x);
    result(x, out);
}

TEST(the_way_back_from_quantizing_is_bounded)
{
    check(long_way_back, 20, "QLinearBinary");
    check(long_way_back, 20000, "* Add QuantizeLinear");
}

TEST(running_out_of_memory_is_clean)
{
    check_allocations(chain, QUANTIZED_CHAIN);
    check_allocations(concatenate, true);
    check_allocations(mean, 3 << 2);
    check_allocations(mean, 3 << 1);
    check_allocations(arithmetic_both_ways, 18);
    check_allocations(cast_between, GR_INT8);
    check_allocations(softmax, 1);
    check_allocations(move_then_float, 5);
    check_allocations(arithmetic_then_move, 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_on_two_operands_broadcasts_and_clamps),
        cmocka_unit_test(arithmetic_that_becomes_a_table_keeps_to_the_formula_of_the_mode),
        cmocka_unit_test(a_sum_that_the_formula_cannot_hold_stays_in_float),
        cmocka_unit_test(averages_over_spatial_axes_are_integer_pools),
        cmocka_unit_test(a_mean_over_any_neighbouring_axes_is_a_pool_too),
        cmocka_unit_test(softmax_runs_in_integers_along_any_axis),
        cmocka_unit_test(a_function_of_one_value_is_a_table_unless_it_needs_libm),
        cmocka_unit_test(a_chain_from_one_value_is_one_table),
        cmocka_unit_test(tables_with_different_hints_stay_apart),
        cmocka_unit_test(a_table_that_changes_nothing_is_no_step_unless_its_result_is_written),
        cmocka_unit_test(an_output_that_equals_an_input_is_a_copy_of_it),
        cmocka_unit_test(a_cast_that_changes_nothing_is_no_step_unless_its_result_is_written),
        cmocka_unit_test(a_clip_of_bytes_is_a_clamp_in_the_op_before),
        cmocka_unit_test(an_op_on_bytes_is_not_taken_for_a_function_of_reals),
        cmocka_unit_test(moves_are_done_on_bytes_after_dequantizing_and_before_quantizing),
        cmocka_unit_test(concat_brings_its_inputs_to_the_output_grid),
        cmocka_unit_test(padding_is_rounded_only_where_the_graph_quantizes_it),
        cmocka_unit_test(a_move_that_makes_new_values_stays_in_float),
        cmocka_unit_test(the_way_back_from_quantizing_is_bounded),
        cmocka_unit_test(running_out_of_memory_is_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
