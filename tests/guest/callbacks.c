/* Completion by a callback on the thread that finishes the work. */
#include "guest/probe.h"

typedef struct witness {
    int64_t x;
    int wanted; /* launches */
    int right;
    gr_status status;
    atomic_int calls;
} witness;

static gr_status launch_watched(gr_run *run, void (*on_done)(void *, gr_run *), witness *seen)
{
    gr_launch_options options = {sizeof options, .on_done = on_done, .user = seen};
    return launch_number(run, &seen->x, &options);
}

static void note_outcome(void *user, gr_run *run)
{
    witness *seen = user;
    seen->status = gr_wait(run, NULL);
    seen->right += has_answer(run, seen->x);
    seen->calls++;
}

TEST(a_callback_gets_the_result_though_nobody_waits)
{
    probe subject = {0};
    probe_start(&subject, 2, NULL);
    gr_run *run = make_run(&subject);
    witness seen = {.x = 7};
    assert_int_equal(launch_watched(run, note_outcome, &seen), GR_OK);
    AWAIT(seen.calls > 0);
    assert_int_equal(gr_run_destroy(run), GR_OK);
    require(seen.calls == 1 && seen.status == GR_OK && seen.right == 1);
    probe_stop(&subject);
}

static gr_status refuse(void *user, gr_call *call)
{
    (void)user;
    return gr_call_fail(call, "no");
}

TEST(a_callback_hears_of_failure_and_cancellation_too)
{
    probe subject = {.hook = refuse};
    probe_start(&subject, 1, NULL);
    gr_run *run = make_run(&subject);
    witness seen = {0};
    assert_int_equal(launch_watched(run, note_outcome, &seen), GR_OK);
    AWAIT(seen.calls == 1);
    assert_int_equal(seen.status, GR_FAILED);

    subject.is_held = true;
    assert_int_equal(launch_watched(run, note_outcome, &seen), GR_OK);
    AWAIT(subject.entered == 2);
    gr_run_cancel(run);
    AWAIT(seen.calls == 2);
    require(seen.status == GR_CANCELLED && seen.right == 0);
    gr_run_destroy(run);
    probe_stop(&subject);
}

static void launch_again(void *user, gr_run *run)
{
    witness *seen = user;
    seen->right += has_answer(run, seen->x++);
    if (++seen->calls < seen->wanted)
        launch_watched(run, launch_again, seen);
}

/* So many that the stack would overflow, if each launch ran inside the callback before it. */
TEST(a_callback_may_launch_again)
{
    for (int threads = 0; threads <= 2; threads++) {
        probe subject = {0};
        probe_start(&subject, threads, NULL);
        gr_run *run = make_run(&subject);
        witness seen = {.wanted = 20000};
        assert_int_equal(launch_watched(run, launch_again, &seen), GR_OK);
        if (threads == 0)
            assert_int_equal(gr_wait(run, NULL), GR_OK);
        AWAIT(seen.calls == seen.wanted);
        assert_int_equal(gr_run_destroy(run), GR_OK);
        require(seen.right == seen.wanted && subject.entered == seen.wanted);
        probe_stop(&subject);
    }
}

static void try_to_destroy(void *user, gr_run *run)
{
    witness *seen = user;
    seen->status = gr_run_destroy(run);
    seen->calls++;
}

TEST(a_callback_cannot_destroy_its_run)
{
    for (int threads = 0; threads <= 2; threads++) {
        probe subject = {0};
        probe_start(&subject, threads, NULL);
        gr_run *run = make_run(&subject);
        witness seen = {0};
        gr_launch_options options = {sizeof options, .on_done = try_to_destroy, .user = &seen};
        assert_true(runs_right(run, 3, &options));
        require(seen.calls == 1 && seen.status == GR_BUSY);
        assert_true(runs_right(run, 4, NULL));
        assert_int_equal(gr_run_destroy(run), GR_OK);
        probe_stop(&subject);
    }
}

typedef struct consumer {
    atomic_int right;
    atomic_int calls;
    atomic_int refusals;
} consumer;

static void consume(void *user, gr_stream *stream)
{
    consumer *seen = user;
    seen->calls++;
    seen->refusals += gr_stream_destroy(stream) == GR_BUSY;
    while (pops_right(stream, 0))
        seen->right++;
}

TEST(a_streams_callback_may_pop_every_frame_but_cannot_destroy_it)
{
    static int64_t numbers[500];
    for (int threads = 1; threads <= 3; threads++) {
        probe subject = {0};
        probe_start(&subject, threads, NULL);
        consumer seen = {0};
        gr_stream_options options = {sizeof options, 3, .on_result = consume, .user = &seen};
        gr_stream *stream = make_stream(&subject, &options);
        for (int i = 0; i < 500; i++) {
            numbers[i] = i;
            assert_int_equal(push_number(stream, &numbers[i]), GR_OK);
        }
        AWAIT(seen.right == 500);
        assert_int_equal(gr_stream_destroy(stream), GR_OK);
        assert_int_equal(seen.refusals, seen.calls);
        probe_stop(&subject);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_callback_gets_the_result_though_nobody_waits),
        cmocka_unit_test(a_callback_hears_of_failure_and_cancellation_too),
        cmocka_unit_test(a_callback_may_launch_again),
        cmocka_unit_test(a_callback_cannot_destroy_its_run),
        cmocka_unit_test(a_streams_callback_may_pop_every_frame_but_cannot_destroy_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
