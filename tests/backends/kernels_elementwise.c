/* Trials of the elementwise kernels and of softmax, against the C library in double precision. */
#include "backends/kernels.h"

#include "base/error.h"

#include <float.h>
#include <math.h>

/* ARMv7's NEON flushes denormals in any mode, even the sigmoid that Swish multiplies by hundreds.
 */
#if defined(__arm__)
#define TINY_INPUT (2 * FLT_MIN)
#define LEAST_ERROR (512 * FLT_MIN)
#else
#define TINY_INPUT 1e-40F
#define LEAST_ERROR (4 * FLT_TRUE_MIN)
#endif

float *wide_values(rig *on, size_t count)
{
    static const float edges[] = {0,       -0.0F, INFINITY, -INFINITY, NAN,     FLT_MAX,   -FLT_MAX,
                                  FLT_MIN, 88.7F, 88.8F,    -87.3F,    -103.9F, TINY_INPUT};
    float *values = guarded(on, count);
    for (size_t i = 0; !on->timing && i < count; i++) {
        size_t kind = draw(on, 0, 200, 0);
        int exponent = random_between(&on->seed, kind % 2 ? -25 : 0, 7);
        values[i] = kind < GRI_COUNT(edges) ? edges[kind] : ldexpf(values[i], exponent);
    }
    return values;
}

size_t map_floats(const gri_map_call *call)
{
    return block_floats(call->rows, call->length, call->pitch);
}

gri_map_call draw_map(rig *on, float *(*values)(rig *on, size_t count))
{
    gri_map_call call = {0};
    call.rows = draw(on, 1, 9, 16);
    bool is_panel = draw(on, 0, 2, 1) == 0;
    call.length = is_panel ? on->kernels->lanes * draw(on, 1, 3, 0) : draw(on, 1, 70, 208);
    call.pitch = call.length + draw(on, 0, 2, 0);
    float *input = values(on, map_floats(&call));
    call.input = input;
    call.output = draw(on, 0, 1, 0) ? input : guarded(on, map_floats(&call));
    return call;
}

/* Within 4 units in the last place, or within `least` where that is more. */
static void expect_close(const rig *on, const float *actual, const float *expected, size_t count,
                         double least)
{
    for (size_t i = 0; !on->timing && i < count; i++) {
        double wanted = expected[i];
        double allowed = fmax(4 * FLT_EPSILON * fabs(wanted), fmax(least, LEAST_ERROR));
        bool close = isfinite(wanted) ? fabs(actual[i] - wanted) <= allowed
                                      : actual[i] == wanted || (isnan(wanted) && isnan(actual[i]));
        if (!close)
            stop_test(__FILE__, __LINE__, "element %zu is %.9g, not %.9g", i, actual[i], wanted);
    }
}

static double clamped(double x, double low, double high)
{
    return isnan(x) ? x : fmin(fmax(x, low), high);
}

static double activation_of(double x, gri_activation activation)
{
    double softplus = fmax(x, 0) + log1p(exp(-fabs(x)));
    const double results[] = {
        [GRI_CLAMP] = clamped(x, activation.alpha, activation.beta),
        [GRI_LEAKY_RELU] = x < 0 ? activation.alpha * x : x,
        [GRI_SIGMOID] = 1 / (1 + exp(-x)),
        [GRI_TANH] = tanh(x),
        [GRI_HARD_SIGMOID] = clamped(activation.alpha * x + activation.beta, 0, 1),
        [GRI_HARD_SWISH] = x * clamped(x / 6 + 0.5, 0, 1),
        [GRI_SWISH] = x / (1 + exp(-activation.alpha * x)),
        [GRI_GELU] = x * erfc(-x / sqrt(2)) / 2,
        [GRI_GELU_BY_TANH] = x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2,
        [GRI_SOFTPLUS] = softplus,
        [GRI_MISH] = x * tanh(softplus),
        [GRI_ELU] = activation.beta * (x < 0 ? activation.alpha * expm1(x) : x),
    };
    return results[activation.kind];
}

void try_activation(rig *on, size_t variant)
{
    static const char *const names[] = {"clamp",        "leaky relu", "sigmoid", "tanh",
                                        "hard sigmoid", "hard swish", "swish",   "gelu",
                                        "gelu by tanh", "softplus",   "mish",    "elu"};
    gri_activation activation = {(gri_activation_kind)(GRI_CLAMP + variant), 0.25F, 0.625F};
    gri_map_call call = draw_map(on, wide_values);
    size_t floats = map_floats(&call);
    float *expected = guarded_copy(on, call.output, floats);
    for (size_t i = 0; i < floats; i++) {
        if (i % call.pitch < call.length)
            expected[i] = (float)activation_of(call.input[i], activation);
    }
    RUN(on, on->kernels->activate(&call, activation), floats, "floats/s  %s", names[variant]);
    /* Hard swish cancels near -3, by its definition. GELU's negative tail is close only beside 1,
     * and the other tails end at the least normal float. */
    static const double least[GRI_ELU + 1] = {
        [GRI_HARD_SWISH] = 2e-7, [GRI_GELU] = 1e-7,           [GRI_GELU_BY_TANH] = 1e-7,
        [GRI_SIGMOID] = FLT_MIN, [GRI_SWISH] = 512 * FLT_MIN, [GRI_MISH] = FLT_MIN};
    expect_close(on, call.output, expected, floats, least[activation.kind]);
}

/* Half precision has 11 significant bits, and none below 2^-24. */
static double nearest_half(double x)
{
    if (!isfinite(x) || x == 0)
        return x;
    double step = fmax(ldexp(1, ilogb(x) - 10), 0x1p-24);
    double rounded = nearbyint(x / step) * step;
    return fabs(rounded) > 65504 ? x * INFINITY : rounded;
}

static double unary_of(double x, gri_unary function, double parameter)
{
    const double results[] = {
        [GRI_NEGATE] = -x,
        [GRI_ABSOLUTE] = fabs(x),
        [GRI_SQUARE_ROOT] = sqrt(x),
        [GRI_EXPONENTIAL] = exp(x),
        [GRI_LOGARITHM] = log(x),
        [GRI_RECIPROCAL] = 1 / x,
        [GRI_ERROR_FUNCTION] = erf(x),
        [GRI_ROUND_TO_HALF] = nearest_half(x),
        [GRI_WHOLE_POWER] = pow(x, parameter),
        [GRI_FRACTIONAL_POWER] = pow(x, parameter),
    };
    return results[function];
}

void try_unary(rig *on, size_t variant)
{
    static const char *const names[] = {
        "negate",     "absolute", "square root",   "exp",         "log",
        "reciprocal", "erf",      "round to half", "whole power", "fractional power"};
    gri_unary function = (gri_unary)variant;
    float parameter = (float)draw(on, 0, 7, 5) - (function == GRI_WHOLE_POWER ? 3 : 3.25F);
    gri_map_call call = draw_map(on, wide_values);
    size_t floats = map_floats(&call);
    float *expected = guarded_copy(on, call.output, floats);
    for (size_t i = 0; i < floats; i++) {
        if (i % call.pitch < call.length)
            expected[i] = (float)unary_of(call.input[i], function, parameter);
    }
    RUN(on, on->kernels->unary(&call, function, parameter), floats, "floats/s  %s", names[variant]);
    for (size_t i = 0; i < floats; i++) {
        double size = fabsf(expected[i]);
        bool drifts = function == GRI_FRACTIONAL_POWER && size > 0;
        expect_close(on, call.output + i, expected + i, 1,
                     drifts ? size * (2 + fabs(log(size))) * 2 * FLT_EPSILON : 0);
    }
}

/* `copies` operands of one shape, `*floats` apart. */
static gri_binary_operand draw_operand(rig *on, const gri_binary_call *call, size_t copies,
                                       size_t *floats)
{
    gri_binary_operand operand = {.repeats = draw(on, 0, 2, 1) == 0};
    size_t length = operand.repeats ? 1 : call->length;
    operand.pitch = draw(on, 0, 2, 1) ? length + draw(on, 0, 2, 0) : 0;
    *floats = block_floats(call->rows, length, operand.pitch);
    operand.data = copies > 1 ? guarded(on, copies * *floats) : wide_values(on, *floats);
    return operand;
}

static double operand_at(const gri_binary_operand *operand, size_t offset, size_t row, size_t i)
{
    return operand->data[offset + row * operand->pitch + (operand->repeats ? 0 : i)];
}

void try_binary(rig *on, size_t variant)
{
    static const char *const names[] = {"add",     "subtract", "multiply", "divide",
                                        "maximum", "minimum",  "leak",     "scale and shift"};
    bool shifts = variant == GRI_SCALE_AND_SHIFT;
    gri_binary_call call = {0};
    call.rows = draw(on, 1, 5, 16);
    call.length = draw(on, 1, 70, 208);
    call.output_pitch = call.length + draw(on, 0, 2, 0);
    size_t floats;
    call.a = draw_operand(on, &call, 1, &floats);
    call.b = draw_operand(on, &call, shifts ? 2 : 1, &floats);
    call.shift_offset = shifts ? floats : 0;
    floats = block_floats(call.rows, call.length, call.output_pitch);
    call.output = guarded(on, floats);

    float *expected = guarded_copy(on, call.output, floats);
    for (size_t row = 0; row < call.rows; row++) {
        for (size_t i = 0; i < call.length; i++) {
            double a = operand_at(&call.a, 0, row, i);
            double b = operand_at(&call.b, 0, row, i);
            bool unordered = isnan(a) || isnan(b);
            const double results[] = {a + b,
                                      a - b,
                                      a * b,
                                      a / b,
                                      unordered ? NAN : fmax(a, b),
                                      unordered ? NAN : fmin(a, b),
                                      a < 0 ? a * b : a,
                                      a * b + operand_at(&call.b, call.shift_offset, row, i)};
            expected[row * call.output_pitch + i] = (float)results[variant];
        }
    }
    RUN(on, on->kernels->binary(&call, (gri_binary)variant), floats, "floats/s  %s",
        names[variant]);
    expect_close(on, call.output, expected, floats, shifts ? 2e-7 : 0);
}

void try_select(rig *on, size_t variant)
{
    (void)variant;
    gri_select_call call = {.condition_repeats = draw(on, 0, 2, 1) == 0};
    gri_binary_call *choices = &call.choices;
    choices->rows = draw(on, 1, 5, 16);
    choices->length = draw(on, 1, 70, 208);
    choices->output_pitch = choices->length + draw(on, 0, 2, 0);
    size_t floats;
    choices->a = draw_operand(on, choices, 1, &floats);
    choices->b = draw_operand(on, choices, 1, &floats);
    floats = block_floats(choices->rows, choices->length, choices->output_pitch);
    choices->output = guarded(on, floats);
    size_t length = call.condition_repeats ? 1 : choices->length;
    call.condition_pitch = draw(on, 0, 1, 1) * length;
    size_t bytes = block_floats(choices->rows, length, call.condition_pitch);
    uint8_t *condition = (uint8_t *)(guarded(on, bytes) + bytes) - bytes;
    for (size_t i = 0; i < bytes; i++)
        condition[i] = (uint8_t)random_between(&on->seed, 0, 1);
    call.condition = condition;

    float *expected = guarded_copy(on, choices->output, floats);
    for (size_t row = 0; row < choices->rows; row++) {
        for (size_t i = 0; i < choices->length; i++)
            expected[row * choices->output_pitch + i] = (float)operand_at(
                condition[row * call.condition_pitch + i % length] ? &choices->a : &choices->b, 0,
                row, i);
    }
    RUN(on, on->kernels->select(&call), floats, "floats/s  select");
    expect_floats(on, choices->output, expected, floats, 0);
}

static void softmax_line(const float *input, float *output, size_t count, size_t stride,
                         bool takes_logarithm)
{
    /* For AArch64, gcc 12 crashes on a loop that folds floats into a double with fmax. */
    float largest_input = -INFINITY;
    for (size_t i = 0; i < count; i++)
        largest_input = fmaxf(largest_input, input[i * stride]);
    double largest = largest_input;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += input[i * stride] == largest ? 1 : exp(input[i * stride] - largest);
    for (size_t i = 0; i < count; i++) {
        double below = input[i * stride] == largest ? 0 : input[i * stride] - largest;
        output[i * stride] = (float)(takes_logarithm ? below - log(sum) : exp(below) / sum);
    }
}

void try_softmax(rig *on, size_t variant)
{
    bool columns = variant % 2;
    bool takes_logarithm = variant / 2;
    gri_map_call call = draw_map(on, wide_values);
    size_t floats = map_floats(&call);
    float *expected = guarded_copy(on, call.output, floats);
    for (size_t i = 0; !columns && i < call.rows; i++)
        softmax_line(call.input + i * call.pitch, expected + i * call.pitch, call.length, 1,
                     takes_logarithm);
    for (size_t i = 0; columns && i < call.length; i++)
        softmax_line(call.input + i, expected + i, call.rows, call.pitch, takes_logarithm);
    RUN(on,
        (columns ? on->kernels->softmax_columns : on->kernels->softmax_rows)(&call,
                                                                             takes_logarithm),
        floats, "floats/s  %ssoftmax of %s", takes_logarithm ? "log " : "",
        columns ? "columns" : "rows");
    expect_close(on, call.output, expected, floats, 2e-7);
}
