/* Any function of two tensors of 8-bit integers. */
#ifndef GRI_EXPORT_KERNELS_BINARY_S8_H
#define GRI_EXPORT_KERNELS_BINARY_S8_H

#include "export/kernels/binary_s8_shape.h"

/* The inputs have the same shape. */
KERNEL void binary_s8(const struct binary_s8_shape *shape, const int8_t *a, const int8_t *b,
                      int8_t *output)
{
    for (int32_t i = 0; i < shape->count; i++)
        output[i] = combine_s8(shape, a[i], b[i]);
}

KERNEL void broadcast_s8(const struct binary_s8_shape *shape, const int8_t *a, const int8_t *b,
                         int8_t *output)
{
    FOR_EACH_PAIR (&shape->pairs)
        *output++ =
            combine_s8(shape, a[PAIRED(shape->pairs.a_strides)], b[PAIRED(shape->pairs.b_strides)]);
}

#endif
