/* A graph's outline, with what each unit and copy costs on each site: looked up, or else measured.
 */
#ifndef GRI_COSTS_SURVEY_H
#define GRI_COSTS_SURVEY_H

#include "costs/search.h"
#include "run/runtime.h"
#include "stores/costs.h"

/* It points into itself, so it must stay where it was made. */
typedef struct gri_survey {
    gri_arena *arena;
    gr_runtime *runtime;
    const gr_graph *graph;
    gr_compile_options options; /* for rehearsals */
    gr_costs *costs;
    gr_error *error;

    gri_rehearsal outlining; /* has the sites, and the outline */
    gri_device_identity identities[GRI_MAX_SITES];
    uint64_t digest; /* of the outline and the identities */
    gri_prices prices;
    const char *failures[GRI_MAX_SITES]; /* why a site is left out. If the host is, so are all */
} gri_survey;

/* Finds the sites and the outline. All that it makes is in `arena`. */
gr_status gri_make_survey(gr_runtime *runtime, const gr_graph *graph,
                          const gr_compile_options *options, gri_arena *arena, gri_survey *survey,
                          gr_error *error);

/* Fills in the prices. A site that fails is no failure of this call. */
gr_status gri_price_survey(gri_survey *survey);

/* FNV-1a, continued from `digest`. */
uint64_t gri_digest(uint64_t digest, const void *bytes, size_t count);

/* ---- links.c */

/* Sets the site's links in the prices. */
gr_status gri_find_links(gri_survey *survey, size_t site, gr_error *error);

#endif
