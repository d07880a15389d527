/* Functions of each lane of a vector, accurate to a few units in the last place. */
#ifndef GRI_BACKENDS_CPU_KERNELS_FUNCTIONS_H
#define GRI_BACKENDS_CPU_KERNELS_FUNCTIONS_H

#include "backends/cpu/kernels/vector.h"

INLINE vector absolute(vector x)
{
    return (vector)((bits)x & 0x7fffffffU);
}

/* For n from -126 to 127. */
INLINE vector power_of_two(integers n)
{
    return (vector)(((bits)n + 127) << 23);
}

/* Finds n and the result f, with exp(x) = 2^n * (1 + f). |x| must be below 170. */
INLINE vector reduce_exponential(vector x, integers *n)
{
    /* Adding this leaves the nearest integer in the low bits. */
    const vector rounder = splat(0x1.8p23F);
    vector shifted = multiply_add(x, splat((float)M_LOG2E), rounder);
    vector whole = shifted - rounder;
    *n = (integers)((bits)shifted - (bits)rounder);

    /* ln 2 in two parts, the first so short that its product is exact. */
    const float ln2_high = 0x1.62e4p-1F;
    vector r = multiply_add(whole, splat(-ln2_high), x);
    r = multiply_add(whole, splat((float)(ln2_high - M_LN2)), r);

    /* |r| <= ln 2 / 2, so the first term that Taylor's series leaves out is below 6e-9. */
    vector series = multiply_add(r, splat(1.0F / 5040), splat(1.0F / 720));
    series = multiply_add(r, series, splat(1.0F / 120));
    series = multiply_add(r, series, splat(1.0F / 24));
    series = multiply_add(r, series, splat(1.0F / 6));
    series = multiply_add(r, series, splat(0.5F));
    return multiply_add(r * r, series, r);
}

INLINE vector exponential(vector x)
{
    integers n;
    vector fraction = reduce_exponential(clamp(x, -105, 89), &n);
    /* In two factors, so that overflow and underflow come from the product and not the bits. */
    integers half = n >> 1;
    return (fraction + 1) * power_of_two(half) * power_of_two(n - half);
}

INLINE vector sigmoid(vector x)
{
    vector small = exponential(-absolute(x));
    return choose(x < 0, small, splat(1)) / (small + 1);
}

/* From exp(2|x|) - 1, formed so that nothing cancels near zero. Past 10 the result rounds to 1. */
INLINE vector hyperbolic_tangent(vector x)
{
    integers n;
    vector fraction = reduce_exponential(at_most(absolute(x), splat(10)) * 2, &n);
    vector power = power_of_two(n);
    vector grown = multiply_add(power, fraction, power - 1);
    return (vector)((bits)(grown / (grown + 2)) | ((bits)x & 0x80000000U));
}

#endif
