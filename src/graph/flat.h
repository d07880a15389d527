/* The flat graph: leaves joined by values, with the nesting gone. The passes of a compilation fill
 * it in and rewrite it. It points into the gr_graph, and lasts only as long as the compilation. */
#ifndef GRI_GRAPH_FLAT_H
#define GRI_GRAPH_FLAT_H

#include "base/cores.h"
#include "base/knob.h"
#include "graph/graph.h"

typedef struct gri_leaf gri_leaf;

/* A declared input of an internal node, which the value that arrives there must fit. */
typedef struct gri_expectation {
    const gr_node *node;
    const gri_declared_input *input;
    struct gri_expectation *next;
} gri_expectation;

/* Every back end understands this layout. The others are each a back end's own. */
enum {
    GRI_ROW_MAJOR = 0
};

/* Why a value's elements should be computed before shapes are inferred, if they can be. */
typedef enum gri_need {
    GRI_NOT_NEEDED,
    GRI_HELPS_SHAPES,   /* a shape may follow from them */
    GRI_DECIDES_SHAPES, /* one does, so a plan may be made for just these values of an input */
} gri_need;

/* The scale and zero point of quantised elements. The scale is 0 if nothing states one, and NaN if
 * there is no single one. */
typedef struct gri_port_grid {
    float scale;
    int32_t zero_point;
} gri_port_grid;

typedef struct gri_value {
    gr_tensor tensor;   /* its shape is the logical one in any layout; a constant has data */
    gri_blob *blob;     /* holds that data */
    bool owns_blob;     /* it was folded, and no other value shares the result */
    gri_leaf *producer; /* NULL for an input of the graph, and for a constant */
    gri_leaf *reader;   /* the last one */
    size_t readers;     /* input ports that it feeds */
    bool is_output;     /* the host reads it */
    gri_need need;
    bool is_dynamic; /* only a run can tell its shape, so `tensor` may be open */
    gri_expectation *expectations;
    gri_port_grid grid;        /* set only on the way to those of the ports */
    struct gri_value *widened; /* of a float16 value: the same in float32, perhaps less rounded */
    struct gri_integer_facts *integer; /* what the integers pass knows of it, or NULL */
    uint32_t parcel;                   /* in the outline of a rehearsal */

    /* Set while lowering. */
    int layout;
    struct gri_value *twin; /* the same elements in another layout, once a step has made them */
    struct gri_value *next_copy; /* the same elements in another memory, likewise */
    struct gri_pieces *pieces; /* where its channels lie, if it is stored only as parts of others */
    struct gri_buffer *buffer; /* where it is stored; views share one */
    struct gri_preparation *preparations; /* the steps that have prepared it as an operand */
    struct gri_operand *operand;
} gri_value;

/* A replicated node, as the leaves at or under it see it. */
typedef struct gri_level {
    const gr_node *node;
    struct gri_level *outer;
    int count;                    /* of levels, out from this one */
    gri_value *extents;           /* three int64, made by an extents leaf */
    const int64_t *fixed_extents; /* the same, if they are known while compiling; or NULL */
    bool is_paired;               /* an edge of the node is one-to-one */
    struct gri_planned_level *planned;
} gri_level;

/* A leaf waits for `source`. They have their outermost `shared_levels` in common, or paired one to
 * one: within those, an instance waits only for its counterpart. */
typedef struct gri_wait {
    const gri_leaf *source;
    int shared_levels;
} gri_wait;

typedef enum gri_leaf_kind {
    GRI_OP_LEAF,
    GRI_DYNAMIC_LEAF, /* an op whose shapes turn out to depend on data */
    GRI_FUNCTION_LEAF,
    GRI_IF_LEAF,
    GRI_MAP_LEAF,
    /* Works out the extents of its node. Its inputs are those that bring an extent, by axis, and
     * then by edge the extents of the nodes that feed it one to one. */
    GRI_EXTENTS_LEAF,
    GRI_RECALL_LEAF, /* the end of a delay edge, which gives the value of the frame before */
    GRI_RETAIN_LEAF, /* its start, which keeps the value of this frame; it waits for the recall */
} gri_leaf_kind;

struct gri_leaf {
    gri_leaf_kind kind;
    const gr_node *node;
    const char *name;   /* with its ancestors': "outer/inner" */
    const char *hint;   /* its own or the nearest ancestor's, or NULL */
    gri_value **inputs; /* NULL where nothing is connected */
    size_t input_count;
    gri_value **outputs;
    size_t output_count;

    gri_level *level;   /* of a function: its own or its nearest replicated ancestor's, or NULL */
    int *shared_levels; /* of a function under a level: as in gri_wait, for each input */
    gri_wait *waits;    /* beyond what its inputs imply */
    size_t wait_count;
    const gri_constant *initial; /* of a delay edge */

    size_t position; /* in the flat graph's list */

    /* Set when it is checked and its shapes are inferred. */
    const struct gri_op *op;
    void *parameters; /* what the op's shape rule worked out */
    size_t scratch_bytes;
    double flops;
    bool writes_callers_memory; /* it is a C function with an in-out port that may */
    bool may_leave_host;        /* it is a C function that a device could stand in for */

    /* Set by the passes that rewrite. */
    bool replaces_a_copy;                   /* it has been made a view, which its node is not */
    bool is_rewritten;                      /* its node's attributes do not describe it */
    const gri_approximation *approximation; /* NULL if it is exact */

    /* Set when it is placed. */
    const struct gri_backend *backend;
    gri_cores cores;    /* if that is on the host */
    const char *reason; /* for that back end, in the plan's arena */

    /* Set by fusing and lowering. */
    struct gri_epilogue *epilogue; /* what was fused into it, or NULL */
    gri_leaf *fused;               /* the next of the leaves that it has absorbed */
    gri_leaf *chained; /* the maker of its first input, if that is lowered with it and not listed */
    struct gri_emitted *step; /* of a leaf that is no op */

    /* Set for the hint `auto`. */
    size_t automatic_rank; /* from 1, among the leaves whose hints lead to it; or 0 */
    bool is_rehearsed;
    uint32_t unit; /* in the outline of a rehearsal */
};

typedef struct gri_flat_port {
    const char *name;
    gri_value *value;
    gri_port_grid grid;   /* of an output */
    gri_value *on_device; /* of an output that a device makes: the value there */
} gri_flat_port;

typedef struct gri_flat {
    GRI_LIST(gri_leaf *) leaves; /* sources before readers, and otherwise in declared order */
    GRI_LIST(gri_flat_port) inputs;
    GRI_LIST(gri_flat_port) outputs;
    GRI_LIST(gri_value *) given; /* the values that no leaf makes: inputs and constants */
} gri_flat;

typedef struct gri_flatten_options {
    const char *root_hint;
    const char *prefix;      /* of every name */
    const char *const *keep; /* names of values to add to the outputs */
    size_t keep_count;
} gri_flatten_options;

/* Checks the structure under `node`, the graph's root, a map node or a branch, and flattens it into
 * `arena`. A map or If node below it becomes one leaf. */
gr_status gri_flatten(const gr_node *node, const gri_flatten_options *options, gri_arena *arena,
                      gri_flat *flat, gr_error *error);

/* Removes the leaves that a pass has set to NULL, and renumbers the others' positions. */
void gri_close_gaps(gri_flat *flat);

/* Empties the list for a pass that lists the leaves anew. The old array lasts as the arena does. */
static inline void gri_restart_leaves(gri_flat *flat)
{
    flat->leaves.items = NULL;
    flat->leaves.count = flat->leaves.capacity = 0;
}

/* False for the leaves that only serve a node: its extents, and its delay edges. */
static inline bool gri_is_a_node(const gri_leaf *leaf)
{
    return leaf->kind <= GRI_MAP_LEAF;
}

static inline bool gri_is_constant(const gri_value *value)
{
    return value->blob != NULL;
}

#endif
