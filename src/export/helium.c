/* Choosing among the kernels of backends/arm/helium, and packing their tables as each describes. */
#include "export/arm_targets.h"

#include <stdio.h>
#include <string.h>

#define HELIUM_KERNEL_IN(name, file)                                                               \
    {                                                                                              \
        "helium_" #name, "backends/arm/helium/" #file ".h"                                         \
    }
#define HELIUM_KERNEL(name) HELIUM_KERNEL_IN(name, name)

enum {
    VECTOR_BYTES = 16,
    VECTOR_WORDS = 4,
    INTEGER_BLOCK = 8,
    FLOAT_BLOCK = 16,
};

/* The job's counts, as its tables are laid out. */
typedef struct filter_bank {
    size_t groups;
    size_t filters; /* of a group */
    size_t length;  /* of a filter */
} filter_bank;

static filter_bank bank_of(const gri_convolution_job *job, bool as_one_group)
{
    size_t groups = as_one_group ? 1 : (size_t)job->groups;
    return (filter_bank){groups, (size_t)job->output_channels / groups,
                         (size_t)gri_filter_length(job)};
}

/* For a kernel that multiplies the input as it is stored. Sums wrap, so this does too. */
static int32_t bias_less_input_zero(const gri_convolution_job *job, size_t channel, size_t length)
{
    const int8_t *filter = (const int8_t *)job->weights->tensor.data + channel * length;
    uint32_t bias = (uint32_t)job->biases[channel];
    for (size_t i = 0; i < length; i++)
        bias -= (uint32_t)(job->input_zero * (filter[i] - gri_weight_zero(job, (int64_t)channel)));
    return (int32_t)bias;
}

/* In a table that has each block's even channels and then its odd ones. */
static size_t place_of(size_t channel)
{
    size_t lane = channel % INTEGER_BLOCK;
    return channel - lane + lane % 2 * VECTOR_WORDS + lane / 2;
}

static void describe(gri_layer *layer, const gri_convolution_job *job, size_t scale_count)
{
    bool magnifies = false;
    for (int64_t i = 0; i < job->output_channels; i++)
        magnifies = magnifies || job->multipliers[i].exponent > 0;
    gri_layer_shape(layer, "helium_conv_shape");
    gri_layer_int(layer, "conv.batch", job->batch);
    gri_describe_axis(layer, "conv.rows", &job->rows);
    gri_describe_axis(layer, "conv.columns", &job->columns);
    gri_layer_int(layer, "conv.groups", job->groups);
    gri_layer_int(layer, "conv.group_inputs", job->input_channels / job->groups);
    gri_layer_int(layer, "conv.group_outputs", job->output_channels / job->groups);
    gri_layer_int(layer, "conv.input_zero", job->input_zero);
    gri_layer_ints(layer, "conv.result",
                   GR_INTS(job->output_zero, job->result.low, job->result.high));
    if (job->result.rounding == GR_ROUND_FIXED)
        gri_layer_ints(layer, "scales", GR_INTS((int64_t)scale_count, magnifies));
}

static gr_status emit_depthwise(gri_lowering *lowering, const gri_convolution_job *job)
{
    filter_bank bank = bank_of(job, true);
    size_t padded = gri_round_up(bank.filters, INTEGER_BLOCK);
    gri_multiplier *multipliers = GRI_NEW(lowering->arena, gri_multiplier, padded);
    if (!multipliers)
        return GRI_NO_MEMORY(lowering->error);
    gri_layer layer = gri_start_convolution(lowering, job, 1);
    int16_t *weights = gri_layer_table(&layer, "weights", GR_INT16, padded * bank.length);
    int32_t *biases = gri_layer_table(&layer, "biases", GR_INT32, 2 * padded);
    GRI_TRY(layer.status);
    const int8_t *given = job->weights->tensor.data;
    for (size_t channel = 0; channel < bank.filters; channel++) {
        size_t lane = channel % INTEGER_BLOCK;
        size_t start = channel - lane;
        for (size_t tap = 0; tap < bank.length; tap++)
            weights[start * bank.length + tap * INTEGER_BLOCK + lane] =
                (int16_t)(*given++ - gri_weight_zero(job, (int64_t)channel));
        size_t place = place_of(channel);
        biases[place] = job->biases[channel];
        biases[padded + place] = bias_less_input_zero(job, channel, bank.length);
        multipliers[place] = job->multipliers[channel];
    }
    gri_add_scales(&layer, multipliers, padded, padded, job->result.rounding);
    describe(&layer, job, padded);
    gri_layer_call(&layer, (gri_kernel)HELIUM_KERNEL(depthwise_s8), NULL);
    return gri_emit_layer(&layer);
}

/* The filters of a `block` fall into `parts`, by their remainders. Those of a part take turns, with
 * `turn` elements each. */
typedef struct interleaving {
    size_t block;
    size_t parts;
    size_t turn;
} interleaving;

static void add_weights(gri_layer *layer, const gr_tensor *weights, filter_bank bank,
                        interleaving order)
{
    size_t size = gr_type_size(weights->type);
    char *to = gri_layer_table(layer, "weights", size == 1 ? GR_INT8 : weights->type,
                               gr_tensor_count(weights) + VECTOR_BYTES / size - 1);
    const char *from = weights->data;
    size_t group_end = 0;
    for (size_t first = 0; to && first < bank.groups * bank.filters;) {
        if (first == group_end)
            group_end += bank.filters;
        size_t end = gri_min(first + order.block, group_end);
        for (size_t part = 0; part < order.parts; part++)
            for (size_t start = 0; start < bank.length; start += order.turn) {
                size_t bytes = gri_min(order.turn, bank.length - start) * size;
                for (size_t filter = first + part; filter < end; filter += order.parts, to += bytes)
                    memcpy(to, from + (filter * bank.length + start) * size, bytes);
            }
        first = end;
    }
}

static bool reads_one_pixel(const gri_window_axis *axis)
{
    return axis->kernel == 1 && axis->pad_before == 0 &&
           (axis->output - 1) * axis->stride < axis->input;
}

static gr_status emit_filters(gri_lowering *lowering, const gri_convolution_job *job)
{
    filter_bank bank = bank_of(job, false);
    size_t pitch = gri_round_up(bank.filters, INTEGER_BLOCK);
    size_t padded = bank.groups * pitch;
    gri_multiplier *multipliers = GRI_NEW(lowering->arena, gri_multiplier, padded);
    if (!multipliers)
        return GRI_NO_MEMORY(lowering->error);
    gri_layer layer = gri_start_convolution(lowering, job, 1);
    add_weights(&layer, &job->weights->tensor, bank,
                (interleaving){INTEGER_BLOCK, 2, VECTOR_BYTES});
    int32_t *zeros =
        job->weight_zeros ? gri_layer_table(&layer, "negated_zeros", GR_INT32, padded) : NULL;
    int32_t *biases = gri_layer_table(&layer, "biases", GR_INT32, padded);
    GRI_TRY(layer.status);
    for (size_t channel = 0; channel < (size_t)job->output_channels; channel++) {
        size_t place = channel / bank.filters * pitch + place_of(channel % bank.filters);
        biases[place] = bias_less_input_zero(job, channel, bank.length);
        multipliers[place] = job->multipliers[channel];
        if (zeros)
            zeros[place] = -job->weight_zeros[channel];
    }
    gri_add_scales(&layer, multipliers, padded, padded, job->result.rounding);
    bool gathers = !reads_one_pixel(&job->rows) || !reads_one_pixel(&job->columns);
    if (gathers)
        gri_layer_scratch(&layer, "patch", GR_INT8, gri_round_up(bank.length, VECTOR_BYTES));
    describe(&layer, job, padded);
    gri_layer_int(&layer, "has_weight_zeros", zeros != NULL);
    gri_layer_int(&layer, "gathers", gathers);
    char arguments[80];
    snprintf(arguments, sizeof arguments, "input, weights, %s, biases, scales, output, %s",
             zeros ? "negated_zeros" : "0", gathers ? "patch" : "0");
    gri_layer_call(&layer, (gri_kernel)HELIUM_KERNEL(conv_s8), arguments);
    return gri_emit_layer(&layer);
}

static gr_status emit_floats(gri_lowering *lowering, const gri_convolution_job *job)
{
    gri_layer layer = gri_start_convolution(lowering, job, 1);
    add_weights(&layer, &job->weights->tensor, bank_of(job, gri_is_depthwise_of(job, 1)),
                (interleaving){FLOAT_BLOCK, 1, 1});
    gri_add_epilogue(&layer, &job->epilogue);
    gri_describe_convolution(&layer, job);
    gri_layer_call(&layer, (gri_kernel)HELIUM_KERNEL(conv_f32), NULL);
    return gri_emit_layer(&layer);
}

/* Weights that are not constant cannot be packed. */
static gr_status convolve(gri_lowering *lowering, const gri_convolution_job *job, bool *taken)
{
    *taken = gri_is_constant(job->weights) && gr_tensor_count(&job->weights->tensor) > 0;
    if (!*taken)
        return GR_OK;
    if (!job->multipliers)
        return emit_floats(lowering, job);
    /* A single filter fills more lanes with its taps than with its one channel. */
    return gri_is_depthwise_of(job, 2) ? emit_depthwise(lowering, job)
                                       : emit_filters(lowering, job);
}

static const gri_substitute substitutes[] = {
    {"activate_f32", HELIUM_KERNEL(activate_f32)},
    {"average_pool_f32", HELIUM_KERNEL_IN(average_pool_f32, pool_f32)},
    {"average_pool_s8", HELIUM_KERNEL(average_pool_s8)},
    {"binary_f32", HELIUM_KERNEL(binary_f32)},
    {"binary_s8", HELIUM_KERNEL(binary_s8)},
    {"broadcast_s8", HELIUM_KERNEL_IN(broadcast_s8, binary_s8)},
    {"lookup_s8", HELIUM_KERNEL(lookup_s8)},
    {"max_pool_f32", HELIUM_KERNEL_IN(max_pool_f32, pool_f32)},
    {"max_pool_s8", HELIUM_KERNEL(max_pool_s8)},
    {"multiply_s8", HELIUM_KERNEL(binary_s8)},
    {NULL},
};

const gri_export_target gri_helium_target = {
    .name = "helium", .substitutes = substitutes, .convolve = convolve};
