/* Ops that go between floats and quantised integers. */
#include "nodes/harness.h"

TEST(ties_round_to_even_before_the_zero_point_is_added)
{
    assert_gives("QuantizeLinear", INPUTS("[5] 1 3 5 -1 -3", "[] 2", "int8 [] 1"),
                 "int8 [5] 1 3 3 1 -1");
}

TEST(quantising_saturates_to_the_outputs_type)
{
    assert_gives("QuantizeLinear", INPUTS("[3] -1 7 300", "[] 1"), "uint8 [3] 0 7 255");
    assert_gives("QuantizeLinear", INPUTS("[3] -inf 1e30 nan", "[1] 1", "int8 [] 5"),
                 "int8 [3] -128 127 5");
    assert_gives("QuantizeLinear output_dtype=5", INPUTS("int32 [2] -70000 9", "int32 [] 2"),
                 "int16 [2] -32768 4");
    assert_gives("QuantizeLinear", INPUTS("[1] 65000", "[] 1", "uint16 [] 600"),
                 "uint16 [1] 65535");
}

TEST(the_division_has_the_scales_precision_unless_told_otherwise)
{
    /* In float32 the quotient is exactly 2.5; more precisely, it is a little more. */
    assert_gives("QuantizeLinear", INPUTS("[] 1.75", "[] 0.7"), "uint8 [] 2");
    assert_gives("QuantizeLinear precision=11", INPUTS("[] 1.75", "[] 0.7"), "uint8 [] 3");
    assert_gives("QuantizeLinear output_dtype=4", INPUTS("[] 2049", "float16 [] 1"),
                 "uint16 [] 2048");
}

TEST(scales_may_lie_along_an_axis)
{
    assert_gives("QuantizeLinear", INPUTS("[2,2,1] 4 4 8 8", "[2] 1 2", "uint8 [2] 0 10"),
                 "uint8 [2,2,1] 4 12 8 14");
    assert_gives("DequantizeLinear axis=-2",
                 INPUTS("int8 [2,2] 1 2 3 4", "[2] 0.5 2", "int8 [2] 1 -1"), "[2,2] 0 0.5 8 10");
}

TEST(the_last_block_may_be_short)
{
    assert_gives("DequantizeLinear block_size=2",
                 INPUTS("uint8 [2,3,2] 1 1 1 1 1 1 1 1 1 1 1 1", "[2,2,2] .."),
                 "[2,3,2] 0 1 0 1 2 3 4 5 4 5 6 7");
    assert_gives("QuantizeLinear axis=0 block_size=2",
                 INPUTS("[3] 4 6 8", "[2] 2 4", "int8 [2] 0 -9"), "int8 [3] 2 3 -7");
}

TEST(dequantising_does_not_overflow_on_the_way)
{
    assert_gives("DequantizeLinear", INPUTS("int8 [] -128", "[] 1", "int8 [] 127"), "[] -255");
    assert_gives("DequantizeLinear", INPUTS("uint16 [] 65535", "float16 [] 0.5"),
                 "float16 [] 32768");
    assert_gives("DequantizeLinear output_dtype=1", INPUTS("int32 [] -1000000", "float16 [] 0.5"),
                 "[] -500000");
}

TEST(scales_and_zero_points_must_fit)
{
    assert_invalid("QuantizeLinear", INPUTS("[2,3]", "[2]"), "its shape must be [3]");
    assert_invalid("QuantizeLinear", INPUTS("[2,3]", "[3]", "int8 []"), "their shapes must match");
    assert_invalid("QuantizeLinear block_size=2", INPUTS("[2,5]", "[2,2]"),
                   "its shape must be [2, 3], for blocks of 2 on axis 1");
    assert_invalid("QuantizeLinear output_dtype=2", INPUTS("[]", "[]", "int8 []"),
                   "attribute 'output_dtype' names uint8");
    assert_refuses("QuantizeLinear output_dtype=22", INPUTS("[]", "[]"), GR_UNSUPPORTED,
                   "attribute 'output_dtype' is 22");
}

TEST(a_dynamic_grid_spans_the_data_and_zero)
{
    assert_gives("DynamicQuantizeLinear", INPUTS("[3] -10 5 500"), "uint8 [3] 0 7 255", "[] 2",
                 "uint8 [] 5");
    assert_gives("DynamicQuantizeLinear", INPUTS("[2] 100 510"), "uint8 [2] 50 255", "[] 2",
                 "uint8 [] 0");
    assert_gives("DynamicQuantizeLinear", INPUTS("[1] -255"), "uint8 [1] 0", "[] 1",
                 "uint8 [] 255");
    assert_gives("DynamicQuantizeLinear", INPUTS("[2] 0 0"), "uint8 [2] 0 0", "[] 1", "uint8 [] 0");
    assert_gives("DynamicQuantizeLinear", INPUTS("[0]"), "uint8 [0]", "[] 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_round_to_even_before_the_zero_point_is_added),
        cmocka_unit_test(quantising_saturates_to_the_outputs_type),
        cmocka_unit_test(the_division_has_the_scales_precision_unless_told_otherwise),
        cmocka_unit_test(scales_may_lie_along_an_axis),
        cmocka_unit_test(the_last_block_may_be_short),
        cmocka_unit_test(dequantising_does_not_overflow_on_the_way),
        cmocka_unit_test(scales_and_zero_points_must_fit),
        cmocka_unit_test(a_dynamic_grid_spans_the_data_and_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
