/* An activation as a layer of its own. */
#ifndef GRI_EXPORT_KERNELS_ACTIVATE_F32_H
#define GRI_EXPORT_KERNELS_ACTIVATE_F32_H

#include "export/kernels/activation.h"

struct activate_f32_shape {
    int32_t count;
    struct activation activation;
};

KERNEL void activate_f32(const struct activate_f32_shape *shape, const float *input, float *output)
{
    for (int32_t i = 0; i < shape->count; i++)
        output[i] = activate(&shape->activation, input[i]);
}

#endif
