/* How a run does each kind of task, and the two kinds that are built-in computations. */
#include "base/float_mode.h"
#include "run/functions.h"
#include "run/nests.h"
#include "run/session.h"

#include <string.h>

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

static gr_status infer_and_compute(gr_run *run, const gri_plan_step *step, uint32_t slot,
                                   gr_error *error)
{
    const gri_dynamic_step *dynamic = step->parameters;
    gri_call call = {
        .op = dynamic->op,
        .attributes = &dynamic->attributes,
        .inputs = (const gr_tensor *const *)gri_inputs_of(run, step),
        .input_count = step->input_count,
        .outputs = gri_outputs_of(run, step),
        .output_count = dynamic->output_count,
        .parameters = memset(gri_scratch_of(run, slot), 0, dynamic->op->parameter_bytes),
        .error = error,
    };
    for (size_t port = 0; port < call.output_count; port++)
        *call.outputs[port] = (gr_tensor){0};
    GRI_TRY(gri_op_infer(&call));
    gr_tensor *working_memory = call.outputs[call.output_count];
    *working_memory = gr_tensor_wrap(NULL, GR_UINT8, GR_INTS((int64_t)call.scratch_bytes));
    for (size_t port = 0; port <= call.output_count; port++)
        GRI_TRY(gri_allocate_output(run, step, port, 0, error));
    call.scratch = working_memory->data;
    return gri_op_compute(&call);
}

static void run_dynamic_op(const void *step, const gri_turn *turn)
{
    gr_error error;
    gri_float_mode mode = gri_float_mode_enter(false);
    gr_status status = infer_and_compute(turn->context, step, turn->slot, &error);
    gri_float_mode_leave(mode);
    if (status != GR_OK)
        gri_run_fail(turn->context, step, &error);
}

const gri_behaviours gri_run_behaviours = {
    .steps =
        {
            [GRI_KERNEL_STEP] = &(const gri_behaviour){.run_tile = run_kernel},
            [GRI_DYNAMIC_STEP] = &(const gri_behaviour){.run_tile = run_dynamic_op},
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
