#include "costs/units.h"

#include "costs/stage.h"

#include <stdlib.h>
#include <string.h>

/* The first run is slow for reasons of its own: cold caches, and programs that a driver compiles
 * late. */
enum {
    LEAST_RUNS = 3,
    MOST_RUNS = 20,
    MOST_EVENTS = 1 << 24,
};
static const double patience = 250e6; /* nanoseconds, for all runs but the first */
static const double patience_when_behind = 20e6;

typedef struct step_time {
    double busy;
    size_t tiles;
} step_time;

typedef struct measurement {
    const gri_survey *survey;
    gri_rehearsal rehearsal;
    gri_stage stage;
    gr_trace *trace;
    size_t capacity;
    step_time *steps;
    bool is_queued;
    size_t runs;
    double (*samples)[MOST_RUNS]; /* by unit */
    double *times;
} measurement;

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double gri_typical_time(double *samples, size_t count, bool is_queued)
{
    qsort(samples, count, sizeof *samples, by_value);
    return samples[is_queued ? (count - 1) / 2 : 0];
}

/* A step's tiles are taken to be shared evenly. Unlike the span from its first tile to its last,
 * that is not stretched by the steps and the runs beside it. */
static void read_trace(measurement *state)
{
    const gri_plan_report *report = &state->stage.plan->report;
    size_t unit_count = state->rehearsal.outline.units.count;
    memset(state->steps, 0, report->step_count * sizeof *state->steps);
    size_t run = state->runs++;
    gr_event event = {.size = sizeof event};
    for (size_t i = 0; gr_trace_event(state->trace, i, &event); i++) {
        size_t step = (event.step - (uintptr_t)report->steps) / sizeof *report->steps;
        state->steps[step].busy += (double)(event.end - event.start);
        state->steps[step].tiles++;
    }
    size_t threads = state->survey->runtime->venue.target.threads;
    for (size_t i = 0; i < report->step_count; i++) {
        uint32_t unit = state->rehearsal.units_of_steps[i];
        step_time step = state->steps[i];
        if (unit != GR_NONE && step.tiles > 0)
            state->samples[unit][run] += step.busy / (double)gri_min(step.tiles, threads);
    }
    for (size_t i = 0; i < unit_count; i++)
        state->times[i] = gri_typical_time(state->samples[i], state->runs, state->is_queued);
}

/* How many tiles a function has shows only in a run, so the trace may have to grow. */
static gr_status run_traced(measurement *state, double *nanoseconds, gr_error *error)
{
    for (;;) {
        if (!state->trace)
            GRI_TRY(gr_trace_create(state->capacity, &state->trace, error));
        gr_trace_clear(state->trace);
        GRI_TRY(gri_stage_run(&state->stage, state->trace, nanoseconds, error));
        uint64_t lost = gr_trace_lost(state->trace);
        if (lost == 0)
            return GR_OK;
        if (state->capacity + lost > MOST_EVENTS)
            return GRI_FAIL(error, GR_OVER_LIMIT, "a run has over %d tiles", MOST_EVENTS);
        state->capacity += (size_t)lost;
        gr_trace_destroy(state->trace);
        state->trace = NULL;
    }
}

static bool takes(const measurement *state, size_t unit)
{
    return state->rehearsal.outline.units.items[unit].sites & 1U << state->rehearsal.site;
}

/* No unit is within half of the host's speed. */
static bool is_far_behind(const measurement *state)
{
    for (size_t i = 0; i < state->rehearsal.outline.units.count; i++)
        if (takes(state, i) && state->times[i] < 2 * state->survey->prices.times[i][GRI_HOST_SITE])
            return false;
    return true;
}

static gr_status rehearse(measurement *state, gr_error *error)
{
    double spent = 0;
    while (state->runs < MOST_RUNS) {
        double time;
        GRI_TRY(run_traced(state, &time, error));
        read_trace(state);
        spent += state->runs > 1 ? time : 0;
        if ((state->runs >= LEAST_RUNS && spent > patience) ||
            (spent > patience_when_behind && is_far_behind(state)))
            break;
    }
    return GR_OK;
}

/* Units that do the same work get the least of their times. */
static bool store_times(measurement *state)
{
    const gri_outline *outline = &state->rehearsal.outline;
    gri_names by_work = {0};
    for (size_t i = 0; i < outline->units.count; i++) {
        const char *work = outline->units.items[i].work;
        const double *known = gri_names_find(&by_work, work);
        if (takes(state, i) && (!known || state->times[i] < *known) &&
            !gri_names_put(&by_work, state->rehearsal.arena, work, &state->times[i]))
            return false;
    }
    for (size_t i = 0; i < outline->units.count; i++) {
        const char *work = outline->units.items[i].work;
        const double *time = gri_names_find(&by_work, work);
        if (time &&
            !gri_costs_add(state->survey->costs, state->survey->identities[state->rehearsal.site],
                           (gri_cost){work, *time}))
            return false;
    }
    return true;
}

static gr_status measure(measurement *state, gr_error *error)
{
    GRI_TRY(gri_stage_open(state->survey, &state->rehearsal, NULL, &state->stage, error));
    gri_arena *arena = state->rehearsal.arena;
    const gri_plan_report *report = &state->stage.plan->report;
    size_t unit_count = state->rehearsal.outline.units.count;
    if (unit_count != state->survey->prices.outline->units.count)
        return GRI_FAIL(error, GR_FAILED,
                        "the graph's shapes change from one compilation to the next");
    state->steps = GRI_NEW(arena, step_time, report->step_count);
    state->samples = gri_arena_allocate(arena, unit_count, sizeof *state->samples);
    state->times = GRI_NEW(arena, double, unit_count);
    if (!state->steps || !state->samples || !state->times)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < report->step_count; i++)
        state->capacity = gri_min(state->capacity + report->steps[i].tiles, MOST_EVENTS);
    GRI_TRY(rehearse(state, error));
    return store_times(state) ? GR_OK : GRI_NO_MEMORY(error);
}

gr_status gri_measure_units(const gri_survey *survey, size_t site, gr_error *error)
{
    gri_arena arena = gri_arena_make(&survey->arena->allocator);
    measurement state = {survey, survey->outlining};
    const gri_device *device = survey->outlining.sites[site]->device;
    state.is_queued = device && device->calls->notify;
    state.rehearsal.kind = GRI_UNIT_BY_UNIT;
    state.rehearsal.site = site;
    state.rehearsal.arena = &arena;
    state.rehearsal.outline = (gri_outline){0};
    gr_status status = measure(&state, error);
    gr_trace_destroy(state.trace);
    gri_stage_close(&state.stage);
    gri_arena_free(&arena);
    return status;
}
