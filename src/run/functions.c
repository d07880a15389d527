#include "run/functions.h"

#include <string.h>

static void run_function(const void *step, const gri_turn *turn)
{
    gr_error error;
    gr_call call = gri_call_at(turn->context, step, GRI_RUNNING, turn->slot, &error);
    if (gri_outcome_of(&call, call.step->function->given.run(&call)) != GR_OK)
        gri_run_fail(turn->context, step, &error);
}

const gri_behaviour gri_function_behaviour = {.run_tile = run_function};

uint64_t gri_total_instances(const gr_call *call)
{
    uint64_t total = 1;
    for (int level = 0; level < call->step->level_count; level++)
        total = gri_multiply_instances(total, gri_instance_count(gri_extents_of(call, level)));
    return total;
}

static gr_status prepare_output(gr_call *call, size_t index, bool skipped)
{
    const gri_function_port *port = &call->step->function->outputs[index];
    gr_tensor *output = call->outputs[index];
    if (gri_is_in_out(port)) {
        /* Any other is in place already, and a reader's prelude may be looking at it. */
        if (output->type == GR_POINTER || gri_is_dynamic_output(call->step, index))
            output->data = call->inputs[port->counterpart]->data;
    } else if (output->type == GR_POINTER) {
        output->data = NULL;
    } else {
        if (gri_is_dynamic_output(call->step, index))
            GRI_TRY(gri_allocate_output(call->run, call->site, index, 0, call->error));
        if (skipped)
            memset(output->data, 0, gr_tensor_bytes(output));
    }
    return GR_OK;
}

static gr_status prepare(gr_call *call)
{
    uint64_t total = gri_total_instances(call);
    GRI_TRY(gri_check_instance_count(total, call->error));
    if (call->step->shapes_late) {
        GRI_TRY(gri_check_dynamic_outputs(call->step->function, total, call->error));
        GRI_TRY(gri_shape_outputs(call));
    }
    for (size_t i = 0; i < call->step->function->output_count; i++)
        GRI_TRY(prepare_output(call, i, total == 0));
    return GR_OK;
}

void gri_prepare_function(const void *step, const gri_turn *turn)
{
    gr_error error;
    gr_call call = gri_call_at(turn->context, step, GRI_SHAPING, turn->slot, &error);
    if (prepare(&call) != GR_OK)
        gri_run_fail(turn->context, step, &error);
}

gr_status gri_create_state(gr_run *run, const gri_plan_step *step, void **state, gr_error *error)
{
    gr_error cause;
    gr_call call = gri_call_at(run, step, GRI_CREATING_STATE, 0, &cause);
    const gr_function *given = &call.step->function->given;
    gr_status returned = given->create_state(&call, state);
    gr_status status = gri_outcome_of(&call, returned);
    if (status == GR_OK)
        return GR_OK;
    /* It may have made its state, unaware that it had misread an attribute. */
    if (returned == GR_OK && given->destroy_state)
        given->destroy_state(step->user, *state);
    gri_name_step(run, step, &cause, error);
    return status;
}
