/* How one op is approximated. docs/approximation.md has the arithmetic. */
#ifndef GRI_BASE_KNOB_H
#define GRI_BASE_KNOB_H

#include <stdbool.h>

typedef enum gri_knob_kind {
    GRI_WHOLE, /* nothing is skipped */
    GRI_PERFORATE_COLUMNS,
    GRI_PERFORATE_ROWS,
    GRI_SAMPLE_FILTER,
    GRI_SAMPLE_WINDOW,
    GRI_IN_INT8,
} gri_knob_kind;

/* Zeroed, it is exact. */
typedef struct gri_knob {
    gri_knob_kind kind;
    int rate; /* perforation and filter sampling drop one in `rate`, starting at `offset` */
    int offset;
    int kept_percent; /* of a sampled window */
    bool is_half;     /* the op's inputs and weights are rounded to half precision */
} gri_knob;

static inline bool gri_is_exact(gri_knob knob)
{
    return knob.kind == GRI_WHOLE && !knob.is_half;
}

typedef struct gri_value_range {
    float low;
    float high;
} gri_value_range;

/* What int8 has to cover at one node's ports. */
typedef struct gri_calibration {
    gri_value_range
        inputs[2]; /* by port; the second counts only for an Add of two computed values */
    gri_value_range output;
} gri_calibration;

/* What a configuration asks of one node of a graph. */
typedef struct gri_approximation {
    gri_knob knob;
    /* To HPVM the bias of a Conv or Gemm is an `add` of its own. With this, the product and the
     * bias are each rounded to half precision before they are added. */
    bool adds_bias_in_half;
    gri_calibration calibration; /* for GRI_IN_INT8 */
} gri_approximation;

#endif
