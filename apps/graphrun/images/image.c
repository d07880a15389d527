/* An image's memory and its channels. */
#include "images/image.h"

#include <inttypes.h>

gr_status check_image_size(size_t width, size_t height, uint64_t most_pixels, gr_error *error)
{
    if (width > LONGEST_SIDE || height > LONGEST_SIDE)
        return GRI_FAIL(error, GR_UNSUPPORTED, "an image of %zux%zu has a side over %d pixels",
                        width, height, LONGEST_SIDE);
    if ((uint64_t)width * height > most_pixels)
        return GRI_FAIL(error, GR_OVER_LIMIT,
                        "an image of %zux%zu is over the limit of %" PRIu64 " pixels", width,
                        height, most_pixels);
    return GR_OK;
}

gr_status allocate_samples(image *picture, gr_error *error)
{
    picture->samples = calloc(picture->height, picture->width * picture->channels);
    if (!picture->samples)
        return GRI_FAIL(error, GR_NO_MEMORY, "out of memory for an image of %zux%zu",
                        picture->width, picture->height);
    return GR_OK;
}

void replace_image(image *picture, image replacement)
{
    free(picture->samples);
    *picture = replacement;
}

/* ITU-R 601's weights, in 16-bit fixed point. They add up to 1, so grey stays as it is. */
static uint8_t luma_of(unsigned red, unsigned green, unsigned blue)
{
    return (uint8_t)((19595 * red + 38470 * green + 7471 * blue + 0x8000) >> 16);
}

gr_status convert_channels(image *picture, size_t channels, gr_error *error)
{
    if (picture->channels == channels)
        return GR_OK;
    image converted = {picture->width, picture->height, channels};
    GRI_TRY(allocate_samples(&converted, error));
    size_t colour_step = picture->channels >= 3;
    bool has_alpha = picture->channels % 2 == 0;
    for (size_t i = 0; i < picture->width * picture->height; i++) {
        const uint8_t *from = picture->samples + i * picture->channels;
        uint8_t pixel[MOST_CHANNELS] = {from[0], from[colour_step], from[2 * colour_step],
                                        has_alpha ? from[picture->channels - 1] : UINT8_MAX};
        if (channels == 1)
            pixel[0] = luma_of(pixel[0], pixel[1], pixel[2]);
        for (size_t channel = 0; channel < channels; channel++)
            converted.samples[i * channels + channel] = pixel[channel];
    }
    replace_image(picture, converted);
    return GR_OK;
}
