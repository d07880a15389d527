/* Normalizations by a mean and a variance. */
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

TEST(layer_norm_takes_statistics_from_its_axis_on)
{
    assert_gives("LayerNormalization epsilon=0", INPUTS("[2,2] 1 5 10 2", "[2] 2 3", "[2] 10 20"),
                 "[2,2] 8 23 12 17", "[2,1] 3 6", "[2,1] 0.5 0.25");
    assert_gives("LayerNormalization axis=0 epsilon=11", INPUTS("[2,2] 1 3 5 7", "[2,1] 4 8"),
                 "[2,2] -3 -1 2 6", "[1,1] 4");
    assert_gives("LayerNormalization", INPUTS("float16 [1] 7", "float16 [] 1"), "float16 [1] 0",
                 "[1] 7", "[1] 316.22777");
}

TEST(a_large_mean_does_not_swamp_the_variance)
{
    assert_gives("LayerNormalization epsilon=0",
                 INPUTS("float64 [2] 1000000000001 1000000000003", "float64 [] 1"),
                 "float64 [2] -1 1");
}

TEST(rms_norm_leaves_the_mean_and_has_the_type_of_its_scale)
{
    assert_gives("RMSNormalization epsilon=0", INPUTS("[2,2] 1 7 -2 2", "[2] 5 10"),
                 "[2,2] 1 14 -5 10");
    assert_gives("RMSNormalization epsilon=0", INPUTS("float16 [1] 60000", "[1] 3"), "[1] 3");
}

TEST(groups_share_statistics_but_each_channel_has_its_scale)
{
    assert_gives("GroupNormalization num_groups=2 epsilon=0",
                 INPUTS("[2,4,1] 1 3 8 4 5 0 0 9", "[4] 1 2 3 4", "[4] 10 20 30 40"),
                 "[2,4,1] 9 22 33 36 11 18 27 44");
    assert_gives("InstanceNormalization epsilon=0",
                 INPUTS("[2,2,1,2] 1 3 8 4 5 0 0 9", "[2] 1 2", "[2] 10 20"),
                 "[2,2,1,2] 9 11 22 18 11 9 18 22");
}

TEST(coefficients_and_groups_must_fit_the_data)
{
    assert_invalid("LayerNormalization", INPUTS("[2,3]", "[3]", "[2]"),
                   "input 2 (B) is float32 [2], but must broadcast to [2, 3]");
    assert_refuses("LayerNormalization stash_type=16", INPUTS("[3]", "[3]"), GR_UNSUPPORTED,
                   "attribute 'stash_type' is 16");
    assert_invalid("GroupNormalization num_groups=3", INPUTS("[1,4]", "[4]", "[4]"),
                   "is 3, but must be a positive divisor of the 4 channels");
    assert_invalid("GroupNormalization num_groups=2", INPUTS("[1,4]", "[2]", "[4]"),
                   "its shape must be [4]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batch_norm_uses_each_channels_statistics),
        cmocka_unit_test(batch_norm_takes_a_vector_and_mixed_precision),
        cmocka_unit_test(batch_norm_refuses_training_and_wrong_lengths),
        cmocka_unit_test(layer_norm_takes_statistics_from_its_axis_on),
        cmocka_unit_test(a_large_mean_does_not_swamp_the_variance),
        cmocka_unit_test(rms_norm_leaves_the_mean_and_has_the_type_of_its_scale),
        cmocka_unit_test(groups_share_statistics_but_each_channel_has_its_scale),
        cmocka_unit_test(coefficients_and_groups_must_fit_the_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
