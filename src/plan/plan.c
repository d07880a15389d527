/* Reading a plan. */
#include "plan/plan.h"

#include "base/sized.h"

#include <string.h>

int gr_plan_input_count(const gr_plan *plan)
{
    return plan ? (int)plan->inputs.count : 0;
}

int gr_plan_output_count(const gr_plan *plan)
{
    return plan ? (int)plan->outputs.count : 0;
}

bool gr_plan_input(const gr_plan *plan, int index, gr_port *port)
{
    if (index < 0 || index >= gr_plan_input_count(plan))
        return false;
    const gri_plan_input *input = &plan->inputs.items[index];
    gr_port found = {.name = input->name, .tensor = input->tensor};
    return gri_sized_write(port, &found, sizeof found);
}

bool gr_plan_output(const gr_plan *plan, int index, gr_port *port)
{
    if (index < 0 || index >= gr_plan_output_count(plan))
        return false;
    const gri_plan_output *output = &plan->outputs.items[index];
    gr_port found = {.name = output->name, .tensor = output->operand->tensor};
    found.tensor.data = NULL;
    return gri_sized_write(port, &found, sizeof found);
}

int gr_plan_find_input(const gr_plan *plan, const char *name)
{
    for (int i = 0; name && i < gr_plan_input_count(plan); i++)
        if (strcmp(plan->inputs.items[i].name, name) == 0)
            return i;
    return -1;
}

int gr_plan_find_output(const gr_plan *plan, const char *name)
{
    for (int i = 0; name && i < gr_plan_output_count(plan); i++)
        if (strcmp(plan->outputs.items[i].name, name) == 0)
            return i;
    return -1;
}

const char *gr_plan_warning(const gr_plan *plan, int index)
{
    bool exists = plan && index >= 0 && (size_t)index < plan->warnings.count;
    return exists ? plan->warnings.items[index] : NULL;
}

const gri_plan_report *gri_plan_describe(const gr_plan *plan)
{
    return &plan->report;
}
