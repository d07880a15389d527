/* Queues, buffers and transfers. Nothing here waits for the device, unless the driver has failed.
 */
#include "backends/opencl/device.h"

gr_status gri_cl_create_queue(void *device, void **queue, gr_error *error)
{
    const gri_cl_device *owner = device;
    gri_cl_queue *made = gri_allocate(NULL, sizeof *made);
    if (!made)
        return GRI_NO_MEMORY(error);
    cl_int code;
    made->cl = &owner->cl;
    made->commands = owner->cl.CreateCommandQueue(owner->context, owner->entry.id, 0, &code);
    gr_status status = gri_cl_check(code, "create a queue", error);
    if (status == GR_OK)
        *queue = made;
    else
        gri_release(NULL, made);
    return status;
}

void gri_cl_destroy_queue(void *device, void *queue)
{
    (void)device;
    gri_cl_queue *own = queue;
    own->cl->ReleaseCommandQueue(own->commands);
    gri_release(NULL, own);
}

static void complete(gr_completion *completion, cl_int code, const char *action)
{
    gr_error failure;
    gr_complete(completion, gri_cl_check(code, action, &failure) == GR_OK ? NULL : &failure);
}

/* A marker's status is an error code if a command before it has failed. */
static void CL_CALLBACK on_marker(cl_event marker, cl_int status, void *completion)
{
    (void)marker;
    complete(completion, status, "finish the queued work");
}

/* The callback is set last: after that, the queue may be gone at any moment. */
void gri_cl_notify(void *queue, gr_completion *completion)
{
    const gri_cl_queue *own = queue;
    __typeof__(clReleaseEvent) *release = own->cl->ReleaseEvent;
    cl_event marker = NULL;
    cl_int code = own->cl->EnqueueMarkerWithWaitList(own->commands, 0, NULL, &marker);
    if (code == CL_SUCCESS)
        code = own->cl->Flush(own->commands);
    if (code == CL_SUCCESS)
        code = own->cl->SetEventCallback(marker, CL_COMPLETE, on_marker, completion);
    if (marker)
        release(marker);
    if (code == CL_SUCCESS)
        return;
    /* The run must not end while a transfer may still touch the host's memory. */
    own->cl->Finish(own->commands);
    complete(completion, code, "follow the queued work");
}

gr_status gri_cl_allocate(void *device, size_t bytes, const void *contents, void **buffer,
                          gr_error *error)
{
    const gri_cl_device *owner = device;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    cl_int code;
    *buffer = owner->cl.CreateBuffer(owner->context, flags, bytes, (void *)contents, &code);
    gr_status status = gri_cl_check(code, "create it", error);
    return GRI_IN_CONTEXT(status, error, "a buffer of %zu bytes", bytes);
}

void gri_cl_release(void *device, void *buffer)
{
    ((const gri_cl_device *)device)->cl.ReleaseMemObject(buffer);
}

gr_status gri_cl_upload(void *queue, void *buffer, const void *from, size_t bytes, gr_error *error)
{
    const gri_cl_queue *own = queue;
    return gri_cl_check(
        own->cl->EnqueueWriteBuffer(own->commands, buffer, CL_FALSE, 0, bytes, from, 0, NULL, NULL),
        "write a buffer", error);
}

gr_status gri_cl_download(void *queue, void *to, void *buffer, size_t bytes, gr_error *error)
{
    const gri_cl_queue *own = queue;
    return gri_cl_check(
        own->cl->EnqueueReadBuffer(own->commands, buffer, CL_FALSE, 0, bytes, to, 0, NULL, NULL),
        "read a buffer", error);
}
