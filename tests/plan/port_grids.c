/* The scales and zero points of a plan's ports, and the option that sets its rounding. */
#include "support/graphs.h"

#include "plan/plan.h"

static gr_node *add_bytes(gr_node *parent, const char *name)
{
    gr_node *view = gr_create_node(parent, name, "Identity");
    gr_bind_input(view, gr_add_input(parent, name, GR_INT8, GR_INTS(1, 2, 2, 2)), 0);
    return view;
}

static gr_node *add_scale(gr_node *parent, float scale)
{
    gr_tensor tensor = gr_tensor_wrap(&scale, GR_FLOAT32, NULL, 0);
    return gr_create_constant_node(parent, NULL, &tensor);
}

static gr_node *add_zero_point(gr_node *parent, int8_t zero_point)
{
    gr_tensor tensor = gr_tensor_wrap(&zero_point, GR_INT8, NULL, 0);
    return gr_create_constant_node(parent, NULL, &tensor);
}

static gr_node *dequantize(gr_node *parent, gr_node *data, float scale, int8_t zero_point)
{
    return add_op(parent, NULL, "DequantizeLinear", data, add_scale(parent, scale),
                  add_zero_point(parent, zero_point));
}

static gr_node *quantize(gr_node *parent, gr_node *data, float scale, int8_t zero_point)
{
    return add_op(parent, "quantize", "QuantizeLinear", data, add_scale(parent, scale),
                  add_zero_point(parent, zero_point));
}

static void assert_grid(bool (*read_port)(const gr_plan *, int, gr_port *), const fixture *running,
                        int index, float scale, int zero_point)
{
    gr_port port = {.size = sizeof port};
    require(read_port(running->plan, index, &port));
    if (port.scale != scale || port.zero_point != zero_point)
        stop_test(__FILE__, __LINE__, "port '%s' has %g and %d, not %g and %d", port.name,
                  port.scale, port.zero_point, scale, zero_point);
}

static fixture compile_and_destroy(gr_graph *graph, const gr_compile_options *options)
{
    fixture running = fixture_start(graph, 0, options);
    gr_graph_destroy(graph);
    return running;
}

TEST(grids_pass_through_ops_that_only_move_or_pick_elements)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *turned = add_op(root, "turned", "Transpose", add_bytes(root, "x"));
    gr_set_ints(turned, "perm", GR_INTS(0, 1, 3, 2));
    gr_node *real = add_op(root, "real", "Sigmoid", dequantize(root, turned, 0.5F, -3));
    gr_node *pool = add_op(root, "pool", "MaxPool", quantize(root, real, 0.25F, 7));
    gr_set_ints(pool, "kernel_shape", GR_INTS(2, 2));
    add_result(root, add_op(root, "flat", "Flatten", pool), "y");

    const char *keep[] = {"turned", "real", "quantize"};
    gr_compile_options options = {.size = sizeof options, .keep = keep, .keep_count = 3};
    fixture running = compile_and_destroy(graph, &options);
    assert_grid(gr_plan_input, &running, 0, 0.5F, -3);
    assert_grid(gr_plan_output, &running, 0, 0.25F, 7);
    assert_grid(gr_plan_output, &running, 1, 0.5F, -3);
    assert_grid(gr_plan_output, &running, 2, 0, 0);
    assert_grid(gr_plan_output, &running, 3, 0.25F, 7);
    fixture_stop(&running);
}

TEST(a_grid_passes_through_a_cast_only_to_the_same_type)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *same = add_op(root, "same", "Cast", add_bytes(root, "x"));
    gr_set_int(same, "to", GR_INT8);
    gr_node *bytes = quantize(root, dequantize(root, same, 0.5F, -3), 0.25F, 7);
    gr_node *other = add_op(root, "other", "Cast", bytes);
    gr_set_int(other, "to", GR_UINT8);
    add_result(root, add_op(root, "like", "CastLike", bytes, bytes), "y");
    add_result(root, other, "z");
    fixture running = compile_and_destroy(graph, NULL);
    assert_grid(gr_plan_input, &running, 0, 0.5F, -3);
    assert_grid(gr_plan_output, &running, 0, 0.25F, 7);
    assert_grid(gr_plan_output, &running, 1, 0, 0);
    fixture_stop(&running);
}

TEST(a_qlinear_op_states_all_its_grids_and_a_constant_node_may_bring_one)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *scale = gr_create_node(root, "scale", "Constant");
    gr_set_float(scale, "value_float", 3);
    add_result(root,
               add_op(root, "product", "QLinearMatMul", add_bytes(root, "a"), add_scale(root, 2),
                      add_zero_point(root, 1), add_bytes(root, "b"),
                      add_op(root, "view", "Identity", scale), add_zero_point(root, -1),
                      add_scale(root, 4), add_zero_point(root, 5)),
               "y");
    fixture running = compile_and_destroy(graph, NULL);
    assert_grid(gr_plan_input, &running, 0, 2, 1);
    assert_grid(gr_plan_input, &running, 1, 3, -1);
    assert_grid(gr_plan_output, &running, 0, 4, 5);
    fixture_stop(&running);
}

TEST(a_port_with_no_single_grid_has_a_scale_of_0)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *twice = add_bytes(root, "read twice");
    add_result(root, dequantize(root, twice, 2, 1), "a");
    add_result(root, dequantize(root, twice, 2, 3), "b");
    gr_tensor two = gr_tensor_wrap((const float[]){1, 2}, GR_FLOAT32, GR_INTS(2));
    add_result(root,
               add_op(root, NULL, "DequantizeLinear", add_bytes(root, "per axis"),
                      gr_create_constant_node(root, NULL, &two)),
               "c");
    add_result(root, add_op(root, NULL, "Neg", add_bytes(root, "plain")), "d");
    gr_node *fed = add_bytes(root, "with a scale that is fed");
    add_result(root, add_op(root, NULL, "DequantizeLinear", fed, add_source(root, "s", NULL, 0)),
               "e");
    fixture running = compile_and_destroy(graph, NULL);
    for (int i = 0; i < 5; i++) {
        assert_grid(gr_plan_input, &running, i, 0, 0);
        assert_grid(gr_plan_output, &running, i, 0, 0);
    }
    fixture_stop(&running);
}

TEST(a_map_has_its_child_s_grids_and_gives_it_its_rounding)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *map = gr_make_map(gr_create_internal_node(root, "map"));
    gr_node *item = gr_create_node(map, "item", "Identity");
    gr_bind_input(item, gr_add_input(map, "item", GR_INT8, GR_INTS(2)), 0);
    add_result(map, quantize(map, dequantize(map, item, 2, 1), 4, 5), "result");
    gr_bind_input(map, gr_add_input(root, "x", GR_INT8, GR_INTS(3, 2)), 0);
    add_result(root, map, "y");

    gr_compile_options options = {.size = sizeof options, .rounding = GR_ROUND_FIXED};
    fixture running = compile_and_destroy(graph, &options);
    assert_grid(gr_plan_input, &running, 0, 2, 1);
    assert_grid(gr_plan_output, &running, 0, 4, 5);
    assert_int_equal(running.plan->children.items[0]->report.rounding, GR_ROUND_FIXED);
    fixture_stop(&running);
}

TEST(a_cache_compiles_with_its_rounding_and_an_unknown_one_is_refused)
{
    gr_graph *graph = gr_graph_create();
    add_result(gr_root(graph), add_bytes(gr_root(graph), "x"), "y");
    gr_error error;
    gr_runtime *runtime;
    gr_plan_cache *cache;
    gr_plan *plan;
    assert_ok(gr_runtime_create(0, NULL, &runtime, &error), error);
    gr_compile_options options = {.size = sizeof options, .rounding = GR_ROUND_FIXED};
    assert_ok(gr_plan_cache_create(runtime, graph, &options, 1, &cache, &error), error);
    assert_ok(gr_plan_cache_get(cache, NULL, 0, &plan, &error), error);
    assert_int_equal(gri_plan_describe(plan)->rounding, GR_ROUND_FIXED);
    gr_plan_destroy(plan);
    gr_plan_cache_destroy(cache);

    options.rounding++;
    assert_fails(gr_plan_cache_create(runtime, graph, &options, 1, &cache, &error), error,
                 GR_INVALID, "the rounding mode is 2");
    gr_runtime_destroy(runtime);
    assert_refused(graph, &options, GR_INVALID, "the rounding mode is 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_pass_through_ops_that_only_move_or_pick_elements),
        cmocka_unit_test(a_grid_passes_through_a_cast_only_to_the_same_type),
        cmocka_unit_test(a_qlinear_op_states_all_its_grids_and_a_constant_node_may_bring_one),
        cmocka_unit_test(a_port_with_no_single_grid_has_a_scale_of_0),
        cmocka_unit_test(a_map_has_its_child_s_grids_and_gives_it_its_rounding),
        cmocka_unit_test(a_cache_compiles_with_its_rounding_and_an_unknown_one_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
