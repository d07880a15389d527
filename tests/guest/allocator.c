/* A caller's allocator serves functions, maps and streams. The program is linked with --wrap, to
 * count what the library allocates without it.
 *
 * Frame n keeps the first few of the numbers n, n + 1, ..., squares each in a map, and adds them to
 * the total of the frames before. */
#include "support/ledger.h"
#include "support/testing.h"

#include <stdlib.h>

static atomic_size_t system_calls;

void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    system_calls++;
    return __real_aligned_alloc(alignment, bytes);
}

enum {
    CYCLE = 4,
    GROWTH = 20,
    IN_FLIGHT = 2,
};

static int64_t count_of(int64_t frame)
{
    return 1 + frame % CYCLE * GROWTH;
}

static gr_status list_numbers(gr_call *call)
{
    int64_t frame = *(const int64_t *)gr_call_input(call, 0)->data;
    gr_status status = gr_call_set_shape(call, 0, GR_INT64, GR_INTS(count_of(frame)));
    for (int64_t i = 0; status == GR_OK && i < count_of(frame); i++)
        ((int64_t *)gr_call_output(call, 0)->data)[i] = frame + i;
    return status;
}

/* Two instances each put the number in shared memory, by way of scratch. */
static gr_status square(gr_call *call)
{
    int64_t *factors = gr_call_shared(call);
    int64_t *scratch = gr_call_scratch(call);
    gr_range range = gr_call_range(call);
    if (gr_call_phase(call) == 1) {
        if (range.first == 0)
            *(int64_t *)gr_call_output(call, 0)->data = factors[0] * factors[1];
        return GR_OK;
    }
    *scratch = *(const int64_t *)gr_call_input(call, 0)->data;
    for (int64_t i = range.first; i < range.end; i++)
        factors[i] = *scratch;
    return gr_call_next_phase(call);
}

static gr_status add_up(gr_call *call)
{
    const gr_tensor *squares = gr_call_input(call, 0);
    int64_t total = *(const int64_t *)gr_call_input(call, 1)->data;
    for (int64_t i = 0; i < squares->shape[0]; i++)
        total += ((const int64_t *)squares->data)[i];
    *(int64_t *)gr_call_output(call, 0)->data = total;
    return GR_OK;
}

static atomic_int live_states;

static gr_status create_state(gr_call *call, void **state)
{
    (void)call;
    *state = &live_states;
    live_states++;
    return GR_OK;
}

static void destroy_state(void *user, void *state)
{
    (void)user;
    --*(atomic_int *)state;
}

static gr_node *add_squares(gr_node *root)
{
    static const gr_function_port ports[] = {{"x", GR_IN, GR_INT64}, {"y", GR_OUT, GR_INT64}};
    gr_function function = {
        sizeof function,    "square",           square,
        .ports = ports,     .port_count = 2,    .scratch_bytes = 8,
        .shared_bytes = 16, .has_phases = true,
    };
    gr_node *map = gr_make_map(gr_create_internal_node(root, "each"));
    gr_node *node = gr_create_function_node(map, "square", &function);
    gr_set_instances(node, GR_INTS(2));
    gr_bind_input(node, gr_add_input(map, "x", GR_INT64, NULL, 0), 0);
    gr_bind_output(node, 0, gr_add_output(map, "y"));
    return map;
}

static gr_graph *build(const gr_allocator *allocator)
{
    static const gr_function_port list_ports[] = {
        {"frame", GR_IN, GR_INT64}, {"numbers", GR_OUT | GR_DYNAMIC, GR_INT64, 1, {GR_ANY}}};
    static const gr_function_port total_ports[] = {{"squares", GR_IN, GR_INT64, 1, {GR_ANY}},
                                                   {"before", GR_IN, GR_INT64},
                                                   {"total", GR_OUT, GR_INT64}};
    gr_graph *graph =
        gr_graph_create_with(&(gr_graph_options){sizeof(gr_graph_options), allocator});
    gr_node *root = gr_root(graph);
    gr_node *list = gr_create_function_node(
        root, "list",
        &(gr_function){sizeof(gr_function), "list", list_numbers, NULL, list_ports, 2});
    gr_node *squares = add_squares(root);
    gr_node *total = gr_create_function_node(
        root, "total",
        &(gr_function){sizeof(gr_function), "add_up", add_up, NULL, total_ports, 3,
                       .create_state = create_state, .destroy_state = destroy_state});
    gr_tensor zero = gr_tensor_wrap(&(int64_t){0}, GR_INT64, NULL, 0);
    gr_bind_input(list, gr_add_input(root, "frame", GR_INT64, NULL, 0), 0);
    gr_create_edge(list, squares, GR_ALL_TO_ALL, 0, 0);
    gr_create_edge(squares, total, GR_ALL_TO_ALL, 0, 0);
    gr_create_delay(total, total, &zero, 0, 1);
    gr_bind_output(total, 0, gr_add_output(root, "total"));
    return graph;
}

typedef struct host {
    ledger books;
    gr_stream *stream;
    int64_t total;
    gr_error error;
} host;

/* Leaves the stream as the only holder of its plan and runtime. */
static gr_status open_stream(host *self, int threads)
{
    gr_allocator allocator = ledger_allocator(&self->books);
    gr_graph *graph = build(&allocator);
    gr_runtime *runtime;
    gr_plan *plan = NULL;
    gr_status status =
        gr_runtime_create(threads, &(gr_runtime_options){sizeof(gr_runtime_options), &allocator},
                          &runtime, &self->error);
    if (status == GR_OK)
        status = gr_compile(runtime, graph, NULL, &plan, &self->error);
    if (status == GR_OK)
        status = gr_stream_create(plan, &(gr_stream_options){sizeof(gr_stream_options), IN_FLIGHT},
                                  &self->stream, &self->error);
    gr_plan_destroy(plan);
    gr_runtime_destroy(runtime);
    gr_graph_destroy(graph);
    return status;
}

static void close_stream(host *self)
{
    assert_int_equal(gr_stream_destroy(self->stream), GR_OK);
    require(self->books.outstanding == 0 && live_states == 0);
}

/* Checks the total of a frame that has succeeded. */
static gr_status take_result(host *self, gr_result *result, int64_t frame)
{
    gr_tensor total;
    gr_status status = gr_request_tensor(result->run, 0, GR_HOST, &total, &self->error);
    assert_int_equal(status, result->status);
    for (int64_t i = 0; status == GR_OK && i < count_of(frame); i++)
        self->total += (frame + i) * (frame + i);
    require(status != GR_OK || *(const int64_t *)total.data == self->total);
    gr_release_result(self->stream, result);
    return status;
}

/* Sends the frame through each of the stream's runs at once, and returns a failure if any has one.
 */
static gr_status send_copies(host *self, int64_t frame)
{
    gr_tensor input = gr_tensor_wrap(&frame, GR_INT64, NULL, 0);
    gr_frame push = {sizeof push, &input, 1};
    gr_status outcome = GR_OK;
    for (int i = 0; i < IN_FLIGHT; i++)
        assert_ok(gr_push(self->stream, &push, GR_FOREVER, &self->error), self->error);
    for (int i = 0; i < IN_FLIGHT; i++) {
        gr_result result = {.size = sizeof result};
        assert_ok(gr_pop(self->stream, &result, GR_FOREVER, &self->error), self->error);
        gr_status status = take_result(self, &result, frame);
        outcome = status == GR_OK ? outcome : status;
    }
    return outcome;
}

static gr_status send_frames(host *self, int64_t first, int64_t end)
{
    gr_status status = GR_OK;
    for (int64_t frame = first; status == GR_OK && frame < end; frame++)
        status = send_copies(self, frame);
    return status;
}

TEST(all_memory_comes_from_the_allocator_and_steady_frames_need_none)
{
    for (int threads = 0; threads <= 2; threads++) {
        system_calls = 0;
        host self = {0};
        assert_ok(open_stream(&self, threads), self.error);
        assert_int_equal(live_states, 1);
        assert_ok(send_frames(&self, 0, CYCLE), self.error);
        size_t once_grown = self.books.requests;
        assert_ok(send_frames(&self, CYCLE, 200), self.error);
        assert_int_equal(self.books.requests, once_grown);
        close_stream(&self);
        require(once_grown > 0 && system_calls == once_grown);
    }
}

/* Returns how many of the refusals came while frames ran. */
static int refuse_each_allocation(int threads)
{
    for (int refused = 1, in_frames = 0;; refused++) {
        host self = {.books.refused = (size_t)refused};
        gr_status status = open_stream(&self, threads);
        if (status == GR_OK)
            status = send_frames(&self, 0, CYCLE);
        if (self.books.requests < self.books.refused) {
            assert_ok(status, self.error);
            close_stream(&self);
            return in_frames;
        }
        assert_fails(status, self.error, GR_NO_MEMORY, "out of memory");
        if (self.stream) {
            in_frames++;
            assert_ok(send_frames(&self, 0, CYCLE), self.error);
        }
        close_stream(&self);
    }
}

TEST(any_allocation_may_fail_and_a_stream_goes_on_after_it)
{
    assert_true(refuse_each_allocation(0) > 0);
    assert_true(refuse_each_allocation(2) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_memory_comes_from_the_allocator_and_steady_frames_need_none),
        cmocka_unit_test(any_allocation_may_fail_and_a_stream_goes_on_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
