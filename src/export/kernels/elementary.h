/* The functions that would otherwise need libm, each good to about a millionth. */
#ifndef GRI_EXPORT_KERNELS_ELEMENTARY_H
#define GRI_EXPORT_KERNELS_ELEMENTARY_H

#include "export/kernels/float_bits.h"

/* Results below the least normal float are 0. */
KERNEL float exp_f32(float x)
{
    if (!(x > -87.3f))
        return is_nan_f32(x) ? x : 0;
    x = x > 89 ? 89 : x;
    int32_t twos = (int32_t)(x * 1.44269504f + 128.5f) - 128;
    /* log(2) is in two parts, of which the first multiplies exactly. */
    float rest = x - (float)twos * 0.693359375f + (float)twos * 2.12194440e-4f;
    float series = 1.0f / 24 + rest * (1.0f / 120 + rest * (1.0f / 720));
    series = 1 + rest * (1 + rest * (0.5f + rest * (1.0f / 6 + rest * series)));
    if (twos > 127)
        return series * 2 * float_from(0x7F000000);
    return series * float_from((uint32_t)(twos + 127) << 23);
}

KERNEL float log_f32(float x)
{
    if (!(x > 0 && x < endless()))
        return x == 0 ? -endless() : x < 0 ? float_from(0x7FC00000) : x;
    int32_t is_tiny = x < 0x1p-100f;
    uint32_t bits = bits_of(is_tiny ? x * 0x1p32f : x);
    /* This leaves a fraction between the roots of 1/2 and 2. */
    int32_t twos = (int32_t)((bits + 0x004AFB0D) >> 23) - 127;
    float fraction = float_from(bits - ((uint32_t)twos << 23));
    float ratio = (fraction - 1) / (fraction + 1);
    float square = ratio * ratio;
    float series = 2 + square * (2.0f / 3 + square * (2.0f / 5 + square * (2.0f / 7)));
    return (float)(twos - 32 * is_tiny) * 0.693147181f + ratio * series;
}

/* Halving the exponent comes within 7%, and each of Newton's steps squares the error. */
KERNEL float sqrt_f32(float x)
{
    if (!(x > 0 && x < endless()))
        return x < 0 ? float_from(0x7FC00000) : x;
    int32_t is_tiny = x < 0x1p-100f;
    x = is_tiny ? x * 0x1p32f : x;
    float root = float_from((bits_of(x) >> 1) + 0x1FC00000);
    for (int32_t i = 0; i < 3; i++)
        root = 0.5f * (root + x / root);
    return is_tiny ? root * 0x1p-16f : root;
}

KERNEL float abs_f32(float x)
{
    return float_from(bits_of(x) & 0x7FFFFFFF);
}

/* erfc(x) * exp(x * x) for x >= 0, by Hastings's fit. */
KERNEL float scaled_erfc_f32(float x)
{
    float t = 1 / (1 + 0.3275911f * x);
    return t * (0.254829592f +
                t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
}

#endif
