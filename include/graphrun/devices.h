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
    bool is_withdrawn; /* which is then its obstacle */
} gr_device;

/* Fills `device`, whose size the caller has set, and for that opens the device or loads its
 * library. Returns false past the last, or if the size is wrong. */
GR_API bool gr_runtime_device(gr_runtime *runtime, int index, gr_device *device);

/* Withdraws the device with that name or, with `is_withdrawn` false, gives it back. Launches and
 * frames that have started on it finish. Later ones take a variant that does without it, or else
 * fail with GR_NO_DEVICE, and later compilations fall back. The back ends that are part of the
 * host, such as `cpu`, cannot be withdrawn. */
GR_API gr_status gr_runtime_withdraw(gr_runtime *runtime, const char *name, bool is_withdrawn,
                                     gr_error *error);

#endif
