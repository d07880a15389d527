/* Streams that several threads, or the nodes of graphs, use at once. */
#include "streams/rig.h"

#include <uv.h>

typedef struct party {
    rig *rig;
    int first; /* it pushes the frames from here up to `end` */
    int end;
    gr_status status;        /* of its last call */
    int numbers[RIG_FRAMES]; /* of the frames that it has popped */
    gr_status outcomes[RIG_FRAMES];
    int count;
    uv_thread_t thread;
} party;

static void push_all(void *argument)
{
    party *self = argument;
    for (int number = self->first; number < self->end && self->status == GR_OK; number++)
        self->status = try_push(self->rig, number, 0, GR_FOREVER);
}

static void pop_all(void *argument)
{
    party *self = argument;
    gr_result result = {.size = sizeof result};
    while ((self->status = gr_pop(self->rig->stream, &result, GR_FOREVER, NULL)) == GR_OK) {
        int64_t number = self->numbers[self->count] = number_of(&result);
        bool is_wrong = result.status == GR_OK && output_of(&result, 0) != number * number;
        self->outcomes[self->count++] = is_wrong ? GR_INVALID : result.status;
        gr_release_result(self->rig->stream, &result);
    }
}

static void start(party *self, uv_thread_cb body, rig *on, int first, int end)
{
    *self = (party){on, first, end};
    require(uv_thread_create(&self->thread, body, self) == 0);
}

static gr_status finish(party *self)
{
    uv_thread_join(&self->thread);
    return self->status;
}

TEST(a_blocked_push_goes_on_as_results_are_released)
{
    for (int workers = 0; workers <= 2; workers++) {
        rig *self = rig_start(workers, OPTIONS(.in_flight = 1, .depth = 1));
        party pusher;
        start(&pusher, push_all, self, 0, 200);
        pop_range(self, 0, 200, GR_OK);
        assert_int_equal(finish(&pusher), GR_OK);
        rig_stop(self);
    }
}

TEST(closing_wakes_a_blocked_push)
{
    rig *self = rig_start(1, NULL);
    push_range(self, 0, 4);
    party pusher;
    start(&pusher, push_all, self, 4, 5);
    sleep_past(gr_now() + MOMENT);
    gr_stream_close(self->stream);
    assert_int_equal(finish(&pusher), GR_CLOSED);
    pop_range(self, 0, 4, GR_OK);
    rig_stop(self);
}

TEST(closing_wakes_a_blocked_pop)
{
    rig *self = rig_start(1, NULL);
    party popper;
    start(&popper, pop_all, self, 0, 0);
    sleep_past(gr_now() + MOMENT);
    gr_stream_close(self->stream);
    assert_int_equal(finish(&popper), GR_CLOSED);
    assert_int_equal(popper.count, 0);
    rig_stop(self);
}

enum {
    PARTIES = 3,
    SHARE = RIG_FRAMES / PARTIES,
};

/* Each frame has come to one popper, and no popper has had a pusher's frames out of order. */
static void check_pops(const rig *self, const party *poppers)
{
    int seen[RIG_FRAMES] = {0};
    uint64_t outcomes[GR_CLOSED] = {0};
    for (const party *each = poppers; each < poppers + PARTIES; each++) {
        int latest[PARTIES] = {-1, -1, -1};
        for (int i = 0; i < each->count; i++) {
            int number = each->numbers[i];
            assert_true(number > latest[number / SHARE]);
            latest[number / SHARE] = number;
            seen[number]++;
            outcomes[each->outcomes[i]]++;
        }
    }
    for (int number = 0; number < PARTIES * SHARE; number++)
        assert_int_equal(seen[number], 1);
    gr_counters counters = counters_of(self);
    assert_int_equal(counters.done, outcomes[GR_OK]);
    assert_int_equal(counters.dropped, outcomes[GR_DROPPED]);
    assert_int_equal(counters.cancelled, outcomes[GR_CANCELLED]);
    assert_int_equal(counters.done + counters.dropped + counters.cancelled, PARTIES * SHARE);
}

static void crowd(int workers, bool drops, int cancellations)
{
    rig *self = rig_start(workers, OPTIONS(.in_flight = 3, .drop_oldest = drops));
    party pushers[PARTIES];
    party poppers[PARTIES];
    for (int i = 0; i < PARTIES; i++) {
        start(&poppers[i], pop_all, self, 0, 0);
        start(&pushers[i], push_all, self, i * SHARE, (i + 1) * SHARE);
    }
    for (int i = 0; i < cancellations; i++) {
        uv_sleep(1);
        gr_stream_cancel(self->stream);
    }
    for (int i = 0; i < PARTIES; i++)
        assert_int_equal(finish(&pushers[i]), GR_OK);
    gr_stream_close(self->stream);
    for (int i = 0; i < PARTIES; i++)
        assert_int_equal(finish(&poppers[i]), GR_CLOSED);
    check_pops(self, poppers);
    if (!drops && cancellations == 0)
        assert_int_equal(counters_of(self).done, PARTIES * SHARE);
    rig_stop(self);
}

TEST(many_threads_push_and_pop_and_each_frame_comes_back_once)
{
    for (int workers = 0; workers <= 4; workers++) {
        crowd(workers, false, 0);
        crowd(workers, true, 0);
        crowd(workers, false, 10);
    }
}

/* A node of another graph, in the runtime of the rig's stream. */
typedef struct neighbour {
    gr_plan *plan;
    gr_run *run;
    gr_status status;
    uv_thread_t thread;
} neighbour;

static void wait_for_neighbour(void *argument)
{
    neighbour *self = argument;
    self->status = gr_wait(self->run, NULL);
}

static void start_neighbour(neighbour *self, const rig *beside, const gr_function *function)
{
    gr_graph *graph = gr_graph_create();
    gr_create_function_node(gr_root(graph), "neighbour", function);
    gr_error error;
    assert_ok(gr_compile(beside->runtime, graph, NULL, &self->plan, &error), error);
    gr_graph_destroy(graph);
    assert_ok(gr_run_create(self->plan, &self->run, &error), error);
    assert_ok(gr_launch(self->run, NULL, 0, NULL, &error), error);
    require(uv_thread_create(&self->thread, wait_for_neighbour, self) == 0);
}

static void finish_neighbour(neighbour *self)
{
    uv_thread_join(&self->thread);
    assert_int_equal(self->status, GR_OK);
    gr_run_destroy(self->run);
    gr_plan_destroy(self->plan);
}

static gr_status feed_stream(gr_call *call)
{
    gr_status status = GR_OK;
    for (int number = 0; number < 20 && status == GR_OK; number++)
        status = try_push(gr_call_user(call), number, 0, PATIENCE);
    return status;
}

TEST(a_node_that_waits_for_room_does_not_keep_the_only_thread_from_the_frames)
{
    for (int workers = 0; workers <= 2; workers++) {
        rig *self = rig_start(workers, NULL);
        neighbour feeder;
        start_neighbour(&feeder, self, FUNCTION(feed_stream, .user = self));
        pop_range(self, 0, 20, GR_OK);
        finish_neighbour(&feeder);
        rig_stop(self);
    }
}

static gr_status use_stream(gr_call *call)
{
    rig *self = gr_call_user(call);
    gr_result result = {.size = sizeof result};
    if (try_push(self, 7, 0, 0) != GR_OK || gr_pop(self->stream, &result, PATIENCE, NULL) != GR_OK)
        return GR_FAILED;
    return output_of(&result, 0) == 49 ? GR_OK : GR_FAILED;
}

TEST(a_node_pushes_and_pops_even_with_one_thread)
{
    for (int workers = 0; workers <= 2; workers++) {
        rig *self = rig_start(workers, NULL);
        neighbour user;
        start_neighbour(&user, self, FUNCTION(use_stream, .user = self));
        finish_neighbour(&user);
        rig_stop(self);
    }
}

static gr_status wait_for_itself(gr_call *call)
{
    const rig *self = gr_call_user(call);
    gr_result result = {.size = sizeof result};
    bool is_refused = gr_pop(self->stream, &result, PATIENCE, NULL) == GR_BUSY &&
                      gr_stream_destroy(self->stream) == GR_BUSY;
    return is_refused ? GR_OK : GR_FAILED;
}

TEST(a_node_cannot_wait_for_its_own_frame)
{
    rig *self = rig_create();
    gr_create_function_node(gr_root(self->graph), "waiter",
                            FUNCTION(wait_for_itself, .user = self));
    rig_open(self, 1, NULL);
    push_range(self, 0, 1);
    pop_range(self, 0, 1, GR_OK);
    rig_stop(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocked_push_goes_on_as_results_are_released),
        cmocka_unit_test(closing_wakes_a_blocked_push),
        cmocka_unit_test(closing_wakes_a_blocked_pop),
        cmocka_unit_test(many_threads_push_and_pop_and_each_frame_comes_back_once),
        cmocka_unit_test(a_node_that_waits_for_room_does_not_keep_the_only_thread_from_the_frames),
        cmocka_unit_test(a_node_pushes_and_pops_even_with_one_thread),
        cmocka_unit_test(a_node_cannot_wait_for_its_own_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
