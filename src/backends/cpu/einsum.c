/* Einsum of two operands, as a batch of matrix products between reorderings. */
#include "backends/cpu/layout.h"
#include "backends/cpu/ops.h"

typedef enum role {
    BATCH,
    ROWS,
    DEPTH,
    COLUMNS,
    ROLES,
} role;

enum {
    MATRIX_AXES = 3
};

/* Axes of extent 1 count for nothing. */
static bool has_label(const gri_leaf *leaf, size_t operand, int label)
{
    const gri_einsum *einsum = leaf->parameters;
    const gr_tensor *tensor = &leaf->inputs[operand]->tensor;
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (einsum->labels[operand][axis] == label && tensor->shape[axis] > 1)
            return true;
    }
    return false;
}

static role role_of(const gri_leaf *leaf, int label)
{
    if (label >= leaf->outputs[0]->tensor.rank)
        return DEPTH;
    if (!has_label(leaf, 1, label))
        return ROWS;
    return has_label(leaf, 0, label) ? BATCH : COLUMNS;
}

bool gri_einsum_is_a_product(const gri_leaf *leaf)
{
    const gri_einsum *einsum = leaf->parameters;
    if (leaf->input_count != 2)
        return false;
    for (int label = leaf->outputs[0]->tensor.rank; label < einsum->label_count; label++) {
        if (has_label(leaf, 0, label) != has_label(leaf, 1, label))
            return false;
    }
    return true;
}

static gr_status rearrange(gri_lowering *lowering, const gri_sweep *sweep, gri_value *input,
                           gri_value *output)
{
    bool in_order =
        sweep->rank == 0 || (sweep->rank == 1 && sweep->axes[0].strides[GRI_SWEEP_A] == 1);
    return in_order ? gri_emit_view(lowering, input, output)
                    : gri_emit_reorder(lowering, "transpose", sweep, input, output);
}

/* An operand, with its labels gathered into three axes. A repeated label steps along a diagonal. */
static gr_status gather_labels(gri_lowering *lowering, const gri_leaf *leaf, size_t operand,
                               const role order[MATRIX_AXES], gri_value **matrices)
{
    const gri_einsum *einsum = leaf->parameters;
    gri_value *input = leaf->inputs[operand];
    size_t strides[GRI_EINSUM_LABELS] = {0};
    for (int axis = 0; axis < input->tensor.rank; axis++) {
        if (input->tensor.shape[axis] > 1)
            strides[einsum->labels[operand][axis]] += gri_stride_of(input, axis);
    }
    gr_tensor like = gr_tensor_wrap(NULL, GR_FLOAT32, GR_INTS(1, 1, 1));
    gri_sweep sweep = gri_sweep_make();
    for (int axis = MATRIX_AXES - 1; axis >= 0; axis--) {
        for (int label = einsum->label_count - 1; label >= 0; label--) {
            if (role_of(leaf, label) != order[axis])
                continue;
            gri_sweep_add(&sweep, (size_t)einsum->extents[label], strides[label], 0);
            like.shape[axis] *= einsum->extents[label];
        }
    }
    GRI_TRY(gri_new_value(lowering, &like, matrices));
    return rearrange(lowering, &sweep, input, *matrices);
}

/* Follows the output's axes through the products. */
static gri_sweep scatter_labels(const gri_leaf *leaf, const gri_product *shape)
{
    const gr_tensor *output = &leaf->outputs[0]->tensor;
    size_t strides[ROLES] = {
        [BATCH] = shape->rows * shape->columns, [ROWS] = shape->columns, [COLUMNS] = 1};
    gri_sweep sweep = gri_sweep_make();
    for (int label = output->rank - 1; label >= 0; label--) {
        size_t *stride = &strides[role_of(leaf, label)];
        gri_sweep_add(&sweep, (size_t)output->shape[label], *stride, 0);
        *stride *= (size_t)output->shape[label];
    }
    return sweep;
}

gr_status gri_lower_einsum(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    gri_value *operands[3] = {NULL};
    GRI_TRY(gather_labels(lowering, leaf, 0, (role[]){BATCH, ROWS, DEPTH}, &operands[0]));
    GRI_TRY(gather_labels(lowering, leaf, 1, (role[]){BATCH, DEPTH, COLUMNS}, &operands[1]));
    gr_tensor like = operands[0]->tensor;
    gri_product shape = {(size_t)like.shape[1], (size_t)like.shape[2],
                         (size_t)operands[1]->tensor.shape[2], .alpha = 1};
    like.shape[2] = (int64_t)shape.columns;
    gri_value *products;
    GRI_TRY(gri_new_value(lowering, &like, &products));
    GRI_TRY(gri_emit_product(lowering, shape, operands, products));
    gri_sweep sweep = scatter_labels(leaf, &shape);
    return rearrange(lowering, &sweep, products, leaf->outputs[0]);
}
