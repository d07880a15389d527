/* The registry, and the checks that every op shares. */
#include "nodes/harness.h"

TEST(a_misspelt_op_suggests_the_nearest)
{
    static const char *const slips[][2] = {
        {"MaxPol", "unknown op 'MaxPol'; did you mean 'MaxPool'? docs/ops.md lists the ops"},
        {"conv", "did you mean 'Conv'?"},
        {"Cnov", "did you mean 'Conv'?"},
        {"sotfmax", "did you mean 'Softmax'?"},
        {"BatchNormalisaton", "did you mean 'BatchNormalization'?"},
    };
    for (size_t i = 0; i < GRI_COUNT(slips); i++) {
        const gri_op *op;
        gr_error error;
        assert_fails(gri_op_require(slips[i][0], &op, &error), error, GR_UNSUPPORTED, slips[i][1]);
        assert_null(op);
    }
}

TEST(an_op_that_we_lack_is_not_taken_for_a_slip)
{
    static const char *const names[] = {"",    "Quaternion", "Rescale", "LpPool", "Scatter",
                                        "RNN", "Tan",        "Sinh",    "Atanh"};
    for (size_t i = 0; i < GRI_COUNT(names); i++) {
        const gri_op *op;
        gr_error error;
        assert_fails(gri_op_require(names[i], &op, &error), error, GR_UNSUPPORTED,
                     "'; docs/ops.md lists the ops, and a C function can supply another");
    }
}

TEST(every_row_is_complete_and_found_by_its_name)
{
    const gri_op *op;
    size_t count = 0;
    for (; (op = gri_op_at(count)); count++) {
        assert_ptr_equal(gri_op_find(op->name), op);
        assert_true(op->infer && op->compute);
        assert_true(!op->inputs || (op->inputs[0].types != GRI_LIKE_FIRST &&
                                    op->inputs[0].presence != GRI_OPTIONAL));
    }
    assert_true(count > 40);
}

TEST(only_a_variadic_port_repeats)
{
    assert_int_equal(gri_op_input_count(gri_op_find("Conv"), 2), 3);
    assert_null(gri_op_input(gri_op_find("Conv"), 3));
    assert_int_equal(gri_op_input_count(gri_op_find("Concat"), 5), 5);
    assert_non_null(gri_op_input(gri_op_find("Concat"), 1000));
    assert_null(gri_op_input(gri_op_find("Constant"), 0));
}

TEST(a_missing_input_is_named)
{
    assert_invalid("Conv", INPUTS("[1,1,1]"), "input 1 (W) is not connected");
    assert_invalid("Add", INPUTS("", "[1]"), "input 0 (A) is not connected");
    assert_invalid("Max", NULL, "input 0 (data) is not connected");
    assert_invalid("Max", INPUTS("[1]", "", "[1]"), "input 1 (data) is not connected");
}

TEST(a_port_that_the_op_lacks_is_refused)
{
    assert_invalid("Relu", INPUTS("[1]", "[1]"), "there is no input 1: Relu has 1");
    trial *test = trial_create("MaxPool kernel_shape=[1]", INPUTS("[1,1,1]"), 3);
    assert_fails(trial_infer(test), test->error, GR_INVALID, "there is no output 2: MaxPool has 2");
    trial_destroy(test);
}

TEST(a_wrong_type_is_quoted_beside_the_right_ones)
{
    assert_invalid("Sqrt", INPUTS("int32 [2,3]"),
                   "input 0 (X) is int32 [2, 3], but Sqrt takes float32, float16 or float64");
    assert_invalid("Reshape", INPUTS("[1]", "int32 [1] 1"), "but Reshape takes int64");
    assert_invalid(
        "Add", INPUTS("[2]", "int64 []"),
        "input 1 (B) is int64 [], but input 0 (A) is float32 [2]; their types must match");
    assert_invalid("Concat axis=0", INPUTS("int8 [1]", "int8 [1]", "uint8 [1]"),
                   "input 2 (inputs) is uint8 [1]");
}

TEST(attributes_are_checked_by_name_kind_and_presence)
{
    assert_invalid("Conv stride=[1]", INPUTS("[1,1,1]", "[1,1,1]"),
                   "Conv has no attribute 'stride'; did you mean 'strides'?");
    assert_invalid("Relu alpha=1", INPUTS("[1]"), "Relu has no attribute 'alpha'");
    assert_invalid("Softmax axis=0.5", INPUTS("[1]"),
                   "attribute 'axis' is a float, but must be an integer");
    assert_invalid("MaxPool", INPUTS("[1,1,1]"),
                   "MaxPool needs the attribute 'kernel_shape', a list of integers");
    assert_gives("LeakyRelu alpha=2", INPUTS("[] -3"), "[] -6");
}

TEST(an_input_that_decides_a_shape_must_be_known)
{
    assert_refuses("Reshape", INPUTS("[4]", "int64 [2]"), GR_UNSUPPORTED,
                   "the value of input 1 (shape) must be known");
}

TEST(an_output_too_large_to_address_is_refused)
{
    assert_refuses("Add", INPUTS("[100000000,1]", "[100000000]"), GR_OVER_LIMIT,
                   "output 0: float32 [100000000, 100000000] is too large");
}

TEST(an_empty_output_needs_no_scratch)
{
    trial *test = trial_create("MatMul", INPUTS("[0,100000000]", "[100000000,2]"), 1);
    assert_ok(trial_infer(test), test->error);
    assert_int_equal(test->call.scratch_bytes, 0);
    trial_destroy(test);
}

static uint64_t flops_of(const char *node, const char *const *inputs)
{
    trial *test = trial_create(node, inputs, 1);
    assert_ok(trial_infer(test), test->error);
    double flops = gri_op_flops(&test->call);
    trial_destroy(test);
    return (uint64_t)flops;
}

TEST(flops_count_multiplies_and_adds)
{
    assert_int_equal(flops_of("Conv group=2", INPUTS("[1,4,5,5]", "[6,2,3,3]")), 2 * 54 * 18);
    assert_int_equal(flops_of("MatMul", INPUTS("[7,2,3]", "[3,5]")), 2 * 70 * 3);
    assert_int_equal(flops_of("MatMulInteger", INPUTS("int8 [2,3]", "int8 [3,5]")), 2 * 10 * 3);
    assert_int_equal(flops_of("MaxPool kernel_shape=[2,2]", INPUTS("[1,1,3,3]")), 16);
    assert_int_equal(flops_of("ReduceSum", INPUTS("[4,5]")), 20);
    assert_int_equal(flops_of("Relu", INPUTS("[4,5]")), 20);
    assert_int_equal(flops_of("Flatten", INPUTS("[4,5]")), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_misspelt_op_suggests_the_nearest),
        cmocka_unit_test(an_op_that_we_lack_is_not_taken_for_a_slip),
        cmocka_unit_test(every_row_is_complete_and_found_by_its_name),
        cmocka_unit_test(only_a_variadic_port_repeats),
        cmocka_unit_test(a_missing_input_is_named),
        cmocka_unit_test(a_port_that_the_op_lacks_is_refused),
        cmocka_unit_test(a_wrong_type_is_quoted_beside_the_right_ones),
        cmocka_unit_test(attributes_are_checked_by_name_kind_and_presence),
        cmocka_unit_test(an_input_that_decides_a_shape_must_be_known),
        cmocka_unit_test(an_output_too_large_to_address_is_refused),
        cmocka_unit_test(an_empty_output_needs_no_scratch),
        cmocka_unit_test(flops_count_multiplies_and_adds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
