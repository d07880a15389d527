/* What goes to a device's memory, when, and how it comes back. */
#include "conformance/networks.h"
#include "devices/bench.h"

#include <string.h>

static test_device_counts counts(void)
{
    return test_device_count(device);
}

static gr_runtime *create_runtime(void)
{
    gr_runtime *runtime;
    gr_runtime_options options = {sizeof options, .registry = registry};
    assert_ok(gr_runtime_create(2, &options, &runtime, &error), error);
    return runtime;
}

TEST(a_network_on_the_device_makes_one_copy_each_way_and_is_heard_of_once)
{
    set_up((test_device_settings){0});
    network net;
    build_residual_network(&net, NULL);
    gr_compile_options options = {sizeof options, .hint = "test", .strict = true};
    fixture running = fixture_start_with(registry, net.graph, 2, &options);
    test_device_counts ready = counts();
    for (size_t launches = 1; launches <= 3; launches++) {
        fixture_run(&running, net.inputs, 1);
        assert_int_equal(counts().uploaded_bytes, launches * gr_tensor_bytes(net.inputs));
        assert_int_equal(counts().downloaded_bytes, launches * 10 * sizeof(float));
        assert_int_equal(counts().notifies, launches);
    }
    assert_int_equal(counts().calls[TEST_ALLOCATE], ready.calls[TEST_ALLOCATE]);
    assert_int_equal(ready.live_bytes - ready.filled_bytes, running.report->device_bytes);
    assert_int_equal(ready.filled_bytes, running.report->weight_bytes);
    assert_in_range(ready.live_buffers - ready.filled_buffers, 2, 6);
    fixture_stop(&running);
    destroy_network(&net);
    tear_down();
}

/* y = Add(Mul(first, w), w) + Reshape(w) */
static gr_node *add_weighted(void)
{
    gr_node *w = gr_create_constant_node(root, "w", four);
    gr_node *sum = add_op(root, NULL, "Add", add_op(root, NULL, "Mul", add_first(), w), w);
    gr_node *row = add_op(root, NULL, "Reshape", w, add_ints(root, GR_INTS(1, 4)));
    add_result(root, add_op(root, NULL, "Add", sum, row), "y");
    return w;
}

TEST(a_weight_goes_to_a_device_once_for_all_its_readers_runs_and_plans)
{
    set_up((test_device_settings){0});
    add_weighted();
    gr_runtime *runtime = create_runtime();
    gr_compile_options options = {sizeof options, .hint = "test"};
    fixture first = fixture_on(runtime, graph, &options);
    fixture second = fixture_on(runtime, graph, &options);
    fixture_stop(&first);
    fixture third = fixture_on(runtime, graph, &options);
    fixture_run(&second, four, 1);
    fixture_run(&third, four, 1);
    assert_output(&third, 0, FLOATS(1, -8, -3, -24));
    assert_int_equal(counts().filled_buffers, 1);
    assert_int_equal(counts().calls[TEST_UPLOAD], 2);
    assert_int_equal(counts().calls[TEST_OPEN], 1);
    fixture_stop(&second);
    fixture_stop(&third);
    gr_runtime_destroy(runtime);
    tear_down();
}

TEST(a_weight_that_a_kernel_has_taken_is_not_sent)
{
    set_up((test_device_settings){.takes_constants = true});
    add_weighted();
    fixture running = start(0, "test");
    fixture_run(&running, four, 1);
    assert_output(&running, 0, FLOATS(1, -8, -3, -24));
    assert_int_equal(counts().filled_buffers, 0);
    fixture_stop(&running);
    tear_down();
}

TEST(a_graph_that_is_destroyed_while_compiling_keeps_its_weights_for_each_reader)
{
    for (int mode = 0; mode < 8; mode++) {
        set_up((test_device_settings){.uses_host_memory = mode & 1, .takes_constants = mode & 2});
        gr_node *x = add_source(root, "x", GR_INTS(1, 4));
        static float diagonal[4][4096] = {{2}, {0, 2}, {0, 0, 2}, {0, 0, 0, 2}};
        gr_tensor matrix = gr_tensor_wrap(diagonal, GR_FLOAT32, GR_INTS(4, 4096));
        gr_node *w = gr_create_constant_node(root, "w", &matrix);
        for (int i = 0; i < 2; i++) {
            gr_node *product = add_op(root, NULL, "MatMul", x, w);
            gr_set_hint(product, i == mode / 4 ? "test" : "cpu");
            add_result(root, product, "y");
        }
        fixture running = {create_runtime()};
        assert_ok(gr_compile_and_destroy(running.runtime, graph, NULL, &running.plan, &error),
                  error);
        graph = NULL;
        assert_ok(gr_run_create(running.plan, &running.run, &error), error);
        fixture_run(&running, &(gr_tensor){four->data, GR_FLOAT32, 2, {1, 4}}, 1);
        for (int i = 0; i < 2; i++)
            assert_floats_near(fixture_output(&running, i).data, FLOATS(2, -4, 6, -8, 0), 5, 0);
        fixture_stop(&running);
        tear_down();
    }
}

TEST(an_idiom_that_ends_in_a_view_does_not_take_work_from_the_device)
{
    set_up((test_device_settings){0});
    gr_node *pairs = add_op(root, NULL, "Reshape",
                            add_op(root, NULL, "Neg", add_source(root, "x", GR_INTS(1, 4, 1, 1))),
                            add_ints(root, GR_INTS(1, 2, 2, 1, 1)));
    gr_node *turned = add_op(root, NULL, "Transpose", pairs);
    gr_set_ints(turned, "perm", GR_INTS(0, 2, 1, 3, 4));
    gr_node *shuffled = add_op(root, NULL, "Reshape", turned, add_ints(root, GR_INTS(1, 4, 1, 1)));
    add_result(root, add_op(root, NULL, "Neg", shuffled), "y");
    fixture running = start(0, "test");
    assert_null(gr_plan_warning(running.plan, 0));
    assert_int_equal(count_kernels(&running, "upload"), 1);
    fixture_run(&running, &(gr_tensor){four->data, GR_FLOAT32, 4, {1, 4, 1, 1}}, 1);
    assert_output(&running, 0, FLOATS(1, 3, -2, -4));
    fixture_stop(&running);
    tear_down();
}

TEST(a_device_that_no_hint_needs_is_not_opened)
{
    set_up((test_device_settings){0});
    add_result(root, add_first(), "y");
    fixture running = start(0, "cpu,test");
    assert_int_equal(counts().calls[TEST_OPEN], 0);
    fixture_stop(&running);
    tear_down();
}

TEST(a_device_in_the_hosts_memory_needs_no_copy)
{
    set_up((test_device_settings){.uses_host_memory = true});
    add_result(root, add_first(), "y");
    fixture running = start(1, "test");
    assert_int_equal(running.report->step_count, 1);
    assert_int_equal(running.report->device_bytes, 0);
    fixture_stop(&running);
    tear_down();
}

/* ---- gr_request_tensor. */

static void assert_on_device(const fixture *running, int output, const float expected[4])
{
    gr_tensor tensor;
    assert_ok(gr_request_tensor(running->run, output, GR_DEVICE, &tensor, &error), error);
    assert_int_equal(gr_tensor_count(&tensor), 4);
    float found[4];
    require(test_device_peek(device, found, tensor.data, sizeof found));
    assert_floats_near(found, expected, 4, 0);
}

/* Output 0 is made on the device, 1 on the host, and 2 is a constant. */
static fixture start_with_outputs_in(gr_memory memory, bool is_synchronous)
{
    set_up((test_device_settings){.ops = "Neg", .is_synchronous = is_synchronous});
    gr_node *x = add_source(root, "x", GR_INTS(4));
    add_result(root, add_op(root, NULL, "Neg", x), "negated");
    add_result(root, add_op(root, NULL, "Abs", x), "absolute");
    add_result(root, gr_create_constant_node(root, NULL, four), "constant");
    gr_compile_options options = {sizeof options, .hint = "test,cpu", .outputs_in = memory};
    return fixture_start_with(registry, graph, 1, &options);
}

static void run_scaled(const fixture *running, float scale)
{
    float x[] = {scale, -2 * scale, 3 * scale, -4 * scale};
    fixture_run(running, &(gr_tensor){x, GR_FLOAT32, 1, {4}}, 1);
}

TEST(an_output_is_brought_to_the_device_once_a_launch_unless_it_is_there)
{
    for (int is_synchronous = 0; is_synchronous < 2; is_synchronous++) {
        fixture running = start_with_outputs_in(GR_HOST, is_synchronous);
        for (size_t launches = 1; launches <= 2; launches++) {
            float k = (float)launches;
            run_scaled(&running, k);
            for (int request = 0; request < 2; request++) {
                assert_on_device(&running, 0, FLOATS(-k, 2 * k, -3 * k, 4 * k));
                assert_on_device(&running, 1, FLOATS(k, 2 * k, 3 * k, 4 * k));
                assert_on_device(&running, 2, four->data);
            }
            assert_output(&running, 0, FLOATS(-k, 2 * k, -3 * k, 4 * k));
            assert_int_equal(counts().calls[TEST_UPLOAD], 3 * launches);
            assert_int_equal(counts().calls[TEST_DOWNLOAD], launches);
        }
        fixture_stop(&running);
        tear_down();
    }
}

TEST(an_output_that_is_left_on_the_device_comes_to_the_host_only_on_request)
{
    for (int is_synchronous = 0; is_synchronous < 2; is_synchronous++) {
        fixture running = start_with_outputs_in(GR_DEVICE, is_synchronous);
        for (size_t launches = 1; launches <= 2; launches++) {
            float k = (float)launches;
            run_scaled(&running, k);
            assert_on_device(&running, 0, FLOATS(-k, 2 * k, -3 * k, 4 * k));
            assert_output(&running, 1, FLOATS(k, 2 * k, 3 * k, 4 * k));
            assert_int_equal(counts().calls[TEST_DOWNLOAD], launches - 1);
            for (int request = 0; request < 2; request++)
                assert_output(&running, 0, FLOATS(-k, 2 * k, -3 * k, 4 * k));
            assert_int_equal(counts().calls[TEST_DOWNLOAD], launches);
        }
        fixture_stop(&running);
        tear_down();
    }
}

TEST(the_results_of_a_stream_may_be_left_on_the_device)
{
    fixture running = start_with_outputs_in(GR_DEVICE, false);
    gr_stream *stream;
    assert_ok(gr_stream_create(running.plan, NULL, &stream, &error), error);
    for (int i = 0; i < 6; i++) {
        float x[] = {(float)i, 0, 0, 1};
        gr_frame frame = {sizeof frame, &(gr_tensor){x, GR_FLOAT32, 1, {4}}, 1};
        gr_result result = {.size = sizeof result};
        assert_ok(gr_push(stream, &frame, GR_FOREVER, &error), error);
        assert_ok(gr_pop(stream, &result, GR_FOREVER, &error), error);
        assert_output(&(fixture){.run = result.run}, 0, FLOATS(-x[0], 0, 0, -1));
        assert_on_device(&(fixture){.run = result.run}, 1, x);
        gr_release_result(stream, &result);
    }
    gr_stream_destroy(stream);
    fixture_stop(&running);
    tear_down();
}

TEST(a_map_gets_its_results_even_when_outputs_are_left_on_the_device)
{
    set_up((test_device_settings){0});
    gr_node *map = gr_make_map(gr_create_internal_node(root, "each"));
    add_result(map, add_op(map, NULL, "Abs", add_source(map, "item", NULL, GR_ANY)), "result");
    gr_create_edge(add_first(), map, GR_ALL_TO_ALL, 0, 0);
    add_result(root, map, "y");
    gr_compile_options options = {sizeof options, .hint = "test", .outputs_in = GR_DEVICE};
    fixture running = fixture_start_with(registry, graph, 2, &options);
    fixture_run(&running, four, 1);
    assert_int_equal(counts().calls[TEST_START], 5);
    assert_output(&running, 0, FLOATS(1, 2, 3, 4));
    assert_on_device(&running, 0, FLOATS(1, 2, 3, 4));
    fixture_stop(&running);
    tear_down();
}

TEST(with_no_device_a_request_gives_the_hosts_tensor_and_says_so)
{
    for (int is_used = 0; is_used < 2; is_used++) {
        set_up((test_device_settings){.uses_host_memory = true});
        add_result(root, add_first(), "y");
        fixture running = start(0, is_used ? "test" : "cpu");
        fixture_run(&running, four, 1);
        gr_tensor tensor;
        assert_fails(gr_request_tensor(running.run, 0, GR_DEVICE, &tensor, &error), error,
                     GR_NO_DEVICE, "is given in the host's memory");
        assert_floats_near(tensor.data, FLOATS(-1, 2, -3, 4), 4, 0);
        assert_fails(gr_request_tensor(running.run, 0, (gr_memory)2, &tensor, &error), error,
                     GR_INVALID, "2 is not a kind of memory");
        fixture_stop(&running);
        tear_down();
    }
}

TEST(a_dynamic_output_may_grow_between_requests)
{
    set_up((test_device_settings){0});
    gr_node *places = add_op(root, NULL, "NonZero", add_op(root, NULL, "Relu", add_first()));
    add_result(root, places, "y");
    fixture running = start(0, "test,cpu");
    float x[4] = {0};
    for (size_t count = 0; count < 4; x[count++] = -1) {
        fixture_run(&running, &(gr_tensor){x, GR_FLOAT32, 1, {4}}, 1);
        gr_tensor tensor;
        assert_ok(gr_request_tensor(running.run, 0, GR_DEVICE, &tensor, &error), error);
        assert_int_equal(gr_tensor_count(&tensor), count);
        int64_t found[4];
        require(count == 0 || test_device_peek(device, found, tensor.data, count * sizeof *found));
        assert_memory_equal(found, ((int64_t[]){0, 1, 2, 3}), count * sizeof *found);
    }
    fixture_stop(&running);
    tear_down();
}

TEST(memory_on_a_device_counts_towards_the_limit)
{
    set_up((test_device_settings){0});
    gr_graph_destroy(graph);
    graph = gr_graph_create_with(
        &(gr_graph_options){sizeof(gr_graph_options), .max_memory_bytes = 3 << 20});
    root = gr_root(graph);
    add_result(root, add_op(root, NULL, "Neg", add_source(root, "x", GR_INTS(300000))), "y");
    gr_runtime *runtime = create_runtime();
    gr_plan *plan;
    gr_compile_options options = {sizeof options, .hint = "test"};
    assert_int_equal(gr_compile(runtime, graph, &options, &plan, &error), GR_OVER_LIMIT);
    assert_ok(gr_compile(runtime, graph, NULL, &plan, &error), error);
    gr_plan_destroy(plan);
    gr_runtime_destroy(runtime);
    tear_down();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_network_on_the_device_makes_one_copy_each_way_and_is_heard_of_once),
        cmocka_unit_test(a_weight_goes_to_a_device_once_for_all_its_readers_runs_and_plans),
        cmocka_unit_test(a_weight_that_a_kernel_has_taken_is_not_sent),
        cmocka_unit_test(
            a_graph_that_is_destroyed_while_compiling_keeps_its_weights_for_each_reader),
        cmocka_unit_test(an_idiom_that_ends_in_a_view_does_not_take_work_from_the_device),
        cmocka_unit_test(a_device_that_no_hint_needs_is_not_opened),
        cmocka_unit_test(a_device_in_the_hosts_memory_needs_no_copy),
        cmocka_unit_test(an_output_is_brought_to_the_device_once_a_launch_unless_it_is_there),
        cmocka_unit_test(an_output_that_is_left_on_the_device_comes_to_the_host_only_on_request),
        cmocka_unit_test(the_results_of_a_stream_may_be_left_on_the_device),
        cmocka_unit_test(a_map_gets_its_results_even_when_outputs_are_left_on_the_device),
        cmocka_unit_test(with_no_device_a_request_gives_the_hosts_tensor_and_says_so),
        cmocka_unit_test(a_dynamic_output_may_grow_between_requests),
        cmocka_unit_test(memory_on_a_device_counts_towards_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
