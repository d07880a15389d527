/* A bounded cache of plans, for inputs that change shape. Any threads may use it at once. */
#ifndef GRAPHRUN_CACHE_H
#define GRAPHRUN_CACHE_H

#include <graphrun/plan.h>

typedef struct gr_plan_cache gr_plan_cache;

/* It keeps the `capacity` plans that were used last, and they share their packed weights. It keeps
 * the runtime and the graph alive; the graph must not be changed any more. Of options->inputs, only
 * those that are fixed as constants are read. The other options hold for all its plans. */
GR_API gr_status gr_plan_cache_create(gr_runtime *runtime, gr_graph *graph,
                                      const gr_compile_options *options, int capacity,
                                      gr_plan_cache **cache, gr_error *error);

/* Plans that it has given out stay valid. */
GR_API void gr_plan_cache_destroy(gr_plan_cache *cache);

/* A plan that can be launched with these inputs, compiled if the cache has none. The caller
 * destroys it. While the caller holds a plan, getting the same one again gives the same pointer,
 * unless the cache has dropped it meanwhile. */
GR_API gr_status gr_plan_cache_get(gr_plan_cache *cache, const gr_tensor *inputs,
                                   size_t input_count, gr_plan **plan, gr_error *error);

#endif
