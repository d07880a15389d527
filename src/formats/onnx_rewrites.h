/* The translations between opsets that are particular to an op or a family. The table in
 * onnx_opsets.c says where each applies, and has checked that the inputs it needs are there. */
#ifndef GRI_FORMATS_ONNX_REWRITES_H
#define GRI_FORMATS_ONNX_REWRITES_H

#include "formats/onnx_editing.h"

/* ---- From older opsets */

gr_status gri_rewrite_broadcast(gri_onnx_draft *draft);
gr_status gri_rewrite_slope(gri_onnx_draft *draft);
gr_status gri_rewrite_softmax(gri_onnx_draft *draft);
gr_status gri_rewrite_spatial(gri_onnx_draft *draft);
gr_status gri_rewrite_group_weights(gri_onnx_draft *draft);
gr_status gri_rewrite_negative_classes(gri_onnx_draft *draft);
gr_status gri_rewrite_mask(gri_onnx_draft *draft);
gr_status gri_rewrite_image_scales(gri_onnx_draft *draft);
gr_status gri_rewrite_upsample(gri_onnx_draft *draft);
gr_status gri_rewrite_first_resize(gri_onnx_draft *draft);
gr_status gri_rewrite_pixel_centres(gri_onnx_draft *draft);

/* ---- From newer ones */

gr_status gri_rewrite_gemm(gri_onnx_draft *draft);
gr_status gri_rewrite_block_order(gri_onnx_draft *draft);

#endif
