#include "formats/tensor_file.h"

#include <graphrun/files.h>

#include "formats/npy.h"
#include "formats/onnx.h"
#include "formats/signature.h"

#include <string.h>

static gr_status decode(const gri_file *file, gri_arena *arena, gri_constant *constant,
                        gr_error *error)
{
    gri_signature signature = gri_signature_of(file);
    if (signature.format == GRI_NPY_FORMAT)
        return gri_npy_read(file, arena, constant, error);
    if (signature.format == GRI_UNKNOWN_FORMAT)
        return gri_onnx_read_tensor(file, arena, constant, error);
    return GRI_FAIL(error, GR_INVALID, "it is %s, not a .npy file or an ONNX tensor",
                    signature.description);
}

gr_status gri_read_tensor_file(const char *path, gri_arena *arena, gri_constant *constant,
                               gr_error *error)
{
    gri_file file;
    GRI_TRY(gri_file_read(path, &arena->allocator, &file, error));
    gr_status status = decode(&file, arena, constant, error);
    gri_file_release(&file);
    return GRI_IN_CONTEXT(status, error, "%s", path);
}

static gr_status load(const char *path, gri_arena *arena, gr_tensor **tensor, gr_error *error)
{
    gri_constant constant;
    GRI_TRY(gri_read_tensor_file(path, arena, &constant, error));
    const gr_tensor *found = &constant.tensor;
    gr_status status = gr_tensor_create(found->type, found->shape, found->rank, tensor, error);
    if (status == GR_OK)
        memcpy((*tensor)->data, found->data, gr_tensor_bytes(found));
    return GRI_IN_CONTEXT(status, error, "%s", path);
}

gr_status gr_tensor_load(const char *path, gr_tensor **tensor, gr_error *error)
{
    *tensor = NULL;
    gri_arena arena = {0};
    gr_status status = load(path, &arena, tensor, error);
    gri_arena_free(&arena);
    return status;
}

gr_status gr_tensor_save(const char *path, const gr_tensor *tensor, gr_error *error)
{
    gr_status status = tensor ? gri_tensor_check_data(tensor, error)
                              : GRI_FAIL(error, GR_INVALID, "the tensor is NULL");
    if (status != GR_OK)
        return GRI_IN_CONTEXT(status, error, "%s", path ? path : "NULL");
    gri_npy_header header = gri_npy_header_for(tensor);
    gri_bytes pieces[] = {{header.data, header.bytes}, {tensor->data, gr_tensor_bytes(tensor)}};
    return gri_file_write(path, pieces, GRI_COUNT(pieces), error);
}
