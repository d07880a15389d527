/* Functions of two tensors of 8-bit integers. */
#ifndef GRI_BACKENDS_ARM_HELIUM_BINARY_S8_H
#define GRI_BACKENDS_ARM_HELIUM_BINARY_S8_H

#include "backends/arm/helium/rescale.h"
#include "backends/arm/helium/runs.h"
#include "export/kernels/binary_s8_shape.h"

#if FIXED_ROUNDING
KERNEL int32x4_t sum_lanes(const struct binary_s8_shape *shape, int32x4_t a, int32x4_t b)
{
    a = rescale_alike(vshlq_n_s32(a, 20), &shape->scales[0], 3);
    b = rescale_alike(vshlq_n_s32(b, 20), &shape->scales[1], 3);
    return rescale_alike(shape->function == PAIR_SUM ? vaddq_s32(a, b) : vsubq_s32(a, b),
                         &shape->scales[2], 3);
}
#else
KERNEL int32x4_t sum_lanes(const struct binary_s8_shape *shape, int32x4_t a, int32x4_t b)
{
    float32x4_t left = scale_lanes(a, shape->scales[0]);
    float32x4_t right = scale_lanes(b, shape->scales[1]);
    /* Each product is rounded: this keeps a compiler from fusing one with the addition. */
    __asm__("" : "+w"(left), "+w"(right));
    return vcvtnq_s32_f32(shape->function == PAIR_SUM ? vaddq_f32(left, right)
                                                      : vsubq_f32(left, right));
}
#endif

/* a and b have had their zero points taken off, and the result lacks its own. */
KERNEL int32x4_t combine_lanes(const struct binary_s8_shape *shape, int32x4_t a, int32x4_t b)
{
    if (shape->function == PAIR_PRODUCT)
        return rescale_alike(vmulq_s32(a, b), &shape->scales[2], 3);
    if (shape->function == PAIR_SUM || shape->function == PAIR_DIFFERENCE)
        return sum_lanes(shape, a, b);
    a = rescale_alike(a, &shape->scales[0], 3);
    b = rescale_alike(b, &shape->scales[1], 3);
    return shape->function == PAIR_MAXIMUM ? vmaxq_s32(a, b) : vminq_s32(a, b);
}

KERNEL int32x4_t load_spaced_bytes(const int8_t *from, int32_t stride, mve_pred16_t active)
{
    if (stride == 0)
        return vdupq_n_s32(*from);
    return stride == 1 ? vldrbq_z_s32(from, active)
                       : vldrbq_gather_offset_z_s32(from, lane_offsets(stride), active);
}

KERNEL void combine_run_s8(const struct binary_s8_shape *shape, const int8_t *a, int32_t a_stride,
                           const int8_t *b, int32_t b_stride, int8_t *output, int32_t count)
{
    OPAQUE(count);
    for (; count > 0; count -= 4, a += 4 * a_stride, b += 4 * b_stride, output += 4) {
        mve_pred16_t active = vctp32q((uint32_t)count);
        int32x4_t left = vsubq_n_s32(load_spaced_bytes(a, a_stride, active), shape->a_zero);
        int32x4_t right = vsubq_n_s32(load_spaced_bytes(b, b_stride, active), shape->b_zero);
        vstrbq_p_s32(output, saturate_4(&shape->result, combine_lanes(shape, left, right)), active);
    }
}

/* The inputs have the same shape. */
KERNEL void helium_binary_s8(const struct binary_s8_shape *shape, const int8_t *a, const int8_t *b,
                             int8_t *output)
{
    combine_run_s8(shape, a, 1, b, 1, output, shape->count);
}

KERNEL void helium_broadcast_s8(const struct binary_s8_shape *shape, const int8_t *a,
                                const int8_t *b, int8_t *output)
{
    const struct broadcast *pairs = &shape->pairs;
    FOR_EACH_RUN(pairs)
    {
        combine_run_s8(shape, &a[RUN_START(pairs->a_strides)], pairs->a_strides[4],
                       &b[RUN_START(pairs->b_strides)], pairs->b_strides[4], output,
                       pairs->extents[4]);
        output += pairs->extents[4];
    }
}

#endif
