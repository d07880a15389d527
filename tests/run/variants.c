/* Plans with a variant for the host and one for a simulated accelerator: the hint `cpu_gpu`. */
#include "support/functions.h"
#include "support/ledger.h"
#include "support/test_device.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE UINT64_C(20000000000)
#define HINT(text) (&(gr_compile_options){sizeof(gr_compile_options), .hint = (text)})
#define PINNED(name) (&(gr_launch_options){sizeof(gr_launch_options), .variant = (name)})

static const char *const places[] = {"cpu", "test"};

static ledger books;
static test_device *device;
static gr_runtime *runtime;
static gr_graph *graph;
static gr_node *root;
static gr_plan *plan;
static gr_run *run;
static gr_error error;

/* The machine's own GPU, if it has one, is kept out of it. */
static gr_status make_runtime(int threads)
{
    gr_registry *registry;
    assert_ok(gr_registry_create(&registry, &error), error);
    assert_ok(gr_registry_add_backend(registry, test_device_backend(device), &error), error);
    gr_allocator allocator = ledger_allocator(&books);
    gr_runtime_options options = {sizeof options, .allocator = &allocator, .registry = registry};
    gr_status status = gr_runtime_create(threads, &options, &runtime, &error);
    gr_registry_destroy(registry);
    gr_runtime_withdraw(runtime, "opencl", true, NULL);
    return status;
}

/* Gives the graph's input x, of two floats. */
static gr_node *start_with(int threads, test_device_settings settings)
{
    books = (ledger){0};
    require((device = test_device_create(&settings)));
    assert_ok(make_runtime(threads), error);
    root = gr_root(graph = gr_graph_create());
    return add_source(root, "x", GR_INTS(2));
}

static gr_node *start(int threads)
{
    return start_with(threads, (test_device_settings){0});
}

static gr_node *add_doubling(gr_node *parent, gr_node *x)
{
    return add_op(parent, NULL, "Add", x, x);
}

static void compile(gr_node *result, const char *hint)
{
    add_result(root, result, "y");
    assert_ok(gr_compile(runtime, graph, HINT(hint), &plan, &error), error);
    assert_ok(gr_run_create(plan, &run, &error), error);
}

static void stop(void)
{
    gr_run_destroy(run);
    gr_plan_destroy(plan);
    gr_graph_destroy(graph);
    gr_runtime_destroy(runtime);
    run = NULL;
    plan = NULL;
    test_device_counts counts = test_device_count(device);
    assert_null(counts.misuse);
    assert_int_equal(counts.live_buffers + counts.live_queues + counts.live_openings, 0);
    assert_int_equal(books.outstanding, 0);
    test_device_destroy(device);
}

static gr_status launch(const float *x, const gr_launch_options *options)
{
    gr_tensor input = gr_tensor_wrap(x, GR_FLOAT32, GR_INTS(2));
    return gr_launch(run, &input, 1, options, &error);
}

static const float *output_of(gr_run *finished)
{
    gr_tensor output;
    assert_ok(gr_request_tensor(finished, 0, GR_HOST, &output, &error), error);
    return output.data;
}

static const float *run_on(const char *variant, const float *x)
{
    assert_ok(launch(x, PINNED(variant)), error);
    assert_ok(gr_wait(run, &error), error);
    if (variant)
        assert_string_equal(gr_run_variant(run), variant);
    return output_of(run);
}

static const float one_two[] = {1, 2};

static void assert_pair(const float *actual, float first, float second)
{
    assert_floats_near(actual, ((float[]){first, second}), 2, 0);
}

static size_t kernels_started(void)
{
    return test_device_count(device).calls[TEST_START];
}

static void push(gr_stream *stream, const float *x, const char *variant)
{
    gr_tensor input = gr_tensor_wrap(x, GR_FLOAT32, GR_INTS(2));
    gr_frame frame = {sizeof frame, &input, 1, (void *)x, .variant = variant};
    assert_ok(gr_push(stream, &frame, 0, &error), error);
}

static gr_result pop(gr_stream *stream, gr_status expected)
{
    gr_result result = {sizeof result};
    assert_ok(gr_pop(stream, &result, PATIENCE, &error), error);
    assert_int_equal(result.status, expected);
    return result;
}

/* ---- Which variants there are. */

TEST(a_launch_can_pin_a_variant_by_its_name)
{
    gr_node *x = start(2);
    compile(add_doubling(root, x), "cpu_gpu");
    assert_string_equal(gr_plan_variant(plan, 0), "cpu");
    assert_string_equal(gr_plan_variant(plan, 1), "test");
    assert_null(gr_plan_variant(plan, 2));
    assert_null(gr_plan_variant(plan, -1));
    assert_null(gr_run_variant(run));
    for (size_t i = 0; i < 4; i++) {
        assert_pair(run_on(places[i % 2], one_two), 2, 4);
        assert_int_equal(kernels_started(), (i + 1) / 2);
    }
    assert_fails(launch(one_two, PINNED("gpu")), error, GR_INVALID,
                 "the plan has no variant 'gpu', only 'cpu', 'test'");
    stop();
}

TEST(any_other_plan_has_one_variant)
{
    gr_node *x = start(0);
    compile(add_doubling(root, x), NULL);
    assert_pair(run_on("default", one_two), 2, 4);
    assert_null(gr_plan_variant(plan, 1));
    assert_int_equal(test_device_count(device).calls[TEST_OPEN], 0);
    stop();
}

TEST(a_device_that_would_not_help_gets_no_variant)
{
    test_device_settings useless[] = {{.is_cpu = true}, {.ops = "Conv"}, {0}, {0}};
    for (int i = 0; i < 4; i++) {
        gr_node *x = start_with(0, useless[i]);
        test_device_fail(device, i == 2 ? TEST_OPEN : TEST_PREPARE, i >= 2, false);
        compile(add_doubling(root, x), "cpu_gpu");
        assert_null(gr_plan_variant(plan, 1));
        assert_pair(run_on("cpu", one_two), 2, 4);
        const char *warning = gr_plan_warning(plan, 0);
        assert_true(i == 3 ? warning && strstr(warning, "there is no variant for 'test'") &&
                                 strstr(warning, TEST_DEVICE_FAILURE)
                           : !warning);
        stop();
    }
}

TEST(only_the_hinted_nodes_that_the_device_can_run_move)
{
    gr_node *x = start_with(1, (test_device_settings){.ops = "Add"});
    gr_node *sum = add_doubling(root, add_doubling(root, x));
    gr_node *negated = add_op(root, NULL, "Neg", sum);
    gr_set_hint(sum, "cpu_gpu");
    gr_set_hint(negated, "cpu_gpu");
    compile(negated, NULL);
    assert_null(gr_plan_warning(plan, 0));
    assert_pair(run_on("test", one_two), -4, -8);
    assert_int_equal(kernels_started(), 1);
    stop();
}

/* ---- Memory. */

enum {
    WIDE = 1 << 14
};

/* y is WIDE times x, through a weight and a value that are large. */
static gr_node *add_wide_product(gr_node *x)
{
    static float weights[2][WIDE];
    static float back[WIDE][2];
    for (int i = 0; i < WIDE; i++) {
        weights[i % 2][i] = 1;
        back[i][i % 2] = 2;
    }
    gr_tensor first = gr_tensor_wrap(weights, GR_FLOAT32, GR_INTS(2, WIDE));
    gr_tensor second = gr_tensor_wrap(back, GR_FLOAT32, GR_INTS(WIDE, 2));
    gr_node *wide = add_op(root, NULL, "MatMul", x, gr_create_constant_node(root, NULL, &first));
    return add_op(root, NULL, "MatMul", wide, gr_create_constant_node(root, NULL, &second));
}

TEST(variants_share_weights_and_values_and_switch_without_allocating)
{
    size_t held[2];
    for (int i = 0; i < 2; i++) {
        gr_node *x = start_with(1, (test_device_settings){.ops = "Neg"});
        compile(add_op(root, NULL, "Neg", add_wide_product(x)), i ? "cpu_gpu" : "cpu");
        held[i] = books.held_bytes;
        size_t requests = books.requests;
        for (int k = 0; k < 4; k++)
            assert_pair(run_on(i ? places[k % 2] : NULL, one_two), -WIDE, -2 * WIDE);
        assert_int_equal(books.requests, requests);
        const gr_plan *last = gri_variant_plan(plan, i);
        assert_true(gri_plan_describe(last)->arena_bytes >= WIDE * sizeof(float));
        stop();
    }
    assert_in_range(held[1] - held[0], 1, WIDE * sizeof(float) - 1);
}

TEST(a_graph_that_is_destroyed_while_compiling_serves_every_variant)
{
    gr_node *y = add_wide_product(start(1));
    add_result(root, y, "y");
    assert_ok(gr_compile_and_destroy(runtime, graph, HINT("cpu_gpu"), &plan, &error), error);
    graph = NULL;
    assert_ok(gr_run_create(plan, &run, &error), error);
    for (int i = 0; i < 2; i++)
        assert_pair(run_on(places[i], one_two), WIDE, 2 * WIDE);
    stop();
}

TEST(an_output_can_be_fed_back_to_another_variant)
{
    gr_node *x = start(1);
    compile(add_op(root, NULL, "Sub", add_doubling(root, add_doubling(root, x)), x), "cpu_gpu");
    const float *value = one_two;
    for (int i = 0; i < 5; i++)
        value = run_on(places[i / 2 % 2], value);
    assert_pair(value, 243, 486);
    stop();
}

static gr_status add_one(gr_call *call)
{
    *(float *)output_data(call, 0) += 1;
    return GR_OK;
}

TEST(an_in_out_input_is_written_by_each_variant)
{
    gr_node *x = start(1);
    gr_node *node = gr_create_function_node(
        root, "add_one", FUNCTION(add_one, PORTS({"x", GR_IN_OUT, GR_FLOAT32, 1, {2}})));
    gr_create_edge(x, node, GR_ALL_TO_ALL, 0, 0);
    compile(add_doubling(root, node), "cpu_gpu");
    _Alignas(float) char bytes[2 * sizeof(float) + 1] = {0};
    for (int offset = 0; offset < 2; offset++) {
        memcpy(bytes + offset, one_two, sizeof one_two);
        gr_tensor input = gr_tensor_wrap(bytes + offset, GR_FLOAT32, GR_INTS(2));
        for (int i = 0; i < 2; i++) {
            assert_ok(gr_launch(run, &input, 1, PINNED(places[i]), &error), error);
            assert_ok(gr_wait(run, &error), error);
        }
        assert_pair(output_of(run), 6, 4);
        assert_memory_equal(bytes + offset, ((float[]){3, 2}), sizeof one_two);
    }
    stop();
}

TEST(each_allocation_can_fail)
{
    gr_node *x = start(0);
    compile(add_doubling(root, x), NULL);
    gr_run_destroy(run);
    gr_plan_destroy(plan);
    size_t outstanding = books.outstanding;
    for (size_t nth = 1;; nth++) {
        books.refused = books.requests + nth;
        gr_status status = gr_compile(runtime, graph, HINT("cpu_gpu"), &plan, &error);
        if (status == GR_OK && (status = gr_run_create(plan, &run, &error)) == GR_OK)
            break;
        assert_int_equal(status, GR_NO_MEMORY);
        gr_plan_destroy(plan);
        assert_int_equal(books.outstanding, outstanding);
    }
    assert_true(books.requests < books.refused);
    books.refused = 0;
    assert_pair(run_on("test", one_two), 2, 4);
    stop();
}

/* ---- The rest of a run's features. */

TEST(maps_and_ifs_follow_the_variant)
{
    gr_node *x = start(2);
    gr_node *map = gr_make_map(gr_create_internal_node(root, "each"));
    add_result(map, add_doubling(map, add_source(map, "item", NULL, GR_ANY)), "doubled");
    gr_create_edge(x, map, GR_ALL_TO_ALL, 0, 0);
    gr_node *choice = gr_create_if_node(root, "choice");
    for (int side = 0; side < 2; side++) {
        gr_node *branch = gr_branch(choice, side);
        gr_node *in = add_source(branch, "in", NULL, GR_ANY);
        add_result(branch, add_op(branch, NULL, side ? "Neg" : "Abs", in), "out");
    }
    gr_node *condition = add_op(root, NULL, "Greater", add_op(root, NULL, "ReduceSum", x),
                                add_op(root, NULL, "ReduceMax", x));
    gr_create_edge(condition, choice, GR_ALL_TO_ALL, 0, 0);
    gr_create_edge(map, choice, GR_ALL_TO_ALL, 0, 1);
    gr_set_hint(map, "cpu_gpu");
    gr_set_hint(choice, "cpu_gpu");
    compile(choice, NULL);
    for (size_t i = 0; i < 2; i++) {
        assert_pair(run_on(places[i], one_two), -2, -4);
        assert_pair(run_on(places[i], (float[]){-1, 2}), 2, 4);
        assert_int_equal(kernels_started(), 6 * i);
    }
    assert_ok(gr_runtime_withdraw(runtime, "test", true, &error), error);
    assert_fails(launch(one_two, PINNED("test")), error, GR_NO_DEVICE, "withdrawn");
    stop();
}

TEST(a_trace_shows_the_steps_of_the_variant_and_outlives_the_plan)
{
    gr_node *x = start(1);
    compile(add_doubling(root, x), "cpu_gpu");
    gr_trace *trace;
    assert_ok(gr_trace_create(64, &trace, &error), error);
    for (int i = 0; i < 2; i++) {
        gr_launch_options options = {sizeof options, .trace = trace, .variant = places[i]};
        assert_ok(launch(one_two, &options), error);
        assert_ok(gr_wait(run, &error), error);
    }
    gr_run_destroy(run);
    gr_plan_destroy(plan);
    run = NULL;
    plan = NULL;
    size_t count = 0;
    for (gr_event event = {sizeof event}; gr_trace_event(trace, count, &event); count++)
        assert_string_equal(event.backend, event.launch == 0 ? default_backend() : "test");
    assert_true(count >= 2);
    gr_trace_destroy(trace);
    stop();
}

static void *cancel_once_the_device_has_work(void *unused)
{
    test_device_await_work(device);
    gr_run_cancel(run);
    test_device_release(device);
    return unused;
}

TEST(waits_time_out_and_stops_reach_the_variant)
{
    gr_node *x = start_with(1, (test_device_settings){.ops = "Add"});
    gr_node *sum = add_doubling(root, x);
    compile(add_doubling(root, add_op(root, NULL, "Neg", sum)), "cpu_gpu");
    test_device_hold(device);
    assert_ok(launch(one_two, PINNED("test")), error);
    assert_int_equal(gr_wait_for(run, 1000000, &error), GR_TIMED_OUT);
    pthread_t thread;
    require(pthread_create(&thread, NULL, cancel_once_the_device_has_work, NULL) == 0);
    assert_fails(gr_wait(run, &error), error, GR_CANCELLED, "cancelled");
    pthread_join(thread, NULL);
    assert_in_range(kernels_started(), 0, 1);
    assert_ok(launch(one_two, &(gr_launch_options){sizeof(gr_launch_options), .expiry = 1}), error);
    assert_fails(gr_wait(run, &error), error, GR_EXPIRED, "expiry");
    assert_pair(run_on("test", one_two), -4, -8);
    stop();
}

/* Makes no assertions, as it may be on any thread. */
static void launch_the_other(void *user, gr_run *finished)
{
    int *count = user;
    gr_tensor output;
    if (gr_request_tensor(finished, 0, GR_HOST, &output, NULL) != GR_OK || ++*count == 20)
        return;
    gr_launch_options options = {sizeof options, .on_done = launch_the_other, .user = count,
                                 .variant = places[*count % 2]};
    gr_launch(finished, &output, 1, &options, NULL);
}

TEST(a_wait_outlasts_the_launches_that_a_callback_adds)
{
    for (int threads = 0; threads <= 2; threads += 2) {
        gr_node *x = start(threads);
        compile(add_doubling(root, x), "cpu_gpu");
        int count = 0;
        gr_launch_options options = {sizeof options, .on_done = launch_the_other, .user = &count};
        assert_ok(launch(one_two, &options), error);
        assert_ok(gr_wait(run, &error), error);
        assert_pair(output_of(run), 1 << 20, 1 << 21);
        stop();
    }
}

TEST(a_cached_plan_has_its_variants)
{
    gr_node *x = start(1);
    add_result(root, add_doubling(root, x), "y");
    gr_plan_cache *cache;
    assert_ok(gr_plan_cache_create(runtime, graph, HINT("cpu_gpu"), 1, &cache, &error), error);
    gr_tensor input = gr_tensor_wrap(one_two, GR_FLOAT32, GR_INTS(2));
    assert_ok(gr_plan_cache_get(cache, &input, 1, &plan, &error), error);
    gr_plan_cache_destroy(cache);
    assert_ok(gr_run_create(plan, &run, &error), error);
    assert_pair(run_on("test", one_two), 2, 4);
    stop();
}

/* ---- Streams. */

static gr_status create_count(gr_call *call, void **count)
{
    (void)call;
    return (*count = calloc(1, sizeof(float))) ? GR_OK : GR_NO_MEMORY;
}

static void destroy_count(void *user, void *count)
{
    (void)user;
    free(count);
}

/* Puts the number of the call, from 1, in place of the second element. */
static gr_status number(gr_call *call)
{
    ((float *)output_data(call, 0))[1] = ++*(float *)gr_call_state(call);
    return GR_OK;
}

/* y[0] is twice the sum of x[0] over the frames so far, and y[1] the sum of their numbers. */
static void compile_running_sums(int threads)
{
    gr_node *x = start(threads);
    gr_node *doubled = add_doubling(root, x);
    gr_node *numbered = gr_create_function_node(
        root, "number",
        FUNCTION(number, PORTS({"x", GR_IN_OUT, GR_FLOAT32, 1, {2}}), .create_state = create_count,
                 .destroy_state = destroy_count));
    gr_create_edge(doubled, numbered, GR_ALL_TO_ALL, 0, 0);
    gr_node *sums = add_op(root, "sums", "Add", numbered);
    gr_tensor zeros = gr_tensor_wrap((float[]){0, 0}, GR_FLOAT32, GR_INTS(2));
    gr_create_delay(sums, sums, &zeros, 0, 1);
    compile(sums, "cpu_gpu");
}

TEST(state_and_delay_edges_carry_on_across_variants_in_order)
{
    enum {
        FRAMES = 300,
        AHEAD = 14, /* the default in_flight, and the default depth */
    };
    static float inputs[FRAMES][2];
    for (int threads = 0; threads <= 3; threads++) {
        compile_running_sums(threads);
        gr_stream *stream;
        assert_ok(gr_stream_create(plan, NULL, &stream, &error), error);
        uint64_t seed = (uint64_t)threads;
        const char *pins[FRAMES];
        size_t requests = books.requests;
        for (int pushed = 0, popped = 0; popped < FRAMES; popped++) {
            for (; pushed < FRAMES && pushed < popped + AHEAD; pushed++) {
                inputs[pushed][0] = (float)pushed;
                pins[pushed] = (const char *[]){"cpu", "test", NULL}[random_between(&seed, 0, 2)];
                push(stream, inputs[pushed], pins[pushed]);
            }
            gr_result result = pop(stream, GR_OK);
            assert_ptr_equal(result.tag, inputs[popped]);
            assert_pair(output_of(result.run), (float)(popped * (popped + 1)),
                        (float)((popped + 1) * (popped + 2)) / 2);
            if (pins[popped])
                assert_string_equal(gr_run_variant(result.run), pins[popped]);
            gr_release_result(stream, &result);
        }
        assert_int_equal(books.requests, requests);
        for (int i = 0; i < AHEAD; i++)
            push(stream, one_two, places[i % 2]);
        gr_stream_destroy(stream);
        stop();
    }
}

/* The digits of the frames' first elements, in the order in which the node has seen them. */
static atomic_uint seen;
static atomic_uint may_go_on;

static gr_status note(gr_call *call)
{
    seen = seen * 10 + (unsigned)*(float *)input_data(call, 0);
    return reaches(&may_go_on, 1) ? GR_OK : GR_FAILED;
}

TEST(a_frame_for_a_device_starts_before_older_ones_for_the_host)
{
    gr_node *x = start(1);
    gr_node *node = gr_create_function_node(
        root, "note", FUNCTION(note, PORTS({"x", GR_IN, GR_FLOAT32, 1, {2}})));
    gr_create_edge(x, node, GR_ALL_TO_ALL, 0, 0);
    compile(add_doubling(root, x), "cpu_gpu");
    gr_stream *stream;
    assert_ok(gr_stream_create(plan, NULL, &stream, &error), error);
    static const float inputs[][2] = {{1}, {2}, {3}};
    push(stream, inputs[0], "cpu");
    require(reaches(&seen, 1));
    push(stream, inputs[1], "cpu");
    push(stream, inputs[2], "test");
    may_go_on = 1;
    require(reaches(&seen, 100));
    assert_int_equal(seen, 132);
    gr_stream_destroy(stream);
    stop();
}

/* ---- Devices that go away. */

TEST(a_stream_leaves_a_withdrawn_device_and_its_frames_there_finish)
{
    gr_node *x = start(2);
    compile(add_doubling(root, x), "cpu_gpu");
    gr_stream *stream;
    assert_ok(gr_stream_create(plan, NULL, &stream, &error), error);
    test_device_hold(device);
    push(stream, one_two, "test");
    assert_ok(gr_runtime_withdraw(runtime, "test", true, &error), error);
    push(stream, one_two, "test");
    for (int i = 0; i < 8; i++)
        push(stream, one_two, NULL);
    test_device_release(device);
    for (int i = 0; i < 10; i++) {
        gr_result result = pop(stream, i == 1 ? GR_NO_DEVICE : GR_OK);
        if (i == 1)
            assert_non_null(strstr(result.message, "the device 'test' has been withdrawn"));
        else
            assert_string_equal(gr_run_variant(result.run), places[i == 0]);
        gr_release_result(stream, &result);
    }
    gr_stream_destroy(stream);

    /* It has had only one of its first trials. */
    assert_ok(gr_runtime_withdraw(runtime, "test", false, &error), error);
    assert_pair(run_on(NULL, one_two), 2, 4);
    assert_string_equal(gr_run_variant(run), "test");
    stop();
}

static gr_device listing_of(const char *name)
{
    gr_device listed = {sizeof listed};
    for (int i = 0; gr_runtime_device(runtime, i, &listed); i++)
        if (strcmp(listed.name, name) == 0)
            return listed;
    stop_test(__FILE__, __LINE__, "'%s' is not listed", name);
}

TEST(a_plan_that_needs_a_withdrawn_device_is_refused_and_a_new_one_falls_back)
{
    gr_node *x = start(1);
    compile(add_doubling(root, x), "test");
    assert_ok(gr_runtime_withdraw(runtime, "test", true, &error), error);
    assert_true(listing_of("test").is_withdrawn);
    assert_fails(launch(one_two, NULL), error, GR_NO_DEVICE,
                 "the device 'test' has been withdrawn, and the launch has no variant");
    gr_plan *later;
    assert_ok(gr_compile(runtime, graph, HINT("test"), &later, &error), error);
    assert_non_null(strstr(gr_plan_warning(later, 0), "'test' has been withdrawn"));
    gr_plan_destroy(later);
    assert_ok(gr_compile(runtime, graph, HINT("cpu_gpu"), &later, &error), error);
    assert_null(gr_plan_variant(later, 1));
    gr_plan_destroy(later);

    assert_ok(gr_runtime_withdraw(runtime, "test", false, &error), error);
    assert_false(listing_of("test").is_withdrawn || listing_of("test").obstacle);
    assert_pair(run_on(NULL, one_two), 2, 4);
    assert_fails(gr_runtime_withdraw(runtime, "cpu", true, &error), error, GR_INVALID,
                 "part of the host");
    assert_fails(gr_runtime_withdraw(runtime, "tesst", true, &error), error, GR_INVALID, "'test'");
    assert_fails(gr_runtime_withdraw(runtime, NULL, true, &error), error, GR_INVALID, "NULL");
    stop();
}

TEST(launches_avoid_a_device_that_has_failed_unless_they_must_use_it)
{
    gr_node *x = start(1);
    compile(add_doubling(root, x), "cpu_gpu");
    test_device_fail(device, TEST_START, 1, true);
    uint64_t before = gr_now();
    assert_ok(launch(one_two, PINNED("test")), error);
    assert_fails(gr_wait(run, &error), error, GR_FAILED, TEST_DEVICE_FAILURE);
    /* Otherwise the third would be its trial. It is shunned for a second. */
    for (int i = 0; i < 6; i++) {
        assert_pair(run_on(NULL, one_two), 2, 4);
        assert_true(kernels_started() == 1 || gr_now() - before > 1000000000);
    }
    assert_pair(run_on("test", one_two), 2, 4);
    stop();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_can_pin_a_variant_by_its_name),
        cmocka_unit_test(any_other_plan_has_one_variant),
        cmocka_unit_test(a_device_that_would_not_help_gets_no_variant),
        cmocka_unit_test(only_the_hinted_nodes_that_the_device_can_run_move),
        cmocka_unit_test(variants_share_weights_and_values_and_switch_without_allocating),
        cmocka_unit_test(a_graph_that_is_destroyed_while_compiling_serves_every_variant),
        cmocka_unit_test(an_output_can_be_fed_back_to_another_variant),
        cmocka_unit_test(an_in_out_input_is_written_by_each_variant),
        cmocka_unit_test(each_allocation_can_fail),
        cmocka_unit_test(maps_and_ifs_follow_the_variant),
        cmocka_unit_test(a_trace_shows_the_steps_of_the_variant_and_outlives_the_plan),
        cmocka_unit_test(waits_time_out_and_stops_reach_the_variant),
        cmocka_unit_test(a_wait_outlasts_the_launches_that_a_callback_adds),
        cmocka_unit_test(a_cached_plan_has_its_variants),
        cmocka_unit_test(state_and_delay_edges_carry_on_across_variants_in_order),
        cmocka_unit_test(a_frame_for_a_device_starts_before_older_ones_for_the_host),
        cmocka_unit_test(a_stream_leaves_a_withdrawn_device_and_its_frames_there_finish),
        cmocka_unit_test(a_plan_that_needs_a_withdrawn_device_is_refused_and_a_new_one_falls_back),
        cmocka_unit_test(launches_avoid_a_device_that_has_failed_unless_they_must_use_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
