/* The runtime, and the counted holds by which runs keep plans, and plans keep it, alive. */
#ifndef GRI_RUN_RUNTIME_H
#define GRI_RUN_RUNTIME_H

#include "plan/make.h"
#include "run/choice.h"
#include "sched/scheduler.h"

struct gr_runtime {
    atomic_size_t references;
    gri_venue venue;
    gri_scheduler *scheduler;
    gr_costs *costs; /* for the compilations that bring none */
    int threads;
    const char *instruction_set;

    uv_mutex_t load_lock; /* for these, and for its plans' balances. No other is taken under it */
    gri_workload host_load;
    gri_workload *device_loads; /* as the roster's devices */
};

/* How the scheduler runs a plan's tasks; the job's context is the gr_run. */
extern const gri_behaviours gri_run_behaviours;

/* gr_plan_destroy gives the hold up. */
static inline void gri_plan_retain(gr_plan *plan)
{
    atomic_fetch_add(&plan->references, 1);
}

#endif
