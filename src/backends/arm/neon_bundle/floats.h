/* Four floats in a vector, for the kernels of backends/arm/bundle. ARMv7 flushes denormals. */
#ifndef GRI_BACKENDS_ARM_NEON_BUNDLE_FLOATS_H
#define GRI_BACKENDS_ARM_NEON_BUNDLE_FLOATS_H

#include "backends/arm/neon_bundle/instructions.h"
#include "export/kernels/activation.h"

enum {
    QUADS = 2 /* in a block of output channels */
};

typedef float32x4_t quad;

#ifdef __aarch64__
#define plus_products vfmaq_f32
#define plus_scaled vfmaq_n_f32
#else
#define plus_products vmlaq_f32
#define plus_scaled vmlaq_n_f32
#endif

KERNEL void load_quad(quad *to, const float *from)
{
    *to = vld1q_f32(from);
}

KERNEL void add_quad(quad *sums, const float *terms)
{
    *sums = vaddq_f32(*sums, vld1q_f32(terms));
}

KERNEL void add_quad_products(quad *sums, const quad *a, const quad *b)
{
    *sums = plus_products(*sums, *a, *b);
}

KERNEL void add_scaled_quad(quad *sums, const quad *a, float factor)
{
    *sums = plus_scaled(*sums, *a, factor);
}

/* Applies the activation only if it is AT_LEAST or CLAMP. */
KERNEL void store_clamped_quad(float *to, const quad *from, const struct activation *activation)
{
    quad x = *from;
    if (activation->kind == AT_LEAST || activation->kind == CLAMP)
        x = vmaxq_f32(x, vdupq_n_f32(activation->alpha));
    if (activation->kind == CLAMP)
        x = vminq_f32(x, vdupq_n_f32(activation->beta));
    vst1q_f32(to, x);
}

#endif
