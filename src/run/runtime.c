#include "run/runtime.h"

#include "backends/backend.h"
#include "base/costs.h"
#include "base/sized.h"
#include "sched/topology.h"

static gr_status start(gr_runtime *runtime, int threads, const gr_runtime_options *options,
                       gr_error *error)
{
    gri_target *target = &runtime->venue.target;
    gri_instruction_set set;
    GRI_TRY(gri_choose_instruction_set(options->instruction_set, &set, error));
    runtime->instruction_set = set.name;
    target->kernels = set.kernels;
    target->int8_kernels = set.int8_kernels;
    target->is_arm = set.is_arm;
    gri_topology topology;
    GRI_TRY(gri_topology_read(&topology, error));
    runtime->threads =
        threads == GR_ALL_CORES ? (int)gri_min(topology.cores, GR_MAX_THREADS) : threads;
    target->l1_bytes = topology.l1_bytes;
    target->l2_bytes = topology.l2_bytes;
    target->threads = gri_max(1, (size_t)runtime->threads);
    runtime->venue.behaviours = &gri_run_behaviours;
    GRI_TRY(gri_roster_fill(&runtime->venue.roster, options, error));
    gri_roster *roster = &runtime->venue.roster;
    if (!(runtime->device_loads = GRI_NEW(&roster->arena, gri_workload, roster->devices.count)))
        return GRI_NO_MEMORY(error);
    GRI_TRY(gri_costs_create(&runtime->venue.allocator, &runtime->costs, error));
    return gri_scheduler_create(&runtime->venue.allocator, (uint32_t)runtime->threads,
                                (gri_worker_hook){options->on_worker_start, options->user},
                                &runtime->scheduler, error);
}

gr_status gr_runtime_create(int threads, const gr_runtime_options *options, gr_runtime **runtime,
                            gr_error *error)
{
    *runtime = NULL;
    gr_runtime_options known;
    GRI_TRY(gri_sized_read(&known, sizeof known, options, error));
    if (threads < GR_ALL_CORES || threads > GR_MAX_THREADS)
        return GRI_FAIL(error, threads < 0 ? GR_INVALID : GR_OVER_LIMIT,
                        "there can be 0 to %d threads, not %d", GR_MAX_THREADS, threads);
    gr_runtime *made = gri_allocate_zeroed(known.allocator, sizeof *made);
    if (!made || uv_mutex_init(&made->load_lock) != 0) {
        gri_release(known.allocator, made);
        return GRI_NO_MEMORY(error);
    }
    atomic_init(&made->references, 1);
    if (known.allocator)
        made->venue.allocator = *known.allocator;
    gr_status status = start(made, threads, &known, error);
    if (status == GR_OK)
        *runtime = made;
    else
        gr_runtime_destroy(made);
    return status;
}

void gr_runtime_destroy(gr_runtime *runtime)
{
    if (!runtime || atomic_fetch_sub(&runtime->references, 1) != 1)
        return;
    gri_scheduler_destroy(runtime->scheduler);
    gr_costs_destroy(runtime->costs);
    gri_arena_free(&runtime->venue.roster.arena);
    uv_mutex_destroy(&runtime->load_lock);
    gr_allocator allocator = runtime->venue.allocator;
    gri_release(&allocator, runtime);
}

int gr_runtime_threads(const gr_runtime *runtime)
{
    return runtime->threads;
}

const char *gr_runtime_instruction_set(const gr_runtime *runtime)
{
    return runtime->instruction_set;
}
