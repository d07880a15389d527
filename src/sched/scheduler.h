/* The scheduler runs jobs, each one execution of a program, on a fixed number of slots. A thread
 * needs a slot to run tiles: a worker takes one when there is work, and so does a caller that
 * waits. All calls are safe from any thread. */
#ifndef GRI_SCHED_SCHEDULER_H
#define GRI_SCHED_SCHEDULER_H

#include "sched/kinds.h"
#include "sched/program.h"

typedef struct gri_scheduler gri_scheduler;
typedef struct gri_job gri_job;

/* Times are those of gr_now, and GR_FOREVER is none. */
typedef struct gri_terms {
    int priority; /* a higher one comes first, and then an earlier deadline */
    uint64_t deadline;
    uint64_t expiry;
    bool observed;
} gri_terms;

/* A job's owner. Its functions are optional, and are given `context`, as the tasks are. */
typedef struct gri_owner {
    void *context;
    /* The job whose task launches this one. Waiting for that works on this, and stops reach it. */
    gri_job *parent;
    /* Called after the last task, before any wait returns, with the reason if the job was stopped.
     */
    void (*on_done)(void *context, gr_status stopped);
    /* Called after each tile of an observed launch, with its task's argument. */
    void (*on_tile)(const void *argument, const gri_turn *turn, uint64_t start, uint64_t end);
} gri_owner;

typedef struct gri_worker_hook {
    void (*call)(void *user, int worker);
    void *user;
} gri_worker_hook;

/* There is a slot for each worker, and one even when there are none. `kinds` is NULL, or says which
 * cores the hook binds the workers to. */
gr_status gri_scheduler_create(const gr_allocator *allocator, uint32_t workers,
                               const gri_kinds *kinds, gri_worker_hook hook,
                               gri_scheduler **scheduler, gr_error *error);

/* Its jobs must have been destroyed. */
void gri_scheduler_destroy(gri_scheduler *scheduler);

uint32_t gri_scheduler_slots(const gri_scheduler *scheduler);

/* A job borrows its program. After this, nothing that is done with it allocates. */
gr_status gri_job_create(gri_scheduler *scheduler, const gri_program *program,
                         const gri_owner *owner, gri_job **job, gr_error *error);

/* Waits until the job has finished and every thread has left it. */
void gri_job_quiesce(gri_job *job);

/* Does that first. */
void gri_job_destroy(gri_job *job);

/* Starts a job whose last launch has reached on_done, even if that has not yet returned. Launches
 * count from 1. */
void gri_job_launch(gri_job *job, const gri_terms *terms);

/* Works on the job and its children, and on no other, until that launch has finished (true) or
 * `until` has passed (false). With NULL it is every launch, even those that on_done adds. */
bool gri_job_wait(gri_job *job, const unsigned *launch, uint64_t until);

/* Whether this thread is inside the job or a child of it, where it must not wait for it. */
bool gri_job_encloses_caller(const gri_job *job);

/* Whether this thread is inside any job of the scheduler, and so keeps a slot if it blocks. */
bool gri_caller_holds_slot(const gri_scheduler *scheduler);

/* The terms of the job whose tile this thread is running; or priority 0, with no times. */
gri_terms gri_inherited_terms(void);

/* Skips the tiles that have not started. The job still has to finish. Returns false if it had been
 * stopped already, since its launch. */
bool gri_job_stop(gri_job *job, gr_status reason);
bool gri_job_is_stopped(const gri_job *job);

/* Finishes a task whose verdict is, or is about to be, GRI_LATER. */
void gri_job_resume(gri_job *job, uint32_t task);

#endif
