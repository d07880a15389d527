/* Policies by name: the built-in ones, and those of a registry. */
#include "sched/policies/policies.h"
#include "graph/registry.h"

#include <string.h>

const gr_policy *gr_registry_policy(const gr_registry *registry, int index)
{
    size_t built_in = 0;
    while (gri_built_in_policy(built_in))
        built_in++;
    if ((size_t)index < built_in)
        return gri_built_in_policy((size_t)index);
    size_t added = (size_t)index - built_in;
    return registry && added < registry->policies.count ? registry->policies.items[added] : NULL;
}

gr_status gr_registry_find_policy(const gr_registry *registry, const char *name,
                                  const gr_policy **policy, gr_error *error)
{
    *policy = NULL;
    if (!name)
        return GRI_FAIL(error, GR_INVALID, "the policy's name is NULL");
    for (int i = 0; (*policy = gr_registry_policy(registry, i)); i++)
        if (strcmp((*policy)->name, name) == 0)
            return GR_OK;
    gri_error_set(error, GR_INVALID, "there is no policy named '%.200s'; there are", name);
    const gr_policy *other;
    for (int i = 0; (other = gr_registry_policy(registry, i)); i++)
        gri_error_append(error, "%s %.200s", i > 0 ? "," : "", other->name);
    return GR_INVALID;
}

gr_status gr_registry_add_policy(gr_registry *registry, const gr_policy *policy, gr_error *error)
{
    if (!registry)
        return GRI_FAIL(error, GR_INVALID, "the registry is NULL");
    GRI_TRY(gri_check_policy(policy, error));
    const gr_policy *namesake;
    if (gr_registry_find_policy(registry, policy->name, &namesake, NULL) == GR_OK)
        return GRI_FAIL(error, GR_INVALID, "there is already a policy named '%.200s'",
                        policy->name);
    return GRI_PUSH(&registry->arena, &registry->policies, policy) ? GR_OK : GRI_NO_MEMORY(error);
}
