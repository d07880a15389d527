/* A registry, as the readers of graph files see it. */
#ifndef GRI_GRAPH_REGISTRY_H
#define GRI_GRAPH_REGISTRY_H

#include <graphrun/policy.h>
#include <graphrun/registry.h>

#include "graph/function.h"

typedef gr_status (*gri_plugin_entry)(gr_registry *registry, gr_error *error);

struct gr_registry {
    atomic_size_t references; /* the caller's, and those of graphs */
    gri_arena arena;
    gri_names functions; /* to gri_functions */
    GRI_LIST(const gr_policy *) policies;
    GRI_LIST(const gr_backend *) backends;
    GRI_LIST(gri_plugin_entry) plugins; /* those that have been called, and did not fail */
};

/* Another hold on the registry, which may be NULL, for gr_registry_destroy to give up. */
gr_registry *gri_registry_retain(const gr_registry *registry);

#endif
