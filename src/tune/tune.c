/* The course of tuning: sharing out the samples and the time, calibrating, searching, and checking
 * the best candidates on samples that none of that has seen. */
#include "tune/tune.h"

#include "tune/calibration.h"
#include "tune/search.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_HELD_OUT = 10000,
    MOST_SEARCHED = 4000,
    MOST_CALIBRATING = 512,
    MOST_PROBING = 256,
    PACING_BATCHES = 128,
    HURRIED_FINALISTS = 2, /* that pass, once a hook has asked to wind up */
};

/* Shares of the time. */
static const double pacing_share = 0.02;
static const double checking_share = 0.3; /* for all of the finalists */
static const double scoring_share = 0.01; /* for one candidate in the search */
static const double probing_share = 0.3;  /* for all of the knobs */
static const double calibrating_share = 0.01;

static const double final_margin = 1.2816; /* in standard errors: 90%, one-sided */
static const double least_speedup = 1.02;

typedef struct finalist {
    const gri_knob *knobs;
    double speedup;
    gri_tally tally;
} finalist;

typedef struct course {
    gri_tuner tuner;
    double sample_seconds; /* of the exact plan, on all threads */
    double final_timing_seconds;
    gri_candidates found;
    finalist passed[GRI_MOST_FINALISTS];
    size_t passed_count;
    gri_tuning *tuning;
} course;

static void begin(gri_tuner *tuner, const char *activity, double deadline, gri_haste ends_at)
{
    tuner->progress.activity = activity;
    tuner->deadline = deadline;
    tuner->ends_at = ends_at;
}

/* Running out of time is no failure. */
static gr_status tolerate_stop(course *state, gr_status status)
{
    state->tuning->was_cut_short |= status == GR_CANCELLED;
    return status == GR_CANCELLED ? GR_OK : status;
}

/* ---- Sharing out. */

/* How many samples, up to `most`, can be run in that share of the time. */
static size_t affordable(const course *state, double share, size_t most)
{
    double count = share * state->tuner.options->seconds / state->sample_seconds;
    return gri_min(most, (size_t)fmax(fmin(count, (double)most), GRI_FEWEST_SAMPLES / 2.0));
}

/* For all of the finalists and the exact plan, in that share of the time. */
static size_t count_held_out(const course *state, double share)
{
    size_t left = state->tuner.options->samples.count - state->tuner.held_out.first;
    return affordable(state, share / (GRI_MOST_FINALISTS + 1), gri_min(left, MOST_HELD_OUT));
}

static gr_status make_room(gri_tuner *tuner, gri_sample_set *set, size_t count)
{
    *set = (gri_sample_set){set->first, count};
    set->exact = gri_arena_allocate(&tuner->arena, count, tuner->scoring.width * sizeof(float));
    return set->exact ? GR_OK : GRI_NO_MEMORY(tuner->error);
}

/* The samples are halved before any is run. Each half may then be too much for the time. */
static gr_status share_out_samples(course *state)
{
    gri_tuner *tuner = &state->tuner;
    const gri_tuning_options *options = tuner->options;
    size_t half = options->samples.count / 2;
    size_t pacing = gri_min(half, PACING_BATCHES * options->samples.batch);
    begin(tuner, "timing the exact plan", INFINITY, GRI_STOP_NOW);
    GRI_TRY(make_room(tuner, &tuner->searched, pacing));
    gri_tally tally = {0};
    double start = gri_tuner_seconds(tuner);
    double spent = 0;
    for (size_t end = options->samples.batch;
         tally.count < pacing && spent <= pacing_share * options->seconds; end *= 2) {
        GRI_TRY(
            gri_score_trial(tuner, &tuner->exact, &tuner->searched, gri_min(end, pacing), &tally));
        spent = gri_tuner_seconds(tuner) - start;
    }
    state->sample_seconds = fmax(spent, 1e-9) / (double)tally.count;

    tuner->held_out.first = half;
    tuner->held_out.count = count_held_out(state, checking_share);
    return make_room(tuner, &tuner->searched,
                     affordable(state, scoring_share, gri_min(half, MOST_SEARCHED)));
}

/* ---- Searching. */

static gr_status fetch_batch(void *user, size_t batch, gr_tensor *inputs, gr_error *error)
{
    (void)error; /* it is the tuner's */
    gri_tuner *tuner = user;
    const gri_samples *samples = &tuner->options->samples;
    const gr_tensor *gathered =
        gri_gather_batch(tuner, 0, &tuner->searched, batch * samples->batch);
    for (size_t i = 0; i < samples->input_count; i++)
        inputs[i] = gathered[i];
    return gri_tuner_poll(tuner);
}

static gr_status calibrate_and_search(course *state)
{
    gri_tuner *tuner = &state->tuner;
    const gri_tuning_options *options = tuner->options;
    size_t searched = tuner->searched.count;
    if (tuner->numbering.ops.count == 0)
        return GR_OK;
    double checking =
        (GRI_MOST_FINALISTS + 1) *
        ((double)tuner->held_out.count * state->sample_seconds + state->final_timing_seconds);
    begin(tuner, "calibrating", fmax(0.97 * options->seconds - checking, options->seconds / 2),
          GRI_WIND_UP);
    if (!options->keeps_to_hpvm) {
        size_t count = affordable(state, calibrating_share, gri_min(searched, MOST_CALIBRATING));
        gri_calibration_samples samples = {gri_max(count / options->samples.batch, 1),
                                           options->samples.input_count, fetch_batch, tuner};
        GRI_TRY(gri_calibrate(tuner->runtime, tuner->graph, &tuner->numbering, &samples,
                              tuner->configurations, tuner->error));
    }
    double probes = (double)gri_count_probes(tuner);
    tuner->timing_seconds = fmin(0.3 * options->seconds / probes, 0.1);
    return gri_search(tuner,
                      affordable(state, probing_share / probes, gri_min(searched, MOST_PROBING)),
                      &state->found);
}

/* ---- Checking. */

static double rounded(double value, double steps_in_one)
{
    return round(value * steps_in_one) / steps_in_one + 0.0; /* never -0 */
}

static int compare_candidates(const void *a, const void *b)
{
    double first = ((const gri_candidate *)a)->speedup;
    double second = ((const gri_candidate *)b)->speedup;
    return (first < second) - (first > second);
}

/* Leaves, fastest first, those that do less damage than any faster one. If they are too many, the
 * one that is nearest in speed to its neighbours goes. */
static void pick_finalists(gri_candidates *found)
{
    gri_candidate *items = found->items;
    if (found->count > 0)
        qsort(items, found->count, sizeof *items, compare_candidates);
    size_t count = 0;
    for (size_t i = 0; i < found->count && items[i].speedup >= least_speedup; i++)
        if (count == 0 || items[i].damage < items[count - 1].damage)
            items[count++] = items[i];
    for (; count > GRI_MOST_FINALISTS; count--) {
        size_t crowded = 1;
        for (size_t i = 2; i + 1 < count; i++)
            if (items[i - 1].speedup / items[i + 1].speedup <
                items[crowded - 1].speedup / items[crowded + 1].speedup)
                crowded = i;
        for (size_t i = crowded; i + 1 < count; i++)
            items[i] = items[i + 1];
    }
    found->count = count;
}

/* The search's timings are not reported: it has picked out those that were lucky. */
static gr_status check_trial(course *state, gri_trial *trial, const gri_knob *knobs)
{
    gri_tuner *tuner = &state->tuner;
    size_t count = tuner->held_out.count;
    gri_comparison comparison;
    GRI_TRY(gri_compare_speeds(tuner, trial, &tuner->exact, &comparison));
    if (comparison.speedup < least_speedup || comparison.sure_speedup <= 1)
        return GR_OK;
    finalist checked = {knobs, rounded(comparison.speedup, 1e3)};
    GRI_TRY(gri_score_trial(tuner, trial, &tuner->held_out, count, &checked.tally));
    double max_loss = tuner->options->max_loss;
    if (gri_loss_bound(&checked.tally, 0) <= max_loss &&
        gri_loss_bound(&checked.tally, final_margin) <=
            gri_attainable_limit(max_loss, count, final_margin))
        state->passed[state->passed_count++] = checked;
    return GR_OK;
}

static gr_status check_finalists(course *state)
{
    gri_tuner *tuner = &state->tuner;
    pick_finalists(&state->found);
    for (size_t i = 0; i < state->found.count; i++) {
        if (tuner->haste != GRI_GO_ON && state->passed_count >= HURRIED_FINALISTS)
            return GR_CANCELLED;
        gri_trial trial;
        gr_status status = gri_start_trial(tuner, state->found.items[i].knobs, &trial);
        if (status == GR_OK && trial.plan)
            status = check_trial(state, &trial, state->found.items[i].knobs);
        gri_end_trial(tuner, &trial);
        GRI_TRY(status);
    }
    return GR_OK;
}

/* The file cannot do without these figures, so only a hook can stop them. */
static gr_status check_exact(course *state)
{
    gri_tuner *tuner = &state->tuner;
    gri_sample_set *held_out = &tuner->held_out;
    gri_comparison comparison;
    gri_tally tally = {0};
    begin(tuner, "checking on held-out samples", INFINITY, GRI_STOP_NOW);
    tuner->timing_seconds = state->final_timing_seconds;
    GRI_TRY(gri_compare_speeds(tuner, &tuner->exact, &tuner->exact, &comparison));
    GRI_TRY(gri_score_trial(tuner, &tuner->exact, held_out, GRI_FEWEST_SAMPLES / 2, &tally));
    tuner->deadline = tuner->options->seconds;
    GRI_TRY(tolerate_stop(
        state, gri_score_trial(tuner, &tuner->exact, held_out, held_out->count, &tally)));
    held_out->count = tally.count;
    tuner->configurations->baseline_ms = rounded(comparison.baseline_ms, 1e6);
    tuner->configurations->list.items->stated.accuracy =
        rounded(100 * tally.score / (double)tally.count, 1e3);
    return GR_OK;
}

/* ---- The result. */

static int compare_finalists(const void *a, const void *b)
{
    const finalist *first = a;
    const finalist *second = b;
    if (first->speedup != second->speedup)
        return first->speedup < second->speedup ? -1 : 1;
    return (first->tally.loss < second->tally.loss) - (first->tally.loss > second->tally.loss);
}

static gr_status add_configuration(course *state, const finalist *checked)
{
    gri_tuner *tuner = &state->tuner;
    gr_configurations *all = tuner->configurations;
    gri_configuration made;
    GRI_TRY(gri_make_configuration(tuner, checked->knobs, &all->arena, &made));
    made.stated.name = gri_arena_format(&all->arena, "fast%zu", all->list.count);
    made.stated.speedup = checked->speedup;
    made.stated.accuracy = rounded(100 * checked->tally.score / (double)checked->tally.count, 1e3);
    made.stated.loss = rounded(gri_loss_bound(&checked->tally, 0), 1e3);
    state->tuning->loss_bounds[all->list.count] = gri_loss_bound(&checked->tally, final_margin);
    return made.stated.name && GRI_PUSH(&all->arena, &all->list, made)
               ? GR_OK
               : GRI_NO_MEMORY(tuner->error);
}

static bool uses_int8(const gri_tuner *tuner, const gri_knob *knobs)
{
    for (size_t op = 0; op < tuner->numbering.ops.count; op++)
        if (knobs[op].kind == GRI_IN_INT8)
            return true;
    return false;
}

/* A file that needs no ranges has none, so that HPVM can read it. */
static gr_status write_front(course *state)
{
    const finalist *passed = state->passed;
    qsort(state->passed, state->passed_count, sizeof *passed, compare_finalists);
    bool needs_ranges = false;
    for (size_t i = 0; i < state->passed_count; i++) {
        bool is_beaten = false;
        for (size_t faster = i + 1; faster < state->passed_count; faster++)
            is_beaten |= passed[faster].tally.loss <= passed[i].tally.loss;
        if (is_beaten)
            continue;
        GRI_TRY(add_configuration(state, &passed[i]));
        needs_ranges |= uses_int8(&state->tuner, passed[i].knobs);
    }
    if (!needs_ranges) {
        state->tuner.configurations->ranges.count = 0;
        state->tuner.configurations->has_model_hash = false;
    }
    return GR_OK;
}

static gr_status follow_course(course *state)
{
    gri_tuner *tuner = &state->tuner;
    GRI_TRY(gri_open_tuner(tuner));
    GRI_TRY(share_out_samples(state));
    GRI_TRY(tolerate_stop(state, calibrate_and_search(state)));
    /* A search that ended early leaves time for a narrower margin. */
    double left = 1 - gri_tuner_seconds(tuner) / tuner->options->seconds;
    double spare = tuner->haste == GRI_GO_ON ? 0.6 * left : 0;
    GRI_TRY(make_room(tuner, &tuner->held_out, count_held_out(state, fmax(spare, checking_share))));
    GRI_TRY(check_exact(state));
    GRI_TRY(tolerate_stop(state, check_finalists(state)));
    GRI_TRY(write_front(state));

    gri_tuning *tuning = state->tuning;
    tuning->finest_bound = gri_attainable_limit(0, tuner->held_out.count, final_margin);
    tuning->metric = tuner->scoring.metric;
    tuning->search_count = tuner->searched.count;
    tuning->held_out_count = tuner->held_out.count;
    tuning->tried = tuner->progress.tried;
    tuning->configurations = tuner->configurations;
    tuner->configurations = NULL;
    return GR_OK;
}

gr_status gri_tune(gr_runtime *runtime, const gr_graph *graph, const gri_tuning_options *options,
                   gri_tuning *tuning, gr_error *error)
{
    *tuning = (gri_tuning){0};
    if (options->samples.count < GRI_FEWEST_SAMPLES)
        return GRI_FAIL(error, GR_INVALID,
                        "tuning needs at least %d samples, and a few thousand to be sure of a "
                        "point; it was given %zu",
                        GRI_FEWEST_SAMPLES, options->samples.count);
    course state = {{runtime, graph, options, .progress.best_speedup = 1, .error = error},
                    .final_timing_seconds = fmin(options->seconds / 200, 0.5),
                    .tuning = tuning};
    gr_status status = follow_course(&state);
    gri_close_tuner(&state.tuner);
    return status;
}
