/* C functions: ports, attributes, shapes, state, and failing. */
#include "support/functions.h"

#include <stdlib.h>
#include <string.h>

static gr_graph *graph;
static gr_node *root;
static gr_error error;

static gr_node *start(void)
{
    graph = gr_graph_create();
    root = gr_root(graph);
    return add_source(root, "x", GR_INTS(4));
}

static gr_node *add_function(const char *name, const gr_function *function, gr_node *source)
{
    gr_node *node = gr_create_function_node(root, name, function);
    if (source)
        gr_create_edge(source, node, GR_ALL_TO_ALL, 0, 0);
    return node;
}

static fixture compile(void)
{
    fixture running = fixture_start(graph, 2, NULL);
    gr_graph_destroy(graph);
    return running;
}

static gr_status try_on(const fixture *running, const float *x)
{
    gr_tensor input = gr_tensor_wrap(x, GR_FLOAT32, GR_INTS(4));
    assert_ok(gr_launch(running->run, &input, 1, NULL, &error), error);
    return gr_wait(running->run, &error);
}

static void assert_gives(const fixture *running, const float *x, const float *expected,
                         size_t count)
{
    assert_ok(try_on(running, x), error);
    gr_tensor output = fixture_output(running, 0);
    assert_int_equal(gr_tensor_count(&output), count);
    assert_floats_near(output.data, expected, count, 0);
}

#define FLOATS(...) ((float[]){__VA_ARGS__})

static gr_status scale(gr_call *call)
{
    const float *x = input_data(call, 0);
    const gr_tensor *offset = gr_call_input(call, 1);
    for (size_t i = 0; i < gr_tensor_count(gr_call_input(call, 0)); i++)
        ((float *)output_data(call, 0))[i] =
            x[i] * gr_call_float(call, "by", 2) + (offset ? *(float *)offset->data : 0);
    return GR_OK;
}

static const gr_function *const scaling = FUNCTION(
    scale,
    PORTS({"x", GR_IN, GR_FLOAT32, GR_ANY}, {"y", GR_OUT, GR_NO_TYPE, GR_ANY},
          {"offset", GR_IN | GR_OPTIONAL, GR_FLOAT32}),
    .attributes = &(gr_function_attribute){"by", GR_FLOAT_ATTRIBUTE}, .attribute_count = 1);

TEST(functions_mix_with_ops_and_keep_their_attributes)
{
    gr_node *x = start();
    gr_node *first = add_function("first", scaling, add_op(root, NULL, "Relu", x));
    gr_set_int(first, "by", -3);
    gr_node *second = add_function("second", scaling, add_op(root, NULL, "Abs", first));
    gr_tensor one = gr_tensor_wrap(FLOATS(1), GR_FLOAT32, NULL, 0);
    gr_create_edge(gr_create_constant_node(root, NULL, &one), second, GR_ALL_TO_ALL, 0, 1);
    add_result(root, second, "y");
    fixture running = compile();
    assert_gives(&running, FLOATS(1, -2, 3, 4), FLOATS(7, 1, 19, 25), 4);
    fixture_stop(&running);
}

TEST(a_functions_output_can_be_kept_by_its_ports_name)
{
    add_function("twice", scaling, start());
    gr_compile_options options = {
        .size = sizeof options, .keep = (const char *[]){"twice:y"}, .keep_count = 1};
    fixture running = fixture_start(graph, 0, &options);
    assert_gives(&running, FLOATS(1, 2, 3, 4), FLOATS(2, 4, 6, 8), 4);
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

TEST(a_function_sees_a_convolutions_output_row_major)
{
    start();
    gr_node *image = add_op(root, NULL, "Reshape", add_source(root, "image", GR_INTS(4)),
                            add_ints(root, GR_INTS(1, 1, 2, 2)));
    gr_tensor filter = gr_tensor_wrap(FLOATS(1, 10), GR_FLOAT32, GR_INTS(2, 1, 1, 1));
    add_result(root,
               add_function(
                   NULL, scaling,
                   add_op(root, NULL, "Conv", image, gr_create_constant_node(root, NULL, &filter))),
               "y");
    fixture running = compile();
    gr_tensor input = gr_tensor_wrap(FLOATS(1, 2, 3, 4), GR_FLOAT32, GR_INTS(4));
    fixture_run(&running, (gr_tensor[]){input, input}, 2);
    assert_floats_near(fixture_output(&running, 0).data, FLOATS(2, 4, 6, 8, 20, 40, 60, 80), 8, 0);
    fixture_stop(&running);
}

TEST(mistakes_in_using_a_function_name_the_node_and_port)
{
    start();
    add_function("f", scaling, NULL);
    assert_refused(graph, NULL, GR_INVALID, "node 'f' (scale): input 0 (x) is not connected");
    start();
    add_function("f", scaling, add_ints(root, GR_INTS(1)));
    assert_refused(graph, NULL, GR_INVALID,
                   "input 0 (x) is declared as float32 [...], but gets int64 [1]");
    gr_set_float(add_function("f", scaling, start()), "bye", 1);
    assert_refused(graph, NULL, GR_INVALID, "scale has no attribute 'bye'; did you mean 'by'?");
    gr_set_string(add_function("f", scaling, start()), "by", "two");
    assert_refused(graph, NULL, GR_INVALID, "attribute 'by' is a string, but must be a float");
    start();
    add_function("f", FUNCTION(scale, PORTS({"y", GR_OUT, GR_FLOAT32, 1, {GR_ANY}})), NULL);
    assert_refused(graph, NULL, GR_INVALID, "output 0 (y): it is still float32 [?]");
    start();
    add_function("f", FUNCTION(scale, PORTS({"y", GR_OUT | GR_OPTIONAL})), NULL);
    assert_refused(graph, NULL, GR_INVALID, "function 'scale': port 0: 'y' has the flags 0x4");
    gr_node *x = start();
    gr_create_edge(x, add_function("f", scaling, x), GR_ALL_TO_ALL, GR_NO_PORT, GR_NO_PORT);
    assert_refused(graph, NULL, GR_INVALID, "both must be C functions");
}

static gr_status increment(gr_call *call)
{
    for (size_t i = 0; i < gr_tensor_count(gr_call_output(call, 0)); i++)
        ((float *)output_data(call, 0))[i]++;
    return input_data(call, 0) == output_data(call, 0) ? GR_OK : gr_call_fail(call, "not in place");
}

static const gr_function *const incrementing =
    FUNCTION(increment, PORTS({"x", GR_IN_OUT, GR_FLOAT32, GR_ANY}));

TEST(an_in_out_port_writes_the_callers_memory_however_it_is_aligned)
{
    gr_node *last = add_function(NULL, incrementing, add_function(NULL, incrementing, start()));
    add_result(root, add_op(root, NULL, "Neg", last), "y");
    fixture running = compile();
    for (size_t offset = 0; offset < 2; offset++) {
        float storage[5];
        void *x = memcpy((char *)storage + offset, FLOATS(1, 2, 3, 4), sizeof(float[4]));
        assert_gives(&running, x, FLOATS(-3, -4, -5, -6), 4);
        assert_memory_equal(x, FLOATS(3, 4, 5, 6), sizeof(float[4]));
    }
    fixture_stop(&running);
}

TEST(an_in_out_port_never_changes_a_constant_or_a_default)
{
    gr_node *x = start();
    gr_tensor value = gr_tensor_wrap(FLOATS(1, 2, 3, 4), GR_FLOAT32, GR_INTS(4));
    gr_set_default(root, 0, &value);
    add_result(root, add_function(NULL, incrementing, x), "from default");
    add_result(root, add_function(NULL, incrementing, gr_create_constant_node(root, NULL, &value)),
               "from constant");
    fixture running = compile();
    for (int launch = 0; launch < 2; launch++) {
        fixture_run(&running, NULL, 0);
        for (int output = 0; output < 2; output++)
            assert_floats_near(fixture_output(&running, output).data, FLOATS(2, 3, 4, 5), 4, 0);
    }
    fixture_stop(&running);
}

TEST(an_in_out_port_must_be_its_values_only_reader_even_through_a_view)
{
    gr_node *x = start();
    gr_node *value = add_op(root, NULL, "Relu", x);
    add_function("f", incrementing, add_op(root, NULL, "Flatten", value));
    add_result(root, add_op(root, NULL, "Neg", value), "y");
    assert_refused(graph, NULL, GR_INVALID, "node 'f' (increment): input 0 (x) is in-out");
}

static gr_node *copy_of(gr_node *matrix, int way)
{
    if (way == 0)
        return add_op(root, NULL, "Gather", matrix, add_ints(root, GR_INTS(1)));
    gr_node *copy = add_op(root, NULL, "Transpose", matrix);
    gr_set_ints(copy, "perm", GR_INTS(way - 1, 2 - way));
    return copy;
}

/* A Gather of a narrowed row, a Transpose that moves nothing, and one that is done only once. */
TEST(an_in_out_port_writes_only_its_own_copy_even_where_the_plan_saves_copies)
{
    const float expected[][4] = {{7, 9}, {3, 5, 7, 9}, {3, 7, 5, 9}};
    for (int trial = 0; trial < 6; trial++) {
        int way = trial / 2;
        gr_node *x = start();
        x = add_op(root, NULL, "Relu",
                   add_op(root, NULL, "Reshape", x, add_ints(root, GR_INTS(2, 2))));
        gr_node *copies[] = {copy_of(x, way), copy_of(x, way)};
        gr_node *written = add_function(NULL, incrementing, copies[trial % 2]);
        add_result(root, add_op(root, NULL, "Add", written, copies[1 - trial % 2]), "y");
        fixture running = compile();
        assert_gives(&running, FLOATS(1, 2, 3, 4), expected[way], way == 0 ? 2 : 4);
        fixture_stop(&running);
    }
}

static gr_status advance_pointer(gr_call *call)
{
    return gr_call_set_pointer(call, 0, (char *)input_data(call, 0) + 1);
}

static gr_status mark_pointee(gr_call *call)
{
    *(char *)output_data(call, 0) = '!';
    return GR_OK;
}

TEST(opaque_pointers_pass_between_functions_and_the_host_but_not_through_ops)
{
    start();
    gr_node *advance = add_function(
        "advance",
        FUNCTION(advance_pointer, PORTS({"p", GR_IN, GR_POINTER}, {"q", GR_OUT, GR_POINTER})),
        NULL);
    gr_bind_input(advance, gr_add_input(root, "text", GR_POINTER, NULL, 0), 0);
    gr_node *mark =
        add_function("mark", FUNCTION(mark_pointee, PORTS({"p", GR_IN_OUT, GR_POINTER})), advance);
    add_result(root, mark, "marked");
    fixture running = fixture_start(graph, 2, NULL);
    char text[] = "abc";
    fixture_run(&running,
                (gr_tensor[]){gr_tensor_wrap(FLOATS(0, 0, 0, 0), GR_FLOAT32, GR_INTS(4)),
                              gr_tensor_wrap(text, GR_POINTER, NULL, 0)},
                2);
    assert_string_equal(text, "a!c");
    assert_ptr_equal(fixture_output(&running, 0).data, text + 1);
    fixture_stop(&running);
    add_op(root, "op", "Identity", mark);
    assert_refused(graph, NULL, GR_INVALID, "opaque pointer, which only C functions take");
}

/* Keeps the positive elements, growing its output one at a time. */
static gr_status keep_positive(gr_call *call)
{
    const float *x = input_data(call, 0);
    for (int64_t i = 0, kept = 0; i < 4; i++) {
        if (x[i] <= 0)
            continue;
        gr_status status = gr_call_set_shape(call, 0, GR_FLOAT32, GR_INTS(kept + 1));
        if (status != GR_OK)
            return status;
        ((float *)output_data(call, 0))[kept++] = x[i];
    }
    return GR_OK;
}

static const gr_function *const filtering =
    FUNCTION(keep_positive, PORTS({"x", GR_IN, GR_FLOAT32, 1, {4}},
                                  {"kept", GR_OUT | GR_DYNAMIC, GR_FLOAT32, 1, {GR_ANY}}));

TEST(an_extent_that_a_function_sets_flows_through_ops_and_functions)
{
    gr_node *kept = add_function(NULL, filtering, start());
    gr_node *twice = add_op(root, NULL, "Concat", kept, add_op(root, NULL, "Neg", kept));
    gr_set_int(twice, "axis", 0);
    add_result(root, add_function(NULL, incrementing, add_function(NULL, scaling, twice)), "y");
    fixture running = compile();
    gr_port port = {.size = sizeof port};
    require(gr_plan_output(running.plan, 0, &port));
    assert_int_equal(port.tensor.rank, GR_ANY);
    assert_gives(&running, FLOATS(0, 5, -1, 0), FLOATS(11, -9), 2);
    assert_gives(&running, FLOATS(1, 2, -1, 3), FLOATS(3, 5, 7, -1, -3, -5), 6);
    assert_gives(&running, FLOATS(0, 0, 0, 0), NULL, 0);
    fixture_stop(&running);
}

TEST(a_heavy_op_after_a_dynamic_output_takes_the_tuned_path_for_each_shape)
{
    enum {
        WIDTH = 300
    };
    static float ones[WIDTH * WIDTH];
    for (size_t i = 0; i < (size_t)WIDTH * WIDTH; i++)
        ones[i] = 1;
    gr_node *kept = add_function(NULL, filtering, start());
    gr_tensor row = gr_tensor_wrap(ones, GR_FLOAT32, GR_INTS(WIDTH));
    gr_tensor square = gr_tensor_wrap(ones, GR_FLOAT32, GR_INTS(WIDTH, WIDTH));
    gr_node *column = add_op(root, NULL, "Unsqueeze", kept, add_ints(root, GR_INTS(1)));
    gr_node *rows = add_op(root, NULL, "Mul", column, gr_create_constant_node(root, NULL, &row));
    gr_node *product =
        add_op(root, "product", "MatMul", rows, gr_create_constant_node(root, NULL, &square));
    add_result(root, add_op(root, NULL, "ReduceMax", product, add_ints(root, GR_INTS(1))), "y");
    fixture running = compile();
    assert_gives(&running, FLOATS(1, 0, 2, 0), FLOATS(300, 600), 2);
    assert_gives(&running, FLOATS(0, 3, 4, 0), FLOATS(900, 1200), 2);
    assert_gives(&running, FLOATS(0, 0, 0, 0), NULL, 0);
    gr_launch_options traced = {.size = sizeof traced};
    assert_ok(gr_trace_create(1000, &traced.trace, &error), error);
    gr_tensor input = gr_tensor_wrap(FLOATS(1, 1, 1, 1), GR_FLOAT32, GR_INTS(4));
    assert_ok(gr_launch(running.run, &input, 1, &traced, &error), error);
    assert_ok(gr_wait(running.run, &error), error);
    assert_gives(&running, FLOATS(1, 2, 3, 0), FLOATS(300, 600, 900), 3);
    fixture_stop(&running);
    bool tuned = false;
    gr_event event = {.size = sizeof event};
    for (size_t i = 0; gr_trace_event(traced.trace, i, &event); i++)
        tuned = tuned || (strcmp(event.node, "product") == 0 && strcmp(event.kernel, "gemm") == 0);
    gr_trace_destroy(traced.trace);
    assert_true(tuned);
}

TEST(what_is_wrong_with_a_dynamic_shape_is_found_in_the_run_and_the_rest_earlier)
{
    gr_node *x = start();
    add_result(root, add_op(root, "sum", "Add", add_function(NULL, filtering, x), x), "y");
    fixture running = compile();
    assert_fails(try_on(&running, FLOATS(1, 1, 0, 0)), error, GR_INVALID, "node 'sum' (Add): ");
    assert_gives(&running, FLOATS(1, 0, 0, 0), FLOATS(2, 1, 1, 1), 4);
    fixture_stop(&running);

    add_function("again", filtering, add_function(NULL, filtering, start()));
    running = compile();
    assert_fails(try_on(&running, FLOATS(1, 1, 0, 0)), error, GR_INVALID,
                 "node 'again' (keep_positive): input 0 (x) is declared as float32 [4], but gets "
                 "float32 [2]");
    fixture_stop(&running);

    gr_node *kept = add_function(NULL, filtering, start());
    gr_set_int(add_op(root, NULL, "Softmax", kept), "axes", 0);
    assert_refused(graph, NULL, GR_INVALID, "did you mean 'axis'?");
}

static gr_status leave_shapes(gr_call *call)
{
    (void)call;
    return GR_OK;
}

TEST(only_a_dynamic_output_of_a_single_instance_can_be_resized_while_running)
{
    gr_function ruled = *filtering;
    ruled.shape_rule = leave_shapes;
    gr_set_instances(add_function(NULL, &ruled, start()), GR_INTS(2));
    fixture running = compile();
    assert_fails(try_on(&running, FLOATS(1, 1, 0, 0)), error, GR_INVALID,
                 "only its shape rule can");
    fixture_stop(&running);

    add_function(NULL,
                 FUNCTION(keep_positive, PORTS({"x", GR_IN, GR_FLOAT32, 1, {4}},
                                               {"kept", GR_OUT, GR_FLOAT32, 1, {GR_ANY}})),
                 start());
    running = compile();
    assert_fails(try_on(&running, FLOATS(1, 1, 0, 0)), error, GR_INVALID,
                 "output 0 (kept): it is not dynamic, so it must stay float32 [4]");
    fixture_stop(&running);
}

static gr_status shape_ramp(gr_call *call)
{
    ++*(int *)gr_call_user(call);
    int64_t length = (int64_t)(*(float *)input_data(call, 0));
    return gr_call_set_shape(call, 0, GR_FLOAT32, GR_INTS(length));
}

static gr_status ramp(gr_call *call)
{
    for (gr_range range = gr_call_range(call); range.first < range.end; range.first++)
        for (int64_t i = range.first; i < gr_call_output(call, 0)->shape[0]; i += 2)
            ((float *)output_data(call, 0))[i] = (float)i;
    return GR_OK;
}

TEST(a_shape_rule_runs_once_on_constants_and_otherwise_in_each_run)
{
    for (int constant = 0; constant < 2; constant++) {
        int calls = 0;
        gr_node *x = start();
        gr_tensor length = gr_tensor_wrap(FLOATS(-3), GR_FLOAT32, NULL, 0);
        gr_node *source =
            constant ? add_op(root, NULL, "Neg", gr_create_constant_node(root, NULL, &length)) : x;
        gr_node *node =
            add_function(NULL,
                         FUNCTION(ramp, .user = &calls, .shape_rule = shape_ramp,
                                  PORTS({"length", GR_IN | GR_DECIDES_SHAPE, GR_FLOAT32, GR_ANY},
                                        {"y", GR_OUT, GR_FLOAT32, 1, {GR_ANY}})),
                         source);
        gr_set_instances(node, GR_INTS(2));
        add_result(root, node, "y");
        fixture running = compile();
        assert_gives(&running, FLOATS(3, 0, 0, 0), FLOATS(0, 1, 2), 3);
        assert_gives(&running, FLOATS(5, 0, 0, 0), FLOATS(0, 1, 2, 3, 4), constant ? 3 : 5);
        assert_int_equal(calls, constant ? 1 : 2);
        fixture_stop(&running);
    }
}

static gr_status create_total(gr_call *call, void **state)
{
    int *alive = gr_call_user(call);
    if (*alive == 2)
        return gr_call_fail(call, "only %d at a time", *alive);
    ++*alive;
    *state = calloc(gr_tensor_count(gr_call_input(call, 0)), sizeof(float));
    return GR_OK;
}

static void destroy_total(void *alive, void *state)
{
    --*(int *)alive;
    free(state);
}

static gr_status accumulate(gr_call *call)
{
    float *total = gr_call_state(call);
    for (size_t i = 0; i < 4; i++)
        ((float *)output_data(call, 0))[i] = total[i] += ((float *)input_data(call, 0))[i];
    return GR_OK;
}

TEST(each_run_has_its_own_state)
{
    int alive = 0;
    gr_node *node = add_function(
        "sum",
        FUNCTION(accumulate, .user = &alive, .create_state = create_total,
                 .destroy_state = destroy_total,
                 PORTS({"x", GR_IN, GR_FLOAT32, 1, {4}}, {"y", GR_OUT, GR_FLOAT32, 1, {4}})),
        start());
    add_result(root, node, "y");
    fixture running = compile();
    fixture other = running;
    gr_run *third;
    assert_ok(gr_run_create(running.plan, &other.run, &error), error);
    assert_fails(gr_run_create(running.plan, &third, &error), error, GR_FAILED,
                 "node 'sum' (accumulate): only 2 at a time");
    assert_gives(&running, FLOATS(1, 2, 3, 4), FLOATS(1, 2, 3, 4), 4);
    assert_gives(&other, FLOATS(5, 5, 5, 5), FLOATS(5, 5, 5, 5), 4);
    assert_gives(&running, FLOATS(1, 1, 1, 1), FLOATS(2, 3, 4, 5), 4);
    gr_run_destroy(other.run);
    fixture_stop(&running);
    assert_int_equal(alive, 0);
}

static gr_status misread_and_create_total(gr_call *call, void **total)
{
    gr_call_float(call, "undeclared", 0);
    return create_total(call, total);
}

TEST(state_that_was_made_by_a_failed_call_is_destroyed)
{
    int alive = 0;
    gr_node *node = add_function(
        "sum",
        FUNCTION(accumulate, .user = &alive, .create_state = misread_and_create_total,
                 .destroy_state = destroy_total,
                 PORTS({"x", GR_IN, GR_FLOAT32, 1, {4}}, {"y", GR_OUT, GR_FLOAT32, 1, {4}})),
        start());
    add_result(root, node, "y");
    gr_runtime *runtime;
    gr_plan *plan;
    gr_run *run;
    assert_ok(gr_runtime_create(0, NULL, &runtime, &error), error);
    assert_ok(gr_compile_and_destroy(runtime, graph, NULL, &plan, &error), error);
    assert_fails(gr_run_create(plan, &run, &error), error, GR_INVALID, "'undeclared'");
    assert_int_equal(alive, 0);
    gr_plan_destroy(plan);
    gr_runtime_destroy(runtime);
}

TEST(a_delay_edge_closes_a_loop_from_launch_to_launch)
{
    gr_node *x = start();
    gr_node *sum = add_op(root, "sum", "Add", x);
    gr_tensor initial = gr_tensor_wrap(FLOATS(100, 200, 300, 400), GR_FLOAT32, GR_INTS(4));
    gr_create_delay(add_function(NULL, scaling, sum), sum, &initial, 0, 1);
    add_result(root, sum, "y");
    fixture running = compile();
    assert_gives(&running, FLOATS(1, 2, 3, 4), FLOATS(101, 202, 303, 404), 4);
    assert_gives(&running, FLOATS(1, 1, 1, 1), FLOATS(203, 405, 607, 809), 4);
    fixture_stop(&running);

    x = start();
    sum = add_op(root, "sum", "Add", x);
    initial.shape[0] = 1;
    gr_create_delay(sum, sum, &initial, 0, 1);
    assert_refused(
        graph, NULL, GR_INVALID,
        "node 'sum' (Add): its delay edge starts as float32 [1], but then brings float32 [4]");
}

static gr_status refuse_negative(gr_call *call)
{
    float first = *(float *)input_data(call, 0);
    if (first < -1)
        return gr_call_fail(call, "%g is negative", first);
    return first < 0 ? GR_TIMED_OUT : GR_OK;
}

static gr_status count_call(gr_call *call)
{
    ++*(int *)gr_call_user(call);
    return GR_OK;
}

TEST(a_failing_function_names_itself_and_stops_what_follows_in_that_launch_only)
{
    int calls = 0;
    gr_node *check = add_function(
        "check", FUNCTION(refuse_negative, PORTS({"x", GR_IN, GR_FLOAT32, GR_ANY})), start());
    gr_create_edge(check, add_function(NULL, FUNCTION(count_call, .user = &calls), NULL),
                   GR_ALL_TO_ALL, GR_NO_PORT, GR_NO_PORT);
    fixture running = compile();
    assert_fails(try_on(&running, FLOATS(-2, 0, 0, 0)), error, GR_FAILED,
                 "node 'check' (refuse_negative): -2 is negative");
    assert_fails(try_on(&running, FLOATS(-1, 0, 0, 0)), error, GR_FAILED,
                 "it returned status 11, and gave no reason");
    assert_int_equal(calls, 0);
    assert_ok(try_on(&running, FLOATS(1, 0, 0, 0)), error);
    assert_int_equal(calls, 1);
    gr_counters counters = {.size = sizeof counters};
    require(gr_run_counters(running.run, &counters));
    assert_true(counters.done == 1 && counters.failed == 2 &&
                counters.worst_latency == counters.total_latency);
    fixture_stop(&running);
}

TEST(a_dynamic_output_that_could_never_get_a_shape_is_refused)
{
    const char *reason = "output 0 (kept) is dynamic and the node has several instances";
    gr_set_instances(add_function(NULL, filtering, start()), GR_INTS(1, 2));
    assert_refused(graph, NULL, GR_INVALID, reason);
    gr_set_extent_from(add_function(NULL, filtering, start()), 0, 0, 0);
    assert_refused(graph, NULL, GR_INVALID, reason);

    gr_node *x = start();
    gr_node *outer = gr_create_internal_node(root, "outer");
    gr_set_instances(outer, GR_INTS(3));
    int input = gr_add_input(outer, "x", GR_FLOAT32, GR_INTS(4));
    gr_bind_input(gr_create_function_node(outer, NULL, filtering), input, 0);
    gr_create_edge(x, outer, GR_ALL_TO_ALL, 0, input);
    assert_refused(graph, NULL, GR_INVALID, reason);
}

TEST(where_only_a_run_tells_the_instances_it_refuses_several_with_a_dynamic_output)
{
    const gr_function *idle =
        FUNCTION(leave_shapes, PORTS({"x", GR_IN, GR_FLOAT32, 1, {GR_ANY}},
                                     {"y", GR_OUT | GR_DYNAMIC, GR_FLOAT32, 1, {GR_ANY}}));
    gr_set_extent_from(add_function(NULL, idle, add_function(NULL, filtering, start())), 0, 0, 0);
    fixture running = compile();
    assert_ok(try_on(&running, FLOATS(0, 0, 0, 0)), error);
    assert_ok(try_on(&running, FLOATS(1, 0, 0, 0)), error);
    assert_fails(try_on(&running, FLOATS(1, 1, 0, 0)), error, GR_INVALID, "needs a shape rule");
    fixture_stop(&running);
}

TEST(a_functions_ports_are_found_by_name)
{
    gr_node *node = add_function("f", scaling, start());
    assert_true(gr_node_input_count(node) == 2 && gr_node_output_count(node) == 1);
    assert_int_equal(gr_node_find_input(node, "offset"), 1);
    assert_int_equal(gr_node_find_output(node, "y"), 0);
    assert_int_equal(gr_node_find_input(node, "y"), -1);
    gr_port port = {.size = sizeof port};
    require(gr_node_input(node, 1, &port));
    assert_string_equal(port.name, "offset");
    assert_true(port.tensor.type == GR_FLOAT32 && port.tensor.rank == 0);
    require(gr_node_output(node, 0, &port));
    assert_true(port.tensor.type == GR_NO_TYPE && port.tensor.rank == GR_ANY);
    assert_false(gr_node_output(node, 1, &port));
    assert_null(gr_node_extent_name(node, 0, 0));
    gr_graph_destroy(graph);
}

TEST(a_misspelt_port_is_a_mistake_and_no_ordering_edge)
{
    gr_node *a = add_function("a", scaling, start());
    gr_node *b = add_function("b", scaling, a);
    gr_create_edge(a, b, GR_ALL_TO_ALL, gr_node_find_output(a, "why"), gr_node_find_input(b, "ex"));
    assert_refused(
        graph, NULL, GR_INVALID,
        "node 'a' (scale): it has no output -1, so probably a name was not found; it has 'y'");

    a = add_function("a", scaling, start());
    gr_set_extent_from(a, 0, gr_node_find_input(a, "ex"), 0);
    assert_refused(graph, NULL, GR_INVALID, "a name was not found; it has 'x', 'offset'");

    start();
    a = gr_create_node(root, "relu", "Relu");
    gr_bind_input(a, 0, gr_node_find_input(a, "X"));
    assert_refused(graph, NULL, GR_INVALID, "it declares none by name");

    a = add_function("a", scaling, start());
    gr_create_edge(a, add_function("b", scaling, a), GR_ALL_TO_ALL, 0, GR_NO_PORT);
    assert_refused(graph, NULL, GR_INVALID, "GR_NO_PORT serves only as both ports");
}

static gr_status read_attributes(gr_call *call)
{
    int count;
    const float *gains = gr_call_floats(call, "gains", &count);
    const gr_tensor *table = gr_call_tensor(call, "table");
    float *seen = output_data(call, 0);
    seen[0] = (float)count;
    seen[1] = gains ? gains[1] : -1;
    seen[2] = (float)strlen(gr_call_string(call, "mode", "plain"));
    seen[3] = table ? ((const float *)table->data)[2] : -1;
    seen[4] = gr_call_float(call, "steps", -1);
    return GR_OK;
}

TEST(attributes_of_each_kind_give_their_values_or_the_fallback)
{
    static const gr_function_attribute attributes[] = {{"gains", GR_FLOATS_ATTRIBUTE},
                                                       {"mode", GR_STRING_ATTRIBUTE},
                                                       {"table", GR_TENSOR_ATTRIBUTE},
                                                       {"steps", GR_INT_ATTRIBUTE}};
    const gr_function *reading =
        FUNCTION(read_attributes, PORTS({"seen", GR_OUT, GR_FLOAT32, 1, {5}}),
                 .attributes = attributes, .attribute_count = 4);
    for (int are_set = 0; are_set < 2; are_set++) {
        start();
        gr_node *node = add_function(NULL, reading, NULL);
        if (are_set) {
            gr_tensor table = gr_tensor_wrap(FLOATS(7, 8, 9), GR_FLOAT32, GR_INTS(3));
            gr_set_floats(node, "gains", FLOATS(0.5F, 1.5F), 2);
            gr_set_string(node, "mode", "up");
            gr_set_tensor(node, "table", &table);
            gr_set_int(node, "steps", 6);
        }
        add_result(root, node, "y");
        fixture running = compile();
        assert_gives(&running, FLOATS(0, 0, 0, 0),
                     are_set ? FLOATS(2, 1.5F, 2, 9, 6) : FLOATS(0, -1, 5, -1, -1), 5);
        fixture_stop(&running);
    }
}

static void assert_reading_fails(gr_function_attribute declared, const char *message)
{
    gr_function misdeclared = *scaling;
    misdeclared.attributes = &declared;
    add_function("f", &misdeclared, start());
    fixture running = compile();
    assert_fails(try_on(&running, FLOATS(1, 2, 3, 4)), error, GR_INVALID, message);
    fixture_stop(&running);
}

TEST(reading_an_attribute_that_is_not_declared_so_fails_the_call)
{
    assert_reading_fails((gr_function_attribute){"buy", GR_FLOAT_ATTRIBUTE},
                         "node 'f' (scale): it reads the attribute 'by', which it does not "
                         "declare; did you mean 'buy'?");
    assert_reading_fails((gr_function_attribute){"by", GR_STRING_ATTRIBUTE},
                         "it reads the attribute 'by' as a float, but declares it as a string");
    assert_reading_fails((gr_function_attribute){"by", GR_FLOATS_ATTRIBUTE},
                         "but declares it as a list of floats");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_mix_with_ops_and_keep_their_attributes),
        cmocka_unit_test(a_functions_output_can_be_kept_by_its_ports_name),
        cmocka_unit_test(a_function_sees_a_convolutions_output_row_major),
        cmocka_unit_test(mistakes_in_using_a_function_name_the_node_and_port),
        cmocka_unit_test(an_in_out_port_writes_the_callers_memory_however_it_is_aligned),
        cmocka_unit_test(an_in_out_port_never_changes_a_constant_or_a_default),
        cmocka_unit_test(an_in_out_port_must_be_its_values_only_reader_even_through_a_view),
        cmocka_unit_test(an_in_out_port_writes_only_its_own_copy_even_where_the_plan_saves_copies),
        cmocka_unit_test(opaque_pointers_pass_between_functions_and_the_host_but_not_through_ops),
        cmocka_unit_test(an_extent_that_a_function_sets_flows_through_ops_and_functions),
        cmocka_unit_test(a_heavy_op_after_a_dynamic_output_takes_the_tuned_path_for_each_shape),
        cmocka_unit_test(
            what_is_wrong_with_a_dynamic_shape_is_found_in_the_run_and_the_rest_earlier),
        cmocka_unit_test(only_a_dynamic_output_of_a_single_instance_can_be_resized_while_running),
        cmocka_unit_test(a_shape_rule_runs_once_on_constants_and_otherwise_in_each_run),
        cmocka_unit_test(each_run_has_its_own_state),
        cmocka_unit_test(state_that_was_made_by_a_failed_call_is_destroyed),
        cmocka_unit_test(a_delay_edge_closes_a_loop_from_launch_to_launch),
        cmocka_unit_test(
            a_failing_function_names_itself_and_stops_what_follows_in_that_launch_only),
        cmocka_unit_test(a_dynamic_output_that_could_never_get_a_shape_is_refused),
        cmocka_unit_test(
            where_only_a_run_tells_the_instances_it_refuses_several_with_a_dynamic_output),
        cmocka_unit_test(a_functions_ports_are_found_by_name),
        cmocka_unit_test(a_misspelt_port_is_a_mistake_and_no_ordering_edge),
        cmocka_unit_test(attributes_of_each_kind_give_their_values_or_the_fallback),
        cmocka_unit_test(reading_an_attribute_that_is_not_declared_so_fails_the_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
