/* Picking elements at regular steps, as a transpose or a slice does. */
#ifndef GRI_EXPORT_KERNELS_GATHER_SHAPE_H
#define GRI_EXPORT_KERNELS_GATHER_SHAPE_H

#include "export/kernels/kernel.h"

/* The output is dense. Strides and the offset are the input's, in elements. */
struct gather_shape {
    int32_t extents[6];
    int32_t strides[6];
    int32_t offset;
    int32_t flip; /* the bits of a byte to invert: the top one turns uint8 into int8, and back */
};

/* Runs the statement that follows for each element in turn, with its `place` in the input. */
#define FOR_EACH_PLACE(shape)                                                                      \
    for (int32_t a = 0; a < (shape)->extents[0]; a++)                                              \
        for (int32_t b = 0; b < (shape)->extents[1]; b++)                                          \
            for (int32_t c = 0; c < (shape)->extents[2]; c++)                                      \
                for (int32_t d = 0; d < (shape)->extents[3]; d++)                                  \
                    for (int32_t e = 0; e < (shape)->extents[4]; e++)                              \
                        for (int32_t f = 0, place = line_start(shape, a, b, c, d, e);              \
                             f < (shape)->extents[5]; f++, place += (shape)->strides[5])

KERNEL int32_t line_start(const struct gather_shape *shape, int32_t a, int32_t b, int32_t c,
                          int32_t d, int32_t e)
{
    const int32_t *strides = shape->strides;
    return shape->offset + a * strides[0] + b * strides[1] + c * strides[2] + d * strides[3] +
           e * strides[4];
}

#endif
