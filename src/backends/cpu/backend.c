/* The `cpu` back end: which leaves have a tuned lowering. The rest run their op's reference. */
#include "backends/cpu/chain.h"
#include "backends/cpu/layout.h"
#include "nodes/idioms.h"
#include "nodes/recurrent.h"

#include <string.h>

/* What a row works on. An op may have several rows, and the first that fits is taken. */
typedef enum elements {
    ON_FLOATS, /* every data input and output is float32 */
    ON_BYTES,  /* the first input is int8 or uint8; the others and the output may have any type */
    ON_EITHER,
    ON_ANY, /* the row's condition looks at the types */
} elements;

typedef struct tuned_op {
    const char *name;
    gri_cpu_lowering *lower;
    int variant;
    gri_cpu_condition *applies; /* NULL means always */
    unsigned other_types;       /* on floats: a bit for each input that need not be float32 */
    bool several_outputs;
    elements takes;
} tuned_op;

static bool has_spatial_axes(const gri_leaf *leaf)
{
    return leaf->inputs[0]->tensor.rank > 2;
}

static bool has_several_inputs(const gri_leaf *leaf)
{
    return leaf->input_count > 1;
}

/* Activations of floats are not listed: an op says itself that it is one. */
static const tuned_op tuned_ops[] = {
    {"Conv", gri_lower_convolution},
    {"ConvTranspose", gri_lower_transposed_convolution},
    {"PerforatedConv", gri_lower_perforated_convolution},
    {"SampledConv", gri_lower_sampled_convolution, 0, gri_keeps_some_weights},
    {"Gemm", gri_lower_product},
    {"MatMul", gri_lower_product},
    {"QLinearConv", gri_lower_int8_convolution, .takes = ON_BYTES},
    {"ConvInteger", gri_lower_int8_convolution, .takes = ON_BYTES},
    {"QLinearGemm", gri_lower_int8_product, 0, gri_scales_only_columns, .takes = ON_BYTES},
    {"QLinearMatMul", gri_lower_int8_product, 0, gri_scales_only_columns, .takes = ON_BYTES},
    {"MatMulInteger", gri_lower_int8_product, 0, gri_scales_only_columns, .takes = ON_BYTES},
    {"Einsum", gri_lower_einsum, 0, gri_einsum_is_a_product},
    {"FusedAttention", gri_lower_attention, .other_types = 3U << GRI_MASKS},
    {"LSTM", gri_lower_recurrence, 0, gri_has_plain_cells, 1U << GRI_RNN_LENGTHS, true},
    {"GRU", gri_lower_recurrence, 0, gri_has_plain_cells, 1U << GRI_RNN_LENGTHS, true},

    {"MaxPool", gri_lower_pool, GRI_POOL_MAXIMUM, .takes = ON_EITHER},
    {"AveragePool", gri_lower_pool, GRI_POOL_AVERAGE},
    {"GlobalMaxPool", gri_lower_global_pool, GRI_POOL_MAXIMUM, has_spatial_axes,
     .takes = ON_EITHER},
    {"GlobalAveragePool", gri_lower_global_pool, GRI_POOL_AVERAGE, has_spatial_axes},
    {"SampledMaxPool", gri_lower_sampled_pool, GRI_LISTED_MAXIMUM},
    {"SampledAveragePool", gri_lower_sampled_pool, GRI_LISTED_SUM},
    {"ReduceSum", gri_lower_reduction, GRI_SUM, gri_reduces_neighbouring_axes},
    {"ReduceMean", gri_lower_reduction, GRI_SUM | GRI_THEN_DIVIDE, gri_reduces_neighbouring_axes},
    {"ReduceL1", gri_lower_reduction, GRI_SUM_OF_MAGNITUDES, gri_reduces_neighbouring_axes},
    {"ReduceL2", gri_lower_reduction, GRI_SUM_OF_SQUARES | GRI_THEN_ROOT,
     gri_reduces_neighbouring_axes},
    {"ReduceSumSquare", gri_lower_reduction, GRI_SUM_OF_SQUARES, gri_reduces_neighbouring_axes},
    {"ReduceMax", gri_lower_reduction, GRI_LARGEST, gri_reduces_neighbouring_axes},
    {"ReduceMin", gri_lower_reduction, GRI_SMALLEST, gri_reduces_neighbouring_axes},

    {"Neg", gri_lower_unary, GRI_NEGATE},
    {"Abs", gri_lower_unary, GRI_ABSOLUTE},
    {"Sqrt", gri_lower_unary, GRI_SQUARE_ROOT},
    {"Exp", gri_lower_unary, GRI_EXPONENTIAL},
    {"Log", gri_lower_unary, GRI_LOGARITHM},
    {"Reciprocal", gri_lower_unary, GRI_RECIPROCAL},
    {"Erf", gri_lower_unary, GRI_ERROR_FUNCTION},
    {"RoundToHalf", gri_lower_unary, GRI_ROUND_TO_HALF},
    {"Pow", gri_lower_power, 0, gri_has_a_fixed_exponent, 1U << 1},
    {"Add", gri_lower_binary, GRI_ADD},
    {"Sub", gri_lower_binary, GRI_SUBTRACT},
    {"Mul", gri_lower_binary, GRI_MULTIPLY},
    {"Div", gri_lower_binary, GRI_DIVIDE},
    {"PRelu", gri_lower_binary, GRI_LEAK},
    {"Sum", gri_lower_binary, GRI_ADD, has_several_inputs},
    {"Max", gri_lower_binary, GRI_MAXIMUM, has_several_inputs, .takes = ON_EITHER},
    {"Min", gri_lower_binary, GRI_MINIMUM, has_several_inputs, .takes = ON_EITHER},
    {"Where", gri_lower_where, .other_types = 1U << 0},

    {"BatchNormalization", gri_lower_batch_norm},
    {"InstanceNormalization", gri_lower_group_norm, 0, has_spatial_axes},
    {"GroupNormalization", gri_lower_group_norm, 0, has_spatial_axes},
    {"LayerNormalization", gri_lower_layer_norm, true, gri_scales_whole_rows},
    {"RMSNormalization", gri_lower_layer_norm, false, gri_scales_whole_rows},
    {"LRN", gri_lower_local_response, 0, gri_response_is_positive},
    {"Softmax", gri_lower_softmax, false},
    {"LogSoftmax", gri_lower_softmax, true},

    {"Concat", gri_lower_concat, .takes = ON_EITHER},
    {"Split", gri_lower_split, .several_outputs = true, .takes = ON_EITHER},
    {"Slice", gri_lower_slice, 0, gri_slices_forwards, .takes = ON_EITHER},
    {"Pad", gri_lower_pad, 0, gri_pads_without_cropping, .takes = ON_EITHER},
    {"Resize", gri_lower_resize, 0, gri_resizes_neighbouring_axes, .takes = ON_EITHER},
    {"Upsample", gri_lower_resize, 0, gri_resizes_neighbouring_axes, .takes = ON_EITHER},
    {"Transpose", gri_lower_transpose, .takes = ON_EITHER},
    {"Reshape", gri_lower_reshape, 0, gri_reshapes_only_pixels, .takes = ON_EITHER},
    {"ShuffleChannels", gri_lower_shuffle, .takes = ON_EITHER},

    {"QLinearBinary", gri_lower_int8_binary, .takes = ON_BYTES},
    {"QLinearAveragePool", gri_lower_int8_average_pool, .takes = ON_BYTES},
    {"QLinearSoftmax", gri_lower_int8_softmax, .takes = ON_BYTES},
    {"Lookup", gri_lower_lookup, .takes = ON_BYTES},
    {"Relu", gri_lower_int8_clamp, true, .takes = ON_BYTES},
    {"Clip", gri_lower_int8_clamp, false, .takes = ON_BYTES},
    {"QuantizeLinear", gri_lower_quantize, 0, gri_quantizes_floats_to_bytes, .takes = ON_ANY},
    {"DequantizeLinear", gri_lower_dequantize, 0, gri_dequantizes_to_floats, .takes = ON_BYTES},
    {"DynamicQuantizeLinear", gri_lower_dynamic_quantize, .several_outputs = true, .takes = ON_ANY},
    {"Cast", gri_lower_cast, 0, gri_casts_integers_to_floats, .takes = ON_ANY},
};

static bool suits(const gri_value *value, bool needs_floats)
{
    return gr_tensor_count(&value->tensor) > 0 &&
           (!needs_floats || value->tensor.type == GR_FLOAT32);
}

static bool fits(const gri_leaf *leaf, const tuned_op *op)
{
    const gri_value *first = gri_optional_input(leaf, 0);
    bool has_bytes = first && gri_holds_bytes(first);
    if (op->takes == (has_bytes ? ON_FLOATS : ON_BYTES))
        return false;
    bool on_floats = !has_bytes && op->takes != ON_ANY;
    unsigned exempt = op->other_types;
    for (size_t i = 0; i < leaf->input_count; i++, exempt >>= 1) {
        if (leaf->inputs[i] && gri_op_input(leaf->op, i)->use == GRI_DATA &&
            !suits(leaf->inputs[i], on_floats && !(exempt & 1)))
            return false;
    }
    for (size_t i = 0; i < leaf->output_count; i++) {
        if (!suits(leaf->outputs[i], on_floats))
            return false;
    }
    return (leaf->output_count == 1 || op->several_outputs) && (!op->applies || op->applies(leaf));
}

static const tuned_op *find_tuned(const gri_leaf *leaf)
{
    for (size_t i = 0; i < GRI_COUNT(tuned_ops); i++) {
        const tuned_op *op = &tuned_ops[i];
        if (strcmp(op->name, leaf->op->name) == 0 && fits(leaf, op))
            return op;
    }
    return NULL;
}

static int epilogue_axis(const gri_leaf *leaf)
{
    const tuned_op *op = find_tuned(leaf);
    if (op &&
        (op->lower == gri_lower_convolution || op->lower == gri_lower_transposed_convolution ||
         op->lower == gri_lower_perforated_convolution ||
         op->lower == gri_lower_sampled_convolution))
        return 1;
    /* Times a vector, a product has no axis for its columns. */
    if (op && op->lower == gri_lower_product && leaf->inputs[1]->tensor.rank > 1 &&
        gri_product_adds_plain_bias(leaf))
        return leaf->outputs[0]->tensor.rank - 1;
    if (op && (op->lower == gri_lower_batch_norm || op->lower == gri_lower_group_norm))
        return GRI_ONLY_AN_ACTIVATION;
    return GRI_NO_EPILOGUE;
}

static gr_status make_row_major(gri_lowering *lowering, gri_value **value)
{
    return gri_require_layout(lowering, value, GRI_ROW_MAJOR);
}

static bool slides_on_floats(const gri_leaf *leaf)
{
    const tuned_op *op = find_tuned(leaf);
    return op && (op->lower == gri_lower_convolution || op->lower == gri_lower_pool);
}

static bool chains(const gri_leaf *source, const gri_leaf *reader, const gri_target *target)
{
    return slides_on_floats(source) && slides_on_floats(reader) &&
           gri_pays_to_chain(source, reader, target);
}

/* Assembles the inputs that are in pieces, but for the data of the ops that can read those. */
static gr_status assemble_inputs(gri_lowering *lowering, gri_leaf *leaf, const tuned_op *op)
{
    static gri_cpu_lowering *const readers[] = {
        gri_lower_convolution, gri_lower_pool,       gri_lower_global_pool,
        gri_lower_slice,       gri_lower_split,      gri_lower_concat,
        gri_lower_shuffle,     gri_lower_batch_norm, gri_lower_perforated_convolution,
    };
    for (size_t i = 0; op && i < GRI_COUNT(readers); i++)
        if (op->lower == readers[i])
            return GR_OK;
    for (size_t port = 0; port < leaf->input_count; port++)
        GRI_TRY(gri_assemble_pieces(lowering, &leaf->inputs[port]));
    return GR_OK;
}

static gr_status lower(gri_lowering *lowering, gri_leaf *leaf)
{
    if (leaf->chained)
        return gri_lower_chain(lowering, leaf);
    const tuned_op *op = find_tuned(leaf);
    GRI_TRY(assemble_inputs(lowering, leaf, op));
    if (op)
        return op->lower(lowering, leaf, op->variant);
    if (leaf->op->as_activation && fits(leaf, &(tuned_op){0})) {
        gri_call call;
        gri_activation activation;
        GRI_TRY(gri_leaf_call(leaf, lowering->arena, &call, lowering->error));
        if (leaf->op->as_activation(&call, &activation) && activation.kind != GRI_NO_ACTIVATION)
            return gri_lower_activation(lowering, leaf, activation);
    }
    for (size_t i = 0; i < leaf->input_count; i++)
        GRI_TRY(make_row_major(lowering, &leaf->inputs[i]));
    return gri_lower_reference(lowering, leaf);
}

#define CPU_DRIVERS                                                                                \
    .epilogue_axis = epilogue_axis, .chains = chains, .lower = lower,                              \
    .make_row_major = make_row_major

const gri_backend gri_cpu_backend = {.name = "cpu", CPU_DRIVERS};

/* The same drivers, for a target whose kernels come from backends/arm/. */
const gri_backend gri_arm_backend = {.name = "arm", CPU_DRIVERS};
