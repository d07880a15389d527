/* Single elements of a tensor of any type. The data need not be aligned. */
#ifndef APP_ELEMENTS_H
#define APP_ELEMENTS_H

#include "text.h"

#include "base/tensor.h"

static inline bool is_float(gr_type type)
{
    return type == GR_FLOAT16 || type == GR_FLOAT32 || type == GR_FLOAT64;
}

/* Exact for every type, on x86-64 and 64-bit Arm. */
long double element_at(const gr_tensor *tensor, size_t index);

/* Tells whether the type can hold the value. A float is rounded to a narrower one, unless that
 * overflows; all else must be exact. */
bool set_element(const gr_tensor *tensor, size_t index, long double value, gr_type from);

/* Such as "[0, 3, 1]". */
gri_text position_text(const gr_tensor *tensor, size_t index);

/* A float is given to `digits` significant digits, and an integer in full. */
short_text element_text(const gr_tensor *tensor, size_t index, int digits);

/* Floats lie in [-1, 1), and 8-bit integers anywhere. Wider integers are often indices or masks,
 * so they are 0 or 1. */
void fill_randomly(const gr_tensor *tensor, unsigned seed);

#endif
