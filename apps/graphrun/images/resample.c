/* Resampling an image, an axis at a time, with a triangular filter that widens as the axis shrinks.
 * The precision of the weights, the order of the axes and the rounding to 8 bits between them are
 * Pillow 13's, so that the samples are too. */
#include "images/image.h"

#include "base/memory.h"

#include <math.h>

enum {
    WEIGHT_BITS = 22,
};

/* The source pixels that make one pixel. */
typedef struct filter {
    size_t first;
    size_t count;
    const uint32_t *weights;
} filter;

/* `scale` is source pixels to a pixel. */
static double radius_of(double scale)
{
    return fmax(scale, 1);
}

static double weigh(size_t source, double centre, double scale)
{
    return fmax(0, 1 - fabs(((double)source - centre + 0.5) * (1 / radius_of(scale))));
}

static filter make_filter(int64_t position, double scale, size_t extent, uint32_t *weights)
{
    double centre = ((double)position + 0.5) * scale;
    size_t first = (size_t)fmax(0, centre - radius_of(scale) + 0.5);
    size_t end = (size_t)fmin((double)extent, centre + radius_of(scale) + 0.5);
    double total = 0;
    for (size_t source = first; source < end; source++)
        total += weigh(source, centre, scale);
    for (size_t source = first; source < end; source++)
        weights[source - first] =
            (uint32_t)lround(weigh(source, centre, scale) / total * (1 << WEIGHT_BITS));
    return (filter){first, end - first, weights};
}

/* `stride` samples, next to each other, are filtered alike: a pixel's, or a whole row's. */
static void apply_filter(const filter *taps, const uint8_t *line, size_t stride, uint8_t *to)
{
    const uint8_t *from = line + taps->first * stride;
    for (size_t i = 0; i < stride; i++) {
        uint32_t sum = 1U << (WEIGHT_BITS - 1);
        for (size_t tap = 0; tap < taps->count; tap++)
            sum += from[tap * stride + i] * taps->weights[tap];
        to[i] = (uint8_t)gri_min(sum >> WEIGHT_BITS, UINT8_MAX);
    }
}

static gr_status resample_axis(image *picture, axis_scaling axis, bool is_across, gr_error *error)
{
    size_t extent = is_across ? picture->width : picture->height;
    if (axis.scaled == (int64_t)extent && axis.kept == extent)
        return GR_OK;
    image made = {is_across ? axis.kept : picture->width, is_across ? picture->height : axis.kept,
                  picture->channels};
    GRI_TRY(allocate_samples(&made, error));

    double scale = (double)extent / (double)axis.scaled;
    size_t most_taps = 2 * (size_t)ceil(radius_of(scale)) + 1;
    size_t inside = 0;
    uint32_t *weights =
        new_array(gri_min(axis.kept, (size_t)axis.scaled), most_taps * sizeof *weights);
    filter *filters = new_array(axis.kept, sizeof *filters);
    for (size_t i = 0; i < axis.kept; i++) {
        int64_t position = axis.first + (int64_t)i;
        if (position >= 0 && position < axis.scaled)
            filters[i] = make_filter(position, scale, extent, weights + most_taps * inside++);
    }

    size_t stride = picture->channels * (is_across ? 1 : picture->width);
    for (size_t line = 0; line < (is_across ? picture->height : 1); line++)
        for (size_t i = 0; i < axis.kept; i++)
            apply_filter(&filters[i], picture->samples + line * extent * stride, stride,
                         made.samples + (line * axis.kept + i) * stride);
    free(filters);
    free(weights);
    replace_image(picture, made);
    return GR_OK;
}

static uint8_t divide_samples(unsigned sample, unsigned alpha)
{
    return (uint8_t)(alpha ? gri_min(UINT8_MAX * sample / alpha, UINT8_MAX) : sample);
}

static void combine_with_alpha(const image *picture, uint8_t (*combine)(unsigned, unsigned))
{
    for (size_t i = 0; i < picture->width * picture->height; i++) {
        uint8_t *pixel = picture->samples + 4 * i;
        for (size_t channel = 0; channel < 3; channel++)
            pixel[channel] = combine(pixel[channel], pixel[3]);
    }
}

gr_status resample(image *picture, axis_scaling across, axis_scaling down, gr_error *error)
{
    /* Colours are weighted by their alpha, so that what is transparent does not bleed. */
    bool blends_alpha = picture->channels == 4 && (across.scaled != (int64_t)picture->width ||
                                                   down.scaled != (int64_t)picture->height);
    if (blends_alpha)
        combine_with_alpha(picture, multiply_samples);
    int64_t rows_lost = (int64_t)picture->height - down.scaled;
    int64_t columns_lost = (int64_t)picture->width - across.scaled;
    bool down_first = rows_lost > 0 && rows_lost > 2 * columns_lost;
    GRI_TRY(resample_axis(picture, down_first ? down : across, !down_first, error));
    GRI_TRY(resample_axis(picture, down_first ? across : down, down_first, error));
    if (blends_alpha)
        combine_with_alpha(picture, divide_samples);
    return GR_OK;
}
