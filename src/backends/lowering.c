#include "backends/lowering.h"

#include "base/float_mode.h"

#include <string.h>

gri_buffer *gri_buffer_of(gri_lowering *lowering, gri_value *value)
{
    if (!value->buffer && (value->buffer = GRI_NEW(lowering->arena, gri_buffer, 1)))
        value->buffer->owner = value;
    return value->buffer;
}

gr_status gri_new_value(gri_lowering *lowering, const gr_tensor *like, gri_value **value)
{
    GRI_TRY(gri_tensor_check(like, lowering->error));
    *value = GRI_NEW(lowering->arena, gri_value, 1);
    if (!*value)
        return GRI_NO_MEMORY(lowering->error);
    (*value)->tensor = gr_tensor_wrap(NULL, like->type, like->shape, like->rank);
    return GR_OK;
}

/* The tensors of some values, as ops and tiles take them; NULL when out of memory. */
static gr_tensor **tensors_of(gri_arena *arena, gri_value *const *values, size_t count)
{
    gr_tensor **tensors = GRI_NEW(arena, gr_tensor *, count);
    for (size_t i = 0; tensors && i < count; i++)
        tensors[i] = values[i] ? &values[i]->tensor : NULL;
    return tensors;
}

gr_status gri_leaf_call(const gri_leaf *leaf, gri_arena *arena, gri_call *call, gr_error *error)
{
    *call = (gri_call){
        .op = leaf->op,
        .attributes = &leaf->node->attributes,
        .inputs = (const gr_tensor *const *)tensors_of(arena, leaf->inputs, leaf->input_count),
        .input_count = leaf->input_count,
        .outputs = tensors_of(arena, leaf->outputs, leaf->output_count),
        .output_count = leaf->output_count,
        .parameters = leaf->parameters,
        .scratch_bytes = leaf->scratch_bytes,
        .error = error,
    };
    return call->inputs && call->outputs ? GR_OK : GRI_NO_MEMORY(error);
}

static bool record_uses(gri_lowering *lowering, gri_emitted *emitted)
{
    const gri_step *step = &emitted->step;
    for (size_t i = 0; i < step->input_count; i++) {
        if (!step->inputs[i])
            continue;
        gri_buffer *buffer = gri_buffer_of(lowering, step->inputs[i]);
        if (!buffer || !GRI_PUSH(lowering->arena, &buffer->readers, emitted))
            return false;
    }
    for (size_t i = 0; i < step->output_count; i++) {
        gri_buffer *buffer = gri_buffer_of(lowering, step->outputs[i]);
        if (!buffer)
            return false;
        buffer->writer = emitted;
    }
    return true;
}

gr_status gri_emit(gri_lowering *lowering, const gri_step *step)
{
    gri_arena *arena = lowering->arena;
    gri_emitted *emitted = GRI_NEW(arena, gri_emitted, 1);
    if (!emitted)
        return GRI_NO_MEMORY(lowering->error);
    *emitted = (gri_emitted){*step, lowering->leaf, lowering->steps.count};
    gri_step *copy = &emitted->step;
    copy->parameters =
        gri_arena_copy(lowering->plan_arena, step->parameters, 1, step->parameter_bytes);
    copy->inputs = gri_arena_copy(arena, step->inputs, step->input_count, sizeof *step->inputs);
    copy->outputs = gri_arena_copy(arena, step->outputs, step->output_count, sizeof *step->outputs);
    if (!copy->parameters || !copy->inputs || !copy->outputs || !record_uses(lowering, emitted) ||
        !GRI_PUSH(arena, &lowering->steps, emitted))
        return GRI_NO_MEMORY(lowering->error);
    return GR_OK;
}

gr_status gri_emit_view(gri_lowering *lowering, gri_value *input, gri_value *output)
{
    output->buffer = gri_buffer_of(lowering, input);
    output->blob = input->blob;
    output->tensor.data = input->tensor.data;
    return output->buffer ? GR_OK : GRI_NO_MEMORY(lowering->error);
}

static gr_status run_now(gri_lowering *lowering, const gri_step *step)
{
    gri_arena memory = gri_arena_make(&lowering->arena->allocator);
    gri_tile tile = {
        .parameters = step->parameters,
        .inputs = (const gr_tensor *const *)tensors_of(&memory, step->inputs, step->input_count),
        .outputs = tensors_of(&memory, step->outputs, step->output_count),
        .scratch = gri_allocate(&memory.allocator, step->scratch_bytes),
        .error = lowering->error,
    };
    gr_status status =
        tile.inputs && tile.outputs && tile.scratch ? GR_OK : GRI_NO_MEMORY(lowering->error);
    /* The mode that the step has in a run, so that a weight gives the same bits as an input. */
    gri_float_mode mode = gri_float_mode_enter(step->flushes_denormals);
    for (; status == GR_OK && tile.index < step->tiles; tile.index++)
        status = step->run(&tile);
    gri_float_mode_leave(mode);
    gri_release(&memory.allocator, tile.scratch);
    gri_arena_free(&memory);
    return status;
}

typedef GRI_LIST(char) sharing_key;

static bool extend_key(gri_arena *arena, sharing_key *key, const void *bytes, size_t count)
{
    size_t start = key->count;
    if (!GRI_EXTEND(arena, key, start + sizeof count + count))
        return false;
    memcpy(key->items + start, &count, sizeof count);
    if (bytes)
        memcpy(key->items + start + sizeof count, bytes, count);
    return true;
}

/* All that a preparation depends on but the data of its first input, whose blob keeps the result.
 */
static bool make_key(gri_arena *arena, const gri_step *step, sharing_key *key)
{
    bool made = extend_key(arena, key, &step->run, sizeof step->run) &&
                extend_key(arena, key, step->parameters, step->parameter_bytes);
    for (size_t i = 0; made && i < step->input_count; i++) {
        const gr_tensor *input = step->inputs[i] ? &step->inputs[i]->tensor : &(gr_tensor){0};
        made = extend_key(arena, key, input->shape, (size_t)input->rank * sizeof(int64_t)) &&
               extend_key(arena, key, input->data, i > 0 ? gr_tensor_bytes(input) : 0);
    }
    return made;
}

static gr_status prepare_constant(gri_lowering *lowering, const gri_step *step)
{
    sharing_key key = {0};
    if (!make_key(lowering->arena, step, &key))
        return GRI_NO_MEMORY(lowering->error);
    gri_blob *source = step->inputs[0]->blob;
    gri_value *output = step->outputs[0];
    gri_blob *shared = gri_blob_find_derived(source, key.items, key.count);
    /* From the source's allocator, which is the one that must outlive the source. */
    gri_blob *blob =
        shared ? shared : gri_blob_create(&source->allocator, gr_tensor_bytes(&output->tensor));
    output->blob = gri_arena_hold(lowering->arena, blob);
    if (!output->blob)
        return GRI_NO_MEMORY(lowering->error);
    output->tensor.data = blob->data;
    if (shared)
        return GR_OK;
    GRI_TRY(run_now(lowering, step));
    return gri_blob_remember(source, key.items, key.count, blob) ? GR_OK
                                                                 : GRI_NO_MEMORY(lowering->error);
}

gr_status gri_emit_preparation(gri_lowering *lowering, const gri_step *step)
{
    bool constant = step->input_count > 0 && step->inputs[0];
    for (size_t i = 0; constant && i < step->input_count; i++)
        constant = !step->inputs[i] || gri_is_constant(step->inputs[i]);
    return constant ? prepare_constant(lowering, step) : gri_emit(lowering, step);
}
