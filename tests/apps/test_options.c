/* The command line itself: its forms, its help, and wrong calls. */
#include "apps/spawn.h"

#include <stdio.h>
#include <string.h>

TEST(the_version_is_the_librarys)
{
    succeeds("--version");
    assert_contains(printed, "graphrun ");
    assert_contains(printed, gr_version());
}

TEST(each_command_has_help_with_its_own_flags_and_examples)
{
    succeeds("--help");
    assert_contains(printed, "--labels FILE");
    assert_contains(printed, "graphrun check DIR...");
    assert_null(strstr(printed, "--runs"));
    succeeds("bench", "-h");
    assert_contains(printed, "--runs N");
    assert_contains(printed, "Examples:\n  graphrun bench ");
    succeeds("--help", "inspect");
    assert_contains(printed, "Examples:\n  graphrun inspect ");
    succeeds("check", "--help");
    assert_contains(printed, "Examples:\n  graphrun check ");
    assert_string_equal(complaints, "");
}

TEST(flags_go_anywhere_and_may_use_an_equals_sign)
{
    write_sum_graph();
    succeeds("--threads=3", "--json", "bench", "--input=a=a.npy", "sum.json", "--runs", "7");
    cJSON *result = printed_json();
    assert_true(number_in(result, "threads") == 3 && number_in(result, "runs") == 7);
    cJSON_Delete(result);
}

TEST(after_two_dashes_a_word_is_a_file)
{
    refuses(1, "--strict", "--", "--strict");
    refuses(1, "bench", "--", "bench");
}

TEST(a_wrong_call_is_refused_before_any_file_is_read)
{
    expect_exit(2, GRAPHRUN);
    assert_contains(complaints, "FILE is missing\nSee 'graphrun --help'");
    refuses(2, "DIR is missing\nSee 'graphrun check --help'", "check");
    refuses(2, "unknown flag '--thread'; did you mean '--threads'?", "x.onnx", "--thread=2");
    refuses(2, "unknown command 'inspct'; did you mean 'inspect'?", "inspct", "x.onnx");
    refuses(2, "unexpected argument 'y.npy'", "x.onnx", "y.npy");
    refuses(2, "-o needs a value", "x.onnx", "-o");
    refuses(2, "-o needs a value", "x.onnx", "-o", "--strict");
    refuses(2, "--hint needs a value", "x.onnx", "--hint=");
    refuses(2, "--strict takes no value", "x.onnx", "--strict=no");
    refuses(2, "'graphrun FILE' does not take --runs", "x.onnx", "--runs", "3");
    refuses(2, "--dot cannot go with --json", "inspect", "x.onnx", "--json", "--dot");
    refuses(2, "sse9", "x.onnx", "--isa", "sse9");
    refuses(2, "sse9", "check", "folder", "--isa", "sse9");
}

TEST(a_number_must_be_whole_and_in_range)
{
    const char *wrong[] = {"-1", "1025", "2x", "1.5", " 2", "4294967297", "99999999999999999999"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        refuses(2, "--threads takes a whole number from 0 to 1024", "x", "--threads", wrong[i]);
    refuses(2, "--runs takes a whole number from 1", "bench", "x", "--runs", "0");
}

TEST(a_failed_write_to_stdout_is_a_failure)
{
    write_sum_graph();
    const char *stream = CLASSIFIER " -i examples/classifier/samples";
    const char *calls[] = {"--version", REFERENCE_GRAPH, "inspect --json sum.json", "check absent",
                           stream};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        expect_exit(1, "/bin/sh", "-c", ("exec " EMULATED "$0 $1 >/dev/full"), GRAPHRUN, calls[i]);
        assert_contains(complaints, "cannot write to standard output: No space left");
    }
}

TEST(the_command_that_needs_no_name_may_be_called_run)
{
    write_sum_graph();
    succeeds("run", "sum.json", "-i", "a.npy", "-o", "y.npy");
    assert_file_holds("y.npy", FLOATS(11, -30, 33), 3);
    refuses(2, "FILE is missing", "run");
    refuses(1, "bench: cannot open", "run", "bench");
    refuses(2, "unexpected argument 'sum.json'", "run", "bench", "sum.json");
    refuses(1, "run: cannot open", "--", "run");
}

TEST(a_file_may_be_named_run_help_or_version)
{
    static const char *const names[] = {"run", "help", "version"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        write_sum_graph();
        require(rename("sum.json", names[i]) == 0);
        succeeds(names[i], "-i", "a.npy");
        assert_contains(printed, "sum: float32 [1, 3]");
        succeeds("run", names[i], "-i", "a.npy");
        assert_contains(printed, "sum: float32 [1, 3]");
    }
}

TEST(a_wrong_call_points_to_the_right_one)
{
    write_sum_graph();
    refuses(2, "'a.npy'; each input's file goes after its own -i", "sum.json", "a.npy");
    refuses(2, "unexpected argument 'b.onnx'\n", "sum.json", "b.onnx");
    refuses(2, "unexpected argument 'a.npy'\n", "tune", "sum.json", "a.npy");
    refuses(2, "needs a file from -i\n", "sum.json");
    refuses(2, "standard input is /dev/stdin", "sum.json", "-i", "-");
    refuses(2, "standard input is /dev/stdin", "sum.json", "-i", "a=-");
    refuses(2, "--runs; it is for 'bench'\n", "sum.json", "--runs=2");
    refuses(2, "--labels; it is for 'run', 'tune'\n", "bench", "sum.json", "--labels=x");
    write_text("notes.txt", "Taken at noon.\n");
    refuses(1, "nor is it a PNG or JPEG image", "sum.json", "-i", "notes.txt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_version_is_the_librarys),
        IN_FOLDER(each_command_has_help_with_its_own_flags_and_examples),
        IN_FOLDER(flags_go_anywhere_and_may_use_an_equals_sign),
        IN_FOLDER(after_two_dashes_a_word_is_a_file),
        IN_FOLDER(a_wrong_call_is_refused_before_any_file_is_read),
        IN_FOLDER(a_number_must_be_whole_and_in_range),
        IN_FOLDER(a_failed_write_to_stdout_is_a_failure),
        IN_FOLDER(the_command_that_needs_no_name_may_be_called_run),
        IN_FOLDER(a_file_may_be_named_run_help_or_version),
        IN_FOLDER(a_wrong_call_points_to_the_right_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
