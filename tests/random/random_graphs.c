/* Seeded random graphs, on 0 to 8 workers and from up to three threads at once, must agree with a
 * serial interpretation. To try other seeds:
 *
 *     test_random_graphs FIRST COUNT */
#include "base/memory.h"
#include "random/client.h"
#include "support/ledger.h"
#include "support/testing.h"

#include <graphrun/policy.h>

#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

enum {
    MAX_WORKERS = 8,
    MAX_CLIENTS = 3,
    DEFAULT_SEEDS = 450,
};

typedef struct seeds {
    uint64_t first;
    uint64_t count;
} seeds;

static gr_plan *compile(gr_runtime *runtime, const gr_policy *policy, const recipe *from,
                        uint64_t seed)
{
    gr_graph *graph = build_graph(from);
    gr_plan *plan;
    gr_error error;
    gr_compile_options options = {.size = sizeof options, .policy = policy};
    if (gr_compile(runtime, graph, &options, &plan, &error) != GR_OK)
        stop_test(__FILE__, __LINE__, "seed %" PRIu64 ": %s", seed, error.message);
    gr_graph_destroy(graph);
    return plan;
}

static void try_seed(gr_runtime *runtime, const gr_policy *policy, uint64_t seed, tally *total)
{
    recipe *drawn = generate_recipe(seed);
    gr_plan *plan = compile(runtime, policy, drawn, seed);
    client clients[MAX_CLIENTS];
    uv_thread_t threads[MAX_CLIENTS];
    uint64_t draws = seed * UINT64_C(0xd1b54a32d192ed03);
    int count = random_between(&draws, 1, MAX_CLIENTS);
    for (int i = 0; i < count; i++) {
        clients[i] = (client){drawn, plan, random_bits(&draws)};
        require(uv_thread_create(&threads[i], run_client, &clients[i]) == 0);
    }
    for (int i = 0; i < count; i++)
        uv_thread_join(&threads[i]);
    gr_plan_destroy(plan);
    free(drawn);
    for (int i = 0; i < count; i++) {
        if (*clients[i].complaint)
            stop_test(__FILE__, __LINE__, "seed %" PRIu64 ", %s", seed, clients[i].complaint);
        total->done += clients[i].tally.done;
        total->failed += clients[i].tally.failed;
        total->cancelled += clients[i].tally.cancelled;
    }
}

static void try_seeds(const seeds *wanted, const gr_policy *policy)
{
    static ledger books;
    gr_allocator allocator = ledger_allocator(&books);
    gr_runtime_options options = {.size = sizeof options, .allocator = &allocator};
    gr_runtime *runtimes[MAX_WORKERS + 1];
    gr_error error;
    for (int workers = 0; workers <= MAX_WORKERS; workers++)
        assert_ok(gr_runtime_create(workers, &options, &runtimes[workers], &error), error);
    tally total = {0};
    for (uint64_t seed = wanted->first; seed < wanted->first + wanted->count; seed++)
        try_seed(runtimes[seed % (MAX_WORKERS + 1)], policy, seed, &total);
    for (int workers = 0; workers <= MAX_WORKERS; workers++)
        gr_runtime_destroy(runtimes[workers]);

    print_message("%s: %d frames were right, %d failed and %d were cancelled\n", policy->name,
                  total.done, total.failed, total.cancelled);
    assert_int_equal(books.outstanding, 0);
    if (wanted->count >= DEFAULT_SEEDS)
        assert_true(total.done > 0 && total.failed > 0 && total.cancelled > 0);
}

static void random_graphs_agree_with_a_serial_interpretation(void **state)
{
    try_seeds(*state, gr_registry_policy(NULL, 0));
}

/* Each has a share of the seeds. */
static void they_do_under_every_other_policy(void **state)
{
    const seeds *wanted = *state;
    uint64_t share = gri_divide_up(wanted->count, 16);
    for (int i = 1; gr_registry_policy(NULL, i); i++)
        try_seeds(&(seeds){wanted->first + i * share, share}, gr_registry_policy(NULL, i));
}

int main(int count, char **arguments)
{
    seeds wanted = {0, (uint64_t)affordable(DEFAULT_SEEDS)};
    if (count == 3)
        wanted = (seeds){strtoull(arguments[1], NULL, 10), strtoull(arguments[2], NULL, 10)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(random_graphs_agree_with_a_serial_interpretation, &wanted),
        cmocka_unit_test_prestate(they_do_under_every_other_policy, &wanted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
