/* Compiling a graph for concrete shapes. A plan is immutable: any number of threads may read it
 * and run it at once. */
#ifndef GRAPHRUN_PLAN_H
#define GRAPHRUN_PLAN_H

#include <graphrun/configurations.h>
#include <graphrun/costs.h>
#include <graphrun/graph.h>
#include <graphrun/runtime.h>

typedef struct gr_plan gr_plan;

/* Where a tensor's data can be. On a device, `data` is a buffer of its back end's: for `opencl`, a
 * cl_mem. */
typedef enum gr_memory {
    GR_HOST = 0,
    GR_DEVICE = 1,
} gr_memory;

typedef struct gr_compile_options {
    size_t size;

    /* The inputs that the plan is for, in declared order; needed where the graph leaves a shape
     * open. A zeroed entry says nothing of its input. Data is read only for an input of up to 16
     * elements that decides a shape, as Reshape's second does: the plan is then for those values
     * alone. Without the data, what follows from that input is worked out in each run. */
    const gr_tensor *inputs;
    size_t input_count;

    /* Names of inputs to fix as constants: to the data in `inputs`, or else to their defaults. A
     * filter that is fixed is packed once, not in every run. */
    const char *const *constants;
    size_t constant_count;

    /* Inner values to add to the outputs, after the graph's own: an output's name, "node" or
     * "node:port", with "parent/" in front for each level of nesting. */
    const char *const *keep;
    size_t keep_count;

    const char *hint; /* replaces the root's */
    bool strict;      /* a hint that cannot be met is an error, not a warning */

    gr_rounding rounding; /* of a quantised model's integer arithmetic */

    /* Keeps 3x3 convolutions to their direct sums. Winograd's way is up to three times as fast, but
     * an output's error follows the largest inputs near it, and an infinity there makes NaN. */
    bool no_winograd;

    /* What orders and places the steps within each run: one from gr_registry_find_policy, or the
     * caller's own, which is borrowed for as long as the plan lives. By default, work stealing. */
    const struct gr_policy *policy;

    /* With GR_DEVICE, an output that a device makes is copied to the host only on request. */
    gr_memory outputs_in;

    /* What the hint `auto` goes by, and adds to when it has to measure. By default, the runtime's
     * own. To measure, compiling runs the graph on made-up inputs, but none of its C functions
     * except those that bring opencl_source. */
    gr_costs *costs;

    /* The nodes whose hint is `promise`, or that have none, follow these. The plan has a variant
     * for each, by its name, and a launch takes the first unless it is told otherwise. With
     * `only_configuration`, it has just the one of that name. */
    const gr_configurations *configurations;
    const char *only_configuration;
} gr_compile_options;

/* Checks the graph, and makes a plan that no longer needs it. Safe beside running plans. A NULL
 * graph gives GR_NO_MEMORY, since that is how gr_graph_create fails. */
GR_API gr_status gr_compile(gr_runtime *runtime, const gr_graph *graph,
                            const gr_compile_options *options, gr_plan **plan, gr_error *error);

/* As gr_compile and then, even after a failure, gr_graph_destroy. Each weight is freed as soon as
 * it is packed, so this needs about half the memory. As with gr_graph_destroy, no other call on the
 * graph may be under way, and plans and caches that were made from it stay valid; a weight that one
 * of them needs is kept. */
GR_API gr_status gr_compile_and_destroy(gr_runtime *runtime, gr_graph *graph,
                                        const gr_compile_options *options, gr_plan **plan,
                                        gr_error *error);

/* Gives up the caller's hold. The plan is freed once no run, stream, cache or trace holds it. */
GR_API void gr_plan_destroy(gr_plan *plan);

GR_API int gr_plan_input_count(const gr_plan *plan);
GR_API int gr_plan_output_count(const gr_plan *plan);

/* Fills `port`, whose size the caller has set, with the port's name, type and concrete shape. What
 * only a run can tell of an output is left open, with GR_ANY or GR_NO_TYPE. Returns false when
 * there is no such port, or the size is wrong.
 *
 * An 8-bit or 16-bit input has the scale and zero point with which the graph reads it, and an
 * output those with which it was made, through any ops that only move or pick elements. The scale
 * is 0 if there is none, or none alone: it differs along an axis or between readers, or is not a
 * constant. */
GR_API bool gr_plan_input(const gr_plan *plan, int index, gr_port *port);
GR_API bool gr_plan_output(const gr_plan *plan, int index, gr_port *port);

/* The number of the port with that name, or -1. */
GR_API int gr_plan_find_input(const gr_plan *plan, const char *name);
GR_API int gr_plan_find_output(const gr_plan *plan, const char *name);

/* A plan holds one or more variants, which have the same ports, and each launch picks one. The hint
 * `cpu_gpu` makes one called "cpu", and one for each GPU or accelerator, called after it. Each
 * configuration makes one. Any other plan has just "default". This gives their names, owned by the
 * plan; NULL past the last. */
GR_API const char *gr_plan_variant(const gr_plan *plan, int index);

/* Fills `configuration`, whose size the caller has set, with the speed-up and loss that were stated
 * for that variant. Returns false when there is no such variant, it is not a configuration, or the
 * size is wrong. */
GR_API bool gr_plan_configuration(const gr_plan *plan, int variant,
                                  gr_configuration *configuration);

/* Sentences about hints that fell back, owned by the plan; NULL past the last. */
GR_API const char *gr_plan_warning(const gr_plan *plan, int index);

#endif
