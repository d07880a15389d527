/* Multiplying 8-bit integers that have the same shape. */
#ifndef GRI_EXPORT_KERNELS_MULTIPLY_S8_H
#define GRI_EXPORT_KERNELS_MULTIPLY_S8_H

#include "export/kernels/binary_s8_shape.h"

KERNEL void multiply_s8(const struct binary_s8_shape *shape, const int8_t *a, const int8_t *b,
                        int8_t *output)
{
    for (int32_t i = 0; i < shape->count; i++)
        output[i] = requantize(&shape->result, (a[i] - shape->a_zero) * (b[i] - shape->b_zero),
                               &shape->scales[2], 3);
}

#endif
