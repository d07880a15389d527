#include "tune/histogram.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    SHIFT = 32 - GRI_HISTOGRAM_BITS,
    NEGATIVE = 1 << (GRI_HISTOGRAM_BITS - 1), /* the first such bin */
    FINITE_BINS = 0x7f800000 >> SHIFT,        /* of either sign */
    /* The bulk is all but one in so many of the elements that are not 0. */
    RARITY = 10000,
};

void gri_histogram_add(gri_histogram *histogram, const float *elements, size_t count)
{
    gri_value_range extremes = histogram->extremes;
    for (size_t i = 0; i < count; i++) {
        float element = elements[i];
        uint32_t bits;
        memcpy(&bits, &element, sizeof bits);
        histogram->counts[bits >> SHIFT]++;
        if (element > extremes.high && element <= FLT_MAX)
            extremes.high = element;
        if (element < extremes.low && element >= -FLT_MAX)
            extremes.low = element;
    }
    histogram->extremes = extremes;
}

static uint64_t count_of_magnitude(const gri_histogram *histogram, uint32_t bin)
{
    return histogram->counts[bin] + histogram->counts[NEGATIVE + bin];
}

/* The magnitude that the bulk stays below. */
static double end_of_bulk(const gri_histogram *histogram)
{
    uint64_t total = 0;
    for (uint32_t bin = 1; bin < FINITE_BINS; bin++)
        total += count_of_magnitude(histogram, bin);
    uint32_t end = FINITE_BINS;
    for (uint64_t beyond = 0; end > 1; end--)
        if ((beyond += count_of_magnitude(histogram, end - 1)) > total / RARITY)
            break;
    uint32_t bits = end << SHIFT;
    float magnitude;
    memcpy(&magnitude, &bits, sizeof magnitude);
    return magnitude;
}

gri_value_range gri_histogram_range(const gri_histogram *histogram)
{
    double most = end_of_bulk(histogram);
    return (gri_value_range){(float)fmax(histogram->extremes.low, -most),
                             (float)fmin(histogram->extremes.high, most)};
}
