/* graphrun devices, and a plug-in's back end under each command. */
#include "apps/spawn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NPU "build/examples/npu.so"
#define NPU_GRAPH "examples/backend/graph.json"
#define TEST_DEVICE "build/tests/test_device_plugin.so"

static const cJSON *device_named(const cJSON *root, const char *name)
{
    const cJSON *device;
    cJSON_ArrayForEach(device, cJSON_GetObjectItem(root, "devices"))
    {
        if (strcmp(cJSON_GetStringValue(cJSON_GetObjectItem(device, "name")), name) == 0)
            return device;
    }
    stop_test(__FILE__, __LINE__, "'%s' is not listed", name);
}

static void assert_listed(const char *name, const char *expected)
{
    cJSON *root = printed_json();
    char *text = cJSON_PrintUnformatted(device_named(root, name));
    assert_string_equal(text, expected);
    free(text);
    cJSON_Delete(root);
}

TEST(devices_lists_the_built_in_back_ends_and_those_of_plugins)
{
    succeeds("devices");
    assert_contains(printed, "back end   kind         memory  device\n");
    assert_contains(printed, "\nreference  cpu          host    plain C\n");
    assert_null(strstr(printed, "npu"));
    succeeds("devices", "--plugin", NPU);
    assert_contains(printed, "\nnpu        accelerator  own     a pretend NPU\n");
    succeeds("devices", "--plugin", NPU, "--json");
    assert_listed("npu", "{\"name\":\"npu\",\"available\":true,\"kind\":\"accelerator\","
                         "\"own_memory\":true,\"description\":\"a pretend NPU\"}");
    refuses(2, "unexpected argument 'x'", "devices", "x");
    refuses(2, "does not take --hint", "devices", "--hint", "cpu");
}

TEST(every_opencl_device_is_listed_and_can_be_chosen)
{
    succeeds("devices", "--json");
    cJSON *root = printed_json();
    const cJSON *device;
    cJSON_ArrayForEach(device, cJSON_GetObjectItem(root, "opencl_devices"))
    {
        const char *description = cJSON_GetStringValue(cJSON_GetObjectItem(device, "description"));
        char row[512];
        snprintf(row, sizeof row, " own     %s\n", description);
        succeeds("devices", "--opencl-device", description);
        assert_contains(printed, row);
        refuses(1, "no OpenCL device has 'abacus' in its name", REFERENCE_GRAPH, "--hint", "opencl",
                "--strict", "--opencl-device", "abacus");
    }
    cJSON_Delete(root);
}

TEST(a_device_that_cannot_be_opened_is_listed_with_the_cause)
{
    setenv("TEST_DEVICE_FAILING_OPEN", "1", true);
    succeeds("devices", "--plugin", TEST_DEVICE);
    assert_contains(printed, "unavailable: cannot be opened: the fuse has blown\n");
    succeeds("devices", "--plugin", TEST_DEVICE, "--json");
    assert_listed("test", "{\"name\":\"test\",\"available\":false,"
                          "\"obstacle\":\"cannot be opened: the fuse has blown\"}");
    unsetenv("TEST_DEVICE_FAILING_OPEN");
}

TEST(the_example_runs_its_part_of_a_graph)
{
    succeeds(NPU_GRAPH, "--plugin", NPU, "--hint", "npu,cpu", "--strict", "-o", "relu=y.npy",
             "--trace", "trace.json");
    assert_file_holds("y.npy", FLOATS(3, 0, 1), 3);
    char *trace = read_text("trace.json");
    assert_contains(trace, "\"args\":{\"name\":\"npu\"}");
    assert_contains(trace, "upload");
    assert_contains(trace, "download");
    free(trace);
    succeeds("bench", NPU_GRAPH, "--plugin", NPU, "--hint", "npu,cpu", "--runs", "3", "--profile");
    assert_contains(printed, "multiply");
    refuses(1, "'npu' runs only float32 Relu", NPU_GRAPH, "--plugin", NPU, "--hint", "npu",
            "--strict");
    refuses(1, "'npu' is not a known back end", NPU_GRAPH, "--hint", "npu", "--strict");
}

TEST(inspect_says_where_each_node_went_and_why)
{
    succeeds("inspect", NPU_GRAPH);
    assert_null(strstr(printed, "because"));
    succeeds("inspect", NPU_GRAPH, "--plugin", NPU, "--hint", "npu,reference");
    assert_contains(printed, "each run has 24 B on devices, and moves 20 B in 2 copies\n\n"
                             "on npu, because its hint is 'npu,reference'\n"
                             "  product, sum, relu\n"
                             "on reference, because its hint is 'npu,reference': 'npu' runs only "
                             "float32 Relu, Add of equal shapes, and MatMul by a matrix\n"
                             "  softmax\n");
    succeeds("inspect", NPU_GRAPH, "--plugin", NPU, "--hint", "npu,reference", "--json");
    assert_contains(printed, "\"backend\":\"npu\",\"kernel\":\"upload\"");
    assert_contains(printed, "\"reason\":\"its hint is 'npu,reference'\"");
    assert_contains(printed, "\"copies\":2,\"copied_bytes\":20,\"device_bytes\":24");
}

TEST(a_device_that_fails_fails_the_command)
{
    setenv("TEST_DEVICE_FAILING_START", "2", true);
    refuses(1, "the device 'test' failed: the fuse has blown", NPU_GRAPH, "--plugin", TEST_DEVICE,
            "--hint", "test");
    unsetenv("TEST_DEVICE_FAILING_START");
}

TEST(a_back_end_of_another_version_is_refused)
{
    expect_exit(0, "/bin/sh", "-c",
                "sed s/GR_BACKEND_VERSION/0/ examples/backend/npu.c > old.c && $PLUGIN_COMPILER "
                "-shared -fPIC -pthread -I\"$GRAPHRUN_SOURCE_DIR/include\" old.c -o old.so");
    refuses(1, "built for version 0", "devices", "--plugin", "old.so");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(devices_lists_the_built_in_back_ends_and_those_of_plugins),
        IN_FOLDER(every_opencl_device_is_listed_and_can_be_chosen),
        IN_FOLDER(a_device_that_cannot_be_opened_is_listed_with_the_cause),
        IN_FOLDER(the_example_runs_its_part_of_a_graph),
        IN_FOLDER(inspect_says_where_each_node_went_and_why),
        IN_FOLDER(a_device_that_fails_fails_the_command),
        IN_FOLDER(a_back_end_of_another_version_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
