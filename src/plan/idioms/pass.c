/* The sweep of the idioms pass, and the making of a match. */
#include "plan/idioms/pass.h"

#include "nodes/number.h"

gri_leaf *gri_source_of(const gri_match *match, const gri_value *value)
{
    gri_leaf *leaf = value ? value->producer : NULL;
    return leaf && leaf->kind == GRI_OP_LEAF && gri_same_hint(leaf, match->last) ? leaf : NULL;
}

gri_leaf *gri_borrow(gri_match *match, const gri_value *value, const char *op)
{
    gri_leaf *leaf = gri_source_of(match, value);
    if (!leaf || (op && !gri_leaf_is(leaf, op)) || match->count == GRI_MATCH_LEAVES)
        return NULL;
    /* A view is on the host under any hint, so it says nothing of where the work belongs. */
    if (match->last->op->is_view && !leaf->op->is_view &&
        !gri_may_rewrite(match->compilation, leaf))
        return NULL;
    return match->taken[match->count++] = leaf;
}

gri_leaf *gri_take_shared(gri_match *match, const gri_value *value, const char *op, size_t readers)
{
    bool is_private = value->producer && value->producer->output_count == 1 &&
                      value->readers == readers && !value->is_output;
    return is_private ? gri_borrow(match, value, op) : NULL;
}

static void stop_reading(const gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->input_count; port++)
        if (leaf->inputs[port])
            leaf->inputs[port]->readers--;
}

/* Puts `leaf`, and those that it stands for already, at the head of the list that `heir` has. */
static void bequeath(gri_leaf *leaf, gri_leaf *heir)
{
    gri_leaf *end = leaf;
    while (end->fused)
        end = end->fused;
    end->fused = heir->fused;
    heir->fused = leaf;
    heir->flops += leaf->flops;
}

static bool is_read(const gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->output_count; port++)
        if (leaf->outputs[port]->readers > 0 || leaf->outputs[port]->is_output)
            return true;
    return false;
}

/* Gives whether any has gone, which may leave others unread. */
static bool drop_unread(const gri_match *match)
{
    gri_leaf **leaves = match->compilation->flat.leaves.items;
    bool has_dropped = false;
    for (size_t i = 0; i < match->count; i++) {
        gri_leaf *leaf = match->taken[i];
        if (!leaves[leaf->position] || is_read(leaf))
            continue;
        leaves[leaf->position] = NULL;
        stop_reading(leaf);
        bequeath(leaf, match->last);
        has_dropped = true;
    }
    return has_dropped;
}

bool gri_replace(gri_match *match, const gri_replacement *replacement)
{
    gri_compilation *compilation = match->compilation;
    const gri_op *op = replacement->op;
    gri_value **inputs = gri_arena_copy(compilation->arena, replacement->inputs,
                                        replacement->input_count, sizeof *inputs);
    void *parameters =
        gri_arena_copy(compilation->arena, replacement->parameters, 1, op->parameter_bytes);
    if (!inputs || !parameters) {
        match->status = GRI_NO_MEMORY(compilation->error);
        return false;
    }
    gri_leaf *leaf = match->last;
    stop_reading(leaf);
    leaf->op = op;
    leaf->is_rewritten = true;
    leaf->inputs = inputs;
    leaf->input_count = replacement->input_count;
    leaf->parameters = parameters;
    leaf->scratch_bytes = 0;
    for (size_t port = 0; port < leaf->input_count; port++)
        inputs[port]->readers++;
    while (drop_unread(match)) {
    }
    return true;
}

bool gri_read_scalar(const gri_value *value, double *scalar)
{
    if (!gri_is_constant(value) || gr_tensor_count(&value->tensor) != 1)
        return false;
    *scalar = gri_load_double(&value->tensor, 0);
    return isfinite(*scalar);
}

bool gri_is_near(double found, double exact)
{
    return fabs(found - exact) <= 3e-6 * fabs(exact);
}

gr_status gri_find_idioms(gri_compilation *compilation)
{
    static gri_idiom *const idioms[] = {gri_find_activation, gri_find_norm,
                                        gri_find_shuffle,    gri_find_flattened_softmax,
                                        gri_find_attention,  gri_find_joined_heads};
    gri_flat *flat = &compilation->flat;
    for (size_t i = 0; i < flat->leaves.count; i++) {
        gri_match match = {compilation, flat->leaves.items[i]};
        if (!gri_may_rewrite(compilation, match.last))
            continue;
        for (size_t j = 0; j < GRI_COUNT(idioms) && !idioms[j](&match); j++) {
            GRI_TRY(match.status);
            match.count = 0;
        }
    }
    gri_close_gaps(flat);
    gri_prune(flat);
    return GR_OK;
}
