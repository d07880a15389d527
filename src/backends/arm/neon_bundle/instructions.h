/* NEON, as ARMv7 and AArch64 both have it. */
#ifndef GRI_BACKENDS_ARM_NEON_BUNDLE_INSTRUCTIONS_H
#define GRI_BACKENDS_ARM_NEON_BUNDLE_INSTRUCTIONS_H

#include "export/kernels/kernel.h"

#if !defined(__ARM_NEON) || defined(__ARM_BIG_ENDIAN)
#error "This bundle needs little-endian NEON: AArch64, or ARMv7 with -mfpu=neon"
#endif
#include <arm_neon.h>

/* Keeps a product from being fused with the addition after it. */
KERNEL float32x4_t rounded_product(float32x4_t a, float32x4_t b)
{
    float32x4_t product = vmulq_f32(a, b);
    __asm__("" : "+w"(product));
    return product;
}

#ifdef __aarch64__
#define nearest_integers vcvtnq_s32_f32
#else
/* ARMv7 converts only towards zero. Adding 1.5 * 2^23 rounds ties to even, and leaves the integer
 * in the low bits. Past 2^22 the result is wrong, but as far out of a byte's range. */
KERNEL int32x4_t nearest_integers(float32x4_t reals)
{
    float32x4_t magic = vdupq_n_f32(12582912.0f);
    return vqsubq_s32(vreinterpretq_s32_f32(vaddq_f32(reals, magic)), vreinterpretq_s32_f32(magic));
}
#endif

#endif
