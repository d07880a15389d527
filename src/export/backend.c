/* The back end that makes layers: which ops it knows, and for which targets. */
#include "export/arm_targets.h"
#include "export/convolution.h"
#include "export/export.h"
#include "export/ops.h"

#include <string.h>

#define FLOATS GRI_TYPE(GR_FLOAT32)
#define BYTES GRI_BYTE_TYPES

static gr_status convolve(gri_lowering *lowering, gri_leaf *leaf, int is_product)
{
    return (is_product ? gri_export_product : gri_export_convolution)(lowering, leaf);
}

static gr_status transpose(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    return gri_export_transpose(lowering, leaf);
}

/* An op may have a row for each kind of element. */
static const struct exported_op {
    const char *name;
    unsigned types; /* of the first input */
    gri_export_lowering *lower;
    int variant;
} exported_ops[] = {
    {"Conv", FLOATS, convolve, false},
    {"Gemm", FLOATS, convolve, true},
    {"MatMul", FLOATS, convolve, true},
    {"QLinearConv", BYTES, convolve, false},
    {"QLinearGemm", BYTES, convolve, true},
    {"QLinearMatMul", BYTES, convolve, true},

    {"MaxPool", FLOATS | BYTES, gri_export_pool, false},
    {"GlobalMaxPool", FLOATS | BYTES, gri_export_pool, false},
    {"AveragePool", FLOATS, gri_export_pool, true},
    {"GlobalAveragePool", FLOATS, gri_export_pool, true},
    {"QLinearAveragePool", BYTES, gri_export_pool, true},
    {"ReduceMean", FLOATS, gri_export_reduction, GRI_EXPORT_DIVIDE},
    {"ReduceSum", FLOATS, gri_export_reduction, GRI_INTEGER_ADD},
    {"ReduceMax", FLOATS, gri_export_reduction, GRI_INTEGER_MAXIMUM},
    {"ReduceMin", FLOATS, gri_export_reduction, GRI_INTEGER_MINIMUM},
    {"Softmax", FLOATS, gri_export_softmax, false},
    {"LogSoftmax", FLOATS, gri_export_softmax, true},
    {"QLinearSoftmax", BYTES, gri_export_integer_softmax},

    {"Add", FLOATS, gri_export_binary, GRI_INTEGER_ADD},
    {"Sum", FLOATS, gri_export_binary, GRI_INTEGER_ADD},
    {"Sub", FLOATS, gri_export_binary, GRI_INTEGER_SUBTRACT},
    {"Mul", FLOATS, gri_export_binary, GRI_INTEGER_MULTIPLY},
    {"Div", FLOATS, gri_export_binary, GRI_EXPORT_DIVIDE},
    {"PRelu", FLOATS, gri_export_binary, GRI_EXPORT_LEAK},
    {"Max", FLOATS | BYTES, gri_export_binary, GRI_INTEGER_MAXIMUM},
    {"Min", FLOATS | BYTES, gri_export_binary, GRI_INTEGER_MINIMUM},
    {"QLinearBinary", BYTES, gri_export_integer_binary},

    {"Relu", FLOATS, gri_export_activation},
    {"Clip", FLOATS, gri_export_activation},
    {"LeakyRelu", FLOATS, gri_export_activation},
    {"Sigmoid", FLOATS, gri_export_activation},
    {"Tanh", FLOATS, gri_export_activation},
    {"HardSigmoid", FLOATS, gri_export_activation},
    {"HardSwish", FLOATS, gri_export_activation},
    {"Swish", FLOATS, gri_export_activation},
    {"Gelu", FLOATS, gri_export_activation},
    {"Softplus", FLOATS, gri_export_activation},
    {"Mish", FLOATS, gri_export_activation},
    {"Elu", FLOATS, gri_export_activation},
    {"Selu", FLOATS, gri_export_activation},
    {"Neg", FLOATS, gri_export_unary, GRI_EXPORT_NEG},
    {"Abs", FLOATS, gri_export_unary, GRI_EXPORT_ABS},
    {"Sqrt", FLOATS, gri_export_unary, GRI_EXPORT_SQRT},
    {"Exp", FLOATS, gri_export_unary, GRI_EXPORT_EXP},
    {"Log", FLOATS, gri_export_unary, GRI_EXPORT_LOG},
    {"Reciprocal", FLOATS, gri_export_unary, GRI_EXPORT_RECIPROCAL},
    {"Erf", FLOATS, gri_export_unary, GRI_EXPORT_ERF},
    {"Pow", FLOATS, gri_export_power},
    {"Lookup", BYTES, gri_export_table},
    {"Relu", BYTES, gri_export_table},
    {"Clip", BYTES, gri_export_table},

    {"QuantizeLinear", FLOATS, gri_export_quantization},
    {"DequantizeLinear", BYTES, gri_export_quantization},
    {"Cast", GRI_ALL_TYPES, gri_export_cast},
    {"CastLike", GRI_ALL_TYPES, gri_export_cast},
    {"BatchNormalization", FLOATS, gri_export_batch_norm},
    {"LayerNormalization", FLOATS, gri_export_layer_norm, true},
    {"RMSNormalization", FLOATS, gri_export_layer_norm, false},

    {"Concat", FLOATS | BYTES, gri_export_concat},
    {"Split", FLOATS | BYTES, gri_export_split},
    {"Slice", FLOATS | BYTES, gri_export_slice},
    {"Expand", FLOATS | BYTES, gri_export_expand},
    {"ShuffleChannels", FLOATS | BYTES, gri_export_shuffle},
    {"DepthToSpace", FLOATS | BYTES, gri_export_walk},
    {"SpaceToDepth", FLOATS | BYTES, gri_export_walk},
    {"Pad", FLOATS | BYTES, gri_export_pad},
    {"Resize", FLOATS | BYTES, gri_export_resize},
    {"Upsample", FLOATS | BYTES, gri_export_resize},
    {"Tile", FLOATS | BYTES, gri_export_tile},
    {"Gather", FLOATS | BYTES, gri_export_gather},
    {"Transpose", GRI_ALL_TYPES, transpose},
};

static gr_status lower(gri_lowering *lowering, gri_leaf *leaf)
{
    if (leaf->op->is_view)
        return gri_export_view(lowering, leaf);
    const char *why = "";
    for (size_t i = 0; i < GRI_COUNT(exported_ops); i++) {
        const struct exported_op *op = &exported_ops[i];
        if (strcmp(op->name, leaf->op->name) != 0)
            continue;
        const gr_tensor *input = &leaf->inputs[0]->tensor;
        if (!(op->types & GRI_TYPE(input->type)))
            why = "it computes in neither float32 nor quantised bytes";
        else if (gr_tensor_count(input) == 0 && op->lower != gri_export_concat)
            why = "its input is empty";
        else if (leaf->output_count > 1 && op->lower != gri_export_split)
            why = "its second output is used";
        else
            return op->lower(lowering, leaf, op->variant);
    }
    return gri_refuse_layer(lowering, leaf, why);
}

static gr_status make_row_major(gri_lowering *lowering, gri_value **value)
{
    return gri_store_as(lowering, value, GRI_ROW_MAJOR);
}

gri_exporter gri_exporter_for(const gri_export_target *target)
{
    return (gri_exporter){{.name = target->name,
                           .epilogue_axis = gri_export_epilogue_axis,
                           .lower = lower,
                           .make_row_major = make_row_major},
                          target};
}

const gri_export_target *gri_export_target_at(size_t index)
{
    static const gri_export_target generic = {"generic"};
    static const gri_export_target *const targets[] = {
        &generic,
        &gri_neon_target,
        &gri_cortex_m4_target,
        &gri_helium_target,
    };
    return index < GRI_COUNT(targets) ? targets[index] : NULL;
}

gr_status gri_find_export_target(const char *name, const gri_export_target **target,
                                 gr_error *error)
{
    for (size_t i = 0; (*target = gri_export_target_at(i)); i++)
        if (strcmp((*target)->name, name) == 0)
            return GR_OK;
    gri_error_set(error, GR_INVALID, "there is no target named '%.200s'; there are", name);
    for (size_t i = 0; gri_export_target_at(i); i++)
        gri_error_append(error, "%s %s", i > 0 ? "," : "", gri_export_target_at(i)->name);
    return GR_INVALID;
}
