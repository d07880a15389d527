/* 8-bit convolution in which each group has one input channel, on up to two spatial axes. */
#include "backends/cpu/int8/sliding.h"
#include "backends/cpu/int8/terms.h"
#include "backends/cpu/layout.h"

#include <string.h>

typedef struct packing {
    const gri_int8_kernels *kernels;
    gri_int8_filters filters;
} packing;

static gr_status run_packing(const gri_tile *tile)
{
    const packing *step = tile->parameters;
    gr_type type = tile->inputs[0]->type;
    const uint8_t *stored = gri_input_bytes(tile, 0);
    size_t taps = (size_t)(step->filters.height.kernel * step->filters.width.kernel);
    int16_t *centred = tile->scratch;
    for (size_t channel = 0; channel < step->filters.channels; channel++) {
        int32_t zero_point = gri_weight_zero_point(tile->inputs[1], type, channel);
        for (size_t tap = 0; tap < taps; tap++)
            *centred++ = (int16_t)(gri_signed_weight(*stored++, type) - zero_point);
    }
    step->kernels->pack_depthwise(&step->filters, tile->scratch, tile->outputs[0]->data);
    return GR_OK;
}

static gr_status emit_packing(gri_lowering *lowering, const gri_int8_product *product,
                              const packing *parameters, gri_value **packed)
{
    gri_value *weights = product->ports[GRI_QUANTIZED_WEIGHTS];
    int64_t bytes = (int64_t)parameters->kernels->depthwise_bytes(&parameters->filters);
    gr_tensor like = gr_tensor_wrap(NULL, GR_UINT8, GR_INTS(bytes));
    GRI_TRY(gri_new_value(lowering, &like, packed));
    gri_step step = {
        .kernel = "int8.pack",
        .run = run_packing,
        GRI_PARAMETERS(*parameters),
        .tiles = 1,
        .scratch_bytes = gr_tensor_count(&weights->tensor) * sizeof(int16_t),
        .inputs = (gri_value *[]){weights, product->ports[GRI_WEIGHT_ZERO_POINT]},
        .input_count = 2,
        .outputs = packed,
        .output_count = 1,
    };
    return gri_emit_preparation(lowering, &step);
}

typedef struct depthwise {
    gri_int8_window_kernel *kernel;
    gri_int8_sliding sliding;
} depthwise;

static gr_status run_depthwise(const gri_tile *tile)
{
    const depthwise *step = tile->parameters;
    gri_int8_finish finish = gri_int8_finish_of(tile);
    gri_int8_window_call call = {
        .operand = finish.input,
        .result = finish.result,
        .weights = tile->inputs[GRI_INT8_WEIGHTS]->data,
        .terms = finish.terms,
    };
    gri_int8_slide(&step->sliding, tile, step->kernel, &call);
    return GR_OK;
}

static const gri_int8_kernels *kernels_for(const gri_target *target, const gri_window *window,
                                           const gri_int8_product *product)
{
    gri_window_axis width = window->axes[GRI_WIDTH];
    bool is_light = window->axes[GRI_HEIGHT].kernel == 3 && width.kernel == 3 &&
                    width.dilation == 1 && width.stride <= 2 &&
                    product->ports[GRI_QUANTIZED_INPUT]->tensor.type == GR_UINT8 &&
                    gri_weights_are_light(target, product, product->matrices.depth, 0);
    return is_light ? target->int8_kernels->for_light_weights : target->int8_kernels;
}

gr_status gri_lower_int8_depthwise(gri_lowering *lowering, gri_leaf *leaf,
                                   const gri_int8_product *product)
{
    const gri_window *window = &((const gri_integer_convolution *)leaf->parameters)->window;
    const int64_t *output_shape = leaf->outputs[0]->tensor.shape;
    packing weights;
    memset(&weights, 0, sizeof weights);
    weights.kernels = kernels_for(lowering->target, window, product);
    weights.filters.channels = (size_t)output_shape[1];
    weights.filters.height = window->axes[GRI_HEIGHT];
    weights.filters.width = window->axes[GRI_WIDTH];
    weights.filters.fit_bytes = gri_weights_are_centred(product);

    gri_value *inputs[GRI_INT8_OPERANDS] = {product->ports[GRI_QUANTIZED_INPUT]};
    if (product->matrices.columns > 1)
        GRI_TRY(gri_repeat_channels(lowering, &inputs[GRI_INT8_INPUT], product->matrices.columns));
    GRI_TRY(emit_packing(lowering, product, &weights, &inputs[GRI_INT8_WEIGHTS]));
    GRI_TRY(gri_emit_terms(lowering, product, false, &inputs[GRI_INT8_TERMS]));
    depthwise parameters = {
        weights.kernels->depthwise,
        gri_int8_plan_sliding(lowering->target, &weights.filters, (size_t)output_shape[0]),
    };
    gri_step step = {
        .kernel = "int8.conv.depthwise",
        .run = run_depthwise,
        GRI_PARAMETERS(parameters),
        .tiles = gri_int8_sliding_tiles(&parameters.sliding),
        .inputs = inputs,
        .input_count = GRI_INT8_OPERANDS,
        .outputs = leaf->outputs,
        .output_count = 1,
    };
    return gri_emit(lowering, &step);
}
