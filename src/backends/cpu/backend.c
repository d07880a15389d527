/* The `cpu` back end: which leaves have a tuned lowering. The rest run their op's reference. */
#include "backends/cpu/layout.h"
#include "backends/cpu/ops.h"

#include <string.h>

typedef struct tuned_op {
    const char *name;
    gri_cpu_lowering *lower;
    int variant;
    bool (*applies)(const gri_leaf *leaf); /* NULL means always */
} tuned_op;

static bool has_one_or_two_spatial_axes(const gri_leaf *leaf)
{
    int rank = leaf->inputs[0]->tensor.rank;
    return rank == 3 || rank == 4;
}

static bool has_spatial_axes(const gri_leaf *leaf)
{
    return leaf->inputs[0]->tensor.rank > 2;
}

static bool reduces_the_spatial_axes(const gri_leaf *leaf)
{
    const gri_reduction *reduction = leaf->parameters;
    for (int axis = 0; axis < leaf->inputs[0]->tensor.rank; axis++) {
        if (reduction->reduced[axis] != (axis >= 2))
            return false;
    }
    return has_spatial_axes(leaf);
}

static bool has_two_inputs(const gri_leaf *leaf)
{
    return leaf->input_count == 2;
}

/* Activations are not listed: an op says itself that it is one. */
static const tuned_op tuned_ops[] = {
    {"Conv", gri_lower_convolution, 0, has_one_or_two_spatial_axes},
    {"Gemm", gri_lower_product},
    {"MatMul", gri_lower_product},
    {"MaxPool", gri_lower_pool, GRI_POOL_MAXIMUM, has_one_or_two_spatial_axes},
    {"AveragePool", gri_lower_pool, GRI_POOL_AVERAGE, has_one_or_two_spatial_axes},
    {"GlobalMaxPool", gri_lower_spatial_reduction, GRI_POOL_MAXIMUM, has_spatial_axes},
    {"GlobalAveragePool", gri_lower_spatial_reduction, GRI_POOL_AVERAGE, has_spatial_axes},
    {"ReduceMean", gri_lower_spatial_reduction, GRI_POOL_AVERAGE, reduces_the_spatial_axes},
    {"Neg", gri_lower_unary, GRI_NEGATE},
    {"Abs", gri_lower_unary, GRI_ABSOLUTE},
    {"Sqrt", gri_lower_unary, GRI_SQUARE_ROOT},
    {"Exp", gri_lower_unary, GRI_EXPONENTIAL},
    {"Add", gri_lower_binary, GRI_ADD},
    {"Sub", gri_lower_binary, GRI_SUBTRACT},
    {"Mul", gri_lower_binary, GRI_MULTIPLY},
    {"Div", gri_lower_binary, GRI_DIVIDE},
    {"Max", gri_lower_binary, GRI_MAXIMUM, has_two_inputs},
    {"Min", gri_lower_binary, GRI_MINIMUM, has_two_inputs},
    {"BatchNormalization", gri_lower_batch_norm},
    {"Softmax", gri_lower_softmax},
    {"Concat", gri_lower_concat},
    {"Transpose", gri_lower_transpose},
};

static bool works_on_floats(const gri_leaf *leaf)
{
    for (size_t i = 0; i < leaf->input_count; i++) {
        const gri_value *input = leaf->inputs[i];
        if (input && gri_op_input(leaf->op, i)->use == GRI_DATA &&
            (input->tensor.type != GR_FLOAT32 || gr_tensor_count(&input->tensor) == 0))
            return false;
    }
    return leaf->output_count == 1 && leaf->outputs[0]->tensor.type == GR_FLOAT32;
}

static const tuned_op *find_tuned(const gri_leaf *leaf)
{
    for (size_t i = 0; i < GRI_COUNT(tuned_ops); i++) {
        const tuned_op *op = &tuned_ops[i];
        if (strcmp(op->name, leaf->op->name) == 0)
            return works_on_floats(leaf) && (!op->applies || op->applies(leaf)) ? op : NULL;
    }
    return NULL;
}

static int epilogue_axis(const gri_leaf *leaf)
{
    const tuned_op *op = find_tuned(leaf);
    if (op && op->lower == gri_lower_convolution)
        return 1;
    /* Times a vector, a product has no axis for its columns. */
    if (op && op->lower == gri_lower_product && leaf->inputs[1]->tensor.rank > 1 &&
        gri_product_adds_plain_bias(leaf))
        return leaf->outputs[0]->tensor.rank - 1;
    return -1;
}

static gr_status make_row_major(gri_lowering *lowering, gri_value **value)
{
    return gri_require_layout(lowering, value, GRI_ROW_MAJOR);
}

static gr_status lower(gri_lowering *lowering, gri_leaf *leaf)
{
    const tuned_op *op = find_tuned(leaf);
    if (op)
        return op->lower(lowering, leaf, op->variant);
    if (leaf->op->as_activation && works_on_floats(leaf)) {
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

const gri_backend gri_cpu_backend = {
    .name = "cpu",
    .epilogue_axis = epilogue_axis,
    .lower = lower,
    .make_row_major = make_row_major,
};
