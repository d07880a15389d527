/* Opening a device, and the counted objects that it makes. */
#include "backends/device.h"

#include "base/signals.h"

#include <stdio.h>

static void close_device(gri_blob *blob)
{
    gri_device *device = blob->data;
    if (device->was_tried && device->obstacle.status == GR_OK && device->calls->close)
        device->calls->close(device->opened.device);
    uv_mutex_destroy(&device->lock);
}

static const char *obstacle_of(const gri_backend *backend)
{
    return gri_device_obstacle(backend->device);
}

gri_device *gri_device_create(const gr_allocator *allocator, const gr_backend *calls,
                              const gri_own_backend *own, void *user)
{
    gri_blob *blob = gri_blob_create(allocator, sizeof(gri_device));
    if (!blob)
        return NULL;
    gri_device *device = blob->data;
    *device = (gri_device){.backend = {.name = calls->name,
                                       .device = device,
                                       .obstacle = obstacle_of,
                                       .claims = gri_device_claims,
                                       .refusal = device->refusal,
                                       .epilogue_axis = own ? own->epilogue_axis : NULL,
                                       .lower = gri_lower_on_device},
                           .blob = blob,
                           .calls = calls,
                           .is_own = own != NULL,
                           .opened = {.device = user, .kind = GR_ACCELERATOR}};
    if (uv_mutex_init(&device->lock) != 0) {
        gri_blob_release(blob);
        return NULL;
    }
    blob->on_free = close_device;
    return device;
}

/* What a back end has written may be empty, or lack its end. */
static const char *message_of(const gr_error *reported)
{
    return reported->message[0] ? reported->message : "it gave no reason";
}

enum {
    LONGEST_MESSAGE = 900
};

static void open_device(gri_device *device)
{
    gr_opening *opened = &device->opened;
    gr_error reported = {0};
    sigset_t callers = gri_block_signals();
    gr_status status = device->calls->open ? device->calls->open(opened, &reported) : GR_OK;
    gri_restore_signals(&callers);
    if (status != GR_OK) {
        gri_error_set(&device->obstacle, status, "cannot be opened: %.*s", LONGEST_MESSAGE,
                      message_of(&reported));
        return;
    }
    if (!opened->description)
        opened->description = device->calls->name;
    snprintf(device->refusal, sizeof device->refusal, "%s%s",
             opened->repertoire ? "runs only " : "cannot run that node",
             opened->repertoire ? opened->repertoire : "");
    device->backend.description = opened->description;
}

const char *gri_device_obstacle(gri_device *device)
{
    if (device->is_withdrawn)
        return "has been withdrawn";
    if (!device->was_tried) {
        uv_mutex_lock(&device->lock);
        if (!device->was_tried)
            open_device(device);
        device->was_tried = true;
        uv_mutex_unlock(&device->lock);
    }
    return device->obstacle.status == GR_OK ? NULL : device->obstacle.message;
}

gr_status gri_device_failure(const gri_device *device, gr_status status, const gr_error *reported,
                             gr_error *error)
{
    /* Any other status would say something of the run, such as that it was cancelled. */
    if (status <= GR_OK || status > GR_SYSTEM)
        status = GR_FAILED;
    return GRI_FAIL(error, status, "the device '%s' failed: %.*s", device->backend.name,
                    LONGEST_MESSAGE, message_of(reported));
}

static void give_back(const gri_device_object *object)
{
    if (object->give_back)
        object->give_back(object->device->opened.device, object->handle);
}

static void free_object(gri_blob *blob)
{
    const gri_device_object *object = blob->data;
    give_back(object);
    gri_blob_release(object->device->blob);
}

gri_blob *gri_device_object_adopt(const gr_allocator *allocator, gri_device_object object)
{
    gri_blob *blob = gri_blob_create(allocator, sizeof object);
    if (!blob) {
        give_back(&object);
        return NULL;
    }
    *(gri_device_object *)blob->data = object;
    gri_blob_retain(object.device->blob);
    blob->on_free = free_object;
    return blob;
}

gr_status gri_device_allocate(gri_device *device, const gr_allocator *allocator, size_t bytes,
                              const void *contents, gri_blob **buffer, gr_error *error)
{
    gri_device_object object = {NULL, device, device->calls->release};
    gr_error reported = {0};
    *buffer = NULL;
    gr_status status =
        device->calls->allocate(device->opened.device, bytes, contents, &object.handle, &reported);
    if (status != GR_OK)
        return gri_device_failure(device, status, &reported, error);
    *buffer = gri_device_object_adopt(allocator, object);
    if (!*buffer)
        return GRI_NO_MEMORY(error);
    (*buffer)->bytes = bytes; /* so that it is counted as what it stands for */
    return GR_OK;
}

gr_status gri_device_create_queue(gri_device *device, gri_arena *arena, void **queue,
                                  gr_error *error)
{
    *queue = device->opened.device;
    if (!device->calls->create_queue)
        return GR_OK;
    gr_error reported = {0};
    sigset_t callers = gri_block_signals();
    gr_status status = device->calls->create_queue(device->opened.device, queue, &reported);
    gri_restore_signals(&callers);
    if (status != GR_OK)
        return gri_device_failure(device, status, &reported, error);
    gri_device_object object = {*queue, device, device->calls->destroy_queue};
    return gri_arena_hold(arena, gri_device_object_adopt(&arena->allocator, object))
               ? GR_OK
               : GRI_NO_MEMORY(error);
}
