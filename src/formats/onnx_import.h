/* The state of an ONNX import, shared by its parts: onnx_graph.c reads the model, onnx_node.c each
 * node, and onnx_opsets.c brings a node to opset 24. */
#ifndef GRI_FORMATS_ONNX_IMPORT_H
#define GRI_FORMATS_ONNX_IMPORT_H

#include "formats/onnx_message.h"
#include "formats/wiring.h"

/* Opsets 25 to this one keep the meaning of what was valid in 24. Compiling refuses what they add.
 */
enum {
    GRI_NEWEST_OPSET = 29
};

/* One of the model's values by name, or else a source of our own making. Zeroed, it is nothing. */
typedef struct gri_onnx_value {
    const char *name;
    gri_source source;
} gri_onnx_value;

typedef struct gri_onnx_link {
    gri_onnx_value value;
    gr_node *node;
    int port;
} gri_onnx_link;

typedef struct gri_onnx_import {
    const char *path;
    gr_node *parent;
    gri_arena arena;               /* lasts as long as the import */
    int64_t opset;                 /* of ONNX's own domain; 0 if the model does not import it */
    gri_names values;              /* to their gri_sources */
    gri_names functions;           /* the model's own, by gri_onnx_op_name */
    GRI_LIST(gri_onnx_link) links; /* connected last, since a value may be defined after its use */
    gr_error *error;
} gri_onnx_import;

/* A node on its way into the graph. */
typedef struct gri_onnx_draft {
    gri_onnx_import *import;
    const GriOnnx__Node *message;
    gr_node *node;
    GRI_LIST(gri_onnx_value) inputs;
    GriOnnx__Attribute **attributes; /* the message's, with NULL for those already dealt with */
    gr_node *last;                   /* gives the outputs: `node`, or one that was put after it */
} gri_onnx_draft;

bool gri_onnx_is_own_domain(const char *domain);

/* An op of another domain is "domain.Op", which no op of ONNX's is. NULL when out of memory. */
const char *gri_onnx_op_name(gri_onnx_import *import, const char *domain, const char *op);

/* Gives a value its name, which the import borrows. */
gr_status gri_onnx_define(gri_onnx_import *import, const char *name, gri_source source);

/* Arranges for a port to be fed. A lack of memory is left as the graph's mistake. */
void gri_onnx_feed(gri_onnx_import *import, gri_onnx_value value, gr_node *node, int port);

/* The kind that an attribute states or, in the oldest files, the kind of the field that it has. */
GriOnnx__Attribute__Kind gri_onnx_attribute_kind(const GriOnnx__Attribute *attribute);

gr_status gri_onnx_add_node(gri_onnx_import *import, const GriOnnx__Node *message);

/* Rewrites a draft of one of ONNX's own ops, so that it means in opset 24 what it meant. */
gr_status gri_onnx_translate(gri_onnx_draft *draft);

#endif
