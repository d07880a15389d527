/* Where each output of Resize and Upsample comes from. Axes are resampled independently, so an
 * element's weight is the product of its weights along each. Every back end takes its taps from
 * here, and so settles ties alike. */
#ifndef GRI_NODES_RESIZE_H
#define GRI_NODES_RESIZE_H

#include <graphrun/tensor.h>

typedef enum gri_interpolation {
    GRI_NEAREST,
    GRI_LINEAR,
    GRI_CUBIC,
} gri_interpolation;

typedef enum gri_coordinate_mode {
    GRI_HALF_PIXEL,
    GRI_HALF_PIXEL_SYMMETRIC,
    GRI_PYTORCH_HALF_PIXEL,
    GRI_ALIGN_CORNERS,
    GRI_ASYMMETRIC,
    GRI_CROP_AND_RESIZE,
} gri_coordinate_mode;

typedef enum gri_nearest_mode {
    GRI_ROUND_PREFER_FLOOR,
    GRI_ROUND_PREFER_CEIL,
    GRI_ROUND_FLOOR,
    GRI_ROUND_CEIL,
} gri_nearest_mode;

typedef struct gri_resize_axis {
    int64_t input;
    int64_t output;
    bool unchanged;   /* each output is the input at its own place */
    size_t most_taps; /* no output has more */
    /* The scale, as a fraction: rounding the quotient of two sizes would move a tie. */
    double numerator;
    double denominator;
    double start; /* the region of interest */
    double end;
} gri_resize_axis;

/* The parameters of both ops. */
typedef struct gri_resize {
    gri_resize_axis axes[GR_MAX_RANK]; /* by the input's axis */
    gri_interpolation interpolation;
    gri_coordinate_mode coordinates;
    gri_nearest_mode rounding;
    bool from_scales; /* rather than from sizes */
    bool antialias;
    bool exclude_outside;
    float cubic_coefficient;
    float extrapolation;
} gri_resize;

/* Consecutive places along an axis of the input, all within it. */
typedef struct gri_taps {
    size_t first;
    size_t count;
} gri_taps;

/* The taps of output `place` along `axis`. `weights` has room for the axis's most_taps, and gets
 * one for each. A lone tap has weight 1, and GRI_NEAREST never gives more. Only GRI_CROP_AND_RESIZE
 * may give none: the element is then the extrapolation value, whatever the other axes give. */
gri_taps gri_resize_taps(const gri_resize *resize, int axis, int64_t place, double *weights);

/* Sets what follows from the rest of an axis: `unchanged` and `most_taps`. */
void gri_resize_settle(gri_resize *resize, int axis);

/* Stores a weighted sum of elements. For integers, that is the nearest one within the type. */
void gri_store_interpolated(const gr_tensor *tensor, size_t index, double value);

/* The cubic convolution kernel with parameter `a`, at a distance that is not negative. */
static inline double gri_cubic_weight(double distance, double a)
{
    if (distance <= 1)
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

#endif
