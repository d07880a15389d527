/* The public headers compile as C++, and the shared library links to it. */
#include <graphrun/graphrun.h>

#include <csetjmp>
#include <cstdarg>

extern "C" {
#include <cmocka.h>
}

static void a_graph_is_built_and_run(void **)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *relu = gr_create_node(root, "relu", "Relu");
    gr_bind_input(relu, gr_add_input(root, "x", GR_FLOAT32, GR_INTS(1, 2)), 0);
    gr_bind_output(relu, 0, gr_add_output(root, "y"));

    const float values[] = {-1, 2};
    gr_tensor input = gr_tensor_wrap(values, GR_FLOAT32, GR_INTS(1, 2));
    gr_runtime *runtime;
    gr_plan *plan;
    gr_run *run;
    gr_tensor output;
    assert_int_equal(gr_runtime_create(1, nullptr, &runtime, nullptr), GR_OK);
    assert_int_equal(gr_compile(runtime, graph, nullptr, &plan, nullptr), GR_OK);
    assert_int_equal(gr_run_create(plan, &run, nullptr), GR_OK);
    assert_int_equal(gr_launch(run, &input, 1, nullptr, nullptr), GR_OK);
    assert_int_equal(gr_wait(run, nullptr), GR_OK);
    assert_int_equal(gr_request_tensor(run, 0, GR_HOST, &output, nullptr), GR_OK);
    const float expected[] = {0, 2};
    assert_memory_equal(output.data, expected, sizeof expected);

    gr_run_destroy(run);
    gr_plan_destroy(plan);
    gr_runtime_destroy(runtime);
    gr_graph_destroy(graph);
}

int main()
{
    const CMUnitTest tests[] = {cmocka_unit_test(a_graph_is_built_and_run)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
