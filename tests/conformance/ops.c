/* Small random graphs of the common ops, against the reference. What the back end does not claim
 * runs on `cpu`, so values cross between the two. */
#include "backends/common_ops.h"
#include "conformance/subject.h"

#include "base/error.h"

#include <math.h>

static size_t steps_taken;

/* Ours get the full count in test_cpu, and the test device computes as the reference does. */
static int count_for(const sketch_kind *kind)
{
    return affordable(candidate->is_foreign ? kind->count : (kind->count + 29) / 30);
}

static void check_sketch(const sketch_kind *kind, int number, gr_runtime *runtime)
{
    sketch draft = {(uint64_t)number, gr_graph_create(), .type = GR_FLOAT32};
    const char *kernel_on_cpu;
    source result = kind->draw(&draft, &kernel_on_cpu);
    gr_bind_output(result.node, result.output, gr_add_output(gr_root(draft.graph), "result"));
    gr_tensor inputs[GRI_COUNT(draft.inputs)];
    for (size_t i = 0; i < draft.input_count; i++)
        inputs[i] = *draft.inputs[i];

    gr_compile_options options = {sizeof options, .hint = "reference", .no_winograd = true};
    fixture expected = fixture_on(runtime, draft.graph, &options);
    options.hint = candidate->hint;
    options.strict = true;
    fixture actual = fixture_on(runtime, draft.graph, &options);
    steps_taken += count_steps_on(actual.report, candidate->name);
    fixture_run(&expected, inputs, draft.input_count);
    fixture_run(&actual, inputs, draft.input_count);
    assert_same_outputs(&actual, &expected, fmax(kind->tolerance, 1e-5));

    fixture_stop(&actual);
    fixture_stop(&expected);
    for (size_t i = 0; i < draft.input_count; i++)
        gr_tensor_destroy(draft.inputs[i]);
    gr_graph_destroy(draft.graph);
}

static void matches_the_reference(void **state)
{
    const sketch_kind *kind = *state;
    gr_runtime *runtime;
    gr_error error;
    assert_ok(create_runtime(2, NULL, &runtime, &error), error);
    for (int number = 0; number < count_for(kind); number++)
        check_sketch(kind, number, runtime);
    gr_runtime_destroy(runtime);
}

TEST(it_has_run_some_of_those_graphs)
{
    print_message("'%s' ran %zu steps\n", candidate->name, steps_taken);
    assert_true(steps_taken > 0);
}

int try_ops(void)
{
    struct CMUnitTest ops[COMMON_OP_KINDS + 1];
    for (size_t i = 0; i < COMMON_OP_KINDS; i++)
        ops[i] = (struct CMUnitTest){common_ops[i].test_name, matches_the_reference, NULL,
                                     check_devices, (void *)&common_ops[i]};
    ops[COMMON_OP_KINDS] = (struct CMUnitTest)cmocka_unit_test(it_has_run_some_of_those_graphs);
    steps_taken = 0;
    return cmocka_run_group_tests(ops, NULL, NULL);
}
