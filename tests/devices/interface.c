/* <graphrun/backend.h> as the writer of a back end meets it. */
#include "devices/bench.h"

#include <stdlib.h>
#include <string.h>

/* ---- A back end with only what is required. It takes the functions that have OpenCL source, and
 * adds 100 where their C adds 1, so that a result shows who made it. */

static void (*examine)(const gr_operation *operation);
static int examined;

static bool claims(void *user, const gr_operation *operation)
{
    (void)user;
    if (examine) {
        examine(operation);
        examined++;
    }
    return operation->function && operation->function->opencl_source;
}

static gr_status prepare(void *user, const gr_operation *operation, gr_kernel *kernel,
                         gr_error *failure)
{
    (void)user, (void)operation, (void)kernel, (void)failure;
    return GR_OK;
}

static gr_status start_kernel(void *queue, void *kernel, const gr_tensor *const *inputs,
                              const gr_tensor *const *outputs, gr_error *failure)
{
    (void)queue, (void)kernel, (void)failure;
    for (size_t i = 0; i < gr_tensor_count(outputs[0]); i++)
        ((float *)outputs[0]->data)[i] = ((const float *)inputs[0]->data)[i] + 100;
    return GR_OK;
}

static const gr_backend least = {GR_BACKEND_VERSION, "least", .claims = claims, .prepare = prepare,
                                 .start = start_kernel};

static void set_up_with(const gr_backend *backend, void (*examiner)(const gr_operation *))
{
    set_up((test_device_settings){0});
    assert_ok(gr_registry_add_backend(registry, backend, &error), error);
    examine = examiner;
    examined = 0;
}

static void assert_rejected(gr_backend backend, gr_status status, const char *text)
{
    assert_fails(gr_registry_add_backend(registry, &backend, &error), error, status, text);
}

TEST(a_back_end_with_a_bad_version_or_name_is_refused)
{
    set_up((test_device_settings){0});
    gr_backend bad = least;
    bad.version = 0;
    assert_rejected(bad, GR_UNSUPPORTED, "built for version 0");
    bad = least;
    char long_name[100] = {0};
    memset(long_name, 'n', sizeof long_name - 1);
    const char *malformed[] = {NULL, "", "a,b", "a b", long_name};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        bad.name = malformed[i];
        assert_rejected(bad, GR_INVALID, "a back end's name must be");
    }
    const char *taken[] = {"test", "cpu", "arm",    "blas",  "opencl",  "reference", "auto",
                           "gpu",  "big", "little", "cudnn", "cpu_gpu", "promise"};
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++) {
        bad.name = taken[i];
        assert_rejected(bad, GR_INVALID, "already has a meaning");
    }
    assert_fails(gr_registry_add_backend(registry, NULL, &error), error, GR_INVALID, "NULL");
    assert_fails(gr_registry_add_backend(NULL, &least, &error), error, GR_INVALID, "NULL");
    tear_down();
}

#define assert_needed(field, text)                                                                 \
    do {                                                                                           \
        gr_backend lacking = *test_device_backend(device);                                         \
        lacking.name = "lacking";                                                                  \
        lacking.field = NULL;                                                                      \
        assert_rejected(lacking, GR_INVALID, text);                                                \
    } while (0)

TEST(a_back_end_that_lacks_a_function_is_refused)
{
    set_up((test_device_settings){0});
    assert_needed(claims, "needs claims, prepare and start");
    assert_needed(prepare, "needs claims, prepare and start");
    assert_needed(start, "needs claims, prepare and start");
    assert_needed(allocate, "or none");
    assert_needed(release, "or none");
    assert_needed(upload, "or none");
    assert_needed(download, "or none");
    assert_needed(create_queue, "needs create_queue");
    tear_down();
}

static gr_device listed(gr_runtime *runtime, const char *name)
{
    gr_device found = {.size = sizeof found};
    for (int i = 0; gr_runtime_device(runtime, i, &found); i++)
        if (strcmp(found.name, name) == 0)
            return found;
    stop_test(__FILE__, __LINE__, "'%s' is not listed", name);
}

TEST(a_runtime_lists_the_back_ends_that_its_registry_had)
{
    set_up_with(&least, NULL);
    gr_runtime *runtime;
    gr_runtime_options options = {sizeof options, .registry = registry};
    assert_ok(gr_runtime_create(0, &options, &runtime, &error), error);
    gr_registry_destroy(registry);
    registry = NULL;
    gr_device found = listed(runtime, "test");
    require(!found.obstacle && found.kind == GR_ACCELERATOR && found.has_own_memory);
    assert_string_equal(found.description, "a simulated device");
    found = listed(runtime, "least");
    require(!found.obstacle && !found.has_own_memory);
    found = listed(runtime, "cpu");
    require(!found.obstacle && found.kind == GR_CPU && !found.has_own_memory);
    assert_false(gr_runtime_device(runtime, -1, &found));
    gr_runtime_destroy(runtime);
    tear_down();
}

TEST(the_hint_gpu_finds_a_users_gpu_and_a_refusal_gives_its_repertoire)
{
    set_up((test_device_settings){.is_gpu = true, .ops = "Neg"});
    add_result(root, add_op(root, "second", "Abs", add_first()), "y");
    fixture running = start(0, "gpu");
    assert_string_equal(running.report->steps[1].backend, "test");
    assert_string_equal(running.report->steps[1].reason, "its hint is 'gpu'");
    assert_non_null(strstr(gr_plan_warning(running.plan, 0), "node 'second' fell back"));
    assert_non_null(strstr(gr_plan_warning(running.plan, 0), "runs only Neg"));
    fixture_stop(&running);
    tear_down();
}

/* ---- What it is shown. */

static void assert_examined(void)
{
    fixture running = start(0, "least,cpu");
    assert_true(examined > 0);
    fixture_stop(&running);
    tear_down();
}

static void examine_convolution(const gr_operation *operation)
{
    assert_string_equal(operation->name, "Conv");
    assert_null(operation->function);
    assert_int_equal(operation->input_count, 3);
    require(!operation->inputs[0]->data && operation->inputs[1]->data && !operation->inputs[2]);
    assert_memory_equal(operation->outputs[0]->shape, ((int64_t[]){1, 2, 4, 3}), 32);
    static const gr_window_axis window[] = {{3, 2, 1, 0, 1}, {2, 3, 1, 0, 0}};
    assert_memory_equal(operation->window, window, sizeof window);
    int count;
    assert_int_equal(gr_operation_int(operation, "group", 1), 2);
    assert_int_equal(*gr_operation_ints(operation, "group", &count), 2);
    assert_int_equal(count, 1);
    assert_int_equal(gr_operation_ints(operation, "strides", &count)[1], 3);
    assert_int_equal(count, 2);
    assert_string_equal(gr_operation_string(operation, "auto_pad", NULL), "SAME_UPPER");
    require(gr_operation_strings(operation, "auto_pad", &count) && count == 1);
    assert_int_equal(gr_operation_int(operation, "none", 7), 7);
    require(!gr_operation_ints(operation, "pads", &count) && count == 0);
    require(!gr_operation_floats(operation, "auto_pad", &count) && count == 0);
    require(!gr_operation_string(operation, "group", NULL));
    require(!gr_operation_tensor(operation, "group"));
    assert_string_equal(gr_operation_string(operation, "none", "else"), "else");
}

TEST(an_operation_has_shapes_constants_attributes_and_a_resolved_window)
{
    set_up_with(&least, examine_convolution);
    gr_node *conv = add_op(root, NULL, "Conv", add_source(root, "x", GR_INTS(1, 2, 8, 8)),
                           add_random(root, &(uint64_t){1}, -1, 1, GR_INTS(2, 1, 3, 2)));
    gr_set_int(conv, "group", 2);
    gr_set_ints(conv, "strides", GR_INTS(2, 3));
    gr_set_string(conv, "auto_pad", "SAME_UPPER");
    add_result(root, conv, "y");
    assert_examined();
}

static void examine_slope(const gr_operation *operation)
{
    require(gr_operation_float(operation, "none", 3) == 3);
    require(gr_operation_float(operation, "alpha", 0) == 2 && !operation->window);
}

TEST(an_integer_that_was_given_for_a_float_is_read_as_one)
{
    set_up_with(&least, examine_slope);
    gr_node *leaky = add_op(root, NULL, "LeakyRelu", add_source(root, "x", GR_INTS(4)));
    gr_set_int(leaky, "alpha", 2);
    add_result(root, leaky, "y");
    assert_examined();
}

/* x * Sigmoid(3 * x) becomes a Swish, but no node has its attribute. */
static void examine_swish(const gr_operation *operation)
{
    assert_string_not_equal(operation->name, "Swish");
}

TEST(an_op_that_a_pass_has_made_up_is_not_shown)
{
    set_up_with(&least, examine_swish);
    gr_node *x = add_source(root, "x", GR_INTS(4));
    gr_node *three = gr_create_constant_node(root, NULL, &(gr_tensor){(float[]){3}, GR_FLOAT32});
    gr_node *gate = add_op(root, NULL, "Sigmoid", add_op(root, NULL, "Mul", x, three));
    add_result(root, add_op(root, NULL, "Mul", x, gate), "y");
    assert_examined();
}

static int quantized_products;

static void examine_product(const gr_operation *operation)
{
    if (strcmp(operation->name, "QLinearMatMul") != 0)
        return;
    quantized_products++;
    require(operation->rounding == GR_ROUND_FIXED && operation->highest == 127);
    require(operation->lowest == 5 && operation->input_count == 8);
}

TEST(a_quantised_product_shows_its_rounding_and_the_relu_that_it_has_taken_over)
{
    set_up_with(&least, examine_product);
    gr_node *scale = gr_create_constant_node(root, NULL, &(gr_tensor){(float[]){0.5F}, GR_FLOAT32});
    gr_node *zero = gr_create_constant_node(root, NULL, &(gr_tensor){(int8_t[]){5}, GR_INT8});
    gr_node *operands[2];
    for (int i = 0; i < 2; i++) {
        gr_node *x = add_source(root, i ? "right" : "left", GR_INTS(2, 2));
        operands[i] = add_op(root, NULL, "DequantizeLinear",
                             add_op(root, NULL, "QuantizeLinear", x, scale, zero), scale, zero);
    }
    gr_node *product = add_op(root, NULL, "MatMul", operands[0], operands[1]);
    gr_node *rectified = add_op(root, NULL, "Relu", product);
    add_result(root, add_op(root, NULL, "QuantizeLinear", rectified, scale, zero), "y");
    gr_compile_options options = {sizeof options, .hint = "least,cpu", .rounding = GR_ROUND_FIXED};
    fixture running = fixture_start_with(registry, graph, 0, &options);
    assert_true(quantized_products > 0);
    fixture_stop(&running);
    tear_down();
}

/* ---- C functions. */

static gr_status add_one(gr_call *call)
{
    gr_range range = gr_call_range(call);
    for (int64_t i = range.first; i < range.end; i++)
        ((float *)output_data(call, 0))[i] = ((const float *)input_data(call, 0))[i] + 1;
    return GR_OK;
}

static gr_node *add_function(gr_node *input, const char *source, bool is_in_out)
{
    gr_function *function = FUNCTION(
        add_one, PORTS({"x", GR_IN, GR_FLOAT32, GR_ANY}, {"y", GR_OUT, GR_FLOAT32, GR_ANY}),
        .opencl_source = source);
    static const gr_function_port in_out = {"x", GR_IN_OUT, GR_FLOAT32, GR_ANY};
    if (is_in_out) {
        function->ports = &in_out;
        function->port_count = 1;
    }
    gr_node *node = gr_create_function_node(root, NULL, function);
    gr_set_instances(node, GR_INTS(4));
    gr_create_edge(input, node, GR_ALL_TO_ALL, 0, 0);
    return node;
}

static void examine_function(const gr_operation *operation)
{
    if (!operation->function)
        return;
    assert_string_equal(operation->name, "add_one");
    assert_memory_equal(operation->instances, ((int64_t[]){4, 1, 1}), sizeof operation->instances);
}

TEST(a_function_with_opencl_source_goes_only_to_a_back_end_that_wants_it)
{
    for (int is_in_out = 0; is_in_out < 2; is_in_out++) {
        set_up_with(&least, examine_function);
        gr_node *offered = add_function(add_first(), "kernel void add_one() {}", is_in_out);
        add_result(root, add_function(offered, NULL, is_in_out), "y");
        fixture wanted = start(2, "test,least,cpu");
        fixture_run(&wanted, four, 1);
        assert_output(&wanted, 0, FLOATS(100, 103, 98, 105));
        fixture unwanted = start(2, "test,cpu");
        fixture_run(&unwanted, four, 1);
        assert_output(&unwanted, 0, FLOATS(1, 4, -1, 6));
        fixture_stop(&wanted);
        fixture_stop(&unwanted);
        tear_down();
    }
}

/* ---- The same back end with memory of its own, and a `notify` that answers at once. */

static gr_status allocate(void *user, size_t bytes, const void *contents, void **buffer,
                          gr_error *failure)
{
    (void)user, (void)failure;
    require((*buffer = calloc(1, bytes)));
    if (contents)
        memcpy(*buffer, contents, bytes);
    return GR_OK;
}

static void release(void *user, void *buffer)
{
    (void)user;
    free(buffer);
}

static gr_status upload(void *queue, void *buffer, const void *from, size_t bytes,
                        gr_error *failure)
{
    (void)queue, (void)failure;
    memcpy(buffer, from, bytes);
    return GR_OK;
}

static gr_status download(void *queue, void *to, void *buffer, size_t bytes, gr_error *failure)
{
    return upload(queue, to, buffer, bytes, failure);
}

static gr_status create_queue(void *user, void **queue, gr_error *failure)
{
    (void)failure;
    *queue = user;
    return GR_OK;
}

static void notify(void *queue, gr_completion *completion)
{
    (void)queue;
    gr_complete(completion, NULL);
}

static const gr_backend prompt = {
    GR_BACKEND_VERSION,
    "prompt",
    .claims = claims,
    .prepare = prepare,
    .create_queue = create_queue,
    .start = start_kernel,
    .notify = notify,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
};

/* Four functions in a row, each on the device or not, after a node, a constant or an input. */
static void check_in_out_chain(int origin, unsigned places, int threads)
{
    set_up_with(&prompt, NULL);
    gr_node *x = add_source(root, "x", GR_INTS(4));
    gr_node *last = origin == 0   ? add_op(root, NULL, "Neg", add_op(root, NULL, "Neg", x))
                    : origin == 1 ? gr_create_constant_node(root, NULL, four)
                                  : x;
    float added = 0;
    for (int i = 0; i < 4; i++) {
        last = add_function(last, places >> i & 1 ? "kernel" : NULL, true);
        /* The caller's memory has to be written, which only the host can do. */
        added += places >> i & 1 && origin != 2 ? 100.0F : 1.0F;
    }
    add_result(root, last, "y");
    fixture running = start(threads, "test,prompt,cpu");
    for (int launch = 0; launch < 2; launch++) {
        float input[] = {1, -2, 3, -4};
        fixture_run(&running, &(gr_tensor){input, GR_FLOAT32, 1, {4}}, 1);
        assert_output(&running, 0, FLOATS(1 + added, -2 + added, 3 + added, -4 + added));
        assert_true(input[0] == (origin == 2 ? 1 + added : 1));
    }
    fixture_stop(&running);
    tear_down();
}

TEST(in_out_functions_may_take_turns_on_the_host_and_in_a_devices_memory)
{
    for (int origin = 0; origin < 3; origin++)
        for (unsigned places = 0; places < 16; places++)
            check_in_out_chain(origin, places, (int)places % 3);
}

/* ---- Failures that are badly reported. */

static gr_status garbled_status;

static gr_status fail_silently(void *queue, void *kernel, const gr_tensor *const *inputs,
                               const gr_tensor *const *outputs, gr_error *failure)
{
    (void)queue, (void)kernel, (void)inputs, (void)outputs;
    if (garbled_status == GR_TIMED_OUT)
        memset(failure->message, '\n', sizeof failure->message);
    return garbled_status;
}

TEST(a_failure_with_no_message_or_a_misleading_status_still_fails_the_run_clearly)
{
    gr_backend failing = least;
    failing.start = fail_silently;
    set_up_with(&failing, NULL);
    add_result(root, add_function(add_first(), "kernel", false), "y");
    fixture running = start(0, "least,cpu");
    const struct {
        gr_status given;
        gr_status seen;
        const char *text;
    } cases[] = {{GR_NO_MEMORY, GR_NO_MEMORY, "'least' failed: it gave no reason"},
                 {GR_CANCELLED, GR_FAILED, "'least' failed: it gave no reason"},
                 {GR_TIMED_OUT, GR_FAILED, "'least' failed: ???"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        garbled_status = cases[i].given;
        assert_ok(gr_launch(running.run, four, 1, NULL, &error), error);
        assert_fails(gr_wait(running.run, &error), error, cases[i].seen, cases[i].text);
    }
    fixture_stop(&running);
    tear_down();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_back_end_with_a_bad_version_or_name_is_refused),
        cmocka_unit_test(a_back_end_that_lacks_a_function_is_refused),
        cmocka_unit_test(a_runtime_lists_the_back_ends_that_its_registry_had),
        cmocka_unit_test(the_hint_gpu_finds_a_users_gpu_and_a_refusal_gives_its_repertoire),
        cmocka_unit_test(an_operation_has_shapes_constants_attributes_and_a_resolved_window),
        cmocka_unit_test(an_integer_that_was_given_for_a_float_is_read_as_one),
        cmocka_unit_test(an_op_that_a_pass_has_made_up_is_not_shown),
        cmocka_unit_test(
            a_quantised_product_shows_its_rounding_and_the_relu_that_it_has_taken_over),
        cmocka_unit_test(a_function_with_opencl_source_goes_only_to_a_back_end_that_wants_it),
        cmocka_unit_test(in_out_functions_may_take_turns_on_the_host_and_in_a_devices_memory),
        cmocka_unit_test(
            a_failure_with_no_message_or_a_misleading_status_still_fails_the_run_clearly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
