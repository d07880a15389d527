/* Ops whose output is known when the graph is compiled: Constant, ConstantOfShape and Shape. */
#include "nodes/families.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

#include <string.h>

/* Constant's parameters are its value, which points into the attribute. */
static gr_status infer_constant(gri_call *call)
{
    gr_tensor *value = call->parameters;
    if (call->attributes->count != 1)
        return GRI_FAIL(call->error, GR_INVALID,
                        "Constant needs exactly one attribute, such as 'value', but has %zu",
                        call->attributes->count);
    const gri_attribute *attribute = &call->attributes->items[0];
    const gri_attribute_rule *rule = call->op->attributes;
    while (strcmp(rule->name, attribute->name) != 0)
        rule++;
    int64_t count = (int64_t)attribute->count;
    if (rule->kind == GRI_TENSOR)
        *value = *attribute->tensor;
    else if (rule->kind == GRI_INT || rule->kind == GRI_INTS)
        *value = gr_tensor_wrap(attribute->ints, GR_INT64, &count, rule->kind == GRI_INTS);
    else if (rule->kind == GRI_FLOAT || rule->kind == GRI_FLOATS)
        *value = gr_tensor_wrap(attribute->floats, GR_FLOAT32, &count, rule->kind == GRI_FLOATS);
    else
        return GRI_FAIL(call->error, GR_UNSUPPORTED,
                        "attribute '%s' is set, but tensors of strings are not supported",
                        attribute->name);
    gri_set_output(call, 0, value);
    return GR_OK;
}

static gr_status compute_constant(const gri_call *call)
{
    gri_copy_run(call->outputs[0], 0, call->parameters, 0, gr_tensor_count(call->outputs[0]));
    return GR_OK;
}

/* ConstantOfShape's parameters are the bytes of one element. */
static gr_status infer_constant_of_shape(gri_call *call)
{
    const gri_attribute *value = gri_attribute_find(call->attributes, "value");
    if (value && gr_tensor_count(value->tensor) != 1)
        return GRI_BAD_ATTRIBUTE(call, "value", "is %s, but must be a single value",
                                 gri_tensor_text(value->tensor).text);
    if (value)
        memcpy(call->parameters, value->tensor->data, gr_tensor_bytes(value->tensor));
    gri_int_list extents;
    GRI_TRY(gri_read_list(call, 0, &extents));
    GRI_TRY(gri_check_output_rank(call, extents.count));
    gr_type type = value ? value->tensor->type : GR_FLOAT32;
    gr_tensor output = gr_tensor_wrap(NULL, type, extents.values, extents.count);
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_constant_of_shape(const gri_call *call)
{
    gri_fill_run(call->outputs[0], 0, call->parameters, gr_tensor_count(call->outputs[0]));
    return GR_OK;
}

/* Negative places count from the end, and any place is clamped to the shape. */
static int place_in_shape(int64_t place, int rank)
{
    if (place < 0)
        return place < -rank ? 0 : (int)place + rank;
    return place > rank ? rank : (int)place;
}

/* Shape's parameters are its output's elements. */
static gr_status infer_shape(gri_call *call)
{
    const gr_tensor *data = call->inputs[0];
    int64_t *extents = call->parameters;
    int start = place_in_shape(gri_int_attribute(call, "start", 0), data->rank);
    int end = place_in_shape(gri_int_attribute(call, "end", data->rank), data->rank);
    gr_tensor output = {.type = GR_INT64, .rank = 1};
    for (int axis = start; axis < end; axis++)
        extents[output.shape[0]++] = data->shape[axis];
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_shape(const gri_call *call)
{
    memcpy(call->outputs[0]->data, call->parameters, gr_tensor_bytes(call->outputs[0]));
    return GR_OK;
}

const gri_op gri_constant_ops[] = {
    {
        "Constant",
        NULL,
        GRI_ATTRIBUTES(
            {"value", GRI_TENSOR, GRI_OPTIONAL}, {"value_float", GRI_FLOAT, GRI_OPTIONAL},
            {"value_floats", GRI_FLOATS, GRI_OPTIONAL}, {"value_int", GRI_INT, GRI_OPTIONAL},
            {"value_ints", GRI_INTS, GRI_OPTIONAL}, {"value_string", GRI_STRING, GRI_OPTIONAL},
            {"value_strings", GRI_STRINGS, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gr_tensor),
        .infer = infer_constant,
        .compute = compute_constant,
        .flops = gri_no_flops,
    },
    {
        "ConstantOfShape",
        GRI_INPUTS({"input", GRI_TYPE(GR_INT64), GRI_REQUIRED, GRI_DECIDES_SHAPE}),
        GRI_ATTRIBUTES({"value", GRI_TENSOR, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(uint64_t),
        .infer = infer_constant_of_shape,
        .compute = compute_constant_of_shape,
        .flops = gri_no_flops,
    },
    {
        "Shape",
        GRI_INPUTS({"data", GRI_ALL_TYPES, GRI_REQUIRED, GRI_SHAPE_ONLY}),
        GRI_ATTRIBUTES({"end", GRI_INT, GRI_OPTIONAL}, {"start", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(int64_t[GR_MAX_RANK]),
        .infer = infer_shape,
        .compute = compute_shape,
        .flops = gri_no_flops,
    },
    {NULL},
};
