/* Activations, and the other functions of one or two elements. */
#ifndef GRI_BACKENDS_CPU_KERNELS_ELEMENTWISE_H
#define GRI_BACKENDS_CPU_KERNELS_ELEMENTWISE_H

#include "backends/cpu/kernels/functions.h"

INLINE vector activation_of(vector x, gri_activation activation)
{
    switch (activation.kind) {
    case GRI_NO_ACTIVATION:
        break;
    case GRI_CLAMP:
        return clamp(x, activation.alpha, activation.beta);
    case GRI_LEAKY_RELU:
        return choose(x < 0, x * activation.alpha, x);
    case GRI_SIGMOID:
        return sigmoid(x);
    case GRI_TANH:
        return hyperbolic_tangent(x);
    case GRI_HARD_SIGMOID:
        return clamp(multiply_add(x, splat(activation.alpha), splat(activation.beta)), 0, 1);
    case GRI_HARD_SWISH:
        return x * clamp(multiply_add(x, splat(1.0F / 6), splat(0.5F)), 0, 1);
    case GRI_SWISH:
        return x * sigmoid(x * activation.alpha);
    }
    return x;
}

INLINE vector unary_of(vector x, gri_unary function)
{
    switch (function) {
    case GRI_NEGATE:
        return -x;
    case GRI_ABSOLUTE:
        return absolute(x);
    case GRI_SQUARE_ROOT:
        return square_root(x);
    case GRI_EXPONENTIAL:
        return exponential(x);
    }
    return x;
}

/* The choice of function stays inside these loops. Its branch is always predicted, and costs less
 * than the memory that the loop moves. */
static void activate(const gri_map_call *given, gri_activation activation)
{
    const gri_map_call *call = PRIVATE_COPY(gri_map_call, given);
    for (size_t row = 0; row < call->rows; row++) {
        const float *input = call->input + row * call->pitch;
        float *output = call->output + row * call->pitch;
        size_t i = 0;
        for (; i + LANES <= call->length; i += LANES)
            store(output + i, activation_of(load(input + i), activation));
        size_t rest = call->length - i;
        if (rest > 0)
            store_some(output + i, activation_of(load_some(input + i, rest), activation), rest);
    }
}

static void unary(const gri_map_call *given, gri_unary function)
{
    const gri_map_call *call = PRIVATE_COPY(gri_map_call, given);
    for (size_t row = 0; row < call->rows; row++) {
        const float *input = call->input + row * call->pitch;
        float *output = call->output + row * call->pitch;
        size_t i = 0;
        for (; i + LANES <= call->length; i += LANES)
            store(output + i, unary_of(load(input + i), function));
        size_t rest = call->length - i;
        if (rest > 0)
            store_some(output + i, unary_of(load_some(input + i, rest), function), rest);
    }
}

INLINE vector load_operand(const float *row, bool repeats, size_t i, size_t lanes)
{
    return repeats ? splat(*row) : load_some(row + i, lanes);
}

INLINE vector binary_of(const gri_binary_call *call, gri_binary function, size_t row, size_t i,
                        size_t lanes)
{
    const float *b_row = call->b.data + row * call->b.pitch;
    vector a = load_operand(call->a.data + row * call->a.pitch, call->a.repeats, i, lanes);
    vector b = load_operand(b_row, call->b.repeats, i, lanes);
    switch (function) {
    case GRI_ADD:
        return a + b;
    case GRI_SUBTRACT:
        return a - b;
    case GRI_MULTIPLY:
        return a * b;
    case GRI_DIVIDE:
        return a / b;
    case GRI_MAXIMUM:
        return maximum(a, b);
    case GRI_MINIMUM:
        return minimum(a, b);
    case GRI_SCALE_AND_SHIFT:
        return multiply_add(a, b,
                            load_operand(b_row + call->shift_offset, call->b.repeats, i, lanes));
    }
    return a;
}

static void binary(const gri_binary_call *given, gri_binary function)
{
    const gri_binary_call *call = PRIVATE_COPY(gri_binary_call, given);
    for (size_t row = 0; row < call->rows; row++) {
        float *output = call->output + row * call->output_pitch;
        size_t i = 0;
        for (; i + LANES <= call->length; i += LANES)
            store(output + i, binary_of(call, function, row, i, LANES));
        size_t rest = call->length - i;
        if (rest > 0)
            store_some(output + i, binary_of(call, function, row, i, rest), rest);
    }
}

#endif
