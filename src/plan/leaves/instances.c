/* Replicated nodes: working out their extents, and cutting their instances into lanes. */
#include "graph/order.h"
#include "nodes/number.h"
#include "plan/passes.h"

#include <inttypes.h>

typedef struct extents_rule {
    gri_instances instances;
    const char **partners; /* by edge: the name of a source that is one-to-one, or NULL */
    size_t edge_count;
} extents_rule;

static gr_status read_extent(gri_extent rule, const gr_tensor *input, int64_t *extent,
                             gr_error *error)
{
    *extent = rule.count;
    if (rule.input < 0)
        return GR_OK;
    if (rule.input_axis >= input->rank)
        return GRI_FAIL(error, GR_INVALID, "input %d is %s, with no axis %d to take an extent from",
                        rule.input, gri_tensor_text(input).text, rule.input_axis);
    if (rule.input_axis != GR_VALUE) {
        *extent = input->shape[rule.input_axis];
        return GR_OK;
    }
    bool is_integer =
        gr_type_size(input->type) > 0 &&
        GRI_TYPE(input->type) & (GRI_SIGNED_TYPES | GRI_UNSIGNED_TYPES | GRI_TYPE(GR_BOOL));
    if (!is_integer || gr_tensor_count(input) != 1)
        return GRI_FAIL(error, GR_INVALID,
                        "input %d brings an extent, so it must be one integer, not %s", rule.input,
                        gri_tensor_text(input).text);
    *extent = input->data ? gri_load(input, 0).integer : 0;
    if (*extent < 0)
        return GRI_FAIL(error, GR_INVALID, "input %d brings the negative extent %" PRId64,
                        rule.input, *extent);
    return GR_OK;
}

uint64_t gri_instance_count(const gr_tensor *extents)
{
    uint64_t count = 1;
    for (int axis = 0; axis < GRI_AXES; axis++)
        count = gri_multiply_instances(count, (uint64_t)((const int64_t *)extents->data)[axis]);
    return count;
}

uint64_t gri_multiply_instances(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

gr_status gri_check_instance_count(uint64_t count, gr_error *error)
{
    return count <= GRI_MAX_INSTANCES
               ? GR_OK
               : GRI_FAIL(error, GR_OVER_LIMIT, "it has over 2^48 instances");
}

gr_status gri_check_instance_total(const gri_level *level, gr_error *error)
{
    uint64_t total = 1;
    for (; level; level = level->outer)
        if (gri_is_constant(level->extents))
            total = gri_multiply_instances(total, gri_instance_count(&level->extents->tensor));
    return gri_check_instance_count(total, error);
}

static gr_status work_out_extents(const gri_tile *tile)
{
    static const int64_t single[GRI_AXES] = {1, 1, 1};
    const extents_rule *rule = tile->parameters;
    int64_t *own = tile->outputs[0]->data;
    for (int axis = 0; axis < GRI_AXES; axis++)
        GRI_TRY(
            read_extent(rule->instances.axes[axis], tile->inputs[axis], &own[axis], tile->error));
    for (size_t i = 0; i < rule->edge_count; i++) {
        const int64_t *theirs =
            tile->inputs[GRI_AXES + i] ? tile->inputs[GRI_AXES + i]->data : single;
        if (rule->partners[i] && memcmp(own, theirs, sizeof single) != 0)
            return GRI_FAIL(
                tile->error, GR_INVALID,
                "it has %s instances, but its one-to-one edge comes from '%s', which has %s",
                gri_shape_text((gr_tensor[]){gr_tensor_wrap(NULL, GR_NO_TYPE, own, GRI_AXES)}).text,
                rule->partners[i],
                gri_shape_text((gr_tensor[]){gr_tensor_wrap(NULL, GR_NO_TYPE, theirs, GRI_AXES)})
                    .text);
    }
    return gri_check_instance_count(gri_instance_count(tile->outputs[0]), tile->error);
}

gr_status gri_infer_extents(gri_compilation *compilation, gri_leaf *leaf)
{
    const gr_node *node = leaf->node;
    gri_arena *arena = &compilation->plan->arena;
    extents_rule *rule = leaf->parameters = GRI_NEW(arena, extents_rule, 1);
    if (!rule || !(rule->partners = GRI_NEW(arena, const char *, gri_edge_count(node))))
        return GRI_NO_MEMORY(compilation->error);
    rule->edge_count = gri_edge_count(node);
    for (size_t i = 0; i < rule->edge_count; i++) {
        gri_source edge = gri_edge_at(node, i);
        if (edge.flags == GR_ONE_TO_ONE &&
            !(rule->partners[i] = gri_arena_string(arena, gri_node_name(edge.node))))
            return GRI_NO_MEMORY(compilation->error);
    }
    for (int axis = 0; axis < GRI_AXES; axis++) {
        gri_extent *extent = &rule->instances.axes[axis];
        *extent =
            node->instances ? node->instances->axes[axis] : (gri_extent){.count = 1, .input = -1};
        const gri_value *input = leaf->inputs[axis];
        if (!input || input->is_dynamic)
            continue;
        GRI_TRY(read_extent(*extent, &input->tensor, &extent->count, compilation->error));
        if (extent->input_axis != GR_VALUE) {
            extent->input = -1;
            leaf->inputs[axis] = NULL;
        }
    }
    leaf->outputs[0]->tensor = gr_tensor_wrap(NULL, GR_INT64, GR_INTS(GRI_AXES));
    return GR_OK;
}

gr_status gri_lower_extents(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_step step = gri_step_of(leaf, "extents");
    step.run = work_out_extents;
    return gri_emit_or_run(&compilation->lowering, &step);
}

gr_status gri_plan_level(gri_compilation *compilation, gri_level *level,
                         const gri_function_step *own)
{
    if (level->planned)
        return GR_OK;
    gri_planned_level above = {.lanes = 1, .is_exact = true};
    if (level->outer) {
        GRI_TRY(gri_plan_level(compilation, level->outer, NULL));
        above = *level->outer->planned;
    }
    /* Enough lanes that a thread seldom waits for one, and few enough that they cost little. */
    uint64_t budget =
        gri_min(gri_max(16, 4 * compilation->venue->target.threads), 256) / above.lanes;
    /* A function's own instances are split only for a one-to-one edge, and never within a group. */
    bool splits =
        !own || (level->is_paired && own->shared_bytes == 0 && !own->function->given.has_phases);
    uint64_t count =
        gri_is_constant(level->extents) ? gri_instance_count(&level->extents->tensor) : UINT64_MAX;
    uint32_t parts =
        splits && above.is_exact && count > 0 ? (uint32_t)(count < budget ? count : budget) : 1;
    gri_planned_level planned = {level->node->depth, parts, above.lanes * parts,
                                 above.is_exact && parts == count};
    level->planned = gri_arena_copy(compilation->arena, &planned, 1, sizeof planned);
    return level->planned ? GR_OK : GRI_NO_MEMORY(compilation->error);
}

gr_status gri_fix_extents(gri_compilation *compilation, gri_level *level)
{
    const gri_leaf *leaf = level->extents->producer;
    const extents_rule *rule = leaf->parameters;
    int64_t extents[GRI_AXES];
    for (int axis = 0; axis < GRI_AXES; axis++) {
        const gri_value *input = leaf->inputs[axis];
        extents[axis] = rule->instances.axes[axis].count;
        if (input && !gri_is_constant(input))
            return GR_OK;
    }
    level->fixed_extents = gri_arena_copy(compilation->arena, extents, 1, sizeof extents);
    return level->fixed_extents ? GR_OK : GRI_NO_MEMORY(compilation->error);
}

uint64_t gri_known_instances(const gri_level *level)
{
    uint64_t total = 1;
    for (; level; level = level->outer) {
        const gri_leaf *leaf = level->extents->producer;
        const extents_rule *rule = leaf->parameters;
        for (int axis = 0; axis < GRI_AXES; axis++)
            if (!leaf->inputs[axis] || gri_is_constant(leaf->inputs[axis]))
                total = gri_multiply_instances(total, (uint64_t)rule->instances.axes[axis].count);
    }
    return total;
}

uint32_t gri_lanes_of(const gri_leaf *leaf)
{
    return leaf->level ? leaf->level->planned->lanes : 1;
}

static uint32_t lanes_within(const gri_level *level, int count)
{
    while (level && level->count > count)
        level = level->outer;
    return level ? level->planned->lanes : 1;
}

uint32_t gri_common_lanes(const gri_leaf *reader, gri_wait wait)
{
    int count = wait.shared_levels;
    while (lanes_within(reader->level, count) != lanes_within(wait.source->level, count))
        count--;
    return lanes_within(reader->level, count);
}
