/* Timing a runner, from launch to the end of the wait. */
#ifndef SCHEDBENCH_TIMING_H
#define SCHEDBENCH_TIMING_H

#include "runner.h"

typedef struct timing {
    int runs;
    int batch; /* a run too short for the clock is the mean of so many launches in a row */
    double median_ns;
    double min_ns;
} timing;

/* Warms up, then times `runs` runs; or, for 0, as many as take about half a second. */
gr_status time_runs(runner *timed, int runs, timing *result, gr_error *error);

#endif
