/* What runs need on devices: the buffers that values take turns in, and the steps to wait for. */
#include "plan/memory/ancestry.h"
#include "plan/passes.h"

/* Keeps the pass linear. A network needs a handful of blocks. */
enum {
    BLOCKS_SEARCHED = 64
};

typedef struct planner {
    gri_compilation *compilation;
    gri_ancestry ancestry;
    GRI_LIST(const gri_buffer *) tenants; /* by block: the latest */
} planner;

/* As in the arena, a step gets a block only if every step that used it is its ancestor. */
static bool has_left(const planner *state, const gri_buffer *tenant)
{
    size_t count;
    gri_emitted *const *users = gri_final_users(tenant, &count);
    while (count-- > 0)
        if (!gri_is_ancestor(&state->ancestry, users[count]->index))
            return false;
    return !tenant->is_output;
}

/* The smallest free block that is large enough, or else the largest, to grow; or a new one's index.
 */
static size_t choose_block(const planner *state, const gri_device *device, size_t bytes)
{
    const gri_device_block *blocks = state->compilation->plan->device_blocks.items;
    size_t count = state->tenants.count;
    size_t best = count;
    for (size_t i = count - gri_min(count, BLOCKS_SEARCHED); i < count; i++) {
        if (blocks[i].device != device || !has_left(state, state->tenants.items[i]))
            continue;
        if (best == count ||
            (blocks[best].bytes < bytes
                 ? blocks[i].bytes > blocks[best].bytes
                 : blocks[i].bytes >= bytes && blocks[i].bytes < blocks[best].bytes))
            best = i;
    }
    return best;
}

static bool house(planner *state, gri_buffer *buffer)
{
    gr_plan *plan = state->compilation->plan;
    size_t bytes = gr_tensor_bytes(&buffer->owner->tensor);
    size_t index =
        buffer->continues ? buffer->continues->offset : choose_block(state, buffer->device, bytes);
    if (!GRI_EXTEND(&plan->arena, &plan->device_blocks, index + 1) ||
        !GRI_EXTEND(state->compilation->arena, &state->tenants, index + 1))
        return false;
    gri_device_block *block = &plan->device_blocks.items[index];
    *block = (gri_device_block){buffer->device, gri_max(block->bytes, bytes)};
    state->tenants.items[index] = buffer;
    buffer->offset = index;
    return true;
}

static gri_device_step *device_step_of(const gri_emitted *step)
{
    return step->kind == GRI_DEVICE_STEP ? (gri_device_step *)step->step.parameters : NULL;
}

static bool number_step(gr_plan *plan, gri_device_step *step)
{
    step->index = plan->device_step_count++;
    while (step->queue < plan->devices.count && plan->devices.items[step->queue] != step->device)
        step->queue++;
    return step->queue < plan->devices.count ||
           GRI_PUSH(&plan->arena, &plan->devices, step->device);
}

gr_status gri_plan_device_memory(gri_compilation *compilation)
{
    gr_plan *plan = compilation->plan;
    gri_emitted *const *steps = compilation->lowering.steps.items;
    size_t count = compilation->lowering.steps.count;
    for (size_t i = 0; i < count; i++)
        if (device_step_of(steps[i]) && !number_step(plan, device_step_of(steps[i])))
            return GRI_NO_MEMORY(compilation->error);
    if (plan->devices.count == 0)
        return GR_OK;
    planner state = {compilation};
    if (!gri_ancestry_start(&state.ancestry, compilation->arena, count))
        return GRI_NO_MEMORY(compilation->error);
    for (size_t i = 0; i < count; i++) {
        gri_ancestry_advance(&state.ancestry, steps[i]);
        for (size_t port = 0; port < steps[i]->step.output_count; port++) {
            gri_buffer *buffer = steps[i]->step.outputs[port]->buffer;
            if (buffer->device && !house(&state, buffer))
                return GRI_NO_MEMORY(compilation->error);
        }
    }
    for (size_t i = 0; i < plan->device_blocks.count; i++)
        plan->report.device_bytes =
            gri_saturating_add(plan->report.device_bytes, plan->device_blocks.items[i].bytes);
    gri_add_run_bytes(plan, plan->report.device_bytes, 1);
    return GR_OK;
}

/* Any path from a step to the host, or to the end of the run, then has an awaited step that is
 * later on the same queue. */
gr_status gri_find_awaited_steps(gri_compilation *compilation)
{
    if (compilation->plan->devices.count == 0)
        return GR_OK;
    size_t count = compilation->lowering.steps.count;
    bool *is_followed = GRI_NEW(compilation->arena, bool, count);
    if (!is_followed)
        return GRI_NO_MEMORY(compilation->error);
    for (size_t i = count; i-- > 0;) {
        const gri_emitted *step = compilation->lowering.steps.items[i];
        gri_device_step *own = device_step_of(step);
        if (own && !is_followed[i])
            own->is_awaited = true;
        for (size_t k = 0; k < step->waits.count; k++) {
            const gri_emitted *source = step->waits.items[k].source;
            gri_device_step *theirs = device_step_of(source);
            is_followed[source->index] = true;
            if (theirs && (!own || own->device != theirs->device))
                theirs->is_awaited = true;
        }
    }
    return GR_OK;
}
