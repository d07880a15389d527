/* What a plan does, for `graphrun inspect`. Everything here belongs to the plan. */
#ifndef GRI_PLAN_REPORT_H
#define GRI_PLAN_REPORT_H

#include <graphrun/plan.h>

#include "base/cores.h"

typedef struct gri_source_node {
    const char *name;
    const char *op; /* or a function's name, or "map", "instances" or "delay" */
} gri_source_node;

/* A node of a quantised model that computes in floats. */
typedef struct gri_float_node {
    gri_source_node node;
    bool is_between; /* a dequantisation leads to it, and it leads to a quantisation */
} gri_float_node;

#define GRI_NO_HINT "it has no hint"

typedef struct gri_step_report {
    const gri_source_node *nodes; /* the leaf that it works for, then those fused into that */
    size_t node_count;
    const char *backend;
    gri_cores cores;
    const char *reason;      /* why it is there: words to follow "because" */
    const char *kernel;      /* "reference" where nothing faster applies */
    size_t tiles;            /* for a node with instances, its lanes */
    double flops;            /* the leaf's, on the step that writes the leaf's output; else 0 */
    const gr_tensor *output; /* the first, open if it is dynamic; NULL if there is none */
    const uint32_t *after;   /* the steps that it waits for, all of them earlier */
    size_t after_count;
} gri_step_report;

typedef struct gri_plan_report {
    const gri_step_report *steps;
    size_t step_count;
    size_t leaf_count;    /* ops in the graph, with nesting flattened */
    size_t folded_count;  /* of those, how many were computed while compiling */
    size_t weight_bytes;  /* constants that the plan holds, as packed */
    size_t arena_bytes;   /* each run's memory for values */
    size_t device_bytes;  /* and in the devices' own memories */
    size_t scratch_bytes; /* each run's working memory, per thread */

    gr_rounding rounding;
    bool is_quantized;
    /* If it is. Views are left out, and so are the conversions at the edges of the graph. */
    const gri_float_node *float_nodes;
    size_t float_node_count;
} gri_plan_report;

const gri_plan_report *gri_plan_describe(const gr_plan *plan);

/* A variant, as a plan to describe; the first is `plan`. NULL past the last. */
const gr_plan *gri_variant_plan(const gr_plan *plan, int index);

/* Its name, or NULL. */
const char *gri_followed_configuration(const gr_plan *plan);

/* The plans that the step of a map or an If runs. */
typedef struct gri_child_plan {
    const char *role; /* "each" under a map; "then" or "else" under an If */
    const gr_plan *plan;
} gri_child_plan;

typedef struct gri_child_plans {
    gri_child_plan items[2];
    size_t count;
} gri_child_plans;

/* A branch that is never taken has no plan. */
gri_child_plans gri_children_of(const gr_plan *plan, size_t step);

/* Whether the shape of one of its inputs or outputs is known only in a run. */
bool gri_is_dynamic_step(const gr_plan *plan, size_t step);

#endif
