/* Ops that only change a shape. */
#include "nodes/harness.h"

TEST(reshape_fills_in_zero_and_minus_one)
{
    assert_gives("Reshape", INPUTS("[2,3,2] ..", "int64 [2] 0 -1"), "[2,6] ..");
    assert_gives("Reshape", INPUTS("int8 [1,1] 7", "int64 [0]"), "int8 [] 7");
    assert_gives("Reshape", INPUTS("[0,3]", "int64 [2] 3 -1"), "[3,0]");
    assert_gives("Reshape allowzero=1", INPUTS("[0,3]", "int64 [2] 5 0"), "[5,0]");
}

TEST(reshape_explains_an_impossible_shape)
{
    assert_invalid("Reshape", INPUTS("[2,3]", "int64 [2] 4 -1"),
                   "input 0 (data) is float32 [2, 3], but cannot take the shape [4, -1]: the "
                   "numbers of elements differ");
    assert_invalid("Reshape", INPUTS("[6]", "int64 [2] -1 -1"), "only one extent may be negative");
    assert_invalid("Reshape", INPUTS("[6]", "int64 [2] -2 -3"), "only one extent may be negative");
    assert_invalid("Reshape", INPUTS("[6]", "int64 [2] 6 0"), "a 0 copies an axis that it lacks");
    assert_invalid("Reshape allowzero=1", INPUTS("[0]", "int64 [2] 0 -1"), "could be anything");
    assert_invalid("Reshape", INPUTS("[0]", "int64 [2] 4294967296 4294967296"), "elements differ");
}

TEST(no_view_goes_past_the_highest_rank)
{
    assert_refuses("Reshape", INPUTS("[1]", "int64 [9] 1 1 1 1 1 1 1 1 1"), GR_OVER_LIMIT,
                   "rank, 9, is above the limit of 8");
    assert_refuses("Reshape", INPUTS("[1]", "int64 [100] .."), GR_OVER_LIMIT, "limit of 8 axes");
    assert_refuses("Unsqueeze", INPUTS("[1,1]", "int64 [7] .."), GR_OVER_LIMIT, "rank, 9,");
}

TEST(flatten_cuts_before_any_axis_or_after_the_last)
{
    assert_gives("Flatten", INPUTS("[2,3,2] .."), "[2,6] ..");
    assert_gives("Flatten axis=0", INPUTS("[2,3] .."), "[1,6] ..");
    assert_gives("Flatten axis=-1", INPUTS("[2,3,2] .."), "[6,2] ..");
    assert_gives("Flatten axis=2", INPUTS("[2,3] .."), "[6,1] ..");
    assert_invalid("Flatten axis=3", INPUTS("[2,3]"), "attribute 'axis' is 3");
}

TEST(squeeze_removes_the_named_axes_or_all_that_it_can)
{
    assert_gives("Squeeze", INPUTS("[1,2,1] .."), "[2] ..");
    assert_gives("Squeeze", INPUTS("[1,2,1] ..", "int64 [1] -1"), "[1,2] ..");
    assert_invalid("Squeeze", INPUTS("[1,2]", "int64 [1] 1"), "axis 1 must have extent 1");
}

TEST(unsqueeze_names_axes_of_the_output)
{
    assert_gives("Unsqueeze", INPUTS("[2,3] ..", "int64 [2] -1 1"), "[2,1,3,1] ..");
    assert_gives("Unsqueeze", INPUTS("[] 5", "int64 [] 0"), "[1] 5");
    assert_invalid("Unsqueeze", INPUTS("[2]", "int64 [1] 2"), "names axis 2, but the rank is 2");
}

TEST(identity_and_dropout_keep_everything)
{
    assert_gives("Identity", INPUTS("bool [2] 1 0"), "bool [2] 1 0");
    assert_gives("Dropout seed=3", INPUTS("[2] 1 2", "[] 0.9", "bool [] 0"), "[2] 1 2",
                 "bool [2] 1 1");
    assert_refuses("Dropout", INPUTS("[2]", "", "bool [] 1"), GR_UNSUPPORTED, "only inference");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reshape_fills_in_zero_and_minus_one),
        cmocka_unit_test(reshape_explains_an_impossible_shape),
        cmocka_unit_test(no_view_goes_past_the_highest_rank),
        cmocka_unit_test(flatten_cuts_before_any_axis_or_after_the_last),
        cmocka_unit_test(squeeze_removes_the_named_axes_or_all_that_it_can),
        cmocka_unit_test(unsqueeze_names_axes_of_the_output),
        cmocka_unit_test(identity_and_dropout_keep_everything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
