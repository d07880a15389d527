/* A library that is no plug-in. */
#include <graphrun/registry.h>

GR_API gr_status gr_plugin_init(void);

gr_status gr_plugin_init(void)
{
    return GR_OK;
}
