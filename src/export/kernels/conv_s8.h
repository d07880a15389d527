/* Any convolution of 8-bit integers. The weights are [output channel][row][column][input channel].
 */
#ifndef GRI_EXPORT_KERNELS_CONV_S8_H
#define GRI_EXPORT_KERNELS_CONV_S8_H

#include "export/kernels/conv_s8_shape.h"

/* One filter on one window. `image` starts at the first channel of the filter's group. */
KERNEL uint32_t window_sum_s8(const struct conv_s8_shape *shape, const int8_t *image,
                              const int8_t *filter, int32_t weight_zero, int32_t y, int32_t x)
{
    int32_t depth = shape->group_inputs;
    int32_t end_row = end_tap(&shape->rows, y);
    int32_t first_column = first_tap(&shape->columns, x);
    int32_t end_column = end_tap(&shape->columns, x);
    uint32_t sum = 0;
    for (int32_t row = first_tap(&shape->rows, y); row < end_row; row++) {
        int32_t line = input_at(&shape->rows, y, row) * shape->columns.inputs;
        for (int32_t column = first_column; column < end_column; column++) {
            const int8_t *pixel =
                &image[(line + input_at(&shape->columns, x, column)) * shape->groups * depth];
            const int8_t *tap = &filter[(row * shape->columns.taps + column) * depth];
            for (int32_t i = 0; i < depth; i++)
                sum += (uint32_t)((int16_t)(pixel[i] - shape->input_zero) *
                                  (int16_t)(tap[i] - weight_zero));
        }
    }
    return sum;
}

/* `weight_zeros` may be null. */
KERNEL void conv_s8(const struct conv_s8_shape *shape, const int8_t *input, const int8_t *weights,
                    const int32_t *weight_zeros, const int32_t *biases, const scale_t *scales,
                    int8_t *output)
{
    int32_t channels = shape->groups * shape->group_outputs;
    int32_t filter_length = shape->rows.taps * shape->columns.taps * shape->group_inputs;
    for (int32_t image = 0; image < shape->batch; image++) {
        for (int32_t y = 0; y < shape->rows.outputs; y++)
            for (int32_t x = 0; x < shape->columns.outputs; x++)
                for (int32_t group = 0, channel = 0; group < shape->groups; group++)
                    for (int32_t i = 0; i < shape->group_outputs; i++, channel++) {
                        uint32_t sum =
                            window_sum_s8(shape, &input[group * shape->group_inputs],
                                          &weights[channel * filter_length],
                                          weight_zeros ? weight_zeros[channel] : 0, y, x);
                        sum += (uint32_t)biases[channel];
                        *output++ =
                            requantize(&shape->result, (int32_t)sum, &scales[channel], channels);
                    }
        input += shape->rows.inputs * shape->columns.inputs * shape->groups * shape->group_inputs;
    }
}

#endif
