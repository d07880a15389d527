/* What the random graphs leave out on the `opencl` back end: NaN and the infinities through every
 * kernel, the rarer ops, and the nodes that it must leave to others. */
#include "support/backends.h"
#include "support/graphs.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

/* One node, whose operands are inputs of the graph unless they are said to be constants. */
typedef struct trial {
    gr_graph *graph;
    gr_node *node;
    gr_tensor *inputs[5];
    int input_count;
    int port_count;
    uint64_t seed;
} trial;

static trial start(const char *op)
{
    const tested_backend *backend;
    for (size_t i = 0; (backend = tested_backend_at(i)) && strcmp(backend->name, "opencl") != 0;)
        i++;
    if (!backend)
        skip();
    trial made = {gr_graph_create(), .seed = 1};
    made.node = gr_create_node(gr_root(made.graph), "node", op);
    add_result(gr_root(made.graph), made.node, "y");
    return made;
}

/* One element in `rarity`, unless that is 0, is special. */
static float *add_input(trial *tried, int rarity, const int64_t *shape, int rank)
{
    static const float special[] = {NAN, INFINITY, -INFINITY, 0, -0.0F, 100, -100, 2.5F, -0.5F};
    gr_tensor *input = random_tensor(&tried->seed, shape, rank);
    float *elements = input->data;
    for (size_t i = 0; rarity > 0 && i < gr_tensor_count(input); i++)
        if (random_between(&tried->seed, 1, rarity) == 1)
            elements[i] = special[random_between(&tried->seed, 0, GRI_COUNT(special) - 1)];
    char name[] = {(char)('a' + tried->input_count), '\0'};
    gr_bind_input(tried->node, gr_add_input(gr_root(tried->graph), name, GR_FLOAT32, shape, rank),
                  tried->port_count++);
    tried->inputs[tried->input_count++] = input;
    return elements;
}

static void add_integers(trial *tried, const int64_t *values, int count)
{
    gr_create_edge(add_ints(gr_root(tried->graph), values, count), tried->node, GR_ALL_TO_ALL, 0,
                   tried->port_count++);
}

static void destroy_inputs(const trial *tried)
{
    for (int i = 0; i < tried->input_count; i++)
        gr_tensor_destroy(tried->inputs[i]);
}

static void check(const trial *tried, const char *kernel)
{
    gr_tensor inputs[GRI_COUNT(tried->inputs)];
    for (int i = 0; i < tried->input_count; i++)
        inputs[i] = *tried->inputs[i];
    fixture runs[2];
    for (int i = 0; i < 2; i++) {
        gr_compile_options options = {
            .size = sizeof options, .hint = i ? "opencl" : "reference", .strict = true};
        runs[i] = fixture_start(tried->graph, 0, &options);
        fixture_run(&runs[i], inputs, (size_t)tried->input_count);
    }
    assert_int_equal(count_kernels(&runs[1], kernel), 1);
    gr_tensor expected = fixture_output(&runs[0], 0);
    assert_floats_near(fixture_output(&runs[1], 0).data, expected.data, gr_tensor_count(&expected),
                       1e-4);
    fixture_stop(&runs[0]);
    fixture_stop(&runs[1]);
    gr_graph_destroy(tried->graph);
    destroy_inputs(tried);
}

static void check_left_to_others(const trial *tried)
{
    gr_compile_options strict = {.size = sizeof strict, .hint = "opencl", .strict = true};
    assert_refused(tried->graph, &strict, GR_UNSUPPORTED, "'opencl' runs only float32");
    destroy_inputs(tried);
}

TEST(functions_of_one_value_match_the_reference_on_special_values)
{
    static const char *const ops[] = {
        "Abs",         "Neg",   "Sign",     "Ceil",     "Floor",     "Round",
        "Reciprocal",  "Sin",   "Cos",      "Erf",      "Log",       "Exp",
        "Sqrt",        "Relu",  "Sigmoid",  "Tanh",     "HardSwish", "LeakyRelu",
        "HardSigmoid", "Swish", "Softplus", "Softsign", "Mish",      "Celu",
        "Elu",         "Selu",  "Clip",     "Sum",      "Gelu",      "Gelu"};
    for (size_t i = 0; i < GRI_COUNT(ops); i++) {
        trial tried = start(ops[i]);
        add_input(&tried, 2, GR_INTS(300));
        if (i + 1 == GRI_COUNT(ops))
            gr_set_string(tried.node, "approximate", "tanh");
        check(&tried, "unary");
    }
}

TEST(functions_of_several_values_match_the_reference_on_special_values)
{
    static const char *const ops[] = {"Add",   "Sub", "Mul", "Div", "Pow",
                                      "PRelu", "Max", "Min", "Sum", "Mean"};
    for (size_t i = 0; i < GRI_COUNT(ops); i++) {
        trial tried = start(ops[i]);
        add_input(&tried, 2, GR_INTS(9, 50));
        add_input(&tried, 2, GR_INTS(50));
        if (i >= 6)
            add_input(&tried, 4, GR_INTS(3, 9, 1));
        check(&tried, "binary");
    }
}

TEST(bounds_of_clip_that_are_inputs_may_cross_or_be_nan)
{
    static const float bounds[][2] = {{-0.5F, 0.25F}, {0.5F, -0.5F}, {NAN, 0}, {0, NAN}};
    for (size_t i = 0; i < GRI_COUNT(bounds); i++) {
        trial tried = start("Clip");
        add_input(&tried, 2, GR_INTS(100));
        *add_input(&tried, 0, NULL, 0) = bounds[i][0];
        *add_input(&tried, 0, NULL, 0) = bounds[i][1];
        check(&tried, "binary");
    }
}

TEST(lines_match_the_reference_on_special_values)
{
    static const char *const ops[] = {"Softmax",    "LogSoftmax", "ReduceSum",
                                      "ReduceMean", "ReduceMax",  "ReduceMin"};
    for (size_t i = 0; i < GRI_COUNT(ops); i++) {
        for (int64_t axis = 0; axis < 3; axis++) {
            trial tried = start(ops[i]);
            add_input(&tried, 15, GR_INTS(2, 19, 35));
            if (i < 2)
                gr_set_int(tried.node, "axis", axis);
            else
                add_integers(&tried, &axis, 1);
            check(&tried, i < 2 ? "softmax" : "reduce");
        }
    }
}

TEST(pools_match_the_reference_on_special_values_and_on_windows_of_padding)
{
    static const char *const ops[] = {"MaxPool", "AveragePool", "GlobalMaxPool",
                                      "GlobalAveragePool"};
    for (size_t i = 0; i < GRI_COUNT(ops); i++) {
        trial tried = start(ops[i]);
        add_input(&tried, 8, GR_INTS(2, 9, 4, 5));
        if (i < 2) {
            gr_set_ints(tried.node, "kernel_shape", GR_INTS(2, 2));
            gr_set_ints(tried.node, "pads", GR_INTS(3, 0, 1, 2));
        }
        check(&tried, i < 2 ? "pool" : "reduce");
    }
}

/* Padding is a zero that an infinite weight turns to NaN, but the gaps of a stride are nothing. */
TEST(convolutions_match_the_reference_on_special_values)
{
    static const char *const kernels[] = {"conv.direct", "conv.tiles", "conv.transposed"};
    for (size_t i = 0; i < GRI_COUNT(kernels); i++) {
        trial tried = start(i < 2 ? "Conv" : "ConvTranspose");
        add_input(&tried, 100, GR_INTS(2, 3, 9, 11));
        add_input(&tried, 0, GR_INTS(i == 1 ? 70 : 3, 3, 3, 3))[0] = INFINITY;
        gr_set_ints(tried.node, "pads", GR_INTS(1, 2, 0, 1));
        gr_set_ints(tried.node, "strides", GR_INTS(2, 1));
        check(&tried, kernels[i]);
    }
}

TEST(products_match_the_reference_on_special_values_and_leave_c_unread_if_beta_is_0)
{
    for (int i = 0; i < 4; i++) {
        int64_t rows = i % 2 ? 67 : 2;
        trial tried = start("Gemm");
        add_input(&tried, 100, GR_INTS(rows, 21));
        add_input(&tried, 100, GR_INTS(21, 70));
        add_input(&tried, 3, GR_INTS(rows, 1));
        gr_set_float(tried.node, "beta", i < 2 ? 0 : 2);
        check(&tried, i % 2 ? "product.tiles" : "product.dots");
    }
}

TEST(the_rarer_copies_match_the_reference)
{
    trial tried = start("Expand");
    add_input(&tried, 3, GR_INTS(3, 1, 5));
    add_integers(&tried, GR_INTS(2, 1, 4, 1));
    check(&tried, "strided_copy");
    for (int64_t index = -3; index < 3; index += 2) {
        tried = start("Gather");
        add_input(&tried, 3, GR_INTS(2, 3, 5));
        add_integers(&tried, &index, 1);
        gr_set_int(tried.node, "axis", 1);
        check(&tried, "strided_copy");
    }
    for (int i = 0; i < 2; i++) {
        tried = start(i ? "DepthToSpace" : "SpaceToDepth");
        add_input(&tried, 3, GR_INTS(2, 8, 4, 6));
        gr_set_int(tried.node, "blocksize", 2);
        check(&tried, "strided_copy");
    }
}

TEST(a_channel_shuffle_is_one_copy)
{
    trial tried = start("Reshape");
    gr_node *root = gr_root(tried.graph);
    gr_node *split = add_op(root, "split", "Reshape", NULL, add_ints(root, GR_INTS(2, 3, 4, 2, 5)));
    gr_node *swap = add_op(root, "swap", "Transpose", split);
    gr_set_ints(swap, "perm", GR_INTS(0, 2, 1, 3, 4));
    gr_create_edge(swap, tried.node, GR_ALL_TO_ALL, 0, tried.port_count++);
    add_integers(&tried, GR_INTS(2, 12, 2, 5));
    tried.node = split;
    tried.port_count = 0;
    add_input(&tried, 0, GR_INTS(2, 12, 2, 5));
    check(&tried, "strided_copy");
}

TEST(nodes_beyond_the_kernels_are_left_to_others)
{
    trial tried = start("Gather");
    add_input(&tried, 0, GR_INTS(3, 5));
    add_integers(&tried, GR_INTS(0, 2));
    check_left_to_others(&tried);

    tried = start("MaxPool");
    add_input(&tried, 0, GR_INTS(1, 1, 4));
    gr_set_ints(tried.node, "kernel_shape", GR_INTS(2));
    gr_bind_output(tried.node, 1, gr_add_output(gr_root(tried.graph), "indices"));
    check_left_to_others(&tried);

    tried = start("AveragePool"); /* its coordinates would overflow an int */
    add_input(&tried, 0, GR_INTS(1, 1, 4));
    gr_set_ints(tried.node, "kernel_shape", GR_INTS(INT32_MAX));
    gr_set_ints(tried.node, "pads", GR_INTS(INT32_MAX - 1, 0));
    check_left_to_others(&tried);

    tried = start("Pow");
    add_input(&tried, 0, GR_INTS(4));
    add_integers(&tried, GR_INTS(2));
    check_left_to_others(&tried);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_of_one_value_match_the_reference_on_special_values),
        cmocka_unit_test(functions_of_several_values_match_the_reference_on_special_values),
        cmocka_unit_test(bounds_of_clip_that_are_inputs_may_cross_or_be_nan),
        cmocka_unit_test(lines_match_the_reference_on_special_values),
        cmocka_unit_test(pools_match_the_reference_on_special_values_and_on_windows_of_padding),
        cmocka_unit_test(convolutions_match_the_reference_on_special_values),
        cmocka_unit_test(
            products_match_the_reference_on_special_values_and_leave_c_unread_if_beta_is_0),
        cmocka_unit_test(the_rarer_copies_match_the_reference),
        cmocka_unit_test(a_channel_shuffle_is_one_copy),
        cmocka_unit_test(nodes_beyond_the_kernels_are_left_to_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
