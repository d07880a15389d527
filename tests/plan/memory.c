/* The arena: small, and safe in every order that the dependencies allow. */
#include "support/graphs.h"

#include "plan/plan.h"

#include <string.h>

enum {
    MAX_STEPS = 400
};

static size_t arena_of_chain(const char *op, int length)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *last = add_source(root, "x", GR_INTS(32, 32));
    for (int i = 0; i < length; i++)
        last = add_op(root, NULL, op, last);
    add_result(root, last, "y");
    fixture running = fixture_start(graph, 0, NULL);
    size_t bytes = running.report->arena_bytes;
    fixture_stop(&running);
    gr_graph_destroy(graph);
    return bytes;
}

TEST(elementwise_ops_run_in_place_and_others_take_turns_in_two_buffers)
{
    assert_int_equal(arena_of_chain("Tanh", 5000), 4096);
    assert_int_equal(arena_of_chain("Transpose", 5000), 8192);
}

static gr_node *add_random_node(gr_node *root, uint64_t *seed, gr_node *a, gr_node *b)
{
    switch (random_between(seed, 0, 7)) {
    case 0:
        return add_op(root, NULL, "Tanh", a);
    case 1:
        return add_op(root, NULL, "Identity", a);
    case 2:
        return add_op(root, NULL, "Softmax", a);
    case 3:
        return add_op(root, NULL, "Max", a, add_op(root, NULL, "GlobalAveragePool", b));
    case 4: {
        gr_node *both = add_op(root, NULL, "Concat", a, b);
        gr_set_int(both, "axis", 1);
        return add_op(root, NULL, "Conv", both,
                      add_random(root, seed, -0.3F, 0.3F, GR_INTS(5, 10, 1, 1)));
    }
    case 5: {
        gr_node *conv =
            add_op(root, NULL, "Conv", a, add_random(root, seed, -0.2F, 0.2F, GR_INTS(5, 5, 3, 3)));
        gr_set_ints(conv, "pads", GR_INTS(1, 1, 1, 1));
        return add_op(root, NULL, "Add", conv, b);
    }
    default:
        return add_op(root, NULL, "Tanh", add_op(root, NULL, "Sub", a, b));
    }
}

static gr_graph *random_branching_graph(uint64_t *seed)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *nodes[60] = {add_source(root, "x", GR_INTS(1, 5, 9, 7))};
    int count = random_between(seed, 2, 60);
    for (int i = 1; i < count; i++) {
        gr_node *a = nodes[random_between(seed, i > 4 ? i - 4 : 0, i - 1)];
        gr_node *b = nodes[random_between(seed, i > 9 ? i - 9 : 0, i - 1)];
        nodes[i] = add_random_node(root, seed, a, b);
        if (random_between(seed, 0, 9) == 0)
            gr_set_hint(nodes[i], "reference");
        if (i == count - 1 || random_between(seed, 0, 7) == 0)
            add_result(root, nodes[i], "y");
    }
    return graph;
}

static bool overlap(const gri_operand *a, const gri_operand *b)
{
    return a && b && a->storage == GRI_IN_ARENA && b->storage == GRI_IN_ARENA &&
           a->place < b->place + gr_tensor_bytes(&b->tensor) &&
           b->place < a->place + gr_tensor_bytes(&a->tensor);
}

static size_t end_of_ports(const gr_plan *plan, size_t step)
{
    return step + 1 < plan->report.step_count ? plan->steps[step + 1].first_port
                                              : plan->ports.count;
}

static bool writes_what_other_uses(const gr_plan *plan, size_t writer, size_t other)
{
    const gri_plan_step *step = &plan->steps[writer];
    for (size_t i = step->first_port + step->input_count; i < end_of_ports(plan, writer); i++)
        for (size_t k = plan->steps[other].first_port; k < end_of_ports(plan, other); k++)
            if (overlap(plan->ports.items[i], plan->ports.items[k]))
                return true;
    return false;
}

/* Pairs of steps that assert_no_race has found able to run at once. */
static size_t unordered;

static void assert_no_race(const gr_plan *plan)
{
    static bool follows[MAX_STEPS][MAX_STEPS];
    memset(follows, 0, sizeof follows);
    require(plan->report.step_count <= MAX_STEPS);
    for (size_t step = 0; step < plan->report.step_count; step++) {
        const gri_step_report *report = &plan->report.steps[step];
        for (size_t i = 0; i < report->after_count; i++)
            for (size_t earlier = 0; earlier < step; earlier++)
                follows[step][earlier] |=
                    earlier == report->after[i] || follows[report->after[i]][earlier];
        for (size_t earlier = 0; earlier < step; earlier++) {
            if (follows[step][earlier])
                continue;
            unordered++;
            assert_false(writes_what_other_uses(plan, step, earlier));
            assert_false(writes_what_other_uses(plan, earlier, step));
        }
    }
}

/* Each Abs reads only the input, so all hundred could run at once, in a megabyte each. */
static size_t arena_of_unrolled_loop(const char *hint)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *x = add_source(root, "x", GR_INTS(1 << 18));
    gr_node *sum = x;
    for (int i = 0; i < 100; i++)
        sum = add_op(root, NULL, "Add", sum, add_op(root, NULL, "Abs", x));
    add_result(root, sum, "y");
    gr_set_hint(root, hint);
    fixture running = fixture_start(graph, 3, NULL);
    size_t bytes = running.report->arena_bytes;
    assert_no_race(running.plan);
    gr_tensor *input = random_tensor(&(uint64_t){1}, GR_INTS(1 << 18));
    ((float *)input->data)[7] = -2;
    fixture_run(&running, input, 1);
    assert_true(((float *)fixture_output(&running, 0).data)[7] == 198);
    gr_tensor_destroy(input);
    fixture_stop(&running);
    gr_graph_destroy(graph);
    return bytes;
}

/* Steps of one tile keep enough bytes for every thread to run one. */
TEST(an_unrolled_loop_gains_edges_and_not_bytes)
{
    assert_in_range(arena_of_unrolled_loop("reference"), 4 << 20, 12 << 20);
}

TEST(steps_that_each_fill_the_threads_take_turns_to_save_bytes)
{
    assert_int_equal(arena_of_unrolled_loop("cpu"), 2 << 20);
}

TEST(branches_that_may_run_at_once_share_no_bytes_and_give_the_reference_result)
{
    uint64_t seed = 5;
    unordered = 0;
    for (int round = 0; round < affordable(120); round++) {
        gr_graph *graph = random_branching_graph(&seed);
        gr_tensor *input = random_tensor(&seed, GR_INTS(1, 5, 9, 7));
        assert_matches_reference(graph, input, assert_no_race);
        gr_tensor_destroy(input);
        gr_graph_destroy(graph);
    }
    assert_true(unordered > (size_t)affordable(1000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementwise_ops_run_in_place_and_others_take_turns_in_two_buffers),
        cmocka_unit_test(an_unrolled_loop_gains_edges_and_not_bytes),
        cmocka_unit_test(steps_that_each_fill_the_threads_take_turns_to_save_bytes),
        cmocka_unit_test(
            branches_that_may_run_at_once_share_no_bytes_and_give_the_reference_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
