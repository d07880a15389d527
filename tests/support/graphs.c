#include "support/graphs.h"

#include "backends/backend.h"

#include <string.h>

gr_node *add_op_from(gr_node *parent, const char *name, const char *op, gr_node *const *sources,
                     size_t count)
{
    gr_node *node = gr_create_node(parent, name, op);
    for (size_t port = 0; port < count; port++)
        if (sources[port])
            gr_create_edge(sources[port], node, GR_ALL_TO_ALL, 0, (int)port);
    return node;
}

gr_node *add_source(gr_node *parent, const char *name, const int64_t *shape, int rank)
{
    gr_node *view = gr_create_node(parent, name, "Identity");
    gr_bind_input(view, gr_add_input(parent, name, GR_FLOAT32, shape, rank), 0);
    return view;
}

gr_node *add_random(gr_node *parent, uint64_t *seed, float low, float high, const int64_t *shape,
                    int rank)
{
    gr_tensor *tensor = random_tensor(seed, shape, rank);
    float *elements = tensor->data;
    for (size_t i = 0; i < gr_tensor_count(tensor); i++)
        elements[i] = low + (elements[i] + 1) / 2 * (high - low);
    gr_node *node = gr_create_constant_node(parent, NULL, tensor);
    gr_tensor_destroy(tensor);
    return node;
}

gr_node *add_ints(gr_node *parent, const int64_t *values, int count)
{
    gr_tensor tensor = gr_tensor_wrap(values, GR_INT64, GR_INTS(count));
    return gr_create_constant_node(parent, NULL, &tensor);
}

void add_result(gr_node *parent, gr_node *node, const char *name)
{
    gr_bind_output(node, 0, gr_add_output(parent, name));
}

fixture fixture_on(gr_runtime *runtime, const gr_graph *graph, const gr_compile_options *options)
{
    fixture running = {0};
    gr_error error;
    assert_ok(gr_compile(runtime, graph, options, &running.plan, &error), error);
    assert_ok(gr_run_create(running.plan, &running.run, &error), error);
    running.report = gri_plan_describe(running.plan);
    return running;
}

fixture fixture_start_with(const gr_registry *registry, const gr_graph *graph, int threads,
                           const gr_compile_options *options)
{
    gr_runtime *runtime;
    gr_error error;
    gr_runtime_options wanted = {sizeof wanted, .registry = registry};
    assert_ok(gr_runtime_create(threads, &wanted, &runtime, &error), error);
    fixture running = fixture_on(runtime, graph, options);
    running.runtime = runtime;
    return running;
}

fixture fixture_start(const gr_graph *graph, int threads, const gr_compile_options *options)
{
    return fixture_start_with(NULL, graph, threads, options);
}

void fixture_run(const fixture *running, const gr_tensor *inputs, size_t count)
{
    gr_error error;
    assert_ok(gr_launch(running->run, inputs, count, NULL, &error), error);
    assert_ok(gr_wait(running->run, &error), error);
}

gr_tensor fixture_output(const fixture *running, int output)
{
    gr_tensor tensor;
    gr_error error;
    assert_ok(gr_request_tensor(running->run, output, GR_HOST, &tensor, &error), error);
    return tensor;
}

void fixture_stop(fixture *running)
{
    gr_run_destroy(running->run);
    gr_plan_destroy(running->plan);
    gr_runtime_destroy(running->runtime);
}

void assert_matches_reference(const gr_graph *graph, const gr_tensor *input,
                              void (*inspect)(const gr_plan *plan))
{
    gr_compile_options plain = {.size = sizeof plain, .hint = "reference"};
    fixture runs[] = {fixture_start(graph, 0, &plain), fixture_start(graph, 1, NULL),
                      fixture_start(graph, 3, NULL)};
    for (size_t i = 0; i < 3; i++) {
        if (inspect)
            inspect(runs[i].plan);
        fixture_run(&runs[i], input, 1);
    }
    for (int i = 0; i < gr_plan_output_count(runs[0].plan); i++) {
        gr_tensor serial = fixture_output(&runs[1], i);
        assert_floats_near(serial.data, fixture_output(&runs[0], i).data, gr_tensor_count(&serial),
                           1e-4);
        assert_memory_equal(fixture_output(&runs[2], i).data, serial.data,
                            gr_tensor_bytes(&serial));
    }
    for (size_t i = 0; i < 3; i++)
        fixture_stop(&runs[i]);
}

size_t count_kernels(const fixture *running, const char *prefix)
{
    size_t count = 0;
    for (size_t i = 0; i < running->report->step_count; i++)
        count += strncmp(running->report->steps[i].kernel, prefix, strlen(prefix)) == 0;
    return count;
}

void check_refusal(gr_graph *graph, const gr_compile_options *options, gr_status expected,
                   const char *text, const char *file, int line)
{
    gr_runtime *runtime;
    gr_plan *plan;
    gr_error error;
    assert_ok(gr_runtime_create(0, NULL, &runtime, &error), error);
    gr_status status = gr_compile(runtime, graph, options, &plan, &error);
    gr_runtime_destroy(runtime);
    gr_graph_destroy(graph);
    check_failure(status, &error, expected, text, file, line);
    assert_null(plan);
}

const char *default_backend(void)
{
    gr_error error;
    gri_instruction_set set;
    assert_ok(gri_choose_instruction_set(NULL, &set, &error), error);
    return set.is_arm ? "arm" : "cpu";
}
