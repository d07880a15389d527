/* The general convolution of floats, for a scalar FPU. */
#ifndef GRI_BACKENDS_ARM_DSP_CONV_F32_H
#define GRI_BACKENDS_ARM_DSP_CONV_F32_H

#include "backends/arm/dsp/floats.h"

#include "backends/arm/bundle/conv_f32.h"

#endif
