/* Depthwise convolution of 8-bit integers, eight channels at a time. Taps that are off the image
 * are skipped.
 *
 * The weights are [block of 8 channels][row][column][channel], less their zero points. The biases
 * and scales have each block's even channels and then its odd ones, as the products come.
 * A second table of biases follows, for whole windows, which allows for the input's zero point. */
#ifndef GRI_BACKENDS_ARM_HELIUM_DEPTHWISE_S8_H
#define GRI_BACKENDS_ARM_HELIUM_DEPTHWISE_S8_H

#include "backends/arm/helium/conv_s8_shape.h"

/* One block of channels of one output pixel. The pointers start at the first tap on the image. */
struct depthwise_block {
    const int8_t *input;
    const int16_t *weights;
    const int32_t *biases;
    const scale_t *scales;
    int8_t *output;
    int32_t input_zero; /* 0 if the biases allow for it */
};

KERNEL void depthwise_block(const struct helium_conv_shape *shape,
                            const struct depthwise_block *block, int32_t height, int32_t width,
                            int32_t count)
{
    const struct conv_s8_shape *conv = &shape->conv;
    int32x4_t even = vldrwq_s32(block->biases);
    int32x4_t odd = vldrwq_s32(block->biases + 4);
    UNROLLED
    for (int32_t row = 0; row < height; row++) {
        const int8_t *line =
            &block->input[row * conv->rows.dilation * conv->columns.inputs * conv->groups];
        const int16_t *taps = &block->weights[row * conv->columns.taps * 8];
        UNROLLED
        for (int32_t column = 0; column < width; column++) {
            int16x8_t pixel =
                load_8_bytes(&line[column * conv->columns.dilation * conv->groups], count);
            int16x8_t weights = vldrhq_s16(&taps[column * 8]);
            if (block->input_zero != 0)
                pixel = vsubq_n_s16(pixel, (int16_t)block->input_zero);
            even = vaddq_s32(even, vmullbq_int_s16(pixel, weights));
            odd = vaddq_s32(odd, vmulltq_int_s16(pixel, weights));
            SETTLE(even);
            SETTLE(odd);
        }
    }
    even = rescale_lanes(&conv->result, &shape->scales, even, block->scales);
    odd = rescale_lanes(&conv->result, &shape->scales, odd, block->scales + 4);
    store_8_bytes(block->output, saturate_8(&conv->result, even, odd), count);
}

KERNEL void depthwise_pixel(const struct helium_conv_shape *shape, struct depthwise_block *block,
                            int32_t height, int32_t width)
{
    const struct conv_s8_shape *conv = &shape->conv;
    REPEAT(conv->groups >> 3)
    {
        depthwise_block(shape, block, height, width, 8);
        block->input += 8;
        block->weights += conv->rows.taps * conv->columns.taps * 8;
        block->biases += 8;
        block->scales += 8;
        block->output += 8;
        OPAQUE(block->input);
        OPAQUE(block->weights);
    }
    if (conv->groups & 7)
        depthwise_block(shape, block, height, width, conv->groups & 7);
}

/* The whole window, and the one that lacks a column, each get code of their own. */
KERNEL void depthwise_window(const struct helium_conv_shape *shape, struct depthwise_block *block,
                             int32_t height, int32_t width)
{
    int32_t rows = shape->conv.rows.taps;
    int32_t columns = shape->conv.columns.taps;
    if (height == rows && width == columns) {
        block->biases += (shape->conv.groups + 7) & ~7;
        block->input_zero = 0;
        depthwise_pixel(shape, block, rows, columns);
    } else if (height == rows && width == columns - 1) {
        depthwise_pixel(shape, block, rows, columns - 1);
    } else {
        depthwise_pixel(shape, block, height, width);
    }
}

KERNEL void helium_depthwise_s8(const struct helium_conv_shape *shape, const int8_t *input,
                                const int16_t *weights, const int32_t *biases,
                                const scale_t *scales, int8_t *output)
{
    const struct axis *rows = &shape->conv.rows;
    const struct axis *columns = &shape->conv.columns;
    int32_t channels = shape->conv.groups;
    for (int32_t image = 0; image < shape->conv.batch; image++) {
        for (int32_t y = 0; y < rows->outputs; y++) {
            int32_t row = first_tap(rows, y);
            int32_t height = end_tap(rows, y) - row;
            for (int32_t x = 0; x < columns->outputs; x++, output += channels) {
                int32_t column = first_tap(columns, x);
                int32_t width = end_tap(columns, x) - column;
                struct depthwise_block block = {input,  weights, biases,
                                                scales, output,  shape->conv.input_zero};
                if (height > 0 && width > 0) {
                    block.input +=
                        (input_at(rows, y, row) * columns->inputs + input_at(columns, x, column)) *
                        channels;
                    block.weights += (row * columns->taps + column) * 8;
                }
                depthwise_window(shape, &block, height, width);
            }
        }
        input += rows->inputs * columns->inputs * channels;
    }
}

#endif
