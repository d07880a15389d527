/* The target cortex-m4: choosing among the kernels of backends/arm/dsp, and packing their filters
 * as each one's first comment says. Bundles are little-endian. */
#include "export/arm_targets.h"

#include <string.h>

enum {
    BLOCK_PIXELS = 3,
    DEPTHWISE_WIDTH = 4,
};

typedef struct packer {
    const gri_convolution_job *job;
    bool has_small_scales;
    uint32_t *next;
} packer;

static packer start_packer(const gri_convolution_job *job)
{
    bool are_small = job->result.rounding == GR_ROUND_FIXED;
    for (int64_t i = 0; i < job->output_channels; i++)
        are_small &= job->multipliers[i].exponent < 0 && job->multipliers[i].mantissa >= 1 << 30;
    return (packer){job, are_small};
}

static int64_t scale_words(const gri_convolution_job *job)
{
    return job->result.rounding == GR_ROUND_FIXED ? 2 : 1;
}

static void put_scale(packer *state, int64_t channel)
{
    gri_multiplier multiplier = state->job->multipliers[channel];
    if (state->job->result.rounding == GR_ROUND_ONNX) {
        memcpy(state->next++, &multiplier.real, sizeof multiplier.real);
    } else if (state->has_small_scales) {
        *state->next++ = 2 * (uint32_t)multiplier.mantissa;
        *state->next++ = (uint32_t)(-multiplier.exponent - 1);
    } else {
        *state->next++ = (uint32_t)multiplier.mantissa;
        *state->next++ = (uint32_t)multiplier.exponent;
    }
}

/* The element of a window that the patch has at that place. */
static int64_t element_at(const gri_convolution_job *job, int64_t place)
{
    static const int order[] = {0, 2, 1, 3};
    return job->input_channels / job->groups % 4 == 0 ? place / 4 * 4 + order[place % 4] : place;
}

static void put_two_filters(packer *state, const int64_t channels[2], int64_t steps)
{
    const gri_convolution_job *job = state->job;
    for (int i = 0; i < 2; i++)
        *state->next++ = (uint32_t)job->biases[channels[i]];
    for (int i = 0; job->weight_zeros && i < 2; i++)
        *state->next++ = (uint32_t)-job->weight_zeros[channels[i]];
    for (int64_t step = 0; step < steps; step++, state->next++)
        for (int byte = 0; byte < 4; byte++) {
            int64_t element = element_at(job, 2 * step + byte / 2);
            uint32_t weight = (uint8_t)gri_byte_weight(job, channels[byte % 2], element);
            *state->next |= weight << 8 * byte;
        }
    for (int i = 0; i < 2; i++)
        put_scale(state, channels[i]);
}

static gr_status emit_general(gri_lowering *lowering, const gri_convolution_job *job)
{
    static const char *const arguments[2][2] = {
        {"PLAIN, input, filters, output, patch", "WEIGHT_ZEROS, input, filters, output, patch"},
        {"SMALL_SCALES, input, filters, output, patch",
         "SMALL_SCALES | WEIGHT_ZEROS, input, filters, output, patch"},
    };
    int64_t outputs = job->output_channels / job->groups;
    int64_t steps = (gri_filter_length(job) + 1) / 2;
    int64_t pair_words = (job->weight_zeros ? 4 : 2) + steps + 2 * scale_words(job);
    packer state = start_packer(job);
    gri_layer layer = gri_start_convolution(lowering, job, BLOCK_PIXELS);
    state.next = gri_layer_table(&layer, "filters", GR_INT32,
                                 (size_t)(job->groups * ((outputs + 1) / 2) * pair_words));
    for (int64_t first = 0; state.next && first < job->output_channels; first += outputs)
        for (int64_t i = first; i < first + outputs; i += 2)
            put_two_filters(&state, (int64_t[]){i, i + 1 < first + outputs ? i + 1 : i}, steps);
    gri_layer_scratch(&layer, "patch", GR_INT32,
                      (size_t)steps * gri_min((size_t)gri_output_pixels(job), BLOCK_PIXELS));
    gri_describe_convolution(&layer, job);
    gri_layer_call(&layer, (gri_kernel){"conv_s8_dsp", "backends/arm/dsp/conv_s8.h"},
                   arguments[state.has_small_scales][job->weight_zeros != NULL]);
    return gri_emit_layer(&layer);
}

static uint32_t true_weight(const gri_convolution_job *job, int64_t channel, int64_t tap)
{
    return (uint32_t)(gri_byte_weight(job, channel, tap) - gri_weight_zero(job, channel));
}

static void put_halves(packer *state, uint32_t low, uint32_t high)
{
    *state->next++ = (low & UINT16_MAX) | high << 16;
}

static void put_four_filters(packer *state, int64_t first)
{
    const gri_convolution_job *job = state->job;
    int64_t taps = gri_filter_length(job);
    int64_t end = first + DEPTHWISE_WIDTH;
    for (int64_t i = first; i < end; i++, state->next++) {
        *state->next = (uint32_t)job->biases[i];
        for (int64_t tap = 0; tap < taps; tap++)
            *state->next -= (uint32_t)job->input_zero * true_weight(job, i, tap);
    }
    for (int64_t tap = 0; tap + 1 < taps; tap += 2)
        for (int64_t i = first; i < end; i++)
            put_halves(state, true_weight(job, i, tap), true_weight(job, i, tap + 1));
    for (int64_t i = first; taps % 2 == 1 && i < first + 2; i++)
        put_halves(state, true_weight(job, i, taps - 1), true_weight(job, i + 2, taps - 1));
    for (int64_t i = first; i < end; i++)
        put_scale(state, i);
}

static gr_status emit_depthwise(gri_lowering *lowering, const gri_convolution_job *job)
{
    size_t channels = (size_t)job->groups;
    size_t block_words = (size_t)(2 * gri_filter_length(job) + 4 * (1 + scale_words(job)));
    packer state = start_packer(job);
    gri_layer layer = gri_start_convolution(lowering, job, 1);
    state.next = gri_layer_table(&layer, "filters", GR_INT32,
                                 (channels + DEPTHWISE_WIDTH - 1) / DEPTHWISE_WIDTH * block_words);
    for (size_t i = 0; state.next && i < channels; i += DEPTHWISE_WIDTH)
        put_four_filters(&state, (int64_t)gri_min(i, channels - DEPTHWISE_WIDTH));
    gri_add_tap_pointers(&layer, job, 1);
    gri_describe_convolution(&layer, job);
    gri_layer_call(&layer, (gri_kernel){"depthwise_s8_dsp", "backends/arm/dsp/depthwise_s8.h"},
                   state.has_small_scales ? "SMALL_SCALES, input, filters, padding, output, taps"
                                          : "PLAIN, input, filters, padding, output, taps");
    return gri_emit_layer(&layer);
}

static gr_status convolve(gri_lowering *lowering, const gri_convolution_job *job, bool *taken)
{
    static const gri_float_kernels floats = {
        {"conv_f32_blocked", "backends/arm/dsp/conv_f32.h"},
        {"depthwise_f32_blocked", "backends/arm/dsp/depthwise_f32.h"},
        4,
    };
    if (!job->multipliers)
        return gri_convolve_floats(lowering, job, &floats, taken);
    *taken = true;
    return gri_is_depthwise_of(job, DEPTHWISE_WIDTH) ? emit_depthwise(lowering, job)
                                                     : emit_general(lowering, job);
}

static const gri_substitute substitutes[] = {
    {"binary_s8", {"binary_s8_dsp", "backends/arm/dsp/binary_s8.h"}},
    {"broadcast_s8", {"broadcast_s8_dsp", "backends/arm/dsp/binary_s8.h"}},
    {"multiply_s8", {"binary_s8_dsp", "backends/arm/dsp/binary_s8.h"}},
    {NULL},
};

const gri_export_target gri_cortex_m4_target = {
    .name = "cortex-m4", .substitutes = substitutes, .convolve = convolve};
