/* The weights of a convolution or a matrix product under the int8 knob: int8, with a scale for each
 * output channel and no zero point. */
#include "nodes/light_weights.h"
#include "plan/integers/knob.h"

#include <float.h>

/* A bias of up to so many steps is one that the integers pass accepts. */
#define MOST_BIAS_STEPS 0x1p29

enum {
    WEIGHTS = 1,
    BIAS,
};

enum {
    MOST_BALANCED_TAPS = 128 /* as the time may go with their square */
};

/* The ports of BatchNormalization. */
enum {
    GAIN = 1,
    SHIFT,
    MEAN,
    VARIANCE,
};

/* Where the weights of each output channel lie: `inputs` times `taps` of them. */
typedef struct filters {
    int axis; /* of the channels */
    size_t channels;
    size_t inputs;
    size_t taps;
    size_t channel_pitch;
    size_t input_pitch;
} filters;

/* A channel's result is factor * the sum of products + bias. */
typedef struct affine {
    double factor;
    double bias;
} affine;

bool gri_has_weights(const gri_leaf *leaf)
{
    return gri_leaf_is_among(leaf, (const char *[]){"Conv", "Gemm", "MatMul", NULL});
}

static filters filters_of(const gri_leaf *leaf)
{
    const gr_tensor *weights = &leaf->inputs[WEIGHTS]->tensor;
    size_t first = (size_t)weights->shape[0];
    size_t second = (size_t)weights->shape[1];
    size_t taps = gri_extent_product(weights, 2, weights->rank);
    if (gri_leaf_is(leaf, "Conv") || ((const gri_product *)leaf->parameters)->transpose_b)
        return (filters){0, first, second, taps, second * taps, taps};
    return (filters){1, second, first, 1, 1, second};
}

static bool is_finite_constant(const gri_value *value)
{
    bool is_finite = gri_is_constant(value) && value->tensor.type == GR_FLOAT32;
    for (size_t i = 0, count = gr_tensor_count(&value->tensor); is_finite && i < count; i++)
        is_finite = isfinite(((const float *)value->tensor.data)[i]);
    return is_finite;
}

/* Whether `value` has one element, or one for each of the product's channels, as it broadcasts. */
static bool is_by_channel(const gri_leaf *product, const gri_value *value)
{
    const gr_tensor *output = &product->outputs[0]->tensor;
    const gr_tensor *own = &value->tensor;
    int axis = own->rank - (gri_leaf_is(product, "Conv") ? output->rank - 1 : 1);
    size_t count = gr_tensor_count(own);
    return own->rank <= output->rank &&
           (count == 1 || (axis >= 0 && count == filters_of(product).channels &&
                           (size_t)own->shape[axis] == count));
}

static gri_value *own_bias(const gri_leaf *leaf)
{
    return leaf->input_count > BIAS ? leaf->inputs[BIAS] : NULL;
}

const char *gri_obstacle_to_weights(const gri_leaf *leaf)
{
    const gri_value *weights = leaf->inputs[WEIGHTS];
    const gri_value *bias = own_bias(leaf);
    if (!gri_is_constant(weights) || (bias && !gri_is_constant(bias)))
        return "its weights or its bias are not float constants";
    if (!is_finite_constant(weights) || (bias && !is_finite_constant(bias)))
        return "a weight or a bias is not finite";
    if (gri_leaf_is(leaf, "MatMul") && weights->tensor.rank != 2)
        return "its weights are not one matrix";
    if (bias && gri_leaf_is(leaf, "Gemm") && !is_by_channel(leaf, bias))
        return "its bias differs from row to row";
    return NULL;
}

/* ---- Folding */

static double element_of(const gri_value *value, size_t channel)
{
    return gri_load_double(&value->tensor, channel % gr_tensor_count(&value->tensor));
}

static double deviation_of(const gri_leaf *norm, size_t channel)
{
    return sqrt(element_of(norm->inputs[VARIANCE], channel) +
                ((const gri_batch_norm *)norm->parameters)->epsilon);
}

bool gri_folds_into_weights(const gri_leaf *product, const gri_value *value, const gri_leaf *next)
{
    if (gri_leaf_is(next, "Add")) {
        const gri_value *other = next->inputs[next->inputs[0] == value];
        return is_finite_constant(other) && is_by_channel(product, other);
    }
    bool folds = gri_leaf_is(next, "BatchNormalization") &&
                 (gri_leaf_is(product, "Conv") || value->tensor.rank == 2);
    for (size_t port = GAIN; folds && port <= VARIANCE; port++)
        folds = is_finite_constant(next->inputs[port]);
    for (size_t channel = 0; folds && channel < (size_t)value->tensor.shape[1]; channel++)
        folds = deviation_of(next, channel) > 0;
    return folds;
}

static affine affine_of(const gri_leaf *leaf, size_t channel)
{
    affine whole = {1, own_bias(leaf) ? element_of(own_bias(leaf), channel) : 0};
    if (gri_leaf_is(leaf, "Gemm")) {
        const gri_product *gemm = leaf->parameters;
        whole = (affine){gemm->alpha, whole.bias * gemm->beta};
    }
    for (const gri_leaf *next = leaf->fused; next; next = next->fused) {
        gri_value *const *ports = next->inputs;
        if (gri_leaf_is(next, "Add")) {
            whole.bias += element_of(ports[gri_is_constant(ports[1])], channel);
            continue;
        }
        double gain = element_of(ports[GAIN], channel) / deviation_of(next, channel);
        whole.factor *= gain;
        whole.bias = (whole.bias - element_of(ports[MEAN], channel)) * gain +
                     element_of(ports[SHIFT], channel);
    }
    return whole;
}

/* ---- Rounding */

static double largest_magnitude(const float *weights, size_t count)
{
    float most = 0;
    for (size_t i = 0; i < count; i++)
        most = fmaxf(most, fabsf(weights[i]));
    return most;
}

static bool is_balanced(const filters *shape)
{
    return shape->taps > 1 && shape->taps <= MOST_BALANCED_TAPS;
}

/* The least step at which a channel's weights are light. Rounding may add half a step to each of a
 * strand's, or under one if it is balanced. A depthwise filter that no kernel wants light need only
 * fit bytes. */
static double least_step(const gri_leaf *leaf, const filters *shape, const float *weights)
{
    gri_filter filter = {weights,     GR_FLOAT32,   shape->inputs, shape->input_pitch,
                         shape->taps, shape->inputs};
    const gri_window *window = gri_leaf_is(leaf, "Conv") ? leaf->parameters : NULL;
    if (window && window->groups == 1 && window->axes[GRI_WIDTH].dilation == 1)
        filter.segment *= (size_t)window->axes[GRI_WIDTH].kernel;
    if (window && window->groups > 1 && shape->inputs == 1) {
        filter.segment = 0;
        if (shape->taps != GRI_LIGHT_WINDOW)
            return largest_magnitude(weights, shape->taps) / INT8_MAX;
    }
    double margin = is_balanced(shape) ? GRI_LIGHT_WINDOW - 1 : GRI_LIGHT_WINDOW / 2.0;
    return gri_heaviest_strand(&filter) / (GRI_LIGHT_SUM - margin);
}

/* A window's inputs are much alike, so the sum of its errors counts for more than each does. Until
 * that is within half a step, the weight that is nearest to a tie goes the other way. */
static void balance_window(const float *weights, double gain, size_t taps, int8_t *rounded)
{
    double shortfall = 0;
    for (size_t i = 0; i < taps; i++)
        shortfall += weights[i] * gain - rounded[i];
    int sign = shortfall < 0 ? -1 : 1;
    for (int moves = (int)ceil(fabs(shortfall) - 0.5); moves > 0; moves--) {
        size_t nearest = 0;
        for (size_t i = 1; i < taps; i++)
            if (sign * (weights[i] * gain - rounded[i]) >
                sign * (weights[nearest] * gain - rounded[nearest]))
                nearest = i;
        rounded[nearest] = (int8_t)(rounded[nearest] + sign);
    }
}

/* `gains` has, for each channel, what its weights are multiplied by. */
static void round_weights(const filters *shape, const float *weights, const double *gains,
                          int8_t *rounded)
{
    for (size_t channel = 0; channel < shape->channels; channel++) {
        for (size_t input = 0; input < shape->inputs; input++) {
            size_t first = channel * shape->channel_pitch + input * shape->input_pitch;
            for (size_t i = first; i < first + shape->taps; i++)
                rounded[i] = (int8_t)nearbyint(weights[i] * gains[channel]);
            if (is_balanced(shape))
                balance_window(weights + first, gains[channel], shape->taps, rounded + first);
        }
    }
}

/* All that rounded weights depend on but the floats, whose blob keeps them for other plans. */
typedef struct sharing_key {
    size_t pitches[3];
    double gains[];
} sharing_key;

static gri_value *share_or_round(gri_integer_pass *pass, const gri_value *weights,
                                 const filters *shape, const sharing_key *key)
{
    gri_compilation *compilation = pass->compilation;
    size_t key_bytes = sizeof *key + shape->channels * sizeof(double);
    size_t count = gr_tensor_count(&weights->tensor);
    gri_blob *source = weights->blob;
    gri_blob *blob = gri_blob_find_derived(source, key, key_bytes);
    bool is_new = !blob;
    if (is_new) {
        pass->status = gri_spend(compilation->budget, count, "8-bit weights", compilation->error);
        if (pass->status != GR_OK)
            return NULL;
        blob = gri_blob_create(&source->allocator, count);
    }
    if (blob && is_new)
        round_weights(shape, weights->tensor.data, key->gains, blob->data);
    if (!blob || !gri_arena_hold(compilation->arena, blob) ||
        (is_new && !gri_blob_remember(source, key, key_bytes, blob))) {
        pass->status = GRI_NO_MEMORY(compilation->error);
        return NULL;
    }
    gri_value bytes = {
        gr_tensor_wrap(blob->data, GR_INT8, weights->tensor.shape, weights->tensor.rank), blob};
    return gri_pass_allocate(pass, &bytes, sizeof bytes);
}

/* MatMul has no port for a bias, but the integers pass takes one from an Add after it. */
static bool give_bias(gri_integer_pass *pass, gri_leaf *leaf, gri_value *bias)
{
    if (!gri_leaf_is(leaf, "MatMul")) {
        leaf->inputs[BIAS] = bias;
        return true;
    }
    if (!leaf->fused)
        return true;
    gri_recipe recipe = {leaf->op,         leaf->inputs, leaf->input_count,
                         leaf->parameters, GR_FLOAT32,   &leaf->outputs[0]->tensor};
    gri_value *product = gri_add_leaf(pass, leaf, &recipe);
    if (!product)
        return false;
    leaf->op = gri_op_find("Add");
    leaf->inputs[0] = product;
    leaf->inputs[1] = bias;
    leaf->is_rewritten = true;
    leaf->parameters = gri_pass_allocate(pass, NULL, leaf->op->parameter_bytes);
    return leaf->parameters != NULL;
}

/* A Gemm's alpha and beta are in its weights and bias now. The integer op reads the node's
 * attributes, so the leaf gets a copy of the node without those. */
static bool drop_factors(gri_integer_pass *pass, gri_leaf *leaf)
{
    const gri_attributes *given = &leaf->node->attributes;
    gr_node *node = gri_pass_allocate(pass, leaf->node, sizeof *node);
    gri_attribute *kept = gri_pass_allocate(pass, NULL, given->count * sizeof *kept);
    if (!node || !kept)
        return false;
    node->attributes = (gri_attributes){kept};
    for (size_t i = 0; i < given->count; i++)
        if (strcmp(given->items[i].name, "alpha") != 0 && strcmp(given->items[i].name, "beta") != 0)
            kept[node->attributes.count++] = given->items[i];
    leaf->node = node;
    gri_product *gemm = leaf->parameters;
    gemm->alpha = gemm->beta = 1;
    return true;
}

bool gri_quantize_weights(gri_integer_pass *pass, gri_leaf *leaf, float input_scale)
{
    const gri_value *weights = leaf->inputs[WEIGHTS];
    filters shape = filters_of(leaf);
    int64_t channels = (int64_t)shape.channels;
    gri_grid grid = {GR_INT8, gri_new_constant(pass, GR_FLOAT32, GR_INTS(channels)), NULL,
                     shape.axis};
    gri_value *bias = gri_new_constant(pass, GR_FLOAT32, GR_INTS(channels));
    sharing_key *key = gri_pass_allocate(pass, NULL, sizeof *key + shape.channels * sizeof(double));
    if (pass->status != GR_OK)
        return false;
    *key = (sharing_key){{shape.channel_pitch, shape.input_pitch, shape.inputs}};
    for (size_t channel = 0; channel < shape.channels; channel++) {
        affine whole = affine_of(leaf, channel);
        const float *own = (const float *)weights->tensor.data + channel * shape.channel_pitch;
        double scale = fmax(least_step(leaf, &shape, own) * fabs(whole.factor),
                            fabs(whole.bias) / input_scale / MOST_BIAS_STEPS);
        scale = fmin(fmax(scale, GRI_LEAST_SCALE), FLT_MAX);
        key->gains[channel] = scale < FLT_MAX ? whole.factor / scale : 0;
        gri_store(&grid.scales->tensor, channel, gri_real(scale));
        gri_store(&bias->tensor, channel, gri_real(whole.bias));
    }
    gri_value *bytes = share_or_round(pass, weights, &shape, key);
    if (!bytes || !(leaf->inputs[WEIGHTS] = gri_add_dequantize(pass, leaf, bytes, &grid)))
        return false;
    return (!gri_leaf_is(leaf, "Gemm") || drop_factors(pass, leaf)) && give_bias(pass, leaf, bias);
}
