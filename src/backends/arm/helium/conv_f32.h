/* Convolutions of floats and fully connected layers, up to 16 output channels at a time. Taps that
 * are off the image are skipped.
 *
 * The weights are [group][block of 16 channels, or what is left][row][column][input][channel], and
 * end with 3 spare floats. Those of a depthwise convolution are as for one group with one input. */
#ifndef GRI_BACKENDS_ARM_HELIUM_CONV_F32_H
#define GRI_BACKENDS_ARM_HELIUM_CONV_F32_H

#include "backends/arm/helium/activate_f32.h"
#include "export/kernels/conv_f32_shape.h"

/* As the arguments of conv_f32(). The last two are at the current pixel. */
struct float_results {
    const float *scale;
    const float *bias;
    const float *slopes;
    const float *residual;
    float *output;
};

/* The taps of a window that are on the image, and the index of the first in each. */
struct float_window {
    int32_t height;
    int32_t width;
    int32_t pixel;
    int32_t tap;
};

struct float_sums {
    float32x4_t first, second, third, fourth;
};

KERNEL int is_depthwise_f32(const struct conv_f32_shape *shape)
{
    return shape->group_inputs == 1 && shape->group_outputs == 1;
}

KERNEL float32x4_t weigh_lanes(const struct conv_f32_shape *shape, float32x4_t sums,
                               const float *input, const float *weights, int32_t lane,
                               int32_t count)
{
    if (lane >= count)
        return sums;
    if (is_depthwise_f32(shape))
        return vfmaq_f32(sums, load_floats(&input[lane], count - lane), vldrwq_f32(&weights[lane]));
    return vfmaq_n_f32(sums, vldrwq_f32(&weights[lane]), *input);
}

KERNEL void weigh_span(const struct conv_f32_shape *shape, struct float_sums *sums,
                       const float *input, const float *weights, int32_t length, int32_t count)
{
    for (; length > 0; length--, input++, weights += count) {
        sums->first = weigh_lanes(shape, sums->first, input, weights, 0, count);
        sums->second = weigh_lanes(shape, sums->second, input, weights, 4, count);
        sums->third = weigh_lanes(shape, sums->third, input, weights, 8, count);
        sums->fourth = weigh_lanes(shape, sums->fourth, input, weights, 12, count);
    }
}

KERNEL void finish_lanes(const struct conv_f32_shape *shape, const struct float_results *results,
                         float32x4_t sums, int32_t channel, int32_t count)
{
    if (count <= 0)
        return;
    if (results->scale)
        sums = vmulq_f32(sums, load_floats(&results->scale[channel], count));
    if (results->bias)
        sums = vaddq_f32(sums, load_floats(&results->bias[channel], count));
    if (results->residual)
        sums = vaddq_f32(sums, load_floats(&results->residual[channel], count));
    if (results->slopes)
        sums = vpselq_f32(sums, vmulq_f32(sums, load_floats(&results->slopes[channel], count)),
                          vcmpgtq_n_f32(sums, 0.0f));
    store_floats(&results->output[channel], clamp_lanes(&shape->activation, sums), count);
}

/* `image` starts at the first channel that the block reads. */
KERNEL void convolve_block(const struct conv_f32_shape *shape, const struct float_window *window,
                           const float *image, const float *weights,
                           const struct float_results *results, int32_t channel, int32_t count)
{
    int32_t depth = shape->group_inputs;
    int32_t channels = shape->groups * depth;
    struct float_sums sums;
    sums.first = sums.second = sums.third = sums.fourth = vdupq_n_f32(0.0f);
    for (int32_t row = 0; row < window->height; row++) {
        const float *line =
            &image[(window->pixel + row * shape->rows.dilation * shape->columns.inputs) * channels];
        const float *taps = &weights[(window->tap + row * shape->columns.taps) * depth * count];
        if (shape->groups == 1 && shape->columns.dilation == 1)
            weigh_span(shape, &sums, line, taps, window->width * depth, count);
        else
            for (int32_t column = 0; column < window->width; column++)
                weigh_span(shape, &sums, &line[column * shape->columns.dilation * channels],
                           &taps[column * depth * count], depth, count);
    }
    finish_lanes(shape, results, sums.first, channel, count);
    finish_lanes(shape, results, sums.second, channel + 4, count - 4);
    finish_lanes(shape, results, sums.third, channel + 8, count - 8);
    finish_lanes(shape, results, sums.fourth, channel + 12, count - 12);
}

KERNEL void convolve_pixel(const struct conv_f32_shape *shape, const struct float_window *window,
                           const float *image, const float *weights,
                           const struct float_results *results)
{
    int is_depthwise = is_depthwise_f32(shape);
    int32_t outputs = is_depthwise ? shape->groups : shape->group_outputs;
    int32_t length = shape->rows.taps * shape->columns.taps * shape->group_inputs;
    int32_t channel = 0;
    for (int32_t group = 0; group < (is_depthwise ? 1 : shape->groups); group++) {
        const float *start = &image[group * shape->group_inputs];
        for (int32_t blocks = outputs >> 4; blocks > 0; blocks--, channel += 16)
            convolve_block(shape, window, is_depthwise ? &image[channel] : start,
                           &weights[channel * length], results, channel, 16);
        if (outputs & 15)
            convolve_block(shape, window, is_depthwise ? &image[channel] : start,
                           &weights[channel * length], results, channel, outputs & 15);
        channel += outputs & 15;
    }
    /* A pass of their own keeps the longer activations from being inlined for every vector. */
    if (shape->activation.kind > CLAMP)
        activate_floats(&shape->activation, results->output, results->output, channel);
}

/* Computes what conv_f32() does. */
KERNEL void helium_conv_f32(const struct conv_f32_shape *shape, const float *input,
                            const float *weights, const float *scale, const float *bias,
                            const float *residual, const float *slopes, float *output)
{
    const struct axis *rows = &shape->rows;
    const struct axis *columns = &shape->columns;
    int32_t done = 0;
    for (int32_t image = 0; image < shape->batch; image++) {
        for (int32_t y = 0; y < rows->outputs; y++)
            for (int32_t x = 0; x < columns->outputs; x++) {
                int32_t row = first_tap(rows, y);
                int32_t column = first_tap(columns, x);
                struct float_window window;
                window.width = end_tap(columns, x) - column;
                window.height = window.width > 0 ? end_tap(rows, y) - row : 0;
                window.pixel =
                    input_at(rows, y, row) * columns->inputs + input_at(columns, x, column);
                window.tap = row * columns->taps + column;
                struct float_results results;
                results.scale = scale;
                results.bias = bias;
                results.slopes = slopes;
                results.residual = residual ? &residual[done] : residual;
                results.output = &output[done];
                convolve_pixel(shape, &window, input, weights, &results);
                done += shape->groups * shape->group_outputs;
            }
        input += rows->inputs * columns->inputs * shape->groups * shape->group_inputs;
    }
}

#endif
