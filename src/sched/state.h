/* What the scheduler's files share. Within a job, threads cooperate without a lock (execute.c).
 * Entering a job, leaving it, sleeping and waking happen under the scheduler's lock (slots.c). */
#ifndef GRI_SCHED_STATE_H
#define GRI_SCHED_STATE_H

#include "sched/deal.h"
#include "sched/deque.h"
#include "sched/scheduler.h"

#include <uv.h>

#define GRI_NO_SLOT UINT32_MAX

/* A worker, or a caller for as long as it waits. Without a slot it is either asleep or searching:
 * awake, and sure to look for work before it sleeps. */
typedef struct gri_thread {
    gri_scheduler *scheduler;
    gri_job *awaited; /* NULL for a worker */
    unsigned epoch;   /* of the awaited launch */
    uint64_t until;
    bool nested;   /* it waits from inside a tile, and keeps that tile's slot throughout */
    uint32_t slot; /* the one it holds, or held last */
    uint64_t restraint;

    bool asleep;
    uv_cond_t *alarm;
    struct gri_thread *next_sleeper;
} gri_thread;

typedef struct gri_worker {
    alignas(GRI_ALIGNMENT) gri_thread thread;
    uv_thread_t handle;
    uv_cond_t alarm;
} gri_worker;

typedef struct gri_slot {
    bool taken;
    uv_thread_t holder;
} gri_slot;

struct gri_scheduler {
    gr_allocator allocator;
    uint32_t slot_count;
    uint32_t worker_count;
    uint32_t started_count;
    gri_worker *workers;

    /* A thread that has work for more helpers than this must take the lock and wake some. */
    alignas(GRI_ALIGNMENT) _Atomic uint32_t wake_threshold;

    alignas(GRI_ALIGNMENT) uv_mutex_t lock;
    gri_job *jobs;              /* in flight: the most urgent first, and then the oldest */
    _Atomic uint32_t job_count; /* may be read without the lock */
    uint32_t free_slots;
    uint32_t searching;
    gri_thread *sleepers; /* the latest first, whose caches are warmest */
    gri_slot *slots;
    uv_cond_t job_vacated;
    bool stopping;
};

struct gri_job {
    gri_scheduler *scheduler;
    const gri_program *program;
    void *context;
    /* One for each slot, and then the inbox, whose owner is whoever holds the scheduler's lock.
     * Deques per job, and not per worker, are what lets a waiter run only what it awaits. */
    gri_deque *deques;
    _Atomic uint32_t *waiting; /* by task: predecessors that have not finished */
    char *deals;
    size_t deal_bytes;
    uint32_t share_count;

    /* Read between tiles, and seldom written. */
    atomic_bool stopped;
    atomic_bool outranked;            /* a more urgent job is in flight */
    _Atomic uint32_t nested_sleepers; /* they have slots, so wake_threshold does not count them */

    alignas(GRI_ALIGNMENT) _Atomic uint32_t sinks_left;
    atomic_uint epoch; /* odd while in flight */

    /* Under the scheduler's lock. */
    gri_urgency urgency;
    gri_job *next;
    uint32_t occupants; /* threads inside it, which may linger after it has finished */
    uint32_t waiters;
    bool being_destroyed;
};

/* An item of a deque is a task's number and what to do with it. A task has at most one item. */
typedef enum gri_item_kind {
    GRI_ITEM_READY,
    GRI_ITEM_TICKET,  /* help with its tiles */
    GRI_ITEM_RESUMED, /* release its successors */
    GRI_ITEM_KINDS = 4,
} gri_item_kind;

static inline uint32_t gri_item(uint32_t task, gri_item_kind kind)
{
    return task * GRI_ITEM_KINDS + kind;
}

static inline void gri_pause(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__) || defined(__arm__)
    __asm__ volatile("yield");
#endif
}

/* ---- execute.c, without the lock. */

typedef enum gri_departure {
    GRI_COMPLETED_JOB, /* this thread finished the last task, and must announce it */
    GRI_CALLED_AWAY,   /* the job is over, another needs the slot, or the wait's time is up */
    GRI_RAN_DRY,       /* it has lingered, and nothing came */
} gri_departure;

gri_departure gri_execute(gri_thread *thread, gri_job *job);
bool gri_job_has_work(const gri_job *job);

/* Sets the thread's restraint by how long its latest stolen work lasted. */
void gri_adapt_restraint(gri_thread *thread, uint64_t worked);

/* ---- slots.c. These two take the lock. */

void gri_call_for_help(gri_job *job, uint32_t helpers);

/* Whether the thread should leave `job` for a more urgent one or, if idle, for one as urgent. */
bool gri_should_make_way(const gri_thread *thread, const gri_job *job, bool idle);

/* The body of a worker thread. */
void gri_work(gri_thread *thread);

/* Makes the workers return. */
void gri_dismiss_workers(gri_scheduler *scheduler);

#endif
