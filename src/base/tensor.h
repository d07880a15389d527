/* Checking, comparing and describing tensors. */
#ifndef GRI_BASE_TENSOR_H
#define GRI_BASE_TENSOR_H

#include <graphrun/tensor.h>

#include "base/arena.h"

/* A tensor whose data is that of a blob. */
typedef struct gri_constant {
    gr_tensor tensor;
    gri_blob *blob;
} gri_constant;

/* Refuses an unknown type, a bad rank, a negative extent, and a shape so large that arithmetic on
 * its size could overflow. Extents of 0 count as 1 in that size. The data is not looked at. */
gr_status gri_tensor_check(const gr_tensor *tensor, gr_error *error);

/* The same, but an opaque pointer passes. */
gr_status gri_port_value_check(const gr_tensor *tensor, gr_error *error);

/* Checks a declaration, which may leave its type, rank or extents open, as the smallest value that
 * would fit it. */
gr_status gri_declaration_check(gr_tensor declared, gr_error *error);
bool gri_is_open(const gr_tensor *declared);

/* As gri_tensor_check, and a tensor that has elements must have data. */
gr_status gri_tensor_check_data(const gr_tensor *tensor, gr_error *error);

/* Checks `tensor`, and copies it into a blob that `arena` holds. */
gr_status gri_constant_copy(gri_arena *arena, const gr_tensor *tensor, gri_constant *constant,
                            gr_error *error);

bool gri_same_shape(const gr_tensor *a, const gr_tensor *b);

/* Whether `tensor` fits a declaration; and whether it may, once its own open parts are known. */
bool gri_tensor_fits(const gr_tensor *tensor, const gr_tensor *declared);
bool gri_may_fit(const gr_tensor *tensor, const gr_tensor *declared);

/* Takes what is open from `like`: extents only if the ranks agree. */
gr_tensor gri_fill_open(gr_tensor declared, const gr_tensor *like);

/* The product of the extents of axes [first, end). */
size_t gri_extent_product(const gr_tensor *tensor, int first, int end);

/* GR_NO_TYPE for an unknown name. */
gr_type gri_type_from_name(const char *name);

/* Text for a message, used within one expression: gri_shape_text(x).text is "[1, 3, ?]", and
 * gri_tensor_text(x).text is "float32 [1, 3, ?]". */
typedef struct gri_text {
    char text[200];
} gri_text;

gri_text gri_shape_text(const gr_tensor *tensor);
gri_text gri_tensor_text(const gr_tensor *tensor);

#endif
