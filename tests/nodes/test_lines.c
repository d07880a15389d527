/* Ops that work along one axis. */
#include "nodes/harness.h"

TEST(softmax_works_along_one_axis_the_last_by_default)
{
    assert_gives("Softmax", INPUTS("[2,2] 0 1 5 5"), "[2,2] 0.26894142 0.73105858 0.5 0.5");
    assert_gives("Softmax axis=-2", INPUTS("[2,2,2] 0 3 1 3 7 1 7 0"),
                 "[2,2,2] 0.26894142 0.5 0.73105858 0.5 0.5 0.73105858 0.5 0.26894142");
    assert_invalid(
        "Softmax axis=2", INPUTS("[2,2]"),
        "attribute 'axis' is 2, but input 0 (input) is float32 [2, 2], which has no such axis");
}

TEST(large_and_infinite_logits_give_no_nan)
{
    assert_gives("Softmax", INPUTS("[3] 10000 10001 -inf"), "[3] 0.26894142 0.73105858 0");
    assert_gives("Softmax", INPUTS("[2] 3e38 -3e38"), "[2] 1 0");
    assert_gives("Softmax", INPUTS("[3] inf 1 inf"), "[3] 0.5 0 0.5");
    assert_gives("Softmax", INPUTS("[2] -inf -inf"), "[2] 0.5 0.5");
}

TEST(a_nan_logit_spoils_only_its_own_line)
{
    assert_gives("Softmax", INPUTS("[2,2] nan 1 0 0"), "[2,2] nan nan 0.5 0.5");
}

TEST(log_softmax_keeps_what_softmax_would_round_to_zero)
{
    assert_gives("LogSoftmax axis=0", INPUTS("[2,2] 0 5 1 5"),
                 "[2,2] -1.31326169 -0.69314718 -0.31326169 -0.69314718");
    assert_gives("LogSoftmax", INPUTS("[3] 10000 0 -inf"), "[3] 0 -10000 -inf");
    assert_gives("LogSoftmax", INPUTS("[2] inf 1"), "[2] 0 -inf");
}

TEST(a_line_is_divided_by_its_norm_unless_that_is_zero)
{
    assert_gives("LpNormalization", INPUTS("[2,2] 3 -4 0 0"), "[2,2] 0.6 -0.8 0 0");
    assert_gives("LpNormalization p=1 axis=0", INPUTS("[2,2] 1 2 -3 2"),
                 "[2,2] 0.25 0.5 -0.75 0.5");
    assert_invalid("LpNormalization p=3", INPUTS("[2]"), "attribute 'p' is 3, but must be 1 or 2");
}

TEST(local_response_sums_the_squares_of_neighbouring_channels)
{
    assert_gives("LRN size=3 alpha=3 beta=1 bias=0", INPUTS("[1,3,1] 1 2 3"),
                 "[1,3,1] 0.2 0.14285714 0.23076923");
    assert_gives("LRN size=2 alpha=2 beta=0.5 bias=0", INPUTS("[1,2,2] 3 5 4 12"),
                 "[1,2,2] 0.6 0.38461538 1 1");
    assert_gives("LRN size=1", INPUTS("[1,1] 100"), "[1,1] 59.460356");
    assert_invalid("LRN size=0", INPUTS("[1,1]"), "attribute 'size' is 0");
}

TEST(a_tie_goes_to_the_first_index_unless_told_otherwise)
{
    const char *const *values = INPUTS("int8 [2,3] 5 -1 5 2 2 7");
    assert_gives("ArgMax", values, "int64 [1,3] 0 1 1");
    assert_gives("ArgMax axis=-1 keepdims=0", values, "int64 [2] 0 2");
    assert_gives("ArgMax axis=1 select_last_index=1", values, "int64 [2,1] 2 2");
    assert_gives("ArgMin axis=1", values, "int64 [2,1] 1 0");
    assert_gives("ArgMin axis=1 select_last_index=1", values, "int64 [2,1] 1 1");
}

TEST(nan_is_the_extreme_at_both_ends)
{
    assert_gives("ArgMax", INPUTS("[4] 1 nan nan inf"), "int64 [1] 1");
    assert_gives("ArgMin select_last_index=1", INPUTS("[4] 1 nan nan -inf"), "int64 [1] 2");
}

TEST(an_empty_line_has_no_extreme)
{
    assert_invalid("ArgMax axis=1", INPUTS("[2,0]"), "axis 1 needs an element to choose");
    assert_gives("ArgMax axis=1", INPUTS("[0,2]"), "int64 [0,1]");
}

TEST(a_running_sum_goes_either_way_with_or_without_its_own_element)
{
    const char *const *inputs = INPUTS("[2,3] 1 2 3 4 5 6", "int32 [] -1");
    assert_gives("CumSum", inputs, "[2,3] 1 3 6 4 9 15");
    assert_gives("CumSum exclusive=1", inputs, "[2,3] 0 1 3 0 4 9");
    assert_gives("CumSum reverse=1", inputs, "[2,3] 6 5 3 15 11 6");
    assert_gives("CumSum exclusive=1 reverse=1", inputs, "[2,3] 5 3 0 11 6 0");
    assert_gives("CumSum", INPUTS("int64 [2,1] 9007199254740992 1", "int64 [1] 0"),
                 "int64 [2,1] 9007199254740992 9007199254740993");
    assert_invalid("CumSum", INPUTS("[2] 1 2", "int64 [] 1"), "names axis 1, but the rank is 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(softmax_works_along_one_axis_the_last_by_default),
        cmocka_unit_test(large_and_infinite_logits_give_no_nan),
        cmocka_unit_test(a_nan_logit_spoils_only_its_own_line),
        cmocka_unit_test(log_softmax_keeps_what_softmax_would_round_to_zero),
        cmocka_unit_test(a_line_is_divided_by_its_norm_unless_that_is_zero),
        cmocka_unit_test(local_response_sums_the_squares_of_neighbouring_channels),
        cmocka_unit_test(a_tie_goes_to_the_first_index_unless_told_otherwise),
        cmocka_unit_test(nan_is_the_extreme_at_both_ends),
        cmocka_unit_test(an_empty_line_has_no_extreme),
        cmocka_unit_test(a_running_sum_goes_either_way_with_or_without_its_own_element),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
