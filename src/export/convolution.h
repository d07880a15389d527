/* Convolutions and fully connected layers, brought to one form for the targets' kernels. A product
 * is a 1x1 convolution of an image that has one line, with a pixel for each row. */
#ifndef GRI_EXPORT_CONVOLUTION_H
#define GRI_EXPORT_CONVOLUTION_H

#include "export/layer.h"
#include "nodes/integer.h"

typedef struct gri_convolution_job {
    const char *kind; /* "conv" or "dense" */
    int64_t batch;
    gri_window_axis rows;
    gri_window_axis columns;
    int64_t groups;
    int64_t input_channels; /* these two count all the groups */
    int64_t output_channels;

    /* All with their channels last. The weights are [output channel][row][column][input channel of
     * the group]. For int8 they are constant, and stored as int8. */
    gri_value *input;
    gri_value *weights;
    gri_value *output;

    /* float32: as in backend.h, with the op's own bias in it, as an element for each channel. */
    gri_epilogue epilogue;

    /* int8, where `multipliers` is not NULL. Zero points and bounds match the storage. */
    const gri_multiplier *multipliers; /* by output channel */
    const int32_t *biases;             /* likewise */
    const int32_t *weight_zeros;       /* likewise, or NULL if all are 0 */
    int32_t input_zero;
    int32_t output_zero;
    gri_requantization result;
} gri_convolution_job;

static inline int64_t gri_filter_length(const gri_convolution_job *job)
{
    return job->rows.kernel * job->columns.kernel * (job->input_channels / job->groups);
}

/* Conv, Gemm, MatMul, and their QLinear forms. */
gr_status gri_export_convolution(gri_lowering *lowering, gri_leaf *leaf);
gr_status gri_export_product(gri_lowering *lowering, gri_leaf *leaf);
int gri_export_epilogue_axis(const gri_leaf *leaf);

/* Whether the value's last reader is a product that could take it as GRI_FLAT_IMAGES. */
bool gri_reorders_weights_for(const gri_value *value);

/* ---- For the targets. */

/* Has the target's kernels do it, or else the generic ones. */
gr_status gri_convolve(gri_lowering *lowering, const gri_convolution_job *job);

/* Starts a layer with the input as its first argument, the output, and the count of multiplies.
 * The kernel goes through the output's pixels in order, and has at most `block` of them unfinished:
 * with that, the output may overwrite the input. With 0 it may not. */
gri_layer gri_start_convolution(gri_lowering *lowering, const gri_convolution_job *job,
                                int64_t block);

/* Sets a field of the shape that is a `struct axis`, from kernels/axis.h. */
void gri_describe_axis(gri_layer *layer, const char *field, const gri_window_axis *axis);

/* Starts the shape of kernels/conv_s8_shape.h or conv_f32_shape.h, with all its fields. */
void gri_describe_convolution(gri_layer *layer, const gri_convolution_job *job);

/* Adds the input "scales", of kernels/rescale.h, with `padded` entries of which the rest are 0. */
void gri_add_scales(gri_layer *layer, const gri_multiplier *multipliers, size_t count,
                    size_t padded, gr_rounding rounding);

/* Adds the inputs "scale", "bias", "residual" and "slopes". */
void gri_add_epilogue(gri_layer *layer, const gri_epilogue *epilogue);

/* Sets the fields of the shape's `struct activation activation`, from kernels/activation.h. */
void gri_describe_activation(gri_layer *layer, gri_activation activation);

#endif
