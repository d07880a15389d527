/* A graph as HPVM counts it: the ops that it has a name for, in declared order, with
 *
 *     conv + add [+ activation] [+ pool]      mul + add [+ activation]
 *
 * each merged into one node. Stored configurations depend on this, so it must never change. */
#ifndef GRI_GRAPH_NUMBERING_H
#define GRI_GRAPH_NUMBERING_H

#include "graph/graph.h"
#include "stores/configurations.h"

typedef struct gri_numbered_op {
    gri_hpvm_op op;
    const gr_node *node;
    bool is_own_bias; /* it is the `add` inside a Conv or a Gemm */
} gri_numbered_op;

typedef struct gri_merged_node {
    size_t first_op; /* an index of `ops` */
    int op_count;
} gri_merged_node;

/* A file's ids are indices of either list, plus one. */
typedef struct gri_numbering {
    GRI_LIST(gri_numbered_op) ops;
    GRI_LIST(gri_merged_node) nodes;
} gri_numbering;

gr_status gri_number_graph(const gr_graph *graph, gri_arena *arena, gri_numbering *numbering,
                           gr_error *error);

/* Of the numbered ops, and of the float constants and defaults. Names and hints do not count. */
uint64_t gri_hash_model(const gr_graph *graph, const gri_numbering *numbering);

/* Appends a configuration with a line for every node, all exact and on the cpu, with HPVM's front
 * ends' ids. */
gr_status gri_add_exact_configuration(const gri_numbering *numbering, const char *name,
                                      gr_configurations *configurations, gr_error *error);

#endif
