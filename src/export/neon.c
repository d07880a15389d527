/* The target neon: choosing among the kernels of backends/arm/neon_bundle, and packing their
 * weights as each one's first comment says. */
#include "export/arm_targets.h"

#include <string.h>

enum {
    BLOCK_PIXELS = 4,
    WIDTH = 8, /* channels */
    ELEMENTS_A_PASS = 4,
};

/* The channel at that entry of a table whose groups are padded. Padding repeats the group's last.
 */
static int64_t channel_at(const gri_convolution_job *job, size_t entry)
{
    size_t outputs = (size_t)(job->output_channels / job->groups);
    size_t padded = gri_round_up(outputs, WIDTH);
    return (int64_t)(entry / padded * outputs + gri_min(entry % padded, outputs - 1));
}

static gr_status emit_general(gri_lowering *lowering, const gri_convolution_job *job)
{
    size_t room = gri_round_up((size_t)gri_filter_length(job), ELEMENTS_A_PASS);
    size_t entries =
        (size_t)job->groups * gri_round_up((size_t)(job->output_channels / job->groups), WIDTH);
    gri_multiplier *multipliers = GRI_NEW(lowering->arena, gri_multiplier, entries);
    if (!multipliers)
        return GRI_NO_MEMORY(lowering->error);
    gri_layer layer = gri_start_convolution(lowering, job, BLOCK_PIXELS);
    int8_t *weights = gri_layer_table(&layer, "weights", GR_INT8, entries * room);
    int8_t *zeros = NULL;
    if (job->weight_zeros)
        zeros = gri_layer_table(&layer, "weight_zeros", GR_INT8, entries);
    else
        gri_layer_read(&layer, "weight_zeros", NULL);
    int32_t *biases = gri_layer_table(&layer, "biases", GR_INT32, entries);
    for (size_t entry = 0; weights && biases && entry < entries; entry++) {
        int64_t channel = channel_at(job, entry);
        for (size_t place = 0; place < room; place++)
            weights[(entry / WIDTH * room + place) * WIDTH + entry % WIDTH] =
                (int8_t)gri_byte_weight(job, channel, (int64_t)place);
        if (zeros)
            zeros[entry] = (int8_t)gri_weight_zero(job, channel);
        biases[entry] = job->biases[channel];
        multipliers[entry] = job->multipliers[channel];
    }
    gri_add_scales(&layer, multipliers, entries, entries, job->result.rounding);
    gri_layer_scratch(&layer, "patch", GR_INT16,
                      room * gri_min((size_t)gri_output_pixels(job), BLOCK_PIXELS));
    gri_describe_convolution(&layer, job);
    gri_layer_call(&layer, (gri_kernel){"conv_s8_neon", "backends/arm/neon_bundle/conv_s8.h"},
                   NULL);
    return gri_emit_layer(&layer);
}

static gr_status emit_depthwise(gri_lowering *lowering, const gri_convolution_job *job)
{
    size_t channels = (size_t)job->groups;
    int64_t taps = gri_filter_length(job);
    gri_layer layer = gri_start_convolution(lowering, job, 1);
    int16_t *weights = gri_layer_table(&layer, "weights", GR_INT16, channels * (size_t)taps);
    for (int64_t tap = 0; weights && tap < taps; tap++)
        for (int64_t i = 0; i < job->groups; i++)
            *weights++ = (int16_t)(gri_byte_weight(job, i, tap) - gri_weight_zero(job, i));
    int32_t *biases = gri_layer_table(&layer, "biases", GR_INT32, channels);
    if (biases)
        memcpy(biases, job->biases, channels * sizeof *biases);
    gri_add_scales(&layer, job->multipliers, channels, channels, job->result.rounding);
    gri_add_tap_pointers(&layer, job, 1);
    gri_describe_convolution(&layer, job);
    gri_layer_call(
        &layer, (gri_kernel){"depthwise_s8_neon", "backends/arm/neon_bundle/depthwise_s8.h"}, NULL);
    return gri_emit_layer(&layer);
}

static gr_status convolve(gri_lowering *lowering, const gri_convolution_job *job, bool *taken)
{
    static const gri_float_kernels floats = {
        {"conv_f32_blocked", "backends/arm/neon_bundle/conv_f32.h"},
        {"depthwise_f32_blocked", "backends/arm/neon_bundle/depthwise_f32.h"},
        WIDTH,
    };
    if (!job->multipliers)
        return gri_convolve_floats(lowering, job, &floats, taken);
    *taken = true;
    return gri_is_depthwise_of(job, WIDTH) ? emit_depthwise(lowering, job)
                                           : emit_general(lowering, job);
}

static const gri_substitute substitutes[] = {
    {"binary_s8", {"binary_s8_neon", "backends/arm/neon_bundle/binary_s8.h"}},
    {"broadcast_s8", {"broadcast_s8_neon", "backends/arm/neon_bundle/binary_s8.h"}},
    {"multiply_s8", {"binary_s8_neon", "backends/arm/neon_bundle/binary_s8.h"}},
    {NULL},
};

const gri_export_target gri_neon_target = {
    .name = "neon", .substitutes = substitutes, .convolve = convolve};
