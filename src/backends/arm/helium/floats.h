/* Vectors of floats. Helium takes subnormal numbers as 0. */
#ifndef GRI_BACKENDS_ARM_HELIUM_FLOATS_H
#define GRI_BACKENDS_ARM_HELIUM_FLOATS_H

#include "backends/arm/helium/vectors.h"
#include "export/kernels/activation.h"

#if __ARM_FEATURE_MVE == 1
#error                                                                                             \
    "Layers of floats need Helium with floating point: for this core, export with --target generic"
#endif

KERNEL float32x4_t load_floats(const float *from, int32_t count)
{
    return count >= 4 ? vldrwq_f32(from) : vldrwq_z_f32(from, vctp32q((uint32_t)count));
}

KERNEL void store_floats(float *to, float32x4_t values, int32_t count)
{
    if (count >= 4)
        vstrwq_f32(to, values);
    else
        vstrwq_p_f32(to, values, vctp32q((uint32_t)count));
}

KERNEL int has_vector_form(const struct activation *activation)
{
    return activation->kind == NO_ACTIVATION || activation->kind == AT_LEAST ||
           activation->kind == CLAMP || activation->kind == LEAKY_RELU;
}

/* As activate(), if it has a vector form. Only "greater" is false for a NaN, which so stays one. */
KERNEL float32x4_t activate_lanes(const struct activation *activation, float32x4_t x)
{
    float32x4_t alpha = vdupq_n_f32(activation->alpha);
    if (activation->kind == AT_LEAST || activation->kind == CLAMP)
        x = vpselq_f32(alpha, x, vcmpgtq_f32(alpha, x));
    if (activation->kind == CLAMP)
        return vpselq_f32(vdupq_n_f32(activation->beta), x, vcmpgtq_n_f32(x, activation->beta));
    if (activation->kind == LEAKY_RELU)
        return vpselq_f32(x, vmulq_f32(x, alpha), vcmpgtq_n_f32(x, 0.0f));
    return x;
}

#endif
