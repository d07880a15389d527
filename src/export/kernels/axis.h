/* One axis of a sliding window. */
#ifndef GRI_EXPORT_KERNELS_AXIS_H
#define GRI_EXPORT_KERNELS_AXIS_H

#include "export/kernels/kernel.h"

/* Output o reads the inputs o * stride - padding + tap * dilation, of those that exist. */
struct axis {
    int32_t inputs;
    int32_t outputs;
    int32_t taps;
    int32_t stride;
    int32_t dilation;
    int32_t padding;
};

KERNEL int32_t input_at(const struct axis *axis, int32_t output, int32_t tap)
{
    return output * axis->stride - axis->padding + tap * axis->dilation;
}

/* The taps from first_tap up to end_tap fall on the input. Counting them needs no division, which
 * on some processors is a call. */
KERNEL int32_t first_tap(const struct axis *axis, int32_t output)
{
    int32_t tap = 0;
    while (axis->padding > 0 && tap < axis->taps && input_at(axis, output, tap) < 0)
        tap++;
    return tap;
}

KERNEL int32_t taps_before(const struct axis *axis, int32_t output, int32_t limit)
{
    int32_t end = axis->taps;
    if (input_at(axis, axis->outputs - 1, end - 1) >= limit)
        while (end > 0 && input_at(axis, output, end - 1) >= limit)
            end--;
    return end;
}

KERNEL int32_t end_tap(const struct axis *axis, int32_t output)
{
    return taps_before(axis, output, axis->inputs);
}

#endif
