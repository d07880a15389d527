/* Where a model's time goes, step by step, from a trace of its tiles. */
#ifndef APP_PROFILE_H
#define APP_PROFILE_H

#include "model.h"
#include "reports/json.h"

#include "plan/report.h"

/* What is measured of a step in one run. */
typedef enum step_figure {
    STEP_MS, /* while any of its tiles was running */
    BUSY_MS, /* its tiles' times, added up */
    LONGEST_TILE_MS,
    STEP_TILES,
    STEP_FLOPS,
    STEP_FIGURES,
} step_figure;

typedef struct step_profile {
    uint64_t identity;
    size_t index; /* in the plan; SIZE_MAX for a step under a map, which has a plan of its own */
    gri_source_node node;
    const char *kernel;
    double figures[STEP_FIGURES];
} step_profile;

typedef struct profile {
    const gri_plan_report *report;
    gr_trace *trace;     /* holds the strings */
    step_profile *steps; /* those that ran, in the plan's order; the figures are medians */
    size_t step_count;
    size_t runs;
    double run_ms; /* the median */
} profile;

/* Runs that variant of the model, `runs` times at most. Release the profile even after a failure.
 */
gr_status take_profile(model *prepared, int variant, size_t runs, profile *taken, gr_error *error);
void release_profile(profile *taken);

void print_profile(const profile *taken);
void add_profile(cJSON *root, const profile *taken);

#endif
