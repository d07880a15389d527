/* Which steps are sure to have finished before another starts. Each step has a bit for each of the
 * steps in a window before it, so the cost is linear. Beyond the window the answer is "not sure".
 */
#ifndef GRI_PLAN_ANCESTRY_H
#define GRI_PLAN_ANCESTRY_H

#include "base/arena.h"
#include "plan/report.h"

typedef struct gri_ancestry {
    size_t window; /* a multiple of 64 */
    /* A ring of rows, one for each step of the window. Bit d of a row: the step d places earlier is
     * an ancestor. */
    uint64_t *rows;
    size_t step; /* the one that questions are about */
} gri_ancestry;

bool gri_ancestry_start(gri_ancestry *ancestry, gri_arena *arena, size_t step_count);

/* Moves on to `step`; call it for each in turn. */
void gri_ancestry_advance(gri_ancestry *ancestry, size_t step, const gri_step_report *report);

bool gri_is_ancestor(const gri_ancestry *ancestry, size_t step);

#endif
