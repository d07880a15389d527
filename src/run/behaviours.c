/* How a run does each kind of task, and the simplest of them, a back end's kernel. */
#include "base/float_mode.h"
#include "run/devices.h"
#include "run/functions.h"
#include "run/nests.h"
#include "run/session.h"

static void run_kernel(const void *argument, const gri_turn *turn)
{
    const gri_plan_step *step = argument;
    gr_run *run = turn->context;
    gr_error error;
    gri_tile tile = {
        .parameters = step->parameters,
        .inputs = (const gr_tensor *const *)gri_inputs_of(run, step),
        .outputs = gri_outputs_of(run, step),
        .index = turn->tile,
        .scratch = gri_scratch_of(run, turn->slot),
        .error = &error,
    };
    gri_float_mode mode = gri_float_mode_enter(step->flushes_denormals);
    gr_status status = step->run(&tile);
    gri_float_mode_leave(mode);
    if (status != GR_OK)
        gri_run_fail(run, step, &error);
}

const gri_behaviours gri_run_behaviours = {
    .steps =
        {
            [GRI_KERNEL_STEP] = &(const gri_behaviour){.run_tile = run_kernel},
            [GRI_DEVICE_STEP] = &gri_device_behaviour,
            [GRI_DYNAMIC_STEP] = &gri_dynamic_behaviour,
            [GRI_FUNCTION_STEP] = &gri_function_behaviour,
            [GRI_INSTANCES_STEP] = &gri_instances_behaviour,
            [GRI_MAP_STEP] = &gri_map_behaviour,
            [GRI_IF_STEP] = &gri_if_behaviour,
            [GRI_RECALL_STEP] = &gri_recall_behaviour,
            [GRI_RETAIN_STEP] = &gri_retain_behaviour,
        },
    .heads = {&(const gri_behaviour){.run_tile = gri_prepare_function},
              &(const gri_behaviour){.run_tile = gri_prepare_function, .conclude = gri_enter_gate}},
    .tails = {&(const gri_behaviour){0}, &(const gri_behaviour){.conclude = gri_leave_gate}},
};
