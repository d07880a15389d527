/* What is behind gr_configurations, and HPVM's words for it. */
#ifndef GRI_STORES_CONFIGURATIONS_H
#define GRI_STORES_CONFIGURATIONS_H

#include <graphrun/configurations.h>

#include "base/arena.h"
#include "base/knob.h"

typedef enum gri_hpvm_op {
    GRI_HPVM_CONV,
    GRI_HPVM_GROUP_CONV,
    GRI_HPVM_MUL,
    GRI_HPVM_ADD,
    GRI_HPVM_BATCHNORM,
    GRI_HPVM_RELU,
    GRI_HPVM_CLIPPED_RELU,
    GRI_HPVM_TANH,
    GRI_HPVM_POOL_MAX,
    GRI_HPVM_POOL_MEAN,
    GRI_HPVM_POOL_MIN,
    GRI_HPVM_SOFTMAX,
    GRI_HPVM_OPS,
} gri_hpvm_op;

extern const char *const gri_hpvm_op_names[GRI_HPVM_OPS];

enum {
    GRI_MOST_MERGED_OPS = 4, /* conv, add, an activation and a pool */
    GRI_MAX_CONFIGURATIONS = 1024,
};

typedef struct gri_setting {
    gri_hpvm_op op;
    gri_knob knob;
} gri_setting;

typedef struct gri_node_line {
    size_t line; /* in the file, from 1 */
    size_t id;
    bool is_on_gpu;
    int setting_count;
    gri_setting settings[GRI_MOST_MERGED_OPS];
} gri_node_line;

typedef struct gri_configuration {
    gr_configuration stated;
    GRI_LIST(gri_node_line) lines;
} gri_configuration;

typedef struct gri_range_line {
    size_t op; /* the running index, from 1 */
    gri_calibration calibration;
} gri_range_line;

struct gr_configurations {
    gri_arena arena;
    const char *path; /* for messages */
    double baseline_ms;
    GRI_LIST(gri_configuration) list;

    /* Our own additions, which HPVM does not read. */
    bool has_model_hash;
    uint64_t model_hash;
    GRI_LIST(gri_range_line) ranges; /* by rising op */
};

/* With no configuration yet. */
gr_status gri_configurations_create(const char *path, gr_configurations **configurations,
                                    gr_error *error);

gr_status gri_find_configuration(const gr_configurations *configurations, const char *name,
                                 const gri_configuration **found, gr_error *error);

/* NULL if there is none. */
const gri_calibration *gri_find_calibration(const gr_configurations *configurations, size_t op);

/* A knob as a file spells it, such as "perf" and 128. */
typedef struct gri_knob_spelling {
    const char *kind;
    long number;
} gri_knob_spelling;

gr_status gri_read_knob(gri_hpvm_op op, gri_knob_spelling spelling, gri_knob *knob,
                        gr_error *error);
gri_knob_spelling gri_spell_knob(gri_knob knob);

#endif
