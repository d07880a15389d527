/* The 8-bit kernels for x86 processors with AVX-512 F, BW, DQ and VL. */
#define LANES 16
#include <immintrin.h>

#define X86(name) _mm512_##name
#define VNNI_PREFIX ""
typedef __m512i native;

/* Of 32 registers, the largest tile has 24 sums, 4 weights, an input and a product. More than 8
 * rows would run out of registers for their addresses. */
#define GEMM_VECTORS 4
#define GEMM_ROWS(vectors) ((vectors) == 4 ? 6 : 8)
#define SHORTS_RATE 32
#define SATURATING_RATE 40
#define LIGHT_RATE 56
#define VNNI_RATE 128
#include "backends/cpu/int8/kernels/x86.h"

INLINE __mmask64 byte_mask(size_t count)
{
    return UINT64_MAX >> (BYTES - count);
}

INLINE bytes load_few(const uint8_t *source, size_t count)
{
    return (bytes)_mm512_maskz_loadu_epi8(byte_mask(count), source);
}

INLINE void store_few(uint8_t *target, bytes value, size_t count)
{
    _mm512_mask_storeu_epi8(target, byte_mask(count), (native)value);
}

INLINE __m256i load_half(const uint8_t *source, size_t count)
{
    if (__builtin_constant_p(count) && count == BYTES / 2)
        return _mm256_loadu_si256((const __m256i *)source);
    return _mm256_maskz_loadu_epi8((__mmask32)byte_mask(count), source);
}

INLINE bytes load_halves(const uint8_t *low, const uint8_t *high, size_t count)
{
    return (bytes)_mm512_inserti64x4(_mm512_castsi256_si512(load_half(low, count)),
                                     load_half(high, count), 1);
}

INLINE __m256i half_of(bytes value, size_t half)
{
    return half == 0 ? _mm512_castsi512_si256((native)value)
                     : _mm512_extracti64x4_epi64((native)value, 1);
}

INLINE __m128i block_of(bytes value, size_t block)
{
    if (block < 2)
        return block == 0 ? _mm512_castsi512_si128((native)value)
                          : _mm512_extracti32x4_epi32((native)value, 1);
    return block == 2 ? _mm512_extracti32x4_epi32((native)value, 2)
                      : _mm512_extracti32x4_epi32((native)value, 3);
}

/* A store that crosses cache lines is slow even where it is masked, so it is no wider than needed.
 */
INLINE void store_piece(uint8_t *target, bytes value, size_t first, size_t width, size_t count)
{
    if (width == BLOCK)
        _mm_mask_storeu_epi8(target, (__mmask16)byte_mask(count), block_of(value, first / width));
    else if (width == BYTES / 2)
        _mm256_mask_storeu_epi8(target, (__mmask32)byte_mask(count), half_of(value, first / width));
    else
        store_few(target, value, count);
}

INLINE shorts widen_half(bytes value, size_t half)
{
    return (shorts)_mm512_cvtepu8_epi16(half_of(value, half));
}

/* Each index, in the low byte of a short, picks a pair of entries, of which it keeps one. */
INLINE native look_up_low(const uint8_t table[256], native indices)
{
    native pairs = _mm512_srli_epi16(indices, 1);
    native halves[2];
    UNROLLED
    for (size_t half = 0; half < 2; half++)
        halves[half] = _mm512_permutex2var_epi16(_mm512_loadu_si512(table + 128 * half), pairs,
                                                 _mm512_loadu_si512(table + 128 * half + BYTES));
    native found = _mm512_mask_mov_epi16(
        halves[0], _mm512_test_epi16_mask(indices, _mm512_set1_epi16(0x80)), halves[1]);
    return _mm512_mask_srli_epi16(found, _mm512_test_epi16_mask(indices, _mm512_set1_epi16(1)),
                                  found, 8);
}

INLINE bytes look_up(const uint8_t table[256], bytes indices)
{
    native even = look_up_low(table, (native)indices);
    native odd = look_up_low(table, _mm512_srli_epi16((native)indices, 8));
    return (bytes)_mm512_mask_mov_epi8(_mm512_slli_epi16(odd, 8), UINT64_MAX / 3, even);
}

INLINE bytes after_narrowing(bytes value)
{
    const integers order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    return (bytes)_mm512_permutexvar_epi32((native)order, (native)value);
}

/* The order is a transposition of a square, and so its own inverse. */
INLINE bytes before_widening(bytes value)
{
    return after_narrowing(value);
}

INLINE integers even_and_odd(integers even, integers odd)
{
    return (integers)_mm512_mask_blend_epi32(0xaaaa, (native)even, (native)odd);
}

INLINE integers with_sign_of(integers magnitude, integers sign)
{
    return (integers)_mm512_mask_sub_epi32((native)magnitude, _mm512_movepi32_mask((native)sign),
                                           (native){0}, (native)magnitude);
}

INLINE uint64_t top_bits(bytes value)
{
    return _mm512_movepi8_mask((native)value);
}

INLINE shorts load_even_and_odd(const uint8_t *source, size_t count)
{
    const __m128i order = _mm_setr_epi8(0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15);
    return (shorts)_mm512_cvtepu8_epi16(
        _mm256_shuffle_epi8(load_half(source, count), _mm256_broadcastsi128_si256(order)));
}

const gri_int8_kernels gri_avx512_int8_kernels = X86_KERNELS;
const gri_int8_kernels gri_avx512_vnni_int8_kernels = X86_VNNI_KERNELS;
