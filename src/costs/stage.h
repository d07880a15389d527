/* Compiling a rehearsal, and running it on made-up inputs. Its runs take their turns with any
 * others of the default priority. */
#ifndef GRI_COSTS_STAGE_H
#define GRI_COSTS_STAGE_H

#include <graphrun/run.h>

#include "costs/survey.h"

typedef struct gri_stage {
    gri_arena arena;
    gr_plan *plan;
    gr_run *run; /* NULL for GRI_OUTLINING */
    gr_tensor *inputs;
} gri_stage;

/* `placement` is NULL for all of `auto` on the host. Close the stage even after a failure. */
gr_status gri_stage_open(const gri_survey *survey, gri_rehearsal *rehearsal,
                         const gri_placement *placement, gri_stage *stage, gr_error *error);
void gri_stage_close(gri_stage *stage);

/* Runs it once, and gives the time from launch to result. `trace` may be NULL. */
gr_status gri_stage_run(gri_stage *stage, gr_trace *trace, double *nanoseconds, gr_error *error);

#endif
