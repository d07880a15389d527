/* Seeded random branching networks of odd sizes: every optimisation together must give what the
 * reference back end gives, with the same bits on any number of threads, wherever the nodes are. */
#include "plan/random_network.h"
#include "support/backends.h"
#include "support/graphs.h"

#include "graph/graph.h"
#include "plan/plan.h"

#include <string.h>

TEST(optimised_networks_agree_with_the_reference_and_across_thread_counts)
{
    for (uint64_t round = 0; round < (uint64_t)affordable(150); round++) {
        gr_graph *graph = gr_graph_create();
        gr_tensor *input = draw_network(graph, round);
        assert_matches_reference(graph, input, NULL);
        gr_tensor_destroy(input);
        gr_graph_destroy(graph);
    }
}

/* Neighbours often share a hint, so that some are fused. */
static void place_at_random(const gr_node *root, uint64_t *seed)
{
    int count = 0;
    while (tested_backend_at((size_t)count))
        count++;
    const tested_backend *backend = NULL;
    for (size_t i = 0; i < root->children.count; i++) {
        if (random_between(seed, 0, 1))
            backend = tested_backend_at((size_t)random_between(seed, 0, count));
        gr_set_hint(root->children.items[i], backend ? backend->hint : "reference");
    }
}

static bool converts(const gr_plan *plan, size_t step)
{
    return strncmp(plan->report.steps[step].kernel, "layout.", strlen("layout.")) == 0;
}

/* Neither twice in the same way, nor there and back. Gives the number of conversions. */
static size_t check_conversions(const gr_plan *plan)
{
    size_t count = 0;
    for (size_t later = 0; later < plan->report.step_count; later++) {
        if (!converts(plan, later))
            continue;
        count++;
        const gri_operand *read = plan->ports.items[plan->steps[later].first_port];
        for (size_t earlier = 0; earlier < later; earlier++) {
            const gri_operand *const *ports = &plan->ports.items[plan->steps[earlier].first_port];
            require(!converts(plan, earlier) || (read != ports[0] && read != ports[1]));
        }
    }
    return count;
}

static size_t count_steps_on(const gri_plan_report *report, const char *backend)
{
    size_t count = 0;
    for (size_t i = 0; i < report->step_count; i++)
        count += strcmp(report->steps[i].backend, backend) == 0;
    return count;
}

/* Over all the rounds, to show that the test has tried something. */
typedef struct tally {
    size_t conversions;
    size_t steps[8]; /* by back end */
} tally;

static void check_placement(const gr_graph *graph, const gr_tensor *input, const fixture *expected,
                            tally *seen)
{
    gr_compile_options strict = {.size = sizeof strict, .strict = true};
    fixture placed = fixture_start(graph, 2, &strict);
    seen->conversions += check_conversions(placed.plan);
    for (size_t row = 0; tested_backend_at(row); row++) {
        require(row < GRI_COUNT(seen->steps));
        const tested_backend *backend = tested_backend_at(row);
        seen->steps[row] +=
            count_steps_on(placed.report, backend->ops ? backend->name : default_backend());
    }
    fixture_run(&placed, input, 1);
    for (int i = 0; i < gr_plan_output_count(placed.plan); i++) {
        gr_tensor output = fixture_output(&placed, i);
        assert_floats_near(output.data, fixture_output(expected, i).data, gr_tensor_count(&output),
                           1e-4);
    }
    fixture_stop(&placed);
}

TEST(nodes_placed_at_random_agree_with_the_reference_and_convert_no_value_twice)
{
    tally seen = {0};
    uint64_t seed = 1;
    for (int round = 0; round < affordable(100); round++) {
        gr_graph *graph = gr_graph_create();
        gr_tensor *input = draw_network(graph, (uint64_t)round);
        gr_compile_options plain = {.size = sizeof plain, .hint = "reference"};
        fixture expected = fixture_start(graph, 0, &plain);
        fixture_run(&expected, input, 1);
        for (int placement = 0; placement < 3; placement++) {
            place_at_random(gr_root(graph), &seed);
            check_placement(graph, input, &expected, &seen);
        }
        fixture_stop(&expected);
        gr_tensor_destroy(input);
        gr_graph_destroy(graph);
    }
    assert_true(seen.conversions > 0);
    for (size_t row = 0; tested_backend_at(row); row++)
        assert_true(seen.steps[row] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optimised_networks_agree_with_the_reference_and_across_thread_counts),
        cmocka_unit_test(
            nodes_placed_at_random_agree_with_the_reference_and_convert_no_value_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
