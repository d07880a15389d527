/* A depthwise convolution of bytes, eight channels at a time. The weights are [tap][channel], less
 * their zero points. */
#ifndef GRI_BACKENDS_ARM_NEON_BUNDLE_DEPTHWISE_S8_H
#define GRI_BACKENDS_ARM_NEON_BUNDLE_DEPTHWISE_S8_H

#include "backends/arm/bundle/walk.h"
#include "backends/arm/neon_bundle/finish.h"
#include "export/kernels/conv_s8_shape.h"

/* `padding` is a pixel of the input's zero point. */
KERNEL void depthwise_s8_neon(const struct conv_s8_shape *shape, const int8_t *input,
                              const int16_t *weights, const int32_t *biases, const scale_t *scales,
                              const int8_t *padding, int8_t *output, void *scratch)
{
    int32_t channels = shape->groups;
    int8x8_t zeros = vdup_n_s8((int8_t)shape->input_zero);
    tap_pointer *taps = scratch;
    struct walk walk;
    start_walk(&walk, &shape->rows, &shape->columns);
    for (int32_t left = shape->batch * shape->rows.outputs * shape->columns.outputs; left > 0;
         left--, walk_on(&walk), output += channels) {
        point_at_taps(&walk, input, channels, padding, taps, 1);
        for (int32_t next = 0; next < channels; next += 8) {
            int32_t channel = block_start(next, 8, channels);
            const int16_t *filters = &weights[channel];
            int32x4_t low = vld1q_s32(&biases[channel]);
            int32x4_t high = vld1q_s32(&biases[channel + 4]);
            UNROLL_16
            for (int32_t tap = 0; tap < shape->rows.taps * shape->columns.taps; tap++) {
                int16x8_t x = vsubl_s8(vld1_s8((const int8_t *)taps[tap] + channel), zeros);
                int16x8_t wide = vld1q_s16(&filters[tap * channels]);
                low = vmlal_s16(low, vget_low_s16(x), vget_low_s16(wide));
                high = vmlal_s16(high, vget_high_s16(x), vget_high_s16(wide));
            }
            vst1_s8(&output[channel],
                    finish_channels(&shape->result, low, high, &scales[channel], channels));
        }
    }
}

#endif
