/* The rules of common.h that hold for all calls: NULL handles, and the sizes of structs. */
#include "support/functions.h"

static gr_error error;

TEST(asking_a_null_handle_gives_nothing)
{
    gr_port port = {.size = sizeof port};
    gr_counters counters = {.size = sizeof counters};
    gr_configuration configuration = {.size = sizeof configuration};
    assert_int_equal(gr_runtime_threads(NULL), 0);
    assert_null(gr_runtime_instruction_set(NULL));
    assert_false(gr_runtime_device(NULL, 0, &(gr_device){.size = sizeof(gr_device)}));
    assert_true(gr_tensor_count(NULL) == 0 && gr_tensor_bytes(NULL) == 0);
    assert_true(!gr_root(NULL) && !gr_branch(NULL, true) && !gr_node_extent_name(NULL, 0, 0));
    assert_true(gr_node_input_count(NULL) == 0 && gr_node_output_count(NULL) == 0);
    assert_true(!gr_node_input(NULL, 0, &port) && !gr_node_output(NULL, 0, &port));
    assert_true(gr_node_find_input(NULL, "x") == -1 && gr_node_find_output(NULL, "y") == -1);
    assert_true(gr_plan_input_count(NULL) == 0 && gr_plan_output_count(NULL) == 0);
    assert_true(!gr_plan_input(NULL, 0, &port) && !gr_plan_output(NULL, 0, &port));
    assert_true(gr_plan_find_input(NULL, "x") == -1 && gr_plan_find_output(NULL, "y") == -1);
    assert_true(!gr_plan_variant(NULL, 0) && !gr_plan_warning(NULL, 0) && !gr_run_variant(NULL));
    assert_false(gr_plan_configuration(NULL, 0, &configuration));
    assert_false(gr_configurations_entry(NULL, 0, &configuration));
    assert_true(!gr_run_counters(NULL, &counters) && !gr_stream_counters(NULL, &counters));
    assert_false(gr_trace_event(NULL, 0, &(gr_event){.size = sizeof(gr_event)}));
    assert_true(gr_trace_lost(NULL) == 0 && gr_costs_count(NULL) == 0);
}

TEST(acting_on_a_null_handle_fails_or_does_nothing)
{
    gr_plan *plan;
    gr_run *run;
    gr_stream *stream;
    gr_tensor tensor;
    gr_result result = {.size = sizeof result};
    assert_refused(NULL, NULL, GR_NO_MEMORY, "the graph is NULL, because loading it failed, or");
    assert_int_equal(gr_compile(NULL, NULL, NULL, &plan, NULL), GR_INVALID);
    assert_int_equal(gr_plan_cache_get(NULL, NULL, 0, &plan, NULL), GR_INVALID);
    assert_int_equal(gr_runtime_withdraw(NULL, "opencl", true, NULL), GR_INVALID);
    assert_int_equal(gr_run_create(NULL, &run, NULL), GR_INVALID);
    assert_int_equal(gr_launch(NULL, NULL, 0, NULL, NULL), GR_INVALID);
    assert_int_equal(gr_wait(NULL, NULL), GR_INVALID);
    assert_int_equal(gr_request_tensor(NULL, 0, GR_HOST, &tensor, NULL), GR_INVALID);
    assert_int_equal(gr_stream_create(NULL, NULL, &stream, NULL), GR_INVALID);
    assert_int_equal(gr_push(NULL, NULL, 0, NULL), GR_INVALID);
    assert_int_equal(gr_pop(NULL, &result, 0, NULL), GR_INVALID);
    gr_release_result(NULL, &result);
    gr_stream_close(NULL);
    gr_stream_cancel(NULL);
    gr_run_cancel(NULL);
    gr_trace_clear(NULL);
}

static gr_graph *make_graph(void)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *x = add_source(root, "x", GR_INTS(4));
    add_result(root, add_op(root, "sum", "Add", x, add_source(root, "offset", GR_INTS(1))), "y");
    return graph;
}

static fixture start(void)
{
    gr_graph *graph = make_graph();
    fixture running = fixture_start(graph, 0, NULL);
    gr_graph_destroy(graph);
    return running;
}

/* The mistake of taking the size of a pointer to the struct. */
#define UNDERSIZED(type) (&(type){.size = sizeof(void *)})

#define assert_too_small(call, type)                                                               \
    assert_fails(call, error, GR_INVALID, "too small: set it to sizeof(" #type ")")

TEST(options_that_are_too_small_are_refused_and_not_ignored)
{
    fixture running = start();
    gr_runtime *runtime;
    gr_stream *stream;
    assert_too_small(gr_runtime_create(0, UNDERSIZED(gr_runtime_options), &runtime, &error),
                     gr_runtime_options);
    assert_too_small(gr_launch(running.run, NULL, 0, UNDERSIZED(gr_launch_options), &error),
                     gr_launch_options);
    assert_too_small(gr_stream_create(running.plan, UNDERSIZED(gr_stream_options), &stream, &error),
                     gr_stream_options);
    assert_ok(gr_stream_create(running.plan, NULL, &stream, &error), error);
    assert_too_small(gr_push(stream, UNDERSIZED(gr_frame), 0, &error), gr_frame);
    assert_too_small(gr_pop(stream, UNDERSIZED(gr_result), 0, &error), gr_result);
    gr_stream_destroy(stream);
    fixture_stop(&running);

    assert_refused(make_graph(), UNDERSIZED(gr_compile_options), GR_INVALID,
                   "sizeof(gr_compile_options)");
    assert_refused(gr_graph_create_with(UNDERSIZED(gr_graph_options)), NULL, GR_INVALID,
                   "sizeof(gr_graph_options)");
    gr_graph *graph = gr_graph_create();
    gr_create_function_node(gr_root(graph), "f", UNDERSIZED(gr_function));
    assert_refused(graph, NULL, GR_INVALID, "sizeof(gr_function)");
}

TEST(a_struct_that_lacks_a_field_of_the_first_release_is_not_filled)
{
    fixture running = start();
    gr_port port = {.size = offsetof(gr_port, zero_point)};
    assert_false(gr_plan_input(running.plan, 0, &port));
    assert_null(port.name);
    assert_false(
        gr_run_counters(running.run, &(gr_counters){.size = offsetof(gr_counters, worst_latency)}));
    assert_false(gr_runtime_device(running.runtime, 0,
                                   &(gr_device){.size = offsetof(gr_device, is_withdrawn)}));
    fixture_stop(&running);
}

TEST(a_plans_ports_are_found_by_name)
{
    fixture running = start();
    assert_int_equal(gr_plan_find_input(running.plan, "x"), 0);
    assert_int_equal(gr_plan_find_input(running.plan, "offset"), 1);
    assert_int_equal(gr_plan_find_input(running.plan, "y"), -1);
    assert_int_equal(gr_plan_find_input(running.plan, NULL), -1);
    assert_int_equal(gr_plan_find_output(running.plan, "y"), 0);

    float zeros[4] = {0};
    fixture_run(&running,
                (gr_tensor[]){gr_tensor_wrap(zeros, GR_FLOAT32, GR_INTS(4)),
                              gr_tensor_wrap(zeros, GR_FLOAT32, GR_INTS(1))},
                2);
    gr_tensor output;
    assert_fails(gr_request_tensor(running.run, gr_plan_find_output(running.plan, "z"), GR_HOST,
                                   &output, &error),
                 error, GR_INVALID, "probably a name was not found");
    fixture_stop(&running);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(asking_a_null_handle_gives_nothing),
        cmocka_unit_test(acting_on_a_null_handle_fails_or_does_nothing),
        cmocka_unit_test(options_that_are_too_small_are_refused_and_not_ignored),
        cmocka_unit_test(a_struct_that_lacks_a_field_of_the_first_release_is_not_filled),
        cmocka_unit_test(a_plans_ports_are_found_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
