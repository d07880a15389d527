/* Functions of two 8-bit integers. */
#ifndef GRI_EXPORT_KERNELS_BINARY_S8_SHAPE_H
#define GRI_EXPORT_KERNELS_BINARY_S8_SHAPE_H

#include "export/kernels/broadcast.h"
#include "export/kernels/rescale.h"

struct binary_s8_shape {
    int32_t count; /* of the output's elements */
    int32_t function;
    int32_t a_zero;
    int32_t b_zero;
    scale_t scales[6]; /* a table of 3: for a, for b and for the output */
    struct result result;
    struct broadcast pairs; /* only if the inputs differ in shape or order */
};

/* a and b have had their zero points taken off. */
#if FIXED_ROUNDING
KERNEL int8_t sum_s8(const struct binary_s8_shape *shape, int32_t a, int32_t b)
{
    a = rescale(a * (1 << 20), shape->scales[0], shape->scales[3]);
    b = rescale(b * (1 << 20), shape->scales[1], shape->scales[4]);
    return requantize(&shape->result, shape->function == PAIR_SUM ? a + b : a - b,
                      &shape->scales[2], 3);
}
#else
/* Each product is rounded. Only `volatile` keeps every compiler, under any flags, from fusing one
 * with the addition. */
KERNEL int8_t sum_s8(const struct binary_s8_shape *shape, int32_t a, int32_t b)
{
    volatile float left = (float)a * shape->scales[0];
    volatile float right = (float)b * shape->scales[1];
    return round_and_saturate(&shape->result,
                              shape->function == PAIR_SUM ? left + right : left - right);
}
#endif

/* One element of the output, from one of each input. */
KERNEL int8_t combine_s8(const struct binary_s8_shape *shape, int32_t a, int32_t b)
{
    a -= shape->a_zero;
    b -= shape->b_zero;
    if (shape->function == PAIR_PRODUCT)
        return requantize(&shape->result, a * b, &shape->scales[2], 3);
    if (shape->function == PAIR_SUM || shape->function == PAIR_DIFFERENCE)
        return sum_s8(shape, a, b);
    int8_t left = requantize(&shape->result, a, &shape->scales[0], 3);
    int8_t right = requantize(&shape->result, b, &shape->scales[1], 3);
    return (int8_t)((left > right) == (shape->function == PAIR_MAXIMUM) ? left : right);
}

#endif
