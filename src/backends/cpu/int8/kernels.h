/* The 8-bit micro-kernels of one instruction set, and what each is told. Every set gives the bytes
 * that the references in src/nodes give.
 *
 * Kernels know one kind of byte. They read a stored byte as the unsigned `byte ^ flip`, where the
 * flip is 0x80 for int8, and zero points and bounds are 128 higher to match. Sums wrap at 32 bits.
 * No kernel reads or writes outside the elements described, or needs aligned memory. */
#ifndef GRI_BACKENDS_CPU_INT8_KERNELS_H
#define GRI_BACKENDS_CPU_INT8_KERNELS_H

#include "backends/cpu/taps.h"
#include "nodes/integer.h"

typedef struct gri_int8_operand {
    uint8_t flip;
    uint8_t zero_point;
} gri_int8_operand;

/* A rescaled sum is stored as clamp(it + zero_point, low, high) ^ flip. */
typedef struct gri_int8_result {
    gr_rounding rounding;
    uint8_t flip;
    uint8_t zero_point;
    uint8_t low;
    uint8_t high;
    bool keeps_sums; /* products only: the output is the int32 sums themselves */
} gri_int8_result;

enum {
    /* Arrays with an entry for each channel can be read this many entries past their end. */
    GRI_INT8_SLACK = 64
};

/* An entry for each output channel of a product. */
typedef struct gri_int8_terms {
    const int32_t *bias;
    const int32_t *start; /* what to add to products of inputs that keep their zero point */
    const int32_t *weight_zero_points;
    const float *reals; /* the parts of a gri_multiplier */
    const int32_t *mantissas;
    const int32_t *exponents;
} gri_int8_terms;

static inline gri_int8_terms gri_int8_terms_from(const gri_int8_terms *terms, size_t channel)
{
    return (gri_int8_terms){
        terms->bias + channel,  terms->start + channel,     terms->weight_zero_points + channel,
        terms->reals + channel, terms->mantissas + channel, terms->exponents + channel,
    };
}

/* How an instruction set wants the operands of its matrix product. Weights are signed. */
typedef struct gri_int8_format {
    size_t lanes;        /* a panel's width is a multiple of this, */
    size_t vectors;      /* and at most so many times it */
    size_t group;        /* the weights of one column that lie together */
    size_t depth_unit;   /* a segment's length is a multiple of this, which is one of `group` */
    size_t weight_bytes; /* 1, or 2 for int16 */
    size_t input_bytes;  /* likewise; inputs of 2 bytes are 0 to 255 */
    bool signed_inputs;  /* of 1 byte: they are -128 to 127, and not 0 to 255 */
} gri_int8_format;

/* Copies rows of bytes into the product's format: each byte ^ flip, widened with zeros if the
 * format has 2 bytes. Pitches count bytes. */
typedef struct gri_int8_stage_call {
    const uint8_t *input;
    size_t input_pitch;
    uint8_t *output;
    size_t output_pitch;
    size_t rows;
    size_t length;
    uint8_t flip;
} gri_int8_stage_call;

/* A group of inputs whose products with some weights would saturate in a set's fastest loop. */
typedef struct gri_int8_risk {
    uint32_t row;   /* UINT32_MAX ends a list */
    uint32_t group; /* counted through the segments */
    int32_t inputs;
} gri_int8_risk;

/* Any number of staged rows times one panel. A row is in `segments` pieces of `length` elements:
 * piece s of row r starts at the byte rows[r] + offsets[s]. Each sum is
 *
 *     start[column] + the products - row_sums[r] * weight_zero_points[column] */
typedef struct gri_int8_gemm_call {
    const uint8_t *const *rows;
    size_t row_count;
    const size_t *offsets;
    size_t segments;
    size_t length;
    const void *weights; /* [segments * length / group][columns, up to whole lanes][group] */
    size_t columns;
    gri_int8_terms terms;
    const int32_t *row_sums;    /* NULL if the weights' zero points are all 0 */
    const gri_int8_risk *risks; /* from `list_risks`, or NULL: the same result, but maybe later */
    gri_int8_result result;
    void *output;
    size_t output_pitch;  /* in elements */
    const char *upcoming; /* memory that the next call reads, to prefetch meanwhile */
    size_t upcoming_bytes;
} gri_int8_gemm_call;

/* The filters of a depthwise convolution. Each instruction set packs them in its own way. */
typedef struct gri_int8_filters {
    size_t channels;
    gri_window_axis height;
    gri_window_axis width;
    bool fit_bytes; /* every weight is known to be -128 to 127, and not only -255 to 255 */
} gri_int8_filters;

/* Part of one image of a depthwise convolution or a pool, channels last. `input`, `output`, the
 * weights and the terms start at the first pixel and channel of the whole. */
typedef struct gri_int8_window_call {
    const uint8_t *input;
    gri_int8_operand operand;
    gri_int8_filters shape;
    gri_range rows; /* of the output */
    gri_range columns;
    gri_range channels; /* the first is a multiple of GRI_INT8_SLACK */
    void *output;
    gri_int8_result result; /* a maximum has the input's flip, and ignores the rest */

    /* Depthwise. A sum is `bias` plus (input - zero point) * weight for the taps inside the image.
     * That equals `start` plus input * weight for all the taps, with the zero point as padding. */
    const void *weights;
    gri_int8_terms terms;

    /* Average. */
    gri_multiplier multiplier;
    bool count_padding;
} gri_int8_window_call;

typedef struct gri_int8_binary_operand {
    const uint8_t *data;
    size_t pitch;
    bool repeats; /* one element serves a whole row */
    gri_int8_operand operand;
} gri_int8_binary_operand;

/* The formulas are gri_integer_binary's. The output may be an operand that is laid out like it. */
typedef struct gri_int8_binary_call {
    gri_int8_binary_operand a;
    gri_int8_binary_operand b;
    gri_integer_function function;
    gri_multiplier multipliers[3];
    gri_int8_result result;
    uint8_t *output;
    size_t output_pitch;
    size_t rows;
    size_t length;
} gri_int8_binary_call;

/* output = table[input], on the bytes as they are stored. The output may be the input. */
typedef struct gri_int8_lookup_call {
    const uint8_t *input;
    uint8_t *output;
    size_t rows;
    size_t length;
    size_t pitch;
    const uint8_t *table;
} gri_int8_lookup_call;

/* QuantizeLinear and DequantizeLinear of float32, with one scale; the same in both modes. */
typedef struct gri_int8_convert_call {
    const void *input;
    void *output;
    size_t count;
    float scale;
    gri_int8_operand operand;
} gri_int8_convert_call;

/* output[r][c] = input[c][r]. */
typedef struct gri_int8_transpose_call {
    const uint8_t *input;
    size_t input_pitch;
    uint8_t *output;
    size_t output_pitch;
    size_t rows;
    size_t columns;
} gri_int8_transpose_call;

typedef void gri_int8_window_kernel(const gri_int8_window_call *call);

typedef struct gri_int8_kernels {
    size_t multiplies_per_cycle; /* of the matrix product, roughly, to size tiles */

    gri_int8_format format;
    void (*stage)(const gri_int8_stage_call *call);
    void (*gemm)(const gri_int8_gemm_call *call);

    /* Only for a set whose product is fast while few inputs are large. The first fails if the rows
     * have more than `most` risks, and needs room for `most` + format.lanes. The second has a
     * product whose speed is the same for any inputs. */
    bool (*list_risks)(const gri_int8_gemm_call *call, gri_int8_risk *risks, size_t most);
    const struct gri_int8_kernels *for_large_inputs;

    /* NULL, or a faster product and 3x3 depthwise convolution, with a step of 1 or 2 along rows and
     * no gaps in them, for the weights of nodes/light_weights.h. The second reads only uint8. */
    const struct gri_int8_kernels *for_light_weights;

    const struct gri_int8_winograd_kernels *winograd; /* or NULL */

    /* The weights to pack are [channels][height][width], with their zero points taken off. */
    size_t (*depthwise_bytes)(const gri_int8_filters *filters);
    void (*pack_depthwise)(const gri_int8_filters *filters, const int16_t *weights, void *packed);
    gri_int8_window_kernel *depthwise;
    gri_int8_window_kernel *max_pool; /* a window that is all padding gives the least byte */
    gri_int8_window_kernel *average_pool;

    void (*binary)(const gri_int8_binary_call *call);
    void (*lookup)(const gri_int8_lookup_call *call);
    void (*quantize)(const gri_int8_convert_call *call);
    void (*dequantize)(const gri_int8_convert_call *call);
    void (*transpose)(const gri_int8_transpose_call *call);
} gri_int8_kernels;

extern const gri_int8_kernels gri_portable_int8_kernels;
extern const gri_int8_kernels gri_avx2_int8_kernels;
extern const gri_int8_kernels gri_avx2_vnni_int8_kernels;
extern const gri_int8_kernels gri_avx512_int8_kernels;
extern const gri_int8_kernels gri_avx512_vnni_int8_kernels;
extern const gri_int8_kernels gri_neon_int8_kernels;
extern const gri_int8_kernels gri_neon_dotprod_int8_kernels;
extern const gri_int8_kernels gri_neon_i8mm_int8_kernels;

#endif
