/* Copying one input of a concatenation to its place. */
#ifndef GRI_EXPORT_KERNELS_SCATTER_H
#define GRI_EXPORT_KERNELS_SCATTER_H

#include "export/kernels/kernel.h"

/* The input is dense. In the output, its runs start at `offset` and are `pitch` apart. */
struct scatter_shape {
    int32_t runs;
    int32_t length;
    int32_t offset;
    int32_t pitch;
};

KERNEL void scatter_f32(const struct scatter_shape *shape, const float *input, float *output)
{
    for (int32_t run = 0; run < shape->runs; run++)
        for (int32_t i = 0; i < shape->length; i++)
            output[shape->offset + run * shape->pitch + i] = *input++;
}

KERNEL void scatter_s8(const struct scatter_shape *shape, const int8_t *input, int8_t *output)
{
    for (int32_t run = 0; run < shape->runs; run++)
        for (int32_t i = 0; i < shape->length; i++)
            output[shape->offset + run * shape->pitch + i] = *input++;
}

#endif
