#include "run/nests.h"

static gr_status add_child(gr_run *run, gri_nest *nest, gr_plan *plan, void (*on_done)(gr_run *),
                           gr_error *error)
{
    if (!GRI_PUSH(&run->arena, &nest->children, NULL))
        return GRI_NO_MEMORY(error);
    gri_driver driver = {.on_done = on_done, .context = nest, .parent = run};
    return plan ? gri_run_make(plan, run->scheduler, &driver,
                               &nest->children.items[nest->children.count - 1], error)
                : GR_OK;
}

static gr_status make_nest(gr_run *run, const gri_plan_step *site, gr_error *error)
{
    if (site->kind == GRI_MAP_STEP) {
        const gri_map_step *step = site->parameters;
        run->nests[step->index].site = site;
        for (size_t i = 0; i < step->width; i++)
            GRI_TRY(add_child(run, &run->nests[step->index], step->child, gri_finish_item, error));
    } else if (site->kind == GRI_IF_STEP) {
        const gri_if_step *step = site->parameters;
        run->nests[step->index].site = site;
        run->nests[step->index].output_count = step->output_count;
        for (size_t i = 0; i < 2; i++)
            GRI_TRY(add_child(run, &run->nests[step->index], step->branches[i], gri_finish_branch,
                              error));
    } else if (site->kind == GRI_DYNAMIC_STEP) {
        const gri_dynamic_step *step = site->parameters;
        if (!step->alone)
            return GR_OK;
        run->nests[step->index] = (gri_nest){site, .output_count = step->output_count};
        GRI_TRY(add_child(run, &run->nests[step->index], NULL, NULL, error));
    }
    return GR_OK;
}

gr_status gri_make_nests(gr_run *run, gr_error *error)
{
    const gr_plan *plan = run->plan;
    run->nests = GRI_NEW(&run->arena, gri_nest, plan->nest_count);
    if (!run->nests)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; plan->nest_count > 0 && i < plan->report.step_count; i++)
        GRI_TRY(make_nest(run, &plan->steps[i], error));
    return GR_OK;
}

void gri_free_nests(gr_run *run)
{
    for (size_t i = 0; run->nests && i < run->plan->nest_count; i++) {
        for (size_t k = 0; k < run->nests[i].children.count; k++)
            gri_run_free(run->nests[i].children.items[k]);
        gr_plan_destroy(run->nests[i].own_plan);
    }
}

void gri_start_child(gr_run *child)
{
    const gr_run *parent = child->driver.parent;
    gri_run_start(child, parent->terms, parent->trace, parent->trace_launch);
}

bool gri_pass_up_outcome(gr_run *child)
{
    const gri_nest *nest = child->driver.context;
    if (child->outcome.status == GR_EXPIRED)
        gri_job_stop(child->driver.parent->job, GR_EXPIRED);
    else if (child->outcome.status != GR_OK)
        gri_run_fail(child->driver.parent, nest->site, &child->outcome);
    return child->outcome.status == GR_OK;
}
