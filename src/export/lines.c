/* The ops that work along lines of a tensor: softmax and reductions. */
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

/* The output has the input's order. */
static gri_layer start_softmax(gri_lowering *lowering, const gri_leaf *leaf, gri_value *input,
                               const char *kind, int64_t lines[3])
{
    bool along[GR_MAX_RANK] = {0};
    along[((const gri_along_axis *)leaf->parameters)->axis] = true;
    find_lines(&input->tensor, input->layout, along, lines);
    gri_value *output = leaf->outputs[0];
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
