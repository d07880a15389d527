#include "run/maps.h"

#include "plan/call.h"

#include <inttypes.h>
#include <string.h>

typedef struct gri_mapping {
    const gri_plan_step *site;
    GRI_LIST(gr_run *) children;
    int64_t item_count;
    _Atomic int64_t next_item;
    atomic_size_t busy; /* children that have an item, and the task itself while it starts them */
} gri_mapping;

static gr_status feed_item(gr_run *child, const gri_mapping *mapping, gr_error *error)
{
    const gri_map_step *step = mapping->site->parameters;
    gr_tensor *const *inputs = gri_inputs_of(child->driver.parent, mapping->site);
    for (size_t port = 0; port < mapping->site->input_count; port++) {
        char *data = inputs[port]->data;
        if (step->inputs[port].is_sliced)
            data += (size_t)child->item * gr_tensor_bytes(&child->plan->inputs.items[port].tensor);
        GRI_TRY(gri_feed_input(child, port, data, error));
    }
    return GR_OK;
}

/* Returns whether the child has been given an item. */
static bool start_next_item(gr_run *child, gri_mapping *mapping)
{
    gr_run *parent = child->driver.parent;
    child->item = atomic_fetch_add(&mapping->next_item, 1);
    child->item_count = mapping->item_count;
    if (child->item >= child->item_count || gri_job_is_stopped(parent->job))
        return false;
    gr_error error;
    if (feed_item(child, mapping, &error) != GR_OK) {
        gri_run_fail(parent, mapping->site, &error);
        return false;
    }
    gri_run_start(child, parent->terms, parent->trace, parent->trace_launch);
    return true;
}

static void collect_item(gr_run *child, const gri_mapping *mapping)
{
    gr_run *parent = child->driver.parent;
    if (child->outcome.status == GR_EXPIRED) {
        gri_job_stop(parent->job, GR_EXPIRED);
    } else if (child->outcome.status != GR_OK) {
        gri_error_prefix(&child->outcome, "item %" PRId64, child->item);
        gri_run_fail(parent, mapping->site, &child->outcome);
    }
    for (size_t port = 0; child->outcome.status == GR_OK && port < child->plan->outputs.count;
         port++) {
        const gr_tensor *result = &child->tensors[child->plan->outputs.items[port].operand->index];
        size_t bytes = gr_tensor_bytes(result);
        memcpy((char *)gri_outputs_of(parent, mapping->site)[port]->data +
                   (size_t)child->item * bytes,
               result->data, bytes);
    }
}

static void finish_item(gr_run *child)
{
    gri_mapping *mapping = child->driver.context;
    collect_item(child, mapping);
    if (!start_next_item(child, mapping) && atomic_fetch_sub(&mapping->busy, 1) == 1)
        gri_job_resume(child->driver.parent->job, mapping->site->first_lane_task);
}

static gr_status count_items(gr_run *run, gri_mapping *mapping, gr_error *error)
{
    const gri_plan_step *site = mapping->site;
    const gri_map_step *step = site->parameters;
    mapping->item_count = GR_ANY;
    for (size_t port = 0; port < site->input_count; port++) {
        const gr_tensor *input = gri_inputs_of(run, site)[port];
        gr_tensor expected = step->inputs[port].expected;
        if (step->inputs[port].is_sliced && step->is_dynamic)
            expected.shape[0] = mapping->item_count;
        if (!gri_tensor_fits(input, &expected))
            return GRI_FAIL(error, GR_INVALID, "input %zu (%s) must be %s, but is %s", port,
                            step->child->inputs.items[port].name, gri_tensor_text(&expected).text,
                            gri_tensor_text(input).text);
        if (step->inputs[port].is_sliced)
            mapping->item_count = input->shape[0];
    }
    for (size_t port = 0; step->is_dynamic && port < step->child->outputs.count; port++) {
        gr_tensor *output = gri_outputs_of(run, site)[port];
        gri_reshape(output, &step->outputs[port]);
        output->shape[0] = mapping->item_count;
        GRI_TRY(gri_tensor_check(output, error));
        GRI_TRY(gri_allocate_output(run, site, port, 0, error));
    }
    return GR_OK;
}

static gri_mapping *mapping_of(const gri_plan_step *site, const gr_run *run)
{
    return &run->maps[((const gri_map_step *)site->parameters)->index];
}

static void prepare(const void *site, const gri_turn *turn)
{
    gr_error error;
    if (count_items(turn->context, mapping_of(site, turn->context), &error) != GR_OK)
        gri_run_fail(turn->context, site, &error);
}

static gri_verdict start_items(const void *site, const gri_turn *turn)
{
    gri_mapping *mapping = mapping_of(site, turn->context);
    size_t count = mapping->children.count;
    mapping->next_item = 0;
    mapping->busy = count + 1;
    size_t started = 0;
    while (started < count && start_next_item(mapping->children.items[started], mapping))
        started++;
    size_t idle = count - started + 1;
    return atomic_fetch_sub(&mapping->busy, idle) == idle ? GRI_FINISHED : GRI_LATER;
}

const gri_behaviour gri_map_behaviour = {.run_tile = prepare, .conclude = start_items};

static gr_status make_children(gr_run *run, const gri_plan_step *site, gr_error *error)
{
    const gri_map_step *step = site->parameters;
    gri_mapping *mapping = mapping_of(site, run);
    mapping->site = site;
    if (!GRI_EXTEND(&run->arena, &mapping->children, step->width))
        return GRI_NO_MEMORY(error);
    gri_driver driver = {.on_done = finish_item, .context = mapping, .parent = run};
    for (size_t i = 0; i < step->width; i++)
        GRI_TRY(
            gri_run_make(step->child, run->scheduler, &driver, &mapping->children.items[i], error));
    return GR_OK;
}

gr_status gri_make_mappings(gr_run *run, gr_error *error)
{
    const gr_plan *plan = run->plan;
    run->maps = GRI_NEW(&run->arena, gri_mapping, plan->map_count);
    if (!run->maps)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; plan->map_count > 0 && i < plan->report.step_count; i++)
        if (plan->steps[i].kind == GRI_MAP_STEP)
            GRI_TRY(make_children(run, &plan->steps[i], error));
    return GR_OK;
}

void gri_free_mappings(gr_run *run)
{
    for (size_t i = 0; run->maps && i < run->plan->map_count; i++)
        for (size_t k = 0; k < run->maps[i].children.count; k++)
            gri_run_free(run->maps[i].children.items[k]);
}
