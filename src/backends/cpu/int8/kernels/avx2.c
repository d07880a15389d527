/* The 8-bit kernels for x86 processors with AVX2. */
#define LANES 8
#include <immintrin.h>

#define X86(name) _mm256_##name
typedef __m256i native;

/* Tests build this again with no prefix, to run AVX-VNNI's kernels in AVX-512's encoding. */
#ifndef VNNI_PREFIX
#define VNNI_PREFIX "%{vex%} "
#endif

/* Of 16 registers, the largest tile has 12 sums, 2 weights, an input and a product. */
#define GEMM_VECTORS 2
#define GEMM_ROWS(vectors) ((vectors) == 2 ? 6 : 8)
#define SHORTS_RATE 22
#define SATURATING_RATE 28
#define LIGHT_RATE 40
#define VNNI_RATE 64
#include "backends/cpu/int8/kernels/x86.h"

/* Copies fewer than BYTES bytes, in two pieces that may overlap. It calls nothing, so its callers
 * can keep their vectors in registers. */
OUT_OF_LINE void copy_few(uint8_t *target, const uint8_t *source, size_t count)
{
    UNROLLED
    for (size_t piece = BLOCK; piece > 0; piece /= 2) {
        if (count >= piece) {
            memcpy(target, source, piece);
            memcpy(target + count - piece, source + count - piece, piece);
            return;
        }
    }
}

OUT_OF_LINE bytes load_rare(const uint8_t *source, size_t count)
{
    const integers starts = {0, 4, 8, 12, 16, 20, 24, 28};
    if (count % sizeof(int32_t) == 0)
        return (bytes)_mm256_maskload_epi32((const int *)source, (native)(starts < (int32_t)count));
    bytes value = {0};
    copy_few((uint8_t *)&value, source, count);
    return value;
}

OUT_OF_LINE void store_rare(uint8_t *target, bytes value, size_t first, size_t count)
{
    copy_few(target, (const uint8_t *)&value + first, count);
}

INLINE bytes load_few(const uint8_t *source, size_t count)
{
    return load_rare(source, count);
}

INLINE void store_few(uint8_t *target, bytes value, size_t count)
{
    store_rare(target, value, 0, count);
}

INLINE bytes load_halves(const uint8_t *low, const uint8_t *high, size_t count)
{
    if (__builtin_constant_p(count) && count == BLOCK)
        return (bytes)_mm256_loadu2_m128i((const __m128i *)high, (const __m128i *)low);
    return (bytes)_mm256_permute2x128_si256((native)load_rare(low, count),
                                            (native)load_rare(high, count), 0x20);
}

INLINE __m128i half_of(bytes value, size_t half)
{
    return half == 0 ? _mm256_castsi256_si128((native)value)
                     : _mm256_extracti128_si256((native)value, 1);
}

INLINE void store_piece(uint8_t *target, bytes value, size_t first, size_t width, size_t count)
{
    __m128i block = half_of(value, first / BLOCK);
    if (!LIKELY(count == width))
        store_rare(target, value, first, count);
    else if (width == BLOCK)
        _mm_storeu_si128((__m128i *)target, block);
    else
        _mm_storeu_si64(target, first % BLOCK == 0 ? block : _mm_unpackhi_epi64(block, block));
}

INLINE shorts widen_half(bytes value, size_t half)
{
    return (shorts)_mm256_cvtepu8_epi16(half_of(value, half));
}

INLINE native shuffle_block(const uint8_t *block, bytes indices)
{
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)block)),
                               (native)indices);
}

/* A shuffle reads an index's low 4 bits, and gives 0 if the top one is set. The 3 bits between
 * choose among the shuffles. */
INLINE bytes look_up(const uint8_t table[256], bytes indices)
{
    native found[8];
    UNROLLED
    for (size_t i = 0; i < 8; i++)
        found[i] = shuffle_block(table + i * BLOCK, indices) |
                   shuffle_block(table + 128 + i * BLOCK, indices ^ 0x80);
    UNROLLED
    for (int bit = 1; bit <= 3; bit++) {
        int half = 8 >> bit;
        UNROLLED
        for (int i = 0; i < half; i++)
            found[i] = _mm256_blendv_epi8(found[i], found[i + half],
                                          _mm256_slli_epi16((native)indices, bit));
    }
    return (bytes)found[0];
}

INLINE bytes after_narrowing(bytes value)
{
    const integers order = {0, 4, 1, 5, 2, 6, 3, 7};
    return (bytes)_mm256_permutevar8x32_epi32((native)value, (native)order);
}

INLINE bytes before_widening(bytes value)
{
    const integers order = {0, 2, 4, 6, 1, 3, 5, 7};
    return (bytes)_mm256_permutevar8x32_epi32((native)value, (native)order);
}

INLINE integers even_and_odd(integers even, integers odd)
{
    return (integers)_mm256_blend_epi32((native)even, (native)odd, 0xaa);
}

INLINE integers with_sign_of(integers magnitude, integers sign)
{
    return (integers)_mm256_sign_epi32((native)magnitude, (native)sign);
}

INLINE uint64_t top_bits(bytes value)
{
    return (uint32_t)_mm256_movemask_epi8((native)value);
}

/* A shuffle gives 0 for an index of 128. */
INLINE shorts load_even_and_odd(const uint8_t *source, size_t count)
{
    const shorts order = {0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15};
    __m128i block = __builtin_constant_p(count) && count == BLOCK
                        ? _mm_loadu_si128((const __m128i *)source)
                        : half_of(load_rare(source, count), 0);
    return (shorts)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(block),
                                       (native)(order | INT16_MIN));
}

const gri_int8_kernels gri_avx2_int8_kernels = X86_KERNELS;
const gri_int8_kernels gri_avx2_vnni_int8_kernels = X86_VNNI_KERNELS;
