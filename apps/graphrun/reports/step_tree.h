/* A plan's steps, with the plans that its maps and Ifs run. */
#ifndef APP_STEP_TREE_H
#define APP_STEP_TREE_H

#include "program.h"

typedef struct child_plan {
    const char *role; /* "each" under a map; "then" or "else" under an If */
    const gr_plan *plan;
} child_plan;

typedef struct child_plans {
    child_plan items[2];
    size_t count;
} child_plans;

/* A branch that is never taken has no plan. */
child_plans children_of(const gr_plan *plan, size_t step);

/* Whether the shape of one of its inputs or outputs is known only in a run. */
bool is_dynamic_step(const gr_plan *plan, size_t step);

#endif
