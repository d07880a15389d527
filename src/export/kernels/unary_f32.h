/* Functions of one float that are no activations. */
#ifndef GRI_EXPORT_KERNELS_UNARY_F32_H
#define GRI_EXPORT_KERNELS_UNARY_F32_H

#include "export/kernels/elementary.h"

enum {
    UNARY_NEG,
    UNARY_ABS,
    UNARY_SQRT,
    UNARY_EXP,
    UNARY_LOG,
    UNARY_RECIPROCAL,
    UNARY_ERF
};

struct unary_f32_shape {
    int32_t count;
    int32_t function;
};

KERNEL float apply_f32(int32_t function, float x)
{
    if (function == UNARY_NEG)
        return -x;
    if (function == UNARY_ABS)
        return abs_f32(x);
    if (function == UNARY_SQRT)
        return sqrt_f32(x);
    if (function == UNARY_EXP)
        return exp_f32(x);
    if (function == UNARY_LOG)
        return log_f32(x);
    if (function == UNARY_RECIPROCAL)
        return 1 / x;
    float tail = exp_f32(-x * x) * scaled_erfc_f32(abs_f32(x));
    return x < 0 ? tail - 1 : 1 - tail;
}

KERNEL void unary_f32(const struct unary_f32_shape *shape, const float *input, float *output)
{
    for (int32_t i = 0; i < shape->count; i++)
        output[i] = apply_f32(shape->function, input[i]);
}

#endif
