/* Functions of one element: activations, arithmetic, Clip and Cast. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/rules.h"

/* An op has one of the functions. Its parameters are `activation`, with the attributes alpha and
 * beta in place of the defaults here. */
typedef struct unary {
    double (*of_real)(double x);
    double (*with_coefficients)(double x, double alpha, double beta);
    gri_number (*of_number)(gri_number x); /* exact for integers too */
    gri_activation activation;
} unary;

/* NaN stays NaN, and the upper bound wins if the two cross. */
static gri_number clamp(gri_number x, gri_number low, gri_number high)
{
    gri_number raised = gri_less(x, low) ? low : x;
    return gri_less(high, raised) ? high : raised;
}

static gri_number relu(gri_number x)
{
    return gri_maximum(x, gri_zero(x.domain));
}

static gri_number negate(gri_number x)
{
    return x.domain == GRI_REAL ? gri_real(-x.real) : gri_subtract(gri_zero(x.domain), x);
}

static gri_number absolute(gri_number x)
{
    if (x.domain == GRI_REAL)
        return gri_real(fabs(x.real));
    return gri_less(x, gri_zero(x.domain)) ? negate(x) : x;
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double leaky_relu(double x, double alpha, double beta)
{
    (void)beta;
    return x < 0 ? alpha * x : x;
}

static double hard_sigmoid(double x, double alpha, double beta)
{
    return clamp(gri_real(alpha * x + beta), gri_real(0), gri_real(1)).real;
}

static double hard_swish(double x)
{
    return x * hard_sigmoid(x, 1.0 / 6, 0.5);
}

static double swish(double x, double alpha, double beta)
{
    (void)beta;
    return x * sigmoid(alpha * x);
}

static gr_status infer_unary(gri_call *call)
{
    const unary *detail = call->op->detail;
    gri_activation *activation = call->parameters;
    activation->kind = detail->activation.kind;
    activation->alpha = gri_float_attribute(call, "alpha", detail->activation.alpha);
    activation->beta = gri_float_attribute(call, "beta", detail->activation.beta);
    return gri_infer_like_input(call);
}

static gri_number apply(const unary *detail, const gri_activation *activation, gri_number x)
{
    if (detail->of_number)
        return detail->of_number(x);
    if (detail->of_real)
        return gri_real(detail->of_real(x.real));
    return gri_real(detail->with_coefficients(x.real, activation->alpha, activation->beta));
}

static gr_status compute_unary(const gri_call *call)
{
    size_t count = gr_tensor_count(call->outputs[0]);
    for (size_t i = 0; i < count; i++)
        gri_store(call->outputs[0], i,
                  apply(call->op->detail, call->parameters, gri_load(call->inputs[0], i)));
    return GR_OK;
}

static bool unary_as_activation(const gri_call *call, gri_activation *activation)
{
    const gri_activation *own = call->parameters;
    if (own->kind == GRI_NO_ACTIVATION || call->inputs[0]->type != GR_FLOAT32)
        return false;
    *activation = *own;
    return true;
}

/* ---- Clip */

enum {
    LOW = 1,
    HIGH = 2,
};

static gr_status infer_clip(gri_call *call)
{
    GRI_TRY(gri_require_scalar(call, LOW));
    GRI_TRY(gri_require_scalar(call, HIGH));
    return gri_infer_like_input(call);
}

/* A bound that is absent or NaN holds nothing back. */
static gri_number clip_bound(const gri_call *call, size_t port)
{
    const gr_tensor *bound = call->inputs[port];
    if (bound && !isnan(gri_load_double(bound, 0)))
        return gri_load(bound, 0);
    return port == LOW ? gri_lowest(call->inputs[0]->type) : gri_highest(call->inputs[0]->type);
}

static gr_status compute_clip(const gri_call *call)
{
    gri_number low = clip_bound(call, LOW);
    gri_number high = clip_bound(call, HIGH);
    size_t count = gr_tensor_count(call->outputs[0]);
    for (size_t i = 0; i < count; i++)
        gri_store(call->outputs[0], i, clamp(gri_load(call->inputs[0], i), low, high));
    return GR_OK;
}

static bool clip_as_activation(const gri_call *call, gri_activation *activation)
{
    if (call->inputs[0]->type != GR_FLOAT32)
        return false;
    for (size_t port = LOW; port <= HIGH; port++)
        if (call->inputs[port] && !call->inputs[port]->data)
            return false;
    *activation = (gri_activation){GRI_CLAMP, (float)clip_bound(call, LOW).real,
                                   (float)clip_bound(call, HIGH).real};
    return true;
}

/* ---- Cast */

static gr_status infer_cast(gri_call *call)
{
    /* These two bear only on 8-bit floats, which `to` cannot name. */
    static const char *const round_modes[] = {"up", "down", "nearest", NULL};
    int round_mode;
    bool saturate;
    GRI_TRY(gri_choice_attribute(call, "round_mode", round_modes, &round_mode));
    GRI_TRY(gri_flag_attribute(call, "saturate", true, &saturate));
    bool is_like = call->input_count > 1;
    int64_t to = is_like ? call->inputs[1]->type : gri_int_attribute(call, "to", GR_NO_TYPE);
    if (to < 0 || to > INT32_MAX || gr_type_size((gr_type)to) == 0)
        return GRI_FAIL(call->error, GR_UNSUPPORTED,
                        "attribute 'to' is %" PRId64 ", which is not a supported element type", to);
    gr_tensor output = *call->inputs[0];
    output.type = (gr_type)to;
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_cast(const gri_call *call)
{
    size_t count = gr_tensor_count(call->outputs[0]);
    for (size_t i = 0; i < count; i++)
        gri_store(call->outputs[0], i, gri_load(call->inputs[0], i));
    return GR_OK;
}

static const gri_input_rule x_float[] = {{"X", GRI_FLOAT_TYPES}, {NULL}};
static const gri_input_rule x_signed[] = {{"X", GRI_FLOAT_TYPES | GRI_SIGNED_TYPES}, {NULL}};
static const gri_input_rule x_number[] = {{"X", GRI_NUMBER_TYPES}, {NULL}};
static const gri_input_rule input_float[] = {{"input", GRI_FLOAT_TYPES}, {NULL}};

static const gri_attribute_rule has_alpha[] = {{"alpha", GRI_FLOAT, GRI_OPTIONAL}, {NULL}};
static const gri_attribute_rule has_alpha_and_beta[] = {
    {"alpha", GRI_FLOAT, GRI_OPTIONAL}, {"beta", GRI_FLOAT, GRI_OPTIONAL}, {NULL}};

#define UNARY(...)                                                                                 \
    .parameter_bytes = sizeof(gri_activation), .infer = infer_unary, .compute = compute_unary,     \
    .as_activation = unary_as_activation, .detail = (&(const unary){__VA_ARGS__})

const gri_op gri_unary_ops[] = {
    {"Abs", x_number, UNARY(.of_number = absolute)},
    {"Neg", x_signed, UNARY(.of_number = negate)},
    {"Exp", input_float, UNARY(exp)},
    {"Sqrt", x_float, UNARY(sqrt)},
    {"Relu", x_signed, UNARY(.of_number = relu, .activation = {GRI_CLAMP, 0, INFINITY})},
    {"Sigmoid", x_float, UNARY(sigmoid, .activation = {GRI_SIGMOID})},
    {"Tanh", input_float, UNARY(tanh, .activation = {GRI_TANH})},
    {"HardSwish", x_float, UNARY(hard_swish, .activation = {GRI_HARD_SWISH})},
    {"LeakyRelu", x_float, has_alpha,
     UNARY(.with_coefficients = leaky_relu, .activation = {GRI_LEAKY_RELU, 0.01F})},
    {"HardSigmoid", x_float, has_alpha_and_beta,
     UNARY(.with_coefficients = hard_sigmoid, .activation = {GRI_HARD_SIGMOID, 0.2F, 0.5F})},
    {"Swish", x_float, has_alpha, UNARY(.with_coefficients = swish, .activation = {GRI_SWISH, 1})},
    {
        "Clip",
        GRI_INPUTS({"input", GRI_NUMBER_TYPES}, {"min", GRI_LIKE_FIRST, GRI_OPTIONAL},
                   {"max", GRI_LIKE_FIRST, GRI_OPTIONAL}),
        .infer = infer_clip,
        .compute = compute_clip,
        .as_activation = clip_as_activation,
    },
    {
        "Cast",
        GRI_INPUTS({"input", GRI_ALL_TYPES}),
        GRI_ATTRIBUTES({"round_mode", GRI_STRING, GRI_OPTIONAL},
                       {"saturate", GRI_INT, GRI_OPTIONAL}, {"to", GRI_INT}),
        .infer = infer_cast,
        .compute = compute_cast,
    },
    {
        "CastLike",
        GRI_INPUTS({"input", GRI_ALL_TYPES},
                   {"target_type", GRI_ALL_TYPES, GRI_REQUIRED, GRI_SHAPE_ONLY}),
        GRI_ATTRIBUTES({"round_mode", GRI_STRING, GRI_OPTIONAL},
                       {"saturate", GRI_INT, GRI_OPTIONAL}),
        .infer = infer_cast,
        .compute = compute_cast,
    },
    {NULL},
};
