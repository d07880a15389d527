/* 3x3 convolution in Winograd's way, with as little as a quarter of the multiplications. The output
 * is in boxes of pixels. A tile transforms the inputs of a strip of boxes, makes a matrix product
 * at each point, and transforms the sums back, all within its core's cache. */
#include "backends/cpu/boxes.h"
#include "backends/cpu/epilogue.h"
#include "backends/cpu/gemm.h"
#include "backends/cpu/layout.h"

#include <math.h>
#include <string.h>

enum {
    TAPS = 9,
    /* Fewer boxes in a strip use each weight too seldom, whatever the cache holds. */
    LEAST_BOXES = 12,
    /* More gain nothing, if the weights stay in the cache. */
    AMPLE_BOXES = 48,
    /* Tiles repeat a transform or a fetch, so these are longer than others: about 450 us. */
    WINOGRAD_TILE_CYCLES = 1400000,

    /* To transform a vector of inputs or of sums, for each point. */
    TRANSFORM_CYCLES = 6,
    /* Weights that stream from beyond the core's own caches. */
    STREAMED_BYTES_PER_CYCLE = 4,
};

typedef struct winograd {
    const gri_cpu_kernels *kernels;
    gri_winograd_box box;
    size_t points;
    gri_panels panels; /* at one point; a panel's points follow one another */
    size_t block;      /* the channels that are multiplied at a time */
    gri_window_axis height;
    gri_window_axis width;
    gri_box_cover cover;
    size_t boxes;            /* of the whole batch */
    gri_product_tiles tiles; /* whose grid has those as rows */
    gri_piece_list pieces;
    gri_activation activation;
} winograd;

/* Where a tile's scratch has what, in floats; the table of rows comes first. Each matrix is
 * followed by a spare line, so that they fall in different sets of the cache. */
typedef struct workspace {
    size_t row_pitch; /* of the inputs */
    size_t input_pitch;
    size_t sum_pitch;
    size_t zeros;
    size_t inputs;
    size_t sums;
    size_t end;
} workspace;

static size_t widest_panel(const winograd *step)
{
    return gri_panel_at(&step->panels, 0).vectors * step->panels.lanes;
}

static workspace lay_out(const winograd *step, size_t boxes)
{
    workspace space = {.row_pitch = gri_round_up(step->panels.depth, step->panels.lanes)};
    if (step->pieces.count > 1) /* the last may write a whole vector from any channel */
        space.row_pitch += step->panels.lanes;
    space.input_pitch = boxes * space.row_pitch + GRI_LINE_FLOATS;
    space.sum_pitch = boxes * widest_panel(step) + GRI_LINE_FLOATS;
    space.zeros = gri_round_up(boxes * sizeof(float *) / sizeof(float), GRI_LINE_FLOATS);
    space.inputs = space.zeros + gri_round_up(step->panels.depth, GRI_LINE_FLOATS);
    space.sums = space.inputs + step->points * space.input_pitch;
    space.end = space.sums + step->points * space.sum_pitch;
    return space;
}

/* ---- Running. */

typedef struct strip {
    const winograd *step;
    const gri_tile *tile;
    float *scratch;
    workspace space;
    gri_range boxes;
} strip;

static void list_pixels(const strip *at, gri_corner first, size_t piece, const float **pixels)
{
    const winograd *step = at->step;
    const float *input = gri_piece_data(at->tile, step->pieces, piece);
    const float *zeros = at->scratch + at->space.zeros;
    /* As unsigned numbers, positions before the image are beyond its end. */
    uint64_t top = (uint64_t)gri_tap_position(&step->height, first.row, 0);
    uint64_t left = (uint64_t)gri_tap_position(&step->width, first.column, 0);
    uint64_t height = (uint64_t)step->height.input;
    uint64_t width = (uint64_t)step->width.input;
    size_t pitch = step->pieces.items[piece].pitch;
    size_t side = gri_box_side(step->box) + 2;
    for (uint64_t y = top; y != top + side; y++) {
        uint64_t inside = y < height ? width : 0;
        uint64_t line = (first.image * height + y) * width;
        for (uint64_t x = left; x != left + side; x++)
            *pixels++ = x < inside ? input + (size_t)(line + x) * pitch : zeros;
    }
}

static void transform_inputs(const strip *at)
{
    const winograd *step = at->step;
    const float **table = (const float **)at->scratch;
    memset(at->scratch + at->space.zeros, 0, step->panels.depth * sizeof(float));
    const float *pixels[GRI_MOST_POINTS];
    for (size_t i = 0; i < gri_range_count(at->boxes); i++) {
        gri_winograd_input_call call = {
            .pixels = pixels,
            .output = at->scratch + at->space.inputs + i * at->space.row_pitch,
            .point_pitch = at->space.input_pitch,
        };
        table[i] = call.output;
        gri_corner first = gri_corner_of(step->cover, gri_box_side(step->box), at->boxes.first + i);
        for (size_t piece = 0; piece < step->pieces.count; piece++, call.output += call.channels) {
            call.channels = step->pieces.items[piece].count;
            list_pixels(at, first, piece, pixels);
            step->kernels->winograd_inputs(&call, step->box);
        }
    }
}

/* The weights are read in order, and each block fetches the one after it. */
static void multiply_points(const strip *at, gri_panel panel)
{
    const winograd *step = at->step;
    const float *all = gri_input_floats(at->tile, GRI_STEP_WEIGHTS);
    size_t total = gri_packed_count(&step->panels) * step->points;
    size_t done = panel.offset * step->points;
    size_t width = panel.vectors * step->panels.lanes;
    gri_row_cover cover = gri_cover_rows(step->kernels, gri_range_count(at->boxes), panel.vectors);
    size_t upcoming_step =
        gri_min(width * sizeof(float) / gri_cover_repeats(&cover), GRI_ALIGNMENT);
    for (size_t point = 0; point < step->points; point++) {
        float *sums = at->scratch + at->space.sums + point * at->space.sum_pitch;
        for (size_t first = 0; first < step->panels.depth; first += step->block) {
            size_t depth = gri_min(step->block, step->panels.depth - first);
            size_t count = depth * width;
            gri_gemm_call call = {
                .table = (const float *const *)at->scratch,
                .offset = point * at->space.input_pitch + first,
                .segments = 1,
                .lengths = &depth,
                .weights = all + done,
                .output = sums,
                .output_pitch = width,
                .columns = width,
                .finish.addend = first > 0 ? sums : NULL,
                .upcoming = (const char *)(all + gri_min(done + count, total - count)),
                .upcoming_step = upcoming_step,
            };
            gri_multiply_block(&cover, depth, &call);
            done += count;
        }
    }
}

static void transform_outputs(const strip *at, gri_panel panel)
{
    const winograd *step = at->step;
    size_t height = (size_t)step->height.output;
    size_t width = (size_t)step->width.output;
    size_t pitch = step->panels.columns;
    for (size_t i = 0; i < gri_range_count(at->boxes); i++) {
        gri_corner first = gri_corner_of(step->cover, gri_box_side(step->box), at->boxes.first + i);
        size_t pixel = (first.image * height + first.row) * width + first.column;
        size_t place = pixel * pitch + panel.columns.first;
        gri_winograd_output_call call = {
            .sums = at->scratch + at->space.sums + i * panel.vectors * step->panels.lanes,
            .point_pitch = at->space.sum_pitch,
            .channels = gri_range_count(panel.columns),
            .rows = gri_min(height - first.row, gri_box_side(step->box)),
            .columns = gri_min(width - first.column, gri_box_side(step->box)),
            .output = gri_output_floats(at->tile) + place,
            .row_pitch = width * pitch,
            .pixel_pitch = pitch,
            .finish = gri_finish_at(at->tile, step->activation, panel.columns.first, place),
        };
        step->kernels->winograd_outputs(&call, step->box);
        for (size_t row = 0; row < call.rows; row++)
            gri_activate_late(step->kernels, at->tile, step->activation, panel.columns.first,
                              (gri_map_call){NULL, call.output + row * call.row_pitch, call.columns,
                                             call.channels, pitch});
    }
}

static gr_status run_winograd(const gri_tile *tile)
{
    const winograd *step = tile->parameters;
    gri_range boxes = gri_product_patch(&step->tiles, tile->index).rows;
    strip at = {step, tile, tile->scratch, lay_out(step, gri_range_count(boxes)), boxes};
    transform_inputs(&at);
    gri_range panels = gri_product_panels(&step->tiles, tile->index);
    for (size_t i = panels.first; i < panels.end; i++) {
        gri_panel panel = gri_panel_at(&step->panels, i);
        multiply_points(&at, panel);
        transform_outputs(&at, panel);
    }
    return GR_OK;
}

/* ---- The cost model. The box and the blocks decide the bits, so they must not depend on the
 * threads. */

static winograd outline(const gri_leaf *leaf, const gri_target *target, gri_winograd_box box)
{
    const gri_window *window = leaf->parameters;
    const gri_cpu_kernels *kernels = target->kernels;
    const int64_t *filter = leaf->inputs[1]->tensor.shape;
    size_t channels = (size_t)filter[1];
    winograd step = {
        .kernels = kernels,
        .box = box,
        .points = gri_box_points(box),
        .panels =
            gri_panels_make(kernels->lanes, 1, (size_t)filter[0], channels, kernels->gemm_vectors),
        .height = window->axes[GRI_HEIGHT],
        .width = window->axes[GRI_WIDTH],
        .cover = gri_cover_with_boxes(window, gri_box_side(box)),
    };
    step.boxes = gri_count_boxes(step.cover, &leaf->outputs[0]->tensor);
    step.block =
        gri_divide_up(channels, gri_divide_up(channels, gri_block_depth(&step.panels, target)));
    return step;
}

static double weight_bytes(const winograd *step)
{
    return (double)gri_packed_count(&step->panels) * (double)step->points * sizeof(float);
}

static bool weights_stream(const winograd *step, const gri_target *target)
{
    return !gri_weights_stay_cached(target, weight_bytes(step));
}

/* The fewest strips whose inputs and sums stay in the cache. */
static size_t count_strips(const winograd *step, const gri_target *target)
{
    size_t box_bytes = step->points * (step->panels.depth + widest_panel(step)) * sizeof(float);
    size_t fitting = gri_max(target->l2_bytes * 4 / 5 / box_bytes, LEAST_BOXES);
    return gri_divide_up(step->boxes,
                         weights_stream(step, target) ? fitting : gri_min(fitting, AMPLE_BOXES));
}

/* Fetching hides behind multiplying only in part. */
static double overlapped(double multiplying, double bytes)
{
    return hypot(multiplying, bytes / STREAMED_BYTES_PER_CYCLE);
}

static double cycles_of(const winograd *step, const gri_target *target)
{
    double fetches = weights_stream(step, target) ? (double)count_strips(step, target) : 1;
    double multiplying = (double)step->boxes * weight_bytes(step) / sizeof(float) /
                         (double)step->kernels->multiplies_per_cycle;
    size_t vectors = gri_divide_up(step->panels.depth, step->panels.lanes) +
                     gri_divide_up(step->panels.columns, step->panels.lanes);
    return overlapped(multiplying, fetches * weight_bytes(step)) +
           (double)step->boxes * (double)(vectors * step->points) * TRANSFORM_CYCLES;
}

static winograd cheapest(const gri_leaf *leaf, const gri_target *target)
{
    winograd large = outline(leaf, target, GRI_BOX_4X4);
    winograd small = outline(leaf, target, GRI_BOX_2X2);
    return cycles_of(&large, target) < cycles_of(&small, target) ? large : small;
}

bool gri_suits_winograd(const gri_leaf *leaf, const gri_target *target, double share)
{
    if (!gri_winograd_applies(target, leaf->parameters, &leaf->outputs[0]->tensor))
        return false;
    winograd step = cheapest(leaf, target);
    double weights = (double)gri_packed_count(&step.panels) * TAPS * share;
    size_t pixels = gr_tensor_count(&leaf->outputs[0]->tensor) / step.panels.columns;
    double direct =
        overlapped((double)pixels * weights / (double)step.kernels->multiplies_per_cycle,
                   weights * sizeof(float));
    /* A small gain is not worth the memory and the accuracy. */
    return cycles_of(&step, target) < direct * 0.9;
}

/* ---- Lowering. */

/* Strips share out the work if that repeats no fetching, and otherwise ranges of panels do. */
static gri_product_tiles cut_tiles(const winograd *step, const gri_target *target)
{
    size_t strips = count_strips(step, target);
    size_t tiles = gri_few_tiles(target, cycles_of(step, target), WINOGRAD_TILE_CYCLES);
    size_t even = gri_round_up(gri_max(strips, tiles), target->threads);
    bool prefers_panels = weights_stream(step, target) && step->panels.per_matrix > 1;
    if (!prefers_panels && step->boxes / even >= LEAST_BOXES / 2)
        strips = even;
    gri_grid grid = {{1, 1, 1}, gri_split_make(step->boxes, 1, strips), {1, 1, 1}};
    size_t ranges = gri_divide_up(tiles, grid.rows.parts);
    if (grid.rows.parts * ranges % target->threads != 0 && grid.rows.parts < 2 * target->threads)
        ranges = gri_round_up(ranges, target->threads);
    return (gri_product_tiles){grid, gri_split_make(step->panels.per_matrix, 1, ranges)};
}

gr_status gri_lower_winograd(gri_lowering *lowering, gri_leaf *leaf)
{
    static const char *const names[GRI_BOXES] = {"conv.winograd.4x4", "conv.winograd.2x2"};
    gri_epilogue epilogue = gri_epilogue_of(leaf);
    gri_value *inputs[GRI_MOST_STEP_INPUTS] = {NULL, NULL, epilogue.bias, epilogue.residual,
                                               epilogue.slopes};
    winograd parameters = cheapest(leaf, lowering->target);
    parameters.activation = epilogue.activation;
    parameters.tiles = cut_tiles(&parameters, lowering->target);
    gri_pieces pieces;
    GRI_TRY(gri_read_pieces(lowering, leaf->inputs[0], GRI_ANY_ORDER, &pieces));
    GRI_TRY(gri_bind_pieces(lowering, &pieces, inputs, &parameters.pieces));
    GRI_TRY(gri_require_layout(lowering, &inputs[GRI_STEP_RESIDUAL], GRI_CHANNELS_LAST));
    gri_set_layout(leaf->outputs[0], GRI_CHANNELS_LAST);
    gri_weights weights = {
        .value = leaf->inputs[1],
        .by_column = true,
        .taps = TAPS,
        .factor = 1,
        .scale = epilogue.scale,
        .box = &parameters.box,
    };
    gri_panels plain = parameters.panels;
    plain.depth *= TAPS;
    GRI_TRY(gri_order_of_pieces(lowering, &pieces, &weights.order));
    GRI_TRY(gri_emit_packing(lowering, &plain, weights, &inputs[GRI_STEP_WEIGHTS]));
    workspace largest = lay_out(&parameters, gri_split_largest(&parameters.tiles.grid.rows));
    gri_step step = {
        .kernel = names[parameters.box],
        .run = run_winograd,
        GRI_PARAMETERS(parameters),
        .tiles = gri_product_tile_count(&parameters.tiles),
        .scratch_bytes = largest.end * sizeof(float),
        .inputs = inputs,
        .input_count = GRI_STEP_OPERANDS + pieces.count - 1,
        .outputs = leaf->outputs,
    };
    return gri_emit_weighted(lowering, step);
}
