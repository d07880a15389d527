/* Tracking which memories hold a value's bytes, and emitting the copies between them. A buffer is
 * written once, so a copy never goes stale. */
#include "backends/device.h"

gr_status gri_emit_device_step(gri_lowering *lowering, gri_step step, gri_device_step parameters)
{
    step.parameters = &parameters;
    step.parameter_bytes = sizeof parameters;
    step.tiles = 1;
    GRI_TRY(gri_emit(lowering, &step));
    lowering->steps.items[lowering->steps.count - 1]->kind = GRI_DEVICE_STEP;
    if (parameters.work != GRI_DOWNLOAD && gri_has_own_memory(parameters.device))
        for (size_t port = 0; port < step.output_count; port++)
            step.outputs[port]->buffer->device = parameters.device;
    return GR_OK;
}

/* The copy is remembered by the weight, for other plans. It holds the device, whose address in the
 * key can therefore never be another's. */
static gr_status make_resident(gri_lowering *lowering, gri_value **value, gri_device *device)
{
    const gri_value *weight = *value;
    size_t bytes = gr_tensor_bytes(&weight->tensor);
    uintptr_t key[] = {(uintptr_t)device, (uintptr_t)weight->tensor.data, bytes};
    gri_blob *resident = gri_blob_find_derived(weight->blob, key, sizeof key);
    bool is_new = !resident;
    if (is_new)
        GRI_TRY(gri_device_allocate(device, &weight->blob->allocator, bytes, weight->tensor.data,
                                    &resident, lowering->error));
    if (!gri_arena_hold(lowering->arena, resident) ||
        (is_new && !gri_blob_remember(weight->blob, key, sizeof key, resident)))
        return GRI_NO_MEMORY(lowering->error);
    GRI_TRY(gri_new_value(lowering, &weight->tensor, value));
    (*value)->blob = resident;
    (*value)->tensor.data = gri_handle_of(resident);
    return GR_OK;
}

static gr_status emit_transfer(gri_lowering *lowering, gri_value *from, gri_value *to,
                               gri_device *device)
{
    gri_step step = {.kernel = device ? "upload" : "download",
                     .inputs = &from,
                     .input_count = 1,
                     .outputs = &to,
                     .output_count = 1};
    if (device)
        return gri_emit_device_step(lowering, step, (gri_device_step){device, GRI_UPLOAD});
    /* A download is listed with the node that made the bytes. */
    const gri_leaf *reader = lowering->leaf;
    lowering->leaf = from->buffer->writer->leaf;
    gr_status status =
        gri_emit_device_step(lowering, step, (gri_device_step){from->buffer->device, GRI_DOWNLOAD});
    lowering->leaf = reader;
    return status;
}

/* One hop: from the host to `device`, or with NULL back. A view may have made the journey already.
 */
static gr_status make_copy(gri_lowering *lowering, gri_value *value, gri_device *device,
                           gri_value **copy)
{
    GRI_TRY(gri_new_value(lowering, &value->tensor, copy));
    (*copy)->producer = value->producer;
    (*copy)->reader = value->reader;
    (*copy)->readers = value->readers;
    (*copy)->is_output = value->is_output;
    (*copy)->next_copy = value->next_copy;
    value->next_copy = *copy;

    gri_buffer *original = value->buffer;
    for (gri_buffer *known = original->next_copy; known; known = known->next_copy) {
        if (known->device == device) {
            (*copy)->buffer = known;
            return GR_OK;
        }
    }
    GRI_TRY(emit_transfer(lowering, value, *copy, device));
    gri_buffer *made = (*copy)->buffer;
    made->may_be_shared = original->may_be_shared || original->owner != value;
    made->next_copy = original->next_copy;
    original->next_copy = made;
    return GR_OK;
}

static gr_status hop(gri_lowering *lowering, gri_value **value, gri_device *device)
{
    for (gri_value *known = *value; known; known = known->next_copy) {
        if (known->buffer->device == device) {
            *value = known;
            return GR_OK;
        }
    }
    return make_copy(lowering, *value, device, value);
}

gr_status gri_move_value(gri_lowering *lowering, gri_value **value, gri_device *device)
{
    if (!gri_has_own_memory(device))
        device = NULL;
    if (!*value || gri_device_holding(*value) == device)
        return GR_OK;
    if (gri_is_constant(*value))
        return make_resident(lowering, value, device);
    if (!gri_buffer_of(lowering, *value))
        return GRI_NO_MEMORY(lowering->error);
    GRI_TRY(hop(lowering, value, NULL));
    return hop(lowering, value, device);
}
