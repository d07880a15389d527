/* Softmax of floats, and its logarithm. */
#ifndef GRI_EXPORT_KERNELS_SOFTMAX_F32_H
#define GRI_EXPORT_KERNELS_SOFTMAX_F32_H

#include "export/kernels/elementary.h"
#include "export/kernels/lines.h"

struct softmax_f32_shape {
    struct lines lines;
    int32_t takes_log;
};

KERNEL void softmax_f32(const struct softmax_f32_shape *shape, const float *input, float *output)
{
    FOR_EACH_LINE (&shape->lines) {
        float largest = input[first];
        ALONG_LINE (&shape->lines)
            largest = input[place] > largest ? input[place] : largest;
        float sum = 0;
        ALONG_LINE (&shape->lines) {
            float below = input[place] - largest;
            float power = exp_f32(below);
            output[place] = shape->takes_log ? below : power;
            sum += power;
        }
        float term = shape->takes_log ? log_f32(sum) : 1 / sum;
        ALONG_LINE (&shape->lines)
            output[place] = shape->takes_log ? output[place] - term : output[place] * term;
    }
}

#endif
