/* Elementwise ops that broadcast. */
#include "nodes/harness.h"

TEST(operands_broadcast_in_both_directions)
{
    assert_gives("Add", INPUTS("[2,1] 10 20", "[3] 1 2 3"), "[2,3] 11 12 13 21 22 23");
    assert_gives("Sub", INPUTS("[] 1", "[2,2] .."), "[2,2] 1 0 -1 -2");
    assert_gives("Mul", INPUTS("[2,1,2] ..", "[1,2,1] 1 10"), "[2,2,2] 0 1 0 10 2 3 20 30");
    assert_gives("Div", INPUTS("[] 1", "[] 4"), "[] 0.25");
    assert_gives("Add", INPUTS("[2,1,1,1,1,1,1,1] 0 2", "[2] 0 1"), "[2,1,1,1,1,1,1,2] ..");
    assert_gives("Add", INPUTS("[0,1]", "[3] .."), "[0,3]");
}

TEST(shapes_that_clash_are_quoted)
{
    assert_invalid("Add", INPUTS("[2,3]", "[2]"),
                   "input 1 (B) is float32 [2], but must broadcast with [2, 3]");
    assert_invalid("Mul", INPUTS("[0]", "[2]"), "must broadcast with [0]");
}

TEST(integers_are_exact_and_wrap_around)
{
    assert_gives("Add", INPUTS("int64 [2] 9007199254740993 9223372036854775807", "int64 [] 1"),
                 "int64 [2] 9007199254740994 -9223372036854775808");
    assert_gives("Add", INPUTS("int8 [] 127", "int8 [] 1"), "int8 [] -128");
    assert_gives("Sub", INPUTS("uint32 [] 1", "uint32 [] 2"), "uint32 [] 4294967295");
    assert_gives("Mul", INPUTS("uint16 [] 65535", "uint16 [] 65535"), "uint16 [] 1");
    assert_gives("Mul", INPUTS("int16 [] -200", "int16 [] 200"), "int16 [] 25536");
}

TEST(integer_division_truncates_and_never_traps)
{
    assert_gives("Div", INPUTS("int32 [3] 7 -7 -2147483648", "int32 [3] -2 2 -1"),
                 "int32 [3] -3 -3 -2147483648");
    assert_gives("Div", INPUTS("int64 [] -9223372036854775808", "int64 [] -1"),
                 "int64 [] -9223372036854775808");
    assert_gives("Div", INPUTS("uint64 [] 18446744073709551615", "uint64 [] 2"),
                 "uint64 [] 9223372036854775807");
    assert_invalid("Div", INPUTS("uint8 [] 1", "uint8 [2] 1 0"),
                   "integer division by zero: element 1 of input 1 (B) is 0");
    assert_gives("Div", INPUTS("[3] 1 -1 0", "[] 0"), "[3] inf -inf nan");
}

TEST(floats_round_to_their_own_type)
{
    assert_gives("Add", INPUTS("float16 [2] 2048 2050", "float16 [] 1"), "float16 [2] 2048 2052");
    assert_gives("Add", INPUTS("float64 [] 1", "float64 [] 1e-12"), "float64 [] 1.000000000001");
}

TEST(extremes_take_any_number_of_operands)
{
    assert_gives("Max", INPUTS("[2] 1 2"), "[2] 1 2");
    assert_gives("Max", INPUTS("[] 2", "[2] 1 3", "[2,1] 0 5"), "[2,2] 2 3 5 5");
    assert_gives("Min", INPUTS("int8 [2] -1 3", "int8 [] 2"), "int8 [2] -1 2");
    assert_gives("Max", INPUTS("uint64 [] 18446744073709551615", "uint64 [] 1"),
                 "uint64 [] 18446744073709551615");
}

TEST(extremes_keep_nan_from_either_side)
{
    assert_gives("Max", INPUTS("[2] nan 1", "[2] 1 nan"), "[2] nan nan");
    assert_gives("Min", INPUTS("[2] nan 1", "[2] 1 nan"), "[2] nan nan");
}

TEST(sum_and_mean_round_once)
{
    assert_gives("Sum", INPUTS("[] 1", "[2] 10 20", "[2,1] 100 200"), "[2,2] 111 121 211 221");
    assert_gives("Sum", INPUTS("float16 [] 2048", "float16 [] 1", "float16 [] 1"),
                 "float16 [] 2050");
    assert_gives("Mean", INPUTS("float16 [] 60000", "float16 [2] 60000 0"),
                 "float16 [2] 60000 30000");
    assert_gives("Mean", INPUTS("float16 [2] -0 3"), "float16 [2] -0 3");
}

TEST(a_remainder_has_the_divisors_sign_or_with_fmod_the_dividends)
{
    const char *const *operands = INPUTS("int32 [5] 7 -7 7 -7 6", "int32 [5] 3 3 -3 -3 -3");
    assert_gives("Mod", operands, "int32 [5] 1 2 -2 -1 0");
    assert_gives("Mod fmod=1", operands, "int32 [5] 1 -1 1 -1 0");
    assert_gives("Mod fmod=1", INPUTS("[3] -5.5 1 2", "[3] 2 0 inf"), "[3] -1.5 nan 2");
    assert_gives("Mod", INPUTS("uint64 [] 18446744073709551615", "uint64 [] 10"), "uint64 [] 5");
    assert_gives("Mod", INPUTS("int64 [] -9223372036854775808", "int64 [] -1"), "int64 [] 0");
    assert_invalid("Mod", INPUTS("int8 [] 1", "int8 [] 0"), "integer division by zero");
    assert_gives("Mod", INPUTS("float16 [5] -5.5 4 -0 1 -1", "float16 [5] 2 -2 3 inf inf"),
                 "float16 [5] 0.5 -0 0 1 inf");
    assert_gives("Mod", INPUTS("[2] 1 inf", "[2] 0 -1"), "[2] nan nan");
}

TEST(a_power_has_the_type_of_its_base)
{
    assert_gives("Pow", INPUTS("[3] 4 -8 0", "[3] 0.5 0.5 0"), "[3] 2 nan 1");
    assert_gives("Pow", INPUTS("[] -2", "int8 [2] 3 -2"), "[2] -8 0.25");
    assert_gives("Pow", INPUTS("int32 [2] 10 2", "[2] 0.5 40"), "int32 [2] 3 2147483647");
    assert_gives("Pow", INPUTS("int64 [] 3", "uint8 [] 39"), "int64 [] 4052555153018976267");
    assert_gives("Pow", INPUTS("int32 [5] 2 1 -1 -1 0", "int64 [5] -1 -5 -3 -2 -1"),
                 "int32 [5] 0 1 -1 1 0");
}

TEST(a_slope_broadcasts_to_the_data_but_cannot_widen_it)
{
    assert_gives("PRelu", INPUTS("[2,2] -2 2 -2 nan", "[2,1] 0.5 3"), "[2,2] -1 2 -6 nan");
    assert_gives("PRelu", INPUTS("int32 [2] -2 2", "int32 [] 3"), "int32 [2] -6 2");
    assert_invalid("PRelu", INPUTS("[2,1]", "[3]"),
                   "(slope) is float32 [3], but must broadcast to [2, 1]");
}

TEST(no_comparison_holds_for_nan)
{
    const char *const *operands = INPUTS("[5] 1 -0 3 nan 1", "[5] 2 0 2 nan nan");
    assert_gives("Equal", operands, "bool [5] 0 1 0 0 0");
    assert_gives("Less", operands, "bool [5] 1 0 0 0 0");
    assert_gives("LessOrEqual", operands, "bool [5] 1 1 0 0 0");
    assert_gives("Greater", operands, "bool [5] 0 0 1 0 0");
    assert_gives("GreaterOrEqual", operands, "bool [5] 0 1 1 0 0");
}

TEST(integers_compare_exactly)
{
    assert_gives("Equal", INPUTS("int64 [] 9007199254740993", "int64 [] 9007199254740992"),
                 "bool [] 0");
    assert_gives("Greater", INPUTS("uint64 [] 18446744073709551615", "uint64 [] 1"), "bool [] 1");
    assert_gives("Less", INPUTS("int8 [] -1", "int8 [] 1"), "bool [] 1");
}

TEST(logic_follows_its_truth_tables)
{
    const char *const *operands = INPUTS("bool [2,1] 0 1", "bool [2] 0 1");
    assert_gives("And", operands, "bool [2,2] 0 0 0 1");
    assert_gives("Or", operands, "bool [2,2] 0 1 1 1");
    assert_gives("Xor", operands, "bool [2,2] 0 1 1 0");
    assert_gives("Equal", operands, "bool [2,2] 1 0 0 1");
}

TEST(where_broadcasts_all_three_operands)
{
    assert_gives("Where", INPUTS("bool [2] 1 0", "int8 [2,1] 1 2", "int8 [2,1,1] 8 9"),
                 "int8 [2,2,2] 1 8 2 8 1 9 2 9");
    assert_invalid(
        "Where", INPUTS("bool [1]", "[1]", "int8 [1]"),
        "input 2 (Y) is int8 [1], but input 1 (X) is float32 [1]; their types must match");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operands_broadcast_in_both_directions),
        cmocka_unit_test(shapes_that_clash_are_quoted),
        cmocka_unit_test(integers_are_exact_and_wrap_around),
        cmocka_unit_test(integer_division_truncates_and_never_traps),
        cmocka_unit_test(floats_round_to_their_own_type),
        cmocka_unit_test(extremes_take_any_number_of_operands),
        cmocka_unit_test(extremes_keep_nan_from_either_side),
        cmocka_unit_test(sum_and_mean_round_once),
        cmocka_unit_test(a_remainder_has_the_divisors_sign_or_with_fmod_the_dividends),
        cmocka_unit_test(a_power_has_the_type_of_its_base),
        cmocka_unit_test(a_slope_broadcasts_to_the_data_but_cannot_widen_it),
        cmocka_unit_test(no_comparison_holds_for_nan),
        cmocka_unit_test(integers_compare_exactly),
        cmocka_unit_test(logic_follows_its_truth_tables),
        cmocka_unit_test(where_broadcasts_all_three_operands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
