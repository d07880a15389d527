/* Jobs that make each element from those at the same place. */
#include "backends/opencl/ops.h"
#include "nodes/op.h"

static gr_status launch_unary(gri_cl_draft *draft, gri_cl_function function)
{
    gri_cl_unary given = {gri_cl_count(draft->operation->outputs[0]), function};
    draft->kernel->name = "unary";
    return GRI_CL_LAUNCH(draft, "unary", given.count, &given, 0, GRI_CL_OUTPUT);
}

/* The variant is 0 for an activation. */
gr_status gri_cl_write_unary(gri_cl_draft *draft)
{
    const gri_activation *own = gri_cl_parameters(draft->operation);
    if (draft->variant == GRI_CL_ROUND_TO_HALF) /* which has no parameters */
        return launch_unary(draft, (gri_cl_function){GRI_CL_ROUND_TO_HALF});
    int kind = draft->variant ? draft->variant : (int)own->kind;
    return launch_unary(draft, (gri_cl_function){kind, own->alpha, own->beta});
}

/* Combines input `right` with `left`, which is an input or the output so far. */
static gr_status launch_binary(gri_cl_draft *draft, gri_cl_binary given, int left, int right)
{
    const gr_tensor *const *inputs = draft->operation->inputs;
    const gr_tensor *output = draft->operation->outputs[0];
    given.sweep =
        gri_cl_broadcast(output, left == GRI_CL_OUTPUT ? output : inputs[left], inputs[right]);
    draft->kernel->name = "binary";
    return GRI_CL_LAUNCH(draft, "binary", given.sweep.count, &given, left, right, GRI_CL_OUTPUT);
}

gr_status gri_cl_write_binary(gri_cl_draft *draft)
{
    int count = gri_cl_input_count(draft->operation);
    if (count == 1)
        return launch_unary(draft, gri_cl_activation(draft->operation));
    for (int port = 1; port < count; port++) {
        gri_cl_binary given = {.operation = draft->variant, .divisor = 1};
        if (port == count - 1) {
            given.divisor = draft->variant == GRI_CL_MEAN ? (float)count : 1;
            given.activation = gri_cl_activation(draft->operation);
        }
        GRI_TRY(launch_binary(draft, given, port == 1 ? 0 : GRI_CL_OUTPUT, port));
    }
    return GR_OK;
}

gr_status gri_cl_write_clip(gri_cl_draft *draft)
{
    const gr_operation *operation = draft->operation;
    const gri_op *op = gri_leaf_of(operation)->op;
    gri_activation bounds;
    if (op->as_activation(&(gri_call){op, .inputs = operation->inputs}, &bounds))
        return launch_unary(draft, (gri_cl_function){GRI_CLAMP, bounds.alpha, bounds.beta});
    int clipped = 0;
    for (int port = 1; port <= 2; port++) {
        if (!operation->inputs[port])
            continue;
        gri_cl_binary given = {.operation = port == 1 ? GRI_CL_RAISE : GRI_CL_LOWER, .divisor = 1};
        GRI_TRY(launch_binary(draft, given, clipped, port));
        clipped = GRI_CL_OUTPUT;
    }
    return GR_OK;
}

gr_status gri_cl_write_batch_norm(gri_cl_draft *draft)
{
    const gr_operation *operation = draft->operation;
    const gri_batch_norm *parameters = gri_cl_parameters(operation);
    gri_cl_batch_norm given = {gri_cl_count(operation->inputs[0]),
                               gri_cl_spread_along(operation->inputs[0], 1), parameters->epsilon,
                               gri_cl_activation(operation)};
    draft->kernel->name = "batch_norm";
    return GRI_CL_LAUNCH(draft, "batch_norm", given.count, &given, 0, 1, 2, 3, 4, GRI_CL_OUTPUT);
}
