/* Perforated convolution, in two steps. An exact driver computes the kept rows or columns, side by
 * side. Then they are spread out and the gaps are filled, and only that applies the epilogue. */
#include "backends/cpu/approximation.h"
#include "backends/cpu/epilogue.h"
#include "backends/cpu/layout.h"

typedef struct filling {
    const gri_cpu_kernels *kernels;
    gri_gaps row_gaps;
    gri_gaps column_gaps;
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
    gri_gaps gaps = step->row_gaps;
    size_t height = step->grid.rows.extent;
    size_t pitch = step->grid.columns.extent * step->channels;
    const float *kept =
        gri_input_floats(tile, GRI_STEP_INPUT) + image * gri_kept_before(gaps, height) * pitch;
    gri_neighbours rows = gri_neighbours_of(gaps, row, height);
    blend_into(tile, image * height + row, 0,
               &(gri_blend_call){.first = kept + gri_kept_before(gaps, rows.before) * pitch,
                                 .second = kept + gri_kept_before(gaps, rows.after) * pitch,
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
    size_t pitch = gri_kept_before(step->column_gaps, width) * channels;
    const float *kept = gri_input_floats(tile, GRI_STEP_INPUT) + lines.first * pitch;
    size_t gap = step->column_gaps.offset;
    for (size_t column = 0, next = 0; column < width; column++) {
        size_t before = next;
        size_t after = next;
        if (column == gap) {
            gap += step->column_gaps.rate;
            before -= column > 0;
            after -= column + 1 == width;
        } else {
            next++;
        }
        blend_into(tile, lines.first, column,
                   &(gri_blend_call){.first = kept + before * channels,
                                     .second = kept + after * channels,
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
        if (step->column_gaps.rate > 0)
            fill_from_columns(tile, lines);
        for (size_t line = lines.first; step->row_gaps.rate > 0 && line < lines.end; line++)
            fill_from_rows(tile, line / height, line % height);
        gri_activate_late(
            step->kernels, tile, step->activation, 0,
            (gri_map_call){NULL, gri_output_floats(tile) + lines.first * width * step->channels,
                           gri_range_count(lines) * width, step->channels, step->channels});
    }
    return GR_OK;
}

static gr_status emit_filling(gri_lowering *lowering, const gri_leaf *leaf, gri_value *kept)
{
    const gri_approximate_window *given = leaf->parameters;
    const gr_tensor *output = &leaf->outputs[0]->tensor;
    gri_epilogue epilogue = gri_epilogue_of(leaf);
    GRI_TRY(gri_require_layout(lowering, &epilogue.residual, GRI_CHANNELS_LAST));
    gri_set_layout(leaf->outputs[0], GRI_CHANNELS_LAST);
    filling parameters = {
        .kernels = lowering->target->kernels,
        .row_gaps = gri_gaps_along(given->knob, GRI_HEIGHT),
        .column_gaps = gri_gaps_along(given->knob, GRI_WIDTH),
        .channels = (size_t)output->shape[1],
        .activation = epilogue.activation,
        .grid = gri_pixel_grid(&given->window, output->shape[0]),
    };
    parameters.grid.columns.unit = parameters.grid.columns.extent;
    gri_grid_cut(&parameters.grid, gri_copy_tile_count(lowering->target, output));
    gri_step step = {
        .kernel = "perforation.fill",
        .run = run_filling,
        GRI_PARAMETERS(parameters),
        .tiles = gri_grid_count(&parameters.grid),
        .inputs = (gri_value *[]){kept, NULL, epilogue.bias, epilogue.residual, epilogue.slopes},
        .outputs = leaf->outputs,
    };
    return gri_emit_weighted(lowering, step);
}

gr_status gri_lower_perforated_convolution(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    gri_approximate_window thinned = *(const gri_approximate_window *)leaf->parameters;
    int axis = thinned.knob.kind == GRI_PERFORATE_ROWS ? GRI_HEIGHT : GRI_WIDTH;
    int64_t *extent = &thinned.window.axes[axis].output;
    *extent = (int64_t)gri_kept_before(gri_gaps_along(thinned.knob, axis), (size_t)*extent);
    gr_tensor like = leaf->outputs[0]->tensor;
    like.shape[like.rank - (GRI_WINDOW_AXES - axis)] = *extent;
    gri_value *kept;
    GRI_TRY(gri_new_value(lowering, &like, &kept));

    gri_leaf sums = *leaf;
    sums.parameters = &thinned;
    sums.input_count = 2;
    sums.outputs = &kept;
    sums.epilogue = &(gri_epilogue){.scale = gri_epilogue_of(leaf).scale};
    GRI_TRY(gri_is_depthwise(leaf) ? gri_lower_depthwise(lowering, &sums)
                                   : gri_lower_direct(lowering, &sums));
    GRI_TRY(gri_qualify_kernel(lowering, axis == GRI_HEIGHT ? "perf_rows" : "perf_columns"));
    return emit_filling(lowering, leaf, kept);
}
