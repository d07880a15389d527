/* The steps that run plans of their own: a map, an If, and a heavy dynamic op. Those runs are child
 * jobs, so no thread waits for them, and urgent work can come between their tiles. */
#ifndef GRI_RUN_NESTS_H
#define GRI_RUN_NESTS_H

#include "run/run.h"

typedef struct gri_nest {
    const gri_plan_step *site;
    /* A map's take item after item. An If's are by its condition, and NULL if never taken. */
    GRI_LIST(gr_run *) children;
    gr_plan *own_plan;   /* of a dynamic op's one child */
    size_t output_count; /* of an If or a dynamic op */
    int64_t item_count;  /* for a dynamic op, 1 while its child is about to start */
    _Atomic int64_t next_item;
    atomic_size_t busy; /* children that have an item, and the task itself while it starts them */
} gri_nest;

extern const gri_behaviour gri_map_behaviour;
extern const gri_behaviour gri_if_behaviour;
extern const gri_behaviour gri_dynamic_behaviour;

/* The drivers of the children; their context is the nest. */
void gri_finish_item(gr_run *child);
void gri_finish_branch(gr_run *child); /* for a dynamic op too */

gr_status gri_make_nests(gr_run *run, gr_error *error);
void gri_free_nests(gr_run *run);

/* On its parent's terms. */
void gri_start_child(gr_run *child);

/* Returns whether the child has succeeded. If not, its parent has been stopped for the same reason.
 */
bool gri_pass_up_outcome(gr_run *child);

#endif
