/* A convolution of 8-bit integers. Images have their channels last. */
#ifndef GRI_EXPORT_KERNELS_CONV_S8_SHAPE_H
#define GRI_EXPORT_KERNELS_CONV_S8_SHAPE_H

#include "export/kernels/axis.h"
#include "export/kernels/rescale.h"

struct conv_s8_shape {
    int32_t batch;
    struct axis rows;
    struct axis columns;
    int32_t groups;
    int32_t group_inputs; /* channels */
    int32_t group_outputs;
    int32_t input_zero;
    struct result result;
};

#endif
