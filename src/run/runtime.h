/* The runtime, and the counted holds by which runs keep plans, and plans keep it, alive. */
#ifndef GRI_RUN_RUNTIME_H
#define GRI_RUN_RUNTIME_H

#include "plan/plan.h"
#include "sched/scheduler.h"

struct gr_runtime {
    atomic_size_t references;
    gri_venue venue;
    gri_scheduler *scheduler;
    int threads;
    const char *instruction_set;
};

/* How the scheduler runs a step; the job's context is the gr_run. */
extern const gri_behaviour gri_step_behaviour;

#endif
