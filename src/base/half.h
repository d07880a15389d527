/* IEEE half precision, stored as its 16 bits. */
#ifndef GRI_BASE_HALF_H
#define GRI_BASE_HALF_H

#include <stdint.h>

float gri_half_to_float(uint16_t half);

/* Rounds to nearest, ties to even. */
uint16_t gri_half_from_double(double value);

#endif
