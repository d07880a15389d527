/* What each step of a bundle takes of flash, of RAM and of arithmetic. */
#include "export/export.h"

static size_t port_count(const gri_bundle *bundle, size_t step)
{
    const gr_plan *plan = bundle->plan;
    const gri_layer *layer = gri_layer_of(plan, step);
    size_t outputs = layer ? layer->outputs.count : 1;
    if (gri_is_user_step(plan, step))
        outputs = ((const gri_function_step *)plan->steps[step].parameters)->function->output_count;
    return plan->steps[step].input_count + outputs;
}

/* A layer's output may lie over its input, and those bytes count once. */
static size_t arena_bytes_used(const gri_bundle *bundle, size_t step)
{
    size_t total = 0;
    for (size_t done = 0;;) {
        size_t first = SIZE_MAX;
        size_t end = 0;
        for (size_t port = 0; port < port_count(bundle, step); port++) {
            const gri_operand *operand = gri_port_of(bundle->plan, step, port);
            if (!operand || operand->storage != GRI_IN_ARENA)
                continue;
            size_t own_end = operand->place + gr_tensor_bytes(&operand->tensor);
            if (own_end > done && gri_max(operand->place, done) < first) {
                first = gri_max(operand->place, done);
                end = own_end;
            }
        }
        if (first == SIZE_MAX)
            return total;
        total += end - first;
        done = end;
    }
}

gri_export_cost gri_cost_of_step(const gri_bundle *bundle, size_t step)
{
    const gr_plan *plan = bundle->plan;
    const gri_layer *layer = gri_layer_of(plan, step);
    return (gri_export_cost){.flash_bytes = bundle->constant_bytes[step],
                             .ram_bytes = arena_bytes_used(bundle, step),
                             .multiplies = layer ? layer->multiplies : 0};
}

gri_export_cost gri_cost_of_bundle(const gri_bundle *bundle)
{
    const gr_plan *plan = bundle->plan;
    gri_export_cost total = {.ram_bytes = gri_arena_bytes_of(bundle)};
    for (size_t i = 0; i < plan->operands.count; i++)
        if (bundle->defines_constant[i])
            total.flash_bytes += gr_tensor_bytes(&plan->operands.items[i]->tensor);
    for (size_t i = 0; i < plan->report.step_count; i++)
        total.multiplies += gri_cost_of_step(bundle, i).multiplies;
    return total;
}
