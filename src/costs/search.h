/* Choosing a site for each unit, from what units and copies cost. */
#ifndef GRI_COSTS_SEARCH_H
#define GRI_COSTS_SEARCH_H

#include "plan/outline.h"

/* In nanoseconds. A tensor goes from one site to another by way of the host, whose links are 0. */
typedef struct gri_prices {
    const gri_outline *outline;
    size_t site_count;
    double (
        *times)[GRI_MAX_SITES]; /* by unit; INFINITY where it cannot run, but never everywhere */
    gr_link up[GRI_MAX_SITES];
    gr_link down[GRI_MAX_SITES];
} gri_prices;

/* The time of all units one after another, on `sites`, and of the copies that this needs: a tensor
 * goes to each site at most once. `whereabouts` is working memory, a byte for each parcel. */
double gri_price_of(const gri_prices *prices, const uint8_t *sites, uint8_t *whereabouts);

/* Fills `sites`, by unit, with the cheapest placement that it finds, in time linear in the size of
 * the outline. That is the cheapest there is unless many tensors are live at once. */
gr_status gri_search_placement(const gri_prices *prices, const gr_allocator *allocator,
                               uint8_t *sites, gr_error *error);

#endif
