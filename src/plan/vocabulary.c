/* Finding all the ops that a graph needs and we lack, so that one message can list them. */
#include "base/names.h"
#include "plan/passes.h"

typedef struct survey {
    gri_arena *arena;
    gri_names seen;
    GRI_LIST(const gr_node *) lacking; /* the first node of each missing op */
} survey;

static bool look_under(survey *state, const gr_node *parent)
{
    for (size_t i = 0; i < parent->children.count; i++) {
        gr_node *node = parent->children.items[i];
        if (!look_under(state, node))
            return false;
        if (node->kind != GRI_OP_NODE || gri_names_find(&state->seen, node->op))
            continue;
        if (!gri_names_put(&state->seen, state->arena, node->op, node) ||
            (!gri_op_find(node->op) && !GRI_PUSH(state->arena, &state->lacking, node)))
            return false;
    }
    return true;
}

gr_status gri_check_vocabulary(gri_compilation *compilation)
{
    gr_error *error = compilation->error;
    survey state = {compilation->arena};
    if (compilation->root->parent)
        return GR_OK;
    if (!look_under(&state, compilation->root))
        return GRI_NO_MEMORY(error);
    if (state.lacking.count == 0)
        return GR_OK;
    const gr_node *first = state.lacking.items[0];
    if (state.lacking.count == 1) {
        const gri_op *op;
        gr_status status = gri_op_require(first->op, &op, error);
        gri_node_prefix_error(first, error);
        return status;
    }
    gri_error_set(error, GR_UNSUPPORTED,
                  "%zu ops are not supported, though C functions can supply them",
                  state.lacking.count);
    /* With the nodes while they fit, since the list of ops matters most. */
    for (size_t i = 0; i < state.lacking.count; i++) {
        const gr_node *node = state.lacking.items[i];
        gri_error_append(error, "%s %.80s", i == 0 ? ":" : ",", node->op);
        if (state.lacking.count <= 6)
            gri_error_append(error, " (node '%.60s')", gri_node_name(node));
    }
    return GR_UNSUPPORTED;
}
