#include "reports/configurations.h"

#include "text.h"

#include "graph/numbering.h"
#include "plan/report.h"

#include <string.h>

static bool is_followed(const gr_configuration *configuration, const gr_plan *plan)
{
    return strcmp(configuration->name, gri_followed_configuration(plan)) == 0;
}

void print_configurations(const gr_configurations *configurations, const gr_plan *plan)
{
    if (configurations)
        puts("\nspeed-up  accuracy    loss  configuration");
    gr_configuration each = {.size = sizeof each};
    for (int i = 0; gr_configurations_entry(configurations, i, &each); i++)
        print_line("%8.2f  %8.2f  %6.2f  %s%s", each.speedup, each.accuracy, each.loss, each.name,
                   is_followed(&each, plan) ? " (shown above)" : "");
}

void add_configurations(cJSON *root, const gr_configurations *configurations, const gr_plan *plan)
{
    cJSON *array = configurations ? json_add_array(root, "configurations") : NULL;
    gr_configuration each = {.size = sizeof each};
    for (int i = 0; gr_configurations_entry(configurations, i, &each); i++) {
        cJSON *object = json_add_object(array, NULL);
        json_add_text(object, "name", each.name);
        json_add_number(object, "speedup", each.speedup);
        json_add_number(object, "energy_gain", each.energy_gain);
        json_add_number(object, "accuracy", each.accuracy);
        json_add_number(object, "loss", each.loss);
        json_add_bool(object, "used", is_followed(&each, plan));
    }
}

static gr_status fill_template(const gr_graph *graph, gr_configurations *made, gr_error *error)
{
    gri_numbering numbering;
    GRI_TRY(gri_number_graph(graph, &made->arena, &numbering, error));
    if (numbering.ops.count == 0)
        return GRI_FAIL(error, GR_UNSUPPORTED, "the graph has no op that a configuration can name");
    return gri_add_exact_configuration(&numbering, "exact", made, error);
}

gr_status print_template(const gr_graph *graph, gr_error *error)
{
    gr_configurations *made;
    GRI_TRY(gri_configurations_create("the template", &made, error));
    gr_status status = fill_template(graph, made, error);
    if (status == GR_OK)
        status = gr_configurations_save(made, "/dev/stdout", error);
    gr_configurations_destroy(made);
    return status;
}
