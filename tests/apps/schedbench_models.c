/* A model with its measured costs, as a workload. */
#include "apps/schedbench_calls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MODEL "m.json", "--costs=c.json", "--plugin=build/tests/test_device_plugin.so"

static void write_model(void)
{
    write_graph("m.json",
                "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32', 'shape': [4, 4]}],"
                " 'nodes': [{'name': 'a', 'op': 'Exp', 'inputs': ['x']},"
                " {'name': 'b', 'op': 'Softmax', 'inputs': ['a']}],"
                " 'outputs': [{'name': 'y', 'from': 'b'}]}");
}

/* In microseconds: a copy takes 1, the host 50 for a node, and the device 10. */
static void replace_times(void)
{
    char *text = read_text("c.json");
    cJSON *costs = cJSON_Parse(text);
    for (const cJSON *device = item_in(costs, "devices", 0); device; device = device->next) {
        bool is_host = strcmp(text_in(device, "name"), "test") != 0;
        for (cJSON *time = cJSON_GetObjectItem(device, "nanoseconds")->child; time;
             time = time->next)
            cJSON_SetNumberHelper(time, is_host                        ? 50000
                                        : strstr(time->string, "load") ? 1000
                                                                       : 10000);
    }
    free(text);
    text = cJSON_Print(costs);
    write_text("c.json", text);
    cJSON_free(text);
    cJSON_Delete(costs);
}

TEST(a_model_is_scheduled_by_its_costs_and_links)
{
    write_model();
    expect_exit(0, SCHEDBENCH, "compare", MODEL, "--seeds=1");
    assert_contains(printed, "heft");
    replace_times();
    expect_exit(0, SCHEDBENCH, "simulate", MODEL, "--policy=peft", "--json");
    /* Up, Exp, down, and Softmax on the host, since the device does not claim it. */
    assert_true(fabs(printed_number("makespan") - (1 + 10 + 1 + 50)) < 1e-9);
    assert_contains(printed, "\"(outputs)\"");
}

TEST(costs_bring_their_own_machine)
{
    write_model();
    is_wrong_call("excludes --processors", SCHEDBENCH, "compare", MODEL, "--processors=2");
    is_wrong_call("--costs is for a model", SCHEDBENCH, "compare", "--shape=tree",
                  "--costs=c.json");
    is_wrong_call("did you mean --processors?", SCHEDBENCH, "compare", "--shape=tree",
                  "--threads=2");
}

TEST(open_extents_are_taken_as_1)
{
    expect_exit(0, SCHEDBENCH, "simulate", CLASSIFIER, "--costs=c.json", "--policy=peft", "--json");
    assert_contains(complaints, "taking it as [1, 1, 28, 28]");
    assert_true(printed_number("makespan") > 0);
}

TEST(a_default_settles_the_extents_that_share_its_symbol)
{
    write_graph("g.json",
                "{'graphrun': 1, 'inputs': ["
                " {'name': 'x', 'type': 'float32', 'shape': ['N', 1]},"
                " {'name': 'y', 'type': 'float32', 'shape': ['N', 1], 'value': [[1], [2]]}],"
                "'nodes': [{'name': 'sum', 'op': 'Add', 'inputs': ['x', 'y']}],"
                "'outputs': [{'name': 'z', 'from': 'sum'}]}");
    expect_exit(0, SCHEDBENCH, "simulate", "g.json", "--costs=c.json", "--policy=heft");
    assert_contains(complaints, "taking it as [2, 1]");
}

int main(void)
{
    setenv("OCL_ICD_VENDORS", "absent", true);
    setenv("TEST_DEVICE_OPS", "Exp", true);
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_model_is_scheduled_by_its_costs_and_links),
        IN_FOLDER(costs_bring_their_own_machine),
        IN_FOLDER(open_extents_are_taken_as_1),
        IN_FOLDER(a_default_settles_the_extents_that_share_its_symbol),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
