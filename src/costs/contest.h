/* Timing a few placements of the whole graph against each other. Sums of units' times miss what the
 * real plan gains by fusing and overlapping steps, and loses in handing them over. */
#ifndef GRI_COSTS_CONTEST_H
#define GRI_COSTS_CONTEST_H

#include "costs/survey.h"

typedef struct gri_entrant {
    gri_placement placement;
    size_t site; /* that has all that it takes; or the host, for a mixture */
    bool is_mixed;
    double nanoseconds; /* INFINITY if it failed */
} gri_entrant;

typedef struct gri_contest {
    gri_entrant entrants[GRI_MAX_SITES + 1];
    size_t count;
    uint64_t digest; /* of the survey, and the mixture */
} gri_contest;

/* Sets the entrants' times: from the costs, if this contest has been held before. */
gr_status gri_hold_contest(const gri_survey *survey, gri_contest *contest);

#endif
