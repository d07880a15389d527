#include "costs/contest.h"

#include "costs/stage.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The entrants take turns, so that a busy spell slows them alike, and each keeps its least time. A
 * turn has two runs, the first of which brings the weights back into the caches. */
enum {
    RUNS_IN_A_TURN = 2,
    LEAST_ROUNDS = 2,
    MOST_ROUNDS = 25,
};
static const double patience = 1e9; /* nanoseconds */

typedef struct runner {
    gri_stage stage;
    double least;
    gr_error failure;
} runner;

static double take_turn(runner *self)
{
    double spent = 0;
    for (int i = 0; i < RUNS_IN_A_TURN && self->failure.status == GR_OK; i++) {
        double time = INFINITY;
        if (gri_stage_run(&self->stage, NULL, &time, &self->failure) == GR_OK)
            spent += time;
        self->least = fmin(self->least, time);
    }
    return spent;
}

/* One that has had two turns and is not within half of the leader's speed gets no more. */
static void race(runner *runners, size_t count)
{
    double spent = 0;
    double best = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && (round < LEAST_ROUNDS || spent < patience);
         round++) {
        size_t running = 0;
        for (size_t i = 0; i < count; i++) {
            if (round >= LEAST_ROUNDS && runners[i].least > 2 * best)
                continue;
            double time = take_turn(&runners[i]);
            spent += round > 0 ? time : 0;
            best = fmin(best, runners[i].least);
            running++;
        }
        if (running < 2)
            return;
    }
}

static gri_text work_of(const gri_contest *contest, const gri_entrant *entrant)
{
    gri_text work;
    snprintf(work.text, sizeof work.text, "graph %016" PRIx64 "%s", contest->digest,
             entrant->is_mixed ? ", mixed" : "");
    return work;
}

static gr_status store_times(const gri_survey *survey, gri_contest *contest, const runner *runners)
{
    for (size_t i = 0; i < contest->count; i++) {
        gri_entrant *entrant = &contest->entrants[i];
        const gr_error *failure = &runners[i].failure;
        if (failure->status == GR_NO_MEMORY && i == 0)
            return GRI_NO_MEMORY(survey->error);
        gri_text work = work_of(contest, entrant);
        gri_cost cost = {work.text, runners[i].least, failure->status ? failure->message : NULL};
        const gri_cost *kept =
            gri_costs_add(survey->costs, survey->identities[entrant->site], cost);
        if (!kept)
            return GRI_NO_MEMORY(survey->error);
        entrant->nanoseconds = kept->nanoseconds;
    }
    return GR_OK;
}

gr_status gri_hold_contest(const gri_survey *survey, gri_contest *contest)
{
    bool is_known = true;
    for (size_t i = 0; i < contest->count; i++) {
        gri_entrant *entrant = &contest->entrants[i];
        const gri_cost *cost = gri_costs_find(survey->costs, survey->identities[entrant->site],
                                              work_of(contest, entrant).text);
        is_known = is_known && cost;
        entrant->nanoseconds = cost ? cost->nanoseconds : INFINITY;
    }
    if (is_known)
        return GR_OK;
    runner *runners = GRI_NEW(survey->arena, runner, contest->count);
    if (!runners)
        return GRI_NO_MEMORY(survey->error);
    for (size_t i = 0; i < contest->count; i++) {
        runner *each = &runners[i];
        each->least = INFINITY;
        each->failure.status =
            gri_stage_open(survey, &(gri_rehearsal){GRI_IN_EARNEST},
                           &contest->entrants[i].placement, &each->stage, &each->failure);
    }
    race(runners, contest->count);
    for (size_t i = 0; i < contest->count; i++)
        gri_stage_close(&runners[i].stage);
    return store_times(survey, contest, runners);
}
