/* Which thread works on which job: the list of jobs in flight, slots, sleeping and waking. Static
 * functions here are called with the scheduler's lock held. */
#include "sched/state.h"
#include "sched/tuning.h"

/* ---- The list of jobs. */

static bool outranks(const gri_job *a, const gri_job *b)
{
    return a->urgency.priority != b->urgency.priority ? a->urgency.priority > b->urgency.priority
                                                      : a->urgency.deadline < b->urgency.deadline;
}

static void rank_jobs(gri_scheduler *scheduler)
{
    uint32_t count = 0;
    for (gri_job *job = scheduler->jobs; job; job = job->next, count++) {
        bool outranked = outranks(scheduler->jobs, job);
        if (atomic_load_explicit(&job->outranked, memory_order_relaxed) != outranked)
            atomic_store_explicit(&job->outranked, outranked, memory_order_relaxed);
    }
    atomic_store_explicit(&scheduler->job_count, count, memory_order_relaxed);
}

static void advance_epoch(gri_job *job)
{
    unsigned epoch = atomic_load_explicit(&job->epoch, memory_order_relaxed);
    atomic_store_explicit(&job->epoch, epoch + 1, memory_order_relaxed);
}

/* Whether a thread with a slot could be found for the job's queued work. */
static bool wants_slot(const gri_job *job)
{
    return (job->scheduler->worker_count > 0 || job->waiters > 0) && gri_job_has_work(job);
}

static bool has_rival(const gri_job *job, bool ties_count)
{
    for (const gri_job *other = job->scheduler->jobs; other; other = other->next) {
        if (ties_count ? outranks(job, other) : !outranks(other, job))
            return false;
        if (other != job && wants_slot(other))
            return true;
    }
    return false;
}

bool gri_should_make_way(const gri_thread *thread, const gri_job *job, bool idle)
{
    if (thread->nested)
        return false;
    gri_scheduler *scheduler = thread->scheduler;
    uv_mutex_lock(&scheduler->lock);
    /* A worker changes jobs at no cost. A caller has to sleep, so it does only for lack of slots.
     */
    bool make_way = (!thread->awaited || scheduler->free_slots == 0) && has_rival(job, idle);
    uv_mutex_unlock(&scheduler->lock);
    return make_way;
}

/* ---- Waking. */

static void publish_threshold(gri_scheduler *scheduler)
{
    uint32_t threshold =
        scheduler->free_slots > scheduler->searching ? scheduler->searching : UINT32_MAX;
    if (atomic_load_explicit(&scheduler->wake_threshold, memory_order_relaxed) != threshold)
        atomic_store(&scheduler->wake_threshold, threshold);
}

static void set_awake(gri_thread *thread)
{
    gri_scheduler *scheduler = thread->scheduler;
    gri_thread **link = &scheduler->sleepers;
    while (*link != thread)
        link = &(*link)->next_sleeper;
    *link = thread->next_sleeper;
    thread->asleep = false;
    if (thread->nested)
        atomic_fetch_sub(&thread->awaited->nested_sleepers, 1);
    else
        scheduler->searching++;
    publish_threshold(scheduler);
}

/* Wakes one sleeper that awaits `job`, or with NULL a worker. Returns whether there was one. */
static bool wake_one(gri_scheduler *scheduler, const gri_job *job, bool nested)
{
    for (gri_thread *thread = scheduler->sleepers; thread; thread = thread->next_sleeper) {
        if (thread->awaited == job && thread->nested == nested) {
            set_awake(thread);
            uv_cond_signal(thread->alarm);
            return true;
        }
    }
    return false;
}

/* Sees to it that `helpers` threads are searching, as far as there are slots for them. The job's
 * own waiter comes first: it would have to be woken at the end anyway. */
static void wake_helpers(gri_job *job, uint32_t helpers)
{
    gri_scheduler *scheduler = job->scheduler;
    if (atomic_load(&job->nested_sleepers) > 0 && wake_one(scheduler, job, true))
        helpers--;
    while (scheduler->searching < helpers && scheduler->searching < scheduler->free_slots)
        if (!wake_one(scheduler, job, false) && !wake_one(scheduler, NULL, false))
            break;
}

void gri_call_for_help(gri_job *job, uint32_t helpers)
{
    uv_mutex_lock(&job->scheduler->lock);
    wake_helpers(job, helpers);
    uv_mutex_unlock(&job->scheduler->lock);
}

/* After a change in the counts of slots and searchers: finds a thread for each job that has work,
 * but for the one that the caller is about to serve. */
static void dispatch(gri_scheduler *scheduler, const gri_job *served)
{
    publish_threshold(scheduler);
    uint32_t helpers = 0;
    for (gri_job *job = scheduler->jobs; job && scheduler->free_slots > scheduler->searching;
         job = job->next)
        if (job != served && wants_slot(job))
            wake_helpers(job, ++helpers);
}

/* ---- Taking up work. */

static uint32_t held_slot(const gri_scheduler *scheduler)
{
    uv_thread_t self = uv_thread_self();
    for (uint32_t slot = 0; slot < scheduler->slot_count; slot++)
        if (scheduler->slots[slot].taken && uv_thread_equal(&scheduler->slots[slot].holder, &self))
            return slot;
    return GRI_NO_SLOT;
}

/* The same slot as last time if possible, since a slot stands for a share of each tensor. Callers
 * look from the bottom and workers from the top, to keep out of each other's way. */
static void take_slot(gri_thread *thread)
{
    gri_scheduler *scheduler = thread->scheduler;
    for (uint32_t i = 0; scheduler->slots[thread->slot].taken; i++)
        thread->slot = thread->awaited ? i : scheduler->slot_count - 1 - i;
    scheduler->slots[thread->slot] = (gri_slot){true, uv_thread_self()};
    scheduler->free_slots--;
    scheduler->searching--;
}

static void give_up_slot(const gri_thread *thread)
{
    thread->scheduler->slots[thread->slot].taken = false;
    thread->scheduler->free_slots++;
    thread->scheduler->searching++;
}

static void complete(gri_job *job)
{
    gri_scheduler *scheduler = job->scheduler;
    gri_job **link = &scheduler->jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    advance_epoch(job);
    rank_jobs(scheduler);
    while (wake_one(scheduler, job, false) || wake_one(scheduler, job, true))
        continue;
}

/* Lets go of the lock while the thread is in the job. */
static gri_departure serve(gri_thread *thread, gri_job *job)
{
    gri_scheduler *scheduler = thread->scheduler;
    if (!thread->nested) {
        take_slot(thread);
        dispatch(scheduler, job);
    }
    job->occupants++;
    uv_mutex_unlock(&scheduler->lock);
    gri_departure departure = gri_execute(thread, job);
    uv_mutex_lock(&scheduler->lock);
    if (!thread->nested)
        give_up_slot(thread);
    if (departure == GRI_COMPLETED_JOB)
        complete(job);
    if (--job->occupants == 0 && job->being_destroyed)
        uv_cond_broadcast(&scheduler->job_vacated);
    return departure;
}

/* The job that the thread should enter now, or NULL. A waiter that is `eager` enters its job even
 * with nothing queued, to linger there. */
static gri_job *choose_job(const gri_thread *thread, bool eager)
{
    const gri_scheduler *scheduler = thread->scheduler;
    gri_job *job = thread->awaited;
    if (!thread->nested && scheduler->free_slots == 0)
        return NULL;
    if (job) {
        bool gives_way =
            !thread->nested && scheduler->free_slots == 1 && has_rival(job, !gri_job_has_work(job));
        return !gives_way && (eager || gri_job_has_work(job)) ? job : NULL;
    }
    job = scheduler->jobs;
    while (job && !gri_job_has_work(job))
        job = job->next;
    return job;
}

/* Announces the sleep, looks for work once more, and only then commits to it. */
static void sleep_unless_needed(gri_thread *thread)
{
    gri_scheduler *scheduler = thread->scheduler;
    if (thread->nested)
        atomic_fetch_add(&thread->awaited->nested_sleepers, 1);
    else
        scheduler->searching--;
    thread->asleep = true;
    thread->next_sleeper = scheduler->sleepers;
    scheduler->sleepers = thread;
    publish_threshold(scheduler);
    if (!choose_job(thread, false)) {
        /* A waiter may have been counted on for work that it cannot take. */
        dispatch(scheduler, thread->awaited);
        while (thread->asleep && thread->until == GRI_NEVER)
            uv_cond_wait(thread->alarm, &scheduler->lock);
        uint64_t now = thread->asleep ? uv_hrtime() : GRI_NEVER;
        if (now < thread->until)
            uv_cond_timedwait(thread->alarm, &scheduler->lock, thread->until - now);
    }
    if (thread->asleep)
        set_awake(thread);
}

/* Spins, without the lock, until a job may have work or the time is `until`. */
static void search(const gri_thread *thread, uint64_t until)
{
    gri_scheduler *scheduler = thread->scheduler;
    publish_threshold(scheduler);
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
    uv_mutex_lock(&scheduler->lock);
    scheduler->searching++;
    for (uint64_t search_until = 0; !scheduler->stopping;) {
        gri_job *job = choose_job(thread, false);
        if (job) {
            search_until = serve(thread, job) == GRI_RAN_DRY ? 0 : uv_hrtime() + GRI_SEARCH_TIME;
        } else if (scheduler->free_slots > 0 && uv_hrtime() < search_until) {
            search(thread, search_until);
        } else {
            sleep_unless_needed(thread);
            search_until = uv_hrtime() + GRI_SEARCH_TIME;
        }
    }
    uv_mutex_unlock(&scheduler->lock);
}

void gri_dismiss_workers(gri_scheduler *scheduler)
{
    uv_mutex_lock(&scheduler->lock);
    scheduler->stopping = true;
    while (wake_one(scheduler, NULL, false))
        continue;
    uv_mutex_unlock(&scheduler->lock);
}

/* ---- What callers do with a job. */

static void post(gri_job *job, uint32_t item)
{
    gri_deque *inbox = &job->deques[job->scheduler->slot_count];
    gri_deque_stage(inbox, 0, item);
    gri_deque_publish(inbox, 1);
    wake_helpers(job, 1);
}

void gri_job_launch(gri_job *job, gri_urgency urgency)
{
    gri_scheduler *scheduler = job->scheduler;
    atomic_store_explicit(&job->stopped, false, memory_order_relaxed);
    atomic_store_explicit(&job->sinks_left, job->program->sink_count, memory_order_relaxed);
    uv_mutex_lock(&scheduler->lock);
    job->urgency = urgency;
    gri_job **link = &scheduler->jobs;
    while (*link && !outranks(job, *link))
        link = &(*link)->next;
    job->next = *link;
    *link = job;
    advance_epoch(job);
    rank_jobs(scheduler);
    post(job, gri_item(job->program->task_count, GRI_ITEM_RESUMED));
    uv_mutex_unlock(&scheduler->lock);
}

void gri_job_resume(gri_job *job, uint32_t task)
{
    gri_scheduler *scheduler = job->scheduler;
    uv_mutex_lock(&scheduler->lock);
    post(job, gri_item(task, GRI_ITEM_RESUMED));
    uv_mutex_unlock(&scheduler->lock);
}

static bool still_awaited(const gri_thread *thread)
{
    return atomic_load_explicit(&thread->awaited->epoch, memory_order_relaxed) == thread->epoch;
}

static void await(gri_thread *thread)
{
    for (bool eager = true; still_awaited(thread);) {
        if (thread->until != GRI_NEVER && uv_hrtime() >= thread->until)
            return;
        uv_cond_t alarm;
        if (choose_job(thread, eager)) {
            eager = serve(thread, thread->awaited) != GRI_RAN_DRY;
        } else if (uv_cond_init(&alarm) == 0) {
            thread->alarm = &alarm;
            sleep_unless_needed(thread);
            thread->alarm = NULL;
            uv_cond_destroy(&alarm);
            eager = true;
        }
    }
}

bool gri_job_wait(gri_job *job, uint64_t until)
{
    gri_scheduler *scheduler = job->scheduler;
    uv_mutex_lock(&scheduler->lock);
    unsigned epoch = atomic_load_explicit(&job->epoch, memory_order_relaxed);
    bool finished = epoch % 2 == 0;
    if (!finished) {
        uint32_t slot = held_slot(scheduler);
        gri_thread thread = {.scheduler = scheduler,
                             .awaited = job,
                             .epoch = epoch,
                             .until = until,
                             .nested = slot != GRI_NO_SLOT,
                             .slot = slot != GRI_NO_SLOT ? slot : 0};
        job->waiters++;
        scheduler->searching += !thread.nested;
        await(&thread);
        scheduler->searching -= !thread.nested;
        job->waiters--;
        dispatch(scheduler, NULL);
        finished = !still_awaited(&thread);
    }
    uv_mutex_unlock(&scheduler->lock);
    return finished;
}
