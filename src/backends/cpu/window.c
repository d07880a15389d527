/* The ops that slide a window over each channel by itself: depthwise convolution and the pools.
 * They work channels last, a row of the output at a time. */
#include "backends/cpu/approximation.h"
#include "backends/cpu/chain.h"
#include "backends/cpu/layout.h"
#include "backends/cpu/panels.h"
#include "backends/cpu/product_tiles.h"

enum {
    /* Whole vectors on every instruction set, and enough to keep a kernel busy. */
    CHANNEL_UNIT = 64,
    COLUMN_UNIT = 8,
    /* For a global pool to take two steps. */
    LEAST_POOLED_ROW = 8,
    LEAST_POOLED_BYTES = 256 << 10,
};

typedef struct sliding {
    const gri_cpu_kernels *kernels;
    gri_window_kernel *kernel;
    gri_window_axis depth; /* each plane of the output is an image of the grid */
    gri_window_axis height;
    gri_window_axis width;
    gri_gaps row_gaps; /* the axes' outputs are only the lines that these leave */
    gri_gaps column_gaps;
    bool count_padding;
    gri_activation activation;
    gri_piece_list pieces;
    gri_grid grid;
    gri_split channels; /* cut only when there are too few pixels */
} sliding;

/* The input plane that a tap reads for an image of the grid, counted through the batch. */
static size_t plane_at(const gri_window_axis *depth, size_t image, size_t tap)
{
    return image / (size_t)depth->output * (size_t)depth->input +
           (size_t)gri_tap_position(depth, image % (size_t)depth->output, tap);
}

/* Some channels of one piece, in one row of the output. */
typedef struct row_place {
    const float *input; /* those channels at the input's origin */
    size_t channel;
    size_t image;
    size_t row;
    size_t input_origin;
    size_t output_origin;
} row_place;

/* The kept columns that lie alike between their gaps are those of a window with a longer stride.
 * There is no addend. */
static void slide_between_gaps(const sliding *step, const gri_window_call *call)
{
    size_t phases = step->column_gaps.rate - 1;
    gri_window_call part = *call;
    part.axis.stride *= (int64_t)step->column_gaps.rate;
    part.output_pitch *= phases;
    for (size_t phase = 0; phase < phases; phase++) {
        part.axis.pad_before =
            -gri_tap_position(&call->axis, gri_kept_line(step->column_gaps, phase), 0);
        part.columns = (gri_range){(call->columns.first + phases - 1 - phase) / phases,
                                   (call->columns.end + phases - 1 - phase) / phases};
        if (part.columns.first == part.columns.end)
            continue;
        part.output = call->output + phase * call->output_pitch;
        step->kernel(&part);
    }
}

/* Each plane of the window adds its sums to those of the one before. */
static void slide_row(const sliding *step, const gri_tile *tile, const row_place *at,
                      gri_window_call *call)
{
    const gri_window_axis *height = &step->height;
    size_t pitch = call->output_pitch;
    gri_range planes = gri_taps_inside(&step->depth, at->image % (size_t)step->depth.output);
    size_t row = gri_kept_line(step->row_gaps, at->row);
    gri_range taps = gri_taps_inside(height, row);
    if (planes.first == planes.end || taps.first == taps.end) {
        planes = (gri_range){0, 1};
        taps = (gri_range){0, 0};
    }
    size_t pixel = (at->image * (size_t)height->output + at->row) * (size_t)step->width.output;
    const float *weights = gri_input_floats(tile, GRI_STEP_WEIGHTS);
    call->rows = gri_range_count(taps);
    call->output = gri_output_floats(tile) + (pixel - at->output_origin) * pitch + at->channel;
    call->finish = gri_finish_at(tile, step->activation, at->channel, pixel * pitch + at->channel);
    call->counted_rows = gri_taps_counted(height, at->row, step->count_padding);
    bool clamps = call->finish.clamps;
    for (size_t plane = planes.first; plane < planes.end; plane++) {
        size_t line = plane_at(&step->depth, at->image, plane) * (size_t)height->input +
                      (size_t)gri_tap_position(height, row, taps.first);
        size_t first = call->rows == 0 ? 0 : line * (size_t)step->width.input - at->input_origin;
        size_t first_tap =
            (plane * (size_t)height->kernel + taps.first) * (size_t)step->width.kernel;
        call->input = at->input + first * call->pixel_pitch;
        if (weights)
            call->weights = weights + at->channel * call->taps + first_tap * step->kernels->lanes;
        call->finish.clamps = clamps && plane + 1 == planes.end;
        if (step->column_gaps.rate > 0)
            slide_between_gaps(step, call);
        else
            step->kernel(call);
        call->finish.bias = NULL;
        call->finish.addend = call->output;
    }
    gri_activate_late(step->kernels, tile, step->activation, at->channel,
                      (gri_map_call){NULL, call->output + call->columns.first * pitch,
                                     gri_range_count(call->columns), call->channels, pitch});
}

static size_t taps_of(const sliding *step)
{
    return (size_t)step->depth.kernel * (size_t)step->height.kernel * (size_t)step->width.kernel;
}

/* `at` has the origins. */
static void slide_patch(const gri_tile *tile, gri_patch patch, gri_range channels, row_place at)
{
    const sliding *step = tile->parameters;
    for (size_t i = 0; i < step->pieces.count; i++) {
        const gri_piece *piece = &step->pieces.items[i];
        at.channel = gri_max(channels.first, piece->place);
        size_t end = gri_min(channels.end, piece->place + piece->count);
        if (at.channel >= end)
            continue;
        at.input = gri_piece_data(tile, step->pieces, i) + (at.channel - piece->place);
        gri_window_call call = {
            .row_pitch = (size_t)step->height.dilation * (size_t)step->width.input * piece->pitch,
            .pixel_pitch = piece->pitch,
            .channels = end - at.channel,
            .axis = step->width,
            .columns = patch.columns,
            .output_pitch = step->channels.extent,
            .taps = taps_of(step),
            .count_padding = step->count_padding,
        };
        for (at.image = patch.images.first; at.image < patch.images.end; at.image++) {
            for (at.row = patch.rows.first; at.row < patch.rows.end; at.row++)
                slide_row(step, tile, &at, &call);
        }
    }
}

static gr_status run_tile(const gri_tile *tile)
{
    const sliding *step = tile->parameters;
    slide_patch(tile, gri_grid_patch(&step->grid, tile->index / step->channels.parts),
                gri_split_part(&step->channels, tile->index % step->channels.parts),
                (row_place){NULL});
    return GR_OK;
}

static void run_band(const gri_tile *tile, const gri_band *band)
{
    const sliding *step = tile->parameters;
    gri_patch patch = {{band->image, band->image + 1}, band->rows, {0, (size_t)step->width.output}};
    slide_patch(
        tile, patch, (gri_range){0, step->channels.extent},
        (row_place){.input_origin = band->input_origin, .output_origin = band->output_origin});
}

/* ---- Lowering. An op is first described as a stage, whether or not it is in a chain. */

/* `given` has the kernel and what is particular to the op. */
static gr_status describe(gri_lowering *lowering, const gri_window *window, sliding given,
                          gri_value *const ports[2], gri_stage *stage)
{
    const gri_target *target = lowering->target;
    sliding *step = gri_arena_copy(lowering->plan_arena, &given, 1, sizeof given);
    if (!step)
        return GRI_NO_MEMORY(lowering->error);
    step->kernels = target->kernels;
    step->depth = window->axes[GRI_DEPTH];
    step->height = window->axes[GRI_HEIGHT];
    step->width = window->axes[GRI_WIDTH];
    step->count_padding = window->count_padding;
    gri_pieces pieces;
    size_t alignment = step->kernel == target->kernels->depthwise ? target->kernels->lanes : 1;
    GRI_TRY(gri_read_pieces(lowering, ports[0], alignment, &pieces));
    GRI_TRY(gri_bind_pieces(lowering, &pieces, stage->inputs, &step->pieces));
    gri_set_layout(ports[1], GRI_CHANNELS_LAST);

    const gr_tensor *input = &ports[0]->tensor;
    double outputs = (double)gr_tensor_count(&ports[1]->tensor);
    double taps =
        (double)step->depth.kernel * (double)step->height.kernel * (double)step->width.kernel;
    stage->run = run_band;
    stage->parameters = step;
    stage->input_count = GRI_STEP_OPERANDS + pieces.count - 1;
    stage->cycles = outputs * taps * GRI_TAP_COST / (double)target->kernels->multiplies_per_cycle;
    size_t tiles = gri_tiles_for(target, stage->cycles,
                                 ((double)gr_tensor_count(input) + outputs) * sizeof(float));
    step->grid = gri_pixel_grid(window, input->shape[0]);
    step->grid.columns.unit = COLUMN_UNIT;
    gri_grid_cut(&step->grid, tiles);
    step->channels =
        gri_split_make((size_t)input->shape[1], CHANNEL_UNIT, tiles / gri_grid_count(&step->grid));
    return GR_OK;
}

static gri_step step_of(const gri_stage *stage, const char *kernel, gri_value *const *output)
{
    const sliding *step = stage->parameters;
    return (gri_step){
        .kernel = kernel,
        .run = run_tile,
        .parameters = step,
        .tiles = gri_grid_count(&step->grid) * step->channels.parts,
        .inputs = stage->inputs,
        .input_count = stage->input_count,
        .outputs = output,
        .output_count = 1,
    };
}

gr_status gri_depthwise_stage(gri_lowering *lowering, gri_leaf *leaf, gri_stage *stage)
{
    const gri_window *window = leaf->parameters;
    const gri_cpu_kernels *kernels = lowering->target->kernels;
    const gr_tensor *filter = &leaf->inputs[1]->tensor;
    gri_epilogue epilogue = gri_epilogue_of(leaf);
    GRI_TRY(gri_require_layout(lowering, &epilogue.residual, GRI_CHANNELS_LAST));
    *stage = (gri_stage){.inputs = {NULL, NULL, epilogue.bias, epilogue.residual, epilogue.slopes}};
    gri_value *ports[] = {leaf->inputs[0], leaf->outputs[0]};
    size_t multiplier = (size_t)(filter->shape[0] / window->groups);
    if (multiplier > 1) {
        GRI_TRY(gri_require_layout(lowering, &ports[0], GRI_CHANNELS_LAST));
        GRI_TRY(gri_repeat_channels(lowering, &ports[0], multiplier));
    }
    gri_weights weights = {
        .value = leaf->inputs[1],
        .by_column = true,
        .taps = gri_extent_product(filter, 2, filter->rank),
        .factor = 1,
        .scale = epilogue.scale,
    };
    gri_panels panels =
        gri_panels_make(kernels->lanes, 1, (size_t)filter->shape[0], weights.taps, 1);
    GRI_TRY(gri_emit_packing(lowering, &panels, weights, &stage->inputs[GRI_STEP_WEIGHTS]));
    sliding given = {.kernel = kernels->depthwise,
                     .row_gaps = gri_gaps_along(gri_knob_of(leaf), GRI_HEIGHT),
                     .column_gaps = gri_gaps_along(gri_knob_of(leaf), GRI_WIDTH),
                     .activation = epilogue.activation};
    return describe(lowering, window, given, ports, stage);
}

gr_status gri_lower_depthwise(gri_lowering *lowering, gri_leaf *leaf)
{
    gri_stage stage;
    GRI_TRY(gri_depthwise_stage(lowering, leaf, &stage));
    return gri_emit_weighted(lowering, step_of(&stage, "conv.depthwise", leaf->outputs));
}

static gr_status describe_pool(gri_lowering *lowering, const gri_window *window,
                               gri_pooling pooling, gri_value *const ports[2], gri_stage *stage)
{
    const gri_cpu_kernels *kernels = lowering->target->kernels;
    sliding given = {.kernel =
                         pooling == GRI_POOL_AVERAGE ? kernels->average_pool : kernels->max_pool};
    *stage = (gri_stage){NULL};
    return describe(lowering, window, given, ports, stage);
}

gr_status gri_pool_stage(gri_lowering *lowering, gri_leaf *leaf, gri_pooling pooling,
                         gri_stage *stage)
{
    return describe_pool(lowering, leaf->parameters, pooling,
                         (gri_value *[]){leaf->inputs[0], leaf->outputs[0]}, stage);
}

/* The window's depth must be a kept axis. */
static gr_status emit_pool(gri_lowering *lowering, const gri_window *window, gri_pooling pooling,
                           gri_value *input, gri_value *output)
{
    if (gri_holds_bytes(input))
        return gri_emit_int8_max_pool(lowering, window, input, output);
    bool averages = pooling == GRI_POOL_AVERAGE;
    gri_stage stage;
    GRI_TRY(describe_pool(lowering, window, pooling, (gri_value *[]){input, output}, &stage));
    gri_step step = step_of(&stage, averages ? "pool.average" : "pool.max", &output);
    step.flushes_denormals = averages;
    return gri_emit(lowering, &step);
}

/* A window with depth pools each plane, and then pools across the planes. */
gr_status gri_lower_pool(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    gri_window window = *(const gri_window *)leaf->parameters;
    gri_window_axis depth = window.axes[GRI_DEPTH];
    gri_pooling pooling = (gri_pooling)variant;
    if (gri_is_kept_axis(&depth))
        return emit_pool(lowering, &window, pooling, leaf->inputs[0], leaf->outputs[0]);
    gr_tensor like = leaf->outputs[0]->tensor;
    like.shape[2] = depth.input;
    gri_value *planes;
    GRI_TRY(gri_new_value(lowering, &like, &planes));
    window.axes[GRI_DEPTH] = gri_kept_axis(depth.input);
    GRI_TRY(emit_pool(lowering, &window, pooling, leaf->inputs[0], planes));
    window.axes[GRI_DEPTH] = gri_kept_axis(1);
    window.axes[GRI_HEIGHT] = depth;
    window.axes[GRI_WIDTH] = gri_kept_axis(like.shape[3] * like.shape[4]);
    return emit_pool(lowering, &window, pooling, planes, leaf->outputs[0]);
}

/* A large image has its rows pooled first, so that each is read by the core that made it. */
gr_status gri_lower_global_pool(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    const gr_tensor *input = &leaf->inputs[0]->tensor;
    int64_t rows = (int64_t)gri_extent_product(input, 2, input->rank - 1);
    int64_t columns = input->shape[input->rank - 1];
    gri_window window = {{gri_kept_axis(1), gri_whole_axis(rows), gri_whole_axis(columns)}};
    gri_value *source = leaf->inputs[0];
    if (rows > 1 && columns >= LEAST_POOLED_ROW && gr_tensor_bytes(input) >= LEAST_POOLED_BYTES) {
        gr_tensor like =
            gr_tensor_wrap(NULL, input->type, GR_INTS(input->shape[0], input->shape[1], rows, 1));
        GRI_TRY(gri_new_value(lowering, &like, &source));
        window.axes[GRI_HEIGHT] = gri_kept_axis(rows);
        GRI_TRY(emit_pool(lowering, &window, (gri_pooling)variant, leaf->inputs[0], source));
        window.axes[GRI_HEIGHT] = gri_whole_axis(rows);
        window.axes[GRI_WIDTH] = gri_kept_axis(1);
    }
    return emit_pool(lowering, &window, (gri_pooling)variant, source, leaf->outputs[0]);
}
