/* What the convolutions of 8-bit integers share. */
#ifndef GRI_BACKENDS_ARM_HELIUM_CONV_S8_SHAPE_H
#define GRI_BACKENDS_ARM_HELIUM_CONV_S8_SHAPE_H

#include "backends/arm/helium/rescale.h"
#include "export/kernels/conv_s8_shape.h"

struct helium_conv_shape {
    struct conv_s8_shape conv;
    struct scale_table scales;
    int32_t has_weight_zeros;
    int32_t gathers; /* its windows */
};

#endif
