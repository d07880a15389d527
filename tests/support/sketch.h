/* Small random graphs, built through the public API, and the check that each back end in
 * support/backends.c runs them as the reference does. */
#ifndef TESTS_BACKENDS_SKETCH_H
#define TESTS_BACKENDS_SKETCH_H

#include "support/testing.h"

typedef struct sketch {
    uint64_t seed;
    gr_graph *graph;
    gr_tensor *inputs[24];
    size_t input_count;
    int node_count;
    gr_type type;              /* of the shapes that are picked, and of scalars */
    size_t most_conversions;   /* between layouts, that the plan may have; 0 allows any number */
    size_t steps;              /* that it must have, those conversions apart; likewise */
    const char *shunned;       /* a kernel that its plan may not have, or NULL */
    size_t l2_bytes;           /* the cache to plan for, or 0 for a usual one */
    size_t most_scratch_bytes; /* 0 allows any amount */
    bool allows_winograd;
} sketch;

/* An output of a node, or else an input of the graph. */
typedef struct source {
    gr_node *node;
    int input;
    int output;
} source;

#define UNCONNECTED ((source){.input = -1})

#define SHAPE(...) ((gr_tensor[]){gr_tensor_wrap(NULL, GR_FLOAT32, GR_INTS(__VA_ARGS__))})

int pick(sketch *draft, int low, int high);
const char *pick_name(sketch *draft, const char *const *names, size_t count);
gr_type pick_byte_type(sketch *draft);

/* A shape with extents from 1 to `most`. */
gr_tensor pick_shape(sketch *draft, int rank, int most);

/* A shape of any rank from the least, which is often large enough to be cut into tiles. */
gr_tensor pick_any_shape(sketch *draft, int least_rank);

/* A shape that broadcasts to the given one. */
gr_tensor narrow(sketch *draft, const gr_tensor *full, int least_rank);

source constant_of(sketch *draft, const gr_tensor *value);
source input_of(sketch *draft, const gr_tensor *value);
source scalar(sketch *draft, float value);
source integers(sketch *draft, const int64_t *values, int count);
source random_condition(sketch *draft, const gr_tensor *shape);
/* Its type is the shape's. Bytes often take only their extreme values. */
source random_constant(sketch *draft, const gr_tensor *shape);

source dense_input(sketch *draft, const gr_tensor *shape);

/* The same, but sometimes it passes a pool of one pixel, which makes it channels last. */
source random_input(sketch *draft, const gr_tensor *shape);

/* Either of those. */
source random_operand(sketch *draft, const gr_tensor *shape);

#define APPLY(draft, op, ...)                                                                      \
    apply((draft), (op), (source[]){__VA_ARGS__}, sizeof((source[]){__VA_ARGS__}) / sizeof(source))
source apply(sketch *draft, const char *op, const source *operands, size_t count);

source in_either_order(sketch *draft, const char *op, source a, source b);
source transposed(sketch *draft, source input, const int64_t *order, int rank);

typedef struct window {
    gr_tensor input;
    gr_tensor output;
    int64_t kernel[3];
    int64_t strides[3];
    int64_t dilations[3];
    int64_t pads[6];
} window;

/* One to three spatial axes. The output has the input's channels. */
window pick_window(sketch *draft, int64_t channels, int least_kernel, int most_kernel);
void set_window(gr_node *node, const window *drawn);

/* Draws a graph's result, and names a kernel that its plan must have, or NULL. */
typedef source sketcher(sketch *draft, const char **kernel);

/* On each back end, each of `count` graphs must match the reference, and have the same bits on 1
 * and 3 threads. `cpu` is tried on each instruction set, and may have no step that falls back on
 * the reference. Integers must be equal, and may not pass through floats. */
void check_sketches(sketcher *draw, int count, double tolerance);

/* The same in both rounding modes, with no tolerance, and with an 8-bit type for the draft. */
void check_int8_sketches(sketcher *draw, int count);

#define MATCHES_THE_REFERENCE(kind, count, tolerance)                                              \
    TEST(kind##_matches_the_reference)                                                             \
    {                                                                                              \
        check_sketches(kind, count, tolerance);                                                    \
    }

#define IS_EXACT_IN_8_BITS(kind, count)                                                            \
    TEST(kind##_is_exact_in_8_bits)                                                                \
    {                                                                                              \
        check_int8_sketches(kind, count);                                                          \
    }

#endif
