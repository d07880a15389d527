/* The ops that work along lines of a tensor: softmax, reductions and layer normalisation. */
#include "export/ops.h"

/* Where the axes in `along` are neighbours as the value is stored, those of extent 1 apart, gives
 * the fields of kernels/lines.h. */
static bool find_lines(const gr_tensor *tensor, int layout, const bool along[GR_MAX_RANK],
                       int64_t lines[3])
{
    int part = 0;
    lines[0] = lines[1] = lines[2] = 1;
    for (int position = 0; position < tensor->rank; position++) {
        int axis = gri_axis_stored_at(tensor, layout, position);
        if (tensor->shape[axis] == 1)
            continue;
        part += along[axis] != (part == 1);
        if (part > 2)
            return false;
        lines[part] *= tensor->shape[axis];
    }
    return true;
}

/* A layer whose output has the input's shape and order. It writes an element once it has read it
 * for the last time. */
static gri_layer start_in_order(gri_lowering *lowering, const char *kind, gri_value *input,
                                gri_value *output, const int64_t lines[3])
{
    output->layout = gri_kernel_layout(&output->tensor, gri_has_channels_last(input));
    gri_layer layer = gri_start_layer(lowering, kind);
    gri_layer_read(&layer, "input", input);
    gri_layer_write(&layer, "output", output);
    /* Lines that interleave are written out of order, so the output stays a block behind. */
    layer.overwrites = 1;
    if (lines[2] > 1)
        layer.lead = (size_t)(lines[1] * lines[2]) * gr_type_size(output->tensor.type);
    return layer;
}

static gri_layer start_softmax(gri_lowering *lowering, const gri_leaf *leaf, gri_value *input,
                               const char *kind, int64_t lines[3])
{
    bool along[GR_MAX_RANK] = {0};
    along[((const gri_along_axis *)leaf->parameters)->axis] = true;
    find_lines(&input->tensor, input->layout, along, lines);
    return start_in_order(lowering, kind, input, leaf->outputs[0], lines);
}

gr_status gri_export_softmax(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    int64_t lines[3];
    gri_layer layer =
        start_softmax(lowering, leaf, leaf->inputs[0], variant ? "log_softmax" : "softmax", lines);
    gri_layer_shape(&layer, "softmax_f32_shape");
    gri_layer_ints(&layer, "lines", lines, 3);
    gri_layer_int(&layer, "takes_log", variant);
    gri_layer_call(&layer, GRI_KERNEL("softmax_f32"), NULL);
    return gri_emit_layer(&layer);
}

gr_status gri_export_integer_softmax(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_integer_softmax *softmax = leaf->parameters;
    gri_value *input = leaf->inputs[0];
    GRI_TRY(gri_store_signed(lowering, &input));
    int64_t lines[3];
    gri_layer layer = start_softmax(lowering, leaf, input, "softmax", lines);
    gri_layer_read(&layer, "powers", leaf->inputs[1]);
    gri_layer_shape(&layer, "softmax_s8_shape");
    gri_layer_ints(&layer, "lines", lines, 3);
    gri_layer_int(&layer, "mantissa", softmax->multiplier.mantissa);
    gri_layer_int(&layer, "exponent", softmax->multiplier.exponent);
    gri_describe_result(&layer, leaf->outputs[0]->tensor.type, softmax->zero_point,
                        softmax->result);
    gri_layer_call(&layer, GRI_KERNEL("softmax_s8"), NULL);
    return gri_emit_layer(&layer);
}

/* The scale and the bias broadcast in any way, and so are layers of their own. */
gr_status gri_export_layer_norm(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    const gri_normalization *norm = leaf->parameters;
    gri_value *input = leaf->inputs[0];
    gri_value *output = leaf->outputs[0];
    bool along[GR_MAX_RANK] = {0};
    for (int axis = norm->axis; axis < input->tensor.rank; axis++)
        along[axis] = true;
    int64_t lines[3];
    /* In either layout, the last axes are neighbours. */
    find_lines(&input->tensor, input->layout, along, lines);
    gri_value *scale = leaf->inputs[1];
    gri_value *bias = leaf->input_count > 2 ? leaf->inputs[2] : NULL;
    gri_value *scaled = output;
    if (bias)
        GRI_TRY(gri_new_value(lowering, &output->tensor, &scaled));
    gri_value *standard = scaled;
    if (scale)
        GRI_TRY(gri_new_value(lowering, &output->tensor, &standard));
    gri_layer layer = start_in_order(lowering, "norm", input, standard, lines);
    gri_layer_shape(&layer, "standardize_f32_shape");
    gri_layer_ints(&layer, "lines", lines, 3);
    gri_layer_int(&layer, "centres", variant);
    gri_layer_float(&layer, "epsilon", norm->epsilon);
    gri_layer_call(&layer, GRI_KERNEL("standardize_f32"), NULL);
    GRI_TRY(gri_emit_layer(&layer));
    if (scale)
        GRI_TRY(gri_emit_binary_layer(lowering, GRI_INTEGER_MULTIPLY, standard, scale, scaled));
    return bias ? gri_emit_binary_layer(lowering, GRI_INTEGER_ADD, scaled, bias, output) : GR_OK;
}

/* Whether a reduction can read that layout, and leave what remains in one of ours. */
static bool reduces_in(const gri_leaf *leaf, int layout, int64_t lines[3])
{
    const bool *reduced = ((const gri_reduction *)leaf->parameters)->reduced;
    const gr_tensor *input = &leaf->inputs[0]->tensor;
    bool moves_channels = leaf->outputs[0]->tensor.rank < input->rank && reduced[0] && !reduced[1];
    return !(layout & GRI_AXIS_1_LAST && (moves_channels || input->rank < 3)) &&
           find_lines(input, layout, reduced, lines);
}

gr_status gri_export_reduction(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    gri_value *input = leaf->inputs[0];
    gri_value *output = leaf->outputs[0];
    int64_t lines[3];
    int layout =
        reduces_in(leaf, input->layout, lines) ? input->layout : input->layout ^ GRI_AXIS_1_LAST;
    if (!reduces_in(leaf, layout, lines))
        return gri_refuse_layer(lowering, leaf, "its axes are not neighbours");
    GRI_TRY(gri_store_as(lowering, &input, layout));
    bool has_channels = !((const gri_reduction *)leaf->parameters)->reduced[1];
    output->layout =
        gri_kernel_layout(&output->tensor, gri_has_channels_last(input) && has_channels);
    gri_layer layer = gri_start_layer(lowering, "reduce");
    gri_layer_read(&layer, "input", input);
    gri_layer_write(&layer, "output", output);
    layer.overwrites = 1;
    gri_layer_shape(&layer, "reduce_f32_shape");
    gri_layer_ints(&layer, "lines", lines, 3);
    const char *word = variant == GRI_INTEGER_MINIMUM ? "PAIR_MINIMUM" : "PAIR_SUM";
    gri_layer_word(&layer, "function", variant == GRI_INTEGER_MAXIMUM ? "PAIR_MAXIMUM" : word);
    gri_layer_int(&layer, "divisor", variant == GRI_EXPORT_DIVIDE ? lines[1] : 1);
    gri_layer_call(&layer, GRI_KERNEL("reduce_f32"), NULL);
    return gri_emit_layer(&layer);
}
