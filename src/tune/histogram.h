/* The distribution of a value's elements, and the range of them that 8 bits should cover. */
#ifndef GRI_TUNE_HISTOGRAM_H
#define GRI_TUNE_HISTOGRAM_H

#include "base/knob.h"

#include <stddef.h>
#include <stdint.h>

/* A float's bin is its top bits: the sign, the exponent and 5 more. So the bins need no bounds in
 * advance, and each is at most 3% wide. */
enum {
    GRI_HISTOGRAM_BITS = 14
};

/* Zeroed, it is empty. */
typedef struct gri_histogram {
    uint64_t counts[1 << GRI_HISTOGRAM_BITS];
    gri_value_range extremes; /* of 0 and the finite elements */
} gri_histogram;

void gri_histogram_add(gri_histogram *histogram, const float *elements, size_t count);

/* It includes 0, and leaves out infinities, NaN and rare elements far beyond the others. */
gri_value_range gri_histogram_range(const gri_histogram *histogram);

#endif
