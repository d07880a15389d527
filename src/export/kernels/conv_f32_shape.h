/* A convolution of floats. Images have their channels last. */
#ifndef GRI_EXPORT_KERNELS_CONV_F32_SHAPE_H
#define GRI_EXPORT_KERNELS_CONV_F32_SHAPE_H

#include "export/kernels/activation.h"
#include "export/kernels/axis.h"

struct conv_f32_shape {
    int32_t batch;
    struct axis rows;
    struct axis columns;
    int32_t groups;
    int32_t group_inputs; /* channels */
    int32_t group_outputs;
    struct activation activation;
};

#endif
