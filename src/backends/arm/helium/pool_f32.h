/* Pools of floats, four channels at a time. */
#ifndef GRI_BACKENDS_ARM_HELIUM_POOL_F32_H
#define GRI_BACKENDS_ARM_HELIUM_POOL_F32_H

#include "backends/arm/helium/floats.h"
#include "export/kernels/float_bits.h"
#include "export/kernels/pool_shape.h"

KERNEL void pool_floats(const struct pool_shape *shape, int averages, const float *input,
                        float *output)
{
    struct pool_window window;
    FOR_EACH_WINDOW (shape, window) {
        for (int32_t channel = 0; channel < shape->channels; channel += 4) {
            int32_t count = count_from(channel, shape->channels, 4);
            float32x4_t so_far = vdupq_n_f32(averages ? 0.0f : -endless());
            FOR_EACH_TAP (shape, window) {
                float32x4_t next = load_floats(&input[place + channel], count);
                so_far = averages ? vaddq_f32(so_far, next) : vmaxnmq_f32(so_far, next);
            }
            if (averages)
                so_far = vmulq_n_f32(so_far, 1.0f / (float)window.divisor);
            store_floats(&output[channel], so_far, count);
        }
        output += shape->channels;
    }
}

KERNEL void helium_max_pool_f32(const struct pool_shape *shape, const float *input, float *output)
{
    pool_floats(shape, 0, input, output);
}

KERNEL void helium_average_pool_f32(const struct pool_shape *shape, const float *input,
                                    float *output)
{
    pool_floats(shape, 1, input, output);
}

#endif
