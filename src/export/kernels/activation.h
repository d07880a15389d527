/* Functions of one float. */
#ifndef GRI_EXPORT_KERNELS_ACTIVATION_H
#define GRI_EXPORT_KERNELS_ACTIVATION_H

#include "export/kernels/kernel.h"

enum {
    NO_ACTIVATION,
    AT_LEAST,   /* alpha */
    CLAMP,      /* from alpha to beta */
    LEAKY_RELU, /* with a slope of alpha */
};

struct activation {
    int32_t kind;
    float alpha;
    float beta;
};

KERNEL float activate(const struct activation *activation, float x)
{
    if (activation->kind == AT_LEAST || activation->kind == CLAMP)
        x = x < activation->alpha ? activation->alpha : x;
    if (activation->kind == CLAMP)
        return x > activation->beta ? activation->beta : x;
    if (activation->kind == LEAKY_RELU)
        return x < 0 ? activation->alpha * x : x;
    return x;
}

#endif
