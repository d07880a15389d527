/* An If leaf. Each branch that can be taken is a plan of its own. */
#include "plan/call.h"
#include "plan/passes.h"

gr_status gri_read_condition(const gr_tensor *condition, bool *holds, gr_error *error)
{
    if (condition->type != GR_BOOL || gr_tensor_count(condition) != 1)
        return GRI_FAIL(error, GR_INVALID, "input 0 (the condition) must be one bool, not %s",
                        gri_tensor_text(condition).text);
    *holds = condition->data && *(const uint8_t *)condition->data;
    return GR_OK;
}

static gr_status check_ports(const gri_leaf *leaf, gr_error *error)
{
    size_t wanted = 1;
    for (size_t side = 0; side < 2; side++) {
        const gr_node *branch = leaf->node->children.items[side];
        wanted = gri_max(wanted, 1 + branch->inputs.count);
        if (branch->outputs.count < leaf->output_count)
            return GRI_FAIL(error, GR_INVALID,
                            "its output %zu is used, but its branch '%s' has only %zu",
                            leaf->output_count - 1, branch->name, branch->outputs.count);
    }
    if (leaf->input_count > wanted)
        return GRI_FAIL(error, GR_INVALID, "neither branch takes input %zu", leaf->input_count - 1);
    for (size_t port = 0; port < wanted; port++)
        if (port >= leaf->input_count || !leaf->inputs[port])
            return GRI_FAIL(error, GR_INVALID, "input %zu is not connected", port);
    return GR_OK;
}

/* A branch may not suit the shapes at hand, and that is often what the condition tests. So while
 * the other can be taken, its error waits for a run that takes it. */
static gr_status compile_branch(gri_compilation *compilation, const gri_leaf *leaf, bool holds,
                                bool may_fail, gri_if_step *step)
{
    const gr_node *branch = leaf->node->children.items[holds];
    gri_value *inputs = GRI_NEW(compilation->arena, gri_value, branch->inputs.count);
    if (!inputs)
        return GRI_NO_MEMORY(compilation->error);
    for (size_t port = 0; port < branch->inputs.count; port++)
        inputs[port] = *leaf->inputs[port + 1];
    gr_error cause;
    gr_plan *child;
    gr_status status = gri_compile_child(compilation, leaf, branch, inputs, &child, &cause);
    if (status == GR_OK) {
        step->branches[holds] = child;
        gri_add_run_bytes(compilation->plan, child->run_bytes, 1);
        return GR_OK;
    }
    if (status != GR_INVALID || !may_fail)
        return GRI_FAIL(compilation->error, status, "%s", cause.message);
    gr_plan *plan = compilation->plan;
    step->obstacle = gri_arena_format(&plan->arena, "the branch '%s' cannot be taken: %s",
                                      branch->name, cause.message);
    return step->obstacle && GRI_PUSH(&plan->arena, &plan->warnings, step->obstacle)
               ? GR_OK
               : GRI_NO_MEMORY(compilation->error);
}

/* Its readers get the constant, and the step a value that nothing reads. */
static gr_status pass_on_constant(gri_compilation *compilation, gri_leaf *leaf, size_t port,
                                  const gri_operand *result)
{
    gri_value *output = leaf->outputs[port];
    leaf->outputs[port] =
        gri_arena_copy(compilation->arena, &(gri_value){.tensor = output->tensor, .producer = leaf},
                       1, sizeof *output);
    if (!leaf->outputs[port])
        return GRI_NO_MEMORY(compilation->error);
    output->tensor = result->tensor;
    output->blob = result->blob;
    output->producer = NULL;
    return GR_OK;
}

static gr_status shape_output(gri_compilation *compilation, gri_leaf *leaf, const gri_if_step *step,
                              size_t port)
{
    const gri_operand *a = step->branches[step->branches[0] == NULL]->outputs.items[port].operand;
    const gri_operand *b = step->branches[step->branches[1] != NULL]->outputs.items[port].operand;
    if (a->tensor.type == GR_POINTER || b->tensor.type == GR_POINTER)
        return GRI_FAIL(compilation->error, GR_UNSUPPORTED, "output %zu is a pointer", port);
    if (a->tensor.type != b->tensor.type && a->tensor.type != GR_NO_TYPE &&
        b->tensor.type != GR_NO_TYPE)
        return GRI_FAIL(compilation->error, GR_INVALID,
                        "output %zu is %s in one branch and %s in the other", port,
                        gr_type_name(b->tensor.type), gr_type_name(a->tensor.type));
    gri_value *output = leaf->outputs[port];
    output->is_dynamic = a->storage == GRI_IN_POOL || b->storage == GRI_IN_POOL ||
                         !gri_same_shape(&a->tensor, &b->tensor);
    gri_reshape(&output->tensor, output->is_dynamic ? &(gr_tensor){.rank = GR_ANY} : &a->tensor);
    return a == b && a->blob ? pass_on_constant(compilation, leaf, port, a) : GR_OK;
}

gr_status gri_infer_if(gri_compilation *compilation, gri_leaf *leaf)
{
    GRI_TRY(check_ports(leaf, compilation->error));
    const gri_value *condition = leaf->inputs[0];
    bool holds = false;
    if (!condition->is_dynamic)
        GRI_TRY(gri_read_condition(&condition->tensor, &holds, compilation->error));
    gri_if_step *step = leaf->parameters = GRI_NEW(&compilation->plan->arena, gri_if_step, 1);
    if (!step)
        return GRI_NO_MEMORY(compilation->error);
    step->index = compilation->plan->nest_count++;
    step->output_count = leaf->output_count;
    GRI_TRY(compile_branch(compilation, leaf, holds, !gri_is_constant(condition), step));
    if (!gri_is_constant(condition))
        GRI_TRY(compile_branch(compilation, leaf, true, !step->obstacle, step));
    leaf->outputs = gri_arena_copy(compilation->arena, leaf->outputs, leaf->output_count,
                                   sizeof *leaf->outputs);
    if (!leaf->outputs)
        return GRI_NO_MEMORY(compilation->error);
    for (size_t port = 0; port < leaf->output_count; port++)
        GRI_TRY(shape_output(compilation, leaf, step, port));
    return GR_OK;
}

gr_status gri_lower_if(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_step step = gri_step_of(leaf, "if");
    return gri_emit_own(compilation, leaf, GRI_IF_STEP, &step);
}
