/* Any convolution of bytes, three pixels by two output channels at a time.
 *
 * The windows are first copied to a patch as 16-bit halves, less the zero point. A step is two
 * elements of a window, and the patch has a word for each step and pixel, in that order. If a group
 * has a multiple of four inputs, each four go in the order 0, 2, 1, 3.
 *
 * For each two channels of a group, the filters have: two biases; with WEIGHT_ZEROS, two negated
 * zero points; a word for each step, with the first channel in its even bytes; and two scales. */
#ifndef GRI_BACKENDS_ARM_DSP_CONV_S8_H
#define GRI_BACKENDS_ARM_DSP_CONV_S8_H

#include "backends/arm/bundle/walk.h"
#include "backends/arm/dsp/finish.h"
#include "export/kernels/conv_s8_shape.h"

enum {
    BLOCK_PIXELS = 3
};

typedef int16_t __attribute__((may_alias)) patch_half;

KERNEL int32_t steps_of(const struct conv_s8_shape *shape)
{
    return (shape->rows.taps * shape->columns.taps * shape->group_inputs + 1) >> 1;
}

/* Copies one tap, whose first element is that `place` of the window. Padding has no `pixel`. */
KERNEL void copy_tap(const struct conv_s8_shape *shape, const int8_t *pixel, int is_padding,
                     int32_t place, int32_t *patch, int32_t pixels)
{
    int32_t offsets = in_both_halves(-shape->input_zero);
    if (shape->group_inputs & 3) {
        UNROLL_4
        for (int32_t i = 0; i < shape->group_inputs; i++, place++) {
            int32_t value = is_padding ? 0 : pixel[i] - shape->input_zero;
            __asm__("" : "+r"(value)); /* or padding could become a call of memset */
            ((patch_half *)patch)[(place >> 1) * 2 * pixels + (place & 1)] = (int16_t)value;
        }
        return;
    }
    patch += (place >> 1) * pixels;
    UNROLL_4
    for (int32_t i = 0; i < shape->group_inputs; i += 4, patch += 2 * pixels) {
        int32_t word =
            is_padding ? (int32_t)((uint8_t)shape->input_zero * 0x01010101u) : load_word(&pixel[i]);
        patch[0] = add_even_bytes(offsets, word);
        patch[pixels] = add_odd_bytes(offsets, word);
    }
}

KERNEL void copy_window(const struct conv_s8_shape *shape, const struct walk *walk,
                        const int8_t *input, int32_t *patch, int32_t pixels)
{
    int32_t depth = shape->group_inputs;
    int32_t columns = shape->columns.taps;
    /* A short window is worth a copy of its own that tests nothing. */
    if (shape->rows.taps * columns * depth <= 48 && is_wholly_on_input(walk)) {
        const int8_t *corner = &input[pixel_under(walk, 0, 0) * shape->groups * depth];
        UNROLL_16
        for (int32_t row = 0; row < shape->rows.taps; row++) {
            UNROLL_16
            for (int32_t column = 0; column < columns; column++) {
                int32_t offset = row * shape->rows.dilation * shape->columns.inputs +
                                 column * shape->columns.dilation;
                copy_tap(shape, &corner[offset * shape->groups * depth], 0,
                         (row * columns + column) * depth, patch, pixels);
            }
        }
        return;
    }
    for (int32_t row = 0, place = 0; row < shape->rows.taps; row++)
        for (int32_t column = 0; column < columns; column++, place += depth) {
            if (is_on_input(walk, row, column))
                copy_tap(shape, &input[pixel_under(walk, row, column) * shape->groups * depth], 0,
                         place, patch, pixels);
            else
                copy_tap(shape, 0, 1, place, patch, pixels);
        }
}

/* Of one pixel's elements, with any spare half at the end, whose weight is the zero point. */
KERNEL int32_t patch_total(const int32_t *patch, int32_t steps, int32_t pixels)
{
    int32_t total = 0;
    for (int32_t step = 0; step < steps; step++)
        ADD_PRODUCTS(total, patch[step * pixels], 0x10001);
    return total;
}

KERNEL const int32_t *add_steps(const int32_t *filters, const int32_t *patch, int32_t steps,
                                int32_t pixels, int32_t *first, int32_t *second)
{
    UNROLL_16
    for (int32_t step = steps; step > 0; step--) {
        int32_t x[BLOCK_PIXELS];
        int32_t word;
        if (pixels == 3)
            TAKE_3(patch, x[0], x[1], x[2]);
        else if (pixels == 2)
            TAKE_2(patch, x[0], x[1]);
        else
            TAKE_1(patch, x[0]);
        TAKE_1(filters, word);
        int32_t weights = even_bytes(word);
        UNROLL_ALL
        for (int32_t i = 0; i < pixels; i++)
            ADD_PRODUCTS(first[i], x[i], weights);
        weights = odd_bytes(word);
        UNROLL_ALL
        for (int32_t i = 0; i < pixels; i++)
            ADD_PRODUCTS(second[i], x[i], weights);
    }
    return filters;
}

KERNEL const int32_t *finish_channel(const struct conv_s8_shape *shape, int traits,
                                     const int32_t *filters, const int32_t *sums, int32_t pixels,
                                     int8_t *output)
{
    struct scale scale;
    filters = take_scale(filters, &scale);
    UNROLL_ALL
    for (int32_t i = 0; i < pixels; i++)
        output[i * shape->groups * shape->group_outputs] =
            finish_sum(&shape->result, traits, sums[i], &scale);
    return filters;
}

/* All the channels of one group. Gives the filters of the next. */
KERNEL const int32_t *filter_patch(const struct conv_s8_shape *shape, int traits,
                                   const int32_t *filters, const int32_t *patch, int32_t pixels,
                                   int8_t *output)
{
    int32_t totals[BLOCK_PIXELS];
    UNROLL_ALL
    for (int32_t i = 0; i < pixels; i++)
        totals[i] = traits & WEIGHT_ZEROS ? patch_total(&patch[i], steps_of(shape), pixels) : 0;
    for (const int8_t *last = output + shape->group_outputs - 1;; output += 2) {
        int32_t first[BLOCK_PIXELS];
        int32_t second[BLOCK_PIXELS];
        int32_t biases[2];
        int32_t zeros[2];
        struct scale spare;
        zeros[0] = zeros[1] = 0;
        TAKE_2(filters, biases[0], biases[1]);
        if (traits & WEIGHT_ZEROS)
            TAKE_2(filters, zeros[0], zeros[1]);
        UNROLL_ALL
        for (int32_t i = 0; i < pixels; i++) {
            first[i] = (int32_t)((uint32_t)biases[0] + (uint32_t)zeros[0] * (uint32_t)totals[i]);
            second[i] = (int32_t)((uint32_t)biases[1] + (uint32_t)zeros[1] * (uint32_t)totals[i]);
        }
        filters = add_steps(filters, patch, steps_of(shape), pixels, first, second);
        filters = finish_channel(shape, traits, filters, first, pixels, output);
        if ((shape->group_outputs & 1) && output == last)
            return take_scale(filters, &spare);
        filters = finish_channel(shape, traits, filters, second, pixels, output + 1);
        if (!(shape->group_outputs & 1) && output + 1 == last)
            return filters;
    }
}

KERNEL void convolve_block(const struct conv_s8_shape *shape, int traits, struct walk *walk,
                           const int8_t *input, const int32_t *filters, int8_t *output,
                           int32_t *patch, int32_t pixels)
{
    struct walk start;
    copy_walk(&start, walk);
    for (int32_t group = 0; group < shape->groups; group++) {
        copy_walk(walk, &start);
        for (int32_t i = 0; i < pixels; i++, walk_on(walk))
            copy_window(shape, walk, &input[group * shape->group_inputs], &patch[i], pixels);
        filters = filter_patch(shape, traits, filters, patch, pixels,
                               &output[group * shape->group_outputs]);
    }
}

KERNEL void conv_s8_dsp(const struct conv_s8_shape *shape, int traits, const int8_t *input,
                        const int32_t *filters, int8_t *output, int32_t *patch)
{
    int32_t pixels = shape->batch * shape->rows.outputs * shape->columns.outputs;
    struct walk walk;
    start_walk(&walk, &shape->rows, &shape->columns);
    for (int32_t block = 0; block < pixels / BLOCK_PIXELS; block++) {
        convolve_block(shape, traits, &walk, input, filters, output, patch, BLOCK_PIXELS);
        output += BLOCK_PIXELS * shape->groups * shape->group_outputs;
    }
    if (pixels % BLOCK_PIXELS != 0)
        convolve_block(shape, traits, &walk, input, filters, output, patch, pixels % BLOCK_PIXELS);
}

#endif
