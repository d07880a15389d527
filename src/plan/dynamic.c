/* Ops downstream of a shape that depends on data. Each run infers their shapes, and runs their
 * reference. */
#include "plan/passes.h"

bool gri_op_needs_the_run(const gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->input_count; port++) {
        const gri_value *input = leaf->inputs[port];
        const gri_input_rule *rule = gri_op_input(leaf->op, port);
        bool is_read = rule && (rule->use == GRI_DECIDES_SHAPE || leaf->op->bounds_outputs);
        if (input && (input->is_dynamic ||
                      (is_read && !gri_is_constant(input) && gr_tensor_count(&input->tensor) > 0)))
            return true;
    }
    return false;
}

gr_status gri_infer_dynamic(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_call call;
    GRI_TRY(gri_leaf_call(leaf, compilation->arena, &call, compilation->error));
    for (size_t port = 0; port < leaf->output_count; port++) {
        leaf->outputs[port]->tensor.rank = GR_ANY;
        leaf->outputs[port]->is_dynamic = true;
    }
    return gri_op_check_wiring(&call);
}

gr_status gri_lower_dynamic(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_dynamic_step parameters = {.op = leaf->op, .output_count = leaf->output_count};
    GRI_TRY(gri_attributes_copy(&leaf->node->attributes, &compilation->plan->arena,
                                &parameters.attributes, compilation->error));
    gri_value **outputs = GRI_NEW(compilation->arena, gri_value *, leaf->output_count + 1);
    gri_value *working_memory = GRI_NEW(compilation->arena, gri_value, 1);
    if (!outputs || !working_memory)
        return GRI_NO_MEMORY(compilation->error);
    for (size_t port = 0; port < leaf->output_count; port++)
        outputs[port] = leaf->outputs[port];
    working_memory->is_dynamic = true;
    outputs[leaf->output_count] = working_memory;

    gri_step step = gri_step_of(leaf, "reference.dynamic");
    step.parameters = &parameters;
    step.parameter_bytes = sizeof parameters;
    step.scratch_bytes = leaf->op->parameter_bytes;
    step.outputs = outputs;
    step.output_count++;
    return gri_emit_own(compilation, leaf, GRI_DYNAMIC_STEP, &step);
}
