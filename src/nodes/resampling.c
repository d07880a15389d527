/* Resize and Upsample. resize.h says where each output comes from. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/resize.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

enum {
    IMAGE,
    ROI,
    SCALES,
    SIZES,
};

enum {
    STRETCH,
    NOT_LARGER,
    NOT_SMALLER,
};

/* ---- Shape rules */

/* Exporters connect an empty tensor in place of an input that they leave out. */
static bool is_given(const gri_call *call, size_t port)
{
    return call->inputs[port] && gr_tensor_count(call->inputs[port]) > 0;
}

static void start_axes(gri_resize *resize, const gr_tensor *image)
{
    for (int axis = 0; axis < image->rank; axis++)
        resize->axes[axis] = (gri_resize_axis){
            .input = image->shape[axis],
            .output = image->shape[axis],
            .numerator = 1,
            .denominator = 1,
            .end = 1,
        };
}

static gr_status set_extent(const gri_call *call, int axis, double extent)
{
    gri_resize_axis *along = &((gri_resize *)call->parameters)->axes[axis];
    if (extent >= 0x1p53)
        return GRI_FAIL(call->error, GR_OVER_LIMIT,
                        "an extent of %g on axis %d is too large to address", extent, axis);
    along->output = (int64_t)extent;
    if (along->input == 0 && along->output > 0)
        return GRI_BAD_INPUT(call, IMAGE, "an empty axis cannot grow to %" PRId64, along->output);
    return GR_OK;
}

static gr_status read_scales(const gri_call *call, size_t port, const gri_axes *axes)
{
    gri_resize *resize = call->parameters;
    GRI_TRY(gri_require_vector(call, port, axes->count));
    resize->from_scales = true;
    for (int i = 0; i < axes->count; i++) {
        gri_resize_axis *along = &resize->axes[axes->list[i]];
        along->numerator = gri_load_double(call->inputs[port], (size_t)i);
        if (!isfinite(along->numerator) || along->numerator <= 0)
            return GRI_BAD_INPUT(call, port, "holds %g, which is not a positive number",
                                 along->numerator);
        /* Rounded as coarsely as the scale is, 10 times 0.7 is 7 and not just below. */
        double extent = along->numerator * (double)along->input;
        GRI_TRY(set_extent(call, axes->list[i], extent < 0x1p24 ? (float)extent : extent));
    }
    return GR_OK;
}

static gr_status read_sizes(const gri_call *call, const gri_axes *axes, int policy)
{
    gri_resize *resize = call->parameters;
    gri_resize_axis common = {0}; /* the axis whose scale keeps the aspect ratio */
    GRI_TRY(gri_require_vector(call, SIZES, axes->count));
    for (int i = 0; i < axes->count; i++) {
        gri_resize_axis *along = &resize->axes[axes->list[i]];
        int64_t size = gri_load(call->inputs[SIZES], (size_t)i).integer;
        if (size < 0)
            return GRI_BAD_INPUT(call, SIZES, "holds the negative value %" PRId64, size);
        GRI_TRY(set_extent(call, axes->list[i], (double)size));
        if (along->input == 0)
            continue;
        along->numerator = (double)size;
        along->denominator = (double)along->input;
        bool is_less =
            along->numerator * common.denominator < common.numerator * along->denominator;
        if (common.input == 0 || is_less == (policy == NOT_LARGER))
            common = *along;
    }
    for (int i = 0; policy != STRETCH && common.input > 0 && i < axes->count; i++) {
        gri_resize_axis *along = &resize->axes[axes->list[i]];
        along->numerator = common.numerator;
        along->denominator = common.denominator;
        GRI_TRY(set_extent(call, axes->list[i],
                           (double)along->input * common.numerator / common.denominator + 0.5));
    }
    return GR_OK;
}

static gr_status read_region(const gri_call *call, const gri_axes *axes)
{
    gri_resize *resize = call->parameters;
    if (!call->inputs[ROI])
        return GRI_FAIL(call->error, GR_INVALID, "tf_crop_and_resize needs input 1 (roi)");
    GRI_TRY(gri_require_vector(call, ROI, 2 * (int64_t)axes->count));
    for (size_t i = 0, count = (size_t)axes->count; i < count; i++) {
        resize->axes[axes->list[i]].start = gri_load_double(call->inputs[ROI], i);
        resize->axes[axes->list[i]].end = gri_load_double(call->inputs[ROI], count + i);
    }
    return GR_OK;
}

static gr_status read_modes(const gri_call *call, gri_resize *resize)
{
    static const char *const modes[] = {"nearest", "linear", "cubic", NULL};
    static const char *const transformations[] = {"half_pixel",
                                                  "half_pixel_symmetric",
                                                  "pytorch_half_pixel",
                                                  "align_corners",
                                                  "asymmetric",
                                                  "tf_crop_and_resize",
                                                  NULL};
    static const char *const roundings[] = {"round_prefer_floor", "round_prefer_ceil", "floor",
                                            "ceil", NULL};
    int choice;
    GRI_TRY(gri_choice_attribute(call, "mode", modes, &choice));
    resize->interpolation = (gri_interpolation)choice;
    GRI_TRY(gri_choice_attribute(call, "coordinate_transformation_mode", transformations, &choice));
    resize->coordinates = (gri_coordinate_mode)choice;
    GRI_TRY(gri_choice_attribute(call, "nearest_mode", roundings, &choice));
    resize->rounding = (gri_nearest_mode)choice;
    resize->cubic_coefficient = gri_float_attribute(call, "cubic_coeff_a", -0.75F);
    resize->extrapolation = gri_float_attribute(call, "extrapolation_value", 0);
    GRI_TRY(gri_flag_attribute(call, "antialias", false, &resize->antialias));
    return gri_flag_attribute(call, "exclude_outside", false, &resize->exclude_outside);
}

/* The scratch memory holds one of these for each output place of each axis. */
typedef struct tap_row {
    gri_taps taps;
    double weights[];
} tap_row;

static size_t row_bytes(const gri_resize_axis *axis)
{
    return sizeof(tap_row) + axis->most_taps * sizeof(double);
}

static void set_resized_output(gri_call *call)
{
    gri_resize *resize = call->parameters;
    gr_tensor output = *call->inputs[IMAGE];
    call->scratch_bytes = 0;
    for (int axis = 0; axis < output.rank; axis++) {
        const gri_resize_axis *along = &resize->axes[axis];
        gri_resize_settle(resize, axis);
        output.shape[axis] = along->output;
        call->scratch_bytes = gri_saturating_add(
            call->scratch_bytes, gri_saturating_multiply((size_t)along->output, row_bytes(along)));
    }
    gri_set_output(call, 0, &output);
}

static gr_status infer_resize(gri_call *call)
{
    static const char *const policies[] = {"stretch", "not_larger", "not_smaller", NULL};
    gri_resize *resize = call->parameters;
    gri_axes axes;
    int policy;
    GRI_TRY(read_modes(call, resize));
    GRI_TRY(gri_axes_attribute(call, &axes));
    GRI_TRY(gri_choice_attribute(call, "keep_aspect_ratio_policy", policies, &policy));
    if (is_given(call, SCALES) == is_given(call, SIZES))
        return GRI_FAIL(call->error, GR_INVALID,
                        "Resize needs exactly one of input 2 (scales) and input 3 (sizes)");
    start_axes(resize, call->inputs[IMAGE]);
    if (resize->coordinates == GRI_CROP_AND_RESIZE)
        GRI_TRY(read_region(call, &axes));
    GRI_TRY(is_given(call, SCALES) ? read_scales(call, SCALES, &axes)
                                   : read_sizes(call, &axes, policy));
    set_resized_output(call);
    return GR_OK;
}

static gr_status infer_upsample(gri_call *call)
{
    static const char *const modes[] = {"nearest", "linear", NULL};
    gri_resize *resize = call->parameters;
    gri_axes axes = gri_first_axes(call->inputs[IMAGE]->rank);
    int mode;
    GRI_TRY(gri_choice_attribute(call, "mode", modes, &mode));
    resize->interpolation = (gri_interpolation)mode;
    resize->coordinates = GRI_ASYMMETRIC;
    resize->rounding = GRI_ROUND_FLOOR;
    start_axes(resize, call->inputs[IMAGE]);
    GRI_TRY(read_scales(call, 1, &axes));
    for (int axis = 0; axis < axes.count; axis++)
        if (resize->axes[axis].numerator < 1)
            return GRI_BAD_INPUT(call, 1, "holds %g, which is below 1",
                                 resize->axes[axis].numerator);
    set_resized_output(call);
    return GR_OK;
}

/* ---- The reference. It goes down the axes, and notes those on which the output has several taps.
 */

typedef struct resampler {
    const gri_resize *resize;
    const gr_tensor *input;
    const gr_tensor *output;
    size_t size;
    int depth;  /* the axes from here on are unchanged */
    size_t run; /* their elements */
    size_t written;
    const char *tables[GR_MAX_RANK];
    size_t strides[GR_MAX_RANK];
    struct blend {
        const tap_row *row;
        size_t stride;
    } blends[GR_MAX_RANK];
} resampler;

static double blend_from(const resampler *state, int blends, size_t from)
{
    const struct blend *blend = &state->blends[blends - 1];
    double sum = 0;
    for (size_t i = 0; i < blend->row->taps.count; i++, from += blend->stride)
        sum += blend->row->weights[i] * (blends > 1 ? blend_from(state, blends - 1, from)
                                                    : gri_load_double(state->input, from));
    return sum;
}

static void write_run(resampler *state, int blends, size_t from)
{
    if (blends == 0)
        gri_copy_bytes((char *)state->output->data + state->written * state->size,
                       (const char *)state->input->data + from * state->size,
                       state->run * state->size);
    for (size_t i = 0; blends > 0 && i < state->run; i++)
        gri_store_interpolated(state->output, state->written + i,
                               blend_from(state, blends, from + i));
    state->written += state->run;
}

static void extrapolate(resampler *state, size_t count)
{
    gri_store_interpolated(state->output, state->written, state->resize->extrapolation);
    gri_repeat_run(state->output, state->written, 1, count);
    state->written += count;
}

static void resample_from(resampler *state, int axis, int blends, size_t from)
{
    if (axis >= state->depth) {
        write_run(state, blends, from);
        return;
    }
    const gri_resize_axis *along = &state->resize->axes[axis];
    for (size_t place = 0; place < (size_t)along->output; place++) {
        const tap_row *row = (const tap_row *)(state->tables[axis] + place * row_bytes(along));
        state->blends[blends] = (struct blend){row, state->strides[axis]};
        if (row->taps.count == 0)
            extrapolate(state, (size_t)gri_stride(state->output, axis));
        else
            resample_from(state, axis + 1, blends + (row->taps.count > 1),
                          from + row->taps.first * state->strides[axis]);
    }
}

static gr_status compute_resize(const gri_call *call)
{
    const gri_resize *resize = call->parameters;
    const gr_tensor *input = call->inputs[IMAGE];
    resampler state = {resize, input, call->outputs[0], gr_type_size(input->type), input->rank};
    while (state.depth > 0 && resize->axes[state.depth - 1].unchanged)
        state.depth--;
    state.run = gri_extent_product(input, state.depth, input->rank);
    char *next = call->scratch;
    for (int axis = 0; axis < state.depth; axis++) {
        state.tables[axis] = next;
        state.strides[axis] = (size_t)gri_stride(input, axis);
        for (int64_t place = 0; place < resize->axes[axis].output; place++) {
            tap_row *row = (tap_row *)next;
            row->taps = gri_resize_taps(resize, axis, place, row->weights);
            next += row_bytes(&resize->axes[axis]);
        }
    }
    resample_from(&state, 0, 0, 0);
    return GR_OK;
}

static double resize_flops(const gri_call *call)
{
    const gri_resize *resize = call->parameters;
    double taps = 1;
    for (int axis = 0; axis < call->inputs[IMAGE]->rank; axis++)
        taps *= (double)resize->axes[axis].most_taps;
    return taps > 1 ? 2 * taps * (double)gr_tensor_count(call->outputs[0]) : 0;
}

const gri_op gri_resampling_ops[] = {
    {
        "Resize",
        GRI_INPUTS({"X", GRI_ALL_TYPES}, {"roi", GRI_FLOAT_TYPES, GRI_OPTIONAL, GRI_DECIDES_SHAPE},
                   {"scales", GRI_TYPE(GR_FLOAT32), GRI_OPTIONAL, GRI_DECIDES_SHAPE},
                   {"sizes", GRI_TYPE(GR_INT64), GRI_OPTIONAL, GRI_DECIDES_SHAPE}),
        GRI_ATTRIBUTES(
            {"antialias", GRI_INT, GRI_OPTIONAL}, {"axes", GRI_INTS, GRI_OPTIONAL},
            {"coordinate_transformation_mode", GRI_STRING, GRI_OPTIONAL},
            {"cubic_coeff_a", GRI_FLOAT, GRI_OPTIONAL}, {"exclude_outside", GRI_INT, GRI_OPTIONAL},
            {"extrapolation_value", GRI_FLOAT, GRI_OPTIONAL},
            {"keep_aspect_ratio_policy", GRI_STRING, GRI_OPTIONAL},
            {"mode", GRI_STRING, GRI_OPTIONAL}, {"nearest_mode", GRI_STRING, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_resize),
        .infer = infer_resize,
        .compute = compute_resize,
        .flops = resize_flops,
    },
    {
        "Upsample",
        GRI_INPUTS({"X", GRI_ALL_TYPES},
                   {"scales", GRI_TYPE(GR_FLOAT32), GRI_REQUIRED, GRI_DECIDES_SHAPE}),
        GRI_ATTRIBUTES({"mode", GRI_STRING, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_resize),
        .infer = infer_upsample,
        .compute = compute_resize,
        .flops = resize_flops,
    },
    {NULL},
};
