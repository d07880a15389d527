#include "devices/bench.h"

test_device *device;
gr_registry *registry;
gr_graph *graph;
gr_node *root;
gr_error error;

const gr_tensor *const four = &(const gr_tensor){(float[]){1, -2, 3, -4}, GR_FLOAT32, 1, {4}};

void set_up(test_device_settings settings)
{
    require((device = test_device_create(&settings)));
    assert_ok(gr_registry_create(&registry, &error), error);
    assert_ok(gr_registry_add_backend(registry, test_device_backend(device), &error), error);
    graph = gr_graph_create();
    root = gr_root(graph);
}

void tear_down(void)
{
    gr_graph_destroy(graph);
    gr_registry_destroy(registry);
    assert_holds_nothing(device);
    test_device_destroy(device);
}

fixture start(int threads, const char *hint)
{
    gr_compile_options options = {sizeof options, .hint = hint};
    return fixture_start_with(registry, graph, threads, &options);
}

gr_node *add_first(void)
{
    return add_op(root, "first", "Neg", add_source(root, "x", GR_INTS(4)));
}

void assert_output(const fixture *running, int output, const float expected[4])
{
    gr_tensor tensor = fixture_output(running, output);
    assert_int_equal(gr_tensor_count(&tensor), 4);
    assert_floats_near(tensor.data, expected, 4, 0);
}
