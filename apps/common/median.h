/* The median of measurements. */
#ifndef APP_MEDIAN_H
#define APP_MEDIAN_H

#include <stddef.h>

/* Sorts the values, of which there is at least one, and gives their median. */
double sort_for_median(double *values, size_t count);

#endif
