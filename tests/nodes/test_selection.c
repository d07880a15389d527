/* TopK, NonMaxSuppression and NonZero. */
#include "nodes/harness.h"

TEST(top_k_sorts_and_prefers_the_lower_index)
{
    const char *const *inputs = INPUTS("[6] 1 3 -2 3 1 -5", "int64 [1] 3");
    assert_gives("TopK", inputs, "[3] 3 3 1", "int64 [3] 1 3 0");
    assert_gives("TopK largest=0", inputs, "[3] -5 -2 1", "int64 [3] 5 2 0");
    assert_gives("TopK axis=0", INPUTS("int8 [3,2] -1 5 4 -6 2 7", "int64 [1] 2"),
                 "int8 [2,2] 4 7 2 5", "int64 [2,2] 1 2 2 0");
    assert_gives("TopK", INPUTS("[2] ..", "int64 [1] 0"), "[0]", "int64 [0]");
    assert_invalid("TopK", INPUTS("[2]", "int64 [1] 3"), "is 3, but axis 0 has extent 2");
}

TEST(top_k_orders_every_value)
{
    assert_gives("TopK", INPUTS("[5] -0 inf 0 -nan -inf", "int64 [1] 5"), "[5] nan inf 0 0 -inf",
                 "int64 [5] 3 1 0 2 4");
    assert_gives("TopK",
                 INPUTS("uint64 [3] 1 18446744073709551614 18446744073709551615", "int64 [1] 1"),
                 "uint64 [1] 18446744073709551615");
}

/* Box 1 shares a third of its union with each of the others, which only touch. */
static const char three_boxes[] = "[1,3,4] 0 0 1 2  0 1 1 3  1 4 0 2";

TEST(only_a_box_that_was_kept_suppresses)
{
    assert_gives("NonMaxSuppression",
                 INPUTS(three_boxes, "[1,2,3] 3 2 1  1 3 2", "int64 [] 9", "[] 0.3"),
                 "int64 [3,3] 0 0 0  0 0 2  0 1 1");
}

TEST(suppression_obeys_its_limits)
{
    const char *scores = "[1,1,3] 1 2 2";
    assert_gives("NonMaxSuppression", INPUTS(three_boxes, scores), "int64 [0,3]");
    assert_gives("NonMaxSuppression", INPUTS(three_boxes, scores, "int64 [] 1", "[] 1"),
                 "int64 [1,3] 0 0 1");
    assert_gives("NonMaxSuppression", INPUTS(three_boxes, scores, "int64 [] 9", "[] 1", "[] 1"),
                 "int64 [2,3] 0 0 1  0 0 2");
    assert_gives("NonMaxSuppression", INPUTS(three_boxes, scores, "int64 [] 9", "[] 0.33333334"),
                 "int64 [3,3] 0 0 1  0 0 2  0 0 0");
    assert_invalid("NonMaxSuppression", INPUTS(three_boxes, "[1,1,2]"), "must be [1, 2, 4]");
}

TEST(each_batch_has_its_own_boxes_which_may_be_centred)
{
    assert_gives(
        "NonMaxSuppression center_point_box=1",
        INPUTS("[2,2,4] 5 5 2 2  6 5 2 2  5 5 2 2  7 5 2 2", "[2,1,2] 1 2 2 1", "int64 [] 2"),
        "int64 [3,3] 0 0 1  1 0 0  1 0 1");
}

TEST(a_candidate_meets_every_box_that_was_kept)
{
    assert_gives("NonMaxSuppression",
                 INPUTS("[1,11,4] 0 0 1 1  1 1 2 2  2 2 3 3  3 3 4 4  4 4 5 5  5 5 6 6  6 6 7 7  "
                        "7 7 8 8  8 8 9 9  8 8 9 9  7 7 8 8",
                        "[1,1,11] 0 0 0 0 0 0 0 0 0 0 0", "int64 [] 99"),
                 "int64 [9,3] 0 0 0  0 0 1  0 0 2  0 0 3  0 0 4  0 0 5  0 0 6  0 0 7  0 0 8");
}

TEST(the_bound_on_selected_boxes_is_the_lesser_of_the_limit_and_the_boxes)
{
    static const struct {
        const char *limit;
        int64_t rows;
    } cases[] = {{"int64 [] 10", 60}, {"int64 [] 9223372036854775807", 6000}, {"int64 [] -1", 0}};
    for (size_t i = 0; i < GRI_COUNT(cases); i++) {
        trial *test = trial_create("NonMaxSuppression",
                                   INPUTS("[2,1000,4]", "[2,3,1000]", cases[i].limit), 1);
        assert_ok(trial_infer(test), test->error);
        assert_int_equal(test->outputs[0].shape[0], cases[i].rows);
        trial_destroy(test);
    }
}

TEST(nonzero_gives_a_row_of_coordinates_for_each_axis)
{
    assert_gives("NonZero", INPUTS("[2,1,3] 0 nan -0 1 0 2"), "int64 [3,3] 0 1 1  0 0 0  1 0 2");
    assert_gives("NonZero", INPUTS("bool [3] 1 1 1"), "int64 [1,3] ..");
    assert_gives("NonZero", INPUTS("int16 [2,2] 0 0 0 0"), "int64 [2,0]");
    assert_gives("NonZero", INPUTS("[0,2]"), "int64 [2,0]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(top_k_sorts_and_prefers_the_lower_index),
        cmocka_unit_test(top_k_orders_every_value),
        cmocka_unit_test(only_a_box_that_was_kept_suppresses),
        cmocka_unit_test(suppression_obeys_its_limits),
        cmocka_unit_test(each_batch_has_its_own_boxes_which_may_be_centred),
        cmocka_unit_test(a_candidate_meets_every_box_that_was_kept),
        cmocka_unit_test(the_bound_on_selected_boxes_is_the_lesser_of_the_limit_and_the_boxes),
        cmocka_unit_test(nonzero_gives_a_row_of_coordinates_for_each_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
