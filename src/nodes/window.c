#include "nodes/window.h"

#include "nodes/rules.h"

enum {
    EXPLICIT,
    VALID,
    SAME_UPPER,
    SAME_LOWER,
};

static const char *const auto_pads[] = {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", NULL};

/* The attributes, by the input's spatial axis. */
typedef struct window_attributes {
    int64_t kernel[GRI_WINDOW_AXES];
    int64_t strides[GRI_WINDOW_AXES];
    int64_t dilations[GRI_WINDOW_AXES];
    int64_t pads[2 * GRI_WINDOW_AXES];
    int64_t output_padding[GRI_WINDOW_AXES];
    int64_t output_shape[GRI_WINDOW_AXES];
    int auto_pad;
    bool ceil_mode;
} window_attributes;

gr_status gri_check_window_rank(const gri_call *call)
{
    if (call->inputs[0]->rank > 2 + GRI_WINDOW_AXES)
        return GRI_FAIL(call->error, GR_UNSUPPORTED, "%s, but a window has at most %d axes",
                        gri_input_text(call, 0).text, GRI_WINDOW_AXES);
    return gri_require_rank(call, 0, 3, 2 + GRI_WINDOW_AXES);
}

/* `lowest` is the default too. The upper bound lets two values multiply without overflow. */
static gr_status read_values(const gri_call *call, const char *name, int count, int64_t lowest,
                             int64_t *values)
{
    const gri_attribute *attribute = gri_attribute_find(call->attributes, name);
    if (attribute && attribute->count != (size_t)count)
        return GRI_BAD_ATTRIBUTE(call, name, "has length %zu, but needs %d, since %s",
                                 attribute->count, count, gri_input_text(call, 0).text);
    for (int i = 0; i < count; i++) {
        values[i] = attribute ? attribute->ints[i] : lowest;
        if (values[i] < lowest || values[i] > INT32_MAX)
            return GRI_BAD_ATTRIBUTE(
                call, name, "holds %" PRId64 ", but its values must be from %" PRId64 " to %d",
                values[i], lowest, INT32_MAX);
    }
    return GR_OK;
}

static gr_status read_attributes(const gri_call *call, int axes, const int64_t *kernel,
                                 window_attributes *given)
{
    GRI_TRY(read_values(call, "kernel_shape", axes, 1, given->kernel));
    GRI_TRY(read_values(call, "strides", axes, 1, given->strides));
    GRI_TRY(read_values(call, "dilations", axes, 1, given->dilations));
    GRI_TRY(read_values(call, "pads", 2 * axes, 0, given->pads));
    GRI_TRY(read_values(call, "output_padding", axes, 0, given->output_padding));
    GRI_TRY(read_values(call, "output_shape", axes, 0, given->output_shape));
    GRI_TRY(gri_choice_attribute(call, "auto_pad", auto_pads, &given->auto_pad));
    GRI_TRY(gri_flag_attribute(call, "ceil_mode", false, &given->ceil_mode));
    bool stated = gri_attribute_find(call->attributes, "kernel_shape");
    for (int i = 0; kernel && i < axes; i++) {
        if (stated && given->kernel[i] != kernel[i])
            return GRI_BAD_ATTRIBUTE(call, "kernel_shape",
                                     "has %" PRId64 " for axis %d, but the weights have %" PRId64,
                                     given->kernel[i], 2 + i, kernel[i]);
        if (kernel[i] < 1 || kernel[i] > INT32_MAX)
            return GRI_FAIL(call->error, GR_INVALID,
                            "the weights' extent on axis %d is %" PRId64
                            ", but must be from 1 to %d",
                            2 + i, kernel[i], INT32_MAX);
        given->kernel[i] = kernel[i];
    }
    return GR_OK;
}

static int64_t divide_up(int64_t count, int64_t unit)
{
    return (count + unit - 1) / unit;
}

static int64_t dilated_kernel(const gri_window_axis *axis)
{
    return (axis->kernel - 1) * axis->dilation + 1;
}

static void pad_to_same_size(gri_window_axis *axis, bool odd_cell_after)
{
    axis->output = divide_up(axis->input, axis->stride);
    int64_t needed = (axis->output - 1) * axis->stride + dilated_kernel(axis) - axis->input;
    int64_t total = needed > 0 ? needed : 0;
    axis->pad_before = odd_cell_after ? total / 2 : total - total / 2;
    axis->pad_after = total - axis->pad_before;
}

/* False if not even one window fits. */
static bool count_windows(gri_window_axis *axis, bool ceil_mode)
{
    int64_t travel = axis->pad_before + axis->input + axis->pad_after - dilated_kernel(axis);
    if (ceil_mode)
        travel += axis->stride - 1;
    if (travel < 0)
        return false;
    axis->output = travel / axis->stride + 1;
    bool starts_after_input = (axis->output - 1) * axis->stride >= axis->pad_before + axis->input;
    if (ceil_mode && starts_after_input)
        axis->output--;
    return true;
}

/* Exporters write zeros, or the padding that results, beside auto_pad. */
static gr_status check_pads(const gri_call *call, const window_attributes *given, int index,
                            int64_t resolved_before, int64_t resolved_after)
{
    int64_t before = given->pads[index];
    int64_t after = given->pads[call->inputs[0]->rank - 2 + index];
    if ((before != 0 || after != 0) && (before != resolved_before || after != resolved_after))
        return GRI_BAD_ATTRIBUTE(call, "pads", "contradicts auto_pad %s on axis %d",
                                 auto_pads[given->auto_pad], 2 + index);
    return GR_OK;
}

/* Sets the output of an axis that has its explicit padding, and any automatic padding. */
typedef gr_status axis_rule(const gri_call *call, const window_attributes *given, int index,
                            gri_window_axis *axis);

static gr_status resolve_axis(const gri_call *call, const window_attributes *given, int index,
                              gri_window_axis *axis)
{
    if (given->auto_pad == SAME_UPPER || given->auto_pad == SAME_LOWER)
        pad_to_same_size(axis, given->auto_pad == SAME_UPPER);
    else if (!count_windows(axis, given->ceil_mode && given->auto_pad == EXPLICIT))
        return GRI_BAD_INPUT(
            call, 0,
            "the window spans %" PRId64 " on axis %d, which is %" PRId64 " with its padding",
            dilated_kernel(axis), 2 + index, axis->pad_before + axis->input + axis->pad_after);
    return check_pads(call, given, index, axis->pad_before, axis->pad_after);
}

static gr_status resolve_transposed_axis(const gri_call *call, const window_attributes *given,
                                         int index, gri_window_axis *axis)
{
    int64_t extra = given->output_padding[index];
    if (extra >= axis->stride && extra >= axis->dilation)
        return GRI_BAD_ATTRIBUTE(call, "output_padding",
                                 "has %" PRId64 " for axis %d, but must be less than the stride or "
                                 "the dilation",
                                 extra, 2 + index);
    int64_t same_size;
    GRI_TRY(gri_multiply_extents(call, axis->input, axis->stride, &same_size));
    int64_t unpadded = same_size - axis->stride + dilated_kernel(axis) + extra;
    bool has_shape = gri_attribute_find(call->attributes, "output_shape");
    if (has_shape || given->auto_pad == SAME_UPPER || given->auto_pad == SAME_LOWER) {
        int64_t total = unpadded - (has_shape ? given->output_shape[index] : same_size);
        /* An output that is larger than the kernel's reach grows at its end. */
        int64_t cut = total > 0 ? total : 0;
        axis->pad_before = given->auto_pad == SAME_UPPER ? cut / 2 : cut - cut / 2;
        axis->pad_after = total - axis->pad_before;
    }
    if (!has_shape)
        GRI_TRY(check_pads(call, given, index, axis->pad_before, axis->pad_after));
    axis->output = unpadded - axis->pad_before - axis->pad_after;
    axis->pad_after -= extra;
    if (axis->output < 0)
        return GRI_BAD_INPUT(call, 0, "the output would have extent %" PRId64 " on axis %d",
                             axis->output, 2 + index);
    return GR_OK;
}

static gr_status infer_axes(gri_call *call, const int64_t *kernel, int64_t channels,
                            axis_rule *resolve)
{
    gri_window *window = call->parameters;
    gr_tensor output = *call->inputs[0];
    int axes = output.rank - 2;
    window_attributes given = {0};
    GRI_TRY(read_attributes(call, axes, kernel, &given));
    for (int i = 0; i < GRI_WINDOW_AXES; i++)
        window->axes[i] =
            (gri_window_axis){.input = 1, .output = 1, .kernel = 1, .stride = 1, .dilation = 1};
    for (int i = 0; i < axes; i++) {
        gri_window_axis *axis = &window->axes[GRI_WINDOW_AXES - axes + i];
        *axis = (gri_window_axis){
            .input = output.shape[2 + i],
            .kernel = given.kernel[i],
            .stride = given.strides[i],
            .dilation = given.dilations[i],
            .pad_before = given.auto_pad == EXPLICIT ? given.pads[i] : 0,
            .pad_after = given.auto_pad == EXPLICIT ? given.pads[axes + i] : 0,
        };
        GRI_TRY(resolve(call, &given, i, axis));
        output.shape[2 + i] = axis->output;
    }
    output.shape[1] = channels;
    gri_set_output(call, 0, &output);
    return GR_OK;
}

gr_status gri_infer_window(gri_call *call, const int64_t *kernel, int64_t channels)
{
    return infer_axes(call, kernel, channels, resolve_axis);
}

gr_status gri_infer_transposed_window(gri_call *call, const int64_t *kernel, int64_t channels)
{
    return infer_axes(call, kernel, channels, resolve_transposed_axis);
}

/* How many inputs of a transposed window land before `limit`, if the first lands at `start`. */
static int64_t inputs_before(const gri_window_axis *axis, int64_t start, int64_t limit)
{
    int64_t count = limit > start ? divide_up(limit - start, axis->stride) : 0;
    return count < axis->input ? count : axis->input;
}

void gri_walk_transposed_tap(const gri_window *window, size_t tap, gri_walk *from, gri_walk *to)
{
    *from = *to = gri_walk_from(0);
    for (int i = 0; i < GRI_WINDOW_AXES; i++) {
        const gri_window_axis *axis = &window->axes[i];
        int64_t own_tap = (int64_t)tap;
        int64_t input_stride = 1;
        int64_t output_stride = 1;
        for (int inner = i + 1; inner < GRI_WINDOW_AXES; inner++) {
            own_tap /= window->axes[inner].kernel;
            input_stride *= window->axes[inner].input;
            output_stride *= window->axes[inner].output;
        }
        int64_t start = own_tap % axis->kernel * axis->dilation - axis->pad_before;
        int64_t first = inputs_before(axis, start, 0);
        int64_t count = inputs_before(axis, start, axis->output) - first;
        from->index += first * input_stride;
        to->index += count > 0 ? (start + first * axis->stride) * output_stride : 0;
        gri_walk_nest(from, count, input_stride);
        gri_walk_nest(to, count, count > 1 ? axis->stride * output_stride : 0);
    }
}

/* How many taps of a window that starts at `start` come before `limit`. */
static int64_t taps_before(const gri_window_axis *axis, int64_t start, int64_t limit)
{
    if (limit <= start)
        return 0;
    if (limit - start >= dilated_kernel(axis))
        return axis->kernel;
    return divide_up(limit - start, axis->dilation);
}

void gri_window_overlaps(const gri_window *window, size_t position,
                         gri_overlap overlaps[GRI_WINDOW_AXES])
{
    int64_t rest = (int64_t)position;
    for (int i = GRI_WINDOW_AXES - 1; i >= 0; i--) {
        const gri_window_axis *axis = &window->axes[i];
        int64_t start = rest % axis->output * axis->stride - axis->pad_before;
        rest /= axis->output;
        int64_t first_tap = taps_before(axis, start, 0);
        int64_t taps = taps_before(axis, start, axis->input) - first_tap;
        /* What is never used is left 0: times a stride, it could overflow. */
        overlaps[i] = (gri_overlap){
            .taps = taps,
            .first_tap = first_tap,
            .first_input = taps > 0 ? start + first_tap * axis->dilation : 0,
            .step = taps > 1 ? axis->dilation : 0,
            .padded_taps = taps_before(axis, start, axis->input + axis->pad_after),
        };
    }
}

void gri_walk_window(gri_walk *walk, const gri_window *window,
                     const gri_overlap overlaps[GRI_WINDOW_AXES])
{
    int64_t width = window->axes[GRI_WIDTH].input;
    const int64_t strides[] = {window->axes[GRI_HEIGHT].input * width, width, 1};
    for (int i = 0; i < GRI_WINDOW_AXES; i++) {
        walk->index += overlaps[i].first_input * strides[i];
        gri_walk_nest(walk, overlaps[i].taps, overlaps[i].step * strides[i]);
    }
}
