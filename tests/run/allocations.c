/* When the library allocates, and what happens when it cannot. The program is linked with --wrap,
 * so that calls which bypass the caller's allocator are counted too. */
#include "support/graphs.h"
#include "support/ledger.h"

#include <graphrun/policy.h>

static atomic_size_t direct_calls;

#define COUNT_CALLS(name, parameters, arguments)                                                   \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        direct_calls++;                                                                            \
        return __real_##name arguments;                                                            \
    }
COUNT_CALLS(malloc, (size_t bytes), (bytes))
COUNT_CALLS(calloc, (size_t count, size_t size), (count, size))
COUNT_CALLS(realloc, (void *memory, size_t bytes), (memory, bytes))
COUNT_CALLS(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))

enum {
    CHANNELS = 64
};

/* Two branches, a filter that is constant and one that is an input, and an op with no tuned path.
 */
static gr_graph *build(const gr_allocator *allocator)
{
    uint64_t seed = 3;
    gr_graph *graph =
        gr_graph_create_with(&(gr_graph_options){sizeof(gr_graph_options), allocator});
    gr_node *root = gr_root(graph);
    gr_node *x = add_source(root, "x", GR_INTS(1, CHANNELS, 12, 12));
    gr_node *left = add_op(root, NULL, "Conv", x,
                           add_random(root, &seed, -1, 1, GR_INTS(CHANNELS, CHANNELS, 5, 5)));
    gr_node *right =
        add_op(root, NULL, "Conv", x, add_source(root, "filter", GR_INTS(CHANNELS, 1, 5, 5)));
    gr_set_int(right, "group", CHANNELS);
    gr_node *scaled = add_op(root, NULL, "Mul", left,
                             add_op(root, NULL, "Exp", add_random(root, &seed, -1, 1, NULL, 0)));
    gr_node *sum = add_op(root, NULL, "Relu", add_op(root, NULL, "Add", scaled, right));
    gr_node *last = add_op(root, NULL, "Softmax", add_op(root, NULL, "GlobalAveragePool", sum));
    gr_set_hint(last, "reference");
    add_result(root, last, "y");
    return graph;
}

static gr_status start(const gr_allocator *allocator, const gr_graph *graph,
                       const gr_policy *policy, fixture *running, gr_error *error)
{
    gr_runtime_options options = {sizeof options, allocator};
    gr_compile_options wanted = {.size = sizeof wanted, .policy = policy};
    *running = (fixture){0};
    gr_status status = gr_runtime_create(2, &options, &running->runtime, error);
    if (status == GR_OK)
        status = gr_compile(running->runtime, graph, &wanted, &running->plan, error);
    return status == GR_OK ? gr_run_create(running->plan, &running->run, error) : status;
}

static void run_without_allocating(const gr_policy *policy)
{
    uint64_t seed = 4;
    gr_tensor *image = random_tensor(&seed, GR_INTS(1, CHANNELS, 12, 12));
    gr_tensor *filter = random_tensor(&seed, GR_INTS(CHANNELS, 1, 5, 5));
    gr_graph *graph = build(NULL);
    size_t at_start = direct_calls;
    gr_compile_options options = {.size = sizeof options, .policy = policy};
    fixture running = fixture_start(graph, 2, &options);
    size_t when_ready = direct_calls;
    assert_true(when_ready > at_start);
    for (int launch = 0; launch < 3; launch++) {
        fixture_run(&running, (gr_tensor[]){*image, *filter}, 2);
        assert_int_equal(fixture_output(&running, 0).shape[1], CHANNELS);
    }
    assert_int_equal(direct_calls, when_ready);
    fixture_stop(&running);
    gr_graph_destroy(graph);
    gr_tensor_destroy(image);
    gr_tensor_destroy(filter);
}

TEST(running_a_plan_allocates_nothing)
{
    for (int i = 0; gr_registry_policy(NULL, i); i++)
        run_without_allocating(gr_registry_policy(NULL, i));
}

TEST(plans_of_one_graph_share_their_packed_weights)
{
    ledger books = {0};
    gr_allocator allocator = ledger_allocator(&books);
    gr_graph *graph = build(&allocator);
    size_t filter_bytes = sizeof(float) * CHANNELS * CHANNELS * 5 * 5;
    size_t before = books.bytes;
    fixture first = fixture_start(graph, 0, NULL);
    assert_true(books.bytes - before >= filter_bytes);
    assert_true(first.report->weight_bytes < filter_bytes * 3 / 2);
    before = books.bytes;
    fixture second = fixture_start(graph, 2, NULL);
    assert_int_equal(books.bytes, before);
    gr_graph_destroy(graph);
    fixture_stop(&first);
    fixture_stop(&second);
    assert_int_equal(books.outstanding, 0);
}

TEST(folding_a_chain_holds_few_of_its_results_at_once)
{
    ledger books = {0};
    gr_allocator allocator = ledger_allocator(&books);
    gr_graph *graph = gr_graph_create();
    gr_node *last = add_random(gr_root(graph), &(uint64_t){1}, -1, 1, GR_INTS(1 << 16));
    for (int i = 0; i < 50; i++)
        last = add_op(gr_root(graph), NULL, "Neg", last);
    add_result(gr_root(graph), last, "y");
    fixture running;
    gr_error error;
    assert_ok(start(&allocator, graph, NULL, &running, &error), error);
    assert_in_range(books.peak_bytes, 2 << 18, 4 << 18);
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

static void refuse_each_allocation(const gr_policy *policy)
{
    for (size_t refused = 1;; refused++) {
        ledger books = {.refused = refused};
        gr_allocator allocator = ledger_allocator(&books);
        gr_graph *graph = build(&allocator);
        fixture running;
        gr_error error;
        gr_status status = start(&allocator, graph, policy, &running, &error);
        fixture_stop(&running);
        gr_graph_destroy(graph);
        assert_int_equal(books.outstanding, 0);
        if (books.requests < refused) {
            assert_ok(status, error);
            assert_true(refused > 20);
            return;
        }
        assert_fails(status, error, GR_NO_MEMORY, "out of memory");
    }
}

TEST(any_allocation_may_fail_with_a_clean_error_and_no_leak)
{
    const gr_policy *heft;
    require(gr_registry_find_policy(NULL, "heft", &heft, NULL) == GR_OK);
    refuse_each_allocation(NULL);
    refuse_each_allocation(heft);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_a_plan_allocates_nothing),
        cmocka_unit_test(plans_of_one_graph_share_their_packed_weights),
        cmocka_unit_test(folding_a_chain_holds_few_of_its_results_at_once),
        cmocka_unit_test(any_allocation_may_fail_with_a_clean_error_and_no_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
