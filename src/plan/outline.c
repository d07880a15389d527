/* Describing the fused leaves of a rehearsal as units and parcels. */
#include "plan/outline.h"

#include "plan/passes.h"

#include <inttypes.h>

bool gri_is_outlined(const gri_compilation *compilation)
{
    return compilation->rehearsal && compilation->rehearsal->kind != GRI_IN_EARNEST;
}

static int epilogue_axis_on(const gri_backend *site, const gri_leaf *leaf)
{
    return site->epilogue_axis ? site->epilogue_axis(leaf) : GRI_NO_EPILOGUE;
}

bool gri_fuses_on_every_site(const gri_compilation *compilation, const gri_leaf *leaf, int axis)
{
    if (!gri_is_outlined(compilation) || !leaf->automatic_rank)
        return true;
    const gri_rehearsal *rehearsal = compilation->rehearsal;
    for (size_t i = GRI_HOST_SITE + 1; i < rehearsal->site_count; i++) {
        const gri_backend *site = rehearsal->sites[i];
        if (site->claims(site, leaf) && epilogue_axis_on(site, leaf) != axis)
            return false;
    }
    return true;
}

/* A leaf that is pinned to a back end that is no site counts as the host's. */
static unsigned sites_of(const gri_rehearsal *rehearsal, const gri_leaf *leaf)
{
    unsigned sites = 0;
    for (size_t i = GRI_HOST_SITE + 1; i < rehearsal->site_count; i++) {
        const gri_backend *site = rehearsal->sites[i];
        bool takes = leaf->automatic_rank
                         ? site->claims(site, leaf) &&
                               (!leaf->epilogue || epilogue_axis_on(site, leaf) != GRI_NO_EPILOGUE)
                         : site == leaf->backend;
        sites |= (unsigned)takes << i;
    }
    return sites | (unsigned)(leaf->automatic_rank || !sites) << GRI_HOST_SITE;
}

/* ---- The words for a unit's work. Past the length of a message they are cut off. */

static void append_attribute(const gri_attribute *attribute, gr_error *text)
{
    gri_error_append(text, " %s", attribute->name);
    for (size_t i = 0; i < gri_min(attribute->count, 16); i++) {
        char separator = i == 0 ? '=' : ',';
        if (attribute->ints)
            gri_error_append(text, "%c%" PRId64, separator, attribute->ints[i]);
        else if (attribute->floats)
            gri_error_append(text, "%c%g", separator, (double)attribute->floats[i]);
        else if (attribute->strings)
            gri_error_append(text, "%c%s", separator, attribute->strings[i]);
    }
}

static void append_values(const char *before, gri_value *const *values, size_t count,
                          gr_error *text)
{
    for (size_t i = 0; i < gri_min(count, 16); i++) {
        if (!values[i])
            continue;
        gri_error_append(text, "%s %s%s", before, gri_is_constant(values[i]) ? "constant " : "",
                         gri_tensor_text(&values[i]->tensor).text);
        before = ",";
    }
}

static const char *op_of(const gri_leaf *leaf)
{
    return leaf->op ? leaf->op->name : leaf->node->op;
}

static void describe_work(const gri_compilation *compilation, const gri_leaf *leaf, gr_error *text)
{
    gri_error_set(text, GR_OK, "%s", op_of(leaf));
    for (const gri_leaf *each = leaf->fused; each; each = each->fused)
        gri_error_append(text, "+%s", op_of(each));
    append_values(" of", leaf->inputs, leaf->input_count, text);
    append_values(" to", leaf->outputs, leaf->output_count, text);
    for (size_t i = 0; i < leaf->node->attributes.count; i++)
        append_attribute(&leaf->node->attributes.items[i], text);
    for (const gri_level *level = leaf->level; level && level->fixed_extents; level = level->outer)
        append_attribute(&(gri_attribute){"instances", GRI_INTS, GRI_AXES, level->fixed_extents},
                         text);
    if (leaf->backend->unoptimised)
        gri_error_append(text, ", unoptimised");
    if (compilation->options.no_winograd)
        gri_error_append(text, ", no Winograd");
    if (compilation->options.rounding == GR_ROUND_FIXED)
        gri_error_append(text, ", fixed rounding");
}

/* ---- Units and parcels */

static bool add_parcel(gri_rehearsal *rehearsal, gri_value *value, uint32_t maker)
{
    gri_outline *outline = &rehearsal->outline;
    value->parcel = (uint32_t)outline->parcels.count;
    gri_parcel parcel = {(double)gr_tensor_bytes(&value->tensor), maker, GR_NONE};
    return GRI_PUSH(rehearsal->arena, &outline->parcels, parcel);
}

static bool read_parcel(gri_rehearsal *rehearsal, gri_unit *unit, const gri_value *value)
{
    if (!value || gri_is_constant(value))
        return true;
    gri_outline *outline = &rehearsal->outline;
    outline->parcels.items[value->parcel].last_reader = (uint32_t)outline->units.count;
    return GRI_PUSH(rehearsal->arena, &unit->inputs, value->parcel);
}

static bool connect_unit(gri_rehearsal *rehearsal, const gri_leaf *leaf, gri_unit *unit)
{
    gri_outline *outline = &rehearsal->outline;
    uint32_t index = (uint32_t)outline->units.count;
    bool made = !leaf->epilogue || read_parcel(rehearsal, unit, leaf->epilogue->residual);
    for (size_t port = 0; made && port < leaf->input_count; port++)
        made = read_parcel(rehearsal, unit, leaf->inputs[port]);
    for (size_t port = 0; made && port < leaf->output_count; port++)
        made = add_parcel(rehearsal, leaf->outputs[port], index) &&
               GRI_PUSH(rehearsal->arena, &unit->outputs, leaf->outputs[port]->parcel);
    for (; made && leaf && !unit->is_pinned; leaf = leaf->fused) {
        size_t rank = leaf->automatic_rank;
        if (rank && (made = GRI_EXTEND(rehearsal->arena, &outline->automatic, rank))) {
            const char *name = gri_arena_string(rehearsal->arena, leaf->name);
            outline->automatic.items[rank - 1] = (gri_automatic_leaf){name, index};
            made = name != NULL;
        }
    }
    return made;
}

static bool add_unit(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_rehearsal *rehearsal = compilation->rehearsal;
    gri_arena *arena = rehearsal->arena;
    gr_error work;
    describe_work(compilation, leaf, &work);
    gri_unit unit = {gri_arena_string(arena, leaf->name), gri_arena_string(arena, op_of(leaf)),
                     gri_arena_string(arena, work.message), sites_of(rehearsal, leaf),
                     !leaf->automatic_rank};
    if (!unit.is_pinned && unit.sites & 1U << rehearsal->site)
        leaf->backend = rehearsal->sites[rehearsal->site];
    leaf->unit = (uint32_t)rehearsal->outline.units.count;
    return unit.name && unit.op && unit.work && connect_unit(rehearsal, leaf, &unit) &&
           GRI_PUSH(arena, &rehearsal->outline.units, unit);
}

static bool outline(gri_compilation *compilation)
{
    gri_rehearsal *rehearsal = compilation->rehearsal;
    const gri_flat *flat = &compilation->flat;
    for (size_t i = 0; i < flat->inputs.count; i++)
        if (!add_parcel(rehearsal, flat->inputs.items[i].value, GR_NONE))
            return false;
    for (size_t i = 0; i < flat->leaves.count; i++) {
        gri_leaf *leaf = flat->leaves.items[i];
        leaf->unit = GR_NONE;
        if (leaf->op && leaf->op->is_view && leaf->output_count == 1 &&
            !gri_is_constant(leaf->inputs[0]))
            leaf->outputs[0]->parcel = leaf->inputs[0]->parcel;
        else if (!(leaf->kind == GRI_EXTENTS_LEAF ? add_parcel(rehearsal, leaf->outputs[0], GR_NONE)
                                                  : add_unit(compilation, leaf)))
            return false;
    }
    for (size_t i = 0; i < flat->outputs.count; i++)
        rehearsal->outline.parcels.items[flat->outputs.items[i].value->parcel].is_output = true;
    return true;
}

gr_status gri_make_outline(gri_compilation *compilation)
{
    if (!gri_is_outlined(compilation))
        return GR_OK;
    compilation->has_ended = compilation->rehearsal->kind == GRI_OUTLINING;
    return outline(compilation) ? GR_OK : GRI_NO_MEMORY(compilation->error);
}

gr_status gri_find_units_of_steps(gri_compilation *compilation)
{
    if (!gri_is_outlined(compilation))
        return GR_OK;
    gri_rehearsal *rehearsal = compilation->rehearsal;
    const gri_lowering *lowering = &compilation->lowering;
    rehearsal->units_of_steps = GRI_NEW(rehearsal->arena, uint32_t, lowering->steps.count);
    if (!rehearsal->units_of_steps)
        return GRI_NO_MEMORY(compilation->error);
    for (size_t i = 0; i < lowering->steps.count; i++) {
        const gri_emitted *step = lowering->steps.items[i];
        bool copies = step->kind == GRI_DEVICE_STEP &&
                      ((const gri_device_step *)step->step.parameters)->work != GRI_COMPUTE;
        rehearsal->units_of_steps[i] = copies ? GR_NONE : step->leaf->unit;
    }
    return GR_OK;
}
