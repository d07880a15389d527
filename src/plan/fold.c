/* Doing while compiling what need not be done in each run. */
#include "plan/passes.h"

static bool reads_elements(const gri_leaf *leaf, size_t port)
{
    return leaf->inputs[port] && gri_op_input(leaf->op, port)->use != GRI_SHAPE_ONLY;
}

static bool needs_only_constants(const gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->input_count; port++)
        if (reads_elements(leaf, port) && !gri_is_constant(leaf->inputs[port]))
            return false;
    return true;
}

static bool outputs_are_empty(const gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->output_count; port++)
        if (gr_tensor_count(&leaf->outputs[port]->tensor) > 0)
            return false;
    return true;
}

static void make_constant(gri_value *value, gri_blob *blob)
{
    value->blob = blob;
    value->tensor.data = blob->data;
    value->producer = NULL;
}

static gr_status compute(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_arena *arena = compilation->arena;
    for (size_t port = 0; port < leaf->output_count; port++) {
        gri_value *output = leaf->outputs[port];
        gri_blob *blob = gri_blob_create(&arena->allocator, gr_tensor_bytes(&output->tensor));
        if (!gri_arena_hold(arena, blob))
            return GRI_FAIL(compilation->error, GR_NO_MEMORY, "out of memory for %s",
                            gri_tensor_text(&output->tensor).text);
        make_constant(output, blob);
    }
    gri_call call;
    GRI_TRY(gri_leaf_call(leaf, arena, &call, compilation->error));
    call.scratch = gri_allocate(&arena->allocator, call.scratch_bytes);
    gr_status status = call.scratch ? gri_op_compute(&call) : GRI_NO_MEMORY(compilation->error);
    gri_release(&arena->allocator, call.scratch);
    return status;
}

gr_status gri_try_folding(gri_compilation *compilation, gri_leaf *leaf)
{
    if (!needs_only_constants(leaf) && !outputs_are_empty(leaf))
        return GR_OK;
    compilation->plan->report.folded_count++;
    if (!leaf->op->is_view || leaf->output_count > 1 || !gri_is_constant(leaf->inputs[0]))
        return compute(compilation, leaf);
    make_constant(leaf->outputs[0], leaf->inputs[0]->blob);
    return GR_OK;
}

static bool is_needed(const gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->output_count; port++) {
        const gri_value *output = leaf->outputs[port];
        if (output->producer && (output->readers > 0 || output->is_output))
            return true;
    }
    return false;
}

/* Drops the leaves that were folded or that nothing reads, and counts each value's readers. */
static void prune(gri_flat *flat)
{
    gri_leaf **leaves = flat->leaves.items;
    for (size_t i = 0; i < flat->leaves.count; i++)
        for (size_t port = 0; port < leaves[i]->input_count; port++)
            if (leaves[i]->inputs[port])
                leaves[i]->inputs[port]->readers = 0;
    for (size_t i = flat->leaves.count; i-- > 0;) {
        if (!is_needed(leaves[i]))
            leaves[i] = NULL;
        for (size_t port = 0; leaves[i] && port < leaves[i]->input_count; port++) {
            gri_value *input = leaves[i]->inputs[port];
            if (input && input->readers++ == 0)
                input->reader = leaves[i];
        }
    }
    gri_close_gaps(flat);
}

gr_status gri_fold(gri_compilation *compilation)
{
    gri_flat *flat = &compilation->flat;
    for (size_t i = 0; i < flat->outputs.count; i++)
        flat->outputs.items[i].value->is_output = true;
    prune(flat);
    for (size_t i = 0; i < flat->leaves.count; i++) {
        gri_leaf *leaf = flat->leaves.items[i];
        const gri_backend *backend = gri_hinted_backend(compilation, leaf);
        if (!backend || !backend->unoptimised || outputs_are_empty(leaf))
            GRI_TRY(gri_blame(compilation, leaf, gri_try_folding(compilation, leaf)));
    }
    prune(flat);
    return GR_OK;
}
