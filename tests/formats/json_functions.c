/* Functions, instances, maps and delay edges in graph.json. The functions are plugins/sample.c's.
 */
#include "formats/model_writer.h"
#include "graph/graph.h"
#include "support/graphs.h"

#include <stdio.h>

#define NODES(nodes) "'nodes': [" nodes "]"
#define RESULT(from) "'outputs': [{'name': 'y', 'from': '" from "'}]"
#define NODE(members) GRAPH("'inputs': [{'name': 'x'}], " NODES("{'name': 'n', " members "}"))

static const gr_tensor matrix = {(float[]){1, 2, 3, 4, 5, 6}, GR_FLOAT32, 2, {3, 2}};

static gr_graph *load(const char *text)
{
    use_plugin("sample");
    return load_graph(write_json("graph.json", text));
}

static void assert_invalid(const char *text, const char *message)
{
    use_plugin("sample");
    assert_graph_refused(write_json("graph.json", text), GR_INVALID, message);
}

static const char mixed[] =
    GRAPH("'inputs': [{'name': 'x', 'value': [1, -2, 3]}],"
          "'nodes': ["
          "  {'name': 'neg', 'op': 'Neg', 'inputs': ['x']},"
          "  {'name': 'a', 'function': 'scale', 'inputs': ['neg'], 'instances': [3]},"
          "  {'name': 'b', 'function': 'scale', 'attributes': {'factor': 10},"
          "   'inputs': [{'from': 'a:y', 'edge': 'one-to-one'}], 'after': ['a'],"
          "   'instances': [{'input': 'x', 'axis': 0}]},"
          "  {'name': 'relu', 'op': 'Relu', 'inputs': ['b']}]," RESULT("relu"));

TEST(functions_mix_with_ops_and_take_attributes)
{
    assert_tensor(run_graph(load(mixed), NULL, 0, NULL),
                  gr_tensor_wrap(FLOATS(0, 40, 0), GR_INTS(3)));
}

TEST(a_function_s_output_is_found_by_name_or_number)
{
    gr_graph *graph =
        load(GRAPH("'constants': [{'name': 'a', 'type': 'int64', 'value': 23},"
                   "              {'name': 'b', 'type': 'int64', 'value': 5}],"
                   "'nodes': [{'name': 'd', 'function': 'divide', 'inputs': ['a', 'b']},"
                   "          {'name': 'i', 'function': 'increment', 'inputs': ['a']}],"
                   "'outputs': [{'name': 'p', 'from': 'd'}, {'name': 'q', 'from': 'd:quotient'},"
                   "            {'name': 'r', 'from': 'd:remainder'}, {'name': 's', 'from': 'd:1'},"
                   "            {'name': 't', 'from': 'i:count'}]"));
    static const int64_t expected[] = {4, 4, 3, 3, 24};
    const gr_tensor *outputs = run_graph(graph, NULL, 0, NULL);
    for (size_t i = 0; i < GRI_COUNT(expected); i++)
        assert_tensor(&outputs[i], gr_tensor_wrap(&expected[i], GR_INT64, NULL, 0));
}

TEST(an_included_file_has_the_functions_and_its_nodes_outlive_the_registry)
{
    write_json("part.json", mixed);
    write_json("graph.json", GRAPH(NODES("{'name': 'n', 'model': 'part.json'}") "," RESULT("n")));
    gr_registry *registry;
    gr_error error;
    assert_ok(gr_registry_create(&registry, &error), error);
    assert_ok(gr_registry_add_plugin(registry, plugin_path("sample"), &error), error);
    gr_graph_options options = {.size = sizeof options, .registry = registry};
    gr_graph *graph = gr_graph_create_with(&options);
    add_result(gr_root(graph), gr_create_model_node(gr_root(graph), "file", "graph.json"), "y");
    gr_registry_destroy(registry);
    assert_tensor(run_graph(graph, NULL, 0, NULL), gr_tensor_wrap(FLOATS(0, 40, 0), GR_INTS(3)));
    gr_graph_destroy(graph);
}

TEST(a_wrong_function_is_explained)
{
    assert_graph_refused(write_json("graph.json", NODE("'function': 'scale'")), GR_INVALID,
                         "node 'n': unknown function 'scale'; functions come from --plugin");
    assert_invalid(NODE("'function': 'blur'"), "'blur'; functions come from --plugin");
    assert_invalid(NODE("'function': 'Scale'"), "'Scale'; did you mean 'scale'?");
    assert_invalid(NODE("'function': 'scale', 'op': 'Neg'"), "exactly one of");
    assert_invalid(NODE("'function': 'scale', 'inputs': ['x', 'x']"), "it has no input 1");
    assert_invalid(NODE("'function': 'divide', 'inputs': ['n:2']"), "'n' has no output '2'");
    assert_invalid(NODE("'function': 'divide', 'inputs': ['n:reminder']"),
                   "did you mean 'remainder'?");
    assert_compiling_fails(load(GRAPH(NODES("{'name': 'n', 'function': 'extents',"
                                            " 'attributes': {'factor': 1}}"))),
                           "'factor'");
}

/* ---- Instances */

/* The node 'e' in the graph 'g' reports the extents of both. */
#define EXTENTS(own, parent_s)                                                                     \
    GRAPH("'inputs': [{'name': 'count', 'type': 'int32', 'shape': []}, {'name': 'table'}],"        \
          "'nodes': [{'name': 'g', 'inputs': ['table', 'count'], 'instances': " parent_s ","       \
          "  'graph': {'inputs': [{'name': 'p'}, {'name': 'q'}],"                                  \
          "    'nodes': [{'name': 'e', 'function': 'extents', 'inputs': ['q', 'p'],"               \
          "               'instances': " own "}]," RESULT("e") "}}]," RESULT("g"))

static void assert_extents(const char *text, int32_t count, const int64_t *expected, int values)
{
    assert_int_equal(values, 6);
    gr_tensor inputs[] = {gr_tensor_wrap(&count, GR_INT32, NULL, 0), matrix};
    assert_tensor(run_graph(load(text), inputs, 2, NULL),
                  gr_tensor_wrap(expected, GR_INT64, GR_INTS(2, 3)));
}

TEST(instances_have_0_to_3_fixed_extents)
{
    assert_extents(EXTENTS("[]", "[]"), 0, GR_INTS(1, 1, 1, 1, 1, 1));
    assert_extents(EXTENTS("[2]", "[3, 4]"), 0, GR_INTS(2, 1, 1, 3, 4, 1));
    assert_extents(EXTENTS("[2, 3, 4.0]", "[5, 6, 7]"), 0, GR_INTS(2, 3, 4, 5, 6, 7));
    assert_extents(EXTENTS("[2, 0]", "[3]"), 0, GR_INTS(0, 0, 0, 0, 0, 0));
}

TEST(an_extent_comes_from_the_value_or_the_shape_of_a_port_by_name_or_number)
{
    static const char text[] = EXTENTS("[{'input': 'a'}, 4, {'input': 1, 'axis': 1}]",
                                       "[{'input': 'p', 'axis': 0}, {'input': 1}]");
    assert_extents(text, 7, GR_INTS(7, 4, 2, 3, 7, 1));
    assert_extents(text, 0, GR_INTS(0, 0, 0, 0, 0, 0));
}

#define INSTANCES(list) NODE("'function': 'extents', 'instances': " list)

TEST(wrong_instances_are_explained)
{
    assert_invalid(INSTANCES("4"), "node 'n' (extents): 'instances' must be a list, not 4");
    assert_invalid(INSTANCES("[1, 1, 1, 1]"), "has 4 extents, but can have at most 3");
    assert_invalid(INSTANCES("[1, -1]"), "instances[1]: it must be a whole number from 0");
    assert_invalid(INSTANCES("[1.5]"), "not 1.5");
    assert_invalid(INSTANCES("[1e300]"), "not 1e+300");
    assert_invalid(INSTANCES("['a']"), "an object with 'input', not \"a\"");
    assert_invalid(INSTANCES("[{'axis': 0}]"), "the key 'input' is missing");
    assert_invalid(INSTANCES("[{'input': 0, 'axes': 0}]"), "did you mean 'axis'?");
    assert_invalid(INSTANCES("[{'input': 'x'}]"), "one of the node's inputs: 'a', 'b'");
    assert_invalid(INSTANCES("[{'input': 2}]"), "'input' is 2");
    assert_invalid(INSTANCES("[{'input': -1}]"), "'input' is -1");
    assert_invalid(INSTANCES("[{'input': 0, 'axis': -1}]"), "from 0 to 7, not -1");
    assert_invalid(INSTANCES("[{'input': 0, 'axis': 8}]"), "from 0 to 7, not 8");
    assert_invalid(NODE("'graph': {}, 'instances': [{'input': 0}]"), "and it has none");
    assert_invalid(NODE("'op': 'Neg', 'instances': [{'input': 0}]"), "can have instances");
    assert_invalid(NODE("'graph': {}, 'map': true, 'instances': [2]"), "can have instances");
}

/* ---- Maps */

#define MAP(second_input)                                                                          \
    GRAPH("'inputs': [{'name': 'x'}], 'constants': [{'name': 'w', 'value': [10, 20, 30]}],"        \
          "'nodes': [{'name': 'm', 'map': true, 'inputs': ['x', " second_input "], 'graph': {"     \
          "  'inputs': [{'name': 'row'}, {'name': 'w'}],"                                          \
          "  'nodes': [{'name': 'sum', 'op': 'ReduceSum', 'inputs': ['row']},"                     \
          "            {'name': 'mul', 'op': 'Mul', 'inputs': ['sum', 'w']}],"                     \
          "  'outputs': [{'name': 'y', 'from': 'mul'}]}}]," RESULT("m:y"))

TEST(a_map_slices_each_input_that_is_not_whole)
{
    assert_tensor(run_graph(load(MAP("{'from': 'w', 'whole': false}")), &matrix, 1, NULL),
                  gr_tensor_wrap(FLOATS(30, 140, 330), GR_INTS(3, 1)));
    assert_tensor(run_graph(load(MAP("{'from': 'w', 'whole': true}")), &matrix, 1, NULL),
                  gr_tensor_wrap(FLOATS(30, 60, 90, 70, 140, 210, 110, 220, 330), GR_INTS(3, 3)));
}

TEST(a_model_for_a_batch_of_one_is_mapped_over_a_larger_batch)
{
    GriOnnx__Model *model = new_model(13);
    add_input(model, "a", GR_FLOAT32, "1,2");
    add_node(model, "ReduceSum", "a", "b");
    add_output(model, "b");
    save_model(model, "net.onnx");
    gr_graph *graph = load(
        GRAPH("'inputs': [{'name': 'x'}],"
              "'nodes': [{'name': 'm', 'model': 'net.onnx', 'map': true, 'inputs': ['x']}]," RESULT(
                  "m")));
    assert_tensor(run_graph(graph, &matrix, 1, NULL),
                  gr_tensor_wrap(FLOATS(3, 7, 11), GR_INTS(3, 1)));
}

TEST(a_wrong_map_is_explained)
{
    assert_invalid(NODE("'op': 'Neg', 'map': true"), "only a 'graph' or a 'model' can be a map");
    assert_invalid(NODE("'function': 'scale', 'map': true"), "can be a map");
    assert_invalid(NODE("'graph': {}, 'map': 'true'"), "'map' must be true or false, not \"true\"");
    assert_invalid(MAP("{'from': 'w', 'whole': 1}"), "input 1: 'whole' must be true or false");
    assert_invalid(NODE("'op': 'Neg', 'inputs': [{'from': 'x', 'whole': true}]"), "it is no map");
}

/* ---- Delay edges */

static const char delays[] =
    GRAPH("'inputs': [{'name': 'x', 'type': 'float32', 'shape': [2]}],"
          "'nodes': ["
          "  {'name': 'total', 'op': 'Add',"
          "   'inputs': ['x', {'from': 'total', 'delay': {'value': [100, 200]}}]},"
          "  {'name': 'change', 'op': 'Sub',"
          "   'inputs': ['x', {'from': 'x', 'delay': {'value': 0, 'shape': [2]}}]},"
          "  {'name': 'count', 'function': 'increment',"
          "   'inputs': [{'from': 'count:count', 'delay': {'type': 'int64', 'value': 0}}]}],"
          "'outputs': [{'name': 'total', 'from': 'total'}, {'name': 'change', 'from': 'change'},"
          "            {'name': 'count', 'from': 'count'}, {'name': 'x', 'from': 'x'}]");

TEST(a_delay_edge_brings_the_frame_before_from_a_node_or_an_input)
{
    static const struct {
        float x[2];
        float total[2];
        float change[2];
    } frames[] = {
        {{1, 2}, {101, 202}, {1, 2}}, {{5, 3}, {106, 205}, {4, 1}}, {{0, 9}, {106, 214}, {-5, 6}}};
    fixture running = fixture_start(load(delays), 2, NULL);
    for (size_t i = 0; i < GRI_COUNT(frames); i++) {
        gr_tensor x = gr_tensor_wrap(frames[i].x, GR_FLOAT32, GR_INTS(2));
        fixture_run(&running, &x, 1);
        assert_floats_near(fixture_output(&running, 0).data, frames[i].total, 2, 0);
        assert_floats_near(fixture_output(&running, 1).data, frames[i].change, 2, 0);
        assert_int_equal(*(int64_t *)fixture_output(&running, 2).data, i + 1);
    }
    fixture_stop(&running);
}

#define DELAY(members) NODE("'op': 'Neg', 'inputs': [{'from': 'n', " members "}]")

TEST(a_wrong_delay_is_explained)
{
    assert_invalid(DELAY("'delay': 1"), "input 0: 'delay': it must be a tensor, such as");
    assert_invalid(DELAY("'delay': {'shape': [1]}"), "'delay': it needs a 'value' or a 'file'");
    assert_invalid(DELAY("'delay': {'values': 0}"), "did you mean 'value'?");
    assert_invalid(DELAY("'delay': {'value': 0}, 'edge': 'one-to-one'"), "cannot be one-to-one");
}

/* ---- Edges that carry nothing, and pointers */

static uint64_t digits_appended_by(const gr_graph *graph)
{
    uint64_t number = 0;
    fixture running = fixture_start(graph, 2, NULL);
    fixture_run(&running, &(gr_tensor){&number, GR_POINTER}, 1);
    fixture_stop(&running);
    return number;
}

TEST(after_orders_functions_that_share_no_value)
{
    gr_graph *graph = load(
        GRAPH("'inputs': [{'name': 'p', 'type': 'pointer'}], 'nodes': ["
              "  {'name': 'a', 'function': 'append', 'attributes': {'digit': 1}, 'inputs': ['p'],"
              "   'after': ['c']},"
              "  {'name': 'b', 'function': 'append', 'attributes': {'digit': 2}, 'inputs': ['p'],"
              "   'after': ['c', {'from': 'd'}]},"
              "  {'name': 'c', 'function': 'append', 'attributes': {'digit': 3}, 'inputs': ['p'],"
              "   'after': []},"
              "  {'name': 'd', 'function': 'append', 'attributes': {'digit': 4}, 'inputs': ['p'],"
              "   'after': ['a']}]"));
    assert_int_equal(digits_appended_by(graph), 3142);
}

TEST(an_edge_that_carries_nothing_may_be_one_to_one)
{
    gr_graph *graph = load(GRAPH(NODES("{'name': 'a', 'function': 'extents', 'instances': [2]},"
                                       "{'name': 'b', 'function': 'extents', 'instances': [3],"
                                       " 'after': [{'from': 'a', 'edge': 'one-to-one'}]}")));
    assert_compiling_fails(graph, "its one-to-one edge comes from 'a', which has [2, 1, 1]");
}

#define AFTER(list) NODE("'function': 'extents', 'after': " list)

TEST(a_wrong_after_is_explained)
{
    assert_invalid(AFTER("'n'"), "'after' must be a list");
    assert_invalid(AFTER("['n', null]"), "after[1]: it must be a name");
    assert_invalid(AFTER("['other']"), "after[0]: no input, constant or node");
    assert_invalid(AFTER("['x']"), "'x' is a port, but it must be a node");
    assert_invalid(AFTER("['n:0']"), "'n:0' is a port, but it must be a node");
    assert_invalid(AFTER("[{'from': 'n', 'delay': {'value': 0}}]"), "unknown key 'delay'");
    assert_invalid(NODE("'op': 'Neg', 'after': ['n']"), "both must be C functions");
    assert_compiling_fails(
        load(GRAPH(NODES("{'name': 'n', 'function': 'extents', 'after': ['n']}"))), "cycle");
}

TEST(a_pointer_passes_from_the_host_through_functions_and_child_graphs)
{
    gr_graph *graph = load(GRAPH(
        "'inputs': [{'name': 'p', 'type': 'pointer'}], 'nodes': ["
        "  {'name': 'a', 'function': 'append', 'attributes': {'digit': 7}, 'inputs': ['p']},"
        "  {'name': 'g', 'inputs': ['a:same'], 'graph': {"
        "    'inputs': [{'name': 'p', 'type': 'pointer'}], 'nodes': ["
        "      {'name': 'b', 'function': 'append', 'attributes': {'digit': 8}, 'inputs': ['p']}],"
        "    'outputs': [{'name': 'p', 'from': 'b'}]}},"
        "  {'name': 'c', 'function': 'append', 'attributes': {'digit': 9}, 'inputs': ['g']}]"));
    assert_int_equal(digits_appended_by(graph), 789);
}

TEST(a_file_gives_a_pointer_no_value_and_no_extents)
{
    assert_invalid(GRAPH("'inputs': [{'name': 'p', 'type': 'pointer', 'value': 0}]"),
                   "input 'p': a pointer can have no 'value'");
    assert_invalid(GRAPH("'constants': [{'name': 'p', 'type': 'pointer', 'file': 'p.npy'}]"),
                   "constant 'p': a pointer can have no 'file'");
    assert_invalid(GRAPH("'inputs': [{'name': 'p', 'type': 'pointer', 'shape': [2]}]"),
                   "a pointer has rank 0, not 1");
}

/* ---- Scale */

TEST(a_long_chain_of_functions_runs)
{
    const int64_t count = 200000;
    FILE *file = fopen("graph.json", "w");
    require(file);
    fputs(
        "{\"graphrun\": 1, \"constants\": [{\"name\": \"n0\", \"type\": \"int64\", \"value\": 0}],"
        "\"outputs\": [{\"name\": \"y\", \"from\": \"n200000\"}], \"nodes\": [",
        file);
    for (int i = (int)count; i > 0; i--)
        fprintf(file, "{\"name\": \"n%d\", \"function\": \"increment\", \"inputs\": [\"n%d%s\"]}%s",
                i, i - 1, i > 1 ? ":count" : "", i > 1 ? ",\n" : "]}");
    fclose(file);
    use_plugin("sample");
    assert_tensor(run_graph(load_graph("graph.json"), NULL, 0, NULL),
                  gr_tensor_wrap(&count, GR_INT64, NULL, 0));
}

TEST(any_allocation_may_fail)
{
    use_plugin("sample");
    assert_loading_survives_no_memory(write_json("graph.json", mixed));
    assert_loading_survives_no_memory(write_json("graph.json", delays));
    assert_loading_survives_no_memory(write_json("graph.json", MAP("'w'")));
    assert_loading_survives_no_memory(write_json("graph.json", EXTENTS("[{'input': 'a'}]", "[2]")));
}

TEST(a_graph_can_load_functions_after_its_registry_is_destroyed)
{
    gr_registry *registry;
    gr_error error;
    assert_ok(gr_registry_create(&registry, &error), error);
    assert_ok(gr_registry_add_plugin(registry, plugin_path("sample"), &error), error);
    gr_graph_options options = {.size = sizeof options, .registry = registry};
    gr_graph *graph;
    assert_ok(gr_graph_load(write_json("empty.json", GRAPH(NODES(""))), &options, &graph, &error),
              error);
    gr_registry_destroy(registry);
    gr_node *root = gr_root(graph);
    add_result(root, gr_create_model_node(root, "later", write_json("part.json", mixed)), "y");
    assert_tensor(run_graph(graph, NULL, 0, NULL), gr_tensor_wrap(FLOATS(0, 40, 0), GR_INTS(3)));
    gr_graph_destroy(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(functions_mix_with_ops_and_take_attributes),
        SANDBOXED(a_function_s_output_is_found_by_name_or_number),
        SANDBOXED(an_included_file_has_the_functions_and_its_nodes_outlive_the_registry),
        SANDBOXED(a_wrong_function_is_explained),
        SANDBOXED(instances_have_0_to_3_fixed_extents),
        SANDBOXED(an_extent_comes_from_the_value_or_the_shape_of_a_port_by_name_or_number),
        SANDBOXED(wrong_instances_are_explained),
        SANDBOXED(a_map_slices_each_input_that_is_not_whole),
        SANDBOXED(a_model_for_a_batch_of_one_is_mapped_over_a_larger_batch),
        SANDBOXED(a_wrong_map_is_explained),
        SANDBOXED(a_delay_edge_brings_the_frame_before_from_a_node_or_an_input),
        SANDBOXED(a_wrong_delay_is_explained),
        SANDBOXED(after_orders_functions_that_share_no_value),
        SANDBOXED(an_edge_that_carries_nothing_may_be_one_to_one),
        SANDBOXED(a_wrong_after_is_explained),
        SANDBOXED(a_pointer_passes_from_the_host_through_functions_and_child_graphs),
        SANDBOXED(a_file_gives_a_pointer_no_value_and_no_extents),
        SANDBOXED(a_long_chain_of_functions_runs),
        SANDBOXED(any_allocation_may_fail),
        SANDBOXED(a_graph_can_load_functions_after_its_registry_is_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
