/* The limits that a graph was given, and an account against the one on memory. */
#ifndef GRI_BASE_LIMITS_H
#define GRI_BASE_LIMITS_H

#include <graphrun/graph.h>

#include <stdatomic.h>

typedef struct gri_limits {
    uint64_t file_bytes;
    uint64_t memory_bytes;
    size_t nodes;
    int nesting;
    int rank;
} gri_limits;

/* With the defaults for what the options leave at 0. The limits are set even on failure. */
gr_status gri_limits_from(const gr_graph_options *options, gri_limits *limits, gr_error *error);

/* Any thread may spend from it. */
typedef struct gri_budget {
    uint64_t limit;
    _Atomic uint64_t spent;
} gri_budget;

/* Ask before allocating. `what` completes "so many bytes for ...". */
gr_status gri_spend(gri_budget *budget, size_t bytes, const char *what, gr_error *error);
void gri_refund(gri_budget *budget, size_t bytes);

/* Whether gri_spend would succeed. */
gr_status gri_afford(const gri_budget *budget, size_t bytes, const char *what, gr_error *error);

#endif
