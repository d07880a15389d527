/* graphrun export, and what firmware does with its files. */
#include "apps/spawn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT_PLUGIN "build/tests/export/export_plugin.so"
#define AS(name) "--target", "generic", "--name", name, "-o", "out"

/* Compiles and runs the files, which the shell expands, on the host. */
static void run_program(int status, const char *arguments)
{
    if (is_emulated())
        skip();
    expect_exit(status, "/bin/sh", "-c",
                "\"$GRAPHRUN_SOURCE_DIR/scripts/run-bundle\" host-quick -Iout $0", arguments);
}

static void assert_file_has(const char *path, const char *part)
{
    char *text = read_text(path);
    assert_contains(text, part);
    free(text);
}

/* From a float32 input x [3], the nodes must give y by a node `last`. */
static void write_nodes(const char *nodes)
{
    char text[2000];
    snprintf(text, sizeof text,
             "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32', 'shape': [3]}],"
             " 'nodes': [%s], 'outputs': [{'name': 'y', 'from': 'last'}]}",
             nodes);
    write_graph("g.json", text);
}

/* [x0 + 3 x1 + 5 x2, 2 x0 + 4 x1 + 6 x2] */
static void write_product(void)
{
    write_graph(
        "g.json",
        "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32', 'shape': [1, 3]}],"
        " 'constants': [{'name': 'w', 'type': 'float32', 'value': [[1, 2], [3, 4], [5, 6]]}],"
        " 'nodes': [{'name': 'p', 'op': 'MatMul', 'inputs': ['x', 'w']}],"
        " 'outputs': [{'name': 'y', 'from': 'p'}]}");
}

TEST(the_classifier_passes_its_self_test_on_a_given_input)
{
    succeeds("export", CLASSIFIER, AS("net"), "--self-test", "-i",
             "examples/classifier/samples/sneaker.npy");
    assert_file_has("out/net_test.c", "0.97327");
    run_program(0, "out/*.c");
    assert_string_equal(printed, "net: passed\n");
}

TEST(a_self_test_fails_when_a_weight_is_wrong)
{
    write_product();
    succeeds("export", "g.json", AS("net"), "--self-test");
    run_program(0, "out/*.c");
    expect_exit(0, "/bin/sed", "-i", "s/6\\.0f/6.01f/", "out/net.c");
    run_program(1, "out/*.c");
    assert_string_equal(printed, "element 1 of output 0 is wrong\nnet: FAILED in 1 elements\n");
}

TEST(every_export_gives_the_same_files)
{
    succeeds("export", CLASSIFIER, AS("net"), "--self-test");
    assert_int_equal(rename("out", "first"), 0);
    succeeds("export", CLASSIFIER, AS("net"), "--self-test");
    expect_exit(0, "/usr/bin/diff", "-r", "first", "out");
}

TEST(two_bundles_link_into_one_program_and_refuse_a_crooked_arena)
{
    write_product();
    succeeds("export", "g.json", AS("one"));
    succeeds("export", "g.json", AS("two"));
    write_text("main.c", "#include \"one.h\"\n#include \"two.h\"\n#include <stdio.h>\n"
                         "static char arena[ONE_ARENA_BYTES + 1] __attribute__((aligned(16)));\n"
                         "int main(void) {\n"
                         "    float x[] = {1, 10, 100}, y[2], z[2];\n"
                         "    if (one_run(x, y, arena) || two_run(x, z, arena)) return 1;\n"
                         "    printf(\"%g %g %d\", y[0], z[1], one_run(x, y, arena + 1));\n"
                         "    return 0;\n}\n");
    run_program(0, "main.c out/*.c");
    assert_string_equal(printed, "531 642 -1");
}

TEST(a_macro_chooses_the_section_of_the_weights)
{
    write_product();
    succeeds("export", "g.json", AS("net"));
    write_text("main.c",
               "#include <stdio.h>\nextern const float __start_slow[], __stop_slow[];\n"
               "int main(void) {\n    float sum = 0;\n"
               "    for (const float *w = __start_slow; w < __stop_slow; w++) sum += *w;\n"
               "    printf(\"%g\", sum);\n    return 0;\n}\n");
    run_program(0, "-DNET_WEIGHTS_SECTION=\"slow\" main.c out/net.c");
    assert_string_equal(printed, "21");
}

TEST(the_header_gives_each_ports_shape_type_scale_and_zero_point)
{
    write_graph("g.json",
                "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'int8', 'shape': [2, 5]}],"
                " 'constants': [{'name': 's', 'type': 'float32', 'value': 0.5},"
                "  {'name': 't', 'type': 'float32', 'value': 0.25}, {'name': 'z', 'type': 'int8', "
                "'value': -3},"
                "  {'name': 'u', 'type': 'uint8', 'value': 7}],"
                " 'nodes': [{'name': 'd', 'op': 'DequantizeLinear', 'inputs': ['x', 's', 'z']},"
                "  {'name': 'm', 'op': 'Mul', 'inputs': ['d', 'd']},"
                "  {'name': 'q', 'op': 'QuantizeLinear', 'inputs': ['m', 't', 'u']}],"
                " 'outputs': [{'name': 'y', 'from': 'q'}]}");
    succeeds("export", "g.json", AS("net"), "--self-test");
    assert_file_has("out/net.h", "#define NET_INPUT_0_TYPE int8_t\n#define NET_INPUT_0_RANK 2\n"
                                 "#define NET_INPUT_0_SHAPE {2, 5}\n#define NET_INPUT_0_COUNT 10\n"
                                 "#define NET_INPUT_0_SCALE 0.5f\n"
                                 "#define NET_INPUT_0_ZERO_POINT (-3)\n");
    assert_file_has("out/net.h", "_OUTPUT_0_SCALE 0.25f\n#define NET_OUTPUT_0_ZERO_POINT (7)\n");
    assert_file_has("out/net.h", "net_run(const int8_t *input_x, uint8_t *output_y, void *arena);");
    run_program(0, "out/*.c");
}

/* The three figures on the line that has `label`, after as many words as `format` skips. */
static void assert_costs(const char *label, const char *format, const char *expected)
{
    char words[3][24];
    char found[80];
    require(strstr(printed, label));
    assert_int_equal(sscanf(strstr(printed, label), format, words[0], words[1], words[2]), 3);
    snprintf(found, sizeof found, "%s %s %s", words[0], words[1], words[2]);
    assert_string_equal(found, expected);
}

TEST(the_report_counts_shared_weights_once)
{
    write_graph("g.json",
                "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32', 'shape': [8, 2]}],"
                " 'constants': [{'name': 'w', 'type': 'float32', 'value': [[1, 2], [3, 4]]}],"
                " 'nodes': [{'name': 'p', 'op': 'MatMul', 'inputs': ['x', 'w']},"
                "  {'name': 'q', 'op': 'MatMul', 'inputs': ['p', 'w']}],"
                " 'outputs': [{'name': 'y', 'from': 'q'}]}");
    succeeds("export", "g.json", AS("net"));
    /* Four weights; the 16 floats between the layers; 8 x 2 x 2 products. */
    assert_costs("\n    0 ", "%*s %*s %*s %23s %23s %23s", "16 64 32");
    assert_costs("\n    1 ", "%*s %*s %*s %23s %23s %23s", "0 64 32");
    assert_costs("\ntotal", "%*s %23s %23s %23s", "16 64 64");
}

TEST(an_input_with_a_default_is_a_parameter_unless_it_is_fixed)
{
    succeeds("export", REFERENCE_GRAPH, AS("net"), "--self-test");
    assert_file_has("out/net.h", "(const float *input_image, const float *input_filter, float *");
    run_program(0, "out/*.c");
    succeeds("export", REFERENCE_GRAPH, AS("net"), "--self-test", "--fix", "filter");
    assert_file_has("out/net.h", "(const float *input_image, float *output_scores, void *arena)");
    run_program(0, "out/*.c");
    refuses(2, "no input 'filtre' to fix", "export", REFERENCE_GRAPH, AS("net"), "--fix", "filtre");
    write_product();
    refuses(2, "input 'x' needs a default", "export", "g.json", AS("net"), "--fix", "x");
}

TEST(an_input_that_decides_a_shape_must_be_fixed)
{
    write_reshape_graph();
    save_tensor("shape.npy", (int64_t[]){3, 2}, GR_INT64, GR_INTS(2));
    refuses(1, "Reshape (node 'r': its shape depends on data)", "export", "reshape.json",
            AS("net"));
    refuses(1, "input 'shape': it decides a shape", "export", "reshape.json", AS("net"), "-i",
            "shape=shape.npy");
    succeeds("export", "reshape.json", AS("net"), "-i", "shape=shape.npy", "--fix", "shape",
             "--self-test");
    assert_file_has("out/net.h", "NET_OUTPUT_0_SHAPE {3, 2}");
    run_program(0, "out/*.c");
}

TEST(names_cannot_leave_a_comment_or_collide)
{
    static const char *const names[] = {
        "int",
        "arena",
        "*/ #error x /*",
        "/*",
        "a?\?/\\n#error",
        "b\\\\\\n#error",
        "A",
        "a",
        "a_",
        "\\u202e",
        "run",
        "dense 0",
        "weights of dense 0",
        "of_dense_0",
        "9",
        "%s%n",
        "i",
        "status",
    };
    enum {
        COUNT = sizeof names / sizeof names[0]
    };
    FILE *out = fopen("names.txt", "w");
    require(out);
    fputs("{'graphrun': 1, 'inputs': [", out);
    for (int i = 0; i < COUNT; i++)
        fprintf(out, "%s{'name': '%s', 'type': 'float32', 'shape': [1, 1]}", i ? "," : "",
                names[i]);
    fputs("], 'constants': [{'name': 'w', 'type': 'float32', 'value': [[3]]}], 'nodes': [", out);
    for (int i = 0; i < COUNT; i++)
        fprintf(out, "%s{'name': '.%s', 'op': 'MatMul', 'inputs': ['%s', 'w']}", i ? "," : "",
                names[i], names[i]);
    fputs("], 'outputs': [", out);
    for (int i = 0; i < COUNT; i++)
        fprintf(out, "%s{'name': '%s', 'from': '.%s'}", i ? "," : "", names[i], names[i]);
    fputs("]}", out);
    fclose(out);
    char *text = read_text("names.txt");
    write_graph("g.json", text);
    free(text);
    succeeds("export", "g.json", AS("input"), "--self-test");
    run_program(0, "out/*.c");
}

TEST(a_refusal_names_its_causes_and_writes_nothing)
{
    write_nodes("{'name': 'first', 'op': 'Cos', 'inputs': ['x']},"
                "{'name': 'last', 'op': 'Sin', 'inputs': ['first']}");
    refuses(1, "cannot export Cos (node 'first'), Sin (node 'last')", "export", "g.json",
            AS("net"));
    refuses(2, "not '../net'", "export", "g.json", AS("../net"));
    refuses(2, "not '9net'", "export", "g.json", AS("9net"));
    refuses(2, "would hide <stdint.h>", "export", "g.json", AS("stdint"));
    refuses(2, "no target named 'm0'", "export", "g.json", "--target", "m0", "--name", "net", "-o",
            "out");
    assert_int_not_equal(access("out", F_OK), 0);
}

TEST(padding_that_32_bits_cannot_count_is_refused)
{
    write_graph("g.json",
                "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32', 'shape': [1, 1, 1]}],"
                " 'nodes': [{'name': 'c', 'op': 'Conv', 'inputs': ['x', 'x'], 'attributes':"
                "  {'strides': [2000000000], 'pads': [2000000000, 2000000000]}}],"
                " 'outputs': [{'name': 'y', 'from': 'c'}]}");
    refuses(1, "with its padding, float32 [1, 1, 1] is too large", "export", "g.json", AS("net"));
}

TEST(the_folder_is_made_with_its_parents)
{
    write_product();
    succeeds("export", "g.json", "--target", "generic", "--name", "net", "-o", "a/b/c/");
    assert_file_has("a/b/c/net.h", "net_run");
}

TEST(no_source_is_left_whose_header_could_not_be_written)
{
    write_product();
    expect_exit(0, "/bin/mkdir", "-p", "out/net.h");
    refuses(1, "out/net.h", "export", "g.json", AS("net"));
    assert_int_not_equal(access("out/net.c", F_OK), 0);
}

static const char firmware[] =
    "#include \"net.h\"\n#include <string.h>\n"
    "int net_user_amplify(float *x, float gain, const int64_t *offsets, int count, const char "
    "*note)\n"
    "{\n    for (int i = 0; i < 3; i++)\n        x[i] = x[i] * gain + (i < count ? offsets[i] : "
    "0);\n"
    "    return strcmp(note, \"\\\"*/\\\\\\n?\\?/\") != 0;\n}\n"
    "int net_user_add_index(const float *x, const int64_t *x_shape, int x_rank, float *y,\n"
    "                       const int64_t *y_shape, int y_rank, const int64_t *instances)\n"
    "{\n    for (int i = 0; i < instances[0]; i++)\n        y[i] = x[i] + i;\n"
    "    return x_rank == 1 && y_rank == 1 && x_shape[0] == 3 && y_shape[0] == 3 ? STATUS : "
    "1;\n}\n";

TEST(a_c_function_becomes_a_call_of_the_firmwares)
{
    write_nodes("{'name': 'a', 'function': 'amplify', 'inputs': ['x'], 'attributes':"
                "  {'gain': 3, 'offsets': [10, 20], 'note': '\\'*/\\\\\\n?\?/'}},"
                "{'name': 'b', 'function': 'add index', 'inputs': ['a'], 'instances': [3]},"
                "{'name': 'c', 'op': 'Add', 'inputs': ['b', 'b']},"
                "{'name': 'last', 'function': 'add index', 'inputs': ['c'], 'instances': [3]}");
    succeeds("export", "g.json", AS("net"), "--plugin", EXPORT_PLUGIN, "--self-test");
    write_text("firmware.c", firmware);
    run_program(0, "-DSTATUS=0 firmware.c out/*.c");
    run_program(1, "-DSTATUS=7 firmware.c out/*.c");
    assert_string_equal(printed, "net: FAILED with status 7\n");
}

TEST(nodes_that_pass_different_parameters_have_a_declaration_each)
{
    write_nodes(
        "{'name': 'a', 'function': 'amplify', 'inputs': ['x']},"
        "{'name': 'last', 'function': 'amplify', 'inputs': ['a'], 'attributes': {'gain': 2}}");
    succeeds("export", "g.json", AS("net"), "--plugin", EXPORT_PLUGIN);
    assert_file_has("out/net.h", "int net_user_amplify(float *in_out_x);");
    assert_file_has("out/net.h", "int net_user_amplify__2(float *in_out_x, float attribute_gain);");
}

TEST(a_function_that_needs_the_runtime_is_refused_with_the_reason)
{
    static const char *const cases[][2] = {
        {"'function': 'stateful'", "stateful (node 'last': it has state"},
        {"'function': 'positives'", "its shape depends on data"},
        {"'function': 'amplify', 'attributes': {'words': ['a']}", "a list of strings"},
        {"'function': 'add index', 'instances': [0]", "its instances are none"},
        {"'instances': [2], 'graph': {'inputs': [{'name': 'x'}], 'nodes': [{'name': 'f',"
         " 'function': 'twice', 'inputs': ['x']}], 'outputs': [{'name': 'y', 'from': 'f'}]}",
         "its parent has instances"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        char node[400];
        snprintf(node, sizeof node, "{'name': 'last', 'inputs': ['x'], %s}", cases[i][0]);
        write_nodes(node);
        refuses(1, cases[i][1], "export", "g.json", AS("net"), "--plugin", EXPORT_PLUGIN,
                "--plugin", PLUGIN);
    }
    write_nodes("{'name': 'last', 'function': 'point'}");
    refuses(1, "a port is a pointer", "export", "g.json", AS("net"), "--plugin", PLUGIN);
    assert_int_not_equal(access("out", F_OK), 0);
}

TEST(a_file_of_the_users_own_is_not_replaced)
{
    static const char *const paths[] = {"out/net.c", "out/net.h", "out/net_test.c"};
    write_product();
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        expect_exit(0, "/bin/mkdir", "out");
        write_text(paths[i], "/* Calls a network exported by graphrun. */\n");
        refuses(2, "is not from an earlier export of 'net'", "export", "g.json", AS("net"),
                "--self-test");
        assert_contains(complaints, paths[i]);
        assert_file_has(paths[i], "/* Calls");
        assert_true(remove(paths[i]) == 0 && rmdir("out") == 0);
    }
}

TEST(an_earlier_export_or_an_empty_file_is_replaced)
{
    write_product();
    succeeds("export", "g.json", AS("net"), "--self-test");
    succeeds("export", "g.json", AS("net"), "--self-test");
    expect_exit(0, "/bin/sed", "-i", "1s/^/\xEF\xBB\xBF/; s/$/\r/", "out/net.c");
    write_text("out/net.h", "");
    write_text("out/net_test.c", "int main(void);\n");
    succeeds("export", "g.json", AS("net"), "--target", "helium");
    assert_file_has("out/net.c", "for the target 'helium'");
    assert_file_has("out/net.h", "for the target 'helium'");
    assert_file_has("out/net_test.c", "int main(void);");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_classifier_passes_its_self_test_on_a_given_input),
        IN_FOLDER(a_self_test_fails_when_a_weight_is_wrong),
        IN_FOLDER(every_export_gives_the_same_files),
        IN_FOLDER(two_bundles_link_into_one_program_and_refuse_a_crooked_arena),
        IN_FOLDER(a_macro_chooses_the_section_of_the_weights),
        IN_FOLDER(the_header_gives_each_ports_shape_type_scale_and_zero_point),
        IN_FOLDER(the_report_counts_shared_weights_once),
        IN_FOLDER(an_input_with_a_default_is_a_parameter_unless_it_is_fixed),
        IN_FOLDER(an_input_that_decides_a_shape_must_be_fixed),
        IN_FOLDER(names_cannot_leave_a_comment_or_collide),
        IN_FOLDER(a_refusal_names_its_causes_and_writes_nothing),
        IN_FOLDER(padding_that_32_bits_cannot_count_is_refused),
        IN_FOLDER(the_folder_is_made_with_its_parents),
        IN_FOLDER(no_source_is_left_whose_header_could_not_be_written),
        IN_FOLDER(a_c_function_becomes_a_call_of_the_firmwares),
        IN_FOLDER(nodes_that_pass_different_parameters_have_a_declaration_each),
        IN_FOLDER(a_function_that_needs_the_runtime_is_refused_with_the_reason),
        IN_FOLDER(a_file_of_the_users_own_is_not_replaced),
        IN_FOLDER(an_earlier_export_or_an_empty_file_is_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
