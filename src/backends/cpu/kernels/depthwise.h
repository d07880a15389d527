/* Depthwise convolution. The common widths and strides do a run of pixels at once: a row of weights
 * stays in registers, and each input is loaded once for all the pixels that it reaches. Channels
 * are the inner loop, so memory is read nearly in order. */
#ifndef GRI_BACKENDS_CPU_KERNELS_DEPTHWISE_H
#define GRI_BACKENDS_CPU_KERNELS_DEPTHWISE_H

#include "backends/cpu/kernels/window.h"

/* An instruction set that is short of registers defines fewer. */
#if !defined(RUN_PIXELS)
#define RUN_PIXELS 8
#endif

/* One that must be small defines this as false. */
#if !defined(HAS_WIDE_RUNS)
#define HAS_WIDE_RUNS true
#endif

enum {
    RUN_MAX_WIDTH = 5
};

typedef struct run_shape {
    size_t width;
    size_t stride;
    bool at_border; /* the run may be short, and some of its inputs may be padding */
} run_shape;

typedef struct run_place {
    size_t column;
    size_t pixels;
    unsigned inside;    /* a bit for each of the run's inputs that is not padding */
    const float *input; /* the first of those */
} run_place;

INLINE size_t run_inputs(run_shape shape)
{
    return (RUN_PIXELS - 1) * shape.stride + shape.width;
}

INLINE void run_row(unsigned inside, const float *input, size_t pitch, const float *weights,
                    vector sums[RUN_PIXELS], run_shape shape, size_t lanes)
{
    vector weight[RUN_MAX_WIDTH];
    UNROLLED
    for (size_t tap = 0; tap < shape.width; tap++)
        weight[tap] = load(weights + tap * LANES);
    UNROLLED
    for (size_t i = 0; i < run_inputs(shape); i++) {
        if (shape.at_border && !(inside & 1U << i))
            continue;
        vector value = load_some(input, lanes);
        input += pitch;
        OPAQUE(input);
        UNROLLED
        for (size_t tap = 0; tap < shape.width; tap++) {
            size_t pixel = (i - tap) / shape.stride;
            if (i >= tap && (i - tap) % shape.stride == 0 && pixel < RUN_PIXELS)
                sums[pixel] = multiply_add(value, weight[tap], sums[pixel]);
        }
    }
}

INLINE void run_finish(const gri_window_call *call, size_t place, size_t pixels,
                       vector sums[RUN_PIXELS], size_t lanes)
{
    const gri_finish *finish = &call->finish;
    if (finish->addend) {
        UNROLLED
        for (size_t pixel = 0; pixel < RUN_PIXELS; pixel++) {
            if (pixel < pixels)
                sums[pixel] +=
                    load_some(finish->addend + place + pixel * call->output_pitch, lanes);
        }
    }
    if (finish->clamps) {
        UNROLLED
        for (size_t pixel = 0; pixel < RUN_PIXELS; pixel++)
            sums[pixel] = clamp(sums[pixel], finish->low, finish->high);
    }
    UNROLLED
    for (size_t pixel = 0; pixel < RUN_PIXELS; pixel++, place += call->output_pitch) {
        if (pixel < pixels)
            store_some(call->output + place, sums[pixel], lanes);
    }
}

INLINE void run_channels(const gri_window_call *call, const run_place *at, size_t channel,
                         run_shape shape, size_t lanes)
{
    OPAQUE(call);
    vector sums[RUN_PIXELS];
    vector bias = window_bias(call, channel, lanes);
    UNROLLED
    for (size_t pixel = 0; pixel < RUN_PIXELS; pixel++)
        sums[pixel] = bias;
    unsigned inside = at->inside;
    const float *input = at->input + channel;
    const float *weights = call->weights + channel * call->taps;
    for (size_t rows = call->rows; rows > 0; rows--) {
        OPAQUE(input);
        OPAQUE(weights);
        if (shape.at_border)
            OPAQUE(inside);
        run_row(inside, input, call->pixel_pitch, weights, sums, shape, lanes);
        input += call->row_pitch;
        weights += shape.width * LANES;
    }
    /* As in gemm_finish, these fields must take no registers from the loop. */
    OPAQUE(call);
    call = PRIVATE_COPY(gri_window_call, call);
    run_finish(call, at->column * call->output_pitch + channel,
               shape.at_border ? at->pixels : RUN_PIXELS, sums, lanes);
}

INLINE void depthwise_runs(const gri_window_call *given, size_t width, size_t stride)
{
    const gri_window_call *call = PRIVATE_COPY(gri_window_call, given);
    const run_shape interior = {width, stride, false};
    const run_shape border = {width, stride, true};
    for (size_t column = call->columns.first; column < call->columns.end; column += RUN_PIXELS) {
        int64_t start = gri_tap_position(&call->axis, column, 0);
        gri_range inside = gri_steps_inside(start, 1, run_inputs(border), call->axis.input);
        run_place at = {
            .column = column,
            .pixels = gri_min(call->columns.end - column, RUN_PIXELS),
            .inside = (1U << inside.end) - (1U << inside.first),
            .input = call->input,
        };
        if (start > 0 && start < call->axis.input)
            at.input += (size_t)start * call->pixel_pitch;
        size_t channel = 0;
        if (at.pixels == RUN_PIXELS && gri_range_count(inside) == run_inputs(interior)) {
            for (; channel + LANES <= call->channels; channel += LANES)
                run_channels(call, &at, channel, interior, LANES);
        }
        for (; channel + LANES <= call->channels; channel += LANES)
            run_channels(call, &at, channel, border, LANES);
        if (channel < call->channels)
            run_channels(call, &at, channel, border, call->channels - channel);
    }
}

static void depthwise(const gri_window_call *call)
{
    int64_t width = call->axis.dilation == 1 ? call->axis.kernel : 0;
    int64_t stride = call->axis.stride;
    if (width == 3 && stride == 1)
        depthwise_runs(call, 3, 1);
    else if (width == 3 && stride == 2)
        depthwise_runs(call, 3, 2);
    else if (HAS_WIDE_RUNS && width == 5 && stride == 1)
        depthwise_runs(call, 5, 1);
    else if (HAS_WIDE_RUNS && width == 5 && stride == 2)
        depthwise_runs(call, 5, 2);
    else
        window(call, WINDOW_WEIGHTED);
}

#endif
