/* Pairing the elements of two tensors that broadcast. */
#ifndef GRI_EXPORT_KERNELS_BROADCAST_H
#define GRI_EXPORT_KERNELS_BROADCAST_H

#include "export/kernels/kernel.h"

enum {
    PAIR_SUM,
    PAIR_DIFFERENCE,
    PAIR_PRODUCT,
    PAIR_MAXIMUM,
    PAIR_MINIMUM,
    PAIR_QUOTIENT,
    PAIR_LEAK
};

/* The output is dense. Strides are in elements. */
struct broadcast {
    int32_t extents[5];
    int32_t a_strides[5];
    int32_t b_strides[5];
};

/* Runs the statement that follows for each run along the last axis in turn. */
#define FOR_EACH_RUN(pairs)                                                                        \
    for (int32_t i = 0; i < (pairs)->extents[0]; i++)                                              \
        for (int32_t j = 0; j < (pairs)->extents[1]; j++)                                          \
            for (int32_t k = 0; k < (pairs)->extents[2]; k++)                                      \
                for (int32_t m = 0; m < (pairs)->extents[3]; m++)

/* Within that, the index of an input's first element. */
#define RUN_START(strides)                                                                         \
    (i * (strides)[0] + j * (strides)[1] + k * (strides)[2] + m * (strides)[3])

/* Likewise for each element of the output, and the index of an input's element. */
#define FOR_EACH_PAIR(pairs) FOR_EACH_RUN(pairs) for (int32_t n = 0; n < (pairs)->extents[4]; n++)
#define PAIRED(strides) (RUN_START(strides) + n * (strides)[4])

#endif
