#include "run/session.h"

#include "run/functions.h"

#include <string.h>

/* A run that arrives and the one before it, which leaves, meet in a cell. Whichever comes second
 * finds the other's mark, clears it, and lets the arrival through. The leaver's mark is the
 * session, and the arrival's is its run. */
typedef _Atomic(void *) cell;

struct gri_session {
    gri_arena arena;
    const gr_plan *plan;
    size_t run_count;
    size_t next_turn;
    cell *cells;   /* by gate, then by turn */
    void **states; /* by gate */
    size_t created;
};

static gr_status create_state(gri_session *session, gr_run *first, size_t index, gr_error *error)
{
    const gri_gate *gate = &session->plan->gates.items[index];
    session->cells[index * session->run_count] = session;
    if (!gate->initial)
        return gri_create_state(first->chosen, &session->plan->steps[gate->step],
                                &session->states[index], error);
    session->states[index] =
        gri_arena_copy(&session->arena, gate->initial->data, gr_tensor_bytes(gate->initial), 1);
    return session->states[index] ? GR_OK : GRI_NO_MEMORY(error);
}

gr_status gri_session_create(gr_run *first, size_t run_count, gri_session **session,
                             gr_error *error)
{
    const gr_plan *plan = first->plan;
    *session = NULL;
    if (plan->gates.count == 0)
        return GR_OK;
    gri_arena arena = gri_arena_make(&plan->arena.allocator);
    gri_session *made = GRI_NEW(&arena, gri_session, 1);
    if (!made)
        return GRI_NO_MEMORY(error);
    *made = (gri_session){arena, plan, run_count};
    made->cells =
        GRI_NEW(&made->arena, cell, gri_saturating_multiply(plan->gates.count, run_count));
    made->states = GRI_NEW(&made->arena, void *, plan->gates.count);
    gr_status status = made->cells && made->states ? GR_OK : GRI_NO_MEMORY(error);
    while (status == GR_OK && made->created < plan->gates.count)
        if ((status = create_state(made, first, made->created, error)) == GR_OK)
            made->created++;
    if (status == GR_OK)
        *session = made;
    else
        gri_session_destroy(made);
    return status;
}

void gri_session_destroy(gri_session *session)
{
    if (!session)
        return;
    for (size_t i = session->created; i-- > 0;) {
        const gri_gate *gate = &session->plan->gates.items[i];
        const gri_function_step *step = session->plan->steps[gate->step].parameters;
        if (!gate->initial && step->function->given.destroy_state)
            step->function->given.destroy_state(session->plan->steps[gate->step].user,
                                                session->states[i]);
    }
    gri_arena_free(&session->arena);
}

size_t gri_session_take_turn(gri_session *session)
{
    size_t turn = session->next_turn;
    session->next_turn = (turn + 1) % session->run_count;
    return turn;
}

void *gri_session_state(const gri_session *session, const gri_plan_step *step)
{
    return session->states[step->gate];
}

static cell *cell_of(const gri_session *session, const gri_plan_step *step, size_t turn)
{
    return &session->cells[step->gate * session->run_count + turn % session->run_count];
}

gri_verdict gri_enter_gate(const void *step, const gri_turn *turn)
{
    gr_run *run = turn->context;
    cell *meeting = cell_of(run->driver.session, step, run->turn);
    if (!atomic_exchange(meeting, run))
        return GRI_LATER;
    atomic_store(meeting, NULL);
    return GRI_FINISHED;
}

gri_verdict gri_leave_gate(const void *step, const gri_turn *turn)
{
    const gr_run *run = turn->context;
    gri_session *session = run->driver.session;
    cell *meeting = cell_of(session, step, run->turn + 1);
    const gr_run *next = atomic_exchange(meeting, session);
    if (next) {
        atomic_store(meeting, NULL);
        /* It may be of another variant, which has the same gates at other steps. */
        size_t entrance = next->plan->gates.items[((const gri_plan_step *)step)->gate].step;
        gri_job_resume(next->job, next->plan->steps[entrance].first_lane_task - 1);
    }
    return GRI_FINISHED;
}

static void recall(const void *step, const gri_turn *turn)
{
    const gr_run *run = turn->context;
    const gr_tensor *output = gri_outputs_of(run, step)[0];
    memcpy(output->data, gri_session_state(run->driver.session, step), gr_tensor_bytes(output));
}

static void retain(const void *argument, const gri_turn *turn)
{
    const gri_plan_step *step = argument;
    gr_run *run = turn->context;
    const gr_tensor *input = gri_inputs_of(run, step)[0];
    const gr_tensor *initial = run->plan->gates.items[step->gate].initial;
    if (gri_tensor_fits(input, initial)) {
        memcpy(gri_session_state(run->driver.session, step), input->data, gr_tensor_bytes(input));
        return;
    }
    gr_error error;
    gri_error_set(&error, GR_INVALID, "its delay edge starts as %s, but then brings %s",
                  gri_tensor_text(initial).text, gri_tensor_text(input).text);
    gri_run_fail(run, step, &error);
}

const gri_behaviour gri_recall_behaviour = {.run_tile = recall};
const gri_behaviour gri_retain_behaviour = {.run_tile = retain};
