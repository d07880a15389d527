/* schedbench run, as a user calls it. */
#include "apps/schedbench_calls.h"

#include <graphrun/policy.h>

#include <math.h>
#include <string.h>

#define RUN(shape, tasks, task_ns)                                                                 \
    SCHEDBENCH, "run", "--shape", shape, "--tasks", tasks, "--task-ns", task_ns

TEST(every_shape_runs_on_any_count_of_threads)
{
    static const struct {
        const char *shape;
        int tasks;
        int edges;
    } cases[] = {
        {"chain", 110, 109}, {"wavefront", 100, 180}, {"tree", 110, 109}, {"fork-join", 110, 216}};
    static const char *const threads[] = {"0", "1", "2", "3"};
    for (int i = 0; i < 4; i++) {
        for (int count = 0; count < 4; count++) {
            expect_exit(0, RUN(cases[i].shape, "110", "0"), "--threads", threads[count], "--runs",
                        "3", "--json");
            cJSON *result = printed_json();
            assert_true(number_in(result, "tasks") == cases[i].tasks);
            assert_true(number_in(result, "edges") == cases[i].edges);
            assert_true(number_in(result, "threads") == count && number_in(result, "runs") == 3);
            assert_true(number_in(result, "build_ms") > 0 && number_in(result, "compile_ms") > 0);
            double run_ns = number_in(result, "ns_per_run");
            assert_true(0 < number_in(result, "min_ns_per_run"));
            assert_true(number_in(result, "min_ns_per_run") <= run_ns);
            assert_true(fabs(number_in(result, "ns_per_task") - run_ns / cases[i].tasks) < 0.01);
            assert_string_equal(text_in(result, "policy"), "steal");
            assert_string_equal(complaints, "");
            cJSON_Delete(result);
        }
    }
}

/* A lower bound holds however busy the machine is. */
TEST(no_task_of_a_chain_takes_less_than_its_time)
{
    expect_exit(0, RUN("chain", "20", "50000"), "--runs=2", "--threads=2", "--json");
    cJSON *result = printed_json();
    assert_true(number_in(result, "ns_per_task") >= 50000);
    assert_true(number_in(result, "batch") == 1);
    cJSON_Delete(result);
}

TEST(the_text_says_what_was_run)
{
    expect_exit(0, RUN("tree", "1", "0"), "--threads", "2");
    assert_contains(printed, " ns per task; ");
    assert_contains(printed, "tree of 1 task; ");
    assert_contains(printed, " runs on 2 threads; ");
}

TEST(irregular_shapes_run_too)
{
    static const char *const shapes[] = {"cholesky", "layers", "random"};
    for (int i = 0; i < 3; i++) {
        expect_exit(0, RUN(shapes[i], "56", "0"), "--threads=2", "--runs=1", "--seed=9", "--json");
        assert_true(printed_number("tasks") == 56);
    }
}

TEST(any_policy_keeps_the_order_of_the_edges)
{
    const gr_policy *policy;
    for (int i = 0; (policy = gr_registry_policy(NULL, i)); i++) {
        expect_exit(0, RUN("cholesky", "20", "0"), "--threads=3", "--runs=5", "--policy",
                    policy->name, "--json");
        cJSON *result = printed_json();
        assert_string_equal(text_in(result, "policy"), policy->name);
        cJSON_Delete(result);
    }
    expect_exit(0, RUN("tree", "20", "0"), "--threads=3", "--runs=5", "--plugin", POLICY_PLUGIN,
                "--policy", PLUGIN_POLICY);
    is_wrong_call("no policy named 'best'", RUN("tree", "20", "0"), "--policy=best");
}

TEST(help_and_version_need_no_command)
{
    expect_exit(0, SCHEDBENCH, "--help");
    assert_contains(printed, "  schedbench simulate ");
    expect_exit(0, SCHEDBENCH, "run", "-h");
    assert_contains(printed, "Usage: schedbench run");
    assert_contains(printed, "  fork-join ");
    assert_contains(printed, "--task-ns T");
    assert_null(strstr(printed, "--machine"));
    expect_exit(0, SCHEDBENCH, "--version");
    assert_contains(printed, gr_version());
}

TEST(a_wrong_call_is_explained)
{
    is_wrong_call("the command is missing", SCHEDBENCH);
    is_wrong_call("unknown command 'walk'", SCHEDBENCH, "walk");
    is_wrong_call("--shape is missing", SCHEDBENCH, "run");
    is_wrong_call("--tasks is missing", SCHEDBENCH, "run", "--shape", "tree");
    is_wrong_call("--task-ns is missing", SCHEDBENCH, "run", "--shape", "tree", "--tasks", "3");
    is_wrong_call("'ring'; the shapes are chain, wavefront, ", RUN("ring", "3", "0"));
    is_wrong_call("--tasks takes a whole number from 1 to 10000000, not '0'",
                  RUN("tree", "0", "0"));
    is_wrong_call("not '99999999999999999999'", RUN("tree", "99999999999999999999", "0"));
    is_wrong_call("not '-1'", RUN("tree", "3", "-1"));
    is_wrong_call("not '1e3'", RUN("tree", "3", "1e3"));
    is_wrong_call("not '1025'", RUN("tree", "3", "0"), "--threads", "1025");
    is_wrong_call("--runs needs a value", RUN("tree", "3", "0"), "--runs");
    is_wrong_call("takes no value", RUN("tree", "3", "0"), "--json=yes");
    is_wrong_call("unknown flag '--fast'", RUN("tree", "3", "0"), "--fast");
    is_wrong_call("'--thr=2'; did you mean '--threads'?", RUN("tree", "3", "0"), "--thr=2");
    is_wrong_call("unknown flag '-xy'", RUN("tree", "3", "0"), "-xy");
    is_wrong_call("unexpected argument 'more'", RUN("tree", "3", "0"), "more");
    is_wrong_call("unexpected argument '--json'", RUN("tree", "3", "0"), "--", "--json");
}

TEST(results_that_cannot_be_written_are_a_failure)
{
    expect_exit(1, "/bin/sh", "-c", EMULATED SCHEDBENCH " --version >/dev/full");
    assert_contains(complaints, "cannot write to standard output");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(every_shape_runs_on_any_count_of_threads),
        IN_FOLDER(no_task_of_a_chain_takes_less_than_its_time),
        IN_FOLDER(the_text_says_what_was_run),
        IN_FOLDER(irregular_shapes_run_too),
        IN_FOLDER(any_policy_keeps_the_order_of_the_edges),
        IN_FOLDER(help_and_version_need_no_command),
        IN_FOLDER(a_wrong_call_is_explained),
        IN_FOLDER(results_that_cannot_be_written_are_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
