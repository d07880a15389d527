/* What the host tells the kernels. Both compilers read this file, so it has only ints and floats,
 * and includes nothing. Extents, strides and indices count elements. */
#ifndef GRI_BACKENDS_OPENCL_KERNELS_ARGUMENTS_H
#define GRI_BACKENDS_OPENCL_KERNELS_ARGUMENTS_H

enum {
    GRI_CL_AXES = 8,
    GRI_CL_BLOCK = 4, /* the side of the square of a product that a work-item holds in registers */
};

/* Functions of one value. They are numbered on from the kinds of activation. */
enum {
    GRI_CL_ABS = 64,
    GRI_CL_NEG,
    GRI_CL_SIGN,
    GRI_CL_CEIL,
    GRI_CL_FLOOR,
    GRI_CL_ROUND,
    GRI_CL_RECIPROCAL,
    GRI_CL_SIN,
    GRI_CL_COS,
    GRI_CL_ERF,
    GRI_CL_LOG,
    GRI_CL_EXP,
    GRI_CL_SQRT,
    GRI_CL_SOFTSIGN,
    GRI_CL_CELU,
    GRI_CL_ROUND_TO_HALF,
};

/* Functions of two. */
enum {
    GRI_CL_ADD,
    GRI_CL_MEAN, /* adds, and the host has the sum divided */
    GRI_CL_MUL,
    GRI_CL_MAX, /* NaN wins */
    GRI_CL_MIN,
    GRI_CL_RAISE, /* a maximum that passes over a second operand that is NaN */
    GRI_CL_LOWER,
    GRI_CL_SUB,
    GRI_CL_DIV,
    GRI_CL_POW,
    GRI_CL_PRELU,
};

typedef struct gri_cl_function {
    int kind;
    float alpha;
    float beta;
} gri_cl_function;

typedef struct gri_cl_sweep_axis {
    int extent;
    int strides[2];
} gri_cl_sweep_axis;

/* Follows `count` positions through two operands. The innermost axis comes first. */
typedef struct gri_cl_sweep {
    int count;
    int rank;
    int starts[2];
    gri_cl_sweep_axis axes[GRI_CL_AXES];
} gri_cl_sweep;

/* A vector whose element i / run % count belongs to element i of the output. */
typedef struct gri_cl_spread {
    int run;
    int count;
} gri_cl_spread;

/* activation((alpha * sum + beta * addend) * scale + bias + residual), for `count` sums. */
typedef struct gri_cl_epilogue {
    int count;
    float alpha;
    float beta;
    gri_cl_spread addend;
    gri_cl_spread channels;
    gri_cl_function activation;
} gri_cl_epilogue;

/* Each of `lines` sequences of `length` is shared by `lanes` work-items, whose local ids are
 * `spacing` apart. Those two are powers of 2. */
typedef struct gri_cl_teams {
    int lines;
    int length;
    int lanes;
    int spacing;
} gri_cl_teams;

typedef struct gri_cl_unary {
    int count;
    gri_cl_function function;
} gri_cl_unary;

typedef struct gri_cl_binary {
    gri_cl_sweep sweep;
    int operation;
    float divisor;
    gri_cl_function activation;
} gri_cl_binary;

typedef struct gri_cl_batch_norm {
    int count;
    gri_cl_spread channels;
    float epsilon;
    gri_cl_function activation;
} gri_cl_batch_norm;

typedef struct gri_cl_reduction {
    gri_cl_teams teams;
    gri_cl_sweep kept;
    gri_cl_sweep folded;
    int operation;
} gri_cl_reduction;

typedef struct gri_cl_softmax {
    gri_cl_teams teams;
    int stride;
    int gives_logarithm;
} gri_cl_softmax;

typedef struct gri_cl_norm {
    gri_cl_teams teams;
    gri_cl_sweep coefficients; /* the scale and the bias */
    int is_centred;
    float epsilon;
    gri_cl_function activation;
} gri_cl_norm;

/* A factor of a product. Its lines are the left one's rows, or the right one's columns. */
typedef struct gri_cl_factor {
    int lines;
    int line_stride;
    int depth_stride;
} gri_cl_factor;

typedef struct gri_cl_product {
    gri_cl_epilogue epilogue;
    gri_cl_sweep batch;
    gri_cl_factor left;
    gri_cl_factor right;
    int depth;
    gri_cl_teams teams; /* of dot_products */
} gri_cl_product;

/* As gri_window_axis. */
typedef struct gri_cl_axis {
    int input;
    int output;
    int taps;
    int stride;
    int dilation;
    int pad_before;
    int pad_after;
} gri_cl_axis;

typedef struct gri_cl_window {
    gri_cl_epilogue epilogue;
    gri_cl_axis z;
    gri_cl_axis y;
    gri_cl_axis x;
    int images;
    int groups;
    int channels; /* of a group */
    int filters;  /* of a group */
    int averages;
    int counts_padding;
} gri_cl_window;

#endif
