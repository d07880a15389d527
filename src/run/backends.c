/* Registering a user's back end. */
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
