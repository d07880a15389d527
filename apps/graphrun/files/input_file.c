#include "files/input_file.h"

#include "elements.h"
#include "images/image_input.h"
#include "text.h"

#include "base/tensor.h"
#include "formats/npy.h"
#include "formats/onnx.h"
#include "formats/signature.h"

#include <strings.h>

/* ---- Tensors of another shape or type. */

static bool has_shape_for(gr_tensor found, const gr_tensor *wanted)
{
    found.type = wanted->type;
    return gri_tensor_fits(&found, wanted);
}

static gr_status fit_shape(gr_tensor *found, const gr_tensor *wanted, gr_error *error)
{
    if (found->rank + 1 == wanted->rank) {
        gr_tensor batch = {found->data, found->type, wanted->rank, {1}};
        memcpy(batch.shape + 1, found->shape, (size_t)found->rank * sizeof *found->shape);
        if (has_shape_for(batch, wanted))
            *found = batch;
    }
    if (has_shape_for(*found, wanted))
        return GR_OK;
    return GRI_FAIL(error, GR_INVALID, "its shape is %s, but the input's is %s",
                    gri_shape_text(found).text, gri_shape_text(wanted).text);
}

static gr_status copy_elements(const gr_tensor *from, const gr_tensor *to, gr_error *error)
{
    /* A raw file's bools have yet to be checked. */
    if (from->type == to->type && from->type != GR_BOOL) {
        memcpy(to->data, from->data, gr_tensor_bytes(from));
        return GR_OK;
    }
    size_t count = gr_tensor_count(from);
    for (size_t i = 0; i < count; i++)
        if (!set_element(to, i, element_at(from, i), from->type))
            return GRI_FAIL(error, GR_INVALID,
                            "it is %s, and element %s is %s, which the input's %s cannot hold",
                            gr_type_name(from->type), position_text(from, i).text,
                            element_text(from, i, 17).text, gr_type_name(to->type));
    return GR_OK;
}

static gr_status convert(gr_tensor found, const gr_tensor *wanted, gr_tensor **tensor,
                         gr_error *error)
{
    GRI_TRY(fit_shape(&found, wanted, error));
    gr_type type = wanted->type == GR_NO_TYPE ? found.type : wanted->type;
    GRI_TRY(gr_tensor_create(type, found.shape, found.rank, tensor, error));
    return copy_elements(&found, *tensor, error);
}

/* ---- Raw files. */

/* Such a file that cannot be read is damaged, whatever its size. */
static bool is_named_for_a_format(const char *path)
{
    static const char *const endings[] = {".npy", ".npz", ".pb", ".png", ".jpg", ".jpeg"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < GRI_COUNT(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    return false;
}

/* If the file cannot be raw elements either, adds the reason to the error. */
static bool view_as_raw(const gri_file *file, const gr_tensor *wanted, gr_tensor *raw,
                        gr_error *error)
{
    if (is_named_for_a_format(file->path))
        return false;
    *raw = *wanted;
    raw->data = file->data;
    if (raw->rank > 1 && raw->shape[0] == GR_ANY)
        raw->shape[0] = 1;
    if (raw->type == GR_NO_TYPE)
        gri_error_append(error, "; nor can it be raw, since the input has no type");
    else if (gri_is_open(raw))
        gri_error_append(error, "; to be read as raw elements it needs --shape, as the input is %s",
                         gri_tensor_text(wanted).text);
    else if (gr_tensor_bytes(raw) != file->bytes)
        gri_error_append(error, "; nor is it raw %s, which takes %zu bytes, not %zu",
                         gri_tensor_text(raw).text, gr_tensor_bytes(raw), file->bytes);
    else
        return true;
    return false;
}

/* Raw elements can start with any bytes, so a short signature does not rule them out. */
static gr_status find_tensor(const gri_file *file, const gr_tensor *wanted, gri_arena *arena,
                             gri_constant *found, gr_error *error)
{
    gri_origin origin = gri_origin_make(file, arena, NULL);
    gri_signature signature = gri_signature_of(file);
    if (signature.format == GRI_NPY_FORMAT)
        return gri_npy_read(file, &origin, found, error);
    gr_status status =
        signature.format == GRI_UNKNOWN_FORMAT
            ? gri_onnx_read_tensor(file, &origin, found, error)
            : GRI_FAIL(error, GR_INVALID, "it is %s, not a tensor or a whole PNG or JPEG image",
                       signature.description);
    if (status != GR_OK && signature.format == GRI_UNKNOWN_FORMAT && !ends_with(file->path, ".pb"))
        gri_error_append(error, "; nor is it a PNG or JPEG image");
    return status == GR_OK || view_as_raw(file, wanted, &found->tensor, error) ? GR_OK : status;
}

static gr_status read_tensor_input(const gri_file *file, const gr_tensor *wanted,
                                   gr_tensor **tensor, gr_error *error)
{
    gri_arena arena = {0};
    gri_constant found;
    gr_status status = find_tensor(file, wanted, &arena, &found, error);
    if (status == GR_OK)
        status = convert(found.tensor, wanted, tensor, error);
    gri_arena_free(&arena);
    return status;
}

gr_status read_input_file(const environment *shared, const char *path, const gr_tensor *wanted,
                          gr_tensor **tensor, bool *is_image, gr_error *error)
{
    gri_file file;
    GRI_TRY(gri_file_read(path, NULL, &file, error));
    gr_status status;
    if (is_png(&file) || is_jpeg(&file)) {
        *is_image = true;
        status = read_image_input(shared, &file, wanted, tensor, error);
    } else {
        status = read_tensor_input(&file, wanted, tensor, error);
    }
    gri_file_release(&file);
    return GRI_IN_CONTEXT(status, error, "%s", path);
}
