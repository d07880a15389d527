/* The geometry that convolution and pooling share. Input 0 is [batch, channels, spatial axes]. */
#ifndef GRI_NODES_WINDOW_H
#define GRI_NODES_WINDOW_H

#include "nodes/op.h"
#include "nodes/parameters.h"
#include "nodes/walk.h"

/* Refuses an input that does not have one to three spatial axes. */
gr_status gri_check_window_rank(const gri_call *call);

/* Then fills the axes of the call's gri_window, and sets output 0, which has `channels`. `kernel`
 * is NULL, or the extents that the weights dictate, one for each spatial axis. No kernel extent,
 * stride, dilation or explicit padding that it accepts is above INT32_MAX. */
gr_status gri_infer_window(gri_call *call, const int64_t *kernel, int64_t channels);

/* The same for ConvTranspose, which always has weights. */
gr_status gri_infer_transposed_window(gri_call *call, const int64_t *kernel, int64_t channels);

/* For one tap of a transposed window, a row-major index into its kernel: the positions in a channel
 * of the input that reach the output, and in a channel of the output that they reach. */
void gri_walk_transposed_tap(const gri_window *window, size_t tap, gri_walk *from, gri_walk *to);

/* The part of one window that lies on the input, along one axis. */
typedef struct gri_overlap {
    int64_t taps;
    int64_t first_tap;
    int64_t first_input;
    int64_t step;        /* between the inputs of successive taps */
    int64_t padded_taps; /* those on the input or its padding */
} gri_overlap;

/* The overlaps of the window at `position`, a row-major index into one output channel. */
void gri_window_overlaps(const gri_window *window, size_t position,
                         gri_overlap overlaps[GRI_WINDOW_AXES]);

/* Adds the loops over the overlap to a walk that starts at a channel of the input. */
void gri_walk_window(gri_walk *walk, const gri_window *window,
                     const gri_overlap overlaps[GRI_WINDOW_AXES]);

#endif
