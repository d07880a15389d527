/* Registering functions, and loading the plug-ins that do so. */
#include "graph/registry.h"

#include "base/signals.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

gr_status gr_registry_create(gr_registry **registry, gr_error *error)
{
    *registry = gri_allocate_zeroed(NULL, sizeof **registry);
    if (!*registry)
        return GRI_NO_MEMORY(error);
    atomic_init(&(*registry)->references, 1);
    return GR_OK;
}

gr_registry *gri_registry_retain(const gr_registry *registry)
{
    gr_registry *held = (gr_registry *)registry;
    if (held)
        atomic_fetch_add(&held->references, 1);
    return held;
}

void gr_registry_destroy(gr_registry *registry)
{
    if (!registry || atomic_fetch_sub(&registry->references, 1) != 1)
        return;
    gri_arena_free(&registry->arena);
    gri_release(NULL, registry);
}

gr_status gr_registry_add_function(gr_registry *registry, const gr_function *function,
                                   gr_error *error)
{
    if (!registry)
        return GRI_FAIL(error, GR_INVALID, "the registry is NULL");
    /* Given our own table, the copy would replace a function of the same name. */
    gri_names none = {0};
    const gri_function *copy;
    GRI_TRY(gri_function_copy(function, &registry->arena, &none, &copy, error));
    const char *name = copy->given.name;
    if (gri_names_find(&registry->functions, name))
        return GRI_FAIL(error, GR_INVALID, "a function named '%.200s' is already registered", name);
    if (!gri_names_put(&registry->functions, &registry->arena, name, (void *)copy))
        return GRI_NO_MEMORY(error);
    return GR_OK;
}

/* ---- Plug-ins */

/* The loader would look for a bare name in its search path, and would take any relative path for a
 * library that it has loaded under the same words from another folder. */
static gr_status make_absolute(const char *path, char absolute[PATH_MAX], gr_error *error)
{
    if (realpath(path, absolute))
        return GR_OK;
    char reason[100];
    uv_strerror_r(uv_translate_sys_error(errno), reason, sizeof reason);
    return GRI_FAIL(error, GR_SYSTEM, "cannot open it: %s", reason);
}

/* The loader's message, without the path that it often starts with. */
static const char *loader_reason(const char *path)
{
    const char *message = dlerror();
    size_t length = strlen(path);
    bool has_path = strncmp(message, path, length) == 0 && strncmp(message + length, ": ", 2) == 0;
    return has_path ? message + length + 2 : message;
}

/* A plug-in is never closed: graphs and plans that outlive the registry call into it. This is not
 * uv_dlopen, which binds lazily: a missing symbol would then end the host in the middle of a run.
 */
static gr_status open_plugin(const char *path, gri_plugin_entry *entry, gr_error *error)
{
    char absolute[PATH_MAX];
    GRI_TRY(make_absolute(path, absolute, error));
    void *library = dlopen(absolute, RTLD_NOW);
    if (!library)
        return GRI_FAIL(error, GR_INVALID, "cannot load it as a shared library: %s",
                        loader_reason(absolute));
    *entry = (gri_plugin_entry)dlsym(library, "gr_plugin_main");
    if (*entry)
        return GR_OK;
    dlclose(library);
    return GRI_FAIL(error, GR_INVALID,
                    "it is no plug-in: it does not export gr_plugin_main, as declared in "
                    "<graphrun/registry.h>");
}

/* A plug-in gets an error to fill even if our caller gave none, and may leave it unfilled. */
static gr_status call_plugin(gr_registry *registry, gri_plugin_entry entry, gr_error *error)
{
    gr_error reported = {0};
    gr_status status = entry(registry, &reported);
    if (status == GR_OK)
        return GR_OK;
    if (!reported.message[0])
        return GRI_FAIL(error, status, "its gr_plugin_main failed with status %d, and no message",
                        (int)status);
    return GRI_FAIL(error, status, "its gr_plugin_main failed: %.*s", (int)sizeof reported.message,
                    reported.message);
}

/* The plug-in adds to a copy of the table, so that a failure can go back to the original. */
static gr_status add_plugin(gr_registry *registry, gri_plugin_entry entry, gr_error *error)
{
    size_t earlier_plugins = registry->plugins.count;
    for (size_t i = 0; i < earlier_plugins; i++)
        if (registry->plugins.items[i] == entry)
            return GR_OK;
    size_t earlier_policies = registry->policies.count;
    size_t earlier_backends = registry->backends.count;
    gri_names original = registry->functions;
    struct gri_name_entry *copy =
        gri_arena_copy(&registry->arena, original.entries, original.capacity, sizeof *copy);
    if (!copy || !GRI_PUSH(&registry->arena, &registry->plugins, entry))
        return GRI_NO_MEMORY(error);
    registry->functions.entries = copy;
    gr_status status = call_plugin(registry, entry, error);
    if (status != GR_OK) {
        registry->functions = original;
        registry->policies.count = earlier_policies;
        registry->backends.count = earlier_backends;
        registry->plugins.count = earlier_plugins;
    }
    return status;
}

gr_status gr_registry_add_plugin(gr_registry *registry, const char *path, gr_error *error)
{
    if (!registry)
        return GRI_FAIL(error, GR_INVALID, "the registry is NULL");
    if (!path || !*path)
        return GRI_FAIL(error, GR_INVALID, "the plug-in's path is %s", path ? "empty" : "NULL");
    gri_plugin_entry entry;
    sigset_t callers = gri_block_signals(); /* it may bring a driver, which starts threads */
    gr_status status = open_plugin(path, &entry, error);
    if (status == GR_OK)
        status = add_plugin(registry, entry, error);
    gri_restore_signals(&callers);
    return GRI_IN_CONTEXT(status, error, "%s", path);
}
