#include "nodes/resize.h"

#include "nodes/number.h"
#include "nodes/op.h"

/* A float32 scale such as 1.2 is only near what its author meant. Rounding the quotient as
 * coarsely puts 6 / 1.2 at 5 and not just below, where `nearest` would take another element. */
static double unscale(const gri_resize *resize, const gri_resize_axis *axis, double length)
{
    double quotient = length * axis->denominator / axis->numerator;
    bool rounds = resize->from_scales && resize->interpolation == GRI_NEAREST;
    return rounds && fabs(quotient) < 0x1p22 ? (float)quotient : quotient;
}

/* Each formula divides last, so that a coordinate that is a tie comes out as exactly that. */
static double source_coordinate(const gri_resize *resize, const gri_resize_axis *axis, double place)
{
    double last_input = (double)(axis->input - 1);
    double last_output = (double)(axis->output - 1);
    switch (resize->coordinates) {
    case GRI_HALF_PIXEL_SYMMETRIC:
        return last_input / 2 + unscale(resize, axis, place - last_output / 2);
    case GRI_PYTORCH_HALF_PIXEL:
        return axis->output > 1 ? unscale(resize, axis, place + 0.5) - 0.5 : 0;
    case GRI_ALIGN_CORNERS:
        return axis->output > 1 ? place * last_input / last_output : 0;
    case GRI_ASYMMETRIC:
        return unscale(resize, axis, place);
    case GRI_CROP_AND_RESIZE:
        if (axis->output == 1)
            return (axis->start + axis->end) * last_input / 2;
        return (axis->start * (last_output - place) + axis->end * place) * last_input / last_output;
    default:
        return unscale(resize, axis, place + 0.5) - 0.5;
    }
}

static double nearest(double coordinate, gri_nearest_mode rounding)
{
    switch (rounding) {
    case GRI_ROUND_PREFER_FLOOR:
        return ceil(coordinate - 0.5);
    case GRI_ROUND_PREFER_CEIL:
        return floor(coordinate + 0.5);
    case GRI_ROUND_FLOOR:
        return floor(coordinate);
    default:
        return ceil(coordinate);
    }
}

static size_t onto_axis(const gri_resize_axis *axis, int64_t place)
{
    if (place < 0)
        return 0;
    return (size_t)(place < axis->input ? place : axis->input - 1);
}

/* How much wider antialiasing makes the filter. */
static double stretch_of(const gri_resize *resize, const gri_resize_axis *axis)
{
    return resize->antialias ? fmax(axis->denominator / axis->numerator, 1) : 1;
}

/* The taps on each side of a coordinate. */
static double reach_of(const gri_resize *resize, const gri_resize_axis *axis)
{
    return ceil((resize->interpolation == GRI_CUBIC ? 2 : 1) * stretch_of(resize, axis));
}

void gri_resize_settle(gri_resize *resize, int axis)
{
    gri_resize_axis *along = &resize->axes[axis];
    along->unchanged = along->input == along->output && along->numerator == along->denominator &&
                       along->start == 0 && along->end == 1;
    along->most_taps = 1;
    if (!along->unchanged && resize->interpolation != GRI_NEAREST && along->output > 0)
        along->most_taps = (size_t)fmin(2 * reach_of(resize, along), (double)along->input);
}

/* Drops the taps of weight 0 at both ends, which would turn an infinite element into NaN. */
static gri_taps trim(gri_taps taps, double *weights)
{
    while (taps.count > 1 && weights[taps.count - 1] == 0)
        taps.count--;
    size_t skipped = 0;
    while (skipped + 1 < taps.count && weights[skipped] == 0)
        skipped++;
    taps = (gri_taps){taps.first + skipped, taps.count - skipped};
    memmove(weights, weights + skipped, taps.count * sizeof *weights);
    if (taps.count == 1)
        weights[0] = 1;
    return taps;
}

/* A tap outside the input gives its weight to the edge, unless such taps are excluded. */
static gri_taps filter_taps(const gri_resize *resize, const gri_resize_axis *axis,
                            double coordinate, double *weights)
{
    double stretch = stretch_of(resize, axis);
    int64_t reach = (int64_t)reach_of(resize, axis);
    int64_t first = (int64_t)floor(coordinate) - reach + 1;
    int64_t last = first + 2 * reach - 1;
    gri_taps taps = {onto_axis(axis, first), onto_axis(axis, last) - onto_axis(axis, first) + 1};
    memset(weights, 0, taps.count * sizeof *weights);
    double total = 0;
    for (int64_t tap = first; tap <= last; tap++) {
        if (resize->exclude_outside && (tap < 0 || tap >= axis->input))
            continue;
        double distance = fabs((double)tap - coordinate) / stretch;
        double weight = resize->interpolation == GRI_CUBIC
                            ? gri_cubic_weight(distance, resize->cubic_coefficient)
                            : fmax(1 - distance, 0);
        weights[onto_axis(axis, tap) - taps.first] += weight;
        total += weight;
    }
    for (size_t i = 0; i < taps.count; i++)
        weights[i] /= total;
    return trim(taps, weights);
}

gri_taps gri_resize_taps(const gri_resize *resize, int axis, int64_t place, double *weights)
{
    const gri_resize_axis *along = &resize->axes[axis];
    weights[0] = 1;
    if (along->unchanged)
        return (gri_taps){(size_t)place, 1};
    double coordinate = source_coordinate(resize, along, (double)place);
    bool is_inside = coordinate >= 0 && coordinate <= (double)(along->input - 1);
    if (resize->coordinates == GRI_CROP_AND_RESIZE && !is_inside)
        return (gri_taps){0};
    if (resize->interpolation == GRI_NEAREST)
        return (gri_taps){onto_axis(along, (int64_t)nearest(coordinate, resize->rounding)), 1};
    return filter_taps(resize, along, coordinate, weights);
}

void gri_store_interpolated(const gr_tensor *tensor, size_t index, double value)
{
    bool is_float = GRI_TYPE(tensor->type) & GRI_FLOAT_TYPES;
    gri_store(tensor, index, gri_real(is_float ? value : nearbyint(value)));
}
