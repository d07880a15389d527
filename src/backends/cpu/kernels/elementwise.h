/* Activations, and the other functions of one or two elements. */
#ifndef GRI_BACKENDS_CPU_KERNELS_ELEMENTWISE_H
#define GRI_BACKENDS_CPU_KERNELS_ELEMENTWISE_H

#include "backends/cpu/kernels/functions.h"

#include <string.h>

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

INLINE vector unary_of(vector x, gri_unary function, float parameter)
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
    case GRI_LOGARITHM:
        return logarithm(x);
    case GRI_RECIPROCAL:
        return 1 / x;
    case GRI_ERROR_FUNCTION:
        return error_function(x);
    case GRI_GELU:
        return gelu(x);
    case GRI_GELU_BY_TANH:
        return gelu_by_tanh(x);
    case GRI_SOFTPLUS:
        return softplus(x);
    case GRI_MISH:
        return mish(x);
    case GRI_ELU:
        return choose(x < 0, exponential_less_one(clamp(x, -20, 0)) * parameter, x);
    case GRI_WHOLE_POWER:
        return whole_power(x, (int)parameter);
    case GRI_FRACTIONAL_POWER:
        return fractional_power(x, parameter);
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

static void unary(const gri_map_call *given, gri_unary function, float parameter)
{
    const gri_map_call *call = PRIVATE_COPY(gri_map_call, given);
    for (size_t row = 0; row < call->rows; row++) {
        const float *input = call->input + row * call->pitch;
        float *output = call->output + row * call->pitch;
        size_t i = 0;
        for (; i + LANES <= call->length; i += LANES)
            store(output + i, unary_of(load(input + i), function, parameter));
        size_t rest = call->length - i;
        if (rest > 0)
            store_some(output + i, unary_of(load_some(input + i, rest), function, parameter), rest);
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
    case GRI_LEAK:
        return choose(a < 0, a * b, a);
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

INLINE integers load_condition(const uint8_t *row, bool repeats, size_t i, size_t lanes)
{
    if (repeats)
        return splat(*row) != 0;
    uint8_t bytes __attribute__((vector_size(LANES))) = {0};
    memcpy(&bytes, row + i, lanes);
    return __builtin_convertvector(bytes, integers) != 0;
}

INLINE void select_some(const gri_select_call *call, size_t row, size_t i, size_t lanes)
{
    const gri_binary_operand *a = &call->choices.a;
    const gri_binary_operand *b = &call->choices.b;
    const uint8_t *condition = call->condition + row * call->condition_pitch;
    store_some(call->choices.output + row * call->choices.output_pitch + i,
               choose(load_condition(condition, call->condition_repeats, i, lanes),
                      load_operand(a->data + row * a->pitch, a->repeats, i, lanes),
                      load_operand(b->data + row * b->pitch, b->repeats, i, lanes)),
               lanes);
}

static void select_elements(const gri_select_call *given)
{
    const gri_select_call *call = PRIVATE_COPY(gri_select_call, given);
    size_t length = call->choices.length;
    for (size_t row = 0; row < call->choices.rows; row++) {
        size_t i = 0;
        for (; i + LANES <= length; i += LANES)
            select_some(call, row, i, LANES);
        if (i < length)
            select_some(call, row, i, length - i);
    }
}

#endif
