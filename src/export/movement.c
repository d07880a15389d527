/* The ops that move elements at regular steps. Most keep the layout of their input. */
#include "export/ops.h"

#include "nodes/walk.h"

/* Along each of its own axes, the output starts at `starts` in the input and moves by `steps`. */
static gr_status cut(gri_lowering *lowering, const char *kind, gri_value *input,
                     const int64_t *starts, const int64_t *steps, gri_value *output)
{
    int64_t strides[GR_MAX_RANK];
    gri_strides_in(&input->tensor, input->layout, strides);
    output->layout = output->is_output ? GRI_ROW_MAJOR : input->layout;
    gri_gathering route = {output->tensor.rank};
    for (int position = 0; position < route.rank; position++) {
        int axis = gri_axis_stored_at(&output->tensor, output->layout, position);
        route.extents[position] = output->tensor.shape[axis];
        route.strides[position] = steps[axis] * strides[axis];
        route.offset += starts[axis] * strides[axis];
    }
    return gri_gather(lowering, kind, input, route, output);
}

/* The op has a walk over a row-major input, in which the cut of each axis can be seen. */
gr_status gri_export_slice(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_walk *walk = leaf->parameters;
    const gr_tensor *input = &leaf->inputs[0]->tensor;
    int64_t starts[GR_MAX_RANK] = {0};
    int64_t steps[GR_MAX_RANK] = {0};
    for (int axis = 0; axis < input->rank; axis++) {
        int64_t stride = gri_stride(input, axis);
        starts[axis] = walk->index / stride % input->shape[axis];
        steps[axis] = gri_walk_distance(walk, gri_stride(&leaf->outputs[0]->tensor, axis)) / stride;
    }
    return cut(lowering, "slice", leaf->inputs[0], starts, steps, leaf->outputs[0]);
}

gr_status gri_export_split(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    int axis = ((const gri_along_axis *)leaf->parameters)->axis;
    int64_t starts[GR_MAX_RANK] = {0};
    int64_t steps[GR_MAX_RANK];
    for (int i = 0; i < GR_MAX_RANK; i++)
        steps[i] = 1;
    for (size_t port = 0; port < leaf->output_count; port++) {
        gri_value *output = leaf->outputs[port];
        GRI_TRY(cut(lowering, "split", leaf->inputs[0], starts, steps, output));
        starts[axis] += output->tensor.shape[axis];
    }
    return GR_OK;
}

gr_status gri_export_expand(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    gri_value *input = leaf->inputs[0];
    gri_value *output = leaf->outputs[0];
    gri_gathering route = {output->tensor.rank};
    output->layout =
        input->tensor.rank == route.rank ? input->layout : input->layout & GRI_LESS_128;
    for (int position = 0; position < route.rank; position++) {
        int axis = gri_axis_stored_at(&output->tensor, output->layout, position);
        route.extents[position] = output->tensor.shape[axis];
        route.strides[position] = gri_broadcast_stride(input, route.rank, axis);
    }
    return gri_gather(lowering, "expand", input, route, output);
}

gr_status gri_export_shuffle(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    gri_value *input = leaf->inputs[0];
    int64_t groups = ((const gri_channel_shuffle *)leaf->parameters)->groups;
    int64_t members = input->tensor.shape[1] / groups;
    int64_t run = gri_has_channels_last(input) ? 1 : gri_stride(&input->tensor, 1);
    int64_t block = groups * members * run;
    gri_gathering route = {4,
                           {(int64_t)gr_tensor_count(&input->tensor) / block, members, groups, run},
                           {block, run, members * run, 1}};
    leaf->outputs[0]->layout = input->layout;
    return gri_gather(lowering, "shuffle", input, route, leaf->outputs[0]);
}

/* DepthToSpace and SpaceToDepth, whose walks are over row-major tensors. */
gr_status gri_export_walk(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_walk *walk = leaf->parameters;
    gri_value *input = leaf->inputs[0];
    leaf->outputs[0]->layout = input->layout & GRI_LESS_128;
    GRI_TRY(gri_store_as(lowering, &input, leaf->outputs[0]->layout));
    gri_gathering route = {walk->depth, .offset = walk->index};
    for (int i = 0; i < walk->depth; i++) {
        route.extents[i] = walk->loops[i].extent;
        route.strides[i] = walk->loops[i].stride;
    }
    return gri_gather(lowering, "blocks", input, route, leaf->outputs[0]);
}

/* ---- Concat */

/* The layout of most of the elements that are not constant. */
static int layout_of_most(const gri_leaf *leaf)
{
    size_t counts[2] = {0};
    for (size_t port = 0; port < leaf->input_count; port++)
        if (!gri_is_constant(leaf->inputs[port]))
            counts[gri_has_channels_last(leaf->inputs[port])] +=
                gr_tensor_count(&leaf->inputs[port]->tensor);
    return gri_kernel_layout(&leaf->outputs[0]->tensor,
                             counts[true] > 0 && counts[true] >= counts[false]);
}

static gr_status add_part(gri_layer *layer, const gri_leaf *leaf, size_t port)
{
    int axis = ((const gri_along_axis *)leaf->parameters)->axis;
    const gri_value *output = leaf->outputs[0];
    gri_value *input = leaf->inputs[port];
    int64_t strides[GR_MAX_RANK];
    gri_strides_in(&output->tensor, output->layout, strides);
    int64_t offset = 0;
    for (size_t i = 0; i < port; i++)
        offset += leaf->inputs[i]->tensor.shape[axis] * strides[axis];
    int64_t length = input->tensor.shape[axis] * strides[axis];
    int64_t pitch = output->tensor.shape[axis] * strides[axis];
    int64_t runs = (int64_t)gr_tensor_count(&output->tensor) / pitch;
    if (length == 0)
        return GR_OK;
    GRI_TRY(gri_store_as(layer->lowering, &input, output->layout));
    const char *name = gri_arena_format(layer->lowering->arena, "part_%zu", port);
    const char *arguments = gri_arena_format(layer->lowering->arena, "part_%zu, output", port);
    if (!name || !arguments)
        return GRI_NO_MEMORY(layer->lowering->error);
    if (layer->call_count == 0)
        layer->lead =
            (size_t)(offset + (runs - 1) * (pitch - length)) * gr_type_size(input->tensor.type);
    gri_layer_read(layer, name, input);
    gri_layer_shape(layer, "scatter_shape");
    gri_layer_int(layer, "runs", runs);
    gri_layer_int(layer, "length", length);
    gri_layer_int(layer, "offset", offset);
    gri_layer_int(layer, "pitch", pitch);
    gri_layer_call(layer,
                   gri_has_floats(output) ? GRI_KERNEL_IN("scatter_f32", "scatter")
                                          : GRI_KERNEL_IN("scatter_s8", "scatter"),
                   arguments);
    return GR_OK;
}

/* The largest input goes first, and may lie where the others will be put. */
gr_status gri_export_concat(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    size_t largest = 0;
    for (size_t port = 1; port < leaf->input_count; port++)
        if (gr_tensor_count(&leaf->inputs[port]->tensor) >
            gr_tensor_count(&leaf->inputs[largest]->tensor))
            largest = port;
    leaf->outputs[0]->layout = layout_of_most(leaf);
    gri_layer layer = gri_start_layer(lowering, "concat");
    gri_layer_write(&layer, "output", leaf->outputs[0]);
    layer.overwrites = 1;
    GRI_TRY(add_part(&layer, leaf, largest));
    for (size_t port = 0; port < leaf->input_count; port++)
        if (port != largest)
            GRI_TRY(add_part(&layer, leaf, port));
    return gri_emit_layer(&layer);
}
