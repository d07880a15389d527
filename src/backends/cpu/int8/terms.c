#include "backends/cpu/int8/terms.h"

#include "backends/cpu/int8/operands.h"
#include "backends/cpu/layout.h"
#include "nodes/light_weights.h"

#include <string.h>

/* The terms are a matrix of 32-bit words. Its first row starts with the header, and the others have
 * an entry for each channel, and slack. */
enum {
    HEADER,
    BIASES,
    STARTS,
    WEIGHT_ZERO_POINTS,
    REALS,
    MANTISSAS,
    EXPONENTS,
    ROWS,
};

typedef struct header {
    gri_int8_operand input;
    gri_int8_result result;
} header;

static void *row_of(const gr_tensor *terms, size_t row)
{
    return (int32_t *)terms->data + row * (size_t)terms->shape[1];
}

gri_int8_finish gri_int8_finish_of(const gri_tile *tile)
{
    const gr_tensor *terms = tile->inputs[GRI_INT8_TERMS];
    const header *head = row_of(terms, HEADER);
    return (gri_int8_finish){
        head->input,
        head->result,
        {row_of(terms, BIASES), row_of(terms, STARTS), row_of(terms, WEIGHT_ZERO_POINTS),
         row_of(terms, REALS), row_of(terms, MANTISSAS), row_of(terms, EXPONENTS)},
    };
}

void gri_list_quantized_ports(const gri_leaf *leaf, gri_value *ports[GRI_QUANTIZED_PORTS])
{
    static const size_t of_integer_ops[] = {GRI_QUANTIZED_INPUT, GRI_QUANTIZED_WEIGHTS,
                                            GRI_INPUT_ZERO_POINT, GRI_WEIGHT_ZERO_POINT};
    bool is_scaled = leaf->input_count > GRI_COUNT(of_integer_ops);
    memset(ports, 0, GRI_QUANTIZED_PORTS * sizeof *ports);
    for (size_t port = 0; port < leaf->input_count; port++)
        ports[is_scaled ? port : of_integer_ops[port]] = leaf->inputs[port];
}

/* A tensor has one element for all the channels, for those of each matrix, or for each. */
static gri_number of_channel(const gr_tensor *tensor, size_t channel)
{
    return tensor ? gri_load(tensor, channel % gr_tensor_count(tensor)) : gri_signed(0);
}

int32_t gri_weight_zero_point(const gr_tensor *zero_points, gr_type type, size_t channel)
{
    return gri_signed_weight((uint8_t)of_channel(zero_points, channel).integer, type);
}

bool gri_weights_are_centred(const gri_int8_product *product)
{
    const gri_value *zero_points = product->ports[GRI_WEIGHT_ZERO_POINT];
    gr_type type = product->ports[GRI_QUANTIZED_WEIGHTS]->tensor.type;
    if (!zero_points || !gri_is_constant(zero_points))
        return !zero_points && type == GR_INT8;
    for (size_t i = 0; i < gr_tensor_count(&zero_points->tensor); i++)
        if (gri_weight_zero_point(&zero_points->tensor, type, i) != 0)
            return false;
    return true;
}

bool gri_weights_are_light(const gri_target *target, const gri_int8_product *product, size_t taps,
                           size_t segments)
{
    const gri_value *weights = product->ports[GRI_QUANTIZED_WEIGHTS];
    const gri_int8_matrices *shape = &product->matrices;
    if (!target->int8_kernels->for_light_weights || !gri_is_constant(weights) ||
        weights->tensor.type != GR_INT8 || !gri_weights_are_centred(product))
        return false;
    gri_filter filter = {.type = GR_INT8,
                         .inputs = shape->depth / taps,
                         .input_pitch = shape->by_column ? taps : shape->columns,
                         .taps = taps,
                         .segment = segments > 0 ? shape->depth / segments : 0};
    const int8_t *matrix = weights->tensor.data;
    for (size_t i = 0; i < shape->count; i++, matrix += shape->columns * shape->depth) {
        for (size_t column = 0; column < shape->columns; column++) {
            filter.weights = matrix + column * (shape->by_column ? shape->depth : 1);
            if (gri_heaviest_strand(&filter) > GRI_LIGHT_SUM)
                return false;
        }
    }
    return true;
}

/* ---- The sum of each column's weights: a step apart, as it does not change with the scales. */

static gr_status run_sums(const gri_tile *tile)
{
    const gri_int8_matrices shape = *(const gri_int8_matrices *)tile->parameters;
    const uint8_t *weights = tile->inputs[0]->data;
    uint8_t flip = gri_flip_of(tile->inputs[0]->type);
    uint32_t *sums = tile->outputs[0]->data;
    for (size_t matrix = 0; matrix < shape.count; matrix++, sums += shape.columns) {
        for (size_t column = 0; column < shape.columns; column++) {
            uint32_t sum = (uint32_t)shape.depth * -128U;
            for (size_t k = 0; shape.by_column && k < shape.depth; k++)
                sum += *weights++ ^ flip;
            sums[column] = sum;
        }
        for (size_t k = 0; !shape.by_column && k < shape.depth; k++) {
            for (size_t column = 0; column < shape.columns; column++)
                sums[column] += *weights++ ^ flip;
        }
    }
    return GR_OK;
}

static gr_status emit_sums(gri_lowering *lowering, const gri_int8_product *product,
                           gri_value **sums)
{
    int64_t channels = (int64_t)(product->matrices.count * product->matrices.columns);
    gr_tensor like = gr_tensor_wrap(NULL, GR_INT32, GR_INTS(channels));
    GRI_TRY(gri_new_value(lowering, &like, sums));
    gri_step step = {
        .kernel = "int8.weight_sums",
        .run = run_sums,
        GRI_PARAMETERS(product->matrices),
        .tiles = 1,
        .inputs = &product->ports[GRI_QUANTIZED_WEIGHTS],
        .input_count = 1,
        .outputs = sums,
        .output_count = 1,
    };
    return gri_emit_preparation(lowering, &step);
}

/* ---- The terms. The step has the product's ports, without the input, and with the weights' sums
 * in place of the weights. */

typedef struct working {
    gr_type input_type;
    gr_type weight_type;
    size_t depth;
    gri_requantization result;
    bool signed_inputs;
} working;

static header header_of(const working *step, const gr_tensor *const *ports)
{
    const gr_tensor *output = ports[GRI_OUTPUT_ZERO_POINT];
    int32_t zero_point = (int32_t)of_channel(ports[GRI_INPUT_ZERO_POINT], 0).integer;
    header head = {gri_int8_operand_of(step->input_type, zero_point), {.keeps_sums = true}};
    if (output)
        head.result =
            gri_int8_result_of(output->type, (int32_t)gri_load(output, 0).integer, step->result);
    return head;
}

static void fill_multipliers(const gr_tensor *const *ports, size_t channels, const gr_tensor *terms)
{
    gri_scales scales = {.left = (float)gri_load_double(ports[GRI_INPUT_SCALE], 0),
                         .output = (float)gri_load_double(ports[GRI_OUTPUT_SCALE], 0)};
    for (size_t channel = 0; channel < channels; channel++) {
        scales.right = (float)of_channel(ports[GRI_WEIGHT_SCALE], channel).real;
        gri_multiplier multiplier = gri_multiplier_of(scales);
        ((float *)row_of(terms, REALS))[channel] = multiplier.real;
        ((int32_t *)row_of(terms, MANTISSAS))[channel] = multiplier.mantissa;
        ((int32_t *)row_of(terms, EXPONENTS))[channel] = multiplier.exponent;
    }
}

static gr_status run_terms(const gri_tile *tile)
{
    const working *step = tile->parameters;
    const gr_tensor *const *ports = tile->inputs;
    const gr_tensor *terms = tile->outputs[0];
    memset(terms->data, 0, gr_tensor_bytes(terms));
    header *head = row_of(terms, HEADER);
    *head = header_of(step, ports);

    uint32_t input_zero_point = head->input.zero_point - (step->signed_inputs ? 128U : 0);
    const uint32_t *sums = ports[GRI_QUANTIZED_WEIGHTS]->data;
    size_t channels = gr_tensor_count(ports[GRI_QUANTIZED_WEIGHTS]);
    for (size_t channel = 0; channel < channels; channel++) {
        uint32_t bias = (uint32_t)of_channel(ports[GRI_QUANTIZED_BIAS], channel).integer;
        uint32_t zero_point = (uint32_t)gri_weight_zero_point(ports[GRI_WEIGHT_ZERO_POINT],
                                                              step->weight_type, channel);
        uint32_t centred_sum = sums[channel] - (uint32_t)step->depth * zero_point;
        ((uint32_t *)row_of(terms, BIASES))[channel] = bias;
        ((uint32_t *)row_of(terms, STARTS))[channel] = bias - input_zero_point * centred_sum;
        ((uint32_t *)row_of(terms, WEIGHT_ZERO_POINTS))[channel] = zero_point;
    }
    if (!head->result.keeps_sums)
        fill_multipliers(ports, channels, terms);
    return GR_OK;
}

gr_status gri_emit_terms(gri_lowering *lowering, const gri_int8_product *product,
                         bool signed_inputs, gri_value **terms)
{
    gri_value *ports[GRI_QUANTIZED_PORTS] = {NULL};
    for (size_t port = GRI_INPUT_SCALE; port < GRI_QUANTIZED_PORTS; port++) {
        ports[port] = product->ports[port];
        GRI_TRY(gri_require_layout(lowering, &ports[port], GRI_ROW_MAJOR));
    }
    GRI_TRY(emit_sums(lowering, product, &ports[GRI_QUANTIZED_WEIGHTS]));
    size_t channels = product->matrices.count * product->matrices.columns;
    size_t width = gri_round_up(channels + GRI_INT8_SLACK, GRI_ALIGNMENT / sizeof(int32_t));
    gr_tensor like = gr_tensor_wrap(NULL, GR_INT32, GR_INTS(ROWS, (int64_t)width));
    GRI_TRY(gri_new_value(lowering, &like, terms));
    working parameters = {
        .input_type = product->ports[GRI_QUANTIZED_INPUT]->tensor.type,
        .weight_type = product->ports[GRI_QUANTIZED_WEIGHTS]->tensor.type,
        .depth = product->matrices.depth,
        .result = product->result,
        .signed_inputs = signed_inputs,
    };
    gri_step step = {
        .kernel = "int8.terms",
        .run = run_terms,
        GRI_PARAMETERS(parameters),
        .tiles = 1,
        .inputs = ports,
        .input_count = GRI_QUANTIZED_PORTS,
        .outputs = terms,
        .output_count = 1,
    };
    return gri_emit_or_run(lowering, &step);
}
