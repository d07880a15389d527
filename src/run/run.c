/* A run: the memory of one execution, and the job that works on it. */
#include <graphrun/run.h>

#include "base/float_mode.h"
#include "base/sized.h"
#include "run/runtime.h"

#include <string.h>

typedef enum run_phase {
    NEVER_LAUNCHED,
    IN_FLIGHT, /* until it has been waited for */
    SETTLED,
} run_phase;

struct gr_run {
    gri_arena arena;
    gr_plan *plan;
    gri_job *job;
    gr_tensor *tensors; /* by operand */
    gr_tensor **ports;
    char *values;
    char *scratch;    /* by slot. Being the run's, it is safe from the tiles of a nested run */
    void **realigned; /* by input: room for a copy, once one has come off its element's alignment */
    run_phase phase;
    gr_error outcome;
};

static void run_step_tile(const void *argument, const gri_turn *turn)
{
    const gri_plan_step *step = argument;
    gr_run *run = turn->context;
    const gri_plan_report *report = &run->plan->report;
    gr_error error;
    gri_tile tile = {
        .parameters = step->parameters,
        .inputs = (const gr_tensor *const *)run->ports + step->first_port,
        .outputs = run->ports + step->first_port + step->input_count,
        .index = turn->tile,
        .scratch = run->scratch + turn->slot * report->scratch_bytes,
        .error = &error,
    };
    gri_float_mode mode = gri_float_mode_enter(step->flushes_denormals);
    gr_status status = step->run(&tile);
    gri_float_mode_leave(mode);
    if (status != GR_OK && gri_job_stop(run->job)) {
        const gri_source_node *node = report->steps[turn->task].nodes;
        gri_error_set(&run->outcome, status, "node '%.400s' (%s): %s", node->name, node->op,
                      error.message);
    }
}

const gri_behaviour gri_step_behaviour = {.run_tile = run_step_tile};

/* Unwritten memory that the run owns, or NULL. */
static void *reserve(gr_run *run, size_t bytes)
{
    gri_blob *blob = gri_arena_hold(&run->arena, gri_blob_create(&run->arena.allocator, bytes));
    return blob ? blob->data : NULL;
}

static gr_status set_up(gr_run *run, gr_error *error)
{
    const gr_plan *plan = run->plan;
    gri_scheduler *scheduler = plan->runtime->scheduler;
    size_t scratch =
        gri_saturating_multiply(plan->report.scratch_bytes, gri_scheduler_slots(scheduler));
    size_t bytes = gri_saturating_add(plan->report.arena_bytes, scratch);
    run->values = reserve(run, bytes);
    if (!run->values)
        return GRI_FAIL(error, GR_NO_MEMORY, "out of memory for the %zu bytes of a run", bytes);
    run->scratch = run->values + plan->report.arena_bytes;
    run->tensors = GRI_NEW(&run->arena, gr_tensor, plan->operands.count);
    run->ports = GRI_NEW(&run->arena, gr_tensor *, plan->ports.count);
    run->realigned = GRI_NEW(&run->arena, void *, plan->inputs.count);
    if (!run->tensors || !run->ports || !run->realigned)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < plan->operands.count; i++) {
        const gri_operand *operand = plan->operands.items[i];
        run->tensors[i] = operand->tensor;
        if (operand->storage == GRI_IN_ARENA)
            run->tensors[i].data = run->values + operand->place;
    }
    for (size_t i = 0; i < plan->ports.count; i++)
        run->ports[i] = plan->ports.items[i] ? &run->tensors[plan->ports.items[i]->index] : NULL;
    return gri_job_create(scheduler, &plan->program, run, &run->job, error);
}

gr_status gr_run_create(gr_plan *plan, gr_run **run, gr_error *error)
{
    *run = NULL;
    if (!plan)
        return GRI_FAIL(error, GR_INVALID, "the plan is NULL");
    gri_arena arena = gri_arena_make(&plan->arena.allocator);
    gr_run *made = GRI_NEW(&arena, gr_run, 1);
    if (!made)
        return GRI_NO_MEMORY(error);
    made->arena = arena;
    made->plan = plan;
    atomic_fetch_add(&plan->references, 1);
    gr_status status = set_up(made, error);
    if (status == GR_OK)
        *run = made;
    else
        gr_run_destroy(made);
    return status;
}

void gr_run_destroy(gr_run *run)
{
    if (!run)
        return;
    gri_job_destroy(run->job);
    gr_plan *plan = run->plan;
    gri_arena_free(&run->arena);
    gr_plan_destroy(plan);
}

static gr_status check_input(const gri_plan_input *input, const gr_tensor *given, gr_error *error)
{
    if (!gri_tensor_fits(given, &input->tensor))
        return GRI_FAIL(error, GR_INVALID, "the plan is for %s, not %s",
                        gri_tensor_text(&input->tensor).text, gri_tensor_text(given).text);
    size_t bytes = gr_tensor_bytes(given);
    if (bytes > 0 && !given->data)
        return GRI_FAIL(error, GR_INVALID, "it has no data and no default");
    if (bytes > 0 && input->role == GRI_DECISIVE &&
        memcmp(given->data, input->tensor.data, bytes) != 0)
        return GRI_FAIL(error, GR_INVALID, "it decides a shape, and the plan is for other values");
    return GR_OK;
}

static gr_status feed(gr_run *run, size_t index, const gr_tensor *given, gr_error *error)
{
    const gri_plan_input *input = &run->plan->inputs.items[index];
    if (input->role == GRI_FIXED)
        return GR_OK;
    if (!given || given->type == GR_NO_TYPE)
        given = &input->tensor;
    GRI_TRY(check_input(input, given, error));
    /* Steps may count on a pointer, even to no elements. */
    void *data = given->data ? given->data : run->values;
    if ((uintptr_t)data % gr_type_size(given->type) != 0) {
        size_t bytes = gr_tensor_bytes(given);
        if (!run->realigned[index] && !(run->realigned[index] = reserve(run, bytes)))
            return GRI_NO_MEMORY(error);
        data = memcpy(run->realigned[index], data, bytes);
    }
    for (size_t i = 0; i < input->operands.count; i++)
        run->tensors[input->operands.items[i]].data = data;
    return GR_OK;
}

gr_status gr_launch(gr_run *run, const gr_tensor *inputs, size_t input_count,
                    const gr_launch_options *options, gr_error *error)
{
    gr_launch_options known;
    GRI_TRY(gri_sized_read(&known, sizeof known, options, error));
    if (!run)
        return GRI_FAIL(error, GR_INVALID, "the run is NULL");
    if (run->phase == IN_FLIGHT)
        return GRI_FAIL(error, GR_BUSY, "the run's last launch has not been waited for");
    const gr_plan *plan = run->plan;
    if (input_count > plan->inputs.count)
        return GRI_FAIL(error, GR_INVALID, "%zu inputs were given; the plan has %zu", input_count,
                        plan->inputs.count);
    for (size_t i = 0; i < plan->inputs.count; i++) {
        gr_status status = feed(run, i, inputs && i < input_count ? &inputs[i] : NULL, error);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "input %zu (%s)", i, plan->inputs.items[i].name));
    }
    run->phase = IN_FLIGHT;
    run->outcome.status = GR_OK;
    gri_job_launch(run->job, (gri_urgency){.deadline = GRI_NEVER});
    return GR_OK;
}

static gr_status outcome_of(const gr_run *run, gr_error *error)
{
    if (!run || run->phase == NEVER_LAUNCHED)
        return GRI_FAIL(error, GR_INVALID, "the run has not been launched");
    if (run->phase == IN_FLIGHT)
        return GRI_FAIL(error, GR_BUSY, "the run has not been waited for");
    if (error && run->outcome.status != GR_OK)
        *error = run->outcome;
    return run->outcome.status;
}

gr_status gr_wait(gr_run *run, gr_error *error)
{
    if (run && run->phase == IN_FLIGHT) {
        gri_job_wait(run->job, GRI_NEVER);
        run->phase = SETTLED;
    }
    return outcome_of(run, error);
}

gr_status gr_request_tensor(gr_run *run, int output, gr_memory where, gr_tensor *tensor,
                            gr_error *error)
{
    GRI_TRY(outcome_of(run, error));
    if (output < 0 || output >= gr_plan_output_count(run->plan))
        return GRI_FAIL(error, GR_INVALID, "the plan has no output %d", output);
    if (where != GR_HOST)
        return GRI_FAIL(error, GR_INVALID, "%d is not a kind of memory", (int)where);
    *tensor = run->tensors[run->plan->outputs.items[output].operand->index];
    return GR_OK;
}
