/* The lowerings that backend.c chooses among, and what their steps share. */
#ifndef GRI_BACKENDS_CPU_OPS_H
#define GRI_BACKENDS_CPU_OPS_H

#include "backends/backend.h"
#include "backends/cpu/kernels.h"

/* Each is given a leaf with one output, whose data inputs are float32 and not empty, and the
 * variant from its row of the table. */
typedef gr_status gri_cpu_lowering(gri_lowering *lowering, gri_leaf *leaf, int variant);

typedef enum gri_pooling {
    GRI_POOL_MAXIMUM,
    GRI_POOL_AVERAGE,
} gri_pooling;

gri_cpu_lowering gri_lower_convolution;
gri_cpu_lowering gri_lower_product;
gri_cpu_lowering gri_lower_pool;              /* by gri_pooling */
gri_cpu_lowering gri_lower_spatial_reduction; /* likewise */
gri_cpu_lowering gri_lower_unary;             /* by gri_unary */
gri_cpu_lowering gri_lower_binary;            /* by gri_binary */
gri_cpu_lowering gri_lower_batch_norm;
gri_cpu_lowering gri_lower_softmax;
gri_cpu_lowering gri_lower_concat;
gri_cpu_lowering gri_lower_transpose;

gr_status gri_lower_activation(gri_lowering *lowering, gri_leaf *leaf, gri_activation activation);

/* A convolution in which each group has one input channel. */
gr_status gri_lower_depthwise(gri_lowering *lowering, gri_leaf *leaf);

/* Whether a product has no C, or one that is simply added to each row. */
bool gri_product_adds_plain_bias(const gri_leaf *leaf);

#define GRI_PARAMETERS(object) .parameters = &(object), .parameter_bytes = sizeof(object)

/* NULL for an absent input. */
static inline const float *gri_input_floats(const gri_tile *tile, size_t input)
{
    return tile->inputs[input] ? tile->inputs[input]->data : NULL;
}

static inline float *gri_output_floats(const gri_tile *tile)
{
    return tile->outputs[0]->data;
}

#endif
