/* 8-bit 3x3 convolution by Winograd's F(4x4, 3x3), exactly and with a quarter of the
 * multiplications. The output is in boxes of 4 by 4 pixels. A tile transforms the inputs of a
 * strip of boxes, makes a matrix product at each of the 36 points, and transforms the sums back.
 * Weights stay packed as bytes, and are transformed into the first cache a block at a time.
 *
 * Transformed inputs are at most 100 * 128 and transformed weights 49 * 255, so both fit 16 bits.
 * With the fractions cleared, the method gives 576 times each sum, modulo 2^32. That settles the
 * sum modulo 2^26, which is enough if the magnitudes of a filter's weights add up to less than
 * 2^18. */
#include "backends/cpu/boxes.h"
#include "backends/cpu/int8/gemm.h"
#include "backends/cpu/int8/operands.h"
#include "backends/cpu/int8/winograd_kernels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    INPUTS = GRI_INT8_WINOGRAD_INPUTS,
    OUTPUTS = GRI_INT8_WINOGRAD_OUTPUTS,
    POINTS = INPUTS * INPUTS,
    TAPS = 9,
    FILTER_LIMIT = 1 << 18,
    /* Fewer boxes in a strip use each weight too seldom, whatever the cache holds. */
    LEAST_BOXES = 12,
    MOST_BOXES = 54,
    /* Each tile repeats a transform, so these are longer than others: about 270 us. */
    WINOGRAD_TILE_CYCLES = 800000,

    /* The cycles that each transform takes for a vector. */
    INPUT_CYCLES = 170,
    WEIGHT_CYCLES = 110,
    OUTPUT_CYCLES = 220,
};

typedef struct winograd {
    gri_int8_panels packed;
    size_t channels; /* of the input */
    size_t block;    /* the channels that are multiplied at a time */
    gri_window_axis height;
    gri_window_axis width;
    gri_box_cover cover;
    gri_product_tiles tiles; /* the grid's rows are the boxes of the whole batch */
} winograd;

/* ---- Scratch. Each matrix is followed by a spare line, so that those of the points fall in
 * different sets of the cache. */

typedef struct workspace {
    size_t input_pitch; /* from one point to the next, in elements */
    size_t weight_pitch;
    size_t sum_pitch;
    size_t inputs; /* where each part starts, in bytes; a pixel of padding comes first */
    size_t weights;
    size_t sums;
    size_t end;
} workspace;

static size_t width_of(const winograd *step, size_t panel)
{
    return gri_panel_at(&step->packed.panels, panel).vectors * step->packed.panels.lanes;
}

static workspace lay_out(const winograd *step, size_t boxes)
{
    workspace space = {
        .input_pitch = boxes * step->block + GRI_ALIGNMENT / sizeof(int16_t),
        .weight_pitch = step->block * width_of(step, 0) + GRI_ALIGNMENT / sizeof(int16_t),
        .sum_pitch = boxes * width_of(step, 0) + GRI_ALIGNMENT / sizeof(int32_t),
        .inputs = gri_round_up(step->channels, GRI_ALIGNMENT),
    };
    size_t blocks = gri_divide_up(step->channels, step->block);
    space.weights = space.inputs + blocks * POINTS * space.input_pitch * sizeof(int16_t);
    space.sums = space.weights + INPUTS * space.weight_pitch * sizeof(int16_t);
    space.end = space.sums + POINTS * space.sum_pitch * sizeof(int32_t);
    return space;
}

/* ---- Running. */

typedef struct strip {
    const winograd *step;
    const gri_int8_winograd_kernels *kernels;
    const gri_tile *tile;
    gri_int8_finish finish;
    gri_range boxes;
    workspace space;
    int16_t *inputs; /* [blocks][points][boxes][channels of a block] */
    int16_t *weights;
    int32_t *sums; /* [points][boxes][columns of a panel] */
} strip;

static void list_pixels(const strip *at, gri_corner place, const uint8_t **pixels)
{
    const winograd *step = at->step;
    const uint8_t *input = at->tile->inputs[GRI_INT8_INPUT]->data;
    int64_t top = gri_tap_position(&step->height, place.row, 0);
    int64_t left = gri_tap_position(&step->width, place.column, 0);
    uint64_t height = (uint64_t)step->height.input;
    uint64_t width = (uint64_t)step->width.input;
    for (int64_t y = top; y < top + INPUTS; y++) {
        uint64_t inside = (uint64_t)y < height ? width : 0;
        size_t line = (size_t)((place.image * height + (uint64_t)y) * width);
        for (int64_t x = left; x < left + INPUTS; x++)
            *pixels++ = (uint64_t)x < inside ? input + (line + (size_t)x) * step->channels
                                             : at->tile->scratch;
    }
}

static void transform_inputs(const strip *at)
{
    const winograd *step = at->step;
    gri_int8_operand input = at->finish.input;
    memset(at->tile->scratch, input.zero_point ^ input.flip, step->channels);
    const uint8_t *pixels[POINTS];
    gri_int8_winograd_input_call call = {pixels, .flip = input.flip,
                                         .point_pitch = at->space.input_pitch};
    for (size_t i = 0; i < gri_range_count(at->boxes); i++) {
        list_pixels(at, gri_corner_of(step->cover, OUTPUTS, at->boxes.first + i), pixels);
        call.output = at->inputs + i * step->block;
        for (size_t first = 0; first < step->channels; first += step->block) {
            call.channels = (gri_range){first, gri_min(first + step->block, step->channels)};
            at->kernels->inputs(&call);
            call.output += POINTS * call.point_pitch;
        }
    }
}

/* Adds the products of a block of channels to the sums, and fetches its share of the next panel. */
static void multiply_block(const strip *at, gri_panel panel, size_t block)
{
    const winograd *step = at->step;
    const gr_tensor *all = at->tile->inputs[GRI_INT8_WEIGHTS];
    const int8_t *packed = all->data;
    size_t first = block * step->block;
    size_t width = panel.vectors * step->packed.panels.lanes;
    gri_int8_winograd_weight_call weights = {
        .weights = packed + panel.offset + first * width,
        .tap_pitch = step->channels * width,
        .channels = gri_min(step->channels - first, step->block),
        .width = width,
        .zero_points = at->finish.terms.weight_zero_points + panel.columns.first,
        .output = at->weights,
        .point_pitch = at->space.weight_pitch,
    };
    gri_int8_winograd_product_call product = {
        .input_pitch = step->block,
        .rows = gri_range_count(at->boxes),
        .channels = weights.channels,
        .width = width,
        .adds = block > 0,
    };
    size_t upcoming = panel.offset + TAPS * (step->channels + first) * width;
    size_t upcoming_end = upcoming;
    size_t packed_end = gri_ones_offset(&step->packed);
    for (size_t point = 0; point < POINTS; point++) {
        weights.row = point / INPUTS;
        if (point % INPUTS == 0)
            at->kernels->weights(&weights);
        upcoming_end = gri_min(upcoming_end + TAPS * weights.channels * width / POINTS, packed_end);
        for (; upcoming < upcoming_end; upcoming += GRI_ALIGNMENT)
            __builtin_prefetch(packed + upcoming, 0, 2);
        product.inputs = at->inputs + (block * POINTS + point) * at->space.input_pitch;
        product.weights = at->weights + point % INPUTS * weights.point_pitch;
        product.sums = at->sums + point * at->space.sum_pitch;
        at->kernels->product(&product);
    }
}

static void transform_outputs(const strip *at, gri_panel panel)
{
    const winograd *step = at->step;
    const gr_tensor *output = at->tile->outputs[0];
    size_t element_bytes = gr_type_size(output->type);
    size_t height = (size_t)step->height.output;
    size_t width = (size_t)step->width.output;
    gri_int8_winograd_output_call call = {
        .sums = at->sums,
        .point_pitch = at->space.sum_pitch,
        .channels = gri_range_count(panel.columns),
        .terms = gri_int8_terms_from(&at->finish.terms, panel.columns.first),
        .result = at->finish.result,
        .row_pitch = width * step->packed.panels.columns,
        .pixel_pitch = step->packed.panels.columns,
    };
    for (size_t i = at->boxes.first; i < at->boxes.end; i++) {
        gri_corner first = gri_corner_of(step->cover, OUTPUTS, i);
        size_t place = (first.image * height + first.row) * call.row_pitch +
                       first.column * call.pixel_pitch + panel.columns.first;
        call.rows = gri_min(height - first.row, OUTPUTS);
        call.columns = gri_min(width - first.column, OUTPUTS);
        call.output = (char *)output->data + place * element_bytes;
        at->kernels->outputs(&call);
        call.sums += panel.vectors * step->packed.panels.lanes;
    }
}

static gr_status run_winograd(const gri_tile *tile)
{
    const winograd *step = tile->parameters;
    strip at = {step, step->packed.kernels->winograd, tile, gri_int8_finish_of(tile),
                gri_product_patch(&step->tiles, tile->index).rows};
    at.space = lay_out(step, gri_range_count(at.boxes));
    at.inputs = (int16_t *)((char *)tile->scratch + at.space.inputs);
    at.weights = (int16_t *)((char *)tile->scratch + at.space.weights);
    at.sums = (int32_t *)((char *)tile->scratch + at.space.sums);
    transform_inputs(&at);
    gri_range panels = gri_product_panels(&step->tiles, tile->index);
    for (size_t i = panels.first; i < panels.end; i++) {
        gri_panel panel = gri_panel_at(&step->packed.panels, i);
        for (size_t block = 0; block * step->block < step->channels; block++)
            multiply_block(&at, panel, block);
        transform_outputs(&at, panel);
    }
    return GR_OK;
}

/* ---- Planning. */

static bool filters_are_light(const gri_int8_product *product)
{
    size_t depth = product->matrices.depth;
    if (depth <= (FILTER_LIMIT - 1) / (gri_weights_are_centred(product) ? 128 : UINT8_MAX))
        return true;
    const gri_value *weights = product->ports[GRI_QUANTIZED_WEIGHTS];
    const gri_value *zero_points = product->ports[GRI_WEIGHT_ZERO_POINT];
    if (!gri_is_constant(weights) || (zero_points && !gri_is_constant(zero_points)) ||
        depth > INT32_MAX / UINT8_MAX)
        return false;
    gr_type type = weights->tensor.type;
    uint8_t flip = gri_flip_of(type);
    const uint8_t *filter = weights->tensor.data;
    for (size_t column = 0; column < product->matrices.columns; column++, filter += depth) {
        const gr_tensor *given = zero_points ? &zero_points->tensor : NULL;
        uint8_t zero_point = (uint8_t)(gri_weight_zero_point(given, type, column) + 128);
        int32_t total = 0;
        for (size_t k = 0; k < depth; k++)
            total += abs((uint8_t)(filter[k] ^ flip) - zero_point);
        if (total >= FILTER_LIMIT)
            return false;
    }
    return true;
}

static winograd outline(const gri_window *window, const gri_int8_product *product,
                        const gri_target *target)
{
    winograd step = {
        .packed = gri_int8_panels_make(target->int8_kernels, product, TAPS, 1),
        .channels = product->matrices.depth / TAPS,
        .height = window->axes[GRI_HEIGHT],
        .width = window->axes[GRI_WIDTH],
        .cover = gri_cover_with_boxes(window, OUTPUTS),
    };
    size_t unit = 2 * step.packed.panels.lanes; /* a vector of shorts */
    size_t units = gri_divide_up(step.channels, unit);
    size_t unit_bytes = INPUTS * unit * width_of(&step, 0) * sizeof(int16_t);
    size_t most = gri_max(target->l1_bytes / 3 / unit_bytes, 1);
    step.block = gri_divide_up(units, gri_divide_up(units, most)) * unit;
    return step;
}

/* The fewest strips whose inputs and sums stay in the cache. */
static size_t count_strips(const winograd *step, const gri_target *target, size_t boxes)
{
    size_t bytes =
        POINTS * (step->channels * sizeof(int16_t) + width_of(step, 0) * sizeof(int32_t));
    size_t fit = target->l2_bytes * 2 / 3 / bytes;
    return gri_divide_up(boxes, gri_min(gri_max(fit, LEAST_BOXES), MOST_BOXES));
}

static double count_cycles(const winograd *step, const gri_target *target, size_t boxes)
{
    double lanes = (double)step->packed.panels.lanes;
    double weights = (double)gri_packed_count(&step->packed.panels) / TAPS;
    double box_cycles =
        POINTS * weights / (double)step->packed.kernels->winograd->multiplies_per_cycle +
        ceil((double)step->channels / (2 * lanes)) * INPUT_CYCLES +
        ceil((double)step->packed.panels.columns / lanes) * OUTPUT_CYCLES;
    return (double)boxes * box_cycles +
           (double)count_strips(step, target, boxes) * weights / (2 * lanes) * WEIGHT_CYCLES;
}

bool gri_suits_int8_winograd(const gri_leaf *leaf, const gri_int8_product *product,
                             const gri_target *target)
{
    const gri_window *window = &((const gri_integer_convolution *)leaf->parameters)->window;
    const gr_tensor *output = &leaf->outputs[0]->tensor;
    if (!gri_winograd_applies(target, window, output) || !target->int8_kernels->winograd ||
        product->matrices.depth / TAPS % target->int8_kernels->format.group != 0)
        return false;
    winograd step = outline(window, product, target);
    const gri_int8_kernels *direct = gri_int8_kernels_for(target, product, TAPS, 3);
    double pixels = (double)gr_tensor_count(output) / (double)product->matrices.columns;
    double direct_cycles = pixels * (double)gri_packed_count(&step.packed.panels) /
                           (double)direct->multiplies_per_cycle;
    return count_cycles(&step, target, gri_count_boxes(step.cover, output)) < direct_cycles &&
           filters_are_light(product);
}

/* Strips share out the work while they stay long enough, and then ranges of panels do. */
static gri_product_tiles cut_tiles(const winograd *step, const gri_target *target, size_t boxes)
{
    size_t strips = count_strips(step, target, boxes);
    size_t tiles = gri_few_tiles(target, count_cycles(step, target, boxes), WINOGRAD_TILE_CYCLES);
    size_t even = gri_round_up(strips, target->threads);
    if (tiles > 1 && boxes / even >= LEAST_BOXES)
        strips = even;
    gri_grid grid = {{1, 1, 1}, gri_split_make(boxes, 1, strips), {1, 1, 1}};
    size_t ranges = gri_divide_up(tiles, grid.rows.parts);
    return (gri_product_tiles){grid, gri_split_make(step->packed.panels.per_matrix, 1, ranges)};
}

gr_status gri_lower_int8_winograd(gri_lowering *lowering, gri_leaf *leaf,
                                  const gri_int8_product *product)
{
    const gri_window *window = &((const gri_integer_convolution *)leaf->parameters)->window;
    winograd parameters = outline(window, product, lowering->target);
    size_t boxes = gri_count_boxes(parameters.cover, &leaf->outputs[0]->tensor);
    parameters.tiles = cut_tiles(&parameters, lowering->target, boxes);
    gri_value *inputs[GRI_INT8_OPERANDS] = {product->ports[GRI_QUANTIZED_INPUT]};
    GRI_TRY(gri_emit_int8_packing(lowering, &parameters.packed,
                                  product->ports[GRI_QUANTIZED_WEIGHTS],
                                  &inputs[GRI_INT8_WEIGHTS]));
    GRI_TRY(gri_emit_terms(lowering, product, true, &inputs[GRI_INT8_TERMS]));
    gri_step step = {
        .kernel = "int8.conv.winograd",
        .run = run_winograd,
        GRI_PARAMETERS(parameters),
        .tiles = gri_product_tile_count(&parameters.tiles),
        .scratch_bytes = lay_out(&parameters, gri_split_largest(&parameters.tiles.grid.rows)).end,
        .inputs = inputs,
        .input_count = GRI_INT8_OPERANDS,
        .outputs = leaf->outputs,
        .output_count = 1,
    };
    return gri_emit(lowering, &step);
}
