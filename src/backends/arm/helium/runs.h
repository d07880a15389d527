/* Broadcasting as runs along the last axis, each of which is one tail-predicated loop. */
#ifndef GRI_BACKENDS_ARM_HELIUM_RUNS_H
#define GRI_BACKENDS_ARM_HELIUM_RUNS_H

#include "backends/arm/helium/vectors.h"
#include "export/kernels/broadcast.h"

KERNEL uint32x4_t lane_offsets(int32_t stride)
{
    uint32x4_t lanes = {0, 1, 2, 3};
    return vmulq_n_u32(lanes, (uint32_t)stride);
}

#endif
