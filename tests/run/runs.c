/* Inputs, outputs, failures and lifetimes. */
#include "support/graphs.h"

#include <fenv.h>
#include <string.h>

static gr_graph *graph;
static gr_node *root;
static gr_error error;

static void start(void)
{
    graph = gr_graph_create();
    root = gr_root(graph);
}

/* y = a / b, where b defaults to 3 and the one extent is open. */
static void start_division(void)
{
    start();
    gr_node *a = add_source(root, "a", GR_INTS(GR_ANY));
    add_result(root, add_op(root, NULL, "Div", a, add_source(root, "b", GR_INTS(GR_ANY))), "y");
    gr_name_extent(root, 0, 0, "n");
    gr_name_extent(root, 1, 0, "n");
    gr_tensor threes = gr_tensor_wrap((float[]){3, 3}, GR_FLOAT32, GR_INTS(2));
    gr_set_default(root, 1, &threes);
}

static gr_tensor pair(const void *elements)
{
    return gr_tensor_wrap(elements, GR_FLOAT32, GR_INTS(2));
}

static gr_compile_options for_inputs(const gr_tensor *inputs, size_t count)
{
    return (gr_compile_options){
        .size = sizeof(gr_compile_options), .inputs = inputs, .input_count = count};
}

static fixture compile_division(void)
{
    start_division();
    gr_tensor shape = pair(NULL);
    gr_compile_options options = for_inputs(&shape, 1);
    fixture running = fixture_start(graph, 0, &options);
    gr_graph_destroy(graph);
    return running;
}

TEST(an_input_that_is_left_out_takes_its_default)
{
    fixture running = compile_division();
    gr_tensor inputs[] = {pair((float[]){6, 12}), pair((float[]){2, 1})};
    fixture_run(&running, inputs, 2);
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){3, 12}), 2, 0);
    fixture_run(&running, inputs, 1);
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){2, 4}), 2, 0);
    assert_fails(gr_launch(running.run, NULL, 0, NULL, &error), error, GR_INVALID,
                 "input 0 (a): it has no data and no default");
    inputs[1].shape[0] = 1;
    assert_fails(gr_launch(running.run, inputs, 2, NULL, &error), error, GR_INVALID,
                 "input 1 (b): the plan is for float32 [2], not float32 [1]");
    fixture_stop(&running);
}

TEST(open_extents_need_a_shape_and_named_ones_must_agree)
{
    start_division();
    assert_refused(graph, NULL, GR_INVALID, "input 0 (a): it is declared as float32 [?]");
    start_division();
    gr_tensor one = gr_tensor_wrap(NULL, GR_FLOAT32, GR_INTS(1));
    gr_compile_options options = for_inputs(&one, 1);
    assert_refused(graph, &options, GR_INVALID, "the extent 'n' is 1 in input 'a', but 2 in 'b'");
}

TEST(a_fixed_input_is_compiled_in)
{
    start_division();
    float divisors[] = {2, 4};
    gr_tensor inputs[] = {pair((float[]){8, 8}), pair(divisors)};
    gr_compile_options options = for_inputs(inputs, 2);
    options.constants = (const char *[]){"b"};
    options.constant_count = 1;
    fixture running = fixture_start(graph, 0, &options);
    divisors[0] = 0;
    fixture_run(&running, inputs, 1);
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){4, 2}), 2, 0);
    fixture_stop(&running);
    options.constants = (const char *[]){"c"};
    assert_refused(graph, &options, GR_INVALID, "no input 'c' to fix");
}

TEST(an_input_that_decides_a_shape_must_keep_its_values)
{
    start();
    gr_node *reshape = add_op(root, NULL, "Reshape", add_source(root, "x", GR_INTS(2)));
    gr_bind_input(reshape, gr_add_input(root, "shape", GR_INT64, GR_INTS(2)), 1);
    add_result(root, reshape, "y");
    int64_t shape[] = {2, 1};
    gr_tensor inputs[] = {pair((float[]){1, 2}), gr_tensor_wrap(shape, GR_INT64, GR_INTS(2))};
    gr_compile_options options = for_inputs(inputs, 2);
    fixture running = fixture_start(graph, 0, &options);
    fixture_run(&running, inputs, 2);
    assert_memory_equal(fixture_output(&running, 0).shape, shape, sizeof shape);
    shape[0] = -1;
    assert_fails(gr_launch(running.run, inputs, 2, NULL, &error), error, GR_INVALID,
                 "the plan is for other values");
    fixture_stop(&running);
    /* Compiled without the values, the plan takes any. */
    running = fixture_start(graph, 0, NULL);
    fixture_run(&running, inputs, 2);
    assert_memory_equal(fixture_output(&running, 0).shape, ((int64_t[]){2, 1}), sizeof shape);
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){1, 2}), 2, 0);
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

TEST(inputs_are_never_written_and_outputs_outlast_them)
{
    start();
    gr_node *x = add_source(root, "x", GR_INTS(2));
    add_result(root, add_op(root, NULL, "Relu", x), "y");
    add_result(root, x, "same");
    fixture running = fixture_start(graph, 1, NULL);
    float elements[] = {-1, 2};
    gr_tensor input = pair(elements);
    fixture_run(&running, &input, 1);
    assert_true(elements[0] == -1);
    elements[1] = 99;
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){0, 2}), 2, 0);
    assert_floats_near(fixture_output(&running, gr_plan_find_output(running.plan, "same")).data,
                       ((float[]){-1, 2}), 2, 0);
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

TEST(an_output_can_be_the_next_launchs_input)
{
    start();
    gr_node *x = add_source(root, "x", GR_INTS(2));
    add_result(root, add_op(root, NULL, "Sub", x, add_op(root, NULL, "Neg", x)), "y");
    fixture running = fixture_start(graph, 0, NULL);
    gr_tensor value = pair((float[]){1, 3});
    for (int launch = 0; launch < 3; launch++) {
        fixture_run(&running, &value, 1);
        value = fixture_output(&running, 0);
    }
    assert_floats_near(value.data, ((float[]){8, 24}), 2, 0);
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

TEST(an_input_needs_no_alignment)
{
    fixture running = compile_division();
    float storage[3];
    gr_tensor input = pair(memcpy((char *)storage + 1, (float[]){6, 9}, 2 * sizeof(float)));
    fixture_run(&running, &input, 1);
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){2, 3}), 2, 0);
    fixture_stop(&running);
}

TEST(the_hosts_rounding_mode_and_flags_neither_matter_nor_change)
{
    fixture running = compile_division();
    gr_tensor input = pair((float[]){1, 2});
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    fixture_run(&running, &input, 1);
    int flags = fetestexcept(FE_ALL_EXCEPT);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(flags, 0);
    assert_int_equal(mode, FE_DOWNWARD);
    assert_floats_near(fixture_output(&running, 0).data,
                       ((float[]){0x1.555556p-2F, 0x1.555556p-1F}), 2, 0);
    fixture_stop(&running);
}

TEST(a_file_s_decimals_do_not_follow_the_hosts_rounding_mode)
{
    static const char text[] = "{\"graphrun\": 1, \"inputs\": [{\"name\": \"x\", \"value\": 0.1}]}";
    fesetround(FE_DOWNWARD);
    gr_status status = gr_graph_load_bytes(text, sizeof text - 1, NULL, NULL, &graph, &error);
    fesetround(FE_TONEAREST);
    assert_ok(status, error);
    gr_port port = {.size = sizeof port};
    require(gr_node_input(gr_root(graph), 0, &port));
    assert_true(*(float *)port.tensor.data == 0x1.99999ap-4F);
    gr_graph_destroy(graph);
}

TEST(calls_out_of_turn_are_refused)
{
    fixture running = compile_division();
    gr_tensor input = pair((float[]){1, 2});
    gr_tensor output;
    assert_fails(gr_wait(running.run, &error), error, GR_INVALID, "not been launched");
    assert_ok(gr_launch(running.run, &input, 1, NULL, &error), error);
    assert_fails(gr_launch(running.run, &input, 1, NULL, &error), error, GR_BUSY, "waited for");
    assert_fails(gr_request_tensor(running.run, 0, GR_HOST, &output, &error), error, GR_BUSY,
                 "waited for");
    assert_ok(gr_wait(running.run, &error), error);
    assert_fails(gr_request_tensor(running.run, 1, GR_HOST, &output, &error), error, GR_INVALID,
                 "no output 1");
    fixture_stop(&running);
}

TEST(a_failing_node_names_itself_and_leaves_the_run_usable)
{
    start();
    gr_node *pick = add_op(root, "pick", "Gather", add_ints(root, GR_INTS(10, 20, 30)));
    gr_bind_input(pick, gr_add_input(root, "index", GR_INT64, NULL, 0), 1);
    add_result(root, pick, "y");
    fixture running = fixture_start(graph, 2, NULL);
    int64_t index = 3;
    gr_tensor input = gr_tensor_wrap(&index, GR_INT64, NULL, 0);
    assert_ok(gr_launch(running.run, &input, 1, NULL, &error), error);
    assert_fails(gr_wait(running.run, &error), error, GR_INVALID, "node 'pick' (Gather): ");
    index = 2;
    fixture_run(&running, &input, 1);
    assert_int_equal(*(int64_t *)fixture_output(&running, 0).data, 30);
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

TEST(a_run_keeps_its_plan_and_runtime_alive)
{
    fixture running = compile_division();
    gr_runtime_destroy(running.runtime);
    gr_plan_destroy(running.plan);
    gr_tensor input = pair((float[]){3, 6});
    fixture_run(&running, &input, 1);
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){1, 2}), 2, 0);
    assert_ok(gr_launch(running.run, &input, 1, NULL, &error), error);
    gr_run_destroy(running.run);
}

TEST(a_runtime_refuses_impossible_settings)
{
    gr_runtime *runtime;
    assert_fails(gr_runtime_create(-2, NULL, &runtime, &error), error, GR_INVALID, "not -2");
    assert_fails(gr_runtime_create(GR_MAX_THREADS + 1, NULL, &runtime, &error), error,
                 GR_OVER_LIMIT, "0 to 1024 threads");
    assert_null(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_input_that_is_left_out_takes_its_default),
        cmocka_unit_test(open_extents_need_a_shape_and_named_ones_must_agree),
        cmocka_unit_test(a_fixed_input_is_compiled_in),
        cmocka_unit_test(an_input_that_decides_a_shape_must_keep_its_values),
        cmocka_unit_test(inputs_are_never_written_and_outputs_outlast_them),
        cmocka_unit_test(an_output_can_be_the_next_launchs_input),
        cmocka_unit_test(an_input_needs_no_alignment),
        cmocka_unit_test(the_hosts_rounding_mode_and_flags_neither_matter_nor_change),
        cmocka_unit_test(a_file_s_decimals_do_not_follow_the_hosts_rounding_mode),
        cmocka_unit_test(calls_out_of_turn_are_refused),
        cmocka_unit_test(a_failing_node_names_itself_and_leaves_the_run_usable),
        cmocka_unit_test(a_run_keeps_its_plan_and_runtime_alive),
        cmocka_unit_test(a_runtime_refuses_impossible_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
