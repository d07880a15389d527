/* Expand, Tile, Trilu and OneHot. */
#include "nodes/harness.h"

TEST(expand_broadcasts_both_ways)
{
    assert_gives("Expand", INPUTS("[2,1] 1 2", "int64 [3] 2 1 2"), "[2,2,2] 1 1 2 2 1 1 2 2");
    assert_gives("Expand", INPUTS("[2,2] ..", "int64 [0]"), "[2,2] ..");
    assert_gives("Expand", INPUTS("bool [] 1", "int64 [1] 3"), "bool [3] 1 1 1");
    assert_gives("Expand", INPUTS("[1] 1", "int64 [1] 0"), "[0]");
    assert_invalid("Expand", INPUTS("[2]", "int64 [1] 3"), "must broadcast with the shape [3]");
    assert_invalid("Expand", INPUTS("[1]", "int64 [1] -1"), "negative value -1");
}

TEST(tile_repeats_whole_axes)
{
    assert_gives("Tile", INPUTS("int16 [2,2] ..", "int64 [2] 2 2"),
                 "int16 [4,4] 0 1 0 1 2 3 2 3 0 1 0 1 2 3 2 3");
    assert_gives("Tile", INPUTS("[1,2] ..", "int64 [2] 3 1"), "[3,2] 0 1 0 1 0 1");
    assert_invalid("Tile", INPUTS("[2,2]", "int64 [1] 2"), "its shape must be [2]");
    assert_refuses("Tile", INPUTS("[4]", "int64 [1] 4611686018427387904"), GR_OVER_LIMIT,
                   "too large");
}

TEST(trilu_keeps_one_side_of_a_diagonal)
{
    const char *matrix = "[2,3] 1 2 3 4 5 6";
    assert_gives("Trilu", INPUTS(matrix), "[2,3] 1 2 3 0 5 6");
    assert_gives("Trilu", INPUTS(matrix, "int64 [] 2"), "[2,3] 0 0 3 0 0 0");
    assert_gives("Trilu upper=0", INPUTS(matrix, "int64 [] -1"), "[2,3] 0 0 0 4 0 0");
    assert_gives("Trilu upper=0", INPUTS(matrix, "int64 [] 9223372036854775807"), matrix);
    assert_gives("Trilu", INPUTS(matrix, "int64 [] -9223372036854775808"), matrix);
    assert_gives("Trilu upper=0", INPUTS("[2,1,2] 1 2 3 4"), "[2,1,2] 1 0 3 0");
}

TEST(one_hot_leaves_an_index_out_of_range_cold)
{
    assert_gives("OneHot", INPUTS("[4] 1.9 -2 2 -3", "[] 2", "int8 [2] 5 7"),
                 "int8 [4,2] 5 7 7 5 5 5 5 5");
    assert_gives("OneHot axis=0",
                 INPUTS("uint64 [2] 2 18446744073709551615", "int32 [1] 3", "[2] 0 1"),
                 "[3,2] 0 0 0 0 1 0");
    assert_invalid("OneHot", INPUTS("[1]", "[] -1", "[2]"), "negative value -1");
    assert_invalid("OneHot axis=2", INPUTS("[1]", "[] 1", "[2]"), "the output's rank is 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expand_broadcasts_both_ways),
        cmocka_unit_test(tile_repeats_whole_axes),
        cmocka_unit_test(trilu_keeps_one_side_of_a_diagonal),
        cmocka_unit_test(one_hot_leaves_an_index_out_of_range_cold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
