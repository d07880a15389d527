/* GridSample. A point's taps are worked out once, and serve every channel. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/resize.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

enum {
    IMAGE,
    GRID,
};

enum {
    LINEAR,
    NEAREST,
    CUBIC,
};

enum {
    ZEROS,
    BORDER,
    REFLECTION,
};

enum {
    MOST_AXIS_TAPS = 4
};

static const int taps_by_mode[] = {[LINEAR] = 2, [NEAREST] = 1, [CUBIC] = MOST_AXIS_TAPS};

typedef struct sampling {
    int mode;
    int padding;
    bool align_corners;
    size_t most_taps; /* of a point */
} sampling;

typedef struct tap {
    size_t place;
    double weight;
} tap;

static gr_status infer_grid_sample(gri_call *call)
{
    static const char *const modes[] = {"linear", "nearest", "cubic", NULL};
    static const char *const paddings[] = {"zeros", "border", "reflection", NULL};
    sampling *parameters = call->parameters;
    const gr_tensor *grid = call->inputs[GRID];
    gr_tensor output = *call->inputs[IMAGE];
    GRI_TRY(gri_choice_attribute(call, "mode", modes, &parameters->mode));
    GRI_TRY(gri_choice_attribute(call, "padding_mode", paddings, &parameters->padding));
    GRI_TRY(gri_flag_attribute(call, "align_corners", false, &parameters->align_corners));
    GRI_TRY(gri_require_rank(call, IMAGE, 3, GR_MAX_RANK));
    GRI_TRY(gri_require_rank(call, GRID, output.rank, output.rank));
    if (grid->shape[0] != output.shape[0] || grid->shape[grid->rank - 1] != output.rank - 2)
        return GRI_BAD_INPUT(call, GRID, "its first extent must be %" PRId64 " and its last %d",
                             output.shape[0], output.rank - 2);
    if (gri_stride(&output, 1) == 0)
        return GRI_BAD_INPUT(call, IMAGE, "a channel may not be empty");
    parameters->most_taps = 1;
    for (int axis = 2; axis < output.rank; axis++) {
        output.shape[axis] = grid->shape[axis - 1];
        parameters->most_taps *= (size_t)taps_by_mode[parameters->mode];
    }
    call->scratch_bytes = parameters->most_taps * sizeof(tap);
    gri_set_output(call, 0, &output);
    return GR_OK;
}

/* From [-1, 1] to a coordinate, which is small enough to convert: NaN counts as far below. */
static double to_coordinate(const sampling *parameters, double position, int64_t extent)
{
    double length = (double)extent;
    double coordinate = parameters->align_corners ? (position + 1) / 2 * (length - 1)
                                                  : ((position + 1) * length - 1) / 2;
    return fmin(fmax(coordinate, -0x1p52), 0x1p52);
}

/* The place that the padding shows at `place`, or -1 for a zero. */
static int64_t through_padding(const sampling *parameters, int64_t place, int64_t extent)
{
    if (place >= 0 && place < extent)
        return place;
    if (parameters->padding == ZEROS)
        return -1;
    if (parameters->padding == BORDER || extent == 1)
        return place < 0 ? 0 : extent - 1;
    /* The mirrors stand on the outer elements' centres if corners align, or else on their edges. */
    int64_t period = 2 * (extent - parameters->align_corners);
    int64_t phase = (place % period + period) % period;
    return phase < extent ? phase : period - phase - !parameters->align_corners;
}

static size_t axis_taps(const sampling *parameters, double position, int64_t extent,
                        tap taps[MOST_AXIS_TAPS])
{
    double coordinate = to_coordinate(parameters, position, extent);
    int width = taps_by_mode[parameters->mode];
    int64_t first = parameters->mode == NEAREST ? (int64_t)nearbyint(coordinate)
                                                : (int64_t)floor(coordinate) - width / 2 + 1;
    size_t count = 0;
    for (int64_t place = first; place < first + width; place++) {
        double distance = fabs((double)place - coordinate);
        double weight = parameters->mode == NEAREST ? 1 : 1 - distance;
        if (parameters->mode == CUBIC)
            weight = gri_cubic_weight(distance, -0.75);
        int64_t shown = through_padding(parameters, place, extent);
        if (shown >= 0 && weight != 0)
            taps[count++] = (tap){(size_t)shown, weight};
    }
    return count;
}

/* Fills the scratch memory with a point's taps within a channel, and gives their number. The grid
 * lists the innermost axis first. */
static size_t point_taps(const gri_call *call, size_t point)
{
    const gr_tensor *image = call->inputs[IMAGE];
    tap *taps = call->scratch;
    size_t count = 1;
    taps[0] = (tap){0, 1};
    for (int axis = 2; axis < image->rank; axis++) {
        size_t element = point * (size_t)(image->rank - 2) + (size_t)(image->rank - 1 - axis);
        tap along[MOST_AXIS_TAPS];
        size_t width = axis_taps(call->parameters, gri_load_double(call->inputs[GRID], element),
                                 image->shape[axis], along);
        for (size_t i = count; i-- > 0;) {
            tap outer = taps[i];
            for (size_t k = 0; k < width; k++)
                taps[i * width + k] =
                    (tap){outer.place * (size_t)image->shape[axis] + along[k].place,
                          outer.weight * along[k].weight};
        }
        count *= width;
    }
    return count;
}

static gr_status compute_grid_sample(const gri_call *call)
{
    const gr_tensor *image = call->inputs[IMAGE];
    const gr_tensor *output = call->outputs[0];
    const tap *taps = call->scratch;
    size_t channels = (size_t)image->shape[1];
    size_t area = (size_t)gri_stride(image, 1);
    size_t points = (size_t)gri_stride(output, 1);
    for (size_t point = 0; point < (size_t)image->shape[0] * points; point++) {
        size_t count = point_taps(call, point);
        size_t first = point / points * channels;
        size_t place = point % points;
        for (size_t plane = first; plane < first + channels; plane++) {
            /* A copy keeps all 64 bits of an integer. */
            if (count == 1 && taps[0].weight == 1) {
                gri_copy_run(output, plane * points + place, image, plane * area + taps[0].place,
                             1);
                continue;
            }
            double sum = 0;
            for (size_t i = 0; i < count; i++)
                sum += taps[i].weight * gri_load_double(image, plane * area + taps[i].place);
            gri_store_interpolated(output, plane * points + place, sum);
        }
    }
    return GR_OK;
}

static double grid_sample_flops(const gri_call *call)
{
    const sampling *parameters = call->parameters;
    return 2 * (double)parameters->most_taps * (double)gr_tensor_count(call->outputs[0]);
}

const gri_op gri_grid_sample_ops[] = {
    {
        "GridSample",
        GRI_INPUTS({"X", GRI_ALL_TYPES}, {"grid", GRI_FLOAT_TYPES}),
        GRI_ATTRIBUTES({"align_corners", GRI_INT, GRI_OPTIONAL}, {"mode", GRI_STRING, GRI_OPTIONAL},
                       {"padding_mode", GRI_STRING, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(sampling),
        .infer = infer_grid_sample,
        .compute = compute_grid_sample,
        .flops = grid_sample_flops,
    },
    {NULL},
};
