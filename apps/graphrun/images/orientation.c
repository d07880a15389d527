/* A camera stores pixels as its sensor saw them, and notes in EXIF which way was up. An EXIF block
 * is a small TIFF file: a byte order, the number 42, and the offset of a directory of entries. */
#include "images/image.h"

#include <string.h>

enum {
    DIRECTORY_POINTER = 4,
    ENTRY_BYTES = 12,
    ENTRY_VALUE = 8,
    ORIENTATION_TAG = 0x0112,
};

/* Where an upright pixel is stored: its x and y are swapped, and then counted from the far side. */
static const struct turn {
    bool swaps;
    bool from_right;
    bool from_bottom;
} turns[] = {
    [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
    [5] = {true, false, false}, [6] = {true, false, true}, [7] = {true, true, true},
    [8] = {true, true, false},
};

/* 0 past the end of the block. */
static uint32_t number_at(gri_bytes exif, uint64_t offset, size_t length)
{
    const uint8_t *bytes = exif.data;
    if (offset + length > exif.count)
        return 0;
    uint32_t number = 0;
    for (size_t i = 0; i < length; i++)
        number = number << 8 | bytes[offset + (bytes[0] == 'M' ? i : length - 1 - i)];
    return number;
}

static uint32_t find_orientation(gri_bytes exif)
{
    if (number_at(exif, 2, 2) != 42)
        return 0;
    uint64_t directory = number_at(exif, DIRECTORY_POINTER, 4);
    uint64_t count = number_at(exif, directory, 2);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t entry = directory + 2 + i * ENTRY_BYTES;
        if (number_at(exif, entry, 2) == ORIENTATION_TAG)
            return number_at(exif, entry + ENTRY_VALUE, 2);
    }
    return 0;
}

static const uint8_t *stored_pixel(const image *stored, struct turn turn, size_t x, size_t y)
{
    size_t column = turn.swaps ? y : x;
    size_t row = turn.swaps ? x : y;
    if (turn.from_right)
        column = stored->width - 1 - column;
    if (turn.from_bottom)
        row = stored->height - 1 - row;
    return stored->samples + (row * stored->width + column) * stored->channels;
}

gr_status turn_upright(image *picture, gri_bytes exif, gr_error *error)
{
    uint32_t orientation = find_orientation(exif);
    if (orientation < 2 || orientation >= GRI_COUNT(turns))
        return GR_OK;
    struct turn turn = turns[orientation];
    image upright = {turn.swaps ? picture->height : picture->width,
                     turn.swaps ? picture->width : picture->height, picture->channels};
    GRI_TRY(allocate_samples(&upright, error));
    uint8_t *to = upright.samples;
    for (size_t y = 0; y < upright.height; y++)
        for (size_t x = 0; x < upright.width; x++, to += upright.channels)
            memcpy(to, stored_pixel(picture, turn, x, y), upright.channels);
    replace_image(picture, upright);
    return GR_OK;
}
