/* Trying choices of knobs: compiling them, scoring them on samples, and timing them. */
#ifndef GRI_TUNE_TRIALS_H
#define GRI_TUNE_TRIALS_H

#include <graphrun/run.h>

#include "graph/numbering.h"
#include "tune/scores.h"

/* Some of the shuffled samples. The exact answers are worked out as they are needed. */
typedef struct gri_sample_set {
    size_t first;
    size_t count;
    size_t known;
    float *exact;
} gri_sample_set;

typedef struct gri_trial {
    gri_knob *knobs; /* by numbered op */
    gri_configuration configuration;
    gr_plan *plan;
    gr_run **runs; /* by lane, made as they are needed */
    gri_arena arena;
} gri_trial;

typedef struct gri_tuner {
    gr_runtime *runtime;
    const gr_graph *graph;
    const gri_tuning_options *options;
    gri_arena arena;
    gri_numbering numbering;
    gr_configurations *configurations; /* the exact one, and the calibration */
    gri_scoring scoring;
    gri_trial exact;

    uint64_t random;
    size_t *order; /* of the samples, shuffled */
    gri_sample_set searched;
    gri_sample_set held_out;

    size_t lane_count; /* runs in flight at once */
    gr_tensor *lanes;  /* each one's inputs */
    gr_tensor *shapes; /* the inputs, without data */
    float *answer;     /* room for one */

    uint64_t start;
    double deadline;       /* in seconds from the start, for the present activity */
    gri_haste ends_at;     /* the haste that ends the present activity */
    gri_haste haste;       /* the greatest that a hook has asked for */
    double timing_seconds; /* that a comparison of speeds should take */
    gri_tuning_progress progress;
    gr_error *error;
} gri_tuner;

/* Fills in a tuner that has its first three fields and its error. Close it even after a failure. */
gr_status gri_open_tuner(gri_tuner *tuner);
void gri_close_tuner(gri_tuner *tuner);

double gri_tuner_seconds(const gri_tuner *tuner);

/* In [0, 1). */
double gri_tuner_random(gri_tuner *tuner);

/* Reports progress. Once the present activity has to end it gives GR_CANCELLED, as then do the
 * calls below. */
gr_status gri_tuner_poll(gri_tuner *tuner);

/* A lane's inputs, filled with a batch of the set from `first` on. It wraps round at the end. */
const gr_tensor *gri_gather_batch(gri_tuner *tuner, size_t lane, const gri_sample_set *set,
                                  size_t first);

/* The exact configuration's lines with those knobs, in `arena`. */
gr_status gri_make_configuration(const gri_tuner *tuner, const gri_knob *knobs, gri_arena *arena,
                                 gri_configuration *configuration);

/* Leaves the plan NULL if the graph cannot take the knobs. End a trial even after a failure. */
gr_status gri_start_trial(gri_tuner *tuner, const gri_knob *knobs, gri_trial *trial);
void gri_end_trial(const gri_tuner *tuner, gri_trial *trial);

/* Goes on from the samples that `tally` has until it has `end`, on all threads. */
gr_status gri_score_trial(gri_tuner *tuner, gri_trial *trial, gri_sample_set *set, size_t end,
                          gri_tally *tally);

typedef struct gri_comparison {
    double speedup;      /* the median of rounds that each time both */
    double sure_speedup; /* what that is above, with about 95% confidence */
    double baseline_ms;
} gri_comparison;

gr_status gri_compare_speeds(gri_tuner *tuner, gri_trial *trial, gri_trial *baseline,
                             gri_comparison *comparison);

#endif
