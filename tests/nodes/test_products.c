/* Gemm and MatMul. */
#include "nodes/harness.h"

TEST(gemm_transposes_either_operand)
{
    const char *product = "[2,2] 10 13 28 40";
    assert_gives("Gemm", INPUTS("[2,3] ..", "[3,2] .."), product);
    assert_gives("Gemm transA=1", INPUTS("[3,2] 0 3 1 4 2 5", "[3,2] .."), product);
    assert_gives("Gemm transB=1", INPUTS("[2,3] ..", "[2,3] 0 2 4 1 3 5"), product);
}

TEST(gemm_scales_and_broadcasts_its_addend)
{
    const char *a = "[2,1] 1 2";
    const char *b = "[1,2] 10 20";
    assert_gives("Gemm alpha=0.5 beta=2", INPUTS(a, b, "[] 1"), "[2,2] 7 12 12 22");
    assert_gives("Gemm", INPUTS(a, b, "[2] 1 2"), "[2,2] 11 22 21 42");
    assert_gives("Gemm", INPUTS(a, b, "[2,1] 1 2"), "[2,2] 11 21 22 42");
    assert_gives("Gemm", INPUTS(a, b, "[2,2] .."), "[2,2] 10 21 22 43");
    assert_gives("Gemm beta=0", INPUTS(a, b, "[] nan"), "[2,2] 10 20 20 40");
}

TEST(a_vector_operand_loses_its_axis)
{
    assert_gives("MatMul", INPUTS("[2] 1 10", "[2,3] .."), "[3] 30 41 52");
    assert_gives("MatMul", INPUTS("[2,1,2] ..", "[2] 1 10"), "[2,1] 10 32");
    assert_gives("MatMul", INPUTS("[2] 1 10", "[2,2,1] .."), "[2,1] 10 32");
    assert_gives("MatMul", INPUTS("[2] 1 2", "[2] 3 4"), "[] 11");
}

TEST(leading_axes_broadcast)
{
    assert_gives("MatMul", INPUTS("[2,1,1,2] 1 0 0 1", "[3,2,1] .."), "[2,3,1,1] 0 2 4 1 3 5");
}

TEST(an_empty_sum_is_zero)
{
    assert_gives("MatMul", INPUTS("[2,0]", "[0,2]"), "[2,2] 0 0 0 0");
    assert_gives("Gemm", INPUTS("[1,0]", "[0,2]", "[2] 3 4"), "[1,2] 3 4");
}

TEST(sums_are_exact_for_integers_and_double_for_floats)
{
    assert_gives("MatMul", INPUTS("int64 [2] 3000000001 1", "int64 [2] 3000000001 -2"),
                 "int64 [] 9000000005999999999");
    assert_gives("MatMul", INPUTS("int32 [1] 65536", "int32 [1] 65537"), "int32 [] 65536");
    assert_gives("Gemm alpha=-2 beta=3", INPUTS("int32 [1,1] 5", "int32 [1,1] 7", "int32 [] 1"),
                 "int32 [1,1] -67");
    assert_gives("MatMul", INPUTS("[3] 1e8 1 -1e8", "[3] 1 1 1"), "[] 1");
    assert_refuses("Gemm alpha=0.5", INPUTS("int32 [1,1]", "int32 [1,1]"), GR_UNSUPPORTED,
                   "attribute 'alpha' is 0.5");
}

TEST(shapes_that_do_not_fit_are_quoted)
{
    assert_invalid("MatMul", INPUTS("[2,3]", "[4,5]"),
                   "input 1 (B) is float32 [4, 5], but input 0 (A) is float32 [2, 3]; the inner "
                   "extents, 4 and 3, must match");
    assert_invalid("MatMul", INPUTS("[2,1,1]", "[3,1,1]"), "leading axes do not broadcast");
    assert_invalid("MatMul", INPUTS("[]", "[1]"), "its rank must be from 1 to 8");
    assert_invalid("Gemm", INPUTS("[1,2,3]", "[3,1]"), "its rank must be 2");
    assert_invalid(
        "Gemm", INPUTS("[1,3]", "[3,2]", "[4,2]"),
        "input 2 (C) is float32 [4, 2], but must broadcast to the product's shape, [1, 2]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemm_transposes_either_operand),
        cmocka_unit_test(gemm_scales_and_broadcasts_its_addend),
        cmocka_unit_test(a_vector_operand_loses_its_axis),
        cmocka_unit_test(leading_axes_broadcast),
        cmocka_unit_test(an_empty_sum_is_zero),
        cmocka_unit_test(sums_are_exact_for_integers_and_double_for_floats),
        cmocka_unit_test(shapes_that_do_not_fit_are_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
