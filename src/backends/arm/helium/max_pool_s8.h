/* Maximum pools of 8-bit integers, 16 channels at a time. */
#ifndef GRI_BACKENDS_ARM_HELIUM_MAX_POOL_S8_H
#define GRI_BACKENDS_ARM_HELIUM_MAX_POOL_S8_H

#include "backends/arm/helium/vectors.h"
#include "export/kernels/pool_shape.h"

KERNEL void helium_max_pool_s8(const struct pool_shape *shape, const int8_t *input, int8_t *output)
{
    struct pool_window window;
    FOR_EACH_WINDOW (shape, window) {
        for (int32_t channel = 0; channel < shape->channels; channel += 16) {
            int32_t count = count_from(channel, shape->channels, 16);
            int8x16_t best = vdupq_n_s8(INT8_MIN);
            FOR_EACH_TAP (shape, window)
                best = vmaxq_s8(best, load_16_bytes(&input[place + channel], count));
            store_16_bytes(&output[channel], best, count);
        }
        output += shape->channels;
    }
}

#endif
