/* Copying into the plan what runs and reports need, so that the graph and the passes' memory can
 * go. */
#include "plan/passes.h"

static gri_operand *add_operand(gr_plan *plan, gri_value *value)
{
    gri_operand *operand = GRI_NEW(&plan->arena, gri_operand, 1);
    if (!operand || !GRI_PUSH(&plan->arena, &plan->operands, operand))
        return NULL;
    *operand = (gri_operand){
        .tensor = value->tensor, .blob = value->blob, .index = plan->operands.count - 1};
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
    if (value->is_dynamic) {
        operand->storage = GRI_IN_POOL;
        operand->place = plan->block_count++;
        return operand;
    }
    const gri_buffer *origin = gri_origin_of(value->buffer);
    if (!origin->writer) {
        size_t input = origin->owner->operand->place;
        plan->inputs.items[input].is_written |= origin != value->buffer;
        return borrow_from_caller(plan, operand, input) ? operand : NULL;
    }
    operand->storage = value->buffer->device ? GRI_ON_DEVICE : GRI_IN_ARENA;
    operand->place = origin->offset;
    if (origin->output_number > 0) {
        operand->storage = GRI_IN_OUTPUT;
        operand->place = origin->output_number - 1;
    }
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

gri_source_node gri_describe_node(gri_arena *arena, const gri_leaf *leaf)
{
    const char *label = leaf->op ? leaf->op->name : gri_class_of(leaf)->label;
    return (gri_source_node){gri_arena_string(arena, leaf->name), label ? label : leaf->node->op};
}

static size_t count_fused(const gri_leaf *leaf)
{
    size_t count = 0;
    for (; leaf; leaf = leaf->fused)
        count++;
    return count;
}

/* Lists the nodes of a chain from its first leaf on, each with those that it has absorbed. */
static bool list_nodes(gri_arena *arena, const gri_leaf *last, gri_step_report *report)
{
    for (const gri_leaf *leaf = last; leaf; leaf = leaf->chained)
        report->node_count += count_fused(leaf);
    gri_source_node *nodes = GRI_NEW(arena, gri_source_node, report->node_count);
    report->nodes = nodes;
    size_t start = report->node_count;
    for (const gri_leaf *leaf = last; nodes && leaf; leaf = leaf->chained) {
        start -= count_fused(leaf);
        gri_source_node *node = nodes + start;
        for (const gri_leaf *each = leaf; each; each = each->fused, node++) {
            *node = gri_describe_node(arena, each);
            if (!node->name)
                return false;
        }
    }
    return nodes != NULL;
}

static double flops_of(const gri_leaf *leaf)
{
    double flops = 0;
    for (; leaf; leaf = leaf->chained)
        flops += leaf->flops;
    return flops;
}

static const gri_leaf *start_of_chain(const gri_leaf *leaf)
{
    while (leaf->chained)
        leaf = leaf->chained;
    return leaf;
}

static bool describe_step(gri_arena *arena, const gri_emitted *emitted, gri_step_report *report)
{
    const gri_step *step = &emitted->step;
    const gri_leaf *leaf = emitted->leaf;
    const gri_buffer *result = leaf->output_count > 0 ? leaf->outputs[0]->buffer : NULL;
    uint32_t *after = GRI_NEW(arena, uint32_t, emitted->waits.count);
    *report = (gri_step_report){
        .backend = leaf->backend->name,
        .cores =
            emitted->kind == GRI_DEVICE_STEP || leaf->backend->device ? GRI_ANY_CORES : leaf->cores,
        .reason = start_of_chain(leaf)->reason,
        .kernel = step->kernel,
        .tiles = step->tiles * emitted->lanes,
        .flops = result && result->writer == emitted ? flops_of(leaf) : 0,
        .output = step->output_count > 0 ? &step->outputs[0]->operand->tensor : NULL,
        .after = after,
        .after_count = emitted->waits.count,
    };
    for (size_t i = 0; after && i < emitted->waits.count; i++)
        after[i] = (uint32_t)emitted->waits.items[i].source->index;
    return after && list_nodes(arena, leaf, report);
}

static bool add_steps(gr_plan *plan, const gri_lowering *lowering)
{
    size_t count = plan->report.step_count = lowering->steps.count;
    gri_step_report *reports = GRI_NEW(&plan->arena, gri_step_report, count);
    plan->report.steps = reports;
    plan->steps = GRI_NEW(&plan->arena, gri_plan_step, count);
    if (!reports || !plan->steps)
        return false;
    for (size_t i = 0; i < count; i++) {
        const gri_emitted *emitted = lowering->steps.items[i];
        const gri_step *step = &emitted->step;
        plan->steps[i] = (gri_plan_step){.run = step->run,
                                         .parameters = step->parameters,
                                         .first_port = (uint32_t)plan->ports.count,
                                         .input_count = (uint32_t)step->input_count,
                                         .gate = emitted->gate,
                                         .kind = emitted->kind,
                                         .flushes_denormals = step->flushes_denormals};
        if (emitted->kind == GRI_FUNCTION_STEP || emitted->kind == GRI_INSTANCES_STEP)
            plan->steps[i].user = emitted->leaf->node->user;
        if (!add_ports(plan, step->inputs, step->input_count) ||
            !add_ports(plan, step->outputs, step->output_count) || plan->ports.count > UINT32_MAX ||
            !describe_step(&plan->arena, emitted, &reports[i]))
            return false;
    }
    return true;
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
    if (!add_steps(plan, &compilation->lowering))
        return false;
    for (size_t i = 0; i < flat->outputs.count; i++) {
        const gri_flat_port *port = &flat->outputs.items[i];
        gri_plan_output output = {gri_arena_string(&plan->arena, port->name),
                                  operand_of(plan, port->value), port->grid,
                                  port->on_device ? operand_of(plan, port->on_device) : NULL};
        if (!output.name || !output.operand || (port->on_device && !output.on_device) ||
            !GRI_PUSH(&plan->arena, &plan->outputs, output))
            return false;
    }
    return true;
}

gr_status gri_assemble(gri_compilation *compilation)
{
    return assemble(compilation) ? GR_OK : GRI_NO_MEMORY(compilation->error);
}
