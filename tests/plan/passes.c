/* What each pass does to a plan, checked in its report and against the reference back end. */
#include "support/graphs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gr_graph *graph;
static gr_node *root;
static uint64_t seed;

/* A new graph whose input is [1, 6, 7, 5]. */
static gr_node *start(void)
{
    graph = gr_graph_create();
    root = gr_root(graph);
    return add_source(root, "x", GR_INTS(1, 6, 7, 5));
}

static gr_node *add_conv(const char *name, gr_node *input)
{
    gr_node *filter = add_random(root, &seed, -0.3F, 0.3F, GR_INTS(6, 6, 3, 3));
    gr_node *conv =
        add_op(root, name, "Conv", input, filter, add_random(root, &seed, -1, 1, GR_INTS(6)));
    gr_set_ints(conv, "pads", GR_INTS(1, 1, 1, 1));
    return conv;
}

static gr_node *add_batch_norm(const char *name, gr_node *input)
{
    gr_node *terms[4];
    for (int i = 0; i < 4; i++)
        terms[i] = add_random(root, &seed, i == 3 ? 0.5F : -2, 2, GR_INTS(6));
    return add_op(root, name, "BatchNormalization", input, terms[0], terms[1], terms[2], terms[3]);
}

/* Runs the graph, compares every output with the reference back end's, and destroys the graph. */
static fixture run_checked(void)
{
    gr_compile_options plain = {.size = sizeof plain, .hint = "reference"};
    fixture reference = fixture_start(graph, 0, &plain);
    fixture tuned = fixture_start(graph, 2, NULL);
    gr_graph_destroy(graph);
    gr_tensor *input = random_tensor(&seed, GR_INTS(1, 6, 7, 5));
    fixture_run(&reference, input, 1);
    fixture_run(&tuned, input, 1);
    gr_tensor_destroy(input);
    for (int i = 0; i < gr_plan_output_count(tuned.plan); i++) {
        gr_tensor expected = fixture_output(&reference, i);
        assert_floats_near(fixture_output(&tuned, i).data, expected.data,
                           gr_tensor_count(&expected), 1e-4);
    }
    fixture_stop(&reference);
    return tuned;
}

/* The nodes of the step that computes `first`, joined by '+'. */
static void assert_fused(const fixture *running, const char *first, const char *expected)
{
    char joined[200] = "";
    for (size_t i = 0; i < running->report->step_count; i++) {
        const gri_step_report *step = &running->report->steps[i];
        for (size_t k = 0;
             step->flops > 0 && strcmp(step->nodes[0].name, first) == 0 && k < step->node_count;
             k++)
            snprintf(joined + strlen(joined), 20, "%s%s", k > 0 ? "+" : "", step->nodes[k].name);
    }
    assert_string_equal(joined, expected);
}

TEST(batch_norm_bias_residual_and_activation_join_the_convolution)
{
    gr_node *x = start();
    gr_node *norm = add_batch_norm("norm", add_conv("conv", x));
    gr_node *bias =
        add_op(root, "bias", "Add", add_random(root, &seed, -1, 1, GR_INTS(6, 1, 1)), norm);
    add_result(root, add_op(root, "relu", "Relu", add_op(root, "skip", "Add", x, bias)), "y");
    fixture running = run_checked();
    assert_fused(&running, "conv", "conv+norm+bias+skip+relu");
    assert_int_equal(count_kernels(&running, "reference"), 0);
    fixture_stop(&running);
}

TEST(subtraction_and_division_fold_with_their_operands_in_order)
{
    gr_node *x = start();
    gr_node *c = add_random(root, &seed, 1, 2, GR_INTS(1, 6, 1, 1));
    gr_node *from =
        add_op(root, "from", "Sub", c, add_op(root, "less", "Sub", add_conv("conv", x), c));
    gr_node *by = add_op(root, "by", "Div", add_op(root, "times", "Mul", c, from),
                         add_random(root, &seed, 9, 10, NULL, 0));
    gr_node *far = add_op(root, "far", "Add", by, add_random(root, &seed, 50, 60, GR_INTS(1)));
    add_result(root, add_op(root, "into", "Div", c, far), "y");
    fixture running = run_checked();
    assert_fused(&running, "conv", "conv+less+from+times+by+far");
    fixture_stop(&running);
}

TEST(a_constant_along_another_axis_is_no_bias)
{
    gr_node *x = start();
    gr_node *square =
        add_op(root, "conv", "Conv", x, add_random(root, &seed, -1, 1, GR_INTS(5, 6, 1, 1)));
    add_result(root, add_op(root, "add", "Add", square, add_random(root, &seed, -1, 1, GR_INTS(5))),
               "y");
    fixture running = run_checked();
    assert_fused(&running, "conv", "conv");
    fixture_stop(&running);
}

TEST(an_infinite_factor_stays_out_of_the_weights)
{
    gr_node *x = start();
    gr_tensor infinity = gr_tensor_wrap(&(float){INFINITY}, GR_FLOAT32, NULL, 0);
    add_result(root,
               add_op(root, "mul", "Mul", add_conv("conv", x),
                      gr_create_constant_node(root, NULL, &infinity)),
               "y");
    fixture running = run_checked();
    assert_fused(&running, "conv", "conv");
    fixture_stop(&running);
}

TEST(nothing_is_fused_after_the_activation_nor_scaled_after_the_residual)
{
    gr_node *x = start();
    gr_node *first = add_batch_norm("norm1", add_op(root, "relu", "Relu", add_conv("conv1", x)));
    add_result(root,
               add_batch_norm("norm2", add_op(root, "skip", "Add", add_conv("conv2", first), x)),
               "y");
    fixture running = run_checked();
    assert_fused(&running, "conv1", "conv1+relu");
    assert_fused(&running, "conv2", "conv2+skip");
    fixture_stop(&running);
}

TEST(one_of_two_convolutions_takes_their_sum)
{
    gr_node *x = start();
    gr_node *left = add_conv("left", x);
    gr_node *right = add_batch_norm("norm", add_conv("right", x));
    add_result(root, add_op(root, "sum", "Add", left, right), "y");
    fixture running = run_checked();
    assert_fused(&running, "left", "left+sum");
    assert_fused(&running, "right", "right+norm");
    fixture_stop(&running);
}

TEST(a_value_that_is_an_output_or_read_twice_is_not_fused_away)
{
    gr_node *x = start();
    gr_node *first = add_conv("first", x);
    gr_node *second = add_conv("second", add_op(root, NULL, "Relu", first));
    add_result(root, add_op(root, NULL, "Add", second, second), "y");
    add_result(root, first, "inner");
    fixture running = run_checked();
    assert_fused(&running, "first", "first");
    assert_fused(&running, "second", "second");
    fixture_stop(&running);
}

TEST(a_matrix_product_takes_an_epilogue_with_its_own_bias_scaled)
{
    gr_node *x = start();
    gr_node *gemm = add_op(root, "gemm", "Gemm", add_op(root, NULL, "Flatten", x),
                           add_random(root, &seed, -1, 1, GR_INTS(210, 6)),
                           add_random(root, &seed, -1, 1, GR_INTS(6)));
    gr_set_float(gemm, "alpha", 0.5F);
    add_result(root, add_op(root, "tanh", "Tanh", add_batch_norm("norm", gemm)), "y");
    fixture running = run_checked();
    assert_fused(&running, "gemm", "gemm+norm+tanh");
    fixture_stop(&running);
}

TEST(fusion_and_layouts_stop_at_another_back_end)
{
    gr_node *x = start();
    gr_node *relu = add_op(root, "relu", "Relu", add_conv("first", x));
    gr_set_hint(relu, "reference");
    add_result(root, add_conv("second", relu), "y");
    fixture running = run_checked();
    assert_fused(&running, "first", "first");
    assert_int_equal(count_kernels(&running, "reference"), 1);
    fixture_stop(&running);
}

TEST(constants_and_shapes_are_folded_and_unused_nodes_dropped)
{
    gr_node *x = start();
    add_conv("unused", x);
    gr_node *shape = add_op(root, NULL, "Gather", add_op(root, NULL, "Shape", x),
                            add_ints(root, GR_INTS(3, 2, 1)));
    gr_node *offset = add_op(root, NULL, "Exp", add_random(root, &seed, -1, 1, GR_INTS(6)));
    add_result(root, add_op(root, "add", "Add", add_op(root, NULL, "Reshape", x, shape), offset),
               "y");
    add_result(root, offset, "constant");
    fixture running = run_checked();
    assert_int_equal(running.report->folded_count, 3);
    assert_int_equal(running.report->step_count, 1);
    assert_memory_equal(fixture_output(&running, 0).shape, ((int64_t[]){5, 7, 6}),
                        3 * sizeof(int64_t));
    fixture_stop(&running);
}

static gr_node *add_cast(gr_node *input, gr_type type)
{
    gr_node *cast = add_op(root, NULL, "Cast", input);
    gr_set_int(cast, "to", type);
    return cast;
}

/* In float16, 2048 + 1 is 2048. */
TEST(float16_ops_take_the_tuned_path_and_round_only_at_casts)
{
    gr_node *half = add_cast(start(), GR_FLOAT16);
    gr_tensor large = gr_tensor_wrap(&(float){2048}, GR_FLOAT32, NULL, 0);
    gr_node *offset = add_cast(gr_create_constant_node(root, NULL, &large), GR_FLOAT16);
    gr_node *sum = add_op(root, NULL, "Add", half, offset);
    add_result(root,
               add_cast(add_op(root, NULL, "Sub", add_cast(sum, GR_FLOAT16), offset), GR_FLOAT32),
               "unrounded");
    add_result(
        root,
        add_cast(add_op(root, NULL, "Sub", add_cast(add_cast(sum, GR_FLOAT32), GR_FLOAT16), offset),
                 GR_FLOAT32),
        "rounded");
    fixture running = fixture_start(graph, 0, NULL);
    gr_tensor *input = random_tensor(&seed, GR_INTS(1, 6, 7, 5));
    *(float *)input->data = 1;
    fixture_run(&running, input, 1);
    assert_true(*(float *)fixture_output(&running, 0).data == 1);
    assert_true(*(float *)fixture_output(&running, 1).data == 0);
    for (size_t i = 0; i < running.report->step_count; i++)
        if (strcmp(running.report->steps[i].kernel, "reference") == 0)
            assert_string_equal(running.report->steps[i].nodes->op, "Cast");
    gr_tensor_destroy(input);
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

TEST(an_output_that_is_named_but_unread_costs_nothing)
{
    gr_node *conv = add_conv("conv", start());
    gr_node *dropout = add_op(root, NULL, "Dropout", conv);
    gr_name_output(dropout, 1, "mask");
    add_result(root, dropout, "y");
    fixture running = run_checked();
    assert_int_equal(count_kernels(&running, "reference"), 0);
    fixture_stop(&running);
}

TEST(a_constant_op_outlives_the_graph_under_any_hint)
{
    start();
    gr_node *constant = gr_create_node(root, NULL, "Constant");
    gr_set_floats(constant, "value_floats", (float[]){1, -2}, 2);
    add_result(root, add_op(root, NULL, "Neg", constant), "y");
    fixture running = run_checked();
    assert_floats_near(fixture_output(&running, 0).data, ((float[]){-1, 2}), 2, 0);
    fixture_stop(&running);
}

TEST(a_weight_that_is_an_input_is_packed_once_for_all_its_readers)
{
    gr_node *last = start();
    gr_node *weight = add_source(root, "weight", GR_INTS(5, 5));
    gr_tensor *fallback = random_tensor(&seed, GR_INTS(5, 5));
    gr_set_default(root, 1, fallback);
    gr_tensor_destroy(fallback);
    for (int i = 0; i < 4; i++)
        last = add_op(root, NULL, "MatMul", last, weight);
    add_result(root, last, "y");
    fixture running = run_checked();
    assert_int_equal(running.report->step_count, 5);
    fixture_stop(&running);
}

TEST(an_unmet_hint_falls_back_with_one_warning_or_is_refused)
{
    gr_node *x = start();
    gr_set_hint(root, "gpu");
    gr_node *own = add_conv("own", add_conv("b", add_conv("a", x)));
    gr_set_hint(own, "cudnn, reference");
    gr_node *slip = add_conv("slip", own);
    gr_set_hint(slip, "refrence");
    add_result(root, slip, "y");
    fixture running = fixture_start(graph, 0, NULL);
    char warning[128];
    snprintf(
        warning, sizeof warning,
        "node 'a' and 1 more fell back to %s: 'gpu' needs a back end on a GPU, and there is none",
        default_backend());
    assert_string_equal(gr_plan_warning(running.plan, 0), warning);
    assert_non_null(strstr(gr_plan_warning(running.plan, 1), "did you mean 'reference'?"));
    assert_null(gr_plan_warning(running.plan, 2));
    assert_int_equal(count_kernels(&running, "reference"), 1);
    fixture_stop(&running);
    gr_compile_options strict = {.size = sizeof strict, .strict = true};
    assert_refused(graph, &strict, GR_UNSUPPORTED,
                   "node 'a' (Conv): its hint cannot be met: 'gpu'");
}

TEST(children_inherit_a_hint_and_the_option_replaces_only_the_roots)
{
    gr_node *x = start();
    gr_node *child = gr_create_internal_node(root, "child");
    gr_set_hint(child, "reference");
    add_result(child, add_op(child, NULL, "Relu", add_source(child, "in", NULL, GR_ANY)), "out");
    gr_create_edge(x, child, GR_ALL_TO_ALL, 0, 0);
    add_result(root, add_op(root, NULL, "Tanh", child), "y");
    gr_set_hint(root, "gpu");
    gr_compile_options options = {.size = sizeof options, .hint = "promise", .strict = true};
    fixture running = fixture_start(graph, 0, &options);
    assert_string_equal(running.report->steps[0].nodes[0].name, "child/Relu");
    assert_string_equal(running.report->steps[0].backend, "reference");
    assert_string_equal(running.report->steps[1].backend, default_backend());
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

int main(void)
{
    setenv("OCL_ICD_VENDORS", "absent", true); /* a real GPU would meet the hints */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batch_norm_bias_residual_and_activation_join_the_convolution),
        cmocka_unit_test(subtraction_and_division_fold_with_their_operands_in_order),
        cmocka_unit_test(a_constant_along_another_axis_is_no_bias),
        cmocka_unit_test(an_infinite_factor_stays_out_of_the_weights),
        cmocka_unit_test(nothing_is_fused_after_the_activation_nor_scaled_after_the_residual),
        cmocka_unit_test(one_of_two_convolutions_takes_their_sum),
        cmocka_unit_test(a_value_that_is_an_output_or_read_twice_is_not_fused_away),
        cmocka_unit_test(a_matrix_product_takes_an_epilogue_with_its_own_bias_scaled),
        cmocka_unit_test(fusion_and_layouts_stop_at_another_back_end),
        cmocka_unit_test(constants_and_shapes_are_folded_and_unused_nodes_dropped),
        cmocka_unit_test(float16_ops_take_the_tuned_path_and_round_only_at_casts),
        cmocka_unit_test(an_output_that_is_named_but_unread_costs_nothing),
        cmocka_unit_test(a_constant_op_outlives_the_graph_under_any_hint),
        cmocka_unit_test(a_weight_that_is_an_input_is_packed_once_for_all_its_readers),
        cmocka_unit_test(an_unmet_hint_falls_back_with_one_warning_or_is_refused),
        cmocka_unit_test(children_inherit_a_hint_and_the_option_replaces_only_the_roots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
