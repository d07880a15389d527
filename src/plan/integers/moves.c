/* Ops that only move or pick elements, and so can work on the bytes as well as on the floats. */
#include "nodes/pad.h"
#include "nodes/resize.h"
#include "nodes/walk.h"
#include "plan/integers/pass.h"

static const char *const moving_ops[] = {
    "Concat",   "DepthToSpace",  "Expand",    "Gather", "GatherElements",
    "GatherND", "GlobalMaxPool", "Pad",       "Slice",  "SpaceToDepth",
    "Split",    "Tile",          "Transpose", NULL,
};

/* The maximum of nothing but padding is minus infinity, which no byte stands for. */
static bool every_window_meets_the_input(const gri_window *window)
{
    for (int i = 0; i < GRI_WINDOW_AXES; i++) {
        gri_window_axis axis = window->axes[i];
        if (axis.pad_before > (axis.kernel - 1) * axis.dilation ||
            (axis.output - 1) * axis.stride - axis.pad_before >= axis.input ||
            (axis.pad_before > 0 && axis.dilation > axis.input))
            return false;
    }
    return true;
}

bool gri_only_moves(const gri_leaf *leaf)
{
    if (leaf->op->is_view)
        return leaf->output_count == 1;
    if (gri_leaf_is(leaf, "MaxPool"))
        return leaf->output_count == 1 && every_window_meets_the_input(leaf->parameters);
    if (gri_leaf_is(leaf, "Resize") || gri_leaf_is(leaf, "Upsample")) {
        const gri_resize *resize = leaf->parameters;
        return resize->interpolation == GRI_NEAREST && resize->coordinates != GRI_CROP_AND_RESIZE;
    }
    return gri_leaf_is_among(leaf, moving_ops);
}

static size_t data_port_count(const gri_leaf *leaf)
{
    return gri_leaf_is(leaf, "Concat") ? leaf->input_count : 1;
}

static bool pads_with_a_value(const gri_leaf *leaf)
{
    return gri_leaf_is(leaf, "Pad") &&
           ((const gri_padding *)leaf->parameters)->mode == GRI_PAD_CONSTANT;
}

/* False if only a run knows it. */
static bool read_padding(const gri_leaf *leaf, float *padding)
{
    const gri_value *value = pads_with_a_value(leaf) ? leaf->inputs[GRI_PAD_VALUE] : NULL;
    *padding = value && gri_is_constant(value) ? (float)gri_load_double(&value->tensor, 0) : 0;
    return !value || gri_is_constant(value);
}

/* Lists the same leaf on 8-bit `inputs`, with outputs of its own. */
static gri_leaf *add_twin(gri_integer_pass *pass, const gri_leaf *leaf, gri_value **inputs,
                          int32_t padding)
{
    gr_type type = inputs[0]->tensor.type;
    gri_leaf *twin = gri_absorb(pass, leaf, NULL);
    gri_value **outputs = gri_pass_allocate(pass, NULL, leaf->output_count * sizeof(gri_value *));
    gri_value *values = gri_pass_allocate(pass, NULL, leaf->output_count * sizeof *values);
    if (!twin || !outputs || !values)
        return NULL;
    for (size_t port = 0; port < leaf->output_count; port++) {
        const gr_tensor *shape = &leaf->outputs[port]->tensor;
        values[port] =
            (gri_value){gr_tensor_wrap(NULL, type, shape->shape, shape->rank), .producer = twin};
        outputs[port] = &values[port];
    }
    if (gri_leaf_is(leaf, "Pad")) {
        if (!(inputs[GRI_PAD_VALUE] = gri_new_constant(pass, type, NULL, 0)))
            return NULL;
        gri_store(&inputs[GRI_PAD_VALUE]->tensor, 0, gri_signed(padding));
    }
    if (gri_leaf_is(leaf, "GlobalMaxPool")) {
        twin->op = gri_op_find("MaxPool"); /* which takes bytes, and the same parameters */
        twin->is_rewritten = true;
    }
    twin->inputs = inputs;
    twin->outputs = outputs;
    return gri_list_leaf(pass, twin) ? twin : NULL;
}

static gri_value **copy_inputs(gri_integer_pass *pass, const gri_leaf *leaf)
{
    return gri_pass_allocate(pass, leaf->inputs, leaf->input_count * sizeof(gri_value *));
}

/* ---- Before a QuantizeLinear */

gri_value *gri_supply_moved(gri_integer_pass *pass, gri_value *value, const gri_demand *demand)
{
    const gri_leaf *leaf = value->producer;
    float padding;
    gri_value **inputs =
        read_padding(leaf, &padding) && !isnan(padding) ? copy_inputs(pass, leaf) : NULL;
    if (!inputs)
        return NULL;
    for (size_t port = 0; port < data_port_count(leaf); port++)
        if (!(inputs[port] = gri_supply(pass, inputs[port], demand)))
            return NULL;
    const gri_leaf *twin = add_twin(pass, leaf, inputs, gri_to_grid(demand, padding));
    for (size_t port = 0; twin && port < leaf->output_count; port++)
        if (!gri_remember_supply(pass, leaf->outputs[port], demand, twin->outputs[port]))
            return NULL;
    return twin ? value->integer->supply : NULL;
}

/* ---- After a DequantizeLinear */

/* Finds where the axis of the scales lies in the output, if the op leaves it whole. */
static bool follow_axis(const gri_leaf *leaf, int *axis)
{
    const gr_tensor *input = &leaf->inputs[0]->tensor;
    const gr_tensor *output = &leaf->outputs[0]->tensor;
    for (int place = 0; place < output->rank; place++) {
        bool is_same = gri_leaf_is(leaf, "Transpose")
                           ? ((const gri_permutation *)leaf->parameters)->order[place] == *axis
                           : leaf->op->is_view && output->shape[place] == input->shape[*axis] &&
                                 gri_stride(output, place) == gri_stride(input, *axis);
        if (is_same) {
            *axis = place;
            return true;
        }
    }
    return false;
}

static bool find_common_grid(const gri_leaf *leaf, gri_dequantized *common)
{
    const gri_dequantized *first = gri_bytes_of(leaf->inputs[0]);
    if (!first)
        return false;
    for (size_t port = 1; port < data_port_count(leaf); port++) {
        const gri_dequantized *other = gri_bytes_of(leaf->inputs[port]);
        if (!other || !gri_same_grid(&other->grid, &first->grid))
            return false;
    }
    *common = *first;
    return common->grid.axis == GRI_PER_TENSOR || follow_axis(leaf, &common->grid.axis);
}

/* Has a copy of the DequantizeLinear make `reals` from the bytes that were moved. */
static bool dequantize_into(gri_integer_pass *pass, const gri_dequantized *moved, gri_value *reals)
{
    const gri_leaf *original = moved->leaf;
    gri_value *inputs[] = {moved->integers, original->inputs[1], original->inputs[2]};
    gri_quantization parameters = {moved->grid.axis == GRI_PER_TENSOR ? 0 : moved->grid.axis};
    gri_recipe recipe = {original->op, inputs, 3, &parameters, GR_FLOAT32, &reals->tensor};
    const gri_value *made = gri_add_leaf(pass, original, &recipe);
    if (!made || !gri_facts_of(pass, reals))
        return false;
    reals->producer = made->producer;
    reals->producer->outputs[0] = reals;
    reals->producer->flops = (double)gr_tensor_count(&reals->tensor);
    reals->integer->dequantized = *moved;
    return true;
}

bool gri_move_before_dequantizing(gri_integer_pass *pass, const gri_leaf *leaf)
{
    gri_dequantized moved;
    float padding;
    if (!find_common_grid(leaf, &moved) || !read_padding(leaf, &padding))
        return false;
    gri_demand own = {moved.grid, gri_full_range(moved.grid.type, GR_ROUND_ONNX)};
    int32_t byte = gri_to_grid(&own, padding);
    gri_value **inputs =
        gri_from_grid(&moved.grid, byte) == padding ? copy_inputs(pass, leaf) : NULL;
    if (!inputs)
        return false;
    for (size_t port = 0; port < data_port_count(leaf); port++)
        inputs[port] = inputs[port]->integer->dequantized.integers;
    const gri_leaf *twin = add_twin(pass, leaf, inputs, byte);
    for (size_t port = 0; twin && port < leaf->output_count; port++) {
        moved.integers = twin->outputs[port];
        if (!dequantize_into(pass, &moved, leaf->outputs[port]))
            return false;
    }
    return twin != NULL;
}
