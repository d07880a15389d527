/* Pad. Negative padding crops, and does so first: what is cropped is not reflected or wrapped. */
#include "nodes/pad.h"

#include "nodes/families.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

static const char *const modes[] = {"constant", "reflect", "edge", "wrap", NULL};

/* How much of `extent` a padding removes. */
static int64_t cropped(int64_t pad, int64_t extent)
{
    if (pad >= 0)
        return 0;
    return pad < -extent ? extent : -pad;
}

static gr_status resolve_axis(const gri_call *call, int axis, int64_t before, int64_t after,
                              int64_t *padded)
{
    gri_padding *parameters = call->parameters;
    int64_t extent = call->inputs[GRI_PAD_DATA]->shape[axis];
    if (__builtin_add_overflow(before, after, padded) ||
        __builtin_add_overflow(*padded, extent, padded) || *padded < 0)
        return GRI_BAD_INPUT(call, GRI_PAD_DATA,
                             "axis %d cannot be padded by %" PRId64 " and %" PRId64, axis, before,
                             after);
    int64_t first = cropped(before, extent);
    int64_t kept = extent - first - cropped(after, extent);
    if (kept <= 0 && *padded > 0 && parameters->mode != GRI_PAD_CONSTANT)
        return GRI_BAD_INPUT(call, GRI_PAD_DATA, "axis %d keeps nothing for mode %s to repeat",
                             axis, modes[parameters->mode]);
    if (kept > 0)
        parameters->axes[axis] = (gri_pad_axis){first, kept, before > 0 ? before : 0};
    if (before != 0 || after != 0)
        parameters->last_changed = axis;
    return GR_OK;
}

static gr_status infer_pad(gri_call *call)
{
    gri_padding *parameters = call->parameters;
    gr_tensor output = *call->inputs[GRI_PAD_DATA];
    gri_int_list pads;
    gri_axes axes = gri_first_axes(output.rank);
    GRI_TRY(gri_choice_attribute(call, "mode", modes, &parameters->mode));
    GRI_TRY(gri_require_scalar(call, GRI_PAD_VALUE));
    if (call->inputs[GRI_PAD_AXES])
        GRI_TRY(gri_read_axes(call, GRI_PAD_AXES, output.rank, &axes));
    GRI_TRY(gri_require_vector(call, GRI_PAD_PADS, 2 * (int64_t)axes.count));
    GRI_TRY(gri_read_list(call, GRI_PAD_PADS, &pads));
    int64_t before[GR_MAX_RANK] = {0};
    int64_t after[GR_MAX_RANK] = {0};
    for (int i = 0; i < axes.count; i++) {
        before[axes.list[i]] = pads.values[i];
        after[axes.list[i]] = pads.values[axes.count + i];
    }
    for (int axis = 0; axis < output.rank; axis++)
        GRI_TRY(resolve_axis(call, axis, before[axis], after[axis], &output.shape[axis]));
    gri_set_output(call, 0, &output);
    return GR_OK;
}

int64_t gri_pad_stand_in(int mode, int64_t position, int64_t kept)
{
    if (mode == GRI_PAD_EDGE || kept == 1)
        return position < 0 ? 0 : kept - 1;
    int64_t period = mode == GRI_PAD_WRAP ? kept : 2 * (kept - 1);
    int64_t phase = (position % period + period) % period;
    return phase < kept ? phase : period - phase;
}

/* Fills positions [first, end) of an axis whose kept positions are done, in the block at `to`. */
static void fill_margin(const gri_call *call, int axis, int64_t to, int64_t first, int64_t end)
{
    static const uint64_t zero = 0;
    const gri_padding *parameters = call->parameters;
    const gri_pad_axis *own = &parameters->axes[axis];
    const gr_tensor *output = call->outputs[0];
    int64_t stride = gri_stride(output, axis);
    if (parameters->mode == GRI_PAD_CONSTANT) {
        const void *value = call->inputs[GRI_PAD_VALUE] ? call->inputs[GRI_PAD_VALUE]->data : &zero;
        gri_fill_run(output, (size_t)(to + first * stride), value,
                     (size_t)((end - first) * stride));
        return;
    }
    for (int64_t position = first; position < end; position++) {
        int64_t source =
            own->lead + gri_pad_stand_in(parameters->mode, position - own->lead, own->kept);
        gri_copy_run(output, (size_t)(to + position * stride), output,
                     (size_t)(to + source * stride), (size_t)stride);
    }
}

/* Pads one block, which spans `axis` and the axes after it. */
static void pad_block(const gri_call *call, int axis, int64_t to, int64_t from)
{
    const gri_padding *parameters = call->parameters;
    const gri_pad_axis *own = &parameters->axes[axis];
    const gr_tensor *data = call->inputs[GRI_PAD_DATA];
    const gr_tensor *output = call->outputs[0];
    int64_t input_stride = gri_stride(data, axis);
    int64_t output_stride = gri_stride(output, axis);
    int64_t kept_to = to + own->lead * output_stride;
    int64_t kept_from = from + own->first * input_stride;
    if (axis == parameters->last_changed)
        gri_copy_run(output, (size_t)kept_to, data, (size_t)kept_from,
                     (size_t)(own->kept * input_stride));
    else
        for (int64_t i = 0; i < own->kept; i++)
            pad_block(call, axis + 1, kept_to + i * output_stride, kept_from + i * input_stride);
    fill_margin(call, axis, to, 0, own->lead);
    fill_margin(call, axis, to, own->lead + own->kept, output->shape[axis]);
}

static gr_status compute_pad(const gri_call *call)
{
    if (call->inputs[GRI_PAD_DATA]->rank == 0)
        gri_copy_run(call->outputs[0], 0, call->inputs[GRI_PAD_DATA], 0, 1);
    else
        pad_block(call, 0, 0, 0);
    return GR_OK;
}

const gri_op gri_pad_ops[] = {
    {
        "Pad",
        GRI_INPUTS({"data", GRI_ALL_TYPES},
                   {"pads", GRI_TYPE(GR_INT64), GRI_REQUIRED, GRI_DECIDES_SHAPE},
                   {"constant_value", GRI_LIKE_FIRST, GRI_OPTIONAL},
                   {"axes", GRI_INDEX_TYPES, GRI_OPTIONAL, GRI_DECIDES_SHAPE}),
        GRI_ATTRIBUTES({"mode", GRI_STRING, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_padding),
        .infer = infer_pad,
        .compute = compute_pad,
        .flops = gri_no_flops,
    },
    {NULL},
};
