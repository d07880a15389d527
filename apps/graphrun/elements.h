/* Single elements of a tensor of any type. The data need not be aligned. */
#ifndef APP_ELEMENTS_H
#define APP_ELEMENTS_H

#include "text.h"

static inline bool is_float(gr_type type)
{
    return type == GR_FLOAT16 || type == GR_FLOAT32 || type == GR_FLOAT64;
}

/* Exact for every type, on x86-64 and 64-bit Arm. */
long double element_at(const gr_tensor *tensor, size_t index);

/* A float is given to `digits` significant digits, and an integer in full. */
short_text element_text(const gr_tensor *tensor, size_t index, int digits);

/* Floats lie in [-1, 1), and 8-bit integers anywhere. Wider integers are often indices or masks,
 * so they are 0 or 1. */
void fill_randomly(const gr_tensor *tensor, unsigned seed);

#endif
