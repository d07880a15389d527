/* An ONNX graph's ports, weights and connections. */
#include "formats/onnx_import.h"

#include <string.h>

/* ---- Values */

gr_status gri_onnx_define(gri_onnx_scope *scope, const char *name, gri_source source)
{
    gri_onnx_import *import = scope->import;
    if (gri_names_find(&scope->values, name))
        return GRI_FAIL(import->error, GR_INVALID, "the value '%.300s' is defined twice", name);
    gri_source *kept = gri_arena_copy(&import->arena, &source, 1, sizeof source);
    if (!kept || !gri_names_put(&scope->values, &import->arena, name, kept))
        return GRI_NO_MEMORY(import->error);
    return GR_OK;
}

static gr_status find_value(gri_onnx_scope *scope, const char *name, gri_source *source)
{
    const gri_source *found = gri_names_find(&scope->values, name);
    if (!found && scope->outer)
        return gri_onnx_capture(scope, name, source);
    if (!found)
        return GRI_FAIL(scope->import->error, GR_INVALID, "the value '%.300s' is never defined",
                        name);
    *source = *found;
    return GR_OK;
}

void gri_onnx_feed(gri_onnx_scope *scope, gri_onnx_value value, gr_node *node, int port)
{
    gri_onnx_link link = {value, node, port};
    if (node && gri_onnx_is_given(value))
        gri_got_memory(node, GRI_PUSH(&scope->import->arena, &scope->links, link));
}

static gr_status connect_link(gri_onnx_scope *scope, const gri_onnx_link *link)
{
    gri_source source = link->value.source;
    if (link->value.name)
        GRI_TRY(find_value(scope, link->value.name, &source));
    gri_connect(source, link->node, link->port);
    return GR_OK;
}

/* ---- Weights and ports */

static gr_status add_initializer(gri_onnx_scope *scope, GriOnnx__Tensor *tensor)
{
    gri_onnx_import *import = scope->import;
    gri_constant constant;
    GRI_TRY(gri_onnx_take_tensor(tensor, false, &import->origin, &constant, import->error));
    gr_node *node = gri_create_shared_constant(scope->parent, NULL, &constant);
    gr_name_output(node, 0, tensor->name);
    return gri_onnx_define(scope, tensor->name, (gri_source){node});
}

/* Exporters write these for any unknown extent, and do not mean that two of them are equal. */
static bool is_placeholder(const char *symbol)
{
    static const char *const placeholders[] = {"", "?", "*", "-1", "None"};
    for (size_t i = 0; i < GRI_COUNT(placeholders); i++)
        if (strcmp(symbol, placeholders[i]) == 0)
            return true;
    return false;
}

static gr_status add_input(gri_onnx_scope *scope, const GriOnnx__Port *port)
{
    gr_error *error = scope->import->error;
    /* Older models list their weights among the inputs. */
    const gri_source *defined = gri_names_find(&scope->values, port->name);
    if (defined && defined->node != scope->parent)
        return GR_OK;
    if (scope->outer)
        return GRI_FAIL(error, GR_INVALID, "a branch of an If can have no inputs");
    if (port->type && !port->type->tensor)
        return GRI_FAIL(error, GR_UNSUPPORTED,
                        "sequences, maps, optionals and sparse tensors are not supported");
    const GriOnnx__TensorType *declared = port->type ? port->type->tensor : NULL;
    gr_type type = GR_NO_TYPE;
    if (declared && declared->type != 0)
        GRI_TRY(gri_onnx_type(declared->type, &type, error));

    GriOnnx__Extent **extents = declared && declared->shape ? declared->shape->extents : NULL;
    int rank = declared && declared->shape ? (int)declared->shape->n_extents : GR_ANY;
    int64_t shape[GR_MAX_RANK];
    int axes = rank < GR_MAX_RANK ? rank : GR_MAX_RANK;
    for (int axis = 0; axis < axes; axis++) {
        bool known = extents[axis]->has_value && extents[axis]->value >= 0;
        shape[axis] = known ? extents[axis]->value : GR_ANY;
    }
    int index = gr_add_input(scope->parent, port->name, type, shape, rank);
    for (int axis = 0; axis < axes; axis++)
        if (shape[axis] == GR_ANY && !is_placeholder(extents[axis]->symbol))
            gr_name_extent(scope->parent, index, axis, extents[axis]->symbol);
    return gri_onnx_define(scope, port->name, (gri_source){scope->parent, index});
}

/* ---- The whole */

/* As gri_node_outcome, for a part of the graph that is not a node. */
static gr_status part_outcome(gri_onnx_scope *scope, gr_status status, const char *part,
                              const char *name)
{
    gr_error *error = scope->import->error;
    GRI_TRY(gri_graph_status(scope->parent->graph, error));
    status = GRI_IN_CONTEXT(status, error, "%s '%.200s'", part, name);
    return scope->outer || scope->call ? gri_node_outcome(scope->parent, status, error) : status;
}

gr_status gri_onnx_add_nodes(gri_onnx_scope *scope, GriOnnx__Node *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        GRI_TRY(gri_onnx_add_node(scope, nodes[i]));
    for (size_t i = 0; i < scope->links.count; i++) {
        const gri_onnx_link *link = &scope->links.items[i];
        GRI_TRY(gri_node_outcome(link->node, connect_link(scope, link), scope->import->error));
    }
    return GR_OK;
}

gr_status gri_onnx_add_output(gri_onnx_scope *scope, const char *value, const char *port_name)
{
    gri_source source;
    gr_status status = find_value(scope, value, &source);
    if (status == GR_OK)
        gri_connect_output(source, scope->parent, port_name);
    return part_outcome(scope, status, "output", value);
}

gr_status gri_onnx_add_graph(gri_onnx_scope *scope, const GriOnnx__Graph *graph)
{
    if (graph->n_sparse_initializers > 0)
        return GRI_FAIL(scope->import->error, GR_UNSUPPORTED, "sparse weights are not supported");
    for (size_t i = 0; i < graph->n_initializers; i++) {
        GriOnnx__Tensor *tensor = graph->initializers[i];
        GRI_TRY(part_outcome(scope, add_initializer(scope, tensor), "weight", tensor->name));
    }
    for (size_t i = 0; i < graph->n_inputs; i++) {
        const GriOnnx__Port *port = graph->inputs[i];
        GRI_TRY(part_outcome(scope, add_input(scope, port), "input", port->name));
    }
    GRI_TRY(gri_onnx_add_nodes(scope, graph->nodes, graph->n_nodes));
    for (size_t i = 0; i < graph->n_outputs; i++)
        GRI_TRY(gri_onnx_add_output(scope, graph->outputs[i]->name, graph->outputs[i]->name));
    return GR_OK;
}
