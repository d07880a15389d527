/* No output replaces a file that the command reads, or another output. */
#include "apps/spawn.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SUM "sum.json", "-i", "a.npy"
#define NAMED "a file that the graph names"

static void copy(const char *from, const char *to)
{
    expect_exit(0, "/bin/cp", from, to);
}

/* "net/g.json" runs `model`, which is a path from that folder, in a child graph. */
static void write_graph_around(const char *model)
{
    char text[512];
    snprintf(text, sizeof text,
             "\xEF\xBB\xBF{'graphrun': 1, 'inputs': [{'name': 'x'}], 'nodes': [{'name': 'c',"
             " 'inputs': ['x'], 'graph': {'inputs': [{'name': 'x'}], 'nodes': [{'name': 'm',"
             " 'model': '%s', 'inputs': ['x']}], 'outputs': [{'name': 'y', 'from': 'm'}]}}],"
             " 'outputs': [{'name': 'y', 'from': 'c'}]}",
             model);
    expect_exit(0, "/bin/mkdir", "-p", "net");
    write_graph("net/g.json", text);
}

/* "add.json" adds the constant in "w.npy" to an input whose default is in "x.npy". */
static void write_graph_with_files(void)
{
    save_tensor("x.npy", FLOATS(1, 2), GR_FLOAT32, GR_INTS(2));
    save_tensor("w.npy", FLOATS(10, 20), GR_FLOAT32, GR_INTS(2));
    write_graph("add.json", "{'graphrun': 1, 'inputs': [{'name': 'x', 'file': 'x.npy'}],"
                            " 'constants': [{'name': 'w', 'file': 'w.npy'}],"
                            " 'nodes': [{'name': 's', 'op': 'Add', 'inputs': ['x', 'w']}],"
                            " 'outputs': [{'name': 'y', 'from': 's'}]}");
}

TEST(configurations_and_costs_are_spared)
{
    succeeds("inspect", REFERENCE_GRAPH, "--template");
    write_text("c", printed);
    require(link("c", "hard") == 0);
    refuses(2, "overwrite the file of --config", REFERENCE_GRAPH, "--config=c", "-o", "c");
    refuses(2, "overwrite the file of --config", REFERENCE_GRAPH, "--config=c", "--trace=hard");
    refuses(2, "two outputs", REFERENCE_GRAPH, "--costs=k", "-o", "./k");
    expect_exit(0, "build/apps/schedbench/schedbench", "simulate", REFERENCE_GRAPH, "--costs=k",
                "--policy=heft");
    refuses(2, "overwrite the file of --costs", "bench", REFERENCE_GRAPH, "--costs=k", "-o", "k");
}

TEST(a_model_that_the_graph_names_is_spared)
{
    write_graph_around("m.onnx");
    copy(CLASSIFIER, "net/m.onnx");
    write_text("net/m.onnx.data", "weights");
    refuses(2, NAMED, "net/g.json", "-o", "net/m.onnx");
    refuses(2, NAMED, "bench", REFERENCE_GRAPH, "--beside=net/g.json", "--trace=net/m.onnx");
    refuses(2, NAMED, "tune", "net/g.json", "--samples=x", "--max-loss=1", "-o", "net/m.onnx");
    refuses(2, "a model's weights", "net/g.json", "-o", "net/m.onnx.data");
    expect_exit(0, "/usr/bin/cmp", CLASSIFIER, "net/m.onnx");
}

TEST(a_constants_file_is_spared_but_a_default_can_be_carried)
{
    write_graph_with_files();
    refuses(2, NAMED, "add.json", "-o", "w.npy");
    refuses(2, NAMED, "add.json", "-i", "w.npy", "-o", "w.npy");
    refuses(2, "would overwrite an input", "add.json", "--trace", "x.npy");
    succeeds("add.json", "-o", "x.npy");
    succeeds("add.json", "-o", "x.npy");
    assert_file_holds("x.npy", FLOATS(21, 42), 2);
}

TEST(an_input_that_is_no_npy_is_spared)
{
    write_identity_of("uint8", "[4]");
    write_text("x.bin", "ABCD");
    refuses(2, "'x.bin' would overwrite an input", "g.json", "-i", "x.bin", "-o", "x.bin");
}

TEST(the_plot_of_tune_spares_what_is_read)
{
    write_sum_graph();
    copy("a.npy", "t.svg");
    refuses(2, "'t.svg' would overwrite an input", "tune", "sum.json", "--samples=t.svg",
            "--max-loss=1", "-o", "t.txt");
}

TEST(two_outputs_cannot_meet_through_a_link_to_a_file_yet_to_be)
{
    write_sum_graph();
    require(symlink("y.npy", "near") == 0 && symlink("near", "far") == 0);
    refuses(2, "two outputs", SUM, "-o", "far", "-o", "y.npy");
    succeeds(SUM, "-o", "far");
    assert_file_holds("y.npy", FLOATS(11, -30, 33), 3);
}

TEST(a_trace_does_not_replace_the_output_of_a_frame_unnoticed)
{
    write_sum_graph();
    expect_exit(0, "/bin/mkdir", "in");
    copy("a.npy", "in");
    refuses(1, "two outputs", "sum.json", "-i", "in", "-o", "out", "--trace", "out/a.npy");
}

TEST(a_file_that_is_not_read_is_replaced_whatever_its_name)
{
    write_sum_graph();
    write_text("empty.onnx", "");
    write_text("scratch.json", "{}");
    for (int round = 0; round < 2; round++)
        succeeds(SUM, "-o", "empty.onnx", "-o", "scratch.json", "--trace", "t.json");
    assert_file_holds("empty.onnx", FLOATS(11, -30, 33), 3);
}

TEST(a_graph_from_a_pipe_is_read_only_once)
{
    write_sum_graph();
    expect_exit(0, "/bin/sh", "-c",
                ("cat sum.json | " EMULATED "$0 /dev/stdin -i a.npy -o /proc/self/fd/1 | cat >y"),
                GRAPHRUN);
    assert_file_holds("y", FLOATS(11, -30, 33), 3);
}

int main(void)
{
    setenv("OCL_ICD_VENDORS", "absent", true);
    const struct CMUnitTest tests[] = {
        IN_FOLDER(configurations_and_costs_are_spared),
        IN_FOLDER(a_model_that_the_graph_names_is_spared),
        IN_FOLDER(a_constants_file_is_spared_but_a_default_can_be_carried),
        IN_FOLDER(an_input_that_is_no_npy_is_spared),
        IN_FOLDER(the_plot_of_tune_spares_what_is_read),
        IN_FOLDER(two_outputs_cannot_meet_through_a_link_to_a_file_yet_to_be),
        IN_FOLDER(a_trace_does_not_replace_the_output_of_a_frame_unnoticed),
        IN_FOLDER(a_file_that_is_not_read_is_replaced_whatever_its_name),
        IN_FOLDER(a_graph_from_a_pipe_is_read_only_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
