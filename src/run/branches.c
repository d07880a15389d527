/* Running an If step. */
#include "plan/call.h"
#include "run/nests.h"

#include <string.h>

static gr_status take_branch(gr_run *run, const gri_plan_step *site, gr_error *error)
{
    const gri_if_step *step = site->parameters;
    gr_tensor *const *inputs = gri_inputs_of(run, site);
    bool holds;
    GRI_TRY(gri_read_condition(inputs[0], &holds, error));
    gr_run *child = run->nests[step->index].children.items[holds];
    if (!child)
        return GRI_FAIL(error, GR_INVALID, "%s", step->obstacle);
    for (size_t port = 0; port < child->plan->inputs.count; port++)
        GRI_TRY(gri_feed_input(child, port, inputs[port + 1], error));
    child->item_count = 1;
    gri_start_child(child);
    return GR_OK;
}

static gri_verdict start_branch(const void *site, const gri_turn *turn)
{
    gr_run *run = turn->context;
    if (gri_job_is_stopped(run->job))
        return GRI_FINISHED;
    gr_error error;
    if (take_branch(run, site, &error) == GR_OK)
        return GRI_LATER;
    gri_run_fail(run, site, &error);
    return GRI_FINISHED;
}

static void do_nothing(const void *site, const gri_turn *turn)
{
    (void)site;
    (void)turn;
}

const gri_behaviour gri_if_behaviour = {.run_tile = do_nothing, .conclude = start_branch};

static gr_status collect_outputs(const gr_run *child, const gri_nest *nest, gr_error *error)
{
    const gri_plan_step *site = nest->site;
    gr_run *parent = child->driver.parent;
    for (size_t port = 0; port < nest->output_count; port++) {
        const gr_tensor *result = &child->tensors[child->plan->outputs.items[port].operand->index];
        gr_tensor *output = gri_outputs_of(parent, site)[port];
        if (parent->plan->ports.items[site->first_port + site->input_count + port]->storage ==
            GRI_IN_POOL) {
            gri_reshape(output, result);
            GRI_TRY(gri_allocate_output(parent, site, port, 0, error));
        }
        memcpy(output->data, result->data, gr_tensor_bytes(result));
    }
    return GR_OK;
}

void gri_finish_branch(gr_run *child)
{
    const gri_nest *nest = child->driver.context;
    gr_run *parent = child->driver.parent;
    gr_error error;
    if (gri_pass_up_outcome(child) && collect_outputs(child, nest, &error) != GR_OK)
        gri_run_fail(parent, nest->site, &error);
    gri_job_resume(parent->job, nest->site->first_lane_task);
}
