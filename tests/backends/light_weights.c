/* Weights on both sides of the bound of nodes/light_weights.h, with the inputs that are the worst
 * for sums of 16 bits. */
#include "support/graphs.h"

#include "base/arena.h"

#include <string.h>

enum {
    SIDE = 7,
    MOST_CHANNELS = 48,
    MOST_WEIGHTS = MOST_CHANNELS * MOST_CHANNELS * 9,
};

typedef struct layer {
    int64_t inputs; /* of a group */
    int64_t outputs;
    int64_t groups;
    int64_t side;
} layer;

static void try_weights(layer shape, const int8_t *weights)
{
    static uint8_t bright[MOST_CHANNELS * SIDE * SIDE];
    memset(bright, UINT8_MAX, sizeof bright);
    gr_tensor input =
        gr_tensor_wrap(bright, GR_UINT8, GR_INTS(1, shape.inputs * shape.groups, SIDE, SIDE));
    gr_tensor filters = gr_tensor_wrap(
        weights, GR_INT8, GR_INTS(shape.outputs, shape.inputs, shape.side, shape.side));
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *conv = gr_create_node(root, "conv", "ConvInteger");
    gr_bind_input(conv, gr_add_input(root, "x", GR_UINT8, input.shape, input.rank), 0);
    gr_create_edge(gr_create_constant_node(root, "w", &filters), conv, GR_ALL_TO_ALL, 0, 1);
    gr_set_int(conv, "group", shape.groups);
    add_result(root, conv, "y");
    fixture running = fixture_start(graph, 0, NULL);
    fixture_run(&running, &input, 1);
    gr_tensor output = fixture_output(&running, 0);
    const int32_t *sums = output.data;
    for (int64_t channel = 0; channel < shape.outputs; channel++) {
        int32_t expected = 0;
        for (int64_t k = 0; k < shape.inputs * shape.side * shape.side; k++)
            expected += UINT8_MAX * *weights++;
        for (int64_t pixel = 0; pixel < output.shape[2] * output.shape[3]; pixel++)
            assert_int_equal(*sums++, expected);
    }
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

static const layer layers[] = {{48, 19, 1, 1}, {7, 8, 1, 1},  {1, 16, 1, 3},  {3, 9, 1, 3},
                               {10, 16, 1, 3}, {5, 12, 2, 3}, {1, 16, 16, 3}, {1, 41, 41, 3}};

TEST(equal_weights_are_exact_on_both_sides_of_the_bound)
{
    static const int8_t values[] = {14, 15, 16, 17, 21, 22, 32, 33};
    static int8_t weights[MOST_WEIGHTS];
    for (size_t i = 0; i < GRI_COUNT(layers); i++) {
        for (size_t j = 0; j < 2 * GRI_COUNT(values); j++) {
            memset(weights, j % 2 ? -values[j / 2] : values[j / 2], sizeof weights);
            try_weights(layers[i], weights);
        }
    }
}

/* They are too heavy only if they share a strand, so this checks where the strands lie. */
TEST(two_heavy_weights_are_exact_wherever_they_lie)
{
    static int8_t weights[MOST_WEIGHTS];
    uint64_t seed = 1;
    for (int trial = 0; trial < affordable(800); trial++) {
        layer shape = layers[(size_t)trial % GRI_COUNT(layers)];
        int depth = (int)(shape.inputs * shape.side * shape.side);
        int first = random_between(&seed, 0, (int)shape.outputs - 1) * depth;
        int sign = random_between(&seed, 0, 1) * 2 - 1;
        memset(weights, 0, sizeof weights);
        weights[first + random_between(&seed, 0, depth - 1)] = (int8_t)(sign * 64);
        weights[first + random_between(&seed, 0, depth - 1)] = (int8_t)(sign * 65);
        try_weights(shape, weights);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_weights_are_exact_on_both_sides_of_the_bound),
        cmocka_unit_test(two_heavy_weights_are_exact_wherever_they_lie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
