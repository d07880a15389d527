/* The scheduler runs jobs, each one execution of a program, on a fixed number of slots. A thread
 * needs a slot to run tiles: a worker takes one when there is work, and so does a caller that
 * waits. All calls are safe from any thread. */
#ifndef GRI_SCHED_SCHEDULER_H
#define GRI_SCHED_SCHEDULER_H

#include "sched/program.h"

typedef struct gri_scheduler gri_scheduler;
typedef struct gri_job gri_job;

/* Times are those of uv_hrtime. */
#define GRI_NEVER UINT64_MAX

/* A higher priority comes first, and then an earlier deadline. */
typedef struct gri_urgency {
    int priority;
    uint64_t deadline;
} gri_urgency;

/* There is a slot for each worker, and one even when there are none. */
gr_status gri_scheduler_create(const gr_allocator *allocator, uint32_t workers,
                               gri_scheduler **scheduler, gr_error *error);

/* Its jobs must have been destroyed. */
void gri_scheduler_destroy(gri_scheduler *scheduler);

uint32_t gri_scheduler_slots(const gri_scheduler *scheduler);

/* A job borrows its program. After this, nothing that is done with it allocates. */
gr_status gri_job_create(gri_scheduler *scheduler, const gri_program *program, void *context,
                         gri_job **job, gr_error *error);

/* Waits for the job first. */
void gri_job_destroy(gri_job *job);

/* Starts a job that is not in flight. */
void gri_job_launch(gri_job *job, gri_urgency urgency);

/* Works on the job, and on no other, until it has finished (true) or `until` has passed (false). */
bool gri_job_wait(gri_job *job, uint64_t until);

/* Skips the tiles that have not started. The job still has to finish. Returns false if it had been
 * stopped already, since its launch. */
bool gri_job_stop(gri_job *job);

/* Finishes a task whose verdict is, or is about to be, GRI_LATER. */
void gri_job_resume(gri_job *job, uint32_t task);

#endif
