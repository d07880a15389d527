/* Running a map step. It has a few runs of its child plan, each of which takes item after item.
 * They are jobs of their own, so no thread waits for them and urgent work can come between their
 * tiles. */
#ifndef GRI_RUN_MAPS_H
#define GRI_RUN_MAPS_H

#include "run/run.h"

extern const gri_behaviour gri_map_behaviour;

gr_status gri_make_mappings(gr_run *run, gr_error *error);
void gri_free_mappings(gr_run *run);

#endif
