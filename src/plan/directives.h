/* Fitting a configuration's lines to the nodes of a graph. */
#ifndef GRI_PLAN_DIRECTIVES_H
#define GRI_PLAN_DIRECTIVES_H

#include "graph/numbering.h"

typedef struct gri_directive {
    const gr_node *node;
    bool is_on_gpu;
    gri_approximation approximation;
} gri_directive;

/* One for each node that is not to be exact and on the cpu, by rising address. */
typedef GRI_LIST(gri_directive) gri_directives;

/* Fails if the configurations were calibrated for another model. */
gr_status gri_check_model_hash(const gr_configurations *configurations, const gr_graph *graph,
                               const gri_numbering *numbering, gr_error *error);

gr_status gri_fit_configuration(const gr_configurations *configurations,
                                const gri_configuration *configuration,
                                const gri_numbering *numbering, gri_arena *arena,
                                gri_directives *directives, gr_error *error);

#endif
