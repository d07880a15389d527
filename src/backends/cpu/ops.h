/* The lowerings that backend.c chooses among, and what their steps share. */
#ifndef GRI_BACKENDS_CPU_OPS_H
#define GRI_BACKENDS_CPU_OPS_H

#include "backends/backend.h"
#include "backends/cpu/sweep.h"

/* Each is given a leaf that fits its row of the table, and the variant from that row. No data input
 * or output is empty. */
typedef gr_status gri_cpu_lowering(gri_lowering *lowering, gri_leaf *leaf, int variant);

typedef bool gri_cpu_condition(const gri_leaf *leaf);

typedef enum gri_pooling {
    GRI_POOL_MAXIMUM,
    GRI_POOL_AVERAGE,
} gri_pooling;

/* Flags for a gri_fold. */
enum {
    GRI_THEN_DIVIDE = 0x100, /* by the count */
    GRI_THEN_ROOT = 0x200,
};

gri_cpu_lowering gri_lower_convolution;
gri_cpu_lowering gri_lower_transposed_convolution;
gri_cpu_lowering gri_lower_perforated_convolution;
gri_cpu_lowering gri_lower_sampled_convolution;
gri_cpu_lowering gri_lower_sampled_pool; /* by gri_listed_fold */
gri_cpu_lowering gri_lower_product;
gri_cpu_lowering gri_lower_int8_convolution;
gri_cpu_lowering gri_lower_int8_product;
gri_cpu_lowering gri_lower_einsum;
gri_cpu_lowering gri_lower_attention;
gri_cpu_lowering gri_lower_recurrence;
gri_cpu_lowering gri_lower_pool;        /* by gri_pooling */
gri_cpu_lowering gri_lower_global_pool; /* likewise */
gri_cpu_lowering gri_lower_reduction;   /* by gri_fold */
gri_cpu_lowering gri_lower_unary;       /* by gri_unary */
gri_cpu_lowering gri_lower_power;
gri_cpu_lowering gri_lower_binary; /* by gri_binary */
gri_cpu_lowering gri_lower_where;
gri_cpu_lowering gri_lower_batch_norm;
gri_cpu_lowering gri_lower_group_norm;
gri_cpu_lowering gri_lower_layer_norm; /* by whether it takes off the mean */
gri_cpu_lowering gri_lower_local_response;
gri_cpu_lowering gri_lower_softmax; /* by whether it takes the logarithm */
gri_cpu_lowering gri_lower_concat;
gri_cpu_lowering gri_lower_slice;
gri_cpu_lowering gri_lower_split;
gri_cpu_lowering gri_lower_pad;
gri_cpu_lowering gri_lower_resize;
gri_cpu_lowering gri_lower_transpose;
gri_cpu_lowering gri_lower_reshape;
gri_cpu_lowering gri_lower_shuffle;

gri_cpu_lowering gri_lower_int8_binary;
gri_cpu_lowering gri_lower_int8_average_pool;
gri_cpu_lowering gri_lower_int8_clamp; /* by whether it is Relu */
gri_cpu_lowering gri_lower_int8_softmax;
gri_cpu_lowering gri_lower_lookup;
gri_cpu_lowering gri_lower_quantize;
gri_cpu_lowering gri_lower_dequantize;
gri_cpu_lowering gri_lower_dynamic_quantize;
gri_cpu_lowering gri_lower_cast;

gri_cpu_condition gri_keeps_some_weights;
gri_cpu_condition gri_scales_only_columns;
gri_cpu_condition gri_einsum_is_a_product;
gri_cpu_condition gri_has_plain_cells;
gri_cpu_condition gri_reduces_neighbouring_axes;
gri_cpu_condition gri_has_a_fixed_exponent;
gri_cpu_condition gri_scales_whole_rows;
gri_cpu_condition gri_response_is_positive;
gri_cpu_condition gri_slices_forwards;
gri_cpu_condition gri_reshapes_only_pixels;
gri_cpu_condition gri_pads_without_cropping;
gri_cpu_condition gri_resizes_neighbouring_axes;
gri_cpu_condition gri_quantizes_floats_to_bytes;
gri_cpu_condition gri_dequantizes_to_floats;
gri_cpu_condition gri_casts_integers_to_floats;

gr_status gri_lower_activation(gri_lowering *lowering, gri_leaf *leaf, gri_activation activation);

/* A convolution in which each group has one input channel. */
bool gri_is_depthwise(const gri_leaf *leaf);
gr_status gri_lower_depthwise(gri_lowering *lowering, gri_leaf *leaf);

/* Whether a convolution can take Winograd's way, and by the cost model should, if the direct way
 * would do that share of its multiplications. */
bool gri_suits_winograd(const gri_leaf *leaf, const gri_target *target, double share);
gr_status gri_lower_winograd(gri_lowering *lowering, gri_leaf *leaf);

/* Whether a product has no C, or one that is simply added to each row. */
bool gri_product_adds_plain_bias(const gri_leaf *leaf);

/* Replaces a product's left operand, if that is transposed, by one that is not. */
gr_status gri_transpose_left(gri_lowering *lowering, const gri_product *shape, gri_value **left);

/* A product within another op. The operands are Gemm's or MatMul's, and the third may be NULL. */
gr_status gri_emit_product(gri_lowering *lowering, gri_product shape, gri_value *operands[3],
                           gri_value *output);

/* The leaf's output = activation(its input * factor + shift). The terms are [the factors, the
 * shifts][images, or 1][channels].
 */
gr_status gri_emit_scale_and_shift(gri_lowering *lowering, const char *kernel, const gri_leaf *leaf,
                                   gri_value *terms);

/* Chooses the output's layout, brings inputs A and B to it, and follows them with a sweep. */
gr_status gri_broadcast_pair(gri_lowering *lowering, gri_value *inputs[GRI_SWEEP_OUTPUT],
                             gri_value *output, gri_sweep *sweep);

/* A bit for each input that is not broadcast. */
unsigned gri_whole_operands(gri_value *const *inputs, size_t count, const gri_value *output);

/* The function is GRI_MAXIMUM or GRI_MINIMUM. */
gr_status gri_emit_int8_extreme(gri_lowering *lowering, gri_binary function, gri_value *a,
                                gri_value *b, gri_value *output);

/* The window's depth must be a kept axis. */
gr_status gri_emit_int8_max_pool(gri_lowering *lowering, const gri_window *window, gri_value *input,
                                 gri_value *output);

/* The inputs are QuantizeLinear's. */
gr_status gri_emit_quantize(gri_lowering *lowering, gri_value *const inputs[3], gri_value *output);

static inline bool gri_holds_bytes(const gri_value *value)
{
    return value->tensor.type == GR_INT8 || value->tensor.type == GR_UINT8;
}

/* NULL if the op has no such port, or nothing is connected to it. */
static inline gri_value *gri_optional_input(const gri_leaf *leaf, size_t port)
{
    return port < leaf->input_count ? leaf->inputs[port] : NULL;
}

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

static inline const uint8_t *gri_input_bytes(const gri_tile *tile, size_t input)
{
    return tile->inputs[input] ? tile->inputs[input]->data : NULL;
}

static inline uint8_t *gri_output_bytes(const gri_tile *tile)
{
    return tile->outputs[0]->data;
}

#endif
