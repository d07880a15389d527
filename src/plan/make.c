#include "base/float_mode.h"
#include "base/sized.h"
#include "plan/passes.h"

gr_status gri_check_rounding(gr_rounding rounding, gr_error *error)
{
    if (rounding != GR_ROUND_ONNX && rounding != GR_ROUND_FIXED)
        return GRI_FAIL(error, GR_INVALID,
                        "the rounding mode is %d, but must be GR_ROUND_ONNX or GR_ROUND_FIXED",
                        (int)rounding);
    return GR_OK;
}

gr_status gri_check_memory(gr_memory memory, gr_error *error)
{
    return memory == GR_HOST || memory == GR_DEVICE
               ? GR_OK
               : GRI_FAIL(error, GR_INVALID, "%d is not a kind of memory", (int)memory);
}

static gr_status check_options(gri_compilation *compilation)
{
    compilation->plan->report.rounding = compilation->options.rounding;
    GRI_TRY(gri_check_memory(compilation->options.outputs_in, compilation->error));
    return gri_check_rounding(compilation->options.rounding, compilation->error);
}

static gr_status flatten(gri_compilation *compilation)
{
    const gr_compile_options *options = &compilation->options;
    gri_flatten_options wanted = {options->hint, compilation->prefix, options->keep,
                                  options->keep_count};
    return gri_flatten(compilation->root, &wanted, compilation->arena, &compilation->flat,
                       compilation->error);
}

static gr_status run_passes(gri_compilation *compilation)
{
    static gr_status (*const passes[])(gri_compilation *) = {
        check_options,
        gri_check_vocabulary,
        flatten,
        gri_apply_placement,
        gri_apply_directives,
        gri_resolve_ops,
        gri_settle_inputs,
        gri_infer,
        gri_find_port_grids,
        gri_widen,
        gri_turn_knobs,
        gri_apply_int8_knob,
        gri_find_integer_ops,
        gri_fold,
        gri_find_idioms,
        gri_narrow_to_rows,
        gri_place,
        gri_apply_choices,
        gri_trim_for_rehearsal,
        gri_fuse,
        gri_make_outline,
        gri_report_unmet_hints,
        gri_find_float_nodes,
        gri_count_original_uses,
        gri_lower,
        gri_find_units_of_steps,
        gri_find_dependencies,
        gri_plan_device_memory,
        gri_plan_memory,
        gri_find_awaited_steps,
        gri_assemble,
        gri_link_steps,
        gri_guide,
    };
    for (size_t i = 0; i < GRI_COUNT(passes) && !compilation->has_ended; i++)
        GRI_TRY(passes[i](compilation));
    return GR_OK;
}

void gri_plan_free(gr_plan *plan)
{
    for (size_t i = 1; i < plan->variants.count; i++)
        gri_plan_free(plan->variants.items[i]);
    for (size_t i = 0; i < plan->children.count; i++)
        gri_plan_free(plan->children.items[i]);
    for (size_t i = 0; i < plan->graphs.count; i++)
        gr_graph_destroy(plan->graphs.items[i]);
    gri_arena_free(&plan->arena);
}

gr_status gri_plan_make(const gri_venue *venue, const gri_subject *subject,
                        const gr_compile_options *options, gr_plan **plan, gr_error *error)
{
    *plan = NULL;
    gri_arena arena = gri_arena_make(&venue->allocator);
    gri_compilation compilation = {.venue = venue,
                                   .root = subject->root,
                                   .prefix = subject->prefix,
                                   .enclosing_inputs = subject->inputs,
                                   .budget = subject->budget,
                                   .consumes_graph = subject->consumes_graph,
                                   .placement = subject->placement,
                                   .rehearsal = subject->rehearsal,
                                   .arena = &arena,
                                   .error = error};
    GRI_TRY(gri_sized_read(&compilation.options, sizeof compilation.options, options, error));

    compilation.target = venue->target;
    compilation.target.allows_winograd = !compilation.options.no_winograd;

    gri_arena plan_arena = gri_arena_make(&venue->allocator);
    compilation.plan = GRI_NEW(&plan_arena, gr_plan, 1);
    if (!compilation.plan)
        return GRI_NO_MEMORY(error);
    compilation.plan->arena = plan_arena;
    compilation.plan->root_depth = subject->root->depth;
    atomic_init(&compilation.plan->references, 1);

    gri_float_mode mode = gri_float_mode_enter(false);
    gr_status status = run_passes(&compilation);
    gri_float_mode_leave(mode);
    gri_arena_free(&arena);
    if (status == GR_OK)
        *plan = compilation.plan;
    else
        gri_plan_free(compilation.plan);
    return status;
}
