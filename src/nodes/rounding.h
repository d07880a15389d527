/* How a value becomes a quantised integer. Both results are whole reals, which gri_store saturates
 * to the output's type. */
#ifndef GRI_NODES_ROUNDING_H
#define GRI_NODES_ROUNDING_H

#include "nodes/number.h"

/* `steps` is a value over its scale. Ties go to even before the zero point is added, and NaN counts
 * as 0. */
static inline gri_number gri_quantize(double steps, int64_t zero_point)
{
    return gri_real((isnan(steps) ? 0 : nearbyint(steps)) + (double)zero_point);
}

/* The scales of a product's operands and of its result. */
typedef struct gri_scales {
    float left;
    float right;
    float output;
} gri_scales;

/* Brings a sum of products to the output's scale. Each operation rounds to float32, in this order.
 */
static inline gri_number gri_requantize(int32_t sum, gri_scales scales, int64_t zero_point)
{
    float multiplier = (scales.left * scales.right) / scales.output;
    return gri_quantize((float)sum * multiplier, zero_point);
}

#endif
