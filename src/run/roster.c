/* Listing the back ends of a runtime, and withdrawing its devices. */
#include "base/sized.h"
#include "run/runtime.h"

#include <string.h>

bool gr_runtime_device(gr_runtime *runtime, int index, gr_device *device)
{
    const gri_backend *backend =
        runtime && index >= 0 ? gri_backend_at(&runtime->venue.roster, (size_t)index) : NULL;
    if (!backend)
        return false;
    gr_device found = {.name = backend->name,
                       .obstacle = gri_obstacle_to(backend, &runtime->venue.target),
                       .description = "",
                       .is_withdrawn = backend->device && backend->device->is_withdrawn};
    if (!found.obstacle) {
        found.description = backend->description ? backend->description : runtime->instruction_set;
        found.kind = backend->device ? backend->device->opened.kind : GR_CPU;
        found.has_own_memory = gri_has_own_memory(backend->device);
    }
    return gri_sized_write(device, &found, sizeof found);
}

gr_status gr_runtime_withdraw(gr_runtime *runtime, const char *name, bool is_withdrawn,
                              gr_error *error)
{
    if (!runtime || !name)
        return GRI_FAIL(error, GR_INVALID, "the %s is NULL", runtime ? "name" : "runtime");
    gri_suggestion suggestion = {.typed = name};
    const gri_backend *backend;
    for (size_t i = 0; (backend = gri_backend_at(&runtime->venue.roster, i)); i++) {
        gri_suggestion_offer(&suggestion, backend->name);
        if (strcmp(backend->name, name) != 0)
            continue;
        if (!backend->device)
            return GRI_FAIL(error, GR_INVALID, "'%s' is part of the host, and cannot be withdrawn",
                            name);
        backend->device->is_withdrawn = is_withdrawn;
        return GR_OK;
    }
    gri_error_set(error, GR_INVALID, "the runtime has no device '%.200s'", name);
    gri_suggestion_append(&suggestion, error);
    return GR_INVALID;
}
