#include "support/testing.h"

#include "sched/topology.h"

#include <ftw.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void write_under(const char *root, const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* In hundredths of a core, on a machine that has these files: names and texts by turns. */
static int quota_with(const char *const *files)
{
    char root[] = "/tmp/graphrun-cgroup-XXXXXX";
    require(mkdtemp(root));
    for (; *files; files += 2)
        write_under(root, files[0], files[1]);
    double quota = gri_cpu_quota(root);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return (int)(quota * 100);
}

TEST(the_tightest_quota_among_a_groups_ancestors_holds)
{
    const char *files[] = {"proc/self/cgroup",
                           "0::/a/b/c\n",
                           "sys/fs/cgroup/a/cpu.max",
                           "400000 100000\n",
                           "sys/fs/cgroup/a/b/cpu.max",
                           "125000 50000\n",
                           "sys/fs/cgroup/a/b/c/cpu.max",
                           "max 100000\n",
                           NULL};
    assert_int_equal(quota_with(files), 250);
}

TEST(a_version_1_container_sees_its_group_at_the_mount_point)
{
    const char *files[] = {"proc/self/cgroup",
                           "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n0::/\n",
                           "sys/fs/cgroup/cpu/cpu.cfs_quota_us",
                           "150000\n",
                           "sys/fs/cgroup/cpu/cpu.cfs_period_us",
                           "100000\n",
                           "sys/fs/cgroup/cpu/other/cpu.cfs_quota_us",
                           "1000\n",
                           "sys/fs/cgroup/cpu/other/cpu.cfs_period_us",
                           "100000\n",
                           NULL};
    assert_int_equal(quota_with(files), 150);
    files[3] = "-1\n";
    assert_int_equal(quota_with(files), 0);
    assert_int_equal(quota_with((const char *[]){NULL}), 0);
}

TEST(the_affinity_mask_limits_the_threads)
{
    cpu_set_t before;
    cpu_set_t one;
    require(sched_getaffinity(0, sizeof before, &before) == 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    require(sched_setaffinity(0, sizeof one, &one) == 0);
    gr_runtime *runtime;
    gr_error error;
    assert_ok(gr_runtime_create(GR_ALL_CORES, NULL, &runtime, &error), error);
    require(sched_setaffinity(0, sizeof before, &before) == 0);
    assert_int_equal(gr_runtime_threads(runtime), 1);
    gr_runtime_destroy(runtime);
}

TEST(cores_are_physical_and_a_shared_cache_is_divided)
{
    setenv("HWLOC_SYNTHETIC", "l2:2(size=2097152) l1d:4(size=65536) core:1 pu:2", 1);
    gri_topology topology;
    gr_error error;
    gr_status status = gri_topology_read(&topology, &error);
    unsetenv("HWLOC_SYNTHETIC");
    assert_ok(status, error);
    assert_int_equal(topology.l1_bytes, 65536);
    assert_int_equal(topology.l2_bytes, 524288);
    if (gri_cpu_quota("") == 0)
        assert_int_equal(topology.cores, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_quota_among_a_groups_ancestors_holds),
        cmocka_unit_test(a_version_1_container_sees_its_group_at_the_mount_point),
        cmocka_unit_test(the_affinity_mask_limits_the_threads),
        cmocka_unit_test(cores_are_physical_and_a_shared_cache_is_divided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
