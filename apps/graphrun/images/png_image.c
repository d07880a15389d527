/* Decoding PNG. libpng's simplified API would correct gamma, so this uses the full one. */
#include "images/image.h"

#include <png.h>
#include <string.h>

static void fail(png_structp png, const char *message)
{
    gri_error_set(png_get_error_ptr(png), GR_INVALID, "cannot decode the PNG image: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *message)
{
    (void)png, (void)message;
}

static void take_bytes(png_structp png, png_bytep to, size_t count)
{
    gri_bytes *rest = png_get_io_ptr(png);
    if (count > rest->count)
        png_error(png, "it is truncated");
    memcpy(to, rest->data, count);
    *rest = (gri_bytes){(const char *)rest->data + count, rest->count - count};
}

static gr_status read_header(png_structp png, png_infop info, uint64_t most_pixels, image *picture,
                             gr_error *error)
{
    /* Our own check of the size has the better message. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Text and colour profiles are of no use here, and may be slow to inflate. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, info);
    picture->width = png_get_image_width(png, info);
    picture->height = png_get_image_height(png, info);
    return check_image_size(picture->width, picture->height, most_pixels, error);
}

static gr_status read_image(png_structp png, png_infop info, uint64_t most_pixels, image *picture,
                            gr_error *error)
{
    GRI_TRY(read_header(png, info, most_pixels, picture, error));
    png_set_expand(png);
    png_set_strip_16(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    picture->channels = png_get_channels(png, info);
    GRI_TRY(allocate_samples(picture, error));
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < picture->height; y++)
            png_read_row(png, picture->samples + y * picture->width * picture->channels, NULL);
    png_read_end(png, info);

    png_uint_32 exif_bytes = 0;
    png_bytep exif = NULL;
    png_get_eXIf_1(png, info, &exif_bytes, &exif);
    return turn_upright(picture, (gri_bytes){exif, exif_bytes}, error);
}

/* Apart, so that no variable of the function that calls setjmp changes before the jump. */
static gr_status try_reading(png_structp png, png_infop info, uint64_t most_pixels, image *picture,
                             gr_error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return GR_INVALID;
    return read_image(png, info, most_pixels, picture, error);
}

gr_status decode_png(const gri_file *file, uint64_t most_pixels, image *picture, gr_error *error)
{
    gri_bytes rest = {file->data, file->bytes};
    png_structp png =
        allocated(png_create_read_struct(PNG_LIBPNG_VER_STRING, error, fail, ignore_warning));
    png_infop info = allocated(png_create_info_struct(png));
    png_set_read_fn(png, &rest, take_bytes);
    gr_status status = try_reading(png, info, most_pixels, picture, error);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}
