/* The depthwise convolution of floats, for NEON. */
#ifndef GRI_BACKENDS_ARM_NEON_BUNDLE_DEPTHWISE_F32_H
#define GRI_BACKENDS_ARM_NEON_BUNDLE_DEPTHWISE_F32_H

#include "backends/arm/neon_bundle/floats.h"

#include "backends/arm/bundle/depthwise_f32.h"

#endif
