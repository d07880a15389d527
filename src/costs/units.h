/* Timing each unit on one site, from the traces of a few runs. */
#ifndef GRI_COSTS_UNITS_H
#define GRI_COSTS_UNITS_H

#include "costs/survey.h"

/* Adds to the survey's costs all the units that the site takes. Unless it is the host, the host's
 * times must be in the prices. */
gr_status gri_measure_units(const gri_survey *survey, size_t site, gr_error *error);

#endif
