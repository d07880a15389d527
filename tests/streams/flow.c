/* How frames move through a stream: order, room, timeouts, inputs, and closing. */
#include "streams/rig.h"

static gr_status try_pop(const rig *self, uint64_t timeout)
{
    return gr_pop(self->stream, &(gr_result){.size = sizeof(gr_result)}, timeout, NULL);
}

TEST(frames_come_back_in_order_with_any_number_of_workers)
{
    for (int workers = 0; workers <= 4; workers++) {
        rig *self = rig_start(workers, OPTIONS(.in_flight = 3, .depth = 4));
        for (int first = 0; first + 7 <= RIG_FRAMES; first += 7) {
            push_range(self, first, first + 7);
            pop_range(self, first, first + 7, GR_OK);
        }
        rig_stop(self);
    }
}

TEST(as_many_frames_as_are_allowed_run_at_once)
{
    rig *self = rig_start(4, OPTIONS(.in_flight = 3));
    self->is_held[0] = self->is_held[1] = self->is_held[2] = true;
    push_range(self, 0, 4);
    assert_true(reaches(&self->entered, 3));
    assert_int_equal(try_pop(self, 0), GR_TIMED_OUT);
    assert_int_equal(self->entered, 3);
    assert_int_equal(self->left, 0);
    self->is_held[0] = self->is_held[1] = self->is_held[2] = false;
    pop_range(self, 0, 4, GR_OK);
    rig_stop(self);
}

TEST(a_quick_frame_does_not_overtake_a_slow_one)
{
    rig *self = rig_start(2, OPTIONS(.in_flight = 3));
    self->is_held[0] = true;
    push_range(self, 0, 3);
    assert_true(reaches(&self->entered, 3) && reaches(&self->left, 2));
    assert_int_equal(try_pop(self, 0), GR_TIMED_OUT);
    assert_int_equal(try_pop(self, MOMENT), GR_TIMED_OUT);
    self->is_held[0] = false;
    pop_range(self, 0, 3, GR_OK);
    rig_stop(self);
}

TEST(by_default_two_frames_start_and_two_wait)
{
    rig *self = rig_start(1, NULL);
    push_range(self, 0, 4);
    assert_int_equal(try_push(self, 4, 0, 0), GR_TIMED_OUT);
    pop_range(self, 0, 4, GR_OK);
    assert_int_equal(try_pop(self, 0), GR_TIMED_OUT);
    rig_stop(self);
}

TEST(timed_calls_wait_for_all_their_time)
{
    rig *self = rig_start(1, OPTIONS(.in_flight = 1, .depth = 1));
    uint64_t start = gr_now();
    assert_int_equal(try_pop(self, MOMENT), GR_TIMED_OUT);
    assert_true(gr_now() - start >= MOMENT);
    push_range(self, 0, 2);
    start = gr_now();
    assert_int_equal(try_push(self, 2, 0, MOMENT), GR_TIMED_OUT);
    assert_true(gr_now() - start >= MOMENT);
    rig_stop(self);
}

TEST(only_a_release_makes_room)
{
    rig *self = rig_start(2, OPTIONS(.in_flight = 2, .depth = 1));
    push_range(self, 0, 3);
    gr_result first = pop_held(self, 0, GR_OK);
    gr_result second = pop_held(self, 1, GR_OK);
    assert_int_equal(try_push(self, 3, 0, 0), GR_TIMED_OUT);
    assert_int_equal(try_pop(self, MOMENT), GR_TIMED_OUT);
    assert_int_equal(self->entered, 2);

    gr_release_result(self->stream, &second);
    assert_null(second.run);
    push_range(self, 3, 4);
    pop_range(self, 2, 4, GR_OK);
    assert_int_equal(output_of(&first, 0), 0);
    rig_stop(self);
}

TEST(releasing_twice_frees_one_run)
{
    rig *self = rig_start(1, OPTIONS(.in_flight = 1, .depth = 1));
    push_range(self, 0, 1);
    gr_result result = pop_held(self, 0, GR_OK);
    gr_result copy = result;
    gr_release_result(self->stream, &result);
    gr_release_result(self->stream, &result);
    gr_release_result(self->stream, &copy);
    push_range(self, 1, 3);
    assert_int_equal(try_push(self, 3, 0, 0), GR_TIMED_OUT);
    pop_range(self, 1, 3, GR_OK);
    rig_stop(self);
}

TEST(with_no_workers_a_pop_runs_only_the_oldest_frame)
{
    rig *self = rig_start(0, OPTIONS(.in_flight = 3));
    push_range(self, 0, 3);
    assert_int_equal(try_pop(self, 0), GR_TIMED_OUT);
    for (int number = 0; number < 3; number++) {
        assert_int_equal(self->entered, number);
        pop_range(self, number, number + 1, GR_OK);
    }
    rig_stop(self);
}

TEST(a_closed_stream_refuses_frames_and_drains)
{
    for (int workers = 0; workers <= 2; workers++) {
        rig *self = rig_start(workers, OPTIONS(.depth = 3));
        push_range(self, 0, 4);
        gr_stream_close(self->stream);
        assert_int_equal(try_push(self, 4, 0, GR_FOREVER), GR_CLOSED);
        pop_range(self, 0, 4, GR_OK);
        assert_int_equal(try_pop(self, GR_FOREVER), GR_CLOSED);
        assert_int_equal(try_pop(self, 0), GR_CLOSED);
        rig_stop(self);
    }
}

static gr_status push_inputs(const rig *self, const gr_tensor *inputs, size_t count,
                             gr_error *error)
{
    return gr_push(self->stream, &(gr_frame){sizeof(gr_frame), inputs, count}, 0, error);
}

TEST(fixed_inputs_reach_every_frame_and_cannot_be_replaced)
{
    rig *self = rig_create();
    gr_node *root = gr_root(self->graph);
    gr_node *sum = add_op(root, "sum", "Add", self->square);
    gr_bind_input(sum, gr_add_input(root, "offset", GR_INT64, NULL, 0), 1);
    add_result(root, sum, "sum");
    int64_t offset = 1000;
    gr_tensor inputs[2] = {{0}, gr_tensor_wrap(&offset, GR_INT64, NULL, 0)};
    rig_open(self, 2, OPTIONS(.inputs = inputs, .input_count = 2));

    gr_error error;
    inputs[0] = inputs[1];
    assert_fails(push_inputs(self, inputs, 2, &error), error, GR_INVALID, "(offset) is fixed");
    push_range(self, 0, 4);
    for (int number = 0; number < 4; number++) {
        gr_result result = pop_held(self, number, GR_OK);
        assert_int_equal(output_of(&result, 1), number * number + 1000);
        gr_release_result(self->stream, &result);
    }
    rig_stop(self);
}

static gr_status increment(gr_call *call)
{
    ++*(int64_t *)output_data(call, 0);
    return GR_OK;
}

TEST(an_in_out_input_is_written_by_the_pop_and_cannot_be_fixed)
{
    rig *self = rig_create();
    gr_node *root = gr_root(self->graph);
    gr_node *node =
        gr_create_function_node(root, "increment", FUNCTION(increment, PORTS({"x", GR_IN_OUT})));
    gr_bind_input(node, gr_add_input(root, "counter", GR_INT64, NULL, 0), 0);
    rig_open(self, 2, NULL);

    /* The second is misaligned, so the node works on a copy. */
    int64_t memory[4] = {0};
    for (size_t offset = 0; offset <= 17; offset += 17) {
        gr_tensor inputs[2] = {gr_tensor_wrap(self->numbers, GR_INT64, NULL, 0),
                               gr_tensor_wrap((char *)memory + offset, GR_INT64, NULL, 0)};
        gr_error error;
        assert_ok(push_inputs(self, inputs, 2, &error), error);
        assert_int_equal(try_pop(self, PATIENCE), GR_OK);
        assert_memory_equal(inputs[1].data, &self->numbers[1], sizeof(int64_t));
        gr_stream *other;
        assert_fails(gr_stream_create(self->plan, OPTIONS(.inputs = inputs, .input_count = 2),
                                      &other, &error),
                     error, GR_INVALID, "(counter) feeds an in-out port");
    }
    rig_stop(self);
}

TEST(a_frame_with_wrong_inputs_does_not_come_back)
{
    rig *self = rig_start(1, NULL);
    gr_tensor inputs[2] = {gr_tensor_wrap(self->numbers, GR_INT64, GR_INTS(2))};
    gr_error error;
    assert_fails(push_inputs(self, inputs, 1, &error), error, GR_INVALID, "input 0 (number)");
    assert_fails(push_inputs(self, inputs, 2, &error), error, GR_INVALID, "2 inputs were given");
    assert_fails(gr_push(self->stream, NULL, 0, &error), error, GR_INVALID, "no data");
    push_range(self, 5, 6);
    pop_range(self, 5, 6, GR_OK);
    assert_int_equal(try_pop(self, 0), GR_TIMED_OUT);
    rig_stop(self);
}

TEST(wrong_calls_are_refused)
{
    rig *self = rig_start(1, NULL);
    gr_stream *other = self->stream;
    gr_error error;
    assert_fails(gr_stream_create(self->plan, OPTIONS(.in_flight = -1), &other, &error), error,
                 GR_INVALID, "in_flight can be 1 to 65536, not -1");
    assert_null(other);
    assert_fails(gr_stream_create(self->plan, OPTIONS(.depth = GR_MAX_FRAMES + 1), &other, &error),
                 error, GR_OVER_LIMIT, "depth can be 1 to 65536, not 65537");
    assert_fails(gr_stream_create(NULL, NULL, &other, &error), error, GR_INVALID, "plan is NULL");
    assert_fails(gr_pop(self->stream, &(gr_result){0}, 0, &error), error, GR_INVALID, "size");
    assert_fails(gr_push(NULL, NULL, 0, &error), error, GR_INVALID, "stream is NULL");

    push_range(self, 0, 1);
    gr_result result = pop_held(self, 0, GR_OK);
    assert_fails(gr_launch(result.run, NULL, 0, NULL, &error), error, GR_INVALID, "a stream");
    assert_int_equal(gr_run_destroy(result.run), GR_BUSY);
    rig_stop(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_come_back_in_order_with_any_number_of_workers),
        cmocka_unit_test(as_many_frames_as_are_allowed_run_at_once),
        cmocka_unit_test(a_quick_frame_does_not_overtake_a_slow_one),
        cmocka_unit_test(by_default_two_frames_start_and_two_wait),
        cmocka_unit_test(timed_calls_wait_for_all_their_time),
        cmocka_unit_test(only_a_release_makes_room),
        cmocka_unit_test(releasing_twice_frees_one_run),
        cmocka_unit_test(with_no_workers_a_pop_runs_only_the_oldest_frame),
        cmocka_unit_test(a_closed_stream_refuses_frames_and_drains),
        cmocka_unit_test(fixed_inputs_reach_every_frame_and_cannot_be_replaced),
        cmocka_unit_test(an_in_out_input_is_written_by_the_pop_and_cannot_be_fixed),
        cmocka_unit_test(a_frame_with_wrong_inputs_does_not_come_back),
        cmocka_unit_test(wrong_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
