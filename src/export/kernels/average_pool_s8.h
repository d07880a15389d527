/* Any average pool of 8-bit integers. */
#ifndef GRI_EXPORT_KERNELS_AVERAGE_POOL_S8_H
#define GRI_EXPORT_KERNELS_AVERAGE_POOL_S8_H

#include "export/kernels/average_s8_shape.h"

KERNEL void average_pool_s8(const struct average_s8_shape *shape, const int8_t *input,
                            int8_t *output)
{
    struct pool_window window;
    FOR_EACH_WINDOW (&shape->pool, window)
        for (int32_t channel = 0; channel < shape->pool.channels; channel++) {
            int32_t sum = -shape->input_zero * window.rows * window.columns;
            FOR_EACH_TAP (&shape->pool, window)
                sum += input[place + channel];
            *output++ = mean_s8(shape, sum, window.divisor);
        }
}

#endif
