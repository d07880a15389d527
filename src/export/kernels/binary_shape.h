/* A function of two tensors that have no scales. */
#ifndef GRI_EXPORT_KERNELS_BINARY_SHAPE_H
#define GRI_EXPORT_KERNELS_BINARY_SHAPE_H

#include "export/kernels/broadcast.h"

struct binary_shape {
    int32_t function;
    struct broadcast pairs;
};

#endif
