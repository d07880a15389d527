/* A step waits for the writers of what it reads, and for nothing else. */
#include "plan/passes.h"

typedef struct linking {
    GRI_LIST(gri_dependency) dependencies; /* sorted by the later step */
    size_t *last_reader;                   /* by step, counting from 1, to drop repeats */
} linking;

static bool add_dependencies(gri_arena *arena, linking *state, const gri_emitted *emitted)
{
    for (size_t port = 0; port < emitted->step.input_count; port++) {
        const gri_value *input = emitted->step.inputs[port];
        const gri_emitted *writer = input ? input->buffer->writer : NULL;
        if (!writer || state->last_reader[writer->index] == emitted->index + 1)
            continue;
        state->last_reader[writer->index] = emitted->index + 1;
        gri_dependency dependency = {(uint32_t)writer->index, (uint32_t)emitted->index};
        if (!GRI_PUSH(arena, &state->dependencies, dependency))
            return false;
    }
    return true;
}

static gr_status report_dependencies(gri_compilation *compilation, const linking *state)
{
    gr_plan *plan = compilation->plan;
    size_t count = compilation->lowering.steps.count;
    gri_step_report *reports = GRI_NEW(&plan->arena, gri_step_report, count);
    uint32_t *after = GRI_NEW(&plan->arena, uint32_t, state->dependencies.count);
    if (!reports || !after)
        return GRI_NO_MEMORY(compilation->error);
    for (size_t i = 0; i < state->dependencies.count; i++) {
        gri_step_report *report = &reports[state->dependencies.items[i].after];
        after[i] = state->dependencies.items[i].before;
        if (report->after_count++ == 0)
            report->after = &after[i];
    }
    plan->report.steps = compilation->reports = reports;
    plan->report.step_count = count;
    return GR_OK;
}

gr_status gri_link_steps(gri_compilation *compilation)
{
    gr_plan *plan = compilation->plan;
    size_t count = compilation->lowering.steps.count;
    GRI_TRY(gri_program_start(&plan->program, &plan->arena, count, compilation->error));
    linking state = {.last_reader = GRI_NEW(compilation->arena, size_t, count)};
    plan->steps = GRI_NEW(&plan->arena, gri_plan_step, count);
    if (!state.last_reader || !plan->steps)
        return GRI_NO_MEMORY(compilation->error);
    for (size_t i = 0; i < count; i++) {
        const gri_emitted *emitted = compilation->lowering.steps.items[i];
        if (emitted->step.tiles > UINT32_MAX)
            return gri_blame(compilation, emitted->leaf,
                             GRI_FAIL(compilation->error, GR_OVER_LIMIT, "%zu tiles are too many",
                                      emitted->step.tiles));
        plan->program.tasks[i] = (gri_task){compilation->venue->step_behaviour, &plan->steps[i],
                                            (uint32_t)emitted->step.tiles};
        if (!add_dependencies(compilation->arena, &state, emitted))
            return GRI_NO_MEMORY(compilation->error);
    }
    GRI_TRY(report_dependencies(compilation, &state));
    return gri_program_link(&plan->program, &plan->arena, state.dependencies.items,
                            state.dependencies.count, compilation->error);
}
