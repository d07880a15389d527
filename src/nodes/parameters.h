/* What the shape rules work out, for the ops whose parameters a back end or a pass reads too. */
#ifndef GRI_NODES_PARAMETERS_H
#define GRI_NODES_PARAMETERS_H

#include <graphrun/tensor.h>

/* Output position o reads input positions o * stride - pad_before + k * dilation, k < kernel.
 * With ceil_mode the last window may hang over the end of the padding. */
typedef struct gri_window_axis {
    int64_t input;
    int64_t output;
    int64_t kernel;
    int64_t stride;
    int64_t dilation;
    int64_t pad_before;
    int64_t pad_after;
} gri_window_axis;

enum {
    GRI_DEPTH,
    GRI_HEIGHT,
    GRI_WIDTH,
    GRI_WINDOW_AXES,
};

/* Conv, MaxPool, AveragePool and the global pools, with auto_pad resolved. A tensor with fewer than
 * three spatial axes uses the last ones; the others have extent 1 and no padding. */
typedef struct gri_window {
    gri_window_axis axes[GRI_WINDOW_AXES];
    int64_t groups;     /* Conv */
    bool count_padding; /* AveragePool: padding counts in the divisor, though overhang never does */
    bool column_major;  /* MaxPool: the order in which its indices count */
} gri_window;

/* Gemm and MatMul: [rows, depth] times [depth, columns]. A vector operand of MatMul counts as one
 * row or column, and its leading axes broadcast. For MatMul, alpha is 1. */
typedef struct gri_product {
    size_t rows;
    size_t depth;
    size_t columns;
    bool transpose_a;
    bool transpose_b;
    float alpha;
    float beta;
} gri_product;

/* Softmax and Concat. */
typedef struct gri_along_axis {
    int axis; /* not negative */
} gri_along_axis;

/* Transpose: output axis i is input axis order[i]. */
typedef struct gri_permutation {
    int order[GR_MAX_RANK];
} gri_permutation;

/* ReduceMean and its family. */
typedef struct gri_reduction {
    bool reduced[GR_MAX_RANK]; /* by input axis */
} gri_reduction;

/* BatchNormalization. */
typedef struct gri_batch_norm {
    float epsilon;
} gri_batch_norm;

#endif
