/* A compiled plan, as runs read it. All of it lives in its arena. */
#ifndef GRI_PLAN_PLAN_H
#define GRI_PLAN_PLAN_H

#include <graphrun/configurations.h>

#include "backends/registry.h"
#include "plan/report.h"
#include "plan/steps.h"
#include "sched/program.h"

typedef enum gri_storage {
    GRI_IN_PLAN,   /* a constant */
    GRI_IN_ARENA,  /* at `place` bytes into the run's arena */
    GRI_IN_POOL,   /* dynamic: in block number `place` of the run's pool */
    GRI_AT_CALLER, /* the memory of input number `place` */
    GRI_IN_OUTPUT, /* on a serial target: the caller's memory for output number `place` */
    GRI_ON_DEVICE, /* in device block number `place` */
} gri_storage;

/* A value that steps or the host can see. Each run has a gr_tensor for it. */
typedef struct gri_operand {
    gr_tensor tensor; /* has data only if it is a constant */
    gri_blob *blob;
    gri_storage storage;
    size_t place;
    size_t index;
} gri_operand;

typedef struct gri_plan_step {
    union {
        gr_status (*run)(const gri_tile *tile); /* of a kernel */
        void *user;                             /* of a C function */
    };
    const void *parameters;
    uint32_t first_port; /* in the plan's `ports`: its inputs, then its outputs */
    uint32_t input_count;
    uint32_t first_lane_task;
    uint32_t gate;
    gri_step_kind kind;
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
    gri_port_grid grid;
    gri_input_role role;
    bool is_dynamic;           /* of a branch: each launch brings its shape too */
    bool is_written;           /* by an in-out port */
    GRI_LIST(size_t) operands; /* itself and its views */
} gri_plan_input;

typedef struct gri_plan_output {
    const char *name;
    const gri_operand *operand;
    gri_port_grid grid;
    const gri_operand *on_device; /* if a device makes it. That is `operand` too, if it stays */
} gri_plan_output;

/* A buffer that each run has on a device, and that values take turns in. */
typedef struct gri_device_block {
    gri_device *device;
    size_t bytes;
} gri_device_block;

/* What tells a plan from the others that were compiled with it. */
typedef struct gri_variant {
    const char *name;
    const gri_device *device;       /* where its `cpu_gpu` nodes are; NULL for the host */
    gr_configuration configuration; /* that it follows; else zeroed */
} gri_variant;

struct gr_plan {
    gri_arena arena;
    atomic_size_t references;
    gr_runtime *runtime;

    GRI_LIST(gri_plan_input) inputs;
    GRI_LIST(gri_plan_output) outputs;
    GRI_LIST(const gri_operand *) operands;
    GRI_LIST(const gri_operand *) ports; /* NULL where a step has no such input */
    gri_plan_step *steps;
    gri_program program; /* each task's argument is its step */

    /* What a run needs beyond the arena. */
    GRI_LIST(gri_gate) gates;
    size_t lane_count;
    size_t nest_count;
    size_t block_count;
    GRI_LIST(gri_device *) devices; /* a queue on each. Its kernels hold them */
    GRI_LIST(gri_device_block) device_blocks;
    size_t device_step_count;

    GRI_LIST(gr_plan *) children; /* of its maps and Ifs; it owns them */
    GRI_LIST(gr_graph *) graphs;  /* of its dynamic ops, likewise */
    size_t run_bytes;             /* of one run, with its children, before anything is dynamic */
    uint64_t dynamic_bytes;       /* what the memory limit leaves for that */
    int root_depth;               /* in the tree, of the node that it was made from */

    gri_variant variant;

    /* Of the plan that the caller holds. */
    GRI_LIST(gr_plan *) variants; /* empty unless there are several: itself, and those it owns */
    bool is_configured;           /* they are configurations, so a launch defaults to the first */
    gri_program front_program;    /* see run/variants.h */
    struct gri_balance *balance;  /* see run/balance.h */

    GRI_LIST(const char *) warnings;
    gri_plan_report report;
};

/* Frees it, whatever its references. */
void gri_plan_free(gr_plan *plan);

/* The instances of a level, from its extents. These stop at UINT64_MAX, which the check refuses. */
uint64_t gri_instance_count(const gr_tensor *extents);
uint64_t gri_multiply_instances(uint64_t a, uint64_t b);
gr_status gri_check_instance_count(uint64_t count, gr_error *error);

#endif
