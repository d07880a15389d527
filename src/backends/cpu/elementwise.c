/* Ops that work element by element, with broadcasting. They keep the layout of their inputs. */
#include "backends/cpu/layout.h"
#include "backends/cpu/ops.h"
#include "backends/cpu/tiling.h"

#include <math.h>

typedef struct mapping {
    const gri_cpu_kernels *kernels;
    gri_split elements;
    gri_activation activation;
    gri_unary function; /* if there is no activation */
} mapping;

static gr_status run_mapping(const gri_tile *tile)
{
    const mapping *step = tile->parameters;
    gri_range range = gri_split_part(&step->elements, tile->index);
    gri_map_call call = {
        .input = gri_input_floats(tile, 0) + range.first,
        .output = gri_output_floats(tile) + range.first,
        .rows = 1,
        .length = gri_range_count(range),
    };
    if (step->activation.kind != GRI_NO_ACTIVATION)
        step->kernels->activate(&call, step->activation);
    else
        step->kernels->unary(&call, step->function);
    return GR_OK;
}

static gr_status emit_mapping(gri_lowering *lowering, gri_leaf *leaf, mapping parameters,
                              bool computes)
{
    /* What the dearer functions cost, in multiplications. */
    const double cost = computes ? 20 : 0;
    size_t count = gr_tensor_count(&leaf->outputs[0]->tensor);
    size_t tiles = gri_tile_count(lowering->target, cost * (double)count, 2 * (double)count);
    parameters.kernels = lowering->target->kernels;
    parameters.elements = gri_split_make(count, GRI_LINE_FLOATS, tiles);
    leaf->outputs[0]->layout = leaf->inputs[0]->layout;
    gri_step step = {
        .kernel = "unary",
        .run = run_mapping,
        GRI_PARAMETERS(parameters),
        .tiles = parameters.elements.parts,
        .inputs = leaf->inputs,
        .input_count = 1,
        .outputs = leaf->outputs,
        .output_count = 1,
        .in_place = 1,
        .flushes_denormals = computes,
    };
    return gri_emit(lowering, &step);
}

gr_status gri_lower_activation(gri_lowering *lowering, gri_leaf *leaf, gri_activation activation)
{
    return emit_mapping(lowering, leaf, (mapping){.activation = activation},
                        activation.kind != GRI_CLAMP);
}

gr_status gri_lower_unary(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    return emit_mapping(lowering, leaf, (mapping){.function = (gri_unary)variant},
                        variant != GRI_NEGATE && variant != GRI_ABSOLUTE);
}

/* A kernel call covers the sweep's two innermost axes. */
typedef struct combining {
    const gri_cpu_kernels *kernels;
    gri_binary function;
    size_t shift_offset;
    gri_sweep sweep;
    gri_grid grid;
} combining;

static gr_status run_combining(const gri_tile *tile)
{
    const combining *step = tile->parameters;
    const size_t *column = step->sweep.axes[0].strides;
    const size_t *row = step->sweep.axes[1].strides;
    gri_patch patch = gri_grid_patch(&step->grid, tile->index);
    for (size_t image = patch.images.first; image < patch.images.end; image++) {
        size_t offsets[GRI_SWEEP_OPERANDS];
        gri_sweep_locate(&step->sweep, 2, image, offsets);
        for (size_t i = 0; i < GRI_SWEEP_OPERANDS; i++)
            offsets[i] += patch.rows.first * row[i] + patch.columns.first * column[i];
        gri_binary_call call = {
            .a = {gri_input_floats(tile, 0) + offsets[GRI_SWEEP_A], row[GRI_SWEEP_A],
                  column[GRI_SWEEP_A] == 0},
            .b = {gri_input_floats(tile, 1) + offsets[GRI_SWEEP_B], row[GRI_SWEEP_B],
                  column[GRI_SWEEP_B] == 0},
            .shift_offset = step->shift_offset,
            .output = gri_output_floats(tile) + offsets[GRI_SWEEP_OUTPUT],
            .rows = gri_range_count(patch.rows),
            .length = gri_range_count(patch.columns),
            .output_pitch = row[GRI_SWEEP_OUTPUT],
        };
        step->kernels->binary(&call, step->function);
    }
    return GR_OK;
}

static gr_status emit_combining(gri_lowering *lowering, gri_leaf *leaf, combining parameters,
                                gri_value *const inputs[2])
{
    const gri_sweep *sweep = &parameters.sweep;
    size_t count = gri_sweep_count(sweep, 0);
    parameters.kernels = lowering->target->kernels;
    parameters.grid = (gri_grid){
        .images = {gri_sweep_count(sweep, 2), 1},
        .rows = {sweep->axes[1].extent, 1},
        .columns = {sweep->axes[0].extent, GRI_LINE_FLOATS},
    };
    gri_grid_cut(&parameters.grid, gri_tile_count(lowering->target, 0, 3 * (double)count));
    bool normalises = parameters.function == GRI_SCALE_AND_SHIFT;
    gri_step step = {
        .kernel = normalises ? "batch_norm" : "binary",
        .run = run_combining,
        GRI_PARAMETERS(parameters),
        .tiles = gri_grid_count(&parameters.grid),
        .inputs = inputs,
        .input_count = 2,
        .outputs = leaf->outputs,
        .output_count = 1,
        .flushes_denormals =
            parameters.function != GRI_MAXIMUM && parameters.function != GRI_MINIMUM,
    };
    for (size_t i = 0; i < (normalises ? 1 : 2); i++)
        step.in_place |= gr_tensor_count(&inputs[i]->tensor) == count ? 1U << i : 0;
    return gri_emit(lowering, &step);
}

/* The stride of an operand along an axis of the output; 0 where it is broadcast. */
static size_t broadcast_stride(const gri_value *operand, int output_rank, int output_axis)
{
    int axis = output_axis - (output_rank - operand->tensor.rank);
    return axis < 0 || operand->tensor.shape[axis] == 1 ? 0 : gri_stride_of(operand, axis);
}

/* Whether an operand of lower rank, read row-major, is in order for a channels-last output. */
static bool suits_channels_last(const gr_tensor *operand, int output_rank)
{
    int channel_axis = 1 - (output_rank - operand->rank);
    return channel_axis < 0 || operand->shape[0] == 1 ||
           gri_extent_product(operand, 1, operand->rank) == 1;
}

static int binary_layout(gri_value *const inputs[2], int rank)
{
    int layout = GRI_ROW_MAJOR;
    for (size_t i = 0; i < 2; i++) {
        const gr_tensor *operand = &inputs[i]->tensor;
        if (operand->rank < rank && !suits_channels_last(operand, rank))
            return GRI_ROW_MAJOR;
        if (operand->rank == rank && inputs[i]->layout == GRI_CHANNELS_LAST)
            layout = GRI_CHANNELS_LAST;
    }
    return layout;
}

gr_status gri_lower_binary(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    gri_value *inputs[] = {leaf->inputs[0], leaf->inputs[1]};
    gri_value *output = leaf->outputs[0];
    int rank = output->tensor.rank;
    gri_set_layout(output, binary_layout(inputs, rank));
    for (size_t i = 0; i < 2; i++) {
        int layout = inputs[i]->tensor.rank == rank ? output->layout : GRI_ROW_MAJOR;
        GRI_TRY(gri_require_layout(lowering, &inputs[i], layout));
    }
    combining parameters = {.function = (gri_binary)variant, .sweep = gri_sweep_make()};
    for (int place = rank - 1; place >= 0; place--) {
        int axis = gri_axis_at(output->layout, rank, place);
        gri_sweep_add(&parameters.sweep, (size_t)output->tensor.shape[axis],
                      broadcast_stride(inputs[0], rank, axis),
                      broadcast_stride(inputs[1], rank, axis));
    }
    return emit_combining(lowering, leaf, parameters, inputs);
}

/* From the scale, bias, mean and variance, a row of factors and a row of shifts. */
static gr_status run_batch_norm_terms(const gri_tile *tile)
{
    const gri_batch_norm *norm = tile->parameters;
    size_t channels = gr_tensor_count(tile->inputs[0]);
    float *terms = gri_output_floats(tile);
    for (size_t c = 0; c < channels; c++) {
        double deviation = sqrt((double)gri_input_floats(tile, 3)[c] + norm->epsilon);
        double factor = gri_input_floats(tile, 0)[c] / deviation;
        terms[c] = (float)factor;
        terms[channels + c] =
            (float)(gri_input_floats(tile, 1)[c] - gri_input_floats(tile, 2)[c] * factor);
    }
    return GR_OK;
}

gr_status gri_lower_batch_norm(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_batch_norm *norm = leaf->parameters;
    gri_value *inputs[] = {leaf->inputs[0], NULL};
    const gr_tensor *input = &inputs[0]->tensor;
    size_t channels = gr_tensor_count(&leaf->inputs[1]->tensor);
    gr_tensor like = gr_tensor_wrap(NULL, GR_FLOAT32, GR_INTS(2, (int64_t)channels));
    GRI_TRY(gri_new_value(lowering, &like, &inputs[1]));
    gri_step terms = {
        .kernel = "batch_norm.terms",
        .run = run_batch_norm_terms,
        GRI_PARAMETERS(*norm),
        .tiles = 1,
        .inputs = leaf->inputs + 1,
        .input_count = 4,
        .outputs = &inputs[1],
        .output_count = 1,
    };
    GRI_TRY(gri_emit_preparation(lowering, &terms));

    leaf->outputs[0]->layout = inputs[0]->layout;
    combining parameters = {
        .function = GRI_SCALE_AND_SHIFT,
        .shift_offset = channels,
        .sweep = gri_sweep_make(),
    };
    for (int place = input->rank - 1; place >= 0; place--) {
        int axis = gri_axis_at(inputs[0]->layout, input->rank, place);
        gri_sweep_add(&parameters.sweep, (size_t)input->shape[axis], gri_stride_of(inputs[0], axis),
                      axis == 1);
    }
    return emit_combining(lowering, leaf, parameters, inputs);
}
