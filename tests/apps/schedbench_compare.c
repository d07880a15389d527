/* schedbench compare, as a user calls it. */
#include "apps/schedbench_calls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COMPARE SCHEDBENCH, "compare"

TEST(gains_are_measured_from_the_baseline)
{
    write_graph("g.json", TWO_TASKS);
    expect_exit(0, COMPARE, "g.json", "--plugin", POLICY_PLUGIN, "--policy", "heft,peft,heft",
                "--baseline", PLUGIN_POLICY, "--json");
    cJSON *result = printed_json();
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(result, "policies")), 3);
    const cJSON *heft = item_in(result, "policies", 0);
    const cJSON *last = item_in(result, "policies", 2);
    assert_string_equal(text_in(last, "policy"), PLUGIN_POLICY);
    assert_true(number_in(heft, "makespan") == 6 && number_in(last, "makespan") == 7);
    assert_true(fabs(number_in(heft, "gain") - 1.0 / 7) < 1e-12 && number_in(last, "gain") == 0);
    assert_true(fabs(number_in(last, "over_bound") - 1.0 / 6) < 1e-12);
    cJSON_Delete(result);

    expect_exit(0, COMPARE, "g.json", "--policy=heft", "--baseline=fifo,peft", "--seeds=2");
    assert_contains(printed, "g.json: 2 tasks on 2 processors; noise 0; means over 2 seeds");
    assert_contains(printed, "\nheft             6 ");
    assert_contains(printed, "the best of fifo, peft,");
}

TEST(each_run_is_what_simulate_gives_for_its_seed)
{
    static const char *const seeds[] = {"--seed=7", "--seed=8"};
    double makespans[2];
    for (int i = 0; i < 2; i++) {
        expect_exit(0, SCHEDBENCH, "simulate", "--shape=random", "--policy=eft", "--noise=0.2",
                    seeds[i], "--json");
        makespans[i] = printed_number("makespan");
    }
    expect_exit(0, COMPARE, "--shape=random", "--policy=eft", "--noise=0.2", "--seed=7",
                "--seeds=2", "--json");
    cJSON *result = printed_json();
    const cJSON *eft = item_in(result, "policies", 0);
    for (int i = 0; i < 2; i++)
        assert_true(number_in(item_in(eft, "runs", i), "makespan") == makespans[i]);
    assert_true(fabs(number_in(eft, "makespan") - (makespans[0] + makespans[1]) / 2) < 1e-9);
    double deviation = fabs(makespans[0] - makespans[1]) / sqrt(2);
    assert_true(deviation > 0 && fabs(number_in(eft, "deviation") - deviation) < 1e-9);
    cJSON_Delete(result);
}

static void expect_all_above_the_bound(void)
{
    cJSON *result = printed_json();
    for (const cJSON *policy = item_in(result, "policies", 0); policy; policy = policy->next) {
        for (const cJSON *run = item_in(policy, "runs", 0); run; run = run->next) {
            assert_true(number_in(run, "makespan") >= number_in(run, "lower_bound"));
            assert_true(number_in(run, "utilisation") > 0 && number_in(run, "gain") <= 0);
        }
    }
    cJSON_Delete(result);
}

/* The command fails on a schedule that is not feasible. */
TEST(every_policy_schedules_every_workload_under_noise)
{
    static const char *const shapes[] = {"chain",    "wavefront", "tree",  "fork-join",
                                         "cholesky", "layers",    "random"};
    static const char *const settings[] = {"--machine=examples/scheduling/cluster.json",
                                           "--period=100"};
    for (int i = 0; i < 7; i++) {
        expect_exit(0, COMPARE, "--shape", shapes[i], "--tasks=10", "--edge-cost=20", "--frames=2",
                    "--edge-bytes=1e9", settings[i % 2], "--noise=0.9", "--seeds=1", "--json");
        expect_all_above_the_bound();
    }
    expect_exit(0, COMPARE, "examples/scheduling/camera.json", "--frames=2", "--noise=0.5",
                "--machine=examples/scheduling/board.json", "--seeds=1", "--json");
    expect_all_above_the_bound();
}

/* The tasks take no time, so only a policy that parts them takes any. */
TEST(a_ratio_to_no_time_is_a_dash)
{
    expect_exit(0, COMPARE, "--shape=tree", "--task-cost=0", "--edge-cost=5", "--policy=heft,fifo");
    assert_contains(printed, "  -        -          -  ");
    expect_exit(0, SCHEDBENCH, "simulate", "--shape=tree", "--task-cost=0", "--edge-cost=5",
                "--policy=fifo");
    assert_contains(printed, "\n- over the lower bound of 0;");
}

TEST(csv_has_a_row_for_each_run_and_no_formula)
{
    write_graph("@a,b.json", TWO_TASKS);
    expect_exit(0, COMPARE, "@a,b.json", "--plugin", POLICY_PLUGIN, "--policy", PLUGIN_POLICY,
                "--seeds=2", "--csv");
    assert_contains(printed, "workload,policy,seed,tasks,processors,makespan,lower_bound,");
    assert_contains(printed, "\n\"'@a,b.json\",\"'=last(\"\"<b>\"\")\",1,2,2,7,6,");
    assert_contains(printed, "\",2,2,2,7,6,");
}

TEST(the_page_holds_its_data_and_needs_no_other_file)
{
    write_graph("<i>.json", "{'processors': 2, 'tasks': [{'kind': '<!--', 'cost': [3, 2],"
                            " 'name': '</script><script>alert(1)</script>', 'deadline': 1}]}");
    expect_exit(0, COMPARE, "<i>.json", "--policy=heft", "--html=page.html");
    char *page = read_text("page.html");
    static const char *const absent[] = {"<i>", "<!--", "<script>alert", "http:", "https:", "src="};
    for (int i = 0; i < 6; i++)
        assert_null(strstr(page, absent[i]));
    const char *start = strstr(page, "{\"summary\":");
    require(start);
    const char *end;
    cJSON *data = cJSON_ParseWithOpts(start, &end, false);
    assert_ptr_equal(end, strstr(start, "</script>"));
    assert_string_equal(item_in(data, "tasks", 0)->valuestring,
                        "</script><script>alert(1)</script>");
    assert_contains(start, "\"charts\":[[0,1,0,2,1]]");
    cJSON_Delete(data);
    free(page);
    expect_exit(1, COMPARE, "<i>.json", "--policy=heft", "--html=absent/page.html");
    assert_contains(complaints, "absent/page.html");
}

TEST(a_wrong_call_is_explained)
{
    is_wrong_call("a file or --shape is missing", COMPARE);
    is_wrong_call("no policy named ''", COMPARE, "--shape=tree", "--policy=heft,");
    is_wrong_call("no policy named 'best'", COMPARE, "--shape=tree", "--baseline=best");
    is_wrong_call("exclude each other", COMPARE, "--shape=tree", "--json", "--csv");
    is_wrong_call("--seeds takes a whole number from 1", COMPARE, "--seeds=0");
    is_wrong_call("--runs is not a flag of 'compare'", COMPARE, "--runs=2");
}

TEST(the_page_replaces_nothing_that_is_read)
{
    write_graph("f.json", TWO_TASKS);
    expect_exit(0, "/bin/cp", "examples/scheduling/board.json", POLICY_PLUGIN, ".");
    is_wrong_call("overwrite the graph's file", COMPARE, "f.json", "--html=./f.json");
    is_wrong_call("overwrite the file of --machine", COMPARE, "f.json", "--machine=board.json",
                  "--html=board.json");
    is_wrong_call("overwrite a plug-in", COMPARE, "f.json", "--plugin=schedbench_plugin.so",
                  "--html=schedbench_plugin.so");
    is_wrong_call("two outputs", COMPARE, REFERENCE_GRAPH, "--costs=c", "--html=c");
    for (int round = 0; round < 2; round++)
        expect_exit(0, COMPARE, "f.json", "--policy=heft", "--html=page");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(gains_are_measured_from_the_baseline),
        IN_FOLDER(each_run_is_what_simulate_gives_for_its_seed),
        IN_FOLDER(every_policy_schedules_every_workload_under_noise),
        IN_FOLDER(a_ratio_to_no_time_is_a_dash),
        IN_FOLDER(csv_has_a_row_for_each_run_and_no_formula),
        IN_FOLDER(the_page_holds_its_data_and_needs_no_other_file),
        IN_FOLDER(a_wrong_call_is_explained),
        IN_FOLDER(the_page_replaces_nothing_that_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
