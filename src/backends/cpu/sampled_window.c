/* Sampled pools, and depthwise convolution with a sampled filter. For each run of a row's pixels
 * whose windows meet the padding alike, a tile lists the taps that count, and only those are read.
 */
#include "backends/cpu/approximation.h"
#include "backends/cpu/chain.h"
#include "backends/cpu/layout.h"

typedef struct listing {
    const gri_cpu_kernels *kernels;
    gri_listed_fold fold;
    gri_knob knob;
    gri_window_axis height;
    gri_window_axis width;
    bool count_padding;
    size_t channels;
    gri_range interior; /* the columns whose windows lie wholly on the input */
    gri_activation activation;
    gri_grid grid;
} listing;

/* The taps of a window that lie on the input. Offsets count from the first of them. */
typedef struct overlap {
    gri_range rows;
    gri_range columns;
} overlap;

static size_t offset_of(const listing *step, size_t row, size_t column)
{
    return (row * (size_t)(step->height.dilation * step->width.input) +
            column * (size_t)step->width.dilation) *
           step->channels;
}

static size_t list_weighted(const listing *step, overlap inside, gri_listed_tap *taps)
{
    size_t width = (size_t)step->width.kernel;
    size_t count = 0;
    for (size_t row = inside.rows.first; row < inside.rows.end; row++)
        for (size_t column = inside.columns.first; column < inside.columns.end; column++)
            if (!gri_drops_weight(step->knob, (size_t)step->height.kernel * width, 0,
                                  row * width + column))
                taps[count++] = (gri_listed_tap){
                    offset_of(step, row - inside.rows.first, column - inside.columns.first),
                    (row * width + column) * step->kernels->lanes};
    return count;
}

static size_t list_pooled(const listing *step, overlap inside, gri_listed_tap *taps)
{
    size_t width = gri_range_count(inside.columns);
    uint64_t count = (uint64_t)gri_range_count(inside.rows) * width;
    size_t size = (size_t)gri_sample_size(step->knob, count);
    for (size_t i = 0; i < size; i++) {
        size_t place = (size_t)(i * count / size);
        taps[i] = (gri_listed_tap){offset_of(step, place / width, place % width)};
    }
    return size;
}

/* What turns the sum of a sample into the average. */
static float factor_of(const listing *step, size_t row, size_t column, overlap inside, size_t size)
{
    double count = (double)gri_range_count(inside.rows) * (double)gri_range_count(inside.columns);
    double divisor = (double)gri_taps_counted(&step->height, row, step->count_padding) *
                     (double)gri_taps_counted(&step->width, column, step->count_padding);
    return size > 0 ? (float)(count / divisor / (double)size) : 0;
}

/* A list serves the rows below for as long as their windows meet the padding alike. */
static void fold_run(const gri_tile *tile, size_t image, gri_range rows, gri_range columns)
{
    const listing *step = tile->parameters;
    size_t channels = step->channels;
    overlap inside = {.columns = gri_taps_inside(&step->width, columns.first)};
    size_t left = (size_t)gri_tap_position(&step->width, columns.first, inside.columns.first);
    gri_listed_call call = {
        .taps = tile->scratch,
        .input_pitch = (size_t)step->width.stride * channels,
        .pixels = gri_range_count(columns),
        .channels = channels,
        .weights = gri_input_floats(tile, GRI_STEP_WEIGHTS),
        .all_taps = (size_t)step->height.kernel * (size_t)step->width.kernel,
    };
    for (size_t row = rows.first; row < rows.end; row++) {
        gri_range taps = gri_taps_inside(&step->height, row);
        if (taps.first != inside.rows.first || taps.end != inside.rows.end) {
            inside.rows = taps;
            call.tap_count =
                (call.weights ? list_weighted : list_pooled)(step, inside, tile->scratch);
        }
        if (step->fold == GRI_LISTED_SUM)
            call.factor = factor_of(step, row, columns.first, inside, call.tap_count);
        size_t top = image * (size_t)step->height.input +
                     (size_t)gri_tap_position(&step->height, row, taps.first);
        size_t first = call.tap_count > 0 ? top * (size_t)step->width.input + left : 0;
        size_t line = image * (size_t)step->height.output + row;
        size_t place = (line * (size_t)step->width.output + columns.first) * channels;
        call.input = gri_input_floats(tile, GRI_STEP_INPUT) + first * channels;
        call.output = gri_output_floats(tile) + place;
        call.finish = gri_finish_at(tile, step->activation, 0, place);
        step->kernels->fold_listed(&call, step->fold);
        gri_activate_late(step->kernels, tile, step->activation, 0,
                          (gri_map_call){NULL, call.output, call.pixels, channels, channels});
    }
}

static gr_status run_listing(const gri_tile *tile)
{
    const listing *step = tile->parameters;
    gri_patch patch = gri_grid_patch(&step->grid, tile->index);
    for (size_t image = patch.images.first; image < patch.images.end; image++) {
        for (gri_range run = patch.columns; run.first < patch.columns.end; run.first = run.end) {
            bool is_inside = run.first >= step->interior.first && run.first < step->interior.end;
            run.end = is_inside ? gri_min(step->interior.end, patch.columns.end) : run.first + 1;
            fold_run(tile, image, patch.rows, run);
        }
    }
    return GR_OK;
}

/* `inputs` are those of epilogue.h, and the first is channels last. */
static gr_status emit_listing(gri_lowering *lowering, const gri_leaf *leaf, gri_listed_fold fold,
                              gri_value *const *inputs)
{
    static const char *const names[] = {"pool.max.red_samp", "pool.average.red_samp",
                                        "conv.depthwise.samp"};
    const gri_approximate_window *given = leaf->parameters;
    const gr_tensor *output = &leaf->outputs[0]->tensor;
    gri_window_axis height = given->window.axes[GRI_HEIGHT];
    gri_window_axis width = given->window.axes[GRI_WIDTH];
    listing parameters = {
        .kernels = lowering->target->kernels,
        .fold = fold,
        .knob = given->knob,
        .height = height,
        .width = width,
        .count_padding = given->window.count_padding,
        .channels = (size_t)output->shape[1],
        .interior = gri_steps_inside(-width.pad_before, width.stride, (size_t)width.output,
                                     width.input - (width.kernel - 1) * width.dilation),
        .activation = gri_epilogue_of(leaf).activation,
        .grid = gri_pixel_grid(&given->window, output->shape[0]),
    };
    double floats = (double)gr_tensor_count(&inputs[0]->tensor) + (double)gr_tensor_count(output);
    gri_grid_cut(&parameters.grid,
                 gri_tile_count(lowering->target, leaf->flops / 2 * GRI_TAP_COST, floats));
    gri_set_layout(leaf->outputs[0], GRI_CHANNELS_LAST);
    size_t most_taps = gri_min((size_t)height.kernel, (size_t)height.input) *
                       gri_min((size_t)width.kernel, (size_t)width.input);
    gri_step step = {
        .kernel = names[fold],
        .run = run_listing,
        GRI_PARAMETERS(parameters),
        .tiles = gri_grid_count(&parameters.grid),
        .scratch_bytes = gri_saturating_multiply(most_taps, sizeof(gri_listed_tap)),
        .inputs = inputs,
        .input_count = GRI_STEP_OPERANDS,
        .outputs = leaf->outputs,
        .output_count = 1,
    };
    return fold == GRI_LISTED_MAXIMUM ? gri_emit(lowering, &step)
                                      : gri_emit_weighted(lowering, step);
}

gr_status gri_lower_sampled_pool(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    gri_value *inputs[GRI_STEP_OPERANDS] = {leaf->inputs[0]};
    GRI_TRY(gri_require_layout(lowering, &inputs[GRI_STEP_INPUT], GRI_CHANNELS_LAST));
    return emit_listing(lowering, leaf, (gri_listed_fold)variant, inputs);
}

gr_status gri_lower_sampled_depthwise(gri_lowering *lowering, gri_leaf *leaf)
{
    gri_epilogue epilogue = gri_epilogue_of(leaf);
    gri_value *inputs[] = {leaf->inputs[0], NULL, epilogue.bias, epilogue.residual,
                           epilogue.slopes};
    const gr_tensor *filter = &leaf->inputs[1]->tensor;
    size_t multiplier = (size_t)(filter->shape[0] / leaf->inputs[0]->tensor.shape[1]);
    GRI_TRY(gri_require_layout(lowering, &inputs[GRI_STEP_INPUT], GRI_CHANNELS_LAST));
    GRI_TRY(gri_require_layout(lowering, &inputs[GRI_STEP_RESIDUAL], GRI_CHANNELS_LAST));
    if (multiplier > 1)
        GRI_TRY(gri_repeat_channels(lowering, &inputs[GRI_STEP_INPUT], multiplier));
    gri_weights weights = {
        .value = leaf->inputs[1],
        .by_column = true,
        .taps = gri_extent_product(filter, 2, filter->rank),
        .factor = gri_sampling_factor(gri_knob_of(leaf)),
        .scale = epilogue.scale,
    };
    gri_panels panels = gri_panels_make(lowering->target->kernels->lanes, 1,
                                        (size_t)filter->shape[0], weights.taps, 1);
    GRI_TRY(gri_emit_packing(lowering, &panels, weights, &inputs[GRI_STEP_WEIGHTS]));
    return emit_listing(lowering, leaf, GRI_LISTED_WEIGHTED, inputs);
}
