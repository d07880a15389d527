/* C functions that bring OpenCL source, and the cache of compiled programs. One program has all the
 * kernels, as each costs seconds to build. No C function here computes anything. */
#include "backends/opencl_spy.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char program[] =
    "kernel void tag(global float *result, global const float *absent, global const float *x,\n"
    "                long offset, float gain, long unset,\n"
    "                long8 result_shape, long8 absent_shape, long8 x_shape)\n"
    "{\n"
    "    size_t i = (get_global_id(2) * x_shape.s1 + get_global_id(1)) * x_shape.s2 +\n"
    "               get_global_id(0);\n"
    "    result[i] = absent || absent_shape.s0 || unset || result_shape.s3 != 1\n"
    "                    ? -1 : gain * x[i] + (offset >> 32) + 100 * get_global_id(2);\n"
    "}\n"
    "kernel void reverse(global float *x)\n"
    "{\n"
    "    local float shared[64];\n"
    "    shared[get_local_id(0)] = x[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    x[get_global_id(0)] = shared[get_global_size(0) - 1 - get_global_id(0)];\n"
    "}\n"
    "kernel void takes_int(global float *x, int gain) {}\n"
    "kernel void takes_buffer(global float *x, global float *offset) {}\n"
    "kernel void takes_long(long x) {}\n";

static gr_status refuse(gr_call *call)
{
    return gr_call_fail(call, "it ran on the host");
}

static const gr_function_port tag_ports[] = {
    {"result", GR_OUT, GR_FLOAT32, 3, {2, 1, 3}},
    {"absent", GR_IN | GR_OPTIONAL, GR_FLOAT32, GR_ANY},
    {"x", GR_IN, GR_FLOAT32, 3, {2, 1, 3}},
};

static const gr_function_attribute tag_attributes[] = {
    {"offset", GR_INT_ATTRIBUTE},
    {"label", GR_STRING_ATTRIBUTE},
    {"gain", GR_FLOAT_ATTRIBUTE},
    {"unset", GR_INT_ATTRIBUTE},
};

static const gr_function tag = {sizeof tag,
                                "tag",
                                refuse,
                                .ports = tag_ports,
                                .port_count = 3,
                                .attributes = tag_attributes,
                                .attribute_count = 4,
                                .opencl_source = program};

static const gr_function reverse = {
    sizeof reverse,
    "reverse",
    refuse,
    .ports = &(const gr_function_port){"x", GR_IN_OUT, GR_FLOAT32, GR_ANY},
    .port_count = 1,
    .has_phases = true,
    .opencl_source = program};

static const float six[] = {1, 2, 3, 4, 5, 6};

/* The function's last input is the negative of the graph's. */
static gr_graph *build(const gr_function *function, const int64_t *instances, int rank,
                       gr_node **node)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *negative = add_op(root, "negative", "Neg", add_source(root, "x", GR_INTS(2, 1, 3)));
    *node = gr_create_function_node(root, "f", function);
    gr_create_edge(negative, *node, GR_ALL_TO_ALL, 0, function->ports == tag_ports);
    gr_set_instances(*node, instances, rank);
    add_result(root, *node, "y");
    return graph;
}

/* Destroys the graph. */
static void assert_gives(gr_graph *graph, const float expected[6])
{
    gr_compile_options options = hinted("opencl", true);
    fixture running = fixture_start(graph, 1, &options);
    gr_graph_destroy(graph);
    gr_tensor input = gr_tensor_wrap(six, GR_FLOAT32, GR_INTS(2, 1, 3));
    for (int round = 0; round < 2; round++) {
        fixture_run(&running, &input, 1);
        assert_floats_near(fixture_output(&running, 0).data, expected, 6, 0);
    }
    assert_int_equal(count_kernels(&running, "upload") + count_kernels(&running, "download"), 2);
    fixture_stop(&running);
}

TEST(a_kernel_gets_its_ports_then_its_attributes_then_its_shapes)
{
    skip_without_opencl();
    gr_node *node;
    gr_graph *graph = build(&tag, GR_INTS(3, 1, 2), &node);
    gr_set_int(node, "offset", INT64_C(7) << 32);
    gr_set_float(node, "gain", 0.5F);
    assert_gives(graph, (float[]){6.5F, 6, 5.5F, 105, 104.5F, 104});
}

TEST(a_function_with_phases_is_one_work_group_and_may_work_in_place)
{
    skip_without_opencl();
    gr_node *node;
    assert_gives(build(&reverse, GR_INTS(6), &node), (float[]){-6, -5, -4, -3, -2, -1});
}

TEST(a_function_that_a_kernel_cannot_stand_for_is_not_claimed)
{
    skip_without_opencl();
    gr_compile_options strict = hinted("opencl", true);
    const char *reason = "functions with OpenCL source";
    gr_node *node;
    assert_refused(build(&reverse, GR_INTS(1000, 1000), &node), &strict, GR_UNSUPPORTED, reason);

    gr_function plain = reverse;
    plain.opencl_source = NULL;
    assert_refused(build(&plain, GR_INTS(6), &node), &strict, GR_UNSUPPORTED, reason);

    gr_graph *graph = build(&tag, GR_INTS(3, 1, 2), &node);
    gr_set_string(node, "label", "no kernel can read this");
    assert_refused(graph, &strict, GR_UNSUPPORTED, reason);
}

static void assert_invalid(const gr_function *function, const char *text)
{
    gr_compile_options strict = hinted("opencl", true);
    gr_node *node;
    assert_refused(build(function, GR_INTS(1), &node), &strict, GR_INVALID, text);
}

TEST(a_kernel_that_does_not_fit_its_function_is_explained)
{
    skip_without_opencl();
    gr_function wrong = tag;
    wrong.name = "absent";
    assert_invalid(&wrong, "the OpenCL source has no kernel called 'absent'");
    wrong.name = "reverse";
    assert_invalid(&wrong, "argument 1 of the OpenCL kernel 'reverse' must be a global pointer, "
                           "for port 'absent'");
    wrong = tag;
    wrong.attributes = &tag_attributes[2];
    wrong.attribute_count = 2;
    assert_invalid(&wrong,
                   "argument 3 of the OpenCL kernel 'tag' must be a float, for attribute 'gain'");
    wrong = reverse;
    wrong.name = "tag";
    assert_invalid(&wrong, "must be a long8, for the shape of port 'x'");
    wrong.opencl_source = "kernel void tag(global float *x) { *x = misspelt; }";
    assert_invalid(&wrong, "misspelt");
}

TEST(an_argument_of_the_right_size_and_the_wrong_type_is_refused)
{
    skip_without_opencl();
    gr_function wrong = reverse;
    wrong.name = "takes_long";
    assert_invalid(&wrong, "must be a global pointer, for port 'x'");
    wrong.name = "takes_buffer";
    wrong.attributes = &tag_attributes[0];
    wrong.attribute_count = 1;
    assert_invalid(&wrong, "must be a long, for attribute 'offset'");
    wrong.name = "takes_int";
    wrong.attributes = &tag_attributes[2];
    assert_invalid(&wrong, "must be a float, for attribute 'gain'");
}

/* ---- The cache. */

TEST(a_change_to_an_included_file_is_seen)
{
    skip_without_opencl();
    char header[] = "/tmp/graphrun-header-XXXXXX";
    int file = mkstemp(header);
    require(file >= 0);
    char source[256];
    snprintf(source, sizeof source,
             "# include \"%s\"\n"
             "kernel void reverse(global float *x) { x[get_global_id(0)] = VALUE; }\n",
             header);
    gr_function filling = reverse;
    filling.opencl_source = source;
    for (int value = 1; value <= 2; value++) {
        require(lseek(file, 0, SEEK_SET) == 0 && dprintf(file, "#define VALUE %d\n", value) > 0);
        float each = (float)value;
        gr_node *node;
        assert_gives(build(&filling, GR_INTS(6), &node),
                     (float[]){each, each, each, each, each, each});
    }
    require(close(file) == 0 && unlink(header) == 0);
}

/* Three nodes share the program, and no op brings in the library's own. */
static void assert_compiles(int times)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *last = gr_create_constant_node(
        root, "x", (gr_tensor[]){gr_tensor_wrap(six, GR_FLOAT32, GR_INTS(6))});
    for (int i = 0; i < 3; i++) {
        gr_node *node = gr_create_function_node(root, (const char *[]){"a", "b", "c"}[i], &reverse);
        gr_create_edge(last, node, GR_ALL_TO_ALL, 0, 0);
        gr_set_instances(node, GR_INTS(6));
        last = node;
    }
    add_result(root, last, "y");

    spy.compilations = spy.binaries_loaded = 0;
    gr_compile_options options = hinted("opencl", true);
    fixture running = fixture_start(graph, 0, &options);
    gr_graph_destroy(graph);
    fixture_run(&running, NULL, 0);
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){6, 5, 4, 3, 2, 1}), 6, 0);
    fixture_stop(&running);
    assert_int_equal(spy.compilations, times);
    assert_int_equal(spy.binaries_loaded, 1 - times);
}

/* The one file in the cache under `folder`. The caller frees it. */
static char *cached_file(const char *folder)
{
    char pattern[256];
    snprintf(pattern, sizeof pattern, "%s/.cache/graphrun/opencl/*", folder);
    glob_t found;
    require(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    char *path = strdup(found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void spoil_a_byte(const char *path)
{
    FILE *file = fopen(path, "r+");
    require(file && fseek(file, -100, SEEK_END) == 0);
    int byte = fgetc(file);
    require(fseek(file, -100, SEEK_END) == 0 && fputc(byte ^ 1, file) != EOF && fclose(file) == 0);
}

/* It comes last, as it changes the environment. The driver has found its own cache by then. */
TEST(programs_are_cached_and_a_bad_cache_only_costs_a_compilation)
{
    skip_without_opencl();
    char home[] = "/tmp/graphrun-cache-XXXXXX";
    require(mkdtemp(home));
    setenv("HOME", home, true);
    setenv("XDG_CACHE_HOME", "relative", true);
    assert_compiles(1);
    assert_compiles(0);

    char *path = cached_file(home);
    spoil_a_byte(path);
    assert_compiles(1);
    assert_compiles(0);
    require(truncate(path, 5) == 0);
    assert_compiles(1);
    free(cached_file(home));

    setenv("XDG_CACHE_HOME", path, true); /* no folder can be made under a file */
    assert_compiles(1);
    assert_compiles(1);

    for (; strlen(path) >= strlen(home); *strrchr(path, '/') = '\0')
        require(remove(path) == 0);
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPIED_ON(a_kernel_gets_its_ports_then_its_attributes_then_its_shapes),
        SPIED_ON(a_function_with_phases_is_one_work_group_and_may_work_in_place),
        SPIED_ON(a_function_that_a_kernel_cannot_stand_for_is_not_claimed),
        SPIED_ON(a_kernel_that_does_not_fit_its_function_is_explained),
        SPIED_ON(an_argument_of_the_right_size_and_the_wrong_type_is_refused),
        SPIED_ON(a_change_to_an_included_file_is_seen),
        SPIED_ON(programs_are_cached_and_a_bad_cache_only_costs_a_compilation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
