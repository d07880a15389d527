/* Destroying something during a run waits, refuses, or lets the run keep what it needs. */
#include "guest/probe.h"
#include "support/ledger.h"

static void start_counted(probe *subject, int threads, ledger *books)
{
    gr_allocator allocator = ledger_allocator(books);
    probe_start(subject, threads, &(gr_runtime_options){sizeof(gr_runtime_options), &allocator});
}

static void let_go_later(void *argument)
{
    probe *subject = argument;
    give_a_chance();
    subject->is_held = false;
}

static void note_answer(void *user, gr_run *run)
{
    *(bool *)user = has_answer(run, 8);
}

TEST(destroying_a_run_waits_for_its_nodes_and_its_callback)
{
    for (int threads = 0; threads <= 2; threads++) {
        ledger books = {0};
        probe subject = {.is_held = true};
        start_counted(&subject, threads, &books);
        gr_run *run = make_run(&subject);
        bool was_right = false;
        gr_launch_options options = {sizeof options, .on_done = note_answer, .user = &was_right};
        int64_t x = 8;
        assert_int_equal(launch_number(run, &x, &options), GR_OK);
        AWAIT(threads == 0 || subject.entered == 1);
        uv_thread_t other = start_thread(let_go_later, &subject);
        assert_int_equal(gr_run_destroy(run), GR_OK);
        require(subject.left == 1 && was_right);
        join_thread(other);
        probe_stop(&subject);
        assert_int_equal(books.outstanding, 0);
    }
}

TEST(a_run_and_a_stream_outlive_their_plan_and_runtime)
{
    for (int threads = 0; threads <= 2; threads++) {
        ledger books = {0};
        probe subject = {.is_held = true};
        start_counted(&subject, threads, &books);
        gr_run *run = make_run(&subject);
        gr_stream *stream = make_stream(&subject, NULL);
        int64_t x = 5;
        require(launch_number(run, &x, NULL) == GR_OK && push_number(stream, &x) == GR_OK);
        AWAIT(subject.entered == threads);
        probe_stop(&subject);
        subject.is_held = false;

        require(gr_wait(run, NULL) == GR_OK && has_answer(run, x) && runs_right(run, 6, NULL));
        gr_run_destroy(run);
        assert_true(pops_right(stream, GR_FOREVER));
        require(push_number(stream, &x) == GR_OK && pops_right(stream, GR_FOREVER));
        gr_stream_destroy(stream);
        assert_int_equal(books.outstanding, 0);
    }
}

static gr_status dawdle(void *user, gr_call *call)
{
    (void)user, (void)call;
    give_a_chance();
    return GR_OK;
}

static void count_call(void *user, gr_stream *stream)
{
    (void)stream;
    ++*(atomic_int *)user;
}

/* Nothing lets the held nodes go, but their being cancelled. */
TEST(destroying_a_stream_cancels_its_frames_and_waits_for_their_nodes)
{
    for (int threads = 0; threads <= 2; threads++) {
        ledger books = {0};
        probe subject = {dawdle, .is_held = true};
        start_counted(&subject, threads, &books);
        atomic_int calls = 0;
        gr_stream_options options = {sizeof options, 3, 3, .on_result = count_call, .user = &calls};
        gr_stream *stream = make_stream(&subject, &options);
        int64_t x = 5;
        for (int i = 0; i < 6; i++)
            assert_int_equal(push_number(stream, &x), GR_OK);
        AWAIT(subject.entered == threads);
        assert_int_equal(gr_stream_destroy(stream), GR_OK);
        require(subject.left == threads && subject.entered == threads && calls == 0);
        probe_stop(&subject);
        assert_int_equal(books.outstanding, 0);
    }
}

static gr_status destroy_run(void *user, gr_call *call)
{
    gr_run **run = user;
    return gr_run_destroy(*run) == GR_BUSY ? GR_OK : gr_call_fail(call, "it was not refused");
}

static gr_status destroy_stream(void *user, gr_call *call)
{
    gr_stream **stream = user;
    return gr_stream_destroy(*stream) == GR_BUSY ? GR_OK : gr_call_fail(call, "it was not refused");
}

TEST(a_node_cannot_destroy_its_own_run_or_stream)
{
    for (int threads = 0; threads <= 2; threads++) {
        gr_run *run;
        probe subject = {destroy_run, &run};
        probe_start(&subject, threads, NULL);
        run = make_run(&subject);
        assert_true(runs_right(run, 1, NULL));
        assert_int_equal(gr_run_destroy(run), GR_OK);

        gr_stream *stream = make_stream(&subject, NULL);
        subject.hook = destroy_stream;
        subject.user = &stream;
        int64_t x = 2;
        require(push_number(stream, &x) == GR_OK && pops_right(stream, GR_FOREVER));
        assert_int_equal(gr_stream_destroy(stream), GR_OK);
        probe_stop(&subject);
    }
}

static gr_status destroy_plan_and_runtime(void *user, gr_call *call)
{
    (void)call;
    probe_stop(user);
    return GR_OK;
}

TEST(a_node_may_destroy_its_plan_and_runtime)
{
    ledger books = {0};
    probe subject = {destroy_plan_and_runtime, &subject};
    start_counted(&subject, 2, &books);
    gr_run *run = make_run(&subject);
    int64_t x = 3;
    assert_int_equal(launch_number(run, &x, NULL), GR_OK);
    AWAIT(subject.left == 1);
    require(gr_wait(run, NULL) == GR_OK && has_answer(run, x));
    gr_run_destroy(run);
    assert_int_equal(books.outstanding, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(destroying_a_run_waits_for_its_nodes_and_its_callback),
        cmocka_unit_test(a_run_and_a_stream_outlive_their_plan_and_runtime),
        cmocka_unit_test(destroying_a_stream_cancels_its_frames_and_waits_for_their_nodes),
        cmocka_unit_test(a_node_cannot_destroy_its_own_run_or_stream),
        cmocka_unit_test(a_node_may_destroy_its_plan_and_runtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
