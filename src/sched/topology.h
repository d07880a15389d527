/* What the machine offers this process. */
#ifndef GRI_SCHED_TOPOLOGY_H
#define GRI_SCHED_TOPOLOGY_H

#include "base/error.h"

typedef struct gri_topology {
    unsigned cores;  /* physical ones, within the affinity mask and the CPU quota; at least 1 */
    size_t l1_bytes; /* one core's part of each data cache */
    size_t l2_bytes;
} gri_topology;

gr_status gri_topology_read(gri_topology *topology, gr_error *error);

/* The CPU time that the process's control group and its ancestors allow, in cores, or 0 for no
 * limit. The kernel's files are looked for under `root`, which is "" outside tests. */
double gri_cpu_quota(const char *root);

#endif
