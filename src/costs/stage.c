#include "costs/stage.h"

#include "run/balance.h"
#include "sched/random.h"

/* Integers are 0, which is valid as any index. Floats are near 1, where no op meets a denormal. An
 * input that has a default, or decided a shape, is left to the plan. */
static gr_status make_up_inputs(gri_stage *stage, gr_error *error)
{
    const gr_plan *plan = stage->plan;
    if (!(stage->inputs = GRI_NEW(&stage->arena, gr_tensor, plan->inputs.count)))
        return GRI_NO_MEMORY(error);
    uint64_t seed = 0;
    for (size_t i = 0; i < plan->inputs.count; i++) {
        const gri_plan_input *input = &plan->inputs.items[i];
        if (input->role != GRI_FED || input->tensor.data)
            continue;
        gr_tensor *made = &stage->inputs[i];
        *made = input->tensor;
        if (!(made->data = gri_arena_allocate(&stage->arena, gr_tensor_bytes(made), 1)))
            return GRI_NO_MEMORY(error);
        size_t floats = made->type == GR_FLOAT32 ? gr_tensor_count(made) : 0;
        for (size_t j = 0; j < floats; j++)
            ((float *)made->data)[j] = (float)(0.5 + gri_random_fraction(&seed) / 2);
    }
    return GR_OK;
}

gr_status gri_stage_open(const gri_survey *survey, gri_rehearsal *rehearsal,
                         const gri_placement *placement, gri_stage *stage, gr_error *error)
{
    static const gri_placement on_host = {.automatic = {"cpu"}, .is_measured = true};
    gr_runtime *runtime = survey->runtime;
    *stage = (gri_stage){gri_arena_make(&runtime->venue.allocator)};
    gri_subject subject = {&survey->graph->root, "",
                           .budget = &(gri_budget){survey->graph->limits.memory_bytes},
                           .placement = placement ? placement : &on_host, .rehearsal = rehearsal};
    GRI_TRY(gri_plan_make(&runtime->venue, &subject, &survey->options, &stage->plan, error));
    atomic_fetch_add(&runtime->references, 1);
    stage->plan->runtime = runtime;
    if (rehearsal->kind == GRI_OUTLINING)
        return GR_OK;
    stage->plan->variant.name = "rehearsal";
    GRI_TRY(gri_make_balance(stage->plan, error));
    GRI_TRY(make_up_inputs(stage, error));
    return gr_run_create(stage->plan, &stage->run, error);
}

void gri_stage_close(gri_stage *stage)
{
    gr_run_destroy(stage->run);
    gr_plan_destroy(stage->plan);
    gri_arena_free(&stage->arena);
}

gr_status gri_stage_run(gri_stage *stage, gr_trace *trace, double *nanoseconds, gr_error *error)
{
    /* Inside a C function, it would otherwise inherit an expiry. */
    gr_launch_options options = {sizeof options, .expiry = GR_FOREVER, .trace = trace};
    uint64_t start = gr_now();
    GRI_TRY(gr_launch(stage->run, stage->inputs, stage->plan->inputs.count, &options, error));
    GRI_TRY(gr_wait(stage->run, error));
    *nanoseconds = (double)(gr_now() - start);
    return GR_OK;
}
