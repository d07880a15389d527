/* Picking positions along each axis from a table, as padding and resizing do. */
#ifndef GRI_EXPORT_KERNELS_REMAP_H
#define GRI_EXPORT_KERNELS_REMAP_H

#include "export/kernels/kernel.h"

/* The output is dense. Along an axis whose table starts at -1, positions stay as they are. */
struct remap_shape {
    int32_t extents[5];
    int32_t strides[5];
    int32_t tables[5];
};

/* Moves on from a place in the input. A negative place, or position, stands for the filling. */
KERNEL int32_t remapped(const struct remap_shape *shape, const int32_t *positions, int32_t axis,
                        int32_t place, int32_t index)
{
    int32_t position = shape->tables[axis] < 0 ? index : positions[shape->tables[axis] + index];
    return place < 0 || position < 0 ? -1 : place + position * shape->strides[axis];
}

/* Runs the statement that follows for each element in turn, with its `place` in the input. */
#define FOR_EACH_SOURCE(shape, positions)                                                          \
    ALONG_AXIS (shape, positions, 0, 0, a, after_a)                                                \
        ALONG_AXIS (shape, positions, 1, after_a, b, after_b)                                      \
            ALONG_AXIS (shape, positions, 2, after_b, c, after_c)                                  \
                ALONG_AXIS (shape, positions, 3, after_c, d, after_d)                              \
                    ALONG_AXIS (shape, positions, 4, after_d, e, place)

#define ALONG_AXIS(shape, positions, axis, from, index, to)                                        \
    for (int32_t index = 0, to = 0; index < (shape)->extents[axis] &&                              \
                                    (to = remapped(shape, positions, axis, from, index), 1);       \
         index++)

/* `filling` is null if no position is negative. */
KERNEL void remap_f32(const struct remap_shape *shape, const float *input, const float *filling,
                      const int32_t *positions, float *output)
{
    FOR_EACH_SOURCE (shape, positions)
        *output++ = filling && place < 0 ? *filling : input[place];
}

KERNEL void remap_s8(const struct remap_shape *shape, const int8_t *input, const int8_t *filling,
                     const int32_t *positions, int8_t *output)
{
    FOR_EACH_SOURCE (shape, positions)
        *output++ = (int8_t)(filling && place < 0 ? *filling : input[place]);
}

#endif
