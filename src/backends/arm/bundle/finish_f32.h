/* What follows the sums of a convolution of floats. A target's floats.h comes before this. */
#ifndef GRI_BACKENDS_ARM_BUNDLE_FINISH_F32_H
#define GRI_BACKENDS_ARM_BUNDLE_FINISH_F32_H

#include "export/kernels/conv_f32_shape.h"

struct ending {
    const struct activation *activation;
    const float *residual; /* these two may be null */
    const float *slopes;
    float *output;
};

/* Stores the first `count` of four channels, at that place in the output. */
KERNEL void finish_quad(const struct ending *ending, quad *sums, int32_t place, int32_t channel,
                        int32_t count)
{
    static const struct activation none = {NO_ACTIVATION, 0, 0};
    int32_t kind = ending->activation->kind;
    if (count >= 4 && !ending->slopes &&
        (kind == NO_ACTIVATION || kind == AT_LEAST || kind == CLAMP)) {
        if (ending->residual)
            add_quad(sums, &ending->residual[place]);
        store_clamped_quad(&ending->output[place], sums, ending->activation);
        return;
    }
    float lanes[4];
    store_clamped_quad(lanes, sums, &none);
    for (int32_t i = 0; i < count && i < 4; i++) {
        float sum = ending->residual ? lanes[i] + ending->residual[place + i] : lanes[i];
        __asm__("" : "+r"(place)); /* or the loop could become a call of memcpy */
        sum = ending->slopes && sum < 0 ? sum * ending->slopes[channel + i] : sum;
        ending->output[place + i] = activate(ending->activation, sum);
    }
}

#endif
