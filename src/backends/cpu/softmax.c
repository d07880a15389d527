/* Softmax and LogSoftmax on any axis, in the layout of its input. */
#include "backends/cpu/layout.h"
#include "backends/cpu/ops.h"
#include "backends/cpu/tiling.h"

enum {
    /* An exponential and three passes, in multiplications. */
    ELEMENT_COST = 30
};

/* Memory is [images][length][columns], and the rows of the grid are not used. */
typedef struct softmax {
    const gri_cpu_kernels *kernels;
    size_t length;
    bool takes_logarithm;
    gri_grid grid;
} softmax;

static gr_status run_softmax(const gri_tile *tile)
{
    const softmax *step = tile->parameters;
    const float *input = gri_input_floats(tile, 0);
    float *output = gri_output_floats(tile);
    gri_patch patch = gri_grid_patch(&step->grid, tile->index);
    size_t columns = step->grid.columns.extent;
    if (columns == 1) {
        size_t first = patch.images.first * step->length;
        step->kernels->softmax_rows(&(gri_map_call){input + first, output + first,
                                                    gri_range_count(patch.images), step->length,
                                                    step->length},
                                    step->takes_logarithm);
        return GR_OK;
    }
    for (size_t image = patch.images.first; image < patch.images.end; image++) {
        size_t first = image * step->length * columns + patch.columns.first;
        step->kernels->softmax_columns(&(gri_map_call){input + first, output + first, step->length,
                                                       gri_range_count(patch.columns), columns},
                                       step->takes_logarithm);
    }
    return GR_OK;
}

gr_status gri_lower_softmax(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    const gri_along_axis *along = leaf->parameters;
    const gri_value *input = leaf->inputs[0];
    size_t count = gr_tensor_count(&input->tensor);
    size_t length = (size_t)input->tensor.shape[along->axis];
    size_t columns = gri_stride_of(input, along->axis);
    softmax parameters = {
        .kernels = lowering->target->kernels,
        .length = length,
        .takes_logarithm = variant,
        .grid.images = {count / (length * columns), 1},
        .grid.rows = {1, 1},
        .grid.columns = {columns, GRI_LINE_FLOATS},
    };
    gri_grid_cut(&parameters.grid,
                 gri_tile_count(lowering->target, ELEMENT_COST * (double)count, 2 * (double)count));
    leaf->outputs[0]->layout = input->layout;
    gri_step step = {
        .kernel = variant ? "log_softmax" : "softmax",
        .run = run_softmax,
        GRI_PARAMETERS(parameters),
        .tiles = gri_grid_count(&parameters.grid),
        .inputs = leaf->inputs,
        .input_count = 1,
        .outputs = leaf->outputs,
        .output_count = 1,
        .in_place = 1,
        .flushes_denormals = true,
    };
    return gri_emit(lowering, &step);
}
