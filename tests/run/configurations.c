/* Fitting configurations to graphs, and the plans and streams that follow them. To see which nodes
 * a line has reached, most tests send those to a simulated GPU. */
#include "support/graphs.h"
#include "support/ledger.h"
#include "support/test_device.h"

#include "formats/configurations_file.h"
#include "graph/numbering.h"
#include "plan/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define EXACT "+++++\nexact 1 1 90 0\n-----\n"
#define ONLY(lines) "+++++\nonly 1 1 90 0\n" lines "\n-----\n"
#define LAYER "conv fp32 1 add fp32 1 relu fp32 1"
#define FRONT                                                                                      \
    EXACT "+++++\nhalf 2 1 89.5 0.5\n2 cpu tanh fp16 1\n-----\n"                                   \
          "+++++\nrough 4 1 80 10\n3 cpu softmax fp16 1\n-----\n"

static ledger books;
static test_device *device;
static gr_runtime *runtime;
static gr_graph *graph;
static gr_node *root;
static gr_node *x;
static gr_configurations *configurations;
static gr_compile_options options;
static gr_plan *plan;
static gr_error error;
static uint64_t seed;
static const float zeros[16 * 4 * 4];

static void start_graph(uint64_t first_seed)
{
    gr_graph_destroy(graph);
    seed = first_seed;
    gr_allocator allocator = ledger_allocator(&books);
    gr_graph_options counted = {sizeof counted, &allocator};
    root = gr_root(graph = gr_graph_create_with(&counted));
    x = add_source(root, "x", GR_INTS(1, 16, 4, 4));
}

static int start(void **state __attribute__((unused)))
{
    books = (ledger){0};
    require((device = test_device_create(&(test_device_settings){.is_gpu = true})));
    gr_registry *registry;
    assert_ok(gr_registry_create(&registry, &error), error);
    assert_ok(gr_registry_add_backend(registry, test_device_backend(device), &error), error);
    gr_allocator allocator = ledger_allocator(&books);
    gr_runtime_options wanted = {sizeof wanted, .allocator = &allocator, .registry = registry};
    assert_ok(gr_runtime_create(1, &wanted, &runtime, &error), error);
    gr_registry_destroy(registry);
    gr_runtime_withdraw(runtime, "opencl", true, NULL);
    options = (gr_compile_options){sizeof options};
    start_graph(1);
    return 0;
}

static int stop(void **state __attribute__((unused)))
{
    gr_plan_destroy(plan);
    gr_graph_destroy(graph);
    gr_configurations_destroy(configurations);
    gr_runtime_destroy(runtime);
    test_device_destroy(device);
    plan = NULL;
    graph = NULL;
    configurations = NULL;
    return books.outstanding != 0;
}

static gr_node *add_conv(const char *name, gr_node *input, bool has_bias)
{
    gr_node *filter = add_random(root, &seed, -1, 1, GR_INTS(16, 16, 1, 1));
    return has_bias ? add_op(root, name, "Conv", input, filter,
                             add_random(root, &seed, -1, 1, GR_INTS(16)))
                    : add_op(root, name, "Conv", input, filter);
}

/* Nodes 1, 2 and 3; or, counting ops, 1, 4 and 5. */
static void build_network(void)
{
    gr_node *relu = add_op(root, "relu", "Relu", add_conv("conv", x, true));
    add_result(root, add_op(root, "softmax", "Softmax", add_op(root, "tanh", "Tanh", relu)), "y");
}

static void read_configurations(const char *text)
{
    gr_configurations_destroy(configurations);
    gri_file file;
    assert_ok(gri_file_borrow(text, strlen(text), NULL, &file, &error), error);
    assert_ok(gri_file_own(&file, &error), error);
    assert_ok(gri_configurations_decode(&file, &configurations, &error), error);
    gri_file_release(&file);
    options.configurations = configurations;
}

static gr_status compile(const char *text)
{
    read_configurations(text);
    gr_plan_destroy(plan);
    return gr_compile(runtime, graph, &options, &plan, &error);
}

static void assert_on_gpu(const char *text, const char *expected)
{
    assert_ok(compile(text), error);
    gr_error names = {0};
    const gr_plan *inner = plan->children.count > 0 ? plan->children.items[0] : plan;
    for (size_t i = 0; i < inner->report.step_count; i++) {
        const gri_step_report *step = &inner->report.steps[i];
        if (strcmp(step->backend, "test") == 0 && step->flops > 0)
            gri_error_append(&names, "%s ", step->nodes->name);
    }
    assert_string_equal(names.message, expected);
}

static void assert_numbered(const char *expected)
{
    gri_arena arena = {0};
    gri_numbering numbering;
    assert_ok(gri_number_graph(graph, &arena, &numbering, &error), error);
    gr_error text = {0};
    for (size_t i = 0; i < numbering.nodes.count; i++)
        for (int op = 0; op < numbering.nodes.items[i].op_count; op++) {
            size_t index = numbering.nodes.items[i].first_op + (size_t)op;
            const char *gap = i > 0 ? " " : "";
            gri_error_append(&text, "%s%s", op > 0 ? "+" : gap,
                             gri_hpvm_op_names[numbering.ops.items[index].op]);
        }
    gri_arena_free(&arena);
    assert_string_equal(text.message, expected);
}

/* ---- Numbering. */

TEST(ops_are_merged_by_hpvms_rule)
{
    x = add_op(root, NULL, "MaxPool", add_op(root, NULL, "Tanh", add_conv(NULL, x, true)));
    x = add_op(root, NULL, "Relu", add_conv(NULL, x, false));
    x = add_op(root, NULL, "Relu",
               add_op(root, NULL, "BatchNormalization", add_conv(NULL, x, true)));
    gr_set_int(x = add_conv(NULL, x, true), "group", 16);
    gr_node *weights = add_random(root, &seed, -1, 1, GR_INTS(4));
    x = add_op(root, NULL, "MatMul", add_op(root, NULL, "Flatten", x), weights);
    x = add_op(root, NULL, "Clip", add_op(root, NULL, "Add", x, weights));
    add_result(root, add_op(root, NULL, "Gemm", x, weights, weights), "y");
    assert_numbered("conv+add+tanh+pool_max conv relu conv+add batchnorm relu group_conv add "
                    "mul+add+clipped_relu mul+add");
}

TEST(a_value_that_is_read_twice_ends_a_merged_node)
{
    gr_node *first = add_conv(NULL, x, true);
    gr_node *second = add_conv(NULL, add_op(root, NULL, "Relu", first), true);
    add_result(root, add_op(root, NULL, "Relu", add_op(root, NULL, "Add", second, first)), "y");
    assert_numbered("conv+add relu conv+add add relu");
}

TEST(the_sum_of_two_branches_keeps_its_declared_place)
{
    gr_node *first = add_conv(NULL, x, false);
    gr_node *second = add_conv(NULL, x, false);
    add_result(root, add_op(root, NULL, "Add", first, second), "y");
    assert_numbered("conv conv+add");
}

TEST(ids_may_count_merged_nodes_or_ops)
{
    build_network();
    assert_on_gpu(ONLY("1 cpu " LAYER "\n2 gpu tanh fp32 1\n3 cpu softmax fp32 1"), "tanh ");
    assert_on_gpu(ONLY("1 cpu " LAYER "\n4 gpu tanh fp32 1\n5 cpu softmax fp32 1"), "tanh ");
    assert_on_gpu(ONLY("5 gpu softmax fp32 1\n1 gpu " LAYER), "conv relu softmax ");
}

TEST(a_mean_pool_may_have_its_own_line_as_hpvms_tuner_gives_it)
{
    x = add_op(root, "pool", "GlobalAveragePool", add_conv("conv", x, true));
    add_result(root, add_op(root, "tanh", "Tanh", x), "y");
    assert_on_gpu(ONLY("1 cpu conv fp32 1 add fp32 1\n2 gpu pool_mean fp32 1\n3 cpu tanh fp32 1"),
                  "pool ");
    assert_on_gpu(ONLY("1 gpu conv fp32 1 add fp32 1 pool_mean fp32 1\n2 cpu tanh fp32 1"),
                  "conv pool ");
}

TEST(an_id_that_could_mean_two_nodes_is_refused)
{
    x = add_conv(NULL, x, true);
    add_result(root, x, "shared");
    add_result(root, add_op(root, NULL, "Tanh", add_op(root, NULL, "Tanh", x)), "y");
    assert_fails(compile(ONLY("3 gpu tanh fp32 1")), error, GR_INVALID, "give every node a line");
}

static void build_nest(gr_node *nest, gr_node *source)
{
    gr_node *inner = gr_create_node(nest, "tanh", "Tanh");
    gr_bind_input(inner, gr_add_input(nest, "in", GR_NO_TYPE, NULL, GR_ANY), 0);
    add_result(nest, inner, "out");
    gr_create_edge(source, nest, GR_ALL_TO_ALL, 0, 0);
    add_result(root, add_op(root, "softmax", "Softmax", nest), "y");
    assert_numbered("relu tanh softmax");
}

TEST(the_ops_of_an_inner_graph_count_where_it_stands)
{
    gr_node *relu = add_op(root, "relu", "Relu", x);
    build_nest(gr_create_internal_node(root, "nest"), relu);
    assert_on_gpu(ONLY("2 gpu tanh fp32 1"), "nest/tanh ");
}

TEST(the_ops_of_a_map_follow_their_lines)
{
    gr_node *relu = add_op(root, "relu", "Relu", x);
    build_nest(gr_make_map(gr_create_internal_node(root, "each")), relu);
    assert_on_gpu(ONLY("2 gpu tanh fp32 1"), "each/tanh ");
}

TEST(a_line_that_does_not_fit_is_told_with_both_ops)
{
    build_network();
    assert_fails(compile(ONLY("1 cpu " LAYER "\n2 cpu relu fp32 1")), error, GR_INVALID,
                 "line 4: node 2 is 'relu' here, but 'tanh' in the graph, at 'tanh'");
    assert_fails(compile(ONLY("4 cpu relu fp32 1\n5 cpu softmax fp32 1")), error, GR_INVALID,
                 "line 3: node 4 is 'relu' here, but 'tanh' in the graph");
    assert_fails(compile(ONLY("1 cpu conv fp32 1")), error, GR_INVALID,
                 "node 1 is 'conv' here, but 'conv add relu' in the graph");
    assert_fails(compile(ONLY("2 cpu add fp32 1\n5 cpu softmax fp32 1")), error, GR_INVALID,
                 "merged into the node before");
    assert_fails(compile(ONLY("9 cpu add fp32 1")), error, GR_INVALID,
                 "the graph has only 5 ops, in 3 merged nodes");
    assert_fails(compile(ONLY("2 cpu tanh int8 1")), error, GR_INVALID, "no line 'range 4'");
    options.only_configuration = "exact";
    assert_fails(compile(EXACT ONLY("2 cpu relu fp32 1")), error, GR_INVALID, "line 6: node 2");
}

TEST(the_hash_tells_other_weights_but_not_other_hints)
{
    build_network();
    gri_arena arena = {0};
    gri_numbering numbering;
    assert_ok(gri_number_graph(graph, &arena, &numbering, &error), error);
    char text[100];
    snprintf(text, sizeof text, "graphrun 1 model %016" PRIx64 "\n" EXACT,
             gri_hash_model(graph, &numbering));
    gri_arena_free(&arena);
    gr_set_hint(root, "promise");
    assert_ok(compile(text), error);
    start_graph(2);
    build_network();
    assert_fails(compile(text), error, GR_INVALID, "with other weights or ops");
}

static uint64_t hash_with_halves(const uint16_t *halves)
{
    start_graph(1);
    gr_tensor tensor = gr_tensor_wrap(halves, GR_FLOAT16, GR_INTS(3));
    gr_create_constant_node(root, NULL, &tensor);
    return gri_hash_model(graph, &(gri_numbering){0});
}

TEST(the_hash_covers_every_weight_in_float16)
{
    uint64_t hash = hash_with_halves((uint16_t[]){1, 2, 3});
    assert_true(hash == hash_with_halves((uint16_t[]){1, 2, 3}));
    assert_true(hash != hash_with_halves((uint16_t[]){1, 2, 4}));
    assert_true(hash != hash_with_halves((uint16_t[]){2, 1, 3}));
}

/* ---- Hints. */

TEST(a_node_follows_if_its_hint_has_promise_and_else_warns)
{
    build_network();
    options.hint = "promise,reference";
    assert_on_gpu(ONLY("2 gpu tanh fp32 1"), "tanh ");
    assert_null(gr_plan_warning(plan, 0));
    options.hint = "reference";
    assert_on_gpu(ONLY("2 gpu tanh fp32 1\n3 cpu softmax fp16 1"), "");
    assert_string_equal(gr_plan_warning(plan, 0),
                        "node 'tanh' and 1 more cannot follow the configuration: the hint "
                        "'reference' has no 'promise'");
    assert_on_gpu(ONLY("2 cpu tanh fp32 1"), "");
    assert_null(gr_plan_warning(plan, 0));
}

TEST(gpu_with_no_gpu_falls_back_and_warns_once_for_all_configurations)
{
    build_network();
    gr_runtime_destroy(runtime);
    gr_runtime_options none = {sizeof none, .opencl_device = "no such device"};
    assert_ok(gr_runtime_create(1, &none, &runtime, &error), error);
    const char *text = EXACT ONLY("2 gpu tanh fp32 1") "+++++\nb 2 1 9 1\n2 gpu tanh fp32 1\n-----";
    assert_ok(compile(text), error);
    require(gr_plan_warning(plan, 0));
    assert_non_null(
        strstr(gr_plan_warning(plan, 0), "in the configuration 'only', node 'tanh' fell back"));
    assert_null(gr_plan_warning(plan, 1));
    options.strict = true;
    assert_fails(compile(text), error, GR_UNSUPPORTED, "the configuration 'only'");
}

/* ---- Plans. */

static void assert_launch_takes(const char *pinned, const char *expected)
{
    gr_run *run;
    gr_tensor input = gr_tensor_wrap(zeros, GR_FLOAT32, GR_INTS(1, 16, 4, 4));
    gr_launch_options terms = {sizeof terms, .variant = pinned};
    assert_ok(gr_run_create(plan, &run, &error), error);
    for (int i = 0; i < 20; i++) {
        assert_ok(gr_launch(run, &input, 1, &terms, &error), error);
        assert_ok(gr_wait(run, &error), error);
        assert_string_equal(gr_run_variant(run), expected);
    }
    gr_run_destroy(run);
}

TEST(a_launch_takes_the_first_configuration_unless_it_is_pinned)
{
    build_network();
    assert_ok(compile(FRONT), error);
    gr_configurations_destroy(configurations);
    configurations = NULL;
    assert_string_equal(gr_plan_variant(plan, 2), "rough");
    assert_launch_takes("half", "half");
    assert_launch_takes(NULL, "exact");
}

TEST(use_compiles_only_that_configuration)
{
    build_network();
    options.only_configuration = "halve";
    assert_fails(gr_compile(runtime, graph, &options, &plan, &error), error, GR_INVALID,
                 "there are no configurations");
    assert_fails(compile(FRONT), error, GR_INVALID,
                 "no configuration 'halve', only 'exact', 'half'");
    options.only_configuration = "half";
    assert_ok(compile(FRONT), error);
    assert_null(gr_plan_variant(plan, 1));
    assert_launch_takes(NULL, "half");
}

TEST(cpu_gpu_goes_with_one_configuration_only)
{
    build_network();
    options.hint = "cpu_gpu";
    assert_fails(compile(FRONT), error, GR_UNSUPPORTED, "name one configuration to use");
}

TEST(a_cache_follows_its_configuration)
{
    build_network();
    read_configurations(FRONT);
    char name[] = "half";
    options.only_configuration = name;
    gr_plan_cache *cache;
    assert_ok(gr_plan_cache_create(runtime, graph, &options, 2, &cache, &error), error);
    name[0] = '?';
    gr_tensor input = gr_tensor_wrap(zeros, GR_FLOAT32, GR_INTS(1, 16, 4, 4));
    assert_ok(gr_plan_cache_get(cache, &input, 1, &plan, &error), error);
    gr_plan_cache_destroy(cache);
    assert_launch_takes(NULL, "half");
}

TEST(configurations_share_the_weights_that_they_pack_alike)
{
    const size_t packed_bytes = sizeof(float[512][16][4][4]);
    x = add_op(root, NULL, "Conv", x, add_random(root, &seed, -1, 1, GR_INTS(512, 16, 4, 4)));
    add_result(root, add_op(root, NULL, "Softmax", add_op(root, NULL, "Tanh", x)), "y");
    read_configurations(FRONT);
    assert_ok(gr_compile_and_destroy(runtime, graph, &options, &plan, &error), error);
    graph = NULL;
    assert_in_range(books.held_bytes, packed_bytes, 2 * packed_bytes);
    assert_launch_takes("rough", "rough");
    assert_launch_takes(NULL, "exact");
}

TEST(compiling_survives_the_failure_of_any_allocation)
{
    build_network();
    size_t refusals = 0;
    for (gr_status status = GR_NO_MEMORY; status != GR_OK; refusals++) {
        books.refused = books.requests + refusals + 1;
        status = compile(FRONT ONLY("2 gpu tanh fp32 1"));
        require(status == GR_OK || status == GR_NO_MEMORY);
    }
    books.refused = 0;
    assert_true(refusals > 4);
}

/* ---- Streams. A deadline that has passed stands for load, and a distant one for none. */

static const char *pass_frame(gr_stream *stream, uint64_t deadline, const char *pinned)
{
    gr_tensor input = gr_tensor_wrap(zeros, GR_FLOAT32, GR_INTS(1, 16, 4, 4));
    gr_frame frame = {sizeof frame, &input, 1, .deadline = deadline, .variant = pinned};
    gr_result result = {sizeof result};
    assert_ok(gr_push(stream, &frame, 0, &error), error);
    assert_ok(gr_pop(stream, &result, GR_FOREVER, &error), error);
    assert_int_equal(result.status, GR_OK);
    const char *taken = gr_run_variant(result.run);
    gr_release_result(stream, &result);
    return taken;
}

TEST(a_stream_moves_within_its_loss_limit_and_back_without_allocating)
{
    build_network();
    assert_ok(compile(FRONT), error);
    gr_stream *stream;
    gr_stream_options steered = {sizeof steered, .max_loss = 1};
    assert_ok(gr_stream_create(plan, &steered, &stream, &error), error);
    size_t requests = books.requests;
    uint64_t distant = gr_now() + UINT64_C(3600000000000);
    for (int i = 0; i < 20; i++)
        assert_string_equal(pass_frame(stream, 1, NULL), i < 2 ? "exact" : "half");
    assert_string_equal(pass_frame(stream, 0, NULL), "exact");
    assert_string_equal(pass_frame(stream, 1, "rough"), "rough");
    for (int i = 0; i < 32; i++)
        pass_frame(stream, distant, NULL);
    assert_string_equal(pass_frame(stream, distant, NULL), "exact");
    assert_int_equal(books.requests, requests);
    gr_stream_destroy(stream);
}

TEST(a_stream_with_no_loss_limit_stays_exact)
{
    build_network();
    assert_ok(compile(FRONT), error);
    gr_stream *stream;
    assert_ok(gr_stream_create(plan, NULL, &stream, &error), error);
    for (int i = 0; i < 20; i++)
        assert_string_equal(pass_frame(stream, 1, NULL), "exact");
    gr_stream_destroy(stream);
}

TEST(a_loss_limit_that_cannot_be_kept_is_refused)
{
    build_network();
    gr_stream *stream;
    gr_stream_options steered = {sizeof steered, .max_loss = 1};
    assert_ok(gr_compile(runtime, graph, NULL, &plan, &error), error);
    assert_fails(gr_stream_create(plan, &steered, &stream, &error), error, GR_INVALID,
                 "needs a plan whose variants are configurations");
    options.only_configuration = "rough";
    assert_ok(compile(FRONT), error);
    assert_fails(gr_stream_create(plan, &steered, &stream, &error), error, GR_INVALID,
                 "'rough', loses 10 points");
    steered.max_loss = -1;
    assert_fails(gr_stream_create(plan, &steered, &stream, &error), error, GR_INVALID, "cannot be");
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(ops_are_merged_by_hpvms_rule),
        CASE(a_value_that_is_read_twice_ends_a_merged_node),
        CASE(the_sum_of_two_branches_keeps_its_declared_place),
        CASE(ids_may_count_merged_nodes_or_ops),
        CASE(a_mean_pool_may_have_its_own_line_as_hpvms_tuner_gives_it),
        CASE(an_id_that_could_mean_two_nodes_is_refused),
        CASE(the_ops_of_an_inner_graph_count_where_it_stands),
        CASE(the_ops_of_a_map_follow_their_lines),
        CASE(a_line_that_does_not_fit_is_told_with_both_ops),
        CASE(the_hash_tells_other_weights_but_not_other_hints),
        CASE(the_hash_covers_every_weight_in_float16),
        CASE(a_node_follows_if_its_hint_has_promise_and_else_warns),
        CASE(gpu_with_no_gpu_falls_back_and_warns_once_for_all_configurations),
        CASE(a_launch_takes_the_first_configuration_unless_it_is_pinned),
        CASE(use_compiles_only_that_configuration),
        CASE(cpu_gpu_goes_with_one_configuration_only),
        CASE(a_cache_follows_its_configuration),
        CASE(configurations_share_the_weights_that_they_pack_alike),
        CASE(compiling_survives_the_failure_of_any_allocation),
        CASE(a_stream_moves_within_its_loss_limit_and_back_without_allocating),
        CASE(a_stream_with_no_loss_limit_stays_exact),
        CASE(a_loss_limit_that_cannot_be_kept_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
