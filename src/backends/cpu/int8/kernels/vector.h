/* The vectors on which every 8-bit kernel body is written. An instruction set's file defines LANES,
 * includes this, and defines the functions that are only declared here.
 *
 * x86 shuffles within blocks of 16 bytes. So a vector of bytes widens to a quad in "zipped order":
 * part p has bytes 4p to 4p + 3 of each block. Narrowing undoes that, and only a kernel that needs
 * to know which lane is which pays for a permutation. With 4 lanes there is just one order. */
#ifndef GRI_BACKENDS_CPU_INT8_KERNELS_VECTOR_H
#define GRI_BACKENDS_CPU_INT8_KERNELS_VECTOR_H

#include "backends/cpu/int8/kernels.h"
#include "backends/cpu/kernels/compiler.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes widen by zipping with zeros");

enum {
    PARTS = 4,
    BYTES = PARTS * LANES,
    BLOCK = 16,
};

typedef uint8_t bytes __attribute__((vector_size(BYTES)));
typedef int16_t shorts __attribute__((vector_size(BYTES)));
typedef int32_t integers __attribute__((vector_size(BYTES)));
typedef uint32_t bits __attribute__((vector_size(BYTES)));
typedef float vector __attribute__((vector_size(BYTES)));
typedef uint8_t stored_bytes __attribute__((vector_size(BYTES), aligned(1), may_alias));

/* 32 bits for each byte of a vector. */
typedef struct quad {
    integers part[PARTS];
} quad;

/* What a lane holds for `dot`. The first two have the number of elements as their value. */
typedef enum dot_kind {
    DOT_SHORTS = 2, /* outside Winograd, inputs of 0 to 255 and weights of -255 to 255 */
    DOT_BYTES = 4,  /* unsigned inputs and signed weights */

    /* Other ways to multiply bytes, for the matrix products of x86. */
    DOT_BYTES_WIDENED,
    DOT_BYTES_SATURATING, /* inexact where risks.h says */
    DOT_LIGHT, /* for 3x3 depthwise filters: pairs of bytes, whose sums stay in 16 bits */
} dot_kind;

/* The first `count` bytes, from 1 to BYTES - 1. The rest load as zero, and touch no memory. */
INLINE bytes load_few(const uint8_t *source, size_t count);
INLINE void store_few(uint8_t *target, bytes value, size_t count);

INLINE bytes larger_bytes(bytes a, bytes b);
INLINE bytes smaller_bytes(bytes a, bytes b);
INLINE bytes look_up(const uint8_t table[256], bytes indices);

/* a0 b0 a1 b1 ..., from the low (0) or the high (1) half of each block. */
INLINE bytes zip_bytes(bytes a, bytes b, size_t half);
INLINE shorts zip_shorts(shorts a, shorts b, size_t half);

/* A half of the whole vector, in its natural order. */
INLINE shorts widen_half(bytes value, size_t half);

/* value + offset, saturated to 0 to 255, from zipped order. The offsets are equal and 0 to 255. */
INLINE bytes narrow(quad value, shorts offset);

/* For quads in natural order: the first follows `narrow`, and the second precedes `widen`. */
INLINE bytes after_narrowing(bytes value);
INLINE bytes before_widening(bytes value);

/* Ties go to even. Beyond 2^14 either way, any integer that is as far out will do. x is not NaN. */
INLINE integers round_to_integers(vector x);

/* gri_rescale in the `fixed` mode. */
INLINE integers rescale_fixed(integers sums, integers mantissas, integers exponents);

/* Adds the products of each lane's elements. A set needs only the kinds that it uses. */
INLINE integers dot(integers sums, integers inputs, integers weights, dot_kind kind);

INLINE bytes splat_byte(uint8_t value)
{
    return (bytes){0} + value;
}

INLINE integers splat_integer(int32_t value)
{
    return (integers){0} + value;
}

/* Unlike adding 0, subtracting it changes no float, so it costs nothing. */
INLINE vector splat_real(float value)
{
    return value - (vector){0};
}

INLINE vector to_reals(integers value)
{
    return __builtin_convertvector(value, vector);
}

/* `condition` is the result of a comparison. */
INLINE integers choose_integers(integers condition, integers yes, integers no)
{
    return (condition & yes) | (~condition & no);
}

INLINE bytes load_bytes(const void *source, size_t count)
{
    if (LIKELY(count == BYTES))
        return *(const stored_bytes *)source;
    return load_few(source, count);
}

INLINE void store_bytes(void *target, bytes value, size_t count)
{
    if (LIKELY(count == BYTES))
        *(stored_bytes *)target = value;
    else
        store_few(target, value, count);
}

INLINE integers load_integers(const void *source)
{
    return (integers)load_bytes(source, BYTES);
}

/* How many bytes of a vector are in use at `position` of `count`. */
INLINE size_t bytes_at(size_t position, size_t count)
{
    return gri_min(count - position, BYTES);
}

/* Each lane has a byte of a, b, c and d, in zipped order. */
INLINE quad interleave_bytes(bytes a, bytes b, bytes c, bytes d)
{
    quad result;
    UNROLLED
    for (size_t p = 0; p < PARTS; p++)
        result.part[p] = (integers)zip_shorts((shorts)zip_bytes(a, b, p / 2),
                                              (shorts)zip_bytes(c, d, p / 2), p % 2);
    return result;
}

/* Each lane has a byte of a and one of b, as shorts, in zipped order. */
INLINE quad interleave_shorts(bytes a, bytes b)
{
    quad result;
    UNROLLED
    for (size_t p = 0; p < PARTS; p++)
        result.part[p] = (integers)zip_bytes(zip_bytes(a, b, p / 2), (bytes){0}, p % 2);
    return result;
}

INLINE quad widen(bytes value)
{
    return interleave_shorts(value, (bytes){0});
}

/* The last step of `rescale_fixed`, for a set with no instruction for it. Ties go away from 0. */
INLINE integers shift_right_rounding(integers value, integers places)
{
    integers mask = (integers)(((bits)splat_integer(1) << (bits)places) - 1);
    return (value >> places) - ((value & mask) > (mask >> 1) - (value >> 31));
}

/* A gri_multiplier for each lane. */
typedef struct multipliers {
    vector reals;
    integers mantissas;
    integers exponents;
} multipliers;

INLINE multipliers splat_multiplier(gri_multiplier one)
{
    return (multipliers){splat_real(one.real), splat_integer(one.mantissa),
                         splat_integer(one.exponent)};
}

INLINE integers rescale_real(integers sums, vector reals)
{
    return round_to_integers(to_reals(sums) * reals);
}

INLINE integers rescale(integers sums, const multipliers *by, gr_rounding rounding)
{
    return rounding == GR_ROUND_FIXED ? rescale_fixed(sums, by->mantissas, by->exponents)
                                      : rescale_real(sums, by->reals);
}

/* A gri_int8_result in vectors. */
typedef struct output_range {
    shorts zero_point;
    bytes low;
    bytes high;
    bytes flip;
} output_range;

INLINE output_range output_range_of(const gri_int8_result *result)
{
    return (output_range){(shorts){0} + (int16_t)result->zero_point, splat_byte(result->low),
                          splat_byte(result->high), splat_byte(result->flip)};
}

INLINE bytes to_output(quad rescaled, const output_range *range)
{
    bytes value = narrow(rescaled, range->zero_point);
    return smaller_bytes(larger_bytes(value, range->low), range->high) ^ range->flip;
}

#endif
