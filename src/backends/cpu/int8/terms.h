/* The operands of an 8-bit convolution or matrix product, and the terms that turn its sums into its
 * output. A step works the terms out from the scales, zero points and bias: while compiling if
 * those are constants, and otherwise in each run. */
#ifndef GRI_BACKENDS_CPU_INT8_TERMS_H
#define GRI_BACKENDS_CPU_INT8_TERMS_H

#include "backends/cpu/int8/kernels.h"
#include "backends/cpu/ops.h"

/* The ports of the QLinear ops. The Integer ops have only the operands and their zero points. */
enum {
    GRI_QUANTIZED_INPUT,
    GRI_INPUT_SCALE,
    GRI_INPUT_ZERO_POINT,
    GRI_QUANTIZED_WEIGHTS,
    GRI_WEIGHT_SCALE,
    GRI_WEIGHT_ZERO_POINT,
    GRI_OUTPUT_SCALE,
    GRI_OUTPUT_ZERO_POINT,
    GRI_QUANTIZED_BIAS,
    GRI_QUANTIZED_PORTS,
};

/* The weights are matrices with a column for each output channel. */
typedef struct gri_int8_matrices {
    size_t count;
    size_t columns;
    size_t depth;
    size_t by_column; /* whether a matrix is [columns][depth], and not [depth][columns] */
} gri_int8_matrices;

typedef struct gri_int8_product {
    gri_value *ports[GRI_QUANTIZED_PORTS]; /* NULL where there is none */
    gri_int8_matrices matrices;
    gri_requantization result;
} gri_int8_product;

/* The inputs of the step that multiplies. */
enum {
    GRI_INT8_INPUT,
    GRI_INT8_WEIGHTS, /* packed */
    GRI_INT8_TERMS,
    GRI_INT8_OPERANDS,
};

/* What such a step reads from its terms. */
typedef struct gri_int8_finish {
    gri_int8_operand input;
    gri_int8_result result;
    gri_int8_terms terms; /* the matrices' columns follow one another */
} gri_int8_finish;

void gri_list_quantized_ports(const gri_leaf *leaf, gri_value *ports[GRI_QUANTIZED_PORTS]);

/* Whether the weights' zero points are known to be 0 for int8, or 128 for uint8. */
bool gri_weights_are_centred(const gri_int8_product *product);

/* Whether the target has kernels for light weights, and these are such when each column is cut into
 * so many segments, or with 0 is one strand. */
bool gri_weights_are_light(const gri_target *target, const gri_int8_product *product, size_t taps,
                           size_t segments);

/* A weight as the kernels take it: -128 to 127. */
static inline int32_t gri_signed_weight(uint8_t stored, gr_type type)
{
    return (type == GR_INT8 ? stored ^ 0x80 : stored) - 128;
}

/* The zero point of a channel's weights, likewise. `zero_points` may be NULL. */
int32_t gri_weight_zero_point(const gr_tensor *zero_points, gr_type type, size_t channel);

/* `signed_inputs` says whether the kernel that reads the terms takes its inputs so. */
gr_status gri_emit_terms(gri_lowering *lowering, const gri_int8_product *product,
                         bool signed_inputs, gri_value **terms);

gri_int8_finish gri_int8_finish_of(const gri_tile *tile);

gr_status gri_lower_int8_depthwise(gri_lowering *lowering, gri_leaf *leaf,
                                   const gri_int8_product *product);

/* Whether Winograd's method is allowed, exact and the faster way for a convolution. */
bool gri_suits_int8_winograd(const gri_leaf *leaf, const gri_int8_product *product,
                             const gri_target *target);
gr_status gri_lower_int8_winograd(gri_lowering *lowering, gri_leaf *leaf,
                                  const gri_int8_product *product);

#endif
