/* Timing each unit on one site, from the traces of a few runs. */
#ifndef GRI_COSTS_UNITS_H
#define GRI_COSTS_UNITS_H

#include "costs/survey.h"

/* Adds to the survey's costs all the units that the site takes. Unless it is the host, the host's
 * times must be in the prices. */
gr_status gri_measure_units(const gri_survey *survey, size_t site, gr_error *error);

/* A unit's time from those of several runs, which it sorts. What else the machine does can only add
 * to a time, so that is the least. But a step in a device's queue is timed from the news of one end
 * to that of the next, and late news shortens the step after it; so there it is the median. */
double gri_typical_time(double *samples, size_t count, bool is_queued);

#endif
