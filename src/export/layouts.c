#include "export/layouts.h"

#include "export/convolution.h"

#include <string.h>

int gri_axis_stored_at(const gr_tensor *tensor, int layout, int position)
{
    if (!(layout & GRI_AXIS_1_LAST) || position == 0)
        return position;
    return position == tensor->rank - 1 ? 1 : position + 1;
}

void gri_strides_in(const gr_tensor *tensor, int layout, int64_t strides[GR_MAX_RANK])
{
    int64_t stride = 1;
    for (int position = tensor->rank; position-- > 0;) {
        int axis = gri_axis_stored_at(tensor, layout, position);
        strides[axis] = stride;
        stride *= tensor->shape[axis];
    }
}

int64_t gri_broadcast_stride(const gri_value *value, int rank, int axis)
{
    int64_t strides[GR_MAX_RANK];
    gri_strides_in(&value->tensor, value->layout, strides);
    axis -= rank - value->tensor.rank;
    return axis < 0 || value->tensor.shape[axis] == 1 ? 0 : strides[axis];
}

/* Drops the axes of extent 1, and merges neighbours that the source has in a row. One is left. */
static gri_gathering simplified(gri_gathering route)
{
    gri_gathering merged = {.extents = {1}, .strides = {1}, .offset = route.offset};
    for (int axis = 0; axis < route.rank; axis++) {
        int64_t extent = route.extents[axis];
        if (extent == 1)
            continue;
        if (merged.rank > 0 && merged.strides[merged.rank - 1] == route.strides[axis] * extent)
            extent *= merged.extents[--merged.rank];
        merged.extents[merged.rank] = extent;
        merged.strides[merged.rank++] = route.strides[axis];
    }
    merged.rank += merged.rank == 0;
    return merged;
}

static bool flips(const gri_value *from, const gri_value *to)
{
    return (from->layout ^ to->layout) & GRI_LESS_128;
}

static bool keeps_order(const gri_value *from, const gri_gathering *merged)
{
    return merged->rank == 1 && merged->strides[0] == 1 &&
           (size_t)merged->extents[0] == gr_tensor_count(&from->tensor);
}

static gr_status gather_now(gri_lowering *lowering, const gri_value *from,
                            const gri_gathering *route, gri_value *to)
{
    gri_value *made;
    GRI_TRY(gri_new_blank(lowering, &to->tensor, &made));
    to->blob = made->blob;
    uint8_t *next = to->tensor.data = made->tensor.data;
    size_t size = gr_type_size(to->tensor.type);
    size_t count = gr_tensor_count(&to->tensor);
    for (size_t i = 0; i < count; i++, next += size) {
        int64_t place = route->offset;
        int64_t rest = (int64_t)i;
        for (int axis = route->rank; axis-- > 0; rest /= route->extents[axis])
            place += rest % route->extents[axis] * route->strides[axis];
        memcpy(next, (const uint8_t *)from->tensor.data + (size_t)place * size, size);
        *next ^= flips(from, to) ? 0x80 : 0;
    }
    return GR_OK;
}

/* The most elements by which a place in the result is ahead of its source. */
static size_t lead_along(const gri_gathering *route)
{
    int64_t lead = -route->offset;
    int64_t dense = 1;
    for (int axis = route->rank; axis-- > 0; dense *= route->extents[axis])
        if (dense > route->strides[axis])
            lead += (route->extents[axis] - 1) * (dense - route->strides[axis]);
    return lead > 0 ? (size_t)lead : 0;
}

/* As many axes as the kernel has loops. */
enum {
    LOOPS = 6
};

gr_status gri_gather(gri_lowering *lowering, const char *kind, gri_value *from, gri_gathering route,
                     gri_value *to)
{
    route = simplified(route);
    if (keeps_order(from, &route) && !flips(from, to))
        return gri_emit_view(lowering, from, to);
    if (gri_is_constant(from))
        return gather_now(lowering, from, &route, to);
    bool on_floats = to->tensor.type == GR_FLOAT32;
    gri_layer layer = gri_start_layer(lowering, kind);
    if (!on_floats && gr_type_size(to->tensor.type) > 1)
        layer.refusal = "its elements are neither float32 nor of 8 bits";
    if (route.rank > LOOPS)
        layer.refusal = "it reorders more than 6 axes";
    int64_t extents[LOOPS];
    int64_t strides[LOOPS];
    for (int loop = 0, axis = route.rank - LOOPS; loop < LOOPS; loop++, axis++) {
        extents[loop] = axis < 0 ? 1 : route.extents[axis];
        strides[loop] = axis < 0 ? 0 : route.strides[axis];
    }
    gri_layer_read(&layer, "input", from);
    gri_layer_write(&layer, "output", to);
    layer.overwrites = 1;
    layer.lead = lead_along(&route) * gr_type_size(to->tensor.type);
    gri_layer_shape(&layer, "gather_shape");
    gri_layer_ints(&layer, "extents", extents, LOOPS);
    gri_layer_ints(&layer, "strides", strides, LOOPS);
    gri_layer_int(&layer, "offset", route.offset);
    if (flips(from, to))
        gri_layer_int(&layer, "flip", INT8_MIN);
    gri_layer_call(&layer,
                   on_floats ? (gri_kernel){"gather_f32", "export/kernels/gather_f32.h"}
                             : (gri_kernel){"gather_s8", "export/kernels/gather_s8.h"},
                   NULL);
    return gri_emit_layer(&layer);
}

/* The result's axis i is the source's order[i], or with NULL its own. */
static gri_gathering route_for(const gri_value *from, const int *order, const gr_tensor *to,
                               int layout)
{
    int64_t strides[GR_MAX_RANK] = {0};
    gri_strides_in(&from->tensor, from->layout, strides);
    gri_gathering route = {to->rank};
    for (int position = 0; position < to->rank; position++) {
        int axis = gri_axis_stored_at(to, layout, position);
        route.extents[position] = to->shape[axis];
        route.strides[position] = strides[order ? order[axis] : axis];
    }
    return route;
}

gr_status gri_store_as(gri_lowering *lowering, gri_value **value, int layout)
{
    gri_value *original = *value;
    gri_value **twin = value;
    while (*twin && (*twin)->layout != layout)
        twin = &(*twin)->twin;
    if (!original || *twin) {
        *value = *twin;
        return GR_OK;
    }
    gri_value *made;
    GRI_TRY(gri_new_value(lowering, &original->tensor, &made));
    made->layout = layout;
    made->producer = original->producer;
    *value = *twin = made;
    gri_gathering route = route_for(original, NULL, &original->tensor, layout);
    return gri_gather(lowering, "layout", original, route, made);
}

static bool flattens_for_a_product(const gri_leaf *leaf)
{
    const gri_value *input = leaf->inputs[0];
    const gri_value *output = leaf->outputs[0];
    return input->layout & GRI_AXIS_1_LAST && output->tensor.rank == 2 &&
           output->tensor.shape[0] == input->tensor.shape[0] && !output->is_output &&
           output->readers == 1 && gri_reorders_weights_for(output);
}

gr_status gri_export_view(gri_lowering *lowering, gri_leaf *leaf)
{
    if (leaf->output_count > 1)
        return gri_refuse_layer(lowering, leaf, "its second output is used");
    gri_value *input = leaf->inputs[0];
    gri_value *output = leaf->outputs[0];
    const gr_tensor *before = &input->tensor;
    const gr_tensor *after = &output->tensor;
    /* With the same batch and channels, only the pixels are regrouped. */
    bool keeps_images = before->rank >= 3 && after->rank >= 3 &&
                        before->shape[0] == after->shape[0] && before->shape[1] == after->shape[1];
    output->layout = keeps_images ? input->layout : input->layout & GRI_LESS_128;
    if (flattens_for_a_product(leaf))
        output->layout = gri_kernel_layout(after, false) | GRI_FLAT_IMAGES;
    GRI_TRY(gri_store_as(lowering, &input,
                         output->layout & GRI_FLAT_IMAGES ? gri_kernel_layout(before, true)
                                                          : output->layout));
    return gri_emit_view(lowering, input, output);
}

/* A model that was made with its channels last has transposes that cost nothing here. */
gr_status gri_export_transpose(gri_lowering *lowering, gri_leaf *leaf)
{
    const int *order = ((const gri_permutation *)leaf->parameters)->order;
    gri_value *input = leaf->inputs[0];
    gri_value *output = leaf->outputs[0];
    output->layout = input->layout & GRI_LESS_128;
    gri_gathering plain = simplified(route_for(input, order, &output->tensor, output->layout));
    if (output->tensor.rank >= 3 && !keeps_order(input, &plain)) {
        gri_gathering other = simplified(route_for(input, order, &output->tensor, GRI_AXIS_1_LAST));
        output->layout |= keeps_order(input, &other) ? GRI_AXIS_1_LAST : 0;
    }
    return gri_gather(lowering, "transpose", input,
                      route_for(input, order, &output->tensor, output->layout), output);
}
