/* Computing float16 networks in float32, where the tuned kernels are. A value is rounded to float16
 * only where the graph casts to it from another type, or something needs it so; the fold pass drops
 * the other roundings. It applies under every hint, so that all back ends compute the same thing.
 */
#include "plan/passes.h"

#include <string.h>

typedef struct widening {
    gri_compilation *compilation;
    gri_flat *flat; /* its leaves are being listed anew */
} widening;

static bool is_half(const gri_value *value)
{
    return value && value->tensor.type == GR_FLOAT16;
}

static gri_value *new_single(const widening *state, const gri_value *half)
{
    gri_value *single = GRI_NEW(state->compilation->arena, gri_value, 1);
    if (single)
        single->tensor = gr_tensor_wrap(NULL, GR_FLOAT32, half->tensor.shape, half->tensor.rank);
    return single;
}

static bool add_leaf(const widening *state, gri_leaf *leaf)
{
    return GRI_PUSH(state->compilation->arena, &state->flat->leaves, leaf);
}

static bool add_cast(const widening *state, const gri_leaf *served, gri_value *from, gri_value *to)
{
    gri_arena *arena = state->compilation->arena;
    gri_leaf *cast = GRI_NEW(arena, gri_leaf, 1);
    gri_value **ports = gri_arena_copy(arena, (gri_value *[]){from, to}, 2, sizeof *ports);
    const gri_op *op = gri_op_find("Cast");
    void *parameters = gri_arena_allocate(arena, 1, op->parameter_bytes);
    if (!cast || !ports || !parameters)
        return false;
    *cast = (gri_leaf){GRI_OP_LEAF,  served->node,
                       served->name, served->hint,
                       ports,        1,
                       ports + 1,    1,
                       .op = op,     .parameters = parameters};
    cast->is_rewritten = true;
    to->producer = cast;
    return add_leaf(state, cast);
}

static bool is_candidate(const gri_leaf *leaf)
{
    if (leaf->kind != GRI_OP_LEAF || !is_half(leaf->outputs[0]) || !leaf->outputs[0]->producer ||
        (leaf->op->is_view && !leaf->inputs[0]->widened))
        return false;
    for (size_t port = 0; port < leaf->input_count; port++)
        if (is_half(leaf->inputs[port]) && gri_op_input(leaf->op, port)->use != GRI_DATA)
            return false;
    return true;
}

/* The same leaf on float32 values of its own; NULL when out of memory. */
static gri_leaf *draft_of(const widening *state, const gri_leaf *leaf)
{
    gri_arena *arena = state->compilation->arena;
    gri_leaf *draft = gri_arena_copy(arena, leaf, 1, sizeof *leaf);
    if (!draft || !(draft->inputs = GRI_NEW(arena, gri_value *, leaf->input_count)) ||
        !(draft->outputs = GRI_NEW(arena, gri_value *, leaf->output_count)))
        return NULL;
    for (size_t port = 0; port < leaf->input_count; port++) {
        gri_value *input = draft->inputs[port] = leaf->inputs[port];
        if (is_half(input) && !(draft->inputs[port] = new_single(state, input)))
            return NULL;
    }
    for (size_t port = 0; port < leaf->output_count; port++)
        if (!(draft->outputs[port] = GRI_NEW(arena, gri_value, 1)))
            return NULL;
    return draft;
}

/* Whether the op's float16 outputs follow its inputs' type, and not an attribute. */
static bool widens(const gri_leaf *leaf, const gri_leaf *draft)
{
    for (size_t port = 0; port < leaf->output_count; port++) {
        gr_type before = leaf->outputs[port]->tensor.type;
        if (draft->outputs[port]->tensor.type != (before == GR_FLOAT16 ? GR_FLOAT32 : before))
            return false;
    }
    return true;
}

static bool adopt(const widening *state, const gri_leaf *leaf, gri_leaf *draft)
{
    for (size_t port = 0; port < leaf->input_count; port++) {
        gri_value *input = leaf->inputs[port];
        if (!is_half(input))
            continue;
        if (!input->widened && !add_cast(state, leaf, input, input->widened = draft->inputs[port]))
            return false;
        draft->inputs[port] = input->widened;
    }
    bool added = add_leaf(state, draft);
    for (size_t port = 0; added && port < leaf->output_count; port++) {
        gri_value *output = leaf->outputs[port];
        if (is_half(output))
            added = add_cast(state, leaf, output->widened = draft->outputs[port], output);
        else
            draft->outputs[port] = output;
        draft->outputs[port]->producer = draft;
    }
    return added;
}

/* A cast from float16 to a float loses nothing, so it is no place to round. */
static void see_through_cast(gri_leaf *leaf)
{
    bool is_cast = leaf->kind == GRI_OP_LEAF &&
                   (strcmp(leaf->op->name, "Cast") == 0 || strcmp(leaf->op->name, "CastLike") == 0);
    gri_value *single = is_cast ? leaf->inputs[0]->widened : NULL;
    if (!single || !(GRI_TYPE(leaf->outputs[0]->tensor.type) & GRI_FLOAT_TYPES))
        return;
    leaf->inputs[0] = single;
    if (is_half(leaf->outputs[0]))
        leaf->outputs[0]->widened = single;
}

static bool widen_leaf(const widening *state, gri_leaf *leaf)
{
    see_through_cast(leaf);
    if (!is_candidate(leaf))
        return add_leaf(state, leaf);
    gri_leaf *draft = draft_of(state, leaf);
    gr_status status = draft ? gri_infer_op(state->compilation, draft) : GR_NO_MEMORY;
    if (status == GR_OK && widens(leaf, draft))
        return adopt(state, leaf, draft);
    return status != GR_NO_MEMORY && add_leaf(state, leaf);
}

gr_status gri_widen(gri_compilation *compilation)
{
    widening state = {compilation, &compilation->flat};
    gri_leaf **leaves = state.flat->leaves.items;
    size_t count = state.flat->leaves.count;
    gri_restart_leaves(state.flat);
    bool listed = GRI_RESERVE(compilation->arena, &state.flat->leaves, count);
    for (size_t i = 0; listed && i < count; i++)
        listed = widen_leaf(&state, leaves[i]);
    return listed ? GR_OK : GRI_NO_MEMORY(compilation->error);
}
