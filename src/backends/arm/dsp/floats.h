/* Four floats in the registers of a scalar FPU, for the kernels of backends/arm/bundle. */
#ifndef GRI_BACKENDS_ARM_DSP_FLOATS_H
#define GRI_BACKENDS_ARM_DSP_FLOATS_H

#include "backends/arm/bundle/walk.h"
#include "backends/arm/dsp/instructions.h"
#include "export/kernels/activation.h"

enum {
    QUADS = 1 /* in a block of output channels */
};

typedef struct {
    float lanes[4];
} quad;

#define FOR_EACH_LANE UNROLL_ALL for (int lane = 0; lane < 4; lane++)

/* In assembly, since strict C99 forbids a compiler to fuse. */
#if defined(__ARM_FP) && defined(__ARM_FEATURE_FMA)
#define ADD_FLOAT_PRODUCT(sum, a, b)                                                               \
    __asm__ volatile("vfma.f32 %0, %1, %2" : "+t"(sum) : "t"(a), "t"(b))
#else
#define ADD_FLOAT_PRODUCT(sum, a, b) ((sum) += (a) * (b))
#endif

KERNEL void load_quad(quad *to, const float *from)
{
    to->lanes[0] = from[0];
    to->lanes[1] = from[1];
    to->lanes[2] = from[2];
    to->lanes[3] = from[3];
}

KERNEL void add_quad(quad *sums, const float *terms)
{
    FOR_EACH_LANE
    {
        sums->lanes[lane] += terms[lane];
    }
}

KERNEL void add_quad_products(quad *sums, const quad *a, const quad *b)
{
    FOR_EACH_LANE
    {
        ADD_FLOAT_PRODUCT(sums->lanes[lane], a->lanes[lane], b->lanes[lane]);
    }
}

KERNEL void add_scaled_quad(quad *sums, const quad *a, float factor)
{
    FOR_EACH_LANE
    {
        ADD_FLOAT_PRODUCT(sums->lanes[lane], a->lanes[lane], factor);
    }
}

/* Applies the activation only if it is AT_LEAST or CLAMP. */
KERNEL void store_clamped_quad(float *to, const quad *from, const struct activation *activation)
{
    FOR_EACH_LANE
    {
        float x = from->lanes[lane];
        if (activation->kind == AT_LEAST || activation->kind == CLAMP)
            x = x < activation->alpha ? activation->alpha : x;
        to[lane] = activation->kind == CLAMP && x > activation->beta ? activation->beta : x;
    }
}

#endif
