/* Images of 8-bit samples. Decoding, converting and resampling give the samples that Pillow gives,
 * since that is what most networks were trained on. */
#ifndef APP_IMAGE_H
#define APP_IMAGE_H

#include "program.h"

#include "formats/file.h"

enum {
    LONGEST_SIDE = 1000000,
    MOST_CHANNELS = 4,
};

/* A call that changes an image may replace its samples. The caller frees them, even after a
 * failure. */
typedef struct image {
    size_t width;
    size_t height;
    size_t channels;  /* grey; grey and alpha; RGB; or RGBA */
    uint8_t *samples; /* row by row, and pixel by pixel */
} image;

gr_status check_image_size(size_t width, size_t height, uint64_t most_pixels, gr_error *error);

/* Gives an image whose sizes are set, and have been checked, samples that are zero. */
gr_status allocate_samples(image *picture, gr_error *error);
void replace_image(image *picture, image replacement);

/* To 1, 3 or 4. Alpha is dropped, or is opaque where there was none. */
gr_status convert_channels(image *picture, size_t channels, gr_error *error);

/* Turns and mirrors it as the orientation in an EXIF block says, if the block has one. */
gr_status turn_upright(image *picture, gri_bytes exif, gr_error *error);

/* a * b / 255, to the nearest. */
static inline uint8_t multiply_samples(unsigned a, unsigned b)
{
    return (uint8_t)((a * b + 127) / 255);
}

/* The image comes out upright. */
bool is_png(const gri_file *file);
bool is_jpeg(const gri_file *file);
gr_status decode_png(const gri_file *file, uint64_t most_pixels, image *picture, gr_error *error);
gr_status decode_jpeg(const gri_file *file, uint64_t most_pixels, image *picture, gr_error *error);

/* One axis is stretched to `scaled` pixels, of which `kept` are kept, from `first` on. */
typedef struct axis_scaling {
    int64_t scaled;
    int64_t first;
    size_t kept;
} axis_scaling;

/* Bilinear, with antialiasing. What is kept from outside the image is zero. */
gr_status resample(image *picture, axis_scaling across, axis_scaling down, gr_error *error);

#endif
