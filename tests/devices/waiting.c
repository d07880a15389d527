/* While a device is at work no thread waits for it, and its run cannot end. */
#include "devices/bench.h"

#include <string.h>

#define MILLISECOND UINT64_C(1000000)

static const float result[] = {1, 0, 3, 0};

/* On the device, the host and the device. */
static fixture start_chain(int threads, bool uses_host_memory)
{
    set_up((test_device_settings){.ops = "Neg,Relu", .uses_host_memory = uses_host_memory});
    gr_node *middle = add_op(root, "middle", "Neg", add_op(root, NULL, "Neg", add_first()));
    gr_set_hint(middle, "cpu");
    add_result(root, add_op(root, "last", "Relu", add_op(root, NULL, "Neg", middle)), "y");
    return start(threads, "test");
}

static void launch_held(const fixture *running, const gr_launch_options *options)
{
    test_device_hold(device);
    assert_ok(gr_launch(running->run, four, 1, options, &error), error);
    test_device_await_work(device);
}

static void assert_in_flight(const fixture *running, uint64_t patience)
{
    assert_int_equal(gr_wait_for(running->run, patience, &error), GR_TIMED_OUT);
}

static void run_again_and_stop(fixture *running)
{
    fixture_run(running, four, 1);
    assert_output(running, 0, result);
    fixture_stop(running);
    tear_down();
}

static void count_call(void *user, gr_run *run)
{
    (void)run;
    ++*(atomic_uint *)user;
}

TEST(the_only_worker_finishes_another_run_while_the_device_is_held)
{
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        fixture running = start_chain(1, is_shared);
        fixture other = fixture_on(running.runtime, graph, NULL);
        launch_held(&running, &(gr_launch_options){sizeof(gr_launch_options), .priority = 1});
        atomic_uint ended = 0;
        gr_launch_options options = {sizeof options, .on_done = count_call, .user = &ended};
        assert_ok(gr_launch(other.run, four, 1, &options, &error), error);
        require(reaches(&ended, 1));
        assert_in_flight(&running, MILLISECOND);
        test_device_release(device);
        assert_ok(gr_wait(running.run, &error), error);
        assert_output(&running, 0, result);
        fixture_stop(&other);
        run_again_and_stop(&running);
    }
}

static gr_status release_device(gr_call *call)
{
    (void)call;
    test_device_release(device);
    return GR_OK;
}

TEST(the_hosts_part_of_a_run_goes_on_while_the_device_is_held)
{
    for (int threads = 0; threads <= 1; threads++) {
        set_up((test_device_settings){0});
        add_result(root, add_first(), "y");
        gr_create_function_node(root, "release", FUNCTION(release_device));
        fixture running = start(threads, "test,cpu");
        test_device_hold(device);
        fixture_run(&running, four, 1);
        assert_output(&running, 0, FLOATS(-1, 2, -3, 4));
        fixture_stop(&running);
        tear_down();
    }
}

static gr_status note_starts(gr_call *call)
{
    *(size_t *)gr_call_user(call) = test_device_count(device).calls[TEST_START];
    return GR_OK;
}

/* The function's bytes put its estimate between the time to start the product and to compute it.
 * In the host's memory, the product is the last step of its branch. */
static size_t count_starts_before_function(const char *policy, bool uses_host_memory)
{
    static float zeros[500][500];
    set_up((test_device_settings){.uses_host_memory = uses_host_memory});
    size_t starts = 0;
    gr_node *function = gr_create_function_node(
        root, "host",
        FUNCTION(note_starts, PORTS({"x", GR_IN, GR_FLOAT32, GR_ANY}), .user = &starts));
    gr_create_edge(add_source(root, "large", GR_INTS(500, 500)), function, GR_ALL_TO_ALL, 0, 0);
    gr_node *square = add_source(root, "square", GR_INTS(160, 160));
    add_result(root, add_op(root, NULL, "MatMul", square, square), "y");
    gr_compile_options options = {sizeof options, .hint = "test,cpu"};
    assert_ok(gr_registry_find_policy(NULL, policy, &options.policy, &error), error);
    fixture running = fixture_start_with(registry, graph, 0, &options);
    gr_tensor inputs[] = {{zeros, GR_FLOAT32, 2, {500, 500}}, {zeros, GR_FLOAT32, 2, {160, 160}}};
    fixture_run(&running, inputs, 2);
    fixture_stop(&running);
    tear_down();
    return starts;
}

TEST(a_policy_starts_long_work_on_the_device_before_shorter_work_on_the_only_slot)
{
    static const char *const policies[] = {"critical-path", "heft", "search"};
    for (size_t i = 0; i < sizeof policies / sizeof *policies; i++)
        for (int is_shared = 0; is_shared < 2; is_shared++)
            assert_int_equal(count_starts_before_function(policies[i], is_shared), 1);
}

TEST(with_no_workers_a_wait_gives_up_on_a_held_device_and_can_be_taken_up_again)
{
    fixture running = start_chain(0, false);
    test_device_hold(device);
    assert_ok(gr_launch(running.run, four, 1, NULL, &error), error);
    while (test_device_count(device).notifies == 0)
        assert_in_flight(&running, MILLISECOND);
    test_device_release(device);
    assert_ok(gr_wait(running.run, &error), error);
    assert_output(&running, 0, result);
    run_again_and_stop(&running);
}

/* The device may still read the caller's input, so the run must not end before it has. */
TEST(a_cancelled_run_ends_only_once_the_device_has_let_go)
{
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        fixture running = start_chain(2, is_shared);
        launch_held(&running, NULL);
        gr_run_cancel(running.run);
        assert_in_flight(&running, 5 * MILLISECOND);
        test_device_release(device);
        assert_int_equal(gr_wait(running.run, &error), GR_CANCELLED);
        assert_in_range(test_device_count(device).calls[TEST_START], 0, 2);
        run_again_and_stop(&running);
    }
}

TEST(a_run_expires_while_the_device_is_held)
{
    for (int threads = 0; threads <= 2; threads += 2) {
        fixture running = start_chain(threads, false);
        test_device_hold(device);
        gr_launch_options options = {sizeof options, .expiry = gr_now() + 10 * MILLISECOND};
        assert_ok(gr_launch(running.run, four, 1, &options, &error), error);
        /* On a busy machine it may expire before it reaches the device. */
        gr_status status = gr_wait_for(running.run, 15 * MILLISECOND, &error);
        test_device_release(device);
        assert_int_equal(status == GR_TIMED_OUT ? gr_wait(running.run, &error) : status,
                         GR_EXPIRED);
        run_again_and_stop(&running);
    }
}

TEST(a_stream_that_is_cancelled_on_a_held_device_gives_every_frame_back)
{
    fixture running = start_chain(2, false);
    gr_stream *stream;
    assert_ok(gr_stream_create(running.plan, NULL, &stream, &error), error);
    gr_frame frame = {sizeof frame, four, 1};
    gr_result popped = {.size = sizeof popped};
    test_device_hold(device);
    for (int i = 0; i < 4; i++)
        assert_ok(gr_push(stream, &frame, GR_FOREVER, &error), error);
    test_device_await_work(device);
    gr_stream_cancel(stream);
    test_device_release(device);
    for (int i = 0; i < 5; i++) {
        if (i == 4)
            assert_ok(gr_push(stream, &frame, GR_FOREVER, &error), error);
        assert_ok(gr_pop(stream, &popped, GR_FOREVER, &error), error);
        assert_int_equal(popped.status, i < 4 ? GR_CANCELLED : GR_OK);
        gr_release_result(stream, &popped);
    }
    gr_stream_destroy(stream);
    run_again_and_stop(&running);
}

TEST(a_trace_has_the_time_for_which_the_device_had_each_step)
{
    set_up((test_device_settings){.kernel_ns = 2 * MILLISECOND});
    add_result(root, add_op(root, "second", "Abs", add_first()), "y");
    fixture running = start(1, "test");
    gr_launch_options options = {.size = sizeof options};
    assert_ok(gr_trace_create(10, &options.trace, &error), error);
    assert_ok(gr_launch(running.run, four, 1, &options, &error), error);
    assert_ok(gr_wait(running.run, &error), error);
    static const char *const kernels[] = {"upload", "simulated", "simulated", "download"};
    gr_event event = {.size = sizeof event};
    uint64_t last_end = 0;
    for (size_t i = 0; i < 4; i++) {
        require(gr_trace_event(options.trace, i, &event));
        assert_string_equal(event.kernel, kernels[i]);
        assert_string_equal(event.backend, "test");
        require(event.is_on_device && event.slot >= 1 && event.start >= last_end);
        require(i == 0 || i == 3 || event.end - event.start >= 2 * MILLISECOND);
        last_end = event.end;
    }
    assert_false(gr_trace_event(options.trace, 4, &event));
    gr_trace_destroy(options.trace);
    fixture_stop(&running);
    tear_down();
}

TEST(the_test_device_takes_at_least_its_modelled_time_and_remembers_results)
{
    set_up((test_device_settings){.fast_ops = "Abs", .flops = 4000, .memoises = true});
    add_result(root, add_op(root, NULL, "Abs", add_first()), "y");
    fixture running = start(1, "test");
    for (int factor = 1; factor <= 3; factor++) {
        test_device_slow_down(device, factor);
        uint64_t begun = gr_now();
        fixture_run(&running, four, 1);
        require(gr_now() - begun >= (uint64_t)factor * (MILLISECOND - 1));
        assert_output(&running, 0, FLOATS(1, 2, 3, 4));
        assert_int_equal(test_device_count(device).computed, 2);
    }
    fixture_run(&running, &(gr_tensor){(float[]){1, -2, 3, -5}, GR_FLOAT32, 1, {4}}, 1);
    assert_output(&running, 0, FLOATS(1, 2, 3, 5));
    fixture_stop(&running);
    tear_down();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_only_worker_finishes_another_run_while_the_device_is_held),
        cmocka_unit_test(the_hosts_part_of_a_run_goes_on_while_the_device_is_held),
        cmocka_unit_test(
            a_policy_starts_long_work_on_the_device_before_shorter_work_on_the_only_slot),
        cmocka_unit_test(
            with_no_workers_a_wait_gives_up_on_a_held_device_and_can_be_taken_up_again),
        cmocka_unit_test(a_cancelled_run_ends_only_once_the_device_has_let_go),
        cmocka_unit_test(a_run_expires_while_the_device_is_held),
        cmocka_unit_test(a_stream_that_is_cancelled_on_a_held_device_gives_every_frame_back),
        cmocka_unit_test(a_trace_has_the_time_for_which_the_device_had_each_step),
        cmocka_unit_test(the_test_device_takes_at_least_its_modelled_time_and_remembers_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
