/* The prices nominate: the host, each back end that comes near it, and the cheapest mixture. A
 * contest then decides among those. */
#include "costs/choose.h"

#include "costs/contest.h"

#include <math.h>

/* To displace a simpler placement, another must take at most this share of its time. */
static const double margin = 0.97;
/* A back end is entered alone if its price is at most this many times the mixture's. */
static const double reach = 1.5;

typedef struct chooser {
    gri_survey survey;
    const char *hints[GRI_MAX_SITES];
    uint8_t *mixture; /* by unit */
    uint8_t *sites;   /* likewise; these two are working memory */
    uint8_t *whereabouts;
    gri_contest contest;
} chooser;

static const char *name_of(const chooser *state, size_t site)
{
    return state->survey.identities[site].name;
}

/* ---- Reasons */

static void append_time(const char *before, double nanoseconds, gr_error *text)
{
    double ms = nanoseconds / 1e6;
    int decimals = ms >= 100 ? 0 : ms >= 10 ? 1 : ms >= 0.1 ? 2 : ms >= 0.01 ? 3 : 4;
    gri_error_append(text, "%s%.*f ms", before, decimals, ms);
}

static void append_failures(const chooser *state, unsigned sites, gr_error *text)
{
    for (size_t site = 0; site < state->survey.prices.site_count; site++)
        if (sites & 1U << site && state->survey.failures[site])
            gri_error_append(text, "; %s failed its rehearsal: %s", name_of(state, site),
                             state->survey.failures[site]);
}

static void append_contest(const chooser *state, const gri_entrant *winner, gr_error *text)
{
    append_time("the whole graph takes ", winner->nanoseconds, text);
    gri_error_append(text, " this way");
    for (size_t i = 0; i < state->contest.count; i++) {
        const gri_entrant *other = &state->contest.entrants[i];
        if (other == winner)
            continue;
        if (isfinite(other->nanoseconds))
            append_time(", ", other->nanoseconds, text);
        else
            gri_error_append(text, ", and fails");
        gri_error_append(text, other->is_mixed ? " mixed" : " on %s", name_of(state, other->site));
    }
}

/* `winner` is NULL before the contest, and if there was none. */
static void explain_unit(const chooser *state, size_t index, size_t site, const gri_entrant *winner,
                         gr_error *text)
{
    const gri_prices *prices = &state->survey.prices;
    const double *times = prices->times[index];
    bool is_fastest = true;
    bool has_rivals = false;
    append_time("it takes ", times[site], text);
    gri_error_append(text, " there");
    for (size_t other = 0; other < prices->site_count; other++) {
        if (other == site || isinf(times[other]))
            continue;
        append_time(" and ", times[other], text);
        gri_error_append(text, " on %s", name_of(state, other));
        is_fastest = is_fastest && times[site] <= times[other];
        has_rivals = true;
    }
    if (!has_rivals) {
        gri_error_append(text, ", and no other candidate runs it");
    } else if (!is_fastest && winner && !winner->is_mixed) {
        gri_error_append(text, ", but ");
        append_contest(state, winner, text);
    } else if (!is_fastest) {
        gri_error_append(text, ", but with the copies too little would be gained");
    }
    append_failures(state, prices->outline->units.items[index].sites, text);
}

/* ---- Placements */

static gr_status place_by_unit(const chooser *state, const uint8_t *sites,
                               const gri_entrant *winner, gri_placement *placement)
{
    const gri_survey *survey = &state->survey;
    const gri_outline *outline = survey->prices.outline;
    gri_choice *choices = GRI_NEW(survey->arena, gri_choice, outline->automatic.count);
    if (!choices)
        return GRI_NO_MEMORY(survey->error);
    for (size_t i = 0; i < outline->automatic.count; i++) {
        gri_automatic_leaf leaf = outline->automatic.items[i];
        if (!leaf.name)
            continue;
        gr_error reason = {0};
        explain_unit(state, leaf.unit, sites[leaf.unit], winner, &reason);
        choices[i] = (gri_choice){
            leaf.name,
            {state->hints[sites[leaf.unit]], gri_arena_string(survey->arena, reason.message)}};
        if (!choices[i].assignment.reason)
            return GRI_NO_MEMORY(survey->error);
    }
    placement->automatic.reason = "it has no work of its own to measure";
    placement->choices = choices;
    placement->choice_count = outline->automatic.count;
    return GR_OK;
}

/* Leaves that placement in state->sites. */
static double price_alone(chooser *state, size_t site)
{
    const gri_prices *prices = &state->survey.prices;
    for (size_t i = 0; i < prices->outline->units.count; i++) {
        size_t chosen = isfinite(prices->times[i][site]) ? site : GRI_HOST_SITE;
        while (isinf(prices->times[i][chosen]))
            chosen++;
        state->sites[i] = (uint8_t)chosen;
    }
    return gri_price_of(prices, state->sites, state->whereabouts);
}

static gri_entrant *enter(chooser *state, size_t site, const gri_placement *base)
{
    gri_contest *contest = &state->contest;
    gri_entrant *entrant = &contest->entrants[contest->count++];
    *entrant = (gri_entrant){*base, site};
    entrant->placement.automatic.hint = state->hints[site];
    contest->digest = gri_digest(contest->digest, &(uint8_t){(uint8_t)site}, 1);
    return entrant;
}

static bool is_given_work(const chooser *state, const uint8_t *sites, size_t site)
{
    const gri_outline *outline = state->survey.prices.outline;
    for (size_t i = 0; i < outline->units.count; i++)
        if (sites[i] == site && !outline->units.items[i].is_pinned)
            return true;
    return false;
}

static gr_status nominate(chooser *state, const gri_placement *base)
{
    const gri_survey *survey = &state->survey;
    const gri_prices *prices = &survey->prices;
    GRI_TRY(gri_search_placement(prices, &survey->arena->allocator, state->mixture, survey->error));
    double mixed = gri_price_of(prices, state->mixture, state->whereabouts);
    double best_alone = INFINITY;
    state->contest.digest = survey->digest;
    for (size_t site = 0; site < prices->site_count; site++) {
        double alone = price_alone(state, site);
        if (site != GRI_HOST_SITE &&
            !(is_given_work(state, state->sites, site) && alone <= reach * mixed))
            continue;
        enter(state, site, base);
        best_alone = fmin(best_alone, alone);
    }
    if (!(mixed < margin * best_alone))
        return GR_OK;
    gri_entrant *entrant = enter(state, GRI_HOST_SITE, base);
    entrant->is_mixed = true;
    state->contest.digest =
        gri_digest(state->contest.digest, state->mixture, prices->outline->units.count);
    return place_by_unit(state, state->mixture, NULL, &entrant->placement);
}

static gr_status decide(chooser *state, gri_placement *placement)
{
    const gri_survey *survey = &state->survey;
    gri_contest *contest = &state->contest;
    GRI_TRY(nominate(state, placement));
    if (contest->count > 1)
        GRI_TRY(gri_hold_contest(survey, contest));
    const gri_entrant *winner = contest->entrants;
    for (size_t i = 1; i < contest->count; i++)
        if (contest->entrants[i].nanoseconds < margin * winner->nanoseconds)
            winner = &contest->entrants[i];
    *placement = winner->placement;
    if (winner->is_mixed)
        return GR_OK;
    if (winner->site == GRI_HOST_SITE) {
        price_alone(state, GRI_HOST_SITE);
        return place_by_unit(state, state->sites, contest->count > 1 ? winner : NULL, placement);
    }
    /* Under that back end's hint the passes may make other leaves than the outline has. */
    gr_error reason = {0};
    append_contest(state, winner, &reason);
    append_failures(state, ~0U, &reason);
    placement->automatic.reason = gri_arena_string(survey->arena, reason.message);
    return placement->automatic.reason ? GR_OK : GRI_NO_MEMORY(survey->error);
}

static bool prepare(chooser *state)
{
    gri_arena *arena = state->survey.arena;
    const gri_prices *prices = &state->survey.prices;
    state->hints[GRI_HOST_SITE] = "cpu";
    for (size_t site = GRI_HOST_SITE + 1; site < prices->site_count; site++)
        if (!(state->hints[site] = gri_arena_format(arena, "%s,cpu", name_of(state, site))))
            return false;
    state->mixture = GRI_NEW(arena, uint8_t, prices->outline->units.count);
    state->sites = GRI_NEW(arena, uint8_t, prices->outline->units.count);
    state->whereabouts = GRI_NEW(arena, uint8_t, prices->outline->parcels.count);
    return state->mixture && state->sites && state->whereabouts;
}

static bool offers_a_choice(const gri_outline *outline)
{
    for (size_t i = 0; i < outline->units.count; i++)
        if (__builtin_popcount(outline->units.items[i].sites) > 1)
            return true;
    return false;
}

gr_status gri_choose_placement(gr_runtime *runtime, const gr_graph *graph,
                               const gr_compile_options *options, gri_arena *arena,
                               gri_placement *placement, gr_error *error)
{
    chooser state = {0};
    gri_survey *survey = &state.survey;
    placement->is_measured = true;
    placement->automatic = (gri_assignment){"cpu", "no other candidate runs it"};
    GRI_TRY(gri_make_survey(runtime, graph, options, arena, survey, error));
    if (!offers_a_choice(survey->prices.outline))
        return GR_OK;
    GRI_TRY(gri_price_survey(survey));
    if (!survey->failures[GRI_HOST_SITE])
        return prepare(&state) ? decide(&state, placement) : GRI_NO_MEMORY(error);
    placement->automatic.reason = gri_arena_format(arena, "the graph failed its rehearsal: %s",
                                                   survey->failures[GRI_HOST_SITE]);
    return placement->automatic.reason ? GR_OK : GRI_NO_MEMORY(error);
}
