/* The back ends that a compilation can choose among. */
#ifndef GRI_BACKENDS_REGISTRY_H
#define GRI_BACKENDS_REGISTRY_H

#include "backends/device.h"
#include "graph/registry.h"

/* A runtime's devices. Zeroed, it has none. Free its arena, even if filling it has failed. */
typedef struct gri_roster {
    gri_arena arena;
    GRI_LIST(gri_device *) devices;
    bool names_opencl_device; /* the options did */
} gri_roster;

gr_status gri_roster_fill(gri_roster *roster, const gr_runtime_options *options, gr_error *error);

/* The host's back ends, and then the devices'; NULL past the last. */
const gri_backend *gri_backend_at(const gri_roster *roster, size_t index);

#endif
