/* Recording into a trace. Each call accepts a trace that is NULL. */
#ifndef GRI_RUN_TRACE_H
#define GRI_RUN_TRACE_H

#include "run/run.h"

/* Keeps the plan alive for the trace, whose events will point into it. */
gr_status gri_trace_admit(gr_trace *trace, gr_plan *plan, gr_error *error);

uint64_t gri_trace_next_launch(gr_trace *trace);

void gri_trace_span(const gri_plan_step *step, const gri_turn *turn, uint64_t start, uint64_t end);

/* The observer of a run's tiles. One that only starts work on a device is left to its completion.
 */
void gri_trace_tile(const void *step, const gri_turn *turn, uint64_t start, uint64_t end);

#endif
