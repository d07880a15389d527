/* Finding the inner values that the caller asked to keep, as flattening passes each node. */
#ifndef GRI_GRAPH_KEEP_H
#define GRI_GRAPH_KEEP_H

#include "base/names.h"
#include "graph/flat.h"

typedef struct gri_keep {
    gri_arena *arena;
    gr_error *error;
    struct gri_request *requests;
    size_t count;
    gri_names by_name;
    GRI_LIST(const char *) seen; /* to suggest from */
} gri_keep;

gr_status gri_keep_start(gri_keep *keep, const gri_flatten_options *options);

/* Offers an output of `node`, whose ancestors' names make `prefix`. */
gr_status gri_keep_offer(gri_keep *keep, const char *prefix, const gr_node *node, size_t port,
                         gri_value *value);

/* Adds what was found to the outputs. A name that fits no value, or two, is an error. */
gr_status gri_keep_finish(const gri_keep *keep, gri_flat *flat);

#endif
