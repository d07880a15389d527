/* A program is a plan as the scheduler sees it: a DAG of tasks, each of independent tiles. It knows
 * nothing of what they compute. Once linked it is immutable, and any number of jobs may run it. */
#ifndef GRI_SCHED_PROGRAM_H
#define GRI_SCHED_PROGRAM_H

#include "base/arena.h"
#include "base/cores.h"

/* Where a function of a task is being called. */
typedef struct gri_turn {
    void *context; /* the job's */
    uint32_t task;
    uint32_t tile;
    uint32_t slot; /* no two threads are in one job with the same slot */
} gri_turn;

typedef enum gri_verdict {
    GRI_FINISHED,
    GRI_AGAIN, /* run the task once more: a barrier between two phases */
    GRI_LATER, /* it finishes when some thread calls gri_job_resume */
} gri_verdict;

typedef struct gri_behaviour {
    /* Optional: the number of tiles, asked when the task becomes ready; 0 skips them. */
    uint32_t (*count_tiles)(const void *argument, const gri_turn *turn);
    void (*run_tile)(const void *argument, const gri_turn *turn);
    /* Optional: called after the last tile. Unlike the others, it is called in a stopped job. */
    gri_verdict (*conclude)(const void *argument, const gri_turn *turn);
} gri_behaviour;

typedef struct gri_task {
    const gri_behaviour *behaviour;
    const void *argument;
    uint32_t tiles;  /* unless the behaviour counts them */
    gri_cores cores; /* that may run it; the scheduler must have a slot on one */

    /* Set by linking. */
    uint32_t predecessors;
    uint32_t first_successor;
    uint32_t successor_count;
    uint32_t deal; /* which of a job's deals it uses, if it can have several tiles */
} gri_task;

typedef struct gri_dependency {
    uint32_t before;
    uint32_t after;
} gri_dependency;

enum {
    GRI_MAX_TASKS = 1 << 28
};

typedef struct gri_program {
    /* There is one more than task_count: the entry, which has no tiles and precedes each task that
     * has no other predecessor. */
    gri_task *tasks;
    uint32_t task_count;
    uint32_t *successors;
    uint32_t sink_count;
    uint32_t deal_count;
    uint32_t width;                      /* no more tasks than this are ever ready at once */
    const struct gri_guidance *guidance; /* of a policy; NULL leaves it to work stealing */
} gri_program;

/* Makes room for `task_count` tasks, which the caller then describes. */
gr_status gri_program_start(gri_program *program, gri_arena *arena, size_t task_count,
                            gr_error *error);

/* Adds the dependencies, which must not form a cycle. */
gr_status gri_program_link(gri_program *program, gri_arena *arena,
                           const gri_dependency *dependencies, size_t count, gr_error *error);

#endif
