/* Reading graph.json, which docs/graph-files.md describes. */
#ifndef GRI_FORMATS_JSON_GRAPH_H
#define GRI_FORMATS_JSON_GRAPH_H

#include "formats/graph_file.h"

/* Fills an empty internal node. The file is released as soon as it is parsed. */
gr_status gri_json_read_graph(gri_file *file, const gri_inclusion *inclusion, gr_node *node,
                              gr_error *error);

#endif
