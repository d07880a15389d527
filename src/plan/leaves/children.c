/* The plans inside a plan: a map's child graph, and the branches of an If. */
#include "plan/passes.h"

gr_status gri_compile_child(gri_compilation *compilation, const gri_leaf *leaf, const gr_node *root,
                            const gri_value *inputs, gr_plan **child, gr_error *error)
{
    gr_plan *plan = compilation->plan;
    gr_compile_options options = {.size = sizeof options,
                                  .hint = root->hint ? root->hint : leaf->hint,
                                  .strict = compilation->options.strict,
                                  .rounding = compilation->options.rounding,
                                  .no_winograd = compilation->options.no_winograd,
                                  .policy = compilation->options.policy};
    gri_subject subject = {
        root,
        root == leaf->node ? gri_arena_format(compilation->arena, "%s/", leaf->name)
                           : gri_arena_format(compilation->arena, "%s/%s/", leaf->name, root->name),
        inputs, compilation->budget, .placement = compilation->placement};
    if (!subject.prefix || !GRI_RESERVE(&plan->arena, &plan->children, plan->children.count + 1))
        return GRI_NO_MEMORY(error);
    GRI_TRY(gri_plan_make(compilation->venue, &subject, &options, child, error));
    const gr_plan *made = plan->children.items[plan->children.count++] = *child;
    if (made->gates.count > 0)
        return GRI_FAIL(error, GR_UNSUPPORTED,
                        "what is under it does not run once a frame, so '%s' can have no state and "
                        "no delay edge",
                        made->report.steps[made->gates.items[0].step].nodes->name);
    for (size_t i = 0; i < made->warnings.count; i++)
        if (!GRI_PUSH(&plan->arena, &plan->warnings, made->warnings.items[i]))
            return GRI_NO_MEMORY(error);
    plan->report.weight_bytes += made->report.weight_bytes;
    /* Nested branches double at each level. A run's tables are about the size of its plan's. */
    gri_add_run_bytes(plan, made->arena.bytes, 1);
    return gri_spend(compilation->budget, made->arena.bytes, "the plan of a child graph", error);
}
