/* The micro-kernels of one instruction set, and what each is told. The drivers in this folder are
 * portable code over this table; the bodies are in kernels/.
 *
 * Sizes and pitches count floats. No kernel reads or writes outside the elements described, or
 * needs aligned memory, and an element's bits do not depend on where in a call it falls. */
#ifndef GRI_BACKENDS_CPU_KERNELS_H
#define GRI_BACKENDS_CPU_KERNELS_H

#include "backends/cpu/taps.h"
#include "nodes/activation.h"

/* The largest tile of any instruction set. */
enum {
    GRI_GEMM_MAX_ROWS = 8,
    GRI_GEMM_MAX_VECTORS = 4,
};

/* What is done to a sum while it is in a register: clamp(bias + sum + addend). */
typedef struct gri_finish {
    const float *bias;   /* one for each column or channel, or NULL */
    const float *addend; /* laid out like the output, which it may be; or NULL */
    bool clamps;
    float low;
    float high;
} gri_finish;

/* Rows times one panel of weights. A row is in segments: segment s of row r is lengths[s]
 * floats at table[s * table_pitch + r] + offset. The kernel has a fixed count of rows and of
 * vectors, and does `repeats` such tiles, one below the other. */
typedef struct gri_gemm_call {
    const float *const *table;
    size_t table_pitch;
    size_t offset;
    size_t segments;
    const size_t *lengths;
    size_t repeats;
    const float *weights; /* [the sum of the lengths][the kernel's vectors] */
    float *output;
    size_t output_pitch;
    size_t columns; /* they end within the last vector */
    gri_finish finish;
    const char *upcoming; /* memory to prefetch, `upcoming_step` bytes for each row of weights */
    size_t upcoming_step;
    /* For a picking kernel: which float of its segment each row of weights multiplies. A length
     * then counts the segment's picks, and may be 0. */
    const uint32_t *picks;
} gri_gemm_call;

/* Fills a panel: [taps][channels][columns, and zeros up to a whole vector]. Each weight is
 * multiplied by `factor` and by its column's scale. */
typedef struct gri_pack_call {
    const float *source;
    bool by_column;      /* the source is [columns][channels][taps], and not [channels][columns] */
    size_t source_pitch; /* of its first axis */
    size_t columns;
    size_t channels;
    size_t taps;
    float factor;
    const float *scale;   /* or NULL */
    const int64_t *order; /* by column: each channel's place among the panel's; or NULL */
    float *panel;
} gri_pack_call;

/* Winograd's way makes a box of outputs of a 3x3 convolution from a box of inputs that is 2 larger
 * each way, with one product at each of as many points. A larger box saves more multiplications,
 * but has more weights. A transform reads or writes whole vectors at each point, `point_pitch`
 * apart. */
typedef enum gri_winograd_box {
    GRI_BOX_4X4,
    GRI_BOX_2X2,
} gri_winograd_box;

enum {
    GRI_BOXES = GRI_BOX_2X2 + 1,
    GRI_MOST_POINTS = 36,
};

static inline size_t gri_box_side(gri_winograd_box box)
{
    return box == GRI_BOX_4X4 ? 4 : 2;
}

static inline size_t gri_box_points(gri_winograd_box box)
{
    return (gri_box_side(box) + 2) * (gri_box_side(box) + 2);
}

typedef struct gri_winograd_input_call {
    const float *const *pixels; /* of one box, row by row */
    size_t channels;
    float *output;
    size_t point_pitch;
} gri_winograd_input_call;

typedef struct gri_winograd_weight_call {
    const float *taps; /* nine, each with `count` floats in whole vectors */
    size_t tap_pitch;
    size_t count;
    float *output;
    size_t point_pitch;
} gri_winograd_weight_call;

typedef struct gri_winograd_output_call {
    const float *sums;
    size_t point_pitch;
    size_t channels;
    size_t rows; /* those of the box that lie in the image */
    size_t columns;
    float *output;
    size_t row_pitch;
    size_t pixel_pitch;
    gri_finish finish;
} gri_winograd_output_call;

/* Part of one output row of a depthwise convolution or a pool, channels last. The driver has left
 * out the rows of the window that lie in the padding. `input`, `output` and the addend point to
 * column 0 of their rows. */
typedef struct gri_window_call {
    const float *input;
    size_t rows;
    size_t row_pitch;
    size_t pixel_pitch;
    size_t channels;
    gri_window_axis axis;
    gri_range columns;
    float *output;
    size_t output_pitch;

    /* Depthwise: panels of one vector, `taps` vectors apart, from the first row that is left. */
    const float *weights;
    size_t taps;
    gri_finish finish;

    /* Average: the divisor is `counted_rows` times the columns that count. */
    size_t counted_rows;
    bool count_padding;
} gri_window_call;

/* A function of each element of a block. The output may be the input. */
typedef struct gri_map_call {
    const float *input;
    float *output;
    size_t rows;
    size_t length;
    size_t pitch;
} gri_map_call;

typedef enum gri_unary {
    GRI_NEGATE,
    GRI_ABSOLUTE,
    GRI_SQUARE_ROOT,
    GRI_EXPONENTIAL,
    GRI_LOGARITHM,
    GRI_RECIPROCAL,
    GRI_ERROR_FUNCTION,
    GRI_ROUND_TO_HALF,
    GRI_WHOLE_POWER, /* the parameter is the exponent, at most GRI_MOST_WHOLE_POWER either way */
    GRI_FRACTIONAL_POWER, /* it is the exponent, finite and not whole */
} gri_unary;

/* Each squaring doubles the error. */
enum {
    GRI_MOST_WHOLE_POWER = 16
};

typedef enum gri_binary {
    GRI_ADD,
    GRI_SUBTRACT,
    GRI_MULTIPLY,
    GRI_DIVIDE,
    GRI_MAXIMUM, /* these two give NaN if either operand is */
    GRI_MINIMUM,
    GRI_LEAK,            /* a < 0 ? a * b : a */
    GRI_SCALE_AND_SHIFT, /* a * b + the float that is `shift_offset` after b */
} gri_binary;

typedef struct gri_binary_operand {
    const float *data;
    size_t pitch;
    bool repeats; /* one element serves a whole row */
} gri_binary_operand;

/* The output may be an operand that is laid out like it. */
typedef struct gri_binary_call {
    gri_binary_operand a;
    gri_binary_operand b;
    size_t shift_offset;
    float *output;
    size_t rows;
    size_t length;
    size_t output_pitch;
} gri_binary_call;

/* output = condition ? a : b. The condition is a byte for each element, and is laid out as an
 * operand is. */
typedef struct gri_select_call {
    gri_binary_call choices;
    const uint8_t *condition;
    size_t condition_pitch;
    bool condition_repeats;
} gri_select_call;

typedef enum gri_fold {
    GRI_SUM,
    GRI_SUM_OF_MAGNITUDES,
    GRI_SUM_OF_SQUARES, /* of the distances from a centre */
    GRI_LARGEST,        /* these two give NaN if any element is */
    GRI_SMALLEST,
} gri_fold;

/* Folds each row of a block, or each column, into one float of the output. */
typedef struct gri_reduce_call {
    gri_map_call block;
    gri_fold fold;
    const float *centres; /* one for each result, or NULL for zeros */
    float divisor;        /* of each sum */
} gri_reduce_call;

/* Each row becomes (x - mean) / sqrt(variance + epsilon) * scale + bias. */
typedef struct gri_normalise_call {
    gri_map_call block;
    bool centres; /* if not, the mean is taken as 0 */
    float epsilon;
    const float *scale; /* one for each column */
    const float *bias;  /* likewise, or NULL */
} gri_normalise_call;

/* LRN along each row: x / (bias + factor * the sum of squares near x) ^ beta. The base must be
 * positive. */
typedef struct gri_response_call {
    gri_map_call block;
    size_t before; /* the neighbours that count on each side */
    size_t after;
    float bias;
    float factor;
    float beta;
    float *scratch; /* before + length + after floats */
} gri_response_call;

typedef struct gri_term {
    size_t offset;
    float weight;
} gri_term;

/* Part of an output row, channels last, in which each pixel is a weighted sum of input pixels. The
 * sum runs over each pair of a row's term and one of the pixel's own, whose offsets add and whose
 * weights multiply. */
typedef struct gri_mix_call {
    const float *input;
    const gri_term *rows;
    size_t row_count;
    const gri_term *columns; /* [pixels][slots] */
    const size_t *column_counts;
    size_t slots;
    size_t pixels;
    size_t channels;
    float *output;
    size_t output_pitch;
    gri_finish finish;
} gri_mix_call;

/* Pixels, channels last, that are each the mean of two others. If `first` is `second`, they are
 * copies. */
typedef struct gri_blend_call {
    const float *first;
    const float *second;
    size_t input_pitch;
    float *output;
    size_t output_pitch;
    size_t pixels;
    size_t channels;
    gri_finish finish;
} gri_blend_call;

typedef enum gri_listed_fold {
    GRI_LISTED_MAXIMUM, /* which passes over NaN */
    GRI_LISTED_SUM,
    GRI_LISTED_WEIGHTED,
} gri_listed_fold;

typedef struct gri_listed_tap {
    size_t offset; /* in the input */
    size_t weight; /* in a panel */
} gri_listed_tap;

/* Neighbouring pixels of the output, channels last, whose windows have the same list of taps. */
typedef struct gri_listed_call {
    const float *input;
    size_t input_pitch; /* from window to window */
    const gri_listed_tap *taps;
    size_t tap_count;
    float *output;
    size_t pixels;
    size_t channels;
    float factor;         /* of a sum */
    const float *weights; /* panels of one vector, `all_taps` vectors apart */
    size_t all_taps;
    gri_finish finish; /* only weighted sums take its bias */
} gri_listed_call;

/* With x the input's share of a gate, and h the hidden state's. A GRU that resets before its
 * product takes two calls, and that product comes between them. */
typedef enum gri_cell {
    GRI_LSTM_CELL,  /* gates i, o, f, c; `extra` is the cell state */
    GRI_GRU_CELL,   /* gates z, r, n; the candidate is tanh(x + r * h) */
    GRI_GRU_RESET,  /* only sets `extra` to r times the hidden state */
    GRI_GRU_UPDATE, /* the candidate is tanh(x + h) */
} gri_cell;

/* One time step of one sequence, with ONNX's order of gates and its default activations. */
typedef struct gri_cell_call {
    const float *from_input; /* [gates][size] */
    const float *from_hidden;
    size_t size;
    float *hidden;
    float *extra;
} gri_cell_call;

/* A row for each key. */
typedef struct gri_attention_operand {
    const float *data;
    size_t row_stride;
    size_t column_stride;
    size_t columns;
} gri_attention_operand;

/* [keys][queries]: floats to add to the scores, or bytes that say which of them become `fill`. */
typedef struct gri_attention_mask {
    const void *data;
    size_t key_stride;
    bool repeats; /* one element serves all the queries */
    bool is_condition;
    bool fills_where; /* the truth of the bytes for which it does */
    float fill;
} gri_attention_mask;

enum {
    GRI_ATTENTION_SPARE_ROWS = 8
};

/* results = the transpose of softmax(masked(queries * transposed keys)) * values. A panel's rows
 * are whole vectors with a lane for each query. */
typedef struct gri_attention_call {
    const float *queries; /* a panel with a row for each column of the keys */
    size_t query_count;
    gri_attention_operand keys;
    gri_attention_operand values;
    size_t key_count;
    size_t block; /* the keys that are taken at a time: a multiple of 24 */
    const gri_attention_mask *masks;
    size_t mask_count;
    bool drops_nan; /* a query whose weights are NaN gives zeros */
    float *scores;  /* a panel of `block` rows to work in */
    float *results; /* one with a row for each column of the values, and the spare rows */
} gri_attention_call;

/* output[r][c] = input[c][r]. */
typedef struct gri_transpose_call {
    const float *input;
    size_t input_pitch;
    float *output;
    size_t output_pitch;
    size_t rows;
    size_t columns;
} gri_transpose_call;

typedef void gri_gemm_kernel(const gri_gemm_call *call);
typedef void gri_window_kernel(const gri_window_call *call);

/* Kernels for a matrix with too few columns to fill their vectors, or to repay the loading of each
 * input. They take the depth `span` floats at a time, so every length is a multiple of that, and
 * their weights are [depth / span][columns, up to whole vectors][span]. */
typedef struct gri_narrow_gemm {
    size_t span;
    size_t vectors;
    size_t rows;
    gri_gemm_kernel *tall;
    gri_gemm_kernel *single; /* of one row */
} gri_narrow_gemm;

typedef struct gri_cpu_kernels {
    size_t lanes;                /* floats in a vector */
    size_t multiplies_per_cycle; /* roughly, to size tiles */

    size_t gemm_vectors;                                            /* in the widest panel */
    size_t gemm_rows[GRI_GEMM_MAX_VECTORS];                         /* the most, by vectors - 1 */
    gri_gemm_kernel *gemm[GRI_GEMM_MAX_VECTORS][GRI_GEMM_MAX_ROWS]; /* [vectors - 1][rows - 1] */
    const gri_narrow_gemm *narrow_gemms; /* the best first, and then a span of 0; or NULL */
    gri_gemm_kernel *picking_gemm[GRI_GEMM_MAX_VECTORS][GRI_GEMM_MAX_ROWS];
    void (*pack)(const gri_pack_call *call);
    void (*winograd_inputs)(const gri_winograd_input_call *call, gri_winograd_box box);
    void (*winograd_weights)(const gri_winograd_weight_call *call, gri_winograd_box box);
    void (*winograd_outputs)(const gri_winograd_output_call *call, gri_winograd_box box);

    gri_window_kernel *depthwise;
    gri_window_kernel *max_pool;
    gri_window_kernel *average_pool;
    void (*fold_listed)(const gri_listed_call *call, gri_listed_fold fold);
    void (*blend)(const gri_blend_call *call);

    void (*activate)(const gri_map_call *call, gri_activation activation); /* any but none */
    void (*unary)(const gri_map_call *call, gri_unary function, float parameter);
    void (*binary)(const gri_binary_call *call, gri_binary function);
    void (*select)(const gri_select_call *call);
    void (*softmax_rows)(const gri_map_call *call, bool takes_logarithm);
    void (*softmax_columns)(const gri_map_call *call, bool takes_logarithm);
    void (*reduce_rows)(const gri_reduce_call *call);
    void (*reduce_columns)(const gri_reduce_call *call);
    void (*normalise)(const gri_normalise_call *call);
    void (*response)(const gri_response_call *call);
    void (*mix)(const gri_mix_call *call);
    void (*cell)(const gri_cell_call *call, gri_cell kind);
    void (*transpose)(const gri_transpose_call *call);

    size_t attention_vectors; /* in the widest panel of queries */
    void (*attend)(const gri_attention_call *call);
} gri_cpu_kernels;

extern const gri_cpu_kernels gri_portable_kernels;
extern const gri_cpu_kernels gri_avx2_kernels;
extern const gri_cpu_kernels gri_avx512_kernels;
extern const gri_cpu_kernels gri_neon_kernels;

#endif
