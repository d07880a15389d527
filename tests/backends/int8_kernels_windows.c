/* Trials of the 8-bit depthwise convolution and pools. */
#include "backends/int8_kernels.h"

#include <math.h>
#include <stdlib.h>

/* An axis with that kernel, stride and dilation, whose last window may hang over the padding. */
static gri_window_axis draw_axis(rig *on, gri_window_axis axis, int longest, size_t timed)
{
    int64_t reach = (axis.kernel - 1) * axis.dilation + 1;
    int most_padding = (int)(draw(on, 0, 3, 0) ? axis.kernel / 2 : reach + 1);
    axis.input = (int64_t)draw(on, 1, longest, timed);
    axis.pad_before = (int64_t)draw(on, 0, most_padding, (size_t)axis.kernel / 2);
    axis.pad_after = (int64_t)draw(on, 0, most_padding, (size_t)axis.kernel / 2);
    int64_t room = axis.pad_before + axis.input + axis.pad_after - reach;
    axis.output =
        room < 0 ? 1 : (room + (int64_t)draw(on, 0, (int)axis.stride - 1, 0)) / axis.stride + 1;
    return axis;
}

static gri_window_axis draw_any_window(rig *on, size_t timed_kernel, size_t timed_stride)
{
    gri_window_axis axis = {.kernel = (int64_t)draw(on, 1, 5, timed_kernel)};
    axis.stride = (int64_t)draw(on, 1, 3, timed_stride);
    axis.dilation = (int64_t)draw(on, 1, 2, 1);
    return axis;
}

static gri_range draw_part(rig *on, const gri_window_axis *axis)
{
    gri_range part = {0, (size_t)axis->output};
    if (draw(on, 0, 3, 1) == 0)
        part.first = draw(on, 0, (int)part.end - 1, 0);
    if (draw(on, 0, 3, 1) == 0)
        part.end = draw(on, (int)part.first + 1, (int)part.end, 0);
    return part;
}

static size_t output_bytes(const gri_int8_window_call *call)
{
    size_t pixels = (size_t)(call->shape.height.output * call->shape.width.output);
    return pixels * call->shape.channels * result_bytes(&call->result);
}

/* Given the axes, the operand and the result. Some calls are for a part of many channels. */
static void draw_image(rig *on, gri_int8_window_call *call, size_t timed_channels)
{
    gri_int8_filters *shape = &call->shape;
    call->channels.first = draw(on, 0, 9, 1) == 0 ? GRI_INT8_SLACK : 0;
    call->channels.end = call->channels.first + next_count(on, timed_channels);
    shape->channels = call->channels.end + (draw(on, 0, 9, 1) == 0 ? draw(on, 1, 20, 0) : 0);
    call->rows = draw_part(on, &shape->height);
    call->columns = draw_part(on, &shape->width);
    size_t pixels = (size_t)(shape->height.input * shape->width.input);
    call->input = draw_input(on, pixels * shape->channels, call->operand.flip);
    call->output = guarded_bytes(on, output_bytes(call));
}

/* All that any of the kernels may want to know of one window. */
typedef struct summary {
    int32_t sum;
    int32_t weighted_sum;
    int32_t largest;
    int32_t counted;
} summary;

static summary summarise(const gri_int8_window_call *call, const int16_t *weights, size_t pixel,
                         size_t channel)
{
    const gri_window_axis *height = &call->shape.height;
    const gri_window_axis *width = &call->shape.width;
    int64_t top = (int64_t)(pixel / (size_t)width->output) * height->stride - height->pad_before;
    int64_t left = (int64_t)(pixel % (size_t)width->output) * width->stride - width->pad_before;
    size_t tap = channel * (size_t)(height->kernel * width->kernel);
    summary result = {0};
    for (int row = 0; row < height->kernel; row++) {
        for (int column = 0; column < width->kernel; column++, tap++) {
            int64_t y = top + row * height->dilation;
            int64_t x = left + column * width->dilation;
            bool inside = y >= 0 && y < height->input && x >= 0 && x < width->input;
            bool padded =
                y < height->input + height->pad_after && x < width->input + width->pad_after;
            result.counted += call->count_padding ? padded : inside;
            if (!inside)
                continue;
            size_t place = (size_t)(y * width->input + x) * call->shape.channels + channel;
            int32_t value = call->input[place] ^ call->operand.flip;
            result.largest = value > result.largest ? value : result.largest;
            result.sum += value - call->operand.zero_point;
            result.weighted_sum += weights ? (value - call->operand.zero_point) * weights[tap] : 0;
        }
    }
    return result;
}

/* The call's output pixels, in order, as pixels of the whole image. */
static size_t place_count(const gri_int8_window_call *call)
{
    return gri_range_count(call->rows) * gri_range_count(call->columns);
}

static size_t pixel_at(const gri_int8_window_call *call, size_t place)
{
    size_t columns = gri_range_count(call->columns);
    return (call->rows.first + place / columns) * (size_t)call->shape.width.output +
           call->columns.first + place % columns;
}

static size_t tap_count(const gri_int8_window_call *call)
{
    return (size_t)(call->shape.height.kernel * call->shape.width.kernel);
}

static const int32_t *starts_of(rig *on, const gri_int8_window_call *call, const int16_t *weights)
{
    int32_t *starts = draw_channel_array(on, call->shape.channels);
    for (size_t channel = 0; channel < call->shape.channels; channel++) {
        uint32_t start = (uint32_t)call->terms.bias[channel];
        for (size_t tap = 0; tap < tap_count(call); tap++)
            start -= (uint32_t)(call->operand.zero_point * *weights++);
        starts[channel] = (int32_t)start;
    }
    return starts;
}

/* Draws the terms too, since they depend on the sums. */
static uint8_t *expected_convolution(rig *on, gri_int8_window_call *call, const int16_t *weights)
{
    size_t channels = call->shape.channels;
    product_sums sums = {guarded_memory(on, place_count(call) * channels * sizeof(int32_t)),
                         place_count(call), channels};
    for (size_t place = 0; place < sums.places; place++) {
        for (size_t channel = call->channels.first; channel < call->channels.end; channel++)
            sums.values[place * channels + channel] =
                summarise(call, weights, pixel_at(call, place), channel).weighted_sum;
    }
    call->terms = draw_channel_terms(on, &sums);
    call->terms.start = starts_of(on, call, weights);
    uint8_t *expected = copy_of_bytes(on, call->output, output_bytes(call));
    for (size_t place = 0; place < sums.places; place++) {
        for (size_t channel = call->channels.first; channel < call->channels.end; channel++)
            store_product(&call->result, &call->terms, channel,
                          sums.values[place * channels + channel], expected,
                          pixel_at(call, place) * channels + channel);
    }
    return expected;
}

/* The first three kinds of window are the common ones, which may have code of their own. */
static gri_window_axis draw_filter(rig *on, size_t kind)
{
    gri_window_axis axis = {.kernel = kind < 2 ? 3 : 5, .stride = kind == 1 ? 2 : 1, .dilation = 1};
    if (kind == 2)
        axis.stride = (int64_t)draw(on, 1, 2, 1);
    return kind == 3 || draw(on, 0, 15, 1) == 0 ? draw_any_window(on, 7, 1) : axis;
}

void try_depthwise(rig *on, size_t variant)
{
    const gri_int8_kernels *kernels = on->int8_kernels;
    bool is_signed = variant / 2 % 2;
    gri_int8_window_call call = {.operand = draw_operand(on, is_signed)};
    gri_int8_filters *shape = &call.shape;
    call.result = draw_result(on, variant);
    call.result.keeps_sums = draw(on, 0, 7, 1) == 0;
    shape->height = draw_axis(on, draw_filter(on, variant / MODES_AND_SIGNS), 7, 14);
    shape->width =
        draw_axis(on, draw_filter(on, variant / MODES_AND_SIGNS), 19, is_signed ? 14 : 56);
    shape->fit_bytes = draw(on, 0, 2, 1);
    draw_image(on, &call, is_signed ? 384 : 144);
    int most = shape->fit_bytes ? 127 : 255;
    if (kernels->for_light_weights && !is_signed && shape->height.kernel == 3 &&
        shape->width.kernel == 3 && shape->width.dilation == 1 && shape->width.stride <= 2 &&
        draw(on, 0, 1, 0)) {
        kernels = kernels->for_light_weights;
        most = 14;
    }
    const int16_t *weights =
        draw_values(on, shape->channels * tap_count(&call), most == 127 ? -128 : -most, most);
    void *packed = guarded_bytes(on, kernels->depthwise_bytes(shape));
    kernels->pack_depthwise(shape, weights, packed);
    call.weights = packed;
    const uint8_t *expected = expected_convolution(on, &call, weights);
    RUN(on, kernels->depthwise(&call), 2 * output_bytes(&call) * tap_count(&call),
        "op/s     depthwise %dx%d, stride %d, 14x%dx%zu, %s", (int)shape->width.kernel,
        (int)shape->width.kernel, (int)shape->width.stride, (int)shape->width.input,
        shape->channels, rounding_name(call.result.rounding));
    expect_bytes(on, call.output, expected, output_bytes(&call));
}

static uint8_t average(const gri_int8_window_call *call, summary window)
{
    const gri_int8_result *result = &call->result;
    int64_t count = window.counted > 0 ? window.counted : 1;
    if (result->rounding == GR_ROUND_ONNX) {
        gri_multiplier share = {.real = call->multiplier.real / (float)count};
        return stored_byte(result, gri_rescale(window.sum, share, GR_ROUND_ONNX));
    }
    /* Ties go away from the 0 of the output's own type. */
    int64_t zero_point = result->zero_point - result->flip;
    int64_t total = gri_rescale(window.sum, call->multiplier, GR_ROUND_FIXED) + count * zero_point;
    int64_t magnitude = (2 * llabs(total) + count) / (2 * count);
    return stored_byte(result, (total < 0 ? -magnitude : magnitude) - zero_point);
}

static uint8_t *expected_pool(rig *on, const gri_int8_window_call *call, bool averages)
{
    uint8_t *expected = copy_of_bytes(on, call->output, output_bytes(call));
    for (size_t place = 0; place < place_count(call); place++) {
        size_t pixel = pixel_at(call, place);
        for (size_t channel = call->channels.first; channel < call->channels.end; channel++) {
            summary window = summarise(call, NULL, pixel, channel);
            expected[pixel * call->shape.channels + channel] =
                averages ? average(call, window) : (uint8_t)(window.largest ^ call->operand.flip);
        }
    }
    return expected;
}

void try_max_pool(rig *on, size_t variant)
{
    gri_int8_window_call call = {.operand = draw_operand(on, variant)};
    call.result = draw_result(on, variant);
    call.result.flip = call.operand.flip;
    call.shape.height = draw_axis(on, draw_any_window(on, 3, 2), 7, 14);
    call.shape.width = draw_axis(on, draw_any_window(on, 3, 2), 19, 112);
    draw_image(on, &call, variant ? 24 : 64);
    const uint8_t *expected = expected_pool(on, &call, false);
    RUN(on, on->int8_kernels->max_pool(&call), output_bytes(&call),
        "bytes/s  max pool 3x3, %zu channels", call.shape.channels);
    expect_bytes(on, call.output, expected, output_bytes(&call));
}

/* Large enough, at times, that the sums overflow 16 bits. */
static gri_window_axis draw_global_axis(rig *on)
{
    int64_t extent = (int64_t)draw(on, 1, 28, 7);
    return (gri_window_axis){
        .input = extent, .output = 1, .kernel = extent, .stride = 1, .dilation = 1};
}

void try_average_pool(rig *on, size_t variant)
{
    bool is_global = variant >= MODES_AND_SIGNS;
    bool is_signed = variant / 2 % 2;
    gri_int8_window_call call = {.operand = draw_operand(on, is_signed)};
    gri_int8_filters *shape = &call.shape;
    call.result = draw_result(on, variant);
    call.count_padding = draw(on, 0, 1, 0);
    call.multiplier = draw(on, 0, 3, 1) ? draw_multiplier(on, 128, 128) : gri_multiplier_from(1);
    shape->height =
        is_global ? draw_global_axis(on) : draw_axis(on, draw_any_window(on, 3, 1), 7, 7);
    shape->width =
        is_global ? draw_global_axis(on) : draw_axis(on, draw_any_window(on, 3, 1), 12, 7);
    draw_image(on, &call, is_signed ? 1280 : 64);
    const uint8_t *expected = expected_pool(on, &call, true);
    RUN(on, on->int8_kernels->average_pool(&call), output_bytes(&call) * tap_count(&call),
        "taps/s   average pool %s, %zu channels, %s", is_global ? "7x7" : "3x3", shape->channels,
        rounding_name(call.result.rounding));
    expect_bytes(on, call.output, expected, output_bytes(&call));
}
