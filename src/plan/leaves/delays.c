/* The two leaves of a delay edge. They pass one gate, whose state is the value between frames. */
#include "plan/call.h"
#include "plan/passes.h"

gr_status gri_infer_recall(gri_compilation *compilation, gri_leaf *leaf)
{
    (void)compilation;
    gri_reshape(&leaf->outputs[0]->tensor, &leaf->initial->tensor);
    return GR_OK;
}

gr_status gri_infer_retain(gri_compilation *compilation, gri_leaf *leaf)
{
    const gr_tensor *initial = &leaf->initial->tensor;
    const gri_value *source = leaf->inputs[0];
    if (!gri_may_fit(&source->tensor, initial))
        return GRI_FAIL(compilation->error, GR_INVALID,
                        "its delay edge starts as %s, but then brings %s",
                        gri_tensor_text(initial).text, gri_tensor_text(&source->tensor).text);
    return GR_OK;
}

gr_status gri_lower_recall(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_arena *arena = &compilation->plan->arena;
    const gr_tensor *initial = gri_arena_copy(arena, &leaf->initial->tensor, 1, sizeof *initial);
    if (!initial || !gri_arena_hold(arena, gri_blob_retain(leaf->initial->blob)))
        return GRI_NO_MEMORY(compilation->error);
    gri_step step = gri_step_of(leaf, "delay.recall");
    GRI_TRY(gri_emit_own(compilation, leaf, GRI_RECALL_STEP, &step));
    return gri_add_gate(compilation, leaf->step, initial);
}

gr_status gri_lower_retain(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_step step = gri_step_of(leaf, "delay.retain");
    GRI_TRY(gri_emit_own(compilation, leaf, GRI_RETAIN_STEP, &step));
    leaf->step->gate = leaf->waits[0].source->step->gate;
    leaf->step->leaves_gate = true;
    return GR_OK;
}
