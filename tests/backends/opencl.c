/* The `opencl` back end as a user of its driver: loading, choosing a device, copies, failures, and
 * CLBlast. The random graphs of the other programs here check its arithmetic. */
#include "backends/opencl_spy.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gr_node *add_conv(gr_node *root, const char *name, gr_node *x, uint64_t *seed)
{
    gr_node *conv =
        add_op(root, name, "Conv", x, add_random(root, seed, -0.3F, 0.3F, GR_INTS(8, 8, 3, 3)),
               add_random(root, seed, -1, 1, GR_INTS(8)));
    gr_set_ints(conv, "pads", GR_INTS(1, 1, 1, 1));
    return conv;
}

#define IMAGE GR_INTS(1, 8, 9, 9)

/* A residual block and a classifier: four kernels, once fused. */
static gr_graph *build_network(void)
{
    uint64_t seed = 1;
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *x = add_source(root, "x", IMAGE);
    gr_node *inner = add_op(root, "inner", "Relu", add_conv(root, "first", x, &seed));
    gr_node *sum = add_op(root, "sum", "Add", add_conv(root, "second", inner, &seed), x);
    gr_node *mean = add_op(root, "mean", "GlobalAveragePool", add_op(root, "outer", "Relu", sum));
    add_result(root,
               add_op(root, "scores", "Gemm", add_op(root, "flat", "Flatten", mean),
                      add_random(root, &seed, -1, 1, GR_INTS(8, 10))),
               "y");
    return graph;
}

static fixture start_on(const gr_graph *graph, int threads, const char *hint)
{
    gr_compile_options options = hinted(hint, true);
    return fixture_start(graph, threads, &options);
}

static void assert_same_output(const fixture *actual, const fixture *expected)
{
    gr_tensor wanted = fixture_output(expected, 0);
    assert_floats_near(fixture_output(actual, 0).data, wanted.data, gr_tensor_count(&wanted), 1e-4);
}

/* ---- Loading, and choosing a device. */

TEST(opencl_is_not_loaded_until_a_node_would_run_on_it)
{
    gr_graph *graph = build_network();
    const char *const hints[] = {NULL, "cpu,opencl", "reference"};
    for (size_t i = 0; i < GRI_COUNT(hints); i++) {
        fixture compiled = start_on(graph, 0, hints[i]);
        fixture_stop(&compiled);
    }
    gr_graph_destroy(graph);
    assert_int_equal(spy.loads, 0);
    assert_null(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD));
}

static void assert_unusable(const char *reason)
{
    gr_graph *graph = build_network();
    gr_compile_options options = hinted("opencl", false);
    fixture compiled = fixture_start(graph, 0, &options);
    assert_non_null(strstr(gr_plan_warning(compiled.plan, 0), reason));
    assert_int_equal(count_kernels(&compiled, "upload"), 0);
    fixture_stop(&compiled);
    options.strict = true;
    assert_refused(graph, &options, GR_UNSUPPORTED, reason);
}

TEST(without_opencl_its_hint_falls_back_and_says_why)
{
    spy.hidden = "libOpenCL.so.1";
    assert_unusable("'opencl' cannot be opened: libOpenCL.so.1 cannot be loaded");
    spy.hidden = NULL;
    skip_without_opencl();
    spy.hidden = "clEnqueueMarkerWithWaitList";
    assert_unusable("lacks clEnqueueMarkerWithWaitList");
    spy.hidden = NULL;
    spy.has_no_driver = true;
    assert_unusable("no OpenCL driver is installed");
}

/* `text` is part of its description, or else of its obstacle. */
static void assert_chosen(const char *wanted, const char *text, gr_device_kind kind)
{
    gr_runtime *runtime;
    gr_error error;
    gr_runtime_options options = {.size = sizeof options, .opencl_device = wanted};
    assert_ok(gr_runtime_create(0, &options, &runtime, &error), error);
    gr_device device = {.size = sizeof device, .name = ""};
    for (int i = 0; strcmp(device.name, "opencl") != 0; i++)
        require(gr_runtime_device(runtime, i, &device));
    assert_non_null(strstr(device.obstacle ? device.obstacle : device.description, text));
    require(device.obstacle || (device.kind == kind && device.has_own_memory));
    gr_runtime_destroy(runtime);
}

TEST(the_device_is_the_named_one_or_the_strongest_gpu_or_the_first)
{
    static const disguise devices[] = {
        {"Processor", CL_DEVICE_TYPE_CPU, 8},
        {"Signal Engine", CL_DEVICE_TYPE_ACCELERATOR, 500},
        {"Antique", CL_DEVICE_TYPE_GPU, 900, .language = "OpenCL C 1.1"},
        {"Built-in Graphics", CL_DEVICE_TYPE_GPU, 96, .is_integrated = true},
        {"Small Card", CL_DEVICE_TYPE_GPU, 10},
        {"Large Card", CL_DEVICE_TYPE_GPU, 40},
    };
    skip_without_opencl();
    spy.disguises = devices;
    spy.disguise_count = GRI_COUNT(devices);
    assert_chosen(NULL, "Large Card, driver ", GR_GPU);
    assert_chosen("small", "Small Card", GR_GPU);
    assert_chosen("Engine", "Signal Engine", GR_ACCELERATOR);
    assert_chosen("Antique", "no OpenCL device has 'Antique' in its name; there is 'Processor", 0);
    spy.disguise_count = 4;
    assert_chosen(NULL, "Built-in Graphics", GR_GPU);
    spy.disguise_count = 3;
    assert_chosen(NULL, "Processor", GR_CPU);
    spy.disguise_count = 0;
    assert_chosen(NULL, "no device can compile OpenCL C 1.2", 0);
}

/* ---- Running. */

/* Destroys the graph. Three runs must each make just these calls, and none that waits or builds. */
static void check_calls(gr_graph *graph, const gr_tensor *input, int writes, int kernels)
{
    fixture expected = start_on(graph, 0, "reference");
    fixture actual = start_on(graph, 2, "opencl");
    gr_graph_destroy(graph);
    fixture_run(&expected, input, input != NULL);
    int programs = spy.compilations + spy.binaries_loaded;
    for (int round = 1; round <= 3; round++) {
        fixture_run(&actual, input, input != NULL);
        assert_same_output(&actual, &expected);
        assert_int_equal(spy.writes, round * writes);
        assert_int_equal(spy.kernels_started, round * kernels);
        assert_int_equal(spy.reads, round);
    }
    assert_int_equal(spy.waits, 0);
    assert_int_equal(spy.compilations + spy.binaries_loaded, programs);
    fixture_stop(&expected);
    fixture_stop(&actual);
}

TEST(the_reference_graph_copies_only_its_inputs_and_its_output)
{
    skip_without_opencl();
    const char *folder = getenv("GRAPHRUN_SOURCE_DIR");
    char path[4096];
    require(folder);
    snprintf(path, sizeof path, "%s/examples/reference_graph/graph.json", folder);
    gr_graph *graph;
    gr_error error;
    assert_ok(gr_graph_load(path, NULL, &graph, &error), error);
    check_calls(graph, NULL, 2, 3);
}

TEST(a_residual_network_copies_only_its_input_and_its_output)
{
    skip_without_opencl();
    gr_tensor *input = random_tensor(&(uint64_t){2}, IMAGE);
    check_calls(build_network(), input, 1, 4);
    gr_tensor_destroy(input);
}

TEST(runs_of_one_plan_do_not_mix_up_their_buffers)
{
    enum {
        RUNS = 6
    };
    skip_without_opencl();
    gr_graph *graph = build_network();
    fixture expected = start_on(graph, 0, "reference");
    fixture actual = start_on(graph, 4, "opencl");
    gr_graph_destroy(graph);
    gr_error error;
    gr_run *runs[RUNS];
    gr_tensor *inputs[RUNS];
    for (int i = 0; i < RUNS; i++) {
        inputs[i] = random_tensor(&(uint64_t){(uint64_t)i}, IMAGE);
        assert_ok(gr_run_create(actual.plan, &runs[i], &error), error);
    }
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < RUNS; i++)
            assert_ok(gr_launch(runs[i], inputs[(i + round) % RUNS], 1, NULL, &error), error);
        for (int i = 0; i < RUNS; i++) {
            assert_ok(gr_wait(runs[i], &error), error);
            fixture_run(&expected, inputs[(i + round) % RUNS], 1);
            assert_same_output(&(fixture){.run = runs[i]}, &expected);
        }
    }
    for (int i = 0; i < RUNS; i++) {
        gr_run_destroy(runs[i]);
        gr_tensor_destroy(inputs[i]);
    }
    fixture_stop(&expected);
    fixture_stop(&actual);
}

/* ---- Failures. */

/* A run that has failed must work the next time. */
static bool survives(const gr_tensor *input, const fixture *expected, gr_error *error)
{
    gr_graph *graph = build_network();
    gr_compile_options options = hinted("opencl", true);
    fixture tried = {0};
    bool is_ready = !gr_runtime_create(1, NULL, &tried.runtime, error) &&
                    !gr_compile(tried.runtime, graph, &options, &tried.plan, error) &&
                    !gr_run_create(tried.plan, &tried.run, error);
    bool has_run =
        is_ready && !gr_launch(tried.run, input, 1, NULL, error) && !gr_wait(tried.run, error);
    spy.failing_call = 0;
    spy.marker_status = CL_COMPLETE;
    if (is_ready) {
        fixture_run(&tried, input, 1);
        assert_same_output(&tried, expected);
    }
    gr_graph_destroy(graph);
    fixture_stop(&tried);
    return has_run;
}

TEST(a_failure_of_any_call_or_command_is_named_and_leaves_nothing_behind)
{
    skip_without_opencl();
    gr_graph *graph = build_network();
    gr_tensor *input = random_tensor(&(uint64_t){3}, IMAGE);
    fixture expected = start_on(graph, 0, "reference");
    gr_graph_destroy(graph);
    fixture_run(&expected, input, 1);

    gr_error error;
    int call = 1;
    for (;; call++) {
        spy.calls = 0;
        spy.failing_call = call;
        if (survives(input, &expected, &error))
            break;
        assert_non_null(strstr(error.message, "CL_OUT_OF_RESOURCES"));
        assert_int_equal(spy.objects, 0);
    }
    assert_true(call > 25);

    spy.marker_status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    assert_false(survives(input, &expected, &error));
    assert_int_equal(error.status, GR_NO_MEMORY);
    assert_non_null(strstr(error.message, "CL_MEM_OBJECT_ALLOCATION_FAILURE"));
    spy.marker_status = -9999;
    assert_false(survives(input, &expected, &error));
    assert_non_null(strstr(error.message, "OpenCL error -9999"));
    fixture_stop(&expected);
    gr_tensor_destroy(input);
}

/* ---- CLBlast. */

/* relu(0.5 * x * w + c), where the extents all differ. `cpu` is the oracle, for its speed. */
static void check_large_product(bool transposes, const char *hint, const char *kernel)
{
    uint64_t seed = 4;
    gr_tensor *input = transposes ? random_tensor(&seed, GR_INTS(259, 257))
                                  : random_tensor(&seed, GR_INTS(257, 259));
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *product = add_op(
        root, "product", "Gemm", add_source(root, "x", input->shape, 2),
        add_random(root, &seed, -1, 1, GR_INTS(transposes ? 262 : 259, transposes ? 259 : 262)),
        add_random(root, &seed, -1, 1, GR_INTS(262)));
    gr_set_int(product, "transA", transposes);
    gr_set_int(product, "transB", transposes);
    gr_set_float(product, "alpha", 0.5F);
    add_result(root, add_op(root, "relu", "Relu", product), "y");

    fixture runs[] = {start_on(graph, 0, "cpu"), start_on(graph, 1, hint)};
    gr_graph_destroy(graph);
    assert_int_equal(count_kernels(&runs[1], kernel), 1);
    int waits = spy.waits;
    fixture_run(&runs[0], input, 1);
    fixture_run(&runs[1], input, 1);
    assert_int_equal(spy.waits, waits);
    assert_same_output(&runs[1], &runs[0]);
    fixture_stop(&runs[0]);
    fixture_stop(&runs[1]);
    gr_tensor_destroy(input);
}

TEST(large_products_on_a_gpu_go_to_clblast_if_it_is_installed)
{
    skip_without_opencl();
    spy.is_gpu = true;
    spy.hidden = "libclblast.so.1";
    check_large_product(true, "gpu", "product.tiles");
    spy.hidden = NULL;
    if (!gri_clblast_load(&(gri_clblast){0}))
        skip();
    check_large_product(false, "gpu", "product.clblast");
    check_large_product(true, "cudnn", "product.clblast");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPIED_ON(opencl_is_not_loaded_until_a_node_would_run_on_it),
        SPIED_ON(without_opencl_its_hint_falls_back_and_says_why),
        SPIED_ON(the_device_is_the_named_one_or_the_strongest_gpu_or_the_first),
        SPIED_ON(the_reference_graph_copies_only_its_inputs_and_its_output),
        SPIED_ON(a_residual_network_copies_only_its_input_and_its_output),
        SPIED_ON(runs_of_one_plan_do_not_mix_up_their_buffers),
        SPIED_ON(a_failure_of_any_call_or_command_is_named_and_leaves_nothing_behind),
        SPIED_ON(large_products_on_a_gpu_go_to_clblast_if_it_is_installed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
