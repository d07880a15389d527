/* A sweep visits the elements of a dense output in order, and follows them through operands that
 * are broadcast or permuted. */
#ifndef GRI_BACKENDS_CPU_SWEEP_H
#define GRI_BACKENDS_CPU_SWEEP_H

#include <graphrun/tensor.h>

enum {
    GRI_SWEEP_A,
    GRI_SWEEP_B,
    GRI_SWEEP_CONDITION,
    GRI_SWEEP_OUTPUT,
    GRI_SWEEP_OPERANDS,
};

typedef struct gri_sweep_axis {
    size_t extent;
    size_t strides[GRI_SWEEP_OPERANDS];
} gri_sweep_axis;

/* The innermost axis comes first. Those past `rank` have extent 1. */
typedef struct gri_sweep {
    gri_sweep_axis axes[GR_MAX_RANK];
    size_t rank;
    size_t start; /* of operand A, where a slice is swept */
} gri_sweep;

/* A sweep over one element. */
gri_sweep gri_sweep_make(void);

/* Adds an axis outside the others. It merges with the last where every operand allows. */
void gri_sweep_add(gri_sweep *sweep, size_t extent, size_t a_stride, size_t b_stride);

/* The same, with a stride for every operand but the output. */
void gri_sweep_add_axis(gri_sweep *sweep, gri_sweep_axis axis);

/* The number of positions on the axes from `first` outwards. */
size_t gri_sweep_count(const gri_sweep *sweep, size_t first);

/* Each operand's offset at one of those positions. */
void gri_sweep_locate(const gri_sweep *sweep, size_t first, size_t position,
                      size_t offsets[GRI_SWEEP_OPERANDS]);

#endif
