/* A depthwise convolution of floats, four channels at a time. A target's floats.h comes before
 * this. For each four channels, the filters have the biases, and then the weights of each tap. */
#ifndef GRI_BACKENDS_ARM_BUNDLE_DEPTHWISE_F32_H
#define GRI_BACKENDS_ARM_BUNDLE_DEPTHWISE_F32_H

#include "backends/arm/bundle/finish_f32.h"
#include "backends/arm/bundle/walk.h"

/* `padding` is a pixel of zeros. `residual` and `slopes` may be null. */
KERNEL void depthwise_f32_blocked(const struct conv_f32_shape *shape, const float *input,
                                  const float *filters, const float *residual, const float *slopes,
                                  const float *padding, float *output, void *scratch)
{
    int32_t pixels = shape->batch * shape->rows.outputs * shape->columns.outputs;
    int32_t channels = shape->groups;
    struct ending ending = {&shape->activation, residual, slopes, output};
    tap_pointer *taps = scratch;
    struct walk walk;
    start_walk(&walk, &shape->rows, &shape->columns);
    for (int32_t pixel = 0; pixel < pixels; pixel++, walk_on(&walk)) {
        const float *next_weights = filters;
        point_at_taps(&walk, input, channels * (int32_t)sizeof(float), padding, taps, 1);
        for (int32_t next = 0; next < channels; next += 4, next_weights += 4) {
            int32_t channel = block_start(next, 4, channels);
            quad sums;
            load_quad(&sums, next_weights);
            UNROLL_16
            for (int32_t tap = 0; tap < shape->rows.taps * shape->columns.taps; tap++) {
                quad x;
                quad weights;
                load_quad(&x, (const float *)taps[tap] + channel);
                load_quad(&weights, next_weights += 4);
                add_quad_products(&sums, &x, &weights);
            }
            finish_quad(&ending, &sums, pixel * channels + channel, channel, 4);
        }
    }
}

#endif
