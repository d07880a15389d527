/* Any convolution of floats. The weights are [output channel][row][column][input channel]. */
#ifndef GRI_EXPORT_KERNELS_CONV_F32_H
#define GRI_EXPORT_KERNELS_CONV_F32_H

#include "export/kernels/conv_f32_shape.h"

/* One filter on one window. `image` starts at the first channel of the filter's group. */
KERNEL float window_sum_f32(const struct conv_f32_shape *shape, const float *image,
                            const float *filter, int32_t y, int32_t x)
{
    int32_t depth = shape->group_inputs;
    int32_t end_row = end_tap(&shape->rows, y);
    int32_t first_column = first_tap(&shape->columns, x);
    int32_t end_column = end_tap(&shape->columns, x);
    float sum = 0;
    for (int32_t row = first_tap(&shape->rows, y); row < end_row; row++) {
        int32_t line = input_at(&shape->rows, y, row) * shape->columns.inputs;
        for (int32_t column = first_column; column < end_column; column++) {
            const float *pixel =
                &image[(line + input_at(&shape->columns, x, column)) * shape->groups * depth];
            const float *tap = &filter[(row * shape->columns.taps + column) * depth];
            for (int32_t i = 0; i < depth; i++)
                sum += pixel[i] * tap[i];
        }
    }
    return sum;
}

/* activation(sum * scale + bias + residual), or with `slopes` for the negative results of each
 * channel. Any of those four may be null. */
KERNEL void conv_f32(const struct conv_f32_shape *shape, const float *input, const float *weights,
                     const float *scale, const float *bias, const float *residual,
                     const float *slopes, float *output)
{
    int32_t filter_length = shape->rows.taps * shape->columns.taps * shape->group_inputs;
    for (int32_t image = 0; image < shape->batch; image++) {
        for (int32_t y = 0; y < shape->rows.outputs; y++)
            for (int32_t x = 0; x < shape->columns.outputs; x++)
                for (int32_t group = 0, channel = 0; group < shape->groups; group++)
                    for (int32_t i = 0; i < shape->group_outputs; i++, channel++) {
                        float sum = window_sum_f32(shape, &input[group * shape->group_inputs],
                                                   &weights[channel * filter_length], y, x);
                        sum = scale ? sum * scale[channel] : sum;
                        sum = bias ? sum + bias[channel] : sum;
                        sum = residual ? sum + *residual++ : sum;
                        sum = slopes && sum < 0 ? sum * slopes[channel] : sum;
                        *output++ = activate(&shape->activation, sum);
                    }
        input += shape->rows.inputs * shape->columns.inputs * shape->groups * shape->group_inputs;
    }
}

#endif
