/* The `cpu` back end against the reference, on the common ops. */
#include "backends/common_ops.h"

#include "backends/backend.h"

static void matches_the_reference(void **state)
{
    const sketch_kind *kind = *state;
    check_sketches(kind->draw, kind->count, kind->tolerance);
}

TEST(an_unknown_instruction_set_is_refused_with_the_known_ones)
{
    gri_instruction_set set;
    gr_error error;
    assert_fails(gri_choose_instruction_set("mmx", &set, &error), error, GR_INVALID, "portable");
}

int main(void)
{
    struct CMUnitTest tests[1 + COMMON_OP_KINDS] = {
        cmocka_unit_test(an_unknown_instruction_set_is_refused_with_the_known_ones),
    };
    for (size_t i = 0; i < COMMON_OP_KINDS; i++)
        tests[1 + i] = (struct CMUnitTest){common_ops[i].test_name, matches_the_reference,
                                           .initial_state = (void *)&common_ops[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
