#include "run/run.h"

#include "run/devices.h"
#include "run/functions.h"
#include "run/nests.h"
#include "run/session.h"
#include "run/trace.h"
#include "run/variants.h"

#include <string.h>

gr_status gri_block_reserve(gr_run *run, gri_block *block, size_t bytes, size_t kept,
                            gr_error *error)
{
    if (block->memory && bytes <= block->capacity)
        return GR_OK;
    gr_run *payer = run;
    while (payer->driver.parent)
        payer = payer->driver.parent;
    /* With room to spare, so that a shape that creeps up does not allocate in every frame. */
    size_t capacity = gri_max(bytes, block->capacity + block->capacity / 2);
    GRI_TRY(gri_spend(&payer->budget, capacity - block->capacity, "a dynamic value", error));
    void *memory = gri_allocate(&run->arena.allocator, capacity);
    if (!memory) {
        gri_refund(&payer->budget, capacity - block->capacity);
        return GRI_FAIL(error, GR_NO_MEMORY, "out of memory for %zu bytes", capacity);
    }
    if (block->memory)
        memcpy(memory, block->memory, kept);
    gri_release(&run->arena.allocator, block->memory);
    *block = (gri_block){memory, capacity};
    return GR_OK;
}

gr_status gri_allocate_output(gr_run *run, const gri_plan_step *step, size_t output, size_t kept,
                              gr_error *error)
{
    size_t port = step->first_port + step->input_count + output;
    gr_tensor *tensor = run->ports[port];
    gri_block *block = &run->pool[run->plan->ports.items[port]->place];
    GRI_TRY(gri_block_reserve(run, block, gr_tensor_bytes(tensor), kept, error));
    tensor->data = block->memory;
    return GR_OK;
}

void gri_name_step(const gr_run *run, const gri_plan_step *step, const gr_error *cause,
                   gr_error *error)
{
    const gri_source_node *node = gri_report_of(run, step)->nodes;
    gri_error_set(error, cause->status, "node '%.400s' (%.100s): %s", node->name, node->op,
                  cause->message);
}

void gri_run_fail(gr_run *run, const gri_plan_step *step, const gr_error *error)
{
    if (gri_job_stop(run->job, error->status))
        gri_name_step(run, step, error, &run->outcome);
}

gri_terms gri_terms_for(int priority, uint64_t deadline, uint64_t expiry)
{
    gri_terms inherited = gri_inherited_terms();
    return (gri_terms){priority ? priority : inherited.priority,
                       deadline ? deadline : inherited.deadline,
                       expiry ? expiry : inherited.expiry};
}

void gri_run_start(gr_run *run, gri_terms terms, gr_trace *trace, uint64_t trace_launch)
{
    terms.observed = trace != NULL;
    run->terms = terms;
    run->trace = trace;
    run->trace_launch = trace_launch;
    run->outcome.status = GR_OK;
    if (run->driver.session)
        run->turn = gri_front_of(run) ? gri_front_of(run)->turn
                                      : gri_session_take_turn(run->driver.session);
    run->launch++;
    atomic_store_explicit(&run->phase, GRI_IN_FLIGHT, memory_order_relaxed);
    if (run->variants)
        terms = gri_ranking_terms(run);
    gri_job_launch(run->job, &terms);
}

static void conclude(void *context, gr_status stopped)
{
    gr_run *run = context;
    if (stopped != GR_OK && run->outcome.status == GR_OK)
        gri_error_set(&run->outcome, stopped, "%s", gri_stop_text(stopped));
    if (run->ticket.plan)
        gri_end_launch(&run->ticket, run->outcome.status);
    if (!gri_front_of(run))
        gri_write_back_inputs(run);
    run->driver.on_done(run);
}

static gr_status make_memory(gr_run *run, gr_error *error)
{
    size_t scratch = 0;
    const gr_plan *variant;
    for (int i = 0; (variant = gri_variant_plan(run->plan, i)); i++) {
        scratch = gri_max(scratch, variant->report.scratch_bytes);
        run->value_bytes = gri_max(run->value_bytes, variant->report.arena_bytes);
        run->block_count = gri_max(run->block_count, variant->block_count);
        if (i == 0 || variant->dynamic_bytes < run->budget.limit)
            run->budget.limit = variant->dynamic_bytes;
    }
    size_t bytes = gri_saturating_add(
        run->value_bytes, gri_saturating_multiply(scratch, gri_scheduler_slots(run->scheduler)));
    run->values = gri_allocate(&run->arena.allocator, bytes);
    if (!run->values)
        return GRI_FAIL(error, GR_NO_MEMORY, "out of memory for the %zu bytes of a run", bytes);
    run->scratch = run->values + run->value_bytes;
    run->pool = GRI_NEW(&run->arena, gri_block, run->block_count);
    run->staged = GRI_NEW(&run->arena, gri_staged_input, run->plan->inputs.count);
    return run->pool && run->staged ? GR_OK : GRI_NO_MEMORY(error);
}

static void borrow_memory(gr_run *run, const gr_run *front)
{
    run->values = front->values;
    run->value_bytes = front->value_bytes;
    run->scratch = front->scratch;
    run->pool = front->pool;
    run->block_count = front->block_count;
    run->staged = front->staged;
}

static void free_memory(const gr_run *run)
{
    const gr_allocator *allocator = &run->arena.allocator;
    for (size_t i = 0; run->pool && i < run->block_count; i++)
        gri_release(allocator, run->pool[i].memory);
    for (size_t i = 0; run->staged && i < run->plan->inputs.count; i++)
        gri_release(allocator, run->staged[i].copy.memory);
    gri_release(allocator, run->values);
}

static gr_status make_tensors(gr_run *run, gr_error *error)
{
    const gr_plan *plan = run->plan;
    run->tensors = GRI_NEW(&run->arena, gr_tensor, plan->operands.count);
    run->ports = GRI_NEW(&run->arena, gr_tensor *, plan->ports.count);
    if (!run->tensors || !run->ports)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < plan->operands.count; i++) {
        const gri_operand *operand = plan->operands.items[i];
        run->tensors[i] = operand->tensor;
        if (operand->storage == GRI_IN_ARENA)
            run->tensors[i].data = run->values + operand->place;
    }
    for (size_t i = 0; i < plan->ports.count; i++)
        run->ports[i] = plan->ports.items[i] ? &run->tensors[plan->ports.items[i]->index] : NULL;
    return GR_OK;
}

static gr_status set_up(gr_run *run, gr_error *error)
{
    if (gri_front_of(run))
        borrow_memory(run, gri_front_of(run));
    else
        GRI_TRY(make_memory(run, error));
    if (run->plan->variants.count > 0 && !gri_front_of(run)) {
        GRI_TRY(gri_job_create(run->scheduler, &run->plan->front_program,
                               &(gri_owner){run, NULL, conclude}, &run->job, error));
        return gri_make_variant_runs(run, error);
    }
    GRI_TRY(make_tensors(run, error));
    GRI_TRY(gri_make_run_devices(run, error));
    GRI_TRY(gri_make_lanes(run, error));
    gri_owner owner = {run, run->driver.parent ? run->driver.parent->job : NULL, conclude,
                       gri_trace_tile};
    GRI_TRY(gri_job_create(run->scheduler, &run->plan->program, &owner, &run->job, error));
    return gri_make_nests(run, error);
}

gr_status gri_run_make(gr_plan *plan, gri_scheduler *scheduler, const gri_driver *driver,
                       gr_run **run, gr_error *error)
{
    gri_arena arena = gri_arena_make(&plan->arena.allocator);
    *run = GRI_NEW(&arena, gr_run, 1);
    if (!*run)
        return GRI_NO_MEMORY(error);
    (*run)->arena = arena;
    (*run)->plan = plan;
    (*run)->chosen = *run;
    (*run)->driver = *driver;
    (*run)->scheduler = scheduler;
    gr_status status = set_up(*run, error);
    if (status != GR_OK) {
        gri_run_free(*run);
        *run = NULL;
    }
    return status;
}

void gri_run_free(gr_run *run)
{
    if (!run)
        return;
    /* Children look at their parent's job until they are gone. */
    if (run->job)
        gri_job_quiesce(run->job);
    gri_free_nests(run);
    gri_free_variant_runs(run);
    gri_job_destroy(run->job);
    gri_free_run_devices(run);
    if (!gri_front_of(run))
        free_memory(run);
    gri_arena_free(&run->arena);
}
