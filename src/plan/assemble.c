/* Copying into the plan what runs and reports need, so that the graph and the passes' memory can
 * go. */
#include "plan/passes.h"

static gri_operand *add_operand(gr_plan *plan, gri_value *value)
{
    gri_operand *operand = GRI_NEW(&plan->arena, gri_operand, 1);
    if (!operand || !GRI_PUSH(&plan->arena, &plan->operands, operand))
        return NULL;
    *operand = (gri_operand){.tensor = value->tensor, .index = plan->operands.count - 1};
    return value->operand = operand;
}

static bool borrow_from_caller(gr_plan *plan, gri_operand *operand, size_t input)
{
    operand->storage = GRI_AT_CALLER;
    operand->place = input;
    return GRI_PUSH(&plan->arena, &plan->inputs.items[input].operands, operand->index);
}

/* The value's operand, made on first use; NULL when out of memory. */
static const gri_operand *operand_of(gr_plan *plan, gri_value *value)
{
    if (value->operand)
        return value->operand;
    gri_operand *operand = add_operand(plan, value);
    if (!operand)
        return NULL;
    if (gri_is_constant(value)) {
        plan->report.weight_bytes += value->blob->bytes;
        return gri_arena_hold(&plan->arena, gri_blob_retain(value->blob)) ? operand : NULL;
    }
    if (!value->buffer->writer)
        return borrow_from_caller(plan, operand, value->buffer->owner->operand->place) ? operand
                                                                                       : NULL;
    operand->storage = GRI_IN_ARENA;
    operand->place = value->buffer->offset;
    return operand;
}

static bool add_ports(gr_plan *plan, gri_value *const *values, size_t count)
{
    for (size_t port = 0; port < count; port++) {
        const gri_operand *operand = values[port] ? operand_of(plan, values[port]) : NULL;
        if ((values[port] && !operand) || !GRI_PUSH(&plan->arena, &plan->ports, operand))
            return false;
    }
    return true;
}

static bool list_nodes(gri_arena *arena, const gri_leaf *leaf, gri_step_report *report)
{
    for (const gri_leaf *each = leaf; each; each = each->fused)
        report->node_count++;
    gri_source_node *node = GRI_NEW(arena, gri_source_node, report->node_count);
    report->nodes = node;
    for (; node && leaf; leaf = leaf->fused, node++) {
        *node = (gri_source_node){gri_arena_string(arena, leaf->name), leaf->op->name};
        if (!node->name)
            return false;
    }
    return node != NULL;
}

static bool add_step(gr_plan *plan, const gri_emitted *emitted, gri_step_report *report)
{
    const gri_step *step = &emitted->step;
    plan->steps[emitted->index] = (gri_plan_step){step->run, step->parameters, plan->ports.count,
                                                  step->input_count, step->flushes_denormals};
    if (!add_ports(plan, step->inputs, step->input_count) ||
        !add_ports(plan, step->outputs, step->output_count))
        return false;
    const gri_leaf *leaf = emitted->leaf;
    const gri_buffer *result = leaf->outputs[0]->buffer;
    report->backend = leaf->backend->name;
    report->kernel = step->kernel;
    report->tiles = step->tiles;
    report->flops = result && result->writer == emitted ? leaf->flops : 0;
    report->output = &step->outputs[0]->operand->tensor;
    return list_nodes(&plan->arena, leaf, report);
}

static bool assemble(gri_compilation *compilation)
{
    gr_plan *plan = compilation->plan;
    const gri_flat *flat = &compilation->flat;
    for (size_t i = 0; i < flat->inputs.count; i++) {
        gri_value *value = flat->inputs.items[i].value;
        if (!gri_is_constant(value) &&
            !(add_operand(plan, value) && borrow_from_caller(plan, value->operand, i)))
            return false;
    }
    for (size_t i = 0; i < plan->report.step_count; i++)
        if (!add_step(plan, compilation->lowering.steps.items[i], &compilation->reports[i]))
            return false;
    for (size_t i = 0; i < flat->outputs.count; i++) {
        gri_plan_output output = {gri_arena_string(&plan->arena, flat->outputs.items[i].name),
                                  operand_of(plan, flat->outputs.items[i].value)};
        if (!output.name || !output.operand || !GRI_PUSH(&plan->arena, &plan->outputs, output))
            return false;
    }
    return true;
}

gr_status gri_assemble(gri_compilation *compilation)
{
    return assemble(compilation) ? GR_OK : GRI_NO_MEMORY(compilation->error);
}
