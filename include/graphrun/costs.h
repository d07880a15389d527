/* What has been measured of steps and copies on each device. The hint `auto` places nodes by it:
 * compiling measures what is missing and adds it here, so costs that are saved and loaded give the
 * same placement with nothing measured. Any threads may use one at once. */
#ifndef GRAPHRUN_COSTS_H
#define GRAPHRUN_COSTS_H

#include <graphrun/common.h>

typedef struct gr_costs gr_costs;

/* It starts empty. */
GR_API gr_status gr_costs_create(gr_costs **costs, gr_error *error);

/* Reads a file that this release or an earlier one has saved. */
GR_API gr_status gr_costs_load(const char *path, gr_costs **costs, gr_error *error);

/* Writes JSON. An existing file is replaced whole or not at all. */
GR_API gr_status gr_costs_save(const gr_costs *costs, const char *path, gr_error *error);

/* How many measurements it holds. None is ever changed or dropped, so there is something new to
 * save exactly when this has grown. */
GR_API size_t gr_costs_count(const gr_costs *costs);

/* Plans do not need it, but it must outlive a cache that compiles with it. */
GR_API void gr_costs_destroy(gr_costs *costs);

#endif
