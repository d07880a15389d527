#include "formats/onnx_editing.h"

/* ---- Reading */

gr_status gri_draft_take(gri_onnx_draft *draft, const char *name, gri_attribute_kind kind,
                         const GriOnnx__Attribute **attribute)
{
    static const GriOnnx__Attribute__Kind onnx_kinds[] = {
        [GRI_INT] = GRI_ONNX__ATTRIBUTE__KIND__INT,
        [GRI_INTS] = GRI_ONNX__ATTRIBUTE__KIND__INTS,
        [GRI_FLOAT] = GRI_ONNX__ATTRIBUTE__KIND__FLOAT,
        [GRI_FLOATS] = GRI_ONNX__ATTRIBUTE__KIND__FLOATS,
        [GRI_STRING] = GRI_ONNX__ATTRIBUTE__KIND__STRING,
        [GRI_STRINGS] = GRI_ONNX__ATTRIBUTE__KIND__STRINGS,
        [GRI_TENSOR] = GRI_ONNX__ATTRIBUTE__KIND__TENSOR,
    };
    *attribute = gri_onnx_take(draft, name);
    if (*attribute && gri_onnx_attribute_kind(*attribute) != onnx_kinds[kind])
        return GRI_FAIL(draft->import->error, GR_INVALID, "attribute '%s' must be %s", name,
                        gri_attribute_kind_text(kind));
    return GR_OK;
}

gr_status gri_draft_take_int(gri_onnx_draft *draft, const char *name, int64_t *value)
{
    const GriOnnx__Attribute *attribute;
    GRI_TRY(gri_draft_take(draft, name, GRI_INT, &attribute));
    if (attribute)
        *value = attribute->integer;
    return GR_OK;
}

gr_status gri_draft_take_float(gri_onnx_draft *draft, const char *name, float *value)
{
    const GriOnnx__Attribute *attribute;
    GRI_TRY(gri_draft_take(draft, name, GRI_FLOAT, &attribute));
    if (attribute)
        *value = attribute->real;
    return GR_OK;
}

gr_status gri_draft_take_string(gri_onnx_draft *draft, const char *name, const char **value)
{
    const GriOnnx__Attribute *attribute;
    GRI_TRY(gri_draft_take(draft, name, GRI_STRING, &attribute));
    if (attribute)
        *value = attribute->text ? attribute->text : "";
    return GR_OK;
}

bool gri_draft_has_input(const gri_onnx_draft *draft, size_t port)
{
    return port < draft->inputs.count && gri_onnx_is_given(draft->inputs.items[port]);
}

gr_status gri_draft_require_inputs(const gri_onnx_draft *draft, size_t count)
{
    for (size_t port = 0; port < count; port++)
        if (!gri_draft_has_input(draft, port))
            return GRI_FAIL(draft->import->error, GR_INVALID, "input %zu is not connected", port);
    return GR_OK;
}

const gr_tensor *gri_draft_constant_input(const gri_onnx_draft *draft, size_t port)
{
    const char *name = port < draft->inputs.count ? draft->inputs.items[port].name : NULL;
    const gri_source *source = name ? gri_names_find(&draft->scope->values, name) : NULL;
    return source && source->node->constant ? &source->node->constant->tensor : NULL;
}

/* ---- Adding */

void gri_draft_set_input(gri_onnx_draft *draft, size_t port, gri_onnx_value value)
{
    if (gri_got_memory(draft->node, GRI_EXTEND(&draft->import->arena, &draft->inputs, port + 1)))
        draft->inputs.items[port] = value;
}

gri_onnx_value gri_draft_output(const gri_onnx_draft *draft, int port)
{
    return (gri_onnx_value){.source = {draft->node, port}};
}

void gri_draft_set_output(gri_onnx_draft *draft, int port, gri_onnx_value value)
{
    draft->outputs[port] = value.source;
}

/* Such as "softmax.Flatten". */
static const char *helper_name(gri_onnx_draft *draft, const char *op)
{
    const char *name =
        gri_arena_format(&draft->import->arena, "%s.%s", gri_node_name(draft->node), op);
    gri_got_memory(draft->node, name);
    return name;
}

gri_onnx_value gri_draft_op(gri_onnx_draft *draft, const char *op, const gri_onnx_value *inputs,
                            size_t count)
{
    gr_node *node = gr_create_node(draft->scope->parent, helper_name(draft, op), op);
    for (size_t port = 0; port < count; port++)
        gri_onnx_feed(draft->scope, inputs[port], node, (int)port);
    return (gri_onnx_value){.source.node = node};
}

gri_onnx_value gri_with_int(gri_onnx_value value, const char *name, int64_t number)
{
    gr_set_int(gri_node_of(value), name, number);
    return value;
}

gri_onnx_value gri_draft_constant(gri_onnx_draft *draft, gr_tensor tensor)
{
    const char *name = helper_name(draft, "Constant");
    return (gri_onnx_value){.source.node =
                                gr_create_constant_node(draft->scope->parent, name, &tensor)};
}

gri_onnx_value gri_draft_ints(gri_onnx_draft *draft, const int64_t *values, int count)
{
    return gri_draft_constant(draft, gr_tensor_wrap(values, GR_INT64, GR_INTS(count)));
}

gri_onnx_value gri_draft_extents(gri_onnx_draft *draft, gri_onnx_value data, int64_t start,
                                 int64_t end)
{
    return gri_with_int(gri_with_int(GRI_DRAFT_OP(draft, "Shape", data), "start", start), "end",
                        end);
}

gri_onnx_value gri_draft_reshape(gri_onnx_draft *draft, gri_onnx_value data, gri_onnx_value shape)
{
    return gri_with_int(GRI_DRAFT_OP(draft, "Reshape", data, shape), "allowzero", 1);
}
