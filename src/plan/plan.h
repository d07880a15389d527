/* A compiled plan, as runs read it. All of it lives in its arena. */
#ifndef GRI_PLAN_PLAN_H
#define GRI_PLAN_PLAN_H

#include "backends/registry.h"
#include "base/names.h"
#include "plan/directives.h"
#include "plan/report.h"
#include "plan/steps.h"
#include "sched/kinds.h"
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
    size_t
        run_bytes; /* what one run of it, and of its children, takes before anything is dynamic */
    uint64_t dynamic_bytes; /* what the memory limit leaves for that */
    int root_depth;         /* in the tree, of the node that it was made from */

    const char *variant_name;
    const struct gri_device *variant_device; /* where its `cpu_gpu` nodes are; NULL for the host */
    gr_configuration configuration;          /* that it follows; else zeroed */
    /* Its variants are configurations, so a launch takes the first by default. */
    bool is_configured;
    /* Empty unless there are several. The first is this plan, which owns the others. */
    GRI_LIST(gr_plan *) variants;
    gri_program front_program;   /* see run/variants.h */
    struct gri_balance *balance; /* see run/balance.h */

    GRI_LIST(const char *) warnings;
    gri_plan_report report;
};

/* How a run does each kind of task. */
typedef struct gri_behaviours {
    const gri_behaviour *steps[GRI_STEP_KINDS];
    const gri_behaviour
        *heads[2]; /* by whether it enters a gate. Its one tile, if any, is the prelude */
    const gri_behaviour *tails[2]; /* by whether it leaves one */
} gri_behaviours;

/* What a compilation is told about where the plan will run. */
typedef struct gri_venue {
    gr_allocator allocator;
    gri_target target;
    const gri_behaviours *behaviours;
    gri_roster roster;
    gri_kinds kinds;
    const char *kinds_obstacle; /* why there could be none on any machine, or NULL */
} gri_venue;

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

/* What to compile: the graph's root, a map node or a branch. */
typedef struct gri_subject {
    const gr_node *root;
    const char *prefix;      /* of its nodes' names */
    const gri_value *inputs; /* as the enclosing plan knows them; NULL for the graph's root */
    gri_budget *budget;
    bool consumes_graph;             /* nothing will read its constants afterwards */
    const gri_placement *placement;  /* or NULL */
    struct gri_rehearsal *rehearsal; /* or NULL */
} gri_subject;

/* Runs the passes. The plan has one reference and no runtime. */
gr_status gri_plan_make(const gri_venue *venue, const gri_subject *subject,
                        const gr_compile_options *options, gr_plan **plan, gr_error *error);

gr_status gri_check_rounding(gr_rounding rounding, gr_error *error);
gr_status gri_check_memory(gr_memory memory, gr_error *error);

bool gri_hint_has(const char *hint, const char *word);

/* Whether any hint at or under `root` has the word. `root_hint`, unless NULL, replaces the root's.
 */
bool gri_hint_occurs(const gr_node *root, const char *root_hint, const char *word);

bool gri_is_a_built_in_hint(const char *name);

/* Why the back end cannot be used, to follow its name in a sentence; or NULL. */
const char *gri_obstacle_to(const gri_backend *backend, const gri_target *target);

/* Frees it, whatever its references. */
void gri_plan_free(gr_plan *plan);

/* The instances of a level, from its extents. These stop at UINT64_MAX, which the check refuses. */
uint64_t gri_instance_count(const gr_tensor *extents);
uint64_t gri_multiply_instances(uint64_t a, uint64_t b);
gr_status gri_check_instance_count(uint64_t count, gr_error *error);

#endif
