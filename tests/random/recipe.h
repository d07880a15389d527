/* A recipe describes a random graph in the test's own terms. generate.c makes one from a seed,
 * build.c turns it into a gr_graph, and interpret.c works out what that should compute.
 *
 * Every node but an op or a constant has one port ahead of its wires, for a pointer to the frame.
 */
#ifndef TESTS_RANDOM_RECIPE_H
#define TESTS_RANDOM_RECIPE_H

#include <graphrun/graphrun.h>

enum {
    MAX_NODES = 48,
    MAX_DEPTH = 4,
    MAX_CHILDREN = 12,
    MAX_WIRES = 8,
    MAX_OUTPUTS = 4,
    MAX_VALUES = MAX_NODES * (MAX_WIRES + MAX_OUTPUTS),
    MAX_INSTANCES = 256, /* of a function, times the items of the maps around it */
    MAX_PHASES = 3,
    MAX_COUNT = 4,  /* the largest extent that a run decides */
    MAX_CELLS = 48, /* in an input of the graph, a constant, or a function's output */
    ROOT_INPUTS = 4,
    AXES = 3,
};

typedef struct node node;

/* A value is an array of whole numbers in float32, or a count: one int32 that sets extents. */
typedef struct value {
    int id;
    const node *producer; /* a child of the scope; NULL for one of the scope's inputs */
    int port;
    bool is_count;
    int rank;
    int64_t shape[GR_MAX_RANK];
    /* If not 0, a run decides shape[0], up to the one above, and equal tags get equal extents. */
    int dynamic_tag;
    int shared_levels; /* of an input of the scope: those of the wire that brings it */

    struct value *original; /* the value that binds have made this another name for, or itself */
    bool is_read;
    bool is_taken; /* by a reader that must be the only one */
} value;

typedef struct wire {
    const value *value;
    bool is_one_to_one;
    /* Within this many of its outermost levels of instances, a reader can count only on what its
     * own counterpart has written. */
    int shared_levels;
    bool is_delayed;
    bool is_in_out;
    bool is_sliced;
    bool sizes_output;
} wire;

typedef struct extent {
    int64_t fixed;
    const value *source; /* or NULL: a count, or an array whose first extent it is */
    int wire;
} extent;

/* An edge without ports. */
typedef struct ordering {
    const node *source;
    bool is_one_to_one;
    int shared_levels;
} ordering;

typedef enum node_kind {
    FUNCTION,
    INTERNAL,
    MAP,
    CONSTANT,
    ADD,
    SUBTRACT,
    MAXIMUM,
    RELU,
    NEGATE,
    IDENTITY,
} node_kind;

struct node {
    int id;
    node_kind kind;
    const node *parent;
    wire wires[MAX_WIRES];
    int wire_count;
    value *outputs[MAX_OUTPUTS]; /* a function's are a new value, and then perhaps an in-out one */
    int output_count;

    bool is_replicated;
    int axis_count;
    extent extents[AXES];
    int levels; /* replicated nodes among itself and its ancestors */

    /* Of a function. */
    ordering after;
    int phases;
    bool shares_memory;
    bool uses_scratch;
    bool has_state;
    bool sizes_itself; /* it sets its output's shape as it runs */
    int64_t grain;

    /* Of an internal node or a map. Sources come before their readers. */
    value *inputs[MAX_WIRES];
    const node *children[MAX_CHILDREN];
    int child_count;
    const value *results[MAX_OUTPUTS];
};

typedef struct recipe {
    node nodes[MAX_NODES]; /* the root is the first */
    int node_count;
    value values[MAX_VALUES];
    int value_count;
} recipe;

/* The caller frees it. */
recipe *generate_recipe(uint64_t seed);

/* The graph borrows the recipe. Nodes are named "n" and their id. */
gr_graph *build_graph(const recipe *from);

static inline size_t cells_from_axis(const value *of, int axis)
{
    size_t count = 1;
    for (; axis < of->rank; axis++)
        count *= (size_t)of->shape[axis];
    return count;
}

#endif
