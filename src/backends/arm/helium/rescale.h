/* Bringing vectors of 32-bit sums to the scale of an 8-bit result. */
#ifndef GRI_BACKENDS_ARM_HELIUM_RESCALE_H
#define GRI_BACKENDS_ARM_HELIUM_RESCALE_H

#include "backends/arm/helium/vectors.h"
#include "export/kernels/rescale.h"

#if FIXED_ROUNDING
#define ROUNDS_IN_FLOATS 0
#else
#define ROUNDS_IN_FLOATS 1
#endif
#if ROUNDS_IN_FLOATS && __ARM_FEATURE_MVE == 1
#error "onnx rounding needs Helium with floating point: for this core, export with --rounding fixed"
#endif

/* A table of scales is `length` long, and may have some that are 1 or more if it `magnifies`. */
struct scale_table {
    int32_t length;
    int32_t magnifies;
};

#if FIXED_ROUNDING
/* All lanes by one scale, which is an entry of a table of `count`. */
KERNEL int32x4_t rescale_alike(int32x4_t sums, const scale_t *scale, int32_t count)
{
    int32_t mantissa = scale[0];
    int32_t exponent = scale[count];
    if (exponent >= 0)
        return vqrdmulhq_n_s32(exponent > 0 ? vshlq_r_s32(sums, exponent) : sums, mantissa);
    int32x4_t high = vqrdmulhq_n_s32(sums, mantissa);
    return vrshlq_n_s32(vaddq_s32(high, vshrq_n_s32(high, 31)), exponent);
}

/* The shift rounds ties up, so 1 comes off negative lanes first, unless the clamp hides them. */
KERNEL int32x4_t rescale_lanes(const struct result *result, const struct scale_table *table,
                               int32x4_t sums, const scale_t *scales)
{
    int32x4_t shifts = vldrwq_s32(&scales[table->length]);
    if (table->magnifies) {
        int32x4_t left = vmaxq_s32(shifts, vdupq_n_s32(0));
        sums = vshlq_s32(sums, left);
        shifts = vsubq_s32(shifts, left);
    }
    int32x4_t high = vqrdmulhq_s32(sums, vldrwq_s32(scales));
    if (result->low < result->zero)
        high = vaddq_s32(high, vshrq_n_s32(vandq_s32(high, shifts), 31));
    return vrshlq_s32(high, shifts);
}
#else
/* For a power of two, clang 14 and 19 may make this one conversion, and encode its shift wrongly.
 */
KERNEL float32x4_t scale_lanes(int32x4_t values, float scale)
{
    OPAQUE(scale); /* which leaves the loop, and so does not keep it from being tail-predicated */
    return vmulq_n_f32(vcvtq_f32_s32(values), scale);
}

KERNEL int32x4_t rescale_alike(int32x4_t sums, const scale_t *scale, int32_t count)
{
    (void)count;
    return vcvtnq_s32_f32(scale_lanes(sums, *scale));
}

KERNEL int32x4_t rescale_lanes(const struct result *result, const struct scale_table *table,
                               int32x4_t sums, const scale_t *scales)
{
    (void)result;
    (void)table;
    return vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32(sums), vldrwq_f32(scales)));
}
#endif

/* These add the zero point and clamp. Only the low byte of each lane is meaningful. */
KERNEL int32x4_t saturate_4(const struct result *result, int32x4_t steps)
{
    steps = vqaddq_n_s32(steps, result->zero);
    return vminq_s32(vmaxq_s32(steps, vdupq_n_s32(result->low)), vdupq_n_s32(result->high));
}

KERNEL int16x8_t saturate_8(const struct result *result, int32x4_t even, int32x4_t odd)
{
    int16x8_t steps = vqmovntq_s32(vqmovnbq_s32(vreinterpretq_s16_s32(even), even), odd);
    steps = vqaddq_n_s16(steps, (int16_t)result->zero);
    if (result->low == INT8_MIN && result->high == INT8_MAX)
        return vreinterpretq_s16_s8(vqmovnbq_s16(vreinterpretq_s8_s16(steps), steps));
    steps = vmaxq_s16(steps, vdupq_n_s16((int16_t)result->low));
    return vminq_s16(steps, vdupq_n_s16((int16_t)result->high));
}

#endif
