/* Registering a user's back end, and listing and withdrawing a runtime's. */
#include "base/sized.h"
#include "run/runtime.h"

#include <string.h>

static gr_status check_name(const gr_registry *registry, const char *name, gr_error *error)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (!name || !*name || name[strspn(name, allowed)] || strlen(name) > GRI_LONGEST_BACKEND_NAME)
        return GRI_FAIL(
            error, GR_INVALID,
            "a back end's name must be 1 to %d letters, digits, '_' or '-', not '%.200s'",
            GRI_LONGEST_BACKEND_NAME, name ? name : "");
    bool is_taken = gri_is_a_built_in_hint(name);
    for (size_t i = 0; i < registry->backends.count; i++)
        is_taken = is_taken || strcmp(registry->backends.items[i]->name, name) == 0;
    return is_taken ? GRI_FAIL(error, GR_INVALID, "'%s' already has a meaning as a hint", name)
                    : GR_OK;
}

static const char *find_gap(const gr_backend *backend)
{
    int memory_calls =
        !!backend->allocate + !!backend->release + !!backend->upload + !!backend->download;
    if (!backend->claims || !backend->prepare || !backend->start)
        return "it needs claims, prepare and start";
    if (memory_calls % 4 != 0)
        return "it needs all of allocate, release, upload and download, or none";
    if (!backend->create_queue && (backend->notify || backend->destroy_queue))
        return "with notify or destroy_queue, it needs create_queue";
    return NULL;
}

gr_status gr_registry_add_backend(gr_registry *registry, const gr_backend *backend, gr_error *error)
{
    if (!registry || !backend)
        return GRI_FAIL(error, GR_INVALID, "the %s is NULL", registry ? "back end" : "registry");
    if (backend->version != GR_BACKEND_VERSION)
        return GRI_FAIL(error, GR_UNSUPPORTED,
                        "the back end was built for version %u of the interface, and this is %d",
                        (unsigned)backend->version, GR_BACKEND_VERSION);
    GRI_TRY(check_name(registry, backend->name, error));
    if (find_gap(backend))
        return GRI_FAIL(error, GR_INVALID, "back end '%s': %s", backend->name, find_gap(backend));
    return GRI_PUSH(&registry->arena, &registry->backends, backend) ? GR_OK : GRI_NO_MEMORY(error);
}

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
