/* Gathering and scattering by elements and by tuples of coordinates. */
#include "nodes/harness.h"

TEST(an_element_index_replaces_one_coordinate)
{
    assert_gives("GatherElements axis=1", INPUTS("[2,3] ..", "int32 [2,2] 2 0 -1 1"),
                 "[2,2] 2 0 5 4");
    assert_gives("GatherElements", INPUTS("int16 [2,3] ..", "int64 [3,2] 1 0 0 1 1 1"),
                 "int16 [3,2] 3 1 0 4 3 4");
    assert_gives("ScatterElements axis=1", INPUTS("[2,3] ..", "int64 [2,1] -1 0", "[2,1] 8 9"),
                 "[2,3] 0 1 8 9 4 5");
}

TEST(a_tuple_picks_a_run)
{
    assert_gives("GatherND", INPUTS("[2,3] ..", "int64 [2,2] 1 -1 0 1"), "[2] 5 1");
    assert_gives("GatherND", INPUTS("[2,3] ..", "int64 [1] 1"), "[3] 3 4 5");
    assert_gives("GatherND batch_dims=1", INPUTS("[2,3] ..", "int64 [2,1] 2 0"), "[2] 2 3");
    assert_gives("ScatterND", INPUTS("[3,2] ..", "int64 [2,1] 2 0", "[2,2] 6 7 8 9"),
                 "[3,2] 8 9 2 3 6 7");
    assert_gives("ScatterND", INPUTS("[2] ..", "int64 [0,1]", "[0]"), "[2] ..");
}

TEST(repeated_updates_are_reduced_in_order)
{
    const char *const *inputs = INPUTS("[2] 1 4", "int64 [2,1] 1 1", "[2] 6 5");
    assert_gives("ScatterND", inputs, "[2] 1 5");
    assert_gives("ScatterND reduction=add", inputs, "[2] 1 15");
    assert_gives("ScatterND reduction=mul", inputs, "[2] 1 120");
    assert_gives("ScatterND reduction=max", inputs, "[2] 1 6");
    assert_gives("ScatterND reduction=min", inputs, "[2] 1 4");
    assert_gives("ScatterND reduction=mean", inputs, "[2] 1 5");
}

TEST(a_mean_of_integers_rounds_down_and_never_overflows)
{
    assert_gives("ScatterElements reduction=mean",
                 INPUTS("int8 [2] -2 127", "int32 [2] 0 1", "int8 [2] -1 126"), "int8 [2] -2 126");
    assert_gives("ScatterElements reduction=mean",
                 INPUTS("uint64 [1] 18446744073709551615", "int32 [2] 0 0",
                        "uint64 [2] 18446744073709551615 18446744073709551611"),
                 "uint64 [1] 18446744073709551613");
    assert_invalid("ScatterElements reduction=mean", INPUTS("bool [1]", "int32 [1]", "bool [1]"),
                   "a mean needs numbers");
}

TEST(every_index_is_checked)
{
    assert_invalid("GatherElements", INPUTS("[2] ..", "int64 [2] 0 2"),
                   "element 1 of input 1 (indices) is 2");
    assert_invalid("GatherND", INPUTS("[3,2] ..", "int64 [2] 2 2"),
                   "axis 1 of the data has extent 2");
    assert_invalid("ScatterElements", INPUTS("[2] ..", "int32 [1] -3", "[1] 0"), "is -3");
    assert_invalid("ScatterND", INPUTS("[2] ..", "int64 [1] -9223372036854775808", "[] 0"),
                   "is -9223372036854775808");
}

TEST(shapes_that_would_reach_outside_are_refused)
{
    assert_invalid("GatherElements", INPUTS("[2,2]", "int64 [1,3]"), "shorter on axis 1");
    assert_invalid("GatherND", INPUTS("[2]", "int64 [2]"), "only 1 axes to index");
    assert_invalid("GatherND batch_dims=1", INPUTS("[2,2]", "int64 [3,1]"), "batch axis 0");
    assert_invalid("ScatterElements", INPUTS("[2]", "int64 [2]", "[1]"), "its shape must be [2]");
    assert_invalid("ScatterND", INPUTS("[2,3]", "int64 [1,1]", "[1,2]"),
                   "its shape must be [1, 3]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_element_index_replaces_one_coordinate),
        cmocka_unit_test(a_tuple_picks_a_run),
        cmocka_unit_test(repeated_updates_are_reduced_in_order),
        cmocka_unit_test(a_mean_of_integers_rounds_down_and_never_overflows),
        cmocka_unit_test(every_index_is_checked),
        cmocka_unit_test(shapes_that_would_reach_outside_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
