/* BatchNormalization and Softmax. */
#include "nodes/harness.h"

TEST(batch_norm_uses_each_channels_statistics)
{
    assert_gives("BatchNormalization epsilon=1",
                 INPUTS("[2,2,2] ..", "[2] 2 8", "[2] 10 20", "[2] 1 2", "[2] 3 15"),
                 "[2,2,2] 9 10 20 22 13 14 28 30");
    assert_gives("BatchNormalization", INPUTS("[1,1] 1", "[1] 1", "[1] 0", "[1] 0", "[1] 0"),
                 "[1,1] 316.22777");
}

TEST(batch_norm_takes_a_vector_and_mixed_precision)
{
    assert_gives("BatchNormalization epsilon=0",
                 INPUTS("float16 [2] 3 5", "[1] 1", "[1] 0", "float64 [1] 1", "float64 [1] 4"),
                 "float16 [2] 1 2");
}

TEST(batch_norm_refuses_training_and_wrong_lengths)
{
    assert_refuses("BatchNormalization training_mode=1",
                   INPUTS("[1,1]", "[1]", "[1]", "[1]", "[1]"), GR_UNSUPPORTED, "only inference");
    trial *test =
        trial_create("BatchNormalization", INPUTS("[1,1]", "[1]", "[1]", "[1]", "[1]"), 3);
    assert_fails(trial_infer(test), test->error, GR_UNSUPPORTED, "output 2 belongs to training");
    trial_destroy(test);
    assert_invalid("BatchNormalization", INPUTS("[1,2]", "[2]", "[2]", "[2]", "[3]"),
                   "input 4 (input_var) is float32 [3], but its shape must be [2]");
}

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batch_norm_uses_each_channels_statistics),
        cmocka_unit_test(batch_norm_takes_a_vector_and_mixed_precision),
        cmocka_unit_test(batch_norm_refuses_training_and_wrong_lengths),
        cmocka_unit_test(softmax_works_along_one_axis_the_last_by_default),
        cmocka_unit_test(large_and_infinite_logits_give_no_nan),
        cmocka_unit_test(a_nan_logit_spoils_only_its_own_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
