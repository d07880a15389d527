#include "problems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

sample make_sample(uint32_t processors, uint32_t tasks, const double *costs, uint32_t edge_count,
                   const gr_dependency *edges)
{
    sample made = {0};
    made.processors = GRI_NEW(&made.arena, gr_processor, processors);
    made.costs = GRI_NEW(&made.arena, double, (size_t)tasks *processors);
    made.edges = GRI_NEW(&made.arena, gr_dependency, edge_count);
    made.schedule = GRI_NEW(&made.arena, gr_booking, tasks);
    require(made.processors && made.costs && made.edges && made.schedule);
    for (uint32_t i = 0; i < processors; i++)
        made.processors[i].kind = i;
    if (costs)
        memcpy(made.costs, costs, sizeof *costs * tasks * processors);
    if (edges)
        memcpy(made.edges, edges, sizeof *edges * edge_count);
    made.problem = (gr_problem){.processor_count = processors,
                                .kind_count = processors,
                                .processors = made.processors,
                                .task_count = tasks,
                                .costs = made.costs,
                                .edge_count = edge_count,
                                .edges = made.edges};
    return made;
}

static double uniform(uint64_t *seed, double low, double high)
{
    return low + (high - low) * random_bits(seed) * 0x1p-32;
}

sample random_sample(uint64_t *seed, uint32_t processors, uint32_t tasks, double mean_edge_cost)
{
    sample made = make_sample(processors, tasks, NULL, 2 * tasks, NULL);
    made.problem.edge_count = 0;
    for (uint32_t task = 0; task < tasks; task++) {
        double cost = uniform(seed, 10, 90);
        for (size_t i = 0; i < processors; i++)
            made.costs[task * (size_t)processors + i] = cost * uniform(seed, 0.4, 1.6);
        uint32_t previous = GR_NONE;
        for (int i = task > 0 ? random_between(seed, 1, 2) : 0; i > 0; i--) {
            uint32_t parent = task - (uint32_t)random_between(seed, 1, (int)gri_min(task, 15));
            if (parent != previous)
                made.edges[made.problem.edge_count++] =
                    (gr_dependency){parent, task, uniform(seed, 0, 2 * mean_edge_cost)};
            previous = parent;
        }
    }
    return made;
}

sample awkward_sample(uint64_t *seed)
{
    static const gr_link links[] = {{0, 0.25}, {3, 1}, {0.1, 2}, {0, 0}};
    uint32_t processors = (uint32_t)random_between(seed, 1, 5);
    uint32_t tasks = (uint32_t)random_between(seed, 0, 40);
    sample made = random_sample(seed, processors, tasks, 2);
    double *releases = GRI_NEW(&made.arena, double, tasks);
    double *deadlines = GRI_NEW(&made.arena, double, tasks);
    require(releases && deadlines);
    for (uint32_t i = 0; i < processors; i++)
        made.processors[i] = (gr_processor){random_bits(seed) % processors, random_bits(seed) % 2};
    for (uint32_t i = 0; i < tasks * processors; i++)
        made.costs[i] = random_between(seed, 0, 1) * random_between(seed, 0, 6);
    for (uint32_t i = 0; i < tasks; i++) {
        releases[i] = random_between(seed, 0, 5) ? 0 : random_between(seed, 0, 20);
        deadlines[i] = random_between(seed, 0, 2) ? INFINITY : uniform(seed, 0, 60);
    }
    /* Backwards, so that the order of the tasks is no help. */
    for (gr_dependency *edge = made.edges; edge < made.edges + made.problem.edge_count; edge++)
        *edge =
            (gr_dependency){edge->to, edge->from, floor(edge->cost), random_between(seed, 0, 2)};
    made.problem.releases = releases;
    made.problem.deadlines = deadlines;
    made.problem.site_count = 2;
    made.problem.links = links;
    return made;
}

const gr_policy *policy_named(const char *name)
{
    const gr_policy *policy;
    gr_error error;
    assert_ok(gr_registry_find_policy(NULL, name, &policy, &error), error);
    return policy;
}

static int compare_bookings(const void *left, const void *right)
{
    const gr_booking *a = left;
    const gr_booking *b = right;
    if (a->processor != b->processor)
        return a->processor < b->processor ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

static void check_edges(const sample *given)
{
    const gr_problem *problem = &given->problem;
    for (const gr_dependency *edge = given->edges; edge < given->edges + problem->edge_count;
         edge++) {
        gr_booking from = given->schedule[edge->from];
        gr_booking to = given->schedule[edge->to];
        double delay = edge->cost;
        if (problem->links && edge->bytes > 0) {
            gr_link link =
                problem->links[given->processors[from.processor].site * problem->site_count +
                               given->processors[to.processor].site];
            delay = delay + link.latency + link.time_per_byte * edge->bytes;
        }
        require(to.start >= from.end + (from.processor == to.processor ? 0 : delay));
    }
}

double simulate_with(sample *given, const gr_policy *policy, uint64_t seed, double noise)
{
    gr_error error;
    gr_problem *problem = &given->problem;
    assert_ok(gri_problem_prepare(problem, &given->arena, &error), error);
    assert_ok(
        gri_simulate(&(gri_simulation){problem, policy, seed, noise}, given->schedule, &error),
        error);
    double makespan = 0;
    for (uint32_t task = 0; task < problem->task_count; task++) {
        gr_booking booking = given->schedule[task];
        require(booking.processor < problem->processor_count);
        require(booking.start >= (problem->releases ? problem->releases[task] : 0));
        double cost =
            given->costs[task * problem->kind_count + given->processors[booking.processor].kind];
        require(booking.end == booking.start + cost * gri_noise_factor(seed, noise, task));
        makespan = fmax(makespan, booking.end);
    }
    check_edges(given);
    gr_booking *sorted =
        gri_arena_copy(&given->arena, given->schedule, problem->task_count, sizeof *sorted);
    require(sorted);
    qsort(sorted, problem->task_count, sizeof *sorted, compare_bookings);
    for (uint32_t i = 1; i < problem->task_count; i++)
        require(sorted[i].processor != sorted[i - 1].processor ||
                sorted[i].start >= sorted[i - 1].end);
    return makespan;
}

double makespan_of(sample *given, const char *policy)
{
    return simulate_with(given, policy_named(policy), 1, 0);
}
