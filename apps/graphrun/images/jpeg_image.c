/* Decoding JPEG, with TurboJPEG. */
#include "images/image.h"

#include <string.h>
#include <turbojpeg.h>

/* A segment is MARKER, one of these, and two bytes of length that count themselves. */
enum {
    MARKER = 0xff,
    LOWEST_SEGMENT = 0xc0,
    START_OF_SCAN = 0xda,
    APPLICATION_1 = 0xe1,
};

/* Walks the segments that come before the pixels, noting the EXIF block. Tells whether the image
 * has its end, as the decoder would make up the rest; a thumbnail's end does not count. */
static bool survey_segments(const gri_file *file, gri_bytes *exif)
{
    static const char exif_start[6] = "Exif";
    const uint8_t *bytes = (const uint8_t *)file->data;
    for (size_t at = 2; at + 4 <= file->bytes;) {
        if (bytes[at] != MARKER || bytes[at + 1] == MARKER || bytes[at + 1] < LOWEST_SEGMENT) {
            at++;
            continue;
        }
        if (bytes[at + 1] == START_OF_SCAN)
            return memmem(bytes + at, file->bytes - at, "\xff\xd9", 2) != NULL;
        size_t end = at + 2 + ((size_t)bytes[at + 2] << 8 | bytes[at + 3]);
        size_t block = at + 4 + sizeof exif_start;
        if (bytes[at + 1] == APPLICATION_1 && !exif->data && block <= end && end <= file->bytes &&
            memcmp(bytes + at + 4, exif_start, sizeof exif_start) == 0)
            *exif = (gri_bytes){bytes + block, end - block};
        at = end;
    }
    return false;
}

/* Cameras write such files, and their pixels are whole. Only the text tells warnings apart. */
static bool met_harmless_fault(tjhandle decoder)
{
    static const char *const faults[] = {"extraneous bytes before marker", "Invalid SOS parameters",
                                         "unknown JFIF revision", "Unknown Adobe color transform"};
    for (size_t i = 0; i < GRI_COUNT(faults); i++)
        if (strstr(tjGetErrorStr2(decoder), faults[i]))
            return true;
    return false;
}

static gr_status refuse(const char *cause, gr_error *error)
{
    return GRI_FAIL(error, GR_INVALID, "cannot decode the JPEG image: %s", cause);
}

static bool decompress(tjhandle decoder, const gri_file *file, int format, int flags,
                       const image *picture)
{
    return tjDecompress2(decoder, (const uint8_t *)file->data, file->bytes, picture->samples,
                         (int)picture->width, 0, (int)picture->height, format,
                         flags | TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS) == 0;
}

/* Inks are stored as Adobe's programs store them, with 255 for none. */
static void turn_inks_to_colours(image *picture)
{
    for (size_t i = 0; i < picture->width * picture->height; i++) {
        const uint8_t *inks = picture->samples + 4 * i;
        uint8_t black = inks[3];
        for (size_t channel = 0; channel < 3; channel++)
            picture->samples[3 * i + channel] = multiply_samples(inks[channel], black);
    }
    picture->channels = 3;
}

static gr_status read_image(tjhandle decoder, const gri_file *file, uint64_t most_pixels,
                            image *picture, gr_error *error)
{
    int width = 0;
    int height = 0;
    int subsampling;
    int colours = -1;
    /* This also fails for a warning, or a subsampling that has no name; neither stops decoding. */
    tjDecompressHeader3(decoder, (const uint8_t *)file->data, file->bytes, &width, &height,
                        &subsampling, &colours);
    if (width < 1 || height < 1 || colours < 0)
        return refuse(tjGetErrorStr2(decoder), error);
    int format = colours == TJCS_GRAY ? TJPF_GRAY : TJPF_RGB;
    if (colours == TJCS_CMYK || colours == TJCS_YCCK)
        format = TJPF_CMYK;

    *picture = (image){(size_t)width, (size_t)height, (size_t)tjPixelSize[format]};
    GRI_TRY(check_image_size(picture->width, picture->height, most_pixels, error));
    GRI_TRY(allocate_samples(picture, error));
    bool is_whole = decompress(decoder, file, format, TJFLAG_STOPONWARNING, picture);
    if (!is_whole && met_harmless_fault(decoder))
        is_whole = decompress(decoder, file, format, 0, picture) || met_harmless_fault(decoder);
    if (!is_whole)
        return refuse(tjGetErrorStr2(decoder), error);
    if (format == TJPF_CMYK)
        turn_inks_to_colours(picture);
    return GR_OK;
}

gr_status decode_jpeg(const gri_file *file, uint64_t most_pixels, image *picture, gr_error *error)
{
    gri_bytes exif = {0};
    if (!survey_segments(file, &exif))
        return refuse("it is truncated", error);
    tjhandle decoder = allocated(tjInitDecompress());
    gr_status status = read_image(decoder, file, most_pixels, picture, error);
    tjDestroy(decoder);
    GRI_TRY(status);
    return turn_upright(picture, exif, error);
}
