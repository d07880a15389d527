/* The flat graph: leaves joined by values, with the nesting gone. The passes of a compilation fill
 * it in and rewrite it. It points into the gr_graph, and lasts only as long as the compilation. */
#ifndef GRI_GRAPH_FLAT_H
#define GRI_GRAPH_FLAT_H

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

typedef struct gri_value {
    gr_tensor tensor;   /* its shape is the logical one in any layout; a constant has data */
    gri_blob *blob;     /* holds that data */
    gri_leaf *producer; /* NULL for an input of the graph, and for a constant */
    gri_leaf *reader;   /* the last one */
    size_t readers;     /* input ports that it feeds */
    bool is_output;     /* the host reads it */
    bool decides_shape; /* some shape rule needs its elements, so they are computed first */
    gri_expectation *expectations;

    /* Set while lowering. */
    int layout;
    struct gri_value *twin;    /* the same elements in another layout, once a step has made them */
    struct gri_buffer *buffer; /* where it is stored; views share one */
    struct gri_operand *operand;
} gri_value;

struct gri_leaf {
    const gr_node *node;
    const char *name;   /* with its ancestors': "outer/inner" */
    const char *hint;   /* its own or the nearest ancestor's, or NULL */
    gri_value **inputs; /* NULL where nothing is connected */
    size_t input_count;
    gri_value **outputs;
    size_t output_count;

    /* Set by the passes. */
    const struct gri_op *op;
    void *parameters; /* what the op's shape rule worked out */
    size_t scratch_bytes;
    double flops;
    const struct gri_backend *backend;
    struct gri_epilogue *epilogue; /* what was fused into it, or NULL */
    gri_leaf *fused;               /* the next of the leaves that it has absorbed */
    size_t position;
};

typedef struct gri_flat_port {
    const char *name;
    gri_value *value;
} gri_flat_port;

typedef struct gri_flat {
    GRI_LIST(gri_leaf *) leaves; /* sources before readers, and otherwise in declared order */
    GRI_LIST(gri_flat_port) inputs;
    GRI_LIST(gri_flat_port) outputs;
    GRI_LIST(gri_value *) given; /* the values that no leaf makes: inputs and constants */
} gri_flat;

typedef struct gri_flatten_options {
    const char *root_hint;
    const char *const *keep; /* names of values to add to the outputs */
    size_t keep_count;
} gri_flatten_options;

/* Checks the graph's structure and flattens it into `arena`. */
gr_status gri_flatten(const gr_graph *graph, const gri_flatten_options *options, gri_arena *arena,
                      gri_flat *flat, gr_error *error);

/* Removes the leaves that a pass has set to NULL, and renumbers the others' positions. */
void gri_close_gaps(gri_flat *flat);

static inline bool gri_is_constant(const gri_value *value)
{
    return value->blob != NULL;
}

#endif
