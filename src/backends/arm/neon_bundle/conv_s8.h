/* Any convolution of bytes, four pixels by eight output channels at a time.
 *
 * The windows are first copied to a patch as 16-bit integers, less the zero point, each with room
 * for a multiple of four. Each group's channels are padded to a multiple of eight in every table.
 * The weights are [eight channels][element of the window][channel]. */
#ifndef GRI_BACKENDS_ARM_NEON_BUNDLE_CONV_S8_H
#define GRI_BACKENDS_ARM_NEON_BUNDLE_CONV_S8_H

#include "backends/arm/bundle/walk.h"
#include "backends/arm/neon_bundle/finish.h"
#include "export/kernels/conv_s8_shape.h"

enum {
    BLOCK_PIXELS = 4
};

struct filter_tables {
    const int8_t *weights;
    const int8_t *zeros; /* of the weights; may be null */
    const int32_t *biases;
    const scale_t *scales;
};

KERNEL int32_t window_room(const struct conv_s8_shape *shape)
{
    return (shape->rows.taps * shape->columns.taps * shape->group_inputs + 3) & ~3;
}

KERNEL void copy_tap(const struct conv_s8_shape *shape, const int8_t *pixel, int is_padding,
                     int16_t *patch)
{
    int32_t whole = shape->group_inputs & ~7;
    int8x8_t zeros = vdup_n_s8((int8_t)shape->input_zero);
    UNROLL_4
    for (int32_t i = 0; i < whole; i += 8) {
        int16x8_t values = vsubl_s8(is_padding ? zeros : vld1_s8(&pixel[i]), zeros);
        __asm__("" : "+w"(values)); /* or padding could become a call of memset */
        vst1q_s16(&patch[i], values);
    }
    UNROLL_4
    for (int32_t i = whole; i < shape->group_inputs; i++) {
        int32_t value = is_padding ? 0 : pixel[i] - shape->input_zero;
        __asm__("" : "+r"(value));
        patch[i] = (int16_t)value;
    }
}

KERNEL void copy_window(const struct conv_s8_shape *shape, const struct walk *walk,
                        const int8_t *input, int16_t *patch)
{
    int32_t depth = shape->group_inputs;
    for (int32_t row = 0; row < shape->rows.taps; row++) {
        UNROLL_4
        for (int32_t column = 0; column < shape->columns.taps; column++, patch += depth) {
            if (is_on_input(walk, row, column))
                copy_tap(shape, &input[pixel_under(walk, row, column) * shape->groups * depth], 0,
                         patch);
            else
                copy_tap(shape, 0, 1, patch);
        }
    }
}

#define ADD_ELEMENT(lane)                                                                          \
    do {                                                                                           \
        int16x8_t wide = vsubl_s8(vld1_s8(&weights[8 * (lane)]), zeros);                           \
        UNROLL_ALL                                                                                 \
        for (int32_t i = 0; i < pixels; i++) {                                                     \
            low[i] = vmlal_lane_s16(low[i], vget_low_s16(wide), x[i], lane);                       \
            high[i] = vmlal_lane_s16(high[i], vget_high_s16(wide), x[i], lane);                    \
        }                                                                                          \
    } while (0)

KERNEL void add_windows(const int8_t *weights, int8x8_t zeros, const int16_t *patch, int32_t room,
                        int32_t pixels, int32x4_t *low, int32x4_t *high)
{
    for (const int16_t *end = patch + room; patch != end; patch += 4, weights += 32) {
        int16x4_t x[BLOCK_PIXELS];
        UNROLL_ALL
        for (int32_t i = 0; i < pixels; i++)
            x[i] = vld1_s16(&patch[i * room]);
        ADD_ELEMENT(0);
        ADD_ELEMENT(1);
        ADD_ELEMENT(2);
        ADD_ELEMENT(3);
    }
}

/* All the channels of one group. */
KERNEL void filter_patch(const struct conv_s8_shape *shape, const struct filter_tables *tables,
                         int32_t group, const int16_t *patch, int32_t pixels, int8_t *output)
{
    int32_t channels = shape->group_outputs;
    int32_t padded = (channels + 7) & ~7;
    for (int32_t channel = 0; channel < channels; channel += 8) {
        int32_t entry = group * padded + channel;
        int32x4_t low[BLOCK_PIXELS];
        int32x4_t high[BLOCK_PIXELS];
        UNROLL_ALL
        for (int32_t i = 0; i < pixels; i++) {
            low[i] = vld1q_s32(&tables->biases[entry]);
            high[i] = vld1q_s32(&tables->biases[entry + 4]);
        }
        add_windows(&tables->weights[entry * window_room(shape)],
                    tables->zeros ? vld1_s8(&tables->zeros[entry]) : vdup_n_s8(0), patch,
                    window_room(shape), pixels, low, high);
        int8x8_t bytes[BLOCK_PIXELS];
        UNROLL_ALL
        for (int32_t i = 0; i < pixels; i++)
            bytes[i] = finish_channels(&shape->result, low[i], high[i], &tables->scales[entry],
                                       shape->groups * padded);
        UNROLL_ALL
        for (int32_t i = 0; i < pixels; i++) {
            int8_t *place = &output[(i * shape->groups + group) * channels + channel];
            if (channels == padded || channel + 8 < padded)
                vst1_s8(place, bytes[i]);
            else
                store_some_bytes(place, bytes[i], channels & 7);
        }
    }
}

KERNEL void convolve_block(const struct conv_s8_shape *shape, const struct filter_tables *tables,
                           struct walk *walk, const int8_t *input, int8_t *output, int16_t *patch,
                           int32_t pixels)
{
    struct walk start;
    copy_walk(&start, walk);
    for (int32_t group = 0; group < shape->groups; group++) {
        copy_walk(walk, &start);
        for (int32_t i = 0; i < pixels; i++, walk_on(walk))
            copy_window(shape, walk, &input[group * shape->group_inputs],
                        &patch[i * window_room(shape)]);
        filter_patch(shape, tables, group, patch, pixels, output);
    }
}

KERNEL void conv_s8_neon(const struct conv_s8_shape *shape, const int8_t *input,
                         const int8_t *weights, const int8_t *weight_zeros, const int32_t *biases,
                         const scale_t *scales, int8_t *output, int16_t *patch)
{
    int32_t pixels = shape->batch * shape->rows.outputs * shape->columns.outputs;
    int32_t rest = pixels & (BLOCK_PIXELS - 1);
    struct filter_tables tables = {weights, weight_zeros, biases, scales};
    struct walk walk;
    start_walk(&walk, &shape->rows, &shape->columns);
    for (int32_t left = pixels - rest; left > 0; left -= BLOCK_PIXELS) {
        convolve_block(shape, &tables, &walk, input, output, patch, BLOCK_PIXELS);
        output += BLOCK_PIXELS * shape->groups * shape->group_outputs;
    }
    if (rest > 0)
        convolve_block(shape, &tables, &walk, input, output, patch, rest);
}

#endif
