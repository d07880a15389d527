#include "nodes/rules.h"

#include "nodes/number.h"

#include <stdio.h>

gri_text gri_input_text(const gri_call *call, size_t port)
{
    gri_text text;
    snprintf(text.text, sizeof text.text, "input %zu (%.30s) is %.130s", port,
             gri_op_input(call->op, port)->name, gri_tensor_text(call->inputs[port]).text);
    return text;
}

int64_t gri_int_attribute(const gri_call *call, const char *name, int64_t fallback)
{
    const gri_attribute *attribute = gri_attribute_find(call->attributes, name);
    return attribute ? attribute->ints[0] : fallback;
}

float gri_float_attribute(const gri_call *call, const char *name, float fallback)
{
    const gri_attribute *attribute = gri_attribute_find(call->attributes, name);
    return attribute ? attribute->floats[0] : fallback;
}

gr_status gri_flag_attribute(const gri_call *call, const char *name, bool fallback, bool *flag)
{
    int64_t value = gri_int_attribute(call, name, fallback);
    if (value != 0 && value != 1)
        return GRI_BAD_ATTRIBUTE(call, name, "is %" PRId64 ", but must be 0 or 1", value);
    *flag = value == 1;
    return GR_OK;
}

gr_status gri_choice_attribute(const gri_call *call, const char *name, const char *const *choices,
                               int *choice)
{
    const gri_attribute *attribute = gri_attribute_find(call->attributes, name);
    const char *value = attribute ? attribute->strings[0] : choices[0];
    for (*choice = 0; choices[*choice]; ++*choice)
        if (strcmp(choices[*choice], value) == 0)
            return GR_OK;
    gr_status status = GRI_BAD_ATTRIBUTE(call, name, "is '%s', but must be %s", value, choices[0]);
    for (int i = 1; choices[i]; i++)
        gri_error_append(call->error, "%s%s", choices[i + 1] ? ", " : " or ", choices[i]);
    return status;
}

gr_status gri_type_attribute(const gri_call *call, const char *name, unsigned types,
                             gr_type fallback, gr_type *type)
{
    int64_t value = gri_int_attribute(call, name, GR_NO_TYPE);
    if (value != GR_NO_TYPE && (value < 0 || value > GR_UINT64 || !(GRI_TYPE(value) & types)))
        return GRI_FAIL(call->error, GR_UNSUPPORTED,
                        "attribute '%s' is %" PRId64
                        ", which is not an element type that it supports",
                        name, value);
    *type = value == GR_NO_TYPE ? fallback : (gr_type)value;
    return GR_OK;
}

gr_status gri_axis_attribute(const gri_call *call, int64_t fallback, int *axis)
{
    int64_t value = gri_int_attribute(call, "axis", fallback);
    int rank = call->inputs[0]->rank;
    if (value < -rank || value >= rank)
        return GRI_BAD_ATTRIBUTE(call, "axis", "is %" PRId64 ", but %s, which has no such axis",
                                 value, gri_input_text(call, 0).text);
    *axis = (int)(value < 0 ? value + rank : value);
    return GR_OK;
}

gr_status gri_require_rank(const gri_call *call, size_t port, int lowest, int highest)
{
    const gr_tensor *input = call->inputs[port];
    if (!input || (input->rank >= lowest && input->rank <= highest))
        return GR_OK;
    if (lowest == highest)
        return GRI_BAD_INPUT(call, port, "its rank must be %d", lowest);
    return GRI_BAD_INPUT(call, port, "its rank must be from %d to %d", lowest, highest);
}

gr_status gri_require_scalar(const gri_call *call, size_t port)
{
    if (call->inputs[port] && gr_tensor_count(call->inputs[port]) != 1)
        return GRI_BAD_INPUT(call, port, "must be a single value");
    return GR_OK;
}

gr_status gri_require_vector(const gri_call *call, size_t port, int64_t length)
{
    return gri_require_shape(call, port, &length, 1);
}

gr_status gri_require_shape(const gri_call *call, size_t port, const int64_t *shape, int rank)
{
    gr_tensor wanted = gr_tensor_wrap(NULL, GR_NO_TYPE, shape, rank);
    if (call->inputs[port] && !gri_same_shape(call->inputs[port], &wanted))
        return GRI_BAD_INPUT(call, port, "its shape must be %s", gri_shape_text(&wanted).text);
    return GR_OK;
}

gr_status gri_require_same_type(const gri_call *call, size_t port, size_t other_port)
{
    if (call->inputs[port] && call->inputs[port]->type != call->inputs[other_port]->type)
        return GRI_BAD_INPUT(call, port, "%s; their types must match",
                             gri_input_text(call, other_port).text);
    return GR_OK;
}

gr_status gri_require_broadcast_to_first(const gri_call *call, size_t port)
{
    if (call->inputs[port] && !gri_broadcasts_to(call->inputs[port], call->inputs[0]))
        return GRI_BAD_INPUT(call, port, "must broadcast to %s",
                             gri_shape_text(call->inputs[0]).text);
    return GR_OK;
}

gr_status gri_read_list(const gri_call *call, size_t port, gri_int_list *list)
{
    const gr_tensor *input = call->inputs[port];
    *list = (gri_int_list){0};
    if (!input)
        return GR_OK;
    if (input->rank > 1)
        return GRI_BAD_INPUT(call, port, "must be a list");
    size_t count = gr_tensor_count(input);
    if (count > GRI_COUNT(list->values))
        return GRI_FAIL(call->error, GR_OVER_LIMIT, "%s, too long for the limit of %d axes",
                        gri_input_text(call, port).text, GR_MAX_RANK);
    list->count = (int)count;
    for (size_t i = 0; i < count; i++)
        list->values[i] = gri_load(input, i).integer;
    return GR_OK;
}

/* The caller puts the name of the list before an error's message. */
static gr_status collect_axes(const int64_t *values, size_t count, int rank, gri_axes *axes,
                              gr_error *error)
{
    *axes = (gri_axes){0};
    for (size_t i = 0; i < count; i++) {
        if (values[i] < -rank || values[i] >= rank)
            return GRI_FAIL(error, GR_INVALID, "names axis %" PRId64 ", but the rank is %d",
                            values[i], rank);
        int axis = (int)(values[i] < 0 ? values[i] + rank : values[i]);
        if (axes->has[axis])
            return GRI_FAIL(error, GR_INVALID, "names axis %d twice", axis);
        axes->has[axis] = true;
        axes->list[axes->count++] = axis;
    }
    return GR_OK;
}

gr_status gri_read_axes(const gri_call *call, size_t port, int rank, gri_axes *axes)
{
    gri_int_list given;
    gr_error fault;
    GRI_TRY(gri_read_list(call, port, &given));
    if (collect_axes(given.values, (size_t)given.count, rank, axes, &fault) != GR_OK)
        return GRI_FAIL(call->error, GR_INVALID, "input %zu (%s) %s", port,
                        gri_op_input(call->op, port)->name, fault.message);
    return GR_OK;
}

gr_status gri_axes_attribute(const gri_call *call, gri_axes *axes)
{
    const gri_attribute *given = gri_attribute_find(call->attributes, "axes");
    int rank = call->inputs[0]->rank;
    gr_error fault;
    *axes = gri_first_axes(rank);
    if (given && collect_axes(given->ints, given->count, rank, axes, &fault) != GR_OK)
        return GRI_BAD_ATTRIBUTE(call, "axes", "%s", fault.message);
    return GR_OK;
}

gri_axes gri_first_axes(int count)
{
    gri_axes axes = {.count = count};
    for (int axis = 0; axis < count; axis++) {
        axes.list[axis] = axis;
        axes.has[axis] = true;
    }
    return axes;
}

gr_status gri_check_output_rank(const gri_call *call, int rank)
{
    if (rank > GR_MAX_RANK)
        return GRI_FAIL(call->error, GR_OVER_LIMIT,
                        "the output's rank, %d, is above the limit of %d", rank, GR_MAX_RANK);
    return GR_OK;
}

gr_status gri_multiply_extents(const gri_call *call, int64_t a, int64_t b, int64_t *product)
{
    /* The margin lets a caller add two such products. */
    if (__builtin_mul_overflow(a, b, product) || *product > INT64_MAX / 2)
        return GRI_FAIL(call->error, GR_OVER_LIMIT,
                        "an extent of %" PRId64 " times %" PRId64 " is too large to address", a, b);
    return GR_OK;
}

void gri_set_output(const gri_call *call, size_t port, const gr_tensor *like)
{
    if (port >= call->output_count)
        return;
    gr_tensor *output = call->outputs[port];
    *output = gr_tensor_wrap(output->data, like->type, like->shape, like->rank);
}

bool gri_broadcast(gr_tensor *shape, const gr_tensor *other)
{
    gr_tensor result = {.type = shape->type};
    result.rank = shape->rank > other->rank ? shape->rank : other->rank;
    for (int back = 1; back <= result.rank; back++) {
        int64_t mine = back <= shape->rank ? shape->shape[shape->rank - back] : 1;
        int64_t theirs = back <= other->rank ? other->shape[other->rank - back] : 1;
        if (mine != theirs && mine != 1 && theirs != 1)
            return false;
        result.shape[result.rank - back] = mine == 1 ? theirs : mine;
    }
    *shape = result;
    return true;
}

bool gri_broadcasts_to(const gr_tensor *tensor, const gr_tensor *shape)
{
    gr_tensor widened = *shape;
    return gri_broadcast(&widened, tensor) && gri_same_shape(&widened, shape);
}

gr_tensor gri_vector_before_axes(const gr_tensor *tensor, int count)
{
    gr_tensor result = *tensor;
    for (int i = 0; tensor->rank == 1 && i < count; i++)
        result.shape[result.rank++] = 1;
    return result;
}

gr_status gri_infer_like_input(gri_call *call)
{
    gri_set_output(call, 0, call->inputs[0]);
    return GR_OK;
}

gr_status gri_infer_bool_like_input(gri_call *call)
{
    gri_set_output(call, 0, call->inputs[0]);
    call->outputs[0]->type = GR_BOOL;
    return GR_OK;
}

double gri_no_flops(const gri_call *call)
{
    (void)call;
    return 0;
}
