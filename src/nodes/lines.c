/* Ops that work on each line of elements along one axis, apart from the other lines. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/parameters.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

typedef struct line {
    size_t ordinal; /* among the lines, in row-major order */
    size_t first;
    size_t stride;
    size_t length;
} line;

/* An op's parameters start with a gri_along_axis, unless an input names the axis. */
typedef struct line_op {
    void (*visit)(const gri_call *call, line at);
} line_op;

static size_t index_on(line at, size_t position)
{
    return at.first + position * at.stride;
}

static double read_real(const gri_call *call, line at, size_t position)
{
    return gri_load_double(call->inputs[0], index_on(at, position));
}

static void write_real(const gri_call *call, line at, size_t position, double value)
{
    gri_store(call->outputs[0], index_on(at, position), gri_real(value));
}

static void visit_lines(const gri_call *call, int axis)
{
    const line_op *detail = call->op->detail;
    const gr_tensor *data = call->inputs[0];
    line at = {.stride = (size_t)gri_stride(data, axis), .length = (size_t)data->shape[axis]};
    size_t count = gri_extent_product(data, 0, axis) * at.stride;
    for (; at.ordinal < count; at.ordinal++) {
        at.first = at.ordinal / at.stride * at.stride * at.length + at.ordinal % at.stride;
        detail->visit(call, at);
    }
}

static gr_status compute_lines(const gri_call *call)
{
    const gri_along_axis *along = call->parameters;
    visit_lines(call, along->axis);
    return GR_OK;
}

static double line_flops(const gri_call *call)
{
    return (double)gr_tensor_count(call->inputs[0]);
}

/* ---- Softmax and LogSoftmax */

static gr_status infer_softmax(gri_call *call)
{
    gri_along_axis *along = call->parameters;
    GRI_TRY(gri_axis_attribute(call, -1, &along->axis));
    return gri_infer_like_input(call);
}

static double line_maximum(const gri_call *call, line at)
{
    double maximum = -INFINITY;
    for (size_t i = 0; i < at.length; i++)
        maximum = fmax(maximum, read_real(call, at, i));
    return maximum;
}

/* An infinite maximum less itself counts as 0, so that its holders share the whole weight. */
static double log_weight(double value, double maximum)
{
    return value == maximum ? 0 : value - maximum;
}

static double total_weight(const gri_call *call, line at, double maximum)
{
    double sum = 0;
    for (size_t i = 0; i < at.length; i++)
        sum += exp(log_weight(read_real(call, at, i), maximum));
    return sum;
}

static void softmax(const gri_call *call, line at)
{
    double maximum = line_maximum(call, at);
    double total = total_weight(call, at, maximum);
    for (size_t i = 0; i < at.length; i++)
        write_real(call, at, i, exp(log_weight(read_real(call, at, i), maximum)) / total);
}

static void log_softmax(const gri_call *call, line at)
{
    double maximum = line_maximum(call, at);
    double log_total = log(total_weight(call, at, maximum));
    for (size_t i = 0; i < at.length; i++)
        write_real(call, at, i, log_weight(read_real(call, at, i), maximum) - log_total);
}

/* ---- LpNormalization and LRN */

typedef struct lp_norm {
    gri_along_axis along;
    bool euclidean;
} lp_norm;

static gr_status infer_lp_norm(gri_call *call)
{
    lp_norm *parameters = call->parameters;
    int64_t order = gri_int_attribute(call, "p", 2);
    if (order != 1 && order != 2)
        return GRI_BAD_ATTRIBUTE(call, "p", "is %" PRId64 ", but must be 1 or 2", order);
    parameters->euclidean = order == 2;
    GRI_TRY(gri_axis_attribute(call, -1, &parameters->along.axis));
    return gri_infer_like_input(call);
}

static void divide_by_norm(const gri_call *call, line at)
{
    const lp_norm *parameters = call->parameters;
    double sum = 0;
    for (size_t i = 0; i < at.length; i++) {
        double x = read_real(call, at, i);
        sum += parameters->euclidean ? x * x : fabs(x);
    }
    double norm = parameters->euclidean ? sqrt(sum) : sum;
    for (size_t i = 0; i < at.length; i++)
        write_real(call, at, i, norm == 0 ? 0 : read_real(call, at, i) / norm);
}

static gr_status infer_local_response(gri_call *call)
{
    gri_local_response *response = call->parameters;
    GRI_TRY(gri_require_rank(call, 0, 2, GR_MAX_RANK));
    response->along.axis = 1;
    response->size = gri_int_attribute(call, "size", 0);
    response->alpha = gri_float_attribute(call, "alpha", 1e-4F);
    response->beta = gri_float_attribute(call, "beta", 0.75F);
    response->bias = gri_float_attribute(call, "bias", 1);
    if (response->size < 1 || response->size > INT32_MAX)
        return GRI_BAD_ATTRIBUTE(call, "size", "is %" PRId64 ", but must be from 1 to %d",
                                 response->size, INT32_MAX);
    return gri_infer_like_input(call);
}

/* A window of even size has its extra channel after the centre. */
static void divide_by_local_response(const gri_call *call, line at)
{
    const gri_local_response *response = call->parameters;
    size_t size = (size_t)response->size;
    for (size_t centre = 0; centre < at.length; centre++) {
        size_t end = gri_min(at.length, centre + size / 2 + 1);
        double squares = 0;
        for (size_t i = centre - gri_min(centre, (size - 1) / 2); i < end; i++) {
            double x = read_real(call, at, i);
            squares += x * x;
        }
        double base = response->bias + response->alpha / (double)size * squares;
        write_real(call, at, centre, read_real(call, at, centre) / pow(base, response->beta));
    }
}

/* ---- ArgMax and ArgMin */

typedef struct search {
    gri_along_axis along;
    bool last_wins;
} search;

static gr_status infer_search(gri_call *call)
{
    search *parameters = call->parameters;
    const gr_tensor *data = call->inputs[0];
    bool keep_axis;
    GRI_TRY(gri_flag_attribute(call, "keepdims", true, &keep_axis));
    GRI_TRY(gri_flag_attribute(call, "select_last_index", false, &parameters->last_wins));
    GRI_TRY(gri_axis_attribute(call, 0, &parameters->along.axis));
    int searched = parameters->along.axis;
    gr_tensor output = {.type = GR_INT64};
    for (int axis = 0; axis < data->rank; axis++)
        if (axis != searched || keep_axis)
            output.shape[output.rank++] = axis == searched ? 1 : data->shape[axis];
    if (data->shape[searched] == 0 && gr_tensor_count(&output) > 0)
        return GRI_BAD_INPUT(call, 0, "axis %d needs an element to choose", searched);
    gri_set_output(call, 0, &output);
    return GR_OK;
}

/* NaN beats every number, as it does in ReduceMax and ReduceMin. */
static bool beats(gri_number a, gri_number b, bool largest)
{
    if (gri_is_nan(a))
        return !gri_is_nan(b);
    return largest ? gri_less(b, a) : gri_less(a, b);
}

static void find_extreme(const gri_call *call, line at, bool largest)
{
    const search *parameters = call->parameters;
    gri_number best = gri_load(call->inputs[0], at.first);
    size_t winner = 0;
    for (size_t i = 1; i < at.length; i++) {
        gri_number x = gri_load(call->inputs[0], index_on(at, i));
        if (parameters->last_wins ? !beats(best, x, largest) : beats(x, best, largest)) {
            best = x;
            winner = i;
        }
    }
    gri_store(call->outputs[0], at.ordinal, gri_unsigned(winner));
}

static void find_largest(const gri_call *call, line at)
{
    find_extreme(call, at, true);
}

static void find_smallest(const gri_call *call, line at)
{
    find_extreme(call, at, false);
}

/* ---- CumSum. Its axis decides no shape, so it may change from run to run. */

typedef struct running_sum {
    bool exclusive;
    bool reverse;
} running_sum;

static gr_status read_axis_input(const gri_call *call, int *axis)
{
    int64_t value = gri_load(call->inputs[1], 0).integer;
    int rank = call->inputs[0]->rank;
    if (value < -rank || value >= rank)
        return GRI_FAIL(call->error, GR_INVALID,
                        "input 1 (axis) names axis %" PRId64 ", but the rank is %d", value, rank);
    *axis = (int)(value < 0 ? value + rank : value);
    return GR_OK;
}

static gr_status infer_running_sum(gri_call *call)
{
    running_sum *parameters = call->parameters;
    int axis;
    GRI_TRY(gri_flag_attribute(call, "exclusive", false, &parameters->exclusive));
    GRI_TRY(gri_flag_attribute(call, "reverse", false, &parameters->reverse));
    GRI_TRY(gri_require_scalar(call, 1));
    if (call->inputs[1]->data)
        GRI_TRY(read_axis_input(call, &axis));
    return gri_infer_like_input(call);
}

static void accumulate(const gri_call *call, line at)
{
    const running_sum *parameters = call->parameters;
    gri_number sum = gri_convert(gri_signed(0), call->inputs[0]->type);
    for (size_t i = 0; i < at.length; i++) {
        size_t index = index_on(at, parameters->reverse ? at.length - 1 - i : i);
        gri_number before = sum;
        sum = gri_add(sum, gri_load(call->inputs[0], index));
        gri_store(call->outputs[0], index, parameters->exclusive ? before : sum);
    }
}

static gr_status compute_running_sum(const gri_call *call)
{
    int axis;
    GRI_TRY(read_axis_input(call, &axis));
    visit_lines(call, axis);
    return GR_OK;
}

static const gri_input_rule input_float[] = {{"input", GRI_FLOAT_TYPES}, {NULL}};
static const gri_input_rule data_number[] = {{"data", GRI_NUMBER_TYPES}, {NULL}};

static const gri_attribute_rule has_axis[] = {{"axis", GRI_INT, GRI_OPTIONAL}, {NULL}};
static const gri_attribute_rule search_attributes[] = {{"axis", GRI_INT, GRI_OPTIONAL},
                                                       {"keepdims", GRI_INT, GRI_OPTIONAL},
                                                       {"select_last_index", GRI_INT, GRI_OPTIONAL},
                                                       {NULL}};

#define LINES(parameters, rule, function)                                                          \
    .parameter_bytes = sizeof(parameters), .infer = (rule), .compute = compute_lines,              \
    .flops = line_flops, .detail = (&(const line_op){function})

const gri_op gri_line_ops[] = {
    {"Softmax", input_float, has_axis, LINES(gri_along_axis, infer_softmax, softmax)},
    {"LogSoftmax", input_float, has_axis, LINES(gri_along_axis, infer_softmax, log_softmax)},
    {"ArgMax", data_number, search_attributes, LINES(search, infer_search, find_largest)},
    {"ArgMin", data_number, search_attributes, LINES(search, infer_search, find_smallest)},
    {
        "LpNormalization",
        input_float,
        GRI_ATTRIBUTES({"axis", GRI_INT, GRI_OPTIONAL}, {"p", GRI_INT, GRI_OPTIONAL}),
        LINES(lp_norm, infer_lp_norm, divide_by_norm),
    },
    {
        "LRN",
        GRI_INPUTS({"X", GRI_FLOAT_TYPES}),
        GRI_ATTRIBUTES({"alpha", GRI_FLOAT, GRI_OPTIONAL}, {"beta", GRI_FLOAT, GRI_OPTIONAL},
                       {"bias", GRI_FLOAT, GRI_OPTIONAL}, {"size", GRI_INT}),
        LINES(gri_local_response, infer_local_response, divide_by_local_response),
    },
    {
        "CumSum",
        GRI_INPUTS({"x", GRI_NUMBER_TYPES}, {"axis", GRI_INDEX_TYPES}),
        GRI_ATTRIBUTES({"exclusive", GRI_INT, GRI_OPTIONAL}, {"reverse", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(running_sum),
        .infer = infer_running_sum,
        .compute = compute_running_sum,
        .detail = &(const line_op){accumulate},
    },
    {NULL},
};
