/* Reading ONNX files. */
#ifndef GRI_FORMATS_ONNX_H
#define GRI_FORMATS_ONNX_H

#include "formats/origin.h"

/* Fills an empty internal node with the model, in the terms of opset 24. The file is released as
 * soon as it is decoded. */
gr_status gri_onnx_read_model(gri_file *file, gr_node *node, gr_error *error);

/* Reads a file that is one tensor. The origin's arena holds the blob. */
gr_status gri_onnx_read_tensor(const gri_file *file, gri_origin *origin, gri_constant *constant,
                               gr_error *error);

#endif
