/* What the readers of graphs share. A file names a value without saying whether a sibling or the
 * parent's input gives it, so they hold values as gri_sources. */
#ifndef GRI_FORMATS_WIRING_H
#define GRI_FORMATS_WIRING_H

#include "base/names.h"
#include "graph/graph.h"

/* A node for an op. If we lack it and the graph's registry has a function of its name, that stands
 * in for it. */
gr_node *gri_create_op_or_stand_in(gr_node *parent, const char *name, const char *op);

/* Makes the edge or the bind. */
void gri_connect(gri_source source, gr_node *node, int port);

/* The same value as a child's output: an input of `parent` goes through an Identity named so. */
gri_source gri_as_sibling(gri_source source, gr_node *parent, const char *name);

/* Adds an output to `parent` and binds it. */
void gri_connect_output(gri_source source, gr_node *parent, const char *name);

/* Appends the name in the table that `typed` may be a slip for. False if none is near. */
bool gri_suggest_name(const gri_names *names, const char *typed, gr_error *error);

/* Ends a reader's work on a node, which came to `status`. If the graph noted a mistake meanwhile,
 * that came first and is the error. Otherwise a failure gets the node's name, unless it is the
 * root. */
gr_status gri_node_outcome(const gr_node *node, gr_status status, gr_error *error);

#endif
