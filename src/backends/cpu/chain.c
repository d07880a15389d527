#include "backends/cpu/chain.h"

#include "backends/cpu/tiling.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STAGES = 3,
    /* Twice an ordinary tile, since each works out again the rows that it shares with the next. */
    CHAIN_TILE_CYCLES = 800000,
    /* To write it beyond the core's own caches, and read it back. */
    CYCLES_PER_STORED_FLOAT = 1,
};

typedef enum stage_kind {
    DENSE,
    POINTWISE,
    DEPTHWISE,
    MAXIMUM,
    AVERAGE,
    UNFIT,
} stage_kind;

static stage_kind kind_of(const gri_leaf *leaf, const gri_target *target)
{
    const gri_window *window = leaf->parameters;
    const char *name = leaf->op->name;
    if (leaf->outputs[0]->tensor.rank != 4)
        return UNFIT;
    if (strcmp(name, "Conv") != 0)
        return strcmp(name, "MaxPool") == 0       ? MAXIMUM
               : strcmp(name, "AveragePool") == 0 ? AVERAGE
                                                  : UNFIT;
    const int64_t *filter = leaf->inputs[1]->tensor.shape;
    if (gri_is_depthwise(leaf))
        return filter[0] == window->groups ? DEPTHWISE : UNFIT;
    if (filter[2] * filter[3] == 1)
        return POINTWISE;
    return gri_suits_winograd(leaf, target, 1) ? UNFIT : DENSE;
}

static const gri_window_axis *height_of(const gri_leaf *leaf)
{
    return &((const gri_window *)leaf->parameters)->axes[GRI_HEIGHT];
}

static size_t row_floats_of(const gri_leaf *leaf)
{
    const int64_t *shape = leaf->outputs[0]->tensor.shape;
    return (size_t)(shape[1] * shape[3]);
}

/* The most rows of its input that so many of a leaf's own rows read. */
static size_t rows_read(const gri_leaf *leaf, size_t rows)
{
    const gri_window_axis *height = height_of(leaf);
    double span = (double)(rows - 1) * (double)height->stride +
                  (double)(height->kernel - 1) * (double)height->dilation + 1;
    return (size_t)fmin(span, (double)height->input);
}

/* What has to stay in the cache while `leaf` makes so many rows from those of `source`. */
static double band_bytes(const gri_leaf *source, const gri_leaf *leaf, size_t rows)
{
    double floats = 0;
    for (; leaf; leaf = source, source = source ? source->chained : NULL) {
        floats += (double)rows * (double)row_floats_of(leaf);
        if (leaf->input_count > 1)
            floats += (double)gr_tensor_count(&leaf->inputs[1]->tensor);
        rows = rows_read(leaf, rows);
    }
    return floats * sizeof(float);
}

/* A stage's own `cycles` also count the padding of packed weights, but are known only once it has
 * been lowered, which is after this choice. */
static double row_cycles(const gri_leaf *leaf, const gri_target *target)
{
    const gri_window_axis *axes = ((const gri_window *)leaf->parameters)->axes;
    double terms = kind_of(leaf, target) <= POINTWISE ? (double)leaf->inputs[1]->tensor.shape[1]
                                                      : GRI_TAP_COST;
    return (double)row_floats_of(leaf) * (double)axes[GRI_HEIGHT].kernel *
           (double)axes[GRI_WIDTH].kernel * terms / (double)target->kernels->multiplies_per_cycle;
}

/* Whether the rows that neighbouring tiles both work out cost more than the traffic that is saved.
 */
static bool repeats_too_much(const gri_leaf *source, const gri_leaf *leaf, const gri_target *target)
{
    double cycles = (double)height_of(leaf)->output * row_cycles(leaf, target);
    double shared_rows = 0;
    double repeated = 0;
    double saved_floats = 0;
    for (; source; leaf = source, source = source->chained) {
        double rows = (double)height_of(source)->output;
        shared_rows = fmax(
            (shared_rows - 1) * (double)height_of(leaf)->stride + (double)rows_read(leaf, 1), 0);
        repeated += shared_rows * row_cycles(source, target);
        cycles += rows * row_cycles(source, target);
        saved_floats += rows * (double)row_floats_of(source);
    }
    return floor(cycles / CHAIN_TILE_CYCLES) * repeated > saved_floats * CYCLES_PER_STORED_FLOAT;
}

bool gri_pays_to_chain(const gri_leaf *source, const gri_leaf *reader, const gri_target *target)
{
    stage_kind first = kind_of(source, target);
    stage_kind second = kind_of(reader, target);
    bool fits = first <= POINTWISE ? second >= DEPTHWISE && second != UNFIT
                                   : first == DEPTHWISE && second == POINTWISE;
    if (!fits || (source->chained && source->chained->chained))
        return false;
    double cache = (double)target->l2_bytes;
    /* If each thread's part stays in its cache anyway, a chain would only repeat shared rows. */
    double between = (double)height_of(source)->output * (double)row_floats_of(source);
    bool is_large = between * sizeof(float) / (double)target->threads > cache * 0.4;
    return (is_large || source->chained) && band_bytes(source, reader, 2) <= cache * 3 / 4 &&
           !repeats_too_much(source, reader, target);
}

/* ---- Running. */

typedef struct link {
    void (*run)(const gri_tile *tile, const gri_band *band);
    const void *parameters;
    size_t first_input;
    size_t input_count;
    gri_window_axis height;
    size_t width; /* of its output */
    size_t row_floats;
    size_t buffer; /* where in scratch its output is, in floats */
} link;

typedef struct chain {
    link links[MOST_STAGES];
    size_t count;
    size_t own_scratch; /* the stages' own follows the buffers */
    size_t band_rows;
    gri_grid grid;
} chain;

static gri_range input_rows(const gri_window_axis *height, gri_range rows)
{
    int64_t first = gri_tap_position(height, rows.first, 0);
    int64_t end = gri_tap_position(height, rows.end - 1, (size_t)height->kernel - 1) + 1;
    gri_range inside = gri_steps_inside(first, 1, (size_t)(end - first), height->input);
    size_t start = first > 0 ? (size_t)first : 0;
    return (gri_range){start, start + gri_range_count(inside)};
}

/* A tile's state: the rows of the image that each stage's buffer holds. */
typedef struct progress {
    const gri_tile *tile;
    size_t image;
    gri_range held[MOST_STAGES];
} progress;

static size_t origin_of(const progress *state, const link *stage, size_t index)
{
    return (state->image * (size_t)stage->height.output + state->held[index].first) * stage->width;
}

static void run_stage(const progress *state, size_t index, gri_range rows)
{
    const gri_tile *whole = state->tile;
    const chain *step = whole->parameters;
    const link *stage = &step->links[index];
    float *buffers = whole->scratch;
    const gr_tensor *inputs[GRI_MOST_STEP_INPUTS];
    memcpy(inputs, whole->inputs + stage->first_input, stage->input_count * sizeof *inputs);
    gri_band band = {state->image, rows};
    gr_tensor input = {0};
    gr_tensor output = *whole->outputs[0];
    if (index > 0) {
        input.data = buffers + stage[-1].buffer;
        inputs[GRI_STEP_INPUT] = &input;
        band.input_origin = origin_of(state, stage - 1, index - 1);
    }
    if (index + 1 < step->count) {
        output.data = buffers + stage->buffer;
        band.output_origin = origin_of(state, stage, index);
    }
    stage->run(&(gri_tile){stage->parameters, inputs, (gr_tensor *[]){&output},
                           .scratch = buffers + step->own_scratch},
               &band);
}

/* Moves the rows that are wanted again to the start of a buffer, and gives those that it lacks. */
static gri_range slide(progress *state, size_t index, gri_range wanted)
{
    const link *stage = &((const chain *)state->tile->parameters)->links[index];
    float *buffer = (float *)state->tile->scratch + stage->buffer;
    gri_range held = state->held[index];
    size_t kept = held.end > wanted.first ? gri_min(held.end, wanted.end) - wanted.first : 0;
    if (kept > 0)
        memmove(buffer, buffer + (wanted.first - held.first) * stage->row_floats,
                kept * stage->row_floats * sizeof(float));
    state->held[index] = wanted;
    return (gri_range){wanted.first + kept, wanted.end};
}

static void run_band(progress *state, gri_range rows)
{
    const chain *step = state->tile->parameters;
    gri_range fresh[MOST_STAGES];
    size_t first = step->count;
    while (rows.first < rows.end) {
        fresh[--first] = rows;
        if (first == 0)
            break;
        rows = slide(state, first - 1, input_rows(&step->links[first].height, rows));
    }
    for (size_t index = first; index < step->count; index++)
        run_stage(state, index, fresh[index]);
}

static gr_status run_chain(const gri_tile *tile)
{
    const chain *step = tile->parameters;
    gri_patch patch = gri_grid_patch(&step->grid, tile->index);
    size_t count = gri_range_count(patch.rows);
    gri_split bands = gri_split_make(count, 1, gri_divide_up(count, step->band_rows));
    for (size_t image = patch.images.first; image < patch.images.end; image++) {
        progress state = {tile, image};
        for (size_t i = 0; i < bands.parts; i++) {
            gri_range band = gri_split_part(&bands, i);
            run_band(&state,
                     (gri_range){patch.rows.first + band.first, patch.rows.first + band.end});
        }
    }
    return GR_OK;
}

/* ---- Lowering. */

static size_t choose_band_rows(const gri_leaf *last, const gri_target *target)
{
    size_t height = (size_t)height_of(last)->output;
    size_t rows = gri_divide_up(height, GRI_MOST_PARTS);
    while (rows < height &&
           band_bytes(last->chained, last, rows + 1) <= (double)target->l2_bytes / 3)
        rows++;
    return rows;
}

static gr_status describe(gri_lowering *lowering, gri_leaf *leaf, size_t rows, gri_stage *stage)
{
    stage_kind kind = kind_of(leaf, lowering->target);
    if (kind <= POINTWISE)
        return gri_convolution_stage(lowering, leaf, rows, stage);
    if (kind == DEPTHWISE)
        return gri_depthwise_stage(lowering, leaf, stage);
    return gri_pool_stage(lowering, leaf, kind == MAXIMUM ? GRI_POOL_MAXIMUM : GRI_POOL_AVERAGE,
                          stage);
}

static const char *name_of(const gri_leaf *last, const gri_target *target)
{
    bool follows_depthwise = kind_of(last->chained, target) == DEPTHWISE;
    if (last->chained->chained)
        return follows_depthwise ? "chain.conv_depthwise_conv" : "chain.depthwise_conv_window";
    if (follows_depthwise)
        return "chain.depthwise_conv";
    return kind_of(last, target) == DEPTHWISE ? "chain.conv_depthwise" : "chain.conv_pool";
}

static gr_status emit_chain(gri_lowering *lowering, chain *parameters, const gri_leaf *last,
                            const gri_stage *stages)
{
    gri_value *inputs[MOST_STAGES * GRI_MOST_STEP_INPUTS];
    gri_step step = {.run = run_chain, GRI_PARAMETERS(*parameters), .inputs = inputs};
    double cycles = 0;
    for (size_t i = 0; i < parameters->count; i++) {
        link *stage = &parameters->links[i];
        stage->run = stages[i].run;
        stage->parameters = stages[i].parameters;
        stage->first_input = step.input_count;
        stage->input_count = stages[i].input_count;
        memcpy(inputs + step.input_count, stages[i].inputs, stage->input_count * sizeof *inputs);
        if (i > 0)
            inputs[step.input_count + GRI_STEP_INPUT] = NULL;
        step.input_count += stage->input_count;
        step.scratch_bytes = gri_max(step.scratch_bytes, stages[i].scratch_bytes);
        cycles += stages[i].cycles;
    }
    const int64_t *shape = last->outputs[0]->tensor.shape;
    parameters->grid = (gri_grid){{(size_t)shape[0], 1}, {(size_t)shape[2], 1}, {1, 1}};
    gri_grid_cut(&parameters->grid, gri_few_tiles(lowering->target, cycles, CHAIN_TILE_CYCLES));
    step.kernel = name_of(last, lowering->target);
    step.tiles = gri_grid_count(&parameters->grid);
    step.scratch_bytes =
        gri_saturating_add(step.scratch_bytes, parameters->own_scratch * sizeof(float));
    step.outputs = last->outputs;
    step.output_count = 1;
    step.flushes_denormals = true;
    return gri_emit(lowering, &step);
}

gr_status gri_lower_chain(gri_lowering *lowering, gri_leaf *last)
{
    chain parameters = {.band_rows = choose_band_rows(last, lowering->target)};
    /* Listed from the back, since each leaf knows only the one before it. */
    gri_leaf *all_leaves[MOST_STAGES];
    size_t all_rows[MOST_STAGES];
    size_t first = MOST_STAGES - 1;
    all_leaves[first] = last;
    all_rows[first] = parameters.band_rows;
    for (; first > 0 && all_leaves[first]->chained; first--) {
        all_leaves[first - 1] = all_leaves[first]->chained;
        all_rows[first - 1] = rows_read(all_leaves[first], all_rows[first]);
    }
    gri_leaf *const *leaves = all_leaves + first;
    const size_t *rows = all_rows + first;
    parameters.count = MOST_STAGES - first;
    gri_stage stages[MOST_STAGES];
    for (size_t i = 0; i < parameters.count; i++) {
        GRI_TRY(describe(lowering, leaves[i], rows[i], &stages[i]));
        parameters.links[i] = (link){
            .height = *height_of(leaves[i]),
            .width = (size_t)leaves[i]->outputs[0]->tensor.shape[3],
            .row_floats = row_floats_of(leaves[i]),
            .buffer = parameters.own_scratch,
        };
        if (i + 1 < parameters.count)
            parameters.own_scratch +=
                gri_round_up(rows[i] * row_floats_of(leaves[i]), GRI_LINE_FLOATS);
    }
    return emit_chain(lowering, &parameters, last, stages);
}
