/* The DSP instructions of Armv7E-M, most of which treat a word as two halves. They are in
 * assembly because compilers differ in which have intrinsics, and volatile because a compiler that
 * reorders them runs out of registers. */
#ifndef GRI_BACKENDS_ARM_DSP_INSTRUCTIONS_H
#define GRI_BACKENDS_ARM_DSP_INSTRUCTIONS_H

#include "export/kernels/kernel.h"

#if !defined(__ARM_FEATURE_SIMD32) || !defined(__thumb2__) || defined(__ARM_BIG_ENDIAN)
#error "This bundle needs little-endian Thumb-2 with DSP instructions, such as -mcpu=cortex-m4"
#endif

struct __attribute__((packed, may_alias)) loose_word {
    int32_t bits;
};

/* At any alignment. It is one instruction if the compiler is allowed unaligned accesses. */
KERNEL int32_t load_word(const void *bytes)
{
    return ((const struct loose_word *)bytes)->bits;
}

KERNEL int32_t in_both_halves(int32_t value)
{
    return (int32_t)(((uint32_t)value & 0xFFFF) * 0x10001);
}

/* These load one, two or three words, and move the pointer past them. */
#define TAKE_1(pointer, a)                                                                         \
    __asm__ volatile("ldr %0, [%1], #4" : "=&r"(a), "+r"(pointer) : : "memory")
#define TAKE_2(pointer, a, b)                                                                      \
    __asm__ volatile("ldrd %0, %1, [%2], #8" : "=&r"(a), "=&r"(b), "+r"(pointer) : : "memory")
#define TAKE_3(pointer, a, b, c)                                                                   \
    do {                                                                                           \
        register int32_t in_r2 __asm__("r2");                                                      \
        register int32_t in_r3 __asm__("r3");                                                      \
        register int32_t in_r4 __asm__("r4");                                                      \
        __asm__ volatile("ldm %3!, {%0, %1, %2}"                                                   \
                         : "=&r"(in_r2), "=&r"(in_r3), "=&r"(in_r4), "+r"(pointer)                 \
                         :                                                                         \
                         : "memory");                                                              \
        (a) = in_r2;                                                                               \
        (b) = in_r3;                                                                               \
        (c) = in_r4;                                                                               \
    } while (0)

/* Defines a function of one or two words that is one instruction. */
#define OF_ONE_WORD(name, instruction)                                                             \
    KERNEL int32_t name(int32_t a)                                                                 \
    {                                                                                              \
        __asm__ volatile(instruction : "=r"(a) : "r"(a));                                          \
        return a;                                                                                  \
    }
#define OF_TWO_WORDS(name, instruction)                                                            \
    KERNEL int32_t name(int32_t a, int32_t b)                                                      \
    {                                                                                              \
        __asm__ volatile(instruction : "=r"(a) : "r"(a), "r"(b));                                  \
        return a;                                                                                  \
    }

/* Bytes 0 and 2, or 1 and 3, as halves. */
OF_ONE_WORD(even_bytes, "sxtb16 %0, %1")
OF_ONE_WORD(odd_bytes, "sxtb16 %0, %1, ror #8")
OF_TWO_WORDS(add_even_bytes, "sxtab16 %0, %1, %2")
OF_TWO_WORDS(add_odd_bytes, "sxtab16 %0, %1, %2, ror #8")

/* A half of `a` below the same half of `b`. */
OF_TWO_WORDS(low_halves, "pkhbt %0, %1, %2, lsl #16")
OF_TWO_WORDS(high_halves, "pkhtb %0, %2, %1, asr #16")

OF_TWO_WORDS(add_saturating, "qadd %0, %1, %2")
OF_ONE_WORD(saturate_to_byte, "ssat %0, #8, %1")
OF_ONE_WORD(halve_to_byte, "ssat %0, #8, %1, asr #1")

/* a + a * b / 2^32, rounded. */
OF_TWO_WORDS(add_fraction, "smmlar %0, %1, %2, %1")

/* These add to `sum` the products of both halves, of the low ones, or of the high ones. */
#define ADD_PRODUCTS(sum, a, b)                                                                    \
    __asm__ volatile("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b))
#define ADD_LOW_PRODUCT(sum, a, b)                                                                 \
    __asm__ volatile("smlabb %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b))
#define ADD_HIGH_PRODUCT(sum, a, b)                                                                \
    __asm__ volatile("smlatt %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b))

#endif
