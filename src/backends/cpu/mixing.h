/* The driver of the kernel that makes each output pixel a weighted sum of input pixels. Its callers
 * list the terms along each axis; a pixel's terms are all their combinations. */
#ifndef GRI_BACKENDS_CPU_MIXING_H
#define GRI_BACKENDS_CPU_MIXING_H

#include "backends/cpu/tiling.h"

typedef struct gri_term_table {
    size_t outputs;
    size_t slots;
    gri_term *terms; /* [outputs][slots] */
    size_t *counts;
} gri_term_table;

/* The output is [images][depth][height][width][groups][channels]. */
typedef struct gri_mixing {
    size_t images;
    gri_term_table axes[GRI_WINDOW_AXES];
    size_t groups;
    size_t channels;
    size_t image_pitch; /* in the input */
    size_t group_pitch;
    gri_activation activation;

    /* Set by gri_plan_mixing. */
    const gri_cpu_kernels *kernels;
    gri_grid grid;
} gri_mixing;

/* A table with no terms yet, which lasts as long as the plan. */
gr_status gri_term_table_create(gri_lowering *lowering, size_t outputs, size_t slots,
                                gri_term_table *table);

static inline void gri_add_term(const gri_term_table *table, size_t output, gri_term term)
{
    table->terms[output * table->slots + table->counts[output]++] = term;
}

/* Cuts the tiles, and describes the step but for its name and its operands, which are those of
 * epilogue.h with no weights. */
gri_step gri_plan_mixing(const gri_target *target, gri_mixing *mixing);

#endif
