/* Softmax along each row of a block, or down each column. */
#ifndef GRI_BACKENDS_CPU_KERNELS_SOFTMAX_H
#define GRI_BACKENDS_CPU_KERNELS_SOFTMAX_H

#include "backends/cpu/kernels/functions.h"

/* The largest logit has weight 1 even if it is infinite, where a subtraction would give NaN. */
INLINE vector softmax_weight(vector logit, vector largest)
{
    return exponential(choose(logit == largest, splat(0), logit - largest));
}

INLINE integers first_lanes(size_t count)
{
    integers numbers;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        numbers[lane] = lane;
    return numbers < (int32_t)count;
}

/* These fold a vector in halves until every lane holds the result. */
INLINE vector largest_lane(vector x)
{
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++)
        x = at_least(zip_low(x, x), zip_high(x, x));
    return x;
}

INLINE vector sum_of_lanes(vector x)
{
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++)
        x = zip_low(x, x) + zip_high(x, x);
    return x;
}

/* Kahan's summation: over a long axis a plain float sum is off in the third digit. */
typedef struct careful_sum {
    vector total;
    vector excess;
} careful_sum;

INLINE void add_carefully(careful_sum *sum, vector term)
{
    vector corrected = term - sum->excess;
    vector total = sum->total + corrected;
    sum->excess = (total - sum->total) - corrected;
    sum->total = total;
}

INLINE void softmax_row(const float *input, float *output, size_t length)
{
    vector largest = splat(-INFINITY);
    for (size_t i = 0; i < length; i += LANES) {
        size_t lanes = lanes_at(i, length);
        largest =
            at_least(largest, choose(first_lanes(lanes), load_some(input + i, lanes), largest));
    }
    largest = largest_lane(largest);
    careful_sum sum = {splat(0), splat(0)};
    for (size_t i = 0; i < length; i += LANES) {
        size_t lanes = lanes_at(i, length);
        vector weight = softmax_weight(load_some(input + i, lanes), largest);
        store_some(output + i, weight, lanes);
        add_carefully(&sum, choose(first_lanes(lanes), weight, splat(0)));
    }
    vector share = 1 / sum_of_lanes(sum.total);
    for (size_t i = 0; i < length; i += LANES) {
        size_t lanes = lanes_at(i, length);
        store_some(output + i, load_some(output + i, lanes) * share, lanes);
    }
}

static void softmax_rows(const gri_map_call *call)
{
    for (size_t row = 0; row < call->rows; row++)
        softmax_row(call->input + row * call->pitch, call->output + row * call->pitch,
                    call->length);
}

static void softmax_columns(const gri_map_call *given)
{
    const gri_map_call *call = PRIVATE_COPY(gri_map_call, given);
    for (size_t column = 0; column < call->length; column += LANES) {
        const float *input = call->input + column;
        float *output = call->output + column;
        size_t lanes = lanes_at(column, call->length);
        size_t end = call->rows * call->pitch;
        vector largest = splat(-INFINITY);
        for (size_t i = 0; i < end; i += call->pitch)
            largest = at_least(largest, load_some(input + i, lanes));
        careful_sum sum = {splat(0), splat(0)};
        for (size_t i = 0; i < end; i += call->pitch) {
            vector weight = softmax_weight(load_some(input + i, lanes), largest);
            store_some(output + i, weight, lanes);
            add_carefully(&sum, weight);
        }
        vector share = 1 / sum.total;
        for (size_t i = 0; i < end; i += call->pitch)
            store_some(output + i, load_some(output + i, lanes) * share, lanes);
    }
}

#endif
