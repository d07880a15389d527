/* The store behind gr_costs: for each device, a table from what was done to how long it took. */
#ifndef GRI_STORES_COSTS_H
#define GRI_STORES_COSTS_H

#include <graphrun/costs.h>

#include "base/names.h"

#include <stdatomic.h>
#include <uv.h>

typedef struct gri_cost {
    const char *work;
    double nanoseconds;  /* a whole number, so that a file holds it exactly */
    const char *failure; /* or why it could not be measured. That may pass, so it is not saved */
} gri_cost;

typedef struct gri_device_identity {
    const char *name;
    const char *description;
} gri_device_identity;

typedef struct gri_cost_table {
    gri_device_identity device;
    GRI_LIST(const gri_cost *) costs; /* in the order in which they came */
    gri_names by_work;
} gri_cost_table;

struct gr_costs {
    uv_mutex_t lock;
    gri_arena arena;
    GRI_LIST(gri_cost_table) tables;
    atomic_size_t count;
};

gr_status gri_costs_create(const gr_allocator *allocator, gr_costs **costs, gr_error *error);

/* NULL if there is none. What these two give lasts as long as the store, and never changes. */
const gri_cost *gri_costs_find(gr_costs *costs, gri_device_identity device, const char *work);

/* Adds a copy, unless there is a cost for that work already, and gives the one that stays. So
 * threads that measure at once go on with the same figures. NULL when out of memory. */
const gri_cost *gri_costs_add(gr_costs *costs, gri_device_identity device, gri_cost cost);

#endif
