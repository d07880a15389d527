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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
