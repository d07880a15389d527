/* A back end turns leaves into steps. It is one gri_backend and a row in registry.c. */
#ifndef GRI_BACKENDS_BACKEND_H
#define GRI_BACKENDS_BACKEND_H

#include "backends/lowering.h"
#include "nodes/activation.h"

/* What is fused after a convolution or a matrix product, whose outputs[0] is then
 *
 *     activation(result * scale + bias + residual)
 *
 * Any part may be absent. `scale` and `bias` are float32 constants with an element per channel;
 * when either is present, the op's own bias has moved into them and its input is NULL. `residual`
 * has the output's type and shape. `slopes`, another such constant, stands in for the activation:
 * it multiplies each channel's negative results. */
typedef struct gri_epilogue {
    gri_value *scale;
    gri_value *bias;
    gri_value *residual;
    gri_activation activation;
    gri_value *slopes;
} gri_epilogue;

enum {
    GRI_LONGEST_BACKEND_NAME = 62
};

enum {
    GRI_NO_EPILOGUE = -1,
    GRI_ONLY_AN_ACTIVATION = -2,
};

typedef struct gri_backend {
    const char *name;
    const char *description;   /* NULL if the instruction set says it all */
    struct gri_device *device; /* of one from device.h; else NULL */

    /* Why it cannot be used at all, to follow its name in a sentence, or NULL. May be NULL. */
    const char *(*obstacle)(const struct gri_backend *backend);

    /* Whether it can run the leaf, of whatever kind. NULL means every leaf: C functions, dynamic
     * ops and the like then run on the host, lowered by the plan. */
    bool (*claims)(const struct gri_backend *backend, const gri_leaf *leaf);
    const char *refusal; /* why it does not claim some leaf, in the same form */

    /* The output axis that holds the channels, if it can give the leaf a whole epilogue; or else
     * one of the two values above. NULL means never. The op's own bias, if it has one, must be a
     * plain term per channel. */
    int (*epilogue_axis)(const gri_leaf *leaf);

    /* Whether it would rather lower `source` along with `reader`, whose first input is that leaf's
     * output and has no other use. Either may have an epilogue, and `source` may be chained to
     * another. NULL means never. */
    bool (*chains)(const gri_leaf *source, const gri_leaf *reader, const gri_target *target);

    /* Emits the leaf's steps, and sets the layout of each output. An input is row-major unless this
     * back end made it. Leaves come in order, and never one whose outputs are all empty. */
    gr_status (*lower)(gri_lowering *lowering, gri_leaf *leaf);

    /* Replaces a value in one of this back end's own layouts by its row-major twin. */
    gr_status (*make_row_major)(gri_lowering *lowering, gri_value **value);

    /* Its leaves are neither folded, nor fused, nor run in place. */
    bool unoptimised;
} gri_backend;

/* Those that other code names. */
extern const gri_backend gri_reference_backend;
extern const gri_backend gri_cpu_backend;
extern const gri_backend gri_arm_backend;

/* Emits one step that runs the op's reference, or a view. The inputs must be row-major. */
gr_status gri_lower_reference(gri_lowering *lowering, gri_leaf *leaf);

typedef struct gri_instruction_set {
    const char *name;
    const struct gri_cpu_kernels *kernels;
    const struct gri_int8_kernels *int8_kernels;
    bool runs_here;
    bool is_arm; /* its kernels are those of the `arm` back end */
} gri_instruction_set;

/* The instruction sets of this build, the best first; false past the last. */
bool gri_instruction_set_at(size_t index, gri_instruction_set *set);

/* The one with that name or, for NULL, the best that this processor runs. */
gr_status gri_choose_instruction_set(const char *name, gri_instruction_set *set, gr_error *error);

#endif
