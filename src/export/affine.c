/* The ops that scale and shift: quantising, dequantising and batch normalisation. They read in any
 * order, so that at a port they also do the work of a transpose. */
#include "export/ops.h"

#include <math.h>
#include <string.h>

/* The layout that saves a layer later: a convolution's, or an output's. */
static int layout_after(const gri_leaf *leaf)
{
    const gri_value *output = leaf->outputs[0];
    const gri_leaf *reader = output->reader;
    if (output->is_output)
        return GRI_ROW_MAJOR;
    bool is_convolved = reader && reader->kind == GRI_OP_LEAF && strstr(reader->op->name, "Conv");
    return gri_kernel_layout(&output->tensor,
                             is_convolved || gri_has_channels_last(leaf->inputs[0]));
}

static gri_layer start_affine(gri_lowering *lowering, const gri_leaf *leaf, const char *kind)
{
    gri_layer layer = gri_start_layer(lowering, kind);
    gri_layer_read(&layer, "input", leaf->inputs[0]);
    gri_layer_write(&layer, "output", leaf->outputs[0]);
    leaf->outputs[0]->layout = layout_after(leaf);
    return layer;
}

/* The layer has two tables of `count`, which go along that axis unless that is 1. */
static gr_status finish_affine(gri_layer *layer, const gri_leaf *leaf, int axis, size_t count,
                               const char *kernel)
{
    const gri_value *input = leaf->inputs[0];
    const gri_value *output = leaf->outputs[0];
    gri_value terms = {.tensor = {.rank = input->tensor.rank}};
    for (int i = 0; i < terms.tensor.rank; i++)
        terms.tensor.shape[i] = i == axis ? (int64_t)count : 1;
    gri_layer_shape(layer, "affine_shape");
    layer->overwrites = gri_describe_pairs(layer, input, &terms, output) & 1;
    size_t bytes = gr_tensor_bytes(&output->tensor);
    layer->lead = bytes - gri_min(bytes, gr_tensor_bytes(&input->tensor));
    const gri_value *integers = gri_has_floats(input) ? output : input;
    if (integers->tensor.type == GR_UINT8 && !(integers->layout & GRI_LESS_128))
        gri_layer_int(layer, "flip", INT8_MIN);
    gri_layer_call(layer, (gri_kernel){kernel, "export/kernels/affine.h"}, NULL);
    return gri_emit_layer(layer);
}

/* Without scales, each is 1. */
static gr_status convert(gri_lowering *lowering, const gri_leaf *leaf, int axis,
                         const gri_value *scales, const gri_value *zeros)
{
    bool quantizes = gri_has_floats(leaf->inputs[0]);
    gr_type type = (quantizes ? leaf->outputs[0] : leaf->inputs[0])->tensor.type;
    size_t count = scales ? gr_tensor_count(&scales->tensor) : 1;
    gri_layer layer = start_affine(lowering, leaf, quantizes ? "quantize" : "dequantize");
    float *scale_table = gri_layer_table(&layer, "scales", GR_FLOAT32, count);
    int8_t *zero_table = gri_layer_table(&layer, "zeros", GR_INT8, count);
    GRI_TRY(layer.status);
    for (size_t i = 0; i < count; i++) {
        scale_table[i] = scales ? (float)gri_load_double(&scales->tensor, i) : 1;
        zero_table[i] =
            (int8_t)((zeros ? gri_load(&zeros->tensor, i).integer : 0) - gri_storage_offset(type));
    }
    return finish_affine(&layer, leaf, axis, count, quantizes ? "quantize_s8" : "dequantize_s8");
}

gr_status gri_export_quantization(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_quantization *quantization = leaf->parameters;
    const gri_value *output = leaf->outputs[0];
    if (gri_has_floats(leaf->inputs[0])
            ? gr_type_size(output->tensor.type) > 1 || quantization->precision != GR_FLOAT32
            : !gri_has_floats(output))
        return gri_refuse_layer(lowering, leaf, "it is not between float32 and 8 bits");
    if (!gri_has_constants_from(leaf, 1))
        return gri_refuse_layer(lowering, leaf, "its scale or zero point is not constant");
    if (quantization->block_size > 0 && gr_tensor_count(&leaf->inputs[1]->tensor) > 1)
        return gri_refuse_layer(lowering, leaf, "it has a scale for each block");
    return convert(lowering, leaf, quantization->axis, leaf->inputs[1], leaf->inputs[2]);
}

gr_status gri_export_cast(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    gri_value *input = leaf->inputs[0];
    gri_value *output = leaf->outputs[0];
    if (input->tensor.type == output->tensor.type) {
        output->layout = input->layout;
        return gri_emit_view(lowering, input, output);
    }
    if (!(GRI_TYPE(input->tensor.type) & GRI_BYTE_TYPES) || !gri_has_floats(output))
        return gri_refuse_layer(lowering, leaf, "it is not from 8 bits to float32");
    return convert(lowering, leaf, 0, NULL, NULL);
}

gr_status gri_export_batch_norm(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    enum {
        SCALE = 1,
        BIAS,
        MEAN,
        VARIANCE
    };
    (void)variant;
    if (!gri_has_constants_from(leaf, SCALE))
        return gri_refuse_layer(lowering, leaf, "its statistics are not constant");
    gri_value *const *inputs = leaf->inputs;
    size_t count = gr_tensor_count(&inputs[SCALE]->tensor);
    gri_layer layer = start_affine(lowering, leaf, "batch_norm");
    layer.multiplies = gr_tensor_count(&inputs[0]->tensor);
    float *scales = gri_layer_table(&layer, "scales", GR_FLOAT32, count);
    float *shifts = gri_layer_table(&layer, "shifts", GR_FLOAT32, count);
    GRI_TRY(layer.status);
    double epsilon = ((const gri_batch_norm *)leaf->parameters)->epsilon;
    for (size_t i = 0; i < count; i++) {
        double scale = gri_load_double(&inputs[SCALE]->tensor, i) /
                       sqrt(gri_load_double(&inputs[VARIANCE]->tensor, i) + epsilon);
        scales[i] = (float)scale;
        shifts[i] = (float)(gri_load_double(&inputs[BIAS]->tensor, i) -
                            gri_load_double(&inputs[MEAN]->tensor, i) * scale);
    }
    return finish_affine(&layer, leaf, 1, count, "affine_f32");
}
