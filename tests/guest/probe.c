#include "guest/probe.h"

static gr_status visit(gr_call *call)
{
    probe *self = gr_call_user(call);
    self->entered++;
    while (self->is_held && !gr_call_stopped(call))
        uv_sleep(1);
    gr_status status = self->hook ? self->hook(self->user, call) : GR_OK;
    self->left++;
    return status;
}

static gr_status answer(gr_call *call)
{
    const int64_t *x = gr_call_input(call, 0)->data;
    int64_t *answers = gr_call_output(call, 0)->data;
    for (int64_t i = gr_call_range(call).first; i < gr_call_range(call).end; i++)
        answers[i] = *x * *x + i;
    return GR_OK;
}

void probe_compile(probe *self, gr_runtime *runtime)
{
    static const gr_function_port ports[] = {{"x", GR_IN, GR_INT64},
                                             {"answers", GR_OUT, GR_INT64, 1, {ANSWERS}}};
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    int x = gr_add_input(root, "x", GR_INT64, NULL, 0);
    gr_node *first = gr_create_function_node(
        root, "probe", &(gr_function){sizeof(gr_function), "visit", visit, self, ports, 1});
    gr_node *second = gr_create_function_node(
        root, "answer",
        &(gr_function){sizeof(gr_function), "answer", answer, NULL, ports, 2, .grain = 1});
    gr_set_instances(second, GR_INTS(ANSWERS));
    gr_bind_input(first, x, 0);
    gr_bind_input(second, x, 0);
    gr_create_edge(first, second, GR_ALL_TO_ALL, GR_NO_PORT, GR_NO_PORT);
    gr_bind_output(second, 0, gr_add_output(root, "answers"));
    gr_error error;
    assert_ok(gr_compile(runtime, graph, NULL, &self->plan, &error), error);
    gr_graph_destroy(graph);
}

void probe_start(probe *self, int threads, const gr_runtime_options *options)
{
    gr_error error;
    assert_ok(gr_runtime_create(threads, options, &self->runtime, &error), error);
    probe_compile(self, self->runtime);
}

void probe_stop(probe *self)
{
    gr_plan_destroy(self->plan);
    gr_runtime_destroy(self->runtime);
}

gr_run *make_run(const probe *self)
{
    gr_run *run;
    gr_error error;
    assert_ok(gr_run_create(self->plan, &run, &error), error);
    return run;
}

gr_stream *make_stream(const probe *self, const gr_stream_options *options)
{
    gr_stream *stream;
    gr_error error;
    assert_ok(gr_stream_create(self->plan, options, &stream, &error), error);
    return stream;
}

gr_status launch_number(gr_run *run, const int64_t *x, const gr_launch_options *options)
{
    gr_tensor input = gr_tensor_wrap(x, GR_INT64, NULL, 0);
    return gr_launch(run, &input, 1, options, NULL);
}

gr_status push_number(gr_stream *stream, int64_t *x)
{
    gr_tensor input = gr_tensor_wrap(x, GR_INT64, NULL, 0);
    return gr_push(stream, &(gr_frame){sizeof(gr_frame), &input, 1, x}, GR_FOREVER, NULL);
}

bool has_answer(gr_run *run, int64_t x)
{
    gr_tensor answers;
    bool is_right = gr_request_tensor(run, 0, GR_HOST, &answers, NULL) == GR_OK;
    for (int i = 0; is_right && i < ANSWERS; i++)
        is_right = ((const int64_t *)answers.data)[i] == x * x + i;
    return is_right;
}

bool runs_right(gr_run *run, int64_t x, const gr_launch_options *options)
{
    return launch_number(run, &x, options) == GR_OK && gr_wait(run, NULL) == GR_OK &&
           has_answer(run, x);
}

bool pops_right(gr_stream *stream, uint64_t timeout)
{
    gr_result result = {.size = sizeof result};
    if (gr_pop(stream, &result, timeout, NULL) != GR_OK)
        return false;
    bool is_right = has_answer(result.run, *(const int64_t *)result.tag);
    gr_release_result(stream, &result);
    return is_right;
}

void give_a_chance(void)
{
    uv_sleep(30);
}

uv_thread_t start_thread(void (*body)(void *), void *argument)
{
    uv_thread_t thread;
    require(uv_thread_create(&thread, body, argument) == 0);
    return thread;
}

void join_thread(uv_thread_t thread)
{
    require(uv_thread_join(&thread) == 0);
}
