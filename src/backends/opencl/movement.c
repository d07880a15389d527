/* Jobs that only move elements, all by one strided copy. */
#include "backends/opencl/ops.h"
#include "nodes/number.h"

static gr_status copy(gri_cl_draft *draft, gri_cl_sweep sweep, int input, int output)
{
    draft->kernel->name = "strided_copy";
    return GRI_CL_LAUNCH(draft, "strided_copy", sweep.count, &sweep, input, GRI_CL_OUTPUT + output);
}

/* Over a part that is cut from the whole along an axis. `side` is the whole's: 0 if it is read, and
 * 1 if it is written. */
static gri_cl_sweep sweep_part(const gr_tensor *whole, int side, int axis, int64_t first,
                               int64_t extent)
{
    int64_t stride = gri_stride(whole, axis);
    int64_t pitches[2] = {extent * stride, extent * stride};
    pitches[side] = whole->shape[axis] * stride;
    gri_cl_sweep sweep = GRI_CL_ONE_POSITION;
    sweep.starts[side] = (int)(first * stride);
    gri_cl_sweep_add(&sweep, extent * stride, 1, 1);
    gri_cl_sweep_add(&sweep, (int64_t)gri_extent_product(whole, 0, axis), pitches[0], pitches[1]);
    return sweep;
}

static int axis_of(const gr_operation *operation)
{
    return ((const gri_along_axis *)gri_cl_parameters(operation))->axis;
}

static gr_status copy_parts(gri_cl_draft *draft, const gr_tensor *whole, int side,
                            const gr_tensor *const *parts, int count)
{
    int axis = axis_of(draft->operation);
    int64_t first = 0;
    for (int i = 0; i < count; first += parts[i++]->shape[axis])
        GRI_TRY(copy(draft, sweep_part(whole, side, axis, first, parts[i]->shape[axis]),
                     side ? i : 0, side ? 0 : i));
    return GR_OK;
}

gr_status gri_cl_write_concat(gri_cl_draft *draft)
{
    const gr_operation *operation = draft->operation;
    return copy_parts(draft, operation->outputs[0], 1, operation->inputs, operation->input_count);
}

gr_status gri_cl_write_split(gri_cl_draft *draft)
{
    const gr_operation *operation = draft->operation;
    return copy_parts(draft, operation->inputs[0], 0, operation->outputs, operation->output_count);
}

/* Gather's index if it is a single constant within the axis, or else -1. */
static int64_t picked_index(const gr_operation *operation)
{
    const gr_tensor *indices = operation->inputs[1];
    if (!indices->data || gr_tensor_count(indices) != 1)
        return -1;
    int64_t extent = operation->inputs[0]->shape[axis_of(operation)];
    int64_t index = gri_load(indices, 0).integer;
    return index < -extent || index >= extent ? -1 : (index + extent) % extent;
}

bool gri_cl_picks_one(const gri_cl_device *device, const gr_operation *operation)
{
    (void)device;
    return picked_index(operation) >= 0;
}

gr_status gri_cl_write_gather(gri_cl_draft *draft)
{
    const gr_operation *operation = draft->operation;
    gri_cl_sweep sweep =
        sweep_part(operation->inputs[0], 0, axis_of(operation), picked_index(operation), 1);
    return copy(draft, sweep, 0, 0);
}

gr_status gri_cl_write_transpose(gri_cl_draft *draft)
{
    const gri_permutation *permutation = gri_cl_parameters(draft->operation);
    const gr_tensor *input = draft->operation->inputs[0];
    gri_cl_sweep sweep = GRI_CL_ONE_POSITION;
    for (int axis = input->rank - 1; axis >= 0; axis--) {
        int source = permutation->order[axis];
        gri_cl_sweep_add(&sweep, input->shape[source], gri_stride(input, source), sweep.count);
    }
    return copy(draft, sweep, 0, 0);
}

gr_status gri_cl_write_shuffle(gri_cl_draft *draft)
{
    const gri_channel_shuffle *shuffle = gri_cl_parameters(draft->operation);
    const gr_tensor *input = draft->operation->inputs[0];
    int64_t members = input->shape[1] / shuffle->groups;
    int64_t plane = gri_stride(input, 1);
    gri_cl_sweep sweep = GRI_CL_ONE_POSITION;
    gri_cl_sweep_add(&sweep, plane, 1, sweep.count);
    gri_cl_sweep_add(&sweep, shuffle->groups, members * plane, sweep.count);
    gri_cl_sweep_add(&sweep, members, plane, sweep.count);
    gri_cl_sweep_add(&sweep, input->shape[0], gri_stride(input, 0), sweep.count);
    return copy(draft, sweep, 0, 0);
}

/* For the ops whose parameters are a walk over their input. */
gr_status gri_cl_write_walk(gri_cl_draft *draft)
{
    const gri_walk *walk = gri_cl_parameters(draft->operation);
    gri_cl_sweep sweep = GRI_CL_ONE_POSITION;
    sweep.starts[0] = (int)walk->index;
    for (int level = walk->depth - 1; level >= 0; level--)
        gri_cl_sweep_add(&sweep, walk->loops[level].extent, walk->loops[level].stride, sweep.count);
    return copy(draft, sweep, 0, 0);
}

gr_status gri_cl_write_expand(gri_cl_draft *draft)
{
    const gr_tensor *output = draft->operation->outputs[0];
    return copy(draft, gri_cl_broadcast(output, draft->operation->inputs[0], output), 0, 0);
}
