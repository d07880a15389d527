/* The example of a policy: built outside the tree as its comment says, and given to --policy. */
#include "apps/spawn.h"

#include <stdlib.h>
#include <string.h>

static void build_plugin(const char *source)
{
    expect_exit(
        0, "/bin/sh", "-c",
        "$PLUGIN_COMPILER -shared -fPIC -I\"$GRAPHRUN_SOURCE_DIR/include\" $0 -o policies.so",
        source);
}

/* Runs three independent nodes on one thread, and checks the order that the trace has them in. */
static void assert_order(const char *policy, const char *first, const char *second,
                         const char *third)
{
    succeeds("g.json", "--plugin", "policies.so", "--policy", policy, "--threads", "0", "-i",
             "a.npy", "-i", "b.npy", "-i", "c.npy", "--trace", "trace.json");
    char *trace = read_text("trace.json");
    const char *at = strstr(trace, first);
    require(at && (at = strstr(at, second)) && strstr(at, third));
    free(trace);
}

TEST(each_policy_of_the_plugin_orders_a_real_run)
{
    static const float zeros[3000];
    build_plugin("examples/policy/policies.c");
    save_tensor("a.npy", zeros, GR_FLOAT32, GR_INTS(2000));
    save_tensor("b.npy", zeros, GR_FLOAT32, GR_INTS(1000));
    save_tensor("c.npy", zeros, GR_FLOAT32, GR_INTS(3000));
    write_graph("g.json",
                "{'graphrun': 1, 'inputs': [{'name': 'a', 'type': 'float32', 'shape': [2000]},"
                " {'name': 'b', 'type': 'float32', 'shape': [1000]},"
                " {'name': 'c', 'type': 'float32', 'shape': [3000]}],"
                " 'nodes': [{'name': 'medium', 'op': 'Relu', 'inputs': ['a']},"
                " {'name': 'small', 'op': 'Relu', 'inputs': ['b']},"
                " {'name': 'large', 'op': 'Relu', 'inputs': ['c']}],"
                " 'outputs': [{'name': 'x', 'from': 'medium'}, {'name': 'y', 'from': 'small'},"
                " {'name': 'z', 'from': 'large'}]}");
    assert_order("shortest-first", "small", "medium", "large");
    assert_order("newest-first", "large", "small", "medium");
    assert_order("heft", "large", "medium", "small");
    refuses(2, "search, shortest-first, newest-first", "g.json", "--plugin", "policies.so",
            "--policy", "best");
}

TEST(a_plugin_of_another_version_is_refused)
{
    expect_exit(0, "/bin/sh", "-c",
                "sed s/GR_POLICY_VERSION/0/ examples/policy/policies.c > old.c");
    build_plugin("old.c");
    refuses(1, "the policy is for version 0", REFERENCE_GRAPH, "--plugin", "policies.so");
}

TEST(choosing_a_policy_needs_nothing_from_the_header_for_writing_one)
{
    write_text("host.c",
               "typedef int task, edge, problem, processor, dependency, link, row;\n"
               "#include <graphrun/graphrun.h>\n"
               "#ifdef GR_POLICY_VERSION\n"
               "#error\n"
               "#endif\n"
               "gr_status choose(gr_compile_options *options)\n"
               "{ return gr_registry_find_policy(NULL, \"heft\", &options->policy, NULL); }\n");
    build_plugin("-Wshadow -Werror host.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(each_policy_of_the_plugin_orders_a_real_run),
        IN_FOLDER(a_plugin_of_another_version_is_refused),
        IN_FOLDER(choosing_a_policy_needs_nothing_from_the_header_for_writing_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
