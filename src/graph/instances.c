/* Declaring how often a node runs: its instances, or a map's items. */
#include "graph/graph.h"

#include <inttypes.h>

/* Starts as one instance. NULL after a mistake. */
static gri_instances *instances_of(gr_node *node)
{
    if (!gri_node_usable(node))
        return NULL;
    if (!node->parent || node->is_map || node->parent->kind == GRI_IF_NODE ||
        (node->kind != GRI_FUNCTION_NODE && node->kind != GRI_INTERNAL_NODE))
        return gri_mistake(node, GR_INVALID,
                           "only a C function, or an internal node that is not the root, a map or "
                           "a branch, can have instances");
    if (node->instances)
        return node->instances;
    node->instances = GRI_NEW(&node->graph->arena, gri_instances, 1);
    for (int axis = 0; gri_got_memory(node, node->instances) && axis < GRI_AXES; axis++)
        node->instances->axes[axis] = (gri_extent){.count = 1, .input = -1};
    return node->instances;
}

void gr_set_instances(gr_node *node, const int64_t *extents, int count)
{
    gri_instances *instances = instances_of(node);
    if (!instances)
        return;
    if (count < 0 || count > GRI_AXES || (count > 0 && !extents)) {
        gri_mistake(node, GR_INVALID, "instances need a list of 0 to %d extents, not %d", GRI_AXES,
                    count);
        return;
    }
    for (int axis = 0; axis < GRI_AXES; axis++) {
        instances->axes[axis] =
            (gri_extent){.count = axis < count ? extents[axis] : 1, .input = -1};
        if (instances->axes[axis].count < 0)
            gri_mistake(node, GR_INVALID,
                        "axis %d of its instances has the negative extent %" PRId64, axis,
                        extents[axis]);
    }
}

void gr_set_extent_from(gr_node *node, int axis, int input, int input_axis)
{
    gri_instances *instances = instances_of(node);
    if (!instances || !gri_has_port(node, GRI_INPUT_SIDE, input, gri_node_input_count(node)))
        return;
    if (axis < 0 || axis >= GRI_AXES)
        gri_mistake(node, GR_INVALID, "instances have the axes 0, 1 and 2, not %d", axis);
    else if (input_axis < GR_VALUE || input_axis >= GR_MAX_RANK)
        gri_mistake(node, GR_INVALID, "input %d can have no axis %d", input, input_axis);
    else
        instances->axes[axis] = (gri_extent){.input = input, .input_axis = input_axis};
}

void gri_take_function_instances(gr_node *node)
{
    const gri_function *function = node->function;
    for (int axis = 0; axis < function->given.instance_rank; axis++) {
        const gr_extent *extent = &function->given.instances[axis];
        if (extent->input)
            gr_set_extent_from(node, axis, gri_function_find_input(&function->given, extent->input),
                               extent->input_axis);
        else if (instances_of(node))
            node->instances->axes[axis].count = extent->count;
    }
}

gr_node *gr_make_map(gr_node *internal_node)
{
    gr_node *node = internal_node;
    if (!gri_node_usable(node))
        return NULL;
    if (node->kind != GRI_INTERNAL_NODE || !node->parent || node->parent->kind == GRI_IF_NODE ||
        node->instances)
        return gri_mistake(node, GR_INVALID,
                           "only an internal node that has no instances, and is not the root or a "
                           "branch, can be a map");
    node->is_map = true;
    return node;
}

void gr_set_whole(gr_node *map, int input)
{
    if (!gri_node_usable(map))
        return;
    if (!map->is_map)
        gri_mistake(map, GR_INVALID, "it is no map, so all its inputs are whole");
    else if (gri_has_port(map, GRI_INPUT_SIDE, input, map->inputs.count))
        map->inputs.items[input].is_whole = true;
}
