/* How workers and waiting callers take a slot, choose a job, and sleep when there is none. */
#include "sched/state.h"
#include "sched/tuning.h"

/* What this thread is to the scheduler: NULL unless it is a worker or is waiting. */
static _Thread_local gri_thread *current;

bool gri_job_encloses_caller(const gri_job *job)
{
    for (const gri_thread *thread = current; thread; thread = thread->outer)
        for (const gri_job *inner = thread->job; inner; inner = inner->owner.parent)
            if (inner == job)
                return true;
    return false;
}

bool gri_caller_holds_slot(const gri_scheduler *scheduler)
{
    for (const gri_thread *thread = current; thread; thread = thread->outer)
        if (thread->scheduler == scheduler)
            return true;
    return false;
}

gri_terms gri_inherited_terms(void)
{
    const gri_thread *thread = current;
    if (thread && thread->job && !thread->concluding)
        return thread->job->terms;
    return (gri_terms){.deadline = GR_FOREVER, .expiry = GR_FOREVER};
}

bool gri_should_make_way(const gri_thread *thread, bool idle)
{
    if (thread->nested && !idle)
        return false;
    gri_scheduler *scheduler = thread->scheduler;
    uv_mutex_lock(&scheduler->lock);
    /* A worker changes jobs at no cost. A caller has to sleep, so it does only for lack of slots.
     */
    bool may_yield = !thread->awaited || (!thread->nested && scheduler->free_slots == 0);
    bool make_way = may_yield && gri_has_rival(thread, thread->job, idle);
    if (idle && thread->awaited && !make_way) {
        const gri_job *kin = gri_first_with_work(thread);
        make_way = kin && kin != thread->job;
    }
    uv_mutex_unlock(&scheduler->lock);
    return make_way;
}

static bool is_big(const gri_thread *thread)
{
    return thread->scheduler->kinds.count > 0 && gri_kind_of(thread)->cores == GRI_BIG_CORES;
}

/* The same slot as last time if possible, since a slot stands for a share of each tensor. Callers
 * look from the bottom and workers from the top, to keep out of each other's way. */
static void take_slot(gri_thread *thread)
{
    gri_scheduler *scheduler = thread->scheduler;
    for (uint32_t i = 0; scheduler->slot_taken[thread->slot]; i++)
        thread->slot = thread->awaited ? i : scheduler->slot_count - 1 - i;
    scheduler->slot_taken[thread->slot] = true;
    scheduler->free_slots--;
    scheduler->searching--;
    if (is_big(thread) && !thread->errand)
        atomic_fetch_sub(&scheduler->idle_big, 1);
    thread->errand = NULL;
}

static void give_up_slot(const gri_thread *thread)
{
    if (is_big(thread))
        atomic_fetch_add(&thread->scheduler->idle_big, 1);
    thread->scheduler->slot_taken[thread->slot] = false;
    thread->scheduler->free_slots++;
    thread->scheduler->searching++;
}

/* Lets go of the lock while the thread is in the job. */
static gri_departure serve(gri_thread *thread, gri_job *job)
{
    gri_scheduler *scheduler = thread->scheduler;
    if (!thread->nested) {
        take_slot(thread);
        gri_dispatch(scheduler, job);
    }
    job->occupants++;
    thread->job = job;
    uv_mutex_unlock(&scheduler->lock);

    gri_departure departure = gri_execute(thread);
    if (job->agenda)
        gri_agenda_turn_away(job->agenda, thread->slot);
    thread->concluding = departure == GRI_COMPLETED_JOB;
    if (thread->concluding && job->owner.on_done)
        job->owner.on_done(job->owner.context, atomic_load(&job->stopped));
    thread->concluding = false;

    uv_mutex_lock(&scheduler->lock);
    thread->job = NULL;
    if (!thread->nested)
        give_up_slot(thread);
    if (departure == GRI_COMPLETED_JOB)
        gri_complete(job);
    if (--job->occupants == 0 && job->being_destroyed)
        uv_cond_broadcast(&scheduler->changed);
    return departure;
}

static bool stands_aside(const gri_thread *thread)
{
    return thread->awaited && !thread->nested && gri_is_left_to_workers(thread->awaited);
}

/* The job that the thread should enter now, or NULL. A waiter that is `eager` enters its job even
 * with nothing queued, to linger there. */
static gri_job *choose_job(const gri_thread *thread, bool eager)
{
    const gri_scheduler *scheduler = thread->scheduler;
    if (stands_aside(thread) || (!thread->nested && scheduler->free_slots == 0))
        return NULL;
    gri_job *busy = gri_first_with_work(thread);
    gri_job *job = busy || !eager ? busy : thread->awaited;
    bool takes_last_slot = job && thread->awaited && !thread->nested && scheduler->free_slots == 1;
    return takes_last_slot && gri_has_rival(thread, job, !busy) ? NULL : job;
}

/* Announces the sleep, looks for work once more, and only then commits to it. */
static void sleep_unless_needed(gri_thread *thread, uint64_t until)
{
    gri_scheduler *scheduler = thread->scheduler;
    gri_set_asleep(thread);
    if (!choose_job(thread, false)) {
        /* A waiter may have been counted on for work that it cannot take. */
        gri_dispatch(scheduler, stands_aside(thread) ? NULL : thread->awaited);
        /* Others may have to stand in for this one. */
        if (thread->nested && thread->awaited->reserved)
            gri_wake_for_reserved(scheduler);
        while (thread->asleep && until == GR_FOREVER)
            uv_cond_wait(thread->alarm, &scheduler->lock);
        uint64_t now = thread->asleep ? uv_hrtime() : GR_FOREVER;
        if (now < until)
            uv_cond_timedwait(thread->alarm, &scheduler->lock, gri_sleep_length(until - now));
    }
    if (thread->asleep)
        gri_set_awake(thread);
}

/* Spins, without the lock, until a job may have work or the time is `until`. */
static void search(const gri_thread *thread, uint64_t until)
{
    gri_scheduler *scheduler = thread->scheduler;
    gri_publish_threshold(scheduler);
    uv_mutex_unlock(&scheduler->lock);
    uint64_t now = uv_hrtime();
    do {
        uint64_t glance = now + GRI_GLANCE_TIME + thread->restraint;
        while ((now = uv_hrtime()) < glance)
            gri_pause();
    } while (now < until && atomic_load_explicit(&scheduler->job_count, memory_order_relaxed) == 0);
    uv_mutex_lock(&scheduler->lock);
}

void gri_work(gri_thread *thread)
{
    gri_scheduler *scheduler = thread->scheduler;
    current = thread;
    scheduler->searching++;
    for (uint64_t search_until = 0; !scheduler->stopping;) {
        gri_job *job = thread->errand ? thread->errand : choose_job(thread, false);
        if (job) {
            search_until = serve(thread, job) == GRI_RAN_DRY ? 0 : uv_hrtime() + GRI_SEARCH_TIME;
        } else if (scheduler->free_slots > 0 && uv_hrtime() < search_until) {
            search(thread, search_until);
        } else {
            sleep_unless_needed(thread, GR_FOREVER);
            search_until = uv_hrtime() + GRI_SEARCH_TIME;
        }
    }
}

/* A job that gets no slot cannot notice its expiry, so its waiter does. Returns when to look next.
 */
static uint64_t watch_expiry(gri_job *job)
{
    if (job->terms.expiry == GR_FOREVER || gri_job_is_stopped(job))
        return GR_FOREVER;
    if (uv_hrtime() < job->terms.expiry)
        return job->terms.expiry;
    gri_expire(job);
    return GR_FOREVER;
}

static void await(gri_thread *thread)
{
    for (bool eager = true; !gri_has_finished(thread->awaited, thread->launch);) {
        if (thread->until != GR_FOREVER && uv_hrtime() >= thread->until)
            return;
        uint64_t expiry = watch_expiry(thread->awaited);
        gri_job *job = choose_job(thread, eager);
        uv_cond_t alarm;
        if (job) {
            eager = serve(thread, job) != GRI_RAN_DRY;
        } else if (uv_cond_init(&alarm) == 0) {
            thread->alarm = &alarm;
            sleep_unless_needed(thread, expiry < thread->until ? expiry : thread->until);
            thread->alarm = NULL;
            uv_cond_destroy(&alarm);
            eager = true;
        }
    }
}

bool gri_job_wait(gri_job *job, const unsigned *launch, uint64_t until)
{
    gri_scheduler *scheduler = job->scheduler;
    gri_thread thread = {
        .scheduler = scheduler, .awaited = job, .launch = launch, .until = until, .outer = current};
    for (const gri_thread *outer = thread.outer; outer && !thread.nested; outer = outer->outer) {
        thread.nested = outer->scheduler == scheduler;
        thread.slot = thread.nested ? outer->slot : 0;
    }
    current = &thread;
    uv_mutex_lock(&scheduler->lock);
    job->waiters++;
    scheduler->searching += !thread.nested;
    await(&thread);
    scheduler->searching -= !thread.nested;
    job->waiters--;
    gri_dispatch(scheduler, NULL);
    bool finished = gri_has_finished(job, launch);
    uv_mutex_unlock(&scheduler->lock);
    current = thread.outer;
    return finished;
}
