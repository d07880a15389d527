/* A policy with an awkward name, which puts every task on the last processor. */
#include <graphrun/policy.h>

static gr_status place_last(gr_planning *planning, gr_error *error)
{
    (void)error;
    gr_rank_upward(planning);
    for (uint32_t task = 0; task < planning->problem->task_count; task++)
        planning->bookings[task].processor = planning->problem->processor_count - 1;
    return GR_OK;
}

gr_status gr_plugin_main(gr_registry *registry, gr_error *error)
{
    static const gr_policy policy = {GR_POLICY_VERSION, "=last(\"<b>\")", .plan = place_last};
    return gr_registry_add_policy(registry, &policy, error);
}
