#include "png_file.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

static gr_status fail(gr_error *error, gr_status status, const char *path, const char *cause)
{
    snprintf(error->message, sizeof error->message, "%s: %s", path, cause);
    return error->status = status;
}

gr_status read_png(const char *path, gr_tensor **image, gr_error *error)
{
    *image = NULL;
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, path))
        return fail(error, GR_INVALID, path, png.message);
    png.format = PNG_FORMAT_GRAY;
    size_t count = (size_t)png.width * png.height;
    uint8_t *bytes = calloc(count, 1);
    gr_status status;
    if (!bytes)
        status = fail(error, GR_NO_MEMORY, path, "out of memory");
    else if (!png_image_finish_read(&png, NULL, bytes, 0, NULL))
        status = fail(error, GR_INVALID, path, png.message);
    else
        status = gr_tensor_create(GR_FLOAT32, GR_INTS(png.height, png.width), image, error);
    for (size_t i = 0; status == GR_OK && i < count; i++)
        ((float *)(*image)->data)[i] = bytes[i];
    png_image_free(&png);
    free(bytes);
    return status;
}

gr_status write_png(const char *path, const gr_tensor *image, gr_error *error)
{
    size_t count = gr_tensor_count(image);
    uint8_t *bytes = malloc(count);
    if (!bytes)
        return fail(error, GR_NO_MEMORY, path, "out of memory");
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)((const float *)image->data)[i];
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)image->shape[1],
                     .height = (png_uint_32)image->shape[0],
                     .format = PNG_FORMAT_GRAY};
    bool written = png_image_write_to_file(&png, path, false, bytes, 0, NULL);
    free(bytes);
    return written ? GR_OK : fail(error, GR_SYSTEM, path, png.message);
}
