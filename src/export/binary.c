/* Functions of two tensors. Each input is read in the order in which it is stored. */
#include "export/ops.h"

#include <stdio.h>

enum {
    LOOPS = 5, /* as many as the kernels have */
    BOTH = 3,  /* a bit for each input */
};

static const struct function {
    const char *kind;
    const char *word;
} functions[] = {
    [GRI_INTEGER_ADD] = {"add", "PAIR_SUM"},
    [GRI_INTEGER_SUBTRACT] = {"sub", "PAIR_DIFFERENCE"},
    [GRI_INTEGER_MULTIPLY] = {"mul", "PAIR_PRODUCT"},
    [GRI_INTEGER_MAXIMUM] = {"max", "PAIR_MAXIMUM"},
    [GRI_INTEGER_MINIMUM] = {"min", "PAIR_MINIMUM"},
    [GRI_EXPORT_DIVIDE] = {"div", "PAIR_QUOTIENT"},
    [GRI_EXPORT_LEAK] = {"prelu", "PAIR_LEAK"},
};

/* The loops are the last LOOPS entries, if those from `first` on are no more. */
typedef struct pairing {
    int first;
    int64_t extents[GR_MAX_RANK];
    int64_t strides[2][GR_MAX_RANK];
    unsigned in_step; /* a bit for each input whose elements come in the output's order */
} pairing;

static pairing pair(const gri_value *const inputs[2], const gri_value *output)
{
    const gr_tensor *shape = &output->tensor;
    pairing pairs = {GR_MAX_RANK, .in_step = BOTH};
    for (int i = 0; i < GR_MAX_RANK; i++)
        pairs.extents[i] = 1;
    int64_t dense = 1;
    for (int position = shape->rank; position-- > 0;) {
        int axis = gri_axis_stored_at(shape, output->layout, position);
        if (shape->shape[axis] == 1)
            continue;
        int64_t strides[2];
        bool merges = pairs.first < GR_MAX_RANK;
        for (unsigned i = 0; i < 2; i++) {
            strides[i] = gri_broadcast_stride(inputs[i], shape->rank, axis);
            merges =
                merges && strides[i] == pairs.strides[i][pairs.first] * pairs.extents[pairs.first];
            pairs.in_step &= strides[i] == dense ? BOTH : ~(1U << i);
        }
        pairs.first -= !merges;
        for (int i = 0; !merges && i < 2; i++)
            pairs.strides[i][pairs.first] = strides[i];
        pairs.extents[pairs.first] *= shape->shape[axis];
        dense *= shape->shape[axis];
    }
    return pairs;
}

unsigned gri_describe_pairs(gri_layer *layer, const gri_value *a, const gri_value *b,
                            const gri_value *output)
{
    pairing pairs = pair((const gri_value *[]){a, b}, output);
    int first = GR_MAX_RANK - LOOPS;
    if (pairs.first < first)
        layer->refusal = "it broadcasts along more than 5 separate axes";
    gri_layer_ints(layer, "pairs.extents", pairs.extents + first, LOOPS);
    gri_layer_ints(layer, "pairs.a_strides", pairs.strides[0] + first, LOOPS);
    gri_layer_ints(layer, "pairs.b_strides", pairs.strides[1] + first, LOOPS);
    return pairs.in_step;
}

/* Sets the output's layout, and adds the arguments. */
static gr_status start_binary(gri_layer *layer, gri_value *inputs[2], gri_value *output)
{
    bool channels_last = false;
    for (int i = 0; i < 2; i++)
        channels_last |=
            gri_has_channels_last(inputs[i]) && inputs[i]->tensor.rank == output->tensor.rank;
    output->layout = gri_kernel_layout(&output->tensor, channels_last);
    for (int i = 0; i < 2; i++) {
        const gr_tensor *tensor = &inputs[i]->tensor;
        /* Where a constant is stored, or a layer changes the sign, the order comes free. */
        bool is_free = gri_is_constant(inputs[i]) ||
                       (tensor->type == GR_UINT8 && !(inputs[i]->layout & GRI_LESS_128));
        if (is_free)
            GRI_TRY(gri_store_as(
                layer->lowering, &inputs[i],
                gri_kernel_layout(tensor, channels_last && tensor->rank == output->tensor.rank)));
        gri_layer_read(layer, i == 0 ? "a" : "b", inputs[i]);
    }
    gri_layer_write(layer, "output", output);
    layer->overwrites = pair((const gri_value *[]){inputs[0], inputs[1]}, output).in_step;
    return GR_OK;
}

gr_status gri_emit_binary_layer(gri_lowering *lowering, int function, gri_value *a, gri_value *b,
                                gri_value *output)
{
    gri_layer layer = gri_start_layer(lowering, functions[function].kind);
    gri_value *inputs[] = {a, b};
    GRI_TRY(start_binary(&layer, inputs, output));
    layer.multiplies = function == GRI_INTEGER_MULTIPLY ? gr_tensor_count(&output->tensor) : 0;
    gri_layer_shape(&layer, "binary_shape");
    gri_layer_word(&layer, "function", functions[function].word);
    gri_describe_pairs(&layer, inputs[0], inputs[1], output);
    gri_layer_call(
        &layer, gri_has_floats(output) ? GRI_KERNEL("binary_f32") : GRI_KERNEL("extreme_s8"), NULL);
    return gri_emit_layer(&layer);
}

/* Sum, Max and Min have any number of inputs. */
gr_status gri_export_binary(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    gri_value *so_far = leaf->inputs[0];
    gri_value *output = leaf->outputs[0];
    if (leaf->input_count == 1) {
        output->layout = so_far->layout;
        return gri_emit_view(lowering, so_far, output);
    }
    for (size_t port = 1; port < leaf->input_count; port++) {
        gri_value *next = output;
        if (port + 1 < leaf->input_count)
            GRI_TRY(gri_new_value(lowering, &output->tensor, &next));
        GRI_TRY(gri_emit_binary_layer(lowering, variant, so_far, leaf->inputs[port], next));
        so_far = next;
    }
    return GR_OK;
}

void gri_describe_scales(gri_layer *layer, const char *field, const gri_multiplier *multipliers,
                         int count, gr_rounding rounding)
{
    int64_t parts[6];
    for (int i = 0; i < count; i++) {
        parts[i] = multipliers[i].mantissa;
        parts[count + i] = multipliers[i].exponent;
        gri_text element;
        snprintf(element.text, sizeof element.text, "%s[%d]", field, i);
        if (rounding == GR_ROUND_ONNX)
            gri_layer_float(layer, element.text, multipliers[i].real);
    }
    if (rounding == GR_ROUND_FIXED)
        gri_layer_ints(layer, field, parts, 2 * count);
}

gr_status gri_export_integer_binary(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_integer_binary *binary = leaf->parameters;
    gri_value *output = leaf->outputs[0];
    bool multiplies = binary->function == GRI_INTEGER_MULTIPLY;
    gri_layer layer = gri_start_layer(lowering, functions[binary->function].kind);
    gri_value *inputs[] = {leaf->inputs[0], leaf->inputs[1]};
    GRI_TRY(start_binary(&layer, inputs, output));
    layer.multiplies = multiplies ? gr_tensor_count(&output->tensor) : 0;
    gri_layer_shape(&layer, "binary_s8_shape");
    gri_layer_int(&layer, "count", (int64_t)gr_tensor_count(&output->tensor));
    gri_layer_word(&layer, "function", functions[binary->function].word);
    for (int i = 0; i < 2; i++)
        gri_layer_int(&layer, i == 0 ? "a_zero" : "b_zero",
                      binary->zero_points[i] - gri_storage_offset(leaf->inputs[i]->tensor.type));
    gri_describe_scales(&layer, "scales", binary->multipliers, 3, binary->result.rounding);
    gri_describe_result(&layer, output->tensor.type, binary->zero_points[2], binary->result);
    gri_kernel kernel = multiplies ? GRI_KERNEL("multiply_s8") : GRI_KERNEL("binary_s8");
    if (layer.overwrites != BOTH) {
        gri_describe_pairs(&layer, inputs[0], inputs[1], output);
        kernel = GRI_KERNEL_IN("broadcast_s8", "binary_s8");
    }
    gri_layer_call(&layer, kernel, NULL);
    return gri_emit_layer(&layer);
}
