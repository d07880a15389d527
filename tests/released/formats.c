/* Files of release 1.0 keep their meaning. The expected values follow from the manual. */
#include "apps/schedbench_calls.h"
#include "support/functions.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NETWORK "released/network.json"

static gr_error error;

static int enter_with_files(void **state)
{
    char folder[4096];
    snprintf(folder, sizeof folder, "%s/tests/released", getenv("GRAPHRUN_SOURCE_DIR"));
    return enter_folder(state) || symlink(folder, "released");
}

/* ---- graph.json. */

static gr_status scale(gr_call *call)
{
    const float *x = input_data(call, 0);
    float *y = output_data(call, 0);
    gr_range range = gr_call_range(call);
    for (int64_t i = range.first; i < range.end; i++)
        y[i] = x[i] * gr_call_float(call, "factor", 0);
    return GR_OK;
}

enum {
    LOG_BYTES = 32
};

/* Each instance appends the node's words to the log. */
static gr_status note(gr_call *call)
{
    char *log = input_data(call, 0);
    int count;
    const char *const *words = gr_call_strings(call, "words", &count);
    gr_range range = gr_call_range(call);
    for (int64_t i = range.first; i < range.end; i++)
        for (int word = 0; word < count; word++)
            strncat(log, words[word], LOG_BYTES - 1 - strlen(log));
    return gr_call_set_pointer(call, 0, log);
}

static gr_graph *load_with_functions(const char *path)
{
    const gr_function *functions[] = {
        FUNCTION(
            scale,
            PORTS({"x", GR_IN, GR_FLOAT32, 1, {GR_ANY}}, {"y", GR_OUT, GR_FLOAT32, 1, {GR_ANY}}),
            &(gr_function_attribute){"factor", GR_FLOAT_ATTRIBUTE}, 1),
        FUNCTION(note,
                 PORTS({"log", GR_IN, GR_POINTER}, {"count", GR_IN | GR_OPTIONAL, GR_INT64},
                       {"same", GR_OUT, GR_POINTER}),
                 &(gr_function_attribute){"words", GR_STRINGS_ATTRIBUTE}, 1),
    };
    gr_registry *registry;
    assert_ok(gr_registry_create(&registry, &error), error);
    for (int i = 0; i < 2; i++)
        assert_ok(gr_registry_add_function(registry, functions[i], &error), error);
    gr_graph *graph;
    gr_graph_options options = {sizeof options, .registry = registry};
    assert_ok(gr_graph_load(path, &options, &graph, &error), error);
    gr_registry_destroy(registry);
    return graph;
}

static void expect_floats(const fixture *running, const char *name, const float *expected,
                          size_t count)
{
    gr_tensor output = fixture_output(running, gr_plan_find_output(running->plan, name));
    assert_int_equal(gr_tensor_count(&output), count);
    assert_floats_near(output.data, expected, count, 1e-5);
}

/* The output is named after its type. */
static void expect_bytes(const fixture *running, const char *type, const void *expected)
{
    gr_tensor output = fixture_output(running, gr_plan_find_output(running->plan, type));
    assert_string_equal(gr_type_name(output.type), type);
    assert_memory_equal(output.data, expected, gr_tensor_bytes(&output));
}

static void expect_every_type(const fixture *running)
{
    expect_floats(running, "special", FLOATS(-INFINITY, INFINITY, NAN), 3);
    expect_bytes(running, "float16", &(uint16_t){0x3e00});
    expect_bytes(running, "float64", &(double){0.1});
    expect_bytes(running, "int8", &(int8_t){INT8_MIN});
    expect_bytes(running, "int16", &(int16_t){INT16_MIN});
    expect_bytes(running, "int32", &(int32_t){INT32_MIN});
    expect_bytes(running, "int64", &(int64_t){INT64_MAX});
    expect_bytes(running, "uint8", &(uint8_t){UINT8_MAX});
    expect_bytes(running, "uint16", &(uint16_t){UINT16_MAX});
    expect_bytes(running, "uint32", &(uint32_t){UINT32_MAX});
    expect_bytes(running, "uint64", &(uint64_t){UINT64_MAX});
    expect_bytes(running, "bool", (bool[]){false, true});
}

TEST(a_graph_file_with_every_feature_computes_the_same)
{
    gr_graph *graph = load_with_functions("released/graph.json");
    assert_string_equal(gr_node_extent_name(gr_root(graph), 1, 0), "n");
    fixture running = fixture_start(graph, 0, NULL);
    gr_graph_destroy(graph);
    char log[LOG_BYTES] = "";
    gr_tensor inputs[4] = {gr_tensor_wrap(log, GR_POINTER, NULL, 0)};
    fixture_run(&running, inputs, 1);
    assert_string_equal(log, "--abcbcddd");
    expect_floats(&running, "total", FLOATS(4, 7, 10), 3);
    expect_floats(&running, "clipped", FLOATS(1, 2, 2), 3);
    expect_floats(&running, "padded", FLOATS(2, 1, 2, 3, 2), 5);
    expect_floats(&running, "sevens", FLOATS(7), 1);
    expect_floats(&running, "listed", FLOATS(1, 0.5F), 2);
    expect_floats(&running, "product", FLOATS(19.5F, 22.5F, 43.5F, 50.5F), 4);
    expect_floats(&running, "second half", FLOATS(20), 1);
    expect_floats(&running, "each", FLOATS(11, 22, 13, 24, 15, 26), 6);
    expect_floats(&running, "included", FLOATS(-1, -2, -3), 3);
    expect_floats(&running, "choice", FLOATS(-1, -2, -3), 3);
    expect_every_type(&running);

    bool flag = false;
    inputs[3] = gr_tensor_wrap(&flag, GR_BOOL, NULL, 0);
    fixture_run(&running, inputs, 4);
    expect_floats(&running, "total", FLOATS(7, 13, 19), 3);
    expect_floats(&running, "choice", FLOATS(1, 2, 3), 3);
    fixture_stop(&running);
}

/* ---- Configurations. */

static fixture start_network(const char *configurations_path)
{
    gr_graph *graph;
    gr_configurations *configurations;
    assert_ok(gr_graph_load(NETWORK, NULL, &graph, &error), error);
    assert_ok(gr_configurations_load(configurations_path, &configurations, &error), error);
    gr_compile_options options = {sizeof options, .configurations = configurations};
    fixture running = fixture_start(graph, 0, &options);
    gr_configurations_destroy(configurations);
    gr_graph_destroy(graph);
    return running;
}

static void expect_variant(const fixture *running, const char *name, const float *expected)
{
    gr_launch_options options = {sizeof options, .variant = name};
    assert_ok(gr_launch(running->run, NULL, 0, &options, &error), error);
    assert_ok(gr_wait(running->run, &error), error);
    expect_floats(running, "y", expected, 4);
}

TEST(hpvms_knobs_skip_the_same_work)
{
    fixture running = start_network("released/hpvm_configurations.txt");
    expect_variant(&running, "exact", FLOATS(15.504F, 17.5F, 23.5F, 25.5F));
    expect_variant(&running, "elsewhere", FLOATS(15.504F, 17.5F, 23.5F, 25.5F));
    expect_variant(&running, "half", FLOATS(15.5F, 17.5F, 23.5F, 25.5F));
    expect_variant(&running, "columns", FLOATS(15.5F, 16.5F, 23.5F, 24.5F));
    expect_variant(&running, "rows", FLOATS(15.5F, 17.5F, 19.5F, 21.5F));
    expect_variant(&running, "sampled", FLOATS(20.508F, 20.5F, 20.5F, 20.5F));
    expect_variant(&running, "pooled", FLOATS(14.5F, 16.5F, 22.5F, 24.5F));

    gr_configuration stated = {sizeof stated};
    require(gr_plan_configuration(running.plan, 2, &stated));
    assert_string_equal(stated.name, "columns");
    assert_true(stated.speedup == 1.4 && stated.energy_gain == 1.3);
    assert_true(stated.accuracy == 89.5 && stated.loss == 0.5);
    assert_false(gr_plan_configuration(running.plan, 7, &stated));
    assert_false(gr_plan_configuration(running.plan, -1, &stated));
    fixture_stop(&running);
}

/* The ranges make every scale 1, and the weights round to 0.98 and 9.98. */
TEST(an_int8_configuration_still_knows_its_model_by_the_hash)
{
    fixture running = start_network("released/int8_configurations.txt");
    expect_variant(&running, "bytes", FLOATS(15, 17, 23, 25));
    fixture_stop(&running);
}

/* ---- Costs. */

enum {
    SAVED_TIMES = 21
};

static cJSON *read_json(const char *path)
{
    char *text = read_text(path);
    cJSON *document = cJSON_Parse(text);
    free(text);
    return document;
}

TEST(saved_costs_are_read_whole)
{
    gr_costs *costs;
    assert_ok(gr_costs_load("released/costs.json", &costs, &error), error);
    assert_int_equal(gr_costs_count(costs), SAVED_TIMES);
    assert_ok(gr_costs_save(costs, "again.json", &error), error);
    gr_costs_destroy(costs);
    cJSON *released = read_json("released/costs.json");
    cJSON *again = read_json("again.json");
    assert_true(cJSON_Compare(cJSON_GetObjectItem(released, "devices"),
                              cJSON_GetObjectItem(again, "devices"), true));
    cJSON_Delete(released);
    cJSON_Delete(again);
}

static bool has_device(gr_runtime *runtime, const char *name)
{
    gr_device device = {sizeof device};
    for (int i = 0; gr_runtime_device(runtime, i, &device); i++)
        if (strcmp(device.name, name) == 0)
            return !device.obstacle;
    return false;
}

TEST(saved_costs_place_the_network_with_nothing_measured)
{
    gr_runtime *runtime;
    gr_runtime_options portable = {sizeof portable, .instruction_set = "portable"};
    assert_ok(gr_runtime_create(1, &portable, &runtime, &error), error);
    if (!has_device(runtime, "blas") || strcmp(default_backend(), "cpu") != 0) {
        gr_runtime_destroy(runtime);
        skip();
        return;
    }
    gr_graph *graph;
    gr_compile_options options = {sizeof options, .hint = "auto"};
    assert_ok(gr_costs_load("released/costs.json", &options.costs, &error), error);
    assert_ok(gr_graph_load(NETWORK, NULL, &graph, &error), error);
    fixture running = fixture_on(runtime, graph, &options);
    assert_int_equal(gr_costs_count(options.costs), SAVED_TIMES);
    assert_int_equal(count_kernels(&running, "sgemm"), 1);
    fixture_stop(&running);
    gr_graph_destroy(graph);
    gr_costs_destroy(options.costs);
    gr_runtime_destroy(runtime);
}

/* ---- Task graphs and machines. */

static void expect_slot(const cJSON *result, int index, const char *task, double start, double end)
{
    const cJSON *slot = item_in(result, "schedule", index);
    assert_string_equal(text_in(slot, "task"), task);
    assert_true(number_in(slot, "start") == start && number_in(slot, "end") == end);
}

/* Between the groups, a transfer takes 0.5 and a quarter for each byte. */
TEST(a_task_graph_has_the_same_schedule_on_a_machine)
{
    expect_exit(0, SCHEDBENCH, "simulate", "released/tasks.json", "--machine=released/machine.json",
                "--policy=heft", "--frames=2", "--json");
    cJSON *result = printed_json();
    expect_slot(result, 0, "capture#0", 1, 5);
    expect_slot(result, 1, "detect#0", 7.5, 17.5);
    expect_slot(result, 2, "show#0", 19.25, 22.25);
    expect_slot(result, 3, "capture#1", 101, 105);
    assert_true(number_in(item_in(result, "schedule", 1), "processor") == 2);
    assert_true(number_in(result, "makespan") == 122.25);
    assert_true(number_in(result, "missed_deadlines") == 2);
    cJSON_Delete(result);
}

int main(void)
{
#define WITH_FILES(test) cmocka_unit_test_setup_teardown(test, enter_with_files, leave_folder)
    /* A device of this machine's would be measured, or take a node. */
    setenv("OCL_ICD_VENDORS", "absent", true);
    const struct CMUnitTest tests[] = {
        WITH_FILES(a_graph_file_with_every_feature_computes_the_same),
        WITH_FILES(hpvms_knobs_skip_the_same_work),
        WITH_FILES(an_int8_configuration_still_knows_its_model_by_the_hash),
        WITH_FILES(saved_costs_are_read_whole),
        WITH_FILES(saved_costs_place_the_network_with_nothing_measured),
        WITH_FILES(a_task_graph_has_the_same_schedule_on_a_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
