/* Running a residual network on the back end in each way that the API allows. */
#include "conformance/networks.h"
#include "conformance/subject.h"
#include "support/ledger.h"

#include <graphrun/policy.h>

#include <string.h>

enum {
    FRAMES = 6
};

static network net;
static gr_error error;
static gr_tensor *frames[FRAMES];
static float scores[FRAMES][10];

static int compute_expectations(void **state)
{
    (void)state;
    build_residual_network(&net, NULL);
    fixture plain = start_with_hint(net.graph, 0, "reference");
    for (size_t i = 0; i < FRAMES; i++) {
        frames[i] = random_tensor(&(uint64_t){i}, net.inputs[0].shape, net.inputs[0].rank);
        fixture_run(&plain, frames[i], 1);
        memcpy(scores[i], fixture_output(&plain, 0).data, sizeof scores[i]);
    }
    fixture_stop(&plain);
    destroy_network(&net);
    return 0;
}

static int forget_expectations(void **state)
{
    (void)state;
    for (size_t i = 0; i < FRAMES; i++)
        gr_tensor_destroy(frames[i]);
    return 0;
}

static fixture start(int threads)
{
    build_residual_network(&net, NULL);
    fixture running = start_with_hint(net.graph, threads, candidate->hint);
    destroy_network(&net);
    return running;
}

static void assert_scores(gr_run *run, size_t frame)
{
    gr_tensor output;
    assert_ok(gr_request_tensor(run, 0, GR_HOST, &output, &error), error);
    assert_floats_near(output.data, scores[frame], 10, 1e-5);
}

static void assert_runs(gr_run *run, size_t frame)
{
    assert_ok(gr_launch(run, frames[frame], 1, NULL, &error), error);
    assert_ok(gr_wait(run, &error), error);
    assert_scores(run, frame);
}

TEST(a_run_is_right_each_time_on_any_number_of_threads)
{
    for (int threads = 0; threads <= 3; threads++) {
        fixture running = start(threads);
        for (size_t frame = 0; frame < 3; frame++)
            assert_runs(running.run, frame);
        fixture_stop(&running);
    }
}

TEST(an_input_needs_no_alignment)
{
    fixture running = start(1);
    char *bytes = test_malloc(gr_tensor_bytes(frames[0]) + 1);
    gr_tensor odd = *frames[0];
    odd.data = memcpy(bytes + 1, frames[0]->data, gr_tensor_bytes(frames[0]));
    fixture_run(&running, &odd, 1);
    assert_scores(running.run, 0);
    test_free(bytes);
    fixture_stop(&running);
}

TEST(runs_of_one_plan_may_be_in_flight_together)
{
    for (int threads = 0; threads <= 3; threads += 3) {
        fixture running = start(threads);
        gr_run *runs[FRAMES];
        for (size_t i = 0; i < FRAMES; i++) {
            assert_ok(gr_run_create(running.plan, &runs[i], &error), error);
            assert_ok(gr_launch(runs[i], frames[i], 1, NULL, &error), error);
        }
        for (size_t i = FRAMES; i-- > 0;) {
            assert_ok(gr_wait(runs[i], &error), error);
            assert_scores(runs[i], i);
            gr_run_destroy(runs[i]);
        }
        fixture_stop(&running);
    }
}

static void assert_pops(gr_stream *stream, size_t frame)
{
    gr_result result = {.size = sizeof result};
    assert_ok(gr_pop(stream, &result, GR_FOREVER, &error), error);
    assert_string_equal(result.message, "");
    assert_scores(result.run, frame);
    gr_release_result(stream, &result);
}

TEST(a_stream_gives_each_frame_its_own_result)
{
    for (int threads = 0; threads <= 2; threads += 2) {
        fixture running = start(threads);
        gr_stream *stream;
        gr_stream_options options = {sizeof options, .in_flight = 3};
        assert_ok(gr_stream_create(running.plan, &options, &stream, &error), error);
        for (size_t i = 0; i < (size_t)3 * FRAMES; i++) {
            gr_frame frame = {sizeof frame, frames[i % FRAMES], 1};
            assert_ok(gr_push(stream, &frame, GR_FOREVER, &error), error);
            if (i >= 3)
                assert_pops(stream, (i - 3) % FRAMES);
        }
        assert_int_equal(gr_stream_destroy(stream), GR_OK);
        fixture_stop(&running);
    }
}

TEST(a_run_may_be_cancelled_at_any_point_and_launched_again)
{
    fixture running = start(2);
    assert_runs(running.run, 0);
    for (uint64_t lag = 0; lag < 400000; lag += 20000) {
        assert_ok(gr_launch(running.run, frames[1], 1, NULL, &error), error);
        gr_status status = gr_wait_for(running.run, lag, &error);
        if (status == GR_TIMED_OUT) {
            gr_run_cancel(running.run);
            status = gr_wait(running.run, &error);
        }
        require(status == GR_OK || status == GR_CANCELLED);
        assert_runs(running.run, 2);
    }
    fixture_stop(&running);
}

TEST(every_policy_runs_it)
{
    gr_runtime *runtime;
    assert_ok(create_runtime(2, NULL, &runtime, &error), error);
    build_residual_network(&net, NULL);
    gr_compile_options options = {sizeof options, .hint = candidate->hint};
    for (int i = 0; (options.policy = gr_registry_policy(NULL, i)); i++) {
        fixture running = fixture_on(runtime, net.graph, &options);
        assert_runs(running.run, 0);
        assert_runs(running.run, 1);
        fixture_stop(&running);
    }
    destroy_network(&net);
    gr_runtime_destroy(runtime);
}

TEST(the_trace_has_every_step_and_copy)
{
    fixture running = start(2);
    gr_launch_options options = {.size = sizeof options};
    assert_ok(gr_trace_create(1000, &options.trace, &error), error);
    assert_ok(gr_launch(running.run, frames[0], 1, &options, &error), error);
    assert_ok(gr_wait(running.run, &error), error);
    size_t steps = 0;
    size_t uploads = 0;
    size_t downloads = 0;
    gr_event event = {.size = sizeof event};
    for (size_t i = 0; gr_trace_event(options.trace, i, &event); i++) {
        assert_true(event.start <= event.end);
        steps += event.tile == 0;
        uploads += strcmp(event.kernel, "upload") == 0;
        downloads += strcmp(event.kernel, "download") == 0;
    }
    assert_int_equal(steps, running.report->step_count);
    assert_int_equal(uploads, count_kernels(&running, "upload"));
    assert_int_equal(downloads, count_kernels(&running, "download"));
    bool copies = candidate->has_own_memory && count_steps_on(running.report, candidate->name) > 0;
    assert_int_equal(uploads > 0 && downloads > 0, copies);
    gr_trace_destroy(options.trace);
    fixture_stop(&running);
}

/* The run, its plan, the runtime and the graph each keep what they need. */
static void destroy_in_order(const int order[4])
{
    build_residual_network(&net, NULL);
    fixture running = start_with_hint(net.graph, 1, candidate->hint);
    for (int i = 0; i < 4; i++) {
        if (running.run)
            assert_ok(gr_launch(running.run, frames[i], 1, NULL, &error), error);
        if (order[i] == 0) {
            gr_run_destroy(running.run);
            running.run = NULL;
        } else if (order[i] == 1) {
            gr_plan_destroy(running.plan);
        } else if (order[i] == 2) {
            gr_runtime_destroy(running.runtime);
        } else {
            destroy_network(&net);
        }
        if (running.run) {
            assert_ok(gr_wait(running.run, &error), error);
            assert_scores(running.run, (size_t)i);
        }
    }
    check_devices(NULL);
}

TEST(things_may_be_destroyed_in_any_order)
{
    for (int digits = 0; digits < 256; digits++) {
        int order[] = {digits & 3, digits >> 2 & 3, digits >> 4 & 3, digits >> 6};
        if ((1 << order[0] | 1 << order[1] | 1 << order[2] | 1 << order[3]) == 15)
            destroy_in_order(order);
    }
}

static gr_status run_from_nothing(const gr_allocator *allocator)
{
    build_residual_network(&net, allocator);
    gr_compile_options options = {sizeof options, .hint = candidate->hint};
    fixture running = {0};
    gr_status status = create_runtime(0, allocator, &running.runtime, &error);
    if (status == GR_OK)
        status = gr_compile(running.runtime, net.graph, &options, &running.plan, &error);
    if (status == GR_OK)
        status = gr_run_create(running.plan, &running.run, &error);
    if (status == GR_OK)
        assert_runs(running.run, 0);
    fixture_stop(&running);
    destroy_network(&net);
    return status;
}

/* The first requests build the graph, and have nothing to do with the back end. */
static size_t requests_to_build(void)
{
    ledger books = {0};
    gr_allocator allocator = ledger_allocator(&books);
    build_residual_network(&net, &allocator);
    destroy_network(&net);
    return books.requests;
}

TEST(any_allocation_may_fail_with_a_clean_error_and_no_leak)
{
    for (size_t refused = requests_to_build() + 1;; refused += is_emulated() ? 7 : 1) {
        ledger books = {.refused = refused};
        gr_allocator allocator = ledger_allocator(&books);
        gr_status status = run_from_nothing(&allocator);
        assert_int_equal(books.outstanding, 0);
        check_devices(NULL);
        if (books.requests < refused) {
            assert_ok(status, error);
            return;
        }
        assert_fails(status, error, GR_NO_MEMORY, "out of memory");
    }
}

int try_runs(void)
{
    const struct CMUnitTest runs[] = {
        CHECKED(a_run_is_right_each_time_on_any_number_of_threads),
        CHECKED(an_input_needs_no_alignment),
        CHECKED(runs_of_one_plan_may_be_in_flight_together),
        CHECKED(a_stream_gives_each_frame_its_own_result),
        CHECKED(a_run_may_be_cancelled_at_any_point_and_launched_again),
        CHECKED(every_policy_runs_it),
        CHECKED(the_trace_has_every_step_and_copy),
        CHECKED(things_may_be_destroyed_in_any_order),
        CHECKED(any_allocation_may_fail_with_a_clean_error_and_no_leak),
    };
    return cmocka_run_group_tests(runs, compute_expectations, forget_expectations);
}
