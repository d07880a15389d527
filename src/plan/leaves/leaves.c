/* What each kind of leaf does in the passes. */
#include "plan/passes.h"

#include <string.h>

static gr_status lower_op(gri_compilation *compilation, gri_leaf *leaf)
{
    return leaf->backend->lower(&compilation->lowering, leaf);
}

const gri_leaf_class *gri_class_of(const gri_leaf *leaf)
{
    static const gri_leaf_class classes[] = {
        [GRI_OP_LEAF] = {NULL, gri_infer_op, lower_op},
        [GRI_DYNAMIC_LEAF] = {NULL, gri_infer_dynamic, gri_lower_dynamic},
        [GRI_FUNCTION_LEAF] = {NULL, gri_infer_function, gri_lower_function, true},
        [GRI_IF_LEAF] = {"If", gri_infer_if, gri_lower_if, true},
        [GRI_MAP_LEAF] = {"map", gri_infer_map, gri_lower_map, true},
        [GRI_EXTENTS_LEAF] = {"instances", gri_infer_extents, gri_lower_extents, true},
        [GRI_RECALL_LEAF] = {"delay", gri_infer_recall, gri_lower_recall, true},
        [GRI_RETAIN_LEAF] = {"delay", gri_infer_retain, gri_lower_retain, true},
    };
    return &classes[leaf->kind];
}

gri_step gri_step_of(const gri_leaf *leaf, const char *kernel)
{
    return (gri_step){.kernel = kernel,
                      .parameters = leaf->parameters,
                      .tiles = 1,
                      .inputs = leaf->inputs,
                      .input_count = leaf->input_count,
                      .outputs = leaf->outputs,
                      .output_count = leaf->output_count};
}

gr_status gri_emit_own(gri_compilation *compilation, gri_leaf *leaf, gri_step_kind kind,
                       const gri_step *step)
{
    gri_lowering *lowering = &compilation->lowering;
    GRI_TRY(gri_emit(lowering, step));
    leaf->step = lowering->steps.items[lowering->steps.count - 1];
    leaf->step->kind = kind;
    return GR_OK;
}

gr_status gri_add_gate(gri_compilation *compilation, gri_emitted *step, const gr_tensor *initial)
{
    gr_plan *plan = compilation->plan;
    step->gate = (uint32_t)plan->gates.count;
    step->enters_gate = true;
    return GRI_PUSH(&plan->arena, &plan->gates, ((gri_gate){step->index, initial}))
               ? GR_OK
               : GRI_NO_MEMORY(compilation->error);
}

bool gri_leaf_is(const gri_leaf *leaf, const char *op)
{
    return leaf && leaf->kind == GRI_OP_LEAF && strcmp(leaf->op->name, op) == 0;
}

bool gri_leaf_is_among(const gri_leaf *leaf, const char *const *ops)
{
    while (*ops && !gri_leaf_is(leaf, *ops))
        ops++;
    return *ops != NULL;
}

bool gri_same_hint(const gri_leaf *a, const gri_leaf *b)
{
    return a->hint == b->hint || (a->hint && b->hint && strcmp(a->hint, b->hint) == 0);
}

bool gri_may_rewrite(const gri_compilation *compilation, const gri_leaf *leaf)
{
    if (leaf->kind != GRI_OP_LEAF || leaf->output_count != 1)
        return false;
    const gri_backend *backend = gri_hinted_backend(compilation, leaf);
    return backend && !backend->unoptimised && !backend->claims;
}
