/* What the files of the int8 knob share. Its pass puts QuantizeLinear and DequantizeLinear around
 * the leaves that have the knob, as a quantiser would, and the integers pass does the rest. */
#ifndef GRI_PLAN_INTEGERS_KNOB_H
#define GRI_PLAN_INTEGERS_KNOB_H

#include "plan/integers/pass.h"

/* The least scale of anything, which leaves room to divide a bias by it. */
#define GRI_LEAST_SCALE 0x1p-110

/* Whether the leaf is a Conv, Gemm or MatMul. */
bool gri_has_weights(const gri_leaf *leaf);

/* Why such a leaf cannot be in int8, or NULL. */
const char *gri_obstacle_to_weights(const gri_leaf *leaf);

/* Whether `next`, which alone reads `value`, only scales and shifts each channel of `product`'s. */
bool gri_folds_into_weights(const gri_leaf *product, const gri_value *value, const gri_leaf *next);

/* Has the leaf read dequantised 8-bit weights, into which the leaves that it has absorbed are
 * folded. Its input has the scale `input_scale`. */
bool gri_quantize_weights(gri_integer_pass *pass, gri_leaf *leaf, float input_scale);

/* Lists a DequantizeLinear that `served` needs, and gives its output. */
gri_value *gri_add_dequantize(gri_integer_pass *pass, const gri_leaf *served, gri_value *bytes,
                              const gri_grid *grid);

#endif
