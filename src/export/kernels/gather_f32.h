/* Gathering floats. */
#ifndef GRI_EXPORT_KERNELS_GATHER_F32_H
#define GRI_EXPORT_KERNELS_GATHER_F32_H

#include "export/kernels/gather_shape.h"

KERNEL void gather_f32(const struct gather_shape *shape, const float *input, float *output)
{
    FOR_EACH_PLACE (shape)
        *output++ = input[place];
}

#endif
