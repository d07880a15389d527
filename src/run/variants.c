#include "run/variants.h"

#include <string.h>

gr_status gri_find_variant(const gr_plan *plan, const char *name, int *variant, gr_error *error)
{
    for (*variant = 0; gr_plan_variant(plan, *variant); ++*variant)
        if (strcmp(gr_plan_variant(plan, *variant), name) == 0)
            return GR_OK;
    gri_error_set(error, GR_INVALID, "the plan has no variant '%s'", name);
    for (int i = 0; gr_plan_variant(plan, i); i++)
        gri_error_append(error, "%s '%s'", i == 0 ? ", only" : ",", gr_plan_variant(plan, i));
    return GR_INVALID;
}

gr_status gri_choose_and_feed(gr_run *run, int pinned, const gr_tensor *inputs, size_t count,
                              gr_error *error)
{
    gri_ticket ticket;
    if ((run->refusal = gri_admit_launch(run->plan, pinned, &ticket)))
        return GRI_FAIL(error, GR_NO_DEVICE, "%s", run->refusal);
    gr_run *chosen = run->variants ? run->variants[ticket.variant] : run;
    gr_status status = gri_feed_inputs(chosen, inputs, count, error);
    if (status != GR_OK) {
        gri_end_launch(&ticket, status);
        return status;
    }
    chosen->ticket = ticket;
    run->chosen = chosen;
    return GR_OK;
}

const char *gr_run_variant(const gr_run *run)
{
    return run && run->phase != GRI_NEVER_LAUNCHED ? run->chosen->plan->variant.name : NULL;
}

/* The host's part of a launch on a device is due earlier than its result, by the time that the
 * device needs. Otherwise the device would stand idle while older frames had the threads. */
gri_terms gri_ranking_terms(const gr_run *front)
{
    gri_terms terms = front->terms;
    uint64_t lead = front->chosen->ticket.lead;
    if (terms.deadline == GR_FOREVER)
        terms.deadline -= lead > 0; /* all by the same, which keeps them in order */
    else
        terms.deadline = terms.deadline > lead ? terms.deadline - lead : 1;
    return terms;
}

/* A stopped front starts it too, since it has the gates to pass. */
static gri_verdict start_variant(const void *argument, const gri_turn *turn)
{
    (void)argument;
    const gr_run *front = turn->context;
    front->chosen->driver.session = front->driver.session;
    gri_run_start(front->chosen, gri_ranking_terms(front), front->trace, front->trace_launch);
    return GRI_LATER;
}

static void finish_variant(gr_run *variant)
{
    gr_run *front = variant->driver.parent;
    if (variant->outcome.status != GR_OK)
        front->outcome = variant->outcome;
    gri_job_resume(front->job, 0);
}

gr_status gri_make_front_program(gr_plan *plan, gr_error *error)
{
    static const gri_behaviour behaviour = {.conclude = start_variant};
    GRI_TRY(gri_program_start(&plan->front_program, &plan->arena, 1, error));
    plan->front_program.tasks[0] = (gri_task){&behaviour};
    return gri_program_link(&plan->front_program, &plan->arena, NULL, 0, error);
}

gr_status gri_make_variant_runs(gr_run *front, gr_error *error)
{
    const gr_plan *plan = front->plan;
    front->variants = GRI_NEW(&front->arena, gr_run *, plan->variants.count);
    if (!front->variants)
        return GRI_NO_MEMORY(error);
    gri_driver driver = {.on_done = finish_variant, .parent = front};
    for (size_t i = 0; i < plan->variants.count; i++) {
        GRI_TRY(gri_run_make(plan->variants.items[i], front->scheduler, &driver,
                             &front->variants[i], error));
        front->variants[i]->item_count = 1;
    }
    front->chosen = front->variants[0];
    return GR_OK;
}

void gri_free_variant_runs(gr_run *front)
{
    for (size_t i = 0; front->variants && i < front->plan->variants.count; i++)
        gri_run_free(front->variants[i]);
}
