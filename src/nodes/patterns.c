/* Ops that lay elements out in a regular pattern: Expand, Tile, Trilu and OneHot. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/parameters.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

/* ---- Expand and Tile. Expanding is tiling the axes of extent 1. */

static gr_status read_counts(const gri_call *call, gri_int_list *counts)
{
    GRI_TRY(gri_read_list(call, 1, counts));
    for (int i = 0; i < counts->count; i++)
        if (counts->values[i] < 0)
            return GRI_BAD_INPUT(call, 1, "holds the negative value %" PRId64, counts->values[i]);
    return gri_check_output_rank(call, counts->count);
}

static gr_status infer_expand(gri_call *call)
{
    gri_int_list extents;
    GRI_TRY(read_counts(call, &extents));
    gr_tensor output = *call->inputs[0];
    gr_tensor wanted = gr_tensor_wrap(NULL, output.type, extents.values, extents.count);
    if (!gri_broadcast(&output, &wanted))
        return GRI_BAD_INPUT(call, 0, "must broadcast with the shape %s",
                             gri_shape_text(&wanted).text);
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status infer_tile(gri_call *call)
{
    gr_tensor output = *call->inputs[0];
    gri_int_list repeats;
    GRI_TRY(gri_require_vector(call, 1, output.rank));
    GRI_TRY(read_counts(call, &repeats));
    for (int axis = 0; axis < output.rank; axis++)
        GRI_TRY(gri_multiply_extents(call, output.shape[axis], repeats.values[axis],
                                     &output.shape[axis]));
    gri_set_output(call, 0, &output);
    return GR_OK;
}

typedef struct tiling {
    const gr_tensor *output;
    const char *next; /* the input is read once, in order */
    size_t size;
    int last;                    /* the innermost axis that repeats */
    size_t extents[GR_MAX_RANK]; /* the input's, by the output's axis */
    size_t strides[GR_MAX_RANK]; /* the output's */
} tiling;

static void tile_from(tiling *tiles, int axis, size_t to)
{
    size_t stride = tiles->strides[axis];
    size_t length = tiles->extents[axis] * stride;
    if (axis == tiles->last) {
        gri_copy_bytes((char *)tiles->output->data + to * tiles->size, tiles->next,
                       length * tiles->size);
        tiles->next += length * tiles->size;
    } else {
        for (size_t i = 0; i < tiles->extents[axis]; i++)
            tile_from(tiles, axis + 1, to + i * stride);
    }
    gri_repeat_run(tiles->output, to, length, (size_t)tiles->output->shape[axis] * stride);
}

static gr_status compute_tiles(const gri_call *call)
{
    const gr_tensor *input = call->inputs[0];
    const gr_tensor *output = call->outputs[0];
    tiling tiles = {output, input->data, gr_type_size(output->type), .last = -1};
    for (int axis = 0; axis < output->rank; axis++) {
        int own = axis - (output->rank - input->rank);
        tiles.extents[axis] = own < 0 ? 1 : (size_t)input->shape[own];
        tiles.strides[axis] = (size_t)gri_stride(output, axis);
        if (tiles.extents[axis] != (size_t)output->shape[axis])
            tiles.last = axis;
    }
    if (tiles.last < 0)
        gri_copy_run(output, 0, input, 0, gr_tensor_count(output));
    else
        tile_from(&tiles, 0, 0);
    return GR_OK;
}

/* ---- Trilu, whose parameter is `upper`. */

static gr_status infer_trilu(gri_call *call)
{
    GRI_TRY(gri_require_rank(call, 0, 2, GR_MAX_RANK));
    GRI_TRY(gri_require_scalar(call, 1));
    GRI_TRY(gri_flag_attribute(call, "upper", true, call->parameters));
    return gri_infer_like_input(call);
}

static int64_t clamp(int64_t value, int64_t lowest, int64_t highest)
{
    if (value < lowest)
        return lowest;
    return value > highest ? highest : value;
}

static gr_status compute_trilu(const gri_call *call)
{
    bool upper = *(const bool *)call->parameters;
    const gr_tensor *output = call->outputs[0];
    int64_t rows = output->shape[output->rank - 2];
    int64_t columns = output->shape[output->rank - 1];
    int64_t diagonal = call->inputs[1] ? gri_load(call->inputs[1], 0).integer : 0;
    diagonal = clamp(diagonal, -rows, columns);
    memset(output->data, 0, gr_tensor_bytes(output));
    int64_t all_rows = (int64_t)gri_extent_product(output, 0, output->rank - 1);
    for (int64_t row = 0; row < all_rows; row++) {
        int64_t edge = clamp(row % rows + diagonal + !upper, 0, columns);
        size_t first = (size_t)(row * columns + (upper ? edge : 0));
        gri_copy_run(output, first, call->inputs[0], first,
                     (size_t)(upper ? columns - edge : edge));
    }
    return GR_OK;
}

/* ---- OneHot */

enum {
    INDICES,
    DEPTH,
    VALUES,
};

/* As a cast to int64, except that a large unsigned value stays large. */
static int64_t load_whole(const gr_tensor *tensor, size_t index)
{
    gri_number value = gri_load(tensor, index);
    if (value.domain == GRI_UNSIGNED && value.bits > INT64_MAX)
        return INT64_MAX;
    return value.domain == GRI_REAL ? gri_convert(value, GR_INT64).integer : value.integer;
}

static gr_status infer_one_hot(gri_call *call)
{
    gri_along_axis *parameters = call->parameters;
    const gr_tensor *indices = call->inputs[INDICES];
    GRI_TRY(gri_require_scalar(call, DEPTH));
    GRI_TRY(gri_require_vector(call, VALUES, 2));
    gr_tensor output = {.type = call->inputs[VALUES]->type, .rank = indices->rank + 1};
    GRI_TRY(gri_check_output_rank(call, output.rank));
    int64_t place = gri_int_attribute(call, "axis", -1);
    if (place < -output.rank || place >= output.rank)
        return GRI_BAD_ATTRIBUTE(call, "axis", "is %" PRId64 ", but the output's rank is %d", place,
                                 output.rank);
    int64_t depth = load_whole(call->inputs[DEPTH], 0);
    if (depth < 0)
        return GRI_BAD_INPUT(call, DEPTH, "holds the negative value %" PRId64, depth);
    parameters->axis = (int)(place < 0 ? place + output.rank : place);
    for (int axis = 0, own = 0; axis < output.rank; axis++)
        output.shape[axis] = axis == parameters->axis ? depth : indices->shape[own++];
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_one_hot(const gri_call *call)
{
    const gri_along_axis *parameters = call->parameters;
    const gr_tensor *output = call->outputs[0];
    int64_t depth = output->shape[parameters->axis];
    int64_t stride = gri_stride(output, parameters->axis);
    int64_t count = (int64_t)gr_tensor_count(call->inputs[INDICES]);
    gri_fill_run(output, 0, call->inputs[VALUES]->data, gr_tensor_count(output));
    for (int64_t i = 0; i < count; i++) {
        int64_t hot = load_whole(call->inputs[INDICES], (size_t)i);
        if (hot < 0)
            hot += depth;
        if (hot >= 0 && hot < depth)
            gri_copy_run(output, (size_t)((i / stride * depth + hot) * stride + i % stride),
                         call->inputs[VALUES], 1, 1);
    }
    return GR_OK;
}

const gri_op gri_pattern_ops[] = {
    {
        "Expand",
        GRI_INPUTS({"input", GRI_ALL_TYPES},
                   {"shape", GRI_TYPE(GR_INT64), GRI_REQUIRED, GRI_DECIDES_SHAPE}),
        .infer = infer_expand,
        .compute = compute_tiles,
        .flops = gri_no_flops,
    },
    {
        "Tile",
        GRI_INPUTS({"input", GRI_ALL_TYPES},
                   {"repeats", GRI_TYPE(GR_INT64), GRI_REQUIRED, GRI_DECIDES_SHAPE}),
        .infer = infer_tile,
        .compute = compute_tiles,
        .flops = gri_no_flops,
    },
    {
        "Trilu",
        GRI_INPUTS({"input", GRI_ALL_TYPES}, {"k", GRI_TYPE(GR_INT64), GRI_OPTIONAL}),
        GRI_ATTRIBUTES({"upper", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(bool),
        .infer = infer_trilu,
        .compute = compute_trilu,
        .flops = gri_no_flops,
    },
    {
        "OneHot",
        GRI_INPUTS({"indices", GRI_NUMBER_TYPES},
                   {"depth", GRI_NUMBER_TYPES, GRI_REQUIRED, GRI_DECIDES_SHAPE},
                   {"values", GRI_ALL_TYPES}),
        GRI_ATTRIBUTES({"axis", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_along_axis),
        .infer = infer_one_hot,
        .compute = compute_one_hot,
        .flops = gri_no_flops,
    },
    {NULL},
};
