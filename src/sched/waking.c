/* The sleepers, and whom to wake for new work. */
#include "sched/state.h"

void gri_publish_threshold(gri_scheduler *scheduler)
{
    uint32_t threshold =
        scheduler->free_slots > scheduler->searching ? scheduler->searching : UINT32_MAX;
    if (atomic_load_explicit(&scheduler->wake_threshold, memory_order_relaxed) != threshold)
        atomic_store(&scheduler->wake_threshold, threshold);
}

static void count_nested_sleeper(const gri_thread *thread, int change)
{
    atomic_fetch_add(&thread->awaited->nested_sleepers, change);
    if (thread->scheduler->kinds.count > 0)
        atomic_fetch_add(&thread->scheduler->blocked_on[gri_kind_of(thread)->cores], change);
}

void gri_set_asleep(gri_thread *thread)
{
    gri_scheduler *scheduler = thread->scheduler;
    thread->asleep = true;
    thread->next_sleeper = scheduler->sleepers;
    scheduler->sleepers = thread;
    if (thread->nested)
        count_nested_sleeper(thread, 1);
    else
        scheduler->searching--;
    gri_publish_threshold(scheduler);
}

void gri_set_awake(gri_thread *thread)
{
    gri_scheduler *scheduler = thread->scheduler;
    gri_thread **link = &scheduler->sleepers;
    while (*link != thread)
        link = &(*link)->next_sleeper;
    *link = thread->next_sleeper;
    thread->asleep = false;
    if (thread->nested)
        count_nested_sleeper(thread, -1);
    else
        scheduler->searching++;
    gri_publish_threshold(scheduler);
}

void gri_wake(gri_thread *sleeper)
{
    gri_set_awake(sleeper);
    uv_cond_signal(sleeper->alarm);
}

/* Wakes one sleeper that awaits `job`, or with NULL a worker: the fastest, if the cores are unlike.
 * Returns whether there was one. */
static bool wake_one(gri_scheduler *scheduler, const gri_job *job, bool nested)
{
    gri_thread *best = NULL;
    for (gri_thread *thread = scheduler->sleepers; thread; thread = thread->next_sleeper) {
        if (thread->awaited != job || thread->nested != nested)
            continue;
        if (!best || gri_kind_of(thread) < gri_kind_of(best))
            best = thread;
        if (job || !gri_kind_of(thread))
            break;
    }
    if (best)
        gri_wake(best);
    return best != NULL;
}

void gri_wake_all(gri_scheduler *scheduler, const gri_job *job)
{
    while (wake_one(scheduler, job, false) || wake_one(scheduler, job, true))
        continue;
}

/* The job's own waiter comes first: it would have to be woken at the end anyway. */
void gri_wake_helpers(gri_job *job, uint32_t helpers)
{
    gri_scheduler *scheduler = job->scheduler;
    if (atomic_load(&job->root->nested_sleepers) > 0 && wake_one(scheduler, job->root, true))
        helpers--;
    bool waiter_helps = !gri_is_left_to_workers(job->root);
    while (scheduler->searching < helpers && scheduler->searching < scheduler->free_slots)
        if (!(waiter_helps && wake_one(scheduler, job->root, false)) &&
            !wake_one(scheduler, NULL, false))
            break;
}

void gri_dispatch(gri_scheduler *scheduler, const gri_job *served)
{
    gri_publish_threshold(scheduler);
    uint32_t helpers = 0;
    for (gri_job *job = scheduler->jobs; job && scheduler->free_slots > scheduler->searching;
         job = job->next)
        if (job != served && gri_wants_slot(job))
            gri_wake_helpers(job, ++helpers);
}
