/* Turning each leaf into steps, and seeing that no private layout leaves its back end, and that the
 * host's code sees only the host's memory. */
#include "plan/hints.h"
#include "plan/passes.h"

/* Makes a value fit for `reader`: a back end, or with NULL any code that knows no layouts. A device
 * fetches for itself what it turns out to need. */
static gr_status hand_over(gri_lowering *lowering, gri_value **value, const gri_backend *reader)
{
    const gri_leaf *producer = *value ? (*value)->producer : NULL;
    if (!producer || (*value)->layout == GRI_ROW_MAJOR)
        return reader && reader->device ? GR_OK : gri_move_value(lowering, value, NULL);
    if (producer->backend == reader)
        return GR_OK;
    lowering->leaf = producer;
    return producer->backend->make_row_major(lowering, value);
}

static bool views_a_device(const gri_leaf *leaf)
{
    return leaf->kind == GRI_OP_LEAF && leaf->op->is_view && leaf->output_count == 1 &&
           gri_device_holding(leaf->inputs[0]);
}

static gr_status lower_leaf(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_lowering *lowering = &compilation->lowering;
    if (leaf->kind == GRI_FUNCTION_LEAF)
        GRI_TRY(gri_check_in_out(compilation, leaf));
    if (views_a_device(leaf))
        return gri_emit_view(lowering, leaf->inputs[0], leaf->outputs[0]);
    const gri_backend *reader =
        leaf->kind == GRI_OP_LEAF || leaf->backend->device ? leaf->backend : NULL;
    for (gri_leaf *each = leaf; each; each = each->chained) {
        for (size_t port = 0; port < each->input_count; port++)
            GRI_TRY(hand_over(lowering, &each->inputs[port], reader));
        if (each->epilogue)
            GRI_TRY(hand_over(lowering, &each->epilogue->residual, reader));
    }
    lowering->leaf = leaf;
    return gri_class_of(leaf)->lower(compilation, leaf);
}

/* Every step belongs to a leaf, and a pass may make an output of an input, which has none. */
static const gri_leaf *stand_in_for(gri_compilation *compilation, const gri_flat_port *port)
{
    gri_leaf leaf = {GRI_OP_LEAF,
                     compilation->root,
                     port->name,
                     .op = gri_op_find("Identity"),
                     .backend = gri_default_backend(&compilation->target),
                     .reason = "it copies an input to an output"};
    return gri_arena_copy(compilation->arena, &leaf, 1, sizeof leaf);
}

static gr_status lower_output(gri_compilation *compilation, gri_flat_port *port)
{
    gri_lowering *lowering = &compilation->lowering;
    gri_value **output = &port->value;
    if (gri_device_holding(*output)) {
        port->on_device = *output;
        (*output)->buffer->is_output = true;
        if (compilation->options.outputs_in == GR_DEVICE)
            return GR_OK;
    }
    lowering->leaf = (*output)->producer ? (*output)->producer : stand_in_for(compilation, port);
    if (!lowering->leaf)
        return GRI_NO_MEMORY(lowering->error);
    GRI_TRY(hand_over(lowering, output, NULL));
    gri_buffer *buffer = gri_buffer_of(lowering, *output);
    if (!buffer)
        return GRI_NO_MEMORY(lowering->error);
    /* An output outlasts the loan of the inputs, so it cannot be the bytes of one. */
    if (!gri_origin_of(buffer)->writer && !gri_is_constant(*output))
        GRI_TRY(gri_emit_copy(lowering, output));
    (*output)->buffer->is_output = true;
    return GR_OK;
}

gr_status gri_lower(gri_compilation *compilation)
{
    gri_lowering *lowering = &compilation->lowering;
    *lowering = (gri_lowering){.target = &compilation->target,
                               .arena = compilation->arena,
                               .plan_arena = &compilation->plan->arena,
                               .budget = compilation->budget,
                               .error = compilation->error};
    gri_flat *flat = &compilation->flat;
    for (size_t i = 0; i < flat->leaves.count; i++) {
        gri_leaf *leaf = flat->leaves.items[i];
        size_t first_step = lowering->steps.count;
        GRI_TRY(gri_blame(compilation, leaf, lower_leaf(compilation, leaf)));
        gri_let_go_of_originals(lowering, leaf, first_step);
    }
    for (size_t i = 0; i < flat->outputs.count; i++)
        GRI_TRY(lower_output(compilation, &flat->outputs.items[i]));
    return GR_OK;
}
