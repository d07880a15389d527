/* The table of each family of ops. A table ends at a NULL name. */
#ifndef GRI_NODES_FAMILIES_H
#define GRI_NODES_FAMILIES_H

#include "nodes/op.h"

extern const gri_op gri_binary_ops[];
extern const gri_op gri_constant_ops[];
extern const gri_op gri_convolution_ops[];
extern const gri_op gri_einsum_ops[];
extern const gri_op gri_gather_ops[];
extern const gri_op gri_grid_sample_ops[];
extern const gri_op gri_line_ops[];
extern const gri_op gri_movement_ops[];
extern const gri_op gri_normalization_ops[];
extern const gri_op gri_pad_ops[];
extern const gri_op gri_pattern_ops[];
extern const gri_op gri_pooling_ops[];
extern const gri_op gri_product_ops[];
extern const gri_op gri_quantization_ops[];
extern const gri_op gri_quantized_product_ops[];
extern const gri_op gri_recurrent_ops[];
extern const gri_op gri_reduction_ops[];
extern const gri_op gri_resampling_ops[];
extern const gri_op gri_selection_ops[];
extern const gri_op gri_unary_ops[];
extern const gri_op gri_view_ops[];

/* An op's lists of rules, with their terminators. */
#define GRI_INPUTS(...) ((const gri_input_rule[]){__VA_ARGS__, {NULL}})
#define GRI_ATTRIBUTES(...) ((const gri_attribute_rule[]){__VA_ARGS__, {NULL}})

#endif
