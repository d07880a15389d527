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
    return activation->kind < SIGMOID;
}

/* "Greater" is false for a NaN, which so stays one. Helium's "less" is true, and clang turns a
 * comparison with a constant into that. */
KERNEL float32x4_t at_least(float32x4_t x, float bound)
{
    float32x4_t bounds = vdupq_n_f32(bound);
    KEEP_APART(bounds);
    return vpselq_f32(bounds, x, vcmpgtq_f32(bounds, x));
}

KERNEL float32x4_t at_most(float32x4_t x, float bound)
{
    return vpselq_f32(vdupq_n_f32(bound), x, vcmpgtq_n_f32(x, bound));
}

/* Gives `x` if the activation is no clamp. */
KERNEL float32x4_t clamp_lanes(const struct activation *activation, float32x4_t x)
{
    if (activation->kind == AT_LEAST || activation->kind == CLAMP)
        x = at_least(x, activation->alpha);
    if (activation->kind == AT_MOST || activation->kind == CLAMP)
        x = at_most(x, activation->beta);
    return x;
}

KERNEL float32x4_t ramp_lanes(float32x4_t x, float slope, float offset)
{
    return at_most(at_least(vaddq_n_f32(vmulq_n_f32(x, slope), offset), 0.0f), 1.0f);
}

/* As activate(), if it has a vector form; or else `x`. */
KERNEL float32x4_t activate_lanes(const struct activation *activation, float32x4_t x)
{
    if (activation->kind == HARD_SIGMOID)
        return ramp_lanes(x, activation->alpha, activation->beta);
    if (activation->kind == HARD_SWISH)
        return vmulq_f32(x, ramp_lanes(x, 1.0f / 6, 0.5f));
    if (activation->kind == LEAKY_RELU)
        return vpselq_f32(x, vmulq_n_f32(x, activation->alpha), vcmpgtq_n_f32(x, 0.0f));
    return clamp_lanes(activation, x);
}

#endif
