/* Pools, in the layout of their input: each channel of a row-major one is an image of its own. */
#include "export/ops.h"

#include "export/convolution.h"

static const gri_window_axis no_axis = {1, 1, 1, 1, 1};

static bool is_covered(const gri_window_axis *axis)
{
    return axis->output == 1 && axis->kernel == axis->input && axis->pad_before == 0 &&
           (axis->dilation == 1 || axis->kernel == 1);
}

/* Joins neighbouring axes that one window covers. */
static gri_window joined(gri_window window)
{
    for (gri_window_axis *axis = window.axes; axis < &window.axes[GRI_WIDTH]; axis++) {
        if (!is_covered(axis) || !is_covered(axis + 1))
            continue;
        int64_t extent = axis[0].input * axis[1].input;
        axis[0] = no_axis;
        axis[1] = (gri_window_axis){extent, 1, extent, 1, 1};
    }
    return window;
}

/* `within` is how the fields of the struct pool_shape start. */
static void describe_pool(gri_layer *layer, const char *within, const gri_convolution_job *job,
                          bool counts_padding)
{
    gri_arena *arena = layer->lowering->arena;
    const char *names[] = {"batch", "rows", "columns", "channels", "padded_rows", "padded_columns"};
    for (size_t i = 0; i < GRI_COUNT(names); i++) {
        names[i] = gri_arena_format(arena, "%s%s", within, names[i]);
        if (!names[i]) {
            layer->status = GRI_NO_MEMORY(layer->lowering->error);
            return;
        }
    }
    gri_layer_int(layer, names[0], job->batch);
    gri_describe_axis(layer, names[1], &job->rows);
    gri_describe_axis(layer, names[2], &job->columns);
    gri_layer_int(layer, names[3], job->groups);
    if (counts_padding) {
        gri_layer_int(layer, names[4], job->rows.input + job->rows.pad_after);
        gri_layer_int(layer, names[5], job->columns.input + job->columns.pad_after);
    }
}

static void call_integer_average(gri_layer *layer, const gri_convolution_job *job,
                                 const gri_integer_average *average)
{
    gr_type type = job->output->tensor.type;
    gri_layer_shape(layer, "average_s8_shape");
    describe_pool(layer, "pool.", job, average->window.count_padding);
    gri_layer_int(layer, "input_zero",
                  average->zero_points[0] - gri_storage_offset(job->input->tensor.type));
    gri_layer_int(layer, "offset", gri_storage_offset(type));
    gri_describe_scales(layer, "scale", &average->multiplier, 1, average->result.rounding);
    gri_describe_result(layer, type, average->zero_points[1], average->result);
    gri_layer_call(layer, GRI_KERNEL("average_pool_s8"), NULL);
}

gr_status gri_export_pool(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    bool averages = variant;
    gri_window window = joined(*(const gri_window *)leaf->parameters);
    const gri_window_axis *depth = &window.axes[GRI_DEPTH];
    if (depth->input > 1 || !is_covered(depth))
        return gri_refuse_layer(lowering, leaf, "it has three spatial axes");
    gri_value *input = leaf->inputs[0];
    GRI_TRY(gri_store_signed(lowering, &input));
    int64_t channels = gri_has_channels_last(input) ? input->tensor.shape[1] : 1;
    /* It goes through its input as a depthwise convolution does. */
    gri_convolution_job job = {.kind = averages ? "average_pool" : "max_pool",
                               .batch = input->tensor.shape[0] * input->tensor.shape[1] / channels,
                               .rows = window.axes[GRI_HEIGHT],
                               .columns = window.axes[GRI_WIDTH],
                               .groups = channels,
                               .input_channels = channels,
                               .output_channels = channels,
                               .input = input,
                               .output = leaf->outputs[0]};
    job.output->layout = gri_kernel_layout(&job.output->tensor, gri_has_channels_last(input));
    gri_layer layer = gri_start_convolution(lowering, &job, 1);
    layer.multiplies = 0;
    if (averages && !gri_has_floats(input)) {
        call_integer_average(&layer, &job, leaf->parameters);
        return gri_emit_layer(&layer);
    }
    gri_kernel on_floats = {averages ? "average_pool_f32" : "max_pool_f32",
                            "export/kernels/pool_f32.h"};
    gri_layer_shape(&layer, "pool_shape");
    describe_pool(&layer, "", &job, window.count_padding);
    gri_layer_call(&layer, gri_has_floats(input) ? on_floats : GRI_KERNEL("max_pool_s8"), NULL);
    return gri_emit_layer(&layer);
}
