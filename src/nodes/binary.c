/* Elementwise ops of two or more operands, which broadcast. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

typedef struct binary {
    gri_operation *operation;
} binary;

static gr_status infer_broadcast(gri_call *call)
{
    gr_tensor output = *call->inputs[0];
    for (size_t port = 1; port < call->input_count; port++)
        if (!gri_broadcast(&output, call->inputs[port]))
            return GRI_BAD_INPUT(call, port, "must broadcast with %s",
                                 gri_shape_text(&output).text);
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static void combine(const gr_tensor *output, gri_operation *operation, const gr_tensor *a,
                    const gr_tensor *b)
{
    gri_walk left = gri_walk_broadcast(a, output);
    gri_walk right = gri_walk_broadcast(b, output);
    for (size_t i = 0; i < left.count; i++)
        gri_store(output, i,
                  operation(gri_load(a, gri_walk_next(&left)), gri_load(b, gri_walk_next(&right))));
}

/* Operands after the second are combined with the result so far. */
static gr_status compute_binary(const gri_call *call)
{
    const binary *detail = call->op->detail;
    const gr_tensor *output = call->outputs[0];
    if (call->input_count == 1)
        gri_copy_run(output, 0, call->inputs[0], 0, gr_tensor_count(output));
    for (size_t port = 1; port < call->input_count; port++)
        combine(output, detail->operation, port == 1 ? call->inputs[0] : output,
                call->inputs[port]);
    return GR_OK;
}

/* ---- Division */

static gr_status check_divisor(const gri_call *call)
{
    const gr_tensor *divisor = call->inputs[1];
    size_t integers = GRI_TYPE(divisor->type) & GRI_FLOAT_TYPES ? 0 : gr_tensor_count(divisor);
    for (size_t i = 0; i < integers; i++)
        if (gri_load(divisor, i).bits == 0)
            return GRI_FAIL(call->error, GR_INVALID,
                            "integer division by zero: element %zu of input 1 (B) is 0", i);
    return GR_OK;
}

static gr_status compute_division(const gri_call *call)
{
    GRI_TRY(check_divisor(call));
    return compute_binary(call);
}

/* With the sign of the dividend, as in C. */
static gri_number truncated_remainder(gri_number a, gri_number b)
{
    if (a.domain == GRI_REAL)
        return gri_real(fmod(a.real, b.real));
    return gri_subtract(a, gri_multiply(gri_divide(a, b), b));
}

/* With the sign of the divisor, as in Python. For floats, that is opset 28's meaning. */
static gri_number floored_remainder(gri_number a, gri_number b)
{
    gri_number rest = truncated_remainder(a, b);
    if (gri_equal(rest, gri_zero(rest.domain)))
        return rest.domain == GRI_REAL ? gri_real(copysign(0, b.real)) : rest;
    return gri_is_negative(rest) != gri_is_negative(b) ? gri_add(rest, b) : rest;
}

static gr_status infer_mod(gri_call *call)
{
    bool *truncates = call->parameters;
    GRI_TRY(gri_flag_attribute(call, "fmod", false, truncates));
    return infer_broadcast(call);
}

static gr_status compute_mod(const gri_call *call)
{
    const bool *truncates = call->parameters;
    GRI_TRY(check_divisor(call));
    combine(call->outputs[0], *truncates ? truncated_remainder : floored_remainder, call->inputs[0],
            call->inputs[1]);
    return GR_OK;
}

/* ---- Pow and PRelu */

/* The two may be of different domains. Integers stay exact, and a fraction is truncated. */
static gri_number power(gri_number base, gri_number exponent)
{
    if (base.domain == GRI_REAL || exponent.domain == GRI_REAL)
        return gri_real(pow(gri_to_double(base), gri_to_double(exponent)));
    if (gri_is_negative(exponent) && gri_absolute(base).bits != 1)
        return gri_zero(base.domain);
    gri_number result = {base.domain, .bits = 1};
    for (uint64_t bits = exponent.bits; bits != 0; bits /= 2) {
        if (bits % 2 != 0)
            result = gri_multiply(result, base);
        base = gri_multiply(base, base);
    }
    return result;
}

static gri_number leak(gri_number x, gri_number slope)
{
    return gri_is_negative(x) ? gri_multiply(x, slope) : x;
}

static gr_status infer_prelu(gri_call *call)
{
    GRI_TRY(gri_require_broadcast_to_first(call, 1));
    return gri_infer_like_input(call);
}

/* ---- Sum and Mean, which round once: the scratch memory holds a walk over each operand. */

static gr_status infer_sum(gri_call *call)
{
    call->scratch_bytes = gri_saturating_multiply(call->input_count, sizeof(gri_walk));
    return infer_broadcast(call);
}

static gr_status sum_and_divide(const gri_call *call, double divisor)
{
    gri_walk *walks = call->scratch;
    for (size_t port = 0; port < call->input_count; port++)
        walks[port] = gri_walk_broadcast(call->inputs[port], call->outputs[0]);
    size_t count = gr_tensor_count(call->outputs[0]);
    for (size_t i = 0; i < count; i++) {
        double sum = -0.0; /* which, unlike 0, leaves every addend as it is */
        for (size_t port = 0; port < call->input_count; port++)
            sum += gri_load_double(call->inputs[port], gri_walk_next(&walks[port]));
        gri_store(call->outputs[0], i, gri_real(sum / divisor));
    }
    return GR_OK;
}

static gr_status compute_sum(const gri_call *call)
{
    return sum_and_divide(call, 1);
}

static gr_status compute_mean(const gri_call *call)
{
    return sum_and_divide(call, (double)call->input_count);
}

/* ---- Comparisons and logic */

static gri_number equal(gri_number a, gri_number b)
{
    return gri_truth(gri_equal(a, b));
}

static gri_number unequal(gri_number a, gri_number b)
{
    return gri_truth(!gri_equal(a, b));
}

static gri_number less(gri_number a, gri_number b)
{
    return gri_truth(gri_less(a, b));
}

static gri_number less_or_equal(gri_number a, gri_number b)
{
    return gri_truth(gri_less(a, b) || gri_equal(a, b));
}

static gri_number greater(gri_number a, gri_number b)
{
    return less(b, a);
}

static gri_number greater_or_equal(gri_number a, gri_number b)
{
    return less_or_equal(b, a);
}

static gr_status infer_comparison(gri_call *call)
{
    GRI_TRY(infer_broadcast(call));
    call->outputs[0]->type = GR_BOOL;
    return GR_OK;
}

/* ---- Where */

enum {
    CONDITION,
    IF_TRUE,
    IF_FALSE,
};

static gr_status infer_where(gri_call *call)
{
    GRI_TRY(gri_require_same_type(call, IF_FALSE, IF_TRUE));
    GRI_TRY(infer_broadcast(call));
    call->outputs[0]->type = call->inputs[IF_TRUE]->type;
    return GR_OK;
}

static gr_status compute_where(const gri_call *call)
{
    const gr_tensor *output = call->outputs[0];
    gri_walk conditions = gri_walk_broadcast(call->inputs[CONDITION], output);
    gri_walk if_true = gri_walk_broadcast(call->inputs[IF_TRUE], output);
    gri_walk if_false = gri_walk_broadcast(call->inputs[IF_FALSE], output);
    for (size_t i = 0; i < conditions.count; i++) {
        bool holds = gri_load(call->inputs[CONDITION], gri_walk_next(&conditions)).bits != 0;
        size_t true_index = gri_walk_next(&if_true);
        size_t false_index = gri_walk_next(&if_false);
        gri_copy_run(output, i, call->inputs[holds ? IF_TRUE : IF_FALSE],
                     holds ? true_index : false_index, 1);
    }
    return GR_OK;
}

static const gri_input_rule two_numbers[] = {
    {"A", GRI_NUMBER_TYPES}, {"B", GRI_LIKE_FIRST}, {NULL}};
static const gri_input_rule two_bools[] = {{"A", GRI_TYPE(GR_BOOL)}, {"B", GRI_LIKE_FIRST}, {NULL}};
static const gri_input_rule many_numbers[] = {{"data", GRI_NUMBER_TYPES, GRI_VARIADIC}, {NULL}};
static const gri_input_rule many_floats[] = {{"data", GRI_FLOAT_TYPES, GRI_VARIADIC}, {NULL}};

#define BINARY(rule, reference, function)                                                          \
    .infer = (rule), .compute = (reference), .detail = (&(const binary){function})
#define ARITHMETIC(function) BINARY(infer_broadcast, compute_binary, function)
#define COMPARISON(function) BINARY(infer_comparison, compute_binary, function)

const gri_op gri_binary_ops[] = {
    {"Add", two_numbers, ARITHMETIC(gri_add)},
    {"Sub", two_numbers, ARITHMETIC(gri_subtract)},
    {"Mul", two_numbers, ARITHMETIC(gri_multiply)},
    {"Div", two_numbers, BINARY(infer_broadcast, compute_division, gri_divide)},
    {"Max", many_numbers, ARITHMETIC(gri_maximum)},
    {"Min", many_numbers, ARITHMETIC(gri_minimum)},
    {"Sum", many_floats, .infer = infer_sum, .compute = compute_sum},
    {"Mean", many_floats, .infer = infer_sum, .compute = compute_mean},
    {"Pow", GRI_INPUTS({"X", GRI_FLOAT_TYPES | GRI_INDEX_TYPES}, {"Y", GRI_NUMBER_TYPES}),
     ARITHMETIC(power)},
    {"PRelu", GRI_INPUTS({"X", GRI_NUMBER_TYPES}, {"slope", GRI_LIKE_FIRST}),
     BINARY(infer_prelu, compute_binary, leak)},
    {"And", two_bools, COMPARISON(gri_minimum)},
    {"Or", two_bools, COMPARISON(gri_maximum)},
    {"Xor", two_bools, COMPARISON(unequal)},
    {"Equal", GRI_INPUTS({"A", GRI_ALL_TYPES}, {"B", GRI_LIKE_FIRST}), COMPARISON(equal)},
    {"Less", two_numbers, COMPARISON(less)},
    {"LessOrEqual", two_numbers, COMPARISON(less_or_equal)},
    {"Greater", two_numbers, COMPARISON(greater)},
    {"GreaterOrEqual", two_numbers, COMPARISON(greater_or_equal)},
    {
        "Mod",
        two_numbers,
        GRI_ATTRIBUTES({"fmod", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(bool),
        .infer = infer_mod,
        .compute = compute_mod,
    },
    {
        "Where",
        GRI_INPUTS({"condition", GRI_TYPE(GR_BOOL)}, {"X", GRI_ALL_TYPES}, {"Y", GRI_ALL_TYPES}),
        .infer = infer_where,
        .compute = compute_where,
    },
    {NULL},
};
