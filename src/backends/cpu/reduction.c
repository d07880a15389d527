/* Reductions over axes that are neighbours in memory. */
#include "backends/cpu/layout.h"
#include "backends/cpu/ops.h"
#include "backends/cpu/tiling.h"

/* The input is [images][length][columns], and the output [images][columns]. */
typedef struct folded_shape {
    size_t images;
    size_t length;
    size_t columns;
} folded_shape;

/* False if a kept axis lies between two reduced ones. */
static bool fold_shape(const gri_leaf *leaf, int layout, folded_shape *shape)
{
    const gri_reduction *reduction = leaf->parameters;
    const gr_tensor *input = &leaf->inputs[0]->tensor;
    *shape = (folded_shape){1, 1, 1};
    for (int place = input->rank - 1; place >= 0; place--) {
        int axis = gri_axis_at(layout, input->rank, place);
        size_t extent = (size_t)input->shape[axis];
        if (!reduction->reduced[axis])
            *(shape->length > 1 ? &shape->images : &shape->columns) *= extent;
        else if (shape->images == 1 || extent == 1)
            shape->length *= extent;
        else
            return false;
    }
    return true;
}

bool gri_reduces_neighbouring_axes(const gri_leaf *leaf)
{
    const gri_reduction *reduction = leaf->parameters;
    bool reduces = false;
    for (int axis = 0; axis < leaf->inputs[0]->tensor.rank; axis++)
        reduces = reduces || reduction->reduced[axis];
    folded_shape shape;
    return reduces && fold_shape(leaf, GRI_ROW_MAJOR, &shape);
}

typedef struct folding {
    const gri_cpu_kernels *kernels;
    gri_fold fold;
    float divisor;
    bool takes_root;
    size_t length;
    gri_grid grid; /* its rows are not used */
} folding;

static void finish_results(const folding *step, float *results, size_t count)
{
    if (step->takes_root)
        step->kernels->unary(&(gri_map_call){results, results, 1, count, count}, GRI_SQUARE_ROOT,
                             0);
}

static gr_status run_folding(const gri_tile *tile)
{
    const folding *step = tile->parameters;
    const float *input = gri_input_floats(tile, 0);
    float *output = gri_output_floats(tile);
    gri_patch patch = gri_grid_patch(&step->grid, tile->index);
    size_t columns = step->grid.columns.extent;
    gri_reduce_call call = {.fold = step->fold, .divisor = step->divisor};
    if (columns == 1) {
        size_t first = patch.images.first;
        call.block = (gri_map_call){input + first * step->length, output + first,
                                    gri_range_count(patch.images), step->length, step->length};
        step->kernels->reduce_rows(&call);
        finish_results(step, call.block.output, call.block.rows);
        return GR_OK;
    }
    for (size_t image = patch.images.first; image < patch.images.end; image++) {
        call.block = (gri_map_call){input + image * step->length * columns + patch.columns.first,
                                    output + image * columns + patch.columns.first, step->length,
                                    gri_range_count(patch.columns), columns};
        step->kernels->reduce_columns(&call);
        finish_results(step, call.block.output, call.block.length);
    }
    return GR_OK;
}

/* Whether the input's own layout serves. Without the batch axis, the output's axis 1 would not be
 * the channels. */
static bool stays_channels_last(const gri_leaf *leaf, folded_shape *shape)
{
    const gri_reduction *reduction = leaf->parameters;
    const gri_value *input = leaf->inputs[0];
    bool keeps_batch =
        !reduction->reduced[0] || leaf->outputs[0]->tensor.rank == input->tensor.rank;
    return input->layout == GRI_CHANNELS_LAST && keeps_batch &&
           fold_shape(leaf, GRI_CHANNELS_LAST, shape);
}

gr_status gri_lower_reduction(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    const gri_reduction *reduction = leaf->parameters;
    gri_value *input = leaf->inputs[0];
    folded_shape shape;
    if (!stays_channels_last(leaf, &shape)) {
        fold_shape(leaf, GRI_ROW_MAJOR, &shape);
        GRI_TRY(gri_require_layout(lowering, &input, GRI_ROW_MAJOR));
    } else if (!reduction->reduced[1]) {
        gri_set_layout(leaf->outputs[0], GRI_CHANNELS_LAST);
    }
    folding parameters = {
        .kernels = lowering->target->kernels,
        .fold = (gri_fold)(variant & ~(GRI_THEN_DIVIDE | GRI_THEN_ROOT)),
        .divisor = variant & GRI_THEN_DIVIDE ? (float)shape.length : 1,
        .takes_root = variant & GRI_THEN_ROOT,
        .length = shape.length,
        .grid = {{shape.images, 1}, {1, 1}, {shape.columns, GRI_LINE_FLOATS}},
    };
    gri_grid_cut(&parameters.grid,
                 gri_tile_count(lowering->target, 0, (double)gr_tensor_count(&input->tensor)));
    gri_step step = {
        .kernel = "reduce",
        .run = run_folding,
        GRI_PARAMETERS(parameters),
        .tiles = gri_grid_count(&parameters.grid),
        .inputs = &input,
        .input_count = 1,
        .outputs = leaf->outputs,
        .output_count = 1,
        .flushes_denormals = parameters.fold != GRI_LARGEST && parameters.fold != GRI_SMALLEST,
    };
    return gri_emit(lowering, &step);
}
