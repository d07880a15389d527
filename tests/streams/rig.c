#include "streams/rig.h"

#include <stdlib.h>
#include <uv.h>

static gr_status square(gr_call *call)
{
    rig *self = gr_call_user(call);
    int64_t number = *(int64_t *)input_data(call, 0);
    self->entered++;
    while (self->is_held[number % RIG_FRAMES] && !gr_call_stopped(call))
        uv_sleep(1);
    *(int64_t *)output_data(call, 0) = number * number;
    self->left++;
    return self->fails[number % RIG_FRAMES] ? gr_call_fail(call, "%d is bad", (int)number) : GR_OK;
}

rig *rig_create(void)
{
    rig *self = calloc(1, sizeof *self);
    require(self);
    for (int i = 0; i < RIG_FRAMES; i++)
        self->numbers[i] = i;
    self->graph = gr_graph_create();
    gr_node *root = gr_root(self->graph);
    self->square = gr_create_function_node(
        root, "square", FUNCTION(square, .user = self, PORTS({"x", GR_IN}, {"y", GR_OUT})));
    gr_bind_input(self->square, gr_add_input(root, "number", GR_INT64, NULL, 0), 0);
    add_result(root, self->square, "square");
    return self;
}

void rig_open(rig *self, int workers, const gr_stream_options *options)
{
    gr_allocator allocator = ledger_allocator(&self->books);
    gr_runtime_options counted = {.size = sizeof counted, .allocator = &allocator};
    gr_error error;
    assert_ok(gr_runtime_create(workers, &counted, &self->runtime, &error), error);
    assert_ok(gr_compile(self->runtime, self->graph, NULL, &self->plan, &error), error);
    assert_ok(gr_stream_create(self->plan, options, &self->stream, &error), error);
}

rig *rig_start(int workers, const gr_stream_options *options)
{
    rig *self = rig_create();
    rig_open(self, workers, options);
    return self;
}

void rig_stop(rig *self)
{
    gr_graph_destroy(self->graph);
    gr_runtime_destroy(self->runtime);
    gr_plan_destroy(self->plan);
    assert_int_equal(gr_stream_destroy(self->stream), GR_OK);
    assert_int_equal(self->books.outstanding, 0);
    free(self);
}

gr_status try_push(rig *self, int number, uint64_t deadline, uint64_t timeout)
{
    gr_tensor input = gr_tensor_wrap(&self->numbers[number], GR_INT64, NULL, 0);
    gr_frame frame = {sizeof frame, &input, 1, &self->numbers[number], deadline};
    return gr_push(self->stream, &frame, timeout, NULL);
}

int number_of(const gr_result *result)
{
    return (int)*(const int64_t *)result->tag;
}

int64_t output_of(const gr_result *result, int output)
{
    gr_tensor tensor;
    if (gr_request_tensor(result->run, output, GR_HOST, &tensor, NULL) != GR_OK)
        return -1;
    return *(const int64_t *)tensor.data;
}

void push_range(rig *self, int first, int end)
{
    for (int number = first; number < end; number++)
        assert_int_equal(try_push(self, number, 0, 0), GR_OK);
}

gr_result pop_held(rig *self, int number, gr_status status)
{
    gr_result result = {.size = sizeof result};
    gr_error error;
    assert_ok(gr_pop(self->stream, &result, PATIENCE, &error), error);
    assert_int_equal(number_of(&result), number);
    assert_int_equal(result.status, status);
    assert_int_equal(*result.message == '\0', status == GR_OK);
    assert_int_equal(output_of(&result, 0), status == GR_OK ? number * number : -1);
    return result;
}

void pop_range(rig *self, int first, int end, gr_status status)
{
    for (int number = first; number < end; number++) {
        gr_result result = pop_held(self, number, status);
        gr_release_result(self->stream, &result);
    }
}

gr_counters counters_of(const rig *self)
{
    gr_counters counters = {.size = sizeof counters};
    assert_true(gr_stream_counters(self->stream, &counters));
    return counters;
}

void sleep_past(uint64_t time)
{
    while (gr_now() <= time)
        uv_sleep(1);
}
