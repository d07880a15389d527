/* The back ends of this build, and those that a runtime adds to them. */
#include "backends/registry.h"

extern const gri_backend gri_blas_backend;

static const gri_backend *const on_the_host[] = {
    &gri_cpu_backend,
    &gri_arm_backend,
#ifdef GRI_WITH_BLAS
    &gri_blas_backend,
#endif
    &gri_reference_backend,
};

static gr_status enrol(gri_roster *roster, gri_device *device, gr_error *error)
{
    if (device)
        device->number = (uint32_t)roster->devices.count;
    return device && gri_arena_hold(&roster->arena, device->blob) &&
                   GRI_PUSH(&roster->arena, &roster->devices, device)
               ? GR_OK
               : GRI_NO_MEMORY(error);
}

gr_status gri_roster_fill(gri_roster *roster, const gr_runtime_options *options, gr_error *error)
{
    roster->arena = gri_arena_make(options->allocator);
    roster->names_opencl_device = options->opencl_device != NULL;
#ifdef GRI_WITH_OPENCL
    char *wanted = NULL;
    if (options->opencl_device &&
        !(wanted = gri_arena_string(&roster->arena, options->opencl_device)))
        return GRI_NO_MEMORY(error);
    GRI_TRY(enrol(roster,
                  gri_device_create(options->allocator, &gri_opencl_backend.backend,
                                    &gri_opencl_backend, wanted),
                  error));
#endif
    for (size_t i = 0; options->registry && i < options->registry->backends.count; i++) {
        const gr_backend *calls = options->registry->backends.items[i];
        GRI_TRY(
            enrol(roster, gri_device_create(options->allocator, calls, NULL, calls->user), error));
    }
    return GR_OK;
}

const gri_backend *gri_backend_at(const gri_roster *roster, size_t index)
{
    if (index < GRI_COUNT(on_the_host))
        return on_the_host[index];
    index -= GRI_COUNT(on_the_host);
    return index < roster->devices.count ? &roster->devices.items[index]->backend : NULL;
}
