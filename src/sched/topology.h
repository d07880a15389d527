/* What the machine offers this process. */
#ifndef GRI_SCHED_TOPOLOGY_H
#define GRI_SCHED_TOPOLOGY_H

#include "base/error.h"
#include "sched/kinds.h"

typedef struct gri_topology {
    unsigned cores;  /* physical ones, within the affinity mask and the CPU quota; at least 1 */
    size_t l1_bytes; /* one core's part of each data cache, on the kind that has least */
    size_t l2_bytes;
    gri_kinds kinds; /* within the mask, with a slot for each physical core */

    struct hwloc_topology *machine;
    struct hwloc_bitmap_s *cpus[GRI_MAX_KINDS];
} gri_topology;

/* It must be released, even after a failure. */
gr_status gri_topology_read(gri_topology *topology, gr_error *error);
void gri_topology_release(gri_topology *topology);

/* Gives each core a worker, the fastest first, and then goes round again. */
gri_kinds gri_spread_workers(const gri_topology *topology, uint32_t workers);

/* Keeps the calling thread to the cores of a kind, if the topology is this machine's. Returns 0 or
 * one of libuv's errors. */
int gri_bind_to_kind(const gri_topology *topology, uint32_t kind);

/* The CPU time that the process's control group and its ancestors allow, in cores, or 0 for no
 * limit. The kernel's files are looked for under `root`, which is "" outside tests. */
double gri_cpu_quota(const char *root);

#endif
