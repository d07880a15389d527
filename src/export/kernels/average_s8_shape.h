/* An average pool of 8-bit integers. */
#ifndef GRI_EXPORT_KERNELS_AVERAGE_S8_SHAPE_H
#define GRI_EXPORT_KERNELS_AVERAGE_S8_SHAPE_H

#include "export/kernels/pool_shape.h"
#include "export/kernels/rescale.h"

struct average_s8_shape {
    struct pool_shape pool;
    int32_t input_zero;
    int32_t offset; /* the model's output less the stored one: 128 for uint8 */
    scale_t scale[2];
    struct result result;
};

/* `sum` is of inputs less their zero point. */
#if FIXED_ROUNDING
/* Ties go away from the 0 of the model's own type, so the division includes its zero point. */
KERNEL int8_t mean_s8(const struct average_s8_shape *shape, int32_t sum, int32_t divisor)
{
    int32_t zero = shape->result.zero + shape->offset;
    int64_t total = (int64_t)rescale(sum, shape->scale[0], shape->scale[1]) + divisor * zero;
    uint32_t size = (uint32_t)((total < 0 ? -total : total) + divisor / 2) / (uint32_t)divisor;
    int32_t mean = size > 512 ? 512 : (int32_t)size;
    return saturate(&shape->result, (total < 0 ? -mean : mean) - zero);
}
#else
KERNEL int8_t mean_s8(const struct average_s8_shape *shape, int32_t sum, int32_t divisor)
{
    float scale = shape->scale[0] / (float)divisor;
    return requantize(&shape->result, sum, &scale, 1);
}
#endif

#endif
