/* Graph files, whatever their format. */
#ifndef GRI_FORMATS_GRAPH_FILE_H
#define GRI_FORMATS_GRAPH_FILE_H

#include "formats/file.h"
#include "graph/graph.h"

/* A file that is being read, and the files that led to it. */
typedef struct gri_inclusion {
    gri_file_identity identity;
    const struct gri_inclusion *includer;
} gri_inclusion;

/* Gives an empty internal node the file's ports and children. A mistake that the graph remembers is
 * returned as an error like any other. `includer` may be NULL. */
gr_status gri_read_graph_file(const char *path, const gri_inclusion *includer, gr_node *node,
                              gr_error *error);

#endif
