/* Ops whose output follows from shapes, attributes and the values that decide shapes. */
#include "nodes/families.h"
#include "nodes/number.h"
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

/* The parameters of Shape and Size are their output's elements. */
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

static gr_status infer_size(gri_call *call)
{
    *(int64_t *)call->parameters = (int64_t)gr_tensor_count(call->inputs[0]);
    gri_set_output(call, 0, &(gr_tensor){.type = GR_INT64});
    return GR_OK;
}

static gr_status compute_shape(const gri_call *call)
{
    memcpy(call->outputs[0]->data, call->parameters, gr_tensor_bytes(call->outputs[0]));
    return GR_OK;
}

/* Exact for integers, whose distance need not fit their type. */
static double range_length(gri_number start, gri_number limit, gri_number delta)
{
    if (start.domain == GRI_REAL)
        return ceil((limit.real - start.real) / delta.real);
    bool rises = delta.integer > 0;
    if (rises ? limit.integer <= start.integer : limit.integer >= start.integer)
        return 0;
    uint64_t distance = rises ? limit.bits - start.bits : start.bits - limit.bits;
    uint64_t length = (distance - 1) / (rises ? delta.bits : 0 - delta.bits) + 1;
    return (double)length;
}

static gr_status infer_range(gri_call *call)
{
    gri_number given[3];
    for (size_t port = 0; port < GRI_COUNT(given); port++) {
        GRI_TRY(gri_require_scalar(call, port));
        given[port] = gri_load(call->inputs[port], 0);
        if (!isfinite(gri_to_double(given[port])))
            return GRI_BAD_INPUT(call, port, "must be finite, not %g", given[port].real);
    }
    if (gri_to_double(given[2]) == 0)
        return GRI_BAD_INPUT(call, 2, "must not be 0");
    double length = fmax(range_length(given[0], given[1], given[2]), 0);
    if (length >= 0x1p53)
        return GRI_FAIL(call->error, GR_OVER_LIMIT, "a range of %g values is too large to address",
                        length);
    gr_tensor output = gr_tensor_wrap(NULL, call->inputs[0]->type, GR_INTS((int64_t)length));
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_range(const gri_call *call)
{
    gri_number start = gri_load(call->inputs[0], 0);
    gri_number delta = gri_load(call->inputs[2], 0);
    for (int64_t i = 0; i < call->outputs[0]->shape[0]; i++) {
        gri_number steps = start.domain == GRI_REAL ? gri_real((double)i) : gri_signed(i);
        gri_store(call->outputs[0], (size_t)i, gri_add(start, gri_multiply(steps, delta)));
    }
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
    {
        "Size",
        GRI_INPUTS({"data", GRI_ALL_TYPES, GRI_REQUIRED, GRI_SHAPE_ONLY}),
        .parameter_bytes = sizeof(int64_t),
        .infer = infer_size,
        .compute = compute_shape,
        .flops = gri_no_flops,
    },
    {
        "Range",
        GRI_INPUTS({"start", GRI_FLOAT_TYPES | GRI_SIGNED_TYPES, GRI_REQUIRED, GRI_DECIDES_SHAPE},
                   {"limit", GRI_LIKE_FIRST, GRI_REQUIRED, GRI_DECIDES_SHAPE},
                   {"delta", GRI_LIKE_FIRST, GRI_REQUIRED, GRI_DECIDES_SHAPE}),
        .infer = infer_range,
        .compute = compute_range,
    },
    {NULL},
};
