#include "run/runtime.h"

#include "backends/backend.h"
#include "base/sized.h"
#include "sched/topology.h"
#include "stores/costs.h"

#include <uv.h>

/* Lasts until every worker has started. */
typedef struct muster {
    const gri_topology *topology;
    const gri_kinds *kinds;
    const gr_runtime_options *options;
    atomic_int failure;
} muster;

static void prepare_worker(void *user, int worker)
{
    muster *all = user;
    uint32_t kind = gri_kind_of_slot(all->kinds, (uint32_t)worker);
    int failure = all->kinds->count > 0 ? gri_bind_to_kind(all->topology, kind) : 0;
    if (failure)
        all->failure = failure;
    if (all->options->on_worker_start)
        all->options->on_worker_start(all->options->user, worker);
}

static gr_status start_workers(gr_runtime *runtime, const gri_topology *topology,
                               const gr_runtime_options *options, gr_error *error)
{
    gri_venue *venue = &runtime->venue;
    if (runtime->threads == 0)
        venue->kinds_obstacle = "needs worker threads, and the runtime has none";
    else if (options->no_binding)
        venue->kinds_obstacle =
            "needs workers that are bound to their cores, and no_binding is set";
    else
        venue->kinds = gri_spread_workers(topology, (uint32_t)runtime->threads);
    muster all = {topology, &venue->kinds, options};
    GRI_TRY(gri_scheduler_create(&venue->allocator, (uint32_t)runtime->threads, &venue->kinds,
                                 (gri_worker_hook){prepare_worker, &all}, &runtime->scheduler,
                                 error));
    if (all.failure)
        return GRI_FAIL(error, GR_SYSTEM,
                        "a worker cannot be bound to its kind of core: %s. The option no_binding, "
                        "or HWLOC_CPUKINDS_RANKING=none in the environment, does without",
                        uv_strerror(all.failure));
    return GR_OK;
}

static gr_status start(gr_runtime *runtime, int threads, const gri_topology *topology,
                       const gr_runtime_options *options, gr_error *error)
{
    gri_target *target = &runtime->venue.target;
    gri_instruction_set set;
    GRI_TRY(gri_choose_instruction_set(options->instruction_set, &set, error));
    runtime->instruction_set = set.name;
    target->kernels = set.kernels;
    target->int8_kernels = set.int8_kernels;
    target->is_arm = set.is_arm;
    runtime->threads =
        threads == GR_ALL_CORES ? (int)gri_min(topology->cores, GR_MAX_THREADS) : threads;
    target->l1_bytes = topology->l1_bytes;
    target->l2_bytes = topology->l2_bytes;
    target->threads = gri_max(1, (size_t)runtime->threads);
    runtime->venue.behaviours = &gri_run_behaviours;
    GRI_TRY(gri_roster_fill(&runtime->venue.roster, options, error));
    gri_roster *roster = &runtime->venue.roster;
    if (!(runtime->device_loads = GRI_NEW(&roster->arena, gri_workload, roster->devices.count)))
        return GRI_NO_MEMORY(error);
    GRI_TRY(gri_costs_create(&runtime->venue.allocator, &runtime->costs, error));
    return start_workers(runtime, topology, options, error);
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
    gri_topology topology;
    gr_status status = gri_topology_read(&topology, error);
    if (status == GR_OK)
        status = start(made, threads, &topology, &known, error);
    gri_topology_release(&topology);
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
    return runtime ? runtime->threads : 0;
}

const char *gr_runtime_instruction_set(const gr_runtime *runtime)
{
    return runtime ? runtime->instruction_set : NULL;
}

void gr_plan_destroy(gr_plan *plan)
{
    if (!plan || atomic_fetch_sub(&plan->references, 1) != 1)
        return;
    gr_runtime *runtime = plan->runtime;
    gri_plan_free(plan);
    gr_runtime_destroy(runtime);
}
