/* From eight sums to bytes. */
#ifndef GRI_BACKENDS_ARM_NEON_BUNDLE_FINISH_H
#define GRI_BACKENDS_ARM_NEON_BUNDLE_FINISH_H

#include "backends/arm/neon_bundle/instructions.h"
#include "export/kernels/rescale.h"

KERNEL int8x8_t steps_to_bytes(const struct result *result, int32x4_t low, int32x4_t high)
{
    int16x8_t steps = vcombine_s16(vqmovn_s32(low), vqmovn_s32(high));
    int8x8_t bytes = vqmovn_s16(vqaddq_s16(steps, vdupq_n_s16((int16_t)result->zero)));
    if (result->low > INT8_MIN)
        bytes = vmax_s8(bytes, vdup_n_s8((int8_t)result->low));
    return result->high < INT8_MAX ? vmin_s8(bytes, vdup_n_s8((int8_t)result->high)) : bytes;
}

#if FIXED_ROUNDING
KERNEL int32x4_t rescale_lanes(int32x4_t sums, int32x4_t mantissas, int32x4_t exponents)
{
    int32x4_t right = vminq_s32(exponents, vdupq_n_s32(0));
    int32x4_t high = vqrdmulhq_s32(vshlq_s32(sums, vsubq_s32(exponents, right)), mantissas);
    /* The shift rounds ties up, so what is negative and will be shifted goes down by one first. */
    return vrshlq_s32(vsraq_n_s32(high, vandq_s32(high, right), 31), right);
}

/* `scales` are four entries of a table of `count`. */
KERNEL int32x4_t rescale_channels(int32x4_t sums, const scale_t *scales, int32_t count)
{
    return rescale_lanes(sums, vld1q_s32(scales), vld1q_s32(&scales[count]));
}
#else
/* `scales` are four entries of a table of `count`. What ARMv7 flushes would round to 0 anyway. */
KERNEL int32x4_t rescale_channels(int32x4_t sums, const scale_t *scales, int32_t count)
{
    (void)count;
    return nearest_integers(rounded_product(vcvtq_f32_s32(sums), vld1q_f32(scales)));
}
#endif

KERNEL int8x8_t finish_channels(const struct result *result, int32x4_t low, int32x4_t high,
                                const scale_t *scales, int32_t count)
{
    return steps_to_bytes(result, rescale_channels(low, scales, count),
                          rescale_channels(high, &scales[4], count));
}

/* The first `count`, which is below 8. */
KERNEL void store_some_bytes(int8_t *output, int8x8_t bytes, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        vst1_lane_s8(&output[i], bytes, 0);
        bytes = vext_s8(bytes, bytes, 1);
    }
}

#endif
