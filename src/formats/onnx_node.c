/* One node of an ONNX model: its op, its attributes, and the values that it reads and defines. */
#include "formats/onnx_import.h"

#include <string.h>

bool gri_onnx_is_own_domain(const char *domain)
{
    return !*domain || strcmp(domain, "ai.onnx") == 0;
}

const char *gri_onnx_op_name(gri_onnx_import *import, const char *domain, const char *op)
{
    if (gri_onnx_is_own_domain(domain))
        return op;
    return gri_arena_format(&import->arena, "%s.%s", domain, op);
}

gr_status gri_onnx_define(gri_onnx_import *import, const char *name, gri_source source)
{
    if (gri_names_find(&import->values, name))
        return GRI_FAIL(import->error, GR_INVALID, "the value '%.300s' is defined twice", name);
    gri_source *kept = gri_arena_copy(&import->arena, &source, 1, sizeof source);
    if (!kept || !gri_names_put(&import->values, &import->arena, name, kept))
        return GRI_NO_MEMORY(import->error);
    return GR_OK;
}

void gri_onnx_feed(gri_onnx_import *import, gri_onnx_value value, gr_node *node, int port)
{
    gri_onnx_link link = {value, node, port};
    if (node && (value.name || value.source.node))
        gri_got_memory(node, GRI_PUSH(&import->arena, &import->links, link));
}

/* ---- Attributes */

GriOnnx__Attribute__Kind gri_onnx_attribute_kind(const GriOnnx__Attribute *attribute)
{
    if (attribute->kind != GRI_ONNX__ATTRIBUTE__KIND__UNSTATED)
        return attribute->kind;
    if (attribute->has_real)
        return GRI_ONNX__ATTRIBUTE__KIND__FLOAT;
    if (attribute->has_integer)
        return GRI_ONNX__ATTRIBUTE__KIND__INT;
    if (attribute->text)
        return GRI_ONNX__ATTRIBUTE__KIND__STRING;
    if (attribute->tensor)
        return GRI_ONNX__ATTRIBUTE__KIND__TENSOR;
    if (attribute->has_graph)
        return GRI_ONNX__ATTRIBUTE__KIND__GRAPH;
    if (attribute->n_reals > 0)
        return GRI_ONNX__ATTRIBUTE__KIND__FLOATS;
    if (attribute->n_texts > 0)
        return GRI_ONNX__ATTRIBUTE__KIND__STRINGS;
    return GRI_ONNX__ATTRIBUTE__KIND__INTS;
}

static gr_status set_tensor(gri_onnx_import *import, gr_node *node, GriOnnx__Attribute *attribute)
{
    if (!attribute->tensor)
        return GRI_FAIL(import->error, GR_INVALID, "its tensor is missing");
    gri_constant constant;
    GRI_TRY(gri_onnx_take_tensor(attribute->tensor, import->path, &import->arena, &constant,
                                 import->error));
    gr_set_tensor(node, attribute->name, &constant.tensor);
    return GR_OK;
}

/* A file is under 2 GiB, so the length of a list fits an int. */
static gr_status set_attribute(gri_onnx_import *import, gr_node *node,
                               GriOnnx__Attribute *attribute)
{
    const char *name = attribute->name;
    if (gri_attribute_find(&node->attributes, name))
        return GRI_FAIL(import->error, GR_INVALID, "it is given twice");
    switch (gri_onnx_attribute_kind(attribute)) {
    case GRI_ONNX__ATTRIBUTE__KIND__FLOAT:
        gr_set_float(node, name, attribute->real);
        return GR_OK;
    case GRI_ONNX__ATTRIBUTE__KIND__INT:
        gr_set_int(node, name, attribute->integer);
        return GR_OK;
    case GRI_ONNX__ATTRIBUTE__KIND__STRING:
        gr_set_string(node, name, attribute->text ? attribute->text : "");
        return GR_OK;
    case GRI_ONNX__ATTRIBUTE__KIND__FLOATS:
        gr_set_floats(node, name, attribute->reals, (int)attribute->n_reals);
        return GR_OK;
    case GRI_ONNX__ATTRIBUTE__KIND__INTS:
        gr_set_ints(node, name, attribute->integers, (int)attribute->n_integers);
        return GR_OK;
    case GRI_ONNX__ATTRIBUTE__KIND__STRINGS:
        gr_set_strings(node, name, (const char *const *)attribute->texts, (int)attribute->n_texts);
        return GR_OK;
    case GRI_ONNX__ATTRIBUTE__KIND__TENSOR:
        return set_tensor(import, node, attribute);
    case GRI_ONNX__ATTRIBUTE__KIND__GRAPH:
    case GRI_ONNX__ATTRIBUTE__KIND__GRAPHS:
        return GRI_FAIL(import->error, GR_UNSUPPORTED, "subgraphs are not supported");
    case GRI_ONNX__ATTRIBUTE__KIND__SPARSE_TENSOR:
        return GRI_FAIL(import->error, GR_UNSUPPORTED, "sparse tensors are not supported");
    default:
        return GRI_FAIL(import->error, GR_UNSUPPORTED,
                        "ONNX's kind of attribute %d is not supported", (int)attribute->kind);
    }
}

/* ---- Nodes */

static const char *node_name(const GriOnnx__Node *message)
{
    return *message->name || message->n_outputs == 0 ? message->name : message->outputs[0];
}

/* An empty name skips an optional output. */
static gr_status define_outputs(gri_onnx_import *import, const GriOnnx__Node *message,
                                gr_node *node)
{
    for (size_t port = 0; port < message->n_outputs; port++) {
        const char *name = message->outputs[port];
        if (!*name)
            continue;
        gr_name_output(node, (int)port, name);
        GRI_TRY(gri_onnx_define(import, name, (gri_source){node, (int)port}));
    }
    return GR_OK;
}

static gr_status start_draft(gri_onnx_draft *draft)
{
    const GriOnnx__Node *message = draft->message;
    gri_arena *arena = &draft->import->arena;
    draft->attributes = gri_arena_copy(arena, message->attributes, message->n_attributes,
                                       sizeof *message->attributes);
    if (!draft->attributes || !GRI_EXTEND(arena, &draft->inputs, message->n_inputs))
        return GRI_NO_MEMORY(draft->import->error);
    for (size_t port = 0; port < message->n_inputs; port++)
        draft->inputs.items[port].name = *message->inputs[port] ? message->inputs[port] : NULL;
    return GR_OK;
}

static gr_status fill_op(gri_onnx_import *import, const GriOnnx__Node *message, gr_node *node)
{
    if (gri_names_find(&import->functions, node->op))
        return GRI_FAIL(import->error, GR_UNSUPPORTED,
                        "its op is a function that the model defines, which is not supported");
    gri_onnx_draft draft = {.import = import, .message = message, .node = node, .last = node};
    GRI_TRY(start_draft(&draft));
    if (gri_onnx_is_own_domain(message->domain))
        GRI_TRY(gri_onnx_translate(&draft));
    for (size_t i = 0; i < message->n_attributes; i++) {
        GriOnnx__Attribute *attribute = draft.attributes[i];
        if (!attribute)
            continue;
        gr_status status = set_attribute(import, node, attribute);
        GRI_TRY(GRI_IN_CONTEXT(status, import->error, "attribute '%.100s'", attribute->name));
    }
    for (size_t port = 0; port < draft.inputs.count; port++)
        gri_onnx_feed(import, draft.inputs.items[port], node, (int)port);
    return define_outputs(import, message, draft.last);
}

/* The tensor of a Constant that has one. Its other forms are left to the op. */
static GriOnnx__Tensor *constant_tensor(const GriOnnx__Node *message, const char *op)
{
    bool plain = strcmp(op, "Constant") == 0 && message->n_inputs == 0 &&
                 message->n_attributes == 1 && strcmp(message->attributes[0]->name, "value") == 0;
    return plain ? message->attributes[0]->tensor : NULL;
}

static gr_status add_constant(gri_onnx_import *import, const GriOnnx__Node *message,
                              GriOnnx__Tensor *tensor)
{
    gri_constant constant;
    gr_status status =
        gri_onnx_take_tensor(tensor, import->path, &import->arena, &constant, import->error);
    if (status != GR_OK)
        return GRI_IN_CONTEXT(status, import->error, "constant '%.200s'", node_name(message));
    gr_node *node = gri_create_shared_constant(import->parent, node_name(message), &constant);
    GRI_TRY(gri_graph_status(import->parent->graph, import->error));
    return gri_node_outcome(node, define_outputs(import, message, node), import->error);
}

gr_status gri_onnx_add_node(gri_onnx_import *import, const GriOnnx__Node *message)
{
    const char *op = gri_onnx_op_name(import, message->domain, message->op);
    if (!op)
        return GRI_NO_MEMORY(import->error);
    GriOnnx__Tensor *tensor = constant_tensor(message, op);
    if (tensor)
        return add_constant(import, message, tensor);
    gr_node *node = gr_create_node(import->parent, node_name(message), op);
    GRI_TRY(gri_graph_status(import->parent->graph, import->error));
    return gri_node_outcome(node, fill_op(import, message, node), import->error);
}
