/* The `blas` back end: which leaves it takes. All its values are row-major. */
#include "backends/blas/step.h"
#include "backends/cpu/ops.h"

#include <limits.h>
#include <string.h>

static bool is_op(const gri_leaf *leaf, const char *name)
{
    return strcmp(leaf->op->name, name) == 0;
}

/* BLAS counts in ints. */
static bool suits(const gri_value *value)
{
    size_t count = gr_tensor_count(&value->tensor);
    return value->tensor.type == GR_FLOAT32 && count > 0 && count <= INT_MAX;
}

static const char *obstacle(const gri_backend *backend)
{
    (void)backend;
    return gri_openblas_load(&(gri_openblas){0});
}

/* The library comes last, so that only a leaf that will use it loads it. */
static bool claims(const gri_backend *backend, const gri_leaf *leaf)
{
    return leaf->kind == GRI_OP_LEAF &&
           (is_op(leaf, "Conv") || is_op(leaf, "Gemm") || is_op(leaf, "MatMul")) &&
           suits(leaf->inputs[0]) && suits(leaf->inputs[1]) && suits(leaf->outputs[0]) &&
           !obstacle(backend);
}

static int epilogue_axis(const gri_leaf *leaf)
{
    if (is_op(leaf, "Conv"))
        return 1;
    /* Times a vector, a product has no axis for its columns. */
    return leaf->inputs[1]->tensor.rank > 1 && gri_product_adds_plain_bias(leaf)
               ? leaf->outputs[0]->tensor.rank - 1
               : GRI_NO_EPILOGUE;
}

static gr_status lower(gri_lowering *lowering, gri_leaf *leaf)
{
    return is_op(leaf, "Conv") ? gri_blas_lower_convolution(lowering, leaf)
                               : gri_blas_lower_product(lowering, leaf);
}

const gri_backend gri_blas_backend = {
    .name = "blas",
    .description = "OpenBLAS",
    .obstacle = obstacle,
    .claims = claims,
    .refusal = "runs only float32 Conv, Gemm and MatMul of fixed shapes, and what fuses into them",
    .epilogue_axis = epilogue_axis,
    .lower = lower,
};
