/* From steps to the scheduler's tasks. Most steps are one task. One with lanes, a prelude or a gate
 * is a head, its lanes, and a tail; an edge between whole steps joins a tail to a head. */
#include "plan/passes.h"

typedef struct linking {
    gri_compilation *compilation;
    gri_program *program;
    GRI_LIST(gri_dependency) dependencies;
    bool out_of_memory;
} linking;

static bool has_head(const gri_emitted *step)
{
    return step->lanes > 1 || step->has_prelude || step->enters_gate;
}

static bool has_tail(const gri_emitted *step)
{
    return step->lanes > 1 || step->leaves_gate;
}

static uint32_t first_lane(const linking *state, const gri_emitted *step)
{
    return state->compilation->plan->steps[step->index].first_lane_task;
}

static void order(linking *state, uint32_t before, uint32_t after)
{
    if (!GRI_PUSH(state->compilation->arena, &state->dependencies,
                  ((gri_dependency){before, after})))
        state->out_of_memory = true;
}

static void add_wait(linking *state, const gri_emitted *step, gri_step_wait wait)
{
    uint32_t theirs = first_lane(state, wait.source);
    uint32_t ours = first_lane(state, step);
    if (wait.groups == 1) {
        order(state, theirs + wait.source->lanes - !has_tail(wait.source), ours - has_head(step));
        return;
    }
    uint32_t their_share = wait.source->lanes / wait.groups;
    uint32_t our_share = step->lanes / wait.groups;
    for (uint32_t lane = 0; lane < step->lanes; lane++)
        for (uint32_t i = 0; i < their_share; i++)
            order(state, theirs + lane / our_share * their_share + i, ours + lane);
}

static void add_tasks(linking *state, const gri_emitted *step)
{
    const gri_behaviours *behaviours = state->compilation->venue->behaviours;
    const gri_plan_step *site = &state->compilation->plan->steps[step->index];
    gri_cores cores = state->compilation->plan->report.steps[step->index].cores;
    gri_task *tasks = state->program->tasks;
    uint32_t first = site->first_lane_task;
    uint32_t end = first + step->lanes;
    for (size_t i = 0; i < step->waits.count; i++)
        add_wait(state, step, step->waits.items[i]);
    if (has_head(step))
        tasks[first - 1] =
            (gri_task){behaviours->heads[step->enters_gate], site, step->has_prelude};
    if (has_tail(step))
        tasks[end] = (gri_task){behaviours->tails[step->leaves_gate], site};
    for (uint32_t task = first; task < end; task++) {
        tasks[task] =
            (gri_task){behaviours->steps[step->kind], site, (uint32_t)step->step.tiles, cores};
        if (has_head(step))
            order(state, first - 1, task);
        if (has_tail(step))
            order(state, task, end);
    }
}

gr_status gri_link_steps(gri_compilation *compilation)
{
    if (compilation->target.is_serial)
        return GR_OK;
    gr_plan *plan = compilation->plan;
    gri_emitted *const *steps = compilation->lowering.steps.items;
    size_t count = compilation->lowering.steps.count;
    size_t task_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (steps[i]->step.tiles > UINT32_MAX)
            return gri_blame(compilation, steps[i]->leaf,
                             GRI_FAIL(compilation->error, GR_OVER_LIMIT, "%zu tiles are too many",
                                      steps[i]->step.tiles));
        task_count += has_head(steps[i]);
        plan->steps[i].first_lane_task = (uint32_t)task_count;
        task_count += steps[i]->lanes + has_tail(steps[i]);
    }
    GRI_TRY(gri_program_start(&plan->program, &plan->arena, task_count, compilation->error));
    linking state = {compilation, &plan->program};
    for (size_t i = 0; i < count; i++)
        add_tasks(&state, steps[i]);
    if (state.out_of_memory)
        return GRI_NO_MEMORY(compilation->error);
    return gri_program_link(&plan->program, &plan->arena, state.dependencies.items,
                            state.dependencies.count, compilation->error);
}
