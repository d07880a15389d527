/* HPVM's reference graph, with its filter as an input, against a computation in float64. */
#include "support/graphs.h"

#include <math.h>

typedef struct sizes {
    int64_t batch;
    int64_t channels;
    int64_t height;
    int64_t width;
} sizes;

static gr_graph *build(sizes image)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_set_hint(root, "promise");
    gr_node *conv = gr_create_node(root, "conv", "Conv");
    gr_bind_input(conv,
                  gr_add_input(root, "image", GR_FLOAT32,
                               GR_INTS(image.batch, image.channels, image.height, image.width)),
                  0);
    gr_bind_input(conv, gr_add_input(root, "filter", GR_FLOAT32, GR_INTS(image.channels, 1, 3, 3)),
                  1);
    gr_set_ints(conv, "pads", GR_INTS(1, 1, 1, 1));
    gr_set_int(conv, "group", image.channels);
    gr_node *pool = add_op(root, "pool", "MaxPool", conv);
    gr_set_ints(pool, "kernel_shape", GR_INTS(2, 2));
    gr_set_ints(pool, "strides", GR_INTS(2, 2));
    gr_node *softmax = add_op(root, "softmax", "Softmax", pool);
    gr_set_int(softmax, "axis", 1);
    add_result(root, softmax, "scores");
    return graph;
}

static double convolved(sizes image, const float *plane, const float *taps, int64_t y, int64_t x)
{
    double sum = 0;
    for (int64_t row = y - 1; row <= y + 1; row++)
        for (int64_t column = x - 1; column <= x + 1; column++, taps++)
            if (row >= 0 && row < image.height && column >= 0 && column < image.width)
                sum += (double)plane[row * image.width + column] * *taps;
    return sum;
}

static double pooled(sizes image, const gr_tensor *inputs, int64_t plane, int64_t pixel)
{
    const float *elements = (const float *)inputs[0].data + plane * image.height * image.width;
    const float *taps = (const float *)inputs[1].data + plane % image.channels * 9;
    int64_t y = pixel / (image.width / 2) * 2;
    int64_t x = pixel % (image.width / 2) * 2;
    double best = -INFINITY;
    for (int corner = 0; corner < 4; corner++)
        best = fmax(best, convolved(image, elements, taps, y + corner / 2, x + corner % 2));
    return best;
}

static void assert_scores(sizes image, const gr_tensor *inputs, const float *scores)
{
    int64_t pixels = image.height / 2 * (image.width / 2);
    for (int64_t first = 0; first < image.batch * image.channels; first += image.channels) {
        for (int64_t pixel = 0; pixel < pixels; pixel++) {
            double total = 0;
            for (int64_t plane = first; plane < first + image.channels; plane++)
                total += exp(pooled(image, inputs, plane, pixel));
            for (int64_t plane = first; plane < first + image.channels; plane++) {
                double expected = exp(pooled(image, inputs, plane, pixel)) / total;
                assert_true(fabs(scores[plane * pixels + pixel] - expected) <= 1e-5 * expected);
            }
        }
    }
}

TEST(it_takes_the_tuned_path_and_matches_float64_as_the_filter_changes)
{
    static const sizes images[] = {{1, 32, 16, 16}, {1, 32, 17, 13}, {3, 7, 5, 9}, {2, 67, 3, 2},
                                   {1, 19, 61, 47}, {1, 1, 9, 7},    {5, 3, 2, 31}};
    uint64_t seed = 11;
    for (size_t i = 0; i < sizeof images / sizeof *images; i++) {
        sizes image = images[i];
        gr_graph *graph = build(image);
        fixture running = fixture_start(
            graph, 2, &(gr_compile_options){.size = sizeof(gr_compile_options), .strict = true});
        gr_graph_destroy(graph);
        assert_int_equal(count_kernels(&running, "reference"), 0);
        for (int launch = 0; launch < 2; launch++) {
            gr_tensor *pixels = random_tensor(
                &seed, GR_INTS(image.batch, image.channels, image.height, image.width));
            gr_tensor *filter = random_tensor(&seed, GR_INTS(image.channels, 1, 3, 3));
            gr_tensor inputs[] = {*pixels, *filter};
            fixture_run(&running, inputs, 2);
            assert_scores(image, inputs, fixture_output(&running, 0).data);
            gr_tensor_destroy(pixels);
            gr_tensor_destroy(filter);
        }
        fixture_stop(&running);
    }
}

TEST(a_softmax_over_a_long_axis_keeps_its_digits)
{
    enum {
        LENGTH = 600000
    };
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *softmax = add_op(root, NULL, "Softmax", add_source(root, "x", GR_INTS(LENGTH, 2)));
    gr_set_int(softmax, "axis", 0);
    add_result(root, softmax, "y");
    gr_tensor *input = random_tensor(&(uint64_t){1}, GR_INTS(LENGTH, 2));
    for (size_t i = 1; i < LENGTH; i++)
        ((float *)input->data)[2 * i] = -1;
    ((float *)input->data)[0] = 0;
    fixture running = fixture_start(graph, 0, NULL);
    fixture_run(&running, input, 1);
    double expected = 1 / (1 + (LENGTH - 1) * exp(-1));
    assert_true(fabs(*(float *)fixture_output(&running, 0).data - expected) < 1e-6 * expected);
    fixture_stop(&running);
    gr_tensor_destroy(input);
    gr_graph_destroy(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_takes_the_tuned_path_and_matches_float64_as_the_filter_changes),
        cmocka_unit_test(a_softmax_over_a_long_axis_keeps_its_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
