/* The references of the ops that the knobs pass makes. */
#include "nodes/approximate.h"

#include "base/half.h"
#include "nodes/families.h"
#include "nodes/window.h"

#include <math.h>

enum {
    IMAGE,
    WEIGHTS,
    BIAS,
};

static size_t taps_of(const gri_window *window)
{
    return (size_t)window->axes[GRI_HEIGHT].kernel * (size_t)window->axes[GRI_WIDTH].kernel;
}

/* The part of a window that lies on one channel of the input. */
typedef struct patch {
    gri_overlap rows;
    gri_overlap columns;
    int64_t width; /* of the input */
} patch;

static patch patch_at(const gri_window *window, size_t position)
{
    gri_overlap overlaps[GRI_WINDOW_AXES];
    gri_window_overlaps(window, position, overlaps);
    return (patch){overlaps[GRI_HEIGHT], overlaps[GRI_WIDTH], window->axes[GRI_WIDTH].input};
}

static double element_of(const float *channel, const patch *at, int64_t row, int64_t column)
{
    return channel[(at->rows.first_input + row * at->rows.step) * at->width +
                   at->columns.first_input + column * at->columns.step];
}

/* Without the bias. `plane` counts the output's channels on through the batch. */
static double convolve_at(const gri_call *call, size_t plane, size_t position)
{
    const gri_approximate_window *given = call->parameters;
    const gr_tensor *weights = call->inputs[WEIGHTS];
    size_t filters = (size_t)weights->shape[0];
    size_t channels = (size_t)weights->shape[1];
    size_t taps = taps_of(&given->window);
    size_t pixels = (size_t)gri_stride(call->inputs[IMAGE], 1);
    size_t group = plane / (filters / (size_t)given->window.groups);
    const float *image = (const float *)call->inputs[IMAGE]->data + group * channels * pixels;
    const float *filter = (const float *)weights->data + plane % filters * channels * taps;
    patch at = patch_at(&given->window, position);
    double sum = 0;
    for (int64_t row = 0; row < at.rows.taps; row++) {
        for (int64_t column = 0; column < at.columns.taps; column++) {
            size_t tap = (size_t)((at.rows.first_tap + row) * given->window.axes[GRI_WIDTH].kernel +
                                  at.columns.first_tap + column);
            for (size_t channel = 0; channel < channels; channel++)
                if (!gri_drops_weight(given->knob, taps, channel, tap))
                    sum += filter[channel * taps + tap] *
                           element_of(image + channel * pixels, &at, row, column);
        }
    }
    return sum * gri_sampling_factor(given->knob);
}

static void convolve_plane(const gri_call *call, size_t plane, float *sums)
{
    const gri_approximate_window *given = call->parameters;
    size_t height = (size_t)given->window.axes[GRI_HEIGHT].output;
    size_t width = (size_t)given->window.axes[GRI_WIDTH].output;
    gri_gaps row_gaps = gri_gaps_along(given->knob, GRI_HEIGHT);
    gri_gaps column_gaps = gri_gaps_along(given->knob, GRI_WIDTH);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            if (!gri_is_gap(row_gaps, y) && !gri_is_gap(column_gaps, x))
                sums[y * width + x] = (float)convolve_at(call, plane, y * width + x);
    for (size_t y = 0; y < height; y++) {
        gri_neighbours rows = gri_neighbours_of(row_gaps, y, height);
        for (size_t x = 0; x < width; x++) {
            gri_neighbours columns = gri_neighbours_of(column_gaps, x, width);
            double before = sums[rows.before * width + columns.before];
            sums[y * width + x] = (float)((before + sums[rows.after * width + columns.after]) / 2);
        }
    }
}

static gr_status compute_conv(const gri_call *call)
{
    const gr_tensor *output = call->outputs[0];
    const float *bias = call->inputs[BIAS] ? call->inputs[BIAS]->data : NULL;
    size_t positions = (size_t)gri_stride(output, 1);
    for (size_t plane = 0; plane < gri_extent_product(output, 0, 2); plane++) {
        float *sums = (float *)output->data + plane * positions;
        convolve_plane(call, plane, sums);
        for (size_t i = 0; bias && i < positions; i++)
            sums[i] += bias[plane % (size_t)output->shape[1]];
    }
    return GR_OK;
}

static double conv_flops(const gri_call *call)
{
    const gri_approximate_window *given = call->parameters;
    size_t taps = taps_of(&given->window);
    size_t channels = (size_t)call->inputs[WEIGHTS]->shape[1];
    double flops = 0;
    for (size_t i = 0; i < channels * taps; i++)
        flops += gri_drops_weight(given->knob, taps, i / taps, i % taps) ? 0 : 2;
    for (int axis = GRI_HEIGHT; axis <= GRI_WIDTH; axis++)
        flops *= (double)gri_kept_before(gri_gaps_along(given->knob, axis),
                                         (size_t)given->window.axes[axis].output);
    return flops * (double)gri_extent_product(call->outputs[0], 0, 2);
}

static double pool_at(const gri_call *call, const float *channel, size_t position)
{
    const gri_approximate_window *given = call->parameters;
    patch at = patch_at(&given->window, position);
    int64_t count = at.rows.taps * at.columns.taps;
    int64_t size = (int64_t)gri_sample_size(given->knob, (uint64_t)count);
    double largest = -INFINITY;
    double sum = 0;
    for (int64_t i = 0; i < size; i++) {
        int64_t place = i * count / size;
        double value = element_of(channel, &at, place / at.columns.taps, place % at.columns.taps);
        largest = value > largest ? value : largest;
        sum += value;
    }
    if (call->op == &gri_sampled_max_pool_op)
        return largest;
    double mean = sum / fmax((double)size, 1);
    double padded = (double)at.rows.padded_taps * (double)at.columns.padded_taps;
    return given->window.count_padding ? mean * (double)count / fmax(padded, 1) : mean;
}

static gr_status compute_pool(const gri_call *call)
{
    const gr_tensor *input = call->inputs[IMAGE];
    float *output = call->outputs[0]->data;
    size_t pixels = (size_t)gri_stride(input, 1);
    size_t positions = (size_t)gri_stride(call->outputs[0], 1);
    for (size_t i = 0, count = gr_tensor_count(call->outputs[0]); i < count; i++)
        output[i] = (float)pool_at(call, (const float *)input->data + i / positions * pixels,
                                   i % positions);
    return GR_OK;
}

static double pool_flops(const gri_call *call)
{
    const gri_approximate_window *given = call->parameters;
    return (double)gr_tensor_count(call->outputs[0]) *
           (double)gri_sample_size(given->knob, taps_of(&given->window));
}

static gr_status compute_rounding(const gri_call *call)
{
    const float *input = call->inputs[0]->data;
    float *output = call->outputs[0]->data;
    for (size_t i = 0, count = gr_tensor_count(call->outputs[0]); i < count; i++)
        output[i] = gri_half_to_float(gri_half_from_double(input[i]));
    return GR_OK;
}

static const gri_input_rule one_float[] = {{"X", GRI_TYPE(GR_FLOAT32)}, {NULL}};
static const gri_input_rule conv_inputs[] = {{"X", GRI_TYPE(GR_FLOAT32)},
                                             {"W", GRI_LIKE_FIRST},
                                             {"B", GRI_LIKE_FIRST, GRI_OPTIONAL},
                                             {NULL}};

#define WINDOWED(kind)                                                                             \
    .parameter_bytes = sizeof(gri_approximate_window), .compute = compute_##kind,                  \
    .flops = kind##_flops

const gri_op gri_perforated_conv_op = {"PerforatedConv", conv_inputs, WINDOWED(conv)};
const gri_op gri_sampled_conv_op = {"SampledConv", conv_inputs, WINDOWED(conv)};
const gri_op gri_sampled_max_pool_op = {"SampledMaxPool", one_float, WINDOWED(pool)};
const gri_op gri_sampled_average_pool_op = {"SampledAveragePool", one_float, WINDOWED(pool)};
const gri_op gri_round_to_half_op = {"RoundToHalf", one_float, .compute = compute_rounding};
