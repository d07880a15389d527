/* The control groups' CPU quota, which neither hwloc nor libuv 1.44 reads. */
#include "sched/topology.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length > 0 && length < PATH_MAX ? fopen(path, "re") : NULL;
}

/* Reads up to two numbers. What is missing, or is a word such as "max", reads as 0. */
static void read_numbers(const char *folder, const char *name, double numbers[2])
{
    char line[64] = "";
    FILE *file = open_in(folder, name);
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *rest;
    numbers[0] = (double)strtoll(line, &rest, 10);
    numbers[1] = (double)strtoll(rest, NULL, 10);
}

static double quota_of_group(const char *folder, bool version_2)
{
    double limit[2];
    read_numbers(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", limit);
    double period[2] = {limit[1]};
    if (!version_2)
        read_numbers(folder, "cpu.cfs_period_us", period);
    return limit[0] > 0 && period[0] > 0 ? limit[0] / period[0] : 0;
}

static double tighter(double a, double b)
{
    return a > 0 && (b == 0 || a < b) ? a : b;
}

/* Walks up from the group to the mount point. In a container the mount point is often the group
 * itself, and the folders below it that the path names do not exist. */
static double quota_of_path(const char *root, const char *group, bool version_2)
{
    char folder[PATH_MAX];
    int length = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root,
                          version_2 ? "" : "/cpu", group);
    if (length < 0 || length >= PATH_MAX)
        return 0;
    const char *mount_end = folder + length - strlen(group);
    double quota = 0;
    for (char *end = folder + length; end && end >= mount_end; end = strrchr(folder, '/')) {
        *end = '\0';
        quota = tighter(quota, quota_of_group(folder, version_2));
    }
    return quota;
}

static bool lists_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

double gri_cpu_quota(const char *root)
{
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups)
        return 0;
    double quota = 0;
    /* Each line is "id:controllers:path"; version 2 names no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (!controllers || !group)
            continue;
        bool version_2 = controllers[0] == '\0';
        if (version_2 || lists_cpu(controllers))
            quota = tighter(quota, quota_of_path(root, group, version_2));
    }
    fclose(groups);
    return quota;
}
