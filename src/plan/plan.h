/* A compiled plan, as runs read it. All of it lives in its arena. */
#ifndef GRI_PLAN_PLAN_H
#define GRI_PLAN_PLAN_H

#include "backends/lowering.h"
#include "plan/report.h"
#include "sched/program.h"

typedef enum gri_storage {
    GRI_IN_PLAN,   /* a constant */
    GRI_IN_ARENA,  /* at `place` bytes into the run's arena */
    GRI_AT_CALLER, /* the memory of input number `place` */
} gri_storage;

/* A value that steps or the host can see. Each run has a gr_tensor for it. */
typedef struct gri_operand {
    gr_tensor tensor; /* has data only if it is a constant */
    gri_storage storage;
    size_t place;
    size_t index;
} gri_operand;

typedef struct gri_plan_step {
    gr_status (*run)(const gri_tile *tile);
    const void *parameters;
    size_t first_port; /* in the plan's `ports`: its inputs, then its outputs */
    size_t input_count;
    bool flushes_denormals;
} gri_plan_step;

typedef enum gri_input_role {
    GRI_FED,      /* each launch brings it, unless it has a default */
    GRI_FIXED,    /* compiled in as a constant */
    GRI_DECISIVE, /* its elements decided shapes, so a launch may bring only the same */
} gri_input_role;

typedef struct gri_plan_input {
    const char *name;
    gr_tensor tensor; /* its data is the default, or the decisive elements, or NULL */
    gri_input_role role;
    GRI_LIST(size_t) operands; /* itself and its views */
} gri_plan_input;

typedef struct gri_plan_output {
    const char *name;
    const gri_operand *operand;
} gri_plan_output;

struct gr_plan {
    gri_arena arena;
    atomic_size_t references;
    gr_runtime *runtime;

    GRI_LIST(gri_plan_input) inputs;
    GRI_LIST(gri_plan_output) outputs;
    GRI_LIST(const gri_operand *) operands;
    GRI_LIST(const gri_operand *) ports; /* NULL where a step has no such input */
    gri_plan_step *steps;
    gri_program program; /* task i is step i */

    GRI_LIST(const char *) warnings;
    gri_plan_report report;
};

/* What a compilation is told about where the plan will run. */
typedef struct gri_venue {
    gr_allocator allocator;
    gri_target target;
    const gri_behaviour *step_behaviour; /* its argument is the gri_plan_step */
} gri_venue;

/* Runs the passes. The plan has one reference and no runtime; freeing its arena frees it. */
gr_status gri_plan_make(const gri_venue *venue, const gr_graph *graph,
                        const gr_compile_options *options, gr_plan **plan, gr_error *error);

#endif
