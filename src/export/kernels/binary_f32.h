/* Any function of two tensors of floats. */
#ifndef GRI_EXPORT_KERNELS_BINARY_F32_H
#define GRI_EXPORT_KERNELS_BINARY_F32_H

#include "export/kernels/binary_shape.h"

/* A maximum or a minimum is NaN if either operand is. */
KERNEL float combine_f32(int32_t function, float a, float b)
{
    if (function == PAIR_SUM)
        return a + b;
    if (function == PAIR_DIFFERENCE)
        return a - b;
    if (function == PAIR_PRODUCT)
        return a * b;
    if (function == PAIR_QUOTIENT)
        return a / b;
    if (function == PAIR_LEAK)
        return a < 0 ? a * b : a;
    return (function == PAIR_MAXIMUM ? a > b : a < b) || a != a ? a : b;
}

KERNEL void binary_f32(const struct binary_shape *shape, const float *a, const float *b,
                       float *output)
{
    FOR_EACH_PAIR (&shape->pairs)
        *output++ = combine_f32(shape->function, a[PAIRED(shape->pairs.a_strides)],
                                b[PAIRED(shape->pairs.b_strides)]);
}

#endif
