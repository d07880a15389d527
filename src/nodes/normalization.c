/* Ops that rescale values by a mean and a variance. */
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

/* ---- Normalizations by the statistics of the data itself, over runs of adjacent elements. */

enum {
    MEAN_OUTPUT = 1,
    INVERSE_DEVIATION_OUTPUT = 2,
};

/* Statistics are taken in double, which is as precise as any type that `stash_type` asks for. */
static gr_status read_precision(const gri_call *call, gr_type *stash_type)
{
    gri_normalization *parameters = call->parameters;
    parameters->epsilon = gri_float_attribute(call, "epsilon", 1e-5F);
    return gri_type_attribute(call, "stash_type", GRI_FLOAT_TYPES, GR_FLOAT32, stash_type);
}

static gr_status infer_layer_norm(gri_call *call)
{
    gri_normalization *parameters = call->parameters;
    gr_tensor statistics = *call->inputs[DATA];
    GRI_TRY(read_precision(call, &statistics.type));
    GRI_TRY(gri_axis_attribute(call, -1, &parameters->axis));
    for (size_t port = SCALE; port < call->input_count; port++)
        GRI_TRY(gri_require_broadcast_to_first(call, port));
    for (int axis = parameters->axis; axis < statistics.rank; axis++)
        statistics.shape[axis] = 1;
    gri_set_output(call, 0, call->inputs[DATA]);
    call->outputs[0]->type = call->inputs[SCALE]->type;
    gri_set_output(call, MEAN_OUTPUT, &statistics);
    gri_set_output(call, INVERSE_DEVIATION_OUTPUT, &statistics);
    return GR_OK;
}

static gr_status infer_instance_norm(gri_call *call)
{
    gri_normalization *parameters = call->parameters;
    gr_type stash_type;
    GRI_TRY(read_precision(call, &stash_type));
    GRI_TRY(gri_require_rank(call, DATA, 2, GR_MAX_RANK));
    parameters->groups = channel_count(call->inputs[DATA]);
    GRI_TRY(gri_require_vector(call, SCALE, parameters->groups));
    GRI_TRY(gri_require_vector(call, BIAS, parameters->groups));
    return gri_infer_like_input(call);
}

static gr_status infer_group_norm(gri_call *call)
{
    gri_normalization *parameters = call->parameters;
    GRI_TRY(infer_instance_norm(call));
    int64_t channels = channel_count(call->inputs[DATA]);
    parameters->groups = gri_int_attribute(call, "num_groups", 0);
    if (parameters->groups < 1 || channels % parameters->groups != 0)
        return GRI_BAD_ATTRIBUTE(call, "num_groups",
                                 "is %" PRId64 ", but must be a positive divisor of the %" PRId64
                                 " channels",
                                 parameters->groups, channels);
    return GR_OK;
}

typedef struct runs {
    size_t count;
    bool centred;         /* whether the mean is taken off */
    int axes_after_scale; /* of the data, if the scale and the bias are vectors */
} runs;

/* The mean of (x - centre), or of its square. */
static double moment(const gr_tensor *data, size_t first, size_t length, double centre,
                     bool squared)
{
    double sum = 0;
    for (size_t i = first; i < first + length; i++) {
        double difference = gri_load_double(data, i) - centre;
        sum += squared ? difference * difference : difference;
    }
    return sum / (double)length;
}

static gri_walk walk_coefficients(const gri_call *call, const gr_tensor *coefficients, runs each)
{
    if (!coefficients)
        return gri_walk_from(0);
    gr_tensor aligned = gri_vector_before_axes(coefficients, each.axes_after_scale);
    return gri_walk_broadcast(&aligned, call->inputs[DATA]);
}

static gr_status normalize(const gri_call *call, runs each)
{
    const gri_normalization *parameters = call->parameters;
    const gr_tensor *data = call->inputs[DATA];
    const gr_tensor *bias = call->input_count > BIAS ? call->inputs[BIAS] : NULL;
    gri_walk scales = walk_coefficients(call, call->inputs[SCALE], each);
    gri_walk biases = walk_coefficients(call, bias, each);
    size_t length = gr_tensor_count(data) / each.count;
    for (size_t run = 0; run < each.count; run++) {
        size_t first = run * length;
        double mean = each.centred ? moment(data, first, length, 0, false) : 0;
        double inverse = 1 / sqrt(moment(data, first, length, mean, true) + parameters->epsilon);
        for (size_t i = first; i < first + length; i++) {
            double y = (gri_load_double(data, i) - mean) * inverse *
                       gri_load_double(call->inputs[SCALE], gri_walk_next(&scales));
            if (bias)
                y += gri_load_double(bias, gri_walk_next(&biases));
            gri_store(call->outputs[0], i, gri_real(y));
        }
        if (call->output_count > MEAN_OUTPUT)
            gri_store(call->outputs[MEAN_OUTPUT], run, gri_real(mean));
        if (call->output_count > INVERSE_DEVIATION_OUTPUT)
            gri_store(call->outputs[INVERSE_DEVIATION_OUTPUT], run, gri_real(inverse));
    }
    return GR_OK;
}

static size_t layer_count(const gri_call *call)
{
    const gri_normalization *parameters = call->parameters;
    return gri_extent_product(call->inputs[DATA], 0, parameters->axis);
}

static gr_status compute_layer_norm(const gri_call *call)
{
    return normalize(call, (runs){layer_count(call), .centred = true});
}

static gr_status compute_rms_norm(const gri_call *call)
{
    return normalize(call, (runs){layer_count(call), .centred = false});
}

static gr_status compute_group_norm(const gri_call *call)
{
    const gri_normalization *parameters = call->parameters;
    const gr_tensor *data = call->inputs[DATA];
    return normalize(call, (runs){(size_t)(data->shape[0] * parameters->groups), .centred = true,
                                  .axes_after_scale = data->rank - 2});
}

static const gri_attribute_rule layer_attributes[] = {{"axis", GRI_INT, GRI_OPTIONAL},
                                                      {"epsilon", GRI_FLOAT, GRI_OPTIONAL},
                                                      {"stash_type", GRI_INT, GRI_OPTIONAL},
                                                      {NULL}};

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
        "LayerNormalization",
        GRI_INPUTS({"X", GRI_FLOAT_TYPES}, {"Scale", GRI_LIKE_FIRST},
                   {"B", GRI_LIKE_FIRST, GRI_OPTIONAL}),
        layer_attributes,
        .extra_outputs = 2,
        .parameter_bytes = sizeof(gri_normalization),
        .infer = infer_layer_norm,
        .compute = compute_layer_norm,
    },
    {
        "RMSNormalization",
        GRI_INPUTS({"X", GRI_FLOAT_TYPES}, {"scale", GRI_FLOAT_TYPES}),
        layer_attributes,
        .parameter_bytes = sizeof(gri_normalization),
        .infer = infer_layer_norm,
        .compute = compute_rms_norm,
    },
    {
        "GroupNormalization",
        GRI_INPUTS({"X", GRI_FLOAT_TYPES}, {"scale", GRI_LIKE_FIRST}, {"bias", GRI_LIKE_FIRST}),
        GRI_ATTRIBUTES({"epsilon", GRI_FLOAT, GRI_OPTIONAL}, {"num_groups", GRI_INT},
                       {"stash_type", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_normalization),
        .infer = infer_group_norm,
        .compute = compute_group_norm,
    },
    {
        "InstanceNormalization",
        GRI_INPUTS({"input", GRI_FLOAT_TYPES}, {"scale", GRI_LIKE_FIRST}, {"B", GRI_LIKE_FIRST}),
        GRI_ATTRIBUTES({"epsilon", GRI_FLOAT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_normalization),
        .infer = infer_instance_norm,
        .compute = compute_group_norm,
    },
    {NULL},
};
