/* Ops that rearrange elements in a way that the shapes fix: Concat, Transpose and Slice. */
#include "nodes/families.h"
#include "nodes/parameters.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

/* ---- Concat */

static gr_status infer_concat(gri_call *call)
{
    gri_along_axis *parameters = call->parameters;
    GRI_TRY(gri_axis_attribute(call, 0, &parameters->axis));
    int axis = parameters->axis;
    gr_tensor output = *call->inputs[0];
    for (size_t port = 1; port < call->input_count; port++) {
        gr_tensor others = *call->inputs[port];
        others.shape[axis] = output.shape[axis];
        if (!gri_same_shape(&others, &output))
            return GRI_BAD_INPUT(call, port, "%s; they may differ only on axis %d",
                                 gri_input_text(call, 0).text, axis);
        output.shape[axis] += call->inputs[port]->shape[axis];
        /* At every step, so that the sum cannot overflow. */
        GRI_TRY(gri_tensor_check(&output, call->error));
    }
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_concat(const gri_call *call)
{
    const gri_along_axis *parameters = call->parameters;
    const gr_tensor *output = call->outputs[0];
    size_t rows = gri_extent_product(output, 0, parameters->axis);
    size_t row_length = gri_extent_product(output, parameters->axis, output->rank);
    size_t column = 0;
    for (size_t port = 0; port < call->input_count; port++) {
        const gr_tensor *input = call->inputs[port];
        size_t run = gri_extent_product(input, parameters->axis, input->rank);
        for (size_t row = 0; run > 0 && row < rows; row++)
            gri_copy_run(output, row * row_length + column, input, row * run, run);
        column += run;
    }
    return GR_OK;
}

/* ---- Transpose */

static gr_status infer_transpose(gri_call *call)
{
    gri_permutation *permutation = call->parameters;
    const gr_tensor *data = call->inputs[0];
    const gri_attribute *given = gri_attribute_find(call->attributes, "perm");
    if (given && given->count != (size_t)data->rank)
        return GRI_BAD_ATTRIBUTE(call, "perm", "has length %zu, but %s", given->count,
                                 gri_input_text(call, 0).text);
    gr_tensor output = *data;
    bool taken[GR_MAX_RANK] = {false};
    for (int axis = 0; axis < data->rank; axis++) {
        int64_t source = given ? given->ints[axis] : data->rank - 1 - axis;
        if (source < 0 || source >= data->rank || taken[source])
            return GRI_BAD_ATTRIBUTE(
                call, "perm", "has %" PRId64 " in place %d, but must hold each of 0 to %d once",
                source, axis, data->rank - 1);
        taken[source] = true;
        permutation->order[axis] = (int)source;
        output.shape[axis] = data->shape[source];
    }
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_transpose(const gri_call *call)
{
    const gri_permutation *permutation = call->parameters;
    const gr_tensor *data = call->inputs[0];
    gri_walk walk = gri_walk_from(0);
    for (int axis = 0; axis < data->rank; axis++) {
        int source = permutation->order[axis];
        gri_walk_nest(&walk, data->shape[source], gri_stride(data, source));
    }
    gri_copy_walk(call->outputs[0], data, walk);
    return GR_OK;
}

/* ---- Slice */

enum {
    STARTS = 1,
    ENDS,
    AXES,
    STEPS,
};

typedef struct slice_axis {
    int64_t start;
    int64_t step;
    int64_t count;
} slice_axis;

static int64_t clamp_index(int64_t index, int64_t extent, int64_t lowest, int64_t highest)
{
    if (index < 0)
        index += extent;
    if (index < lowest)
        return lowest;
    return index > highest ? highest : index;
}

static slice_axis resolve_slice(int64_t extent, int64_t start, int64_t end, int64_t step)
{
    bool forward = step > 0;
    int64_t highest = forward ? extent : extent - 1;
    start = clamp_index(start, extent, 0, highest);
    end = clamp_index(end, extent, forward ? 0 : -1, highest);
    if (extent == 0 || (forward ? end <= start : end >= start))
        return (slice_axis){0};
    int64_t count = (end - start + (forward ? -1 : 1)) / step + 1;
    /* A step that is never taken may be too large to multiply by a stride. */
    return (slice_axis){start, count > 1 ? step : 1, count};
}

/* Slice's parameters are the walk over its input. */
static gr_status infer_slice(gri_call *call)
{
    const gr_tensor *data = call->inputs[0];
    gri_int_list starts;
    gri_int_list ends;
    gri_int_list steps;
    gri_axes axes;
    GRI_TRY(gri_read_list(call, STARTS, &starts));
    GRI_TRY(gri_read_list(call, ENDS, &ends));
    GRI_TRY(gri_read_list(call, STEPS, &steps));
    GRI_TRY(gri_read_axes(call, AXES, data->rank, &axes));
    if (starts.count > data->rank)
        return GRI_BAD_INPUT(call, STARTS, "%s, with fewer axes", gri_input_text(call, 0).text);
    for (size_t port = ENDS; port <= STEPS; port++)
        if (call->inputs[port] && gr_tensor_count(call->inputs[port]) != (size_t)starts.count)
            return GRI_BAD_INPUT(call, port, "%s; their lengths must match",
                                 gri_input_text(call, STARTS).text);
    if (!call->inputs[AXES])
        axes = gri_first_axes(starts.count);

    slice_axis slices[GR_MAX_RANK] = {{0}};
    for (int i = 0; i < axes.count; i++) {
        int axis = axes.list[i];
        int64_t step = call->inputs[STEPS] ? steps.values[i] : 1;
        if (step == 0)
            return GRI_FAIL(call->error, GR_INVALID, "input 4 (steps) has 0 for axis %d", axis);
        slices[axis] = resolve_slice(data->shape[axis], starts.values[i], ends.values[i], step);
    }
    gr_tensor output = *data;
    gri_walk *walk = call->parameters;
    *walk = gri_walk_from(0);
    for (int axis = 0; axis < data->rank; axis++) {
        slice_axis slice = axes.has[axis] ? slices[axis] : (slice_axis){0, 1, data->shape[axis]};
        output.shape[axis] = slice.count;
        walk->index += slice.start * gri_stride(data, axis);
        gri_walk_nest(walk, slice.count, slice.step * gri_stride(data, axis));
    }
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_slice(const gri_call *call)
{
    gri_copy_walk(call->outputs[0], call->inputs[0], *(const gri_walk *)call->parameters);
    return GR_OK;
}

const gri_op gri_movement_ops[] = {
    {
        "Concat",
        GRI_INPUTS({"inputs", GRI_ALL_TYPES, GRI_VARIADIC}),
        GRI_ATTRIBUTES({"axis", GRI_INT}),
        .parameter_bytes = sizeof(gri_along_axis),
        .infer = infer_concat,
        .compute = compute_concat,
        .flops = gri_no_flops,
    },
    {
        "Transpose",
        GRI_INPUTS({"data", GRI_ALL_TYPES}),
        GRI_ATTRIBUTES({"perm", GRI_INTS, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_permutation),
        .infer = infer_transpose,
        .compute = compute_transpose,
        .flops = gri_no_flops,
    },
    {
        "Slice",
        GRI_INPUTS({"data", GRI_ALL_TYPES},
                   {"starts", GRI_INDEX_TYPES, GRI_REQUIRED, GRI_DECIDES_SHAPE},
                   {"ends", GRI_INDEX_TYPES, GRI_REQUIRED, GRI_DECIDES_SHAPE},
                   {"axes", GRI_INDEX_TYPES, GRI_OPTIONAL, GRI_DECIDES_SHAPE},
                   {"steps", GRI_INDEX_TYPES, GRI_OPTIONAL, GRI_DECIDES_SHAPE}),
        .parameter_bytes = sizeof(gri_walk),
        .infer = infer_slice,
        .compute = compute_slice,
        .flops = gri_no_flops,
    },
    {NULL},
};
