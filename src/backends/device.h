/* Devices: the back ends that are written against <graphrun/backend.h>, ours and users'. */
#ifndef GRI_BACKENDS_DEVICE_H
#define GRI_BACKENDS_DEVICE_H

#include <graphrun/backend.h>

#include "backends/backend.h"

#include <uv.h>

/* One of ours, which can do a little more. */
typedef struct gri_own_backend {
    gr_backend backend;
    /* As in gri_backend. An operation with an epilogue has GRI_EPILOGUE_INPUTS more inputs. */
    int (*epilogue_axis)(const gri_leaf *leaf);
} gri_own_backend;

/* They follow the op's own inputs, and each may be NULL. */
enum {
    GRI_SCALE_INPUT,
    GRI_BIAS_INPUT,
    GRI_RESIDUAL_INPUT,
    GRI_SLOPES_INPUT,
    GRI_EPILOGUE_INPUTS,
};

/* In its `open`, the device is at first gr_runtime_options.opencl_device, which may be NULL. */
extern const gri_own_backend gri_opencl_backend;

static inline const gri_leaf *gri_leaf_of(const gr_operation *operation)
{
    return operation->node;
}

/* A runtime's instance of such a back end. It lives in `blob`, and all that it has made holds a
 * reference to that. */
typedef struct gri_device {
    gri_backend backend;
    gri_blob *blob;
    const gr_backend *calls;
    bool is_own;
    uint32_t number; /* among its runtime's */

    uv_mutex_t lock; /* for opening */
    atomic_bool was_tried;
    atomic_bool is_withdrawn;
    gr_opening opened;
    gr_error obstacle;
    char refusal[256];
} gri_device;

/* The device is not open yet, and has one reference. NULL when out of memory. `own` is NULL for a
 * user's. */
gri_device *gri_device_create(const gr_allocator *allocator, const gr_backend *calls,
                              const gri_own_backend *own, void *user);

/* Opens it if that has not been tried. Gives NULL, or why it cannot be used: words to follow its
 * name. */
const char *gri_device_obstacle(gri_device *device);

static inline bool gri_has_own_memory(const gri_device *device)
{
    return device && device->calls->allocate;
}

/* Makes `error` the failure that one of its functions has reported, with the device's name. */
gr_status gri_device_failure(const gri_device *device, gr_status status, const gr_error *reported,
                             gr_error *error);

/* A buffer, a queue or a kernel's state, which is given back when its blob is freed. */
typedef struct gri_device_object {
    void *handle;
    gri_device *device;
    void (*give_back)(void *device, void *handle); /* may be NULL */
} gri_device_object;

/* Takes the object over, even when it gives NULL for lack of memory. */
gri_blob *gri_device_object_adopt(const gr_allocator *allocator, gri_device_object object);

static inline void *gri_handle_of(const gri_blob *object)
{
    return ((const gri_device_object *)object->data)->handle;
}

gr_status gri_device_allocate(gri_device *device, const gr_allocator *allocator, size_t bytes,
                              const void *contents, gri_blob **buffer, gr_error *error);

/* The queue lasts as long as the arena. */
gr_status gri_device_create_queue(gri_device *device, gri_arena *arena, void **queue,
                                  gr_error *error);

/* ---- Its steps. */

typedef enum gri_device_work {
    GRI_COMPUTE,
    GRI_UPLOAD,
    GRI_DOWNLOAD,
} gri_device_work;

/* The parameters of a GRI_DEVICE_STEP. */
typedef struct gri_device_step {
    gri_device *device;
    gri_device_work work;
    void *state; /* of a kernel */

    /* Set by the last passes. */
    size_t queue; /* among a run's */
    size_t index; /* among the plan's device steps */
    /* Something other than its own queue comes after it. If not, it counts as finished once it has
     * been started, so the device never runs dry while the host hears of each step. */
    bool is_awaited;
} gri_device_step;

/* The functions of its gri_backend. */
bool gri_device_claims(const gri_backend *backend, const gri_leaf *leaf);
gr_status gri_lower_on_device(gri_lowering *lowering, gri_leaf *leaf);

/* Fills in the step's parameters and its one tile. What it writes is in the device's memory, unless
 * it is a download. */
gr_status gri_emit_device_step(gri_lowering *lowering, gri_step step, gri_device_step parameters);

/* NULL for the host. */
static inline gri_device *gri_device_holding(const gri_value *value)
{
    return value->buffer ? value->buffer->device : NULL;
}

/* Replaces a row-major value, unless it is NULL, by the same elements in the memory that `device`
 * works on, which for NULL is the host's. Bytes go to each memory once, and constants go now. */
gr_status gri_move_value(gri_lowering *lowering, gri_value **value, gri_device *device);

#endif
