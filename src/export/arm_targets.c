/* What the targets cortex-m4 and neon share: the kernels of backends/arm/bundle. */
#include "export/arm_targets.h"

#include <string.h>

enum {
    FLOAT_PIXELS = 4,
    DEPTHWISE_WIDTH = 4,
};

static bool overhangs(const gri_window_axis *axis)
{
    return axis->pad_before > 0 ||
           (axis->output - 1) * axis->stride + (axis->kernel - 1) * axis->dilation >= axis->input;
}

void gri_add_tap_pointers(gri_layer *layer, const gri_convolution_job *job, int64_t windows)
{
    size_t length = overhangs(&job->rows) || overhangs(&job->columns) ? job->input_channels : 1;
    void *padding =
        gri_layer_table(layer, "padding", job->multipliers ? GR_INT8 : GR_FLOAT32, length);
    if (padding && job->multipliers)
        memset(padding, job->input_zero, length);
    /* Two words hold a pointer on any processor. */
    gri_layer_scratch(layer, "taps", GR_INT32,
                      (size_t)(2 * windows * job->rows.kernel * job->columns.kernel));
}

static float term_or(const gri_value *terms, size_t channel, float otherwise)
{
    return terms ? ((const float *)terms->tensor.data)[channel] : otherwise;
}

/* The first `count` channels of a block of `width`, with the epilogue's scale in the weights. */
static void pack_block(const gri_convolution_job *job, size_t first, size_t count, size_t width,
                       float *block)
{
    size_t length = (size_t)gri_filter_length(job);
    for (size_t i = 0; i < count; i++) {
        const float *filter = (const float *)job->weights->tensor.data + (first + i) * length;
        float scale = term_or(job->epilogue.scale, first + i, 1);
        block[i] = term_or(job->epilogue.bias, first + i, 0);
        for (size_t place = 0; place < length; place++)
            block[(place + 1) * width + i] = filter[place] * scale;
    }
}

static void add_general_filters(gri_layer *layer, const gri_convolution_job *job, size_t width)
{
    size_t outputs = (size_t)(job->output_channels / job->groups);
    size_t rows = (size_t)gri_filter_length(job) + 1;
    float *block = gri_layer_table(layer, "filters", GR_FLOAT32,
                                   (size_t)job->groups * gri_round_up(outputs, width) * rows);
    for (size_t group = 0; block && group < (size_t)job->groups; group++)
        for (size_t i = 0; i < outputs; i += width, block += rows * width)
            pack_block(job, group * outputs + i, gri_min(width, outputs - i), width, block);
}

static void add_depthwise_filters(gri_layer *layer, const gri_convolution_job *job)
{
    size_t channels = (size_t)job->groups;
    size_t rows = (size_t)gri_filter_length(job) + 1;
    float *filters = gri_layer_table(layer, "filters", GR_FLOAT32,
                                     gri_round_up(channels, DEPTHWISE_WIDTH) * rows);
    for (size_t i = 0; filters && i < channels; i += DEPTHWISE_WIDTH)
        pack_block(job, gri_min(i, channels - DEPTHWISE_WIDTH), DEPTHWISE_WIDTH, DEPTHWISE_WIDTH,
                   &filters[i * rows]);
}

static bool is_absent_or_constant(const gri_value *value)
{
    return !value || gri_is_constant(value);
}

gr_status gri_convolve_floats(gri_lowering *lowering, const gri_convolution_job *job,
                              const gri_float_kernels *kernels, bool *taken)
{
    bool is_depthwise = gri_is_depthwise_of(job, DEPTHWISE_WIDTH);
    /* With one output to a group, the rest of each block would be padding. */
    *taken = gri_is_constant(job->weights) && is_absent_or_constant(job->epilogue.scale) &&
             is_absent_or_constant(job->epilogue.bias) &&
             (is_depthwise || job->output_channels > job->groups);
    if (!*taken)
        return GR_OK;
    int64_t block = is_depthwise ? 1 : FLOAT_PIXELS;
    gri_layer layer = gri_start_convolution(lowering, job, block);
    if (is_depthwise)
        add_depthwise_filters(&layer, job);
    else
        add_general_filters(&layer, job, (size_t)kernels->width);
    gri_layer_read(&layer, "residual", job->epilogue.residual);
    gri_layer_read(&layer, "slopes", job->epilogue.slopes);
    gri_add_tap_pointers(&layer, job, block);
    gri_describe_convolution(&layer, job);
    gri_layer_call(&layer, is_depthwise ? kernels->depthwise : kernels->general, NULL);
    return gri_emit_layer(&layer);
}
