/* The made-up machines in topologies/. */
#ifndef TESTS_SCHED_TOPOLOGIES_H
#define TESTS_SCHED_TOPOLOGIES_H

#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

/* For the runtimes and programs that start from now on. */
static inline void use_topology_file(const char *path)
{
    setenv("HWLOC_XMLFILE", path, 1);
    unsetenv("HWLOC_CPUKINDS_RANKING");
}

/* NULL brings back the real machine, with its cores taken as alike. */
static inline void use_topology(const char *name)
{
    if (!name) {
        unsetenv("HWLOC_XMLFILE");
        setenv("HWLOC_CPUKINDS_RANKING", "none", 1);
        return;
    }
    const char *source = getenv("GRAPHRUN_SOURCE_DIR");
    require(source);
    char path[4096];
    snprintf(path, sizeof path, "%s/tests/sched/topologies/%s.xml", source, name);
    use_topology_file(path);
}

#endif
