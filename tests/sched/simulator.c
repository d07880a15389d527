/* The simulator itself: noise, size, and what it makes of bad problems and bad policies. */
#include "problems.h"
#include "support/ledger.h"

#include <math.h>

TEST(noise_is_uniform_within_its_bounds_and_follows_the_seed)
{
    int quarters[4] = {0};
    for (uint32_t task = 0; task < 4000; task++) {
        double factor = gri_noise_factor(3, 0.2, task);
        require(factor >= 0.8 && factor < 1.2);
        require(factor != gri_noise_factor(4, 0.2, task) && gri_noise_factor(3, 0, task) == 1);
        quarters[(int)((factor - 0.8) * 10)]++;
    }
    for (int i = 0; i < 4; i++)
        assert_in_range(quarters[i], 900, 1100);
}

TEST(a_thousand_processors_take_a_task_each)
{
    sample given = make_sample(GRI_MAX_PROCESSORS, GRI_MAX_PROCESSORS, NULL, 0, NULL);
    given.problem.kind_count = 1;
    for (uint32_t i = 0; i < GRI_MAX_PROCESSORS; i++) {
        given.processors[i].kind = 0;
        given.costs[i] = 7;
    }
    const gr_policy *policy;
    for (int i = 0; (policy = gr_registry_policy(NULL, i)); i++)
        require(simulate_with(&given, policy, 1, 0) == 7);
    gri_arena_free(&given.arena);
}

TEST(bad_problems_are_refused)
{
    gr_error error;
    sample given = make_sample(2, 4, NULL, 3, (gr_dependency[]){{2, 0}, {2, 3}, {3, 2}});
    gr_problem *problem = &given.problem;
    gri_arena *arena = &given.arena;
    assert_fails(gri_problem_prepare(problem, arena, &error), error, GR_INVALID,
                 "cycle, through task 2");
    given.edges[2].cost = -1;
    assert_fails(gri_problem_prepare(problem, arena, &error), error, GR_INVALID,
                 "from task 3 to 2 costs -1");
    given.edges[1].to = 4;
    assert_fails(gri_problem_prepare(problem, arena, &error), error, GR_INVALID,
                 "joins task 2 to 4");
    problem->deadlines = (double[]){1, 1, 1, -2};
    assert_fails(gri_problem_prepare(problem, arena, &error), error, GR_INVALID,
                 "task 3 is due at -2");
    problem->releases = (double[]){0, 0, INFINITY, 0};
    assert_fails(gri_problem_prepare(problem, arena, &error), error, GR_INVALID,
                 "task 2 is released at inf");
    given.costs[3] = NAN;
    assert_fails(gri_problem_prepare(problem, arena, &error), error, GR_INVALID,
                 "task 1 costs nan");
    problem->links = &(gr_link){-1, 0};
    assert_fails(gri_problem_prepare(problem, arena, &error), error, GR_INVALID,
                 "there are 0 sites");
    problem->site_count = 1;
    assert_fails(gri_problem_prepare(problem, arena, &error), error, GR_INVALID,
                 "site 0 to 0 takes -1");
    given.processors[1].kind = 2;
    assert_fails(gri_problem_prepare(problem, arena, &error), error, GR_INVALID,
                 "processor 1 is of kind 2");
    problem->processor_count = 1025;
    assert_fails(gri_problem_prepare(problem, arena, &error), error, GR_OVER_LIMIT,
                 "1025 processors");
    gri_arena_free(arena);
}

static gr_status place_on_user(gr_planning *planning, gr_error *error)
{
    (void)error;
    for (uint32_t task = 0; task < planning->problem->task_count; task++) {
        planning->ranks[task] = task;
        if (task % 3 > 0)
            planning->bookings[task].processor = *(uint32_t *)planning->user;
    }
    return GR_OK;
}

static uint32_t pop_user(const gr_queue *queue, uint32_t processor)
{
    (void)processor;
    return *(uint32_t *)queue->user;
}

TEST(ranks_against_the_edges_and_partial_placements_still_finish)
{
    uint64_t seed = 1;
    sample given = random_sample(&seed, 3, 50, 5);
    simulate_with(&given, &(gr_policy){GR_POLICY_VERSION, "odd", &(uint32_t){2}, place_on_user}, 1,
                  0.5);
    for (uint32_t task = 0; task < 50; task++)
        require(task % 3 == 0 || given.schedule[task].processor == 2);
    gri_arena_free(&given.arena);
}

TEST(a_policy_that_breaks_its_contract_is_named)
{
    gr_error error;
    uint32_t answer = 2;
    sample given = make_sample(2, 2, NULL, 1, &(gr_dependency){0, 1});
    assert_ok(gri_problem_prepare(&given.problem, &given.arena, &error), error);
    gr_policy policy = {GR_POLICY_VERSION, "odd", &answer, place_on_user};
    gri_simulation simulation = {&given.problem, &policy};
    assert_fails(gri_simulate(&simulation, given.schedule, &error), error, GR_INVALID,
                 "policy 'odd': task 1 is placed on processor 2");
    policy = *policy_named("fifo");
    policy.user = &answer;
    policy.pop = pop_user;
    for (answer = 0; answer < 3; answer++)
        assert_fails(gri_simulate(&simulation, given.schedule, &error), error, GR_INVALID,
                     "which is not queued");
    answer = GR_NONE;
    assert_fails(gri_simulate(&simulation, given.schedule, &error), error, GR_INVALID,
                 "every processor is idle");
    simulation.noise = 1.5;
    assert_fails(gri_simulate(&simulation, given.schedule, &error), error, GR_INVALID,
                 "noise is 1.5");
    gri_arena_free(&given.arena);
}

TEST(any_allocation_may_fail)
{
    gr_error error;
    uint64_t seed = 1;
    sample given = random_sample(&seed, 2, 3000, 5);
    assert_ok(gri_problem_prepare(&given.problem, &given.arena, &error), error);
    const gr_policy *policy;
    for (int i = 0; (policy = gr_registry_policy(NULL, i)); i++) {
        gr_status status = GR_NO_MEMORY;
        for (size_t refused = 1; status != GR_OK; refused++) {
            ledger books = {.refused = refused};
            gr_allocator allocator = ledger_allocator(&books);
            gri_simulation simulation = {&given.problem, policy, .allocator = &allocator};
            status = gri_simulate(&simulation, given.schedule, &error);
            assert_int_equal(status, books.requests < refused ? GR_OK : GR_NO_MEMORY);
            assert_int_equal(books.outstanding, 0);
        }
    }
    gri_arena_free(&given.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_is_uniform_within_its_bounds_and_follows_the_seed),
        cmocka_unit_test(a_thousand_processors_take_a_task_each),
        cmocka_unit_test(bad_problems_are_refused),
        cmocka_unit_test(ranks_against_the_edges_and_partial_placements_still_finish),
        cmocka_unit_test(a_policy_that_breaks_its_contract_is_named),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
