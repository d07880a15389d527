/* The calls that set attributes. */
#include "graph/graph.h"

/* The attribute to fill in, or NULL after a mistake. */
static gri_attribute *start(gr_node *node, const char *name, gri_attribute_kind kind,
                            const void *values, int count)
{
    if (!gri_node_usable(node))
        return NULL;
    if (!name || count < 0 || (!values && count > 0))
        return gri_mistake(node, GR_INVALID, "attribute '%s' lacks a name or a value",
                           name ? name : "");
    if (!node->op)
        return gri_mistake(node, GR_INVALID,
                           "it is not an op or a function, so it has no attribute '%s'", name);
    gri_arena *arena = &node->graph->arena;
    gri_attribute *attribute = (gri_attribute *)gri_attribute_find(&node->attributes, name);
    if (!attribute) {
        if (node->attributes.count == GRI_MAX_ATTRIBUTES)
            return gri_mistake(node, GR_OVER_LIMIT, "it has over %d attributes",
                               GRI_MAX_ATTRIBUTES);
        gri_attribute added = {.name = gri_arena_string(arena, name)};
        if (!gri_got_memory(node, added.name && GRI_PUSH(arena, &node->attributes, added)))
            return NULL;
        attribute = &node->attributes.items[node->attributes.count - 1];
    }
    *attribute = (gri_attribute){.name = attribute->name, .kind = kind, .count = (size_t)count};
    return attribute;
}

static void set_ints(gr_node *node, const char *name, gri_attribute_kind kind,
                     const int64_t *values, int count)
{
    gri_attribute *attribute = start(node, name, kind, values, count);
    if (!attribute)
        return;
    float *floats = GRI_NEW(&node->graph->arena, float, attribute->count);
    attribute->floats = floats;
    attribute->ints = gri_arena_copy(&node->graph->arena, values, attribute->count, sizeof *values);
    if (!gri_got_memory(node, floats && attribute->ints))
        return;
    for (int i = 0; i < count; i++)
        floats[i] = (float)values[i];
}

static void set_floats(gr_node *node, const char *name, gri_attribute_kind kind,
                       const float *values, int count)
{
    gri_attribute *attribute = start(node, name, kind, values, count);
    if (!attribute)
        return;
    attribute->floats =
        gri_arena_copy(&node->graph->arena, values, attribute->count, sizeof *values);
    gri_got_memory(node, attribute->floats);
}

static void set_strings(gr_node *node, const char *name, gri_attribute_kind kind,
                        const char *const *values, int count)
{
    gri_attribute *attribute = start(node, name, kind, values, count);
    if (!attribute)
        return;
    const char **strings = GRI_NEW(&node->graph->arena, const char *, attribute->count);
    if (!gri_got_memory(node, strings))
        return;
    attribute->strings = strings;
    for (int i = 0; i < count; i++) {
        if (!values[i])
            gri_mistake(node, GR_INVALID, "attribute '%s' has a NULL string", name);
        strings[i] = gri_node_string(node, values[i]);
    }
}

void gr_set_int(gr_node *node, const char *name, int64_t value)
{
    set_ints(node, name, GRI_INT, &value, 1);
}

void gr_set_ints(gr_node *node, const char *name, const int64_t *values, int count)
{
    set_ints(node, name, GRI_INTS, values, count);
}

void gr_set_float(gr_node *node, const char *name, float value)
{
    set_floats(node, name, GRI_FLOAT, &value, 1);
}

void gr_set_floats(gr_node *node, const char *name, const float *values, int count)
{
    set_floats(node, name, GRI_FLOATS, values, count);
}

void gr_set_string(gr_node *node, const char *name, const char *value)
{
    set_strings(node, name, GRI_STRING, &value, 1);
}

void gr_set_strings(gr_node *node, const char *name, const char *const *values, int count)
{
    set_strings(node, name, GRI_STRINGS, values, count);
}

void gr_set_tensor(gr_node *node, const char *name, const gr_tensor *value)
{
    gri_attribute *attribute = start(node, name, GRI_TENSOR, value, 1);
    const gri_constant *copy = attribute ? gri_node_copy_tensor(node, value) : NULL;
    if (copy)
        attribute->tensor = &copy->tensor;
}
