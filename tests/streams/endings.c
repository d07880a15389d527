/* The frames that are not simply done: dropped, late, cancelled, expired or failed. */
#include "streams/rig.h"

#include <string.h>

TEST(a_push_into_a_full_stream_can_drop_the_oldest_unstarted_frame)
{
    for (int workers = 0; workers <= 2; workers++) {
        rig *self = rig_start(workers, OPTIONS(.in_flight = 2, .depth = 3, .drop_oldest = true));
        push_range(self, 0, 10);
        pop_range(self, 0, 2, GR_OK);
        assert_null(pop_held(self, 2, GR_DROPPED).run);
        pop_range(self, 3, 7, GR_DROPPED);
        pop_range(self, 7, 10, GR_OK);
        assert_int_equal(self->entered, 5);
        gr_counters counters = counters_of(self);
        assert_int_equal(counters.done, 5);
        assert_int_equal(counters.dropped, 5);
        assert_int_equal(counters.missed_deadlines, 0);
        rig_stop(self);
    }
}

TEST(dropped_frames_can_come_back_while_an_earlier_one_runs)
{
    rig *self = rig_start(
        1, OPTIONS(.in_flight = 1, .depth = 1, .drop_oldest = true, .dropped_first = true));
    /* Enough rounds to go around the ring. */
    for (int first = 0; first + 100 < RIG_FRAMES; first += 100) {
        self->is_held[first] = true;
        push_range(self, first, first + 50);
        pop_range(self, first + 1, first + 49, GR_DROPPED);
        gr_result none = {.size = sizeof none};
        assert_int_equal(gr_pop(self->stream, &none, 0, NULL), GR_TIMED_OUT);
        push_range(self, first + 50, first + 100);
        self->is_held[first] = false;
        pop_range(self, first + 49, first + 99, GR_DROPPED);
        pop_range(self, first, first + 1, GR_OK);
        pop_range(self, first + 99, first + 100, GR_OK);
    }
    push_range(self, 0, 5);
    rig_stop(self);
}

TEST(dropping_stops_at_1024_unpopped_frames)
{
    rig *self = rig_start(1, OPTIONS(.in_flight = 1, .depth = 1, .drop_oldest = true));
    push_range(self, 0, 1026);
    assert_int_equal(try_push(self, 1026, 0, MOMENT), GR_TIMED_OUT);
    assert_int_equal(counters_of(self).dropped, 1024);
    pop_range(self, 0, 1, GR_OK);
    push_range(self, 1026, 1027);
    pop_range(self, 1, 1025, GR_DROPPED);
    pop_range(self, 1025, 1027, GR_OK);
    rig_stop(self);
}

/* Frame 1 is pushed in time, but its turn comes after its deadline. */
static rig *start_with_a_late_frame(bool drop_late)
{
    rig *self = rig_start(1, OPTIONS(.in_flight = 1, .drop_late = drop_late));
    uint64_t deadline = gr_now() + MOMENT;
    push_range(self, 0, 1);
    assert_int_equal(try_push(self, 1, deadline, 0), GR_OK);
    assert_int_equal(try_push(self, 2, deadline + PATIENCE, 0), GR_OK);
    sleep_past(deadline);
    pop_range(self, 0, 1, GR_OK);
    return self;
}

TEST(a_late_frame_finishes_unless_the_stream_drops_it)
{
    for (int drops = 0; drops <= 1; drops++) {
        rig *self = start_with_a_late_frame(drops);
        gr_result late = pop_held(self, 1, drops ? GR_DROPPED : GR_OK);
        assert_true(late.missed_deadline);
        gr_release_result(self->stream, &late);
        assert_false(pop_held(self, 2, GR_OK).missed_deadline);
        assert_int_equal(self->entered, 3 - drops);
        assert_int_equal(counters_of(self).dropped, drops);
        assert_int_equal(counters_of(self).missed_deadlines, 1);
        rig_stop(self);
    }
}

TEST(a_frames_own_deadline_replaces_the_streams)
{
    rig *self = rig_start(0, OPTIONS(.deadline_lag = 1));
    push_range(self, 0, 1);
    assert_int_equal(try_push(self, 1, gr_now() + PATIENCE, 0), GR_OK);
    sleep_past(gr_now() + 1);
    assert_true(pop_held(self, 0, GR_OK).missed_deadline);
    assert_false(pop_held(self, 1, GR_OK).missed_deadline);
    rig_stop(self);
}

TEST(cancelling_stops_what_has_not_ended_and_leaves_the_stream_open)
{
    rig *self = rig_start(2, OPTIONS(.in_flight = 2));
    self->is_held[1] = true;
    push_range(self, 0, 4);
    while (counters_of(self).done == 0)
        sched_yield();
    assert_true(reaches(&self->entered, 2));
    gr_stream_cancel(self->stream);
    push_range(self, 4, 6);

    pop_range(self, 0, 1, GR_OK);
    pop_range(self, 1, 2, GR_CANCELLED);
    assert_null(pop_held(self, 2, GR_CANCELLED).run);
    pop_range(self, 3, 4, GR_CANCELLED);
    pop_range(self, 4, 6, GR_OK);
    assert_int_equal(self->entered, 4);
    assert_int_equal(counters_of(self).cancelled, 3);
    rig_stop(self);
}

TEST(with_no_workers_cancelled_frames_never_run)
{
    rig *self = rig_start(0, NULL);
    push_range(self, 0, 4);
    gr_stream_cancel(self->stream);
    pop_range(self, 0, 4, GR_CANCELLED);
    assert_int_equal(self->entered, 0);
    rig_stop(self);
}

TEST(destroying_cancels_the_frames_and_waits_for_their_nodes)
{
    for (int workers = 0; workers <= 2; workers++) {
        rig *self = rig_start(workers, NULL);
        self->is_held[0] = self->is_held[1] = true;
        push_range(self, 0, 4);
        assert_true(reaches(&self->entered, (unsigned)workers));
        assert_int_equal(gr_stream_destroy(self->stream), GR_OK);
        self->stream = NULL;
        assert_int_equal(self->entered, workers);
        assert_int_equal(self->left, workers);
        rig_stop(self);
    }
}

TEST(frames_are_stopped_at_their_expiry)
{
    for (int workers = 0; workers <= 2; workers++) {
        rig *self = rig_start(workers, OPTIONS(.in_flight = 1, .expiry_lag = MOMENT));
        self->is_held[0] = self->is_held[1] = true;
        push_range(self, 0, 2);
        for (int number = 0; number < 2; number++) {
            gr_result result = pop_held(self, number, GR_EXPIRED);
            assert_true(result.latency >= MOMENT);
            gr_release_result(self->stream, &result);
        }
        assert_int_equal(counters_of(self).expired, 2);
        rig_stop(self);
    }
}

TEST(a_frame_expires_even_if_it_never_gets_a_run)
{
    rig *self = rig_start(1, OPTIONS(.in_flight = 1, .expiry_lag = MOMENT));
    self->is_held[0] = true;
    push_range(self, 0, 1);
    pop_held(self, 0, GR_EXPIRED);
    push_range(self, 1, 3);
    gr_result result = pop_held(self, 1, GR_EXPIRED);
    assert_null(result.run);
    assert_true(result.latency >= MOMENT);
    sleep_past(gr_now() + MOMENT);
    assert_int_equal(gr_pop(self->stream, &result, 0, NULL), GR_OK);
    assert_int_equal(result.status, GR_EXPIRED);
    rig_stop(self);
}

TEST(a_failing_frame_names_its_node_and_spares_the_others)
{
    for (int workers = 0; workers <= 3; workers++) {
        rig *self = rig_start(workers, OPTIONS(.in_flight = 3, .depth = 5));
        self->fails[2] = true;
        push_range(self, 0, 8);
        pop_range(self, 0, 2, GR_OK);
        gr_result bad = pop_held(self, 2, GR_FAILED);
        pop_range(self, 3, 8, GR_OK);
        assert_string_equal(bad.message, "node 'square' (square): 2 is bad");
        gr_release_result(self->stream, &bad);
        push_range(self, 8, 16);
        pop_range(self, 8, 16, GR_OK);
        assert_int_equal(counters_of(self).failed, 1);
        assert_int_equal(counters_of(self).done, 15);
        rig_stop(self);
    }
}

TEST(the_counters_sum_the_latencies_of_the_frames_that_were_done)
{
    rig *self = rig_start(0, OPTIONS(.in_flight = 4));
    self->fails[3] = true;
    uint64_t start = gr_now();
    push_range(self, 0, 4);
    sleep_past(gr_now() + MOMENT);
    uint64_t total = 0;
    uint64_t worst = 0;
    for (int number = 0; number < 3; number++) {
        uint64_t latency = pop_held(self, number, GR_OK).latency;
        assert_in_range(latency, MOMENT, gr_now() - start);
        total += latency;
        worst = latency > worst ? latency : worst;
    }
    pop_held(self, 3, GR_FAILED);
    assert_int_equal(counters_of(self).total_latency, total);
    assert_int_equal(counters_of(self).worst_latency, worst);
    rig_stop(self);
}

TEST(a_frame_that_is_not_done_has_missed_its_deadline_only_if_that_had_passed)
{
    for (int is_late = 0; is_late <= 1; is_late++) {
        rig *self = rig_start(0, OPTIONS(.in_flight = 1, .depth = 1, .drop_oldest = true));
        self->fails[0] = true;
        for (int number = 0; number < 3; number++)
            assert_int_equal(try_push(self, number, is_late ? 1 : gr_now() + PATIENCE, 0), GR_OK);
        assert_int_equal(pop_held(self, 0, GR_FAILED).missed_deadline, is_late);
        gr_stream_cancel(self->stream);
        assert_int_equal(pop_held(self, 1, GR_DROPPED).missed_deadline, is_late);
        assert_int_equal(pop_held(self, 2, GR_CANCELLED).missed_deadline, is_late);
        assert_int_equal(counters_of(self).missed_deadlines, 3 * is_late);
        rig_stop(self);
    }
}

TEST(a_frame_whose_input_cannot_be_copied_within_the_limit_says_so)
{
    enum {
        COUNT = 100000
    };
    gr_graph *graph = gr_graph_create_with(
        &(gr_graph_options){.size = sizeof(gr_graph_options), .max_memory_bytes = COUNT});
    gr_node *root = gr_root(graph);
    add_result(root, add_op(root, NULL, "ReduceSum", add_source(root, "x", GR_INTS(COUNT))), "y");
    fixture running = fixture_start(graph, 0, NULL);
    gr_graph_destroy(graph);
    static float memory[COUNT + 1];
    gr_tensor unaligned = gr_tensor_wrap((char *)memory + 1, GR_FLOAT32, GR_INTS(COUNT));
    gr_error error;
    assert_fails(gr_launch(running.run, &unaligned, 1, NULL, &error), error, GR_OVER_LIMIT,
                 "input 0 (x) has to be copied");

    gr_stream *stream;
    gr_result result = {.size = sizeof result};
    assert_ok(gr_stream_create(running.plan, NULL, &stream, &error), error);
    assert_ok(gr_push(stream, &(gr_frame){sizeof(gr_frame), &unaligned, 1}, 0, &error), error);
    assert_ok(gr_pop(stream, &result, 0, &error), error);
    assert_int_equal(result.status, GR_OVER_LIMIT);
    assert_non_null(strstr(result.message, "the copy would be over the memory limit"));
    gr_stream_destroy(stream);
    fixture_stop(&running);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_push_into_a_full_stream_can_drop_the_oldest_unstarted_frame),
        cmocka_unit_test(dropped_frames_can_come_back_while_an_earlier_one_runs),
        cmocka_unit_test(dropping_stops_at_1024_unpopped_frames),
        cmocka_unit_test(a_late_frame_finishes_unless_the_stream_drops_it),
        cmocka_unit_test(a_frames_own_deadline_replaces_the_streams),
        cmocka_unit_test(cancelling_stops_what_has_not_ended_and_leaves_the_stream_open),
        cmocka_unit_test(with_no_workers_cancelled_frames_never_run),
        cmocka_unit_test(destroying_cancels_the_frames_and_waits_for_their_nodes),
        cmocka_unit_test(frames_are_stopped_at_their_expiry),
        cmocka_unit_test(a_frame_expires_even_if_it_never_gets_a_run),
        cmocka_unit_test(a_failing_frame_names_its_node_and_spares_the_others),
        cmocka_unit_test(the_counters_sum_the_latencies_of_the_frames_that_were_done),
        cmocka_unit_test(a_frame_that_is_not_done_has_missed_its_deadline_only_if_that_had_passed),
        cmocka_unit_test(a_frame_whose_input_cannot_be_copied_within_the_limit_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
