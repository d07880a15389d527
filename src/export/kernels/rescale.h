/* Bringing a 32-bit sum to the scale of an 8-bit result. */
#ifndef GRI_EXPORT_KERNELS_RESCALE_H
#define GRI_EXPORT_KERNELS_RESCALE_H

#include "export/kernels/kernel.h"

/* The zero point of a result, and the bounds of what is stored. */
struct result {
    int32_t zero;
    int32_t low;
    int32_t high;
};

/* If clang vectorises a conversion for Helium, it may get a scale that is a power of two wrong. */
#if defined __clang__ && defined __ARM_FEATURE_MVE && __ARM_FEATURE_MVE > 1
#define KEEP_SCALAR(real) __asm__("" : "+t"(real))
#else
#define KEEP_SCALAR(real) (void)0
#endif

#if FIXED_ROUNDING
/* A table of scales has each one's mantissa, and then each one's exponent. */
typedef int32_t scale_t;

/* sum * mantissa * 2^(exponent - 31), rounded twice as in TensorFlow Lite Micro. */
KERNEL int32_t rescale(int32_t sum, int32_t mantissa, int32_t exponent)
{
    int32_t shifted = exponent > 0 ? (int32_t)((uint32_t)sum << exponent) : sum;
    int32_t high = (int32_t)(((int64_t)shifted * mantissa + 0x40000000) >> 31);
    if (exponent >= 0)
        return high;
    int32_t halves = (high - (high < 0)) >> (-exponent - 1);
    return (halves >> 1) + (halves & 1);
}

KERNEL int8_t saturate(const struct result *result, int32_t steps)
{
    steps = steps < result->low - result->zero ? result->low - result->zero : steps;
    steps = steps > result->high - result->zero ? result->high - result->zero : steps;
    return (int8_t)(steps + result->zero);
}

/* `scale` is an entry of a table of `count`. */
KERNEL int8_t requantize(const struct result *result, int32_t sum, const scale_t *scale,
                         int32_t count)
{
    return saturate(result, rescale(sum, scale[0], scale[count]));
}
#else
typedef float scale_t;

/* Adding 1.5 * 2^23 rounds with ties to even, and leaves the integer in the low bits. The clamp
 * before it keeps a compiler from fusing that addition with a multiplication. */
KERNEL int8_t round_and_saturate(const struct result *result, float steps)
{
    float low = (float)(result->low - result->zero);
    float high = (float)(result->high - result->zero);
    union {
        float real;
        int32_t bits;
    } sum;
    steps = steps < low ? low : steps;
    sum.real = (steps > high ? high : steps) + 12582912.0f;
    return (int8_t)(sum.bits - 0x4B400000 + result->zero);
}

/* `scale` is an entry of a table of `count`. */
KERNEL int8_t requantize(const struct result *result, int32_t sum, const scale_t *scale,
                         int32_t count)
{
    (void)count;
    float real = (float)sum;
    KEEP_SCALAR(real);
    return round_and_saturate(result, real * *scale);
}
#endif

#endif
