/* The hints `big` and `little`, through the public API, on two big cores and four little. */
#include "support/functions.h"
#include "topologies.h"

#include <graphrun/policy.h>

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static gr_error error;

static fixture start_on_board(const gr_graph *graph, int threads, const gr_policy *policy)
{
    use_topology("2+4");
    fixture running =
        fixture_start(graph, threads,
                      &(gr_compile_options){
                          .size = sizeof(gr_compile_options), .strict = true, .policy = policy});
    use_topology(NULL);
    return running;
}

/* Returns how many tiles there were of nodes whose names start with "big" or "little". */
static size_t assert_run_on_named_cores(const fixture *running, const gr_tensor *inputs,
                                        size_t count)
{
    gr_trace *trace;
    assert_ok(gr_trace_create(10000, &trace, &error), error);
    gr_launch_options options = {.size = sizeof options, .trace = trace};
    assert_ok(gr_launch(running->run, inputs, count, &options, &error), error);
    assert_ok(gr_wait(running->run, &error), error);
    size_t tiles = 0;
    gr_event event = {.size = sizeof event};
    for (size_t i = 0; gr_trace_event(trace, i, &event); i++) {
        bool is_big = strstr(event.node, "big") != NULL;
        if (!is_big && !strstr(event.node, "little"))
            continue;
        assert_int_equal(event.slot < 2, is_big);
        tiles++;
    }
    gr_trace_destroy(trace);
    return tiles;
}

static gr_status do_nothing(gr_call *call)
{
    (void)call;
    return GR_OK;
}

static gr_node *hinted(gr_node *node, const char *hint)
{
    gr_set_hint(node, hint);
    return node;
}

/* Three branches of convolutions, each with an activation, and a C function on each kind. */
static gr_graph *build_branches(bool with_hints)
{
    static const char *const kinds[] = {"big", "little", "cpu"};
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *x = add_source(root, "x", GR_INTS(1, 16, 40, 40));
    uint64_t seed = 1;
    for (int branch = 0; branch < 3; branch++) {
        gr_node *last = x;
        for (int layer = 0; layer < 3; layer++) {
            const char *kind = kinds[(branch + layer) % 3];
            const char *hint = with_hints ? kind : NULL;
            char names[3][32];
            for (int i = 0; i < 3; i++)
                snprintf(names[i], sizeof names[i], "%s%d%d", kind, branch, i);
            last = hinted(add_op(root, names[0], "Conv", last,
                                 add_random(root, &seed, -1, 1, GR_INTS(16, 16, 3, 3))),
                          hint);
            last = hinted(add_op(root, names[1], "Relu", last), hint);
            hinted(gr_create_function_node(root, names[2], FUNCTION(do_nothing)), hint);
        }
        add_result(root, last, (char[]){(char)('a' + branch), 0});
    }
    return graph;
}

TEST(under_every_policy_steps_keep_to_their_cores_and_results_keep_their_bits)
{
    gr_tensor *x = random_tensor(&(uint64_t){2}, GR_INTS(1, 16, 40, 40));
    gr_graph *plain = build_branches(false);
    fixture expected = start_on_board(plain, 0, NULL);
    fixture_run(&expected, x, 1);
    gr_graph *graph = build_branches(true);
    const gr_policy *policy;
    for (int i = 0; (policy = gr_registry_policy(NULL, i)); i++) {
        fixture running = start_on_board(graph, 3 + (int)i % 4, policy);
        for (int round = 0; round < affordable(10); round++)
            assert_true(assert_run_on_named_cores(&running, x, 1) >= 12);
        for (int output = 0; output < 3; output++) {
            gr_tensor result = fixture_output(&running, output);
            assert_memory_equal(result.data, fixture_output(&expected, output).data,
                                gr_tensor_bytes(&result));
        }
        fixture_stop(&running);
    }
    fixture_stop(&expected);
    gr_graph_destroy(graph);
    gr_graph_destroy(plain);
    gr_tensor_destroy(x);
}

TEST(a_convolution_whose_shape_waits_for_the_run_keeps_to_its_cores)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *x = add_source(root, "x", GR_INTS(1, 16, 40, 40));
    gr_node *cast = add_op(root, "cast", "Cast", add_source(root, "shape", GR_INTS(4)));
    gr_set_int(cast, "to", 7);
    gr_node *conv = add_op(root, "little", "Conv", add_op(root, "reshape", "Reshape", x, cast),
                           add_random(root, &(uint64_t){1}, -1, 1, GR_INTS(16, 16, 3, 3)));
    add_result(root, hinted(conv, "little"), "y");
    gr_tensor *image = random_tensor(&(uint64_t){2}, GR_INTS(1, 16, 40, 40));
    gr_tensor inputs[] = {
        *image, {.type = GR_FLOAT32, .rank = 1, .shape = {4}, .data = (float[]){1, 16, 20, 80}}};
    fixture running = start_on_board(graph, 4, NULL);
    assert_true(assert_run_on_named_cores(&running, inputs, 2) > 1);
    fixture_stop(&running);
    gr_tensor_destroy(image);
    gr_graph_destroy(graph);
}

static gr_graph *build_pair(const char *conv_hint, const char *relu_hint)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *conv = add_op(root, "conv", "Conv", add_source(root, "x", GR_INTS(1, 8, 6, 6)),
                           add_random(root, &(uint64_t){1}, -1, 1, GR_INTS(8, 8, 3, 3)));
    add_result(root, hinted(add_op(root, "relu", "Relu", hinted(conv, conv_hint)), relu_hint), "y");
    return graph;
}

static const gri_step_report *last_step_of(const gri_plan_report *report, const char *node)
{
    for (size_t i = report->step_count; i-- > 0;)
        for (size_t k = 0; k < report->steps[i].node_count; k++)
            if (strcmp(report->steps[i].nodes[k].name, node) == 0)
                return &report->steps[i];
    stop_test(__FILE__, __LINE__, "no step has node '%s'", node);
}

TEST(a_kind_combines_with_back_ends_and_fusion_does_not_cross_it)
{
    static const struct {
        const char *hints[2];
        int threads;
        gri_cores cores[2];
        bool fuses;
    } cases[] = {
        {{"big", "gpu,big"}, 6, {GRI_BIG_CORES, GRI_BIG_CORES}, true},
        {{"big", "little"}, 6, {GRI_BIG_CORES, GRI_LITTLE_CORES}},
        {{"little,cpu", NULL}, 6, {GRI_LITTLE_CORES, GRI_ANY_CORES}},
        {{"little,cpu", NULL}, 2, {GRI_ANY_CORES, GRI_ANY_CORES}, true},
        {{"little,big", "big"}, 2, {GRI_BIG_CORES, GRI_BIG_CORES}, true},
        {{"reference,little", "little"}, 6, {GRI_LITTLE_CORES, GRI_LITTLE_CORES}},
    };
    for (size_t i = 0; i < GRI_COUNT(cases); i++) {
        gr_graph *graph = build_pair(cases[i].hints[0], cases[i].hints[1]);
        fixture running = start_on_board(graph, cases[i].threads, NULL);
        const gri_step_report *conv = last_step_of(running.report, "conv");
        const gri_step_report *relu = last_step_of(running.report, "relu");
        assert_int_equal(conv->cores, cases[i].cores[0]);
        assert_int_equal(relu->cores, cases[i].cores[1]);
        assert_int_equal(conv == relu, cases[i].fuses);
        assert_string_equal(conv->backend, strstr(cases[i].hints[0], "reference")
                                               ? "reference"
                                               : default_backend());
        fixture_stop(&running);
        gr_graph_destroy(graph);
    }
}

static void assert_unmet(int threads, bool no_binding, const char *hint, const char *reason)
{
    gr_runtime *runtime;
    gr_runtime_options options = {.size = sizeof options, .no_binding = no_binding};
    assert_ok(gr_runtime_create(threads, &options, &runtime, &error), error);
    gr_graph *graph = build_pair(hint, hint);
    gr_plan *plan;
    gr_compile_options strict = {.size = sizeof strict, .strict = true};
    assert_fails(gr_compile(runtime, graph, &strict, &plan, &error), error, GR_UNSUPPORTED, reason);
    assert_ok(gr_compile(runtime, graph, NULL, &plan, &error), error);
    assert_non_null(strstr(gr_plan_warning(plan, 0), reason));
    assert_int_equal(last_step_of(gri_plan_describe(plan), "conv")->cores, GRI_ANY_CORES);
    gr_plan_destroy(plan);
    gr_graph_destroy(graph);
    gr_runtime_destroy(runtime);
}

TEST(an_unmet_kind_falls_back_with_the_reason_or_fails_in_strict_mode)
{
    use_topology("2+4");
    assert_unmet(2, false, "little", "'little' needs a worker on such a core");
    assert_unmet(0, false, "big", "'big' needs worker threads");
    assert_unmet(6, true, "big", "no_binding is set");
    use_topology(NULL);
    setenv("HWLOC_SYNTHETIC", "core:4 pu:1", 1);
    assert_unmet(4, false, "big", "'big' needs fast and slow cores");
    unsetenv("HWLOC_SYNTHETIC");
}

/* Task 0 is for little cores, and task 1 for any. */
static gr_status check_problem(gr_planning *planning, gr_error *unused)
{
    (void)unused;
    const gr_problem *problem = planning->problem;
    assert_int_equal(problem->task_count, 2);
    assert_int_equal(problem->kind_count, 2);
    for (uint32_t i = 0; i < problem->processor_count; i++)
        assert_int_equal(problem->processors[i].kind, i >= 2);
    assert_true(gr_task_cost(problem, 0, 0) > 10 * gr_task_cost(problem, 0, 2));
    assert_float_equal(gr_task_cost(problem, 1, 0) / gr_task_cost(problem, 1, 2), 384.0 / 1024,
                       1e-6);
    ++*(int *)planning->user;
    return GR_OK;
}

TEST(a_policy_is_told_the_kinds_and_their_speeds)
{
    gr_graph *graph = gr_graph_create();
    hinted(gr_create_function_node(gr_root(graph), "first", FUNCTION(do_nothing)), "little");
    gr_create_function_node(gr_root(graph), "second", FUNCTION(do_nothing));
    int plans = 0;
    gr_policy checking = {GR_POLICY_VERSION, "checking", &plans, check_problem};
    fixture running = start_on_board(graph, 5, &checking);
    assert_int_equal(plans, 1);
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

int main(void)
{
    setenv("OCL_ICD_VENDORS", "absent", true); /* a real GPU would meet the hints */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_every_policy_steps_keep_to_their_cores_and_results_keep_their_bits),
        cmocka_unit_test(a_convolution_whose_shape_waits_for_the_run_keeps_to_its_cores),
        cmocka_unit_test(a_kind_combines_with_back_ends_and_fusion_does_not_cross_it),
        cmocka_unit_test(an_unmet_kind_falls_back_with_the_reason_or_fails_in_strict_mode),
        cmocka_unit_test(a_policy_is_told_the_kinds_and_their_speeds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
