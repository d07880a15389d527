/* Configuration files: each that is accepted is saved, and compiled with a small network. */
#include "exercise.h"

#include "formats/configurations_file.h"

#include <stdlib.h>

static gr_node *add_after(gr_node *root, gr_node *source, const char *op)
{
    gr_node *node = gr_create_node(root, NULL, op);
    gr_create_edge(source, node, GR_ALL_TO_ALL, 0, 0);
    return node;
}

/* To HPVM: conv add relu pool_mean, then softmax. */
static gr_graph *build_network(void)
{
    static const float ones[4 * 2 * 3 * 3] = {1};
    gr_tensor filter = gr_tensor_wrap(ones, GR_FLOAT32, GR_INTS(4, 2, 3, 3));
    gr_tensor bias = gr_tensor_wrap(ones, GR_FLOAT32, GR_INTS(4));
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *conv = gr_create_node(root, NULL, "Conv");
    gr_bind_input(conv, gr_add_input(root, "x", GR_FLOAT32, GR_INTS(1, 2, 7, 5)), 0);
    gr_create_edge(gr_create_constant(root, NULL, &filter), conv, GR_ALL_TO_ALL, 0, 1);
    gr_create_edge(gr_create_constant(root, NULL, &bias), conv, GR_ALL_TO_ALL, 0, 2);
    gr_node *pool = add_after(root, add_after(root, conv, "Relu"), "AveragePool");
    gr_set_ints(pool, "kernel_shape", GR_INTS(2, 2));
    gr_bind_output(add_after(root, pool, "Softmax"), 0, gr_add_output(root, "y"));
    return graph;
}

static void follow(const gr_configurations *configurations)
{
    static gr_runtime *runtime;
    gr_runtime_options no_gpu = {sizeof no_gpu, .opencl_device = "no such device"};
    if (!runtime && gr_runtime_create(0, &no_gpu, &runtime, NULL) != GR_OK)
        abort();
    gr_compile_options options = {sizeof options, .configurations = configurations};
    gr_plan *plan;
    gr_compile_and_destroy(runtime, build_network(), &options, &plan, NULL);
    gr_plan_destroy(plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gri_file file;
    gr_configurations *configurations = NULL;
    if (gri_file_borrow(data, size, NULL, &file, NULL) != GR_OK)
        return 0;
    if (gri_file_own(&file, NULL) == GR_OK &&
        gri_configurations_decode(&file, &configurations, NULL) == GR_OK) {
        gr_configurations_save(configurations, "/dev/null", NULL);
        /* No hash that the fuzzer makes would match. */
        configurations->has_model_hash = false;
        follow(configurations);
    }
    gr_configurations_destroy(configurations);
    gri_file_release(&file);
    return 0;
}
