/* 8-bit weights are "light" if their products with any unsigned bytes can be added up in 16 bits
 * for a while, which processors with no dot product of bytes do much faster. The int8 knob rounds
 * weights so that they are, and a back end checks that for itself.
 *
 * A filter's weights are taken tap by tap, with the input channels innermost, in segments that
 * zeros fill up to whole groups of 4. A run is 4 groups, and has two strands: the first two weights
 * of each group, and the last two. A 3x3 depthwise filter is one strand. The positive weights of a
 * strand add up to GRI_LIGHT_SUM at most, and so do the negative ones. */
#ifndef GRI_NODES_LIGHT_WEIGHTS_H
#define GRI_NODES_LIGHT_WEIGHTS_H

#include <graphrun/tensor.h>

enum {
    GRI_LIGHT_SUM = 128,
    GRI_LIGHT_GROUP = 4,
    GRI_LIGHT_RUN = 4, /* groups */
    GRI_LIGHT_WINDOW = 9,
};

/* The weights of one output channel: input i and tap t have element i * input_pitch + t. */
typedef struct gri_filter {
    const void *weights;
    gr_type type; /* float32 or int8 */
    size_t inputs;
    size_t input_pitch;
    size_t taps;
    size_t segment; /* weights in each, or 0 if the whole filter is one strand */
} gri_filter;

/* The largest sum of the magnitudes of one sign in a strand. */
double gri_heaviest_strand(const gri_filter *filter);

#endif
