/* --profile and --trace. */
#include "apps/spawn.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const cJSON *member(const cJSON *object, const char *key)
{
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, key);
    require(found);
    return found;
}

static void check_times(const cJSON *step)
{
    double ms = number_in(step, "ms");
    assert_true(0 < number_in(step, "longest_tile_ms") && number_in(step, "longest_tile_ms") <= ms);
    assert_true(ms <= number_in(step, "busy_ms") && number_in(step, "busy_ms") <= 2 * ms + 1e-5);
    assert_true(fabs(number_in(step, "flops") / 1e6 / number_in(step, "gflop_per_s") - ms) < 1e-5 ||
                number_in(step, "flops") == 0);
}

TEST(a_profile_has_the_steps_that_inspect_shows)
{
    succeeds("inspect", CLASSIFIER, "--json", "--threads", "2");
    cJSON *plan = printed_json();
    succeeds("bench", CLASSIFIER, "--json", "--threads", "2", "--profile", "--runs", "101");
    cJSON *result = printed_json();
    assert_true(number_in(result, "runs") == 101 && number_in(result, "profile_runs") == 100);

    static const char *const shared_keys[] = {"nodes", "kernel", "tiles", "flops", "output"};
    const cJSON *step = member(result, "profile")->child;
    double index = 0;
    double shares = 0;
    for (const cJSON *planned = member(plan, "steps")->child; planned; planned = planned->next) {
        require(step && number_in(step, "step") == index++);
        for (size_t i = 0; i < sizeof shared_keys / sizeof *shared_keys; i++)
            assert_true(
                cJSON_Compare(member(step, shared_keys[i]), member(planned, shared_keys[i]), true));
        check_times(step);
        shares += number_in(step, "share");
        step = step->next;
    }
    assert_true(!step && fabs(shares - 1) < 1e-9);
    cJSON_Delete(result);
    cJSON_Delete(plan);
}

TEST(the_tables_are_by_step_and_by_kernel)
{
    write_sum_graph();
    succeeds("bench", "sum.json", "--profile", "--runs", "3", "--hint", "reference");
    assert_contains(printed, "share  GFLOP/s  threads  tiles  longest ms  kernel ");
    assert_contains(printed, "reference  float32 [1, 3]  relu (Relu)\n");
    assert_contains(printed, "GFLOP/s  kernel\n   2  ");
    assert_contains(printed, "100.0%");
    assert_contains(printed, "medians of 3 traced runs");
}

TEST(a_step_under_a_map_counts_every_item)
{
    write_graph("g.json",
                "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32', 'shape': [5, 3]}],"
                " 'nodes': [{'name': 'm', 'map': true, 'inputs': ['x'], 'graph': {"
                "   'inputs': [{'name': 'row'}],"
                "   'nodes': [{'name': 'add', 'op': 'Add', 'inputs': ['row', 'row']}],"
                "   'outputs': [{'name': 'y', 'from': 'add'}]}}],"
                " 'outputs': [{'name': 'y', 'from': 'm'}]}");
    succeeds("bench", "g.json", "--profile", "--runs", "3", "--json");
    cJSON *result = printed_json();
    const cJSON *inner = cJSON_GetArrayItem(member(result, "profile"), 1);
    require(inner && !cJSON_HasObjectItem(inner, "step"));
    assert_string_equal(member(member(inner, "nodes")->child, "name")->valuestring, "m/add");
    assert_true(number_in(inner, "tiles") == 5 && number_in(inner, "flops") == 15);
    cJSON_Delete(result);
}

/* The events in trace.json of a node that has one tile. */
static int count_events(const char *node, int priority)
{
    char *text = read_text("trace.json");
    cJSON *root = cJSON_Parse(text);
    int count = 0;
    for (const cJSON *event = member(root, "traceEvents")->child; event; event = event->next)
        count += strcmp(member(event, "name")->valuestring, node) == 0 &&
                 number_in(member(event, "args"), "priority") == priority;
    cJSON_Delete(root);
    free(text);
    return count;
}

TEST(a_trace_has_the_run_the_frames_or_the_timed_runs)
{
    write_sum_graph();
    succeeds("sum.json", "-i", "a.npy", "--trace", "trace.json");
    assert_int_equal(count_events("add", 0), 1);
    succeeds(CLASSIFIER, "-i", "examples/classifier/samples", "--trace", "trace.json");
    char *text = read_text("trace.json");
    assert_true(strstr(text, "\"launch\":4,") && !strstr(text, "\"launch\":5,"));
    free(text);
    succeeds("bench", "sum.json", "--runs", "7", "--profile", "--trace", "trace.json");
    assert_int_equal(count_events("add", 0), 7);
}

TEST(a_model_beside_shares_the_timeline_at_a_lower_priority)
{
    write_sum_graph();
    succeeds("bench", "sum.json", "--runs", "3", "--rate", "200", "--beside", REFERENCE_GRAPH,
             "--trace", "trace.json");
    assert_int_equal(count_events("add", 0), 3);
    assert_true(count_events("pool", -1) > 0 && count_events("pool", 0) == 0);
}

TEST(a_traces_path_is_checked_before_the_run)
{
    write_sum_graph();
    refuses(1, "cannot write it", "sum.json", "-i", "a.npy", "--trace", "absent/trace.json");
    refuses(2, "would overwrite an input", "sum.json", "-i", "a.npy", "--trace", "a.npy");
    refuses(2, "would overwrite the graph's file", "bench", "sum.json", "--trace", "sum.json");
    refuses(2, "two outputs", "sum.json", "-i", "a.npy", "-o", "both", "--trace", "both");
    refuses(1, "absent.npy", "sum.json", "-i", "absent.npy", "--trace", "trace.json");
    assert_int_not_equal(access("trace.json", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_profile_has_the_steps_that_inspect_shows),
        IN_FOLDER(the_tables_are_by_step_and_by_kernel),
        IN_FOLDER(a_step_under_a_map_counts_every_item),
        IN_FOLDER(a_trace_has_the_run_the_frames_or_the_timed_runs),
        IN_FOLDER(a_model_beside_shares_the_timeline_at_a_lower_priority),
        IN_FOLDER(a_traces_path_is_checked_before_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
