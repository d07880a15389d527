#include "run/trace.h"

#include "base/sized.h"

#include <uv.h>

typedef struct record {
    const gri_step_report *step;
    uint64_t launch;
    uint64_t start;
    uint64_t end;
    int priority;
    uint32_t tile;
    uint32_t slot;
    bool is_on_device;
} record;

struct gr_trace {
    uv_mutex_t lock; /* for the plans */
    gri_arena arena;
    GRI_LIST(gr_plan *) plans;
    _Atomic uint64_t launches;
    _Atomic uint64_t offered;
    size_t capacity;
    record records[];
};

gr_status gr_trace_create(size_t capacity, gr_trace **trace, gr_error *error)
{
    size_t bytes =
        gri_saturating_add(sizeof(gr_trace), gri_saturating_multiply(capacity, sizeof(record)));
    *trace = gri_allocate(NULL, bytes);
    if (!*trace)
        return GRI_FAIL(error, GR_NO_MEMORY, "out of memory for a trace of %zu events", capacity);
    **trace = (gr_trace){.capacity = capacity};
    if (uv_mutex_init(&(*trace)->lock) == 0)
        return GR_OK;
    gri_release(NULL, *trace);
    *trace = NULL;
    return GRI_NO_MEMORY(error);
}

void gr_trace_destroy(gr_trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->plans.count; i++)
        gr_plan_destroy(trace->plans.items[i]);
    gri_arena_free(&trace->arena);
    uv_mutex_destroy(&trace->lock);
    gri_release(NULL, trace);
}

gr_status gri_trace_admit(gr_trace *trace, gr_plan *plan, gr_error *error)
{
    if (!trace)
        return GR_OK;
    uv_mutex_lock(&trace->lock);
    bool known = false;
    for (size_t i = 0; i < trace->plans.count && !known; i++)
        known = trace->plans.items[i] == plan;
    if (!known && (known = GRI_PUSH(&trace->arena, &trace->plans, plan)))
        gri_plan_retain(plan);
    uv_mutex_unlock(&trace->lock);
    return known ? GR_OK : GRI_NO_MEMORY(error);
}

uint64_t gri_trace_next_launch(gr_trace *trace)
{
    return trace ? atomic_fetch_add(&trace->launches, 1) : 0;
}

void gri_trace_span(const gri_plan_step *step, const gri_turn *turn, uint64_t start, uint64_t end)
{
    const gr_run *run = turn->context;
    gr_trace *trace = run->trace;
    uint64_t index = atomic_fetch_add_explicit(&trace->offered, 1, memory_order_relaxed);
    if (index < trace->capacity)
        trace->records[index] = (record){gri_report_of(run, step),
                                         run->trace_launch,
                                         start,
                                         end,
                                         run->terms.priority,
                                         turn->tile,
                                         turn->slot,
                                         turn->slot >= gri_scheduler_slots(run->scheduler)};
}

void gri_trace_tile(const void *step, const gri_turn *turn, uint64_t start, uint64_t end)
{
    const gri_plan_step *site = step;
    const gri_device_step *on_device = site->kind == GRI_DEVICE_STEP ? site->parameters : NULL;
    if (!on_device || !on_device->device->calls->notify)
        gri_trace_span(site, turn, start, end);
}

/* A plan that has another holder stays: a stream shows its plan only once, and may record again. */
static void release_abandoned_plans(gr_trace *trace)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->plans.count; i++) {
        gr_plan *plan = trace->plans.items[i];
        if (plan->references == 1)
            gr_plan_destroy(plan);
        else
            trace->plans.items[kept++] = plan;
    }
    trace->plans.count = kept;
}

void gr_trace_clear(gr_trace *trace)
{
    if (!trace)
        return;
    trace->offered = 0;
    uv_mutex_lock(&trace->lock);
    release_abandoned_plans(trace);
    uv_mutex_unlock(&trace->lock);
}

bool gr_trace_event(const gr_trace *trace, size_t index, gr_event *event)
{
    if (!trace || index >= trace->capacity || index >= trace->offered)
        return false;
    const record *found = &trace->records[index];
    gr_event described = {
        .node = found->step->nodes->name,
        .op = found->step->nodes->op,
        .backend = found->step->backend,
        .kernel = found->step->kernel,
        .flops = found->step->flops,
        .step = (uintptr_t)found->step,
        .launch = found->launch,
        .priority = found->priority,
        .tile = found->tile,
        .slot = found->slot,
        .is_on_device = found->is_on_device,
        .start = found->start,
        .end = found->end,
    };
    return gri_sized_write(event, &described, sizeof described);
}

uint64_t gr_trace_lost(const gr_trace *trace)
{
    return trace && trace->offered > trace->capacity ? trace->offered - trace->capacity : 0;
}
