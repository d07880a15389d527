/* Activations, and the other functions of one or two elements. */
#ifndef GRI_BACKENDS_CPU_KERNELS_ELEMENTWISE_H
#define GRI_BACKENDS_CPU_KERNELS_ELEMENTWISE_H

#include "backends/cpu/kernels/strands.h"

#include <string.h>

INLINE vector activation_of(vector x, gri_activation activation)
{
    switch (activation.kind) {
    case GRI_CLAMP:
        return clamp(x, activation.alpha, activation.beta);
    case GRI_LEAKY_RELU:
        return choose(x < 0, x * activation.alpha, x);
    case GRI_TANH:
        return hyperbolic_tangent(x);
    case GRI_HARD_SIGMOID:
        return clamp(multiply_add(x, splat(activation.alpha), splat(activation.beta)), 0, 1);
    case GRI_HARD_SWISH:
        return x * clamp(multiply_add(x, splat(1.0F / 6), splat(0.5F)), 0, 1);
    case GRI_SOFTPLUS:
        return softplus(x);
    case GRI_MISH:
        return mish(x);
    case GRI_ELU:
        return choose(x < 0, exponential_less_one(clamp(x, -20, 0)) * activation.alpha, x) *
               activation.beta;
    default:
        return x;
    }
}

/* To nearest, ties to even. Adding 2^13 times a magnitude's power of two pushes out the bits that
 * half precision lacks; below 2^-14 its steps get no smaller. */
INLINE vector round_to_half(vector x)
{
    vector magnitude = absolute(x);
    vector power = (vector)((bits)clamp(magnitude, 0x1p-14F, 0x1p15F) & 0x7f800000U);
    vector shift = power * 0x1p13F;
    vector rounded = choose(magnitude >= 65520.0F, splat(INFINITY), (magnitude + shift) - shift);
    return (vector)((bits)rounded | ((bits)x & 0x80000000U));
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
    case GRI_ROUND_TO_HALF:
        return round_to_half(x);
    case GRI_WHOLE_POWER:
        return whole_power(x, (int)parameter);
    case GRI_FRACTIONAL_POWER:
        return fractional_power(x, parameter);
    }
    return x;
}

/* An activation, or with none the unary function, whose parameter is then alpha. */
typedef struct element_function {
    gri_activation activation;
    gri_unary unary;
} element_function;

INLINE void apply_to(vector *x, size_t count, element_function function)
{
    gri_activation activation = function.activation;
    if (activation.kind == GRI_SIGMOID)
        sigmoids(x, count);
    else if (activation.kind == GRI_SWISH)
        swishes(x, count, activation.alpha);
    else if (activation.kind == GRI_GELU)
        gelus(x, count);
    else if (activation.kind == GRI_GELU_BY_TANH)
        gelus_by_tanh(x, count);
    else if (activation.kind != GRI_NO_ACTIVATION)
        *x = activation_of(*x, activation);
    else
        *x = unary_of(*x, function.unary, activation.alpha);
}

/* Only the functions of strands.h take more than one vector at a time. */
INLINE void map_by(const gri_map_call *given, element_function function, size_t count)
{
    gri_map_call call = *given;
    if (call.pitch == call.length) {
        call.length *= call.rows;
        call.rows = 1;
    }
    /* Rows too short for the strands, such as a product's panel, are walked down their columns. */
    size_t step = LANES;
    if (count > 1 && call.length < count * LANES && call.length % LANES == 0) {
        step = call.pitch;
        call = (gri_map_call){.input = call.input,
                              .output = call.output,
                              .rows = call.length / LANES,
                              .length = call.rows * LANES,
                              .pitch = LANES};
    }
    for (size_t row = 0; row < call.rows; row++) {
        const float *input = call.input + row * call.pitch;
        float *output = call.output + row * call.pitch;
        vector x[STRANDS];
        size_t i = 0;
        size_t at = 0;
        for (; i + count * LANES <= call.length; i += count * LANES, at += count * step) {
            EACH_STRAND x[s] = load(input + at + s * step);
            apply_to(x, count, function);
            EACH_STRAND store(output + at + s * step, x[s]);
        }
        for (; i < call.length; i += LANES, at += step) {
            x[0] = load_some(input + at, lanes_at(i, call.length));
            apply_to(x, 1, function);
            store_some(output + at, x[0], lanes_at(i, call.length));
        }
    }
}

INLINE void activate_by(const gri_map_call *call, gri_activation activation,
                        gri_activation_kind kind)
{
    activation.kind = kind;
    bool has_strands =
        kind == GRI_SIGMOID || kind == GRI_SWISH || kind == GRI_GELU || kind == GRI_GELU_BY_TANH;
    map_by(call, (element_function){activation}, has_strands ? STRANDS : 1);
}

static void activate(const gri_map_call *call, gri_activation activation)
{
    switch (activation.kind) {
    case GRI_NO_ACTIVATION:
        break;
        SPECIALISE(GRI_CLAMP, activate_by, call, activation);
        SPECIALISE(GRI_LEAKY_RELU, activate_by, call, activation);
        SPECIALISE(GRI_SIGMOID, activate_by, call, activation);
        SPECIALISE(GRI_TANH, activate_by, call, activation);
        SPECIALISE(GRI_HARD_SIGMOID, activate_by, call, activation);
        SPECIALISE(GRI_HARD_SWISH, activate_by, call, activation);
        SPECIALISE(GRI_SWISH, activate_by, call, activation);
        SPECIALISE(GRI_GELU, activate_by, call, activation);
        SPECIALISE(GRI_GELU_BY_TANH, activate_by, call, activation);
        SPECIALISE(GRI_SOFTPLUS, activate_by, call, activation);
        SPECIALISE(GRI_MISH, activate_by, call, activation);
        SPECIALISE(GRI_ELU, activate_by, call, activation);
    }
}

INLINE void unary_by(const gri_map_call *call, float parameter, gri_unary function)
{
    map_by(call, (element_function){{GRI_NO_ACTIVATION, parameter}, function}, 1);
}

static void unary(const gri_map_call *call, gri_unary function, float parameter)
{
    switch (function) {
        SPECIALISE(GRI_NEGATE, unary_by, call, parameter);
        SPECIALISE(GRI_ABSOLUTE, unary_by, call, parameter);
        SPECIALISE(GRI_SQUARE_ROOT, unary_by, call, parameter);
        SPECIALISE(GRI_EXPONENTIAL, unary_by, call, parameter);
        SPECIALISE(GRI_LOGARITHM, unary_by, call, parameter);
        SPECIALISE(GRI_RECIPROCAL, unary_by, call, parameter);
        SPECIALISE(GRI_ROUND_TO_HALF, unary_by, call, parameter);
        SPECIALISE(GRI_ERROR_FUNCTION, unary_by, call, parameter);
        SPECIALISE(GRI_WHOLE_POWER, unary_by, call, parameter);
        SPECIALISE(GRI_FRACTIONAL_POWER, unary_by, call, parameter);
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

INLINE void binary_by(const gri_binary_call *given, gri_binary function)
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

static void binary(const gri_binary_call *call, gri_binary function)
{
    switch (function) {
        SPECIALISE(GRI_ADD, binary_by, call);
        SPECIALISE(GRI_SUBTRACT, binary_by, call);
        SPECIALISE(GRI_MULTIPLY, binary_by, call);
        SPECIALISE(GRI_DIVIDE, binary_by, call);
        SPECIALISE(GRI_MAXIMUM, binary_by, call);
        SPECIALISE(GRI_MINIMUM, binary_by, call);
        SPECIALISE(GRI_LEAK, binary_by, call);
        SPECIALISE(GRI_SCALE_AND_SHIFT, binary_by, call);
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
