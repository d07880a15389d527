/* Average pools of 8-bit integers, four channels at a time. */
#ifndef GRI_BACKENDS_ARM_HELIUM_AVERAGE_POOL_S8_H
#define GRI_BACKENDS_ARM_HELIUM_AVERAGE_POOL_S8_H

#include "backends/arm/helium/rescale.h"
#include "export/kernels/average_pool_s8.h"

/* As mean_s8(), less the zero point and not yet clamped. */
#if FIXED_ROUNDING
/* A product by the reciprocal gives the quotient or one less, and the remainder tells which. */
KERNEL int32x4_t mean_lanes(const struct average_s8_shape *shape, int32x4_t sums, int32_t divisor)
{
    int32_t zero = shape->result.zero + shape->offset;
    uint32_t size = (uint32_t)divisor;
    int32x4_t totals = vqaddq_n_s32(rescale_alike(sums, shape->scale, 1), divisor * zero);
    uint32x4_t above = vaddq_n_u32(vreinterpretq_u32_s32(vqabsq_s32(totals)), size / 2);
    uint32x4_t quotients = vmulhq_u32(above, vdupq_n_u32(UINT32_MAX / size));
    mve_pred16_t is_short = vcmpcsq_n_u32(vsubq_u32(above, vmulq_n_u32(quotients, size)), size);
    int32x4_t means =
        vreinterpretq_s32_u32(vpselq_u32(vaddq_n_u32(quotients, 1), quotients, is_short));
    return vqsubq_n_s32(vpselq_s32(vnegq_s32(means), means, vcmpltq_n_s32(totals, 0)), zero);
}
#else
KERNEL int32x4_t mean_lanes(const struct average_s8_shape *shape, int32x4_t sums, int32_t divisor)
{
    float scale = shape->scale[0] / (float)divisor;
    return rescale_alike(sums, &scale, 1);
}
#endif

KERNEL void helium_average_pool_s8(const struct average_s8_shape *shape, const int8_t *input,
                                   int8_t *output)
{
    const struct pool_shape *pool = &shape->pool;
    /* With more taps, a total that saturates 32 bits could still have a mean in range. */
    if ((int64_t)pool->rows.taps * pool->columns.taps > 1 << 22) {
        average_pool_s8(shape, input, output);
        return;
    }
    struct pool_window window;
    FOR_EACH_WINDOW (pool, window) {
        for (int32_t channel = 0; channel < pool->channels; channel += 4) {
            int32_t count = count_from(channel, pool->channels, 4);
            int32x4_t sums = vdupq_n_s32(-shape->input_zero * window.rows * window.columns);
            FOR_EACH_TAP (pool, window)
                sums = vaddq_s32(sums, load_4_bytes(&input[place + channel], count));
            sums = mean_lanes(shape, sums, window.divisor);
            store_4_bytes(&output[channel], saturate_4(&shape->result, sums), count);
        }
        output += pool->channels;
    }
}

#endif
