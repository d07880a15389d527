/* A step waits for the writers of what it reads, and for the leaves that its own was put after. */
#include "plan/passes.h"

gr_status gri_add_dependency(gri_compilation *compilation, gri_emitted *step, gri_emitted *source,
                             uint32_t groups)
{
    if (source->last_follower == step) {
        /* The groups of one step nest, so the fewer cover the more. */
        gri_step_wait *known = &step->waits.items[source->place_in_follower];
        known->groups = groups < known->groups ? groups : known->groups;
        return GR_OK;
    }
    source->last_follower = step;
    source->place_in_follower = step->waits.count;
    return GRI_PUSH(compilation->arena, &step->waits, ((gri_step_wait){source, groups}))
               ? GR_OK
               : GRI_NO_MEMORY(compilation->error);
}

/* What a prelude reads has to be whole by then. */
static bool is_read_early(const gri_leaf *leaf, size_t port)
{
    const gri_function_port *rule = &leaf->node->function->inputs[port];
    return rule->flags & GR_DECIDES_SHAPE ||
           (gri_is_in_out(rule) && leaf->inputs[port]->tensor.type == GR_POINTER) ||
           leaf->inputs[port]->is_dynamic;
}

static uint32_t groups_of_input(const gri_emitted *step, size_t port, const gri_emitted *writer)
{
    const gri_leaf *leaf = step->leaf;
    if (step->lanes == 1 || writer->lanes == 1 || port >= leaf->input_count ||
        is_read_early(leaf, port))
        return 1;
    return gri_common_lanes(leaf, (gri_wait){writer->leaf, leaf->shared_levels[port]});
}

static gr_status add_dependencies(gri_compilation *compilation, gri_emitted *step)
{
    for (size_t port = 0; port < step->step.input_count; port++) {
        const gri_value *input = step->step.inputs[port];
        gri_emitted *writer = input ? input->buffer->writer : NULL;
        if (writer)
            GRI_TRY(
                gri_add_dependency(compilation, step, writer, groups_of_input(step, port, writer)));
    }
    const gri_leaf *leaf = step->leaf;
    for (size_t i = 0; leaf->step == step && i < leaf->wait_count; i++) {
        gri_emitted *source = leaf->waits[i].source->step;
        bool is_whole = step->lanes == 1 || source->lanes == 1;
        GRI_TRY(gri_add_dependency(compilation, step, source,
                                   is_whole ? 1 : gri_common_lanes(leaf, leaf->waits[i])));
    }
    return GR_OK;
}

gr_status gri_find_dependencies(gri_compilation *compilation)
{
    for (size_t i = 0; i < compilation->lowering.steps.count; i++)
        GRI_TRY(add_dependencies(compilation, compilation->lowering.steps.items[i]));
    return GR_OK;
}
