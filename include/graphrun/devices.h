/* What a runtime can place nodes on: a device for each back end. Safe from any thread. */
#ifndef GRAPHRUN_DEVICES_H
#define GRAPHRUN_DEVICES_H

#include <graphrun/runtime.h>

typedef enum gr_device_kind {
    GR_CPU = 0, /* it computes on the host's cores */
    GR_GPU = 1,
    GR_ACCELERATOR = 2,
} gr_device_kind;

/* The strings last as long as the runtime. */
typedef struct gr_device {
    size_t size;
    const char *name;     /* of its back end, as a hint has it */
    const char *obstacle; /* why it cannot be used, or NULL. With one, the rest is not known */
    const char *description;
    gr_device_kind kind;
    bool has_own_memory;
} gr_device;

/* Fills `device`, whose size the caller has set, and for that opens the device or loads its
 * library. Returns false past the last. */
GR_API bool gr_runtime_device(gr_runtime *runtime, int index, gr_device *device);

#endif
