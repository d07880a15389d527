/* The attributes of an op node. */
#ifndef GRI_GRAPH_ATTRIBUTES_H
#define GRI_GRAPH_ATTRIBUTES_H

#include "base/arena.h"
#include "base/tensor.h"

typedef enum gri_attribute_kind {
    GRI_INT,
    GRI_INTS,
    GRI_FLOAT,
    GRI_FLOATS,
    GRI_STRING,
    GRI_STRINGS,
    GRI_TENSOR,
} gri_attribute_kind;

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

/* Whether the attribute can be read as `kind`. */
bool gri_attribute_is(const gri_attribute *attribute, gri_attribute_kind kind);

#endif
