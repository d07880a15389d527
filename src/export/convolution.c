/* From a leaf to a gri_convolution_job. */
#include "export/convolution.h"

#include "export/layouts.h"

#include <string.h>

/* The ports of the QLinear ops. */
enum {
    INPUT_SCALE = 1,
    INPUT_ZERO,
    WEIGHTS,
    WEIGHT_SCALE,
    WEIGHT_ZERO,
    OUTPUT_SCALE,
    OUTPUT_ZERO,
    BIAS,
};

static bool is_quantized(const gri_leaf *leaf)
{
    return strncmp(leaf->op->name, "QLinear", strlen("QLinear")) == 0;
}

static bool is_a_product(const gri_leaf *leaf)
{
    const char *op = leaf->op->name + (is_quantized(leaf) ? strlen("QLinear") : 0);
    return strcmp(op, "Gemm") == 0 || strcmp(op, "MatMul") == 0;
}

static gri_value *weights_of(const gri_leaf *leaf)
{
    return leaf->inputs[is_quantized(leaf) ? WEIGHTS : 1];
}

static gri_value *own_bias(const gri_leaf *leaf)
{
    size_t port = is_quantized(leaf) ? BIAS : 2;
    return port < leaf->input_count ? leaf->inputs[port] : NULL;
}

static bool has_one_for_each_channel(const gr_tensor *tensor, int64_t channels)
{
    return gr_tensor_count(tensor) == (size_t)channels &&
           (tensor->rank == 0 || tensor->shape[tensor->rank - 1] == channels);
}

static const char *find_product_obstacle(const gri_leaf *leaf)
{
    const gri_product *product = leaf->parameters;
    const gr_tensor *weights = &weights_of(leaf)->tensor;
    const gri_value *bias = own_bias(leaf);
    if (gr_tensor_count(weights) != product->depth * product->columns)
        return "its second operand is a batch of matrices";
    if (bias && !has_one_for_each_channel(&bias->tensor, (int64_t)product->columns) &&
        !(gri_is_constant(bias) && gr_tensor_count(&bias->tensor) == 1))
        return "its bias differs from row to row, or is one value that is not constant";
    if (bias && !gri_is_constant(bias) && product->beta != 1)
        return "it scales a bias that is not constant";
    return NULL;
}

static const char *find_obstacle(const gri_leaf *leaf)
{
    for (size_t port = 1; is_quantized(leaf) && port < leaf->input_count; port++) {
        if (leaf->inputs[port] && !gri_is_constant(leaf->inputs[port]))
            return "its weights, bias, scales and zero points are not all constant";
        if (port <= INPUT_ZERO && gr_tensor_count(&leaf->inputs[port]->tensor) != 1)
            return "its input has a scale for each row";
    }
    if (is_a_product(leaf))
        return find_product_obstacle(leaf);
    return leaf->inputs[0]->tensor.rank > 4 ? "it has three spatial axes" : NULL;
}

int gri_export_epilogue_axis(const gri_leaf *leaf)
{
    bool is_product = is_a_product(leaf);
    if (is_quantized(leaf) || (!is_product && strcmp(leaf->op->name, "Conv") != 0) ||
        leaf->inputs[0]->tensor.type != GR_FLOAT32 || find_obstacle(leaf))
        return GRI_NO_EPILOGUE;
    if (!is_product)
        return 1;
    const gri_product *product = leaf->parameters;
    bool is_plain = product->alpha == 1 && (!own_bias(leaf) || product->beta == 1);
    return is_plain && weights_of(leaf)->tensor.rank > 1 ? leaf->outputs[0]->tensor.rank - 1
                                                         : GRI_NO_EPILOGUE;
}

bool gri_reorders_weights_for(const gri_value *value)
{
    const gri_leaf *reader = value->reader;
    return reader && reader->kind == GRI_OP_LEAF && is_a_product(reader) &&
           reader->inputs[0] == value && gri_is_constant(weights_of(reader)) &&
           !((const gri_product *)reader->parameters)->transpose_a;
}

static double of_channel(const gri_value *value, size_t channel)
{
    return gri_load_double(&value->tensor, gr_tensor_count(&value->tensor) > 1 ? channel : 0);
}

static int32_t stored_zero(const gri_value *zero_points, size_t channel)
{
    return (int32_t)of_channel(zero_points, channel) - gri_storage_offset(zero_points->tensor.type);
}

static gr_status add_integer_terms(gri_lowering *lowering, const gri_leaf *leaf,
                                   gri_convolution_job *job)
{
    size_t channels = (size_t)job->output_channels;
    gri_multiplier *multipliers = GRI_NEW(lowering->arena, gri_multiplier, channels);
    int32_t *biases = GRI_NEW(lowering->arena, int32_t, channels);
    int32_t *zeros = GRI_NEW(lowering->arena, int32_t, channels);
    if (!multipliers || !biases || !zeros)
        return GRI_NO_MEMORY(lowering->error);
    gri_value *const *inputs = leaf->inputs;
    job->input_zero = stored_zero(inputs[INPUT_ZERO], 0);
    job->output_zero = stored_zero(inputs[OUTPUT_ZERO], 0);
    for (size_t i = 0; i < channels; i++) {
        multipliers[i] = gri_multiplier_of((gri_scales){
            (float)of_channel(inputs[INPUT_SCALE], 0), (float)of_channel(inputs[WEIGHT_SCALE], i),
            (float)of_channel(inputs[OUTPUT_SCALE], 0)});
        biases[i] = own_bias(leaf) ? (int32_t)of_channel(own_bias(leaf), i) : 0;
        if ((zeros[i] = stored_zero(inputs[WEIGHT_ZERO], i)) != 0)
            job->weight_zeros = zeros;
    }
    job->multipliers = multipliers;
    job->biases = biases;
    job->result = is_a_product(leaf) ? ((const gri_integer_product *)leaf->parameters)->result
                                     : ((const gri_integer_convolution *)leaf->parameters)->result;
    job->result.low -= gri_storage_offset(job->output->tensor.type);
    job->result.high -= gri_storage_offset(job->output->tensor.type);
    return GR_OK;
}

/* A constant with an element for each channel: `factor` times those of `terms`, or for NULL itself.
 */
static gr_status spread(gri_lowering *lowering, const gri_value *terms, float factor,
                        int64_t channels, gri_value **made)
{
    gr_tensor like = gr_tensor_wrap(NULL, GR_FLOAT32, &channels, 1);
    GRI_TRY(gri_new_blank(lowering, &like, made));
    for (size_t i = 0; i < (size_t)channels; i++)
        ((float *)(*made)->tensor.data)[i] = factor * (terms ? (float)of_channel(terms, i) : 1);
    return GR_OK;
}

static gr_status add_float_terms(gri_lowering *lowering, const gri_leaf *leaf,
                                 gri_convolution_job *job)
{
    static const gri_product plain = {.alpha = 1, .beta = 1};
    const gri_product *product = is_a_product(leaf) ? leaf->parameters : &plain;
    gri_epilogue *epilogue = &job->epilogue;
    if (leaf->epilogue)
        *epilogue = *leaf->epilogue;
    gri_value *bias = own_bias(leaf);
    if (bias)
        epilogue->bias = bias;
    if (bias && gri_is_constant(bias))
        GRI_TRY(spread(lowering, bias, product->beta, job->output_channels, &epilogue->bias));
    if (product->alpha != 1)
        GRI_TRY(spread(lowering, NULL, product->alpha, job->output_channels, &epilogue->scale));
    return gri_store_as(lowering, &epilogue->residual, job->output->layout);
}

static gr_status finish(gri_lowering *lowering, const gri_leaf *leaf, gri_convolution_job *job)
{
    GRI_TRY((is_quantized(leaf) ? add_integer_terms : add_float_terms)(lowering, leaf, job));
    return gri_convolve(lowering, job);
}

gr_status gri_export_convolution(gri_lowering *lowering, gri_leaf *leaf)
{
    if (find_obstacle(leaf))
        return gri_refuse_layer(lowering, leaf, find_obstacle(leaf));
    const gri_window *window = leaf->parameters;
    const gr_tensor *input = &leaf->inputs[0]->tensor;
    gri_convolution_job job = {.kind = "conv",
                               .batch = input->shape[0],
                               .rows = window->axes[GRI_HEIGHT],
                               .columns = window->axes[GRI_WIDTH],
                               .groups = window->groups,
                               .input_channels = input->shape[1],
                               .output_channels = leaf->outputs[0]->tensor.shape[1],
                               .input = leaf->inputs[0],
                               .weights = weights_of(leaf),
                               .output = leaf->outputs[0]};
    GRI_TRY(gri_store_as(lowering, &job.input, gri_kernel_layout(input, true)));
    GRI_TRY(gri_store_as(lowering, &job.weights, gri_kernel_layout(&job.weights->tensor, true)));
    job.output->layout = gri_kernel_layout(&job.output->tensor, true);
    return finish(lowering, leaf, &job);
}

/* Replaces a matrix by one with a line for each of `count`, and the sum's axis along it. That axis
 * is read as [channels][pixels], and written as [pixels][channels]. */
static gr_status line_up(gri_lowering *lowering, gri_value **matrix, int64_t count,
                         bool has_sum_last, int64_t channels)
{
    int64_t depth = (int64_t)gr_tensor_count(&(*matrix)->tensor) / count;
    int64_t pixels = depth / channels;
    int64_t step = has_sum_last ? 1 : count;
    gri_gathering route = {
        3, {count, pixels, channels}, {has_sum_last ? depth : 1, step, pixels * step}};
    gri_value *from = *matrix;
    GRI_TRY(gri_store_as(lowering, &from, from->layout & GRI_LESS_128));
    GRI_TRY(gri_new_value(lowering, &from->tensor, matrix));
    (*matrix)->layout = gri_kernel_layout(&from->tensor, false);
    return gri_gather(lowering, "layout", from, route, *matrix);
}

gr_status gri_export_product(gri_lowering *lowering, gri_leaf *leaf)
{
    if (find_obstacle(leaf))
        return gri_refuse_layer(lowering, leaf, find_obstacle(leaf));
    const gri_product *product = leaf->parameters;
    int64_t rows = (int64_t)(gr_tensor_count(&leaf->inputs[0]->tensor) / product->depth);
    gri_convolution_job job = {.kind = "dense",
                               .batch = 1,
                               .rows = {1, 1, 1, 1, 1},
                               .columns = {rows, rows, 1, 1, 1},
                               .groups = 1,
                               .input_channels = (int64_t)product->depth,
                               .output_channels = (int64_t)product->columns,
                               .input = leaf->inputs[0],
                               .weights = weights_of(leaf),
                               .output = leaf->outputs[0]};
    int64_t channels = 1;
    if (job.input->layout & GRI_FLAT_IMAGES)
        channels = job.input->producer->inputs[0]->tensor.shape[1];
    else
        GRI_TRY(line_up(lowering, &job.input, rows, !product->transpose_a, 1));
    GRI_TRY(line_up(lowering, &job.weights, job.output_channels, product->transpose_b, channels));
    job.output->layout = gri_kernel_layout(&job.output->tensor, false);
    return finish(lowering, leaf, &job);
}
