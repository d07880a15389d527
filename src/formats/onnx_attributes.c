/* The attributes of an ONNX node. */
#include "formats/onnx_import.h"
#include "nodes/op.h"

#include <string.h>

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

GriOnnx__Attribute *gri_onnx_take(gri_onnx_draft *draft, const char *name)
{
    for (size_t i = 0; i < draft->message->n_attributes; i++) {
        GriOnnx__Attribute *attribute = draft->attributes[i];
        if (attribute && strcmp(attribute->name, name) == 0) {
            draft->attributes[i] = NULL;
            return attribute;
        }
    }
    return NULL;
}

static gr_status set_tensor(const gri_onnx_draft *draft, GriOnnx__Attribute *attribute)
{
    gri_onnx_import *import = draft->import;
    if (!attribute->tensor)
        return GRI_FAIL(import->error, GR_INVALID, "its tensor is missing");
    gri_constant constant;
    GRI_TRY(gri_onnx_take_tensor(attribute->tensor, draft->scope->call != NULL, &import->origin,
                                 &constant, import->error));
    gr_set_tensor(draft->node, attribute->name, &constant.tensor);
    return GR_OK;
}

/* A file is under 2 GiB, so the length of a list fits an int. */
static gr_status set_attribute(const gri_onnx_draft *draft, GriOnnx__Attribute *attribute)
{
    gri_onnx_import *import = draft->import;
    gr_node *node = draft->node;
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
        return set_tensor(draft, attribute);
    case GRI_ONNX__ATTRIBUTE__KIND__GRAPH:
    case GRI_ONNX__ATTRIBUTE__KIND__GRAPHS:
        return GRI_FAIL(import->error, GR_UNSUPPORTED, "only If can have subgraphs");
    case GRI_ONNX__ATTRIBUTE__KIND__SPARSE_TENSOR:
        return GRI_FAIL(import->error, GR_UNSUPPORTED, "sparse tensors are not supported");
    default:
        return GRI_FAIL(import->error, GR_UNSUPPORTED,
                        "ONNX's kind of attribute %d is not supported", (int)attribute->kind);
    }
}

gr_status gri_onnx_set_attributes(gri_onnx_draft *draft)
{
    const gr_node *node = draft->node;
    for (size_t i = 0; i < draft->message->n_attributes; i++) {
        GriOnnx__Attribute *attribute = draft->attributes[i];
        gr_status status = attribute ? set_attribute(draft, attribute) : GR_OK;
        /* Compiling will refuse the op itself, together with every other that we lack. */
        if (status == GR_UNSUPPORTED && !node->function && !gri_op_find(node->op))
            continue;
        GRI_TRY(
            GRI_IN_CONTEXT(status, draft->import->error, "attribute '%.100s'", attribute->name));
    }
    return GR_OK;
}
