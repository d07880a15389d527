/* Each feature of a graph, beside nodes on the back end. Those nodes are MatMul, Add and Relu,
 * which most back ends have. */
#include "conformance/subject.h"
#include "support/functions.h"

#include <string.h>

static gr_graph *graph;
static gr_node *root;
static gr_node *x;
static uint64_t seed;

/* Input 0 is x, of [4, 6]. Any input 1 is a bool that alternates. */
static void start(void)
{
    seed = 1;
    graph = gr_graph_create();
    root = gr_root(graph);
    x = add_source(root, "x", GR_INTS(4, 6));
}

static gr_node *layer(gr_node *parent, gr_node *input)
{
    gr_node *weights = add_random(parent, &seed, -1, 1, GR_INTS(6, 6));
    return add_op(parent, NULL, "Relu", add_op(parent, NULL, "MatMul", input, weights));
}

static gr_node *reshape(gr_node *input, const int64_t *shape, int rank)
{
    return add_op(root, NULL, "Reshape", input, add_ints(root, shape, rank));
}

static gr_node *output_of(gr_node *node, int port)
{
    gr_node *view = gr_create_node(root, NULL, "Identity");
    gr_create_edge(node, view, GR_ALL_TO_ALL, port, 0);
    return view;
}

/* The input is made anew for each run, since an in-out port may write it. */
static void run_frame(const fixture *running, int frame)
{
    gr_tensor *input = random_tensor(&(uint64_t){(uint64_t)frame}, GR_INTS(4, 6));
    bool condition = frame % 2;
    gr_tensor inputs[] = {*input, gr_tensor_wrap(&condition, GR_BOOL, NULL, 0)};
    fixture_run(running, inputs, (size_t)gr_plan_input_count(running->plan));
    gr_tensor_destroy(input);
}

static void assert_agrees(void)
{
    for (int threads = 0; threads <= 3; threads += 3) {
        fixture expected = start_with_hint(graph, 0, "reference");
        fixture actual = start_with_hint(graph, threads, candidate->hint);
        for (int frame = 0; frame < 4; frame++) {
            run_frame(&expected, frame);
            run_frame(&actual, frame);
            assert_same_outputs(&actual, &expected, 1e-5);
        }
        fixture_stop(&actual);
        fixture_stop(&expected);
    }
    gr_graph_destroy(graph);
}

TEST(views_may_come_before_between_and_after_its_nodes)
{
    start();
    gr_node *first = layer(root, reshape(x, GR_INTS(2, 2, 6)));
    gr_node *flat = reshape(first, GR_INTS(4, 6));
    gr_node *second = layer(root, flat);
    add_result(root, reshape(second, GR_INTS(24)), "flat");
    add_result(root, reshape(first, GR_INTS(3, 8)), "early");
    gr_node *plain = add_op(root, NULL, "Neg", reshape(flat, GR_INTS(6, 4)));
    gr_set_hint(plain, "cpu");
    add_result(root, plain, "plain");
    assert_agrees();
}

TEST(an_output_may_be_a_constant_an_input_or_another_output)
{
    start();
    gr_node *constant = add_random(root, &seed, -1, 1, GR_INTS(4, 6));
    gr_node *sum = add_op(root, NULL, "Add", x, constant);
    add_result(root, sum, "sum");
    add_result(root, sum, "again");
    add_result(root, constant, "constant");
    add_result(root, layer(root, constant), "folded");
    add_result(root, x, "input");
    add_result(root, layer(root, sum), "later");
    assert_agrees();
}

TEST(a_value_may_feed_a_node_twice_and_many_nodes)
{
    start();
    gr_node *shared = layer(root, add_op(root, NULL, "Add", x, x));
    gr_node *sum = add_op(root, NULL, "Add", shared, shared);
    for (int i = 0; i < 5; i++)
        sum = add_op(root, NULL, "Add", layer(root, shared), sum);
    add_result(root, sum, "y");
    assert_agrees();
}

TEST(an_op_may_have_several_outputs_and_some_that_nothing_reads)
{
    start();
    gr_node *parts = add_op(root, NULL, "Split", layer(root, x), add_ints(root, GR_INTS(1, 2, 1)));
    add_result(root, add_op(root, NULL, "Add", parts, output_of(parts, 2)), "sum");
    gr_node *best =
        add_op(root, NULL, "TopK", add_op(root, NULL, "Add", x, x), add_ints(root, GR_INTS(2)));
    add_result(root, output_of(best, 1), "places");
    assert_agrees();
}

TEST(tensors_may_be_empty)
{
    start();
    gr_node *none = add_op(root, NULL, "Slice", layer(root, x), add_ints(root, GR_INTS(0)),
                           add_ints(root, GR_INTS(0)));
    gr_node *still_none = layer(root, none);
    add_result(root, still_none, "none");
    gr_node *joined = add_op(root, NULL, "Concat", still_none, x);
    gr_set_int(joined, "axis", 0);
    add_result(root, layer(root, joined), "joined");
    gr_node *zeros = add_op(root, NULL, "MatMul", add_op(root, NULL, "Transpose", none), none);
    add_result(root, add_op(root, NULL, "Relu", zeros), "zeros");
    assert_agrees();
}

TEST(only_the_shape_of_a_value_may_be_read)
{
    start();
    gr_node *made = layer(root, x);
    gr_node *shape = add_op(root, NULL, "Shape", made);
    add_result(root, add_op(root, NULL, "Reshape", layer(root, made), shape), "y");
    add_result(root, add_op(root, NULL, "CastLike", x, made), "cast");
    assert_agrees();
}

TEST(its_nodes_may_be_before_inside_and_after_a_map)
{
    start();
    gr_node *map = gr_make_map(gr_create_internal_node(root, "each"));
    gr_node *row = add_source(map, "row", GR_INTS(1, 6));
    gr_node *whole = add_source(map, "whole", GR_INTS(6, 6));
    gr_set_whole(map, 1);
    add_result(map, layer(map, add_op(map, NULL, "MatMul", row, whole)), "result");
    gr_node *before = layer(root, x);
    gr_create_edge(before, map, GR_ALL_TO_ALL, 0, 0);
    gr_create_edge(add_op(root, NULL, "MatMul", add_op(root, NULL, "Transpose", x), before), map,
                   GR_ALL_TO_ALL, 0, 1);
    add_result(root, layer(root, map), "y");
    assert_agrees();
}

TEST(its_nodes_may_be_before_inside_and_after_an_if)
{
    start();
    gr_node *choice = gr_create_if_node(root, "choice");
    gr_node *flipped = gr_create_node(root, "flipped", "Not");
    gr_bind_input(flipped, gr_add_input(root, "condition", GR_BOOL, NULL, 0), 0);
    gr_create_edge(flipped, choice, GR_ALL_TO_ALL, 0, 0);
    gr_create_edge(layer(root, x), choice, GR_ALL_TO_ALL, 0, 1);
    gr_node *then = gr_branch(choice, true);
    add_result(then, layer(then, add_source(then, "in", NULL, GR_ANY)), "out");
    gr_node *otherwise = gr_branch(choice, false);
    add_result(otherwise, add_source(otherwise, "in", NULL, GR_ANY), "out");
    add_result(root, layer(root, choice), "y");
    assert_agrees();
}

TEST(a_shape_may_depend_on_what_it_computes)
{
    start();
    gr_node *rectified = add_op(root, NULL, "Relu", x);
    gr_node *places = add_op(root, NULL, "Transpose", add_op(root, NULL, "NonZero", rectified));
    gr_node *picked = add_op(root, NULL, "GatherND", layer(root, x), places);
    add_result(root, add_op(root, NULL, "Relu", add_op(root, NULL, "Add", picked, picked)), "y");
    gr_node *rows = add_op(root, NULL, "Gather", layer(root, x),
                           add_op(root, NULL, "Gather", add_op(root, NULL, "NonZero", rectified),
                                  add_ints(root, GR_INTS(0))));
    add_result(root, layer(root, rows), "rows");
    assert_agrees();
}

TEST(a_delay_edge_may_close_a_loop_through_it)
{
    start();
    gr_node *sum = add_op(root, NULL, "Add", x, NULL);
    gr_node *next = layer(root, sum);
    gr_tensor *initial = random_tensor(&seed, GR_INTS(4, 6));
    gr_create_delay(next, sum, initial, 0, 1);
    gr_tensor_destroy(initial);
    add_result(root, layer(root, next), "y");
    assert_agrees();
}

static gr_status add_index(gr_call *call)
{
    const float *from = input_data(call, 0);
    float *to = output_data(call, 0);
    gr_range range = gr_call_range(call);
    for (int64_t i = range.first; i < range.end; i++)
        to[i] = from[i] + (float)i / 8;
    return GR_OK;
}

static gr_node *add_function(gr_node *input, const gr_function *function)
{
    gr_node *node = gr_create_function_node(root, NULL, function);
    gr_set_instances(node, GR_INTS(24));
    gr_create_edge(input, node, GR_ALL_TO_ALL, 0, 0);
    return node;
}

static gr_node *change_in_place(gr_node *input)
{
    return add_function(input,
                        FUNCTION(add_index, PORTS({"values", GR_IN_OUT, GR_FLOAT32, GR_ANY})));
}

TEST(c_functions_may_stand_between_its_nodes)
{
    start();
    const gr_function *copying = FUNCTION(
        add_index, PORTS({"from", GR_IN, GR_FLOAT32, GR_ANY}, {"to", GR_OUT, GR_FLOAT32, GR_ANY}));
    gr_node *first = layer(root, x);
    gr_node *second = layer(root, add_function(first, copying));
    add_result(root, add_op(root, NULL, "Add", first, add_function(second, copying)), "y");
    assert_agrees();
}

TEST(it_sees_what_an_in_out_function_has_written)
{
    start();
    gr_node *changed = change_in_place(layer(root, change_in_place(x)));
    add_result(root, layer(root, changed), "y");
    add_result(root, changed, "changed");
    gr_node *twice = change_in_place(change_in_place(reshape(layer(root, changed), GR_INTS(24))));
    add_result(root, add_op(root, NULL, "Relu", twice), "twice");
    assert_agrees();
}

int try_graphs(void)
{
    const struct CMUnitTest graphs[] = {
        CHECKED(views_may_come_before_between_and_after_its_nodes),
        CHECKED(an_output_may_be_a_constant_an_input_or_another_output),
        CHECKED(a_value_may_feed_a_node_twice_and_many_nodes),
        CHECKED(an_op_may_have_several_outputs_and_some_that_nothing_reads),
        CHECKED(tensors_may_be_empty),
        CHECKED(only_the_shape_of_a_value_may_be_read),
        CHECKED(its_nodes_may_be_before_inside_and_after_a_map),
        CHECKED(its_nodes_may_be_before_inside_and_after_an_if),
        CHECKED(a_shape_may_depend_on_what_it_computes),
        CHECKED(a_delay_edge_may_close_a_loop_through_it),
        CHECKED(c_functions_may_stand_between_its_nodes),
        CHECKED(it_sees_what_an_in_out_function_has_written),
    };
    return cmocka_run_group_tests(graphs, NULL, NULL);
}
