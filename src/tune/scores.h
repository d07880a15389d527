/* How good a configuration's answers are. An answer is all of one sample's outputs, as floats. */
#ifndef GRI_TUNE_SCORES_H
#define GRI_TUNE_SCORES_H

#include "tune/tune.h"

typedef struct gri_answer_part {
    size_t width;
    bool is_float;
} gri_answer_part;

typedef struct gri_scoring {
    gri_metric metric;
    GRI_LIST(gri_answer_part) parts; /* by output */
    size_t width;
} gri_scoring;

/* Settles the metric, and refuses outputs or labels that it cannot score. */
gr_status gri_plan_scoring(const gr_plan *plan, const gri_tuning_options *options, gri_arena *arena,
                           gri_scoring *scoring, gr_error *error);

/* Converts `count` elements, from element `first` on. */
void gri_read_floats(const gr_tensor *tensor, size_t first, size_t count, float *values);

/* Sums over samples. Each is scored from 0 to 1, and its loss is the exact answer's score less its
 * own: paired so, the samples that both get right or wrong add no noise. */
typedef struct gri_tally {
    size_t count;
    double score;
    double loss;
    double squared_loss;
    double squared_error; /* relative, of the values: far steadier than the loss on few samples */
} gri_tally;

/* `label` may be NULL. */
void gri_tally_answer(const gri_scoring *scoring, const float *answer, const float *exact,
                      const int64_t *label, gri_tally *tally);

/* The mean loss in points, plus so many standard errors. The margin is not 0 even if no loss was
 * seen, since a rare one may have been missed. */
double gri_loss_bound(const gri_tally *tally, double standard_errors);

/* `max_loss`, unless even the exact answers could not be shown within it on `count` samples; then
 * their bound. */
double gri_attainable_limit(double max_loss, size_t count, double standard_errors);

#endif
