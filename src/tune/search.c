/* int8 pays only in runs of neighbours, so the search starts with all of it and takes layers out.
 * The knobs that skip work pay alone, so each is profiled, and they are added greedily by the time
 * that they save for the damage that they do. Profiles only order the steps: every step taken is
 * timed against the one before it, and scored whole. */
#include "tune/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SKIPPING_KNOBS = 27,  /* of a convolution */
    FIRST_HEAT = 64,      /* samples; each later heat of a race doubles them */
    FRUITLESS_CLIMBS = 6, /* in a row, after which the search ends */
    MOST_MISSES = 8,      /* steps in a row that lose too much, after which a climb ends */
};

static const double least_gain = 1.005;
/* In standard errors. A step is taken with half of the final check's margin, so that the last of a
 * climb may still pass that; and a race is given up when the loss is all but surely too great. */
static const double admitting_margin = 0.64;
static const double giving_up_margin = -1.5;

/* Ops that go into int8 together: a product, a pool or a softmax, and what follows it. */
typedef struct layer {
    size_t first_op;
    size_t end_op;
    double damage;
} layer;

typedef struct step {
    size_t op;
    gri_knob knob;
    double saving; /* as a share of the exact time */
    double damage;
    double merit;
} step;

typedef struct search {
    gri_tuner *tuner;
    size_t probe_count;
    gri_candidates *found;
    GRI_LIST(layer) layers;
    GRI_LIST(step) steps;
    gri_knob *knobs; /* the choice that is being made up */
    gri_trial current;
    gri_trial next;
} search;

static size_t knob_bytes(const search *state)
{
    return state->tuner->numbering.ops.count * sizeof(gri_knob);
}

static bool are_same(gri_knob a, gri_knob b)
{
    return a.kind == b.kind && a.rate == b.rate && a.offset == b.offset &&
           a.kept_percent == b.kept_percent;
}

static const gri_candidate *find_candidate(const search *state, const gri_knob *knobs)
{
    size_t count = state->tuner->numbering.ops.count;
    for (size_t i = 0; i < state->found->count; i++) {
        size_t op = 0;
        while (op < count && are_same(knobs[op], state->found->items[i].knobs[op]))
            op++;
        if (op == count)
            return &state->found->items[i];
    }
    return NULL;
}

static const gri_candidate *fastest_candidate(const search *state)
{
    const gri_candidate *fastest = NULL;
    for (size_t i = 0; i < state->found->count; i++)
        if (state->found->items[i].speedup > (fastest ? fastest->speedup : 1))
            fastest = &state->found->items[i];
    return fastest;
}

/* ---- Measuring. These work on `next`, and find one that did not compile to be of no use. */

static gr_status try_knobs(search *state)
{
    gri_end_trial(state->tuner, &state->next);
    GRI_TRY(gri_start_trial(state->tuner, state->knobs, &state->next));
    state->tuner->progress.tried++;
    return GR_OK;
}

static void advance(search *state)
{
    gri_end_trial(state->tuner, &state->current);
    state->current = state->next;
    state->next = (gri_trial){0};
}

static gr_status measure_gain(search *state, gri_trial *baseline, double *gain)
{
    gri_comparison comparison = {0};
    if (state->next.plan)
        GRI_TRY(gri_compare_speeds(state->tuner, &state->next, baseline, &comparison));
    *gain = comparison.speedup;
    return GR_OK;
}

/* Gives up, with infinite damage, once the loss is all but surely too great. */
static gr_status race(search *state, size_t end, gri_tally *tally, double *damage)
{
    gri_tuner *tuner = state->tuner;
    *damage = INFINITY;
    for (size_t heat = FIRST_HEAT; tally->count < end; heat *= 2) {
        if (!state->next.plan)
            return GR_OK;
        GRI_TRY(gri_score_trial(tuner, &state->next, &tuner->searched, gri_min(heat, end), tally));
        if (gri_loss_bound(tally, giving_up_margin) > tuner->options->max_loss)
            return GR_OK;
    }
    *damage = tally->squared_error / (double)end;
    return GR_OK;
}

static gr_status probe(search *state, double *damage)
{
    return race(state, state->probe_count, &(gri_tally){0}, damage);
}

/* Makes it a candidate, unless it is one already. */
static gr_status judge(search *state, bool *is_within_limit)
{
    gri_tuner *tuner = state->tuner;
    const gri_candidate *known = find_candidate(state, state->next.knobs);
    if (known) {
        *is_within_limit = known->speedup > 0;
        return GR_OK;
    }
    gri_candidate made = {gri_arena_copy(&tuner->arena, state->next.knobs, 1, knob_bytes(state))};
    gri_tally tally = {0};
    size_t count = tuner->searched.count;
    GRI_TRY(race(state, count, &tally, &made.damage));
    *is_within_limit = isfinite(made.damage) &&
                       gri_loss_bound(&tally, admitting_margin) <=
                           gri_attainable_limit(tuner->options->max_loss, count, admitting_margin);
    if (*is_within_limit)
        GRI_TRY(measure_gain(state, &tuner->exact, &made.speedup));
    tuner->progress.best_speedup = fmax(tuner->progress.best_speedup, made.speedup);
    return made.knobs && GRI_PUSH(&tuner->arena, state->found, made) ? GR_OK
                                                                     : GRI_NO_MEMORY(tuner->error);
}

/* ---- int8. */

static bool has_range(const search *state, size_t op)
{
    return gri_find_calibration(state->tuner->configurations, op + 1) != NULL;
}

static bool find_layers(search *state)
{
    const gri_numbering *numbering = &state->tuner->numbering;
    for (size_t i = 0; i < numbering->nodes.count; i++) {
        gri_merged_node node = numbering->nodes.items[i];
        gri_hpvm_op op = numbering->ops.items[node.first_op].op;
        bool leads = op <= GRI_HPVM_MUL || op >= GRI_HPVM_POOL_MAX;
        if (leads && has_range(state, node.first_op) &&
            !GRI_PUSH(&state->tuner->arena, &state->layers, ((layer){node.first_op})))
            return false;
        if (state->layers.count > 0)
            state->layers.items[state->layers.count - 1].end_op =
                node.first_op + (size_t)node.op_count;
    }
    return true;
}

static bool is_in_int8(const gri_knob *knobs, const layer *each)
{
    return knobs[each->first_op].kind == GRI_IN_INT8;
}

static void set_layer(search *state, const layer *each, bool in_int8)
{
    for (size_t op = each->first_op; op < each->end_op; op++)
        state->knobs[op] = (gri_knob){in_int8 && has_range(state, op) ? GRI_IN_INT8 : GRI_WHOLE};
}

/* Takes out of `current` the layers that are faster in floats, even with the conversions. It goes
 * there and back, so that a run can shrink from either end. */
static gr_status trim_slow_layers(search *state)
{
    size_t count = state->layers.count;
    for (size_t i = 0; i + 1 < 2 * count; i++) {
        const layer *each = &state->layers.items[i < count ? i : 2 * count - 2 - i];
        if (!is_in_int8(state->current.knobs, each))
            continue;
        memcpy(state->knobs, state->current.knobs, knob_bytes(state));
        set_layer(state, each, false);
        GRI_TRY(try_knobs(state));
        /* Two wins are asked for: of so many tries, some win once by chance. */
        double gain = INFINITY;
        for (int win = 0; win < 2 && gain >= least_gain; win++)
            GRI_TRY(measure_gain(state, &state->current, &gain));
        if (gain >= least_gain)
            advance(state);
    }
    return GR_OK;
}

static gr_status judge_knobs(search *state, bool *is_within_limit)
{
    GRI_TRY(try_knobs(state));
    return judge(state, is_within_limit);
}

/* NULL if `knobs` have none in int8. */
static const layer *most_damaging_layer(const search *state, const gri_knob *knobs)
{
    const layer *worst = NULL;
    for (size_t i = 0; i < state->layers.count; i++) {
        const layer *each = &state->layers.items[i];
        if (is_in_int8(knobs, each) && (!worst || each->damage > worst->damage))
            worst = each;
    }
    return worst;
}

/* Takes ever more of the most damaging layers out of `current`, which gives the front its slower
 * and more accurate points. Leaves in `current` the first that is within the limit, if any. */
static gr_status spare_sensitive_layers(search *state, bool has_settled)
{
    for (size_t i = 0; i < state->layers.count; i++) {
        memset(state->knobs, 0, knob_bytes(state));
        set_layer(state, &state->layers.items[i], true);
        GRI_TRY(try_knobs(state));
        GRI_TRY(probe(state, &state->layers.items[i].damage));
    }
    memcpy(state->knobs, state->current.knobs, knob_bytes(state));
    for (size_t spared = 1, next_stop = 1;; spared++) {
        const layer *worst = most_damaging_layer(state, state->knobs);
        if (worst)
            set_layer(state, worst, false);
        if (!most_damaging_layer(state, state->knobs))
            return GR_OK;
        if (spared < next_stop)
            continue;
        next_stop += 1 + next_stop / 2;
        bool is_within_limit;
        GRI_TRY(judge_knobs(state, &is_within_limit));
        if (is_within_limit && !has_settled)
            advance(state);
        has_settled |= is_within_limit;
    }
}

static gr_status trim_and_judge(search *state, bool *is_within_limit)
{
    GRI_TRY(trim_slow_layers(state));
    memcpy(state->knobs, state->current.knobs, knob_bytes(state));
    return judge_knobs(state, is_within_limit);
}

static gr_status search_int8(search *state)
{
    state->tuner->progress.activity = "trying int8";
    for (size_t i = 0; i < state->layers.count; i++)
        set_layer(state, &state->layers.items[i], true);
    bool is_within_limit;
    GRI_TRY(judge_knobs(state, &is_within_limit));
    if (!state->next.plan)
        return GR_OK;
    advance(state);
    GRI_TRY(trim_and_judge(state, &is_within_limit));
    GRI_TRY(spare_sensitive_layers(state, is_within_limit));
    /* What was spared may have left runs that are too short to pay. */
    return is_within_limit ? GR_OK : trim_and_judge(state, &is_within_limit);
}

/* ---- The knobs that skip work. fp16 skips none, and on a CPU only adds roundings. */

/* Its offsets all take about as long, so one is timed. Each that is harmless enough is a step. */
static gr_status profile_series(search *state, size_t op, gri_knob knob)
{
    gri_tuner *tuner = state->tuner;
    memset(state->knobs, 0, knob_bytes(state));
    double gain = 0;
    for (knob.offset = 0; knob.offset == 0 || knob.offset < knob.rate; knob.offset++) {
        state->knobs[op] = knob;
        GRI_TRY(try_knobs(state));
        if (knob.offset == 0)
            GRI_TRY(measure_gain(state, &tuner->exact, &gain));
        if (gain < least_gain)
            break;
        step made = {op, knob, 1 - 1 / gain};
        GRI_TRY(probe(state, &made.damage));
        if (isfinite(made.damage) && !GRI_PUSH(&tuner->arena, &state->steps, made))
            return GRI_NO_MEMORY(tuner->error);
    }
    return GR_OK;
}

static gr_status profile_op(search *state, size_t op)
{
    static const int kept_percents[] = {50, 40, 25};
    gri_hpvm_op kind = state->tuner->numbering.ops.items[op].op;
    bool is_pool = kind >= GRI_HPVM_POOL_MAX && kind <= GRI_HPVM_POOL_MIN;
    for (size_t i = 0; is_pool && i < GRI_COUNT(kept_percents); i++)
        GRI_TRY(profile_series(state, op,
                               (gri_knob){GRI_SAMPLE_WINDOW, .kept_percent = kept_percents[i]}));
    for (int way = GRI_PERFORATE_COLUMNS; kind < GRI_HPVM_MUL && way <= GRI_SAMPLE_FILTER; way++)
        for (int rate = 2; rate <= 4; rate++)
            GRI_TRY(profile_series(state, op, (gri_knob){(gri_knob_kind)way, rate}));
    return GR_OK;
}

static int compare_merits(const void *a, const void *b)
{
    double first = ((const step *)a)->merit;
    double second = ((const step *)b)->merit;
    return (first < second) - (first > second);
}

/* With `is_varied`, damage weighs more or less, and near ties fall either way. */
static void rank_steps(search *state, bool is_varied)
{
    double weight = is_varied ? 0.25 + gri_tuner_random(state->tuner) : 1;
    for (size_t i = 0; i < state->steps.count; i++) {
        step *each = &state->steps.items[i];
        each->merit = each->saving / pow(each->damage + 1e-12, weight) *
                      (is_varied ? 1 + gri_tuner_random(state->tuner) : 1);
    }
    qsort(state->steps.items, state->steps.count, sizeof(step), compare_merits);
}

/* Sets the knobs to those of `current` and the step. False if that cannot be of use. */
static bool propose(search *state, const step *wanted)
{
    memcpy(state->knobs, state->current.knobs, knob_bytes(state));
    for (size_t i = 0; i < state->steps.count; i++) {
        const step *taken = &state->steps.items[i];
        if (taken->op == wanted->op && are_same(taken->knob, state->knobs[taken->op]) &&
            taken->saving >= wanted->saving)
            return false;
    }
    for (size_t i = 0; i < state->layers.count; i++) {
        const layer *each = &state->layers.items[i];
        if (each->first_op == wanted->op && is_in_int8(state->knobs, each))
            set_layer(state, each, false);
    }
    state->knobs[wanted->op] = wanted->knob;
    const gri_candidate *known = find_candidate(state, state->knobs);
    return !known || known->speedup > 0;
}

/* `start` is NULL for exact. */
static gr_status climb(search *state, const gri_knob *start)
{
    gri_end_trial(state->tuner, &state->current);
    GRI_TRY(
        gri_start_trial(state->tuner, start ? start : state->tuner->exact.knobs, &state->current));
    bool has_moved = false;
    for (size_t i = 0, misses = 0;
         state->current.plan && i < state->steps.count && misses < MOST_MISSES; i++) {
        if (!propose(state, &state->steps.items[i]))
            continue;
        double gain;
        GRI_TRY(try_knobs(state));
        GRI_TRY(measure_gain(state, &state->current, &gain));
        if (gain < least_gain)
            continue;
        bool is_within_limit;
        GRI_TRY(judge(state, &is_within_limit));
        misses = is_within_limit ? 0 : misses + 1;
        if (is_within_limit)
            advance(state);
        has_moved |= is_within_limit;
    }
    /* The steps may have cut the runs of int8 too short. */
    bool is_within_limit;
    return start && has_moved ? trim_and_judge(state, &is_within_limit) : GR_OK;
}

static gr_status search_steps(search *state)
{
    gri_tuner *tuner = state->tuner;
    const gri_candidate *fastest = fastest_candidate(state);
    const gri_knob *in_int8 = fastest ? fastest->knobs : NULL;

    /* Profiling leaves time to use what it has found. Later layers come first, as they tend to
     * bear more. */
    tuner->progress.activity = "profiling knobs";
    double start = gri_tuner_seconds(tuner);
    double end = start + 0.6 * (tuner->deadline - start);
    for (size_t op = tuner->numbering.ops.count; op-- > 0 && gri_tuner_seconds(tuner) < end;)
        GRI_TRY(profile_op(state, op));

    tuner->progress.activity = "combining knobs";
    for (int round = 0, fruitless = 0; state->steps.count > 0 && fruitless < FRUITLESS_CLIMBS;
         round++) {
        double best = tuner->progress.best_speedup;
        rank_steps(state, round > 1);
        GRI_TRY(climb(state, round % 2 == 0 ? in_int8 : NULL));
        fruitless = tuner->progress.best_speedup > best * least_gain ? 0 : fruitless + 1;
    }
    return GR_OK;
}

size_t gri_count_probes(const gri_tuner *tuner)
{
    size_t count = 0;
    for (size_t i = 0; i < tuner->numbering.ops.count; i++)
        count += tuner->numbering.ops.items[i].op < GRI_HPVM_MUL ? SKIPPING_KNOBS : 1;
    return count;
}

gr_status gri_search(gri_tuner *tuner, size_t probe_count, gri_candidates *found)
{
    search state = {tuner, probe_count, found};
    state.knobs = GRI_NEW(&tuner->arena, gri_knob, tuner->numbering.ops.count + 1);
    if (!state.knobs || !find_layers(&state))
        return GRI_NO_MEMORY(tuner->error);
    gr_status status = state.layers.count > 0 ? search_int8(&state) : GR_OK;
    if (status == GR_OK)
        status = search_steps(&state);
    gri_end_trial(tuner, &state.current);
    gri_end_trial(tuner, &state.next);
    return status;
}
