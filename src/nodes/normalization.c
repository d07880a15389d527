/* Ops that rescale values by statistics: BatchNormalization and Softmax. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/parameters.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

enum {
    DATA,
    SCALE,
    BIAS,
    MEAN,
    VARIANCE,
};

/* A vector is a batch with one channel. */
static int64_t channel_count(const gr_tensor *data)
{
    return data->rank > 1 ? data->shape[1] : 1;
}

static gr_status infer_batch_norm(gri_call *call)
{
    gri_batch_norm *parameters = call->parameters;
    bool training;
    GRI_TRY(gri_flag_attribute(call, "training_mode", false, &training));
    if (training)
        return GRI_FAIL(call->error, GR_UNSUPPORTED,
                        "attribute 'training_mode' is 1, but only inference is supported");
    if (call->output_count > 1)
        return GRI_FAIL(call->error, GR_UNSUPPORTED,
                        "output %zu belongs to training, but only inference is supported",
                        call->output_count - 1);
    GRI_TRY(gri_require_rank(call, DATA, 1, GR_MAX_RANK));
    for (size_t port = SCALE; port <= VARIANCE; port++)
        GRI_TRY(gri_require_vector(call, port, channel_count(call->inputs[DATA])));
    parameters->epsilon = gri_float_attribute(call, "epsilon", 1e-5F);
    return gri_infer_like_input(call);
}

static gr_status compute_batch_norm(const gri_call *call)
{
    const gri_batch_norm *parameters = call->parameters;
    const gr_tensor *data = call->inputs[DATA];
    size_t count = gr_tensor_count(data);
    size_t positions = (size_t)gri_stride(data, 1);
    for (size_t first = 0; first < count; first += positions) {
        size_t channel = first / positions % (size_t)channel_count(data);
        double variance = gri_load_double(call->inputs[VARIANCE], channel);
        double scale =
            gri_load_double(call->inputs[SCALE], channel) / sqrt(variance + parameters->epsilon);
        double mean = gri_load_double(call->inputs[MEAN], channel);
        double bias = gri_load_double(call->inputs[BIAS], channel);
        for (size_t i = first; i < first + positions; i++)
            gri_store(call->outputs[0], i,
                      gri_real((gri_load_double(data, i) - mean) * scale + bias));
    }
    return GR_OK;
}

static gr_status infer_softmax(gri_call *call)
{
    gri_along_axis *parameters = call->parameters;
    GRI_TRY(gri_axis_attribute(call, -1, &parameters->axis));
    return gri_infer_like_input(call);
}

/* An infinite maximum less itself counts as 0, so that its holders share the whole weight. */
static double softmax_weight(double value, double maximum)
{
    return value == maximum ? 1 : exp(value - maximum);
}

static void softmax_line(const gri_call *call, gri_walk line)
{
    const gr_tensor *data = call->inputs[DATA];
    double maximum = -INFINITY;
    for (size_t i = 0; i < line.count; i++)
        maximum = fmax(maximum, gri_load_double(data, gri_walk_next(&line)));
    double sum = 0;
    for (size_t i = 0; i < line.count; i++)
        sum += softmax_weight(gri_load_double(data, gri_walk_next(&line)), maximum);
    for (size_t i = 0; i < line.count; i++) {
        size_t index = gri_walk_next(&line);
        double weight = softmax_weight(gri_load_double(data, index), maximum);
        gri_store(call->outputs[0], index, gri_real(weight / sum));
    }
}

static gr_status compute_softmax(const gri_call *call)
{
    const gri_along_axis *parameters = call->parameters;
    const gr_tensor *data = call->inputs[DATA];
    gri_walk starts = gri_walk_from(0);
    for (int axis = 0; axis < data->rank; axis++)
        if (axis != parameters->axis)
            gri_walk_nest(&starts, data->shape[axis], gri_stride(data, axis));
    for (size_t i = 0; i < starts.count; i++) {
        gri_walk line = gri_walk_from((int64_t)gri_walk_next(&starts));
        gri_walk_nest(&line, data->shape[parameters->axis], gri_stride(data, parameters->axis));
        softmax_line(call, line);
    }
    return GR_OK;
}

const gri_op gri_normalization_ops[] = {
    {
        "BatchNormalization",
        GRI_INPUTS({"X", GRI_FLOAT_TYPES}, {"scale", GRI_FLOAT_TYPES}, {"B", GRI_FLOAT_TYPES},
                   {"input_mean", GRI_FLOAT_TYPES}, {"input_var", GRI_FLOAT_TYPES}),
        /* Momentum has no effect on inference. */
        GRI_ATTRIBUTES({"epsilon", GRI_FLOAT, GRI_OPTIONAL}, {"momentum", GRI_FLOAT, GRI_OPTIONAL},
                       {"training_mode", GRI_INT, GRI_OPTIONAL}),
        .extra_outputs = 2,
        .parameter_bytes = sizeof(gri_batch_norm),
        .infer = infer_batch_norm,
        .compute = compute_batch_norm,
    },
    {
        "Softmax",
        GRI_INPUTS({"input", GRI_FLOAT_TYPES}),
        GRI_ATTRIBUTES({"axis", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_along_axis),
        .infer = infer_softmax,
        .compute = compute_softmax,
    },
    {NULL},
};
