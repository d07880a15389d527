/* What the readers of graphs share. A file names a value without saying whether a sibling or the
 * parent's input gives it, so they hold values as gri_sources. */
#ifndef GRI_FORMATS_WIRING_H
#define GRI_FORMATS_WIRING_H

#include "base/names.h"
#include "graph/graph.h"

/* Makes the edge or the bind. */
void gri_connect(gri_source source, gr_node *node, int port);

/* Adds an output to `parent` and binds it, through an Identity if the source is an input. */
void gri_connect_output(gri_source source, gr_node *parent, const char *name);

/* Appends the name in the table that `typed` may be a slip for. */
void gri_suggest_name(const gri_names *names, const char *typed, gr_error *error);

/* Ends a reader's work on a node, which came to `status`. If the graph noted a mistake meanwhile,
 * that came first and is the error. Otherwise a failure gets the node's name, unless it is the
 * root. */
gr_status gri_node_outcome(const gr_node *node, gr_status status, gr_error *error);

#endif
