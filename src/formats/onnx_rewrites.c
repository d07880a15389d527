#include "formats/onnx_rewrites.h"

#include <string.h>

static gri_onnx_value flatten(gri_onnx_draft *draft, gri_onnx_value data, int64_t axis)
{
    return gri_with_int(GRI_DRAFT_OP(draft, "Flatten", data), "axis", axis);
}

static gri_onnx_value as_vector(gri_onnx_draft *draft, gri_onnx_value data)
{
    return GRI_DRAFT_OP(draft, "Reshape", data, gri_draft_ints(draft, GR_INTS(-1)));
}

static gri_onnx_value join(gri_onnx_draft *draft, gri_onnx_value first, gri_onnx_value second)
{
    return gri_with_int(GRI_DRAFT_OP(draft, "Concat", first, second), "axis", 0);
}

/* How many axes are in [start, end), as a list of one. */
static gri_onnx_value count_axes(gri_onnx_draft *draft, gri_onnx_value data, int64_t start,
                                 int64_t end)
{
    return GRI_DRAFT_OP(draft, "Shape", gri_draft_extents(draft, data, start, end));
}

/* Appends extents of 1 until there are at least `rank` axes. */
static gri_onnx_value raise_rank(gri_onnx_draft *draft, gri_onnx_value data, gri_onnx_value rank)
{
    _Static_assert(GR_MAX_RANK == 8, "a 1 for each axis");
    gri_onnx_value ones = gri_draft_ints(draft, GR_INTS(1, 1, 1, 1, 1, 1, 1, 1));
    gri_onnx_value shape = GRI_DRAFT_OP(draft, "Shape", data);
    gri_onnx_value own_rank = GRI_DRAFT_OP(draft, "Shape", shape);
    gri_onnx_value added = GRI_DRAFT_OP(draft, "Slice", ones, own_rank, rank);
    return gri_draft_reshape(draft, data, join(draft, shape, added));
}

/* ---- Broadcasting */

/* The second input's axes lined up with the first's from `axis` on, where now the last ones do. */
static void align_at(gri_onnx_draft *draft, int64_t axis)
{
    gri_onnx_value *inputs = draft->inputs.items;
    inputs[1] = raise_rank(draft, inputs[1], count_axes(draft, inputs[0], axis, GR_MAX_RANK));
}

gr_status gri_rewrite_broadcast(gri_onnx_draft *draft)
{
    int64_t broadcast = 0;
    int64_t axis = INT64_MAX;
    GRI_TRY(gri_draft_take_int(draft, "broadcast", &broadcast));
    GRI_TRY(gri_draft_take_int(draft, "axis", &axis));
    if (broadcast && axis != INT64_MAX)
        align_at(draft, axis);
    return GR_OK;
}

/* PRelu had a slope for each channel. */
gr_status gri_rewrite_slope(gri_onnx_draft *draft)
{
    align_at(draft, 1);
    return GR_OK;
}

/* ---- Normalization */

/* Runs the op on its input flattened to a matrix at `axis`, and gives the result the old shape. */
static void run_on_matrix(gri_onnx_draft *draft, int64_t axis)
{
    gri_onnx_value input = draft->inputs.items[0];
    draft->inputs.items[0] = flatten(draft, input, axis);
    gri_onnx_value shape = GRI_DRAFT_OP(draft, "Shape", input);
    gri_draft_set_output(draft, 0, gri_draft_reshape(draft, gri_draft_output(draft, 0), shape));
}

/* The op took all the axes from `axis` on as one. */
gr_status gri_rewrite_softmax(gri_onnx_draft *draft)
{
    int64_t axis = 1;
    GRI_TRY(gri_draft_take_int(draft, "axis", &axis));
    if (axis != -1)
        run_on_matrix(draft, axis);
    return GR_OK;
}

/* With spatial = 0, every element of a sample has its own statistics, as a channel would. */
gr_status gri_rewrite_spatial(gri_onnx_draft *draft)
{
    int64_t spatial = 1;
    GRI_TRY(gri_draft_take_int(draft, "spatial", &spatial));
    if (spatial)
        return GR_OK;
    run_on_matrix(draft, 1);
    for (size_t port = 1; port <= 4; port++)
        draft->inputs.items[port] = as_vector(draft, draft->inputs.items[port]);
    return GR_OK;
}

/* The scale and the bias were by group, and are now by channel. */
gr_status gri_rewrite_group_weights(gri_onnx_draft *draft)
{
    gri_onnx_value *inputs = draft->inputs.items;
    gri_onnx_value channels = gri_draft_extents(draft, inputs[0], 1, 2);
    gri_onnx_value groups = GRI_DRAFT_OP(draft, "Shape", inputs[1]);
    gri_onnx_value group_size = GRI_DRAFT_OP(draft, "Div", channels, groups);
    for (size_t port = 1; port <= 2; port++) {
        gri_onnx_value column = flatten(draft, inputs[port], 1);
        inputs[port] = as_vector(draft, GRI_DRAFT_OP(draft, "Expand", column, group_size));
    }
    return GR_OK;
}

/* ---- OneHot and Dropout */

/* A negative index chose no class, where now it counts from the end. */
gr_status gri_rewrite_negative_classes(gri_onnx_draft *draft)
{
    static const int64_t zero = 0;
    static const int64_t beyond = INT64_MAX;
    gri_onnx_value *inputs = draft->inputs.items;
    gri_onnx_value indices = gri_with_int(GRI_DRAFT_OP(draft, "Cast", inputs[0]), "to", GR_INT64);
    gri_onnx_value first = gri_draft_constant(draft, gr_tensor_wrap(&zero, GR_INT64, NULL, 0));
    gri_onnx_value none = gri_draft_constant(draft, gr_tensor_wrap(&beyond, GR_INT64, NULL, 0));
    gri_onnx_value is_negative = GRI_DRAFT_OP(draft, "Less", indices, first);
    inputs[0] = GRI_DRAFT_OP(draft, "Where", is_negative, none, indices);
    return GR_OK;
}

/* The mask had the type of the data. */
gr_status gri_rewrite_mask(gri_onnx_draft *draft)
{
    if (draft->message->n_outputs > 1 && *draft->message->outputs[1])
        gri_draft_set_output(
            draft, 1,
            GRI_DRAFT_OP(draft, "CastLike", gri_draft_output(draft, 1), draft->inputs.items[0]));
    return GR_OK;
}

/* ---- Resizing */

/* The first Upsample was for images alone. */
gr_status gri_rewrite_image_scales(gri_onnx_draft *draft)
{
    float scales[] = {1, 1, 0, 0};
    GRI_TRY(gri_draft_take_float(draft, "height_scale", &scales[2]));
    GRI_TRY(gri_draft_take_float(draft, "width_scale", &scales[3]));
    if (scales[2] != 0 || scales[3] != 0)
        gri_draft_set_input(
            draft, 1, gri_draft_constant(draft, gr_tensor_wrap(scales, GR_FLOAT32, GR_INTS(4))));
    return GR_OK;
}

static void set_corner_sampling(gr_node *resize, const char *nearest_mode)
{
    gr_set_string(resize, "coordinate_transformation_mode", "asymmetric");
    gr_set_string(resize, "nearest_mode", nearest_mode);
}

static gr_status become_resize(gri_onnx_draft *draft, const char **mode)
{
    *mode = "nearest";
    GRI_TRY(gri_draft_take_string(draft, "mode", mode));
    if (draft->inputs.count > 2)
        return GRI_FAIL(draft->import->error, GR_INVALID, "it has %zu inputs, but takes 2",
                        draft->inputs.count);
    draft->node->op = "Resize";
    gr_set_string(draft->node, "mode", strcmp(*mode, "bilinear") == 0 ? "linear" : *mode);
    set_corner_sampling(draft->node, "floor");
    gri_draft_set_input(draft, 2, draft->inputs.items[1]);
    gri_draft_set_input(draft, 1, (gri_onnx_value){0});
    return gri_graph_status(draft->node->graph, draft->import->error);
}

gr_status gri_rewrite_upsample(gri_onnx_draft *draft)
{
    const char *mode;
    return become_resize(draft, &mode);
}

static bool may_shrink(const gr_tensor *scales)
{
    if (!scales || scales->type != GR_FLOAT32)
        return true;
    for (size_t axis = 0; axis < gri_min(gr_tensor_count(scales), GR_MAX_RANK); axis++)
        if (((const float *)scales->data)[axis] < 1)
            return true;
    return false;
}

/* The nearest element was found by rounding down on an axis that grows, but up on one that shrinks.
 * A Resize has one way for all its axes, so a second one does the shrinking. */
gr_status gri_rewrite_first_resize(gri_onnx_draft *draft)
{
    static const float unit = 1;
    const char *mode;
    GRI_TRY(become_resize(draft, &mode));
    if (strcmp(mode, "nearest") != 0 || !may_shrink(gri_draft_constant_input(draft, 2)))
        return GR_OK;
    gri_onnx_value *inputs = draft->inputs.items;
    gri_onnx_value one = gri_draft_constant(draft, gr_tensor_wrap(&unit, GR_FLOAT32, NULL, 0));
    gri_onnx_value shrinking = GRI_DRAFT_OP(draft, "Min", inputs[2], one);
    inputs[0] = GRI_DRAFT_OP(draft, "Resize", inputs[0], inputs[1], shrinking);
    set_corner_sampling(gri_node_of(inputs[0]), "ceil");
    inputs[2] = GRI_DRAFT_OP(draft, "Max", inputs[2], one);
    return GR_OK;
}

/* The coordinates of tf_half_pixel_for_nn are those of half_pixel plus a half, which another way of
 * rounding makes up for. */
gr_status gri_rewrite_pixel_centres(gri_onnx_draft *draft)
{
    const char *coordinates = "half_pixel";
    const char *mode = "nearest";
    const char *rounding = "round_prefer_floor";
    GRI_TRY(gri_draft_take_string(draft, "coordinate_transformation_mode", &coordinates));
    GRI_TRY(gri_draft_take_string(draft, "mode", &mode));
    GRI_TRY(gri_draft_take_string(draft, "nearest_mode", &rounding));
    if (strcmp(coordinates, "tf_half_pixel_for_nn") == 0) {
        bool is_floor = strcmp(rounding, "floor") == 0;
        if (strcmp(mode, "nearest") != 0 ||
            (!is_floor && strcmp(rounding, "round_prefer_floor") != 0))
            return GRI_FAIL(draft->import->error, GR_UNSUPPORTED,
                            "tf_half_pixel_for_nn is supported in the mode nearest with floor or "
                            "round_prefer_floor, not in '%.50s' with '%.50s'",
                            mode, rounding);
        coordinates = "half_pixel";
        rounding = is_floor ? "round_prefer_ceil" : "ceil";
    }
    gr_set_string(draft->node, "coordinate_transformation_mode", coordinates);
    gr_set_string(draft->node, "mode", mode);
    gr_set_string(draft->node, "nearest_mode", rounding);
    return GR_OK;
}

/* ---- Newer opsets */

/* A vector becomes a row. */
static gri_onnx_value swap_last_axes(gri_onnx_draft *draft, gri_onnx_value data)
{
    gri_onnx_value matrices = raise_rank(draft, data, gri_draft_ints(draft, GR_INTS(2)));
    gri_onnx_value swapped = GRI_DRAFT_OP(draft, "Einsum", matrices);
    gr_set_string(gri_node_of(swapped), "equation", "...ij->...ji");
    return swapped;
}

/* A may have any rank, and each vector along its last axis is a row of the product. */
gr_status gri_rewrite_gemm(gri_onnx_draft *draft)
{
    int64_t swaps = 0;
    float beta = 1;
    GRI_TRY(gri_draft_take_int(draft, "transA", &swaps));
    GRI_TRY(gri_draft_take_float(draft, "beta", &beta));
    int64_t transposes_b = 0;
    GRI_TRY(gri_draft_take_int(draft, "transB", &transposes_b));
    gr_set_float(draft->node, "beta", beta);
    gr_set_int(draft->node, "transB", transposes_b);

    gri_onnx_value *inputs = draft->inputs.items;
    gri_onnx_value rows = swaps ? swap_last_axes(draft, inputs[0]) : inputs[0];
    gri_onnx_value leading =
        GRI_DRAFT_OP(draft, "Slice", GRI_DRAFT_OP(draft, "Shape", rows),
                     gri_draft_ints(draft, GR_INTS(0)), count_axes(draft, inputs[0], 0, -1));
    int column_axis = transposes_b ? 0 : 1;
    gri_onnx_value shape =
        join(draft, leading, gri_draft_extents(draft, inputs[1], column_axis, column_axis + 1));
    inputs[0] = flatten(draft, rows, -1);
    gri_draft_set_output(draft, 0, gri_draft_reshape(draft, gri_draft_output(draft, 0), shape));

    if (!gri_draft_has_input(draft, 2))
        return GR_OK;
    const gr_tensor *bias = gri_draft_constant_input(draft, 2);
    if (beta == 0)
        inputs[2] = (gri_onnx_value){0};
    else if (!bias || bias->rank > 1)
        inputs[2] = flatten(draft, GRI_DRAFT_OP(draft, "Expand", inputs[2], shape), -1);
    return GR_OK;
}

/* SpaceToDepth orders its channels by place in the block, then by old channel. CRD is the reverse.
 */
gr_status gri_rewrite_block_order(gri_onnx_draft *draft)
{
    const char *mode = "DCR";
    GRI_TRY(gri_draft_take_string(draft, "mode", &mode));
    if (strcmp(mode, "DCR") == 0)
        return GR_OK;
    if (strcmp(mode, "CRD") != 0)
        return GRI_FAIL(draft->import->error, GR_INVALID,
                        "attribute 'mode' must be DCR or CRD, not '%.50s'", mode);
    int64_t side = 0;
    GRI_TRY(gri_draft_take_int(draft, "blocksize", &side));
    gr_set_int(draft->node, "blocksize", side);
    gri_onnx_value result = gri_draft_output(draft, 0);
    gri_onnx_value parts = GRI_DRAFT_OP(draft, "Concat", gri_draft_extents(draft, result, 0, 1),
                                        gri_draft_ints(draft, GR_INTS(side, side)),
                                        gri_draft_extents(draft, draft->inputs.items[0], 1, 2),
                                        gri_draft_extents(draft, result, 2, 4));
    gri_onnx_value split = gri_draft_reshape(draft, result, gri_with_int(parts, "axis", 0));
    gri_onnx_value reordered = GRI_DRAFT_OP(draft, "Transpose", split);
    gr_set_ints(gri_node_of(reordered), "perm", GR_INTS(0, 3, 1, 2, 4, 5));
    gri_onnx_value shape = GRI_DRAFT_OP(draft, "Shape", result);
    gri_draft_set_output(draft, 0, gri_draft_reshape(draft, reordered, shape));
    return GR_OK;
}
