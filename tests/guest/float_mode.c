/* The host's floating-point mode survives compiling and running, and changes no op's result. */
#include "support/graphs.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum {
    SIDE = 24,
    COUNT = SIDE * SIDE,
    TRAPS = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW,
};

typedef struct outcome {
    float outputs[2][COUNT];
    int rounding_in_function;
    int flags_from_running;
} outcome;

static gr_status note_rounding(gr_call *call)
{
    ((outcome *)gr_call_user(call))->rounding_in_function = fegetround();
    return GR_OK;
}

/* Tuned ops, a reference op that divides zero by zero, and constants that are folded. */
static gr_graph *build(outcome *found)
{
    uint64_t seed = 1;
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *x = add_source(root, "x", GR_INTS(SIDE, SIDE));
    gr_node *folded =
        add_op(root, NULL, "Exp", add_random(root, &seed, -1, 1, GR_INTS(SIDE, SIDE)));
    gr_node *product = add_op(root, NULL, "MatMul", x, folded);
    add_result(root, add_op(root, NULL, "Softmax", product), "scores");
    gr_node *quotient = add_op(root, NULL, "Div", add_op(root, NULL, "Relu", product),
                               add_op(root, NULL, "Relu", x));
    gr_set_hint(quotient, "reference");
    add_result(root, quotient, "quotient");
    gr_create_function_node(root, "observer",
                            &(gr_function){sizeof(gr_function), "note", note_rounding, found});
    return graph;
}

/* With workers too, which inherit the mode. It is still set on return. */
static void compute(outcome *found, int threads, int rounding, int traps)
{
    gr_graph *graph = build(found);
    gr_tensor *x = random_tensor(&(uint64_t){2}, GR_INTS(SIDE, SIDE));
    require(fesetround(rounding) == 0 && feclearexcept(FE_ALL_EXCEPT) == 0);
    if (feenableexcept(traps) < 0)
        skip();
    fixture running = fixture_start(graph, threads, NULL);
    feclearexcept(FE_ALL_EXCEPT);
    fixture_run(&running, x, 1);
    found->flags_from_running = fetestexcept(FE_ALL_EXCEPT);
    for (int i = 0; i < 2; i++)
        memcpy(found->outputs[i], fixture_output(&running, i).data, sizeof found->outputs[i]);
    fixture_stop(&running);
    gr_tensor_destroy(x);
    gr_graph_destroy(graph);
}

static int restore_mode(void **state)
{
    (void)state;
    return fesetenv(FE_DFL_ENV);
}

/* By arithmetic, since on x86-64 fegetround reads only the x87 unit's mode. */
static void assert_rounds_up_and_keeps_denormals(void)
{
    volatile float least = FLT_MIN;
    volatile float half = least / 2;
    assert_true(1 + least > 1);
    assert_true(half * 2 == least);
}

TEST(the_rounding_mode_is_kept_and_only_functions_see_it)
{
    outcome expected;
    compute(&expected, 0, FE_TONEAREST, 0);
    for (int threads = 0; threads <= 2; threads++) {
        outcome found;
        compute(&found, threads, FE_UPWARD, 0);
        require(fegetround() == FE_UPWARD && found.rounding_in_function == FE_UPWARD);
        assert_rounds_up_and_keeps_denormals();
        assert_memory_equal(found.outputs, expected.outputs, sizeof found.outputs);
        restore_mode(NULL);
    }
}

TEST(ops_raise_no_flag_and_spring_no_trap)
{
    for (int threads = 0; threads <= 2; threads++) {
        outcome found;
        compute(&found, threads, FE_TONEAREST, TRAPS);
        assert_int_equal(fegetexcept(), TRAPS);
        restore_mode(NULL);
        assert_int_equal(found.flags_from_running, 0);
        int not_numbers = 0;
        for (int i = 0; i < COUNT; i++)
            not_numbers += isnan(found.outputs[1][i]) != 0;
        assert_true(not_numbers > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_rounding_mode_is_kept_and_only_functions_see_it,
                                  restore_mode),
        cmocka_unit_test_teardown(ops_raise_no_flag_and_spring_no_trap, restore_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
