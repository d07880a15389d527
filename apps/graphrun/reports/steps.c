#include "reports/steps.h"

#include "text.h"

gri_text output_text(const gri_step_report *step)
{
    return step->output ? gri_tensor_text(step->output) : (gri_text){"-"};
}

gri_text place_text(const gri_step_report *step)
{
    gri_text place;
    const char *cores = gri_cores_name(step->cores);
    snprintf(place.text, sizeof place.text, "%s%s%s", step->backend, cores ? " on " : "",
             cores ? cores : "");
    return place;
}

char *nodes_text(const gri_step_report *step)
{
    char *text = NULL;
    size_t length;
    FILE *stream = allocated(open_memstream(&text, &length));
    for (size_t i = 0; i < step->node_count; i++)
        if (fprintf(stream, "%s%s (%s)", i > 0 ? " + " : "", step->nodes[i].name,
                    step->nodes[i].op) < 0)
            allocated(NULL);
    return clean_text(allocated(fclose(stream) == 0 ? text : NULL), false);
}

void add_step_facts(cJSON *object, const gri_step_report *step)
{
    cJSON *nodes = json_add_array(object, "nodes");
    for (size_t i = 0; i < step->node_count; i++) {
        cJSON *node = json_add_object(nodes, NULL);
        json_add_text(node, "name", step->nodes[i].name);
        json_add_text(node, "op", step->nodes[i].op);
    }
    json_add_text(object, "backend", step->backend);
    if (step->cores != GRI_ANY_CORES)
        json_add_text(object, "cores", gri_cores_name(step->cores));
    json_add_text(object, "kernel", step->kernel);
    json_add_number(object, "tiles", (double)step->tiles);
    json_add_number(object, "flops", step->flops);
    if (step->output)
        json_add_type_and_shape(json_add_object(object, "output"), step->output);
}
