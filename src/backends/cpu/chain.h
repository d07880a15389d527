/* Chains of convolutions and pools on two spatial axes, such as expand, depthwise and project. A
 * chain is one step, whose tiles take a band of rows through all its stages. What passes between
 * the stages is in scratch, and never leaves the core's cache. */
#ifndef GRI_BACKENDS_CPU_CHAIN_H
#define GRI_BACKENDS_CPU_CHAIN_H

#include "backends/cpu/epilogue.h"

enum {
    /* A depthwise or pooling tap loads its input for one multiplication, so it costs as much as
     * this many in a GEMM. */
    GRI_TAP_COST = 3
};

/* Whole rows of one image of a stage's output. */
typedef struct gri_band {
    size_t image;
    gri_range rows;
    size_t input_origin; /* the pixel, counted through the batch, at which the data starts */
    size_t output_origin;
} gri_band;

/* The tile that `run` gets has the stage's own parameters, inputs and scratch. */
typedef struct gri_stage {
    void (*run)(const gri_tile *tile, const gri_band *band);
    const void *parameters; /* in the plan's arena */
    gri_value *inputs[GRI_MOST_STEP_INPUTS];
    size_t input_count;
    size_t scratch_bytes;
    double cycles; /* for all its rows */
} gri_stage;

/* Each prepares the leaf's operands, for bands of at most so many rows. */
gr_status gri_convolution_stage(gri_lowering *lowering, gri_leaf *leaf, size_t rows,
                                gri_stage *stage);
gr_status gri_depthwise_stage(gri_lowering *lowering, gri_leaf *leaf, gri_stage *stage);
gr_status gri_pool_stage(gri_lowering *lowering, gri_leaf *leaf, gri_pooling pooling,
                         gri_stage *stage);

/* The back end's `chains`, for two leaves that have tuned lowerings on floats. */
bool gri_pays_to_chain(const gri_leaf *source, const gri_leaf *reader, const gri_target *target);

gr_status gri_lower_chain(gri_lowering *lowering, gri_leaf *last);

#endif
