/* Tensors in a graph.json: the keys "type", "shape", "value" and "file" of an object. */
#ifndef GRI_FORMATS_JSON_TENSOR_H
#define GRI_FORMATS_JSON_TENSOR_H

#include "base/tensor.h"
#include "formats/json.h"

typedef struct gri_json_tensor {
    gr_tensor declared;               /* open where the object says nothing */
    const char *symbols[GR_MAX_RANK]; /* borrowed from the object */
    gri_constant contents;            /* fits `declared`; no blob without "value" or "file" */
} gri_json_tensor;

/* The origin's arena holds the blob. */
gr_status gri_json_read_tensor(const cJSON *object, const gri_origin *origin,
                               gri_json_tensor *tensor, gr_error *error);

/* The same, for a tensor that must have a "value" or a "file". */
gr_status gri_json_read_constant(const cJSON *object, const gri_origin *origin,
                                 gri_constant *constant, gr_error *error);

/* For gri_json_check_keys, where the object is a tensor and nothing more. */
extern const char *const gri_json_tensor_keys[];

#endif
