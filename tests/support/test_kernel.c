#include "support/test_kernel.h"

#include <graphrun/graphrun.h>

#include "backends/device.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TAKEN = 64
};

struct test_kernel {
    test_kernel_facts facts;
    const gri_op *op;
    size_t scratch_bytes;
    gr_graph *alone; /* the op as a graph for `cpu`, or NULL */
    gr_tensor *taken[MOST_TAKEN];
    alignas(max_align_t) char parameters[];
};

/* ---- Digests. */

static uint64_t stir(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return state ^ state >> 29;
}

/* Four strands, so that it runs at about the speed of a copy. */
uint64_t digest_of(uint64_t seed, const void *data, size_t bytes)
{
    uint64_t strands[4] = {1, 2, 3, 4};
    uint64_t words[4] = {0};
    size_t done = 0;
    for (; bytes - done >= sizeof words; done += sizeof words) {
        memcpy(words, (const char *)data + done, sizeof words);
        for (int i = 0; i < 4; i++)
            strands[i] = stir(strands[i], words[i]);
    }
    if (done < bytes)
        memcpy(words, (const char *)data + done, bytes - done);
    uint64_t digest = stir(stir(0, seed), bytes);
    for (int i = 0; i < 4; i++)
        digest = stir(stir(digest, strands[i]), words[i]);
    return digest;
}

static uint64_t digest_shapes(uint64_t digest, const gr_tensor *const *tensors, int count)
{
    for (int i = 0; i < count; i++)
        digest = tensors[i] ? digest_of(stir(digest, (uint64_t)tensors[i]->type), tensors[i]->shape,
                                        (size_t)tensors[i]->rank * sizeof(int64_t))
                            : stir(digest, UINT64_MAX);
    return digest;
}

typedef struct test_memo_entry {
    struct test_memo_entry *next;
    uint64_t digest;
    alignas(max_align_t) char bytes[];
} test_memo_entry;

void *test_memo_find(const test_memo *memo, uint64_t digest)
{
    test_memo_entry *entry = memo->chains[digest % GRI_COUNT(memo->chains)];
    while (entry && entry->digest != digest)
        entry = entry->next;
    return entry ? entry->bytes : NULL;
}

void *test_memo_add(test_memo *memo, uint64_t digest, const void *data, size_t bytes)
{
    test_memo_entry *entry = malloc(sizeof *entry + bytes);
    if (!entry)
        return NULL;
    test_memo_entry **chain = &memo->chains[digest % GRI_COUNT(memo->chains)];
    entry->next = *chain;
    entry->digest = digest;
    *chain = entry;
    return memcpy(entry->bytes, data, bytes);
}

void test_memo_free(test_memo *memo)
{
    for (size_t i = 0; i < GRI_COUNT(memo->chains); i++) {
        while (memo->chains[i]) {
            test_memo_entry *entry = memo->chains[i];
            memo->chains[i] = entry->next;
            free(entry);
        }
    }
}

/* ---- The heavy ops, on `cpu`. */

static void set_window(gr_node *node, const gr_operation *operation)
{
    int axes = operation->inputs[0]->rank - 2;
    int64_t strides[GR_MAX_RANK];
    int64_t dilations[GR_MAX_RANK];
    int64_t pads[2 * GR_MAX_RANK];
    for (int axis = 0; axis < axes; axis++) {
        strides[axis] = operation->window[axis].stride;
        dilations[axis] = operation->window[axis].dilation;
        pads[axis] = operation->window[axis].pad_before;
        pads[axes + axis] = operation->window[axis].pad_after;
    }
    gr_set_ints(node, "strides", strides, axes);
    gr_set_ints(node, "dilations", dilations, axes);
    gr_set_ints(node, "pads", pads, 2 * axes);
    gr_set_int(node, "group", operation->inputs[0]->shape[1] / operation->inputs[1]->shape[1]);
}

static gr_graph *graph_of(const gr_operation *operation)
{
    bool is_convolution = strcmp(operation->name, "Conv") == 0;
    if ((!is_convolution && strcmp(operation->name, "MatMul") != 0) ||
        gr_tensor_count(operation->inputs[1]) == 0)
        return NULL;
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *node = gr_create_node(root, "op", operation->name);
    for (int i = 0; i < operation->input_count && operation->inputs[i]; i++) {
        const gr_tensor *input = operation->inputs[i];
        const char name[] = {(char)('a' + i), '\0'};
        gr_bind_input(node, gr_add_input(root, name, input->type, input->shape, input->rank), i);
    }
    if (is_convolution)
        set_window(node, operation);
    gr_bind_output(node, 0, gr_add_output(root, "result"));
    return graph;
}

static gr_status run_alone(gr_graph *graph, const gr_tensor *inputs, const gr_tensor *output,
                           gr_error *error)
{
    gr_runtime *runtime = NULL;
    gr_plan *plan = NULL;
    gr_run *run = NULL;
    gr_tensor result;
    gr_compile_options options = {.size = sizeof options, .no_winograd = true};
    size_t input_count = (size_t)gr_node_input_count(gr_root(graph));
    bool succeeded = gr_runtime_create(0, NULL, &runtime, error) == GR_OK &&
                     gr_compile(runtime, graph, &options, &plan, error) == GR_OK &&
                     gr_run_create(plan, &run, error) == GR_OK &&
                     gr_launch(run, inputs, input_count, NULL, error) == GR_OK &&
                     gr_wait(run, error) == GR_OK &&
                     gr_request_tensor(run, 0, GR_HOST, &result, error) == GR_OK;
    if (succeeded)
        memcpy(output->data, result.data, gr_tensor_bytes(output));
    gr_run_destroy(run);
    gr_plan_destroy(plan);
    gr_runtime_destroy(runtime);
    return succeeded ? GR_OK : error->status;
}

/* ---- Kernels. */

static bool take_constants(test_kernel *kernel, const gr_operation *operation)
{
    for (int i = 0; i < operation->input_count && i < MOST_TAKEN; i++) {
        const gr_tensor *input = operation->inputs[i];
        if (!input || !input->data)
            continue;
        if (gr_tensor_create(input->type, input->shape, input->rank, &kernel->taken[i], NULL) !=
            GR_OK)
            return false;
        size_t bytes = gr_tensor_bytes(input);
        memcpy(kernel->taken[i]->data, input->data, bytes);
        kernel->facts.digest = digest_of(kernel->facts.digest, input->data, bytes);
        kernel->facts.ignored_inputs |= UINT64_C(1) << i;
    }
    return true;
}

bool test_kernel_prepare(const gr_operation *operation, bool takes_constants, bool hurries,
                         gr_kernel *kernel)
{
    const gri_leaf *leaf = gri_leaf_of(operation);
    size_t bytes = leaf->op->parameter_bytes;
    test_kernel *made = calloc(1, sizeof *made + bytes);
    if (!made)
        return false;
    if (bytes > 0)
        memcpy(made->parameters, leaf->parameters, bytes);
    uint64_t digest = digest_of((uintptr_t)leaf->op, made->parameters, bytes);
    digest = digest_shapes(digest, operation->inputs, operation->input_count);
    made->facts = (test_kernel_facts){
        .op = leaf->op->name,
        .flops = leaf->flops,
        .digest = digest_shapes(digest, operation->outputs, operation->output_count),
        .input_count = operation->input_count,
        .output_count = operation->output_count,
        .has_workspace = leaf->scratch_bytes > 0,
    };
    made->op = leaf->op;
    made->scratch_bytes = leaf->scratch_bytes;
    made->alone = hurries ? graph_of(operation) : NULL;
    if (takes_constants && !take_constants(made, operation)) {
        test_kernel_destroy(made);
        return false;
    }
    *kernel = (gr_kernel){"simulated", made, made->scratch_bytes, made->facts.ignored_inputs};
    return true;
}

void test_kernel_destroy(test_kernel *kernel)
{
    for (int i = 0; i < MOST_TAKEN; i++)
        gr_tensor_destroy(kernel->taken[i]);
    gr_graph_destroy(kernel->alone);
    free(kernel);
}

const test_kernel_facts *test_kernel_describe(const test_kernel *kernel)
{
    return &kernel->facts;
}

gr_status test_kernel_run(const test_kernel *kernel, gr_tensor *inputs, gr_tensor *outputs,
                          gr_error *error)
{
    size_t input_count = (size_t)kernel->facts.input_count;
    size_t output_count = (size_t)kernel->facts.output_count;
    for (size_t i = 0; i < input_count && i < MOST_TAKEN; i++)
        if (kernel->taken[i])
            inputs[i] = *kernel->taken[i];
    if (kernel->alone)
        return run_alone(kernel->alone, inputs, outputs, error);

    gr_tensor **ports = calloc(input_count + output_count, sizeof *ports);
    if (!ports) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return GR_NO_MEMORY;
    }
    for (size_t i = 0; i < input_count; i++)
        ports[i] = inputs[i].type != GR_NO_TYPE ? &inputs[i] : NULL;
    for (size_t i = 0; i < output_count; i++)
        ports[input_count + i] = &outputs[i];
    gr_status status = kernel->op->compute(&(gri_call){
        .op = kernel->op,
        .inputs = (const gr_tensor *const *)ports,
        .input_count = input_count,
        .outputs = ports + input_count,
        .output_count = output_count,
        .parameters = (void *)kernel->parameters,
        .scratch_bytes = kernel->scratch_bytes,
        .scratch = kernel->facts.has_workspace ? outputs[output_count].data : NULL,
        .error = error,
    });
    free(ports);
    return status;
}
