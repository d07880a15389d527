/* The means of a translation between opsets: reading a draft, and adding nodes beside its own.
 * Shapes are not known yet, so what depends on them is spelt in ops such as Shape and Reshape,
 * which compiling folds away. */
#ifndef GRI_FORMATS_ONNX_EDITING_H
#define GRI_FORMATS_ONNX_EDITING_H

#include "formats/onnx_import.h"

/* ---- Reading. These take the attribute out of the draft. */

/* Gives NULL if it is absent, and an error if it is of another kind. */
gr_status gri_draft_take(gri_onnx_draft *draft, const char *name, gri_attribute_kind kind,
                         const GriOnnx__Attribute **attribute);

/* These leave `value` alone if it is absent. */
gr_status gri_draft_take_int(gri_onnx_draft *draft, const char *name, int64_t *value);
gr_status gri_draft_take_float(gri_onnx_draft *draft, const char *name, float *value);
gr_status gri_draft_take_string(gri_onnx_draft *draft, const char *name, const char **value);

bool gri_draft_has_input(const gri_onnx_draft *draft, size_t port);
gr_status gri_draft_require_inputs(const gri_onnx_draft *draft, size_t count);

/* The input's value, if it is a constant that came earlier in the same graph. Otherwise NULL. */
const gr_tensor *gri_draft_constant_input(const gri_onnx_draft *draft, size_t port);

/* ---- Adding. A failure is left as the graph's mistake, and gives a value that is nothing. */

void gri_draft_set_input(gri_onnx_draft *draft, size_t port, gri_onnx_value value);

/* An output of the draft's own node; and what the model is to get in its place. */
gri_onnx_value gri_draft_output(const gri_onnx_draft *draft, int port);
void gri_draft_set_output(gri_onnx_draft *draft, int port, gri_onnx_value value);

/* The first output of a new node, whose inputs follow the op. */
#define GRI_DRAFT_OP(draft, op, ...)                                                               \
    gri_draft_op((draft), (op), (gri_onnx_value[]){__VA_ARGS__},                                   \
                 GRI_COUNT(((gri_onnx_value[]){__VA_ARGS__})))
gri_onnx_value gri_draft_op(gri_onnx_draft *draft, const char *op, const gri_onnx_value *inputs,
                            size_t count);

/* The node of a value that was made here. */
static inline gr_node *gri_node_of(gri_onnx_value value)
{
    return (gr_node *)value.source.node;
}

/* Sets an attribute of that node, and gives the value back. */
gri_onnx_value gri_with_int(gri_onnx_value value, const char *name, int64_t number);

gri_onnx_value gri_draft_constant(gri_onnx_draft *draft, gr_tensor tensor);
gri_onnx_value gri_draft_ints(gri_onnx_draft *draft, const int64_t *values, int count);

/* The extents of axes [start, end), which count as in a slice. */
gri_onnx_value gri_draft_extents(gri_onnx_draft *draft, gri_onnx_value data, int64_t start,
                                 int64_t end);

/* A 0 in `shape` is an extent of 0. */
gri_onnx_value gri_draft_reshape(gri_onnx_draft *draft, gri_onnx_value data, gri_onnx_value shape);

#endif
