/* The order in which an internal node's children can run. */
#ifndef GRI_GRAPH_ORDER_H
#define GRI_GRAPH_ORDER_H

#include "graph/graph.h"

/* Lists the children with each after its sources, and otherwise as they were declared. A cycle is
 * an error that lists its nodes and ports. */
gr_status gri_order_children(const gr_node *parent, gri_arena *arena, const gr_node ***order,
                             gr_error *error);

#endif
