/* Functions of one float that a convolution can apply to its results. */
#ifndef GRI_EXPORT_KERNELS_ACTIVATION_H
#define GRI_EXPORT_KERNELS_ACTIVATION_H

#include "export/kernels/elementary.h"

enum {
    NO_ACTIVATION,
    AT_LEAST,     /* alpha */
    AT_MOST,      /* beta */
    CLAMP,        /* from alpha to beta */
    LEAKY_RELU,   /* with a slope of alpha */
    HARD_SIGMOID, /* of alpha * x + beta */
    HARD_SWISH,
    /* Each of the rest takes one exponential. */
    SIGMOID,
    TANH,
    SWISH, /* x times the sigmoid of alpha * x */
    GELU,
    GELU_BY_TANH,
    SOFTPLUS,
    MISH,
    ELU, /* beta * (x < 0 ? alpha * (exp(x) - 1) : x) */
};

struct activation {
    int32_t kind;
    float alpha;
    float beta;
};

KERNEL float exponent_for(const struct activation *activation, float x)
{
    if (activation->kind == SIGMOID)
        return -x;
    if (activation->kind == SWISH)
        return -activation->alpha * x;
    if (activation->kind == TANH)
        return 2 * x;
    if (activation->kind == GELU)
        return -0.5f * x * x;
    if (activation->kind == GELU_BY_TANH)
        return -1.59576912f * x * (1 + 0.044715f * x * x);
    if (activation->kind == MISH)
        return x > 20 ? 20 : x;
    return -abs_f32(x);
}

KERNEL float activate_smoothly(const struct activation *activation, float x)
{
    float power = exp_f32(exponent_for(activation, x));
    if (activation->kind == SIGMOID)
        return 1 / (1 + power);
    if (activation->kind == SWISH || activation->kind == GELU_BY_TANH)
        return x / (1 + power);
    if (activation->kind == TANH) /* near 0 the subtraction would lose most digits */
        return abs_f32(x) < 0.04f ? x - x * x * x * (1.0f / 3) : 1 - 2 / (1 + power);
    if (activation->kind == GELU) {
        float tail = 0.5f * power * scaled_erfc_f32(0.707106781f * abs_f32(x));
        return x * (x < 0 ? tail : 1 - tail);
    }
    if (activation->kind == SOFTPLUS)
        return (x < 0 ? 0 : x) +
               (power < 1e-3f ? power - 0.5f * power * power : log_f32(1 + power));
    if (activation->kind == MISH)
        return x * (power * (power + 2) / (power * (power + 2) + 2));
    return activation->beta * (x < 0 ? activation->alpha * (power - 1) : x);
}

KERNEL float activate(const struct activation *activation, float x)
{
    if (activation->kind >= SIGMOID)
        return activate_smoothly(activation, x);
    if (activation->kind == HARD_SIGMOID || activation->kind == HARD_SWISH) {
        float ramp = activation->kind == HARD_SWISH ? x * (1.0f / 6) + 0.5f
                                                    : activation->alpha * x + activation->beta;
        ramp = ramp < 0 ? 0 : ramp > 1 ? 1 : ramp;
        return activation->kind == HARD_SWISH ? x * ramp : ramp;
    }
    if (activation->kind == LEAKY_RELU)
        return x < 0 ? activation->alpha * x : x;
    if (activation->kind == AT_LEAST || activation->kind == CLAMP)
        x = x < activation->alpha ? activation->alpha : x;
    if (activation->kind == AT_MOST || activation->kind == CLAMP)
        x = x > activation->beta ? activation->beta : x;
    return x;
}

#endif
