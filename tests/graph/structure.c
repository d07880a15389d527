/* Nesting, names, and the message for each way in which a graph can be malformed. */
#include "support/graphs.h"

static gr_graph *graph;
static gr_node *root;

/* A new graph with a source "x" of four floats. */
static gr_node *start(void)
{
    graph = gr_graph_create();
    root = gr_root(graph);
    return add_source(root, "x", GR_INTS(4));
}

static gr_node *add_negating_child(gr_node *parent, const char *name)
{
    gr_node *child = gr_create_internal_node(parent, name);
    add_result(child, add_op(child, "minus", "Neg", add_source(child, "in", GR_INTS(4))), "out");
    return child;
}

static const float x[] = {1, -2, 3, -4};

static void assert_outputs(const gr_compile_options *options, int output, const float *expected)
{
    fixture running = fixture_start(graph, 0, options);
    gr_tensor input = gr_tensor_wrap(x, GR_FLOAT32, GR_INTS(4));
    fixture_run(&running, &input, 1);
    assert_floats_near(fixture_output(&running, output).data, expected, 4, 0);
    fixture_stop(&running);
}

TEST(a_cycle_is_listed_with_its_ports)
{
    gr_node *source = start();
    gr_node *a = add_op(root, "a", "Add", source);
    gr_node *c = add_op(root, "c", "Relu", add_op(root, "b", "Relu", a));
    gr_create_edge(c, a, GR_ALL_TO_ALL, 0, 1);
    assert_refused(graph, NULL, GR_INVALID,
                   "there is a cycle: 'a' -> 'b' (input 0) -> 'c' (input 0) -> 'a' (input 1)");
}

TEST(a_node_that_feeds_itself_is_a_cycle)
{
    start();
    gr_node *inner = gr_create_internal_node(root, "inner");
    gr_node *a = gr_create_node(inner, "a", "Relu");
    gr_create_edge(a, a, GR_ALL_TO_ALL, 0, 0);
    assert_refused(graph, NULL, GR_INVALID, "node 'inner': there is a cycle: 'a' -> 'a' (input 0)");
}

TEST(a_required_port_must_be_connected)
{
    gr_node *source = start();
    add_op(root, "conv", "Conv", source);
    assert_refused(graph, NULL, GR_INVALID, "node 'conv' (Conv): input 1 (W) is not connected");

    start();
    add_negating_child(root, "child");
    assert_refused(graph, NULL, GR_INVALID, "node 'child': input 0 (in) is not connected");

    start();
    gr_add_output(root, "y");
    assert_refused(graph, NULL, GR_INVALID, "the graph: output 0 (y) is not connected");
}

TEST(a_port_cannot_be_fed_twice)
{
    gr_node *source = start();
    gr_node *a = add_op(root, "a", "Relu", source);
    gr_bind_input(add_op(root, "b", "Relu", a), 0, 0);
    assert_refused(graph, NULL, GR_INVALID,
                   "node 'b' (Relu): input 0 is fed twice, by 'a' and by 'x'");

    source = start();
    add_result(root, source, "y");
    gr_bind_output(add_op(root, "a", "Relu", source), 0, 0);
    assert_refused(graph, NULL, GR_INVALID, "output 0 (y) is fed twice, by 'x' and by 'a'");
}

TEST(an_edge_joins_only_siblings)
{
    gr_node *source = start();
    add_op(gr_create_internal_node(root, "inner"), "a", "Relu", source);
    assert_refused(graph, NULL, GR_INVALID,
                   "node 'inner/a' (Relu): input 0 cannot take an edge from output 0 of 'x', which "
                   "is not its sibling");

    gr_graph *other = gr_graph_create();
    start();
    add_op(root, "a", "Relu", add_source(gr_root(other), "far", GR_INTS(4)));
    gr_graph_destroy(other);
    assert_refused(graph, NULL, GR_INVALID, "not its sibling");
}

TEST(a_declared_port_checks_type_and_shape)
{
    start();
    gr_node *child = add_negating_child(root, "child");
    gr_create_edge(add_source(root, "wide", GR_INTS(5)), child, GR_ALL_TO_ALL, 0, 0);
    assert_refused(graph, NULL, GR_INVALID,
                   "node 'child': input 0 (in) is declared as float32 [4], but gets float32 [5]");

    start();
    child = add_negating_child(root, "child");
    gr_create_edge(add_ints(root, GR_INTS(1, 2, 3, 4)), child, GR_ALL_TO_ALL, 0, 0);
    assert_refused(graph, NULL, GR_INVALID, "but gets int64 [4]");
}

TEST(an_op_checks_types_and_shapes)
{
    gr_node *source = start();
    add_op(root, "sum", "Add", source, add_ints(root, GR_INTS(1)));
    assert_refused(graph, NULL, GR_INVALID, "node 'sum' (Add): input 1 (B)");

    source = start();
    add_op(root, "sum", "Add", source, add_source(root, "wide", GR_INTS(5)));
    assert_refused(graph, NULL, GR_INVALID, "[5]");
}

TEST(an_unknown_op_or_attribute_gets_the_nearest_name)
{
    gr_node *source = start();
    add_op(root, "a", "Sofmax", source);
    assert_refused(graph, NULL, GR_UNSUPPORTED, "did you mean 'Softmax'?");

    source = start();
    gr_set_int(add_op(root, "a", "Softmax", source), "axes", 0);
    assert_refused(graph, NULL, GR_INVALID, "did you mean 'axis'?");
}

TEST(all_missing_ops_are_listed_at_once_wherever_they_are)
{
    gr_node *source = start();
    add_op(root, "a", "Det", add_op(root, "b", "Det", source));
    gr_create_node(gr_branch(gr_create_if_node(root, NULL), true), "c", "com.example.Blur");
    assert_refused(graph, NULL, GR_UNSUPPORTED,
                   "2 ops are not supported, though C functions can supply them: Det (node 'b'), "
                   "com.example.Blur (node 'c')");
}

TEST(the_first_mistake_is_the_one_reported)
{
    gr_node *source = start();
    gr_bind_input(source, 7, 0);
    gr_node *after = gr_create_node(root, "after", "Relu");
    assert_null(after);
    gr_set_ints(after, "pads", GR_INTS(1));
    gr_create_edge(source, after, GR_ALL_TO_ALL, 0, 0);
    gr_bind_output(after, 0, gr_add_output(root, "y"));
    assert_refused(graph, NULL, GR_INVALID, "the graph: it has no input 7");
}

TEST(nesting_has_a_limit)
{
    start();
    gr_node *node = root;
    for (int depth = 0; depth < 100000; depth++)
        node = gr_create_internal_node(node, "deeper");
    assert_refused(graph, NULL, GR_OVER_LIMIT, "nested over 128 deep");
}

TEST(values_pass_through_nested_ports_in_any_declared_order)
{
    gr_node *source = start();
    gr_node *last = gr_create_node(root, "last", "Relu");
    gr_node *outer = gr_create_internal_node(root, "outer");
    gr_node *inner = add_negating_child(outer, "inner");
    gr_bind_input(inner, gr_add_input(outer, "any", GR_NO_TYPE, NULL, GR_ANY), 0);
    add_result(outer, inner, "out");
    gr_create_edge(source, outer, GR_ALL_TO_ALL, 0, 0);
    gr_create_edge(outer, last, GR_ONE_TO_ONE, 0, 0);
    add_result(root, last, "y");
    assert_outputs(NULL, 0, (float[]){0, 2, 0, 4});

    const char *names[] = {"outer/inner/minus", "outer/inner:out", "outer:0"};
    gr_compile_options options = {.size = sizeof options, .keep = names, .keep_count = 3};
    for (int output = 1; output <= 3; output++)
        assert_outputs(&options, output, (float[]){-1, 2, -3, 4});
    names[1] = "outer/inner/minsu";
    assert_refused(graph, &options, GR_INVALID,
                   "no value named 'outer/inner/minsu'; did you mean 'outer/inner/minus'?");
}

TEST(an_unconnected_input_of_a_child_takes_its_default)
{
    start();
    gr_node *child = add_negating_child(root, "child");
    gr_tensor fallback = gr_tensor_wrap((float[]){5, 6, 7, 8}, GR_FLOAT32, GR_INTS(4));
    gr_set_default(child, 0, &fallback);
    add_result(root, child, "y");
    assert_outputs(NULL, 0, (float[]){-5, -6, -7, -8});
    gr_graph_destroy(graph);
}

TEST(a_values_own_name_wins_over_a_nodes_and_a_tie_is_refused)
{
    gr_node *source = start();
    add_op(root, "twin", "Relu", source);
    gr_name_output(add_op(root, "other", "Neg", source), 0, "twin");
    gr_compile_options options = {
        .size = sizeof options, .keep = (const char *[]){"twin"}, .keep_count = 1};
    assert_outputs(&options, 0, (float[]){-1, 2, -3, 4});
    gr_name_output(add_op(root, NULL, "Abs", source), 0, "twin");
    assert_refused(graph, &options, GR_INVALID, "several values are named 'twin'");
}

TEST(a_long_chain_needs_no_deep_stack)
{
    gr_node *source = start();
    gr_node *next = gr_create_node(root, NULL, "Neg");
    add_result(root, next, "y");
    for (int i = 1; i < 100001; i++) {
        gr_node *before = gr_create_node(root, NULL, "Neg");
        gr_create_edge(before, next, GR_ALL_TO_ALL, 0, 0);
        next = before;
    }
    gr_create_edge(source, next, GR_ALL_TO_ALL, 0, 0);
    assert_outputs(NULL, 0, (float[]){-1, 2, -3, 4});
    gr_graph_destroy(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cycle_is_listed_with_its_ports),
        cmocka_unit_test(a_node_that_feeds_itself_is_a_cycle),
        cmocka_unit_test(a_required_port_must_be_connected),
        cmocka_unit_test(a_port_cannot_be_fed_twice),
        cmocka_unit_test(an_edge_joins_only_siblings),
        cmocka_unit_test(a_declared_port_checks_type_and_shape),
        cmocka_unit_test(an_op_checks_types_and_shapes),
        cmocka_unit_test(an_unknown_op_or_attribute_gets_the_nearest_name),
        cmocka_unit_test(all_missing_ops_are_listed_at_once_wherever_they_are),
        cmocka_unit_test(the_first_mistake_is_the_one_reported),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(values_pass_through_nested_ports_in_any_declared_order),
        cmocka_unit_test(an_unconnected_input_of_a_child_takes_its_default),
        cmocka_unit_test(a_values_own_name_wins_over_a_nodes_and_a_tie_is_refused),
        cmocka_unit_test(a_long_chain_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
