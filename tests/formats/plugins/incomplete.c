/* A plug-in that needs a symbol which nothing defines. */
#include <graphrun/registry.h>

gr_status absent(gr_registry *registry, gr_error *error);

gr_status gr_plugin_main(gr_registry *registry, gr_error *error)
{
    return absent(registry, error);
}
