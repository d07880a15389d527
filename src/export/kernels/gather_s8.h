/* Gathering bytes. */
#ifndef GRI_EXPORT_KERNELS_GATHER_S8_H
#define GRI_EXPORT_KERNELS_GATHER_S8_H

#include "export/kernels/gather_shape.h"

KERNEL void gather_s8(const struct gather_shape *shape, const int8_t *input, int8_t *output)
{
    FOR_EACH_PLACE (shape)
        *output++ = (int8_t)(input[place] ^ shape->flip);
}

#endif
