/* Perforated convolution, in two steps. An exact driver computes the kept rows or columns, side by
 * side; or all of them, where it has a way to do so that is faster still. Then the gaps are filled,
 * and only that applies the epilogue. */
#include "backends/cpu/approximation.h"
#include "backends/cpu/epilogue.h"
#include "backends/cpu/layout.h"

typedef struct filling {
    const gri_cpu_kernels *kernels;
    bool fills_rows;
    const gri_neighbours *sources; /* for each row or column, as lines of the input */
    size_t stored;                 /* how many of those there are */
    size_t channels;
    gri_activation activation;
    gri_grid grid; /* its columns are never cut */
} filling;

/* `line` counts the output's rows through the batch. */
static void blend_into(const gri_tile *tile, size_t line, size_t column, gri_blend_call *call)
{
    const filling *step = tile->parameters;
    size_t place = (line * step->grid.columns.extent + column) * step->channels;
    call->output = gri_output_floats(tile) + place;
    call->channels = step->channels;
    call->finish = gri_finish_at(tile, step->activation, 0, place);
    step->kernels->blend(call);
}

static void fill_from_rows(const gri_tile *tile, size_t image, size_t row)
{
    const filling *step = tile->parameters;
    size_t height = step->grid.rows.extent;
    size_t pitch = step->grid.columns.extent * step->channels;
    const float *kept = gri_input_floats(tile, GRI_STEP_INPUT) + image * step->stored * pitch;
    gri_neighbours rows = step->sources[row];
    blend_into(tile, image * height + row, 0,
               &(gri_blend_call){.first = kept + rows.before * pitch,
                                 .second = kept + rows.after * pitch,
                                 .input_pitch = step->channels,
                                 .output_pitch = step->channels,
                                 .pixels = step->grid.columns.extent});
}

/* Each call goes down one column of some lines, which stay in the cache for the next. */
static void fill_from_columns(const gri_tile *tile, gri_range lines)
{
    const filling *step = tile->parameters;
    size_t width = step->grid.columns.extent;
    size_t channels = step->channels;
    size_t pitch = step->stored * channels;
    const float *kept = gri_input_floats(tile, GRI_STEP_INPUT) + lines.first * pitch;
    for (size_t column = 0; column < width; column++) {
        gri_neighbours sources = step->sources[column];
        blend_into(tile, lines.first, column,
                   &(gri_blend_call){.first = kept + sources.before * channels,
                                     .second = kept + sources.after * channels,
                                     .input_pitch = pitch,
                                     .output_pitch = width * channels,
                                     .pixels = gri_range_count(lines)});
    }
}

static gr_status run_filling(const gri_tile *tile)
{
    enum {
        LINES_AT_A_TIME = 8
    };
    const filling *step = tile->parameters;
    gri_patch patch = gri_grid_patch(&step->grid, tile->index);
    size_t height = step->grid.rows.extent;
    size_t width = step->grid.columns.extent;
    size_t end = (patch.images.end - 1) * height + patch.rows.end;
    gri_range lines = {patch.images.first * height + patch.rows.first};
    for (; lines.first < end; lines.first = lines.end) {
        lines.end = gri_min(lines.first + LINES_AT_A_TIME, end);
        if (!step->fills_rows)
            fill_from_columns(tile, lines);
        for (size_t line = lines.first; step->fills_rows && line < lines.end; line++)
            fill_from_rows(tile, line / height, line % height);
        gri_activate_late(
            step->kernels, tile, step->activation, 0,
            (gri_map_call){NULL, gri_output_floats(tile) + lines.first * width * step->channels,
                           gri_range_count(lines) * width, step->channels, step->channels});
    }
    return GR_OK;
}

/* The gaps of a leaf, and those among them that its first step leaves out. */
typedef struct perforation {
    int axis;
    size_t extent;
    gri_gaps gaps;
    gri_gaps absent;
} perforation;

static gr_status list_sources(gri_lowering *lowering, const perforation *along, filling *step)
{
    GRI_TRY(gri_spend(lowering->budget,
                      gri_saturating_multiply(along->extent, sizeof *step->sources),
                      "a table of lines", lowering->error));
    gri_neighbours *sources = GRI_NEW(lowering->plan_arena, gri_neighbours, along->extent);
    if (!sources)
        return GRI_NO_MEMORY(lowering->error);
    for (size_t line = 0; line < along->extent; line++) {
        gri_neighbours lines = gri_neighbours_of(along->gaps, line, along->extent);
        sources[line] = (gri_neighbours){gri_kept_before(along->absent, lines.before),
                                         gri_kept_before(along->absent, lines.after)};
    }
    step->sources = sources;
    return GR_OK;
}

static gr_status emit_filling(gri_lowering *lowering, const gri_leaf *leaf,
                              const perforation *along, gri_value *kept)
{
    const gri_approximate_window *given = leaf->parameters;
    const gr_tensor *output = &leaf->outputs[0]->tensor;
    gri_epilogue epilogue = gri_epilogue_of(leaf);
    GRI_TRY(gri_require_layout(lowering, &epilogue.residual, GRI_CHANNELS_LAST));
    gri_set_layout(leaf->outputs[0], GRI_CHANNELS_LAST);
    filling parameters = {
        .kernels = lowering->target->kernels,
        .fills_rows = along->axis == GRI_HEIGHT,
        .stored = gri_kept_before(along->absent, along->extent),
        .channels = (size_t)output->shape[1],
        .activation = epilogue.activation,
        .grid = gri_pixel_grid(&given->window, output->shape[0]),
    };
    GRI_TRY(list_sources(lowering, along, &parameters));
    parameters.grid.columns.unit = parameters.grid.columns.extent;
    gri_grid_cut(&parameters.grid, gri_copy_tile_count(lowering->target, output));
    gri_step step = {
        .kernel = parameters.fills_rows ? "fill.perf_rows" : "fill.perf_columns",
        .run = run_filling,
        GRI_PARAMETERS(parameters),
        .tiles = gri_grid_count(&parameters.grid),
        .inputs = (gri_value *[]){kept, NULL, epilogue.bias, epilogue.residual, epilogue.slopes},
        .outputs = leaf->outputs,
    };
    return gri_emit_weighted(lowering, step);
}

/* The depthwise kernel is several times faster on the widths and strides of depthwise.h, which
 * skipping columns would leave. */
static bool is_faster_whole(const gri_leaf *leaf, const gri_target *target,
                            const perforation *along)
{
    if (!gri_is_depthwise(leaf))
        return gri_winograd_beats_skipping(leaf, target);
    const gri_window_axis *width = &((const gri_window *)leaf->parameters)->axes[GRI_WIDTH];
    return along->axis == GRI_WIDTH && (width->kernel == 3 || width->kernel == 5) &&
           width->dilation == 1 && width->stride <= 2 &&
           (size_t)width->stride * along->gaps.rate > 2;
}

gr_status gri_lower_perforated_convolution(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    gri_approximate_window thinned = *(const gri_approximate_window *)leaf->parameters;
    int axis = thinned.knob.kind == GRI_PERFORATE_ROWS ? GRI_HEIGHT : GRI_WIDTH;
    int64_t *extent = &thinned.window.axes[axis].output;
    perforation along = {axis, (size_t)*extent, gri_gaps_along(thinned.knob, axis)};
    bool is_whole = is_faster_whole(leaf, lowering->target, &along);
    if (is_whole)
        thinned.knob = (gri_knob){GRI_WHOLE};
    along.absent = gri_gaps_along(thinned.knob, axis);
    *extent = (int64_t)gri_kept_before(along.absent, along.extent);
    gr_tensor like = leaf->outputs[0]->tensor;
    like.shape[like.rank - (GRI_WINDOW_AXES - axis)] = *extent;
    gri_value *kept;
    GRI_TRY(gri_new_value(lowering, &like, &kept));

    gri_leaf sums = *leaf;
    sums.parameters = &thinned;
    sums.input_count = 2;
    sums.outputs = &kept;
    sums.epilogue = &(gri_epilogue){.scale = gri_epilogue_of(leaf).scale};
    if (gri_is_depthwise(leaf))
        GRI_TRY(gri_lower_depthwise(lowering, &sums));
    else
        GRI_TRY(is_whole ? gri_lower_winograd(lowering, &sums) : gri_lower_direct(lowering, &sums));
    if (!is_whole)
        GRI_TRY(gri_qualify_kernel(lowering, axis == GRI_HEIGHT ? "perf_rows" : "perf_columns"));
    return emit_filling(lowering, leaf, &along, kept);
}
