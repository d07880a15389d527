/* What the exact drivers borrow to perforate and to sample. */
#ifndef GRI_BACKENDS_CPU_APPROXIMATION_H
#define GRI_BACKENDS_CPU_APPROXIMATION_H

#include "backends/cpu/gemm.h"
#include "nodes/approximate.h"

/* Of a convolution; exact unless its op is one of the approximate ones. */
static inline gri_knob gri_knob_of(const gri_leaf *leaf)
{
    bool has_knob = leaf->op == &gri_perforated_conv_op || leaf->op == &gri_sampled_conv_op;
    return has_knob ? ((const gri_approximate_window *)leaf->parameters)->knob : (gri_knob){0};
}

/* The cost model holds a tenth against Winograd's way, which is no reason to be slower than the
 * exact plan; and skipping has its own small costs. */
static inline bool gri_winograd_beats_skipping(const gri_leaf *leaf, const gri_target *target)
{
    double rate = gri_knob_of(leaf).rate;
    return gri_suits_winograd(leaf, target, (rate - 1) / rate * 1.25);
}

/* Never by Winograd's way. A sampled leaf must keep a weight. For a perforated one, this and
 * gri_lower_depthwise compute only the kept lines, and its window and output have only those. */
gr_status gri_lower_direct(gri_lowering *lowering, gri_leaf *leaf);

/* Replaces the weights of a sampled convolution by those that it keeps, in the order of a panel's
 * rows, and says where in that order each of them was. */
gr_status gri_keep_sampled_weights(gri_lowering *lowering, gri_knob knob, gri_weights *weights,
                                   gri_gemm_input *input);

gr_status gri_lower_sampled_depthwise(gri_lowering *lowering, gri_leaf *leaf);

/* Adds a part to the kernel's name in the last step. */
gr_status gri_qualify_kernel(gri_lowering *lowering, const char *part);

#endif
