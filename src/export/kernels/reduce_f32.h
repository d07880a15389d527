/* One float from each line of them. */
#ifndef GRI_EXPORT_KERNELS_REDUCE_F32_H
#define GRI_EXPORT_KERNELS_REDUCE_F32_H

#include "export/kernels/binary_f32.h"
#include "export/kernels/lines.h"

struct reduce_f32_shape {
    struct lines lines;
    int32_t function; /* of a pair */
    int32_t divisor;
};

KERNEL void reduce_f32(const struct reduce_f32_shape *shape, const float *input, float *output)
{
    FOR_EACH_LINE (&shape->lines) {
        float total = shape->function == PAIR_SUM ? 0 : input[first];
        ALONG_LINE (&shape->lines)
            total = combine_f32(shape->function, total, input[place]);
        *output++ = total / (float)shape->divisor;
    }
}

#endif
