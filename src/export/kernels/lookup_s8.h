/* Any function of one byte. */
#ifndef GRI_EXPORT_KERNELS_LOOKUP_S8_H
#define GRI_EXPORT_KERNELS_LOOKUP_S8_H

#include "export/kernels/kernel.h"

struct lookup_s8_shape {
    int32_t count;
};

KERNEL void lookup_s8(const struct lookup_s8_shape *shape, const int8_t *input, const int8_t *table,
                      int8_t *output)
{
    for (int32_t i = 0; i < shape->count; i++)
        output[i] = table[(uint8_t)input[i]];
}

#endif
