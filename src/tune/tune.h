/* Searching for the configurations of a graph that trade accuracy for speed best. */
#ifndef GRI_TUNE_TUNE_H
#define GRI_TUNE_TUNE_H

#include <graphrun/plan.h>

#include "stores/configurations.h"

enum {
    GRI_FEWEST_SAMPLES = 20,
    GRI_MOST_FINALISTS = 8,
};

typedef struct gri_samples {
    /* In declared order, each with the shape of one run; zeroed where the default serves. The data
     * is that of all the samples, one after another. */
    const gr_tensor *inputs;
    size_t input_count;
    size_t count;
    size_t batch;          /* how many a run takes, along the first axis */
    const int64_t *labels; /* a class for each, or NULL */
} gri_samples;

typedef enum gri_metric {
    GRI_BY_SHAPE, /* classes if there are labels, or the only output is a vector; else values */
    GRI_BY_CLASS, /* the first output's top class is the label, or else the exact answer's */
    GRI_BY_VALUE, /* 1 less the relative error from the exact answer */
} gri_metric;

typedef enum gri_haste {
    GRI_GO_ON,
    GRI_WIND_UP,  /* end the search, and check the best that it has found */
    GRI_STOP_NOW, /* keep only what has been checked */
} gri_haste;

typedef struct gri_tuning_progress {
    const char *activity;
    double seconds;
    size_t tried;
    double best_speedup; /* on the search's own samples */
} gri_tuning_progress;

/* Each may be NULL. */
typedef struct gri_tuning_hooks {
    gri_haste (*on_progress)(void *user, const gri_tuning_progress *progress); /* called often */
    uint64_t (*now)(void *user);                                               /* for gr_now */
    double (*time_ms)(void *user, const gri_configuration *configuration); /* for timing a run */
    void *user;
} gri_tuning_hooks;

typedef struct gri_tuning_options {
    gr_compile_options compiling; /* without inputs or configurations */
    gri_samples samples;
    gri_metric metric;
    double max_loss; /* in points */
    double seconds;
    uint64_t seed;
    bool keeps_to_hpvm;
    gri_tuning_hooks hooks;
} gri_tuning_options;

typedef struct gri_tuning {
    /* The exact one, then at most GRI_MOST_FINALISTS by rising speed and loss. */
    gr_configurations *configurations;
    /* By configuration: what its loss on unseen data is below, with 90% confidence. */
    double loss_bounds[GRI_MOST_FINALISTS + 1];
    double finest_bound; /* that of one which gave the exact answer to every held-out sample */
    gri_metric metric;
    size_t search_count;
    size_t held_out_count;
    size_t tried;       /* 0 if the graph has nothing to tune, or there was no time to */
    bool was_cut_short; /* by the time or by a hook */
} gri_tuning;

/* The caller destroys the configurations. GR_CANCELLED: a hook stopped it before the exact plan had
 * been measured. */
gr_status gri_tune(gr_runtime *runtime, const gr_graph *graph, const gri_tuning_options *options,
                   gri_tuning *tuning, gr_error *error);

#endif
