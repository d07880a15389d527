/* graphrun check: its rules of agreement, and folders that are not as they should be. A file's
 * format is told from its content, so these folders can hold a graph.json and .npy files. */
#include "apps/spawn.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Models whose output is their input, through one op or two. */
#define MODEL(last_node)                                                                           \
    "{'graphrun': 1, 'inputs': [{'name': 'x'}], 'outputs': [{'name': 'y', 'from': 'last'}],"       \
    " 'nodes': [" last_node "]}"
#define ONE_OP MODEL("{'name': 'last', 'op': 'Identity', 'inputs': ['x']}")
#define NETWORK                                                                                    \
    MODEL("{'name': 'first', 'op': 'Identity', 'inputs': ['x']},"                                  \
          "{'name': 'last', 'op': 'Identity', 'inputs': ['first']}")

static void write_data_set(const char *folder, gr_type type, const void *actual,
                           const void *expected)
{
    require(mkdir(folder, 0700) == 0);
    char path[100];
    snprintf(path, sizeof path, "%s/input_0.pb", folder);
    save_tensor(path, actual, type, GR_INTS(1, 2));
    snprintf(path, sizeof path, "%s/output_0.pb", folder);
    save_tensor(path, expected, type, GR_INTS(1, 2));
}

static void write_case(const char *folder, const char *model, gr_type type, const void *actual,
                       const void *expected)
{
    require(mkdir(folder, 0700) == 0);
    char path[100];
    snprintf(path, sizeof path, "%s/model.onnx", folder);
    write_graph(path, model);
    snprintf(path, sizeof path, "%s/test_data_set_0", folder);
    write_data_set(path, type, actual, expected);
}

TEST(a_float_may_be_off_by_a_thousandth)
{
    write_case("near", ONE_OP, GR_FLOAT32, FLOATS(1000.9F, 9e-8F), FLOATS(1000, 0));
    write_case("far", ONE_OP, GR_FLOAT32, FLOATS(5, 1001.5F), FLOATS(5, 1000));
    write_case("small", ONE_OP, GR_FLOAT32, FLOATS(1000, 0x1p-20F), FLOATS(1000, 0));
    expect_exit(1, GRAPHRUN, "check", "far", "near", "small");
    assert_string_equal(
        printed,
        "FAIL  far: test_data_set_0: output 'y': element [0, 1] is 1001.5, not 1000; 1 of 2 "
        "differ\n"
        "ok    near\n"
        "FAIL  small: test_data_set_0: output 'y': element [0, 1] is 9.53674316e-07, not 0; "
        "1 of 2 differ\n"
        "1 passed, 2 failed\n");
    assert_string_equal(complaints, "");
}

TEST(nan_and_infinity_match_only_themselves)
{
    write_case("same", ONE_OP, GR_FLOAT32, FLOATS(NAN, INFINITY), FLOATS(NAN, INFINITY));
    succeeds("check", "same");
    write_case("a", NETWORK, GR_FLOAT32, FLOATS(NAN, 1), FLOATS(1, 1));
    write_case("b", NETWORK, GR_FLOAT32, FLOATS(1, 1), FLOATS(NAN, 1));
    write_case("c", NETWORK, GR_FLOAT32, FLOATS(1, 1), FLOATS(INFINITY, 1));
    write_case("d", NETWORK, GR_FLOAT32, FLOATS(-INFINITY, 1), FLOATS(INFINITY, 1));
    write_case("e", NETWORK, GR_FLOAT32, FLOATS(INFINITY, 2), FLOATS(INFINITY, 1));
    expect_exit(1, GRAPHRUN, "check", "a", "b", "c", "d", "e");
    assert_contains(printed, "element [0, 1] is 2, not 1; ");
    assert_contains(printed, "\n0 passed, 5 failed\n");
}

TEST(integers_must_be_exact)
{
    write_case("wide", NETWORK, GR_INT64, (int64_t[]){INT64_MAX, 0}, (int64_t[]){INT64_MAX - 1, 0});
    write_case("narrow", ONE_OP, GR_INT8, (int8_t[]){0, -5}, (int8_t[]){0, -4});
    write_case("truth", NETWORK, GR_BOOL, (bool[]){true, true}, (bool[]){false, true});
    expect_exit(1, GRAPHRUN, "check", "wide", "narrow", "truth");
    assert_contains(printed, "is 9223372036854775807, not 9223372036854775806");
    assert_contains(printed, "is -5, not -4");
    assert_contains(printed, "is 1, not 0");
}

TEST(a_network_is_also_judged_as_a_whole)
{
    write_case("l2", NETWORK, GR_FLOAT32, FLOATS(1000, 0.09F), FLOATS(1000, 0));
    write_case("steps", NETWORK, GR_UINT8, (uint8_t[]){0, 255}, (uint8_t[]){2, 253});
    succeeds("check", "l2", "steps");
    assert_contains(printed, "\n2 passed, 0 failed\n");

    write_case("past_l2", NETWORK, GR_FLOAT32, FLOATS(1000, 0.11F), FLOATS(1000, 0));
    write_case("past_steps", NETWORK, GR_INT8, (int8_t[]){0, -1}, (int8_t[]){1, 2});
    expect_exit(1, GRAPHRUN, "check", "past_l2", "past_steps");
    assert_contains(printed, "the relative L2 error is 0.00011\n");
    assert_contains(printed, "element [0, 1] is -1, not 2; 2 of 2 differ\n");
}

TEST(every_data_set_is_checked_for_type_and_shape)
{
    write_case("m", ONE_OP, GR_FLOAT32, FLOATS(1, 2), FLOATS(1, 2));
    write_data_set("m/test_data_set_12", GR_INT32, (int32_t[]){1, 2}, (int32_t[]){1, 2});
    succeeds("check", "m");
    save_tensor("m/test_data_set_12/output_0.pb", (int32_t[]){1, 2}, GR_INT32, GR_INTS(2));
    expect_exit(1, GRAPHRUN, "check", "m");
    assert_contains(printed, "test_data_set_12: output 'y': it is int32 [1, 2], not int32 [2]");
    save_tensor("m/test_data_set_12/output_0.pb", FLOATS(1, 2), GR_FLOAT32, GR_INTS(1, 2));
    expect_exit(1, GRAPHRUN, "check", "m");
    assert_contains(printed, "it is int32 [1, 2], not float32 [1, 2]");
}

static void write_folder(const char *model)
{
    require(mkdir("m", 0700) == 0 && mkdir("m/test_data_set_0", 0700) == 0);
    write_graph("m/model.onnx", model);
}

#define FILE_OF(name) "m/test_data_set_0/" name ".pb"

/* An ONNX tensor: an int8 scalar, with a name of one letter. */
#define SCALAR(name, value) "\x10\x03\x42\x01" name "\x4a\x01" value

TEST(files_are_matched_by_their_names_or_else_by_position)
{
    write_folder("{'graphrun': 1, 'inputs': [{'name': 'w', 'type': 'int8', 'value': 1},"
                 "   {'name': 'a'}, {'name': 'b'}],"
                 " 'nodes': [{'name': 'n', 'op': 'Sub', 'inputs': ['a', 'b']},"
                 "   {'name': 'o', 'op': 'Add', 'inputs': ['a', 'w']}],"
                 " 'outputs': [{'name': 'y', 'from': 'n'}, {'name': 'z', 'from': 'o'}]}");
    write_text(FILE_OF("input_0"), SCALAR("b", "\2"));
    write_text(FILE_OF("input_1"), SCALAR("a", "\5"));
    write_text(FILE_OF("output_0"), SCALAR("z", "\6"));
    write_text(FILE_OF("output_1"), SCALAR("y", "\3"));
    succeeds("check", "m");

    write_text(FILE_OF("input_2"), SCALAR("w", "\2"));
    write_text(FILE_OF("output_0"), SCALAR("z", "\7"));
    succeeds("check", "m");

    require(unlink(FILE_OF("input_2")) == 0);
    write_text(FILE_OF("input_0"), SCALAR("b", "\6"));
    write_text(FILE_OF("input_1"), SCALAR("q", "\3"));
    succeeds("check", "m");
}

TEST(every_type_is_compared_and_none_is_converted)
{
    write_folder(ONE_OP);
    for (gr_type type = GR_FLOAT32; type <= GR_UINT64; type++) {
        if (gr_type_size(type) == 0)
            continue;
        save_tensor(FILE_OF("input_0"), NULL, type, GR_INTS(2, 0));
        save_tensor(FILE_OF("output_0"), NULL, type, GR_INTS(2, 0));
        succeeds("check", "m");
        save_tensor(FILE_OF("input_0"), "\1\100\100\100\100\100\100\100", type, NULL, 0);
        save_tensor(FILE_OF("output_0"), &(uint64_t){0}, type, NULL, 0);
        expect_exit(1, GRAPHRUN, "check", "m");
        assert_contains(printed, ", not 0; 1 of 1 differ");
    }
    write_identity_of("float32", "[]");
    require(rename("g.json", "m/model.onnx") == 0);
    save_tensor(FILE_OF("input_0"), &(double){0}, GR_FLOAT64, NULL, 0);
    save_tensor(FILE_OF("output_0"), FLOATS(0), GR_FLOAT32, NULL, 0);
    expect_exit(1, GRAPHRUN, "check", "m");
    assert_contains(printed, "float64");
}

TEST(a_shape_may_come_from_an_input_or_be_known_only_in_the_run)
{
    write_folder("{'graphrun': 1, 'inputs': [{'name': 'x'}, {'name': 's'}, {'name': 'zero',"
                 "   'type': 'int64', 'value': 0}],"
                 " 'nodes': [{'name': 'given', 'op': 'Reshape', 'inputs': ['x', 's']},"
                 "   {'name': 'sum', 'op': 'Add', 'inputs': ['s', 'zero']},"
                 "   {'name': 'late', 'op': 'Reshape', 'inputs': ['x', 'sum']}],"
                 " 'outputs': [{'name': 'y', 'from': 'given'}, {'name': 'z', 'from': 'late'}]}");
    save_tensor(FILE_OF("input_0"), FLOATS(1, 2), GR_FLOAT32, GR_INTS(2));
    save_tensor(FILE_OF("input_1"), (int64_t[]){2, 1}, GR_INT64, GR_INTS(2));
    save_tensor(FILE_OF("output_0"), FLOATS(1, 2), GR_FLOAT32, GR_INTS(2, 1));
    save_tensor(FILE_OF("output_1"), FLOATS(1, 2), GR_FLOAT32, GR_INTS(2, 1));
    succeeds("check", "m");
    save_tensor(FILE_OF("output_1"), FLOATS(1, 2), GR_FLOAT32, GR_INTS(1, 2));
    expect_exit(1, GRAPHRUN, "check", "m");
    assert_contains(printed, "output 'z': it is float32 [2, 1], not float32 [1, 2]");
}

TEST(a_folder_with_nothing_to_compare_fails)
{
    const char *folders[] = {"no_model", "no_input", "no_output"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        write_case(folders[i], ONE_OP, GR_FLOAT32, FLOATS(1, 2), FLOATS(1, 2));
    require(unlink("no_model/model.onnx") == 0 && mkdir("empty", 0700) == 0);
    require(unlink("no_input/test_data_set_0/input_0.pb") == 0);
    require(unlink("no_output/test_data_set_0/output_0.pb") == 0);
    expect_exit(1, GRAPHRUN, "check", "absent", "empty", "no_model", "no_input", "no_output");
    assert_contains(printed, "absent: cannot read the folder");
    assert_contains(printed, "empty: it has no folder test_data_set_N");
    assert_contains(printed, "no_model/model.onnx");
    assert_contains(printed, "no_input: test_data_set_0: input 'x'");
    assert_contains(printed, "the model has 1 output, but 0 output_N.pb");
    assert_contains(printed, "\n0 passed, 5 failed\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_float_may_be_off_by_a_thousandth),
        IN_FOLDER(nan_and_infinity_match_only_themselves),
        IN_FOLDER(integers_must_be_exact),
        IN_FOLDER(a_network_is_also_judged_as_a_whole),
        IN_FOLDER(every_data_set_is_checked_for_type_and_shape),
        IN_FOLDER(files_are_matched_by_their_names_or_else_by_position),
        IN_FOLDER(every_type_is_compared_and_none_is_converted),
        IN_FOLDER(a_shape_may_come_from_an_input_or_be_known_only_in_the_run),
        IN_FOLDER(a_folder_with_nothing_to_compare_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
