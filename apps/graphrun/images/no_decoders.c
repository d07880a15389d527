/* What takes the decoders' place in a build without the image libraries. */
#include "images/image.h"

static gr_status refuse(const char *format, gr_error *error)
{
    return GRI_FAIL(error, GR_UNSUPPORTED,
                    "it is a %s image, and this graphrun was built without the option images",
                    format);
}

gr_status decode_png(const gri_file *file, uint64_t most_pixels, image *picture, gr_error *error)
{
    (void)file, (void)most_pixels, (void)picture;
    return refuse("PNG", error);
}

gr_status decode_jpeg(const gri_file *file, uint64_t most_pixels, image *picture, gr_error *error)
{
    (void)file, (void)most_pixels, (void)picture;
    return refuse("JPEG", error);
}
