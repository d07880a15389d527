/* The state of an ONNX import, shared by its parts. onnx_model.c reads the model, onnx_graph.c a
 * graph, onnx_node.c a node and onnx_attributes.c its attributes. A node may lead to more graphs,
 * in onnx_branches.c and onnx_functions.c, or be brought to opset 24 by onnx_opsets.c or
 * onnx_qoperators.c. */
#ifndef GRI_FORMATS_ONNX_IMPORT_H
#define GRI_FORMATS_ONNX_IMPORT_H

#include "formats/onnx_message.h"
#include "formats/wiring.h"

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
    gri_origin origin;
    gri_arena arena;     /* lasts as long as the import */
    int64_t opset;       /* the model's, of ONNX's own domain; 0 if it does not import that */
    gri_names functions; /* the model's own */
    gr_error *error;
} gri_onnx_import;

typedef struct gri_onnx_function gri_onnx_function;
typedef struct gri_onnx_call gri_onnx_call;

/* The model's graph, a branch, or a function's body in one call. */
typedef struct gri_onnx_scope {
    gri_onnx_import *import;
    gr_node *parent;
    int64_t opset;
    const gri_onnx_call *call;     /* the innermost that it is in, or NULL */
    struct gri_onnx_scope *outer;  /* of a branch: where its If is */
    gri_names values;              /* to their gri_sources */
    gri_names *captured;           /* of a branch: outer values to their ports, in both branches */
    GRI_LIST(gri_onnx_link) links; /* connected last, since a value may be defined after its use */
} gri_onnx_scope;

/* A node on its way into the graph. */
typedef struct gri_onnx_draft {
    gri_onnx_import *import;
    gri_onnx_scope *scope;
    const GriOnnx__Node *message;
    const char *name;
    gr_node *node;
    GRI_LIST(gri_onnx_value) inputs;
    GriOnnx__Attribute **attributes; /* by the message's; NULL if absent or already dealt with */
    gri_source *outputs;             /* by the message's; zeroed where `node` itself gives it */
} gri_onnx_draft;

static inline bool gri_onnx_is_given(gri_onnx_value value)
{
    return value.name || value.source.node;
}

/* ---- Models */

/* An op of another domain is "domain.Op", which no op of ONNX's is. NULL when out of memory. */
const char *gri_onnx_op_name(gri_onnx_import *import, const char *domain, const char *op);

/* Leaves `opset` alone if the list does not have ONNX's own domain. */
gr_status gri_onnx_read_opset(GriOnnx__Opset *const *list, size_t count, int64_t *opset,
                              gr_error *error);

/* ---- Graphs. The errors of gri_onnx_add_ calls name the node or the part that is at fault. */

/* Gives a value its name, which the scope borrows. */
gr_status gri_onnx_define(gri_onnx_scope *scope, const char *name, gri_source source);

/* Arranges for a port to be fed. A lack of memory is left as the graph's mistake. */
void gri_onnx_feed(gri_onnx_scope *scope, gri_onnx_value value, gr_node *node, int port);

gr_status gri_onnx_add_graph(gri_onnx_scope *scope, const GriOnnx__Graph *graph);

/* Adds all of a scope's nodes, and connects them. */
gr_status gri_onnx_add_nodes(gri_onnx_scope *scope, GriOnnx__Node *const *nodes, size_t count);

gr_status gri_onnx_add_output(gri_onnx_scope *scope, const char *value, const char *port_name);

/* ---- Nodes */

gr_status gri_onnx_add_node(gri_onnx_scope *scope, const GriOnnx__Node *message);

/* Feeds the draft's node from its inputs, and names its outputs. */
gr_status gri_onnx_connect_leaf(gri_onnx_draft *draft);

/* The kind that an attribute states or, in the oldest files, the kind of the field that it has. */
GriOnnx__Attribute__Kind gri_onnx_attribute_kind(const GriOnnx__Attribute *attribute);

/* Takes an attribute out of the draft. NULL if it has none of that name. */
GriOnnx__Attribute *gri_onnx_take(gri_onnx_draft *draft, const char *name);

/* Gives the draft's node the attributes that are left. */
gr_status gri_onnx_set_attributes(gri_onnx_draft *draft);

/* Rewrites a draft of one of ONNX's own ops, so that it means in opset 24 what it meant. */
gr_status gri_onnx_translate(gri_onnx_draft *draft);

/* ---- ONNX Runtime's quantised ops */

typedef struct gri_qoperator gri_qoperator;

/* `op` has its domain in front. NULL if it is not one of them. */
const gri_qoperator *gri_onnx_find_qoperator(const char *op);

gr_status gri_onnx_add_qoperator(gri_onnx_draft *draft, const gri_qoperator *qoperator);

/* ---- Branches */

gr_status gri_onnx_add_if(gri_onnx_draft *draft);

/* Brings a value that a branch does not define in from the scope around it. */
gr_status gri_onnx_capture(gri_onnx_scope *branch, const char *name, gri_source *source);

/* ---- The model's functions */

gr_status gri_onnx_list_functions(gri_onnx_import *import, const GriOnnx__Model *model);

/* Gives NULL if the node calls none. */
gr_status gri_onnx_find_function(gri_onnx_import *import, const GriOnnx__Node *message,
                                 gri_onnx_function **function);

gr_status gri_onnx_add_call(gri_onnx_draft *draft, gri_onnx_function *function);

/* Whether `name` is an input of the function that the call leaves out. `call` may be NULL. */
bool gri_onnx_is_omitted(const gri_onnx_call *call, const char *name);

/* Replaces an attribute that refers to one of the call's with that one, or with NULL. */
gr_status gri_onnx_resolve_reference(gri_onnx_scope *scope, GriOnnx__Attribute **attribute);

#endif
