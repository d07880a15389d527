/* The list of jobs in flight, the most urgent first and then the oldest. */
#include "sched/state.h"

static bool outranks(const gri_job *a, const gri_job *b)
{
    return a->rank.priority != b->rank.priority ? a->rank.priority > b->rank.priority
                                                : a->rank.deadline < b->rank.deadline;
}

static void mark_outranked(gri_scheduler *scheduler)
{
    uint32_t count = 0;
    for (gri_job *job = scheduler->jobs; job; job = job->next, count++) {
        bool outranked = outranks(scheduler->jobs, job);
        if (atomic_load_explicit(&job->outranked, memory_order_relaxed) != outranked)
            atomic_store_explicit(&job->outranked, outranked, memory_order_relaxed);
    }
    atomic_store_explicit(&scheduler->job_count, count, memory_order_relaxed);
}

void gri_enlist(gri_job *job, gri_terms rank)
{
    job->rank = rank;
    gri_job **link = &job->scheduler->jobs;
    while (*link && !outranks(job, *link))
        link = &(*link)->next;
    job->next = *link;
    *link = job;
    mark_outranked(job->scheduler);
}

void gri_delist(gri_job *job)
{
    gri_job **link = &job->scheduler->jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    mark_outranked(job->scheduler);
}

bool gri_wants_slot(const gri_job *job)
{
    return (job->scheduler->worker_count > 0 || job->root->waiters > 0) && gri_job_has_work(job);
}

static bool has_reserved_work(const gri_thread *thread, const gri_job *job)
{
    return job->reserved && gri_has_reserved_work(thread, job);
}

bool gri_has_rival(const gri_thread *thread, const gri_job *job, bool ties_count)
{
    for (const gri_job *other = job->scheduler->jobs; other; other = other->next) {
        if (ties_count ? outranks(job, other) : !outranks(other, job))
            return false;
        if (other != job && (gri_wants_slot(other) || has_reserved_work(thread, other)))
            return true;
    }
    return false;
}

gri_job *gri_first_with_work(const gri_thread *thread)
{
    for (gri_job *job = thread->scheduler->jobs; job; job = job->next)
        if ((!thread->awaited || job->root == thread->awaited) &&
            (gri_job_has_work(job) || has_reserved_work(thread, job)))
            return job;
    return NULL;
}
