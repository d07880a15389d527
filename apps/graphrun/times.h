/* Moments, which are nanoseconds of gr_now, and durations, which are milliseconds. */
#ifndef APP_TIMES_H
#define APP_TIMES_H

#include "program.h"

static inline double ms_between(uint64_t start, uint64_t end)
{
    return (double)(end - start) / 1e6;
}

static inline double ms_since(uint64_t start)
{
    return ms_between(start, gr_now());
}

void sleep_until(uint64_t moment);

#endif
