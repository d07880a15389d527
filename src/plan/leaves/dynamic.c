/* Ops downstream of a shape that depends on data. Each run infers their shapes. */
#include "plan/passes.h"

#include <stdio.h>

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

/* Ops that do more than an operation for each output have a cost of their own. One whose shape the
 * inputs' shapes do not settle would only be dynamic again. */
static bool deserves_a_plan(const gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->input_count; port++)
        if (leaf->inputs[port] && gri_op_input(leaf->op, port)->use == GRI_DECIDES_SHAPE &&
            !gri_is_constant(leaf->inputs[port]))
            return false;
    return leaf->op->flops && !leaf->op->bounds_outputs && !leaf->backend->unoptimised;
}

static gr_status set_apart(gri_compilation *compilation, const gri_leaf *leaf,
                           gri_dynamic_step *step)
{
    gr_plan *plan = compilation->plan;
    if (!GRI_RESERVE(&plan->arena, &plan->graphs, plan->graphs.count + 1))
        return GRI_NO_MEMORY(compilation->error);
    step->alone = plan->graphs.items[plan->graphs.count++] =
        gr_graph_create_with(&(gr_graph_options){sizeof(gr_graph_options), &plan->arena.allocator});
    step->index = plan->nest_count++;
    gr_node *root = gr_root(step->alone);
    gr_node *node = gr_create_node(root, leaf->name, leaf->op->name);
    if (node)
        node->attributes = step->attributes;
    for (size_t port = 0; port < leaf->input_count; port++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", port);
        if (leaf->inputs[port])
            gr_bind_input(node, gr_add_input(root, name, GR_NO_TYPE, NULL, GR_ANY), (int)port);
    }
    for (size_t port = 0; port < leaf->output_count; port++)
        gr_bind_output(node, (int)port, gr_add_output(root, "output"));
    return gri_graph_status(step->alone, compilation->error);
}

gr_status gri_lower_dynamic(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_dynamic_step parameters = {.op = leaf->op,
                                   .rounding = compilation->options.rounding,
                                   .no_winograd = compilation->options.no_winograd,
                                   .output_count = leaf->output_count};
    GRI_TRY(gri_attributes_copy(&leaf->node->attributes, &compilation->plan->arena,
                                &parameters.attributes, compilation->error));
    if (deserves_a_plan(leaf))
        GRI_TRY(set_apart(compilation, leaf, &parameters));
    gri_value **outputs = GRI_NEW(compilation->arena, gri_value *, leaf->output_count + 1);
    gri_value *working_memory = GRI_NEW(compilation->arena, gri_value, 1);
    if (!outputs || !working_memory)
        return GRI_NO_MEMORY(compilation->error);
    for (size_t port = 0; port < leaf->output_count; port++)
        outputs[port] = leaf->outputs[port];
    working_memory->is_dynamic = true;
    outputs[leaf->output_count] = working_memory;

    gri_step step = gri_step_of(leaf, parameters.alone ? "dynamic" : "reference.dynamic");
    step.parameters = &parameters;
    step.parameter_bytes = sizeof parameters;
    step.scratch_bytes = leaf->op->parameter_bytes;
    step.outputs = outputs;
    step.output_count++;
    return gri_emit_own(compilation, leaf, GRI_DYNAMIC_STEP, &step);
}
