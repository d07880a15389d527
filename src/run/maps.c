/* Running a map step. Each of a few runs of its child plan takes item after item. */
#include "run/nests.h"

#include "plan/call.h"

#include <inttypes.h>
#include <string.h>

static gr_status feed_item(gr_run *child, const gri_nest *nest, gr_error *error)
{
    const gri_map_step *step = nest->site->parameters;
    gr_tensor *const *inputs = gri_inputs_of(child->driver.parent, nest->site);
    for (size_t port = 0; port < nest->site->input_count; port++) {
        gr_tensor item = child->plan->inputs.items[port].tensor;
        item.data = inputs[port]->data;
        if (step->inputs[port].is_sliced)
            item.data = (char *)item.data + (size_t)child->item * gr_tensor_bytes(&item);
        GRI_TRY(gri_feed_input(child, port, &item, error));
    }
    return GR_OK;
}

/* Returns whether the child has been given an item. */
static bool start_next_item(gr_run *child, gri_nest *nest)
{
    gr_run *parent = child->driver.parent;
    child->item = atomic_fetch_add(&nest->next_item, 1);
    child->item_count = nest->item_count;
    if (child->item >= child->item_count || gri_job_is_stopped(parent->job))
        return false;
    gr_error error;
    if (feed_item(child, nest, &error) != GR_OK) {
        gri_run_fail(parent, nest->site, &error);
        return false;
    }
    gri_start_child(child);
    return true;
}

static void collect_item(gr_run *child, const gri_nest *nest)
{
    gr_run *parent = child->driver.parent;
    if (child->outcome.status != GR_OK)
        gri_error_prefix(&child->outcome, "item %" PRId64, child->item);
    if (!gri_pass_up_outcome(child))
        return;
    for (size_t port = 0; port < child->plan->outputs.count; port++) {
        const gr_tensor *result = &child->tensors[child->plan->outputs.items[port].operand->index];
        size_t bytes = gr_tensor_bytes(result);
        memcpy((char *)gri_outputs_of(parent, nest->site)[port]->data + (size_t)child->item * bytes,
               result->data, bytes);
    }
}

void gri_finish_item(gr_run *child)
{
    gri_nest *nest = child->driver.context;
    collect_item(child, nest);
    if (!start_next_item(child, nest) && atomic_fetch_sub(&nest->busy, 1) == 1)
        gri_job_resume(child->driver.parent->job, nest->site->first_lane_task);
}

static gr_status count_items(gr_run *run, gri_nest *nest, gr_error *error)
{
    const gri_plan_step *site = nest->site;
    const gri_map_step *step = site->parameters;
    nest->item_count = GR_ANY;
    for (size_t port = 0; port < site->input_count; port++) {
        const gr_tensor *input = gri_inputs_of(run, site)[port];
        gr_tensor expected = step->inputs[port].expected;
        if (step->inputs[port].is_sliced && step->is_dynamic)
            expected.shape[0] = nest->item_count;
        if (!gri_tensor_fits(input, &expected))
            return GRI_FAIL(error, GR_INVALID, "input %zu (%s) must be %s, but is %s", port,
                            step->child->inputs.items[port].name, gri_tensor_text(&expected).text,
                            gri_tensor_text(input).text);
        if (step->inputs[port].is_sliced)
            nest->item_count = input->shape[0];
    }
    for (size_t port = 0; step->is_dynamic && port < step->child->outputs.count; port++) {
        gr_tensor *output = gri_outputs_of(run, site)[port];
        gri_reshape(output, &step->outputs[port]);
        output->shape[0] = nest->item_count;
        GRI_TRY(gri_tensor_check(output, error));
        GRI_TRY(gri_allocate_output(run, site, port, 0, error));
    }
    return GR_OK;
}

static gri_nest *nest_of(const gri_plan_step *site, const gr_run *run)
{
    return &run->nests[((const gri_map_step *)site->parameters)->index];
}

static void prepare(const void *site, const gri_turn *turn)
{
    gr_error error;
    if (count_items(turn->context, nest_of(site, turn->context), &error) != GR_OK)
        gri_run_fail(turn->context, site, &error);
}

static gri_verdict start_items(const void *site, const gri_turn *turn)
{
    gri_nest *nest = nest_of(site, turn->context);
    size_t count = nest->children.count;
    nest->next_item = 0;
    nest->busy = count + 1;
    size_t started = 0;
    while (started < count && start_next_item(nest->children.items[started], nest))
        started++;
    size_t idle = count - started + 1;
    return atomic_fetch_sub(&nest->busy, idle) == idle ? GRI_FINISHED : GRI_LATER;
}

const gri_behaviour gri_map_behaviour = {.run_tile = prepare, .conclude = start_items};
