/* Any pool of floats. */
#ifndef GRI_EXPORT_KERNELS_POOL_F32_H
#define GRI_EXPORT_KERNELS_POOL_F32_H

#include "export/kernels/float_bits.h"
#include "export/kernels/pool_shape.h"

KERNEL void max_pool_f32(const struct pool_shape *shape, const float *input, float *output)
{
    struct pool_window window;
    FOR_EACH_WINDOW (shape, window)
        for (int32_t channel = 0; channel < shape->channels; channel++) {
            float best = -endless();
            FOR_EACH_TAP (shape, window)
                best = input[place + channel] > best ? input[place + channel] : best;
            *output++ = best;
        }
}

KERNEL void average_pool_f32(const struct pool_shape *shape, const float *input, float *output)
{
    struct pool_window window;
    FOR_EACH_WINDOW (shape, window)
        for (int32_t channel = 0; channel < shape->channels; channel++) {
            float sum = 0;
            FOR_EACH_TAP (shape, window)
                sum += input[place + channel];
            *output++ = sum / (float)window.divisor;
        }
}

#endif
