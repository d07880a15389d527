/* Running an op whose shapes only the run knows. Light work goes to the reference. Heavy work gets
 * a plan of its own for the shapes at hand, which is kept for as long as they stay the same. */
#include "base/float_mode.h"
#include "run/nests.h"
#include "run/trace.h"

#include <string.h>

/* About where the reference takes as long as compiling one op. */
#define HEAVY_FLOPS 1e5

static bool suits(const gr_plan *plan, const gri_call *call)
{
    const gri_plan_input *input = plan->inputs.items;
    for (size_t port = 0; port < call->input_count; port++)
        if (call->inputs[port] && !gri_tensor_fits(call->inputs[port], &input++->tensor))
            return false;
    return true;
}

static gr_status compile_alone(const gr_run *run, const gri_plan_step *site, gr_plan **plan,
                               gr_error *error)
{
    const gr_run *root = run;
    while (root->driver.parent)
        root = root->driver.parent;
    gri_value *inputs = gri_allocate(&run->arena.allocator, site->input_count * sizeof *inputs);
    if (!inputs)
        return GRI_NO_MEMORY(error);
    for (size_t port = 0, count = 0; port < site->input_count; port++) {
        const gri_operand *operand = run->plan->ports.items[site->first_port + port];
        if (!operand)
            continue;
        inputs[count] =
            (gri_value){.tensor = *gri_inputs_of(run, site)[port], .blob = operand->blob};
        inputs[count++].tensor.data = operand->tensor.data;
    }
    const gri_dynamic_step *step = site->parameters;
    gr_compile_options options = {
        .size = sizeof options,
        .hint = gri_cores_name(run->plan->report.steps[site - run->plan->steps].cores),
        .rounding = step->rounding,
        .no_winograd = step->no_winograd};
    gri_subject subject = {gr_root(step->alone), "", inputs,
                           &(gri_budget){root->budget.limit, root->budget.spent}};
    gr_status status = gri_plan_make(&root->plan->runtime->venue, &subject, &options, plan, error);
    gri_release(&run->arena.allocator, inputs);
    return status;
}

static gr_status prepare_child(gr_run *run, gri_nest *nest, const gri_call *call)
{
    gr_run **child = nest->children.items;
    if (!*child || !suits(nest->own_plan, call)) {
        gri_run_free(*child);
        gr_plan_destroy(nest->own_plan);
        *child = NULL;
        nest->own_plan = NULL;
        gri_driver driver = {.on_done = gri_finish_branch, .context = nest, .parent = run};
        GRI_TRY(compile_alone(run, nest->site, &nest->own_plan, call->error));
        GRI_TRY(gri_run_make(nest->own_plan, run->scheduler, &driver, child, call->error));
    }
    GRI_TRY(gri_trace_admit(run->trace, nest->own_plan, call->error));
    for (size_t port = 0, count = 0; port < call->input_count; port++)
        if (call->inputs[port])
            GRI_TRY(gri_feed_input(*child, count++, call->inputs[port], call->error));
    nest->item_count = 1;
    return GR_OK;
}

static gr_status infer_and_compute(gr_run *run, const gri_plan_step *site, uint32_t slot,
                                   gr_error *error)
{
    const gri_dynamic_step *step = site->parameters;
    gri_call call = {
        .op = step->op,
        .attributes = &step->attributes,
        .inputs = (const gr_tensor *const *)gri_inputs_of(run, site),
        .input_count = site->input_count,
        .outputs = gri_outputs_of(run, site),
        .output_count = step->output_count,
        .rounding = step->rounding,
        .parameters = memset(gri_scratch_of(run, slot), 0, step->op->parameter_bytes),
        .error = error,
    };
    for (size_t port = 0; port < call.output_count; port++)
        *call.outputs[port] = (gr_tensor){0};
    GRI_TRY(gri_op_infer(&call));
    if (step->alone && gri_op_flops(&call) >= HEAVY_FLOPS)
        return prepare_child(run, &run->nests[step->index], &call);
    gr_tensor *working_memory = call.outputs[call.output_count];
    *working_memory = gr_tensor_wrap(NULL, GR_UINT8, GR_INTS((int64_t)call.scratch_bytes));
    for (size_t port = 0; port <= call.output_count; port++)
        GRI_TRY(gri_allocate_output(run, site, port, 0, error));
    call.scratch = working_memory->data;
    return gri_op_compute(&call);
}

static void run_dynamic_op(const void *site, const gri_turn *turn)
{
    gr_error error;
    gri_float_mode mode = gri_float_mode_enter(false);
    gr_status status = infer_and_compute(turn->context, site, turn->slot, &error);
    gri_float_mode_leave(mode);
    if (status != GR_OK)
        gri_run_fail(turn->context, site, &error);
}

static gri_verdict start_prepared_child(const void *argument, const gri_turn *turn)
{
    const gri_dynamic_step *step = ((const gri_plan_step *)argument)->parameters;
    gri_nest *nest = step->alone ? &((gr_run *)turn->context)->nests[step->index] : NULL;
    if (!nest || nest->item_count == 0)
        return GRI_FINISHED;
    nest->item_count = 0;
    gri_start_child(nest->children.items[0]);
    return GRI_LATER;
}

const gri_behaviour gri_dynamic_behaviour = {.run_tile = run_dynamic_op,
                                             .conclude = start_prepared_child};
