/* The kernels that only perforation and sampling need. */
#ifndef GRI_BACKENDS_CPU_KERNELS_APPROXIMATE_H
#define GRI_BACKENDS_CPU_KERNELS_APPROXIMATE_H

#include "backends/cpu/kernels/gemm.h"

/* ---- The matrix product with picks. */

INLINE void accumulate_picks(const gri_gemm_call *call, size_t first_row, const char **upcoming,
                             gemm_sums sums, size_t rows, size_t vectors)
{
    const float *weights = call->weights;
    const uint32_t *pick = call->picks;
    for (size_t segment = 0; segment < call->segments; segment++) {
        const float *const *table = call->table + segment * call->table_pitch + first_row;
        const float *inputs[GRI_GEMM_MAX_ROWS];
        UNROLLED
        for (size_t r = 0; r < rows; r++) {
            inputs[r] = table[r] + call->offset;
            OPAQUE(inputs[r]);
        }
        for (const uint32_t *end = pick + call->lengths[segment]; pick != end; pick++) {
            vector weight[GRI_GEMM_MAX_VECTORS];
            UNROLLED
            for (size_t v = 0; v < vectors; v++)
                weight[v] = load(weights + v * LANES);
            weights += vectors * LANES;
            __builtin_prefetch(*upcoming, 0, 2);
            *upcoming += call->upcoming_step;
            UNROLLED
            for (size_t r = 0; r < rows; r++) {
                vector input = splat(inputs[r][*pick]);
                UNROLLED
                for (size_t v = 0; v < vectors; v++)
                    sums[r][v] = multiply_add(input, weight[v], sums[r][v]);
            }
        }
    }
}

INLINE void picking_gemm(const gri_gemm_call *call, size_t rows, size_t vectors)
{
    const char *upcoming = call->upcoming;
    for (size_t row = 0; row < call->repeats * rows; row += rows) {
        gemm_sums sums;
        gemm_start(call, sums, rows, vectors);
        accumulate_picks(call, row, &upcoming, sums, rows, vectors);
        gemm_finish(call, row, sums, rows, vectors);
    }
}

#define DEFINE_PICKING_GEMM(rows, vectors)                                                         \
    static void picking_gemm_##rows##x##vectors(const gri_gemm_call *call)                         \
    {                                                                                              \
        picking_gemm(call, rows, vectors);                                                         \
    }
#define LIST_PICKING_GEMM(rows, vectors) [(vectors)-1][(rows)-1] = picking_gemm_##rows##x##vectors,

GEMM_TILES(DEFINE_PICKING_GEMM)

/* ---- Filling what perforation has skipped. */

INLINE void store_finished(const gri_finish *finish, float *output, size_t place, vector sum,
                           size_t lanes)
{
    if (finish->addend)
        sum += load_some(finish->addend + place, lanes);
    if (finish->clamps)
        sum = clamp(sum, finish->low, finish->high);
    store_some(output + place, sum, lanes);
}

INLINE void blend_channels(const gri_blend_call *call, size_t channel, size_t lanes, bool copies)
{
    vector bias = call->finish.bias ? load_some(call->finish.bias + channel, lanes) : splat(0);
    size_t from = channel;
    size_t to = channel;
    for (size_t pixel = 0; pixel < call->pixels; pixel++) {
        vector first = load_some(call->first + from, lanes);
        vector sum =
            copies ? first + bias
                   : multiply_add(first + load_some(call->second + from, lanes), splat(0.5F), bias);
        store_finished(&call->finish, call->output, to, sum, lanes);
        from += call->input_pitch;
        to += call->output_pitch;
    }
}

static void blend(const gri_blend_call *given)
{
    const gri_blend_call *call = PRIVATE_COPY(gri_blend_call, given);
    bool copies = call->first == call->second;
    size_t channel = 0;
    for (; channel + LANES <= call->channels; channel += LANES) {
        if (copies)
            blend_channels(call, channel, LANES, true);
        else
            blend_channels(call, channel, LANES, false);
    }
    if (channel < call->channels)
        blend_channels(call, channel, call->channels - channel, copies);
}

/* ---- Windows whose taps are listed. */

enum {
    /* Sums that are made side by side, and share the work of following the list. */
    LISTED_SUMS = 8
};

/* Those of neighbouring pixels, or of one pixel's vectors of channels. */
typedef struct listed_block {
    size_t pixels;
    size_t vectors;
    size_t lanes;
} listed_block;

INLINE void fold_block(const gri_listed_call *call, size_t pixel, size_t channel,
                       listed_block block, gri_listed_fold fold)
{
    const size_t count = block.pixels * block.vectors;
    const float *bias = call->finish.bias;
    vector sums[LISTED_SUMS];
    UNROLLED
    for (size_t i = 0; i < count; i++)
        sums[i] = fold == GRI_LISTED_WEIGHTED && bias
                      ? load_some(bias + channel + i % block.vectors * LANES, block.lanes)
                      : splat(fold == GRI_LISTED_MAXIMUM ? -INFINITY : 0);
    for (const gri_listed_tap *tap = call->taps; tap < call->taps + call->tap_count; tap++) {
        const float *input = call->input + pixel * call->input_pitch + tap->offset + channel;
        UNROLLED
        for (size_t i = 0; i < count; i++) {
            size_t along = i % block.vectors * LANES;
            vector value =
                load_some(input + i / block.vectors * call->input_pitch + along, block.lanes);
            if (fold == GRI_LISTED_WEIGHTED)
                sums[i] = multiply_add(
                    value, load(call->weights + (channel + along) * call->all_taps + tap->weight),
                    sums[i]);
            else
                sums[i] = fold == GRI_LISTED_SUM ? sums[i] + value : at_least(sums[i], value);
        }
    }
    UNROLLED
    for (size_t i = 0; i < count; i++)
        store_finished(&call->finish, call->output,
                       (pixel + i / block.vectors) * call->channels + channel +
                           i % block.vectors * LANES,
                       fold == GRI_LISTED_SUM ? sums[i] * call->factor : sums[i], block.lanes);
}

/* A block of `pixels` takes as many vectors as make LISTED_SUMS, while there are that many. */
INLINE size_t fold_pixels(const gri_listed_call *call, size_t pixel, size_t pixels,
                          gri_listed_fold fold)
{
    const size_t vectors = LISTED_SUMS / pixels;
    for (; pixel + pixels <= call->pixels; pixel += pixels) {
        size_t channel = 0;
        for (; channel + vectors * LANES <= call->channels; channel += vectors * LANES)
            fold_block(call, pixel, channel, (listed_block){pixels, vectors, LANES}, fold);
        for (; channel < call->channels; channel += LANES)
            fold_block(call, pixel, channel,
                       (listed_block){pixels, 1, lanes_at(channel, call->channels)}, fold);
    }
    return pixel;
}

INLINE void fold_listed_by(const gri_listed_call *given, gri_listed_fold fold)
{
    const gri_listed_call *call = PRIVATE_COPY(gri_listed_call, given);
    fold_pixels(call, fold_pixels(call, 0, 4, fold), 1, fold);
}

static void fold_listed(const gri_listed_call *call, gri_listed_fold fold)
{
    switch (fold) {
        SPECIALISE(GRI_LISTED_MAXIMUM, fold_listed_by, call);
        SPECIALISE(GRI_LISTED_SUM, fold_listed_by, call);
        SPECIALISE(GRI_LISTED_WEIGHTED, fold_listed_by, call);
    }
}

#endif
