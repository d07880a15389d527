#include "topologies.h"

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
    assert_int_equal(topology.kinds.count, 0);
    if (gri_cpu_quota("") == 0)
        assert_int_equal(topology.cores, 8);
    gri_topology_release(&topology);
}

/* The kinds that so many workers get, as "2 big at 1024, 1 little at 384". */
static void assert_kinds(uint32_t workers, const char *expected)
{
    gri_topology topology;
    gr_error error;
    assert_ok(gri_topology_read(&topology, &error), error);
    gri_kinds kinds = gri_spread_workers(&topology, workers);
    gri_topology_release(&topology);
    gr_error text = {0};
    for (uint32_t i = 0; i < kinds.count; i++)
        gri_error_append(&text, "%s%u %s at %u", i > 0 ? ", " : "", kinds.items[i].slots,
                         gri_cores_name(kinds.items[i].cores), kinds.items[i].speed);
    assert_string_equal(text.message, expected);
}

TEST(the_fastest_cores_get_workers_first)
{
    use_topology("2+4");
    assert_kinds(0, "");
    assert_kinds(1, "1 big at 1024");
    assert_kinds(3, "2 big at 1024, 1 little at 384");
    assert_kinds(6, "2 big at 1024, 4 little at 384");
    assert_kinds(9, "4 big at 1024, 5 little at 384");
    use_topology("1+3+4");
    assert_kinds(2, "1 big at 1024, 1 big at 768");
    assert_kinds(8, "1 big at 1024, 3 big at 768, 4 little at 256");
    use_topology(NULL);
}

/* 0.6 * 4000 MHz is half of 4800. */
TEST(a_favoured_core_is_of_its_siblings_kind_and_equal_capacities_give_way_to_clocks)
{
    use_topology("hybrid");
    assert_kinds(6, "2 big at 1024, 4 little at 512");
    use_topology(NULL);
}

TEST(the_cache_sizes_are_those_of_the_kind_that_has_least)
{
    use_topology("hybrid");
    gri_topology topology;
    gr_error error;
    assert_ok(gri_topology_read(&topology, &error), error);
    assert_int_equal(topology.l2_bytes, 512 << 10);
    gri_topology_release(&topology);
    use_topology(NULL);
}

#define KIND(cpus, attributes, infos)                                                              \
    "<cpukind cpuset=\"" cpus "\"" attributes ">" infos "</cpukind>\n"
#define RANK(rank) " forced_efficiency=\"" #rank "\""
#define MHZ(clock) "<info name=\"FrequencyMaxMHz\" value=\"" #clock "\"/>"

/* A machine of `count` CPUs, numbered from `first`, with these elements for its kinds. */
static void use_kinds(char *path, unsigned first, unsigned count, const char *kinds)
{
    static const char object[] =
        "<object type=\"%s\" os_index=\"%u\" cpuset=\"%#x\" complete_cpuset=\"%#x\" "
        "nodeset=\"0x1\" complete_nodeset=\"0x1\"%s>\n";
    FILE *file = fdopen(mkstemp(path), "w");
    require(file);
    unsigned all = ((1U << count) - 1) << first;
    fputs("<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n", file);
    fprintf(file, object, "Machine", 0, all, all, "");
    fprintf(file, object, "NUMANode", 0, all, all, "/");
    for (unsigned cpu = first; cpu < first + count; cpu++)
        fprintf(file, object, "PU", cpu, 1U << cpu, 1U << cpu, "/");
    fprintf(file, "</object>\n%s</topology>\n", kinds);
    require(fclose(file) == 0);
    use_topology_file(path);
}

static void assert_read_as(const char *kinds, const char *expected)
{
    char path[] = "/tmp/graphrun-topology-XXXXXX";
    use_kinds(path, 0, 4, kinds);
    assert_kinds(4, expected);
    use_topology(NULL);
    remove(path);
}

TEST(kinds_count_only_if_they_are_ranked_far_apart_and_cover_the_cores)
{
    assert_read_as(KIND("0x3", "", MHZ(1000)) KIND("0xc", "", MHZ(2000)),
                   "2 big at 1024, 2 little at 512");
    assert_read_as("", "");
    assert_read_as(KIND("0xf", "", MHZ(2000)), "");
    assert_read_as(KIND("0x3", "", "") KIND("0xc", "", MHZ(2000)), "");
    assert_read_as(KIND("0x3", "", MHZ(1900)) KIND("0xc", "", MHZ(2000)), "");
    assert_read_as(KIND("0x3", "", MHZ(1000)) KIND("0x4", "", MHZ(2000)), "");
    use_topology("2+4");
    setenv("HWLOC_CPUKINDS_RANKING", "none", 1);
    assert_kinds(6, "");
    use_topology(NULL);
}

TEST(a_rank_is_not_taken_for_a_speed)
{
    assert_read_as(KIND("0x7", RANK(1), "") KIND("0x8", RANK(9), ""),
                   "1 big at 1024, 3 little at 1024");
    assert_read_as(KIND("0x7", RANK(1), MHZ(2000)) KIND("0x8", RANK(9), MHZ(1000)),
                   "1 big at 1024, 3 little at 1024");
}

TEST(a_middle_kind_goes_with_the_end_that_it_is_nearer)
{
    assert_read_as(KIND("0x3", "", MHZ(1000)) KIND("0x4", "", MHZ(2000)) KIND("0x8", "", MHZ(4000)),
                   "1 big at 1024, 1 little at 512, 2 little at 256");
}

static void note_mask(void *user, int worker)
{
    sched_getaffinity(0, sizeof(cpu_set_t), (cpu_set_t *)user + worker);
}

static void find_masks(bool no_binding, cpu_set_t *masks)
{
    gr_runtime_options options = {.size = sizeof options,
                                  .on_worker_start = note_mask,
                                  .user = masks,
                                  .no_binding = no_binding};
    gr_runtime *runtime;
    gr_error error;
    assert_ok(gr_runtime_create(2, &options, &runtime, &error), error);
    gr_runtime_destroy(runtime);
}

/* Two of this machine's CPUs are described as unlike, and hwloc is told to believe it. */
TEST(workers_are_bound_to_the_kinds_within_the_mask)
{
    cpu_set_t before;
    require(sched_getaffinity(0, sizeof before, &before) == 0);
    unsigned slow = 0;
    while (slow < 30 && !(CPU_ISSET(slow, &before) && CPU_ISSET(slow + 1, &before)))
        slow++;
    if (slow == 30)
        skip();
    char kinds[400];
    snprintf(kinds, sizeof kinds, KIND("%#x", "", MHZ(1000)) KIND("%#x", "", MHZ(2000)), 1U << slow,
             2U << slow);
    char path[] = "/tmp/graphrun-topology-XXXXXX";
    use_kinds(path, slow, 2, kinds);
    cpu_set_t masks[2];
    find_masks(false, masks);
    assert_true(CPU_EQUAL(&masks[0], &before) && CPU_EQUAL(&masks[1], &before));

    setenv("HWLOC_THISSYSTEM", "1", 1);
    find_masks(true, masks);
    assert_true(CPU_EQUAL(&masks[0], &before) && CPU_EQUAL(&masks[1], &before));
    find_masks(false, masks);
    assert_true(CPU_COUNT(&masks[0]) == 1 && CPU_ISSET(slow + 1, &masks[0]));
    assert_true(CPU_COUNT(&masks[1]) == 1 && CPU_ISSET(slow, &masks[1]));

    require(sched_setaffinity(0, sizeof masks[1], &masks[1]) == 0);
    assert_kinds(2, "");
    require(sched_setaffinity(0, sizeof before, &before) == 0);
    unsetenv("HWLOC_THISSYSTEM");
    use_topology(NULL);
    remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_quota_among_a_groups_ancestors_holds),
        cmocka_unit_test(a_version_1_container_sees_its_group_at_the_mount_point),
        cmocka_unit_test(the_affinity_mask_limits_the_threads),
        cmocka_unit_test(cores_are_physical_and_a_shared_cache_is_divided),
        cmocka_unit_test(the_fastest_cores_get_workers_first),
        cmocka_unit_test(
            a_favoured_core_is_of_its_siblings_kind_and_equal_capacities_give_way_to_clocks),
        cmocka_unit_test(the_cache_sizes_are_those_of_the_kind_that_has_least),
        cmocka_unit_test(kinds_count_only_if_they_are_ranked_far_apart_and_cover_the_cores),
        cmocka_unit_test(a_rank_is_not_taken_for_a_speed),
        cmocka_unit_test(a_middle_kind_goes_with_the_end_that_it_is_nearer),
        cmocka_unit_test(workers_are_bound_to_the_kinds_within_the_mask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
