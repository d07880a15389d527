/* MaxPool, AveragePool, and their global forms. */
#include "nodes/harness.h"

TEST(pool_padding_never_wins_the_maximum)
{
    assert_gives("MaxPool kernel_shape=[2] pads=[1,1]", INPUTS("[1,1,2] -3 -5"),
                 "[1,1,3] -3 -3 -5");
    assert_gives("MaxPool kernel_shape=[2] pads=[1,1]", INPUTS("int8 [1,1,1] -128"),
                 "int8 [1,1,2] -128 -128");
}

TEST(nan_never_wins_the_maximum)
{
    assert_gives("MaxPool kernel_shape=[2]", INPUTS("[1,1,5] nan 1 nan nan -inf"),
                 "[1,1,4] 1 1 -inf -inf", "int64 [1,1,4] 1 1 -1 4");
    assert_gives("GlobalMaxPool", INPUTS("[1,1,3] nan -2 nan"), "[1,1,1] -2");
}

TEST(indices_count_through_the_whole_input_and_prefer_the_first)
{
    assert_gives("MaxPool kernel_shape=[2,2]", INPUTS("[1,2,2,3] 0 9 9 0 0 0 1 1 1 8 1 7"),
                 "[1,2,1,2] 9 9 8 7", "int64 [1,2,1,2] 1 1 9 11");
}

TEST(storage_order_transposes_only_the_spatial_axes)
{
    assert_gives("MaxPool kernel_shape=[2,2] storage_order=1",
                 INPUTS("[1,2,2,3] 0 9 9 0 0 0 1 1 1 8 1 7"), "[1,2,1,2] 9 9 8 7",
                 "int64 [1,2,1,2] 2 2 7 11");
}

TEST(dilation_skips_elements)
{
    assert_gives("MaxPool kernel_shape=[2] dilations=[2]", INPUTS("[1,1,4] 1 9 2 3"),
                 "[1,1,2] 2 9");
    assert_gives("AveragePool kernel_shape=[2,1,1] dilations=[2,1,1]", INPUTS("[1,1,3,1,2] .."),
                 "[1,1,1,1,2] 2 3");
}

TEST(an_average_counts_padding_only_when_told)
{
    assert_gives("AveragePool kernel_shape=[2] pads=[1,1]", INPUTS("[1,1,2] 2 4"), "[1,1,3] 2 3 4");
    assert_gives("AveragePool kernel_shape=[2] pads=[1,1] count_include_pad=1",
                 INPUTS("[1,1,2] 2 4"), "[1,1,3] 1 3 2");
}

TEST(the_overhang_of_ceil_mode_is_never_counted)
{
    assert_gives(
        "AveragePool kernel_shape=[3] strides=[2] pads=[1,1] ceil_mode=1 count_include_pad=1",
        INPUTS("[1,1,4] 3 6 9 12"), "[1,1,3] 3 9 6");
    assert_gives("AveragePool kernel_shape=[3] strides=[2] ceil_mode=1 count_include_pad=1",
                 INPUTS("[1,1,2] 2 4"), "[1,1,1] 3");
}

TEST(ceil_mode_adds_no_window_that_starts_after_the_input)
{
    assert_gives("MaxPool kernel_shape=[2] strides=[2] ceil_mode=1", INPUTS("[1,1,3] .."),
                 "[1,1,2] 1 2");
    assert_gives("MaxPool kernel_shape=[1] strides=[2] ceil_mode=1", INPUTS("[1,1,2] 1 2"),
                 "[1,1,1] 1");
    assert_gives("MaxPool kernel_shape=[2] strides=[2] pads=[1,1] ceil_mode=1",
                 INPUTS("[1,1,3] .."), "[1,1,2] 0 2");
}

TEST(a_window_of_padding_alone_has_a_defined_value)
{
    assert_gives("MaxPool kernel_shape=[1] pads=[1,0]", INPUTS("[1,1,1] 5"), "[1,1,2] -inf 5");
    assert_gives("AveragePool kernel_shape=[1] pads=[0,1]", INPUTS("[1,1,1] 5"), "[1,1,2] 5 0");
}

TEST(a_vast_window_visits_only_the_input)
{
    assert_gives("MaxPool kernel_shape=[2147483647,2147483647] auto_pad=SAME_UPPER",
                 INPUTS("[1,1,1,2] 1 2"), "[1,1,1,2] 2 2");
}

TEST(global_pools_take_any_number_of_spatial_axes)
{
    assert_gives("GlobalAveragePool", INPUTS("[2,1,2,2] .."), "[2,1,1,1] 1.5 5.5");
    assert_gives("GlobalMaxPool", INPUTS("[1,2,3] .."), "[1,2,1] 2 5");
    assert_gives("GlobalAveragePool", INPUTS("[1,2,2,2,1,2,2] .."), "[1,2,1,1,1,1,1] 7.5 23.5");
    assert_invalid("GlobalMaxPool", INPUTS("[1,2,0]"), "must have something to pool");
}

TEST(bad_attribute_values_are_refused)
{
    assert_invalid("MaxPool kernel_shape=[0]", INPUTS("[1,1,4]"), "'kernel_shape' holds 0");
    assert_invalid("MaxPool kernel_shape=[2]", INPUTS("[1,1,4,4]"), "has length 1, but needs 2");
    assert_invalid("MaxPool kernel_shape=[2] ceil_mode=2", INPUTS("[1,1,4]"),
                   "attribute 'ceil_mode' is 2, but must be 0 or 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pool_padding_never_wins_the_maximum),
        cmocka_unit_test(nan_never_wins_the_maximum),
        cmocka_unit_test(indices_count_through_the_whole_input_and_prefer_the_first),
        cmocka_unit_test(storage_order_transposes_only_the_spatial_axes),
        cmocka_unit_test(dilation_skips_elements),
        cmocka_unit_test(an_average_counts_padding_only_when_told),
        cmocka_unit_test(the_overhang_of_ceil_mode_is_never_counted),
        cmocka_unit_test(ceil_mode_adds_no_window_that_starts_after_the_input),
        cmocka_unit_test(a_window_of_padding_alone_has_a_defined_value),
        cmocka_unit_test(a_vast_window_visits_only_the_input),
        cmocka_unit_test(global_pools_take_any_number_of_spatial_axes),
        cmocka_unit_test(bad_attribute_values_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
