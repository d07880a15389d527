/* A plug-in that fails after it has registered many functions: in silence, unless the last of them
 * is refused. */
#include <graphrun/registry.h>

#include <stdio.h>

static gr_status nothing(gr_call *call)
{
    (void)call;
    return GR_OK;
}

gr_status gr_plugin_main(gr_registry *registry, gr_error *error)
{
    for (int i = 0; i < 100; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%d", i);
        gr_function function = {sizeof function, name, nothing};
        gr_status status = gr_registry_add_function(registry, &function, error);
        if (status != GR_OK)
            return status;
    }
    return GR_FAILED;
}
