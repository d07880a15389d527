/* The attributes of an op or a C function. */
#ifndef GRI_GRAPH_ATTRIBUTES_H
#define GRI_GRAPH_ATTRIBUTES_H

#include <graphrun/function.h>

#include "base/arena.h"
#include "base/tensor.h"

/* Above any op's, and low enough that a linear search is the right one. */
enum {
    GRI_MAX_ATTRIBUTES = 256
};

typedef enum gri_attribute_kind {
    GRI_INT = GR_INT_ATTRIBUTE,
    GRI_INTS = GR_INTS_ATTRIBUTE,
    GRI_FLOAT = GR_FLOAT_ATTRIBUTE,
    GRI_FLOATS = GR_FLOATS_ATTRIBUTE,
    GRI_STRING = GR_STRING_ATTRIBUTE,
    GRI_STRINGS = GR_STRINGS_ATTRIBUTE,
    GRI_TENSOR = GR_TENSOR_ATTRIBUTE,
} gri_attribute_kind;

typedef enum gri_presence {
    GRI_REQUIRED,
    GRI_OPTIONAL,
    GRI_VARIADIC, /* an op's last port, repeated once or more */
} gri_presence;

typedef struct gri_attribute_rule {
    const char *name;
    gri_attribute_kind kind;
    gri_presence presence;
} gri_attribute_rule;

/* A single value is a list of one. Integers are held as floats too, so that they serve for both. */
typedef struct gri_attribute {
    const char *name;
    gri_attribute_kind kind;
    size_t count;
    const int64_t *ints;
    const float *floats;
    const char *const *strings;
    const gr_tensor *tensor;
} gri_attribute;

typedef GRI_LIST(gri_attribute) gri_attributes;

/* NULL if it is not set. */
const gri_attribute *gri_attribute_find(const gri_attributes *attributes, const char *name);

/* Such as "a list of integers". */
const char *gri_attribute_kind_text(gri_attribute_kind kind);

/* Checks them against the rules of `owner`, which end at a NULL name and may be NULL. */
gr_status gri_attributes_check(const gri_attributes *attributes, const gri_attribute_rule *rules,
                               const char *owner, gr_error *error);

/* Whether a C function with these rules declares the attribute so that it can be read as `kind`. */
gr_status gri_attribute_check_reading(const gri_attribute_rule *rules, const char *name,
                                      gri_attribute_kind kind, gr_error *error);

/* A copy that outlasts the graph. */
gr_status gri_attributes_copy(const gri_attributes *attributes, gri_arena *arena,
                              gri_attributes *copy, gr_error *error);

#endif
