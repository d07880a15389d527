/* LSTM and GRU, which differ only in the cell that takes one step. */
#include "nodes/recurrent.h"

#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/rules.h"

#include <strings.h>

/* One sequence of the batch, in one direction. The arrays are in the scratch memory. */
typedef struct sequence {
    const gri_call *call;
    const gri_recurrence *shape;
    size_t direction;
    size_t item;
    double *input;
    double *hidden;
    double *cell;  /* GRU keeps its hidden state after the reset gate here */
    double *gates; /* of the step at hand */
} sequence;

typedef struct cell_kind {
    size_t gates;
    size_t functions;
    void (*step)(const sequence *state);
} cell_kind;

/* ---- Shape rules */

static const struct {
    const char *name;
    size_t values; /* how many of alpha and beta it takes */
    float defaults[2];
} gate_functions[] = {
    [GRI_GATE_SIGMOID] = {"Sigmoid"},
    [GRI_GATE_TANH] = {"Tanh"},
    [GRI_GATE_RELU] = {"Relu"},
    [GRI_GATE_AFFINE] = {"Affine", 2, {1, 0}},
    [GRI_GATE_LEAKY_RELU] = {"LeakyRelu", 1, {0.01F}},
    [GRI_GATE_THRESHOLDED_RELU] = {"ThresholdedRelu", 1, {1}},
    [GRI_GATE_SCALED_TANH] = {"ScaledTanh", 2, {1, 1}},
    [GRI_GATE_HARD_SIGMOID] = {"HardSigmoid", 2, {0.2F, 0.5F}},
    [GRI_GATE_ELU] = {"Elu", 1, {1}},
    [GRI_GATE_SOFTSIGN] = {"Softsign"},
    [GRI_GATE_SOFTPLUS] = {"Softplus"},
};

static gr_status find_function(const gri_call *call, const char *name, gri_gate_kind *kind)
{
    for (*kind = 0; *kind < GRI_COUNT(gate_functions); ++*kind)
        if (strcasecmp(gate_functions[*kind].name, name) == 0)
            return GR_OK;
    return GRI_BAD_ATTRIBUTE(call, "activations", "holds '%s', which is not a gate's function",
                             name);
}

/* The values of alpha (0) or beta (1) go, in order, to the functions that take one. */
static gr_status deal_values(const gri_call *call, const char *name, size_t which, size_t each)
{
    gri_recurrence *shape = call->parameters;
    const gri_attribute *values = gri_attribute_find(call->attributes, name);
    size_t count = values ? values->count : 0;
    size_t used = 0;
    for (size_t i = 0; i < shape->directions * each; i++) {
        gri_gate_function *function = &shape->functions[i / each][i % each];
        if (gate_functions[function->kind].values > which)
            *(which == 0 ? &function->alpha : &function->beta) =
                used < count ? values->floats[used++]
                             : gate_functions[function->kind].defaults[which];
    }
    if (used < count)
        return GRI_BAD_ATTRIBUTE(call, name, "has length %zu, but the activations take %zu", count,
                                 used);
    return GR_OK;
}

static gr_status read_functions(const gri_call *call, size_t each)
{
    gri_recurrence *shape = call->parameters;
    const gri_attribute *names = gri_attribute_find(call->attributes, "activations");
    if (names && names->count != shape->directions * each)
        return GRI_BAD_ATTRIBUTE(call, "activations", "has length %zu, but needs %zu", names->count,
                                 shape->directions * each);
    for (size_t i = 0; i < shape->directions * each; i++) {
        gri_gate_kind *kind = &shape->functions[i / each][i % each].kind;
        *kind = i % each == 0 ? GRI_GATE_SIGMOID : GRI_GATE_TANH;
        if (names)
            GRI_TRY(find_function(call, names->strings[i], kind));
    }
    GRI_TRY(deal_values(call, "activation_alpha", 0, each));
    return deal_values(call, "activation_beta", 1, each);
}

static gr_status read_attributes(const gri_call *call, const cell_kind *kind)
{
    static const char *const directions[] = {"forward", "reverse", "bidirectional", NULL};
    gri_recurrence *shape = call->parameters;
    int direction;
    GRI_TRY(gri_choice_attribute(call, "direction", directions, &direction));
    shape->reverse = direction == 1;
    shape->directions = direction == 2 ? 2 : 1;
    shape->gates = kind->gates;
    GRI_TRY(gri_flag_attribute(call, "layout", false, &shape->batch_first));
    GRI_TRY(gri_flag_attribute(call, "input_forget", false, &shape->input_forget));
    shape->linear_before_reset = gri_int_attribute(call, "linear_before_reset", 0) != 0;
    shape->clip = gri_float_attribute(call, "clip", INFINITY);
    if (isnan(shape->clip) || shape->clip <= 0)
        return GRI_BAD_ATTRIBUTE(call, "clip", "is %g, but must be positive", shape->clip);
    return read_functions(call, kind->functions);
}

static gr_status check_weights(const gri_call *call, const gri_recurrence *shape)
{
    int64_t directions = (int64_t)shape->directions;
    int64_t hidden = (int64_t)shape->hidden_size;
    int64_t rows = (int64_t)shape->gates * hidden;
    int64_t stated = gri_int_attribute(call, "hidden_size", hidden);
    if (stated != hidden)
        return GRI_BAD_ATTRIBUTE(call, "hidden_size", "is %" PRId64 ", but %s", stated,
                                 gri_input_text(call, GRI_RNN_R).text);
    if (hidden == 0)
        return GRI_BAD_INPUT(call, GRI_RNN_R, "may not be empty");
    GRI_TRY(gri_require_shape(call, GRI_RNN_R, GR_INTS(directions, rows, hidden)));
    GRI_TRY(
        gri_require_shape(call, GRI_RNN_W, GR_INTS(directions, rows, (int64_t)shape->input_size)));
    GRI_TRY(gri_require_shape(call, GRI_RNN_B, GR_INTS(directions, 2 * rows)));
    if (call->input_count > GRI_RNN_PEEPHOLE)
        GRI_TRY(gri_require_shape(call, GRI_RNN_PEEPHOLE, GR_INTS(directions, 3 * hidden)));
    return GR_OK;
}

static gr_status infer_recurrence(gri_call *call)
{
    gri_recurrence *shape = call->parameters;
    const gr_tensor *x = call->inputs[GRI_RNN_X];
    GRI_TRY(read_attributes(call, call->op->detail));
    GRI_TRY(gri_require_rank(call, GRI_RNN_X, 3, 3));
    GRI_TRY(gri_require_rank(call, GRI_RNN_R, 3, 3));
    int64_t steps = x->shape[shape->batch_first];
    int64_t batch = x->shape[!shape->batch_first];
    int64_t hidden = call->inputs[GRI_RNN_R]->shape[2];
    int64_t directions = (int64_t)shape->directions;
    shape->steps = (size_t)steps;
    shape->batch = (size_t)batch;
    shape->input_size = (size_t)x->shape[2];
    shape->hidden_size = (size_t)hidden;
    GRI_TRY(check_weights(call, shape));
    GRI_TRY(gri_require_vector(call, GRI_RNN_LENGTHS, batch));
    gr_tensor y = gr_tensor_wrap(NULL, x->type, GR_INTS(steps, directions, batch, hidden));
    gr_tensor state = gr_tensor_wrap(NULL, x->type, GR_INTS(directions, batch, hidden));
    if (shape->batch_first) {
        y = gr_tensor_wrap(NULL, x->type, GR_INTS(batch, steps, directions, hidden));
        state = gr_tensor_wrap(NULL, x->type, GR_INTS(batch, directions, hidden));
    }
    gri_set_output(call, 0, &y);
    for (size_t i = 0; i < call->op->extra_outputs; i++) {
        GRI_TRY(gri_require_shape(call, GRI_RNN_HIDDEN + i, state.shape, state.rank));
        gri_set_output(call, 1 + i, &state);
    }
    call->scratch_bytes = gri_saturating_multiply(
        shape->input_size + (2 + shape->gates) * shape->hidden_size, sizeof(double));
    return GR_OK;
}

/* ---- The cells */

static double clamp(double value, double lowest, double highest)
{
    if (value < lowest)
        return lowest;
    return value > highest ? highest : value;
}

static double apply(const gri_gate_function *function, double x)
{
    switch (function->kind) {
    case GRI_GATE_SIGMOID:
        return 1 / (1 + exp(-x));
    case GRI_GATE_TANH:
        return tanh(x);
    case GRI_GATE_RELU:
        return clamp(x, 0, INFINITY);
    case GRI_GATE_AFFINE:
        return function->alpha * x + function->beta;
    case GRI_GATE_LEAKY_RELU:
        return x < 0 ? function->alpha * x : x;
    case GRI_GATE_THRESHOLDED_RELU:
        return x < function->alpha ? 0 : x;
    case GRI_GATE_SCALED_TANH:
        return function->alpha * tanh(function->beta * x);
    case GRI_GATE_HARD_SIGMOID:
        return clamp(function->alpha * x + function->beta, 0, 1);
    case GRI_GATE_ELU:
        return x < 0 ? function->alpha * expm1(x) : x;
    case GRI_GATE_SOFTSIGN:
        return x / (1 + fabs(x));
    default:
        return fmax(x, 0) + log1p(exp(-fabs(x)));
    }
}

static double open_gate(const sequence *state, size_t function, double x)
{
    return apply(&state->shape->functions[state->direction][function],
                 clamp(x, -state->shape->clip, state->shape->clip));
}

/* One row of W or R times `vector`, plus that row's bias. */
static double project(const sequence *state, size_t port, size_t row, const double *vector)
{
    const gr_tensor *weights = state->call->inputs[port];
    const gr_tensor *bias = state->call->inputs[GRI_RNN_B];
    size_t rows = (size_t)weights->shape[1];
    size_t length = (size_t)weights->shape[2];
    size_t first = (state->direction * rows + row) * length;
    double sum =
        bias ? gri_load_double(bias, (2 * state->direction + (port == GRI_RNN_R)) * rows + row) : 0;
    for (size_t i = 0; i < length; i++)
        sum += gri_load_double(weights, first + i) * vector[i];
    return sum;
}

static void project_both(const sequence *state, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        state->gates[row] = project(state, GRI_RNN_W, row, state->input) +
                            project(state, GRI_RNN_R, row, state->hidden);
}

enum {
    INPUT_GATE,
    OUTPUT_GATE,
    FORGET_GATE,
    CELL_GATE,
};

/* One of the three gates that can see the cell through a peephole. */
static double lstm_gate(const sequence *state, size_t gate, size_t unit)
{
    const gr_tensor *peepholes = state->call->inputs[GRI_RNN_PEEPHOLE];
    size_t size = state->shape->hidden_size;
    double sum = state->gates[gate * size + unit];
    if (peepholes)
        sum += gri_load_double(peepholes, (3 * state->direction + gate) * size + unit) *
               state->cell[unit];
    return open_gate(state, 0, sum);
}

static void step_lstm(const sequence *state)
{
    size_t size = state->shape->hidden_size;
    project_both(state, 4 * size);
    for (size_t unit = 0; unit < size; unit++) {
        double input = lstm_gate(state, INPUT_GATE, unit);
        double forget =
            state->shape->input_forget ? 1 - input : lstm_gate(state, FORGET_GATE, unit);
        double news = open_gate(state, 1, state->gates[CELL_GATE * size + unit]);
        state->cell[unit] = forget * state->cell[unit] + input * news;
        state->hidden[unit] =
            lstm_gate(state, OUTPUT_GATE, unit) *
            apply(&state->shape->functions[state->direction][2], state->cell[unit]);
    }
}

static void step_gru(const sequence *state)
{
    size_t size = state->shape->hidden_size;
    const double *update = state->gates;
    const double *reset = state->gates + size;
    double *news = state->gates + 2 * size;
    project_both(state, 2 * size);
    for (size_t row = 0; row < 2 * size; row++)
        state->gates[row] = open_gate(state, 0, state->gates[row]);
    for (size_t unit = 0; unit < size; unit++)
        state->cell[unit] = reset[unit] * state->hidden[unit];
    for (size_t unit = 0; unit < size; unit++) {
        size_t row = 2 * size + unit;
        double recalled = state->shape->linear_before_reset
                              ? reset[unit] * project(state, GRI_RNN_R, row, state->hidden)
                              : project(state, GRI_RNN_R, row, state->cell);
        news[unit] = open_gate(state, 1, project(state, GRI_RNN_W, row, state->input) + recalled);
    }
    for (size_t unit = 0; unit < size; unit++)
        state->hidden[unit] = (1 - update[unit]) * news[unit] + update[unit] * state->hidden[unit];
}

/* ---- Sequences */

/* No tensor gives zeros. */
static void load_row(double *values, const gr_tensor *tensor, size_t row, size_t length)
{
    for (size_t i = 0; i < length; i++)
        values[i] = tensor ? gri_load_double(tensor, row * length + i) : 0;
}

static void store_row(const gr_tensor *tensor, size_t row, const double *values, size_t length)
{
    for (size_t i = 0; i < length; i++)
        gri_store(tensor, row * length + i, gri_real(values[i]));
}

/* The sequence's row in a tensor that has `count` rows for each item of the batch. */
static size_t row_of(const sequence *state, size_t index, size_t count)
{
    const gri_recurrence *shape = state->shape;
    return shape->batch_first ? state->item * count + index : index * shape->batch + state->item;
}

static void run_sequence(const sequence *state, size_t length)
{
    const gri_call *call = state->call;
    const gri_recurrence *shape = state->shape;
    const cell_kind *kind = call->op->detail;
    double *const states[] = {state->hidden, state->cell};
    size_t own = row_of(state, state->direction, shape->directions);
    for (size_t i = 0; i < GRI_COUNT(states) && i < call->op->extra_outputs; i++)
        load_row(states[i], length > 0 ? call->inputs[GRI_RNN_HIDDEN + i] : NULL, own,
                 shape->hidden_size);
    for (size_t i = 0; i < length; i++) {
        size_t step = shape->reverse || state->direction == 1 ? length - 1 - i : i;
        load_row(state->input, call->inputs[GRI_RNN_X], row_of(state, step, shape->steps),
                 shape->input_size);
        kind->step(state);
        size_t row = row_of(state, step * shape->directions + state->direction,
                            shape->steps * shape->directions);
        store_row(call->outputs[0], row, state->hidden, shape->hidden_size);
    }
    for (size_t i = 0; i < GRI_COUNT(states) && 1 + i < call->output_count; i++)
        store_row(call->outputs[1 + i], own, states[i], shape->hidden_size);
}

static gr_status compute_recurrence(const gri_call *call)
{
    const gri_recurrence *shape = call->parameters;
    const gr_tensor *lengths = call->inputs[GRI_RNN_LENGTHS];
    sequence state = {call, shape, .input = call->scratch};
    state.hidden = state.input + shape->input_size;
    state.cell = state.hidden + shape->hidden_size;
    state.gates = state.cell + shape->hidden_size;
    if (lengths && shape->steps > 0)
        memset(call->outputs[0]->data, 0, gr_tensor_bytes(call->outputs[0]));
    for (state.item = 0; state.item < shape->batch; state.item++) {
        int64_t length = lengths ? gri_load(lengths, state.item).integer : (int64_t)shape->steps;
        if (length < 0 || length > (int64_t)shape->steps)
            return GRI_FAIL(call->error, GR_INVALID,
                            "element %zu of input 4 (sequence_lens) is %" PRId64
                            ", but must be from 0 to %zu",
                            state.item, length, shape->steps);
        for (state.direction = 0; state.direction < shape->directions; state.direction++)
            run_sequence(&state, (size_t)length);
    }
    return GR_OK;
}

static double recurrence_flops(const gri_call *call)
{
    const gri_recurrence *shape = call->parameters;
    return 2 * (double)gr_tensor_count(call->outputs[0]) * (double)shape->gates *
           (double)(shape->input_size + shape->hidden_size);
}

#define RECURRENT_INPUTS(...)                                                                      \
    GRI_INPUTS({"X", GRI_FLOAT_TYPES}, {"W", GRI_LIKE_FIRST}, {"R", GRI_LIKE_FIRST},               \
               {"B", GRI_LIKE_FIRST, GRI_OPTIONAL},                                                \
               {"sequence_lens", GRI_TYPE(GR_INT32), GRI_OPTIONAL}, __VA_ARGS__)

#define RECURRENT_ATTRIBUTES(own)                                                                  \
    GRI_ATTRIBUTES({"activation_alpha", GRI_FLOATS, GRI_OPTIONAL},                                 \
                   {"activation_beta", GRI_FLOATS, GRI_OPTIONAL},                                  \
                   {"activations", GRI_STRINGS, GRI_OPTIONAL}, {"clip", GRI_FLOAT, GRI_OPTIONAL},  \
                   {"direction", GRI_STRING, GRI_OPTIONAL},                                        \
                   {"hidden_size", GRI_INT, GRI_OPTIONAL}, {"layout", GRI_INT, GRI_OPTIONAL},      \
                   {(own), GRI_INT, GRI_OPTIONAL})

const gri_op gri_recurrent_ops[] = {
    {
        "LSTM",
        RECURRENT_INPUTS({"initial_h", GRI_LIKE_FIRST, GRI_OPTIONAL},
                         {"initial_c", GRI_LIKE_FIRST, GRI_OPTIONAL},
                         {"P", GRI_LIKE_FIRST, GRI_OPTIONAL}),
        RECURRENT_ATTRIBUTES("input_forget"),
        .extra_outputs = 2,
        .parameter_bytes = sizeof(gri_recurrence),
        .infer = infer_recurrence,
        .compute = compute_recurrence,
        .flops = recurrence_flops,
        .detail = &(const cell_kind){.gates = 4, .functions = 3, .step = step_lstm},
    },
    {
        "GRU",
        RECURRENT_INPUTS({"initial_h", GRI_LIKE_FIRST, GRI_OPTIONAL}),
        RECURRENT_ATTRIBUTES("linear_before_reset"),
        .extra_outputs = 1,
        .parameter_bytes = sizeof(gri_recurrence),
        .infer = infer_recurrence,
        .compute = compute_recurrence,
        .flops = recurrence_flops,
        .detail = &(const cell_kind){.gates = 3, .functions = 2, .step = step_gru},
    },
    {NULL},
};
