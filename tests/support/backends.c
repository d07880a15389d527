#include "support/backends.h"

#include "support/graphs.h"

#include "base/error.h"

#include <string.h>

static const tested_backend backends[] = {
    {"cpu", "cpu"},
    {"blas", "blas,cpu", (const char *const[]){"Conv", "Gemm", "MatMul", NULL}},
    {"opencl", "opencl,cpu",
     (const char *const[]){"Conv",
                           "ConvTranspose",
                           "Gemm",
                           "MatMul",
                           "MaxPool",
                           "AveragePool",
                           "GlobalMaxPool",
                           "GlobalAveragePool",
                           "ReduceMean",
                           "ReduceSum",
                           "ReduceMax",
                           "ReduceMin",
                           "Softmax",
                           "LogSoftmax",
                           "BatchNormalization",
                           "LayerNormalization",
                           "RMSNormalization",
                           "GroupNormalization",
                           "InstanceNormalization",
                           "Add",
                           "Sub",
                           "Mul",
                           "Div",
                           "Relu",
                           "Sigmoid",
                           "Tanh",
                           "PRelu",
                           "Clip",
                           "Concat",
                           "Split",
                           "Transpose",
                           "Slice",
                           NULL}},
};

static bool is_usable(const tested_backend *backend)
{
    gr_graph *graph = gr_graph_create();
    gr_node *x = add_source(gr_root(graph), "x", GR_INTS(2, 2));
    add_result(gr_root(graph), add_op(gr_root(graph), "product", "MatMul", x, x), "y");
    gr_compile_options options = {.size = sizeof options, .hint = backend->name};
    fixture probe = fixture_start(graph, 0, &options);
    const char *warning = gr_plan_warning(probe.plan, 0);
    if (warning)
        print_message("'%s' is not tested: %s\n", backend->name, warning);
    bool usable = !warning;
    fixture_stop(&probe);
    gr_graph_destroy(graph);
    return usable;
}

const tested_backend *tested_backend_at(size_t index)
{
    static const tested_backend *usable[GRI_COUNT(backends)];
    static size_t count;
    if (count == 0)
        for (size_t i = 0; i < GRI_COUNT(backends); i++)
            if (is_usable(&backends[i]))
                usable[count++] = &backends[i];
    require(count > 0);
    return index < count ? usable[index] : NULL;
}

bool must_run(const tested_backend *backend, const char *op)
{
    for (const char *const *name = backend->ops; op && name && *name; name++)
        if (strcmp(*name, op) == 0)
            return true;
    return false;
}

void assert_runs_its_ops(const tested_backend *backend, const gr_plan *plan)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        if (step->node_count > 0 && must_run(backend, step->nodes[0].op))
            assert_string_equal(step->backend, backend->name);
    }
}

void assert_holds_nothing(test_device *device)
{
    test_device_counts counts = test_device_count(device);
    assert_string_equal(counts.misuse ? counts.misuse : "", "");
    assert_int_equal(counts.live_kernels, 0);
    assert_int_equal(counts.live_queues, 0);
    assert_int_equal(counts.live_buffers, 0);
    assert_int_equal(counts.live_openings, 0);
}
