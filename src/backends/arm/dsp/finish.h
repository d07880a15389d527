/* From sums to bytes. Scales lie among the weights, so that one register points at both. */
#ifndef GRI_BACKENDS_ARM_DSP_FINISH_H
#define GRI_BACKENDS_ARM_DSP_FINISH_H

#include "backends/arm/dsp/instructions.h"
#include "export/kernels/rescale.h"

/* What the exporter has found out about a layer. */
enum {
    PLAIN = 0,
    SMALL_SCALES = 1, /* rounding is fixed, and every scale is positive and below a half */
    WEIGHT_ZEROS = 2, /* the weights have zero points */
};

/* The conversion saturates, and rounds ties to even as the multiplication before it does. */
#ifdef __ARM_FP
#define HAS_FPU 1
#define KEEP_UNFUSED(a, b) __asm__("" : "+t"(a), "+t"(b))
#define ROUND_TO_WORD(word, real)                                                                  \
    __asm__ volatile("vcvtr.s32.f32 %1, %1\n\tvmov %0, %1" : "=r"(word), "+t"(real))
#else
#define HAS_FPU 0
#define KEEP_UNFUSED(a, b) (void)0
#define ROUND_TO_WORD(word, real) (void)(real)
#endif

KERNEL int8_t clamp_byte(const struct result *result, int32_t byte)
{
    byte = result->low > INT8_MIN && byte < result->low ? result->low : byte;
    return (int8_t)(result->high < INT8_MAX && byte > result->high ? result->high : byte);
}

KERNEL int8_t steps_to_byte(const struct result *result, int32_t steps)
{
    return clamp_byte(result,
                      saturate_to_byte(result->zero ? add_saturating(steps, result->zero) : steps));
}

#if FIXED_ROUNDING
/* A scale is its mantissa and exponent. A small one is twice its mantissa less 2^32, and one less
 * than its shift to the right. */
struct scale {
    int32_t factor;
    int32_t shift;
};

KERNEL const int32_t *take_scale(const int32_t *words, struct scale *scale)
{
    TAKE_2(words, scale->factor, scale->shift);
    return words;
}

KERNEL int8_t finish_sum(const struct result *result, int traits, int32_t sum,
                         const struct scale *scale)
{
    if (!(traits & SMALL_SCALES))
        return steps_to_byte(result, rescale(sum, scale->factor, scale->shift));
    int32_t high = add_fraction(sum, scale->factor);
    int32_t halves = (high + (high >> 31)) >> scale->shift;
    return clamp_byte(result, halve_to_byte(add_saturating(halves, 2 * result->zero + 1)));
}
#else
struct scale {
    float factor;
};

typedef float __attribute__((may_alias)) float_among_words;

KERNEL const int32_t *take_scale(const int32_t *words, struct scale *scale)
{
    scale->factor = *(const float_among_words *)words;
    return words + 1;
}

KERNEL int8_t float_to_byte(const struct result *result, float steps)
{
    if (!HAS_FPU)
        return round_and_saturate(result, steps);
    int32_t rounded = 0;
    ROUND_TO_WORD(rounded, steps);
    return steps_to_byte(result, rounded);
}

KERNEL int8_t finish_sum(const struct result *result, int traits, int32_t sum,
                         const struct scale *scale)
{
    (void)traits;
    return float_to_byte(result, (float)sum * scale->factor);
}
#endif

#endif
