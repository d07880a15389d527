/* From a graph to a bundle: a header and a source file in C99 that need nothing else. The runtime's
 * passes make a plan for a serial target, whose steps are layers, and that plan is written out. */
#ifndef GRI_EXPORT_EXPORT_H
#define GRI_EXPORT_EXPORT_H

#include "export/layer.h"
#include "export/user_calls.h"
#include "plan/plan.h"

#include <stdio.h>

typedef struct gri_export_options {
    const char *name; /* an identifier, which starts all of the bundle's */
    const gri_export_target *target;
    gr_compile_options compiling; /* of which the inputs, constants and rounding count */
} gri_export_options;

/* A run for the self-test to repeat, with a tensor for each port. */
typedef struct gri_samples {
    const gr_tensor *inputs;
    const gr_tensor *outputs;
} gri_samples;

typedef struct gri_bundle {
    gr_plan *plan; /* it cannot be run. The rest is in its arena */
    const gri_export_target *target;
    const char *name;
    const char *macro_prefix; /* the name in upper case */
    const char **inputs;      /* identifiers, by port */
    const char **outputs;
    const char **functions; /* by step: the one that it calls. Like layers share the first one's */
    bool *defines_function; /* by step */
    const char **constants; /* by operand: its array, or NULL. Equal ones share the first one's */
    bool *defines_constant; /* by operand */
    size_t *constant_bytes; /* by step: of those that it is the first to use */
    gri_user_call *user_calls;  /* by step */
    const gri_samples *samples; /* the caller may set these before saving */
} gri_bundle;

/* The targets; NULL past the last. */
const gri_export_target *gri_export_target_at(size_t index);

gr_status gri_find_export_target(const char *name, const gri_export_target **target,
                                 gr_error *error);

gr_status gri_check_bundle_name(const char *name, gr_error *error);

/* Fails with GR_UNSUPPORTED, and the nodes' names, if any cannot be exported. Free the bundle even
 * after a failure. */
gr_status gri_bundle_make(const gr_graph *graph, const gri_export_options *options,
                          gri_bundle *bundle, gr_error *error);
void gri_bundle_free(gri_bundle *bundle);

/* Writes NAME.h and NAME.c, and NAME_test.c if there are samples, in a folder that exists. */
gr_status gri_bundle_save(const gri_bundle *bundle, const char *folder, gr_error *error);

typedef struct gri_export_cost {
    size_t flash_bytes; /* of constants: only the compiler knows the size of the code */
    size_t ram_bytes;   /* of the arena */
    uint64_t multiplies;
} gri_export_cost;

gri_export_cost gri_cost_of_step(const gri_bundle *bundle, size_t step);
gri_export_cost gri_cost_of_bundle(const gri_bundle *bundle);

/* ---- The parts of that. */

/* A step's ports are its inputs and then its outputs. NULL for one that is absent. */
static inline const gri_operand *gri_port_of(const gr_plan *plan, size_t step, size_t port)
{
    return plan->ports.items[plan->steps[step].first_port + port];
}

/* NULL for a step that the plan has made itself: a copy, or a call of a C function. */
static inline const gri_layer *gri_layer_of(const gr_plan *plan, size_t step)
{
    const gri_plan_step *found = &plan->steps[step];
    return found->kind == GRI_KERNEL_STEP && !found->run ? found->parameters : NULL;
}

/* Fills in the identifiers. Gives false when out of memory. */
bool gri_name_bundle(gri_bundle *bundle);

/* Never 0, so that it can be the length of an array. */
static inline size_t gri_arena_bytes_of(const gri_bundle *bundle)
{
    return gri_max(bundle->plan->report.arena_bytes, 16);
}

/* An expression, within the run function, for an operand as a pointer to `type`. */
gri_text gri_pointer_to(const gri_bundle *bundle, const gri_operand *operand, const char *type);

/* Of the run function. */
void gri_write_signature(FILE *out, const gri_bundle *bundle);

/* These give false when out of memory. */
bool gri_write_header(FILE *out, const gri_bundle *bundle);
bool gri_write_source(FILE *out, const gri_bundle *bundle);
bool gri_write_self_test(FILE *out, const gri_bundle *bundle);

/* Writes the kernels' files that the layers need, each after those that it includes. */
bool gri_embed_kernels(FILE *out, const gri_bundle *bundle);

#endif
