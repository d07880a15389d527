/* Einsum. */
#include "nodes/harness.h"

TEST(labels_that_the_output_lacks_are_summed)
{
    assert_gives("Einsum equation='ij, jk -> ki'", INPUTS("[2,2] 1 2 3 4", "[2,2] 5 6 7 8"),
                 "[2,2] 19 43 22 50");
    assert_gives("Einsum equation=ij->j", INPUTS("[2,3] .."), "[3] 3 5 7");
    assert_gives("Einsum equation=',i->i'", INPUTS("[] 2", "[2] 3 4"), "[2] 6 8");
    assert_gives("Einsum equation=ij,j", INPUTS("[2,0]", "[0]"), "[2] 0 0");
}

TEST(an_implicit_output_has_the_lone_letters_in_order)
{
    assert_gives("Einsum equation=ba", INPUTS("[2,3] .."), "[3,2] 0 3 1 4 2 5");
    assert_gives("Einsum equation=aB", INPUTS("[1,2] .."), "[2,1] ..");
    assert_gives("Einsum equation=i...", INPUTS("[2,3] .."), "[3,2] 0 3 1 4 2 5");
}

TEST(a_repeated_label_takes_the_diagonal)
{
    assert_gives("Einsum equation='...ii->...i'", INPUTS("[2,2,2] .."), "[2,2] 0 3 4 7");
    assert_gives("Einsum equation=ii", INPUTS("[3,3] .."), "[] 12");
}

TEST(ellipses_and_extents_of_one_broadcast)
{
    assert_gives("Einsum equation='...i,...i'", INPUTS("[2,1,2] ..", "[2,2] 1 1 1 10"),
                 "[2,2] 1 10 5 32");
    assert_gives("Einsum equation=i,i", INPUTS("[1] 2", "[3] 1 2 3"), "[] 12");
}

TEST(a_chain_keeps_its_partial_products_exact)
{
    const char *step = "int64 [2,2] 1 1 1 0";
    assert_gives("Einsum equation=ab,bc,cd,de,ef", INPUTS(step, step, step, step, step),
                 "int64 [2,2] 8 5 5 3");
    assert_gives("Einsum equation=i,i,i",
                 INPUTS("int64 [1] 9007199254740993", "int64 [1] -1", "int64 [1] 1"),
                 "int64 [] -9007199254740993");
    assert_gives("Einsum equation=i,i,i",
                 INPUTS("float16 [1] 1024", "float16 [1] 1024", "float16 [1] 0.03125"),
                 "float16 [] 32768");
}

TEST(a_bad_equation_is_quoted)
{
    assert_invalid("Einsum equation=i", INPUTS("[2,2]"),
                   "is 'i', but input 0 (Inputs) is float32 [2, 2]");
    assert_invalid("Einsum equation=i", INPUTS("[2]", "[2]"), "no term for input 1");
    assert_invalid("Einsum equation=i,j", INPUTS("[2]"), "should end before ',j'");
    assert_invalid("Einsum equation=i,i", INPUTS("[2]", "[3]"), "axis 0 must then be 2");
    assert_invalid("Einsum equation=ii", INPUTS("[1,2]"), "axis 1 must then be 1");
    assert_invalid("Einsum equation=i->j", INPUTS("[2]"), "no input has the output's 'j'");
    assert_invalid("Einsum equation=i->ii", INPUTS("[2]"), "'i' only once");
    assert_invalid("Einsum equation='......'", INPUTS("[2]"), "only one ellipsis");
    assert_refuses("Einsum equation=abcde,fghi", INPUTS("[1,1,1,1,1]", "[1,1,1,1]"), GR_OVER_LIMIT,
                   "rank, 9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_that_the_output_lacks_are_summed),
        cmocka_unit_test(an_implicit_output_has_the_lone_letters_in_order),
        cmocka_unit_test(a_repeated_label_takes_the_diagonal),
        cmocka_unit_test(ellipses_and_extents_of_one_broadcast),
        cmocka_unit_test(a_chain_keeps_its_partial_products_exact),
        cmocka_unit_test(a_bad_equation_is_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
