/* Dense and grouped 8-bit convolution, as a matrix product whose rows are the output pixels. A tile
 * stages the input of its patch as a strip: channels last, and padded with the zero point. */
#include "backends/cpu/int8/gemm.h"
#include "backends/cpu/layout.h"

#include <string.h>

/* A strip holds all the positions that its windows span. Where those would be mostly gaps, it is
 * unrolled: it holds the taps of one window after another. */
typedef struct strip_axis {
    gri_window_axis window;
    bool unrolled;
} strip_axis;

typedef struct convolution {
    gri_int8_gemm gemm;
    gri_window_axis depth; /* each plane of the output is an image of the grid */
    strip_axis height;
    strip_axis width;
    size_t channels;    /* of the input */
    size_t pixel_bytes; /* in the strip */
    bool stages;        /* if not, the windows are single pixels, read where they lie */
} convolution;

static size_t output_step(const strip_axis *axis)
{
    return (size_t)(axis->unrolled ? axis->window.kernel : axis->window.stride);
}

static size_t tap_step(const strip_axis *axis)
{
    return axis->unrolled ? 1 : (size_t)axis->window.dilation;
}

static size_t span_of(const strip_axis *axis, size_t outputs)
{
    return (outputs - 1) * output_step(axis) + (size_t)(axis->window.kernel - 1) * tap_step(axis) +
           1;
}

static strip_axis strip_axis_for(gri_window_axis window, size_t outputs)
{
    double span = (double)(outputs - 1) * (double)window.stride +
                  (double)(window.kernel - 1) * (double)window.dilation + 1;
    return (strip_axis){window, span > (double)outputs * (double)window.kernel};
}

/* A row of the input, in the plane that a tap reads for an image; NULL in the padding. */
static const uint8_t *line_at(const convolution *step, const gri_tile *tile, size_t image,
                              size_t tap_plane, int64_t y)
{
    size_t planes = (size_t)step->depth.output;
    int64_t z = gri_tap_position(&step->depth, image % planes, tap_plane);
    int64_t height = step->height.window.input;
    if (z < 0 || z >= step->depth.input || y < 0 || y >= height)
        return NULL;
    size_t line = (size_t)(((int64_t)(image / planes) * step->depth.input + z) * height + y);
    return (const uint8_t *)tile->inputs[GRI_INT8_INPUT]->data +
           line * (size_t)step->width.window.input * step->channels;
}

/* Evenly spaced pixels of a strip's row, and where they come from. */
typedef struct pixel_run {
    int64_t first; /* in the input's row */
    size_t input_step;
    size_t count;
    uint8_t *target;
    size_t target_step;
} pixel_run;

static void pad(const convolution *step, gri_int8_operand input, pixel_run run, gri_range pixels)
{
    const gri_int8_kernels *kernels = step->gemm.packed.kernels;
    for (size_t i = pixels.first; i < pixels.end; i++) {
        uint8_t *pixel = run.target + i * run.target_step * step->pixel_bytes;
        if (kernels->format.input_bytes == 1)
            memset(pixel, gri_staging_flip(kernels, input.zero_point), step->channels);
        for (size_t channel = 0; kernels->format.input_bytes == 2 && channel < step->channels;
             channel++)
            ((int16_t *)pixel)[channel] = input.zero_point;
    }
}

static void stage_run(const convolution *step, gri_int8_operand input, const uint8_t *line,
                      pixel_run run)
{
    const gri_int8_kernels *kernels = step->gemm.packed.kernels;
    gri_range inside = gri_steps_inside(run.first, (int64_t)run.input_step, line ? run.count : 0,
                                        step->width.window.input);
    pad(step, input, run, (gri_range){0, inside.first});
    pad(step, input, run, (gri_range){inside.end, run.count});
    size_t count = gri_range_count(inside);
    if (!line || count == 0)
        return;
    bool is_dense = run.input_step == 1 && run.target_step == 1;
    size_t first = (size_t)(run.first + (int64_t)inside.first * (int64_t)run.input_step);
    kernels->stage(&(gri_int8_stage_call){
        .input = line + first * step->channels,
        .input_pitch = run.input_step * step->channels,
        .output = run.target + inside.first * run.target_step * step->pixel_bytes,
        .output_pitch = run.target_step * step->pixel_bytes,
        .rows = is_dense ? 1 : count,
        .length = (is_dense ? count : 1) * step->channels,
        .flip = gri_staging_flip(kernels, input.flip),
    });
}

static void stage_line(const convolution *step, gri_int8_operand input, const uint8_t *line,
                       gri_range columns, uint8_t *target)
{
    const gri_window_axis *width = &step->width.window;
    size_t count = gri_range_count(columns);
    if (!step->width.unrolled) {
        stage_run(step, input, line,
                  (pixel_run){gri_tap_position(width, columns.first, 0), 1,
                              span_of(&step->width, count), target, 1});
        return;
    }
    for (size_t tap = 0; tap < (size_t)width->kernel; tap++)
        stage_run(step, input, line,
                  (pixel_run){gri_tap_position(width, columns.first, tap), (size_t)width->stride,
                              count, target + tap * step->pixel_bytes, (size_t)width->kernel});
}

static size_t line_bytes(const convolution *step, const gri_patch *patch)
{
    return gri_saturating_multiply(span_of(&step->width, gri_range_count(patch->columns)),
                                   step->pixel_bytes);
}

static void stage_strip(const convolution *step, const gri_tile *tile, const gri_patch *patch,
                        size_t image, uint8_t *strip)
{
    const gri_window_axis *height = &step->height.window;
    gri_int8_operand input = gri_int8_finish_of(tile).input;
    size_t lines = span_of(&step->height, gri_range_count(patch->rows));
    size_t taps = step->height.unrolled ? (size_t)height->kernel : 0;
    for (size_t plane = 0; plane < (size_t)step->depth.kernel; plane++) {
        for (size_t i = 0; i < lines; i++, strip += line_bytes(step, patch)) {
            int64_t y = taps ? gri_tap_position(height, patch->rows.first + i / taps, i % taps)
                             : gri_tap_position(height, patch->rows.first, 0) + (int64_t)i;
            stage_line(step, input, line_at(step, tile, image, plane, y), patch->columns, strip);
        }
    }
}

static void list_strip(const convolution *step, const gri_patch *patch, gri_int8_scratch scratch)
{
    size_t pitch = line_bytes(step, patch);
    size_t pixel_pitch = output_step(&step->width) * step->pixel_bytes;
    size_t columns = gri_range_count(patch->columns);
    for (size_t row = 0; row < gri_range_count(patch->rows); row++) {
        const uint8_t *first = scratch.staged + row * output_step(&step->height) * pitch;
        for (size_t i = 0; i < columns; i++)
            *scratch.rows++ = first + i * pixel_pitch;
    }
    size_t lines = span_of(&step->height, gri_range_count(patch->rows));
    size_t tap_rows = (size_t)step->height.window.kernel;
    size_t per_row = step->gemm.packed.segments / tap_rows / (size_t)step->depth.kernel;
    for (size_t segment = 0; segment < step->gemm.packed.segments; segment++) {
        size_t tap_row = segment / per_row;
        size_t line = tap_row / tap_rows * lines + tap_row % tap_rows * tap_step(&step->height);
        scratch.offsets[segment] =
            line * pitch + segment % per_row * tap_step(&step->width) * step->pixel_bytes;
    }
}

static void list_pixels(const convolution *step, const gri_tile *tile, const gri_patch *patch,
                        size_t image, gri_int8_scratch scratch)
{
    size_t pitch = (size_t)step->width.window.stride * step->channels;
    gri_range columns = patch->columns;
    for (size_t row = patch->rows.first; row < patch->rows.end; row++) {
        const uint8_t *line =
            line_at(step, tile, image, 0, gri_tap_position(&step->height.window, row, 0));
        for (size_t column = columns.first; column < columns.end; column++)
            *scratch.rows++ = line + column * pitch;
    }
    scratch.offsets[0] = 0;
}

static gr_status run_convolution(const gri_tile *tile)
{
    const convolution *step = tile->parameters;
    const gri_grid *grid = &step->gemm.tiles.grid;
    gri_patch patch = gri_product_patch(&step->gemm.tiles, tile->index);
    gri_int8_scratch scratch = gri_int8_scratch_of(&step->gemm, tile);
    for (size_t image = patch.images.first; image < patch.images.end; image++) {
        if (step->stages) {
            stage_strip(step, tile, &patch, image, scratch.staged);
            list_strip(step, &patch, scratch);
        } else {
            list_pixels(step, tile, &patch, image, scratch);
        }
        size_t line = image * grid->rows.extent + patch.rows.first;
        gri_int8_rows rows = {line * grid->columns.extent + patch.columns.first,
                              gri_range_count(patch.rows) * gri_range_count(patch.columns)};
        gri_int8_multiply(&step->gemm, tile, rows);
    }
    return GR_OK;
}

static bool is_pointwise(const gri_window *window)
{
    for (size_t i = 0; i < GRI_WINDOW_AXES; i++) {
        const gri_window_axis *axis = &window->axes[i];
        if (axis->kernel > 1 || axis->pad_before > 0 || axis->pad_after > 0)
            return false;
    }
    return true;
}

static gr_status lower_dense(gri_lowering *lowering, gri_leaf *leaf, const gri_window *window,
                             const gri_int8_product *product)
{
    const gr_tensor *input = &product->ports[GRI_QUANTIZED_INPUT]->tensor;
    const gri_window_axis *axes = window->axes;
    size_t group_channels = (size_t)(input->shape[1] / window->groups);
    strip_axis width = strip_axis_for(axes[GRI_WIDTH], (size_t)axes[GRI_WIDTH].output);
    size_t taps = product->matrices.depth / group_channels;
    bool rows_are_whole = window->groups == 1 && tap_step(&width) == 1;
    size_t segments = rows_are_whole ? taps / (size_t)axes[GRI_WIDTH].kernel : taps;
    const gri_int8_kernels *kernels =
        gri_int8_kernels_for(lowering->target, product, taps, segments);
    convolution parameters = {
        .gemm.grouped = true,
        .depth = axes[GRI_DEPTH],
        .width = width,
        .channels = (size_t)input->shape[1],
        .pixel_bytes = (size_t)input->shape[1] * kernels->format.input_bytes,
        .stages =
            !is_pointwise(window) || !gri_needs_no_staging(kernels, input->type, group_channels),
    };
    parameters.gemm.packed = gri_int8_panels_make(kernels, product, taps, segments);
    gri_int8_gemm_plan(&parameters.gemm, lowering->target, gri_pixel_grid(window, input->shape[0]),
                       gri_fresh_pixels(window) * parameters.channels);

    gri_patch largest = gri_grid_largest(&parameters.gemm.tiles.grid);
    parameters.height = strip_axis_for(axes[GRI_HEIGHT], largest.rows.end);
    size_t lines = gri_saturating_multiply((size_t)axes[GRI_DEPTH].kernel,
                                           span_of(&parameters.height, largest.rows.end));
    const char *kernel = taps == 1 ? "int8.conv.pointwise" : "int8.conv.dense";
    gri_step step = {
        .kernel = window->groups > 1 ? "int8.conv.grouped" : kernel,
        .run = run_convolution,
        GRI_PARAMETERS(parameters),
        .scratch_bytes = parameters.stages
                             ? gri_saturating_multiply(lines, line_bytes(&parameters, &largest))
                             : 0,
        .outputs = leaf->outputs,
    };
    return gri_emit_int8_gemm(lowering, &parameters.gemm, product, step);
}

gr_status gri_lower_int8_convolution(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_integer_convolution *given = leaf->parameters;
    const gri_window *window = &given->window;
    gri_int8_product product = {.result = given->result};
    gri_list_quantized_ports(leaf, product.ports);
    GRI_TRY(gri_require_layout(lowering, &product.ports[GRI_QUANTIZED_INPUT], GRI_CHANNELS_LAST));
    GRI_TRY(gri_require_layout(lowering, &product.ports[GRI_QUANTIZED_WEIGHTS], GRI_ROW_MAJOR));
    gri_set_layout(leaf->outputs[0], GRI_CHANNELS_LAST);
    const gr_tensor *filter = &product.ports[GRI_QUANTIZED_WEIGHTS]->tensor;
    product.matrices = (gri_int8_matrices){
        .count = (size_t)window->groups,
        .columns = (size_t)(filter->shape[0] / window->groups),
        .depth = gri_extent_product(filter, 1, filter->rank),
        .by_column = true,
    };
    if (window->groups > 1 && filter->shape[1] == 1 && filter->rank <= 4)
        return gri_lower_int8_depthwise(lowering, leaf, &product);
    if (gri_suits_int8_winograd(leaf, &product, lowering->target))
        return gri_lower_int8_winograd(lowering, leaf, &product);
    return lower_dense(lowering, leaf, window, &product);
}
