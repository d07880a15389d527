/* A scheduler and its jobs, in few words. */
#ifndef TESTS_SCHED_RIG_H
#define TESTS_SCHED_RIG_H

#include "support/functions.h"

#include "sched/scheduler.h"

static inline void launch(gri_job *job, int priority, uint64_t deadline)
{
    gri_job_launch(job, &(gri_terms){priority, deadline, GR_FOREVER});
}

static inline gri_scheduler *start_on(uint32_t workers, const gri_kinds *kinds)
{
    gri_scheduler *scheduler;
    gr_error error;
    assert_ok(gri_scheduler_create(NULL, workers, kinds, (gri_worker_hook){0}, &scheduler, &error),
              error);
    return scheduler;
}

static inline gri_scheduler *start(uint32_t workers)
{
    return start_on(workers, NULL);
}

typedef struct rig {
    gri_arena arena;
    gri_program program;
    gri_job *job;
} rig;

static inline void rig_up(rig *made, gri_scheduler *scheduler, void *context, const gri_task *tasks,
                          size_t task_count, const gri_dependency *dependencies,
                          size_t dependency_count)
{
    gr_error error;
    *made = (rig){0};
    assert_ok(gri_program_start(&made->program, &made->arena, task_count, &error), error);
    for (size_t i = 0; i < task_count; i++)
        made->program.tasks[i] = tasks[i];
    assert_ok(
        gri_program_link(&made->program, &made->arena, dependencies, dependency_count, &error),
        error);
    assert_ok(gri_job_create(scheduler, &made->program, &(gri_owner){context}, &made->job, &error),
              error);
}

static inline void rig_down(rig *made)
{
    gri_job_destroy(made->job);
    gri_arena_free(&made->arena);
}

static inline void run_once(const rig *made)
{
    launch(made->job, 0, GR_FOREVER);
    assert_true(gri_job_wait(made->job, NULL, GR_FOREVER));
}

#endif
