/* Bringing lines of floats to a mean square of 1. */
#ifndef GRI_EXPORT_KERNELS_STANDARDIZE_F32_H
#define GRI_EXPORT_KERNELS_STANDARDIZE_F32_H

#include "export/kernels/elementary.h"
#include "export/kernels/lines.h"

struct standardize_f32_shape {
    struct lines lines;
    int32_t centres; /* whether the mean is taken off first */
    float epsilon;
};

KERNEL void standardize_f32(const struct standardize_f32_shape *shape, const float *input,
                            float *output)
{
    FOR_EACH_LINE (&shape->lines) {
        float sum = 0;
        ALONG_LINE (&shape->lines)
            sum += input[place];
        float mean = shape->centres ? sum / (float)shape->lines.length : 0;
        float squares = 0;
        ALONG_LINE (&shape->lines)
            squares += (input[place] - mean) * (input[place] - mean);
        float factor = 1 / sqrt_f32(squares / (float)shape->lines.length + shape->epsilon);
        ALONG_LINE (&shape->lines)
            output[place] = (input[place] - mean) * factor;
    }
}

#endif
