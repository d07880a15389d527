/* Decoding ONNX's messages, and the tensors in them. */
#ifndef GRI_FORMATS_ONNX_MESSAGE_H
#define GRI_FORMATS_ONNX_MESSAGE_H

#include "base/tensor.h"
#include "formats/file.h"
#include "formats/onnx.pb-c.h"

/* Every field comes from gri_allocate on the file's allocator. Bytes that are no such message give
 * GR_OK and NULL: the caller knows best what to say of them. */
gr_status gri_onnx_unpack(const gri_file *file, const ProtobufCMessageDescriptor *descriptor,
                          ProtobufCMessage **message, gr_error *error);

/* Accepts NULL. */
void gri_onnx_free(ProtobufCMessage *message, const gr_allocator *allocator);

gr_status gri_onnx_type(int64_t number, gr_type *type, gr_error *error);

/* Moves the elements out of the message into a blob that the arena holds; the arena's allocator
 * must be the message's. `path` is the file that the message came from. */
gr_status gri_onnx_take_tensor(GriOnnx__Tensor *message, const char *path, gri_arena *arena,
                               gri_constant *constant, gr_error *error);

#endif
