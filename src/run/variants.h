/* The runs of a plan that has several variants. The one that a user or a stream holds is a front:
 * it owns the memory, and its job's only task is to start a child, the run of the chosen variant.
 * So waits, stops and callbacks treat a variant as they do the branch of an If. */
#ifndef GRI_RUN_VARIANTS_H
#define GRI_RUN_VARIANTS_H

#include "run/run.h"

gr_status gri_find_variant(const gr_plan *plan, const char *name, int *variant, gr_error *error);

gr_status gri_choose_and_feed(gr_run *run, int pinned, const gr_tensor *inputs, size_t count,
                              gr_error *error);

/* Chooses the variant, unless it is pinned, and feeds it inputs that have been checked. After a
 * success the run must be started. GR_NO_DEVICE leaves its sentence in `refusal` too. */
static inline gr_status gri_run_prepare(gr_run *run, int pinned, const gr_tensor *inputs,
                                        size_t count, gr_error *error)
{
    return run->plan->balance ? gri_choose_and_feed(run, pinned, inputs, count, error)
                              : gri_feed_inputs(run, inputs, count, error);
}

/* Gives a plan the program of its fronts. */
gr_status gri_make_front_program(gr_plan *plan, gr_error *error);

gr_status gri_make_variant_runs(gr_run *front, gr_error *error);
void gri_free_variant_runs(gr_run *front);

/* The terms on which the scheduler ranks the latest launch. */
gri_terms gri_ranking_terms(const gr_run *front);

#endif
