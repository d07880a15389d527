/* Changes of layout and Transpose, which are one strided copy. */
#include "backends/cpu/layout.h"

#include "backends/cpu/ops.h"
#include "backends/cpu/tiling.h"

#include <string.h>

bool gri_layouts_coincide(const gr_tensor *tensor)
{
    return tensor->rank < 3 || tensor->shape[1] == 1 || gr_tensor_count(tensor) == 0 ||
           gri_extent_product(tensor, 2, tensor->rank) == 1;
}

void gri_set_layout(gri_value *value, int layout)
{
    value->layout = gri_layouts_coincide(&value->tensor) ? GRI_ROW_MAJOR : layout;
}

int gri_axis_at(int layout, int rank, int place)
{
    if (layout == GRI_ROW_MAJOR || place == 0)
        return place;
    return place == rank - 1 ? 1 : place + 1;
}

size_t gri_stride_of(const gri_value *value, int axis)
{
    const gr_tensor *tensor = &value->tensor;
    size_t stride = 1;
    for (int place = tensor->rank - 1; place >= 0; place--) {
        int inner = gri_axis_at(value->layout, tensor->rank, place);
        if (inner == axis)
            break;
        stride *= (size_t)tensor->shape[inner];
    }
    return stride;
}

/* Axis 0 of the sweep is contiguous in the output. If another is in the input, that is axis 1. */
typedef struct reorder {
    const gri_cpu_kernels *kernels;
    gri_sweep sweep;
    gri_grid grid;
} reorder;

static void copy_row(float *output, const float *input, size_t stride, size_t count)
{
    if (stride == 1) {
        memcpy(output, input, count * sizeof(float));
        return;
    }
    for (size_t i = 0; i < count; i++)
        output[i] = input[i * stride];
}

static gr_status run_reorder(const gri_tile *tile)
{
    const reorder *step = tile->parameters;
    const float *input = tile->inputs[0]->data;
    const size_t *column = step->sweep.axes[0].strides;
    const size_t *row = step->sweep.axes[1].strides;
    gri_patch patch = gri_grid_patch(&step->grid, tile->index);
    for (size_t image = patch.images.first; image < patch.images.end; image++) {
        size_t offsets[GRI_SWEEP_OPERANDS];
        gri_sweep_locate(&step->sweep, 2, image, offsets);
        for (size_t i = 0; i < GRI_SWEEP_OPERANDS; i++)
            offsets[i] += patch.rows.first * row[i] + patch.columns.first * column[i];
        gri_transpose_call call = {
            .input = input + offsets[GRI_SWEEP_A],
            .input_pitch = column[GRI_SWEEP_A],
            .output = gri_output_floats(tile) + offsets[GRI_SWEEP_OUTPUT],
            .output_pitch = row[GRI_SWEEP_OUTPUT],
            .rows = gri_range_count(patch.rows),
            .columns = gri_range_count(patch.columns),
        };
        if (call.input_pitch != 1 && row[GRI_SWEEP_A] == 1) {
            step->kernels->transpose(&call);
            continue;
        }
        for (size_t r = 0; r < call.rows; r++)
            copy_row(call.output + r * call.output_pitch, call.input + r * row[GRI_SWEEP_A],
                     call.input_pitch, call.columns);
    }
    return GR_OK;
}

gr_status gri_emit_reorder(gri_lowering *lowering, const char *kernel, const gri_sweep *sweep,
                           gri_value *input, gri_value *output)
{
    reorder parameters = {.kernels = lowering->target->kernels, .sweep = *sweep};
    gri_sweep_axis *axes = parameters.sweep.axes;
    bool turns = axes[0].strides[GRI_SWEEP_A] != 1;
    for (size_t i = 2; turns && i < sweep->rank; i++) {
        if (axes[i].strides[GRI_SWEEP_A] == 1) {
            axes[1] = sweep->axes[i];
            axes[i] = sweep->axes[1];
        }
    }
    parameters.grid = (gri_grid){
        .images = {gri_sweep_count(&parameters.sweep, 2), 1},
        .rows = {axes[1].extent, turns ? GRI_LINE_FLOATS : 1},
        .columns = {axes[0].extent, GRI_LINE_FLOATS},
    };
    double count = (double)gri_sweep_count(sweep, 0);
    gri_grid_cut(&parameters.grid, gri_tile_count(lowering->target, 0, 2 * count));
    gri_step step = {
        .kernel = kernel,
        .run = run_reorder,
        GRI_PARAMETERS(parameters),
        .tiles = gri_grid_count(&parameters.grid),
        .inputs = &input,
        .input_count = 1,
        .outputs = &output,
        .output_count = 1,
    };
    return gri_emit_preparation(lowering, &step);
}

/* Output axis i is input axis order[i]; NULL leaves the axes as they are. */
static gri_sweep permuted_sweep(const gri_value *input, const gri_value *output, const int *order)
{
    const gr_tensor *tensor = &output->tensor;
    gri_sweep sweep = gri_sweep_make();
    for (int place = tensor->rank - 1; place >= 0; place--) {
        int axis = gri_axis_at(output->layout, tensor->rank, place);
        gri_sweep_add(&sweep, (size_t)tensor->shape[axis],
                      gri_stride_of(input, order ? order[axis] : axis), 0);
    }
    return sweep;
}

gr_status gri_require_layout(gri_lowering *lowering, gri_value **value, int layout)
{
    gri_value *source = *value;
    if (!source || source->layout == layout || gri_layouts_coincide(&source->tensor))
        return GR_OK;
    if (!source->twin) {
        gri_value *twin;
        GRI_TRY(gri_new_value(lowering, &source->tensor, &twin));
        twin->layout = layout;
        gri_sweep sweep = permuted_sweep(source, twin, NULL);
        const char *kernel = layout == GRI_ROW_MAJOR ? "layout.row_major" : "layout.channels_last";
        GRI_TRY(gri_emit_reorder(lowering, kernel, &sweep, source, twin));
        twin->twin = source;
        source->twin = twin;
    }
    *value = source->twin;
    return GR_OK;
}

gr_status gri_view_as_matrix(gri_lowering *lowering, gri_value **value)
{
    gri_value *given = *value;
    GRI_TRY(gri_require_layout(lowering, &given, GRI_ROW_MAJOR));
    int last = given->tensor.rank - 1;
    int64_t rows = (int64_t)gri_extent_product(&given->tensor, 0, last);
    gr_tensor like = gr_tensor_wrap(NULL, GR_FLOAT32, GR_INTS(rows, given->tensor.shape[last]));
    GRI_TRY(gri_new_value(lowering, &like, value));
    return gri_emit_view(lowering, given, *value);
}

/* It moves nothing if the input's bytes are already the output's, in either layout. */
gr_status gri_lower_transpose(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_permutation *permutation = leaf->parameters;
    gri_value *input = leaf->inputs[0];
    gri_value *output = leaf->outputs[0];
    gri_set_layout(output, GRI_CHANNELS_LAST);
    gri_sweep sweep = permuted_sweep(input, output, permutation->order);
    if (sweep.rank > 1) {
        output->layout = GRI_ROW_MAJOR;
        sweep = permuted_sweep(input, output, permutation->order);
    }
    return sweep.rank > 1 ? gri_emit_reorder(lowering, "transpose", &sweep, input, output)
                          : gri_emit_view(lowering, input, output);
}
