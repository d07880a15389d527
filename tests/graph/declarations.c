/* What a function or a model declares, so that a graph need not repeat it. */
#include "support/functions.h"

#include <stdio.h>
#include <stdlib.h>

static gr_graph *graph;
static gr_node *root;

static void start(void)
{
    graph = gr_graph_create();
    root = gr_root(graph);
}

static gr_status note_extents(gr_call *call)
{
    for (int axis = 0; axis < 3; axis++)
        ((int64_t *)gr_call_user(call))[axis] = gr_call_extent(call, 0, axis);
    return GR_OK;
}

/* Its inputs are an image of [4, 5] and the count 6. */
static gr_node *add_noting(int64_t *seen, const gr_extent *instances, int rank)
{
    gr_node *node = gr_create_function_node(
        root, NULL,
        FUNCTION(note_extents, seen,
                 PORTS({"image", GR_OUT, GR_INT8}, {"image", GR_IN, GR_FLOAT32, GR_ANY},
                       {"count", GR_IN, GR_INT64, GR_ANY}),
                 .instances = instances, .instance_rank = rank));
    gr_create_edge(add_random(root, &(uint64_t){1}, 0, 1, GR_INTS(4, 5)), node, GR_ALL_TO_ALL, 0,
                   0);
    gr_create_edge(add_ints(root, GR_INTS(6)), node, GR_ALL_TO_ALL, 0, 1);
    return node;
}

TEST(a_node_has_its_functions_instances_unless_it_sets_its_own)
{
    int64_t seen[4][3] = {0};
    gr_extent declared[] = {
        {.input = "image", .input_axis = 1}, {3}, {.input = "count", .input_axis = GR_VALUE}};
    start();
    add_noting(seen[0], declared, 3);
    gr_set_instances(add_noting(seen[1], declared, 3), GR_INTS(2));
    gr_set_extent_from(add_noting(seen[2], declared, 3), 0, 0, 0);
    declared[1].count = 7;
    add_noting(seen[3], declared, 3);
    fixture running = fixture_start(graph, 0, NULL);
    gr_graph_destroy(graph);
    fixture_run(&running, NULL, 0);
    fixture_stop(&running);
    const int64_t expected[4][3] = {{5, 3, 6}, {2, 1, 1}, {4, 3, 6}, {5, 7, 6}};
    assert_memory_equal(seen, expected, sizeof seen);
}

static void refuses_instances(const gr_extent *instances, int rank, const char *text)
{
    start();
    add_noting(NULL, instances, rank);
    assert_refused(graph, NULL, GR_INVALID, text);
}

TEST(wrong_instances_are_refused)
{
    refuses_instances(NULL, 1, "a list of 0 to 3 extents");
    refuses_instances((gr_extent[4]){0}, 4, "a list of 0 to 3 extents, not 4");
    refuses_instances(&(gr_extent){-1}, 1, "axis 0 of its instances needs a count of 0 or more");
    refuses_instances(&(gr_extent){2, "image"}, 1, "or else an input");
    refuses_instances(&(gr_extent){0, "picture"}, 1, "no input 'picture'");
    refuses_instances(&(gr_extent){0, "image", 8}, 1, "input 'image' can have no axis 8");
}

static void refuses_function(const gr_function *function, const char *text)
{
    start();
    gr_create_function_node(root, NULL, function);
    assert_refused(graph, NULL, GR_INVALID, text);
}

TEST(a_name_cannot_stand_for_two_inputs_outputs_or_attributes)
{
    refuses_function(FUNCTION(note_extents, PORTS({"a", GR_IN}, {"a", GR_IN_OUT})),
                     "function 'note_extents': it has two inputs named 'a'");
    refuses_function(FUNCTION(note_extents, PORTS({"a", GR_IN_OUT}, {"a", GR_OUT})),
                     "two outputs named 'a'");
    const gr_function_attribute twins[] = {{"k", GR_INT_ATTRIBUTE}, {"k", GR_FLOAT_ATTRIBUTE}};
    refuses_function(FUNCTION(note_extents, .attributes = twins, .attribute_count = 2),
                     "two attributes named 'k'");
}

/* It adds `offset` [2] to `row` [1, 2], and gives `sum`. */
static gr_node *add_model(void)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/tests/released/add.onnx", getenv("GRAPHRUN_SOURCE_DIR"));
    return gr_create_model_node(root, "add", path);
}

TEST(a_model_becomes_a_map_and_its_ports_are_found_by_name)
{
    start();
    gr_node *each = gr_make_map(add_model());
    assert_int_equal(gr_node_find_input(each, "sum"), -1);
    assert_int_equal(gr_node_find_output(each, "row"), -1);
    assert_int_equal(gr_node_find_input(NULL, "row"), -1);
    assert_int_equal(gr_node_find_output(each, NULL), -1);
    int offset = gr_node_find_input(each, "offset");
    gr_set_whole(each, offset);
    gr_bind_input(each, gr_add_input(root, "rows", GR_FLOAT32, GR_INTS(2, 2)),
                  gr_node_find_input(each, "row"));
    gr_bind_input(each, gr_add_input(root, "offset", GR_FLOAT32, GR_INTS(2)), offset);
    gr_bind_output(each, gr_node_find_output(each, "sum"), gr_add_output(root, "sums"));

    fixture running = fixture_start(graph, 0, NULL);
    gr_graph_destroy(graph);
    const float rows[] = {1, 2, 3, 4};
    const float by[] = {10, 20};
    gr_tensor inputs[] = {gr_tensor_wrap(rows, GR_FLOAT32, GR_INTS(2, 2)),
                          gr_tensor_wrap(by, GR_FLOAT32, GR_INTS(2))};
    fixture_run(&running, inputs, 2);
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){11, 22, 13, 24}), 4, 0);
    assert_false(
        gr_plan_configuration(running.plan, 0, &(gr_configuration){sizeof(gr_configuration)}));
    fixture_stop(&running);
}

static void refuses_map(gr_node *node)
{
    assert_null(gr_make_map(node));
    assert_refused(graph, NULL, GR_INVALID, "can be a map");
}

TEST(only_a_plain_internal_node_can_be_a_map)
{
    start();
    refuses_map(root);
    start();
    refuses_map(gr_create_node(root, NULL, "Relu"));
    start();
    refuses_map(gr_branch(gr_create_if_node(root, NULL), true));
    start();
    gr_node *replicated = gr_create_internal_node(root, NULL);
    gr_set_instances(replicated, GR_INTS(2));
    refuses_map(replicated);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_has_its_functions_instances_unless_it_sets_its_own),
        cmocka_unit_test(wrong_instances_are_refused),
        cmocka_unit_test(a_name_cannot_stand_for_two_inputs_outputs_or_attributes),
        cmocka_unit_test(a_model_becomes_a_map_and_its_ports_are_found_by_name),
        cmocka_unit_test(only_a_plain_internal_node_can_be_a_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
