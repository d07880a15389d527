/* graphrun inspect, in its three forms; and names that are not plain text. */
#include "apps/spawn.h"
#include "sched/topologies.h"

#include <stdio.h>
#include <string.h>

TEST(the_table_has_ports_steps_and_totals)
{
    succeeds("inspect", CLASSIFIER);
    assert_contains(complaints, "input 'image' is [?, 1, 28, 28]; taking it as [1, 1, 28, 28]");
    assert_contains(printed, "input   image: float32 [1, 1, 28, 28]\n"
                             "output  scores: float32 [1, 10]\n\nstep  back end");
    assert_contains(printed, "(Conv) + ");
    assert_contains(printed, " MFLOP; ");
}

TEST(a_given_input_sets_the_shapes)
{
    write_sum_graph();
    save_tensor("rows.npy", FLOATS(1, 2, 3, 4, 5, 6), GR_FLOAT32, GR_INTS(2, 3));
    succeeds("inspect", "sum.json", "-i", "rows.npy");
    assert_contains(printed, "output  positive: float32 [2, 3]\n");
    assert_string_equal(complaints, "");
}

TEST(json_lists_the_steps_and_what_they_wait_for)
{
    write_sum_graph();
    succeeds("inspect", "sum.json", "--json", "--hint", "reference");
    assert_contains(printed, "{\"name\":\"a\",\"type\":\"float32\",\"shape\":[1,3]}");
    assert_contains(printed, "[{\"name\":\"relu\",\"op\":\"Relu\"}],\"backend\":\"reference\"");
    assert_contains(printed, "\"after\":[0]");
    cJSON *plan = printed_json();
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(plan, "steps")), 2);
    assert_true(number_in(plan, "ops") == 2 && number_in(plan, "folded_ops") == 0);
    cJSON_Delete(plan);
}

TEST(winograd_is_used_unless_it_is_turned_off)
{
    write_graph(
        "conv.json",
        "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32', 'shape': [1, 64, 28, 28]}],"
        "'constants': [{'name': 'w', 'type': 'float32', 'shape': [64, 64, 3, 3], 'value': 1}],"
        "'nodes': [{'name': 'conv', 'op': 'Conv', 'inputs': ['x', 'w']}],"
        "'outputs': [{'name': 'y', 'from': 'conv'}]}");
    succeeds("inspect", "conv.json");
    assert_contains(printed, " conv.winograd.");
    succeeds("inspect", "conv.json", "--no-winograd");
    assert_contains(printed, " conv.dense ");
    assert_null(strstr(printed, "winograd"));
}

TEST(a_kind_of_core_is_shown_beside_the_back_end)
{
    write_sum_graph();
    use_topology("2+4");
    succeeds("inspect", "sum.json", "--threads=3", "--hint=reference,little");
    assert_contains(printed, "  reference on little  ");
    succeeds("inspect", "sum.json", "--threads=3", "--hint=big", "--strict", "--json");
    assert_contains(printed, "\"cores\":\"big\"");
    refuses(1, "too few threads", "inspect", "sum.json", "--threads=2", "--hint=little",
            "--strict");
    use_topology(NULL);
}

TEST(dot_joins_the_steps)
{
    write_sum_graph();
    succeeds("inspect", "sum.json", "--dot", "--hint", "reference");
    assert_contains(printed, "digraph plan {\n");
    assert_contains(printed, "  step1 [label=\"relu (Relu)\\nreference: ");
    assert_contains(printed, "  step0 -> step1;\n}\n");
}

TEST(dynamic_steps_are_marked)
{
    write_reshape_graph();
    succeeds("inspect", "reshape.json");
    assert_contains(printed, "  dynamic: ");
    succeeds("inspect", "reshape.json", "--json");
    assert_contains(printed, "\"dynamic\":true");
    succeeds("inspect", "reshape.json", "--dot");
    assert_contains(printed, "style=dashed");
    succeeds("inspect", CLASSIFIER, "--json");
    assert_null(strstr(printed, "\"dynamic\":true"));
}

#define CHILD(op)                                                                                  \
    "{'inputs': [{'name': 'v'}], 'nodes': [{'name': 'inner', 'op': '" op "', 'inputs': ['v']}],"   \
    " 'outputs': [{'name': 'w', 'from': 'inner'}]}"

TEST(the_steps_of_maps_and_branches_follow_their_parents)
{
    write_graph("g.json",
                "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32', 'shape': [2, 3]},"
                "   {'name': 'c', 'type': 'bool', 'shape': []}],"
                " 'nodes': [{'name': 'm', 'map': true, 'inputs': ['x'], 'graph': " CHILD(
                    "Relu") "},"
                            "   {'name': 'i', 'op': 'If', 'inputs': ['c', 'm'],"
                            "    'then': " CHILD("Tanh") ", 'else': " CHILD(
                                "Sigmoid") "}],"
                                           " 'outputs': [{'name': 'y', 'from': 'i'}]}");
    succeeds("inspect", "g.json");
    assert_contains(printed, "m (map)\n0.each.0  ");
    assert_contains(printed, "m/inner (Relu)\n       1  ");
    assert_contains(printed, "i (If)\n1.then.0  ");
    assert_contains(printed, "i/then/inner (Tanh)\n1.else.0  ");
    succeeds("inspect", "g.json", "--json");
    assert_contains(printed, "\"each\":[{\"nodes\":[{\"name\":\"m/inner\"");
    assert_contains(printed, "\"else\":[{\"nodes\":[{\"name\":\"i/else/inner\"");
    succeeds("inspect", "g.json", "--dot");
    assert_contains(printed, "subgraph cluster_step1_then {\n  label=\"then\";\n  step1_then0 [");
    assert_contains(printed, "}\n  step1 -> step1_then0 [style=dotted];\n");
}

static void write_graph_naming(const char *name)
{
    char text[1000];
    snprintf(text, sizeof text,
             "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'int8', 'shape': [], 'value': 1}],"
             " 'nodes': [{'name': '%s', 'op': 'Add', 'inputs': ['x', 'x']}],"
             " 'outputs': [{'name': 'y%s', 'from': '%s'}]}",
             name, name, name);
    write_graph("g.json", text);
}

TEST(a_name_cannot_steer_the_terminal)
{
    write_graph_naming("é\\u001b[2J\\n\\u009b\\u202e\\u007f😀");
    succeeds("inspect", "g.json");
    assert_contains(printed, "  é?[2J????😀 (Add)\n");
    assert_contains(printed, "output  yé?[2J????😀: int8 []\n");
    succeeds("g.json");
    assert_string_equal(printed, "yé?[2J????😀: int8 []\n  2\n");
    succeeds("inspect", "g.json", "--json");
    assert_contains(printed, "\"é\\u001b[2J\\n???😀\"");
}

TEST(a_name_stays_inside_its_dot_label)
{
    write_graph_naming("\\'];\\n&lt;\\\\");
    succeeds("inspect", "g.json", "--dot");
    assert_contains(printed, "[label=\"\\\"];?&amp;lt;\\\\ (Add)\\n");
}

/* A quote, a backslash, a newline, an escape, a C1 control and a stray byte. */
#define AWKWARD "\"\\\n\033\302\233\377"

TEST(every_awkward_byte_of_a_models_name_stays_text_in_every_form)
{
    static const char model[] = "\x08\x08\x42\x02\x10\x0d\x3a\x2c"                 /* opset 13 */
                                "\x0a\x12\x0a\x01x\x12\x07" AWKWARD "\x22\x04Relu" /* the node */
                                "\x5a\x0b\x0a\x01x\x12\x06\x0a\x04\x08\x01\x12\0"  /* a float x */
                                "\x62\x09\x0a\x07" AWKWARD;                        /* the output */
    FILE *file = fopen("m.onnx", "wb");
    require(file && fwrite(model, sizeof model - 1, 1, file) == 1 && fclose(file) == 0);
    save_tensor("x.npy", FLOATS(2), GR_FLOAT32, NULL, 0);

    succeeds("m.onnx", "-i", "x.npy");
    assert_string_equal(printed, "\"\\????: float32 []\n  2\n");
    succeeds("inspect", "m.onnx");
    assert_contains(printed, "  \"\\???? (Relu)\n");
    succeeds("bench", "m.onnx", "--profile", "--runs", "1");
    assert_contains(printed, "  \"\\???? (Relu)\n");
    succeeds("inspect", "m.onnx", "--dot");
    assert_contains(printed, "[label=\"\\\"\\\\???? (Relu)\\n");
    succeeds("inspect", "m.onnx", "--json");
    assert_contains(printed, "{\"name\":\"\\\"\\\\\\n\\u001b??\",\"op\":\"Relu\"}");
    cJSON_Delete(printed_json());
    succeeds("m.onnx", "-i", "x.npy", "--json");
    assert_contains(printed, "{\"name\":\"\\\"\\\\\\n\\u001b??\",\"type\"");
}

TEST(bytes_that_are_not_utf8_are_replaced)
{
    /* A stray byte, an overlong '/', a surrogate, a number past Unicode, and a cut character. */
    refuses(2, "a?b??c???d????e??f", "x.onnx",
            "a\377b\300\257c\355\240\200d\364\220\200\200e\342\202f");

    /* The same length as "scores", so that the protocol buffer stays well formed. */
    expect_exit(0, "/bin/sh", "-c", "LC_ALL=C sed 's/scores/sc\377res/g' $0 >m.onnx", CLASSIFIER);
    succeeds("inspect", "m.onnx", "--json");
    assert_contains(printed, "\"sc?res\"");
    assert_null(strchr(printed, '\377'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_table_has_ports_steps_and_totals),
        IN_FOLDER(a_given_input_sets_the_shapes),
        IN_FOLDER(json_lists_the_steps_and_what_they_wait_for),
        IN_FOLDER(winograd_is_used_unless_it_is_turned_off),
        IN_FOLDER(a_kind_of_core_is_shown_beside_the_back_end),
        IN_FOLDER(dot_joins_the_steps),
        IN_FOLDER(dynamic_steps_are_marked),
        IN_FOLDER(the_steps_of_maps_and_branches_follow_their_parents),
        IN_FOLDER(a_name_cannot_steer_the_terminal),
        IN_FOLDER(a_name_stays_inside_its_dot_label),
        IN_FOLDER(every_awkward_byte_of_a_models_name_stays_text_in_every_form),
        IN_FOLDER(bytes_that_are_not_utf8_are_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
