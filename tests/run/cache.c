#include "support/graphs.h"
#include "support/ledger.h"

#include <uv.h>

static gr_error error;
static ledger books;

/* y = Reshape(x * factor, shape), with the factor fixed at 3. The runtime and graph are let go. */
static gr_plan_cache *make_cache(int capacity)
{
    books = (ledger){0};
    gr_allocator allocator = ledger_allocator(&books);
    gr_graph *graph =
        gr_graph_create_with(&(gr_graph_options){sizeof(gr_graph_options), &allocator});
    gr_node *root = gr_root(graph);
    gr_node *x = add_source(root, "x", GR_INTS(GR_ANY));
    gr_node *reshape = gr_create_node(root, NULL, "Reshape");
    gr_bind_input(reshape, gr_add_input(root, "shape", GR_INT64, GR_INTS(2)), 1);
    gr_create_edge(add_op(root, NULL, "Mul", x, add_source(root, "factor", NULL, 0)), reshape,
                   GR_ALL_TO_ALL, 0, 0);
    add_result(root, reshape, "y");
    gr_tensor inputs[] = {{0}, {0}, gr_tensor_wrap(&(float){3}, GR_FLOAT32, NULL, 0)};
    gr_compile_options options = {sizeof options, inputs, 3, (const char *[]){"factor"}, 1};
    gr_runtime *runtime;
    gr_plan_cache *cache;
    assert_ok(gr_runtime_create(1, &(gr_runtime_options){sizeof(gr_runtime_options), &allocator},
                                &runtime, &error),
              error);
    assert_ok(gr_plan_cache_create(runtime, graph, &options, capacity, &cache, &error), error);
    gr_graph_destroy(graph);
    gr_runtime_destroy(runtime);
    return cache;
}

/* Gets the plan for `length` elements in `rows` rows, and gives NULL unless it computes them. */
static gr_plan *get(gr_plan_cache *cache, int64_t length, int64_t rows)
{
    static const float x[] = {1, 2, 3, 4, 5, 6};
    gr_tensor inputs[] = {gr_tensor_wrap(x, GR_FLOAT32, &length, 1),
                          gr_tensor_wrap((int64_t[]){rows, -1}, GR_INT64, GR_INTS(2))};
    gr_plan *plan = NULL;
    gr_run *run = NULL;
    gr_tensor y;
    bool right = !gr_plan_cache_get(cache, inputs, 2, &plan, NULL) &&
                 !gr_run_create(plan, &run, NULL) && !gr_launch(run, inputs, 2, NULL, NULL) &&
                 !gr_wait(run, NULL) && !gr_request_tensor(run, 0, GR_HOST, &y, NULL) &&
                 y.shape[0] == rows && ((float *)y.data)[length - 1] == (float)(3 * length);
    gr_run_destroy(run);
    return right ? plan : NULL;
}

TEST(a_plan_is_kept_for_its_shapes_and_deciding_values_until_it_is_the_stalest)
{
    gr_plan_cache *cache = make_cache(2);
    gr_plan *plans[7];
    static const int64_t asked[7][2] = {{6, 2}, {6, 3}, {6, 2}, {4, 2}, {6, 2}, {6, 3}, {6, 3}};
    for (size_t i = 0; i < 7; i++)
        require(plans[i] = get(cache, asked[i][0], asked[i][1]));
    assert_true(plans[0] != plans[1] && plans[0] != plans[3]);
    assert_true(plans[2] == plans[0] && plans[4] == plans[0]);
    assert_true(plans[5] != plans[1] && plans[6] == plans[5]);
    assert_null(get(cache, 5, 2));
    gr_plan_cache_destroy(cache);
    for (size_t i = 0; i < 7; i++)
        gr_plan_destroy(plans[i]);
    assert_int_equal(books.outstanding, 0);
}

static atomic_uint faults;

static void ask_for_many_shapes(void *cache)
{
    for (int64_t i = 0; i < 200; i++) {
        gr_plan *plan = get(cache, 1 + i % 5, 1);
        faults += !plan;
        gr_plan_destroy(plan);
    }
}

TEST(threads_share_a_cache)
{
    gr_plan_cache *cache = make_cache(3);
    uv_thread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        require(uv_thread_create(&threads[i], ask_for_many_shapes, cache) == 0);
    for (size_t i = 0; i < 3; i++)
        uv_thread_join(&threads[i]);
    gr_plan_cache_destroy(cache);
    assert_int_equal(faults, 0);
    assert_int_equal(books.outstanding, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_is_kept_for_its_shapes_and_deciding_values_until_it_is_the_stalest),
        cmocka_unit_test(threads_share_a_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
