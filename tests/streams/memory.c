/* What a stream remembers from frame to frame, and the memory that it takes. */
#include "streams/rig.h"

#include <stdlib.h>

/* The state is the last digits of the inputs so far, in their order. */
static gr_status append_digit(gr_call *call)
{
    int64_t *digits = gr_call_state(call);
    *digits = (*digits * 10 + *(int64_t *)input_data(call, 0) % 10) % 1000000000000;
    *(int64_t *)output_data(call, 0) = *digits;
    return GR_OK;
}

static gr_status create_digits(gr_call *call, void **digits)
{
    (void)call;
    *digits = calloc(1, sizeof(int64_t));
    return *digits ? GR_OK : GR_NO_MEMORY;
}

static void destroy_digits(void *user, void *digits)
{
    (void)user;
    free(digits);
}

enum {
    DIGITS = 1,
    TOTAL = 2,
};

/* After the square come two more outputs: a node with state, and a sum around a delay edge. */
static rig *create_remembering_rig(void)
{
    rig *self = rig_create();
    gr_node *root = gr_root(self->graph);
    gr_node *digits = gr_create_function_node(root, "digits",
                                              FUNCTION(append_digit, .create_state = create_digits,
                                                       .destroy_state = destroy_digits,
                                                       PORTS({"x", GR_IN}, {"y", GR_OUT})));
    gr_create_edge(self->square, digits, GR_ALL_TO_ALL, 0, 0);
    add_result(root, digits, "digits");
    gr_node *total = add_op(root, "total", "Add", self->square);
    gr_tensor initial = gr_tensor_wrap(&(int64_t){1000}, GR_INT64, NULL, 0);
    gr_create_delay(total, total, &initial, 0, 1);
    add_result(root, total, "total");
    return self;
}

static void pop_remembered(rig *self, int number, int64_t digits, int64_t total)
{
    gr_result result = pop_held(self, number, GR_OK);
    assert_int_equal(output_of(&result, DIGITS), digits);
    assert_int_equal(output_of(&result, TOTAL), total);
    gr_release_result(self->stream, &result);
}

TEST(state_and_delay_edges_see_frames_in_order_though_later_ones_arrive_first)
{
    rig *self = create_remembering_rig();
    rig_open(self, 2, OPTIONS(.in_flight = 4));
    self->is_held[1] = true;
    push_range(self, 1, 5);
    assert_true(reaches(&self->left, 3));
    self->is_held[1] = false;
    pop_remembered(self, 1, 1, 1001);
    pop_remembered(self, 2, 14, 1005);
    pop_remembered(self, 3, 149, 1014);
    pop_remembered(self, 4, 1496, 1030);
    rig_stop(self);
}

TEST(failed_dropped_and_cancelled_frames_leave_what_was_remembered)
{
    for (int workers = 0; workers <= 3; workers++) {
        rig *self = create_remembering_rig();
        rig_open(self, workers, OPTIONS(.in_flight = 3, .depth = 1, .drop_oldest = true));
        self->fails[2] = true;
        push_range(self, 1, 6);
        pop_remembered(self, 1, 1, 1001);
        pop_range(self, 2, 3, GR_FAILED);
        pop_remembered(self, 3, 19, 1010);
        pop_range(self, 4, 5, GR_DROPPED);
        pop_remembered(self, 5, 195, 1035);

        self->is_held[6] = self->is_held[7] = true;
        push_range(self, 6, 8);
        gr_stream_cancel(self->stream);
        push_range(self, 8, 9);
        pop_range(self, 6, 8, GR_CANCELLED);
        pop_remembered(self, 8, 1954, 1099);
        rig_stop(self);
    }
}

TEST(each_stream_of_a_plan_remembers_for_itself)
{
    rig *self = create_remembering_rig();
    rig_open(self, 2, NULL);
    gr_stream *first = self->stream;
    push_range(self, 2, 3);
    pop_remembered(self, 2, 4, 1004);
    gr_error error;
    assert_ok(gr_stream_create(self->plan, NULL, &self->stream, &error), error);
    push_range(self, 3, 4);
    pop_remembered(self, 3, 9, 1009);
    gr_stream_destroy(self->stream);
    self->stream = first;
    push_range(self, 4, 5);
    pop_remembered(self, 4, 46, 1020);
    rig_stop(self);
}

TEST(a_stream_is_destroyed_with_frames_waiting_for_their_turn_at_state)
{
    rig *self = create_remembering_rig();
    rig_open(self, 2, OPTIONS(.in_flight = 4));
    self->is_held[0] = true;
    push_range(self, 0, 6);
    assert_true(reaches(&self->entered, 4) && reaches(&self->left, 3));
    rig_stop(self);
}

TEST(creating_a_stream_survives_the_failure_of_any_allocation)
{
    rig *self = create_remembering_rig();
    rig_open(self, 1, NULL);
    size_t before = self->books.outstanding;
    gr_status status = GR_NO_MEMORY;
    size_t refusals = 0;
    for (; status == GR_NO_MEMORY; refusals++) {
        self->books.refused = self->books.requests + refusals + 1;
        gr_stream *other;
        status = gr_stream_create(self->plan, OPTIONS(.in_flight = 3), &other, NULL);
        assert_int_equal(other != NULL, status == GR_OK);
        gr_stream_destroy(other);
        assert_int_equal(self->books.outstanding, before);
    }
    assert_int_equal(status, GR_OK);
    assert_true(refusals > 3);
    rig_stop(self);
}

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define MANY_FRAMES 50000
#endif
#endif
#ifndef MANY_FRAMES
#define MANY_FRAMES 1000000
#endif

TEST(a_million_frames_come_back_once_and_in_order_with_no_allocation)
{
    enum {
        WINDOW = 8
    };
    rig *self = create_remembering_rig();
    rig_open(self, 2, OPTIONS(.in_flight = WINDOW / 2, .depth = WINDOW / 2));
    size_t requests = self->books.requests;
    int64_t digits = 0;
    int64_t frames = affordable(MANY_FRAMES);
    int64_t total = 1000;
    for (int64_t pushed = 0, popped = 0; popped < frames; popped++) {
        for (; pushed < frames && pushed - popped < WINDOW; pushed++) {
            self->numbers[pushed % WINDOW] = pushed;
            require(try_push(self, (int)(pushed % WINDOW), 0, 0) == GR_OK);
        }
        gr_result result = {.size = sizeof result};
        require(gr_pop(self->stream, &result, GR_FOREVER, NULL) == GR_OK);
        digits = (digits * 10 + popped * popped % 10) % 1000000000000;
        total += popped * popped;
        require(number_of(&result) == popped && output_of(&result, 0) == popped * popped);
        require(output_of(&result, DIGITS) == digits && output_of(&result, TOTAL) == total);
        gr_release_result(self->stream, &result);
    }
    assert_int_equal(self->books.requests, requests);
    assert_int_equal(self->entered, frames);
    assert_int_equal(counters_of(self).done, frames);
    rig_stop(self);
}

TEST(a_trace_that_is_cleared_between_frames_still_keeps_the_streams_plan)
{
    gr_trace *trace;
    require(gr_trace_create(8, &trace, NULL) == GR_OK);
    rig *self = rig_start(0, OPTIONS(.trace = trace));
    gr_trace_clear(trace);
    push_range(self, 0, 1);
    pop_range(self, 0, 1, GR_OK);
    gr_stream_destroy(self->stream);
    gr_plan_destroy(self->plan);
    self->stream = NULL;
    self->plan = NULL;
    size_t held = self->books.outstanding;
    gr_event event = {.size = sizeof event};
    require(gr_trace_event(trace, 0, &event));
    assert_string_equal(event.node, "square");
    gr_trace_destroy(trace);
    assert_true(self->books.outstanding < held);
    rig_stop(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(state_and_delay_edges_see_frames_in_order_though_later_ones_arrive_first),
        cmocka_unit_test(failed_dropped_and_cancelled_frames_leave_what_was_remembered),
        cmocka_unit_test(each_stream_of_a_plan_remembers_for_itself),
        cmocka_unit_test(a_stream_is_destroyed_with_frames_waiting_for_their_turn_at_state),
        cmocka_unit_test(creating_a_stream_survives_the_failure_of_any_allocation),
        cmocka_unit_test(a_million_frames_come_back_once_and_in_order_with_no_allocation),
        cmocka_unit_test(a_trace_that_is_cleared_between_frames_still_keeps_the_streams_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
