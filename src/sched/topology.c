#include "sched/topology.h"

#include "base/memory.h"

#include <errno.h>
#include <hwloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

/* For kernels that do not report caches, as on many Arm boards. */
enum {
    MODEST_L1_BYTES = 32 << 10,
    MODEST_L2_BYTES = 256 << 10,
};

/* Many processors have a few favoured cores, with slightly higher clocks. Binding workers to tell
 * those apart would cost more than it gained. */
static const double least_alike_speed = 0.88;

/* A guess at the work of an Intel efficiency core in a cycle, whose vector units are half as wide.
 */
static const double atom_per_cycle = 0.6;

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

/* One of hwloc's kinds. */
typedef struct found_kind {
    unsigned info_count;
    struct hwloc_info_s *infos;
    double speed;
} found_kind;

static const char *info_of(const found_kind *kind, const char *name)
{
    for (unsigned i = 0; i < kind->info_count; i++)
        if (strcmp(kind->infos[i].name, name) == 0)
            return kind->infos[i].value;
    return "";
}

/* Sets the speeds, with 1 for the first kind, from the first figure that all have and that tells
 * the ends apart: x86 kernels may give every core the same capacity. Returns whether one does. */
static bool estimate_speeds(found_kind *kinds, uint32_t count)
{
    static const char *const figures[] = {"LinuxCapacity", "FrequencyMaxMHz", "FrequencyBaseMHz"};
    for (size_t figure = 0; figure < GRI_COUNT(figures); figure++) {
        bool complete = true;
        for (uint32_t i = 0; i < count; i++) {
            bool is_atom = figure > 0 && strcmp(info_of(&kinds[i], "CoreType"), "IntelAtom") == 0;
            long value = strtol(info_of(&kinds[i], figures[figure]), NULL, 10);
            kinds[i].speed = (double)value * (is_atom ? atom_per_cycle : 1);
            complete = complete && value > 0;
        }
        if (!complete || kinds[count - 1].speed >= kinds[0].speed)
            continue;
        for (uint32_t i = count; i-- > 0;)
            kinds[i].speed /= kinds[0].speed;
        return true;
    }
    for (uint32_t i = 0; i < count; i++)
        kinds[i].speed = 1;
    return false;
}

enum {
    MAX_FOUND_KINDS = 64
};

/* The kinds that have CPUs in the mask, the fastest first, with those CPUs. There are none unless
 * hwloc can rank them. */
typedef struct survey {
    uint32_t count;
    found_kind kinds[MAX_FOUND_KINDS];
    hwloc_cpuset_t cpus[MAX_FOUND_KINDS];
} survey;

static bool survey_kinds(hwloc_topology_t machine, hwloc_const_cpuset_t mask, survey *found)
{
    int total = hwloc_cpukinds_get_nr(machine, 0);
    for (int i = total > 1 && total <= MAX_FOUND_KINDS ? total : 0; i-- > 0;) {
        found_kind *kind = &found->kinds[found->count];
        hwloc_cpuset_t *cpus = &found->cpus[found->count];
        int rank;
        if ((!*cpus && !(*cpus = hwloc_bitmap_alloc())) ||
            hwloc_cpukinds_get_info(machine, (unsigned)i, *cpus, &rank, &kind->info_count,
                                    &kind->infos, 0) != 0 ||
            hwloc_bitmap_and(*cpus, *cpus, mask) != 0)
            return false;
        found->count += rank >= 0 && count_cores(machine, *cpus) > 0;
    }
    return true;
}

/* Joins the kinds that are nearly alike, and takes over their CPUs. */
static bool merge_kinds(survey *found, gri_topology *topology)
{
    gri_kinds *kinds = &topology->kinds;
    bool has_speeds = estimate_speeds(found->kinds, found->count);
    double speed = INFINITY;
    for (uint32_t i = 0; i < found->count; i++) {
        if (kinds->count == GRI_MAX_KINDS ||
            (has_speeds && found->kinds[i].speed >= speed * least_alike_speed)) {
            hwloc_cpuset_t last = topology->cpus[kinds->count - 1];
            if (hwloc_bitmap_or(last, last, found->cpus[i]) != 0)
                return false;
            continue;
        }
        speed = found->kinds[i].speed;
        kinds->items[kinds->count].speed = (uint32_t)fmax(1, round(speed * GRI_FULL_SPEED));
        topology->cpus[kinds->count++] = found->cpus[i];
        found->cpus[i] = NULL;
    }
    return true;
}

/* A kind is big if its speed is as near the fastest as the slowest; with no speeds, its rank. */
static void classify_kinds(gri_topology *topology)
{
    gri_kinds *kinds = &topology->kinds;
    uint32_t slowest = kinds->items[kinds->count - 1].speed;
    for (uint32_t i = 0; i < kinds->count; i++) {
        gri_kind *kind = &kinds->items[i];
        bool is_big = slowest < GRI_FULL_SPEED ? 2 * kind->speed >= GRI_FULL_SPEED + slowest
                                               : 2 * i < kinds->count;
        kind->cores = is_big ? GRI_BIG_CORES : GRI_LITTLE_CORES;
        kind->slots = count_cores(topology->machine, topology->cpus[i]);
    }
}

static bool find_kinds(gri_topology *topology, hwloc_const_cpuset_t mask)
{
    survey found = {0};
    bool enough_memory = survey_kinds(topology->machine, mask, &found) &&
                         (found.count < 2 || merge_kinds(&found, topology));
    for (size_t i = 0; i < MAX_FOUND_KINDS; i++)
        hwloc_bitmap_free(found.cpus[i]);
    if (topology->kinds.count > 1)
        classify_kinds(topology);
    /* Binding would leave a core of no kind unused. */
    if (gri_count_slots(&topology->kinds, GRI_ANY_CORES) != count_cores(topology->machine, mask))
        topology->kinds.count = 0;
    return enough_memory;
}

static bool describe(gri_topology *topology, hwloc_cpuset_t cpus)
{
    hwloc_topology_t machine = topology->machine;
    /* The workers will inherit the mask of the thread that starts them. */
    if (hwloc_get_cpubind(machine, cpus, HWLOC_CPUBIND_THREAD) != 0)
        hwloc_bitmap_fill(cpus);
    double cores = (double)gri_max(1, count_cores(machine, cpus));
    /* Rounded down: a group that overspends is frozen whole until its next period. */
    double quota = gri_cpu_quota("");
    topology->cores = (unsigned)(quota > 0 ? fmax(1, fmin(cores, floor(quota))) : cores);
    topology->l1_bytes = cache_per_core(machine, cpus, HWLOC_OBJ_L1CACHE, MODEST_L1_BYTES);
    topology->l2_bytes = cache_per_core(machine, cpus, HWLOC_OBJ_L2CACHE, MODEST_L2_BYTES);
    return find_kinds(topology, cpus);
}

gr_status gri_topology_read(gri_topology *topology, gr_error *error)
{
    *topology = (gri_topology){0};
    if (hwloc_topology_init(&topology->machine) != 0)
        return GRI_NO_MEMORY(error);
    if (load(topology->machine) != 0)
        return errno == ENOMEM
                   ? GRI_NO_MEMORY(error)
                   : GRI_FAIL(error, GR_SYSTEM, "hwloc cannot describe this machine: %s",
                              uv_strerror(uv_translate_sys_error(errno)));
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    bool described = cpus && describe(topology, cpus);
    hwloc_bitmap_free(cpus);
    return described ? GR_OK : GRI_NO_MEMORY(error);
}

void gri_topology_release(gri_topology *topology)
{
    for (size_t i = 0; i < GRI_MAX_KINDS; i++)
        hwloc_bitmap_free(topology->cpus[i]);
    if (topology->machine)
        hwloc_topology_destroy(topology->machine);
}

gri_kinds gri_spread_workers(const gri_topology *topology, uint32_t workers)
{
    gri_kinds kinds = topology->kinds;
    uint32_t cores = gri_count_slots(&kinds, GRI_ANY_CORES);
    if (cores == 0)
        return kinds;
    uint32_t rest = workers % cores;
    for (uint32_t i = 0; i < kinds.count; i++) {
        uint32_t extra = (uint32_t)gri_min(rest, kinds.items[i].slots);
        kinds.items[i].slots = workers / cores * kinds.items[i].slots + extra;
        rest -= extra;
    }
    while (kinds.count > 0 && kinds.items[kinds.count - 1].slots == 0)
        kinds.count--;
    return kinds;
}

int gri_bind_to_kind(const gri_topology *topology, uint32_t kind)
{
    return hwloc_set_cpubind(topology->machine, topology->cpus[kind], HWLOC_CPUBIND_THREAD) == 0
               ? 0
               : uv_translate_sys_error(errno);
}
