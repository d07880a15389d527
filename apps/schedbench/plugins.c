#include "plugins.h"

#include "base/error.h"

gr_status load_plugins(const options *given, gr_registry **registry, gr_error *error)
{
    *registry = NULL;
    GRI_TRY(gr_registry_create(registry, error));
    for (int i = 0; i < given->plugins.count; i++)
        GRI_TRY(gr_registry_add_plugin(*registry, given->plugins.items[i], error));
    return GR_OK;
}

gr_status choose_policy(const gr_registry *registry, const char *name, const gr_policy **policy,
                        gr_error *error)
{
    return gr_registry_find_policy(registry, name, policy, error) == GR_OK ? GR_OK : WRONG_CALL;
}
