/* Building a graph.
 *
 * A graph is a tree of nodes. A leaf computes; an internal node holds a child graph, and the root
 * is the internal node whose ports the host sees. An edge joins two siblings, and a bind joins a
 * child's port to its parent's. Ports count from 0, inputs and outputs apart.
 *
 * Building needs no check per call: the graph remembers the first mistake, or lack of memory, and
 * gr_compile reports it. A call that fails returns NULL or -1, and every call accepts those.
 *
 * The graph owns its nodes. One thread at a time may build it; once built, any number may compile
 * it at once. */
#ifndef GRAPHRUN_GRAPH_H
#define GRAPHRUN_GRAPH_H

#include <graphrun/tensor.h>

typedef struct gr_graph gr_graph;
typedef struct gr_node gr_node;
typedef struct gr_registry gr_registry;

typedef struct gr_graph_options {
    size_t size;
    const gr_allocator *allocator; /* for the graph and its constants */
    /* The functions that files may name. The graph keeps the registry alive, for
     * gr_create_model_node. One that has the name of an op that we lack, "Op" or "domain.Op",
     * stands in for that op. */
    const gr_registry *registry;

    /* Past a limit, loading, compiling or running fails with GR_OVER_LIMIT. */
    uint64_t max_file_bytes; /* of each graph file; 4 GiB */
    /* Of the graph's constants; and again of what a plan computes from them, together with one
     * run's values. 8 GiB. */
    uint64_t max_memory_bytes;
    size_t max_nodes; /* 4,194,304 */
    int max_nesting;  /* 128, and at most 256 */
    int max_rank;     /* GR_MAX_RANK, and at most that */
} gr_graph_options;

/* An empty graph, which the caller destroys; or NULL when out of memory. */
GR_API gr_graph *gr_graph_create(void);
GR_API gr_graph *gr_graph_create_with(const gr_graph_options *options);

/* Plans and caches that were made from the graph stay valid. */
GR_API void gr_graph_destroy(gr_graph *graph);

/* The internal node that holds all the others. */
GR_API gr_node *gr_root(gr_graph *graph);

/* ---- Nodes. A node whose name is NULL takes the name of its first output, or else its op's. */

/* A leaf that computes an ONNX op, with the ports, attributes and meaning of opset 24. */
GR_API gr_node *gr_create_node(gr_node *parent, const char *name, const char *op);

/* A leaf whose one output is a copy of `value`. */
GR_API gr_node *gr_create_constant_node(gr_node *parent, const char *name, const gr_tensor *value);

/* A node that holds a child graph. Declare its ports before connecting them. */
GR_API gr_node *gr_create_internal_node(gr_node *parent, const char *name);

/* Has an internal node, such as a model, run its child graph once for each slice of its inputs
 * along their first axis, and stack the results along a new first axis. Returns the node. An input
 * that is declared with the rank of what arrives gets slices that keep that axis, with extent 1.
 * Results whose first extent is 1 are then joined along it, as in a batch. The child graph can have
 * no state and no delay edges. */
GR_API gr_node *gr_make_map(gr_node *internal_node);

/* An input of a map node that every item sees whole. */
GR_API void gr_set_whole(gr_node *map, int input);

/* A node that runs one of two child graphs, which gr_branch gives as internal nodes. Its input 0 is
 * the condition, one bool. Its input i + 1 feeds input i of each branch that has one, and its
 * outputs are those of the branch that is taken, so nothing is bound. A branch can have no state
 * and no delay edges. */
GR_API gr_node *gr_create_if_node(gr_node *parent, const char *name);
GR_API gr_node *gr_branch(gr_node *if_node, bool condition);

/* Names a leaf's output, so that gr_compile_options.keep can ask for it. */
GR_API void gr_name_output(gr_node *leaf, int port, const char *name);

/* Where the node should run: back ends in order of preference, such as "arm,cpu". Children inherit
 * a hint unless they have their own. */
GR_API void gr_set_hint(gr_node *node, const char *hint);

/* ---- Instances, of a C function or of an internal node with only C functions under it. */

/* The extents along x, and optionally y and z, in place of any that the node or its function had.
 * An extent of 0 skips the node, and zeroes the outputs that are not in-out. */
GR_API void gr_set_instances(gr_node *node, const int64_t *extents, int count);

/* Takes one extent from an input of the node, in each run: from that axis of the input's shape, or
 * with GR_VALUE from its one element, an integer. The other extents stay as they are. */
enum {
    GR_VALUE = -1
};
GR_API void gr_set_extent_from(gr_node *node, int axis, int input, int input_axis);

/* ---- An op's or a function's attributes. Setting one again replaces it. Integers will do for
 * floats. */

GR_API void gr_set_int(gr_node *node, const char *name, int64_t value);
GR_API void gr_set_ints(gr_node *node, const char *name, const int64_t *values, int count);
GR_API void gr_set_float(gr_node *node, const char *name, float value);
GR_API void gr_set_floats(gr_node *node, const char *name, const float *values, int count);
GR_API void gr_set_string(gr_node *node, const char *name, const char *value);
GR_API void gr_set_strings(gr_node *node, const char *name, const char *const *values, int count);
GR_API void gr_set_tensor(gr_node *node, const char *name, const gr_tensor *value);

/* ---- The ports of an internal node. */

/* Adds an input and returns its number. What arrives there is checked against `type` and `shape`;
 * GR_NO_TYPE, and GR_ANY as an extent or as the rank, leave that part open. */
GR_API int gr_add_input(gr_node *node, const char *name, gr_type type, const int64_t *shape,
                        int rank);

/* Names an open extent of an input. Extents of one node that share a name must be equal. */
GR_API void gr_name_extent(gr_node *node, int input, int axis, const char *symbol);

/* Gives an input the value that it has when nothing else feeds it. */
GR_API void gr_set_default(gr_node *node, int input, const gr_tensor *value);

/* Adds an output and returns its number. */
GR_API int gr_add_output(gr_node *node, const char *name);

/* ---- Connections. An input has one source; an output may feed any number of inputs. */

enum {
    GR_ALL_TO_ALL = 0, /* the destination starts when all of the source has finished */
    GR_ONE_TO_ONE = 1, /* instance i waits only for instance i of a source with the same extents */
};

/* As both ports of an edge between two C functions: it carries nothing, and only orders them. It is
 * not -1, which a misspelt name gives. */
enum {
    GR_NO_PORT = -2
};

GR_API void gr_create_edge(gr_node *from, gr_node *to, unsigned flags, int from_port, int to_port);

/* An edge that brings the source's value from the frame before, and `initial` in the first. It may
 * close a loop. A frame that is stopped may leave the earlier value in place. */
GR_API void gr_create_delay(gr_node *from, gr_node *to, const gr_tensor *initial, int from_port,
                            int to_port);

GR_API void gr_bind_input(gr_node *child, int parent_port, int child_port);
GR_API void gr_bind_output(gr_node *child, int child_port, int parent_port);

/* ---- Reading the ports of an internal node or a C function's. Other nodes declare none: their
 * ports go by number. Any threads may read, while none builds the graph. */

typedef struct gr_port {
    size_t size;
    const char *name; /* lives as long as the graph or plan that was asked */
    gr_tensor tensor; /* the type and shape; for an input with a default, its data too */

    /* Of a plan's quantised port: the element q stands for (q - zero_point) * scale. Both are 0 if
     * the port has no single such grid, and in the ports of a graph. */
    float scale;
    int32_t zero_point;
} gr_port;

/* The name of an open extent of an internal node's input, owned by the graph; or NULL. */
GR_API const char *gr_node_extent_name(const gr_node *internal_node, int input, int axis);

GR_API int gr_node_input_count(const gr_node *node);
GR_API int gr_node_output_count(const gr_node *node);

/* Fills `port`, whose size the caller has set, with the port as it was declared; an input with a
 * default has the default's shape. Returns false when there is no such port, or the size is wrong.
 */
GR_API bool gr_node_input(const gr_node *node, int index, gr_port *port);
GR_API bool gr_node_output(const gr_node *node, int index, gr_port *port);

/* The number of the port with that name, or -1. To connect port -1 is a mistake. */
GR_API int gr_node_find_input(const gr_node *node, const char *name);
GR_API int gr_node_find_output(const gr_node *node, const char *name);

#endif
