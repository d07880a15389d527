/* Starting, resuming, stopping and completing a job. */
#include "sched/state.h"

#include <limits.h>

static void count_up(atomic_uint *counter)
{
    unsigned count = atomic_load_explicit(counter, memory_order_relaxed);
    atomic_store_explicit(counter, count + 1, memory_order_relaxed);
}

static void post(gri_job *job, uint32_t task)
{
    gri_deque *inbox = &job->deques[job->scheduler->slot_count];
    gri_deque_stage(inbox, 0, gri_item(task, GRI_ITEM_RESUMED));
    gri_deque_publish(inbox, 1);
    gri_wake_helpers(job, 1);
}

/* A stopped job has next to nothing left to do, and its caller should not wait for that behind the
 * very work that made it give up. */
static gri_terms rank_of(const gri_job *job)
{
    return gri_job_is_stopped(job) ? (gri_terms){.priority = INT_MAX} : job->terms;
}

static void start(gri_job *job)
{
    atomic_store_explicit(&job->sinks_left, job->program->sink_count, memory_order_relaxed);
    gri_enlist(job, rank_of(job));
    post(job, job->program->task_count);
}

void gri_job_launch(gri_job *job, const gri_terms *terms)
{
    gri_scheduler *scheduler = job->scheduler;
    uv_mutex_lock(&scheduler->lock);
    const gri_job *parent = job->owner.parent;
    job->terms = *terms;
    if (terms->priority > scheduler->top_priority)
        scheduler->top_priority = terms->priority;
    job->in_background = terms->priority < scheduler->top_priority;
    atomic_store_explicit(&job->stopped, parent ? atomic_load(&parent->stopped) : GR_OK,
                          memory_order_relaxed);
    bool idle = gri_has_finished(job, NULL);
    count_up(&job->launches);
    if (idle)
        start(job);
    uv_mutex_unlock(&scheduler->lock);
}

void gri_complete(gri_job *job)
{
    gri_delist(job);
    count_up(&job->completions);
    if (job->waiters > 0)
        gri_wake_all(job->scheduler, job);
    if (!gri_has_finished(job, NULL))
        start(job);
}

void gri_job_resume(gri_job *job, uint32_t task)
{
    gri_scheduler *scheduler = job->scheduler;
    uv_mutex_lock(&scheduler->lock);
    post(job, task);
    uv_mutex_unlock(&scheduler->lock);
}

static bool stop(gri_job *job, gr_status reason)
{
    if (gri_job_is_stopped(job))
        return false;
    atomic_store(&job->stopped, reason);
    if (gri_has_finished(job, NULL))
        return true;
    gri_delist(job);
    gri_enlist(job, rank_of(job));
    if (job->reserved)
        gri_wake_for_reserved(job->scheduler);
    /* Stopping a child moves it forwards, so some jobs are looked at twice, and none is missed. */
    for (gri_job *other = job->scheduler->jobs; other; other = other->next)
        if (other->owner.parent == job)
            stop(other, reason);
    return true;
}

bool gri_job_stop(gri_job *job, gr_status reason)
{
    uv_mutex_lock(&job->scheduler->lock);
    bool first = stop(job, reason);
    uv_mutex_unlock(&job->scheduler->lock);
    return first;
}

void gri_expire(gri_job *job)
{
    stop(job, GR_EXPIRED);
}

bool gri_job_is_stopped(const gri_job *job)
{
    return atomic_load(&job->stopped) != GR_OK;
}
