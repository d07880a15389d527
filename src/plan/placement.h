/* What a compilation is told of where to put nodes, beyond their own hints. */
#ifndef GRI_PLAN_PLACEMENT_H
#define GRI_PLAN_PLACEMENT_H

#include "base/names.h"
#include "plan/directives.h"

/* Where a node is put in place of what its own hint says. */
typedef struct gri_assignment {
    const char *hint;
    const char *reason; /* for the report: words to follow "because" */
} gri_assignment;

typedef struct gri_choice {
    const char *name; /* of the leaf that it is meant for; NULL leaves that to `automatic` */
    gri_assignment assignment;
} gri_choice;

/* Where calibration finds the values at a node's ports: the numbers of outputs of the plan. */
typedef struct gri_probe {
    const gr_node *node;
    int inputs[2];
    int output;
    bool gives_a_result; /* that is an output of the graph too */
} gri_probe;

enum {
    GRI_NO_PROBE = -1 /* the port has a constant, or is not rounded */
};

typedef struct gri_probes {
    const gr_node *root;
    gri_arena *arena;
    GRI_LIST(gri_probe) list;
} gri_probes;

/* What makes one variant of a plan differ from another. The plans of maps and Ifs follow it too. */
typedef struct gri_placement {
    gri_names by_node;         /* from a leaf's whole name to its gri_assignment */
    gri_assignment automatic;  /* for any other whose hint leads to `auto`; by default, `cpu` */
    gri_assignment movable;    /* likewise for `cpu_gpu` */
    gri_directives directives; /* of a configuration */
    gri_probes *probes; /* if not NULL, what would be in int8 stays exact and is listed here */

    /* `automatic` comes from rehearsals, so what those leave out stays on the host. The choices are
     * for the leaves that lead to `auto`, in order. They apply once the leaves have been rewritten,
     * so that they break up no idiom. */
    bool is_measured;
    const gri_choice *choices;
    size_t choice_count;
} gri_placement;

#endif
