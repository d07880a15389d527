/* Ops that move elements: joining, splitting, reordering, slicing, Gather and Pad. */
#include "nodes/harness.h"

TEST(concat_joins_along_any_axis)
{
    assert_gives("Concat axis=0", INPUTS("[1,2] 0 1", "[2,2] 2 3 4 5"), "[3,2] ..");
    assert_gives("Concat axis=-1", INPUTS("int8 [2,1] 0 3", "int8 [2,0]", "int8 [2,2] 1 2 4 5"),
                 "int8 [2,3] ..");
    assert_invalid("Concat axis=0", INPUTS("[1,2]", "[1,3]"), "they may differ only on axis 0");
    assert_invalid("Concat axis=1", INPUTS("[1,2]", "[1]"), "input 1 (inputs) is float32 [1]");
}

TEST(transpose_reverses_the_axes_by_default)
{
    assert_gives("Transpose", INPUTS("int16 [2,3] .."), "int16 [3,2] 0 3 1 4 2 5");
    assert_gives("Transpose", INPUTS("[] 4"), "[] 4");
}

TEST(perm_names_the_source_of_each_output_axis)
{
    assert_gives("Transpose perm=[1,2,0]", INPUTS("[2,1,3] .."), "[1,3,2] 0 3 1 4 2 5");
    assert_gives("Transpose perm=[1,0,2]", INPUTS("[2,2,2] .."), "[2,2,2] 0 1 4 5 2 3 6 7");
    assert_gives("Transpose perm=[2,0,1]", INPUTS("[2,2,2] .."), "[2,2,2] 0 2 4 6 1 3 5 7");
    assert_invalid("Transpose perm=[0,0]", INPUTS("[2,3]"), "must hold each of 0 to 1 once");
    assert_invalid("Transpose perm=[0,2]", INPUTS("[2,3]"), "has 2 in place 1");
    assert_invalid("Transpose perm=[0]", INPUTS("[2,3]"), "'perm' has length 1");
}

TEST(slice_takes_the_first_axes_unless_told_which)
{
    assert_gives("Slice", INPUTS("[3,2] ..", "int64 [1] 1", "int64 [1] 100"), "[2,2] 2 3 4 5");
    assert_gives("Slice", INPUTS("[2,4] ..", "int32 [1] -3", "int32 [1] -1", "int32 [1] -1"),
                 "[2,2] 1 2 5 6");
    assert_gives("Slice", INPUTS("[4] ..", "int64 [1] 3", "int64 [1] 1"), "[0]");
}

TEST(slice_steps_in_both_directions)
{
    assert_gives("Slice", INPUTS("[5] ..", "int64 [1] 0", "int64 [1] 5", "", "int64 [1] 2"),
                 "[3] 0 2 4");
    assert_gives("Slice",
                 INPUTS("[2,3] ..", "int64 [2] -1 9", "int64 [2] -9 -9", "", "int64 [2] -1 -2"),
                 "[2,2] 5 3 2 0");
    assert_gives("Slice", INPUTS("[0]", "int64 [1] -1", "int64 [1] -9", "", "int64 [1] -1"), "[0]");
}

TEST(slice_survives_extreme_values)
{
    const char *lowest = "int64 [1] -9223372036854775808";
    const char *highest = "int64 [1] 9223372036854775807";
    assert_gives("Slice", INPUTS("[3,2] ..", lowest, highest, "", highest), "[1,2] 0 1");
    assert_gives("Slice", INPUTS("[3,2] ..", highest, lowest, "", lowest), "[1,2] 4 5");
}

TEST(slice_checks_its_lists)
{
    const char *one = "int64 [1] 1";
    assert_invalid("Slice", INPUTS("[4]", one, one, "", "int64 [1] 0"), "(steps) has 0 for axis 0");
    assert_invalid("Slice", INPUTS("[4]", one, "int64 [2] 1 1"), "their lengths must match");
    assert_invalid("Slice", INPUTS("[]", one, one), "with fewer axes");
}

TEST(gather_puts_the_shape_of_its_indices_in_place_of_the_axis)
{
    assert_gives("Gather", INPUTS("[3,2] ..", "int64 [2,1] 2 0"), "[2,1,2] 4 5 0 1");
    assert_gives("Gather axis=1", INPUTS("[2,3] ..", "int32 [2] -1 0"), "[2,2] 2 0 5 3");
    assert_gives("Gather", INPUTS("int64 [3] 7 8 9", "int64 [] 1"), "int64 [] 8");
    assert_gives("Gather", INPUTS("[3,2] ..", "int64 [0]"), "[0,2]");
    assert_refuses("Gather", INPUTS("[1,1,1,1,1]", "int64 [1,1,1,1,1]"), GR_OVER_LIMIT, "rank, 9,");
}

TEST(gather_checks_every_index)
{
    assert_invalid("Gather", INPUTS("[3] ..", "int64 [2] 0 3"),
                   "element 1 of input 1 (indices) is 3, but axis 0 of the data has extent 3");
    assert_invalid("Gather", INPUTS("[3] ..", "int32 [] -4"), "is -4");
    assert_invalid("Gather", INPUTS("[0]", "int64 [] 0"), "has extent 0");
}

TEST(pad_fills_with_zero_or_the_given_value)
{
    assert_gives("Pad", INPUTS("[1,2] 1 2", "int64 [4] 1 0 0 1"), "[2,3] 0 0 0 1 2 0");
    assert_gives("Pad", INPUTS("int8 [2,1] 1 2", "int64 [2] 1 1", "int8 [] 9", "int32 [1] -1"),
                 "int8 [2,3] 9 1 9 9 2 9");
    assert_gives("Pad", INPUTS("[2,0]", "int64 [4] 0 1 0 0", "[] 7"), "[2,1] 7 7");
    assert_gives("Pad", INPUTS("[] 3", "int64 [0]"), "[] 3");
}

TEST(pad_repeats_the_input_as_often_as_it_takes)
{
    const char *const *inputs = INPUTS("[3] 1 2 3", "int64 [2] 5 4");
    assert_gives("Pad mode=edge", inputs, "[12] 1 1 1 1 1 1 2 3 3 3 3 3");
    assert_gives("Pad mode=reflect", inputs, "[12] 2 1 2 3 2 1 2 3 2 1 2 3");
    assert_gives("Pad mode=wrap", inputs, "[12] 2 3 1 2 3 1 2 3 1 2 3 1");
    assert_gives("Pad mode=reflect", INPUTS("[1] 4", "int64 [2] 1 1"), "[3] 4 4 4");
    assert_gives("Pad mode=reflect", INPUTS("[2,2] ..", "int64 [4] 1 1 0 0"),
                 "[3,3] 3 2 3 1 0 1 3 2 3");
}

TEST(negative_padding_crops_first)
{
    assert_gives("Pad", INPUTS("[4] ..", "int64 [2] -1 -1"), "[2] 1 2");
    assert_gives("Pad mode=wrap", INPUTS("[4] ..", "int64 [2] -2 1"), "[3] 2 3 2");
    assert_gives("Pad", INPUTS("[2] 1 2", "int64 [2] -5 4"), "[1] 0");
}

TEST(pad_refuses_what_has_no_meaning)
{
    assert_invalid("Pad", INPUTS("[2]", "int64 [2] -2 -1"), "axis 0 cannot be padded by -2 and -1");
    assert_invalid("Pad", INPUTS("[2]", "int64 [2] 9223372036854775807 1"), "cannot be padded");
    assert_invalid("Pad", INPUTS("[2,2]", "int64 [2] 1 1"), "its shape must be [4]");
    assert_invalid("Pad mode=edge", INPUTS("[0]", "int64 [2] 1 1"), "keeps nothing for mode edge");
    assert_invalid("Pad mode=mirror", INPUTS("[2]", "int64 [2] 1 1"),
                   "constant, reflect, edge or wrap");
}

TEST(split_cuts_by_lengths_or_into_equal_parts)
{
    assert_gives("Split axis=-1", INPUTS("int8 [2,3] ..", "int64 [3] 1 0 2"), "int8 [2,1] 0 3",
                 "int8 [2,0]", "int8 [2,2] 1 2 4 5");
    assert_gives("Split num_outputs=3", INPUTS("[5] .."), "[2] 0 1", "[2] 2 3", "[1] 4");
    assert_gives("Split num_outputs=4", INPUTS("[5] .."), "[2] 0 1", "[2] 2 3", "[1] 4", "[0]");
}

TEST(unused_outputs_of_split_keep_their_share)
{
    assert_gives("Split axis=1 num_outputs=3", INPUTS("[2,3] .."), "[2,1] 0 3");
    assert_gives("Split", INPUTS("[3] ..", "int64 [2] 2 1"), "[2] 0 1");
}

TEST(split_checks_its_lengths)
{
    assert_invalid("Split", INPUTS("[3]"), "exactly one of");
    assert_invalid("Split num_outputs=1", INPUTS("[3]", "int64 [1] 3"), "exactly one of");
    assert_invalid("Split num_outputs=0", INPUTS("[3]"), "is 0, but output 0 is used");
    assert_invalid("Split", INPUTS("[3]", "int64 [2] -1 4"), "negative length -1");
    assert_invalid("Split", INPUTS("[3]", "int64 [3] 9223372036854775807 9223372036854775807 5"),
                   "must add up to 3");
}

TEST(depth_to_space_orders_channels_by_its_mode)
{
    assert_gives("DepthToSpace blocksize=2", INPUTS("[1,8,1,1] .."), "[1,2,2,2] 0 2 4 6 1 3 5 7");
    assert_gives("DepthToSpace blocksize=2 mode=CRD", INPUTS("[1,8,1,1] .."), "[1,2,2,2] ..");
    assert_gives("DepthToSpace blocksize=2", INPUTS("[1,4,1,2] .."), "[1,1,2,4] 0 2 1 3 4 6 5 7");
    assert_invalid("DepthToSpace blocksize=2", INPUTS("[1,6,1,1]"), "a multiple of 4");
    assert_refuses("DepthToSpace blocksize=4294967296", INPUTS("[1,0,1,1]"), GR_OVER_LIMIT,
                   "too large");
}

TEST(space_to_depth_undoes_it)
{
    assert_gives("SpaceToDepth blocksize=2", INPUTS("[1,2,2,2] 0 2 4 6 1 3 5 7"), "[1,8,1,1] ..");
    assert_gives("SpaceToDepth blocksize=2", INPUTS("[1,1,2,4] 0 2 1 3 4 6 5 7"), "[1,4,1,2] ..");
    assert_invalid("SpaceToDepth blocksize=2", INPUTS("[1,1,2,3]"), "multiples of 2");
    assert_invalid("SpaceToDepth blocksize=0", INPUTS("[1,1,2,2]"), "must be positive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concat_joins_along_any_axis),
        cmocka_unit_test(transpose_reverses_the_axes_by_default),
        cmocka_unit_test(perm_names_the_source_of_each_output_axis),
        cmocka_unit_test(slice_takes_the_first_axes_unless_told_which),
        cmocka_unit_test(slice_steps_in_both_directions),
        cmocka_unit_test(slice_survives_extreme_values),
        cmocka_unit_test(slice_checks_its_lists),
        cmocka_unit_test(gather_puts_the_shape_of_its_indices_in_place_of_the_axis),
        cmocka_unit_test(gather_checks_every_index),
        cmocka_unit_test(pad_fills_with_zero_or_the_given_value),
        cmocka_unit_test(pad_repeats_the_input_as_often_as_it_takes),
        cmocka_unit_test(negative_padding_crops_first),
        cmocka_unit_test(pad_refuses_what_has_no_meaning),
        cmocka_unit_test(split_cuts_by_lengths_or_into_equal_parts),
        cmocka_unit_test(unused_outputs_of_split_keep_their_share),
        cmocka_unit_test(split_checks_its_lengths),
        cmocka_unit_test(depth_to_space_orders_channels_by_its_mode),
        cmocka_unit_test(space_to_depth_undoes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
