/* ReduceSum and its family. */
#include "nodes/harness.h"

TEST(the_named_axes_are_reduced)
{
    assert_gives("ReduceSum", INPUTS("[2,3] ..", "int64 [1] 0"), "[1,3] 3 5 7");
    assert_gives("ReduceMean keepdims=0", INPUTS("[2,3] ..", "int64 [1] -1"), "[2] 1 4");
    assert_gives("ReduceSum keepdims=0", INPUTS("[2,2,2] ..", "int64 [2] 2 0"), "[2] 10 18");
    assert_gives("ReduceMax", INPUTS("[2,2] -4 -3 -1 -2", "int64 [1] 1"), "[2,1] -3 -1");
}

TEST(no_axes_mean_all_of_them_unless_told_otherwise)
{
    assert_gives("ReduceSum", INPUTS("[2,3] .."), "[1,1] 15");
    assert_gives("ReduceSum keepdims=0", INPUTS("[2,3] ..", "int64 [0]"), "[] 15");
    assert_gives("ReduceSum noop_with_empty_axes=1", INPUTS("[2,3] .."), "[2,3] ..");
    assert_gives("ReduceMean", INPUTS("[] 3"), "[] 3");
}

TEST(reducing_nothing_gives_the_identity)
{
    assert_gives("ReduceSum", INPUTS("[2,0]", "int64 [1] 1"), "[2,1] 0 0");
    assert_gives("ReduceMax", INPUTS("[0]"), "[1] -inf");
    assert_gives("ReduceMax", INPUTS("int32 [0]"), "int32 [1] -2147483648");
    assert_gives("ReduceMax", INPUTS("bool [0]"), "bool [1] 0");
    assert_gives("ReduceMean", INPUTS("[0]"), "[1] nan");
    assert_gives("ReduceMean", INPUTS("int32 [0]"), "int32 [1] 0");
}

TEST(sums_are_wider_than_their_elements)
{
    assert_gives("ReduceMean", INPUTS("float16 [2] 60000 60000"), "float16 [1] 60000");
    assert_gives("ReduceMean", INPUTS("int32 [2] -2147483647 -2147483648"),
                 "int32 [1] -2147483647");
    assert_gives("ReduceSum", INPUTS("int64 [2] 9007199254740992 1"), "int64 [1] 9007199254740993");
}

TEST(a_maximum_keeps_nan_and_takes_bool)
{
    assert_gives("ReduceMax", INPUTS("[3] 1 nan 2"), "[1] nan");
    assert_gives("ReduceMax", INPUTS("bool [2,2] 0 0 0 1", "int64 [1] 1"), "bool [2,1] 0 1");
}

TEST(bad_axes_are_refused)
{
    assert_invalid("ReduceSum", INPUTS("[2,3]", "int64 [1] -3"),
                   "input 1 (axes) names axis -3, but the rank is 2");
    assert_invalid("ReduceSum", INPUTS("[2,3]", "int64 [2] 1 -1"), "names axis 1 twice");
    assert_invalid("ReduceSum", INPUTS("[2,3]", "int64 [1,1] 0"), "must be a list");
}

TEST(each_reduction_gives_its_known_value)
{
    const char *const *values = INPUTS("[3] 3 -4 12");
    assert_gives("ReduceMin", values, "[1] -4");
    assert_gives("ReduceProd", values, "[1] -144");
    assert_gives("ReduceL1", values, "[1] 19");
    assert_gives("ReduceL2", values, "[1] 13");
    assert_gives("ReduceSumSquare", values, "[1] 169");
    assert_gives("ReduceLogSum", values, "[1] 2.39789527");
    assert_gives("ReduceLogSumExp", INPUTS("[3] 1 2 3"), "[1] 3.40760596");
}

TEST(each_reduction_has_a_value_for_nothing)
{
    assert_gives("ReduceMin", INPUTS("[0]"), "[1] inf");
    assert_gives("ReduceMin", INPUTS("bool [0]"), "bool [1] 1");
    assert_gives("ReduceProd", INPUTS("int64 [0]"), "int64 [1] 1");
    assert_gives("ReduceL2", INPUTS("int32 [0]"), "int32 [1] 0");
    assert_gives("ReduceLogSum", INPUTS("[0]"), "[1] -inf");
    assert_gives("ReduceLogSumExp", INPUTS("[0]"), "[1] -inf");
}

TEST(reducing_no_axes_still_applies_the_other_steps)
{
    assert_gives("ReduceSumSquare noop_with_empty_axes=1", INPUTS("[2] -3 2"), "[2] 9 4");
    assert_gives("ReduceL2 noop_with_empty_axes=1", INPUTS("[2] -3 2"), "[2] 3 2");
}

TEST(log_sum_exp_takes_large_and_infinite_values)
{
    assert_gives("ReduceLogSumExp keepdims=0",
                 INPUTS("[5,2] 1000 1000 -inf -inf inf inf -inf 5 nan 1", "int64 [1] 1"),
                 "[5] 1000.693147 -inf inf 5 nan");
}

TEST(integer_products_are_exact_and_roots_are_truncated)
{
    assert_gives("ReduceProd", INPUTS("int64 [2] 3 3002399751580331"),
                 "int64 [1] 9007199254740993");
    assert_gives("ReduceL2", INPUTS("int64 [2] 30000000000 -40000000000"), "int64 [1] 50000000000");
    assert_gives("ReduceL2", INPUTS("int32 [2] 2 2"), "int32 [1] 2");
    assert_gives("ReduceLogSumExp", INPUTS("int32 [3] 5 5 5"), "int32 [1] 6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_named_axes_are_reduced),
        cmocka_unit_test(no_axes_mean_all_of_them_unless_told_otherwise),
        cmocka_unit_test(reducing_nothing_gives_the_identity),
        cmocka_unit_test(sums_are_wider_than_their_elements),
        cmocka_unit_test(a_maximum_keeps_nan_and_takes_bool),
        cmocka_unit_test(bad_axes_are_refused),
        cmocka_unit_test(each_reduction_gives_its_known_value),
        cmocka_unit_test(each_reduction_has_a_value_for_nothing),
        cmocka_unit_test(reducing_no_axes_still_applies_the_other_steps),
        cmocka_unit_test(log_sum_exp_takes_large_and_infinite_values),
        cmocka_unit_test(integer_products_are_exact_and_roots_are_truncated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
