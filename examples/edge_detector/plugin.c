/* The stages as a plug-in, for graph.json. */
#include "stages.h"

#include <graphrun/registry.h>

gr_status gr_plugin_main(gr_registry *registry, gr_error *error)
{
    const gr_function *stages[] = {&smooth_stage,   &laplacian_stage, &crossings_stage,
                                   &gradient_stage, &maximum_stage,   &reject_stage};
    gr_status status = GR_OK;
    for (size_t i = 0; status == GR_OK && i < sizeof stages / sizeof *stages; i++)
        status = gr_registry_add_function(registry, stages[i], error);
    return status;
}
