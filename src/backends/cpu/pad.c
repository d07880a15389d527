/* Pad in any mode, in the layout of its input. */
#include "backends/cpu/layout.h"
#include "backends/cpu/ops.h"
#include "backends/cpu/tiling.h"
#include "nodes/number.h"
#include "nodes/rules.h"

#include <string.h>

enum {
    DATA,
    PADS,
    VALUE,
    AXES,
};

enum {
    CONSTANT,
    REFLECT,
    EDGE,
    WRAP,
};

typedef struct padded_axis {
    int64_t input;
    int64_t output;
    int64_t before;
} padded_axis;

/* A line of the output spans the last axis that changes, and each position on it is a run. */
typedef struct padding {
    int mode;
    int last;
    padded_axis axes[GR_MAX_RANK]; /* in the order of memory */
    size_t run;
    gri_split lines;
} padding;

/* The input position for an output position, or -1 for the constant. */
static int64_t source_of(int mode, const padded_axis *axis, int64_t output)
{
    int64_t position = output - axis->before;
    if (position >= 0 && position < axis->input)
        return position;
    if (mode == CONSTANT)
        return -1;
    if (mode == EDGE || axis->input == 1)
        return position < 0 ? 0 : axis->input - 1;
    int64_t period = mode == WRAP ? axis->input : 2 * (axis->input - 1);
    int64_t phase = (position % period + period) % period;
    return phase < axis->input ? phase : period - phase;
}

/* NULL if the line is all the constant. */
static const float *source_line(const padding *step, const float *input, size_t line)
{
    size_t stride = (size_t)step->axes[step->last].input * step->run;
    for (int place = step->last - 1; place >= 0; place--) {
        const padded_axis *axis = &step->axes[place];
        int64_t position = source_of(step->mode, axis, (int64_t)line % axis->output);
        if (position < 0)
            return NULL;
        input += (size_t)position * stride;
        stride *= (size_t)axis->input;
        line /= (size_t)axis->output;
    }
    return input;
}

static void fill_margin(const padding *step, const float *source, float value, gri_range margin,
                        float *line)
{
    if (!source || step->mode == CONSTANT) {
        for (size_t i = margin.first * step->run; i < margin.end * step->run; i++)
            line[i] = value;
        return;
    }
    for (size_t i = margin.first; i < margin.end; i++) {
        int64_t position = source_of(step->mode, &step->axes[step->last], (int64_t)i);
        memcpy(line + i * step->run, source + (size_t)position * step->run,
               step->run * sizeof(float));
    }
}

static gr_status run_padding(const gri_tile *tile)
{
    const padding *step = tile->parameters;
    const padded_axis *axis = &step->axes[step->last];
    float value = tile->inputs[1] ? *gri_input_floats(tile, 1) : 0;
    gri_range lines = gri_split_part(&step->lines, tile->index);
    for (size_t i = lines.first; i < lines.end; i++) {
        const float *source = source_line(step, gri_input_floats(tile, 0), i);
        float *line = gri_output_floats(tile) + i * (size_t)axis->output * step->run;
        gri_range kept = {0, 0};
        if (source) {
            kept = (gri_range){(size_t)axis->before, (size_t)(axis->before + axis->input)};
            memcpy(line + kept.first * step->run, source,
                   gri_range_count(kept) * step->run * sizeof(float));
        }
        fill_margin(step, source, value, (gri_range){0, kept.first}, line);
        fill_margin(step, source, value, (gri_range){kept.end, (size_t)axis->output}, line);
    }
    return GR_OK;
}

bool gri_pads_without_cropping(const gri_leaf *leaf)
{
    const gr_tensor *pads = &leaf->inputs[PADS]->tensor;
    for (size_t i = 0; i < gr_tensor_count(pads); i++) {
        if (gri_load(pads, i).integer < 0)
            return false;
    }
    return leaf->inputs[DATA]->tensor.rank > 0;
}

static gr_status describe_padding(gri_lowering *lowering, const gri_leaf *leaf, padding *parameters)
{
    static const char *const modes[] = {"constant", "reflect", "edge", "wrap", NULL};
    const gri_value *input = leaf->inputs[DATA];
    int rank = input->tensor.rank;
    gri_call call;
    gri_axes axes = gri_first_axes(rank);
    GRI_TRY(gri_leaf_call(leaf, lowering->arena, &call, lowering->error));
    GRI_TRY(gri_choice_attribute(&call, "mode", modes, &parameters->mode));
    if (call.inputs[AXES])
        GRI_TRY(gri_read_axes(&call, AXES, rank, &axes));
    int64_t before[GR_MAX_RANK] = {0};
    for (int i = 0; i < axes.count; i++)
        before[axes.list[i]] = gri_load(call.inputs[PADS], (size_t)i).integer;
    for (int place = 0; place < rank; place++) {
        int axis = gri_axis_at(input->layout, rank, place);
        padded_axis padded = {input->tensor.shape[axis], call.outputs[0]->shape[axis],
                              before[axis]};
        parameters->axes[place] = padded;
        if (place == 0 || padded.input != padded.output) {
            parameters->last = place;
            parameters->run = gri_stride_of(input, axis);
        }
    }
    return GR_OK;
}

gr_status gri_lower_pad(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    padding parameters = {.run = 1};
    GRI_TRY(describe_padding(lowering, leaf, &parameters));
    size_t lines = 1;
    for (int place = 0; place < parameters.last; place++)
        lines *= (size_t)parameters.axes[place].output;
    double count = (double)gr_tensor_count(&leaf->outputs[0]->tensor);
    parameters.lines = gri_split_make(lines, 1, gri_tile_count(lowering->target, 0, 2 * count));
    gri_set_layout(leaf->outputs[0], leaf->inputs[DATA]->layout);
    gri_step step = {
        .kernel = "pad",
        .run = run_padding,
        GRI_PARAMETERS(parameters),
        .tiles = parameters.lines.parts,
        .inputs = (gri_value *[]){leaf->inputs[DATA], leaf->inputs[VALUE]},
        .input_count = 2,
        .outputs = leaf->outputs,
        .output_count = 1,
    };
    return gri_emit(lowering, &step);
}
