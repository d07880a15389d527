/* What the scheduler's files share. Within a job, threads cooperate without a lock (execute.c).
 * Entering a job, leaving it, sleeping and waking happen under the scheduler's lock. */
#ifndef GRI_SCHED_STATE_H
#define GRI_SCHED_STATE_H

#include "base/clock.h"
#include "sched/agenda.h"
#include "sched/deal.h"
#include "sched/deque.h"
#include "sched/scheduler.h"

#include <uv.h>

/* A worker, or a caller for as long as it waits. Without a slot it is either asleep or searching:
 * awake, and sure to look for work before it sleeps. */
typedef struct gri_thread {
    gri_scheduler *scheduler;
    gri_job *awaited;       /* NULL for a worker */
    const unsigned *launch; /* the awaited one, or NULL for the latest */
    uint64_t until;
    bool nested;   /* it waits from inside a tile, and keeps that tile's slot throughout */
    uint32_t slot; /* the one it holds, or held last */
    uint64_t restraint;
    uint64_t next_courtesy;

    gri_job *job;             /* the one it is in */
    gri_job *errand;          /* one that has a gift for it, so that it must go there next */
    bool concluding;          /* it is in that job's on_done */
    struct gri_thread *outer; /* what the same thread was before it began this wait */

    bool asleep;
    uv_cond_t *alarm;
    struct gri_thread *next_sleeper;
} gri_thread;

typedef struct gri_worker {
    alignas(GRI_ALIGNMENT) gri_thread thread;
    uv_thread_t handle;
    uv_cond_t alarm;
    const gri_kind *kind; /* NULL if the cores are alike */
} gri_worker;

struct gri_scheduler {
    gr_allocator allocator;
    uint32_t slot_count;
    uint32_t worker_count;
    uint32_t started_count;
    gri_worker *workers;
    gri_worker_hook hook;

    /* A thread that has work for more helpers than this must take the lock and wake some. */
    alignas(GRI_ALIGNMENT) _Atomic uint32_t wake_threshold;

    alignas(GRI_ALIGNMENT) uv_mutex_t lock;
    gri_job *jobs;              /* in flight: the most urgent first, and then the oldest */
    _Atomic uint32_t job_count; /* may be read without the lock */
    int top_priority;           /* of all launches so far, and at least 0 */
    uint32_t free_slots;
    uint32_t searching;
    gri_thread *sleepers; /* the latest first, whose caches are warmest */
    bool *slot_taken;
    uint32_t ready_count; /* workers that are past the hook */
    uv_cond_t changed;    /* a worker has become ready, or left a job that is being destroyed */
    bool stopping;

    /* With unlike cores. The counts are written under the lock, and may be read without it. */
    alignas(GRI_ALIGNMENT) gri_kinds kinds;
    uint32_t workers_on[GRI_CORES_END];
    uint32_t big_speed;                         /* the mean */
    _Atomic uint32_t idle_big;                  /* workers that are in no job, and have no errand */
    _Atomic uint32_t blocked_on[GRI_CORES_END]; /* those that sleep in a wait inside a tile */
};

struct gri_job {
    gri_scheduler *scheduler;
    const gri_program *program;
    gri_owner owner;
    gri_job *root; /* itself, or its furthest ancestor: the job that callers wait for */
    /* One for each slot, and then the inbox, whose owner is whoever holds the scheduler's lock.
     * Deques per job, and not per worker, are what lets a waiter run only what it awaits. */
    gri_deque *deques;
    _Atomic uint32_t *waiting; /* by task: predecessors that have not finished */
    char *deals;
    size_t deal_bytes;
    uint32_t share_count;
    gri_agenda *agenda; /* NULL unless a policy orders the ready tasks */
    /* NULL if the cores are alike. */
    gri_deque *reserved;     /* for big cores, and for little. They are owned as the inbox is */
    _Atomic uint32_t *gifts; /* by slot: an item, GRI_NO_ITEM or GRI_GIFT_WANTED */

    /* Read between tiles, and seldom written. */
    gri_terms terms;    /* of the latest launch */
    bool in_background; /* it was launched below the scheduler's top priority */
    _Atomic gr_status stopped;
    atomic_bool outranked;            /* a more urgent job is in flight */
    _Atomic uint32_t nested_sleepers; /* they have slots, so wake_threshold does not count them */

    alignas(GRI_ALIGNMENT) _Atomic uint32_t sinks_left;
    atomic_uint launches;
    atomic_uint completions;

    /* Under the scheduler's lock. */
    gri_terms rank; /* what places it in the list */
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

/* A big worker is lingering, and will take any item that is put in this one's place. */
#define GRI_GIFT_WANTED (GRI_NO_ITEM - 1)

static inline uint32_t gri_item(uint32_t task, gri_item_kind kind)
{
    return task * GRI_ITEM_KINDS + kind;
}

/* With NULL, the latest launch. */
static inline bool gri_has_finished(const gri_job *job, const unsigned *launch)
{
    unsigned wanted = launch ? *launch : atomic_load_explicit(&job->launches, memory_order_relaxed);
    return (int)(atomic_load_explicit(&job->completions, memory_order_relaxed) - wanted) >= 0;
}

/* A worker turns to urgent work without the kernel. A caller would have to hand its slot to another
 * thread, which the kernel may put on a busy core for milliseconds. And a caller is not bound, so
 * among unlike cores it may be on any kind, and be moved at any time. */
static inline bool gri_is_left_to_workers(const gri_job *job)
{
    return job->reserved || (job->in_background && job->scheduler->worker_count > 0);
}

/* Of a worker, or of a wait inside one of its tiles, among unlike cores. */
static inline const gri_kind *gri_kind_of(const gri_thread *thread)
{
    return thread->scheduler->workers[thread->slot].kind;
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

gri_departure gri_execute(gri_thread *thread);

/* Queued work that any thread may take. */
bool gri_job_has_work(const gri_job *job);

/* ---- unlike.c, likewise. Where no job is given, it is the thread's. */

void gri_adopt_kinds(gri_scheduler *scheduler, const gri_kinds *kinds);
void gri_deal_by_speed(const gri_job *job, const gri_task *task, gri_deal *deal, uint32_t tiles);

/* Queues the item for its cores, unless any may run it (false). */
bool gri_reserve(gri_job *job, uint32_t item);
bool gri_has_reserved_work(const gri_thread *thread, const gri_job *job);
uint32_t gri_take_reserved(const gri_thread *thread);

/* Gets rid of an item that the thread may not run, or that an idle big worker would run sooner.
 * Returns whether it did. */
bool gri_pass_on(const gri_thread *thread, uint32_t item);

/* Whether the thread should leave the untaken tiles to big workers. The second, if so, passes them
 * the ticket too, and the thread must not touch the deal again. */
bool gri_leaves_tiles(const gri_thread *thread, const gri_task *task, gri_deal *deal);
bool gri_leave_ticket(const gri_thread *thread, uint32_t task, gri_deal *deal);

/* ---- The rest needs the lock, unless it says that it takes it. */

/* ranking.c: the list of jobs in flight. */
void gri_enlist(gri_job *job, gri_terms rank);
void gri_delist(gri_job *job);

/* Whether the job has queued work, and a thread could be found for it. */
bool gri_wants_slot(const gri_job *job);

/* Whether a job that is more urgent, or if ties count as urgent, wants the thread's slot. */
bool gri_has_rival(const gri_thread *thread, const gri_job *job, bool ties_count);

/* The most urgent job that has queued work for the thread, in the family of any that it awaits. */
gri_job *gri_first_with_work(const gri_thread *thread);

/* unlike.c: wakes every sleeper that may run a reserved item. */
void gri_wake_for_reserved(gri_scheduler *scheduler);

/* waking.c */
void gri_publish_threshold(gri_scheduler *scheduler);
void gri_set_asleep(gri_thread *thread);
void gri_set_awake(gri_thread *thread);
void gri_wake(gri_thread *sleeper);

/* Wakes all that await `job`, or with NULL all workers. */
void gri_wake_all(gri_scheduler *scheduler, const gri_job *job);

/* Sees to it that `helpers` threads are searching, as far as there are slots for them. */
void gri_wake_helpers(gri_job *job, uint32_t helpers);

/* After a change in the counts of slots and searchers: finds a thread for each job that has work,
 * but for the one that the caller is about to serve. */
void gri_dispatch(gri_scheduler *scheduler, const gri_job *served);

/* launch.c: ends the job's launch, and starts the next if that has been asked for. */
void gri_complete(gri_job *job);

/* As gri_job_stop with GR_EXPIRED. */
void gri_expire(gri_job *job);

/* slots.c: whether the thread should leave its job for a more urgent one or, if idle, for one as
 * urgent. It takes the lock. */
bool gri_should_make_way(const gri_thread *thread, bool idle);

/* The body of a worker thread. */
void gri_work(gri_thread *thread);

#endif
