#include "sched/topology.h"

#include "base/memory.h"

#include <errno.h>
#include <hwloc.h>
#include <math.h>
#include <uv.h>

/* For kernels that do not report caches, as on many Arm boards. */
enum {
    MODEST_L1_BYTES = 32 << 10,
    MODEST_L2_BYTES = 256 << 10,
};

static int load(hwloc_topology_t machine)
{
    /* The I/O components load drivers and probe displays. One that is not installed is refused
     * here, which is as good. */
    static const char *const unwanted[] = {"pci",  "opencl", "cuda",     "nvml",
                                           "rsmi", "gl",     "levelzero"};
    for (size_t i = 0; i < GRI_COUNT(unwanted); i++)
        hwloc_topology_set_components(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      unwanted[i]);
    return hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) ||
           hwloc_topology_load(machine);
}

static unsigned count_cores(hwloc_topology_t machine, hwloc_const_cpuset_t cpus)
{
    int depth = hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE);
    unsigned count = 0;
    hwloc_obj_t core = NULL;
    while ((core = hwloc_get_next_obj_covering_cpuset_by_depth(machine, cpus, depth, core)))
        count++;
    return count;
}

/* The smallest part that any of the cores has, since a tile may run on any of them. */
static size_t cache_per_core(hwloc_topology_t machine, hwloc_const_cpuset_t cpus,
                             hwloc_obj_type_t level, size_t if_unknown)
{
    size_t smallest = SIZE_MAX;
    hwloc_obj_t cache = NULL;
    while ((cache = hwloc_get_next_obj_covering_cpuset_by_type(machine, cpus, level, cache)))
        if (cache->attr->cache.size > 0)
            smallest = gri_min(smallest, (size_t)cache->attr->cache.size /
                                             gri_max(1, count_cores(machine, cache->cpuset)));
    return smallest == SIZE_MAX ? if_unknown : smallest;
}

static void describe(hwloc_topology_t machine, hwloc_cpuset_t cpus, gri_topology *topology)
{
    /* The workers will inherit the mask of the thread that starts them. */
    if (hwloc_get_cpubind(machine, cpus, HWLOC_CPUBIND_THREAD) != 0)
        hwloc_bitmap_fill(cpus);
    double cores = (double)gri_max(1, count_cores(machine, cpus));
    /* Rounded down: a group that overspends is frozen whole until its next period. */
    double quota = gri_cpu_quota("");
    topology->cores = (unsigned)(quota > 0 ? fmax(1, fmin(cores, floor(quota))) : cores);
    topology->l1_bytes = cache_per_core(machine, cpus, HWLOC_OBJ_L1CACHE, MODEST_L1_BYTES);
    topology->l2_bytes = cache_per_core(machine, cpus, HWLOC_OBJ_L2CACHE, MODEST_L2_BYTES);
}

gr_status gri_topology_read(gri_topology *topology, gr_error *error)
{
    hwloc_topology_t machine;
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    if (!cpus || hwloc_topology_init(&machine) != 0) {
        hwloc_bitmap_free(cpus);
        return GRI_NO_MEMORY(error);
    }
    gr_status status = GR_OK;
    if (load(machine) == 0)
        describe(machine, cpus, topology);
    else
        status = GRI_FAIL(error, GR_SYSTEM, "hwloc cannot describe this machine: %s",
                          uv_strerror(uv_translate_sys_error(errno)));
    hwloc_topology_destroy(machine);
    hwloc_bitmap_free(cpus);
    return status;
}
