/* Convolution with a sampled filter. A matrix product skips the dropped weights by picking from its
 * inputs. Winograd's way can skip nothing, but may still be faster with zeros in their places. */
#include "backends/cpu/approximation.h"
#include "backends/cpu/layout.h"

#include <string.h>

typedef struct sampling {
    gri_knob knob;
    size_t channels;
    size_t taps;
} sampling;

static gr_status run_zeroing(const gri_tile *tile)
{
    const sampling *step = tile->parameters;
    const float *input = gri_input_floats(tile, 0);
    float *output = gri_output_floats(tile);
    size_t size = step->channels * step->taps;
    size_t count = gr_tensor_count(tile->outputs[0]);
    float factor = gri_sampling_factor(step->knob);
    for (size_t first = 0; first < count; first += size)
        for (size_t i = 0; i < size; i++)
            output[first + i] = input[first + i] * factor;
    for (size_t i = 0; i < size; i++) {
        bool drops = gri_drops_weight(step->knob, step->taps, i / step->taps, i % step->taps);
        for (size_t place = i; drops && place < count; place += size)
            output[place] = 0;
    }
    return GR_OK;
}

/* Lists the kept rows of a panel, unless `rows` is NULL, and counts them. */
static size_t list_kept(const sampling *filter, uint32_t *rows)
{
    size_t count = 0;
    for (size_t row = 0; row < filter->taps * filter->channels; row++) {
        if (gri_drops_weight(filter->knob, filter->taps, row % filter->channels,
                             row / filter->channels))
            continue;
        if (rows)
            rows[count] = (uint32_t)row;
        count++;
    }
    return count;
}

static gr_status run_keeping(const gri_tile *tile)
{
    const sampling *step = tile->parameters;
    uint32_t *places = tile->scratch;
    size_t count = list_kept(step, places);
    for (size_t i = 0; i < count; i++)
        places[i] =
            (uint32_t)(places[i] % step->channels * step->taps + places[i] / step->channels);
    const float *input = gri_input_floats(tile, 0);
    float *output = gri_output_floats(tile);
    for (int64_t filter = 0; filter < tile->inputs[0]->shape[0]; filter++) {
        for (size_t i = 0; i < count; i++)
            *output++ = input[places[i]];
        input += step->channels * step->taps;
    }
    return GR_OK;
}

/* With no stray bytes, since preparations are compared by them. */
static void describe(gri_knob knob, const gr_tensor *weights, sampling *filter)
{
    memset(filter, 0, sizeof *filter);
    filter->knob.kind = knob.kind;
    filter->knob.rate = knob.rate;
    filter->knob.offset = knob.offset;
    filter->channels = (size_t)weights->shape[1];
    filter->taps = gri_extent_product(weights, 2, weights->rank);
}

/* `step` has its function, parameters and scratch. */
static gr_status prepare(gri_lowering *lowering, gri_step step, const gr_tensor *like,
                         gri_value **weights)
{
    gri_value *given = *weights;
    GRI_TRY(gri_require_layout(lowering, &given, GRI_ROW_MAJOR));
    GRI_TRY(gri_new_value(lowering, like, weights));
    step.kernel = "pack.sample";
    step.tiles = step.input_count = step.output_count = 1;
    step.inputs = &given;
    step.outputs = weights;
    return gri_emit_preparation(lowering, &step);
}

/* The shape stays, with zeros for the dropped weights. */
static gr_status zero_weights(gri_lowering *lowering, gri_knob knob, gri_value **weights)
{
    sampling filter;
    describe(knob, &(*weights)->tensor, &filter);
    return prepare(lowering, (gri_step){.run = run_zeroing, GRI_PARAMETERS(filter)},
                   &(*weights)->tensor, weights);
}

gr_status gri_keep_sampled_weights(gri_lowering *lowering, gri_knob knob, gri_weights *weights,
                                   gri_gemm_input *input)
{
    sampling filter;
    describe(knob, &weights->value->tensor, &filter);
    input->kept_count = list_kept(&filter, NULL);
    uint32_t *kept = GRI_NEW(lowering->arena, uint32_t, input->kept_count);
    if (!kept)
        return GRI_NO_MEMORY(lowering->error);
    list_kept(&filter, kept);
    input->kept = kept;
    weights->taps = 1;
    weights->factor = gri_sampling_factor(knob);
    gr_tensor like = gr_tensor_wrap(
        NULL, GR_FLOAT32, GR_INTS(weights->value->tensor.shape[0], (int64_t)input->kept_count));
    gri_step step = {.run = run_keeping,
                     GRI_PARAMETERS(filter),
                     .scratch_bytes = input->kept_count * sizeof *kept};
    return prepare(lowering, step, &like, &weights->value);
}

bool gri_keeps_some_weights(const gri_leaf *leaf)
{
    const gr_tensor *weights = &leaf->inputs[1]->tensor;
    size_t size = gri_extent_product(weights, 1, weights->rank);
    return size <= UINT32_MAX && (size > 1 || gri_knob_of(leaf).offset > 0);
}

gr_status gri_qualify_kernel(gri_lowering *lowering, const char *part)
{
    gri_step *step = &lowering->steps.items[lowering->steps.count - 1]->step;
    step->kernel = gri_arena_format(lowering->plan_arena, "%s.%s", step->kernel, part);
    return step->kernel ? GR_OK : GRI_NO_MEMORY(lowering->error);
}

gr_status gri_lower_sampled_convolution(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    gri_knob knob = gri_knob_of(leaf);
    if (gri_is_depthwise(leaf))
        return gri_lower_sampled_depthwise(lowering, leaf);
    if (!gri_winograd_beats_skipping(leaf, lowering->target)) {
        GRI_TRY(gri_lower_direct(lowering, leaf));
        return gri_qualify_kernel(lowering, "samp");
    }
    gri_value *inputs[] = {leaf->inputs[0], leaf->inputs[1], leaf->inputs[2]};
    gri_leaf zeroed = *leaf;
    zeroed.inputs = inputs;
    GRI_TRY(zero_weights(lowering, knob, &inputs[1]));
    GRI_TRY(gri_lower_winograd(lowering, &zeroed));
    return gri_qualify_kernel(lowering, "samp_zeros");
}
