/* The hint `auto`. */
#ifndef GRI_COSTS_CHOOSE_H
#define GRI_COSTS_CHOOSE_H

#include "run/runtime.h"

/* Sets `automatic` and the choices in `placement`, from costs that it looks up or measures. They
 * point into `arena`. The options are of the library's own size. */
gr_status gri_choose_placement(gr_runtime *runtime, const gr_graph *graph,
                               const gr_compile_options *options, gri_arena *arena,
                               gri_placement *placement, gr_error *error);

#endif
