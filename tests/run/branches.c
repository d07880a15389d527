/* If nodes. */
#include "support/graphs.h"

#include <string.h>

static gr_graph *graph;
static gr_node *root;
static gr_node *choice;
static gr_node *x;
static gr_error error;

/* Inputs x, of [2, 3], and a condition unless one is given. The If's input 1 is not connected. */
static void start(const bool *condition)
{
    graph = gr_graph_create();
    root = gr_root(graph);
    x = add_source(root, "x", GR_INTS(2, 3));
    choice = gr_create_if_node(root, "choice");
    gr_tensor known = gr_tensor_wrap(condition, GR_BOOL, NULL, 0);
    if (condition)
        gr_create_edge(add_op(root, NULL, "Identity", gr_create_constant_node(root, NULL, &known)),
                       choice, GR_ALL_TO_ALL, 0, 0);
    else
        gr_bind_input(choice, gr_add_input(root, "condition", GR_BOOL, NULL, 0), 0);
}

static void set_branch(bool condition, const char *op)
{
    gr_node *branch = gr_branch(choice, condition);
    add_result(branch, add_op(branch, "op", op, add_source(branch, "in", NULL, GR_ANY)), "out");
}

/* Cannot be compiled for [2, 3]. */
static void set_unsuitable_branch(bool condition)
{
    gr_node *branch = gr_branch(choice, condition);
    add_result(branch,
               add_op(branch, "op", "Squeeze", add_source(branch, "in", NULL, GR_ANY),
                      add_ints(branch, GR_INTS(0))),
               "out");
}

static fixture compile(gr_node *argument, gr_node *result)
{
    gr_create_edge(argument, choice, GR_ALL_TO_ALL, 0, 1);
    add_result(root, result, "y");
    fixture running = fixture_start(graph, 2, NULL);
    gr_graph_destroy(graph);
    return running;
}

static gr_status try_with(const fixture *running, bool condition)
{
    gr_tensor inputs[] = {gr_tensor_wrap((float[]){1, -2, 3, -4, 5, -6}, GR_FLOAT32, GR_INTS(2, 3)),
                          gr_tensor_wrap(&condition, GR_BOOL, NULL, 0)};
    assert_ok(
        gr_launch(running->run, inputs, (size_t)gr_plan_input_count(running->plan), NULL, &error),
        error);
    return gr_wait(running->run, &error);
}

static void assert_gives(const fixture *running, bool condition, const float *expected,
                         size_t count)
{
    assert_ok(try_with(running, condition), error);
    gr_tensor output = fixture_output(running, 0);
    assert_int_equal(gr_tensor_count(&output), count);
    assert_floats_near(output.data, expected, count, 0);
}

TEST(each_run_takes_its_own_branch_and_like_shapes_stay_static)
{
    start(NULL);
    set_branch(true, "Relu");
    set_branch(false, "Abs");
    fixture running = compile(x, add_op(root, NULL, "Neg", choice));
    assert_int_equal(count_kernels(&running, "reference"), 0);
    assert_gives(&running, true, (float[]){-1, 0, -3, 0, -5, 0}, 6);
    assert_gives(&running, false, (float[]){-1, -2, -3, -4, -5, -6}, 6);
    fixture_stop(&running);
}

TEST(branches_of_unlike_shapes_give_a_dynamic_value_which_another_if_can_take)
{
    start(NULL);
    set_branch(true, "ReduceMax");
    set_branch(false, "Abs");
    gr_node *first = choice;
    gr_create_edge(x, first, GR_ALL_TO_ALL, 0, 1);
    choice = gr_create_if_node(root, "second");
    gr_bind_input(choice, 1, 0);
    set_branch(true, "Neg");
    set_branch(false, "Identity");
    fixture running = compile(first, choice);
    assert_gives(&running, true, (float[]){-5}, 1);
    assert_gives(&running, false, (float[]){1, 2, 3, 4, 5, 6}, 6);
    fixture_stop(&running);
}

TEST(a_constant_condition_compiles_one_branch_whose_constants_can_decide_shapes)
{
    start(&(bool){true});
    set_branch(true, "Shape");
    set_unsuitable_branch(false);
    fixture running =
        compile(add_op(root, NULL, "Transpose", x), add_op(root, NULL, "Reshape", x, choice));
    gr_port port = {.size = sizeof port};
    require(gr_plan_output(running.plan, 0, &port));
    assert_true(port.tensor.rank == 2 && port.tensor.shape[0] == 3);
    assert_null(gr_plan_warning(running.plan, 0));
    assert_gives(&running, true, (float[]){1, -2, 3, -4, 5, -6}, 6);
    fixture_stop(&running);
}

TEST(a_branch_that_does_not_suit_the_shapes_fails_only_the_runs_that_take_it)
{
    start(NULL);
    set_unsuitable_branch(true);
    set_branch(false, "Relu");
    fixture running = compile(x, choice);
    assert_non_null(strstr(gr_plan_warning(running.plan, 0), "the branch 'then' cannot be taken"));
    assert_fails(try_with(&running, true), error, GR_INVALID, "node 'choice/then/op' (Squeeze)");
    assert_gives(&running, false, (float[]){1, 0, 3, 0, 5, 0}, 6);
    fixture_stop(&running);
}

TEST(a_malformed_if_is_refused)
{
    start(NULL);
    set_branch(true, "Relu");
    set_branch(false, "Relu");
    assert_refused(graph, NULL, GR_INVALID, "node 'choice': input 1 is not connected");

    start(NULL);
    set_branch(true, "Relu");
    gr_create_edge(x, choice, GR_ALL_TO_ALL, 0, 1);
    add_result(root, choice, "y");
    assert_refused(graph, NULL, GR_INVALID, "its branch 'else' has only 0");

    start(NULL);
    set_branch(true, "Relu");
    set_branch(false, "Shape");
    gr_create_edge(x, choice, GR_ALL_TO_ALL, 0, 1);
    add_result(root, choice, "y");
    assert_refused(graph, NULL, GR_INVALID,
                   "output 0 is float32 in one branch and int64 in the other");

    start(NULL);
    gr_create_edge(x, gr_create_if_node(root, "other"), GR_ALL_TO_ALL, 0, 0);
    assert_refused(graph, NULL, GR_INVALID,
                   "input 0 (the condition) must be one bool, not float32 [2, 3]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_run_takes_its_own_branch_and_like_shapes_stay_static),
        cmocka_unit_test(branches_of_unlike_shapes_give_a_dynamic_value_which_another_if_can_take),
        cmocka_unit_test(
            a_constant_condition_compiles_one_branch_whose_constants_can_decide_shapes),
        cmocka_unit_test(a_branch_that_does_not_suit_the_shapes_fails_only_the_runs_that_take_it),
        cmocka_unit_test(a_malformed_if_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
