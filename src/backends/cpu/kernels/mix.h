/* Weighted sums of pixels, channels last: resizing, and the second half of ConvTranspose. */
#ifndef GRI_BACKENDS_CPU_KERNELS_MIX_H
#define GRI_BACKENDS_CPU_KERNELS_MIX_H

#include "backends/cpu/kernels/vector.h"

/* Vectors of channels that are summed side by side, and share the work of following the terms. */
enum {
    MIX_VECTORS = 4
};

INLINE void mix_channels(const gri_mix_call *call, size_t pixel, size_t channel, size_t vectors,
                         size_t lanes)
{
    const gri_finish *finish = &call->finish;
    const gri_term *columns = call->columns + pixel * call->slots;
    vector sums[MIX_VECTORS];
    /* From -0, one term of weight 1 is an exact copy. */
    UNROLLED
    for (size_t v = 0; v < vectors; v++)
        sums[v] =
            finish->bias ? load_some(finish->bias + channel + v * LANES, lanes) : splat(-0.0F);
    for (size_t r = 0; r < call->row_count; r++) {
        for (size_t c = 0; c < call->column_counts[pixel]; c++) {
            const float *input = call->input + call->rows[r].offset + columns[c].offset + channel;
            vector weight = splat(call->rows[r].weight * columns[c].weight);
            UNROLLED
            for (size_t v = 0; v < vectors; v++)
                sums[v] = multiply_add(load_some(input + v * LANES, lanes), weight, sums[v]);
        }
    }
    UNROLLED
    for (size_t v = 0; v < vectors; v++) {
        size_t place = pixel * call->output_pitch + channel + v * LANES;
        if (finish->addend)
            sums[v] += load_some(finish->addend + place, lanes);
        if (finish->clamps)
            sums[v] = clamp(sums[v], finish->low, finish->high);
        store_some(call->output + place, sums[v], lanes);
    }
}

static void mix(const gri_mix_call *given)
{
    const gri_mix_call *call = PRIVATE_COPY(gri_mix_call, given);
    const size_t together = (size_t)MIX_VECTORS * LANES;
    for (size_t pixel = 0; pixel < call->pixels; pixel++) {
        size_t channel = 0;
        for (; channel + together <= call->channels; channel += together)
            mix_channels(call, pixel, channel, MIX_VECTORS, LANES);
        for (; channel < call->channels; channel += LANES)
            mix_channels(call, pixel, channel, 1, lanes_at(channel, call->channels));
    }
}

#endif
