/* What each built-in policy decides. */
#include "problems.h"
#include "sched/gaps.h"
#include "sched/planning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The worked example of Topcuoglu, Hariri and Wu, "Performance-effective and low-complexity task
 * scheduling for heterogeneous computing", 2002. Tasks count from 0 here. */
static sample topcuoglu_example(void)
{
    static const double costs[] = {14, 16, 9, 13, 19, 18, 11, 13, 19, 13, 8,  17, 12, 13, 10,
                                   13, 16, 9, 7,  15, 11, 5,  11, 14, 18, 12, 20, 21, 7,  16};
    static const gr_dependency edges[] = {{0, 1, 18}, {0, 2, 12}, {0, 3, 9},  {0, 4, 11},
                                          {0, 5, 14}, {1, 7, 19}, {1, 8, 16}, {2, 6, 23},
                                          {3, 7, 27}, {3, 8, 23}, {4, 8, 13}, {5, 7, 15},
                                          {6, 9, 17}, {7, 9, 11}, {8, 9, 13}};
    return make_sample(3, 10, costs, GRI_COUNT(edges), edges);
}

/* That of Arabnejad and Barbosa, "List scheduling algorithm for heterogeneous systems by an
 * optimistic cost table", 2014. */
static sample arabnejad_example(void)
{
    static const double costs[] = {22, 21, 36, 22, 18, 18, 32, 27, 43, 7,  10, 4, 29, 27, 35,
                                   26, 17, 24, 14, 25, 30, 29, 23, 36, 15, 21, 8, 13, 16, 33};
    static const gr_dependency edges[] = {{0, 1, 17}, {0, 2, 31}, {0, 3, 29}, {0, 4, 13},
                                          {0, 5, 7},  {1, 7, 3},  {1, 8, 30}, {2, 6, 16},
                                          {3, 7, 11}, {3, 8, 7},  {4, 8, 57}, {5, 7, 5},
                                          {6, 9, 9},  {7, 9, 42}, {8, 9, 7}};
    return make_sample(3, 10, costs, GRI_COUNT(edges), edges);
}

TEST(the_published_examples_come_out_exactly)
{
    sample first = topcuoglu_example();
    require(makespan_of(&first, "heft") == 80);
    require(makespan_of(&first, "cpop") == 86);
    gri_arena_free(&first.arena);
    sample second = arabnejad_example();
    require(makespan_of(&second, "peft") == 122);
    require(makespan_of(&second, "heft") == 133);
    gri_arena_free(&second.arena);
}

static void assert_starts(sample *given, const char *policy, const double *starts)
{
    makespan_of(given, policy);
    for (uint32_t task = 0; task < given->problem.task_count; task++)
        if (given->schedule[task].start != starts[task])
            fail_msg("%s starts task %u at %g", policy, task, given->schedule[task].start);
}

TEST(each_order_is_what_its_name_says)
{
    /* Two chains, 0 2 and 1 3, and task 4 alone. */
    sample given =
        make_sample(1, 5, (double[]){1, 2, 4, 8, 16}, 2, (gr_dependency[]){{0, 2}, {1, 3}});
    assert_starts(&given, "steal", (double[]){0, 5, 1, 7, 15});
    assert_starts(&given, "fifo", (double[]){0, 1, 19, 23, 3});
    assert_starts(&given, "critical-path", (double[]){26, 16, 27, 18, 0});
    assert_starts(&given, "edf", (double[]){2, 0, 3, 7, 15});
    given.problem.deadlines = (double[]){INFINITY, INFINITY, 40, INFINITY, 38};
    assert_starts(&given, "edf", (double[]){0, 21, 17, 23, 1});
    gri_arena_free(&given.arena);
}

TEST(edf_waits_for_a_fast_processor_sooner_than_be_late_on_a_slow_one)
{
    sample given = make_sample(2, 3, (double[]){2, 40, 2, 40, 9, 3}, 0, NULL);
    given.problem.deadlines = (double[]){5, 3, 20};
    assert_starts(&given, "edf", (double[]){2, 0, 0});
    require(makespan_of(&given, "edf") == 4);
    gri_arena_free(&given.arena);
}

TEST(edf_leaves_none_of_like_processors_idle_for_a_later_release)
{
    sample given = make_sample(2, 3, (double[]){4, 4, 4, 4, 4, 4}, 0, NULL);
    given.problem.releases = (double[]){0, 1, 1};
    given.problem.deadlines = (double[]){20, 5, 6};
    assert_starts(&given, "edf", (double[]){0, 1, 4});
    gri_arena_free(&given.arena);
}

TEST(a_thief_takes_the_task_that_its_victim_would_reach_last)
{
    sample given = make_sample(2, 4, (double[]){1, 1, 5, 5, 5, 5, 9, 9}, 3,
                               (gr_dependency[]){{0, 1}, {0, 2}, {0, 3}});
    assert_starts(&given, "steal", (double[]){0, 1, 6, 1});
    gri_arena_free(&given.arena);
}

TEST(eft_weighs_speed_against_transfers_and_lines)
{
    sample given = make_sample(2, 4, (double[]){1, 9, 5, 1, 5, 1, 3, 4}, 3,
                               (gr_dependency[]){{0, 1, 10}, {0, 2, 2}, {0, 3, 1}});
    assert_starts(&given, "eft", (double[]){0, 1, 3, 4});
    assert_int_equal(given.schedule[1].processor, 0);
    assert_int_equal(given.schedule[2].processor, 1);
    assert_int_equal(given.schedule[3].processor, 1);
    gri_arena_free(&given.arena);
}

static bool is_free(const gr_booking *booked, int count, double start, double end)
{
    for (int i = 0; i < count; i++)
        if (start < booked[i].end && booked[i].start < end)
            return false;
    return true;
}

TEST(the_earliest_gap_is_that_of_a_plain_search)
{
    enum {
        COUNT = 200
    };
    for (uint64_t round = 0, seed = 1; round < 10; round++) {
        gri_gaps gaps = {0};
        gri_gap spares[COUNT] = {0};
        gr_booking booked[COUNT];
        for (int i = 0; i < COUNT; i++) {
            double ready = random_between(&seed, 0, 800) * 0.1;
            double length = random_between(&seed, 0, 8) * 0.1;
            double best = is_free(booked, i, ready, ready + length) ? ready : INFINITY;
            for (const gr_booking *other = booked; other < booked + i; other++)
                if (other->end >= ready && other->end < best &&
                    is_free(booked, i, other->end, other->end + length))
                    best = other->end;
            gri_opening opening = gri_gaps_find(&gaps, ready, length);
            require(opening.start == best);
            booked[i] = (gr_booking){0, best, best + length};
            spares[i].weight = random_bits(&seed);
            gri_gaps_fill(&gaps, opening, best + length, &spares[i]);
        }
    }
}

static void assert_follows_plan(sample *given, const gr_policy *policy)
{
    gr_error error;
    gr_queue queue;
    assert_ok(gri_plan_queue(policy, &given->problem, 1, &given->arena, &queue, &error), error);
    for (uint32_t task = 0; task < given->problem.task_count; task++) {
        gr_booking planned = queue.planned[task];
        gr_booking actual = given->schedule[task];
        require(planned.processor == GR_NONE ||
                (planned.processor == actual.processor && planned.start == actual.start &&
                 planned.end == actual.end));
    }
}

TEST(every_schedule_is_feasible_and_without_noise_is_as_planned)
{
    const gr_policy *policy;
    for (int i = 0; (policy = gr_registry_policy(NULL, i)); i++) {
        uint64_t seed = 7;
        int rounds = affordable(policy == policy_named("search") ? 16 : 200);
        for (int round = 0; round < rounds; round++) {
            sample given = round % 4 ? awkward_sample(&seed) : random_sample(&seed, 4, 12, 50);
            simulate_with(&given, policy, seed, 1);
            simulate_with(&given, policy, 1, 0);
            assert_follows_plan(&given, policy);
            gri_arena_free(&given.arena);
        }
    }
}

TEST(search_finds_what_list_scheduling_misses_and_repeats)
{
    /* The only even split is 3 + 3 against 2 + 2 + 2. */
    sample given = make_sample(2, 5, (double[]){3, 3, 3, 3, 2, 2, 2, 2, 2, 2}, 0, NULL);
    require(makespan_of(&given, "heft") == 7 && makespan_of(&given, "search") == 6);
    gri_arena_free(&given.arena);

    given = random_sample(&(uint64_t){3}, 4, 20, 50);
    gr_booking first[20];
    makespan_of(&given, "search");
    memcpy(first, given.schedule, sizeof first);
    makespan_of(&given, "search");
    for (int i = 0; i < 20; i++)
        require(first[i].processor == given.schedule[i].processor &&
                first[i].start == given.schedule[i].start);
    gri_arena_free(&given.arena);
}

/* A graph of each class; or as many of each as SEARCH_GRAPHS says, for a better figure. */
TEST(search_is_8_percent_shorter_than_heft_and_peft_and_never_longer)
{
    if (is_emulated())
        skip(); /* fewer graphs would not make an average */
    static const uint32_t processors[] = {3, 4, 8};
    static const double edge_costs[] = {5, 50, 150};
    const char *wanted = getenv("SEARCH_GRAPHS");
    int count = 9 * (wanted ? (int)strtol(wanted, NULL, 10) : 1);
    uint64_t seed = 2024;
    double gain = 0;
    for (int i = 0; i < count; i++) {
        uint32_t tasks = (uint32_t)random_between(&seed, 20, 100);
        sample given = random_sample(&seed, processors[i % 3], tasks, edge_costs[i / 3 % 3]);
        double listed = fmin(makespan_of(&given, "heft"), makespan_of(&given, "peft"));
        double searched = makespan_of(&given, "search");
        require(searched <= listed);
        gain += (1 - searched / listed) / count;
        gri_arena_free(&given.arena);
    }
    print_message("%.2f%% shorter on %d graphs\n", 100 * gain, count);
    require(gain >= 0.08);
}

TEST(a_registry_adds_to_the_built_in_policies)
{
    gr_error error;
    gr_registry *registry;
    const gr_policy *found;
    gr_policy mine = {GR_POLICY_VERSION, "mine"};
    assert_ok(gr_registry_create(&registry, &error), error);
    assert_ok(gr_registry_add_policy(registry, &mine, &error), error);
    assert_ok(gr_registry_find_policy(registry, "mine", &found, &error), error);
    assert_ptr_equal(found, &mine);
    assert_string_equal(gr_registry_policy(registry, 0)->name, "steal");
    assert_fails(gr_registry_find_policy(NULL, "mine", &found, &error), error, GR_INVALID,
                 "no policy named 'mine'; there are steal, fifo, critical-path");
    assert_null(found);
    assert_fails(gr_registry_add_policy(registry, &(gr_policy){GR_POLICY_VERSION, "heft"}, &error),
                 error, GR_INVALID, "already a policy named 'heft'");
    assert_fails(gr_registry_add_policy(registry, &(gr_policy){99, "new"}, &error), error,
                 GR_UNSUPPORTED, "for version 99");
    assert_fails(gr_registry_add_policy(registry, &(gr_policy){GR_POLICY_VERSION}, &error), error,
                 GR_INVALID, "has no name");
    gr_policy half = {GR_POLICY_VERSION, "half", .pop = policy_named("fifo")->pop};
    assert_fails(gr_registry_add_policy(registry, &half, &error), error, GR_INVALID, "or none");
    gr_registry_destroy(registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_published_examples_come_out_exactly),
        cmocka_unit_test(each_order_is_what_its_name_says),
        cmocka_unit_test(edf_waits_for_a_fast_processor_sooner_than_be_late_on_a_slow_one),
        cmocka_unit_test(edf_leaves_none_of_like_processors_idle_for_a_later_release),
        cmocka_unit_test(a_thief_takes_the_task_that_its_victim_would_reach_last),
        cmocka_unit_test(eft_weighs_speed_against_transfers_and_lines),
        cmocka_unit_test(the_earliest_gap_is_that_of_a_plain_search),
        cmocka_unit_test(every_schedule_is_feasible_and_without_noise_is_as_planned),
        cmocka_unit_test(search_finds_what_list_scheduling_misses_and_repeats),
        cmocka_unit_test(search_is_8_percent_shorter_than_heft_and_peft_and_never_longer),
        cmocka_unit_test(a_registry_adds_to_the_built_in_policies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
