/* Taking a profile. */
#include "reports/profile.h"

#include "median.h"
#include "times.h"

#include "base/memory.h"

#include <math.h>

enum {
    FIRST_EVENTS = 1 << 12,
    MOST_RUNS = 100,
    MOST_SAMPLES = 1 << 20, /* of a step in a run: a huge graph gets fewer runs */
};

typedef struct tile {
    uint64_t step;
    uint64_t start;
    size_t event;
} tile;

static int compare_integers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_tiles(const void *a, const void *b)
{
    const tile *first = a;
    const tile *second = b;
    int order = compare_integers(first->step, second->step);
    return order ? order : compare_integers(first->start, second->start);
}

static int compare_samples(const void *a, const void *b)
{
    const step_profile *first = a;
    const step_profile *second = b;
    int order = compare_integers(first->index, second->index);
    return order ? order : compare_integers(first->identity, second->identity);
}

/* In a trace, a step is known by the address of its report. */
static size_t index_of(const gri_plan_report *report, uint64_t step)
{
    uint64_t index = (step - (uintptr_t)report->steps) / sizeof *report->steps;
    return index < report->step_count ? (size_t)index : SIZE_MAX;
}

/* `tiles` are those of one step, in the order of their starts. */
static step_profile sample_step(const profile *taken, const tile *tiles, size_t count)
{
    step_profile sample = {tiles->step, index_of(taken->report, tiles->step)};
    double *figures = sample.figures;
    gr_event event = {.size = sizeof event};
    uint64_t covered = 0;
    for (size_t i = 0; i < count && gr_trace_event(taken->trace, tiles[i].event, &event); i++) {
        double ms = ms_between(event.start, event.end);
        figures[BUSY_MS] += ms;
        figures[LONGEST_TILE_MS] = fmax(figures[LONGEST_TILE_MS], ms);
        /* Under a map, a step is done once for each item. */
        figures[STEP_FLOPS] += event.tile == 0 ? event.flops : 0;
        if (event.end > covered) {
            figures[STEP_MS] += event.start > covered ? ms : ms_between(covered, event.end);
            covered = event.end;
        }
    }
    figures[STEP_TILES] = (double)count;
    sample.node = (gri_source_node){event.node, event.op};
    sample.kernel = event.kernel;
    return sample;
}

/* Adds to `steps` a sample of each step in the trace, which has at most `capacity` events. */
static void sample_run(profile *taken, size_t capacity)
{
    tile *tiles = new_array(capacity, sizeof *tiles);
    size_t count = 0;
    for (gr_event event = {.size = sizeof event}; gr_trace_event(taken->trace, count, &event);
         count++)
        tiles[count] = (tile){event.step, event.start, count};
    qsort(tiles, count, sizeof *tiles, compare_tiles);
    taken->steps =
        allocated(reallocarray(taken->steps, taken->step_count + count + 1, sizeof *taken->steps));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && tiles[end].step == tiles[first].step)
            end++;
        taken->steps[taken->step_count++] = sample_step(taken, tiles + first, end - first);
    }
    free(tiles);
}

static step_profile median_of(const step_profile *samples, size_t count)
{
    step_profile median = samples[0];
    double values[MOST_RUNS];
    for (int figure = 0; figure < STEP_FIGURES; figure++) {
        for (size_t i = 0; i < count; i++)
            values[i] = samples[i].figures[figure];
        median.figures[figure] = sort_for_median(values, count);
    }
    return median;
}

static void reduce_to_medians(profile *taken)
{
    step_profile *samples = taken->steps;
    size_t count = taken->step_count;
    qsort(samples, count, sizeof *samples, compare_samples);
    taken->step_count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && samples[end].identity == samples[first].identity)
            end++;
        samples[taken->step_count++] = median_of(samples + first, end - first);
    }
}

/* The samples go too, since their strings are the old trace's. */
static gr_status start_afresh(profile *taken, size_t capacity, gr_error *error)
{
    gr_trace_destroy(taken->trace);
    taken->step_count = taken->runs = 0;
    return gr_trace_create(capacity, &taken->trace, error);
}

gr_status take_profile(model *prepared, int variant, size_t runs, profile *taken, gr_error *error)
{
    *taken = (profile){gri_plan_describe(gri_variant_plan(prepared->plan, variant))};
    size_t capacity = FIRST_EVENTS;
    GRI_TRY(start_afresh(taken, capacity, error));
    double times[MOST_RUNS];
    do {
        gr_trace_clear(taken->trace);
        gr_launch_options terms = {.size = sizeof terms,
                                   .trace = taken->trace,
                                   .variant = gr_plan_variant(prepared->plan, variant)};
        uint64_t start = gr_now();
        GRI_TRY(run_model(prepared, &terms, error));
        double ms = ms_since(start);
        if (gr_trace_lost(taken->trace) > 0) {
            capacity = 2 * (capacity + gr_trace_lost(taken->trace));
            GRI_TRY(start_afresh(taken, capacity, error));
            continue;
        }
        times[taken->runs++] = ms;
        sample_run(taken, capacity);
    } while (taken->runs < gri_min(runs, MOST_RUNS) && taken->step_count < MOST_SAMPLES);
    taken->run_ms = sort_for_median(times, taken->runs);
    reduce_to_medians(taken);
    return GR_OK;
}

void release_profile(profile *taken)
{
    free(taken->steps);
    gr_trace_destroy(taken->trace);
}
