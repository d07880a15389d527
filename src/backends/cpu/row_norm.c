/* The normalisations that treat each row by itself: LayerNormalization and RMSNormalization, whose
 * rows are the last axes, and LRN, whose rows are the channels of a pixel. */
#include "backends/cpu/layout.h"
#include "backends/cpu/ops.h"
#include "backends/cpu/tiling.h"

enum {
    /* What an element costs, in multiplications. */
    LAYER_COST = 8,
    RESPONSE_COST = 50,
};

static gri_map_call block_of(const gri_tile *tile, const gri_split *rows, size_t length)
{
    gri_range range = gri_split_part(rows, tile->index);
    return (gri_map_call){gri_input_floats(tile, 0) + range.first * length,
                          gri_output_floats(tile) + range.first * length, gri_range_count(range),
                          length, length};
}

static gri_split split_rows(const gri_target *target, const gri_leaf *leaf, size_t length,
                            double cost)
{
    size_t count = gr_tensor_count(&leaf->outputs[0]->tensor);
    return gri_split_make(count / length, 1,
                          gri_tile_count(target, cost * (double)count, 2 * (double)count));
}

typedef struct layer_norm {
    const gri_cpu_kernels *kernels;
    gri_split rows;
    size_t length;
    bool centres;
    float epsilon;
} layer_norm;

static gr_status run_layer_norm(const gri_tile *tile)
{
    const layer_norm *step = tile->parameters;
    step->kernels->normalise(&(gri_normalise_call){
        .block = block_of(tile, &step->rows, step->length),
        .centres = step->centres,
        .epsilon = step->epsilon,
        .scale = gri_input_floats(tile, 1),
        .bias = gri_input_floats(tile, 2),
    });
    return GR_OK;
}

static size_t row_length(const gri_leaf *leaf)
{
    const gri_normalization *norm = leaf->parameters;
    const gr_tensor *input = &leaf->inputs[0]->tensor;
    return gri_extent_product(input, norm->axis, input->rank);
}

bool gri_scales_whole_rows(const gri_leaf *leaf)
{
    const gri_normalization *norm = leaf->parameters;
    int row_axes = leaf->inputs[0]->tensor.rank - norm->axis;
    for (size_t i = 1; i < leaf->input_count && leaf->inputs[i]; i++) {
        const gr_tensor *terms = &leaf->inputs[i]->tensor;
        if (gr_tensor_count(terms) != row_length(leaf) ||
            (terms->rank > row_axes && gri_extent_product(terms, 0, terms->rank - row_axes) > 1))
            return false;
    }
    return true;
}

gr_status gri_lower_layer_norm(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    const gri_normalization *norm = leaf->parameters;
    gri_value *inputs[] = {leaf->inputs[0], leaf->inputs[1], gri_optional_input(leaf, 2)};
    for (size_t i = 0; i < GRI_COUNT(inputs); i++)
        GRI_TRY(gri_require_layout(lowering, &inputs[i], GRI_ROW_MAJOR));
    layer_norm parameters = {
        .kernels = lowering->target->kernels,
        .rows = split_rows(lowering->target, leaf, row_length(leaf), LAYER_COST),
        .length = row_length(leaf),
        .centres = variant,
        .epsilon = norm->epsilon,
    };
    gri_step step = {
        .kernel = variant ? "layer_norm" : "rms_norm",
        .run = run_layer_norm,
        GRI_PARAMETERS(parameters),
        .tiles = parameters.rows.parts,
        .inputs = inputs,
        .input_count = GRI_COUNT(inputs),
        .outputs = leaf->outputs,
        .output_count = 1,
        .in_place = 1,
        .flushes_denormals = true,
    };
    return gri_emit(lowering, &step);
}

typedef struct local_response {
    const gri_cpu_kernels *kernels;
    gri_split pixels;
    size_t channels;
    gri_response_call call; /* but for its memory */
} local_response;

static gr_status run_local_response(const gri_tile *tile)
{
    const local_response *step = tile->parameters;
    gri_response_call call = step->call;
    call.block = block_of(tile, &step->pixels, step->channels);
    call.scratch = tile->scratch;
    step->kernels->response(&call);
    return GR_OK;
}

static gri_response_call response_of(const gri_leaf *leaf)
{
    const gri_local_response *response = leaf->parameters;
    size_t size = (size_t)response->size;
    size_t others = (size_t)leaf->inputs[0]->tensor.shape[1] - 1;
    return (gri_response_call){
        .before = gri_min((size - 1) / 2, others),
        .after = gri_min(size / 2, others),
        .bias = response->bias,
        .factor = response->alpha / (float)size,
        .beta = response->beta,
    };
}

bool gri_response_is_positive(const gri_leaf *leaf)
{
    gri_response_call call = response_of(leaf);
    return call.bias > 0 && call.factor >= 0 && call.beta > 0;
}

gr_status gri_lower_local_response(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    gri_value *input = leaf->inputs[0];
    GRI_TRY(gri_require_layout(lowering, &input, GRI_CHANNELS_LAST));
    gri_set_layout(leaf->outputs[0], GRI_CHANNELS_LAST);
    size_t channels = (size_t)input->tensor.shape[1];
    local_response parameters = {
        .kernels = lowering->target->kernels,
        .pixels = split_rows(lowering->target, leaf, channels, RESPONSE_COST),
        .channels = channels,
        .call = response_of(leaf),
    };
    gri_step step = {
        .kernel = "lrn",
        .run = run_local_response,
        GRI_PARAMETERS(parameters),
        .tiles = parameters.pixels.parts,
        .scratch_bytes = gri_saturating_multiply(channels, 3 * sizeof(float)),
        .inputs = &input,
        .input_count = 1,
        .outputs = leaf->outputs,
        .output_count = 1,
        .in_place = 1,
        .flushes_denormals = true,
    };
    return gri_emit(lowering, &step);
}
