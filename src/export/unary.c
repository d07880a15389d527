/* Functions of one element, in the layout of their input. */
#include "export/ops.h"

#include "export/convolution.h"

#include <math.h>
#include <string.h>

enum {
    BYTE_VALUES = 256
};

static gri_layer start_unary(gri_lowering *lowering, const gri_leaf *leaf, const char *kind)
{
    gri_layer layer = gri_start_layer(lowering, kind);
    gri_layer_read(&layer, "input", leaf->inputs[0]);
    gri_layer_write(&layer, "output", leaf->outputs[0]);
    leaf->outputs[0]->layout = leaf->inputs[0]->layout & GRI_AXIS_1_LAST;
    layer.overwrites = 1;
    return layer;
}

static void start_shape(gri_layer *layer, const gri_leaf *leaf, const char *type)
{
    gri_layer_shape(layer, type);
    gri_layer_int(layer, "count", (int64_t)gr_tensor_count(&leaf->outputs[0]->tensor));
}

static const struct activation_names {
    const char *kind;
    const char *word;
} activations[] = {
    [GRI_CLAMP] = {"clip", "CLAMP"},
    [GRI_LEAKY_RELU] = {"leaky_relu", "LEAKY_RELU"},
    [GRI_SIGMOID] = {"sigmoid", "SIGMOID"},
    [GRI_TANH] = {"tanh", "TANH"},
    [GRI_HARD_SIGMOID] = {"hard_sigmoid", "HARD_SIGMOID"},
    [GRI_HARD_SWISH] = {"hard_swish", "HARD_SWISH"},
    [GRI_SWISH] = {"swish", "SWISH"},
    [GRI_GELU] = {"gelu", "GELU"},
    [GRI_GELU_BY_TANH] = {"gelu", "GELU_BY_TANH"},
    [GRI_SOFTPLUS] = {"softplus", "SOFTPLUS"},
    [GRI_MISH] = {"mish", "MISH"},
    [GRI_ELU] = {"elu", "ELU"},
};

void gri_describe_activation(gri_layer *layer, gri_activation activation)
{
    /* An endless bound is left out, as only <math.h> could spell it. */
    bool has_alpha = activation.kind != GRI_CLAMP || activation.alpha != -INFINITY;
    bool has_beta = activation.kind != GRI_CLAMP || activation.beta != INFINITY;
    if (activation.kind == GRI_NO_ACTIVATION || (!has_alpha && !has_beta))
        return;
    const char *word = has_alpha ? activations[activation.kind].word : "AT_MOST";
    gri_layer_word(layer, "activation.kind", has_beta ? word : "AT_LEAST");
    if (has_alpha && activation.alpha != 0)
        gri_layer_float(layer, "activation.alpha", activation.alpha);
    if (has_beta && activation.beta != 0)
        gri_layer_float(layer, "activation.beta", activation.beta);
}

gr_status gri_export_activation(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    gri_call call;
    gri_activation activation;
    GRI_TRY(gri_leaf_call(leaf, lowering->arena, &call, lowering->error));
    if (!leaf->op->as_activation(&call, &activation))
        return gri_refuse_layer(lowering, leaf, "its bounds are not constant");
    bool is_relu = strcmp(leaf->op->name, "Relu") == 0;
    gri_layer layer =
        start_unary(lowering, leaf, is_relu ? "relu" : activations[activation.kind].kind);
    start_shape(&layer, leaf, "activate_f32_shape");
    gri_describe_activation(&layer, activation);
    gri_layer_call(&layer, GRI_KERNEL("activate_f32"), NULL);
    return gri_emit_layer(&layer);
}

gr_status gri_export_unary(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    static const char *const names[][2] = {
        [GRI_EXPORT_NEG] = {"neg", "UNARY_NEG"},
        [GRI_EXPORT_ABS] = {"abs", "UNARY_ABS"},
        [GRI_EXPORT_SQRT] = {"sqrt", "UNARY_SQRT"},
        [GRI_EXPORT_EXP] = {"exp", "UNARY_EXP"},
        [GRI_EXPORT_LOG] = {"log", "UNARY_LOG"},
        [GRI_EXPORT_RECIPROCAL] = {"reciprocal", "UNARY_RECIPROCAL"},
        [GRI_EXPORT_ERF] = {"erf", "UNARY_ERF"},
    };
    gri_layer layer = start_unary(lowering, leaf, names[variant][0]);
    start_shape(&layer, leaf, "unary_f32_shape");
    gri_layer_word(&layer, "function", names[variant][1]);
    gri_layer_call(&layer, GRI_KERNEL("unary_f32"), NULL);
    return gri_emit_layer(&layer);
}

gr_status gri_export_power(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    gri_value *base = leaf->inputs[0];
    const gri_value *exponent = leaf->inputs[1];
    bool is_fixed = gri_is_constant(exponent) && gr_tensor_count(&exponent->tensor) == 1 &&
                    exponent->tensor.rank <= base->tensor.rank;
    double power = is_fixed ? gri_load_double(&exponent->tensor, 0) : 0;
    if (power == 2)
        return gri_emit_binary_layer(lowering, GRI_INTEGER_MULTIPLY, base, base, leaf->outputs[0]);
    if (power == 0.5)
        return gri_export_unary(lowering, leaf, GRI_EXPORT_SQRT);
    return gri_refuse_layer(lowering, leaf, "its exponent is not a constant 2 or 0.5");
}

/* The op's reference fills the table, which also takes care of how uint8 is stored. */
gr_status gri_export_table(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    if (!gri_has_constants_from(leaf, 1))
        return gri_refuse_layer(lowering, leaf, "its bounds are not constant");
    const gri_value *input = leaf->inputs[0];
    gri_value *output = leaf->outputs[0];
    gri_layer layer = start_unary(lowering, leaf, "lookup");
    if (!output->is_output)
        output->layout |= gri_kernel_layout(&output->tensor, false);
    uint8_t *table = gri_layer_table(&layer, "table", GR_INT8, BYTE_VALUES);
    GRI_TRY(layer.status);
    uint8_t bytes[BYTE_VALUES];
    for (int i = 0; i < BYTE_VALUES; i++)
        bytes[i] = (uint8_t)(input->layout & GRI_LESS_128 ? i ^ 0x80 : i);
    gr_tensor **inputs = gri_tensors_of(lowering->arena, leaf->inputs, leaf->input_count);
    if (!inputs)
        return GRI_NO_MEMORY(lowering->error);
    gr_tensor from = gr_tensor_wrap(bytes, input->tensor.type, GR_INTS(BYTE_VALUES));
    gr_tensor to = gr_tensor_wrap(table, output->tensor.type, GR_INTS(BYTE_VALUES));
    gri_call call;
    GRI_TRY(gri_leaf_call(leaf, lowering->arena, &call, lowering->error));
    inputs[0] = &from;
    call.inputs = (const gr_tensor *const *)inputs;
    call.outputs = (gr_tensor *[]){&to};
    GRI_TRY(gri_op_compute(&call));
    for (int i = 0; output->layout & GRI_LESS_128 && i < BYTE_VALUES; i++)
        table[i] ^= 0x80;
    start_shape(&layer, leaf, "lookup_s8_shape");
    gri_layer_call(&layer, GRI_KERNEL("lookup_s8"), NULL);
    return gri_emit_layer(&layer);
}
