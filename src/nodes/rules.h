/* What shape rules share: reading attributes and lists, axes, broadcasting, and their errors. */
#ifndef GRI_NODES_RULES_H
#define GRI_NODES_RULES_H

#include "nodes/op.h"

#include <inttypes.h>

/* ---- Errors. */

/* "input 1 (W) is float32 [8, 3]" */
gri_text gri_input_text(const gri_call *call, size_t port);

/* Fails with "input 1 (W) is float32 [8, 3], but " and the rest. */
#define GRI_BAD_INPUT(call, port, ...)                                                             \
    (gri_error_set((call)->error, GR_INVALID, "%s, but ", gri_input_text((call), (port)).text),    \
     gri_error_append((call)->error, __VA_ARGS__), GR_INVALID)

/* Fails with "attribute 'pads' " and the rest. */
#define GRI_BAD_ATTRIBUTE(call, name, ...)                                                         \
    (gri_error_set((call)->error, GR_INVALID, "attribute '%s' ", (name)),                          \
     gri_error_append((call)->error, __VA_ARGS__), GR_INVALID)

/* ---- Attributes. `fallback` is the value of one that is not set. */

int64_t gri_int_attribute(const gri_call *call, const char *name, int64_t fallback);
float gri_float_attribute(const gri_call *call, const char *name, float fallback);

/* An integer that must be 0 or 1. */
gr_status gri_flag_attribute(const gri_call *call, const char *name, bool fallback, bool *flag);

/* The place of a string among `choices`, which end at NULL. The first is the default. */
gr_status gri_choice_attribute(const gri_call *call, const char *name, const char *const *choices,
                               int *choice);

/* An element type out of the set `types`. ONNX's 0, "undefined", gives the fallback too. */
gr_status gri_type_attribute(const gri_call *call, const char *name, unsigned types,
                             gr_type fallback, gr_type *type);

/* The attribute `axis`, as an axis of input 0. */
gr_status gri_axis_attribute(const gri_call *call, int64_t fallback, int *axis);

/* ---- Inputs. One that is not connected passes each check, and reads as an empty list. */

gr_status gri_require_rank(const gri_call *call, size_t port, int lowest, int highest);
gr_status gri_require_scalar(const gri_call *call, size_t port);
gr_status gri_require_vector(const gri_call *call, size_t port, int64_t length);
gr_status gri_require_shape(const gri_call *call, size_t port, const int64_t *shape, int rank);
gr_status gri_require_same_type(const gri_call *call, size_t port, size_t other_port);

/* The input must broadcast to the shape of input 0, and not widen it. */
gr_status gri_require_broadcast_to_first(const gri_call *call, size_t port);

/* Room for two values for each axis, as Pad needs. */
typedef struct gri_int_list {
    int count;
    int64_t values[2 * GR_MAX_RANK];
} gri_int_list;

/* Reads an input that decides a shape. A scalar is a list of one. */
gr_status gri_read_list(const gri_call *call, size_t port, gri_int_list *list);

/* Different axes, none negative. */
typedef struct gri_axes {
    int count;
    int list[GR_MAX_RANK];
    bool has[GR_MAX_RANK];
} gri_axes;

/* Reads it as axes of a tensor of `rank`. Negative ones count from the end. */
gr_status gri_read_axes(const gri_call *call, size_t port, int rank, gri_axes *axes);

/* The attribute `axes`, as axes of input 0: all of them, if it is not set. */
gr_status gri_axes_attribute(const gri_call *call, gri_axes *axes);

/* The axes 0 to count - 1. */
gri_axes gri_first_axes(int count);

/* ---- Outputs. */

/* Refuses to make an output of more than GR_MAX_RANK axes. */
gr_status gri_check_output_rank(const gri_call *call, int rank);

/* Refuses a product too large for an extent of an output. Neither factor is negative. */
gr_status gri_multiply_extents(const gri_call *call, int64_t a, int64_t b, int64_t *product);

/* Gives an output the type and shape of `like`. Does nothing if the output is not used. */
void gri_set_output(const gri_call *call, size_t port, const gr_tensor *like);

/* Widens `shape` as NumPy does, so that `other` broadcasts to it. False if they clash. */
bool gri_broadcast(gr_tensor *shape, const gr_tensor *other);

/* Whether `tensor` broadcasts to `shape` as it is. */
bool gri_broadcasts_to(const gr_tensor *tensor, const gr_tensor *shape);

/* A vector with `count` more axes of extent 1, so that it broadcasts along an axis that has as many
 * after it. Any other tensor stays as it is. */
gr_tensor gri_vector_before_axes(const gr_tensor *tensor, int count);

/* ---- Functions for a table's rows. */

gr_status gri_infer_like_input(gri_call *call);
gr_status gri_infer_bool_like_input(gri_call *call);
double gri_no_flops(const gri_call *call);

#endif
