/* schedbench compare: simulates each policy with each seed, and sums up. */
#include "comparison.h"
#include "file_guard.h"
#include "plugins.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static gr_status enter_policy(comparison *self, const gr_policy *policy, bool is_baseline,
                              gr_error *error)
{
    for (size_t i = 0; i < self->entrants.count; i++) {
        if (self->entrants.items[i].policy == policy) {
            self->entrants.items[i].is_baseline |= is_baseline;
            return GR_OK;
        }
    }
    entrant made = {policy, is_baseline, GRI_NEW(&self->arena, score, (size_t)self->given->seeds)};
    return made.scores && GRI_PUSH(&self->arena, &self->entrants, made) ? GR_OK
                                                                        : GRI_NO_MEMORY(error);
}

/* Each word is names with commas between them. */
static gr_status enter_named(comparison *self, const gr_registry *registry, const word_list *words,
                             bool is_baseline, gr_error *error)
{
    for (int i = 0; i < words->count; i++) {
        char *rest = gri_arena_string(&self->arena, words->items[i]);
        if (!rest)
            return GRI_NO_MEMORY(error);
        while (rest) {
            const gr_policy *policy;
            GRI_TRY(choose_policy(registry, strsep(&rest, ","), &policy, error));
            GRI_TRY(enter_policy(self, policy, is_baseline, error));
        }
    }
    return GR_OK;
}

static gr_status enter_policies(comparison *self, const gr_registry *registry, gr_error *error)
{
    const options *given = self->given;
    for (int i = 0; given->policies.count == 0 && gr_registry_policy(registry, i); i++)
        GRI_TRY(enter_policy(self, gr_registry_policy(registry, i), false, error));
    GRI_TRY(enter_named(self, registry, &given->policies, false, error));
    return enter_named(self, registry, &given->baseline, true, error);
}

static gr_status score_entrant(const comparison *self, const trial *attempt, int round,
                               entrant *who, gr_error *error)
{
    outcome result;
    gr_status status = run_trial(attempt, who->policy, &result, error);
    memcpy(who->scores[round].measures, result.measures, sizeof result.measures);
    if (round == 0 && self->given->html)
        who->slots = result.slots;
    else
        free(result.slots);
    return GRI_IN_CONTEXT(status, error, "%s, with seed %" PRIu64, who->policy->name,
                          attempt->seed);
}

/* With no baseline named, it is all the policies. */
static void score_gains(comparison *self, int round)
{
    entrant *entrants = self->entrants.items;
    double best = INFINITY;
    for (size_t i = 0; i < self->entrants.count; i++)
        if (entrants[i].is_baseline || self->given->baseline.count == 0)
            best = fmin(best, entrants[i].scores[round].measures[MAKESPAN]);
    for (size_t i = 0; i < self->entrants.count; i++) {
        score *own = &entrants[i].scores[round];
        own->gain = own->measures[MAKESPAN] == best ? 0 : 1 - own->measures[MAKESPAN] / best;
    }
}

static gr_status play_round(comparison *self, int round, gr_error *error)
{
    const options *given = self->given;
    uint64_t seed = given->seed + (uint64_t)round;
    scenario generated = {0};
    scenario *setting = round == 0 || given->file ? &self->first : &generated;
    trial attempt = {0};
    gr_status status = GR_OK;
    if (round == 0 || !given->file)
        status = make_scenario(given, seed, setting, error);
    if (status == GR_OK)
        status = prepare_trial(setting, seed, given->noise, &attempt, error);
    for (size_t i = 0; i < self->entrants.count && status == GR_OK; i++)
        status = score_entrant(self, &attempt, round, &self->entrants.items[i], error);
    self->sizes[round] =
        (graph_size){setting->problem.task_count, setting->problem.processor_count};
    score_gains(self, round);
    release_trial(&attempt);
    release_scenario(&generated);
    return status;
}

/* The mean is kept as it goes, which leaves it exact where all the values are the same. */
static void sum_up(entrant *who, int rounds)
{
    who->least_gain = INFINITY;
    for (int round = 0; round < rounds; round++) {
        const score *own = &who->scores[round];
        for (int i = 0; i < MEASURE_COUNT; i++)
            who->mean.measures[i] += (own->measures[i] - who->mean.measures[i]) / (round + 1);
        who->mean.gain += (own->gain - who->mean.gain) / (round + 1);
        who->least_gain = fmin(who->least_gain, own->gain);
    }
    double squares = 0;
    for (int round = 0; round < rounds; round++)
        squares += pow(who->scores[round].measures[MAKESPAN] - who->mean.measures[MAKESPAN], 2);
    who->deviation = rounds > 1 ? sqrt(squares / (rounds - 1)) : 0;
}

static gr_status compare(comparison *self, const gr_registry *registry, gr_error *error)
{
    const options *given = self->given;
    self->sizes = GRI_NEW(&self->arena, graph_size, (size_t)given->seeds);
    if (!self->sizes)
        return GRI_NO_MEMORY(error);
    GRI_TRY(enter_policies(self, registry, error));
    for (int round = 0; round < given->seeds; round++)
        GRI_TRY(play_round(self, round, error));
    for (size_t i = 0; i < self->entrants.count; i++)
        sum_up(&self->entrants.items[i], given->seeds);
    (given->json ? write_json : given->csv ? write_csv : write_table)(stdout, self);
    if (given->json)
        putchar('\n');
    return given->html ? save_page(given->html, self, error) : GR_OK;
}

static gr_status check_page_path(const options *given, gr_error *error)
{
    file_guard guard = {0};
    if (given->costs)
        guard_graph(&guard, given->file, "the graph's file");
    else
        guard_file(&guard, given->file, "the graph's file");
    guard_file(&guard, given->machine, "the file of --machine");
    guard_costs(&guard, given->costs);
    for (int i = 0; i < given->plugins.count; i++)
        guard_file(&guard, given->plugins.items[i], "a plug-in");
    gr_status status = claim_file(&guard, given->html, error);
    release_guard(&guard);
    return status;
}

gr_status compare_command(const options *given, gr_error *error)
{
    if (given->json && given->csv)
        return GRI_FAIL(error, WRONG_CALL, "--json and --csv exclude each other");
    if (given->html)
        GRI_TRY(check_page_path(given, error));
    comparison self = {.given = given};
    gr_registry *registry;
    gr_status status = load_plugins(given, &registry, error);
    if (status == GR_OK)
        status = compare(&self, registry, error);
    for (size_t i = 0; i < self.entrants.count; i++)
        free(self.entrants.items[i].slots);
    release_scenario(&self.first);
    gri_arena_free(&self.arena);
    gr_registry_destroy(registry);
    return status;
}
