/* A graph as it was described: a tree of nodes, all held by the graph's arena. */
#ifndef GRI_GRAPH_GRAPH_H
#define GRI_GRAPH_GRAPH_H

#include <graphrun/graph.h>

#include "base/limits.h"
#include "graph/function.h"

enum {
    GRI_MAX_PORTS = 1 << 20, /* on each side of a node */
};

typedef enum gri_node_kind {
    GRI_OP_NODE,
    GRI_FUNCTION_NODE,
    GRI_CONSTANT_NODE,
    GRI_INTERNAL_NODE,
    GRI_IF_NODE, /* its children are its branches, by the condition. Its ports are like an op's */
} gri_node_kind;

typedef enum gri_side {
    GRI_INPUT_SIDE,
    GRI_OUTPUT_SIDE,
} gri_side;

/* What feeds a port: a sibling's output (an edge), the parent's input (a bind), or nothing. */
typedef struct gri_source {
    const gr_node *node;
    int port;
    unsigned flags;
    const gri_constant *initial; /* makes it a delay edge */
} gri_source;

enum {
    GRI_AXES = 3 /* of instances */
};

/* A fixed count, unless `input` is the number of the port that brings it. */
typedef struct gri_extent {
    int64_t count;
    int input;
    int input_axis; /* or GR_VALUE */
} gri_extent;

typedef struct gri_instances {
    gri_extent axes[GRI_AXES];
} gri_instances;

typedef struct gri_declared_input {
    const char *name;
    gr_tensor tensor;                 /* may be open; has no data */
    const char *symbols[GR_MAX_RANK]; /* names of open extents, or NULL */
    const gri_constant *fallback;     /* the default, or NULL */
    bool is_whole;                    /* a map does not slice it */
} gri_declared_input;

typedef struct gri_declared_output {
    const char *name;  /* may be NULL on a leaf */
    gri_source source; /* on an internal node, the child's output that is bound to it */
} gri_declared_output;

struct gr_node {
    gr_graph *graph;
    gr_node *parent;
    gri_node_kind kind;
    bool is_map;
    int depth;
    size_t index; /* among its siblings */
    const char *name;
    const char *hint;

    GRI_LIST(gri_source) sources;          /* by input port, as far as any is connected */
    GRI_LIST(gri_declared_output) outputs; /* on an op, as far as any is connected or named */

    GRI_LIST(gri_source) after; /* edges that carry nothing */
    gri_instances *instances;   /* NULL if it is not replicated */

    const char *op; /* or the function's name */
    const gri_function *function;
    void *user;
    gri_attributes attributes;
    const gri_constant *constant;
    GRI_LIST(gri_declared_input) inputs; /* of an internal node */
    GRI_LIST(gr_node *) children;        /* in declared order */
};

struct gr_graph {
    gri_arena arena;
    gr_node root;
    gr_error mistake; /* the first one */
    atomic_size_t references;
    gri_limits limits;
    gri_budget budget; /* for its constants */
    size_t node_count;
    gri_names functions;
    gr_registry *registry; /* held, for the files that are loaded into it; or NULL */
};

/* The node's own name, its first output's, or its op's. Never NULL. */
const char *gri_node_name(const gr_node *node);

/* Whether it has as many ports as are connected, and not as many as it declares. */
static inline bool gri_has_open_ports(const gr_node *node)
{
    return node->kind == GRI_OP_NODE || node->kind == GRI_IF_NODE;
}

/* How many inputs a function or an internal node declares. */
size_t gri_node_input_count(const gr_node *node);

/* Puts "node 'outer/inner' (Conv): " before a message; for the root, "the graph: ". */
void gri_node_prefix_error(const gr_node *node, gr_error *error);

/* The same, unless the message starts with the path of that node or of one under it, as those from
 * the child graph of a map or an If do. */
void gri_node_prefix_once(const gr_node *node, gr_error *error);

/* The graph's first mistake, if it has one. */
gr_status gri_graph_status(const gr_graph *graph, gr_error *error);

/* As gr_create_constant_node and gr_set_default, but sharing the blob in place of a copy. */
gr_node *gri_create_shared_constant(gr_node *parent, const char *name, const gri_constant *value);
void gri_set_shared_default(gr_node *node, int input, const gri_constant *value);

/* ---- For the calls that build. */

/* False for NULL, and once the graph has a mistake: building then stops. */
static inline bool gri_node_usable(const gr_node *node)
{
    return node && node->graph->mistake.status == GR_OK;
}

/* Remembers a mistake made at `node`, unless there was an earlier one. Returns NULL. */
void *gri_mistake(const gr_node *node, gr_status status, const char *format, ...) GRI_PRINTF(3);

/* Whether `port` is one of the node's `count` ports on that side. If not, that is a mistake. */
bool gri_has_port(const gr_node *node, gri_side side, int port, size_t count);

/* Returns `got`, and remembers a lack of memory if it is false. */
static inline bool gri_got_memory(const gr_node *node, bool got)
{
    if (!got)
        gri_mistake(node, GR_NO_MEMORY, "out of memory");
    return got;
}

/* Copies into the graph. They give NULL after a mistake; so does a NULL string. */
const char *gri_node_string(const gr_node *node, const char *text);
const gri_constant *gri_node_copy_tensor(const gr_node *node, const gr_tensor *tensor);
const gri_constant *gri_node_share_constant(const gr_node *node, const gri_constant *constant);

#endif
