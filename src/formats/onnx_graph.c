/* An ONNX model's ports, weights and connections. */
#include "formats/onnx.h"
#include "formats/onnx_import.h"

#include <inttypes.h>
#include <string.h>

/* ---- What the model says of itself */

static gr_status read_opset(gri_onnx_import *import, const GriOnnx__Model *model)
{
    /* Opsets came with version 3 of the format. */
    if (model->has_ir_version && model->ir_version < 3)
        import->opset = 1;
    for (size_t i = 0; i < model->n_opsets; i++)
        if (gri_onnx_is_own_domain(model->opsets[i]->domain) &&
            model->opsets[i]->version > import->opset)
            import->opset = model->opsets[i]->version;
    if (import->opset > GRI_NEWEST_OPSET)
        return GRI_FAIL(import->error, GR_UNSUPPORTED,
                        "its opset is %" PRId64 ", and the newest that we know is %d",
                        import->opset, GRI_NEWEST_OPSET);
    if (import->opset == 0 && model->n_opsets == 0)
        return GRI_FAIL(import->error, GR_INVALID, "it states no opset, so it may be truncated");
    return GR_OK;
}

static gr_status list_functions(gri_onnx_import *import, const GriOnnx__Model *model)
{
    for (size_t i = 0; i < model->n_functions; i++) {
        GriOnnx__Function *function = model->functions[i];
        const char *name = gri_onnx_op_name(import, function->domain, function->name);
        if (!name || !gri_names_put(&import->functions, &import->arena, name, function))
            return GRI_NO_MEMORY(import->error);
    }
    return GR_OK;
}

/* ---- Weights and ports */

static gr_status add_initializer(gri_onnx_import *import, GriOnnx__Tensor *tensor)
{
    gri_constant constant;
    GRI_TRY(gri_onnx_take_tensor(tensor, import->path, &import->arena, &constant, import->error));
    gr_node *node = gri_create_shared_constant(import->parent, NULL, &constant);
    gr_name_output(node, 0, tensor->name);
    return gri_onnx_define(import, tensor->name, (gri_source){node});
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

static gr_status add_input(gri_onnx_import *import, const GriOnnx__Port *port)
{
    /* Older models list their weights among the inputs. */
    const gri_source *defined = gri_names_find(&import->values, port->name);
    if (defined && defined->node != import->parent)
        return GR_OK;
    if (port->type && !port->type->tensor)
        return GRI_FAIL(import->error, GR_UNSUPPORTED,
                        "sequences, maps, optionals and sparse tensors are not supported");
    const GriOnnx__TensorType *declared = port->type ? port->type->tensor : NULL;
    gr_type type = GR_NO_TYPE;
    if (declared && declared->type != 0)
        GRI_TRY(gri_onnx_type(declared->type, &type, import->error));

    GriOnnx__Extent **extents = declared && declared->shape ? declared->shape->extents : NULL;
    int rank = declared && declared->shape ? (int)declared->shape->n_extents : GR_ANY;
    int64_t shape[GR_MAX_RANK];
    int axes = rank < GR_MAX_RANK ? rank : GR_MAX_RANK;
    for (int axis = 0; axis < axes; axis++) {
        bool known = extents[axis]->has_value && extents[axis]->value >= 0;
        shape[axis] = known ? extents[axis]->value : GR_ANY;
    }
    int index = gr_add_input(import->parent, port->name, type, shape, rank);
    for (int axis = 0; axis < axes; axis++)
        if (shape[axis] == GR_ANY && !is_placeholder(extents[axis]->symbol))
            gr_name_extent(import->parent, index, axis, extents[axis]->symbol);
    return gri_onnx_define(import, port->name, (gri_source){import->parent, index});
}

/* ---- Connections */

static gr_status find_value(gri_onnx_import *import, const char *name, gri_source *source)
{
    const gri_source *found = gri_names_find(&import->values, name);
    if (!found)
        return GRI_FAIL(import->error, GR_INVALID, "the value '%.300s' is never defined", name);
    *source = *found;
    return GR_OK;
}

static gr_status connect_link(gri_onnx_import *import, const gri_onnx_link *link)
{
    gri_source source = link->value.source;
    if (link->value.name)
        GRI_TRY(find_value(import, link->value.name, &source));
    gri_connect(source, link->node, link->port);
    return GR_OK;
}

static gr_status add_output(gri_onnx_import *import, const GriOnnx__Port *port)
{
    gri_source source;
    GRI_TRY(find_value(import, port->name, &source));
    gri_connect_output(source, import->parent, port->name);
    return GR_OK;
}

/* ---- The whole */

/* As gri_node_outcome, for a part of the graph that is not a node. */
static gr_status part_outcome(gri_onnx_import *import, gr_status status, const char *part,
                              const char *name)
{
    GRI_TRY(gri_graph_status(import->parent->graph, import->error));
    return GRI_IN_CONTEXT(status, import->error, "%s '%.200s'", part, name);
}

static gr_status import_graph(gri_onnx_import *import, const GriOnnx__Graph *graph)
{
    if (graph->n_sparse_initializers > 0)
        return GRI_FAIL(import->error, GR_UNSUPPORTED, "sparse weights are not supported");
    for (size_t i = 0; i < graph->n_initializers; i++) {
        GriOnnx__Tensor *tensor = graph->initializers[i];
        GRI_TRY(part_outcome(import, add_initializer(import, tensor), "weight", tensor->name));
    }
    for (size_t i = 0; i < graph->n_inputs; i++) {
        const GriOnnx__Port *port = graph->inputs[i];
        GRI_TRY(part_outcome(import, add_input(import, port), "input", port->name));
    }
    for (size_t i = 0; i < graph->n_nodes; i++)
        GRI_TRY(gri_onnx_add_node(import, graph->nodes[i]));
    for (size_t i = 0; i < import->links.count; i++) {
        const gri_onnx_link *link = &import->links.items[i];
        GRI_TRY(gri_node_outcome(link->node, connect_link(import, link), import->error));
    }
    for (size_t i = 0; i < graph->n_outputs; i++) {
        const GriOnnx__Port *port = graph->outputs[i];
        GRI_TRY(part_outcome(import, add_output(import, port), "output", port->name));
    }
    return GR_OK;
}

static gr_status import_model(gri_onnx_import *import, const GriOnnx__Model *model)
{
    GRI_TRY(read_opset(import, model));
    GRI_TRY(list_functions(import, model));
    return import_graph(import, model->graph);
}

gr_status gri_onnx_read_model(gri_file *file, gr_node *node, gr_error *error)
{
    ProtobufCMessage *message;
    GRI_TRY(gri_onnx_unpack(file, &gri_onnx__model__descriptor, &message, error));
    /* Writers put the format's version first, and this is that field's tag. */
    bool starts_as_model = file->data[0] == '\x08';
    gri_file_release(file);

    const GriOnnx__Model *model = (const GriOnnx__Model *)message;
    gri_onnx_import import = {.path = file->path,
                              .parent = node,
                              .arena = gri_arena_make(file->allocator),
                              .error = error};
    gr_status status;
    if (model && model->graph)
        status = import_model(&import, model);
    else if (starts_as_model)
        status = GRI_FAIL(error, GR_INVALID,
                          "it is truncated or damaged, or an ONNX file that is not a model");
    else
        status = GRI_FAIL(error, GR_INVALID, "it is not a graph.json or an ONNX model");
    gri_arena_free(&import.arena);
    gri_onnx_free(message, file->allocator);
    return status;
}
