/* Making one plan, and what can be asked of options and hints beforehand. */
#ifndef GRI_PLAN_MAKE_H
#define GRI_PLAN_MAKE_H

#include "plan/placement.h"
#include "plan/plan.h"
#include "sched/kinds.h"

/* How a run does each kind of task. */
typedef struct gri_behaviours {
    const gri_behaviour *steps[GRI_STEP_KINDS];
    const gri_behaviour *heads[2]; /* by whether it enters a gate. Its tile is the prelude */
    const gri_behaviour *tails[2]; /* by whether it leaves one */
} gri_behaviours;

/* What a compilation is told about where the plan will run. */
typedef struct gri_venue {
    gr_allocator allocator;
    gri_target target;
    const gri_behaviours *behaviours;
    gri_roster roster;
    gri_kinds kinds;
    const char *kinds_obstacle; /* why there could be none on any machine, or NULL */
} gri_venue;

/* What to compile: the graph's root, a map node or a branch. */
typedef struct gri_subject {
    const gr_node *root;
    const char *prefix;      /* of its nodes' names */
    const gri_value *inputs; /* as the enclosing plan knows them; NULL for the graph's root */
    gri_budget *budget;
    bool consumes_graph;             /* nothing will read its constants afterwards */
    const gri_placement *placement;  /* or NULL */
    struct gri_rehearsal *rehearsal; /* or NULL */
} gri_subject;

/* Runs the passes. The plan has one reference and no runtime. */
gr_status gri_plan_make(const gri_venue *venue, const gri_subject *subject,
                        const gr_compile_options *options, gr_plan **plan, gr_error *error);

gr_status gri_check_rounding(gr_rounding rounding, gr_error *error);
gr_status gri_check_memory(gr_memory memory, gr_error *error);

bool gri_hint_has(const char *hint, const char *word);

/* Whether any hint at or under `root` has the word. `root_hint`, unless NULL, replaces the root's.
 */
bool gri_hint_occurs(const gr_node *root, const char *root_hint, const char *word);

bool gri_is_a_built_in_hint(const char *name);

/* Why the back end cannot be used, to follow its name in a sentence; or NULL. */
const char *gri_obstacle_to(const gri_backend *backend, const gri_target *target);

#endif
