/* Any maximum pool of 8-bit integers. */
#ifndef GRI_EXPORT_KERNELS_MAX_POOL_S8_H
#define GRI_EXPORT_KERNELS_MAX_POOL_S8_H

#include "export/kernels/pool_shape.h"

KERNEL void max_pool_s8(const struct pool_shape *shape, const int8_t *input, int8_t *output)
{
    struct pool_window window;
    FOR_EACH_WINDOW (shape, window)
        for (int32_t channel = 0; channel < shape->channels; channel++) {
            int8_t best = INT8_MIN;
            FOR_EACH_TAP (shape, window)
                if (input[place + channel] > best)
                    best = input[place + channel];
            *output++ = best;
        }
}

#endif
