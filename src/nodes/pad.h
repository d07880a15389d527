/* What Pad's shape rule works out. */
#ifndef GRI_NODES_PAD_H
#define GRI_NODES_PAD_H

#include <graphrun/tensor.h>

enum {
    GRI_PAD_DATA,
    GRI_PAD_PADS,
    GRI_PAD_VALUE,
    GRI_PAD_AXES,
};

enum {
    GRI_PAD_CONSTANT,
    GRI_PAD_REFLECT,
    GRI_PAD_EDGE,
    GRI_PAD_WRAP,
};

/* Input positions [first, first + kept) land at `lead` in the output. */
typedef struct gri_pad_axis {
    int64_t first;
    int64_t kept;
    int64_t lead;
} gri_pad_axis;

typedef struct gri_padding {
    int mode;
    int last_changed; /* the axes after it are copied whole */
    gri_pad_axis axes[GR_MAX_RANK];
} gri_padding;

/* Which of the `kept` positions stands in for `position`, which lies outside them. Not for the
 * constant mode. */
int64_t gri_pad_stand_in(int mode, int64_t position, int64_t kept);

#endif
