/* --costs. */
#include "apps/spawn.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define AUTO                                                                                       \
    CLASSIFIER, "--hint=auto", "--shape=1x1x28x28", "--plugin=build/tests/test_device_plugin.so"

static ino_t inode_of(const char *path)
{
    struct stat facts;
    require(stat(path, &facts) == 0);
    return facts.st_ino;
}

TEST(saved_costs_give_the_same_plan_and_are_not_written_again)
{
    succeeds("inspect", AUTO, "--costs=c.json", "--json");
    assert_contains(printed, " ms ");
    write_text("first.json", printed);
    ino_t written = inode_of("c.json");
    succeeds("inspect", AUTO, "--costs=c.json", "--json");
    char *first = read_text("first.json");
    assert_string_equal(printed, first);
    assert_true(inode_of("c.json") == written);
    free(first);
}

TEST(costs_for_other_threads_are_added_to_the_file)
{
    succeeds("inspect", AUTO, "--costs=c.json", "--threads=1");
    succeeds("inspect", AUTO, "--costs=c.json", "--threads=2");
    char *text = read_text("c.json");
    assert_contains(text, ", 1 thread\"");
    assert_contains(text, ", 2 threads\"");
    free(text);
}

TEST(no_file_is_made_if_nothing_was_measured)
{
    succeeds(REFERENCE_GRAPH, "--costs=c.json");
    assert_int_equal(access("c.json", F_OK), -1);
}

TEST(a_file_that_cannot_be_read_or_written_is_a_failure)
{
    write_text("notes.json", "{}");
    refuses(1, "notes.json: it is not a file of costs", "inspect", AUTO, "--costs=notes.json");
    expect_exit(1, GRAPHRUN, "inspect", AUTO, "--costs=absent/c.json");
    assert_contains(complaints, "absent/c.json");
}

int main(void)
{
    /* Building OpenCL's programs would take most of the time. */
    setenv("OCL_ICD_VENDORS", "absent", true);
    const struct CMUnitTest tests[] = {
        IN_FOLDER(saved_costs_give_the_same_plan_and_are_not_written_again),
        IN_FOLDER(costs_for_other_threads_are_added_to_the_file),
        IN_FOLDER(no_file_is_made_if_nothing_was_measured),
        IN_FOLDER(a_file_that_cannot_be_read_or_written_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
