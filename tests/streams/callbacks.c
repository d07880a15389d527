/* Being told of results, directly or on a host's loop. */
#include "streams/rig.h"

#include <uv.h>

typedef struct listener {
    rig *rig;
    atomic_uint calls;
    atomic_uint popped;
    atomic_uint outcomes[GR_CLOSED];
    atomic_uint mistakes;
    int refill; /* after each frame it pushes the one that is this much later, while there is one */

    uv_loop_t loop;
    gr_mailbox *mailbox;
    uv_thread_t loop_thread;
    unsigned last; /* it destroys the stream and the mailbox after this many results */
} listener;

static void take_results(void *user, gr_stream *stream)
{
    listener *self = user;
    self->calls++;
    gr_result result = {.size = sizeof result};
    while (gr_pop(stream, &result, 0, NULL) == GR_OK) {
        int64_t number = number_of(&result);
        self->mistakes += result.status == GR_OK && output_of(&result, 0) != number * number;
        self->outcomes[result.status]++;
        gr_release_result(stream, &result);
        if (self->refill > 0 && number + self->refill < RIG_FRAMES)
            self->mistakes += try_push(self->rig, (int)number + self->refill, 0, 0) != GR_OK;
        self->popped++;
    }
}

TEST(callbacks_alone_keep_a_stream_going)
{
    for (int workers = 1; workers <= 4; workers++) {
        listener heard = {rig_create(), .refill = 4};
        rig_open(heard.rig, workers,
                 OPTIONS(.in_flight = 3, .depth = 4, .on_result = take_results, .user = &heard));
        push_range(heard.rig, 0, 4);
        assert_true(reaches(&heard.popped, RIG_FRAMES));
        rig_stop(heard.rig);
        assert_int_equal(heard.outcomes[GR_OK], RIG_FRAMES);
        assert_int_equal(heard.mistakes, 0);
    }
}

TEST(frames_that_never_start_are_announced_too)
{
    listener heard = {rig_create()};
    rig_open(heard.rig, 0,
             OPTIONS(.in_flight = 1, .drop_late = true, .on_result = take_results, .user = &heard));
    assert_int_equal(try_push(heard.rig, 0, 1, 0), GR_OK);
    assert_int_equal(heard.outcomes[GR_DROPPED], 1);
    rig_stop(heard.rig);
}

static void count_calls(void *user, gr_stream *stream)
{
    (void)stream;
    ((listener *)user)->calls++;
}

TEST(cancelling_calls_back_but_destroying_does_not)
{
    listener heard = {rig_create()};
    rig_open(heard.rig, 0, OPTIONS(.on_result = count_calls, .user = &heard));
    push_range(heard.rig, 0, 4);
    assert_int_equal(heard.calls, 0);
    gr_stream_cancel(heard.rig->stream);
    assert_int_equal(heard.calls, 1);
    push_range(heard.rig, 4, 6);
    rig_stop(heard.rig);
    assert_int_equal(heard.calls, 1);
}

static void try_to_destroy(void *user, gr_stream *stream)
{
    listener *self = user;
    self->mistakes += gr_stream_destroy(stream) != GR_BUSY;
    self->calls++;
}

TEST(a_callback_without_a_mailbox_cannot_destroy_the_stream)
{
    listener heard = {rig_create()};
    rig_open(heard.rig, 1, OPTIONS(.drop_late = true, .on_result = try_to_destroy, .user = &heard));
    push_range(heard.rig, 0, 1);
    assert_true(reaches(&heard.calls, 1));
    /* This one is called back from inside the push. */
    assert_int_equal(try_push(heard.rig, 1, 1, 0), GR_OK);
    assert_int_equal(heard.calls, 2);
    assert_int_equal(heard.mistakes, 0);
    rig_stop(heard.rig);
}

static void take_results_on_loop(void *user, gr_stream *stream)
{
    listener *self = user;
    uv_thread_t thread = uv_thread_self();
    self->mistakes += !uv_thread_equal(&thread, &self->loop_thread);
    take_results(user, stream);
    if (self->popped < self->last)
        return;
    self->mistakes += gr_stream_destroy(stream) != GR_OK;
    self->rig->stream = NULL;
    gr_mailbox_destroy(self->mailbox);
}

static void open_on_loop(listener *heard, int workers)
{
    heard->loop_thread = uv_thread_self();
    require(uv_loop_init(&heard->loop) == 0);
    gr_error error;
    assert_ok(gr_mailbox_create(&heard->loop, &heard->mailbox, &error), error);
    rig_open(heard->rig, workers,
             OPTIONS(.on_result = take_results_on_loop, .user = heard, .mailbox = heard->mailbox));
}

static void run_loop_out(listener *heard)
{
    uv_run(&heard->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&heard->loop), 0);
    assert_int_equal(heard->mistakes, 0);
    rig_stop(heard->rig);
}

TEST(a_mailbox_brings_results_to_the_loop_which_may_destroy_the_stream_in_full_flow)
{
    for (int workers = 1; workers <= 3; workers++) {
        listener heard = {rig_create(), .refill = 4, .last = 500};
        open_on_loop(&heard, workers);
        push_range(heard.rig, 0, 4);
        run_loop_out(&heard);
        assert_true(heard.outcomes[GR_OK] >= 500);
    }
}

TEST(a_destroyed_stream_leaves_no_callback_in_the_mailbox)
{
    listener heard = {rig_create()};
    open_on_loop(&heard, 0);
    push_range(heard.rig, 0, 1);
    pop_range(heard.rig, 0, 1, GR_OK);
    gr_stream_destroy(heard.rig->stream);
    heard.rig->stream = NULL;
    uv_run(&heard.loop, UV_RUN_NOWAIT);
    gr_mailbox_destroy(heard.mailbox);
    run_loop_out(&heard);
    assert_int_equal(heard.calls, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callbacks_alone_keep_a_stream_going),
        cmocka_unit_test(frames_that_never_start_are_announced_too),
        cmocka_unit_test(cancelling_calls_back_but_destroying_does_not),
        cmocka_unit_test(a_callback_without_a_mailbox_cannot_destroy_the_stream),
        cmocka_unit_test(
            a_mailbox_brings_results_to_the_loop_which_may_destroy_the_stream_in_full_flow),
        cmocka_unit_test(a_destroyed_stream_leaves_no_callback_in_the_mailbox),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
