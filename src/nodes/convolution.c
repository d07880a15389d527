/* Conv and ConvTranspose. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/rules.h"
#include "nodes/window.h"

enum {
    IMAGE,
    WEIGHTS,
    BIAS,
};

/* Output positions that are summed side by side, so that one load of a weight serves them all. */
enum {
    LANES = 8
};

/* What one weight of a filter multiplies at each of those positions. */
typedef double patch_row[LANES];

static size_t filter_size(const gr_tensor *weights)
{
    return gri_extent_product(weights, 1, weights->rank);
}

static gr_status infer_conv(gri_call *call)
{
    gri_window *window = call->parameters;
    const gr_tensor *image = call->inputs[IMAGE];
    const gr_tensor *weights = call->inputs[WEIGHTS];
    GRI_TRY(gri_check_window_rank(call));
    GRI_TRY(gri_require_rank(call, WEIGHTS, image->rank, image->rank));
    int64_t channels = image->shape[1];
    int64_t filters = weights->shape[0];
    int64_t groups = gri_int_attribute(call, "group", 1);
    if (groups < 1 || channels % groups != 0 || filters % groups != 0)
        return GRI_BAD_ATTRIBUTE(call, "group",
                                 "is %" PRId64 ", but must be a positive divisor of the %" PRId64
                                 " channels and the %" PRId64 " filters",
                                 groups, channels, filters);
    if (weights->shape[1] != channels / groups)
        return GRI_BAD_INPUT(call, WEIGHTS,
                             "its axis 1 must be %" PRId64 ", since %s and group is %" PRId64,
                             channels / groups, gri_input_text(call, IMAGE).text, groups);
    GRI_TRY(gri_require_vector(call, BIAS, filters));
    window->groups = groups;
    call->scratch_bytes = gri_saturating_multiply(filter_size(weights), sizeof(patch_row));
    return gri_infer_window(call, &weights->shape[2], filters);
}

/* Copies the window at `position` into one lane of the patches, whose padding is already zero.
 * `group` counts on through the batch. */
static void gather_patch(const gri_call *call, size_t group, size_t position, size_t lane)
{
    const gri_window *window = call->parameters;
    const gr_tensor *image = call->inputs[IMAGE];
    const gr_tensor *weights = call->inputs[WEIGHTS];
    patch_row *patches = call->scratch;
    gri_overlap overlaps[GRI_WINDOW_AXES];
    gri_window_overlaps(window, position, overlaps);

    int64_t channels = weights->shape[1];
    gri_walk from = gri_walk_from((int64_t)group * channels * gri_stride(image, 1));
    gri_walk_nest(&from, channels, gri_stride(image, 1));
    gri_walk_window(&from, window, overlaps);

    int64_t stride = gri_stride(weights, 1);
    gri_walk to = gri_walk_from(0);
    gri_walk_nest(&to, channels, stride);
    for (int i = 0; i < GRI_WINDOW_AXES; i++) {
        stride /= window->axes[i].kernel;
        to.index += overlaps[i].first_tap * stride;
        gri_walk_nest(&to, overlaps[i].taps, stride);
    }
    for (size_t i = 0; i < from.count; i++)
        patches[gri_walk_next(&to)][lane] = gri_load_double(image, gri_walk_next(&from));
}

/* Multiplies the patches by one filter, and stores the first `lanes` sums from `to` on. */
static void apply_filter(const gri_call *call, size_t filter, size_t to, size_t lanes)
{
    const gr_tensor *weights = call->inputs[WEIGHTS];
    const gr_tensor *bias = call->inputs[BIAS];
    patch_row *patches = call->scratch;
    size_t size = filter_size(weights);
    patch_row sums = {0};
    for (size_t i = 0; i < size; i++) {
        double weight = gri_load_double(weights, filter * size + i);
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += weight * patches[i][lane];
    }
    double offset = bias ? gri_load_double(bias, filter) : 0;
    for (size_t lane = 0; lane < lanes; lane++)
        gri_store(call->outputs[0], to + lane, gri_real(sums[lane] + offset));
}

static gr_status compute_conv(const gri_call *call)
{
    const gri_window *window = call->parameters;
    const gr_tensor *output = call->outputs[0];
    size_t groups = (size_t)window->groups;
    size_t filters = (size_t)output->shape[1] / groups;
    size_t positions = (size_t)gri_stride(output, 1);
    size_t patch_bytes = filter_size(call->inputs[WEIGHTS]) * sizeof(patch_row);
    for (size_t group = 0; group < (size_t)output->shape[0] * groups; group++) {
        for (size_t position = 0; position < positions; position += LANES) {
            size_t lanes = gri_min(LANES, positions - position);
            if (patch_bytes > 0)
                memset(call->scratch, 0, patch_bytes);
            for (size_t lane = 0; lane < lanes; lane++)
                gather_patch(call, group, position + lane, lane);
            for (size_t filter = 0; filter < filters; filter++)
                apply_filter(call, group % groups * filters + filter,
                             (group * filters + filter) * positions + position, lanes);
        }
    }
    return GR_OK;
}

static double conv_flops(const gri_call *call)
{
    return 2 * (double)gr_tensor_count(call->outputs[0]) *
           (double)filter_size(call->inputs[WEIGHTS]);
}

/* ---- ConvTranspose, whose weights are [channels, filters of a group, kernel]. */

static gr_status infer_conv_transpose(gri_call *call)
{
    gri_window *window = call->parameters;
    const gr_tensor *image = call->inputs[IMAGE];
    const gr_tensor *weights = call->inputs[WEIGHTS];
    GRI_TRY(gri_check_window_rank(call));
    GRI_TRY(gri_require_rank(call, WEIGHTS, image->rank, image->rank));
    int64_t channels = image->shape[1];
    window->groups = gri_int_attribute(call, "group", 1);
    if (window->groups < 1 || channels % window->groups != 0)
        return GRI_BAD_ATTRIBUTE(call, "group",
                                 "is %" PRId64 ", but must be a positive divisor of the %" PRId64
                                 " channels",
                                 window->groups, channels);
    if (weights->shape[0] != channels)
        return GRI_BAD_INPUT(call, WEIGHTS, "its axis 0 must be %" PRId64 ", since %s", channels,
                             gri_input_text(call, IMAGE).text);
    int64_t filters;
    GRI_TRY(gri_multiply_extents(call, weights->shape[1], window->groups, &filters));
    GRI_TRY(gri_require_vector(call, BIAS, filters));
    GRI_TRY(gri_infer_transposed_window(call, &weights->shape[2], filters));
    /* The sums of one output channel. */
    call->scratch_bytes = sizeof(double);
    for (int i = 0; i < GRI_WINDOW_AXES; i++)
        call->scratch_bytes =
            gri_saturating_multiply(call->scratch_bytes, (size_t)window->axes[i].output);
    return GR_OK;
}

/* Adds what one of a group's filters makes of its channels to the sums. `group` counts on through
 * the batch. */
static void spread_group(const gri_call *call, size_t group, size_t filter)
{
    const gri_window *window = call->parameters;
    const gr_tensor *image = call->inputs[IMAGE];
    const gr_tensor *weights = call->inputs[WEIGHTS];
    double *sums = call->scratch;
    size_t channels = (size_t)(image->shape[1] / window->groups);
    size_t positions = (size_t)gri_stride(image, 1);
    size_t taps = channels > 0 ? (size_t)gri_stride(weights, 1) : 0;
    for (size_t tap = 0; tap < taps; tap++) {
        gri_walk from;
        gri_walk to;
        gri_walk_transposed_tap(window, tap, &from, &to);
        for (size_t channel = group * channels; channel < (group + 1) * channels; channel++) {
            size_t kernel =
                channel % (size_t)weights->shape[0] * (size_t)weights->shape[1] + filter;
            double weight = gri_load_double(weights, kernel * taps + tap);
            for (size_t i = 0; i < from.count; i++)
                sums[gri_walk_next(&to)] +=
                    weight * gri_load_double(image, channel * positions + gri_walk_next(&from));
        }
    }
}

static gr_status compute_conv_transpose(const gri_call *call)
{
    const gr_tensor *output = call->outputs[0];
    const gr_tensor *bias = call->inputs[BIAS];
    double *sums = call->scratch;
    size_t filters = (size_t)call->inputs[WEIGHTS]->shape[1];
    size_t positions = (size_t)gri_stride(output, 1);
    for (size_t plane = 0; plane < gri_extent_product(output, 0, 2); plane++) {
        memset(sums, 0, positions * sizeof *sums);
        spread_group(call, plane / filters, plane % filters);
        double offset = bias ? gri_load_double(bias, plane % (size_t)output->shape[1]) : 0;
        for (size_t i = 0; i < positions; i++)
            gri_store(output, plane * positions + i, gri_real(sums[i] + offset));
    }
    return GR_OK;
}

static double conv_transpose_flops(const gri_call *call)
{
    return 2 * (double)gr_tensor_count(call->inputs[IMAGE]) *
           (double)filter_size(call->inputs[WEIGHTS]);
}

const gri_op gri_convolution_ops[] = {
    {
        "Conv",
        GRI_INPUTS({"X", GRI_FLOAT_TYPES}, {"W", GRI_LIKE_FIRST},
                   {"B", GRI_LIKE_FIRST, GRI_OPTIONAL}),
        GRI_ATTRIBUTES({"auto_pad", GRI_STRING, GRI_OPTIONAL},
                       {"dilations", GRI_INTS, GRI_OPTIONAL}, {"group", GRI_INT, GRI_OPTIONAL},
                       {"kernel_shape", GRI_INTS, GRI_OPTIONAL}, {"pads", GRI_INTS, GRI_OPTIONAL},
                       {"strides", GRI_INTS, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_window),
        .infer = infer_conv,
        .compute = compute_conv,
        .flops = conv_flops,
    },
    {
        "ConvTranspose",
        GRI_INPUTS({"X", GRI_FLOAT_TYPES}, {"W", GRI_LIKE_FIRST},
                   {"B", GRI_LIKE_FIRST, GRI_OPTIONAL}),
        GRI_ATTRIBUTES(
            {"auto_pad", GRI_STRING, GRI_OPTIONAL}, {"dilations", GRI_INTS, GRI_OPTIONAL},
            {"group", GRI_INT, GRI_OPTIONAL}, {"kernel_shape", GRI_INTS, GRI_OPTIONAL},
            {"output_padding", GRI_INTS, GRI_OPTIONAL}, {"output_shape", GRI_INTS, GRI_OPTIONAL},
            {"pads", GRI_INTS, GRI_OPTIONAL}, {"strides", GRI_INTS, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_window),
        .infer = infer_conv_transpose,
        .compute = compute_conv_transpose,
        .flops = conv_transpose_flops,
    },
    {NULL},
};
