/* Making HPVM's knobs take effect. A leaf that skips work gets an op of its own, and half precision
 * becomes a leaf that rounds an input. So no later pass or back end can take either for exact. */
#include "nodes/approximate.h"
#include "plan/passes.h"

/* A leaf that the pass adds, with all that it points to. */
typedef struct addition {
    gri_leaf leaf;
    gri_value *inputs[2];
    gri_value *outputs[1];
    gri_value output;
} addition;

static gr_status list_leaf(gri_compilation *compilation, gri_leaf *leaf)
{
    return GRI_PUSH(compilation->arena, &compilation->flat.leaves, leaf)
               ? GR_OK
               : GRI_NO_MEMORY(compilation->error);
}

/* Lists an op without parameters, and replaces `*first` by its result. `second` may be NULL. */
static gr_status apply(gri_compilation *compilation, const gri_leaf *served, const gri_op *op,
                       gri_value **first, gri_value *second)
{
    addition *added = GRI_NEW(compilation->arena, addition, 1);
    if (!added)
        return GRI_NO_MEMORY(compilation->error);
    const gr_tensor *like = &(*first)->tensor;
    added->inputs[0] = *first;
    added->inputs[1] = second;
    added->outputs[0] = *first = &added->output;
    added->output.tensor = gr_tensor_wrap(NULL, GR_FLOAT32, like->shape, like->rank);
    added->output.producer = &added->leaf;
    added->leaf = (gri_leaf){GRI_OP_LEAF,
                             served->node,
                             served->name,
                             served->hint,
                             .inputs = added->inputs,
                             .input_count = second ? 2 : 1,
                             .outputs = added->outputs,
                             .output_count = 1,
                             .op = op,
                             .parameters = added,
                             .flops = (double)gr_tensor_count(like),
                             .is_rewritten = true};
    return list_leaf(compilation, &added->leaf);
}

static gr_status round_value(gri_compilation *compilation, const gri_leaf *served,
                             gri_value **value)
{
    return apply(compilation, served, &gri_round_to_half_op, value, NULL);
}

/* A product's bias has a knob of its own, and Clip's bounds are no tensors to HPVM. */
static gr_status round_inputs(gri_compilation *compilation, gri_leaf *leaf)
{
    size_t count = gri_leaf_is(leaf, "BatchNormalization") ? leaf->input_count
                   : gri_leaf_is(leaf, "Clip")             ? 1
                                                           : gri_min(leaf->input_count, 2);
    for (size_t port = 0; port < count; port++)
        GRI_TRY(round_value(compilation, leaf, &leaf->inputs[port]));
    return GR_OK;
}

static gr_status scale_by(gri_compilation *compilation, const gri_leaf *served, float factor,
                          gri_value **value)
{
    gri_arena *arena = compilation->arena;
    gri_value *constant = GRI_NEW(arena, gri_value, 1);
    gri_blob *blob = gri_arena_hold(arena, gri_blob_create(&arena->allocator, sizeof factor));
    if (!constant || !blob)
        return GRI_NO_MEMORY(compilation->error);
    *(float *)blob->data = factor;
    constant->blob = blob;
    constant->tensor = gr_tensor_wrap(blob->data, GR_FLOAT32, GR_INTS(1));
    constant->tensor.rank = 0;
    return apply(compilation, served, gri_op_find("Mul"), value, constant);
}

/* Moves the bias of a Conv or Gemm, which is listed, into an Add of rounded values. */
static gr_status add_bias_in_half(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_value *result = leaf->outputs[0];
    gri_value *bias = leaf->inputs[2];
    gri_value *sum = GRI_NEW(compilation->arena, gri_value, 1);
    if (!sum)
        return GRI_NO_MEMORY(compilation->error);
    *sum = (gri_value){.tensor = result->tensor, .producer = leaf};
    leaf->outputs = gri_arena_copy(compilation->arena, &sum, 1, sizeof(gri_value *));
    if (!leaf->outputs)
        return GRI_NO_MEMORY(compilation->error);
    leaf->inputs[2] = NULL;
    const gri_product *product = gri_leaf_is(leaf, "Gemm") ? leaf->parameters : NULL;
    if (product && product->beta != 1)
        GRI_TRY(scale_by(compilation, leaf, product->beta, &bias));
    GRI_TRY(round_value(compilation, leaf, &bias));
    while (!product && bias->tensor.rank < result->tensor.rank - 1)
        bias->tensor.shape[bias->tensor.rank++] = 1;
    GRI_TRY(round_value(compilation, leaf, &sum));
    GRI_TRY(apply(compilation, leaf, gri_op_find("Add"), &sum, bias));
    sum->producer->outputs[0] = result;
    result->producer = sum->producer;
    return GR_OK;
}

static gr_status skip_work(gri_compilation *compilation, gri_leaf *leaf, gri_knob knob)
{
    static const char *const maxima[] = {"MaxPool", "GlobalMaxPool", NULL};
    gri_approximate_window parameters = {*(const gri_window *)leaf->parameters, knob};
    if (knob.kind == GRI_SAMPLE_WINDOW)
        leaf->op = gri_leaf_is_among(leaf, maxima) ? &gri_sampled_max_pool_op
                                                   : &gri_sampled_average_pool_op;
    else
        leaf->op = knob.kind == GRI_SAMPLE_FILTER ? &gri_sampled_conv_op : &gri_perforated_conv_op;
    leaf->is_rewritten = true;
    leaf->scratch_bytes = 0;
    if (!(leaf->parameters = gri_arena_copy(compilation->arena, &parameters, 1, sizeof parameters)))
        return GRI_NO_MEMORY(compilation->error);
    gri_call call;
    GRI_TRY(gri_leaf_call(leaf, compilation->arena, &call, compilation->error));
    leaf->flops = gri_op_flops(&call);
    return GR_OK;
}

/* These two give NULL if there is none. */
static const char *obstacle_to_any_knob(const gri_leaf *leaf)
{
    if (leaf->kind != GRI_OP_LEAF)
        return "its shapes depend on data";
    if (leaf->outputs[0]->tensor.type != GR_FLOAT32)
        return "it does not compute in float32";
    return leaf->outputs[0]->producer ? NULL : "its result decides a shape";
}

static const char *obstacle_to_skipping(const gri_leaf *leaf, gri_knob knob)
{
    const gri_window_axis *axes = ((const gri_window *)leaf->parameters)->axes;
    if (leaf->inputs[0]->tensor.rank > 4)
        return "it has more than two spatial axes";
    if (leaf->output_count > 1)
        return "it gives indices too";
    if (axes[GRI_HEIGHT].kernel * axes[GRI_WIDTH].kernel > INT32_MAX)
        return "its window has 2^31 elements or more";
    if (knob.kind == GRI_PERFORATE_ROWS && axes[GRI_HEIGHT].output < 2)
        return "its output has only one row";
    if (knob.kind == GRI_PERFORATE_COLUMNS && axes[GRI_WIDTH].output < 2)
        return "its output has only one column";
    return NULL;
}

static gr_status report(gri_compilation *compilation, const gri_leaf *leaf, const char *outcome,
                        const char *obstacle)
{
    if (compilation->options.strict)
        return GRI_FAIL(compilation->error, GR_UNSUPPORTED, "its knob cannot apply: %s", obstacle);
    gr_plan *plan = compilation->plan;
    const char *warning = gri_arena_format(&plan->arena, "node '%s' %s in spite of its knob: %s",
                                           leaf->name, outcome, obstacle);
    return warning && GRI_PUSH(&plan->arena, &plan->warnings, warning)
               ? GR_OK
               : GRI_NO_MEMORY(compilation->error);
}

static gr_status turn_knobs(gri_compilation *compilation, gri_leaf *leaf)
{
    const gri_approximation *asked = leaf->approximation;
    if (!asked || asked->knob.kind == GRI_IN_INT8) {
        if (asked && asked->adds_bias_in_half)
            GRI_TRY(report(compilation, leaf, "does not add its bias in fp16", "it is in int8"));
        return list_leaf(compilation, leaf);
    }
    const char *obstacle = obstacle_to_any_knob(leaf);
    if (obstacle) {
        GRI_TRY(report(compilation, leaf, "is exact", obstacle));
        return list_leaf(compilation, leaf);
    }
    if (asked->knob.is_half)
        GRI_TRY(round_inputs(compilation, leaf));
    if (asked->knob.kind != GRI_WHOLE) {
        obstacle = obstacle_to_skipping(leaf, asked->knob);
        GRI_TRY(obstacle ? report(compilation, leaf, "skips nothing", obstacle)
                         : skip_work(compilation, leaf, asked->knob));
    }
    GRI_TRY(list_leaf(compilation, leaf));
    return asked->adds_bias_in_half ? add_bias_in_half(compilation, leaf) : GR_OK;
}

gr_status gri_turn_knobs(gri_compilation *compilation)
{
    gri_flat *flat = &compilation->flat;
    if (!compilation->placement || compilation->placement->directives.count == 0)
        return GR_OK;
    gri_leaf **leaves = flat->leaves.items;
    size_t count = flat->leaves.count;
    gri_restart_leaves(flat);
    for (size_t i = 0; i < count; i++)
        GRI_TRY(gri_blame(compilation, leaves[i], turn_knobs(compilation, leaves[i])));
    gri_close_gaps(flat);
    return GR_OK;
}
