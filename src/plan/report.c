#include "plan/report.h"

#include "plan/plan.h"

const gri_plan_report *gri_plan_describe(const gr_plan *plan)
{
    return &plan->report;
}

const char *gri_followed_configuration(const gr_plan *plan)
{
    return plan->variant.configuration.name;
}

gri_child_plans gri_children_of(const gr_plan *plan, size_t step)
{
    const gri_plan_step *parent = &plan->steps[step];
    gri_child_plans found = {0};
    if (parent->kind == GRI_MAP_STEP) {
        const gri_map_step *map = parent->parameters;
        found.items[found.count++] = (gri_child_plan){"each", map->child};
    } else if (parent->kind == GRI_IF_STEP) {
        const gri_if_step *choice = parent->parameters;
        if (choice->branches[true])
            found.items[found.count++] = (gri_child_plan){"then", choice->branches[true]};
        if (choice->branches[false])
            found.items[found.count++] = (gri_child_plan){"else", choice->branches[false]};
    }
    return found;
}

bool gri_is_dynamic_step(const gr_plan *plan, size_t step)
{
    bool is_last = step + 1 == plan->report.step_count;
    size_t end = is_last ? plan->ports.count : plan->steps[step + 1].first_port;
    for (size_t port = plan->steps[step].first_port; port < end; port++)
        if (plan->ports.items[port] && gri_is_open(&plan->ports.items[port]->tensor))
            return true;
    return false;
}
