/* Convolutions and pools. Weights are read as ONNX lays them out, so they may be inputs. */
#include "backends/opencl/ops.h"

#include <math.h>

enum {
    IMAGE,
    WEIGHTS,
    BIAS,
};

/* With fewer filters in a group, too much of a tile would be empty. */
enum {
    LEAST_TILED_FILTERS = 8
};

/* No coordinate that a kernel works out is beyond that sum. */
bool gri_cl_window_fits(const gri_cl_device *device, const gr_operation *operation)
{
    (void)device;
    const gri_window *window = gri_cl_parameters(operation);
    for (int i = 0; i < GRI_WINDOW_AXES; i++) {
        const gri_window_axis *axis = &window->axes[i];
        double reach = (double)axis->input + (double)axis->output + (double)axis->stride +
                       fabs((double)axis->pad_before) + fabs((double)axis->pad_after) +
                       ((double)axis->kernel + 1) * (double)axis->dilation;
        if (reach > GRI_CL_MOST_ELEMENTS)
            return false;
    }
    return true;
}

static gri_cl_axis axis_of(const gri_window_axis *axis)
{
    return (gri_cl_axis){(int)axis->input,    (int)axis->output,   (int)axis->kernel,
                         (int)axis->stride,   (int)axis->dilation, (int)axis->pad_before,
                         (int)axis->pad_after};
}

static gri_cl_window window_of(const gr_operation *operation)
{
    const gri_window *window = gri_cl_parameters(operation);
    const gr_tensor *image = operation->inputs[IMAGE];
    return (gri_cl_window){
        gri_cl_epilogue_along(operation, 1),
        axis_of(&window->axes[GRI_DEPTH]),
        axis_of(&window->axes[GRI_HEIGHT]),
        axis_of(&window->axes[GRI_WIDTH]),
        .images = (int)image->shape[0],
        .groups = (int)window->groups,
        .channels = (int)(image->shape[1] / window->groups),
        .filters = (int)(operation->outputs[0]->shape[1] / window->groups),
        .counts_padding = window->count_padding,
    };
}

gr_status gri_cl_write_pool(gri_cl_draft *draft)
{
    gri_cl_window given = window_of(draft->operation);
    given.averages = draft->variant == GRI_CL_MEAN;
    draft->kernel->name = "pool";
    return GRI_CL_LAUNCH(draft, "pool", given.epilogue.count, &given, IMAGE, GRI_CL_OUTPUT);
}

/* Each group's weights, as `left` describes them, times its channels in each image. */
static gri_cl_product mix_channels(const gri_cl_window *window, gri_cl_factor left)
{
    int positions = window->z.input * window->y.input * window->x.input;
    int64_t planes = (int64_t)window->channels * positions;
    gri_cl_product product = {window->epilogue, GRI_CL_ONE_POSITION, left,
                              .right = {positions, 1, positions}, .depth = window->channels};
    gri_cl_sweep_add(&product.batch, window->groups, (int64_t)left.lines * window->channels,
                     planes);
    gri_cl_sweep_add(&product.batch, window->images, 0, planes * window->groups);
    return product;
}

static bool is_pointwise(gri_cl_axis axis)
{
    return axis.taps == 1 && axis.stride == 1 && axis.pad_before == 0 && axis.pad_after == 0;
}

gr_status gri_cl_write_convolution(gri_cl_draft *draft)
{
    const gr_operation *operation = draft->operation;
    gri_cl_window given = window_of(operation);
    int bias = gri_cl_optional_port(operation, BIAS);
    if (given.filters < LEAST_TILED_FILTERS) {
        draft->kernel->name = "conv.direct";
        return GRI_CL_LAUNCH(draft, "convolve_directly", given.epilogue.count, &given, IMAGE,
                             WEIGHTS, GRI_CL_EPILOGUE_PORTS(operation, bias));
    }
    /* A batch is better off below, where small images share a tile. */
    if (given.images == 1 && is_pointwise(given.z) && is_pointwise(given.y) &&
        is_pointwise(given.x))
        return gri_cl_multiply(
            draft, mix_channels(&given, (gri_cl_factor){given.filters, given.channels, 1}), WEIGHTS,
            IMAGE, bias);
    int columns = given.images * given.z.output * given.y.output * given.x.output;
    size_t members = gri_cl_tile_members(draft->device, given.groups, given.filters, columns);
    draft->kernel->name = "conv.tiles";
    return GRI_CL_LAUNCH(draft, "convolve_tiles", members, &given, IMAGE, WEIGHTS,
                         GRI_CL_EPILOGUE_PORTS(operation, bias));
}

/* ---- ConvTranspose. A product gives what each tap of each filter makes of each input position,
 * and each output then adds up the terms that fall on it. No work is spent on a stride's gaps. */

bool gri_cl_terms_fit(const gri_cl_device *device, const gr_operation *operation)
{
    const gr_tensor *weights = operation->inputs[WEIGHTS];
    size_t terms = gri_saturating_multiply(gri_extent_product(operation->outputs[0], 0, 2),
                                           (size_t)gri_stride(weights, 1));
    terms = gri_saturating_multiply(terms, (size_t)gri_stride(operation->inputs[IMAGE], 1));
    return gri_cl_can_hold(device, terms) && gri_cl_window_fits(device, operation);
}

gr_status gri_cl_write_transposed_convolution(gri_cl_draft *draft)
{
    const gr_operation *operation = draft->operation;
    gri_cl_window given = window_of(operation);
    int rows = (int)gri_stride(operation->inputs[WEIGHTS], 0);
    GRI_TRY(gri_cl_multiply_aside(draft, mix_channels(&given, (gri_cl_factor){rows, 1, rows}),
                                  WEIGHTS, IMAGE));
    draft->kernel->name = "conv.transposed";
    return GRI_CL_LAUNCH(draft, "add_overlaps", given.epilogue.count, &given, GRI_CL_OUTPUT + 1,
                         GRI_CL_EPILOGUE_PORTS(operation, gri_cl_optional_port(operation, BIAS)));
}
