/* Ops whose data decides their outputs' extents, feeding further ops. */
#include "support/graphs.h"

static gr_node *add_floats(gr_node *root, const float *values, const int64_t *shape, int rank)
{
    gr_tensor tensor = gr_tensor_wrap(values, GR_FLOAT32, shape, rank);
    return gr_create_constant_node(root, NULL, &tensor);
}

/* Ten times each element of `x` that is not zero. */
static gr_node *add_compaction(gr_node *root, gr_node *x)
{
    gr_node *places = add_op(root, "places", "Transpose", add_op(root, "found", "NonZero", x));
    gr_node *kept = add_op(root, "kept", "GatherND", x, places);
    return add_op(root, "scaled", "Mul", kept, add_floats(root, (float[]){10}, NULL, 0));
}

/* The scores of the boxes that survive. The middle box overlaps both of the others. */
static gr_node *add_detection(gr_node *root, gr_node *scores)
{
    static const float boxes[] = {0, 0, 1, 2, 0, 1, 1, 3, 0, 2, 1, 4};
    gr_node *selected =
        add_op(root, "selected", "NonMaxSuppression", add_floats(root, boxes, GR_INTS(1, 3, 4)),
               scores, add_ints(root, GR_INTS(100)), NULL, add_floats(root, (float[]){0}, NULL, 0));
    return add_op(root, "best", "GatherND", scores, selected);
}

typedef struct frame {
    float input[3];
    size_t count;
    float output[3];
} frame;

static void assert_output(const fixture *running, const frame *expected)
{
    gr_tensor output = fixture_output(running, 0);
    assert_int_equal(output.rank, 1);
    assert_int_equal(output.shape[0], expected->count);
    assert_floats_near(output.data, expected->output, expected->count, 0);
}

typedef gr_node *network(gr_node *root, gr_node *input);

static void assert_runs(network *add_network, const frame *frames, size_t count)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    add_result(root, add_network(root, add_source(root, "x", GR_INTS(1, 1, 3))), "y");
    fixture running = fixture_start(graph, 2, NULL);
    gr_graph_destroy(graph);
    for (size_t i = 0; i < count; i++) {
        gr_tensor input = gr_tensor_wrap(frames[i].input, GR_FLOAT32, GR_INTS(1, 1, 3));
        fixture_run(&running, &input, 1);
        assert_output(&running, &frames[i]);
    }
    fixture_stop(&running);
}

static void assert_folds(network *add_network, const frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        gr_graph *graph = gr_graph_create();
        gr_node *root = gr_root(graph);
        add_result(root, add_network(root, add_floats(root, frames[i].input, GR_INTS(1, 1, 3))),
                   "y");
        fixture running = fixture_start(graph, 0, NULL);
        gr_graph_destroy(graph);
        assert_int_equal(running.report->step_count, 0);
        fixture_run(&running, NULL, 0);
        assert_output(&running, &frames[i]);
        fixture_stop(&running);
    }
}

enum {
    FRAMES = 3
};

static const frame compactions[FRAMES] = {
    {{0, 2, 0}, 1, {20}},
    {{0, 0, 0}, 0},
    {{1, 2, 3}, 3, {10, 20, 30}},
};

static const frame detections[FRAMES] = {
    {{1, 5, 2}, 1, {5}},
    {{-1, 0, -1}, 0},
    {{3, 2, 4}, 2, {4, 3}},
};

TEST(nonzero_gives_each_frame_its_own_extent)
{
    assert_runs(add_compaction, compactions, FRAMES);
}

TEST(suppression_gives_each_frame_its_own_extent)
{
    assert_runs(add_detection, detections, FRAMES);
}

TEST(constants_fold_through_both)
{
    assert_folds(add_compaction, compactions, FRAMES);
    assert_folds(add_detection, detections, FRAMES);
}

TEST(nonzero_counts_a_scalar_though_it_has_no_coordinates)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    add_result(root, add_op(root, "found", "NonZero", add_source(root, "x", NULL, 0)), "y");
    fixture running = fixture_start(graph, 0, NULL);
    gr_graph_destroy(graph);
    for (int count = 0; count <= 1; count++) {
        gr_tensor input = gr_tensor_wrap(&(float){(float)count}, GR_FLOAT32, NULL, 0);
        fixture_run(&running, &input, 1);
        gr_tensor output = fixture_output(&running, 0);
        assert_int_equal(output.shape[0], 0);
        assert_int_equal(output.shape[1], count);
    }
    fixture_stop(&running);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nonzero_gives_each_frame_its_own_extent),
        cmocka_unit_test(suppression_gives_each_frame_its_own_extent),
        cmocka_unit_test(constants_fold_through_both),
        cmocka_unit_test(nonzero_counts_a_scalar_though_it_has_no_coordinates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
