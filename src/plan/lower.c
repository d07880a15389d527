/* Handing each leaf to its back end, and seeing that no private layout leaves that back end. */
#include "plan/passes.h"

#include <string.h>

/* Makes a value fit for `reader`: a back end, or with NULL the host. */
static gr_status hand_over(gri_lowering *lowering, gri_value **value, const gri_backend *reader)
{
    const gri_leaf *producer = *value ? (*value)->producer : NULL;
    if (!producer || (*value)->layout == GRI_ROW_MAJOR || producer->backend == reader)
        return GR_OK;
    lowering->leaf = producer;
    return producer->backend->make_row_major(lowering, value);
}

static gr_status lower_leaf(gri_lowering *lowering, gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->input_count; port++)
        GRI_TRY(hand_over(lowering, &leaf->inputs[port], leaf->backend));
    if (leaf->epilogue)
        GRI_TRY(hand_over(lowering, &leaf->epilogue->residual, leaf->backend));
    lowering->leaf = leaf;
    return leaf->backend->lower(lowering, leaf);
}

static gr_status copy_tensor(const gri_tile *tile)
{
    memcpy(tile->outputs[0]->data, tile->inputs[0]->data, gr_tensor_bytes(tile->inputs[0]));
    return GR_OK;
}

static gr_status lower_output(gri_lowering *lowering, gri_value **output)
{
    lowering->leaf = (*output)->producer;
    GRI_TRY(hand_over(lowering, output, NULL));
    gri_buffer *buffer = gri_buffer_of(lowering, *output);
    if (!buffer)
        return GRI_NO_MEMORY(lowering->error);
    /* An output outlasts the loan of the inputs, so it cannot be a view of one. */
    if (!buffer->writer && !gri_is_constant(*output)) {
        gri_value *input = *output;
        GRI_TRY(gri_new_value(lowering, &input->tensor, output));
        gri_step copy = {.kernel = "copy",
                         .run = copy_tensor,
                         .tiles = 1,
                         .inputs = &input,
                         .input_count = 1,
                         .outputs = output,
                         .output_count = 1};
        GRI_TRY(gri_emit(lowering, &copy));
    }
    (*output)->buffer->is_output = true;
    return GR_OK;
}

gr_status gri_lower(gri_compilation *compilation)
{
    gri_lowering *lowering = &compilation->lowering;
    *lowering = (gri_lowering){.target = &compilation->venue->target,
                               .arena = compilation->arena,
                               .plan_arena = &compilation->plan->arena,
                               .error = compilation->error};
    gri_flat *flat = &compilation->flat;
    for (size_t i = 0; i < flat->leaves.count; i++) {
        gri_leaf *leaf = flat->leaves.items[i];
        GRI_TRY(gri_blame(compilation, leaf, lower_leaf(lowering, leaf)));
    }
    for (size_t i = 0; i < flat->outputs.count; i++)
        GRI_TRY(lower_output(lowering, &flat->outputs.items[i].value));
    return GR_OK;
}
