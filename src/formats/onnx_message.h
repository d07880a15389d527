/* Decoding ONNX's messages, and the tensors in them. */
#ifndef GRI_FORMATS_ONNX_MESSAGE_H
#define GRI_FORMATS_ONNX_MESSAGE_H

#include "formats/onnx.pb-c.h"
#include "formats/origin.h"

/* Every field comes from gri_allocate on the origin's allocator. Bytes that are no such message
 * give GR_OK and NULL: the caller knows best what to say of them. */
gr_status gri_onnx_unpack(gri_bytes encoded, gri_origin *origin,
                          const ProtobufCMessageDescriptor *descriptor, ProtobufCMessage **message,
                          gr_error *error);

/* Accepts NULL. */
void gri_onnx_free(ProtobufCMessage *message, const gr_allocator *allocator);

gr_status gri_onnx_type(int64_t number, gr_type *type, gr_error *error);

/* Gives the elements in a blob that the origin's arena holds. They are moved out of the message,
 * unless it `is_reused`. */
gr_status gri_onnx_take_tensor(GriOnnx__Tensor *message, bool is_reused, const gri_origin *origin,
                               gri_constant *constant, gr_error *error);

#endif
