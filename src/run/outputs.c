/* Bringing an output to the memory in which it is asked for. The caller waits for the copy. */
#include "run/devices.h"

typedef struct awaited_copy {
    gr_completion completion;
    uv_sem_t ended;
    bool has_failed;
    gr_error failure;
} awaited_copy;

static void end_copy(gr_completion *completion, const gr_error *failure)
{
    awaited_copy *copy = (awaited_copy *)completion;
    copy->has_failed = failure != NULL;
    if (failure)
        copy->failure = *failure;
    uv_sem_post(&copy->ended);
}

static gr_status copy_now(const gri_queue *queue, gri_device_work work, const gr_tensor *from,
                          const gr_tensor *to, gr_error *error)
{
    const gri_device *device = queue->device;
    awaited_copy copy = {{end_copy}};
    if (uv_sem_init(&copy.ended, 0) != 0)
        return GRI_NO_MEMORY(error);
    gr_status status = gri_start_transfer(queue, work, from, to, &copy.failure);
    if (status == GR_OK && device->calls->notify) {
        device->calls->notify(queue->handle, &copy.completion);
        uv_sem_wait(&copy.ended);
        status = copy.failure.status;
    }
    uv_sem_destroy(&copy.ended);
    return status == GR_OK && !copy.has_failed
               ? GR_OK
               : gri_device_failure(device, status, &copy.failure, error);
}

/* The queue of that device or, for NULL, of the first with memory of its own; NULL if none. */
static const gri_queue *find_queue(const gr_run *run, const gri_device *device)
{
    for (size_t i = 0; run->devices && i < run->devices->queue_count; i++) {
        const gri_queue *queue = &run->devices->queues[i];
        if (device ? queue->device == device : gri_has_own_memory(queue->device))
            return queue;
    }
    return NULL;
}

static gr_status make_room(gr_run *run, gri_brought_output *brought, gri_device *device,
                           gr_tensor *tensor, gr_error *error)
{
    size_t bytes = gri_max(gr_tensor_bytes(tensor), 1);
    if (!device) {
        GRI_TRY(gri_block_reserve(run, &brought->on_host, bytes, 0, error));
        tensor->data = brought->on_host.memory;
        return GR_OK;
    }
    if (!brought->on_device || brought->on_device->bytes < bytes) {
        gri_blob_release(brought->on_device);
        GRI_TRY(gri_device_allocate(device, &run->arena.allocator, bytes, NULL, &brought->on_device,
                                    error));
    }
    tensor->data = gri_handle_of(brought->on_device);
    return GR_OK;
}

gr_status gri_bring_output(gr_run *run, size_t output, gr_memory where, gr_tensor *tensor,
                           gr_error *error)
{
    const gri_plan_output *port = &run->plan->outputs.items[output];
    const gri_operand *operand =
        where == GR_DEVICE && port->on_device ? port->on_device : port->operand;
    const gr_tensor *source = &run->tensors[operand->index];
    *tensor = *source;
    if ((operand->storage == GRI_ON_DEVICE) == (where == GR_DEVICE))
        return GR_OK;
    const gri_queue *queue = find_queue(
        run, where == GR_HOST ? run->plan->device_blocks.items[operand->place].device : NULL);
    if (!queue || source->type == GR_POINTER)
        return GRI_FAIL(error, GR_NO_DEVICE, "output %zu (%s) is given in the host's memory: %s",
                        output, port->name,
                        queue ? "it is a pointer" : "the run used no device with its own");
    gri_brought_output *brought = &run->devices->brought[output];
    GRI_TRY(make_room(run, brought, where == GR_DEVICE ? queue->device : NULL, tensor, error));
    if (brought->launch != run->launch && gr_tensor_bytes(source) > 0)
        GRI_TRY(
            copy_now(queue, where == GR_DEVICE ? GRI_UPLOAD : GRI_DOWNLOAD, source, tensor, error));
    brought->launch = run->launch;
    return GR_OK;
}
