#include "formats/tensor_file.h"

#include <graphrun/files.h>

#include "formats/npy.h"
#include "formats/onnx.h"
#include "formats/signature.h"

#include <string.h>

/* Releases the file. */
static gr_status decode(gri_file *file, gri_arena *arena, const gr_graph *graph,
                        gri_constant *constant, gr_error *error)
{
    gri_origin origin = gri_origin_make(file, arena, graph);
    gri_signature signature = gri_signature_of(file);
    gr_status status;
    if (signature.format == GRI_NPY_FORMAT)
        status = gri_npy_read(file, &origin, constant, error);
    else if (signature.format == GRI_UNKNOWN_FORMAT)
        status = gri_onnx_read_tensor(file, &origin, constant, error);
    else
        status = GRI_FAIL(error, GR_INVALID, "it is %s, not a .npy file or an ONNX tensor",
                          signature.description);
    gri_file_release(file);
    return status;
}

gr_status gri_read_tensor_file(const char *name, const gri_origin *mention, gri_constant *constant,
                               gr_error *error)
{
    const char *path;
    gri_file file;
    GRI_TRY(gri_origin_locate(mention, name, &path, error));
    GRI_TRY(gri_file_read_within(path, mention->graph->limits.file_bytes,
                                 &mention->arena->allocator, &file, error));
    gr_status status = decode(&file, mention->arena, mention->graph, constant, error);
    return GRI_IN_CONTEXT(status, error, "%s", path);
}

static gr_status load(gri_file *file, gr_tensor **tensor, gr_error *error)
{
    gri_arena arena = {0};
    gri_constant constant;
    const gr_tensor *found = &constant.tensor;
    gr_status status = decode(file, &arena, NULL, &constant, error);
    if (status == GR_OK)
        status = gr_tensor_create(found->type, found->shape, found->rank, tensor, error);
    if (status == GR_OK)
        memcpy((*tensor)->data, found->data, gr_tensor_bytes(found));
    gri_arena_free(&arena);
    return status;
}

gr_status gr_tensor_load(const char *path, gr_tensor **tensor, gr_error *error)
{
    *tensor = NULL;
    gri_file file;
    GRI_TRY(gri_file_read(path, NULL, &file, error));
    gr_status status = load(&file, tensor, error);
    return GRI_IN_CONTEXT(status, error, "%s", path);
}

gr_status gr_tensor_load_bytes(const void *data, size_t bytes, gr_tensor **tensor, gr_error *error)
{
    *tensor = NULL;
    gri_file file;
    gr_status status = gri_file_borrow(data, bytes, NULL, &file, error);
    if (status == GR_OK)
        status = load(&file, tensor, error);
    return GRI_IN_CONTEXT(status, error, "the buffer");
}

gr_status gr_tensor_save(const gr_tensor *tensor, const char *path, gr_error *error)
{
    gr_status status = tensor ? gri_tensor_check_data(tensor, error)
                              : GRI_FAIL(error, GR_INVALID, "the tensor is NULL");
    if (status != GR_OK)
        return GRI_IN_CONTEXT(status, error, "%s", path ? path : "NULL");
    gri_npy_header header = gri_npy_header_for(tensor);
    gri_bytes pieces[] = {{header.data, header.bytes}, {tensor->data, gr_tensor_bytes(tensor)}};
    return gri_file_write(path, pieces, GRI_COUNT(pieces), error);
}
