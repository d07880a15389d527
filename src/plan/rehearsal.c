/* The passes that serve the hint `auto`: putting its leaves where it has chosen, and cutting a
 * graph down to what can be run on made-up inputs. */
#include "plan/hints.h"
#include "plan/outline.h"

#include <string.h>

static bool are_static_tensors(gri_value *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] && (values[i]->is_dynamic || values[i]->tensor.type == GR_POINTER))
            return false;
    return true;
}

static bool are_fixed_extents(const gri_value *value)
{
    const gri_leaf *maker = value->producer;
    return maker && maker->kind == GRI_EXTENTS_LEAF && maker->is_rehearsed;
}

/* The leaves before it have been asked. */
static bool may_rehearse(const gri_leaf *leaf)
{
    bool may = are_static_tensors(leaf->inputs, leaf->input_count) &&
               are_static_tensors(leaf->outputs, leaf->output_count);
    switch (leaf->kind) {
    case GRI_OP_LEAF:
        return may;
    case GRI_FUNCTION_LEAF:
        for (const gri_level *level = leaf->level; level; level = level->outer)
            may = may && are_fixed_extents(level->extents);
        return may && leaf->may_leave_host && (leaf->automatic_rank || leaf->backend->device) &&
               leaf->node->function->given.opencl_source;
    case GRI_EXTENTS_LEAF:
        for (size_t port = 0; port < leaf->input_count; port++) {
            const gri_value *input = leaf->inputs[port];
            may = may && (!input || gri_is_constant(input) || are_fixed_extents(input));
        }
        return may;
    default:
        return false;
    }
}

static bool leads_to_auto(const gri_compilation *compilation, const gri_leaf *leaf)
{
    for (gri_hint_reader reader = {compilation, leaf->hint}; gri_next_hint_word(&reader);) {
        if (reader.assignment == &compilation->placement->automatic)
            return true;
        if (gri_backend_named(&reader) == leaf->backend)
            break;
    }
    return false;
}

static gr_status apply_choice(gri_compilation *compilation, gri_leaf *leaf)
{
    const gri_placement *placement = compilation->placement;
    if (!leaf->is_rehearsed || compilation->enclosing_inputs) {
        leaf->backend = gri_default_backend(&compilation->target);
        leaf->reason = "'auto' cannot rehearse it";
        return GR_OK;
    }
    if (leaf->automatic_rank > placement->choice_count)
        return GR_OK;
    const gri_choice *choice = &placement->choices[leaf->automatic_rank - 1];
    if (!choice->name || strcmp(choice->name, leaf->name) != 0)
        return GR_OK;
    leaf->hint = choice->assignment.hint;
    leaf->backend = gri_hinted_backend(compilation, leaf);
    leaf->reason = gri_arena_string(&compilation->plan->arena, choice->assignment.reason);
    return leaf->reason ? GR_OK : GRI_NO_MEMORY(compilation->error);
}

gr_status gri_apply_choices(gri_compilation *compilation)
{
    if (!compilation->placement || !compilation->placement->is_measured)
        return GR_OK;
    size_t count = 0;
    for (size_t i = 0; i < compilation->flat.leaves.count; i++) {
        gri_leaf *leaf = compilation->flat.leaves.items[i];
        leaf->automatic_rank = leads_to_auto(compilation, leaf) ? ++count : 0;
        leaf->is_rehearsed = may_rehearse(leaf);
        if (leaf->automatic_rank)
            GRI_TRY(apply_choice(compilation, leaf));
    }
    return GR_OK;
}

/* ---- Trimming */

static bool is_made_in_rehearsal(const gri_value *value)
{
    return value && value->producer && value->producer->is_rehearsed;
}

static bool add_output(gri_compilation *compilation, gri_value *value)
{
    value->is_output = true;
    return GRI_PUSH(compilation->arena, &compilation->flat.outputs, ((gri_flat_port){"", value}));
}

static bool add_input(gri_compilation *compilation, gri_value *value)
{
    gr_plan *plan = compilation->plan;
    value->producer = NULL;
    return GRI_PUSH(compilation->arena, &compilation->flat.inputs, ((gri_flat_port){"", value})) &&
           GRI_PUSH(&plan->arena, &plan->inputs, ((gri_plan_input){"", value->tensor}));
}

/* Cuts the edges that reach the leaf from the other side. */
static bool cut_edges(gri_compilation *compilation, const gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->input_count; port++) {
        gri_value *input = leaf->inputs[port];
        if (!input || !input->producer || input->producer->is_rehearsed == leaf->is_rehearsed)
            continue;
        if (leaf->is_rehearsed ? !add_input(compilation, input)
                               : !input->is_output && !add_output(compilation, input))
            return false;
    }
    return true;
}

gr_status gri_trim_for_rehearsal(gri_compilation *compilation)
{
    if (!compilation->rehearsal)
        return GR_OK;
    gri_flat *flat = &compilation->flat;
    size_t kept = 0;
    for (size_t i = 0; i < flat->outputs.count; i++)
        if (is_made_in_rehearsal(flat->outputs.items[i].value))
            flat->outputs.items[kept++] = flat->outputs.items[i];
    flat->outputs.count = kept;
    for (size_t i = 0; i < flat->leaves.count; i++) {
        gri_leaf *leaf = flat->leaves.items[i];
        if (!cut_edges(compilation, leaf))
            return GRI_NO_MEMORY(compilation->error);
        leaf->wait_count = 0;
        if (!leaf->is_rehearsed)
            flat->leaves.items[i] = NULL;
    }
    gri_close_gaps(flat);
    return GR_OK;
}
