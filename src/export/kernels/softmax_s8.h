/* Softmax of 8-bit integers, with no floats in either rounding mode. */
#ifndef GRI_EXPORT_KERNELS_SOFTMAX_S8_H
#define GRI_EXPORT_KERNELS_SOFTMAX_S8_H

#include "export/kernels/lines.h"
#include "export/kernels/rescale.h"

struct softmax_s8_shape {
    struct lines lines;
    int32_t mantissa; /* of 1 over the output's scale */
    int32_t exponent;
    struct result result;
};

/* mantissa * 2^30 / sum, for a sum of 2^30 to 2^31. A division of 64 bits would be a call. */
KERNEL uint32_t softmax_factor(uint32_t mantissa, uint32_t sum)
{
    uint32_t quotient = 0;
    for (int32_t bit = 0; bit <= 30; bit++) {
        uint32_t fits = mantissa >= sum;
        quotient = 2 * quotient + fits;
        mantissa = 2 * (fits ? mantissa - sum : mantissa);
    }
    return quotient;
}

/* product / 2^shift, with ties to even. */
KERNEL int8_t softmax_result(const struct result *result, uint64_t product, int32_t shift)
{
    uint64_t steps = 0;
    if (shift <= 62)
        steps = (product + ((uint64_t)1 << (shift - 1)) - 1 + (product >> shift & 1)) >> shift;
    int32_t value = (steps > 256 ? 256 : (int32_t)steps) + result->zero;
    value = value < result->low ? result->low : value;
    return (int8_t)(value > result->high ? result->high : value);
}

/* powers[d] is 2^30 times the exponential of an element that is d steps below its line's largest.
 */
KERNEL void softmax_s8(const struct softmax_s8_shape *shape, const int8_t *input,
                       const uint32_t *powers, int8_t *output)
{
    FOR_EACH_LINE (&shape->lines) {
        int8_t largest = INT8_MIN;
        ALONG_LINE (&shape->lines)
            if (input[place] > largest)
                largest = input[place];
        uint64_t sum = 0;
        ALONG_LINE (&shape->lines)
            sum += powers[largest - input[place]];
        int32_t shift = 61 - shape->exponent;
        for (; sum > INT32_MAX; sum >>= 1)
            shift++;
        uint32_t factor = softmax_factor((uint32_t)shape->mantissa, (uint32_t)sum);
        ALONG_LINE (&shape->lines)
            output[place] = softmax_result(
                &shape->result, (uint64_t)powers[largest - input[place]] * factor, shift);
    }
}

#endif
