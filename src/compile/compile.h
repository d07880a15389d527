/* Compiling, for our own programs. */
#ifndef GRI_COMPILE_COMPILE_H
#define GRI_COMPILE_COMPILE_H

#include <graphrun/plan.h>

#include "plan/placement.h"

/* As gr_compile, with every variant starting from `placement`. */
gr_status gri_compile_placed(gr_runtime *runtime, const gr_graph *graph,
                             const gr_compile_options *options, const gri_placement *placement,
                             gr_plan **plan, gr_error *error);

#endif
