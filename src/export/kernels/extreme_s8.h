/* The maximum or minimum of bytes as they are. */
#ifndef GRI_EXPORT_KERNELS_EXTREME_S8_H
#define GRI_EXPORT_KERNELS_EXTREME_S8_H

#include "export/kernels/binary_shape.h"

KERNEL void extreme_s8(const struct binary_shape *shape, const int8_t *a, const int8_t *b,
                       int8_t *output)
{
    FOR_EACH_PAIR (&shape->pairs) {
        int8_t left = a[PAIRED(shape->pairs.a_strides)];
        int8_t right = b[PAIRED(shape->pairs.b_strides)];
        *output++ = (int8_t)((left > right) == (shape->function == PAIR_MAXIMUM) ? left : right);
    }
}

#endif
