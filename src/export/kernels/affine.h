/* Scaling and shifting, with a pair of terms for the whole tensor or for each channel. */
#ifndef GRI_EXPORT_KERNELS_AFFINE_H
#define GRI_EXPORT_KERNELS_AFFINE_H

#include "export/kernels/broadcast.h"
#include "export/kernels/float_bits.h"

/* The input is `a` of the pairs, and the terms are `b`. */
struct affine_shape {
    struct broadcast pairs;
    int32_t flip; /* as in a gather: for bytes that are stored as uint8 */
};

KERNEL void affine_f32(const struct affine_shape *shape, const float *input, const float *scales,
                       const float *shifts, float *output)
{
    FOR_EACH_PAIR (&shape->pairs) {
        int32_t term = PAIRED(shape->pairs.b_strides);
        *output++ = input[PAIRED(shape->pairs.a_strides)] * scales[term] + shifts[term];
    }
}

KERNEL void dequantize_s8(const struct affine_shape *shape, const int8_t *input,
                          const float *scales, const int8_t *zeros, float *output)
{
    FOR_EACH_PAIR (&shape->pairs) {
        int32_t term = PAIRED(shape->pairs.b_strides);
        int32_t steps = (input[PAIRED(shape->pairs.a_strides)] ^ shape->flip) - zeros[term];
        *output++ = (float)steps * scales[term];
    }
}

/* NaN counts as 0. Adding 1.5 * 2^23 rounds with ties to even, into the low bits. */
KERNEL void quantize_s8(const struct affine_shape *shape, const float *input, const float *scales,
                        const int8_t *zeros, int8_t *output)
{
    FOR_EACH_PAIR (&shape->pairs) {
        int32_t term = PAIRED(shape->pairs.b_strides);
        float steps = input[PAIRED(shape->pairs.a_strides)] / scales[term];
        steps = is_nan_f32(steps) ? 0 : steps < -256 ? -256 : steps > 256 ? 256 : steps;
        int32_t value = (int32_t)bits_of(steps + 12582912.0f) - 0x4B400000 + zeros[term];
        value = value < INT8_MIN ? INT8_MIN : value > INT8_MAX ? INT8_MAX : value;
        *output++ = (int8_t)(value ^ shape->flip);
    }
}

#endif
