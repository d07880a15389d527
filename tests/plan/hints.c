/* The `arm` hint, on targets that meet it and on those that do not. */
#include "support/graphs.h"

#include "backends/backend.h"
#include "run/runtime.h"

#include <stdlib.h>
#include <string.h>

/* A convolution and the activation that can be fused with it. */
static gr_graph *build(const char *first_hint, const char *second_hint)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *conv = add_op(root, "conv", "Conv", add_source(root, "x", GR_INTS(1, 8, 6, 6)),
                           add_random(root, &(uint64_t){1}, -1, 1, GR_INTS(8, 8, 3, 3)));
    gr_node *relu = add_op(root, "relu", "Relu", conv);
    gr_set_hint(conv, first_hint);
    gr_set_hint(relu, second_hint);
    add_result(root, relu, "y");
    return graph;
}

/* Passes read only the target, so any host can compile for both kinds. */
static gr_status compile_for(bool is_arm, gr_graph *graph, bool strict, fixture *compiled,
                             gr_error *error)
{
    *compiled = (fixture){0};
    assert_ok(gr_runtime_create(0, NULL, &compiled->runtime, error), *error);
    compiled->runtime->venue.target.is_arm = is_arm;
    gr_compile_options options = {.size = sizeof options, .strict = strict};
    gr_status status = gr_compile(compiled->runtime, graph, &options, &compiled->plan, error);
    gr_graph_destroy(graph);
    return status;
}

static void assert_fused_on(const gr_plan *plan, const char *backend)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    size_t most_nodes = 0;
    for (size_t i = 0; i < report->step_count; i++) {
        assert_string_equal(report->steps[i].backend, backend);
        most_nodes = gri_max(most_nodes, report->steps[i].node_count);
    }
    assert_int_equal(most_nodes, 2);
}

TEST(on_arm_the_hints_cpu_and_arm_are_one_back_end_and_fuse)
{
    const char *const hints[] = {"arm", "cpu", "auto", "gpu,cpu", ""};
    for (size_t i = 0; i < GRI_COUNT(hints); i++) {
        gr_error error;
        fixture compiled;
        assert_ok(compile_for(true, build("arm", hints[i]), true, &compiled, &error), error);
        assert_fused_on(compiled.plan, "arm");
        fixture_stop(&compiled);
    }
}

TEST(on_arm_an_unmet_hint_falls_back_to_arm)
{
    gr_error error;
    fixture compiled;
    assert_ok(compile_for(true, build("gpu", "cpu"), false, &compiled, &error), error);
    assert_fused_on(compiled.plan, "arm");
    assert_non_null(strstr(gr_plan_warning(compiled.plan, 0), "fell back to arm: 'gpu'"));
    fixture_stop(&compiled);
}

TEST(elsewhere_the_arm_hint_falls_back_and_says_why)
{
    gr_error error;
    fixture compiled;
    assert_ok(compile_for(false, build("arm", "arm,cpu"), false, &compiled, &error), error);
    assert_fused_on(compiled.plan, "cpu");
    assert_non_null(strstr(gr_plan_warning(compiled.plan, 0),
                           "node 'conv' fell back to cpu: 'arm' needs an Arm processor with NEON"));
    assert_null(gr_plan_warning(compiled.plan, 1));
    fixture_stop(&compiled);
}

TEST(strict_mode_accepts_the_arm_hint_on_just_the_neon_instruction_sets)
{
    gri_instruction_set set;
    for (size_t i = 0; gri_instruction_set_at(i, &set); i++) {
        if (!set.runs_here)
            continue;
        gr_error error;
        fixture compiled = {0};
        gr_runtime_options options = {.size = sizeof options, .instruction_set = set.name};
        assert_ok(gr_runtime_create(0, &options, &compiled.runtime, &error), error);
        gr_graph *graph = build("arm", "arm");
        gr_compile_options strict = {.size = sizeof strict, .strict = true};
        gr_status status = gr_compile(compiled.runtime, graph, &strict, &compiled.plan, &error);
        if (strncmp(set.name, "neon", 4) == 0)
            assert_ok(status, error);
        else
            assert_fails(status, error, GR_UNSUPPORTED, "cannot be met: 'arm' needs");
        gr_graph_destroy(graph);
        fixture_stop(&compiled);
    }
}

int main(void)
{
    setenv("OCL_ICD_VENDORS", "absent", true); /* a real GPU would meet the hints */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_arm_the_hints_cpu_and_arm_are_one_back_end_and_fuse),
        cmocka_unit_test(on_arm_an_unmet_hint_falls_back_to_arm),
        cmocka_unit_test(elsewhere_the_arm_hint_falls_back_and_says_why),
        cmocka_unit_test(strict_mode_accepts_the_arm_hint_on_just_the_neon_instruction_sets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
