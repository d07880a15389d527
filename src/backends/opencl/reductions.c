/* Jobs that reduce lines: reductions, global pools, softmax and normalisations. */
#include "backends/opencl/ops.h"
#include "nodes/rules.h"

static gr_status reduce(gri_cl_draft *draft, const gri_reduction *axes)
{
    const gr_tensor *input = draft->operation->inputs[0];
    gri_cl_reduction given = {
        .kept = GRI_CL_ONE_POSITION, .folded = GRI_CL_ONE_POSITION, .operation = draft->variant};
    for (int axis = input->rank - 1; axis >= 0; axis--)
        gri_cl_sweep_add(axes->reduced[axis] ? &given.folded : &given.kept, input->shape[axis],
                         gri_stride(input, axis), 0);
    given.teams = gri_cl_form_teams(draft->device, given.kept.count, given.folded.count,
                                    given.folded.axes[0].strides[0] == 1);
    draft->kernel->name = "reduce";
    return GRI_CL_LAUNCH(draft, "reduce", gri_cl_members(given.teams), &given, 0, GRI_CL_OUTPUT);
}

gr_status gri_cl_write_reduction(gri_cl_draft *draft)
{
    return reduce(draft, gri_cl_parameters(draft->operation));
}

gr_status gri_cl_write_global_pool(gri_cl_draft *draft)
{
    gri_reduction spatial;
    for (int axis = 0; axis < GR_MAX_RANK; axis++)
        spatial.reduced[axis] = axis >= 2;
    return reduce(draft, &spatial);
}

gr_status gri_cl_write_softmax(gri_cl_draft *draft)
{
    const gr_tensor *input = draft->operation->inputs[0];
    const gri_along_axis *along = gri_cl_parameters(draft->operation);
    gri_cl_spread line = gri_cl_spread_along(input, along->axis);
    gri_cl_softmax given = {
        gri_cl_form_teams(draft->device, gri_cl_count(input) / line.count, line.count,
                          line.run == 1),
        .stride = line.run,
        .gives_logarithm = draft->variant,
    };
    draft->kernel->name = "softmax";
    return GRI_CL_LAUNCH(draft, "softmax", gri_cl_members(given.teams), &given, 0, GRI_CL_OUTPUT);
}

/* The scale and the bias come in shapes that broadcast to the input. */
static gr_status normalise(gri_cl_draft *draft, int lines, bool is_centred, const gr_tensor *scale,
                           const gr_tensor *bias)
{
    const gr_operation *operation = draft->operation;
    const gr_tensor *input = operation->inputs[0];
    const gri_normalization *parameters = gri_cl_parameters(operation);
    gri_cl_norm given = {
        gri_cl_form_teams(draft->device, lines, gri_cl_count(input) / lines, true),
        gri_cl_broadcast(input, scale, bias),
        is_centred,
        parameters->epsilon,
        gri_cl_activation(operation),
    };
    draft->kernel->name = "normalise";
    return GRI_CL_LAUNCH(draft, "normalise", gri_cl_members(given.teams), &given, 0, 1,
                         gri_cl_optional_port(operation, 2), GRI_CL_OUTPUT);
}

gr_status gri_cl_write_layer_norm(gri_cl_draft *draft)
{
    const gr_tensor *const *inputs = draft->operation->inputs;
    const gri_normalization *parameters = gri_cl_parameters(draft->operation);
    bool has_bias = gri_cl_optional_port(draft->operation, 2) != GRI_CL_NO_PORT;
    return normalise(draft, (int)gri_extent_product(inputs[0], 0, parameters->axis), draft->variant,
                     inputs[1], inputs[has_bias ? 2 : 1]);
}

gr_status gri_cl_write_group_norm(gri_cl_draft *draft)
{
    const gr_tensor *const *inputs = draft->operation->inputs;
    const gri_normalization *parameters = gri_cl_parameters(draft->operation);
    gr_tensor by_channel = gri_vector_before_axes(inputs[1], inputs[0]->rank - 2);
    return normalise(draft, (int)(inputs[0]->shape[0] * parameters->groups), true, &by_channel,
                     &by_channel);
}
