/* What AVX2 and AVX-512 share. Each makes two tables, with VNNI and without. Its file first defines
 * X86(name), the intrinsic of its width; `native`, that intrinsic's type; VNNI_PREFIX; the
 * tiles; and the multiplications in a cycle, as SHORTS_RATE, SATURATING_RATE, LIGHT_RATE and
 * VNNI_RATE. */
#ifndef GRI_BACKENDS_CPU_INT8_KERNELS_X86_H
#define GRI_BACKENDS_CPU_INT8_KERNELS_X86_H

#include "backends/cpu/int8/kernels/bodies.h"
#include "backends/cpu/int8/kernels/depthwise_3x3.h"
#include "backends/cpu/int8/kernels/gemm_light.h"
#include "backends/cpu/int8/kernels/winograd.h"

typedef uint64_t lane_pairs __attribute__((vector_size(BYTES)));

/* The even lanes of one and the odd lanes of the other. */
INLINE integers even_and_odd(integers even, integers odd);

/* Where `sign` is 0, so is the magnitude. */
INLINE integers with_sign_of(integers magnitude, integers sign);

INLINE bytes larger_bytes(bytes a, bytes b)
{
    return (bytes)X86(max_epu8)((native)a, (native)b);
}

INLINE bytes smaller_bytes(bytes a, bytes b)
{
    return (bytes)X86(min_epu8)((native)a, (native)b);
}

INLINE bytes zip_bytes(bytes a, bytes b, size_t half)
{
    return (bytes)(half == 0 ? X86(unpacklo_epi8)((native)a, (native)b)
                             : X86(unpackhi_epi8)((native)a, (native)b));
}

INLINE shorts zip_shorts(shorts a, shorts b, size_t half)
{
    return (shorts)(half == 0 ? X86(unpacklo_epi16)((native)a, (native)b)
                              : X86(unpackhi_epi16)((native)a, (native)b));
}

INLINE bytes narrow(quad value, shorts offset)
{
    native low = X86(packs_epi32)((native)value.part[0], (native)value.part[1]);
    native high = X86(packs_epi32)((native)value.part[2], (native)value.part[3]);
    return (bytes)X86(packus_epi16)(X86(adds_epi16)(low, (native)offset),
                                    X86(adds_epi16)(high, (native)offset));
}

/* What does not fit converts to INT32_MIN, which is wrong on one side only. */
INLINE integers round_to_integers(vector x)
{
    return (integers)X86(cvtps_epi32)(X86(min_ps)(x, splat_real(0x1p15F)));
}

INLINE lane_pairs multiply_even(lane_pairs a, lane_pairs b)
{
    return (lane_pairs)X86(mul_epi32)((native)a, (native)b) + (UINT64_C(1) << 30);
}

INLINE integers rescale_fixed(integers sums, integers mantissas, integers exponents)
{
    native left = X86(max_epi32)((native)exponents, (native){0});
    lane_pairs shifted = (lane_pairs)X86(sllv_epi32)((native)sums, left);
    lane_pairs even = multiply_even(shifted, (lane_pairs)mantissas);
    lane_pairs odd = multiply_even(shifted >> 32, (lane_pairs)mantissas >> 32);
    integers high = even_and_odd((integers)(even >> 31), (integers)(odd << 1));

    /* The magnitude is below 2^31, so as unsigned it has room for the half that rounds it. */
    native right = X86(sub_epi32)(left, (native)exponents);
    bits half = (bits)X86(sllv_epi32)((native)splat_integer(1), right) >> 1;
    native magnitude = X86(srlv_epi32)((native)((bits)X86(abs_epi32)((native)high) + half), right);
    return with_sign_of((integers)magnitude, high);
}

INLINE shorts multiply_pairs(bytes inputs, bytes weights)
{
    return (shorts)X86(maddubs_epi16)((native)inputs, (native)weights);
}

INLINE shorts add_shorts(shorts a, shorts b)
{
    __asm__("vpaddw %1, %0, %0" : "+v"(a) : "v"(b));
    return a;
}

INLINE integers dot_of_shorts(shorts a, shorts b)
{
    return (integers)X86(madd_epi16)((native)a, (native)b);
}

/* In assembly, the sums stay in their registers and the additions in their order. */
INLINE integers add_products(integers sums, native inputs, native weights)
{
    native products = X86(madd_epi16)(inputs, weights);
    __asm__("vpaddd %1, %0, %0" : "+v"(sums) : "v"(products));
    return sums;
}

/* In assembly, the compiler needs no flag that would let it use VNNI elsewhere in the file. */
INLINE integers dot(integers sums, integers inputs, integers weights, dot_kind kind)
{
    switch (kind) {
    case DOT_BYTES:
        __asm__(VNNI_PREFIX "vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));
        return sums;
    case DOT_BYTES_SATURATING:
        return add_products(sums, (native)multiply_pairs((bytes)inputs, (bytes)weights),
                            X86(set1_epi16)(1));
    case DOT_BYTES_WIDENED:
        sums = add_products(sums, (native)((shorts)inputs & 0xff),
                            X86(srai_epi16)(X86(slli_epi16)((native)weights, 8), 8));
        return add_products(sums, X86(srli_epi16)((native)inputs, 8),
                            X86(srai_epi16)((native)weights, 8));
    default:
        return add_products(sums, (native)inputs, (native)weights);
    }
}

static void stage_shorts(const gri_int8_stage_call *call)
{
    stage(call, 2);
}

static void stage_bytes(const gri_int8_stage_call *call)
{
    stage(call, 1);
}

static void gemm_shorts(const gri_int8_gemm_call *call)
{
    gemm(call, DOT_SHORTS);
}

static void gemm_bytes(const gri_int8_gemm_call *call)
{
    if (call->risks)
        gemm(call, DOT_BYTES_SATURATING);
    else
        gemm(call, DOT_BYTES_WIDENED);
}

static void gemm_vnni(const gri_int8_gemm_call *call)
{
    gemm(call, DOT_BYTES);
}

static size_t depthwise_bytes_shorts(const gri_int8_filters *filters)
{
    return depthwise_packed_bytes(filters, DOT_SHORTS);
}

static size_t depthwise_bytes_vnni(const gri_int8_filters *filters)
{
    return filters->fit_bytes ? depthwise_packed_bytes(filters, DOT_BYTES)
                              : depthwise_bytes_shorts(filters);
}

INLINE void pack_depthwise(const gri_int8_filters *filters, const int16_t *weights, void *packed,
                           dot_kind kind)
{
    if (is_3x3(filters))
        pack_3x3(filters, weights, packed, kind);
    else
        pack_any_window(filters, weights, packed, kind);
}

OUT_OF_LINE void pack_depthwise_shorts(const gri_int8_filters *filters, const int16_t *weights,
                                       void *packed)
{
    pack_depthwise(filters, weights, packed, DOT_SHORTS);
}

static void pack_depthwise_vnni(const gri_int8_filters *filters, const int16_t *weights,
                                void *packed)
{
    if (filters->fit_bytes)
        pack_depthwise(filters, weights, packed, DOT_BYTES);
    else
        pack_depthwise_shorts(filters, weights, packed);
}

OUT_OF_LINE void depthwise_shorts(const gri_int8_window_call *call)
{
    if (is_3x3(&call->shape))
        depthwise_3x3(call, DOT_SHORTS);
    else
        depthwise_any_window(call, DOT_SHORTS);
}

static void depthwise_vnni(const gri_int8_window_call *call)
{
    if (!call->shape.fit_bytes)
        depthwise_shorts(call);
    else if (is_3x3(&call->shape))
        depthwise_3x3(call, DOT_BYTES);
    else
        depthwise_any_window(call, DOT_BYTES);
}

static void pack_depthwise_light(const gri_int8_filters *filters, const int16_t *weights,
                                 void *packed)
{
    pack_3x3(filters, weights, packed, DOT_LIGHT);
}

static void depthwise_light(const gri_int8_window_call *call)
{
    depthwise_3x3(call, DOT_LIGHT);
}

/* With VNNI, a direct product of bytes is as fast as these are with shorts. */
static const gri_int8_winograd_kernels winograd_kernels = {
    SHORTS_RATE, winograd_inputs, winograd_weights, winograd_product, winograd_outputs,
};

static const gri_int8_kernels product_of_shorts = {
    .multiplies_per_cycle = SHORTS_RATE,
    .format = GEMM_FORMAT(DOT_SHORTS),
    .stage = stage_shorts,
    .gemm = gemm_shorts,
};

static const gri_int8_kernels light_kernels = {
    .multiplies_per_cycle = LIGHT_RATE,
    .format = GEMM_FORMAT(DOT_BYTES_SATURATING),
    .stage = stage_bytes,
    .gemm = gemm_light,
    .depthwise_bytes = depthwise_bytes_shorts,
    .pack_depthwise = pack_depthwise_light,
    .depthwise = depthwise_light,
};

#define X86_KERNELS                                                                                \
    {                                                                                              \
        INT8_KERNEL_BODIES,                                                                        \
            .multiplies_per_cycle = SATURATING_RATE, .format = GEMM_FORMAT(DOT_BYTES_SATURATING),  \
            .stage = stage_bytes, .gemm = gemm_bytes, .list_risks = list_risks,                    \
            .for_large_inputs = &product_of_shorts, .for_light_weights = &light_kernels,           \
            .winograd = &winograd_kernels, .depthwise_bytes = depthwise_bytes_shorts,              \
            .pack_depthwise = pack_depthwise_shorts, .depthwise = depthwise_shorts,                \
    }

#define X86_VNNI_KERNELS                                                                           \
    {                                                                                              \
        INT8_KERNEL_BODIES, .multiplies_per_cycle = VNNI_RATE, .format = GEMM_FORMAT(DOT_BYTES),   \
                            .stage = stage_bytes, .gemm = gemm_vnni,                               \
                            .depthwise_bytes = depthwise_bytes_vnni,                               \
                            .pack_depthwise = pack_depthwise_vnni, .depthwise = depthwise_vnni,    \
    }

#endif
