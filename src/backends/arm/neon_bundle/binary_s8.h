/* Functions of two tensors of bytes, eight elements at a time. */
#ifndef GRI_BACKENDS_ARM_NEON_BUNDLE_BINARY_S8_H
#define GRI_BACKENDS_ARM_NEON_BUNDLE_BINARY_S8_H

#include "backends/arm/neon_bundle/finish.h"
#include "export/kernels/binary_s8_shape.h"

/* `entry` is one of the shape's three scales. */
#if FIXED_ROUNDING
KERNEL int32x4_t rescale_by(const struct binary_s8_shape *shape, int entry, int32x4_t values)
{
    return rescale_lanes(values, vdupq_n_s32(shape->scales[entry]),
                         vdupq_n_s32(shape->scales[entry + 3]));
}

KERNEL int32x4_t sum_lanes(const struct binary_s8_shape *shape, int32x4_t a, int32x4_t b)
{
    a = rescale_by(shape, 0, vshlq_n_s32(a, 20));
    b = rescale_by(shape, 1, vshlq_n_s32(b, 20));
    return rescale_by(shape, 2, shape->function == PAIR_SUM ? vaddq_s32(a, b) : vsubq_s32(a, b));
}
#else
KERNEL float32x4_t scaled_by(const struct binary_s8_shape *shape, int entry, int32x4_t values)
{
    return rounded_product(vcvtq_f32_s32(values), vdupq_n_f32(shape->scales[entry]));
}

KERNEL int32x4_t rescale_by(const struct binary_s8_shape *shape, int entry, int32x4_t values)
{
    return nearest_integers(scaled_by(shape, entry, values));
}

KERNEL int32x4_t sum_lanes(const struct binary_s8_shape *shape, int32x4_t a, int32x4_t b)
{
    float32x4_t left = scaled_by(shape, 0, a);
    float32x4_t right = scaled_by(shape, 1, b);
    return nearest_integers(shape->function == PAIR_SUM ? vaddq_f32(left, right)
                                                        : vsubq_f32(left, right));
}
#endif

/* a and b have had their zero points taken off. */
KERNEL int32x4_t combine_lanes(const struct binary_s8_shape *shape, int16x4_t a, int16x4_t b)
{
    if (shape->function == PAIR_PRODUCT)
        return rescale_by(shape, 2, vmull_s16(a, b));
    if (shape->function == PAIR_SUM || shape->function == PAIR_DIFFERENCE)
        return sum_lanes(shape, vmovl_s16(a), vmovl_s16(b));
    int32x4_t left = rescale_by(shape, 0, vmovl_s16(a));
    int32x4_t right = rescale_by(shape, 1, vmovl_s16(b));
    return shape->function == PAIR_MAXIMUM ? vmaxq_s32(left, right) : vminq_s32(left, right);
}

/* `stride` is 0 or 1. */
KERNEL int16x8_t load_operand(const int8_t *bytes, int32_t stride, int32_t zero)
{
    return vsubl_s8(stride ? vld1_s8(bytes) : vld1_dup_s8(bytes), vdup_n_s8((int8_t)zero));
}

KERNEL void combine_line(const struct binary_s8_shape *shape, const int8_t *a, int32_t a_stride,
                         const int8_t *b, int32_t b_stride, int8_t *output, int32_t count)
{
    int32_t whole = (a_stride | b_stride) == 1 ? count & ~7 : 0;
    for (int32_t i = 0; i < whole; i += 8) {
        int16x8_t left = load_operand(&a[i * a_stride], a_stride, shape->a_zero);
        int16x8_t right = load_operand(&b[i * b_stride], b_stride, shape->b_zero);
        int32x4_t low = combine_lanes(shape, vget_low_s16(left), vget_low_s16(right));
        int32x4_t high = combine_lanes(shape, vget_high_s16(left), vget_high_s16(right));
        vst1_s8(&output[i], steps_to_bytes(&shape->result, low, high));
    }
    for (int32_t i = whole; i < count; i++)
        output[i] = combine_s8(shape, a[i * a_stride], b[i * b_stride]);
}

KERNEL void binary_s8_neon(const struct binary_s8_shape *shape, const int8_t *a, const int8_t *b,
                           int8_t *output)
{
    combine_line(shape, a, 1, b, 1, output, shape->count);
}

KERNEL void broadcast_s8_neon(const struct binary_s8_shape *shape, const int8_t *a, const int8_t *b,
                              int8_t *output)
{
    const struct broadcast *pairs = &shape->pairs;
    FOR_EACH_RUN(pairs)
    {
        combine_line(shape, &a[RUN_START(pairs->a_strides)], pairs->a_strides[4],
                     &b[RUN_START(pairs->b_strides)], pairs->b_strides[4], output,
                     pairs->extents[4]);
        output += pairs->extents[4];
    }
}

#endif
