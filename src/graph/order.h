/* The order in which an internal node's children can run. */
#ifndef GRI_GRAPH_ORDER_H
#define GRI_GRAPH_ORDER_H

#include "graph/graph.h"

/* All that leads to a node: the sources of its ports, and then the edges that carry nothing. */
static inline size_t gri_edge_count(const gr_node *node)
{
    return node->sources.count + node->after.count;
}

static inline gri_source gri_edge_at(const gr_node *node, size_t index)
{
    size_t ports = node->sources.count;
    return index < ports ? node->sources.items[index] : node->after.items[index - ports];
}

/* Lists the children with each after its sources, and otherwise as they were declared. A cycle is
 * an error that lists its nodes and ports. Delay edges do not count. */
gr_status gri_order_children(const gr_node *parent, gri_arena *arena, const gr_node ***order,
                             gr_error *error);

#endif
