/* Any convolution of floats, four pixels by QUADS * 4 output channels at a time. A target's
 * floats.h comes before this. For each such block of a group's channels, the filters have the
 * biases, and then the weights as [element of the window][channel]. */
#ifndef GRI_BACKENDS_ARM_BUNDLE_CONV_F32_H
#define GRI_BACKENDS_ARM_BUNDLE_CONV_F32_H

#include "backends/arm/bundle/finish_f32.h"
#include "backends/arm/bundle/walk.h"

enum {
    FLOAT_PIXELS = 4,
    FLOAT_WIDTH = 4 * QUADS,
};

/* `sums` is [pixel][quad], and `first` the group's first input channel. */
KERNEL const float *add_tap_f32(const float *filters, const tap_pointer *tap, int32_t first,
                                int32_t depth, int32_t pixels, quad *sums)
{
    const float *x[FLOAT_PIXELS];
    UNROLL_ALL
    for (int32_t i = 0; i < pixels; i++)
        x[i] = (const float *)tap[i] + first;
    UNROLL_4
    for (int32_t element = depth; element > 0; element--, filters += FLOAT_WIDTH) {
        quad weights[QUADS];
        UNROLL_ALL
        for (int32_t k = 0; k < QUADS; k++)
            load_quad(&weights[k], &filters[4 * k]);
        UNROLL_ALL
        for (int32_t i = 0; i < pixels; i++) {
            float factor = *x[i]++;
            UNROLL_ALL
            for (int32_t k = 0; k < QUADS; k++)
                add_scaled_quad(&sums[i * QUADS + k], &weights[k], factor);
        }
    }
    return filters;
}

/* Every channel of the pixels from `pixel` on, whose `taps` are [tap][pixel]. */
KERNEL void filter_windows_f32(const struct conv_f32_shape *shape, const struct ending *ending,
                               const float *filters, const tap_pointer *taps, int32_t pixel,
                               int32_t pixels)
{
    int32_t outputs = shape->group_outputs;
    for (int32_t group = 0; group < shape->groups; group++)
        for (int32_t done = 0; done < outputs; done += FLOAT_WIDTH) {
            quad sums[FLOAT_PIXELS * QUADS];
            UNROLL_ALL
            for (int32_t i = 0; i < pixels * QUADS; i++)
                load_quad(&sums[i], &filters[4 * (i & (QUADS - 1))]);
            filters += FLOAT_WIDTH;
            for (int32_t tap = 0; tap < shape->rows.taps * shape->columns.taps; tap++)
                filters = add_tap_f32(filters, &taps[tap * pixels], group * shape->group_inputs,
                                      shape->group_inputs, pixels, sums);
            UNROLL_ALL
            for (int32_t i = 0; i < pixels; i++) {
                UNROLL_ALL
                for (int32_t k = 0; k < QUADS; k++) {
                    int32_t channel = group * outputs + done + 4 * k;
                    finish_quad(ending, &sums[i * QUADS + k],
                                (pixel + i) * shape->groups * outputs + channel, channel,
                                outputs & (FLOAT_WIDTH - 1) ? outputs - done - 4 * k : 4);
                }
            }
        }
}

/* `padding` is a pixel of zeros. `residual` and `slopes` may be null. */
KERNEL void conv_f32_blocked(const struct conv_f32_shape *shape, const float *input,
                             const float *filters, const float *residual, const float *slopes,
                             const float *padding, float *output, void *scratch)
{
    int32_t pixels = shape->batch * shape->rows.outputs * shape->columns.outputs;
    int32_t rest = pixels & (FLOAT_PIXELS - 1);
    int32_t pixel_bytes = shape->groups * shape->group_inputs * (int32_t)sizeof(float);
    struct ending ending = {&shape->activation, residual, slopes, output};
    tap_pointer *taps = scratch;
    struct walk walk;
    start_walk(&walk, &shape->rows, &shape->columns);
    for (int32_t pixel = 0; pixel < pixels - rest; pixel += FLOAT_PIXELS) {
        for (int32_t i = 0; i < FLOAT_PIXELS; i++, walk_on(&walk))
            point_at_taps(&walk, input, pixel_bytes, padding, &taps[i], FLOAT_PIXELS);
        filter_windows_f32(shape, &ending, filters, taps, pixel, FLOAT_PIXELS);
    }
    for (int32_t i = 0; i < rest; i++, walk_on(&walk))
        point_at_taps(&walk, input, pixel_bytes, padding, &taps[i], rest);
    if (rest > 0)
        filter_windows_f32(shape, &ending, filters, taps, pixels - rest, rest);
}

#endif
