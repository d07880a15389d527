/* Random windows, products and elementwise ops in float32, with random layouts and epilogues. Some
 * cases of each kind are large enough to be cut into tiles. */
#ifndef TESTS_BACKENDS_COMMON_OPS_H
#define TESTS_BACKENDS_COMMON_OPS_H

#include "support/sketch.h"

typedef struct sketch_kind {
    const char *test_name;
    sketcher *draw;
    int count; /* of graphs that are worth trying */
    double tolerance;
} sketch_kind;

enum {
    COMMON_OP_KINDS = 20
};

extern const sketch_kind common_ops[COMMON_OP_KINDS];

#endif
