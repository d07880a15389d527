/* Resize, Upsample and GridSample. Resizing a ramp shows the coordinates that were read. */
#include "nodes/harness.h"

#define LINEAR "Resize mode=linear coordinate_transformation_mode="

TEST(each_transformation_reads_its_own_coordinates)
{
    const char *const *inputs = INPUTS("[4] ..", "", "[1] 0.625");
    assert_gives(LINEAR "half_pixel", inputs, "[2] 0.3 1.9");
    assert_gives(LINEAR "half_pixel_symmetric", inputs, "[2] 0.7 2.3");
    assert_gives(LINEAR "pytorch_half_pixel", inputs, "[2] 0.3 1.9");
    assert_gives(LINEAR "align_corners", inputs, "[2] 0 3");
    assert_gives(LINEAR "asymmetric", inputs, "[2] 0 1.6");
    inputs = INPUTS("[4] ..", "[0]", "[0]", "int64 [1] 1");
    assert_gives(LINEAR "half_pixel", inputs, "[1] 1.5");
    assert_gives(LINEAR "pytorch_half_pixel", inputs, "[1] 0");
    assert_gives(LINEAR "align_corners", inputs, "[1] 0");
}

TEST(an_exact_tie_follows_nearest_mode)
{
    /* The coordinates are 2/3, 3, 16/3, 23/3, 10 and 37/3. */
    const char *const *inputs = INPUTS("[14] ..", "", "", "int64 [1] 6");
    assert_gives("Resize nearest_mode=floor", inputs, "[6] 0 3 5 7 10 12");
    assert_gives("Resize nearest_mode=ceil", inputs, "[6] 1 3 6 8 10 13");
    /* The middle one is 6.5, though 9 / 14 has no exact binary form. */
    inputs = INPUTS("[14] ..", "", "", "int64 [1] 9");
    assert_gives("Resize", inputs, "[9] 0 2 3 5 6 8 10 11 13");
    assert_gives("Resize nearest_mode=round_prefer_ceil", inputs, "[9] 0 2 3 5 7 8 10 11 13");
}

TEST(a_scale_means_the_decimal_that_it_is_nearest_to)
{
    assert_gives("Resize", INPUTS("[10] 1 1 1 1 1 1 1 1 1 1", "", "[1] 0.7"), "[7] 1 1 1 1 1 1 1");
    assert_gives("Upsample", INPUTS("[6] ..", "[1] 1.2"), "[7] 0 0 1 2 3 4 5");
}

TEST(axes_are_interpolated_together)
{
    assert_gives(LINEAR "align_corners", INPUTS("[2,2] 0 2 4 10", "", "", "int64 [2] 3 3"),
                 "[3,3] 0 1 2 2 4 6 4 7 10");
    assert_gives(LINEAR "align_corners axes=[-2]", INPUTS("[2,2] 0 2 4 10", "", "[1] 1.5"),
                 "[3,2] 0 2 2 6 4 10");
    assert_gives("Upsample mode=linear", INPUTS("[1,2] 0 2", "[2] 1 2"), "[1,4] 0 1 2 2");
}

TEST(cubic_taps_outside_go_to_the_edge_or_are_excluded)
{
    /* Halfway between elements, the weights are -3, 19, 19, -3 in 32, or -1, 9, 9, -1 in 16. */
    const char *const *inputs = INPUTS("[4] 32 0 0 0", "", "[1] 0.5");
    assert_gives("Resize mode=cubic", inputs, "[2] 16 0");
    assert_gives("Resize mode=cubic exclude_outside=1", inputs, "[2] 17.3714286 0");
    assert_gives("Resize mode=cubic cubic_coeff_a=-0.5", INPUTS("[4] 0 16 0 0", "", "[1] 0.5"),
                 "[2] 9 -1");
}

TEST(antialiasing_widens_the_filter_only_when_shrinking)
{
    /* Halving, the weights are 1, 3, 3, 1 in 8. */
    assert_gives("Resize mode=linear antialias=1", INPUTS("[4] 0 0 8 0", "", "[1] 0.5"), "[2] 1 3");
    assert_gives("Resize mode=linear antialias=1", INPUTS("[2] 0 4", "", "[1] 2"), "[4] 0 1 3 4");
}

TEST(a_crop_extrapolates_outside_the_input)
{
    assert_gives(LINEAR "tf_crop_and_resize extrapolation_value=9",
                 INPUTS("[3,2] ..", "[4] 0.25 0 1.25 1", "[2] 1 1"), "[3,2] 1 2 3 4 9 9");
    assert_gives(LINEAR "tf_crop_and_resize", INPUTS("[2] 1 2", "[2] nan inf", "[1] 1"), "[2] 0 0");
}

TEST(the_aspect_ratio_can_be_kept)
{
    const char *const *inputs = INPUTS("[1,2] ..", "", "", "int64 [2] 2 1");
    assert_gives("Resize keep_aspect_ratio_policy=not_smaller", inputs, "[2,4] 0 0 1 1 0 0 1 1");
    assert_gives("Resize keep_aspect_ratio_policy=not_larger", inputs, "[1,1] 0");
}

TEST(integers_are_rounded_and_elements_that_are_hit_stay_exact)
{
    assert_gives("Resize mode=cubic", INPUTS("uint8 [4] 0 10 0 0", "", "[1] 0.5"), "uint8 [2] 6 0");
    assert_gives("Resize", INPUTS("int64 [1] 9007199254740993", "", "[1] 2"),
                 "int64 [2] 9007199254740993 9007199254740993");
    assert_gives(LINEAR "align_corners", INPUTS("[2] 1 inf", "", "[1] 1.5"), "[3] 1 inf inf");
}

TEST(resize_refuses_what_has_no_meaning)
{
    assert_invalid("Resize", INPUTS("[2]"), "exactly one of");
    assert_invalid("Resize", INPUTS("[2]", "", "[1] 2", "int64 [1] 4"), "exactly one of");
    assert_invalid("Resize", INPUTS("[2]", "", "[1] nan"), "not a positive number");
    assert_invalid("Resize", INPUTS("[0]", "", "", "int64 [1] 1"), "an empty axis cannot grow");
    assert_invalid("Resize axes=[0,-1]", INPUTS("[2]", "", "[2] 1 1"), "'axes' names axis 0 twice");
    assert_invalid(LINEAR "tf_crop_and_resize", INPUTS("[2]", "", "[1] 1"), "needs input 1 (roi)");
    assert_invalid("Upsample", INPUTS("[2]", "[1] 0.5"), "below 1");
    assert_refuses("Resize", INPUTS("[2]", "", "[1] 1e30"), GR_OVER_LIMIT, "too large");
}

TEST(a_grid_lists_the_innermost_axis_first)
{
    assert_gives("GridSample align_corners=1", INPUTS("[1,2,2,2] ..", "[1,1,3,2] 1 -1  -1 1  0 0"),
                 "[1,2,1,3] 1 2 1.5 5 6 5.5");
}

TEST(a_grid_outside_the_input_sees_its_padding)
{
    /* The coordinates are -0.5, 4.5 and -2.5; or with aligned corners, 0, 3.75 and -1.5. */
    const char *const *inputs = INPUTS("[1,1,4] 1 2 4 8", "[1,3,1] -1 1.5 -2");
    assert_gives("GridSample", inputs, "[1,1,3] 0.5 0 0");
    assert_gives("GridSample padding_mode=border", inputs, "[1,1,3] 1 8 1");
    assert_gives("GridSample padding_mode=reflection", inputs, "[1,1,3] 1 6 3");
    assert_gives("GridSample padding_mode=reflection align_corners=1", inputs, "[1,1,3] 1 5 3");
    assert_gives("GridSample padding_mode=border", INPUTS("[1,1,2] 1 2", "[1,2,1] inf nan"),
                 "[1,1,2] 2 1");
}

TEST(a_grid_can_take_the_nearest_even_element_or_a_cubic)
{
    const char *const *inputs = INPUTS("[1,1,4] 0 32 64 0", "[1,2,1] -0.5 0");
    assert_gives("GridSample mode=nearest", inputs, "[1,1,2] 0 64");
    assert_gives("GridSample mode=cubic", inputs, "[1,1,2] 13 57");
    assert_invalid("GridSample", INPUTS("[1,1,2]", "[1,2,2]"), "and its last 1");
    assert_invalid("GridSample", INPUTS("[1,1,0]", "[1,2,1]"), "may not be empty");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_transformation_reads_its_own_coordinates),
        cmocka_unit_test(an_exact_tie_follows_nearest_mode),
        cmocka_unit_test(a_scale_means_the_decimal_that_it_is_nearest_to),
        cmocka_unit_test(axes_are_interpolated_together),
        cmocka_unit_test(cubic_taps_outside_go_to_the_edge_or_are_excluded),
        cmocka_unit_test(antialiasing_widens_the_filter_only_when_shrinking),
        cmocka_unit_test(a_crop_extrapolates_outside_the_input),
        cmocka_unit_test(the_aspect_ratio_can_be_kept),
        cmocka_unit_test(integers_are_rounded_and_elements_that_are_hit_stay_exact),
        cmocka_unit_test(resize_refuses_what_has_no_meaning),
        cmocka_unit_test(a_grid_lists_the_innermost_axis_first),
        cmocka_unit_test(a_grid_outside_the_input_sees_its_padding),
        cmocka_unit_test(a_grid_can_take_the_nearest_even_element_or_a_cubic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
