/* What the parts of the graph.json reader share. The caller of each puts the name of the node
 * before its errors, and looks for a mistake that the graph noted meanwhile. */
#ifndef GRI_FORMATS_JSON_READER_H
#define GRI_FORMATS_JSON_READER_H

#include "formats/graph_file.h"
#include "formats/json.h"

typedef struct gri_json_reader {
    gri_origin origin;
    const gri_inclusion *inclusion;
    gri_arena arena; /* lasts as long as the reading */
    gr_error *error;
} gri_json_reader;

/* One graph of the file: the top one, or a child. */
typedef struct gri_json_scope {
    gri_json_reader *reader;
    gr_node *parent;
    gri_names items; /* its inputs, constants and nodes */
    gri_names output_names;
} gri_json_scope;

/* Names an input, a constant or a node, which by now has all its outputs. */
gr_status gri_json_define(gri_json_scope *scope, const char *name, gri_source source);

/* Finds "name" or "name:port". Either part may hold colons of its own, though not both. */
gr_status gri_json_resolve(gri_json_scope *scope, const char *reference, gri_source *source);

/* These read keys of a node's object: "attributes"; "instances"; and "inputs" and "after". */
gr_status gri_json_read_attributes(gri_json_reader *reader, const cJSON *object, gr_node *node);
gr_status gri_json_read_instances(const cJSON *object, gr_node *node, gr_error *error);
gr_status gri_json_read_edges(gri_json_scope *scope, const cJSON *object, gr_node *node);

#endif
