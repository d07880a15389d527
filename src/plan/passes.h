/* The passes that turn a flat graph into a plan, in the order in which they run. */
#ifndef GRI_PLAN_PASSES_H
#define GRI_PLAN_PASSES_H

#include "backends/backend.h"
#include "plan/plan.h"

typedef struct gri_compilation {
    const gri_venue *venue;
    const gr_graph *graph;
    gr_compile_options options;
    gri_arena *arena; /* freed when the compilation ends */
    gr_error *error;
    gri_flat flat;
    gri_lowering lowering;
    gr_plan *plan;
    gri_step_report *reports; /* the plan's, while they are being filled in */
} gri_compilation;

/* Finds each leaf's op, and marks the values whose elements decide shapes. */
gr_status gri_resolve_ops(gri_compilation *compilation);

/* Gives the graph's inputs their concrete shapes, and makes constants of those that are fixed. */
gr_status gri_settle_inputs(gri_compilation *compilation);

/* Checks every leaf, and gives every value its type and shape. */
gr_status gri_infer(gri_compilation *compilation);

/* Drops the leaves that no output needs, and computes those that read only constants. */
gr_status gri_fold(gri_compilation *compilation);

/* Gives each leaf a back end. */
gr_status gri_place(gri_compilation *compilation);

/* Merges what follows a convolution or a matrix product into its epilogue. */
gr_status gri_fuse(gri_compilation *compilation);

/* Has the back ends turn the leaves into steps. */
gr_status gri_lower(gri_compilation *compilation);

/* Works out which steps each step waits for, and makes the scheduler's program. */
gr_status gri_link_steps(gri_compilation *compilation);

/* Gives each buffer its offset in the arena. */
gr_status gri_plan_memory(gri_compilation *compilation);

/* Copies what runs need into the plan. */
gr_status gri_assemble(gri_compilation *compilation);

/* ---- What passes borrow from each other. */

/* Computes the leaf now if it needs nothing but constants. Its outputs then have no producer. */
gr_status gri_try_folding(gri_compilation *compilation, gri_leaf *leaf);

/* The first back end in the leaf's hint that can run it, or NULL. */
const gri_backend *gri_hinted_backend(const gri_compilation *compilation, const gri_leaf *leaf);

/* Puts the leaf's name before the message, if `status` is a failure. */
static inline gr_status gri_blame(const gri_compilation *compilation, const gri_leaf *leaf,
                                  gr_status status)
{
    if (status != GR_OK)
        gri_node_prefix_error(leaf->node, compilation->error);
    return status;
}

#endif
