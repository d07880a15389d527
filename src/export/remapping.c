/* The ops that pick positions along each axis: Pad, nearest Resize, Tile and Gather. */
#include "export/ops.h"

#include "nodes/pad.h"
#include "nodes/resize.h"

enum {
    LOOPS = 5, /* as many as the kernel has */
    FILLED = -1,
};

/* The output has the input's layout, and `extents` by the input's axis. */
typedef struct remapping {
    const char *kind;
    int64_t (*source)(const gri_leaf *leaf, int axis, int64_t position); /* or FILLED */
    const int64_t *extents;
    gri_value *filling; /* NULL if no position is FILLED */
} remapping;

/* The kernel's loops are the last LOOPS entries, if those from `first` on are no more. */
typedef struct loops {
    int first;
    int axes[GR_MAX_RANK];
    int64_t extents[GR_MAX_RANK];
    int64_t strides[GR_MAX_RANK];
    int64_t tables[GR_MAX_RANK];
    int64_t table_length;
} loops;

static bool is_unchanged(const gri_leaf *leaf, const remapping *map, int axis)
{
    bool same = map->extents[axis] == leaf->inputs[0]->tensor.shape[axis];
    for (int64_t i = 0; same && i < map->extents[axis]; i++)
        same = map->source(leaf, axis, i) == i;
    return same;
}

static loops find_loops(const gri_leaf *leaf, const remapping *map)
{
    const gri_value *input = leaf->inputs[0];
    int64_t strides[GR_MAX_RANK];
    gri_strides_in(&input->tensor, input->layout, strides);
    loops nest = {GR_MAX_RANK};
    for (int i = 0; i < GR_MAX_RANK; i++) {
        nest.extents[i] = 1;
        nest.tables[i] = -1;
    }
    for (int position = input->tensor.rank; position-- > 0;) {
        int axis = gri_axis_stored_at(&input->tensor, input->layout, position);
        bool changes = !is_unchanged(leaf, map, axis);
        if (!changes && map->extents[axis] == 1)
            continue;
        if (changes || nest.first == GR_MAX_RANK || nest.tables[nest.first] >= 0) {
            nest.axes[--nest.first] = axis;
            nest.strides[nest.first] = strides[axis];
        }
        nest.extents[nest.first] *= map->extents[axis];
        if (changes) {
            nest.tables[nest.first] = nest.table_length;
            nest.table_length += map->extents[axis];
        }
    }
    return nest;
}

/* Gives the most elements by which the output's place is ahead of its source's. */
static int64_t fill_tables(const gri_leaf *leaf, const remapping *map, const loops *nest,
                           int32_t *positions)
{
    int64_t lead = 0;
    int64_t dense = 1;
    for (int loop = GR_MAX_RANK; loop-- > nest->first; dense *= nest->extents[loop]) {
        int64_t most = 0;
        for (int64_t i = 0; i < nest->extents[loop]; i++) {
            int64_t source = nest->tables[loop] < 0 ? i : map->source(leaf, nest->axes[loop], i);
            if (nest->tables[loop] >= 0)
                positions[nest->tables[loop] + i] = (int32_t)source;
            int64_t ahead = i * dense - source * nest->strides[loop];
            most = source != FILLED && ahead > most ? ahead : most;
        }
        lead += most;
    }
    return lead;
}

static gr_status remap(gri_lowering *lowering, const gri_leaf *leaf, remapping map)
{
    gri_value *input = leaf->inputs[0];
    gri_value *output = leaf->outputs[0];
    output->layout = input->layout;
    loops nest = find_loops(leaf, &map);
    int first = GR_MAX_RANK - LOOPS;
    if (nest.table_length == 0)
        return gri_emit_view(lowering, input, output);
    if (nest.first < first)
        return gri_refuse_layer(lowering, leaf, "it changes too many axes");
    GRI_TRY(gri_store_as(lowering, &map.filling, input->layout & GRI_LESS_128));
    gri_layer layer = gri_start_layer(lowering, map.kind);
    gri_layer_read(&layer, "input", input);
    gri_layer_read(&layer, "filling", map.filling);
    gri_layer_write(&layer, "output", output);
    int32_t *positions = gri_layer_table(&layer, "positions", GR_INT32, (size_t)nest.table_length);
    GRI_TRY(layer.status);
    layer.overwrites = 1;
    layer.lead =
        (size_t)fill_tables(leaf, &map, &nest, positions) * gr_type_size(input->tensor.type);
    gri_layer_shape(&layer, "remap_shape");
    gri_layer_ints(&layer, "extents", nest.extents + first, LOOPS);
    gri_layer_ints(&layer, "strides", nest.strides + first, LOOPS);
    gri_layer_ints(&layer, "tables", nest.tables + first, LOOPS);
    gri_layer_call(&layer,
                   gri_has_floats(input) ? GRI_KERNEL_IN("remap_f32", "remap")
                                         : GRI_KERNEL_IN("remap_s8", "remap"),
                   NULL);
    return gri_emit_layer(&layer);
}

static int64_t padded_source(const gri_leaf *leaf, int axis, int64_t position)
{
    const gri_padding *padding = leaf->parameters;
    const gri_pad_axis *own = &padding->axes[axis];
    position -= own->lead;
    if (position >= 0 && position < own->kept)
        return own->first + position;
    if (padding->mode == GRI_PAD_CONSTANT)
        return FILLED;
    return own->first + gri_pad_stand_in(padding->mode, position, own->kept);
}

gr_status gri_export_pad(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gr_tensor *output = &leaf->outputs[0]->tensor;
    bool fills = ((const gri_padding *)leaf->parameters)->mode == GRI_PAD_CONSTANT;
    gri_value *filling = fills ? leaf->inputs[GRI_PAD_VALUE] : NULL;
    if (fills && !filling) {
        GRI_TRY(gri_new_blank(lowering, &(gr_tensor){.type = output->type}, &filling));
        gri_store(&filling->tensor, 0, gri_signed(0));
    }
    return remap(lowering, leaf, (remapping){"pad", padded_source, output->shape, filling});
}

static int64_t nearest_source(const gri_leaf *leaf, int axis, int64_t position)
{
    double weight;
    return (int64_t)gri_resize_taps(leaf->parameters, axis, position, &weight).first;
}

gr_status gri_export_resize(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_resize *resize = leaf->parameters;
    if (resize->interpolation != GRI_NEAREST || resize->coordinates == GRI_CROP_AND_RESIZE)
        return gri_refuse_layer(lowering, leaf, "it crops, or its mode is not nearest");
    return remap(lowering, leaf,
                 (remapping){"resize", nearest_source, leaf->outputs[0]->tensor.shape});
}

static int64_t tiled_source(const gri_leaf *leaf, int axis, int64_t position)
{
    return position % leaf->inputs[0]->tensor.shape[axis];
}

gr_status gri_export_tile(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    return remap(lowering, leaf, (remapping){"tile", tiled_source, leaf->outputs[0]->tensor.shape});
}

static int64_t indexed_source(const gri_leaf *leaf, int axis, int64_t position)
{
    if (axis != ((const gri_along_axis *)leaf->parameters)->axis)
        return position;
    int64_t index = gri_load(&leaf->inputs[1]->tensor, (size_t)position).integer;
    return index < 0 ? index + leaf->inputs[0]->tensor.shape[axis] : index;
}

gr_status gri_export_gather(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    if (!gri_has_constants_from(leaf, 1))
        return gri_refuse_layer(lowering, leaf, "its indices are not constant");
    int axis = ((const gri_along_axis *)leaf->parameters)->axis;
    gr_tensor picked = leaf->inputs[0]->tensor;
    picked.shape[axis] = (int64_t)gr_tensor_count(&leaf->inputs[1]->tensor);
    for (int64_t i = 0; i < picked.shape[axis]; i++) {
        int64_t source = indexed_source(leaf, axis, i);
        if (source < 0 || source >= leaf->inputs[0]->tensor.shape[axis])
            return gri_refuse_layer(lowering, leaf, "an index is out of range");
    }
    /* The output's axes are then not the input's. */
    if (leaf->inputs[1]->tensor.rank != 1)
        GRI_TRY(gri_store_as(lowering, &leaf->inputs[0], leaf->inputs[0]->layout & GRI_LESS_128));
    return remap(lowering, leaf, (remapping){"gather", indexed_source, picked.shape});
}
