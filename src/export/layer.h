/* A layer is a step of an exported plan: one function of the bundle, which hands a constant shape
 * and its own arguments to a kernel that is always inlined. The compiler does the specialising.
 *
 *     gri_layer layer = gri_start_layer(lowering, "pool");
 *     gri_layer_read(&layer, "input", input);
 *     gri_layer_write(&layer, "output", output);
 *     gri_layer_shape(&layer, "pool_shape");
 *     gri_layer_int(&layer, "channels", 64);
 *     gri_layer_call(&layer, (gri_kernel){"pool_s8", "export/kernels/pool_s8.h"}, NULL);
 *     return gri_emit_layer(&layer);
 *
 * A failure on the way is remembered, and the last call reports it. */
#ifndef GRI_EXPORT_LAYER_H
#define GRI_EXPORT_LAYER_H

#include "backends/backend.h"

typedef struct gri_kernel {
    const char *name;
    const char *file; /* under src/, and listed in the Meson variable bundle_kernels */
} gri_kernel;

/* A kernel that takes the same shape and arguments as a generic one, and streams as it does. */
typedef struct gri_substitute {
    const char *generic;
    gri_kernel kernel;
} gri_substitute;

struct gri_convolution_job;

typedef struct gri_export_target {
    const char *name;
    const gri_substitute *substitutes; /* they end at a NULL name; may be NULL */
    /* Emits a convolution or a product and sets `taken`, or leaves it to the generic kernels. May
     * be NULL. */
    gr_status (*convolve)(gri_lowering *lowering, const struct gri_convolution_job *job,
                          bool *taken);
} gri_export_target;

/* The back end that makes layers. A plan's target has this as its sole back end. */
typedef struct gri_exporter {
    gri_backend backend;
    const gri_export_target *target;
} gri_exporter;

gri_exporter gri_exporter_for(const gri_export_target *target);

static inline const gri_export_target *gri_export_target_of(const gri_lowering *lowering)
{
    return ((const gri_exporter *)lowering->target->sole_backend)->target;
}

typedef struct gri_argument {
    const char *name;
    gri_value *value; /* NULL if it is absent. Not to be read once the plan is made */
} gri_argument;

typedef GRI_LIST(char) gri_code;

typedef struct gri_layer {
    const char *kind;    /* in its function's name, such as "conv" */
    const char *refusal; /* if it only stands for a node that cannot be exported: why, or "" */
    GRI_LIST(gri_argument) inputs;
    GRI_LIST(gri_argument) outputs;
    gri_code body; /* followed by a NUL */
    GRI_LIST(const char *) files;
    uint64_t multiplies;

    /* A bit for each input that the first output may overlap, if it starts at least `lead` bytes
     * before it. A kernel that reads each element before it writes the same one has a lead of 0. */
    unsigned overwrites;
    size_t lead;

    /* While it is built. */
    gri_lowering *lowering;
    gr_status status;
    const char *kernel; /* the first */
    int call_count;
    size_t line_start;
} gri_layer;

gri_layer gri_start_layer(gri_lowering *lowering, const char *kind);

/* Arguments, which the kernel gets in this order: inputs, outputs and scratch, each as they were
 * added. An input that is NULL is passed as 0. Elements of 8 bits are int8_t, whatever their type.
 * Constants and the arena's values are aligned to 16 bytes; the caller's only to their element. */
void gri_layer_read(gri_layer *layer, const char *name, gri_value *value);
void gri_layer_write(gri_layer *layer, const char *name, gri_value *value);
void gri_layer_scratch(gri_layer *layer, const char *name, gr_type type, size_t count);

/* Adds an input that is a new constant, and gives its zeroed elements to fill; NULL on failure. */
void *gri_layer_table(gri_layer *layer, const char *name, gr_type type, size_t count);

/* Starts a constant `struct type`, for the next call. A field may be spelt "outer.inner". */
void gri_layer_shape(gri_layer *layer, const char *type);
void gri_layer_int(gri_layer *layer, const char *field, int64_t value);
void gri_layer_ints(gri_layer *layer, const char *field, const int64_t *values, int count);
void gri_layer_float(gri_layer *layer, const char *field, float value);
void gri_layer_word(gri_layer *layer, const char *field, const char *word);

/* Calls the kernel, or the target's substitute, with a pointer to the shape and then `arguments`,
 * which is C; or for NULL, all the layer's. A layer may make several calls, each with a shape. */
void gri_layer_call(gri_layer *layer, gri_kernel kernel, const char *arguments);

gr_status gri_emit_layer(gri_layer *layer);

/* Notes that the leaf cannot be exported, and lets lowering go on to find any others. `why` is a
 * literal such as "its weights are not constant", or "" if no such op can be. */
gr_status gri_refuse_layer(gri_lowering *lowering, const gri_leaf *leaf, const char *why);

/* The type in C of an argument's elements. */
const char *gri_argument_type(gr_type type);

#endif
