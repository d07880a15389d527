#include "timing.h"

#include "median.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

enum {
    WARM_UP_NS = 20000000,     /* for caches, and for the workers to settle on their cores */
    SHORTEST_BATCH_NS = 20000, /* some hundreds of times the cost of reading the clock */
    DEFAULT_TOTAL_NS = 500000000,
    FEWEST_DEFAULT_RUNS = 3,
};

/* Gives the mean time of a launch. */
static gr_status time_batch(runner *timed, int batch, double *ns, gr_error *error)
{
    uint64_t start = gr_now();
    for (int i = 0; i < batch; i++)
        GRI_TRY(run_once(timed, error));
    *ns = (double)(gr_now() - start) / batch;
    return GR_OK;
}

/* Also settles the size of a batch, and the count of runs if that is 0. */
static gr_status warm_up(runner *timed, timing *result, gr_error *error)
{
    uint64_t warm_by = gr_now() + WARM_UP_NS;
    double best_ns = INFINITY;
    result->batch = 1;
    do {
        double ns;
        GRI_TRY(time_batch(timed, result->batch, &ns, error));
        best_ns = fmin(best_ns, fmax(ns, 1));
        result->batch = (int)ceil(SHORTEST_BATCH_NS / best_ns);
    } while (gr_now() < warm_by);
    if (result->runs == 0)
        result->runs = (int)fmax(DEFAULT_TOTAL_NS / (best_ns * result->batch), FEWEST_DEFAULT_RUNS);
    return GR_OK;
}

gr_status time_runs(runner *timed, int runs, timing *result, gr_error *error)
{
    *result = (timing){.runs = runs};
    GRI_TRY(warm_up(timed, result, error));
    size_t count = (size_t)result->runs;
    double *times = calloc(count, sizeof *times);
    if (!times)
        return GRI_FAIL(error, GR_NO_MEMORY, "out of memory for %zu times", count);

    gr_status status = GR_OK;
    for (size_t i = 0; i < count && status == GR_OK; i++)
        status = time_batch(timed, result->batch, &times[i], error);
    result->median_ns = sort_for_median(times, count);
    result->min_ns = times[0];
    free(times);
    return status;
}
