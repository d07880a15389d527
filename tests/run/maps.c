/* Map nodes: a child graph once for each item. */
#include "support/functions.h"

#include <string.h>

static gr_graph *graph;
static gr_node *root;
static gr_node *map;
static gr_error error;

static const float rows[] = {1, -2, 3, 4, -5, 6};

/* A graph of one map, whose first input takes `rows` as [3, 2]. Returns that input, inside the map.
 */
static gr_node *start(const int64_t *slice, int rank)
{
    graph = gr_graph_create();
    root = gr_root(graph);
    map = gr_make_map(gr_create_internal_node(root, "each"));
    gr_node *item = add_source(map, "item", slice, rank);
    gr_bind_input(map, gr_add_input(root, "rows", GR_FLOAT32, GR_INTS(3, 2)), 0);
    return item;
}

static void finish(gr_node *result)
{
    add_result(map, result, "result");
    add_result(root, map, "y");
}

static gr_status try_on_rows(const fixture *running)
{
    gr_tensor input = gr_tensor_wrap(rows, GR_FLOAT32, GR_INTS(3, 2));
    assert_ok(gr_launch(running->run, &input, 1, NULL, &error), error);
    return gr_wait(running->run, &error);
}

static void assert_maps_to(const float *expected, const int64_t *shape, int rank)
{
    for (int threads = 0; threads <= 4; threads += 2) {
        fixture running = fixture_start(graph, threads, NULL);
        assert_ok(try_on_rows(&running), error);
        gr_tensor output = fixture_output(&running, 0);
        assert_int_equal(output.rank, rank);
        assert_memory_equal(output.shape, shape, (size_t)rank * sizeof *shape);
        assert_floats_near(output.data, expected, gr_tensor_count(&output), 0);
        fixture_stop(&running);
    }
    gr_graph_destroy(graph);
}

TEST(results_are_stacked_along_a_new_axis)
{
    gr_node *item = start(NULL, GR_ANY);
    finish(add_op(map, NULL, "ReduceSum", item));
    assert_maps_to((float[]){-1, 7, 1}, GR_INTS(3, 1));
}

TEST(a_child_that_expects_a_batch_of_one_gives_a_batch)
{
    gr_node *item = start(GR_INTS(1, 2));
    gr_node *product = add_op(map, NULL, "MatMul", item, add_source(map, "weights", GR_INTS(2, 1)));
    gr_tensor weights = gr_tensor_wrap((float[]){10, 1}, GR_FLOAT32, GR_INTS(2, 1));
    gr_create_edge(gr_create_constant_node(root, NULL, &weights), map, GR_ALL_TO_ALL, 0, 1);
    gr_set_whole(map, 1);
    finish(product);
    assert_maps_to((float[]){8, 34, -44}, GR_INTS(3, 1));
}

static gr_status add_place(gr_call *call)
{
    *(float *)output_data(call, 0) +=
        (float)(gr_call_index(call, 2, 0) * 100 + gr_call_index(call, 1, 0) * 10 +
                gr_call_extent(call, 2, 0) * 1000);
    return GR_OK;
}

TEST(maps_nest_and_a_function_knows_its_items_and_cannot_write_the_maps_input)
{
    gr_node *row = start(GR_INTS(2));
    gr_node *inner = gr_make_map(gr_create_internal_node(map, "inner"));
    gr_node *node = gr_create_function_node(
        inner, NULL, FUNCTION(add_place, PORTS({"x", GR_IN_OUT, GR_FLOAT32})));
    gr_bind_input(node, gr_add_input(inner, "element", GR_FLOAT32, NULL, 0), 0);
    add_result(inner, node, "placed");
    gr_create_edge(row, inner, GR_ALL_TO_ALL, 0, 0);
    finish(inner);
    /* `rows` is in read-only memory. */
    assert_maps_to((float[]){3001, 3008, 3103, 3114, 3195, 3216}, GR_INTS(3, 2));
}

static gr_status first_rows(gr_call *call)
{
    int64_t count = *(int64_t *)gr_call_user(call);
    gr_status status = gr_call_set_shape(call, 0, GR_FLOAT32, GR_INTS(count, 2));
    if (status == GR_OK)
        memcpy(output_data(call, 0), rows, gr_tensor_bytes(gr_call_output(call, 0)));
    return status;
}

TEST(the_number_of_items_can_change_from_run_to_run_and_ops_stay_tuned)
{
    int64_t count;
    graph = gr_graph_create();
    root = gr_root(graph);
    map = gr_make_map(gr_create_internal_node(root, "each"));
    gr_node *item = add_source(map, "item", GR_INTS(1, 2));
    gr_node *source = gr_create_function_node(
        root, NULL,
        FUNCTION(first_rows, .user = &count,
                 PORTS({"rows", GR_OUT | GR_DYNAMIC, GR_FLOAT32, 2, {GR_ANY, 2}})));
    gr_create_edge(add_op(root, NULL, "Neg", source), map, GR_ALL_TO_ALL, 0, 0);
    finish(add_op(map, "relu", "Relu", item));
    fixture running = fixture_start(graph, 2, NULL);
    gr_graph_destroy(graph);
    gr_trace *trace;
    assert_ok(gr_trace_create(100, &trace, &error), error);
    for (count = 0; count <= 3; count++) {
        assert_ok(gr_launch(running.run, NULL, 0,
                            &(gr_launch_options){sizeof(gr_launch_options), .trace = trace},
                            &error),
                  error);
        assert_ok(gr_wait(running.run, &error), error);
        gr_tensor output = fixture_output(&running, 0);
        assert_true(output.rank == 2 && output.shape[0] == count);
        assert_floats_near(output.data, ((float[]){0, 2, 0, 0, 5, 0}), (size_t)count * 2, 0);
    }
    fixture_stop(&running);
    size_t tuned = 0;
    gr_event event = {.size = sizeof event};
    for (size_t i = 0; gr_trace_event(trace, i, &event); i++)
        tuned += strcmp(event.node, "each/relu") == 0 && !strstr(event.kernel, "reference");
    assert_int_equal(tuned, 6);
    gr_trace_destroy(trace);
}

static gr_status refuse_item(gr_call *call)
{
    return gr_call_index(call, 1, 0) == *(int *)gr_call_user(call)
               ? gr_call_fail(call, "not this one")
               : GR_OK;
}

TEST(a_failing_item_is_named_and_the_map_runs_again)
{
    int refused = 1;
    finish(start(GR_INTS(2)));
    gr_create_function_node(map, "picky", FUNCTION(refuse_item, .user = &refused));
    fixture running = fixture_start(graph, 2, NULL);
    assert_fails(try_on_rows(&running), error, GR_FAILED,
                 "node 'each' (map): item 1: node 'each/picky' (refuse_item): not this one");
    refused = -1;
    assert_ok(try_on_rows(&running), error);
    assert_floats_near(fixture_output(&running, 0).data, rows, 6, 0);
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

TEST(what_a_map_cannot_do_is_refused)
{
    finish(start(GR_INTS(3)));
    assert_refused(graph, NULL, GR_INVALID,
                   "input 0 (item) is declared as float32 [3], but gets float32 [2]");

    finish(start(GR_INTS(2)));
    gr_create_edge(add_ints(root, GR_INTS(1, 2)), map, GR_ALL_TO_ALL, 0,
                   gr_add_input(map, "short", GR_INT64, NULL, 0));
    assert_refused(graph, NULL, GR_INVALID,
                   "input 1 (short): it has 2 items, but an earlier input has 3");

    gr_node *item = start(GR_INTS(2));
    gr_node *sum = add_op(map, "sum", "Add", item);
    gr_tensor zeros = gr_tensor_wrap((float[2]){0}, GR_FLOAT32, GR_INTS(2));
    gr_create_delay(sum, sum, &zeros, 0, 1);
    finish(sum);
    assert_refused(graph, NULL, GR_UNSUPPORTED, "'each/sum' can have no state and no delay edge");
}

static void assert_message_starts(const char *expected)
{
    gr_runtime *runtime;
    gr_plan *plan;
    assert_ok(gr_runtime_create(0, NULL, &runtime, &error), error);
    assert_fails(gr_compile_and_destroy(runtime, graph, NULL, &plan, &error), error, GR_INVALID,
                 expected);
    assert_ptr_equal(strstr(error.message, expected), error.message);
    gr_runtime_destroy(runtime);
}

TEST(a_mistake_in_a_map_names_it_once)
{
    finish(start(GR_INTS(3)));
    assert_message_starts("node 'each': input 0 (item) is declared as");
    gr_node *item = start(GR_INTS(2));
    finish(add_op(map, "sum", "Add", item));
    assert_message_starts("node 'each/sum' (Add): ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_stacked_along_a_new_axis),
        cmocka_unit_test(a_child_that_expects_a_batch_of_one_gives_a_batch),
        cmocka_unit_test(maps_nest_and_a_function_knows_its_items_and_cannot_write_the_maps_input),
        cmocka_unit_test(the_number_of_items_can_change_from_run_to_run_and_ops_stay_tuned),
        cmocka_unit_test(a_failing_item_is_named_and_the_map_runs_again),
        cmocka_unit_test(what_a_map_cannot_do_is_refused),
        cmocka_unit_test(a_mistake_in_a_map_names_it_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
