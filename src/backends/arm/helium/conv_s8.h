/* Any convolution of 8-bit integers, and fully connected layers. */
#ifndef GRI_BACKENDS_ARM_HELIUM_CONV_S8_H
#define GRI_BACKENDS_ARM_HELIUM_CONV_S8_H

#include "backends/arm/helium/filters_s8.h"

/* `most` is a constant that `count` does not exceed. */
KERNEL void copy_span(int8_t *to, const int8_t *from, int32_t count, int32_t most)
{
    do {
        mve_pred16_t active = vctp8q((uint32_t)count);
        vstrbq_p_s8(to, vldrbq_z_s8(from, active), active);
        to += 16;
        from += 16;
        count -= 16;
    } while (most > 16 && count > 0);
}

/* Copies one group's window to `patch`, which has room for a whole number of vectors. Taps that
 * are off the image get the zero point. */
KERNEL void gather_window(const struct conv_s8_shape *shape, const int8_t *image, int32_t y,
                          int32_t x, int8_t *patch)
{
    const struct axis *rows = &shape->rows;
    const struct axis *columns = &shape->columns;
    int32_t depth = shape->group_inputs;
    int32_t channels = shape->groups * depth;
    int32_t row = first_tap(rows, y);
    int32_t height = end_tap(rows, y) - row;
    int32_t column = first_tap(columns, x);
    int32_t width = end_tap(columns, x) - column;
    if (height < rows->taps || width < columns->taps)
        for (int32_t i = 0; i < rows->taps * columns->taps * depth; i += 16) {
            int8_t *to = &patch[i];
            OPAQUE(to); /* or the loop becomes a call of memset */
            vstrbq_s8(to, vdupq_n_s8((int8_t)shape->input_zero));
        }
    if (width <= 0)
        return;
    int32_t from =
        (input_at(rows, y, row) * columns->inputs + input_at(columns, x, column)) * channels;
    int32_t to = (row * columns->taps + column) * depth;
    for (; height > 0; height--) {
        if (shape->groups == 1 && columns->dilation == 1)
            copy_span(&patch[to], &image[from], width * depth, columns->taps * depth);
        else
            for (int32_t i = 0; i < width; i++)
                copy_span(&patch[to + i * depth], &image[from + i * columns->dilation * channels],
                          depth, depth);
        from += rows->dilation * columns->inputs * channels;
        to += columns->taps * depth;
    }
}

/* The tables are those of apply_filters(). Windows are gathered in `patch`, unless each is one
 * pixel of the image. */
KERNEL void helium_conv_s8(const struct helium_conv_shape *shape, const int8_t *input,
                           const int8_t *weights, const int32_t *negated_zeros,
                           const int32_t *biases, const scale_t *scales, int8_t *output,
                           int8_t *patch)
{
    const struct conv_s8_shape *conv = &shape->conv;
    int32_t channels = conv->groups * conv->group_inputs;
    for (int32_t image = 0; image < conv->batch; image++) {
        for (int32_t y = 0; y < conv->rows.outputs; y++)
            for (int32_t x = 0; x < conv->columns.outputs; x++) {
                struct filters filters = {weights, negated_zeros, biases, scales};
                int32_t pixel =
                    y * conv->rows.stride * conv->columns.inputs + x * conv->columns.stride;
                for (int32_t group = 0; group < conv->groups; group++) {
                    const int8_t *start = &input[group * conv->group_inputs];
                    if (shape->gathers)
                        gather_window(conv, start, y, x, patch);
                    apply_filters(shape, shape->gathers ? patch : &start[pixel * channels],
                                  &filters, output);
                    output += conv->group_outputs;
                }
            }
        input += conv->rows.inputs * conv->columns.inputs * channels;
    }
}

#endif
