/* Vectors of Helium, the M-profile vector extension. A load or store of fewer elements than a
 * vector has is predicated, so it touches nothing past them. */
#ifndef GRI_BACKENDS_ARM_HELIUM_VECTORS_H
#define GRI_BACKENDS_ARM_HELIUM_VECTORS_H

#include "export/kernels/kernel.h"

#ifndef __ARM_FEATURE_MVE
#error                                                                                             \
    "This bundle needs Helium (MVE): compile it with flags such as -mcpu=cortex-m55 -mfloat-abi=hard, or export it for another target"
#endif

#include <arm_mve.h>

/* For a short loop of constant length, which clang unrolls unasked. */
#if defined __clang__ || defined __OPTIMIZE_SIZE__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 5")
#endif

/* Has gcc finish a vector here. Left alone, it loads all that a loop needs first, and spills it. */
#ifdef __clang__
#define SETTLE(vector) (void)0
#else
#define SETTLE(vector) __asm__ volatile("" : "+w"(vector))
#endif

/* Keeps clang from folding a vector into the instruction that reads it, where it does so wrongly.
 */
#ifdef __clang__
#define KEEP_APART(vector) __asm__("" : "+w"(vector))
#else
#define KEEP_APART(vector) (void)0
#endif

/* Hides a variable's value from the optimiser, at no cost. A pointer then stays one register that
 * steps, and a loop's count stays a count for the loop to be predicated on. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))

KERNEL int32_t one_less(int32_t count)
{
    count--;
    OPAQUE(count);
    return count;
}

/* Runs the statement that follows a constant number of times, at two instructions a pass. */
#define REPEAT(times)                                                                              \
    for (int32_t passes = (times); passes != 0; passes = (times) > 1 ? one_less(passes) : 0)

/* A `count` for those below: what is left from `start`, but a constant if no vector is partial. */
KERNEL int32_t count_from(int32_t start, int32_t length, int32_t lanes)
{
    return length & (lanes - 1) ? length - start : lanes;
}

/* The lanes from `count` on are 0. */
KERNEL int8x16_t load_16_bytes(const int8_t *from, int32_t count)
{
    return count >= 16 ? vldrbq_s8(from) : vldrbq_z_s8(from, vctp8q((uint32_t)count));
}

KERNEL int16x8_t load_8_bytes(const int8_t *from, int32_t count)
{
    return count >= 8 ? vldrbq_s16(from) : vldrbq_z_s16(from, vctp16q((uint32_t)count));
}

KERNEL int32x4_t load_4_bytes(const int8_t *from, int32_t count)
{
    return count >= 4 ? vldrbq_s32(from) : vldrbq_z_s32(from, vctp32q((uint32_t)count));
}

KERNEL void store_16_bytes(int8_t *to, int8x16_t values, int32_t count)
{
    if (count >= 16)
        vstrbq_s8(to, values);
    else
        vstrbq_p_s8(to, values, vctp8q((uint32_t)count));
}

KERNEL void store_8_bytes(int8_t *to, int16x8_t values, int32_t count)
{
    if (count >= 8)
        vstrbq_s16(to, values);
    else
        vstrbq_p_s16(to, values, vctp16q((uint32_t)count));
}

KERNEL void store_4_bytes(int8_t *to, int32x4_t values, int32_t count)
{
    if (count >= 4)
        vstrbq_s32(to, values);
    else
        vstrbq_p_s32(to, values, vctp32q((uint32_t)count));
}

#endif
