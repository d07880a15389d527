/* fp16 on each of HPVM's ops, knobs among the other passes, and knobs that cannot apply. */
#include "knob_rig.h"

#include "base/error.h"
#include "base/half.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static gr_node *add_floats(gr_node *root, const float *values, const int64_t *shape, int rank)
{
    gr_tensor tensor = gr_tensor_wrap(values, GR_FLOAT32, shape, rank);
    return gr_create_constant_node(root, NULL, &tensor);
}

TEST(rounding_is_right_at_and_around_every_half_and_every_tie)
{
    enum {
        HALVES = 0x7c00,
        COUNT = 8 * HALVES + 5
    };
    float *values = malloc(2 * sizeof(float) * COUNT);
    require(values);
    float *next = values;
    for (int half = 0; half < HALVES; half++) {
        float own = gri_half_to_float((uint16_t)half);
        float tie = half + 1 < HALVES ? (own + gri_half_to_float((uint16_t)(half + 1))) / 2 : 65520;
        const float near[] = {own, tie, nextafterf(tie, 0), nextafterf(tie, INFINITY)};
        for (int i = 0; i < 8; i++)
            *next++ = i < 4 ? near[i] : -near[i - 4];
    }
    memcpy(next, (float[]){NAN, INFINITY, -INFINITY, 3e38F, 1e-40F}, 5 * sizeof(float));
    for (int i = 0; i < COUNT; i++)
        values[COUNT + i] = nearest_half(values[i]);
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *zero = add_floats(root, (float[]){0}, GR_INTS(1));
    add_result(root, add_op(root, "add", "Add", add_source(root, "x", GR_INTS(COUNT)), zero), "y");
    gr_tensor input = gr_tensor_wrap(values, GR_FLOAT32, GR_INTS(COUNT));
    check_knobs(graph, SETTINGS({0, "fp16"}), &input, 1,
                (expectation){values + COUNT, 0, "round.fp16", .tries_all = true});
    free(values);
}

/* None of them is a half. */
static const float x[] = {1.2345F, -0.7003F};
static const float w[] = {0.3001F, 1.7003F};
static const float b = 2.1007F;

/* An op on `x`, whose constants follow it. It has one result, or one for each of `x`. */
typedef struct small_op {
    const char *op;
    gr_tensor input;
    gr_tensor constants[4];
} small_op;

#define FLOATS(values, ...) gr_tensor_wrap((values), GR_FLOAT32, GR_INTS(__VA_ARGS__))

static void check_small(small_op given, const setting *settings, double first, double second)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *sources[5] = {add_source(root, "x", given.input.shape, given.input.rank)};
    size_t count = 1;
    for (; count < 5 && given.constants[count - 1].data; count++)
        sources[count] = gr_create_constant_node(root, NULL, &given.constants[count - 1]);
    gr_node *node = add_op_from(root, "op", given.op, sources, count);
    if (strcmp(given.op, "Gemm") == 0)
        gr_set_float(node, "beta", 3);
    if (strcmp(given.op, "MaxPool") == 0 || strcmp(given.op, "AveragePool") == 0)
        gr_set_ints(node, "kernel_shape", GR_INTS(1, 2));
    add_result(root, node, "y");
    check_knobs(graph, settings, &given.input, 1,
                (expectation){(float[]){(float)first, (float)second}, 1e-6, "round.fp16",
                              .tries_all = true});
}

TEST(fp16_rounds_the_inputs_and_weights_of_every_op)
{
    const setting *half = SETTINGS({0, "fp16"});
    double x0 = nearest_half(x[0]);
    double x1 = nearest_half(x[1]);
    double w0 = nearest_half(w[0]);
    double w1 = nearest_half(w[1]);
    double dot = x0 * w0 + x1 * w1;
    gr_tensor row = FLOATS(x, 1, 2);
    gr_tensor image = FLOATS(x, 1, 1, 1, 2);
    check_small((small_op){"Conv", image, {FLOATS(w, 1, 1, 1, 2), FLOATS(&b, 1)}}, half, dot + b,
                0);
    check_small((small_op){"Gemm", row, {FLOATS(w, 2, 1), FLOATS(&b, 1)}}, half, dot + 3 * b, 0);
    check_small((small_op){"MatMul", row, {FLOATS(w, 2, 1)}}, half, dot, 0);
    check_small((small_op){"Add", row, {FLOATS(w, 2)}}, half, x0 + w0, x1 + w1);
    check_small((small_op){"Relu", row}, half, x0, 0);
    check_small((small_op){"Tanh", row}, half, tanh(x0), tanh(x1));
    check_small((small_op){"Clip", row, {FLOATS(w, 1), FLOATS(&b, 1)}}, half, x0, w[0]);
    check_small((small_op){"MaxPool", image}, half, x0, 0);
    check_small((small_op){"AveragePool", image}, half, (x0 + x1) / 2, 0);
    check_small((small_op){"Softmax", row}, half, 1 / (1 + exp(x1 - x0)), 1 / (1 + exp(x0 - x1)));
    double factor = w0 / sqrt(w1 + 1e-5);
    check_small((small_op){"BatchNormalization",
                           image,
                           {FLOATS(w, 1), FLOATS(&b, 1), FLOATS(w, 1), FLOATS(w + 1, 1)}},
                half, (x0 - w0) * factor + nearest_half(b), (x1 - w0) * factor + nearest_half(b));
}

TEST(a_bias_in_fp16_is_added_to_the_rounded_product)
{
    const setting *half = SETTINGS({1, "fp16"});
    check_small((small_op){"Conv", FLOATS(x, 1, 1, 1, 1), {FLOATS(w, 2, 1, 1, 1), FLOATS(x, 2)}},
                half, nearest_half(x[0] * w[0]) + nearest_half(x[0]),
                nearest_half(x[0] * w[1]) + nearest_half(x[1]));
    check_small((small_op){"Gemm", FLOATS(x, 1, 2), {FLOATS(w, 2, 1), FLOATS(&b, 1)}}, half,
                nearest_half(x[0] * w[0] + x[1] * w[1]) + nearest_half(3 * b), 0);
    /* The second column copies the first. */
    double first = nearest_half(x[0] * w[0]) + nearest_half(b);
    check_small((small_op){"Conv", FLOATS(x, 1, 1, 2), {FLOATS(w, 1, 1, 1), FLOATS(&b, 1)}},
                SETTINGS({0, "perf", 122}, {1, "fp16"}), first, first);
}

TEST(fusion_does_not_swallow_an_activation_in_fp16)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_tensor input = FLOATS(x, 1, 1, 1, 2);
    gr_node *conv = add_op(root, "conv", "Conv", add_source(root, "x", input.shape, 4),
                           add_floats(root, w, GR_INTS(1, 1, 1, 1)));
    add_result(root, add_op(root, "relu", "Relu", conv), "y");
    check_knobs(graph, SETTINGS({1, "fp16"}), &input, 1,
                (expectation){(float[]){nearest_half(x[0] * w[0]), 0}, .tries_all = true});
}

static gr_node *add_round_trip(gr_node *root, gr_node *source, gr_node *scale)
{
    gr_node *bytes = add_op(root, NULL, "QuantizeLinear", source, scale);
    return add_op(root, NULL, "DequantizeLinear", bytes, scale);
}

TEST(a_knob_outlasts_folding_and_the_search_for_integer_ops)
{
    static const float pixels[] = {1, 9, 3, 9};
    gr_tensor input = FLOATS(pixels, 1, 1, 1, 4);
    for (int is_constant = 0; is_constant < 2; is_constant++) {
        gr_graph *graph = gr_graph_create();
        gr_node *root = gr_root(graph);
        gr_node *given = add_source(root, "x", input.shape, 4);
        gr_node *image = is_constant ? gr_create_constant_node(root, NULL, &input) : given;
        gr_node *scale = add_floats(root, (float[]){1}, GR_INTS(1));
        gr_node *weights = add_floats(root, (float[]){2}, GR_INTS(1, 1, 1, 1));
        gr_node *conv = add_op(root, "conv", "Conv", add_round_trip(root, image, scale),
                               add_round_trip(root, weights, scale));
        add_result(root, add_round_trip(root, conv, scale), "y");
        check_knobs(graph, SETTINGS({0, "perf", 122}), &input, 1,
                    (expectation){(float[]){2, 4, 6, 6}, .tries_all = true});
    }
}

TEST(the_report_counts_only_the_work_that_is_done)
{
    static const struct {
        setting knob[2];
        double share;
    } cases[] = {{{{0, "perf", 123}}, 4.0 / 9},
                 {{{0, "perf", 132}}, 7.0 / 9},
                 {{{0, "samp", 233}}, 2.0 / 3}};
    uint64_t seed = 1;
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *conv = add_op(root, "conv", "Conv", add_source(root, "x", GR_INTS(1, 2, 11, 11)),
                           add_random(root, &seed, -1, 1, GR_INTS(5, 2, 3, 3)));
    add_result(root, add_op(root, "relu", "Relu", conv), "y");
    for (size_t i = 0; i < GRI_COUNT(cases); i++) {
        gr_configurations *configurations = configure(graph, cases[i].knob);
        gr_compile_options options = {sizeof options, .configurations = configurations};
        fixture running = fixture_start(graph, 0, &options);
        double flops = 0;
        for (size_t step = 0; step < running.report->step_count; step++)
            flops += running.report->steps[step].flops;
        assert_int_equal(lround(flops), lround(2 * 5 * 81 * 18 * cases[i].share));
        assert_int_equal(count_kernels(&running, "unary"), 0);
        fixture_stop(&running);
        gr_configurations_destroy(configurations);
    }
    gr_graph_destroy(graph);
}

/* The graph's first op is `last`. */
static void check_obstacle(gr_graph *graph, gr_node *last, setting knob, const char *text)
{
    add_result(gr_root(graph), last, "y");
    gr_configurations *configurations = configure(graph, SETTINGS(knob));
    gr_compile_options options = {sizeof options, .configurations = configurations};
    fixture running = fixture_start(graph, 0, &options);
    const char *warning = gr_plan_warning(running.plan, 0);
    require(warning && strstr(warning, "node 'op'") && strstr(warning, text));
    fixture_stop(&running);
    options.strict = true;
    assert_refused(graph, &options, GR_UNSUPPORTED, text);
    gr_configurations_destroy(configurations);
}

static void check_convolution_obstacle(gr_tensor shape, setting knob, const char *text)
{
    gr_graph *graph = gr_graph_create();
    gr_node *image = add_source(gr_root(graph), "x", shape.shape, shape.rank);
    check_obstacle(graph, add_op(gr_root(graph), "op", "Conv", image, image), knob, text);
}

TEST(a_knob_that_cannot_apply_is_a_warning_or_if_strict_an_error)
{
    check_convolution_obstacle(FLOATS(NULL, 1, 2, 3, 3, 3), (setting){0, "samp", 231},
                               "more than two spatial axes");
    check_convolution_obstacle(FLOATS(NULL, 1, 2, 3, 3), (setting){0, "perf", 123}, "only one row");
    check_convolution_obstacle(FLOATS(NULL, 1, 2, 3), (setting){0, "perf", 121}, "only one column");

    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *whole = add_op(root, "cast", "Cast", add_source(root, "x", GR_INTS(4)));
    gr_set_int(whole, "to", GR_INT32);
    check_obstacle(graph, add_op(root, "op", "Add", whole, whole), (setting){0, "fp16"},
                   "does not compute in float32");

    graph = gr_graph_create();
    root = gr_root(graph);
    gr_node *places = add_op(root, "places", "NonZero", add_source(root, "x", GR_INTS(4)));
    gr_node *reals = add_op(root, "cast", "Cast", places);
    gr_set_int(reals, "to", GR_FLOAT32);
    check_obstacle(graph, add_op(root, "op", "Relu", reals), (setting){0, "fp16"},
                   "its shapes depend on data");

    graph = gr_graph_create();
    root = gr_root(graph);
    gr_node *pool = add_op(root, "op", "MaxPool", add_source(root, "x", GR_INTS(1, 1, 4)));
    gr_set_ints(pool, "kernel_shape", GR_INTS(2));
    gr_bind_output(pool, 1, gr_add_output(root, "indices"));
    check_obstacle(graph, pool, (setting){0, "red_samp", 41}, "it gives indices too");
}

static void add_doubling(gr_node *parent, gr_node *source)
{
    gr_node *two = add_floats(parent, (float[]){2}, GR_INTS(1, 1, 1, 1));
    add_result(parent, add_op(parent, "conv", "Conv", source, two), "doubled");
}

TEST(knobs_reach_the_ops_of_a_map)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *map = gr_make_map(gr_create_internal_node(root, "each"));
    add_doubling(map, add_source(map, "item", GR_INTS(1, 1, 1, 3)));
    gr_create_edge(add_source(root, "x", GR_INTS(2, 1, 1, 3)), map, GR_ALL_TO_ALL, 0, 0);
    add_result(root, map, "y");
    gr_tensor input = FLOATS(((float[]){1, 0, 3, 5, 0, 9}), 2, 1, 1, 3);
    check_knobs(graph, SETTINGS({0, "perf", 122}), &input, 1,
                (expectation){(float[]){2, 4, 6, 10, 14, 18}, .tries_all = true});
}

TEST(each_branch_of_an_if_has_its_own_knobs)
{
    const float expected[2][3] = {{2, 4, 6}, {10, 10, 10}};
    for (int taken = 0; taken < 2; taken++) {
        gr_graph *graph = gr_graph_create();
        gr_node *root = gr_root(graph);
        gr_node *choice = gr_create_if_node(root, "if");
        for (int condition = 0; condition < 2; condition++) {
            gr_node *branch = gr_branch(choice, condition);
            add_doubling(branch, add_source(branch, "row", GR_INTS(1, 1, 1, 3)));
        }
        gr_bind_input(choice, gr_add_input(root, "condition", GR_BOOL, GR_INTS(1)), 0);
        gr_create_edge(add_source(root, "x", GR_INTS(1, 1, 1, 3)), choice, GR_ALL_TO_ALL, 0, 1);
        add_result(root, choice, "y");
        gr_tensor inputs[] = {gr_tensor_wrap(&(bool){taken}, GR_BOOL, GR_INTS(1)),
                              FLOATS(((float[]){1, 5, 3}), 1, 1, 1, 3)};
        check_knobs(graph, SETTINGS({0, "perf", 122}, {1, "perf", 121}), inputs, 2,
                    (expectation){expected[taken]});
    }
}

TEST(knobs_hold_where_auto_chooses_the_back_end)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_set_hint(root, "auto,promise");
    add_doubling(root, add_op(root, "relu", "Relu", add_source(root, "x", GR_INTS(1, 1, 1, 3))));
    gr_configurations *configurations = configure(graph, SETTINGS({0, "fp16"}, {1, "perf", 122}));
    gr_compile_options options = {sizeof options, .configurations = configurations};
    fixture running = fixture_start(graph, 1, &options);
    fixture_run(&running, (gr_tensor[]){FLOATS(((float[]){x[0], 5, -1}), 1, 1, 1, 3)}, 1);
    float first = nearest_half(x[0]);
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){2 * first, first, 0}), 3, 1e-6);
    fixture_stop(&running);
    gr_configurations_destroy(configurations);
    gr_graph_destroy(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_is_right_at_and_around_every_half_and_every_tie),
        cmocka_unit_test(fp16_rounds_the_inputs_and_weights_of_every_op),
        cmocka_unit_test(a_bias_in_fp16_is_added_to_the_rounded_product),
        cmocka_unit_test(fusion_does_not_swallow_an_activation_in_fp16),
        cmocka_unit_test(a_knob_outlasts_folding_and_the_search_for_integer_ops),
        cmocka_unit_test(the_report_counts_only_the_work_that_is_done),
        cmocka_unit_test(a_knob_that_cannot_apply_is_a_warning_or_if_strict_an_error),
        cmocka_unit_test(knobs_reach_the_ops_of_a_map),
        cmocka_unit_test(each_branch_of_an_if_has_its_own_knobs),
        cmocka_unit_test(knobs_hold_where_auto_chooses_the_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
