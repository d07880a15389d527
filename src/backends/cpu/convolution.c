/* Dense and grouped convolution, as a matrix product whose rows are the output pixels. A tile lists
 * where the segments of each pixel's window lie, in one of two ways:
 *
 *  - In place. A segment is the channels of one input pixel, or of one piece of it, or zeros for
 *    the padding.
 *  - In a strip. With few channels such segments are too short, so the tile copies its input into
 *    scratch, padded and channels last. There a whole row of the window is one segment. The copy
 *    reads either layout, so that a network's first layer needs no conversion. */
#include "backends/cpu/approximation.h"
#include "backends/cpu/chain.h"
#include "backends/cpu/layout.h"

#include <string.h>

enum {
    /* Up to here, changing segment after every pixel costs more than copying the strip. */
    STRIP_MOST_CHANNELS = 8
};

typedef struct convolution {
    gri_gemm gemm;
    gri_window_axis depth; /* each plane of the output is an image of the grid */
    gri_window_axis height;
    gri_window_axis width;
    gri_gaps row_gaps; /* the axes' outputs are only the lines that these leave */
    gri_gaps column_gaps;
    size_t channels; /* of the input */
    gri_piece_list pieces;
    bool in_strips;
    size_t channel_stride; /* in the input of a strip */
    size_t pixel_stride;
    size_t streamed_pixels; /* of a pointwise input too large for the cache, or else 0 */
    size_t table_bytes;     /* scratch holds the table, and then the zeros or the strip */
    size_t band_rows;       /* in a chain, those that are listed at a time */
} convolution;

/* What a tile, or a band of a chain, computes. */
typedef struct share {
    gri_patch patch;
    gri_range panels;
    size_t input_origin;
    size_t output_origin;
} share;

/* The input plane that one plane of the window reads for an image, counted through the batch; -1 in
 * the padding. */
static int64_t plane_at(const convolution *step, size_t image, size_t tap_plane)
{
    size_t planes = (size_t)step->depth.output;
    int64_t z = gri_tap_position(&step->depth, image % planes, tap_plane);
    return z < 0 || z >= step->depth.input ? -1 : (int64_t)(image / planes) * step->depth.input + z;
}

static void multiply_patch(const convolution *step, const gri_tile *tile, const share *work)
{
    const gri_patch *patch = &work->patch;
    size_t line = patch->images.first * (size_t)step->height.output + patch->rows.first;
    gri_gemm_rows rows = {
        .table = tile->scratch,
        .first = line * (size_t)step->width.output + patch->columns.first,
        .count = gri_patch_size(patch),
        .panels = work->panels,
        .origin = work->output_origin,
    };
    size_t end = rows.first + rows.count;
    /* The first tile has the weights to fetch. */
    if (end < step->streamed_pixels && rows.first > 0) {
        size_t pitch = step->pieces.items[0].pitch;
        rows.next_input = gri_input_floats(tile, GRI_STEP_INPUT) + end * pitch;
        rows.next_floats = gri_min(rows.count, step->streamed_pixels - end) * pitch;
    }
    gri_gemm_multiply(&step->gemm, tile, &rows);
}

/* From a kept column to the next, in columns of the whole output. `*until_gap` counts down. */
static size_t advance(gri_gaps gaps, size_t *until_gap)
{
    if (--*until_gap > 0)
        return 1;
    *until_gap = gaps.rate - 1;
    return 2;
}

/* The kept columns from that one up to a gap. */
static size_t columns_until_gap(gri_gaps gaps, size_t column)
{
    return gaps.rate > 0 ? gaps.rate - (column + gaps.rate - gaps.offset) % gaps.rate : SIZE_MAX;
}

/* The lines of the whole output from the first of some kept ones to the last. */
static inline gri_range spread_out(gri_gaps gaps, gri_range kept)
{
    return (gri_range){gri_kept_line(gaps, kept.first), gri_kept_line(gaps, kept.end - 1) + 1};
}

/* Lists pixels that lie `pitch` apart in the whole output, from a kept column on. */
static inline void list_pixels(gri_gaps gaps, size_t until_gap, const float *first, size_t pitch,
                               gri_range places, const float **table)
{
    size_t at = 0;
    if (gaps.rate <= 2) {
        size_t step = gaps.rate > 0 ? 2 * pitch : pitch;
        for (size_t i = places.first; i < places.end; i++, at += step)
            table[i] = first + at;
        return;
    }
    for (size_t i = places.first; i < places.end; i++) {
        table[i] = first + at;
        at += advance(gaps, &until_gap) * pitch;
    }
}

/* Lists where one segment lies for each pixel of the patch. */
static void list_segment(const convolution *step, const gri_tile *tile, const share *work,
                         size_t segment, const float *zeros)
{
    const gri_patch *patch = &work->patch;
    const gri_window_axis *width = &step->width;
    const float **table = (const float **)tile->scratch + segment * gri_patch_size(patch);
    const float *input = gri_piece_data(tile, step->pieces, segment % step->pieces.count);
    size_t channels = step->pieces.items[segment % step->pieces.count].pitch;
    size_t tap = segment / step->pieces.count;
    size_t count = gri_range_count(patch->columns);
    gri_gaps gaps = step->column_gaps;
    gri_range columns = spread_out(gaps, patch->columns);
    int64_t left = gri_tap_position(width, columns.first, tap % (size_t)width->kernel);
    gri_range inside =
        gri_steps_inside(left, width->stride, gri_range_count(columns), width->input);
    inside.first = gri_kept_before(gaps, columns.first + inside.first) - patch->columns.first;
    inside.end = gri_kept_before(gaps, columns.first + inside.end) - patch->columns.first;
    size_t first_inside = gri_kept_line(gaps, patch->columns.first + inside.first);
    size_t until_gap = columns_until_gap(gaps, first_inside);
    left += (int64_t)(first_inside - columns.first) * width->stride;
    size_t tap_row = tap / (size_t)width->kernel % (size_t)step->height.kernel;
    size_t tap_plane = tap / (size_t)width->kernel / (size_t)step->height.kernel;
    size_t pitch = (size_t)width->stride * channels;
    for (size_t image = patch->images.first; image < patch->images.end; image++) {
        int64_t plane = plane_at(step, image, tap_plane);
        for (size_t row = patch->rows.first; row < patch->rows.end; row++, table += count) {
            int64_t y =
                gri_tap_position(&step->height, gri_kept_line(step->row_gaps, row), tap_row);
            size_t i = 0;
            if (plane >= 0 && y >= 0 && y < step->height.input && inside.first < inside.end) {
                for (; i < inside.first; i++)
                    table[i] = zeros;
                int64_t pixel = (plane * step->height.input + y) * width->input + left;
                size_t at = ((size_t)pixel - work->input_origin) * channels;
                list_pixels(gaps, until_gap, input + at, pitch, inside, table);
                i = inside.end;
            }
            for (; i < count; i++)
                table[i] = zeros;
        }
    }
}

static void convolve_in_place(const convolution *step, const gri_tile *tile, const share *work)
{
    float *zeros = (float *)((char *)tile->scratch + step->table_bytes);
    memset(zeros, 0, step->channels * sizeof(float));
    for (size_t segment = 0; segment < step->gemm.segments; segment++)
        list_segment(step, tile, work, segment, zeros);
    multiply_patch(step, tile, work);
}

/* The input positions that some consecutive outputs read. */
static size_t span_of(const gri_window_axis *axis, gri_range outputs)
{
    return (gri_range_count(outputs) - 1) * (size_t)axis->stride + (size_t)axis->kernel;
}

/* For one plane of the window. The patch is one of the whole output. */
static size_t strip_floats(const convolution *step, const gri_patch *patch)
{
    size_t pixels = gri_saturating_multiply(span_of(&step->height, patch->rows),
                                            span_of(&step->width, patch->columns));
    return gri_saturating_multiply(pixels, step->channels);
}

static void copy_pixels(const convolution *step, const float *source, size_t count, float *target)
{
    if (step->channel_stride == 1 || step->channels == 1) {
        memcpy(target, source, count * step->channels * sizeof(float));
        return;
    }
    step->gemm.kernels->transpose(&(gri_transpose_call){
        .input = source,
        .input_pitch = step->channel_stride,
        .output = target,
        .output_pitch = step->channels,
        .rows = count,
        .columns = step->channels,
    });
}

/* NULL for the padding. */
static const float *plane_data(const convolution *step, const gri_tile *tile, int64_t plane)
{
    if (plane < 0)
        return NULL;
    size_t pixels = (size_t)(step->height.input * step->width.input);
    size_t z = (size_t)(plane % step->depth.input);
    return gri_input_floats(tile, GRI_STEP_INPUT) +
           (((size_t)plane - z) * step->channels + z * step->pixel_stride) * pixels;
}

static void copy_strip(const convolution *step, const float *plane, const gri_patch *patch,
                       float *strip)
{
    size_t channels = step->channels;
    size_t span = span_of(&step->width, patch->columns);
    int64_t left = gri_tap_position(&step->width, patch->columns.first, 0);
    gri_range inside = gri_steps_inside(left, 1, span, step->width.input);
    size_t rows = span_of(&step->height, patch->rows);
    for (size_t row = 0; row < rows; row++, strip += span * channels) {
        int64_t y = gri_tap_position(&step->height, patch->rows.first, row);
        size_t filled = 0;
        if (plane && y >= 0 && y < step->height.input && inside.first < inside.end) {
            int64_t pixel = y * step->width.input + left + (int64_t)inside.first;
            memset(strip, 0, inside.first * channels * sizeof(float));
            copy_pixels(step, plane + (size_t)pixel * step->pixel_stride, gri_range_count(inside),
                        strip + inside.first * channels);
            filled = inside.end;
        }
        memset(strip + filled * channels, 0, (span - filled) * channels * sizeof(float));
    }
}

static void list_strip(const convolution *step, const gri_patch *patch, const float *strip,
                       const float **table)
{
    gri_range columns = spread_out(step->column_gaps, patch->columns);
    size_t until_gap = columns_until_gap(step->column_gaps, columns.first);
    size_t top = gri_kept_line(step->row_gaps, patch->rows.first);
    size_t row_floats = span_of(&step->width, columns) * step->channels;
    size_t pitch = (size_t)step->width.stride * step->channels;
    size_t count = gri_range_count(patch->columns);
    for (size_t tap_row = 0; tap_row < (size_t)step->height.kernel; tap_row++) {
        for (size_t kept = patch->rows.first; kept < patch->rows.end; kept++, table += count) {
            size_t row = gri_kept_line(step->row_gaps, kept) - top;
            const float *first = strip + (row * (size_t)step->height.stride + tap_row) * row_floats;
            list_pixels(step->column_gaps, until_gap, first, pitch, (gri_range){0, count}, table);
        }
    }
}

/* Only the first stage of a chain is in strips, so the input is whole. */
static void convolve_in_strips(const convolution *step, const gri_tile *tile, share work)
{
    const gri_patch patch = work.patch;
    float *strip = (float *)((char *)tile->scratch + step->table_bytes);
    size_t planes = (size_t)step->depth.kernel;
    const gri_patch whole = {patch.images, spread_out(step->row_gaps, patch.rows),
                             spread_out(step->column_gaps, patch.columns)};
    size_t floats = strip_floats(step, &whole);
    size_t entries =
        (size_t)step->height.kernel * gri_range_count(patch.rows) * gri_range_count(patch.columns);
    for (size_t plane = 0; plane < planes; plane++)
        list_strip(step, &patch, strip + plane * floats,
                   (const float **)tile->scratch + plane * entries);
    for (size_t image = patch.images.first; image < patch.images.end; image++) {
        for (size_t plane = 0; plane < planes; plane++)
            copy_strip(step, plane_data(step, tile, plane_at(step, image, plane)), &whole,
                       strip + plane * floats);
        work.patch.images = (gri_range){image, image + 1};
        multiply_patch(step, tile, &work);
    }
}

static void convolve(const gri_tile *tile, share work)
{
    const convolution *step = tile->parameters;
    if (step->in_strips)
        convolve_in_strips(step, tile, work);
    else
        convolve_in_place(step, tile, &work);
}

static gr_status run_tile(const gri_tile *tile)
{
    const gri_product_tiles *tiles = &((const convolution *)tile->parameters)->gemm.tiles;
    convolve(tile, (share){gri_product_patch(tiles, tile->index),
                           gri_product_panels(tiles, tile->index)});
    return GR_OK;
}

static void run_band(const gri_tile *tile, const gri_band *band)
{
    const convolution *step = tile->parameters;
    gri_patch patch = {{band->image, band->image + 1}, band->rows, {0, (size_t)step->width.output}};
    for (; patch.rows.first < band->rows.end; patch.rows.first = patch.rows.end) {
        patch.rows.end = gri_min(patch.rows.first + step->band_rows, band->rows.end);
        convolve(tile, (share){patch,
                               {0, gri_panel_count(&step->gemm.panels)},
                               band->input_origin,
                               band->output_origin});
    }
}

/* ---- Lowering. */

/* Whether the windows read every position of their span. */
static bool leaves_no_gaps(const gri_window_axis *axis)
{
    return axis->dilation == 1 && axis->stride <= axis->kernel;
}

static gr_status bind_input(gri_lowering *lowering, const gri_leaf *leaf, convolution *step,
                            gri_value **inputs, gri_value **order)
{
    const gri_window *window = leaf->parameters;
    gri_value *input = leaf->inputs[0];
    step->in_strips = window->groups == 1 && step->channels <= STRIP_MOST_CHANNELS &&
                      leaves_no_gaps(&step->height) && leaves_no_gaps(&step->width) &&
                      !leaf->chained;
    if (step->in_strips || window->groups > 1)
        GRI_TRY(gri_assemble_pieces(lowering, &input));
    if (step->in_strips) {
        inputs[GRI_STEP_INPUT] = input;
        step->pieces.count = 1;
        step->channel_stride = gri_stride_of(input, 1);
        step->pixel_stride = gri_stride_of(input, input->tensor.rank - 1);
        return GR_OK;
    }
    gri_pieces pieces;
    GRI_TRY(gri_read_pieces(lowering, input, GRI_ANY_ORDER, &pieces));
    GRI_TRY(gri_order_of_pieces(lowering, &pieces, order));
    return gri_bind_pieces(lowering, &pieces, inputs, &step->pieces);
}

/* Prepares the operands, and all the parameters but the size of the table. */
static gr_status describe(gri_lowering *lowering, gri_leaf *leaf, convolution *step,
                          gri_value *inputs[GRI_MOST_STEP_INPUTS])
{
    const gri_window *window = leaf->parameters;
    const gri_cpu_kernels *kernels = lowering->target->kernels;
    const gr_tensor *filter = &leaf->inputs[1]->tensor;
    gri_epilogue epilogue = gri_epilogue_of(leaf);
    gri_knob knob = gri_knob_of(leaf);
    *step = (convolution){
        .gemm.panels = gri_panels_make(
            kernels->lanes, (size_t)window->groups, (size_t)(filter->shape[0] / window->groups),
            gri_extent_product(filter, 1, filter->rank), kernels->gemm_vectors),
        .gemm.grouped = true,
        .gemm.activation = epilogue.activation,
        .depth = window->axes[GRI_DEPTH],
        .height = window->axes[GRI_HEIGHT],
        .width = window->axes[GRI_WIDTH],
        .row_gaps = gri_gaps_along(knob, GRI_HEIGHT),
        .column_gaps = gri_gaps_along(knob, GRI_WIDTH),
        .channels = (size_t)(window->groups * filter->shape[1]),
    };
    gri_weights weights = {
        .value = leaf->inputs[1],
        .by_column = true,
        .taps = gri_extent_product(filter, 2, filter->rank),
        .factor = 1,
        .scale = epilogue.scale,
        .scale_per_matrix = true,
    };
    GRI_TRY(bind_input(lowering, leaf, step, inputs, &weights.order));
    GRI_TRY(gri_require_layout(lowering, &epilogue.residual, GRI_CHANNELS_LAST));
    inputs[GRI_STEP_BIAS] = epilogue.bias;
    inputs[GRI_STEP_RESIDUAL] = epilogue.residual;
    inputs[GRI_STEP_SLOPES] = epilogue.slopes;
    gri_set_layout(leaf->outputs[0], GRI_CHANNELS_LAST);
    gri_gemm_input input = {
        .grid = gri_pixel_grid(window, leaf->outputs[0]->tensor.shape[0]),
        .taps = weights.taps / (step->in_strips ? (size_t)step->width.kernel : 1),
        .pieces = step->pieces,
        .row_floats = gri_fresh_pixels(window) * step->channels,
    };
    if (knob.kind == GRI_SAMPLE_FILTER)
        GRI_TRY(gri_keep_sampled_weights(lowering, knob, &weights, &input));
    GRI_TRY(gri_gemm_plan(lowering, &step->gemm, &input));
    return gri_emit_packing(lowering, &step->gemm.panels, weights, &inputs[GRI_STEP_WEIGHTS]);
}

/* Makes room for patches up to that size, and gives the bytes of scratch. */
static size_t reserve_scratch(convolution *step, gri_patch largest)
{
    size_t lines = gri_divide_up(gri_patch_size(&largest) * sizeof(float *), GRI_ALIGNMENT);
    step->table_bytes = gri_saturating_multiply(lines * GRI_ALIGNMENT, step->gemm.segments);
    /* Depending on where it lies, a patch spans one gap more than at the origin. */
    largest.rows.end = spread_out(step->row_gaps, largest.rows).end + (step->row_gaps.rate > 0);
    largest.columns.end =
        spread_out(step->column_gaps, largest.columns).end + (step->column_gaps.rate > 0);
    size_t floats = step->in_strips ? gri_saturating_multiply((size_t)step->depth.kernel,
                                                              strip_floats(step, &largest))
                                    : step->channels;
    return gri_saturating_add(step->table_bytes, gri_saturating_multiply(floats, sizeof(float)));
}

gr_status gri_convolution_stage(gri_lowering *lowering, gri_leaf *leaf, size_t rows,
                                gri_stage *stage)
{
    convolution *step = GRI_NEW(lowering->plan_arena, convolution, 1);
    if (!step)
        return GRI_NO_MEMORY(lowering->error);
    *stage = (gri_stage){run_band, step};
    GRI_TRY(describe(lowering, leaf, step, stage->inputs));
    const gr_tensor *output = &leaf->outputs[0]->tensor;
    stage->input_count = GRI_STEP_OPERANDS + step->pieces.count - 1;
    size_t width = (size_t)step->width.output;
    size_t fitting = lowering->target->l2_bytes / 4 / sizeof(float *) / step->gemm.segments / width;
    step->band_rows = gri_min(rows, gri_max(fitting, 1));
    stage->scratch_bytes =
        reserve_scratch(step, (gri_patch){{0, 1}, {0, step->band_rows}, {0, width}});
    stage->cycles = (double)gr_tensor_count(output) / (double)step->gemm.panels.columns *
                    (double)gri_packed_count(&step->gemm.panels) /
                    (double)step->gemm.kernels->multiplies_per_cycle;
    return GR_OK;
}

bool gri_is_depthwise(const gri_leaf *leaf)
{
    return ((const gri_window *)leaf->parameters)->groups > 1 &&
           leaf->inputs[1]->tensor.shape[1] == 1;
}

gr_status gri_lower_direct(gri_lowering *lowering, gri_leaf *leaf)
{
    convolution parameters;
    gri_value *inputs[GRI_MOST_STEP_INPUTS] = {NULL};
    GRI_TRY(describe(lowering, leaf, &parameters, inputs));
    const gri_gemm *gemm = &parameters.gemm;
    bool is_pointwise = gemm->segments == parameters.pieces.count && !parameters.in_strips;
    const gr_tensor *input = &inputs[GRI_STEP_INPUT]->tensor;
    if (is_pointwise && leaf->op != &gri_perforated_conv_op &&
        gr_tensor_bytes(input) > lowering->target->l2_bytes &&
        gri_is_kept_axis(&parameters.height) && gri_is_kept_axis(&parameters.width))
        parameters.streamed_pixels = gr_tensor_count(input) / (size_t)input->shape[1];
    const char *kernel = is_pointwise ? "conv.pointwise" : "conv.dense";
    gri_step step = {
        .kernel = gemm->panels.matrices > 1 ? "conv.grouped" : kernel,
        .run = run_tile,
        GRI_PARAMETERS(parameters),
        .tiles = gri_product_tile_count(&gemm->tiles),
        .scratch_bytes = reserve_scratch(&parameters, gri_grid_largest(&gemm->tiles.grid)),
        .inputs = inputs,
        .input_count = GRI_STEP_OPERANDS + parameters.pieces.count - 1,
        .outputs = leaf->outputs,
    };
    return gri_emit_weighted(lowering, step);
}

gr_status gri_lower_convolution(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    if (gri_is_depthwise(leaf))
        return gri_lower_depthwise(lowering, leaf);
    if (gri_suits_winograd(leaf, lowering->target, 1))
        return gri_lower_winograd(lowering, leaf);
    return gri_lower_direct(lowering, leaf);
}
