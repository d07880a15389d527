/* From a gri_convolution_job to a layer: what all targets share, and the generic kernels. */
#include "export/convolution.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The first input that the window of that output may read. */
static int64_t first_input(const gri_window_axis *axis, int64_t output)
{
    int64_t first = output * axis->stride - axis->pad_before;
    if (first < 0)
        return 0;
    return first < axis->input ? first : axis->input;
}

/* When a pixel is the oldest unfinished one, all that may have been written by then has to end
 * before what it and the later ones read. */
static size_t lead_of(const gri_convolution_job *job, int64_t block)
{
    int64_t pixels = job->batch * job->rows.output * job->columns.output;
    int64_t needed = INT64_MAX;
    int64_t lead = 0;
    for (int64_t pixel = pixels; pixel-- > 0;) {
        int64_t line = pixel / job->columns.output;
        int64_t row = line / job->rows.output * job->rows.input +
                      first_input(&job->rows, line % job->rows.output);
        int64_t first =
            row * job->columns.input + first_input(&job->columns, pixel % job->columns.output);
        needed = first < needed ? first : needed;
        int64_t written = pixel + block < pixels ? pixel + block : pixels;
        int64_t ahead = written * job->output_channels - needed * job->input_channels;
        lead = ahead > lead ? ahead : lead;
    }
    return (size_t)lead * gr_type_size(job->output->tensor.type);
}

/* Of the padded axis, which a pool's last window may overhang. */
static double span_of(const gri_window_axis *axis)
{
    int64_t reach = (axis->output - 1) * axis->stride + (axis->kernel - 1) * axis->dilation + 1;
    int64_t padded = axis->pad_before + axis->input + axis->pad_after;
    return (double)(reach > padded ? reach : padded);
}

/* Kernels find where a tap falls, in 32 bits, before they know that it is off the image. */
static gr_status check_span(const gri_convolution_job *job, gr_error *error)
{
    double bytes = (double)job->batch * span_of(&job->rows) * span_of(&job->columns) *
                   (double)job->input_channels * (double)gr_type_size(job->input->tensor.type);
    if (bytes <= INT32_MAX)
        return GR_OK;
    return GRI_FAIL(error, GR_OVER_LIMIT,
                    "with its padding, %s is too large for a bundle, whose limit is 2 GiB",
                    gri_tensor_text(&job->input->tensor).text);
}

gri_layer gri_start_convolution(gri_lowering *lowering, const gri_convolution_job *job,
                                int64_t block)
{
    gri_layer layer = gri_start_layer(lowering, job->kind);
    gri_layer_read(&layer, "input", job->input);
    gri_layer_write(&layer, "output", job->output);
    if (layer.status == GR_OK)
        layer.status = check_span(job, lowering->error);
    layer.multiplies = (uint64_t)gr_tensor_count(&job->output->tensor) * gri_filter_length(job);
    if (block > 0 && layer.status == GR_OK) {
        layer.overwrites = 1;
        layer.lead = lead_of(job, block);
    }
    return layer;
}

void gri_describe_axis(gri_layer *layer, const char *field, const gri_window_axis *axis)
{
    char text[200];
    snprintf(text, sizeof text,
             "{.inputs = %" PRId64 ", .outputs = %" PRId64 ", .taps = %" PRId64
             ", .stride = %" PRId64 ", .dilation = %" PRId64 ", .padding = %" PRId64 "}",
             axis->input, axis->output, axis->kernel, axis->stride, axis->dilation,
             axis->pad_before);
    gri_layer_word(layer, field, text);
}

void gri_describe_convolution(gri_layer *layer, const gri_convolution_job *job)
{
    gri_layer_shape(layer, job->multipliers ? "conv_s8_shape" : "conv_f32_shape");
    gri_layer_int(layer, "batch", job->batch);
    gri_describe_axis(layer, "rows", &job->rows);
    gri_describe_axis(layer, "columns", &job->columns);
    gri_layer_int(layer, "groups", job->groups);
    gri_layer_int(layer, "group_inputs", job->input_channels / job->groups);
    gri_layer_int(layer, "group_outputs", job->output_channels / job->groups);
    if (!job->multipliers) {
        gri_describe_activation(layer, job->epilogue.activation);
        return;
    }
    gri_layer_int(layer, "input_zero", job->input_zero);
    gri_layer_ints(layer, "result", GR_INTS(job->output_zero, job->result.low, job->result.high));
}

void gri_add_scales(gri_layer *layer, const gri_multiplier *multipliers, size_t count,
                    size_t padded, gr_rounding rounding)
{
    if (rounding == GR_ROUND_ONNX) {
        float *scales = gri_layer_table(layer, "scales", GR_FLOAT32, padded);
        for (size_t i = 0; scales && i < count; i++)
            scales[i] = multipliers[i].real;
        return;
    }
    int32_t *scales = gri_layer_table(layer, "scales", GR_INT32, 2 * padded);
    for (size_t i = 0; scales && i < count; i++) {
        scales[i] = multipliers[i].mantissa;
        scales[padded + i] = multipliers[i].exponent;
    }
}

void gri_add_epilogue(gri_layer *layer, const gri_epilogue *epilogue)
{
    gri_layer_read(layer, "scale", epilogue->scale);
    gri_layer_read(layer, "bias", epilogue->bias);
    gri_layer_read(layer, "residual", epilogue->residual);
    gri_layer_read(layer, "slopes", epilogue->slopes);
}

static void add_integers(gri_layer *layer, const char *name, const int32_t *values, size_t count)
{
    if (!values) {
        gri_layer_read(layer, name, NULL);
        return;
    }
    int32_t *table = gri_layer_table(layer, name, GR_INT32, count);
    if (table)
        memcpy(table, values, count * sizeof *values);
}

gr_status gri_convolve(gri_lowering *lowering, const gri_convolution_job *job)
{
    const gri_export_target *target = gri_export_target_of(lowering);
    bool taken = false;
    if (target->convolve)
        GRI_TRY(target->convolve(lowering, job, &taken));
    if (taken)
        return GR_OK;
    size_t channels = (size_t)job->output_channels;
    gri_layer layer = gri_start_convolution(lowering, job, 1);
    gri_layer_read(&layer, "weights", job->weights);
    if (job->multipliers) {
        add_integers(&layer, "weight_zeros", job->weight_zeros, channels);
        add_integers(&layer, "biases", job->biases, channels);
        gri_add_scales(&layer, job->multipliers, channels, channels, job->result.rounding);
    } else {
        gri_add_epilogue(&layer, &job->epilogue);
        /* Each element of the residual is read just before that of the output is written. */
        for (size_t port = 0; layer.status == GR_OK && port < layer.inputs.count; port++)
            layer.overwrites |= (unsigned)(strcmp(layer.inputs.items[port].name, "residual") == 0)
                                << port;
    }
    gri_describe_convolution(&layer, job);
    gri_layer_call(&layer,
                   job->multipliers ? (gri_kernel){"conv_s8", "export/kernels/conv_s8.h"}
                                    : (gri_kernel){"conv_f32", "export/kernels/conv_f32.h"},
                   NULL);
    return gri_emit_layer(&layer);
}
