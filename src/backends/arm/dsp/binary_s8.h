/* Functions of two tensors of bytes, with the instructions that round and saturate. */
#ifndef GRI_BACKENDS_ARM_DSP_BINARY_S8_H
#define GRI_BACKENDS_ARM_DSP_BINARY_S8_H

#include "backends/arm/dsp/finish.h"
#include "export/kernels/binary_s8_shape.h"

/* `entry` is one of the shape's three scales, and a and b have had their zero points taken off. */
#if FIXED_ROUNDING
KERNEL int32_t rescale_by(const struct binary_s8_shape *shape, int entry, int32_t value)
{
    int32_t mantissa = shape->scales[entry];
    int32_t exponent = shape->scales[entry + 3];
    if (mantissa < 1 << 30 || exponent > 0)
        return rescale(value, mantissa, exponent);
    int32_t high = add_fraction(value, (int32_t)(2 * (uint32_t)mantissa));
    return exponent == 0 ? high : (((high + (high >> 31)) >> (-exponent - 1)) + 1) >> 1;
}

KERNEL int8_t scaled_byte(const struct binary_s8_shape *shape, int entry, int32_t value)
{
    return steps_to_byte(&shape->result, rescale_by(shape, entry, value));
}

KERNEL int8_t sum_byte(const struct binary_s8_shape *shape, int32_t a, int32_t b)
{
    a = rescale_by(shape, 0, a * (1 << 20));
    b = rescale_by(shape, 1, b * (1 << 20));
    return scaled_byte(shape, 2, shape->function == PAIR_SUM ? a + b : a - b);
}
#else
KERNEL int8_t scaled_byte(const struct binary_s8_shape *shape, int entry, int32_t value)
{
    return float_to_byte(&shape->result, (float)value * shape->scales[entry]);
}

KERNEL int8_t sum_byte(const struct binary_s8_shape *shape, int32_t a, int32_t b)
{
    float left = (float)a * shape->scales[0];
    float right = (float)b * shape->scales[1];
    KEEP_UNFUSED(left, right);
    return float_to_byte(&shape->result, shape->function == PAIR_SUM ? left + right : left - right);
}
#endif

KERNEL int8_t combine_bytes(const struct binary_s8_shape *shape, int32_t a, int32_t b)
{
    a -= shape->a_zero;
    b -= shape->b_zero;
    if (shape->function == PAIR_PRODUCT)
        return scaled_byte(shape, 2, a * b);
    if (shape->function == PAIR_SUM || shape->function == PAIR_DIFFERENCE)
        return sum_byte(shape, a, b);
    int8_t left = scaled_byte(shape, 0, a);
    int8_t right = scaled_byte(shape, 1, b);
    return (int8_t)((left > right) == (shape->function == PAIR_MAXIMUM) ? left : right);
}

KERNEL void binary_s8_dsp(const struct binary_s8_shape *shape, const int8_t *a, const int8_t *b,
                          int8_t *output)
{
    for (int32_t left = shape->count; left > 0; left--)
        *output++ = combine_bytes(shape, *a++, *b++);
}

KERNEL void broadcast_s8_dsp(const struct binary_s8_shape *shape, const int8_t *a, const int8_t *b,
                             int8_t *output)
{
    FOR_EACH_PAIR (&shape->pairs)
        *output++ = combine_bytes(shape, a[PAIRED(shape->pairs.a_strides)],
                                  b[PAIRED(shape->pairs.b_strides)]);
}

#endif
