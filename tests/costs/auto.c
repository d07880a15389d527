/* The hint `auto`. Where a test expects a placement, it first replaces what was measured by times
 * of its own, so that nothing depends on the clock. */
#include "support/functions.h"
#include "support/ledger.h"
#include "support/test_device.h"

#include "costs/units.h"
#include "stores/costs.h"

#include <string.h>

enum {
    SIDE = 8,
    ELEMENTS = SIDE * SIDE,
};

typedef struct scene {
    test_device *device;
    gr_registry *registry;
    gr_runtime *runtime;
    gr_graph *graph;
    gr_costs *costs; /* or NULL */
    gr_plan *plan;
} scene;

static gr_runtime *start_runtime(const gr_registry *registry, const gr_allocator *allocator)
{
    gr_runtime_options options = {sizeof options, allocator, .registry = registry,
                                  .opencl_device = "none of them"};
    gr_runtime *runtime;
    gr_error error;
    assert_ok(gr_runtime_create(2, &options, &runtime, &error), error);
    return runtime;
}

static scene open_scene(test_device_settings settings, const gr_allocator *allocator)
{
    scene made = {test_device_create(&settings), .graph = gr_graph_create()};
    gr_error error;
    require(made.device);
    assert_ok(gr_registry_create(&made.registry, &error), error);
    assert_ok(gr_registry_add_backend(made.registry, test_device_backend(made.device), &error),
              error);
    made.runtime = start_runtime(made.registry, allocator);
    return made;
}

static void close_scene(scene *self)
{
    gr_plan_destroy(self->plan);
    gr_graph_destroy(self->graph);
    gr_costs_destroy(self->costs);
    gr_runtime_destroy(self->runtime);
    gr_registry_destroy(self->registry);
    test_device_counts counts = test_device_count(self->device);
    assert_null(counts.misuse);
    assert_int_equal(counts.live_buffers + counts.live_queues + counts.live_kernels, 0);
    test_device_destroy(self->device);
}

/* x -> Exp -> Softmax -> Neg -> y, which if they are alike are all called "n". */
static gr_node *add_chain(gr_node *root, gr_node *x, bool are_alike)
{
    gr_node *grown = add_op(root, are_alike ? "n" : "exp", "Exp", x);
    gr_node *shares = add_op(root, are_alike ? "n" : "softmax", "Softmax", grown);
    return add_op(root, are_alike ? "n" : "neg", "Neg", shares);
}

static gr_node *add_x(gr_node *root)
{
    return add_source(root, "x", GR_INTS(SIDE, SIDE));
}

static scene open_chain(test_device_settings settings)
{
    scene made = open_scene(settings, NULL);
    gr_node *root = gr_root(made.graph);
    add_result(root, add_chain(root, add_x(root), false), "y");
    return made;
}

static gr_status try_compiling(scene *self, const char *hint, gr_error *error)
{
    gr_plan_destroy(self->plan);
    gr_compile_options options = {sizeof options, .hint = hint, .strict = true,
                                  .costs = self->costs};
    return gr_compile(self->runtime, self->graph, &options, &self->plan, error);
}

static void compile(scene *self, const char *hint)
{
    gr_error error;
    assert_ok(try_compiling(self, hint, &error), error);
}

static size_t count_starts(const scene *self)
{
    return test_device_count(self->device).calls[TEST_START];
}

/* The time of the work on that device whose words contain `work`. The first that fits counts. */
typedef struct given_time {
    const char *device;
    const char *work;
    double nanoseconds;
} given_time;

static void replace_times(scene *self, const given_time *given)
{
    gr_costs *replaced;
    gr_error error;
    assert_ok(gr_costs_create(&replaced, &error), error);
    for (size_t i = 0; self->costs && i < self->costs->tables.count; i++) {
        const gri_cost_table *table = &self->costs->tables.items[i];
        for (size_t j = 0; j < table->costs.count; j++) {
            gri_cost cost = *table->costs.items[j];
            const given_time *row = given;
            while (row->device &&
                   (strcmp(row->device, table->device.name) != 0 || !strstr(cost.work, row->work)))
                row++;
            cost.nanoseconds = row->device ? row->nanoseconds : 1e12;
            require(gri_costs_add(replaced, table->device, cost));
        }
    }
    gr_costs_destroy(self->costs);
    self->costs = replaced;
}

/* The first compilation measures the units, and the second holds the contest that the given times
 * lead to. Whatever is not given takes very long. */
static void compile_with(scene *self, const given_time *given)
{
    for (int round = 0; round < 3; round++) {
        replace_times(self, given);
        size_t known = gr_costs_count(self->costs);
        compile(self, "auto");
        assert_true(round < 2 || gr_costs_count(self->costs) == known);
    }
}

#define TIMES(...) ((const given_time[]){__VA_ARGS__, {0}})
#define HOST default_backend()
#define ALL_BUT_SOFTMAX_IS_FAST(copy)                                                              \
    {"test", "load of", (copy)}, {"test", "Softmax", 5e6}, {"test", " of ", 2.1e5},                \
    {                                                                                              \
        HOST, " of ", 9e5                                                                          \
    }

static const gri_step_report *step_of(const scene *self, const char *op)
{
    const gri_plan_report *report = gri_plan_describe(self->plan);
    for (size_t i = 0; i < report->step_count; i++)
        if (strcmp(report->steps[i].nodes->op, op) == 0 && !strstr(report->steps[i].kernel, "load"))
            return &report->steps[i];
    stop_test(__FILE__, __LINE__, "no step is for %s", op);
}

static void assert_placed(const scene *self, const char *op, const char *backend,
                          const char *reason)
{
    const gri_step_report *step = step_of(self, op);
    assert_string_equal(step->backend, backend);
    if (!strstr(step->reason, reason))
        stop_test(__FILE__, __LINE__, "'%s' is not in '%s'", reason, step->reason);
}

static void run_once(const scene *self, float *result)
{
    uint64_t seed = 1;
    gr_tensor *input = random_tensor(&seed, GR_INTS(SIDE, SIDE));
    gr_run *run;
    gr_tensor output;
    gr_error error;
    assert_ok(gr_run_create(self->plan, &run, &error), error);
    assert_ok(gr_launch(run, input, 1, NULL, &error), error);
    assert_ok(gr_wait(run, &error), error);
    assert_ok(gr_request_tensor(run, 0, GR_HOST, &output, &error), error);
    memcpy(result, output.data, ELEMENTS * sizeof *result);
    gr_run_destroy(run);
    gr_tensor_destroy(input);
}

static void assert_right(scene *self)
{
    float actual[ELEMENTS];
    float expected[ELEMENTS];
    run_once(self, actual);
    compile(self, "reference");
    run_once(self, expected);
    assert_floats_near(actual, expected, ELEMENTS, 1e-4);
}

TEST(each_node_goes_where_it_is_fast_and_the_reason_quotes_the_times)
{
    scene self = open_chain((test_device_settings){0});
    compile_with(&self, TIMES(ALL_BUT_SOFTMAX_IS_FAST(1000), {HOST, "mixed", 1e6}));
    assert_placed(&self, "Exp", "test", "it takes 0.21 ms there and 0.90 ms on ");
    assert_placed(&self, "Softmax", HOST, "it takes 0.90 ms there and 5.00 ms on test");
    assert_placed(&self, "Neg", "test", "0.21 ms there");
    assert_right(&self);
    close_scene(&self);
}

TEST(nodes_that_share_a_name_are_placed_apart)
{
    scene self = open_scene((test_device_settings){0}, NULL);
    gr_node *root = gr_root(self.graph);
    add_result(root, add_chain(root, add_x(root), true), "y");
    compile_with(&self, TIMES(ALL_BUT_SOFTMAX_IS_FAST(1000), {HOST, "mixed", 1e6}));
    assert_placed(&self, "Softmax", HOST, "");
    assert_placed(&self, "Neg", "test", "");
    close_scene(&self);
}

TEST(nothing_moves_if_the_copies_cost_more_than_is_gained)
{
    scene self = open_chain((test_device_settings){0});
    compile_with(&self, TIMES(ALL_BUT_SOFTMAX_IS_FAST(4e5)));
    assert_placed(&self, "Exp", HOST, "0.21 ms on test, but with the copies");
    close_scene(&self);
}

TEST(a_mixture_must_win_as_a_whole_and_by_a_margin)
{
    scene self = open_chain((test_device_settings){0});
    compile_with(
        &self, TIMES(ALL_BUT_SOFTMAX_IS_FAST(1000), {HOST, "mixed", 1.98e6}, {HOST, "graph", 2e6}));
    assert_placed(&self, "Exp", HOST, "but the whole graph takes 2.00 ms this way, 1.98 ms mixed");
    close_scene(&self);
}

TEST(a_back_end_that_is_fast_at_everything_gets_the_whole_graph)
{
    scene self = open_chain((test_device_settings){.ops = "Exp,Neg"});
    compile_with(&self, TIMES({"test", "graph", 1e6}, {"test", "", 1000}, {HOST, "", 3e6}));
    assert_placed(&self, "Exp", "test", "the whole graph takes 1.00 ms this way, 3.00 ms on ");
    assert_placed(&self, "Softmax", HOST, "'test' ");
    assert_right(&self);
    close_scene(&self);
}

TEST(another_hint_pins_its_node)
{
    scene self = open_scene((test_device_settings){0}, NULL);
    gr_node *root = gr_root(self.graph);
    gr_node *first = add_op(root, "abs", "Abs", add_x(root));
    gr_node *last = add_op(root, "sin", "Sin", add_chain(root, first, false));
    gr_set_hint(first, "cpu");
    gr_set_hint(last, "test");
    add_result(root, last, "y");
    compile_with(&self,
                 TIMES({"test", "Sin", 5e6}, ALL_BUT_SOFTMAX_IS_FAST(1000), {HOST, "mixed", 1e6}));
    assert_placed(&self, "Abs", HOST, "its hint is 'cpu'");
    assert_placed(&self, "Exp", "test", "it takes");
    assert_placed(&self, "Sin", "test", "its hint is 'test'");
    assert_right(&self);
    close_scene(&self);
}

TEST(what_follows_a_product_stays_fused_into_it)
{
    scene self = open_scene((test_device_settings){.ops = "Exp"}, NULL);
    uint64_t seed = 1;
    gr_node *root = gr_root(self.graph);
    gr_node *weights = add_random(root, &seed, -1, 1, GR_INTS(SIDE, SIDE));
    gr_node *product = add_op(root, "product", "MatMul", add_x(root), weights);
    add_result(root, add_chain(root, add_op(root, "relu", "Relu", product), false), "y");
    compile_with(&self, TIMES({"test", "", 1000}, {HOST, "mixed", 1}, {HOST, "MatMul+Relu", 1e6},
                              {HOST, " of ", 1e6}));
    assert_int_equal(step_of(&self, "MatMul")->node_count, 2);
    assert_placed(&self, "MatMul", HOST, "");
    assert_right(&self);
    close_scene(&self);
}

TEST(a_second_compilation_measures_nothing)
{
    scene self = open_chain((test_device_settings){0});
    compile(&self, "auto");
    size_t starts = count_starts(&self);
    const char *first = step_of(&self, "Exp")->backend;
    assert_true(starts > 0);
    compile(&self, "auto");
    assert_int_equal(count_starts(&self), starts);
    assert_string_equal(step_of(&self, "Exp")->backend, first);
    close_scene(&self);
}

TEST(late_news_from_a_queue_does_not_make_the_next_step_look_free)
{
    assert_true(gri_typical_time((double[]){900, 100, 2, 101, 99}, 5, true) == 100);
    assert_true(gri_typical_time((double[]){900, 100}, 2, true) == 100);
    assert_true(gri_typical_time((double[]){900, 120, 100, 130}, 4, false) == 100);
}

TEST(a_view_is_not_said_to_lack_other_back_ends)
{
    scene self = open_scene((test_device_settings){0}, NULL);
    gr_node *root = gr_root(self.graph);
    add_result(root, add_op(root, "flat", "Flatten", add_x(root)), "flat_x");
    add_result(root, add_chain(root, add_source(root, "z", GR_INTS(SIDE, SIDE)), false), "y");
    compile_with(&self, TIMES({HOST, "", 1000}));
    assert_placed(&self, "Flatten", HOST, "it has no work of its own to measure");
    close_scene(&self);
}

static bool has_times_for(const gr_costs *costs, const char *name)
{
    for (size_t i = 0; i < costs->tables.count; i++)
        if (strcmp(costs->tables.items[i].device.name, name) == 0)
            return true;
    return false;
}

static void restart_with_opencl(scene *self, const char *device)
{
    gr_error error;
    gr_runtime_destroy(self->runtime);
    gr_runtime_options options = {sizeof options, .opencl_device = device};
    assert_ok(gr_runtime_create(2, &options, &self->runtime, &error), error);
}

TEST(opencl_on_the_hosts_processor_is_tried_only_on_request)
{
    scene self = open_chain((test_device_settings){0});
    gr_error error;
    restart_with_opencl(&self, NULL);
    if (try_compiling(&self, "opencl", &error) != GR_OK ||
        try_compiling(&self, "gpu", &error) == GR_OK) {
        close_scene(&self);
        skip();
    }
    assert_ok(gr_costs_create(&self.costs, &error), error);
    compile(&self, "auto");
    assert_false(has_times_for(self.costs, "opencl"));

    restart_with_opencl(&self, "");
    compile_with(&self, TIMES({"opencl", "", 1000}, {HOST, "", 1e6}));
    assert_placed(&self, "Exp", "opencl", "the whole graph takes");
    assert_right(&self);
    close_scene(&self);
}

TEST(no_device_is_opened_without_the_hint)
{
    scene self = open_chain((test_device_settings){0});
    compile(&self, NULL);
    assert_int_equal(test_device_count(self.device).calls[TEST_OPEN], 0);
    close_scene(&self);
}

TEST(a_device_that_fails_its_rehearsal_is_left_out_with_the_reason)
{
    for (int call = TEST_PREPARE; call < TEST_ANY_CALL; call++) {
        for (size_t nth = 1; nth <= 2; nth++) {
            scene self = open_chain((test_device_settings){0});
            test_device_fail(self.device, (test_device_call)call, nth,
                             call >= TEST_START && nth == 2);
            for (int round = 0; round < 2; round++) {
                compile(&self, "auto");
                assert_placed(&self, "Exp", HOST, "test failed its rehearsal: ");
                assert_placed(&self, "Exp", HOST, TEST_DEVICE_FAILURE);
            }
            close_scene(&self);
        }
    }
}

TEST(a_graph_that_fails_on_made_up_inputs_stays_on_the_host)
{
    scene self = open_scene((test_device_settings){0}, NULL);
    gr_node *root = gr_root(self.graph);
    gr_node *x = add_x(root);
    gr_node *place = add_op(root, "place", "Cast", x);
    gr_set_int(place, "to", GR_INT64);
    gr_node *beyond = add_op(root, "beyond", "Add", place, add_ints(root, GR_INTS(SIDE)));
    add_result(root, add_op(root, "pick", "GatherElements", x, beyond), "y");
    compile(&self, "auto");
    assert_placed(&self, "Cast", HOST, "the graph failed its rehearsal: node 'pick'");
    close_scene(&self);
}

static gr_status pass_on(gr_call *call)
{
    ++*(atomic_int *)gr_call_user(call);
    memcpy(output_data(call, 0), input_data(call, 0), ELEMENTS * sizeof(float));
    return GR_OK;
}

static gr_status make_state(gr_call *call, void **made)
{
    ++*(atomic_int *)gr_call_user(call);
    *made = NULL;
    return GR_OK;
}

TEST(a_rehearsal_calls_no_function_but_measures_the_nodes_around_it)
{
    scene self = open_scene((test_device_settings){0}, NULL);
    atomic_int calls = 0;
    gr_function plain =
        *FUNCTION(pass_on, .user = &calls,
                  PORTS({"in", GR_IN, GR_FLOAT32, GR_ANY}, {"out", GR_OUT, GR_FLOAT32, GR_ANY}));
    gr_function stateful = plain;
    stateful.name = "stateful";
    stateful.create_state = make_state;
    stateful.opencl_source = "kernel void stateful(global float *in, global float *out) {}";
    gr_node *root = gr_root(self.graph);
    gr_node *first = gr_create_function_node(root, "first", &plain);
    gr_node *second = gr_create_function_node(root, "second", &stateful);
    gr_create_edge(add_op(root, "abs", "Abs", add_x(root)), first, GR_ALL_TO_ALL, 0, 0);
    gr_create_edge(add_chain(root, first, false), second, GR_ALL_TO_ALL, 0, 0);
    add_result(root, second, "y");
    compile_with(&self, TIMES(ALL_BUT_SOFTMAX_IS_FAST(1000), {HOST, "mixed", 1e6}));
    assert_int_equal(calls, 0);
    assert_placed(&self, "Abs", "test", "it takes");
    assert_placed(&self, "pass_on", HOST, "'auto' cannot rehearse it");
    assert_placed(&self, "Exp", "test", "it takes");
    assert_right(&self);
    close_scene(&self);
}

TEST(what_has_a_dynamic_shape_is_left_out)
{
    scene self = open_scene((test_device_settings){0}, NULL);
    gr_node *root = gr_root(self.graph);
    gr_node *last = add_chain(root, add_x(root), false);
    add_result(root, last, "y");
    add_result(root, add_op(root, "abs", "Abs", add_op(root, "places", "NonZero", last)), "z");
    compile_with(&self, TIMES(ALL_BUT_SOFTMAX_IS_FAST(1000), {HOST, "mixed", 1e6}));
    assert_placed(&self, "Neg", "test", "it takes");
    assert_placed(&self, "Abs", HOST, "'auto' cannot rehearse it");
    assert_right(&self);
    close_scene(&self);
}

TEST(what_is_under_a_map_stays_on_the_host)
{
    scene self = open_scene((test_device_settings){0}, NULL);
    gr_node *root = gr_root(self.graph);
    gr_node *map = gr_make_map(gr_create_internal_node(root, "each"));
    add_result(map, add_op(map, "abs", "Abs", add_source(map, "row", GR_INTS(SIDE))), "result");
    gr_create_edge(add_chain(root, add_x(root), false), map, GR_ALL_TO_ALL, 0, 0);
    add_result(root, map, "y");
    compile_with(&self, TIMES({"test", "", 1000}));
    assert_placed(&self, "Neg", "test", "the whole graph");
    size_t starts = count_starts(&self);
    assert_right(&self);
    assert_int_equal(count_starts(&self) - starts, 3);
    close_scene(&self);
}

static bool claims_functions(void *device, const gr_operation *operation)
{
    (void)device;
    return operation->function;
}

static gr_status prepare_nothing(void *device, const gr_operation *operation, gr_kernel *kernel,
                                 gr_error *error)
{
    (void)device, (void)error;
    kernel->name = operation->instances[0] == ELEMENTS ? "all" : "one";
    return GR_OK;
}

static gr_status start_nothing(void *queue, void *kernel, const gr_tensor *const *inputs,
                               const gr_tensor *const *outputs, gr_error *error)
{
    (void)queue, (void)kernel, (void)inputs, (void)outputs, (void)error;
    return GR_OK;
}

static gr_status count_instances(gr_call *call)
{
    gr_range range = gr_call_range(call);
    *(atomic_int *)gr_call_user(call) += (int)(range.end - range.first);
    return GR_OK;
}

TEST(a_function_that_brings_opencl_source_is_measured)
{
    static const gr_backend idle = {GR_BACKEND_VERSION, "idle", .claims = claims_functions,
                                    .prepare = prepare_nothing, .start = start_nothing};
    scene self = open_scene((test_device_settings){0}, NULL);
    gr_error error;
    assert_ok(gr_registry_add_backend(self.registry, &idle, &error), error);
    gr_runtime_destroy(self.runtime);
    self.runtime = start_runtime(self.registry, NULL);
    atomic_int instances[2] = {0};
    gr_node *root = gr_root(self.graph);
    gr_node *portable =
        gr_create_function_node(root, "portable",
                                FUNCTION(count_instances, .user = &instances[0], .grain = 1,
                                         .opencl_source = "kernel void count_instances() {}"));
    gr_set_instances(portable, GR_INTS(ELEMENTS));
    gr_create_function_node(
        root, "plain",
        &(gr_function){sizeof(gr_function), "plain", count_instances, &instances[1]});
    compile_with(&self, TIMES({"idle", "", 1000}));
    assert_placed(&self, "count_instances", "idle", "the whole graph");
    assert_string_equal(step_of(&self, "count_instances")->kernel, "all");
    assert_placed(&self, "plain", HOST, "'auto' cannot rehearse it");
    assert_true(instances[0] >= ELEMENTS);
    assert_int_equal(instances[1], 0);
    close_scene(&self);
}

static void compile_beside(void *argument)
{
    scene *self = argument;
    try_compiling(self, "auto", NULL);
}

TEST(threads_that_share_costs_agree_on_the_placement)
{
    scene self = open_chain((test_device_settings){0});
    scene others[3] = {self, self, self};
    uv_thread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        require(uv_thread_create(&threads[i], compile_beside, &others[i]) == 0);
    for (size_t i = 0; i < 3; i++)
        uv_thread_join(&threads[i]);
    compile(&self, "auto");
    for (size_t i = 0; i < 3; i++) {
        require(others[i].plan);
        assert_placed(&others[i], "Exp", step_of(&self, "Exp")->backend,
                      step_of(&self, "Exp")->reason);
        gr_plan_destroy(others[i].plan);
    }
    close_scene(&self);
}

TEST(whichever_allocation_fails_nothing_leaks)
{
    for (size_t refused = 1, requests = 1; refused <= requests; refused++) {
        ledger books = {0};
        gr_allocator allocator = ledger_allocator(&books);
        scene self = open_scene((test_device_settings){.is_synchronous = true}, &allocator);
        gr_node *root = gr_root(self.graph);
        add_result(root, add_chain(root, add_x(root), false), "y");
        size_t before = books.requests;
        books.refused = before + refused;
        gr_status status = try_compiling(&self, "auto", NULL);
        assert_true(status == GR_OK || status == GR_NO_MEMORY);
        requests = books.requests - before + (status != GR_OK);
        close_scene(&self);
        assert_int_equal(books.outstanding, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_node_goes_where_it_is_fast_and_the_reason_quotes_the_times),
        cmocka_unit_test(nodes_that_share_a_name_are_placed_apart),
        cmocka_unit_test(nothing_moves_if_the_copies_cost_more_than_is_gained),
        cmocka_unit_test(a_mixture_must_win_as_a_whole_and_by_a_margin),
        cmocka_unit_test(a_back_end_that_is_fast_at_everything_gets_the_whole_graph),
        cmocka_unit_test(another_hint_pins_its_node),
        cmocka_unit_test(what_follows_a_product_stays_fused_into_it),
        cmocka_unit_test(a_second_compilation_measures_nothing),
        cmocka_unit_test(late_news_from_a_queue_does_not_make_the_next_step_look_free),
        cmocka_unit_test(a_view_is_not_said_to_lack_other_back_ends),
        cmocka_unit_test(opencl_on_the_hosts_processor_is_tried_only_on_request),
        cmocka_unit_test(no_device_is_opened_without_the_hint),
        cmocka_unit_test(a_device_that_fails_its_rehearsal_is_left_out_with_the_reason),
        cmocka_unit_test(a_graph_that_fails_on_made_up_inputs_stays_on_the_host),
        cmocka_unit_test(a_rehearsal_calls_no_function_but_measures_the_nodes_around_it),
        cmocka_unit_test(what_has_a_dynamic_shape_is_left_out),
        cmocka_unit_test(what_is_under_a_map_stays_on_the_host),
        cmocka_unit_test(a_function_that_brings_opencl_source_is_measured),
        cmocka_unit_test(threads_that_share_costs_agree_on_the_placement),
        cmocka_unit_test(whichever_allocation_fails_nothing_leaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
