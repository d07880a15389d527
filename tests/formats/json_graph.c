/* Reading graph.json. */
#include "formats/model_writer.h"
#include "graph/graph.h"

#include <cJSON.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

static const gr_tensor pair = {(float[]){3, -4}, GR_FLOAT32, 1, {2}};

#define WITH_X(members) GRAPH("'inputs': [{'name': 'x'}], " members)
#define NODE(members) WITH_X("'nodes': [{'name': 'n', " members "}]")
#define CONSTANT(members) GRAPH("'constants': [{'name': 'c', " members "}]")

static gr_graph *load(const char *text)
{
    return load_graph(write_json("graph.json", text));
}

static const gr_node *child(gr_graph *graph, size_t index)
{
    require(index < gr_root(graph)->children.count);
    return gr_root(graph)->children.items[index];
}

static void assert_invalid(const char *text, const char *message)
{
    assert_graph_refused(write_json("graph.json", text), GR_INVALID, message);
}

static void assert_constant(const char *text, gr_tensor expected)
{
    assert_tensor(&child(load(text), 0)->constant->tensor, expected);
}

TEST(nodes_come_in_any_order_and_null_skips_an_input)
{
    gr_graph *graph = load(WITH_X("'outputs': [{'name': 'y', 'from': 'clip'},"
                                  "            {'name': 'x', 'from': 'x'},"
                                  "            {'name': 'limit', 'from': 'limit'}],"
                                  "'nodes': ["
                                  "  {'name': 'clip', 'op': 'Clip',"
                                  "   'inputs': [{'from': 'neg:0'}, null, 'limit']},"
                                  "  {'name': 'neg', 'op': 'Neg', 'inputs': ['x']}],"
                                  "'constants': [{'name': 'limit', 'value': 1}]"));
    const gr_tensor *outputs = run_graph(graph, &pair, 1, NULL);
    assert_tensor(&outputs[0], gr_tensor_wrap(FLOATS(-3, 1), GR_INTS(2)));
    assert_tensor(&outputs[1], pair);
    assert_tensor(&outputs[2], gr_tensor_wrap(FLOATS(1), NULL, 0));
}

static const char nested[] =
    WITH_X("'hint': 'cpu', 'nodes': ["
           "  {'name': 'both', 'inputs': ['x'], 'hint': 'reference', 'graph': {"
           "     'hint': 'arm',"
           "     'inputs': [{'name': 'x'}, {'name': 'step', 'value': 10}],"
           "     'nodes': [{'name': 'up', 'op': 'Add', 'inputs': ['x', 'step']},"
           "               {'name': 'down', 'op': 'Sub', 'inputs': ['x', 'step']}],"
           "     'outputs': [{'name': 'up', 'from': 'up'}, {'name': 'tf:0', 'from': 'down'}]}},"
           "  {'name': 'both:0', 'op': 'Neg', 'inputs': [{'from': 'both', 'edge': 'all-to-all'}]}],"
           "'outputs': [{'name': 'a', 'from': 'both:1'}, {'name': 'b', 'from': 'both:up'},"
           "            {'name': 'c', 'from': 'both:tf:0'}, {'name': 'd', 'from': 'both:0'},"
           "            {'name': 'e', 'from': 'both:0:0'}]");

TEST(a_port_is_found_by_number_or_name_after_the_whole_name_is_tried)
{
    const gr_tensor *outputs = run_graph(load(nested), &pair, 1, NULL);
    static const float expected[][2] = {{-7, -14}, {13, 6}, {-7, -14}, {-13, -6}, {-13, -6}};
    for (size_t i = 0; i < GRI_COUNT(expected); i++)
        assert_tensor(&outputs[i], gr_tensor_wrap(expected[i], GR_FLOAT32, GR_INTS(2)));
}

TEST(a_node_s_hint_wins_over_its_graph_s)
{
    gr_graph *graph = load(nested);
    assert_string_equal(gr_root(graph)->hint, "cpu");
    assert_string_equal(child(graph, 0)->hint, "reference");
    assert_null(child(graph, 1)->hint);
}

TEST(the_long_form_sets_the_kind_of_edge)
{
    gr_graph *graph =
        load(GRAPH("'nodes': [{'name': 'a', 'op': 'MaxPool'}, {'name': 'b', 'op': "
                   "'Add', 'inputs': [{'from': 'a:1', 'edge': 'one-to-one'}, 'a']}]"));
    const gri_source *sources = child(graph, 1)->sources.items;
    assert_true(sources[0].node == child(graph, 0) && sources[0].port == 1);
    assert_int_equal(sources[0].flags, GR_ONE_TO_ONE);
    assert_int_equal(sources[1].flags, GR_ALL_TO_ALL);
}

static void write_files_in_folders(void)
{
    require(mkdir("app", 0700) == 0 && mkdir("app/parts", 0700) == 0);
    GriOnnx__Model *model = new_model(13);
    add_input(model, "a", GR_FLOAT32, "2");
    add_node(model, "Relu", "a", "b");
    add_output(model, "b");
    save_model(model, "app/parts/net.onnx");
    assert_int_equal(gr_tensor_save(&pair, "app/x.npy", NULL), GR_OK);
    save_tensor(new_tensor(gr_tensor_wrap(FLOATS(2, 5), GR_INTS(2))), "app/parts/w.pb");
    write_json("app/parts/part.json",
               WITH_X("'constants': [{'name': 'w', 'file': 'w.pb', 'shape': [2]}],"
                      "'nodes': [{'name': 'net', 'model': 'net.onnx', 'inputs': ['x']},"
                      "          {'name': 'sum', 'op': 'Add', 'inputs': ['net:b', 'w']}],"
                      "'outputs': [{'name': 'y', 'from': 'sum'}]"));
    write_json("app/graph.json",
               GRAPH("'inputs': [{'name': 'x', 'shape': ['n'], 'file': 'x.npy'}],"
                     "'nodes': [{'name': 'a', 'model': 'parts/part.json', 'inputs': ['x']},"
                     "          {'name': 'b', 'model': 'parts/part.json', 'inputs': ['a']}],"
                     "'outputs': [{'name': 'y', 'from': 'b'}]"));
}

TEST(paths_are_relative_to_the_file_that_holds_them)
{
    write_files_in_folders();
    assert_tensor(run_graph(load_graph("app/graph.json"), NULL, 0, NULL),
                  gr_tensor_wrap(FLOATS(7, 10), GR_INTS(2)));
}

TEST(a_file_may_not_include_itself_under_any_path)
{
    assert_invalid(NODE("'model': './graph.json'"), "./graph.json: it includes itself");
    write_json("other.json", NODE("'model': 'graph.json'"));
    assert_invalid(NODE("'model': 'other.json'"), "other.json: graph.json: it includes itself");
}

TEST(an_input_leaves_open_what_it_does_not_state)
{
    gr_graph *graph =
        load(GRAPH("'inputs': [{'name': 'a', 'type': 'uint8', 'shape': ['n', null, 0]},"
                   "           {'name': 'b'}, {'name': 'c', 'shape': []}]"));
    const gri_declared_input *inputs = gr_root(graph)->inputs.items;
    assert_string_equal(gri_tensor_text(&inputs[0].tensor).text, "uint8 [?, ?, 0]");
    assert_string_equal(inputs[0].symbols[0], "n");
    assert_null(inputs[0].symbols[1]);
    assert_string_equal(gri_tensor_text(&inputs[1].tensor).text, "any type [...]");
    assert_string_equal(gri_tensor_text(&inputs[2].tensor).text, "any type []");
}

TEST(a_value_is_nested_lists_a_flat_list_or_one_number_that_fills_the_shape)
{
    gr_tensor square = gr_tensor_wrap(FLOATS(1, 2, 3, 4), GR_INTS(2, 2));
    assert_constant(CONSTANT("'value': [[1, 2], [3, 4]]"), square);
    assert_constant(CONSTANT("'value': [[1, 2], [3, 4]], 'shape': [null, 2]"), square);
    assert_constant(CONSTANT("'value': [1, 2, 3, 4], 'shape': [2, 2]"), square);
    assert_constant(CONSTANT("'value': 0.5, 'shape': [1, 3]"),
                    gr_tensor_wrap(FLOATS(0.5F, 0.5F, 0.5F), GR_INTS(1, 3)));
    assert_constant(CONSTANT("'value': [[], []]"), gr_tensor_wrap("", GR_FLOAT32, GR_INTS(2, 0)));
    assert_constant(CONSTANT("'value': 1, 'shape': [0]"),
                    gr_tensor_wrap("", GR_FLOAT32, GR_INTS(0)));
}

TEST(a_value_reaches_the_ends_of_its_type)
{
    assert_constant(CONSTANT("'type': 'int8', 'value': [-128, 127]"),
                    gr_tensor_wrap((int8_t[]){-128, 127}, GR_INT8, GR_INTS(2)));
    assert_constant(
        CONSTANT("'type': 'int64', 'value': ['-9223372036854775808', 9007199254740991]"),
        gr_tensor_wrap(INT64S(INT64_MIN, 9007199254740991), GR_INTS(2)));
    assert_constant(CONSTANT("'type': 'uint64', 'value': '18446744073709551615'"),
                    gr_tensor_wrap(&(uint64_t){UINT64_MAX}, GR_UINT64, NULL, 0));
    assert_constant(CONSTANT("'type': 'bool', 'value': [true, false, 1]"),
                    gr_tensor_wrap((uint8_t[]){1, 0, 1}, GR_BOOL, GR_INTS(3)));
    assert_constant(CONSTANT("'type': 'float16', 'value': [1, 65504, '-inf']"),
                    gr_tensor_wrap((uint16_t[]){0x3c00, 0x7bff, 0xfc00}, GR_FLOAT16, GR_INTS(3)));
    assert_constant(CONSTANT("'type': 'float64', 'value': 0.1"),
                    gr_tensor_wrap(&(double){0.1}, GR_FLOAT64, NULL, 0));
    assert_constant(CONSTANT("'value': ['inf', 'nan']"),
                    gr_tensor_wrap(FLOATS(INFINITY, NAN), GR_INTS(2)));
}

TEST(a_wrong_tensor_is_explained)
{
    assert_invalid(CONSTANT("'type': 'int8', 'value': 128"), "128, which does not fit int8");
    assert_invalid(CONSTANT("'type': 'uint8', 'value': -1"), "-1, which does not fit uint8");
    assert_invalid(CONSTANT("'type': 'int32', 'value': 1.5"), "1.5, which does not fit int32");
    assert_invalid(CONSTANT("'type': 'bool', 'value': 2"), "does not fit bool");
    assert_invalid(CONSTANT("'type': 'int64', 'value': 9007199254740993"), "a string of digits");
    assert_invalid(CONSTANT("'type': 'int64', 'value': '9223372036854775808'"), "does not fit");
    assert_invalid(CONSTANT("'value': 1e39"), "does not fit float32");
    assert_invalid(CONSTANT("'value': [1, [2]]"), "a list, which does not fit");
    assert_invalid(CONSTANT("'value': null"), "null, which does not fit");
    assert_invalid(CONSTANT("'value': [[1, 2], [3]]"), "ragged");
    assert_invalid(CONSTANT("'value': [1], 'shape': [2]"), "takes 2 elements, but 'value' has 1");
    assert_invalid(CONSTANT("'value': [[1, 2]], 'shape': [2, 1]"), "'value' is float32 [1, 2]");
    assert_invalid(CONSTANT("'value': 1, 'shape': ['n']"), "declared as any type [?]");
    assert_invalid(CONSTANT("'value': 1, 'shape': [-1]"), "axis 0 of 'shape' is -1");
    assert_invalid(CONSTANT("'value': 1, 'shape': ['3']"), "axis 0 of 'shape' is \"3\"");
    assert_invalid(CONSTANT("'value': 1, 'type': 'float'"), "the types are float32, uint8");
    assert_invalid(CONSTANT("'value': 1, 'file': 'c.npy'"), "both a 'value' and a 'file'");
    assert_invalid(CONSTANT("'shape': [1]"), "constant 'c': it needs a 'value' or a 'file'");
    save_tensor(new_tensor(pair), "c.pb");
    assert_invalid(CONSTANT("'file': 'c.pb', 'type': 'int32'"), "'c.pb' is float32 [2]");
    assert_graph_refused(write_json("graph.json", CONSTANT("'value': [[[[[[[[[1]]]]]]]]]")),
                         GR_OVER_LIMIT, "rank");
    assert_graph_refused(write_json("graph.json", CONSTANT("'shape': [1,1,1,1,1,1,1,1,1]")),
                         GR_OVER_LIMIT, "rank");
}

static const char with_attributes[] =
    NODE("'op': 'Any', 'attributes': {'a': true, 'b': [1, -2.0], 'c': 1e30, 'd': [1, 0.5],"
         "'e': 'edge', 'f': ['p', 'q'], 'g': {'type': 'int64', 'value': [7]}, 'h': []}");

TEST(an_attribute_s_kind_follows_from_its_json)
{
    const gri_attribute *found = child(load(with_attributes), 0)->attributes.items;
    for (gri_attribute_kind kind = GRI_INT; kind <= GRI_TENSOR; kind++)
        assert_int_equal(found[kind].kind, kind);
    assert_true(found[0].ints[0] == 1 && found[1].ints[1] == -2);
    assert_true(found[2].floats[0] == 1e30F && found[3].floats[0] == 1);
    assert_string_equal(found[4].strings[0], "edge");
    assert_string_equal(found[5].strings[1], "q");
    assert_tensor(found[6].tensor, gr_tensor_wrap(INT64S(7), GR_INTS(1)));
    assert_int_equal(found[7].count, 0);
}

TEST(an_unknown_key_or_name_gets_the_nearest)
{
    assert_invalid(GRAPH("'node': []"), "unknown key 'node'; did you mean 'nodes'?");
    assert_invalid(NODE("'Op': 'Relu'"), "node 'n': unknown key 'Op'; did you mean 'op'?");
    assert_invalid(CONSTANT("'weights': 1"), "the keys here are 'name', 'type', 'shape'");
    assert_invalid(NODE("'op': 'Relu', 'inputs': [{'form': 'x'}]"), "did you mean 'from'?");
    assert_invalid(GRAPH("'nodes': [{'name': 'conv', 'op': 'Relu', 'inputs': ['cnov:0']}]"),
                   "node 'conv' (Relu): input 0: no input, constant or node of this graph is "
                   "named 'cnov:0'; did you mean 'conv'?");
}

TEST(nothing_may_be_given_twice)
{
    assert_invalid(NODE("'op': 'Relu', 'op': 'Neg'"), "the key 'op' is given twice");
    assert_invalid(NODE("'op': 'Relu', 'attributes': {'a': 1, 'a': 2}"), "'a': it is given twice");
    assert_invalid(WITH_X("'nodes': [{'name': 'x', 'op': 'Relu'}]"), "has the same name");
    assert_invalid(WITH_X("'outputs': [{'name': 'y', 'from': 'x'}, {'name': 'y', 'from': 'x'}]"),
                   "output 'y': another output has the same name");
}

TEST(a_wrong_structure_is_explained)
{
    assert_invalid("[1]", "lacks the \"graphrun\": 1");
    assert_invalid("{'graphrun': '1'}", "the format's version, 1, not \"1\"");
    assert_graph_refused(write_json("graph.json", "{'later': 0, 'graphrun': 2}"), GR_UNSUPPORTED,
                         "it is in format 2");
    assert_invalid(GRAPH("'nodes': {}"), "'nodes' must be a list, not an object");
    assert_invalid(GRAPH("'inputs': ['x']"), "inputs[0]: it must be an object, not \"x\"");
    assert_invalid(GRAPH("'nodes': [{'op': 'Relu'}]"), "nodes[0]: the key 'name' is missing");
    assert_invalid(NODE("'op': 'Relu', 'graph': {}"),
                   "exactly one of 'op', 'function', 'graph' and 'model'");
    assert_invalid(NODE("'op': 'Relu', 'hint': ['cpu']"), "'hint' must be a string, not a list");
    assert_invalid(NODE("'op': 'Relu', 'inputs': [0]"), "input 0: it must be a name");
    assert_invalid(NODE("'op': 'Relu', 'inputs': ['x:1']"), "'x' has no output '1'");
    assert_invalid(NODE("'op': 'Relu', 'inputs': [{'from': 'n', 'edge': '1:1'}]"), "not \"1:1\"");
    assert_invalid(NODE("'op': 'Relu', 'inputs': [{'from': 'x', 'edge': 'one-to-one'}]"),
                   "'x' is an input of the graph");
    assert_invalid(NODE("'op': 'Relu', 'attributes': {'a': [1, 'b']}"), "\"b\" is not a number");
    assert_invalid(NODE("'op': 'Relu', 'attributes': {'a': ['b', 1]}"), "cannot hold 1");
    assert_invalid(NODE("'graph': {}, 'attributes': {'a': 1}"), "node 'n': it is not an op");
    assert_invalid(NODE("'graph': {}, 'inputs': ['x']"), "node 'n': it has no input 0");
    assert_invalid(NODE("'graph': {'nodes': [{'name': 'm', 'op': 'Relu', 'inputs': ['x']}]}"),
                   "graph.json: node 'n/m' (Relu): input 0: no input");
}

TEST(a_syntax_error_has_a_line_and_a_column)
{
    assert_invalid("{\n  'a': 1\n  'b': 2\n}", "line 3, column 3: JSON syntax error at '\"b\": 2'");
    assert_invalid("{\r\n  'a': [1,],\r\n}", "line 2, column 11: JSON allows no comma before ']'");
    assert_invalid("{'a': 1,\n}", "line 2, column 1: JSON allows no comma before '}'");
    assert_invalid("{'a': 1,}", "line 1, column 9: JSON allows no comma before '}'");
    assert_invalid("{\n  // note\n}", "line 2, column 3: JSON has no comments");
    assert_invalid("{a: 1}", "line 1, column 2: JSON syntax error at 'a: 1}'");
    assert_invalid("\xef\xbb\xbf{'\xc3\xa9': True}", "line 1, column 7");
    assert_invalid("{'a': [1, 2]\n", "the JSON ends too soon");
    assert_invalid("{'graphrun': 1} x", "line 1, column 17");
    assert_invalid("{'a\\u0000b': 1}", "line 1, column 4: the NUL character");
    assert_invalid("{'a': NaN}", "line 1, column 7: JSON has no NaN or Infinity");
    assert_invalid("{'a': [Infinity]}", "line 1, column 8: JSON has no NaN or Infinity");
    assert_invalid("{'a': [0,-Infinity]}", "line 1, column 10: JSON has no NaN or Infinity");
    write_bytes("graph.json", "{'a': 1}", 8);
    assert_graph_refused("graph.json", GR_INVALID, "column 2: JSON's strings take double quotes");
    write_bytes("graph.json", "{}\0{}", 5);
    assert_graph_refused("graph.json", GR_INVALID, "line 1, column 3: the NUL character");
    write_bytes("graph.json", "\xff\xfe{\0}\0", 6);
    assert_graph_refused("graph.json", GR_INVALID, "UTF-16");
}

TEST(a_file_cut_anywhere_is_a_syntax_error)
{
    size_t bytes;
    const char *whole = read_bytes(write_json("graph.json", with_attributes), &bytes);
    while (--bytes > 0) {
        write_bytes("graph.json", whole, bytes);
        assert_graph_refused("graph.json", GR_INVALID, "line 1, column ");
    }
}

TEST(a_byte_order_mark_crlf_and_other_scripts_are_read)
{
    gr_graph *graph = load("\xef\xbb\xbf\r\n{'graphrun': 1,\r\n"
                           "'inputs': [{'name': 'caf\xc3\xa9\\\\u0000'}],\r\n"
                           "'outputs': [{'name': 'y', 'from': 'caf\\u00e9\\\\u0000'}]}\r\n");
    assert_tensor(run_graph(graph, &pair, 1, NULL), pair);
}

TEST(graphs_nest_only_so_deep)
{
    FILE *file = fopen("graph.json", "w");
    require(file);
    for (int depth = 0; depth <= 128; depth++)
        fputs("{\"graphrun\": 1, \"nodes\": [{\"name\": \"inner\", \"graph\": ", file);
    fputs("{}", file);
    for (int depth = 0; depth <= 128; depth++)
        fputs("}]}", file);
    fclose(file);
    assert_graph_refused("graph.json", GR_OVER_LIMIT, "nested over 128 deep");
}

TEST(a_long_chain_in_reverse_order_is_connected)
{
    const size_t count = 200000;
    FILE *file = fopen("graph.json", "w");
    require(file);
    fprintf(file, "{\"graphrun\": 1, \"inputs\": [{\"name\": \"n%zu\"}], \"nodes\": [", count);
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%s{\"name\": \"n%zu\", \"op\": \"Neg\", \"inputs\": [\"n%zu\"]}\n",
                i > 0 ? "," : "", i, i + 1);
    fputs("]}", file);
    fclose(file);
    gr_graph *graph = load_graph("graph.json");
    for (size_t i = 0; i + 1 < count; i++)
        require(child(graph, i)->sources.items[0].node == child(graph, i + 1));
}

static uv_sem_t parsing;
static uv_sem_t forked;

/* As cJSON's allocator, it holds a thread in the middle of the first parse. */
static void *allocate_after_the_fork(size_t bytes)
{
    static bool has_waited;
    if (!has_waited) {
        has_waited = true;
        uv_sem_post(&parsing);
        uv_sem_wait(&forked);
    }
    return malloc(bytes);
}

static void load_and_destroy(void *status)
{
    gr_graph *graph;
    *(gr_status *)status = gr_graph_load("graph.json", NULL, &graph, NULL);
    gr_graph_destroy(graph);
}

TEST(a_child_that_was_forked_during_a_parse_can_load)
{
    write_json("graph.json", nested);
    require(uv_sem_init(&parsing, 0) == 0 && uv_sem_init(&forked, 0) == 0);
    cJSON_InitHooks(&(cJSON_Hooks){allocate_after_the_fork, free});
    gr_status status = GR_FAILED;
    uv_thread_t thread;
    require(uv_thread_create(&thread, load_and_destroy, &status) == 0);
    uv_sem_wait(&parsing);
    pid_t process = fork();
    if (process == 0) {
        alarm(20); /* ends a deadlock */
        load_and_destroy(&status);
        _exit(status);
    }
    uv_sem_post(&forked);
    require(uv_thread_join(&thread) == 0);
    cJSON_InitHooks(NULL);
    uv_sem_destroy(&parsing);
    uv_sem_destroy(&forked);
    int outcome;
    require(process > 0 && waitpid(process, &outcome, 0) == process);
    assert_true(WIFEXITED(outcome) && WEXITSTATUS(outcome) == GR_OK);
    assert_int_equal(status, GR_OK);
}

TEST(any_allocation_may_fail)
{
    write_files_in_folders();
    assert_loading_survives_no_memory("app/graph.json");
    assert_loading_survives_no_memory(write_json("graph.json", nested));
    assert_loading_survives_no_memory(write_json("graph.json", with_attributes));
}

TEST(a_description_is_any_string_and_is_ignored)
{
    gr_graph *graph = load(
        GRAPH("'description': 'Adds one',"
              "'inputs': [{'name': 'x', 'description': ''}],"
              "'constants': [{'name': 'one', 'value': 1, 'description': 'The step'}],"
              "'nodes': [{'name': 'sum', 'op': 'Add', 'inputs': ['x', 'one'], 'description': '+'},"
              "          {'name': 'spare', 'graph': {'description': 'Empty'}}],"
              "'outputs': [{'name': 'y', 'from': 'sum', 'description': 'x + 1'}]"));
    assert_tensor(run_graph(graph, &pair, 1, NULL), gr_tensor_wrap(FLOATS(4, -3), GR_INTS(2)));
    assert_invalid(GRAPH("'description': 3"), "'description' must be a string, not 3");
    assert_invalid(NODE("'op': 'Neg', 'description': []"), "node 'n': 'description' must be");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(nodes_come_in_any_order_and_null_skips_an_input),
        SANDBOXED(a_port_is_found_by_number_or_name_after_the_whole_name_is_tried),
        SANDBOXED(a_node_s_hint_wins_over_its_graph_s),
        SANDBOXED(the_long_form_sets_the_kind_of_edge),
        SANDBOXED(paths_are_relative_to_the_file_that_holds_them),
        SANDBOXED(a_file_may_not_include_itself_under_any_path),
        SANDBOXED(an_input_leaves_open_what_it_does_not_state),
        SANDBOXED(a_value_is_nested_lists_a_flat_list_or_one_number_that_fills_the_shape),
        SANDBOXED(a_value_reaches_the_ends_of_its_type),
        SANDBOXED(a_wrong_tensor_is_explained),
        SANDBOXED(an_attribute_s_kind_follows_from_its_json),
        SANDBOXED(an_unknown_key_or_name_gets_the_nearest),
        SANDBOXED(nothing_may_be_given_twice),
        SANDBOXED(a_wrong_structure_is_explained),
        SANDBOXED(a_syntax_error_has_a_line_and_a_column),
        SANDBOXED(a_file_cut_anywhere_is_a_syntax_error),
        SANDBOXED(a_byte_order_mark_crlf_and_other_scripts_are_read),
        SANDBOXED(graphs_nest_only_so_deep),
        SANDBOXED(a_long_chain_in_reverse_order_is_connected),
        SANDBOXED(a_child_that_was_forked_during_a_parse_can_load),
        SANDBOXED(any_allocation_may_fail),
        SANDBOXED(a_description_is_any_string_and_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
