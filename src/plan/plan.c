/* Reading a plan. */
#include "plan/plan.h"

#include "base/sized.h"

#include <math.h>
#include <string.h>

int gr_plan_input_count(const gr_plan *plan)
{
    return plan ? (int)plan->inputs.count : 0;
}

int gr_plan_output_count(const gr_plan *plan)
{
    return plan ? (int)plan->outputs.count : 0;
}

static gr_port port_of(const char *name, gr_tensor tensor, gri_port_grid grid)
{
    return (gr_port){.name = name,
                     .tensor = tensor,
                     .scale = isnan(grid.scale) ? 0 : grid.scale,
                     .zero_point = grid.zero_point};
}

bool gr_plan_input(const gr_plan *plan, int index, gr_port *port)
{
    if (index < 0 || index >= gr_plan_input_count(plan))
        return false;
    const gri_plan_input *input = &plan->inputs.items[index];
    gr_port found = port_of(input->name, input->tensor, input->grid);
    return gri_sized_write(port, &found, sizeof found);
}

bool gr_plan_output(const gr_plan *plan, int index, gr_port *port)
{
    if (index < 0 || index >= gr_plan_output_count(plan))
        return false;
    const gri_plan_output *output = &plan->outputs.items[index];
    gr_port found = port_of(output->name, output->operand->tensor, output->grid);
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

const gr_plan *gri_variant_plan(const gr_plan *plan, int index)
{
    if (!plan || index == 0)
        return plan;
    return (size_t)index < plan->variants.count ? plan->variants.items[index] : NULL;
}

const char *gr_plan_variant(const gr_plan *plan, int index)
{
    const gr_plan *variant = gri_variant_plan(plan, index);
    return variant ? variant->variant.name : NULL;
}

bool gr_plan_configuration(const gr_plan *plan, int variant, gr_configuration *configuration)
{
    const gr_plan *found = gri_variant_plan(plan, variant);
    return found && found->variant.configuration.name &&
           gri_sized_write(configuration, &found->variant.configuration,
                           sizeof found->variant.configuration);
}

const char *gr_plan_warning(const gr_plan *plan, int index)
{
    bool exists = plan && index >= 0 && (size_t)index < plan->warnings.count;
    return exists ? plan->warnings.items[index] : NULL;
}
