/* What a plan does, for `graphrun inspect`. Everything here belongs to the plan. */
#ifndef GRI_PLAN_REPORT_H
#define GRI_PLAN_REPORT_H

#include <graphrun/plan.h>

typedef struct gri_source_node {
    const char *name;
    const char *op; /* or a function's name, or "map", "instances" or "delay" */
} gri_source_node;

typedef struct gri_step_report {
    const gri_source_node *nodes; /* the leaf that it works for, then those fused into that */
    size_t node_count;
    const char *backend;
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
    size_t scratch_bytes; /* each run's working memory, per thread */
} gri_plan_report;

const gri_plan_report *gri_plan_describe(const gr_plan *plan);

#endif
