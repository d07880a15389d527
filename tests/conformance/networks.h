/* Networks that know their own wiring, so that a test can work out which copies they need. */
#ifndef TESTS_CONFORMANCE_NETWORKS_H
#define TESTS_CONFORMANCE_NETWORKS_H

#include "support/graphs.h"

/* An input, a view, or an op. Constants are left out. */
typedef struct layer {
    char name[24];
    gr_node *node;
    bool is_input;
    bool is_view;
    int sources[2]; /* earlier layers, or -1 */
} layer;

/* The last layer is the output. */
typedef struct network {
    gr_graph *graph;
    layer layers[80];
    int layer_count;
    gr_tensor *made[2];
    gr_tensor inputs[2];
    size_t input_count;
    uint64_t seed;
} network;

/* HPVM's, with its filter as an input. */
void build_reference_graph(network *built, const gr_allocator *allocator);

/* A ResNet in small: a stem, three blocks, and a classifier. */
void build_residual_network(network *built, const gr_allocator *allocator);

/* ResNet-18's layers and wiring, with few channels and a small image. */
void build_narrow_resnet18(network *built, const gr_allocator *allocator);

void destroy_network(network *built);

#endif
