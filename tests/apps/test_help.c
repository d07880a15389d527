/* The examples that --help gives, for every command of both programs. */
#include "apps/spawn.h"

#include <graphrun/policy.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The lines under the heading that ends so, up to an empty one. The caller frees them. */
static char *block_under(const char *heading)
{
    assert_contains(printed, heading);
    const char *start = strstr(printed, heading) + strlen(heading);
    const char *end = strstr(start, "\n\n");
    assert_non_null(end);
    return strndup(start, (size_t)(end - start));
}

/* Once the call is accepted, an absent plug-in ends it before any work, and not with status 2. */
static void check_example(const char *program, const char *example)
{
    char script[512];
    snprintf(script, sizeof script, EMULATED "build/apps/%s/%.*s --plugin absent.so; test $? = 1",
             program, (int)strcspn(example, "|>"), example);
    expect_exit(0, "/bin/sh", "-c", script);
}

static void check_examples(const char *program, const char *command)
{
    char script[128], call[64], *rest;
    snprintf(script, sizeof script, EMULATED "build/apps/%s/%s %s --help", program, program,
             command);
    snprintf(call, sizeof call, "  %s %s", program, command);
    expect_exit(0, "/bin/sh", "-c", script);
    char *examples = block_under("\nExamples:\n");
    for (char *line = strtok_r(examples, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        assert_contains(line, call);
        check_example(program, line + strspn(line, " "));
    }
    free(examples);
}

/* Those that the last --help listed. */
static void check_commands(const char *program)
{
    char command[32], *rest, *rows = block_under("each with its own --help:\n");
    for (char *row = strtok_r(rows, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
        assert_int_equal(sscanf(row, "%*s %31s", command), 1);
        check_examples(program, command);
    }
    free(rows);
}

TEST(no_example_of_graphrun_is_a_wrong_call)
{
    check_examples("graphrun", "");
    succeeds("--help");
    check_commands("graphrun");
}

TEST(no_example_of_schedbench_is_a_wrong_call)
{
    expect_exit(0, "build/apps/schedbench/schedbench", "--help");
    check_commands("schedbench");
}

TEST(the_help_of_schedbench_names_every_policy)
{
    expect_exit(0, "build/apps/schedbench/schedbench", "simulate", "--help");
    const char *row = strstr(printed, "    --policy P ");
    require(row);
    char names[256];
    snprintf(names, sizeof names, "%.*s ", (int)strcspn(row, "\n"), row);
    for (char *comma; (comma = strchr(names, ','));)
        *comma = ' ';

    gr_registry *registry;
    gr_error error;
    assert_ok(gr_registry_create(&registry, &error), error);
    require(gr_registry_policy(registry, 0));
    for (int i = 0; gr_registry_policy(registry, i); i++) {
        char word[64];
        snprintf(word, sizeof word, " %s ", gr_registry_policy(registry, i)->name);
        assert_contains(names, word);
    }
    gr_registry_destroy(registry);
}

TEST(help_and_version_need_no_dashes)
{
    succeeds("help");
    assert_contains(printed, "Usage: graphrun FILE");
    succeeds("help", "run");
    assert_contains(printed, "Usage: graphrun FILE");
    succeeds("help", "bench");
    assert_contains(printed, "Usage: graphrun bench");
    refuses(2, "unknown command 'bnch'; did you mean 'bench'?", "help", "bnch");
    succeeds("version");
    assert_contains(printed, gr_version());
    expect_exit(0, "build/apps/schedbench/schedbench", "help", "compare");
    assert_contains(printed, "Usage: schedbench compare");
    expect_exit(0, "build/apps/schedbench/schedbench", "version");
    assert_contains(printed, gr_version());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(no_example_of_graphrun_is_a_wrong_call),
        IN_FOLDER(no_example_of_schedbench_is_a_wrong_call),
        IN_FOLDER(the_help_of_schedbench_names_every_policy),
        IN_FOLDER(help_and_version_need_no_dashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
