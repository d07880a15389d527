/* The `cpu` back end against the reference, on reductions and the normalisations built on them. */
#include "support/sketch.h"

#include "base/error.h"

static source reduction(sketch *draft, const char **kernel)
{
    static const char *const ops[] = {"ReduceSum", "ReduceMean", "ReduceL1",       "ReduceL2",
                                      "ReduceMax", "ReduceMin",  "ReduceSumSquare"};
    *kernel = "reduce";
    gr_tensor shape = pick_any_shape(draft, 1);
    int first = pick(draft, 0, shape.rank - 1);
    int count = pick(draft, 1, shape.rank - first);
    int64_t axes[GR_MAX_RANK];
    for (int i = 0; i < count; i++)
        axes[i] = first + i;
    /* Mostly of one sign, so that a long sum has a small relative error. */
    source input = random_input(draft, &shape);
    input = APPLY(draft, "Add", input, scalar(draft, 0.75F));
    const char *op = pick_name(draft, ops, GRI_COUNT(ops));
    source result = APPLY(draft, op, input, integers(draft, axes, count));
    gr_set_int(result.node, "keepdims", pick(draft, 0, 1));
    return result;
}

static source layer_norm(sketch *draft, const char **kernel)
{
    bool centres = pick(draft, 0, 2);
    *kernel = centres ? "layer_norm" : "rms_norm";
    gr_tensor shape = pick_any_shape(draft, 1);
    int axis = pick(draft, 0, 1) ? shape.rank - 1 : pick(draft, 0, shape.rank - 1);
    gr_tensor row = gr_tensor_wrap(NULL, GR_FLOAT32, shape.shape + axis, shape.rank - axis);
    source operands[3] = {random_input(draft, &shape)};
    operands[1] = random_operand(draft, &row);
    operands[2] = random_operand(draft, &row);
    source result = apply(draft, centres ? "LayerNormalization" : "RMSNormalization", operands,
                          centres ? (size_t)pick(draft, 2, 3) : 2);
    gr_set_int(result.node, "axis", axis);
    gr_set_float(result.node, "epsilon", 0.01F);
    return result;
}

static source group_norm(sketch *draft, const char **kernel)
{
    *kernel = "group_norm";
    bool has_groups = pick(draft, 0, 1);
    int groups = pick(draft, 1, 6);
    int rank = pick(draft, 3, 5);
    gr_tensor shape = pick_shape(draft, rank, rank == 3 ? 20000 : rank == 4 ? 60 : 12);
    shape.shape[0] = pick(draft, 1, 3);
    shape.shape[1] = (int64_t)groups * pick(draft, 1, rank == 3 ? 1 : 7);
    source operands[3] = {random_input(draft, &shape)};
    operands[0] = APPLY(draft, "Add", operands[0], scalar(draft, 3));
    operands[1] = random_operand(draft, SHAPE(shape.shape[1]));
    operands[2] = random_operand(draft, SHAPE(shape.shape[1]));
    source result = apply(draft, has_groups ? "GroupNormalization" : "InstanceNormalization",
                          operands, GRI_COUNT(operands));
    if (has_groups)
        gr_set_int(result.node, "num_groups", groups);
    gr_set_float(result.node, "epsilon", 0.01F);
    return result;
}

static source local_response(sketch *draft, const char **kernel)
{
    *kernel = "lrn";
    gr_tensor shape = pick_any_shape(draft, 3);
    source result = APPLY(draft, "LRN", random_input(draft, &shape));
    gr_set_int(result.node, "size", pick(draft, 1, 8));
    if (pick(draft, 0, 2)) {
        gr_set_float(result.node, "alpha", 2);
        gr_set_float(result.node, "beta", 0.6F);
        gr_set_float(result.node, "bias", 0.5F);
    }
    return result;
}

MATCHES_THE_REFERENCE(reduction, 250, 2e-6)
MATCHES_THE_REFERENCE(layer_norm, 60, 5e-6)
MATCHES_THE_REFERENCE(group_norm, 60, 1e-5)
MATCHES_THE_REFERENCE(local_response, 30, 1e-6)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reduction_matches_the_reference),
        cmocka_unit_test(layer_norm_matches_the_reference),
        cmocka_unit_test(group_norm_matches_the_reference),
        cmocka_unit_test(local_response_matches_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
