/* Slice and Split, in the layout of their input. */
#include "backends/cpu/layout.h"
#include "backends/cpu/pieces.h"
#include "nodes/walk.h"

typedef struct cut {
    size_t start;
    size_t step;
} cut;

static bool takes_only_channels(const gr_tensor *input, const cut *cuts, const gr_tensor *output)
{
    for (int axis = 0; axis < input->rank; axis++)
        if (axis != 1 && output->shape[axis] != input->shape[axis])
            return false;
    return cuts[1].step == 1;
}

static gr_status emit_slice(gri_lowering *lowering, gri_value *input, const cut *cuts,
                            gri_value *output)
{
    bool taken = false;
    if (takes_only_channels(&input->tensor, cuts, &output->tensor))
        GRI_TRY(gri_take_channels(lowering, input, cuts[1].start, output, &taken));
    if (taken)
        return GR_OK;
    GRI_TRY(gri_assemble_pieces(lowering, &input));
    int rank = input->tensor.rank;
    gri_sweep sweep = gri_sweep_make();
    for (int place = rank - 1; place >= 0; place--) {
        int axis = gri_axis_at(input->layout, rank, place);
        size_t stride = gri_stride_of(input, axis);
        sweep.start += cuts[axis].start * stride;
        gri_sweep_add(&sweep, (size_t)output->tensor.shape[axis], cuts[axis].step * stride, 0);
    }
    gri_set_layout(output, input->layout);
    return gri_emit_reorder(lowering, "slice", &sweep, input, output);
}

bool gri_slices_forwards(const gri_leaf *leaf)
{
    const gri_walk *walk = leaf->parameters;
    for (int level = 0; level < walk->depth; level++) {
        if (walk->loops[level].stride < 0)
            return false;
    }
    return true;
}

/* The op describes a walk over its row-major input, which gives the cut of each axis. */
gr_status gri_lower_slice(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_walk *walk = leaf->parameters;
    const gr_tensor *input = &leaf->inputs[0]->tensor;
    cut cuts[GR_MAX_RANK] = {{0}};
    for (int axis = 0; axis < input->rank; axis++) {
        int64_t stride = gri_stride(input, axis);
        int64_t to_next = gri_walk_distance(walk, gri_stride(&leaf->outputs[0]->tensor, axis));
        cuts[axis] =
            (cut){(size_t)(walk->index / stride % input->shape[axis]), (size_t)(to_next / stride)};
    }
    return emit_slice(lowering, leaf->inputs[0], cuts, leaf->outputs[0]);
}

gr_status gri_lower_split(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_along_axis *along = leaf->parameters;
    cut cuts[GR_MAX_RANK];
    for (size_t axis = 0; axis < GR_MAX_RANK; axis++)
        cuts[axis] = (cut){0, 1};
    for (size_t i = 0; i < leaf->output_count; i++) {
        GRI_TRY(emit_slice(lowering, leaf->inputs[0], cuts, leaf->outputs[i]));
        cuts[along->axis].start += (size_t)leaf->outputs[i]->tensor.shape[along->axis];
    }
    return GR_OK;
}
