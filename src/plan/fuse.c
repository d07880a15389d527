/* Building epilogues: activation(result * scale + bias + residual). A leaf absorbs the sole reader
 * of its output for as long as that fits the formula, and takes the reader's place in the order.
 * Then each back end says which of its leaves it would lower together, as a chain. */
#include "nodes/parameters.h"
#include "plan/passes.h"

#include <math.h>
#include <string.h>

typedef struct fusion {
    gri_compilation *compilation;
    gri_leaf *leaf;
    gri_leaf *last; /* of the leaves that it has absorbed, or itself */
    int axis;
    int rank;        /* of its output */
    size_t channels; /* or 0, if it can take only an activation */
    gri_epilogue epilogue;
    double *scale; /* NULL until something per channel has been absorbed */
    double *bias;
} fusion;

static bool is_op(const gri_leaf *leaf, const char *name)
{
    return strcmp(leaf->op->name, name) == 0;
}

static bool is_float_constant(const gri_value *value)
{
    return gri_is_constant(value) && value->tensor.type == GR_FLOAT32;
}

/* A constant with one element, or one for each channel, that broadcasts to the output. */
static bool is_per_channel(const fusion *state, const gri_value *value)
{
    const gr_tensor *tensor = &value->tensor;
    int skipped = state->rank - tensor->rank;
    if (!is_float_constant(value) || skipped < 0)
        return false;
    return gr_tensor_count(tensor) == 1 ||
           (gr_tensor_count(tensor) == state->channels && state->axis >= skipped &&
            (size_t)tensor->shape[state->axis - skipped] == state->channels);
}

static double channel_of(const gri_value *value, size_t channel)
{
    const float *elements = value->tensor.data;
    return elements[gr_tensor_count(&value->tensor) == 1 ? 0 : channel];
}

/* The third input of Conv and of Gemm. */
static gri_value *own_bias(const gri_leaf *leaf)
{
    return leaf->input_count > 2 ? leaf->inputs[2] : NULL;
}

static bool can_take_over_bias(const fusion *state)
{
    const gri_value *bias = own_bias(state->leaf);
    return !bias || is_float_constant(bias);
}

static gr_status start_channels(fusion *state)
{
    state->scale = GRI_NEW(state->compilation->arena, double, state->channels);
    state->bias = GRI_NEW(state->compilation->arena, double, state->channels);
    if (!state->scale || !state->bias)
        return GRI_NO_MEMORY(state->compilation->error);
    gri_leaf *leaf = state->leaf;
    const gri_value *bias = own_bias(leaf);
    for (size_t channel = 0; channel < state->channels; channel++) {
        state->scale[channel] = 1;
        state->bias[channel] = bias ? channel_of(bias, channel) : 0;
    }
    if (bias)
        leaf->inputs[2] = NULL;
    return GR_OK;
}

/* What a reader does to one channel: x * factor + term. */
typedef struct affine {
    double factor;
    double term;
} affine;

/* Gives false if the reader is no such function of the leaf's output. */
static bool affine_of(const fusion *state, const gri_leaf *reader, size_t channel, affine *result)
{
    gri_value *const *inputs = reader->inputs;
    bool comes_first = inputs[0] == state->leaf->outputs[0];
    if (is_op(reader, "BatchNormalization")) {
        for (size_t port = 1; port <= 4; port++)
            if (state->axis != 1 || !is_float_constant(inputs[port]))
                return false;
        double epsilon = ((const gri_batch_norm *)reader->parameters)->epsilon;
        double factor =
            channel_of(inputs[1], channel) / sqrt(channel_of(inputs[4], channel) + epsilon);
        *result = (affine){factor, channel_of(inputs[2], channel) -
                                       channel_of(inputs[3], channel) * factor};
        return true;
    }
    if (reader->input_count != 2 || !inputs[1] || !is_per_channel(state, inputs[comes_first]))
        return false;
    double operand = channel_of(inputs[comes_first], channel);
    if (is_op(reader, "Add"))
        *result = (affine){1, operand};
    else if (is_op(reader, "Sub"))
        *result = comes_first ? (affine){1, -operand} : (affine){-1, operand};
    else if (is_op(reader, "Mul"))
        *result = (affine){operand, 0};
    else if (is_op(reader, "Div") && comes_first)
        *result = (affine){1 / operand, 0};
    else
        return false;
    return true;
}

/* A huge factor could overflow among the weights, and make NaN of a result that was a number. */
static bool is_modest_affine(const fusion *state, const gri_leaf *reader)
{
    affine each;
    for (size_t channel = 0; channel < state->channels; channel++)
        if (!affine_of(state, reader, channel, &each) ||
            !(fabs(each.factor * (state->scale ? state->scale[channel] : 1)) < 0x1p40))
            return false;
    return true;
}

static gr_status absorb_affine(fusion *state, const gri_leaf *reader)
{
    if (!state->scale)
        GRI_TRY(start_channels(state));
    affine each;
    for (size_t channel = 0; channel < state->channels && affine_of(state, reader, channel, &each);
         channel++) {
        state->scale[channel] *= each.factor;
        state->bias[channel] = state->bias[channel] * each.factor + each.term;
    }
    return GR_OK;
}

static gri_value *residual_of(const gri_value *output, const gri_leaf *reader)
{
    if (!is_op(reader, "Add"))
        return NULL;
    gri_value *other = reader->inputs[reader->inputs[0] == output];
    return gri_same_shape(&other->tensor, &output->tensor) ? other : NULL;
}

static bool absorb_slopes(fusion *state, const gri_leaf *reader)
{
    if (!is_op(reader, "PRelu") || !reader->inputs[1] || !is_per_channel(state, reader->inputs[1]))
        return false;
    gri_value *slopes = reader->inputs[1];
    if (gr_tensor_count(&slopes->tensor) == 1)
        state->epilogue.activation = (gri_activation){GRI_LEAKY_RELU, (float)channel_of(slopes, 0)};
    else
        state->epilogue.slopes = slopes;
    return true;
}

static gr_status try_absorbing(fusion *state, gri_leaf *reader, bool *absorbed)
{
    gri_epilogue *epilogue = &state->epilogue;
    const gri_value *output = state->leaf->outputs[0];
    *absorbed = true;
    bool takes_terms = state->channels > 0 && !epilogue->residual;
    if (takes_terms && can_take_over_bias(state) && is_modest_affine(state, reader))
        return absorb_affine(state, reader);
    if (takes_terms && (epilogue->residual = residual_of(output, reader))) {
        /* Its producer must not absorb the same reader. */
        epilogue->residual->reader = NULL;
        return GR_OK;
    }
    if (absorb_slopes(state, reader))
        return GR_OK;
    gri_call call;
    GRI_TRY(gri_leaf_call(reader, state->compilation->arena, &call, state->compilation->error));
    gri_activation activation;
    *absorbed = reader->op->as_activation && reader->inputs[0] == output &&
                reader->op->as_activation(&call, &activation);
    if (*absorbed)
        epilogue->activation = activation;
    return GR_OK;
}

/* A back end that would not run a reader by itself may still run it in an epilogue. */
static gri_leaf *sole_reader(const gri_compilation *compilation, const gri_leaf *leaf)
{
    const gri_value *output = leaf->outputs[0];
    gri_leaf *reader = output->readers == 1 && !output->is_output ? output->reader : NULL;
    bool fits = reader && reader->kind == GRI_OP_LEAF && reader->output_count == 1 &&
                (reader->backend == leaf->backend ||
                 gri_hint_prefers(compilation, reader, leaf->backend)) &&
                (reader->cores == leaf->cores || leaf->backend->device) &&
                gri_same_shape(&reader->outputs[0]->tensor, &output->tensor);
    return fits ? reader : NULL;
}

static void take_place_of(fusion *state, gri_leaf *reader)
{
    gri_leaf *leaf = state->leaf;
    gri_leaf **leaves = state->compilation->flat.leaves.items;
    leaves[leaf->position] = NULL;
    leaves[reader->position] = leaf;
    leaf->position = reader->position;
    leaf->outputs[0] = reader->outputs[0];
    leaf->outputs[0]->producer = leaf;
    reader->backend = leaf->backend;
    state->last->fused = reader;
    state->last = reader;
}

/* Leaves `*value` NULL if every channel has the `neutral` element. */
static gr_status make_channel_constant(const fusion *state, const double *channels, double neutral,
                                       gri_value **value)
{
    size_t first = 0;
    while (first < state->channels && channels[first] == neutral)
        first++;
    if (first == state->channels)
        return GR_OK;
    gri_arena *arena = state->compilation->arena;
    gri_blob *blob =
        gri_arena_hold(arena, gri_blob_create(&arena->allocator, state->channels * sizeof(float)));
    *value = GRI_NEW(arena, gri_value, 1);
    if (!blob || !*value)
        return GRI_NO_MEMORY(state->compilation->error);
    for (size_t channel = 0; channel < state->channels; channel++)
        ((float *)blob->data)[channel] = (float)channels[channel];
    (*value)->blob = blob;
    (*value)->tensor = gr_tensor_wrap(blob->data, GR_FLOAT32, GR_INTS((int64_t)state->channels));
    return GR_OK;
}

static gr_status fuse_after(gri_compilation *compilation, gri_leaf *leaf, int axis)
{
    fusion state = {compilation, leaf, leaf, axis, leaf->outputs[0]->tensor.rank};
    if (axis != GRI_ONLY_AN_ACTIVATION)
        state.channels = (size_t)leaf->outputs[0]->tensor.shape[axis];
    gri_leaf *reader;
    while (state.epilogue.activation.kind == GRI_NO_ACTIVATION && !state.epilogue.slopes &&
           (reader = sole_reader(compilation, leaf))) {
        bool absorbed;
        GRI_TRY(try_absorbing(&state, reader, &absorbed));
        if (!absorbed)
            break;
        take_place_of(&state, reader);
    }
    if (!leaf->fused)
        return GR_OK;
    if (state.scale) {
        GRI_TRY(make_channel_constant(&state, state.scale, 1, &state.epilogue.scale));
        GRI_TRY(make_channel_constant(&state, state.bias, 0, &state.epilogue.bias));
    }
    leaf->epilogue = gri_arena_copy(compilation->arena, &state.epilogue, 1, sizeof state.epilogue);
    return leaf->epilogue ? GR_OK : GRI_NO_MEMORY(compilation->error);
}

static void try_chaining(gri_compilation *compilation, gri_leaf *reader)
{
    if (!reader || reader->kind != GRI_OP_LEAF || !reader->backend->chains ||
        reader->input_count == 0 || !reader->inputs[0])
        return;
    const gri_value *between = reader->inputs[0];
    gri_leaf *source = between->producer;
    if (!source || source->kind != GRI_OP_LEAF || source->backend != reader->backend ||
        source->cores != reader->cores || between->readers > 1 || between->is_output ||
        !reader->backend->chains(source, reader, &compilation->target))
        return;
    reader->chained = source;
    compilation->flat.leaves.items[source->position] = NULL;
}

gr_status gri_fuse(gri_compilation *compilation)
{
    gri_flat *flat = &compilation->flat;
    for (size_t i = 0; i < flat->leaves.count; i++) {
        gri_leaf *leaf = flat->leaves.items[i];
        if (!leaf || leaf->kind != GRI_OP_LEAF || leaf->epilogue || !leaf->backend->epilogue_axis)
            continue;
        int axis = leaf->backend->epilogue_axis(leaf);
        if (axis != GRI_NO_EPILOGUE && gri_fuses_on_every_site(compilation, leaf, axis))
            GRI_TRY(fuse_after(compilation, leaf, axis));
    }
    for (size_t i = 0; i < flat->leaves.count && !gri_is_outlined(compilation); i++)
        try_chaining(compilation, flat->leaves.items[i]);
    gri_close_gaps(flat);
    return GR_OK;
}
