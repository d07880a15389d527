/* A job's memory: all in one allocation, but for a policy's. */
#include "sched/state.h"
#include "sched/tuning.h"

#include <string.h>

static void provide_for_kinds(gri_job *job, _Atomic uint32_t *gifts)
{
    job->reserved = job->deques + job->scheduler->slot_count + 1;
    job->gifts = gifts;
    for (uint32_t slot = 0; slot < job->scheduler->slot_count; slot++)
        atomic_init(&gifts[slot], GRI_NO_ITEM);
}

gr_status gri_job_create(gri_scheduler *scheduler, const gri_program *program,
                         const gri_owner *owner, gri_job **job, gr_error *error)
{
    bool is_mixed = scheduler->kinds.count > 0;
    size_t deque_count = (size_t)scheduler->slot_count + (is_mixed ? GRI_CORES_END : 1);
    size_t capacity = GRI_ALIGNMENT / sizeof(uint32_t);
    while (capacity <= program->width)
        capacity *= 2;
    size_t share_count = gri_min(scheduler->slot_count, GRI_MAX_SHARES);
    size_t deal_bytes = sizeof(gri_deal) + share_count * sizeof(uint64_t);

    size_t bytes = sizeof(gri_job);
    size_t deques = gri_lay_out(&bytes, deque_count, sizeof(gri_deque));
    size_t waiting = gri_lay_out(&bytes, program->task_count, sizeof(uint32_t));
    size_t deals = gri_lay_out(&bytes, program->deal_count, deal_bytes);
    size_t gifts = gri_lay_out(&bytes, is_mixed ? scheduler->slot_count : 0, sizeof(uint32_t));
    size_t items = gri_lay_out(&bytes, deque_count, capacity * sizeof(uint32_t));
    char *memory = gri_allocate(&scheduler->allocator, bytes);
    *job = (gri_job *)memory;
    if (!memory)
        return GRI_NO_MEMORY(error);

    /* The deques' items are left untouched: most of their pages are never needed. */
    memset(memory, 0, items);
    **job = (gri_job){
        .scheduler = scheduler,
        .program = program,
        .owner = *owner,
        .root = owner->parent ? owner->parent->root : *job,
        .deques = (gri_deque *)(memory + deques),
        .waiting = (_Atomic uint32_t *)(memory + waiting),
        .deals = memory + deals,
        .deal_bytes = deal_bytes,
        .share_count = (uint32_t)share_count,
    };
    for (size_t i = 0; i < deque_count; i++) {
        (*job)->deques[i].items = (_Atomic uint32_t *)(memory + items) + i * capacity;
        (*job)->deques[i].mask = capacity - 1;
    }
    if (is_mixed)
        provide_for_kinds(*job, (_Atomic uint32_t *)(memory + gifts));
    for (uint32_t i = 0; i < program->task_count; i++)
        atomic_init(&(*job)->waiting[i], program->tasks[i].predecessors);
    if (!program->guidance || ((*job)->agenda = gri_agenda_create(program, &scheduler->allocator)))
        return GR_OK;
    gri_release(&scheduler->allocator, memory);
    *job = NULL;
    return GRI_NO_MEMORY(error);
}

void gri_job_quiesce(gri_job *job)
{
    /* A child is in flight here only for the end of its on_done, on another thread. */
    if (!job->owner.parent)
        gri_job_wait(job, NULL, GR_FOREVER);
    gri_scheduler *scheduler = job->scheduler;
    uv_mutex_lock(&scheduler->lock);
    job->being_destroyed = true;
    while (job->occupants > 0)
        uv_cond_wait(&scheduler->changed, &scheduler->lock);
    uv_mutex_unlock(&scheduler->lock);
}

void gri_job_destroy(gri_job *job)
{
    if (!job)
        return;
    gri_job_quiesce(job);
    gri_agenda_destroy(job->agenda, &job->scheduler->allocator);
    gri_release(&job->scheduler->allocator, job);
}
