/* The micro-kernels of int8/winograd.c. Points are numbered row by row, pitches count elements, and
 * channels come in fours. The arrays that pass between the kernels hold whole vectors. */
#ifndef GRI_BACKENDS_CPU_INT8_WINOGRAD_KERNELS_H
#define GRI_BACKENDS_CPU_INT8_WINOGRAD_KERNELS_H

#include "backends/cpu/int8/kernels.h"

/* The sides of a box. */
enum {
    GRI_INT8_WINOGRAD_INPUTS = 6,
    GRI_INT8_WINOGRAD_OUTPUTS = 4,
};

/* Transforms the inputs of one box, each taken as (byte ^ flip) - 128. */
typedef struct gri_int8_winograd_input_call {
    const uint8_t *const *pixels; /* 6 rows of 6 */
    gri_range channels;
    uint8_t flip;
    int16_t *output; /* [points][those channels] */
    size_t point_pitch;
} gri_int8_winograd_input_call;

/* Transforms some channels of a panel, for one row of points. */
typedef struct gri_int8_winograd_weight_call {
    const int8_t *weights; /* [9 taps][channels / 4][width][4] */
    size_t tap_pitch;
    size_t channels;
    size_t width;               /* in whole lanes */
    const int32_t *zero_points; /* for all of it, and -128 to 127 */
    size_t row;
    int16_t *output; /* [6 points][channels / 2][width][2] */
    size_t point_pitch;
} gri_int8_winograd_weight_call;

/* The matrix product at one point. */
typedef struct gri_int8_winograd_product_call {
    const int16_t *inputs; /* a row for each box */
    size_t input_pitch;
    size_t rows;
    size_t channels;
    const int16_t *weights;
    size_t width;
    int32_t *sums; /* [rows][width] */
    bool adds;     /* to what is there */
} gri_int8_winograd_product_call;

/* Transforms the sums of one box back, and finishes those of its pixels that are wanted. Before
 * `start` is added, each result must be at least -2^25 and less than 2^25. */
typedef struct gri_int8_winograd_output_call {
    const int32_t *sums;
    size_t point_pitch;
    size_t channels; /* of the output: any number */
    size_t rows;
    size_t columns;
    gri_int8_terms terms;
    gri_int8_result result;
    void *output;
    size_t row_pitch;
    size_t pixel_pitch;
} gri_int8_winograd_output_call;

typedef struct gri_int8_winograd_kernels {
    size_t multiplies_per_cycle;
    void (*inputs)(const gri_int8_winograd_input_call *call);
    void (*weights)(const gri_int8_winograd_weight_call *call);
    void (*product)(const gri_int8_winograd_product_call *call);
    void (*outputs)(const gri_int8_winograd_output_call *call);
} gri_int8_winograd_kernels;

#endif
