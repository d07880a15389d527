/* Convolutions and matrix products of 8-bit integers. */
#include "nodes/harness.h"

TEST(sums_of_8_bit_products_never_saturate)
{
    assert_gives("MatMulInteger", INPUTS("uint8 [1,2] 255 255", "int8 [2,2] 127 -128 127 -128"),
                 "int32 [1,2] 64770 -65280");
    assert_gives("ConvInteger",
                 INPUTS("uint8 [1,2,1] 255 255", "int8 [1,2,1] -128 -128", "", "int8 [] 127"),
                 "int32 [1,1,1] -130050");
}

TEST(weights_may_have_a_zero_point_for_each_filter)
{
    assert_gives(
        "ConvInteger",
        INPUTS("uint8 [1,1,3] 2 3 4", "uint8 [2,1,2] 5 6 5 6", "uint8 [] 1", "uint8 [2] 5 7"),
        "int32 [1,2,2] 2 3 -4 -7");
    assert_gives("ConvInteger group=2",
                 INPUTS("int8 [1,2,1,1] 2 3", "int8 [2,1,1,1] 5 5", "", "int8 [2] 1 -1"),
                 "int32 [1,2,1,1] 8 18");
}

TEST(padding_stands_for_the_zero_point)
{
    assert_gives("ConvInteger pads=[1,1]",
                 INPUTS("uint8 [1,1,1] 12", "int8 [1,1,2] 1 3", "uint8 [] 10"),
                 "int32 [1,1,2] 6 2");
}

TEST(matrices_may_have_zero_points_by_row_and_column)
{
    assert_gives("MatMulInteger",
                 INPUTS("int8 [2,2] 1 2 3 4", "int8 [2,2] 5 6 7 8", "int8 [2] 1 2", "int8 [2] 5 4"),
                 "int32 [2,2] 2 4 4 10");
    assert_gives("MatMulInteger",
                 INPUTS("int8 [2,1,2] 1 2 3 4", "int8 [2] 1 10", "int8 [2,1,1] 1 2"),
                 "int32 [2,1] 10 21");
}

TEST(requantising_rounds_ties_to_even_and_saturates)
{
    assert_gives("QLinearMatMul",
                 INPUTS("int8 [5,1] 1 5 10 -10 14", "[] 0.5", "int8 [] 0", "int8 [1] 1", "[] 1",
                        "int8 [] 0", "[] 2", "int8 [] 1"),
                 "int8 [5] 1 2 3 -1 5");
    assert_gives("QLinearMatMul",
                 INPUTS("int8 [2,1] 100 -100", "float16 [] 1", "int8 [] 0", "int8 [1] 3",
                        "float16 [] 1", "int8 [] 0", "float16 [] 1", "uint8 [] 9"),
                 "uint8 [2] 255 0");
}

TEST(requantising_multiplies_in_float32)
{
    /* Five times the float nearest to 0.1 is just above 0.5, but rounds to that tie. */
    assert_gives("QLinearMatMul",
                 INPUTS("int8 [1] 5", "[] 0.1", "int8 [] 0", "int8 [1] 1", "[] 1", "int8 [] 0",
                        "[] 1", "int8 [] 0"),
                 "int8 [] 0");
}

TEST(scales_follow_rows_and_columns_beside_a_vector_too)
{
    assert_gives("QLinearMatMul",
                 INPUTS("int8 [2,1] 1 1", "[2] 1 2", "int8 [2] 0 0", "int8 [1,2] 1 1", "[2] 3 5",
                        "int8 [2] 0 0", "[] 1", "int8 [] 0"),
                 "int8 [2,2] 3 5 6 10");
    assert_gives("QLinearMatMul",
                 INPUTS("int8 [2,1] 1 1", "[2] 1 2", "int8 [2] 0 0", "int8 [1] 3", "[] 1",
                        "int8 [] 0", "[] 1", "int8 [] 0"),
                 "int8 [2] 3 6");
    assert_gives("QLinearMatMul",
                 INPUTS("int8 [1] 1", "[] 1", "int8 [] 0", "int8 [2,1,2] 1 1 1 1", "[2,1,2] ..",
                        "int8 [] 0", "[] 1", "int8 [] 0"),
                 "int8 [2,2] ..");
}

TEST(a_bias_is_added_before_each_filters_scale)
{
    assert_gives("QLinearConv",
                 INPUTS("uint8 [2,1,2] 3 5 7 9", "[] 0.5", "uint8 [] 1", "int8 [2,1,1] 3 3",
                        "[2] 1 4", "int8 [2] 1 2", "[] 1", "uint8 [] 100", "int32 [2] 10 -10"),
                 "uint8 [2,2,2] 107 109 84 88 111 113 92 96");
}

TEST(an_empty_sum_is_the_zero_point)
{
    assert_gives("MatMulInteger", INPUTS("int8 [1,0]", "int8 [0,2]"), "int32 [1,2] 0 0");
    assert_gives("QLinearMatMul",
                 INPUTS("int8 [0]", "[] 1", "int8 [] 3", "int8 [0]", "[] 1", "int8 [] 4", "[] 1",
                        "int8 [] 7"),
                 "int8 [] 7");
}

TEST(operands_and_zero_points_must_fit)
{
    assert_invalid("MatMulInteger", INPUTS("int8 [2,3]", "int8 [2,3]"),
                   "as a MatMul of A and B: input 1 (B) is int8 [2, 3], but");
    assert_invalid("MatMulInteger", INPUTS("int8 [2,3]", "int8 [3,2]", "int8 [3]"),
                   "must be a single value, or one for each row of [2, 3]");
    assert_invalid("MatMulInteger", INPUTS("int8 [2,3]", "int8 [3,2]", "", "uint8 []"),
                   "their types must match");
    assert_invalid("ConvInteger", INPUTS("int8 [1,2,1]", "int8 [3,2,1]", "int8 [2]"),
                   "must be a single value");
    assert_invalid("ConvInteger", INPUTS("int8 [1,2,1]", "int8 [3,2,1]", "", "int8 [2]"),
                   "its shape must be [3]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_of_8_bit_products_never_saturate),
        cmocka_unit_test(weights_may_have_a_zero_point_for_each_filter),
        cmocka_unit_test(padding_stands_for_the_zero_point),
        cmocka_unit_test(matrices_may_have_zero_points_by_row_and_column),
        cmocka_unit_test(requantising_rounds_ties_to_even_and_saturates),
        cmocka_unit_test(requantising_multiplies_in_float32),
        cmocka_unit_test(scales_follow_rows_and_columns_beside_a_vector_too),
        cmocka_unit_test(a_bias_is_added_before_each_filters_scale),
        cmocka_unit_test(an_empty_sum_is_the_zero_point),
        cmocka_unit_test(operands_and_zero_points_must_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
