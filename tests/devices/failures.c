/* Whichever call of a device fails, the error is clear, nothing leaks, and work can go on. */
#include "conformance/networks.h"
#include "devices/bench.h"

#include <string.h>

#define BLAME "the device 'test' failed: " TEST_DEVICE_FAILURE

/* Values cross to the host and back several times, on both of a block's branches. */
static const char some_ops[] = "Conv,Add,MatMul,MaxPool";

static const test_device_settings modes[] = {
    {.ops = some_ops},
    {0},
    {.ops = some_ops, .is_synchronous = true},
    {.ops = some_ops, .uses_host_memory = true},
};

static gr_status try_run(const fixture *running, const gr_tensor *input)
{
    assert_ok(gr_launch(running->run, input, 1, NULL, &error), error);
    return gr_wait(running->run, &error);
}

static void fail_each_call_of_a_run(test_device_settings mode, int threads, bool later)
{
    set_up(mode);
    network net;
    build_residual_network(&net, NULL);
    gr_compile_options options = {sizeof options, .hint = "test,cpu"};
    fixture running = fixture_start_with(registry, net.graph, threads, &options);
    float expected[10];
    fixture_run(&running, net.inputs, 1);
    memcpy(expected, fixture_output(&running, 0).data, sizeof expected);
    for (size_t nth = 1;; nth++) {
        test_device_fail(device, TEST_ANY_CALL, nth, later);
        gr_status status = try_run(&running, net.inputs);
        if (test_device_count(device).failures < nth) {
            assert_ok(status, error);
            assert_true(nth > 10);
            break;
        }
        assert_fails(status, error, GR_FAILED, BLAME);
        assert_non_null(strstr(error.message, "node 'layer"));
        gr_tensor output;
        assert_int_equal(gr_request_tensor(running.run, 0, GR_HOST, &output, NULL), GR_FAILED);
        fixture_run(&running, net.inputs, 1);
        assert_memory_equal(fixture_output(&running, 0).data, expected, sizeof expected);
    }
    fixture_stop(&running);
    destroy_network(&net);
    tear_down();
}

TEST(any_kernel_or_copy_may_fail_and_the_run_can_be_launched_again)
{
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        for (int variant = 0; variant < 4; variant++)
            fail_each_call_of_a_run(modes[i], variant & 2, variant & 1);
}

static gr_status get_ready(gr_runtime *runtime, const gr_graph *built, fixture *running)
{
    gr_compile_options options = {sizeof options, .hint = "test,cpu"};
    *running = (fixture){0};
    gr_status status = gr_compile(runtime, built, &options, &running->plan, &error);
    return status == GR_OK ? gr_run_create(running->plan, &running->run, &error) : status;
}

TEST(any_call_may_fail_while_compiling_or_making_a_run_and_a_second_try_works)
{
    for (size_t nth = 2;; nth++) {
        set_up(modes[0]);
        network net;
        build_residual_network(&net, NULL);
        gr_runtime *runtime;
        gr_runtime_options options = {sizeof options, .registry = registry};
        assert_ok(gr_runtime_create(0, &options, &runtime, &error), error);
        test_device_fail(device, TEST_ANY_CALL, nth, false);
        fixture running;
        gr_status status = get_ready(runtime, net.graph, &running);
        bool has_failed = test_device_count(device).failures > 0;
        if (has_failed) {
            assert_fails(status, error, GR_FAILED, BLAME);
            fixture_stop(&running);
            assert_ok(get_ready(runtime, net.graph, &running), error);
            fixture_run(&running, net.inputs, 1);
        }
        fixture_stop(&running);
        gr_runtime_destroy(runtime);
        destroy_network(&net);
        tear_down();
        if (!has_failed) {
            assert_true(status == GR_OK && nth > 20);
            return;
        }
    }
}

TEST(a_device_that_cannot_be_opened_is_an_unmet_hint)
{
    set_up((test_device_settings){0});
    test_device_fail(device, TEST_OPEN, 1, false);
    add_result(root, add_first(), "y");
    fixture running = start(0, "test");
    const char *cause = "'test' cannot be opened: " TEST_DEVICE_FAILURE;
    assert_non_null(strstr(gr_plan_warning(running.plan, 0), cause));
    fixture_run(&running, four, 1);
    assert_output(&running, 0, FLOATS(-1, 2, -3, 4));
    gr_plan *plan;
    gr_compile_options strict = {sizeof strict, .hint = "test", .strict = true};
    assert_fails(gr_compile(running.runtime, graph, &strict, &plan, &error), error, GR_UNSUPPORTED,
                 cause);
    assert_int_equal(test_device_count(device).calls[TEST_OPEN], 1);
    fixture_stop(&running);
    tear_down();
}

TEST(a_request_may_fail_and_be_made_again)
{
    set_up((test_device_settings){.ops = "Neg"});
    gr_node *first = add_first();
    add_result(root, first, "on the device");
    add_result(root, add_op(root, NULL, "Abs", first), "on the host");
    gr_compile_options options = {sizeof options, .hint = "test,cpu", .outputs_in = GR_DEVICE};
    fixture running = fixture_start_with(registry, graph, 1, &options);
    gr_tensor tensor;
    for (int later = 0; later < 2; later++) {
        fixture_run(&running, four, 1);
        test_device_fail(device, TEST_DOWNLOAD, 1, later);
        assert_fails(gr_request_tensor(running.run, 0, GR_HOST, &tensor, &error), error, GR_FAILED,
                     BLAME);
        assert_output(&running, 0, FLOATS(-1, 2, -3, 4));
        for (int i = 0; i < 2 - later; i++) {
            test_device_fail(device, i + later == 0 ? TEST_ALLOCATE : TEST_UPLOAD, 1, later);
            assert_fails(gr_request_tensor(running.run, 1, GR_DEVICE, &tensor, &error), error,
                         GR_FAILED, BLAME);
        }
        float found[4];
        assert_ok(gr_request_tensor(running.run, 1, GR_DEVICE, &tensor, &error), error);
        require(test_device_peek(device, found, tensor.data, sizeof found));
        assert_floats_near(found, FLOATS(1, 2, 3, 4), 4, 0);
    }
    fixture_stop(&running);
    tear_down();
}

TEST(a_failure_in_one_frame_leaves_the_others_alone)
{
    set_up((test_device_settings){0});
    add_result(root, add_first(), "y");
    fixture running = start(2, "test");
    gr_stream *stream;
    assert_ok(gr_stream_create(running.plan, NULL, &stream, &error), error);
    test_device_fail(device, TEST_START, 2, true);
    for (int i = 0; i < 4; i++)
        assert_ok(gr_push(stream, &(gr_frame){sizeof(gr_frame), four, 1}, GR_FOREVER, &error),
                  error);
    int failed = 0;
    for (int i = 0; i < 4; i++) {
        gr_result result = {.size = sizeof result};
        assert_ok(gr_pop(stream, &result, GR_FOREVER, &error), error);
        failed += result.status == GR_FAILED && strstr(result.message, BLAME);
        if (result.status != GR_FAILED)
            assert_output(&(fixture){.run = result.run}, 0, FLOATS(-1, 2, -3, 4));
        gr_release_result(stream, &result);
    }
    assert_int_equal(failed, 1);
    gr_stream_destroy(stream);
    fixture_stop(&running);
    tear_down();
}

TEST(any_call_may_fail_inside_a_map)
{
    for (size_t nth = 2;; nth++) {
        set_up((test_device_settings){0});
        gr_node *map = gr_make_map(gr_create_internal_node(root, "each"));
        add_result(map, add_op(map, NULL, "Abs", add_source(map, "item", NULL, GR_ANY)), "result");
        gr_create_edge(add_first(), map, GR_ALL_TO_ALL, 0, 0);
        add_result(root, map, "y");
        gr_runtime *runtime;
        gr_runtime_options options = {sizeof options, .registry = registry};
        assert_ok(gr_runtime_create(2, &options, &runtime, &error), error);
        test_device_fail(device, TEST_ANY_CALL, nth, true);
        fixture running;
        gr_status status = get_ready(runtime, graph, &running);
        if (status == GR_OK)
            status = try_run(&running, four);
        bool has_failed = test_device_count(device).failures > 0;
        if (has_failed)
            assert_fails(status, error, GR_FAILED, BLAME);
        if (has_failed && running.run) {
            fixture_run(&running, four, 1);
            assert_output(&running, 0, FLOATS(1, 2, 3, 4));
        }
        fixture_stop(&running);
        gr_runtime_destroy(runtime);
        tear_down();
        if (!has_failed) {
            assert_true(status == GR_OK && nth > 15);
            return;
        }
    }
}

static gr_status refuse(gr_call *call)
{
    test_device_await_work(device);
    ++*(atomic_uint *)gr_call_user(call);
    return gr_call_fail(call, "not today");
}

TEST(a_run_that_fails_on_the_host_waits_for_the_device)
{
    set_up((test_device_settings){0});
    add_result(root, add_first(), "y");
    atomic_uint refusals = 0;
    gr_create_function_node(root, "host", FUNCTION(refuse, .user = &refusals));
    fixture running = start(2, "test,cpu");
    test_device_hold(device);
    assert_ok(gr_launch(running.run, four, 1, NULL, &error), error);
    require(reaches(&refusals, 1));
    assert_int_equal(gr_wait_for(running.run, 5000000, &error), GR_TIMED_OUT);
    test_device_release(device);
    assert_fails(gr_wait(running.run, &error), error, GR_FAILED, "not today");
    fixture_stop(&running);
    tear_down();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_kernel_or_copy_may_fail_and_the_run_can_be_launched_again),
        cmocka_unit_test(any_call_may_fail_while_compiling_or_making_a_run_and_a_second_try_works),
        cmocka_unit_test(a_device_that_cannot_be_opened_is_an_unmet_hint),
        cmocka_unit_test(a_request_may_fail_and_be_made_again),
        cmocka_unit_test(a_failure_in_one_frame_leaves_the_others_alone),
        cmocka_unit_test(any_call_may_fail_inside_a_map),
        cmocka_unit_test(a_run_that_fails_on_the_host_waits_for_the_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
