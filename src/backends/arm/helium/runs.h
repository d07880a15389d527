/* Broadcasting as runs along the last axis, each of which is one tail-predicated loop. */
#ifndef GRI_BACKENDS_ARM_HELIUM_RUNS_H
#define GRI_BACKENDS_ARM_HELIUM_RUNS_H

#include "backends/arm/helium/vectors.h"
#include "export/kernels/broadcast.h"

/* Runs the statement that follows for each run in turn. */
#define FOR_EACH_RUN(pairs)                                                                        \
    for (int32_t i = 0; i < (pairs)->extents[0]; i++)                                              \
        for (int32_t j = 0; j < (pairs)->extents[1]; j++)                                          \
            for (int32_t k = 0; k < (pairs)->extents[2]; k++)                                      \
                for (int32_t m = 0; m < (pairs)->extents[3]; m++)

/* Within that, the index of an input's first element. */
#define RUN_START(strides)                                                                         \
    (i * (strides)[0] + j * (strides)[1] + k * (strides)[2] + m * (strides)[3])

KERNEL uint32x4_t lane_offsets(int32_t stride)
{
    uint32x4_t lanes = {0, 1, 2, 3};
    return vmulq_n_u32(lanes, (uint32_t)stride);
}

#endif
