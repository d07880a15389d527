/* A depthwise convolution of bytes, four channels by two taps at a time.
 *
 * For each four channels, the filters have: four biases, which allow for the input's zero point;
 * for each two taps, a word for each channel, with a 16-bit weight for each tap; for an odd tap at
 * the end, the weights of channels 0, 2, 1 and 3; and four scales. */
#ifndef GRI_BACKENDS_ARM_DSP_DEPTHWISE_S8_H
#define GRI_BACKENDS_ARM_DSP_DEPTHWISE_S8_H

#include "backends/arm/bundle/walk.h"
#include "backends/arm/dsp/finish.h"
#include "export/kernels/conv_s8_shape.h"

/* `bytes` has two channels of one tap, and then of the other. */
KERNEL const int32_t *add_two_channels(const int32_t *filters, int32_t bytes, int32_t *sums)
{
    int32_t first;
    int32_t second;
    TAKE_2(filters, first, second);
    ADD_PRODUCTS(sums[0], even_bytes(bytes), first);
    ADD_PRODUCTS(sums[1], odd_bytes(bytes), second);
    return filters;
}

KERNEL const int32_t *add_taps(const int32_t *filters, const tap_pointer *taps, int32_t count,
                               int32_t channel, int32_t *sums)
{
    UNROLL_4
    for (int32_t pair = count >> 1; pair > 0; pair--, taps += 2) {
        int32_t a = load_word((const int8_t *)taps[0] + channel);
        int32_t b = load_word((const int8_t *)taps[1] + channel);
        int32_t low = low_halves(a, b);
        int32_t high = high_halves(a, b);
        filters = add_two_channels(filters, low, &sums[0]);
        filters = add_two_channels(filters, high, &sums[2]);
    }
    if (count & 1) {
        int32_t bytes = load_word((const int8_t *)taps[0] + channel);
        int32_t weights[2];
        TAKE_2(filters, weights[0], weights[1]);
        UNROLL_ALL
        for (int32_t i = 0; i < 2; i++) {
            int32_t halves = i == 0 ? even_bytes(bytes) : odd_bytes(bytes);
            ADD_LOW_PRODUCT(sums[i], halves, weights[i]);
            ADD_HIGH_PRODUCT(sums[i + 2], halves, weights[i]);
        }
    }
    return filters;
}

/* `padding` is a pixel of the input's zero point. */
KERNEL void depthwise_s8_dsp(const struct conv_s8_shape *shape, int traits, const int8_t *input,
                             const int32_t *filters, const int8_t *padding, int8_t *output,
                             void *taps)
{
    int32_t channels = shape->groups;
    struct walk walk;
    start_walk(&walk, &shape->rows, &shape->columns);
    for (int32_t left = shape->batch * shape->rows.outputs * shape->columns.outputs; left > 0;
         left--, walk_on(&walk), output += channels) {
        const int32_t *words = filters;
        point_at_taps(&walk, input, channels, padding, taps, 1);
        for (int32_t next = 0; next < channels; next += 4) {
            int32_t channel = block_start(next, 4, channels);
            int32_t sums[4];
            TAKE_2(words, sums[0], sums[1]);
            TAKE_2(words, sums[2], sums[3]);
            words = add_taps(words, taps, shape->rows.taps * shape->columns.taps, channel, sums);
            int8_t *bytes = &output[channel];
            UNROLL_ALL
            for (int32_t i = 0; i < 4; i++) {
                struct scale scale;
                words = take_scale(words, &scale);
                bytes[i] = finish_sum(&shape->result, traits, sums[i], &scale);
            }
        }
    }
}

#endif
