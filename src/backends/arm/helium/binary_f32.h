/* Functions of two tensors of floats. */
#ifndef GRI_BACKENDS_ARM_HELIUM_BINARY_F32_H
#define GRI_BACKENDS_ARM_HELIUM_BINARY_F32_H

#include "backends/arm/helium/floats.h"
#include "backends/arm/helium/runs.h"
#include "export/kernels/binary_f32.h"

KERNEL float32x4_t combine_floats(int32_t function, float32x4_t a, float32x4_t b)
{
    if (function == PAIR_SUM)
        return vaddq_f32(a, b);
    if (function == PAIR_DIFFERENCE)
        return vsubq_f32(a, b);
    if (function == PAIR_PRODUCT)
        return vmulq_f32(a, b);
    if (function == PAIR_LEAK)
        return vpselq_f32(vmulq_f32(a, b), a, vcmpgtq_f32(vdupq_n_f32(0.0f), a));
    mve_pred16_t wins = function == PAIR_MAXIMUM ? vcmpgtq_f32(a, b) : vcmpgtq_f32(b, a);
    return vpselq_f32(vpselq_f32(a, b, wins), a, vcmpeqq_f32(a, a));
}

KERNEL float32x4_t load_spaced_floats(const float *from, int32_t stride, mve_pred16_t active)
{
    if (stride == 0)
        return vdupq_n_f32(*from);
    return stride == 1 ? vldrwq_z_f32(from, active)
                       : vldrwq_gather_shifted_offset_z_f32(from, lane_offsets(stride), active);
}

KERNEL void combine_run_f32(const struct binary_shape *shape, const float *a, const float *b,
                            float *output)
{
    int32_t a_stride = shape->pairs.a_strides[4];
    int32_t b_stride = shape->pairs.b_strides[4];
    int32_t count = shape->pairs.extents[4];
    OPAQUE(count);
    for (; count > 0; count -= 4, a += 4 * a_stride, b += 4 * b_stride, output += 4) {
        mve_pred16_t active = vctp32q((uint32_t)count);
        float32x4_t left = load_spaced_floats(a, a_stride, active);
        float32x4_t right = load_spaced_floats(b, b_stride, active);
        vstrwq_p_f32(output, combine_floats(shape->function, left, right), active);
    }
}

/* Helium has no division. */
KERNEL void helium_binary_f32(const struct binary_shape *shape, const float *a, const float *b,
                              float *output)
{
    const struct broadcast *pairs = &shape->pairs;
    if (shape->function == PAIR_QUOTIENT) {
        binary_f32(shape, a, b, output);
        return;
    }
    FOR_EACH_RUN(pairs)
    {
        combine_run_f32(shape, &a[RUN_START(pairs->a_strides)], &b[RUN_START(pairs->b_strides)],
                        output);
        output += pairs->extents[4];
    }
}

#endif
