/* Running the steps that are C functions. */
#ifndef GRI_RUN_FUNCTIONS_H
#define GRI_RUN_FUNCTIONS_H

#include "plan/call.h"
#include "run/run.h"

/* Where a call stands among its node's instances. Those are numbered with the outermost level the
 * most significant, and within a level z, then y, then x. */
typedef struct gri_cursor {
    uint64_t instance; /* the first of the range */
    gr_range range;
    void *shared;
    int phase;
    bool wants_phase;
} gri_cursor;

extern const gri_behaviour gri_function_behaviour;  /* one instance, called once */
extern const gri_behaviour gri_instances_behaviour; /* any other */

/* The prelude: shapes and allocates dynamic outputs, and zeroes the outputs of a skipped node. */
void gri_prepare_function(const void *step, const gri_turn *turn);

gr_status gri_create_state(gr_run *run, const gri_plan_step *step, void **state, gr_error *error);
gr_status gri_make_lanes(gr_run *run, gr_error *error);

static inline gr_call gri_call_at(gr_run *run, const gri_plan_step *site, gri_purpose purpose,
                                  uint32_t slot, gr_error *error)
{
    error->status = GR_OK;
    return (gr_call){site->parameters,
                     gri_inputs_of(run, site),
                     gri_outputs_of(run, site),
                     error,
                     purpose,
                     slot,
                     .run = run,
                     .site = site};
}

/* The three extents of one of the call's levels. */
static inline const gr_tensor *gri_extents_of(const gr_call *call, int level)
{
    return call->inputs[call->step->function->input_count + (size_t)level];
}

/* Of the node and all its ancestors; UINT64_MAX if that overflows. */
uint64_t gri_total_instances(const gr_call *call);

#endif
