/* Conv and ConvTranspose. */
#include "nodes/harness.h"

#include <stdio.h>

TEST(a_filter_slides_unflipped_and_adds_its_bias)
{
    assert_gives("Conv", INPUTS("[1,1,4] 1 2 3 4", "[1,1,2] 1 10", "[1] 0.5"),
                 "[1,1,3] 21.5 32.5 43.5");
    assert_gives("Conv", INPUTS("[1,1,3,3] ..", "[1,1,2,2] 1 0 0 10"), "[1,1,2,2] 40 51 73 84");
    assert_gives("Conv", INPUTS("float16 [1,1,2,2,2] ..", "float16 [1,1,2,1,1] 1 10"),
                 "float16 [1,1,1,2,2] 40 51 62 73");
}

TEST(pads_list_all_beginnings_and_then_all_ends)
{
    assert_gives("Conv pads=[1,0,0,2]", INPUTS("[1,1,1,1] 5", "[1,1,1,1] 1"),
                 "[1,1,2,3] 0 0 0 5 0 0");
}

TEST(same_padding_puts_the_odd_cell_where_its_name_says)
{
    assert_gives("Conv auto_pad=SAME_UPPER strides=[2]",
                 INPUTS("[1,1,4] 1 2 3 4", "[1,1,3] 100 10 1"), "[1,1,2] 123 340");
    assert_gives("Conv auto_pad=SAME_LOWER strides=[2]",
                 INPUTS("[1,1,4] 1 2 3 4", "[1,1,3] 100 10 1"), "[1,1,2] 12 234");
}

TEST(same_padding_is_sized_from_the_dilated_kernel)
{
    assert_gives("Conv auto_pad=SAME_UPPER dilations=[2]",
                 INPUTS("[1,1,4] 1 2 3 4", "[1,1,3] 100 10 1"), "[1,1,4] 13 24 130 240");
}

TEST(same_padding_is_never_negative)
{
    assert_gives("Conv auto_pad=SAME_LOWER strides=[3]", INPUTS("[1,1,6] ..", "[1,1,1] 1"),
                 "[1,1,2] 0 3");
}

TEST(pads_may_stand_beside_auto_pad_unless_they_contradict_it)
{
    assert_gives("Conv auto_pad=SAME_UPPER pads=[0,0]", INPUTS("[1,1,2] 1 2", "[1,1,2] 10 1"),
                 "[1,1,2] 12 20");
    assert_invalid("Conv auto_pad=VALID pads=[1,1]", INPUTS("[1,1,4]", "[1,1,3]"),
                   "attribute 'pads' contradicts auto_pad VALID on axis 2");
}

TEST(a_depthwise_channel_may_have_several_filters)
{
    assert_gives("Conv group=2", INPUTS("[2,2,1] 1 2 3 4", "[4,1,1] 1 10 100 1000"),
                 "[2,4,1] 1 10 200 2000 3 30 400 4000");
}

TEST(sums_are_kept_in_double)
{
    assert_gives("Conv", INPUTS("[1,3,1] 1e8 1 -1e8", "[1,3,1] 1 1 1"), "[1,1,1] 1");
}

TEST(no_channels_leave_the_bias)
{
    assert_gives("Conv", INPUTS("[1,0,2]", "[1,0,1]", "[1] 7"), "[1,1,2] 7 7");
    assert_gives("Conv", INPUTS("[0,1,2]", "[3,1,1] .."), "[0,3,2]");
}

TEST(operands_that_do_not_fit_are_quoted)
{
    assert_invalid("Conv", INPUTS("[1,3,8,8]", "[4,2,3,3]"),
                   "input 1 (W) is float32 [4, 2, 3, 3], but its axis 1 must be 3, since input 0 "
                   "(X) is float32 [1, 3, 8, 8] and group is 1");
    assert_invalid("Conv", INPUTS("[1,3,8,8]", "[4,3,3]"), "its rank must be 4");
    assert_invalid("Conv", INPUTS("[3,8]", "[4,3]"), "its rank must be from 3 to 5");
    assert_invalid("Conv", INPUTS("[1,1,8]", "[4,1,3]", "[3]"),
                   "input 2 (B) is float32 [3], but its shape must be [4]");
    assert_invalid("Conv", INPUTS("[1,1,2]", "[1,1,3]"),
                   "the window spans 3 on axis 2, which is 2 with its padding");
    assert_invalid("Conv", INPUTS("[1,1,2]", "[1,1,0]"), "extent on axis 2 is 0");
    assert_refuses("Conv", INPUTS("[1,1,1,1,1,1]", "[1,1,1,1,1,1]"), GR_UNSUPPORTED,
                   "at most 3 axes");
}

TEST(bad_attribute_values_are_refused)
{
    const char *const *inputs = INPUTS("[1,2,8]", "[2,2,3]");
    assert_invalid("Conv group=0", inputs, "'group' is 0, but must be a positive divisor");
    assert_invalid("Conv group=3", inputs, "of the 2 channels and the 2 filters");
    assert_invalid("Conv strides=[0]", inputs, "attribute 'strides' holds 0");
    assert_invalid("Conv strides=[1,1]", inputs, "'strides' has length 2, but needs 1");
    assert_invalid("Conv pads=[-1,0]", inputs, "attribute 'pads' holds -1");
    assert_invalid("Conv dilations=[9223372036854775807]", inputs, "must be from 1 to 2147483647");
    assert_invalid("Conv kernel_shape=[5]", inputs, "has 5 for axis 2, but the weights have 3");
    assert_invalid("Conv auto_pad=SAME", inputs,
                   "is 'SAME', but must be NOTSET, VALID, SAME_UPPER or SAME_LOWER");
}

typedef struct geometry {
    int input, kernel, stride, dilation, before, after;
} geometry;

static geometry random_geometry(uint64_t *seed)
{
    geometry axis;
    axis.kernel = random_between(seed, 1, 3);
    axis.stride = random_between(seed, 1, 3);
    axis.dilation = random_between(seed, 1, 2);
    axis.before = random_between(seed, 0, 3);
    axis.after = random_between(seed, 0, 3);
    axis.input = random_between(seed, (axis.kernel - 1) * axis.dilation + 1, 9);
    return axis;
}

/* One output element, straight from the definition. */
static double convolve_at(const trial *test, geometry y, geometry x, int groups, int index)
{
    const int64_t *shape = test->outputs[0].shape;
    int64_t column = index % shape[3];
    int64_t row = index / shape[3] % shape[2];
    int64_t filter = index / (shape[3] * shape[2]) % shape[1];
    int64_t item = index / (shape[3] * shape[2] * shape[1]);
    int64_t channels = test->inputs[1].shape[1];
    int64_t first = (item * groups + filter * groups / shape[1]) * channels;
    size_t weight = (size_t)(filter * channels * y.kernel * x.kernel);
    double sum = 0;
    for (int64_t channel = first; channel < first + channels; channel++) {
        for (int64_t tap = 0; tap < (int64_t)y.kernel * x.kernel; tap++, weight++) {
            int64_t i = row * y.stride - y.before + tap / x.kernel * y.dilation;
            int64_t j = column * x.stride - x.before + tap % x.kernel * x.dilation;
            if (i >= 0 && i < y.input && j >= 0 && j < x.input)
                sum +=
                    element_of(&test->inputs[0], (size_t)((channel * y.input + i) * x.input + j)) *
                    element_of(&test->inputs[1], weight);
        }
    }
    return sum;
}

TEST(random_convolutions_match_the_definition)
{
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        geometry y = random_geometry(&seed);
        geometry x = random_geometry(&seed);
        int groups = random_between(&seed, 1, 3);
        int channels = random_between(&seed, 1, 3);
        int filters = groups * random_between(&seed, 1, 3);
        char node[200];
        char image[100];
        char weights[100];
        snprintf(node, sizeof node,
                 "Conv group=%d strides=[%d,%d] dilations=[%d,%d] pads=[%d,%d,%d,%d]", groups,
                 y.stride, x.stride, y.dilation, x.dilation, y.before, x.before, y.after, x.after);
        snprintf(image, sizeof image, "float64 [2,%d,%d,%d] ..", groups * channels, y.input,
                 x.input);
        snprintf(weights, sizeof weights, "float64 [%d,%d,%d,%d] ..", filters, channels, y.kernel,
                 x.kernel);
        trial *test = trial_create(node, INPUTS(image, weights), 1);
        assert_ok(trial_infer(test), test->error);
        assert_ok(trial_compute(test, 0xff), test->error);
        for (size_t i = 0; i < gr_tensor_count(&test->outputs[0]); i++)
            require(element_of(&test->outputs[0], i) == convolve_at(test, y, x, groups, (int)i));
        trial_destroy(test);
    }
}

TEST(a_transposed_filter_is_stamped_once_for_each_input)
{
    const char *const *inputs = INPUTS("[1,1,2] 1 10", "[1,1,3] 1 2 3");
    assert_gives("ConvTranspose strides=[2]", inputs, "[1,1,5] 1 2 13 20 30");
    assert_gives("ConvTranspose dilations=[2]", inputs, "[1,1,6] 1 10 2 20 3 30");
    assert_gives("ConvTranspose strides=[2] pads=[1,0] output_padding=[1]", inputs,
                 "[1,1,5] 2 13 20 30 0");
    assert_gives("ConvTranspose strides=[1,2,1]", INPUTS("[1,1,1,2,1] 1 10", "[1,1,2,1,2] 1 2 3 4"),
                 "[1,1,2,3,2] 1 2 0 0 10 20 3 4 0 0 30 40");
}

TEST(transposed_padding_is_worked_out_from_the_output_that_is_wanted)
{
    const char *const *inputs = INPUTS("[1,1,2] 1 10", "[1,1,3] 1 2 3");
    assert_gives("ConvTranspose strides=[2] auto_pad=SAME_UPPER", inputs, "[1,1,4] 1 2 13 20");
    assert_gives("ConvTranspose strides=[2] auto_pad=SAME_LOWER", inputs, "[1,1,4] 2 13 20 30");
    assert_gives("ConvTranspose strides=[2] output_shape=[4] pads=[0,3]", inputs,
                 "[1,1,4] 2 13 20 30");
    assert_gives("ConvTranspose strides=[2] output_shape=[6]", inputs, "[1,1,6] 1 2 13 20 30 0");
    assert_gives("ConvTranspose dilations=[2] auto_pad=SAME_UPPER", inputs, "[1,1,2] 2 20");
}

TEST(transposed_weights_list_channels_and_then_a_groups_filters)
{
    assert_gives("ConvTranspose", INPUTS("[1,2,1] 1 10", "[2,2,1] 1 2 3 4"), "[1,2,1] 31 42");
    assert_gives("ConvTranspose group=2",
                 INPUTS("[2,2,1] 1 10 -1 0", "[2,2,1] 1 2 3 4", "[4] 0 0 0 100"),
                 "[2,4,1] 1 2 30 140 -1 -2 0 100");
}

TEST(a_transposed_window_that_does_not_fit_is_refused)
{
    const char *const *inputs = INPUTS("[1,1,2]", "[1,1,3]");
    assert_invalid("ConvTranspose pads=[3,3]", inputs, "would have extent -2");
    assert_invalid("ConvTranspose output_padding=[1]", inputs, "less than the stride");
    assert_invalid("ConvTranspose", INPUTS("[1,2,2]", "[1,2,3]"), "its axis 0 must be 2");
    assert_refuses("ConvTranspose strides=[2147483647]", INPUTS("[1,1,1099511627776]", "[1,1,1]"),
                   GR_OVER_LIMIT, "too large");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filter_slides_unflipped_and_adds_its_bias),
        cmocka_unit_test(pads_list_all_beginnings_and_then_all_ends),
        cmocka_unit_test(same_padding_puts_the_odd_cell_where_its_name_says),
        cmocka_unit_test(same_padding_is_sized_from_the_dilated_kernel),
        cmocka_unit_test(same_padding_is_never_negative),
        cmocka_unit_test(pads_may_stand_beside_auto_pad_unless_they_contradict_it),
        cmocka_unit_test(a_depthwise_channel_may_have_several_filters),
        cmocka_unit_test(sums_are_kept_in_double),
        cmocka_unit_test(no_channels_leave_the_bias),
        cmocka_unit_test(operands_that_do_not_fit_are_quoted),
        cmocka_unit_test(bad_attribute_values_are_refused),
        cmocka_unit_test(random_convolutions_match_the_definition),
        cmocka_unit_test(a_transposed_filter_is_stamped_once_for_each_input),
        cmocka_unit_test(transposed_padding_is_worked_out_from_the_output_that_is_wanted),
        cmocka_unit_test(transposed_weights_list_channels_and_then_a_groups_filters),
        cmocka_unit_test(a_transposed_window_that_does_not_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
