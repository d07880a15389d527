/* Lowering: the list of steps that back ends build, and the values that pass between them. */
#ifndef GRI_BACKENDS_LOWERING_H
#define GRI_BACKENDS_LOWERING_H

#include "graph/flat.h"
#include "nodes/op.h"

/* The machine that a plan is for. Passes and back ends read this, and never ask the host. */
typedef struct gri_target {
    const struct gri_cpu_kernels *kernels;
    const struct gri_int8_kernels *int8_kernels;
    bool is_arm;     /* the kernels are Arm's own, so `arm` stands in for `cpu` */
    size_t l1_bytes; /* one core's data caches */
    size_t l2_bytes;
    size_t threads; /* at least 1. It may shape the tiles, but never change a result's bits */
    bool allows_winograd;

    /* For export. */
    bool is_serial; /* steps run in their order, and write the outputs to the caller's memory */
    const struct gri_backend *sole_backend; /* takes every op, whatever its hint; or NULL */
} gri_target;

/* One call of a step's function. The tiles of a step may run at once, in any order. */
typedef struct gri_tile {
    const void *parameters;
    const gr_tensor *const *inputs; /* as they were emitted; data is aligned only to its element */
    gr_tensor *const *outputs;
    size_t index;
    void *scratch; /* this thread's, at GRI_ALIGNMENT; it holds nothing from call to call */
    gr_error *error;
} gri_tile;

typedef struct gri_step {
    const char *kernel; /* how the work is done, as "conv.depthwise"; it lasts as the plan does */
    gr_status (*run)(const gri_tile *tile);
    const void *parameters; /* copied when the step is emitted, unless parameter_bytes is 0 */
    size_t parameter_bytes;
    size_t tiles; /* threads get neighbouring tiles, the first thread the first ones */
    size_t scratch_bytes;

    gri_value *const *inputs; /* an entry may be NULL */
    size_t input_count;
    gri_value *const *outputs;
    size_t output_count;

    /* A bit for each input that outputs[0], which has its size, may overwrite. */
    unsigned in_place;
    /* On a serial target the sizes may differ, and the output may overlap such an input wherever it
     * starts at least this many bytes before it. */
    size_t lead;
    bool flushes_denormals;
} gri_step;

static inline bool gri_may_overwrite(const gri_step *step, size_t port)
{
    return port < sizeof step->in_place * 8 && step->in_place >> port & 1;
}

/* The memory behind a value and its views. */
typedef struct gri_buffer {
    gri_value *owner;
    struct gri_emitted *writer; /* NULL for an input of the graph, and for a constant */
    GRI_LIST(struct gri_emitted *) readers;
    bool is_output;
    bool may_be_shared;           /* by the results of like preparations */
    struct gri_buffer *continues; /* the one whose bytes it must have, for an in-out port */
    struct gri_buffer *origin;    /* the first of such a series */
    struct gri_device *device;    /* whose own memory it is in; NULL for the host's */
    struct gri_buffer *next_copy; /* the same bytes in another memory */

    /* Set by the last passes. */
    size_t output_number;    /* on a serial target: from 1, the output whose memory it has */
    bool is_retired;         /* its bytes are free, or have been taken over */
    struct gri_buffer *heir; /* the one that took them over */
    size_t offset;           /* in the arena; on a device, the number of its block */
} gri_buffer;

static inline const gri_buffer *gri_origin_of(const gri_buffer *buffer)
{
    return buffer->origin ? buffer->origin : buffer;
}

/* Back ends emit the first two kinds. The plan makes the others itself, from plan/steps.h. */
typedef enum gri_step_kind {
    GRI_KERNEL_STEP,
    GRI_DEVICE_STEP,
    GRI_DYNAMIC_STEP,
    GRI_FUNCTION_STEP,
    GRI_INSTANCES_STEP,
    GRI_MAP_STEP,
    GRI_IF_STEP,
    GRI_RECALL_STEP,
    GRI_RETAIN_STEP,
    GRI_STEP_KINDS,
} gri_step_kind;

/* The lanes of both steps fall into `groups` equal groups, and group i waits for group i. */
typedef struct gri_step_wait {
    const struct gri_emitted *source;
    uint32_t groups;
} gri_step_wait;

typedef struct gri_emitted {
    gri_step step;
    const gri_leaf *leaf;
    size_t index;

    /* Set by the plan. */
    gri_step_kind kind;
    uint32_t lanes;
    uint32_t gate;
    bool enters_gate;
    bool leaves_gate;
    bool has_prelude; /* something is done once, ahead of its lanes */
    GRI_LIST(gri_step_wait) waits;
    const struct gri_emitted *last_follower; /* to find a repeated wait at once */
    size_t place_in_follower;
} gri_emitted;

typedef struct gri_lowering {
    const gri_target *target;
    gri_arena *arena;      /* lasts as long as the compilation */
    gri_arena *plan_arena; /* lasts as long as the plan */
    gri_budget *budget;
    gr_error *error;
    const gri_leaf *leaf; /* the one being lowered */
    GRI_LIST(gri_emitted *) steps;
} gri_lowering;

/* Adds a step. Its arrays are copied. */
gr_status gri_emit(gri_lowering *lowering, const gri_step *step);

/* Adds a step with one output. If all its inputs are constants it runs now, and the output becomes
 * a constant. */
gr_status gri_emit_or_run(gri_lowering *lowering, const gri_step *step);

/* The same for a step that prepares an operand, as packing weights does. The result is shared with
 * any other such step that has the same function, inputs and parameter bytes, and if it is a
 * constant also across plans: so zero the parameters' padding. */
gr_status gri_emit_preparation(gri_lowering *lowering, const gri_step *step);

/* Makes `output` another name for the bytes of `input`. */
gr_status gri_emit_view(gri_lowering *lowering, gri_value *input, gri_value *output);

/* Replaces a row-major value by a copy that each run makes. */
gr_status gri_emit_copy(gri_lowering *lowering, gri_value **value);

/* A new row-major value with the type and shape of `like`, for a step to write. */
gr_status gri_new_value(gri_lowering *lowering, const gr_tensor *like, gri_value **value);

/* The same for a constant, whose elements the caller fills in. */
gr_status gri_new_blank(gri_lowering *lowering, const gr_tensor *like, gri_value **value);

/* The value's buffer, made on first use; NULL when out of memory. */
gri_buffer *gri_buffer_of(gri_lowering *lowering, gri_value *value);

/* The tensors of some values, as ops and tiles take them; NULL when out of memory. */
gr_tensor **gri_tensors_of(gri_arena *arena, gri_value *const *values, size_t count);

/* Describes a leaf to the functions of its op. */
gr_status gri_leaf_call(const gri_leaf *leaf, gri_arena *arena, gri_call *call, gr_error *error);

#endif
