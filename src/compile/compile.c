/* Compiling a graph into a plan: deciding which variants it has, and running the passes for each.
 */
#include "compile/compile.h"

#include "base/sized.h"
#include "costs/choose.h"
#include "run/variants.h"

#include <string.h>

typedef struct order {
    gr_runtime *runtime;
    const gr_graph *graph;
    bool may_consume_graph;
    gr_compile_options options;
    gri_placement placement;                /* what all of the variants start from */
    gri_budget budget;                      /* they spend from the one limit */
    gri_numbering numbering;                /* if there are configurations */
    const gri_configuration *configuration; /* that the next variants follow, or NULL */
    gri_arena arena;
    gr_error *error;
} order;

/* With no name, it is called after its configuration. */
static gr_status make_variant(order *wanted, const char *name, gri_assignment movable, bool is_last,
                              gr_plan **variant, gr_error *error)
{
    gri_placement placement = wanted->placement;
    placement.movable = movable;
    gri_budget budget = wanted->budget;
    gri_subject subject = {.root = &wanted->graph->root,
                           .prefix = "",
                           .budget = &budget,
                           .consumes_graph = is_last && wanted->may_consume_graph,
                           .placement = &placement};
    GRI_TRY(gri_plan_make(&wanted->runtime->venue, &subject, &wanted->options, variant, error));
    wanted->budget = budget;
    (*variant)->runtime = wanted->runtime;
    (*variant)->variant.name = name;
    if (!wanted->configuration)
        return GR_OK;
    gr_configuration *followed = &(*variant)->variant.configuration;
    *followed = wanted->configuration->stated;
    followed->name = gri_arena_string(&(*variant)->arena, followed->name);
    if (!name)
        (*variant)->variant.name = followed->name;
    if (followed->name)
        return GR_OK;
    gri_plan_free(*variant);
    *variant = NULL;
    return GRI_NO_MEMORY(error);
}

static const char *name_of_gate(const gr_plan *plan, size_t gate)
{
    return plan->report.steps[plan->gates.items[gate].step].nodes->name;
}

/* A session serves all of the variants, and knows its states by number. */
static gr_status check_gates(const gr_plan *plan, const gr_plan *variant, gr_error *error)
{
    bool are_alike = plan->gates.count == variant->gates.count;
    for (size_t i = 0; are_alike && i < plan->gates.count; i++)
        are_alike = strcmp(name_of_gate(plan, i), name_of_gate(variant, i)) == 0;
    return are_alike ? GR_OK
                     : GRI_FAIL(error, GR_UNSUPPORTED, "its nodes with state are not the others'");
}

/* After a success the plan owns the variant. */
static gr_status adopt_variant(gr_plan *plan, gr_plan *variant, gr_error *error)
{
    GRI_TRY(check_gates(plan, variant, error));
    if (!GRI_RESERVE(&plan->arena, &plan->variants, plan->variants.count + 2))
        return GRI_NO_MEMORY(error);
    if (plan->variants.count == 0)
        plan->variants.items[plan->variants.count++] = plan;
    plan->variants.items[plan->variants.count++] = variant;
    return GR_OK;
}

/* ---- The variants of `cpu_gpu`. */

/* The first GPU or accelerator that can be used, from number `*next` on; or NULL. */
static gri_device *next_device(const gr_runtime *runtime, size_t *next)
{
    while (*next < runtime->venue.roster.devices.count) {
        gri_device *device = runtime->venue.roster.devices.items[(*next)++];
        if (!gri_device_obstacle(device) && device->opened.kind != GR_CPU)
            return device;
    }
    return NULL;
}

/* A device that takes none of the nodes gets no variant. */
static gr_status add_device_variant(order *wanted, gr_plan *plan, const gri_device *device,
                                    bool is_last, gr_error *error)
{
    const char *name = device->backend.name;
    gri_assignment movable = {
        gri_arena_format(&wanted->arena, "%s,cpu", name),
        gri_arena_format(&wanted->arena, "its hint is 'cpu_gpu', and this variant is for '%s'",
                         name)};
    if (!movable.hint || !movable.reason)
        return GRI_NO_MEMORY(error);
    gr_plan *variant;
    GRI_TRY(make_variant(wanted, name, movable, is_last, &variant, error));
    variant->variant.device = device;
    bool is_of_use = gri_count_device_steps(variant, device) > gri_count_device_steps(plan, device);
    gr_status status = is_of_use ? adopt_variant(plan, variant, error) : GR_OK;
    if (!is_of_use || status != GR_OK)
        gri_plan_free(variant);
    return status;
}

/* The host can do all that `cpu_gpu` asks, so a device's failure is only a warning. */
static gr_status try_device_variant(order *wanted, gr_plan *plan, const gri_device *device,
                                    bool is_last)
{
    gr_error cause;
    gr_status status = add_device_variant(wanted, plan, device, is_last, &cause);
    if (status == GR_OK)
        return GR_OK;
    if (status == GR_NO_MEMORY || wanted->options.strict)
        return GRI_FAIL(wanted->error, status, "the variant for '%s': %.900s", device->backend.name,
                        cause.message);
    const char *warning = gri_arena_format(&plan->arena, "there is no variant for '%s': %s",
                                           device->backend.name, cause.message);
    return warning && GRI_PUSH(&plan->arena, &plan->warnings, warning)
               ? GR_OK
               : GRI_NO_MEMORY(wanted->error);
}

static gr_status make_movable_variants(order *wanted, gr_plan **plan)
{
    size_t next = 0;
    const gri_device *device = next_device(wanted->runtime, &next);
    gri_assignment on_host = {"cpu", device ? "its hint is 'cpu_gpu', and this variant is for 'cpu'"
                                            : "its hint is 'cpu_gpu', and there is no GPU or "
                                              "accelerator that can be used"};
    GRI_TRY(make_variant(wanted, "cpu", on_host, !device, plan, wanted->error));
    while (device) {
        const gri_device *following = next_device(wanted->runtime, &next);
        GRI_TRY(try_device_variant(wanted, *plan, device, !following));
        device = following;
    }
    return GR_OK;
}

/* ---- The variants of configurations. */

static gr_status follow(order *wanted, const gri_configuration *configuration)
{
    wanted->configuration = configuration;
    return gri_fit_configuration(wanted->options.configurations, configuration, &wanted->numbering,
                                 &wanted->arena, &wanted->placement.directives, wanted->error);
}

/* A fault in the file is told at once, and not on the day when that configuration is needed. */
static gr_status check_configurations(const order *wanted)
{
    const gr_configurations *configurations = wanted->options.configurations;
    GRI_TRY(gri_check_model_hash(configurations, wanted->graph, &wanted->numbering, wanted->error));
    for (size_t i = 0; i < configurations->list.count; i++) {
        gri_arena arena = gri_arena_make(&wanted->arena.allocator);
        gr_status status =
            gri_fit_configuration(configurations, &configurations->list.items[i],
                                  &wanted->numbering, &arena, &(gri_directives){0}, wanted->error);
        gri_arena_free(&arena);
        GRI_TRY(status);
    }
    return GR_OK;
}

static gr_status follow_first(order *wanted)
{
    const gr_configurations *configurations = wanted->options.configurations;
    const char *name = wanted->options.only_configuration;
    if (!configurations)
        return name ? GRI_FAIL(wanted->error, GR_INVALID,
                               "'%.200s' is to be used, but there are no configurations", name)
                    : GR_OK;
    const gri_configuration *first = configurations->list.items;
    if (name)
        GRI_TRY(gri_find_configuration(configurations, name, &first, wanted->error));
    GRI_TRY(gri_number_graph(wanted->graph, &wanted->arena, &wanted->numbering, wanted->error));
    GRI_TRY(check_configurations(wanted));
    return follow(wanted, first);
}

static size_t count_configurations(const order *wanted)
{
    const gr_configurations *configurations = wanted->options.configurations;
    return configurations && !wanted->options.only_configuration ? configurations->list.count : 1;
}

/* Those that earlier configurations gave are not repeated. */
static gr_status gather_warnings(order *wanted, gr_plan *plan)
{
    gri_names seen = {0};
    for (size_t i = 0; i < plan->variants.count; i++) {
        const gr_plan *variant = plan->variants.items[i];
        for (size_t j = 0; j < variant->warnings.count; j++) {
            const char *warning = variant->warnings.items[j];
            if (gri_names_find(&seen, warning))
                continue;
            if (!gri_names_put(&seen, &wanted->arena, warning, plan))
                return GRI_NO_MEMORY(wanted->error);
            if (variant == plan)
                continue;
            warning = gri_arena_format(&plan->arena, "in the configuration '%s', %s",
                                       variant->variant.name, warning);
            if (!warning || !GRI_PUSH(&plan->arena, &plan->warnings, warning))
                return GRI_NO_MEMORY(wanted->error);
        }
    }
    return GR_OK;
}

static gr_status make_configured_variants(order *wanted, gr_plan **plan)
{
    size_t count = count_configurations(wanted);
    GRI_TRY(make_variant(wanted, NULL, (gri_assignment){0}, count == 1, plan, wanted->error));
    (*plan)->is_configured = true;
    for (size_t i = 1; i < count; i++) {
        gr_plan *variant;
        GRI_TRY(follow(wanted, &wanted->options.configurations->list.items[i]));
        gr_status status = make_variant(wanted, NULL, (gri_assignment){0}, i == count - 1, &variant,
                                        wanted->error);
        if (status == GR_OK && (status = adopt_variant(*plan, variant, wanted->error)) != GR_OK)
            gri_plan_free(variant);
        GRI_TRY(GRI_IN_CONTEXT(status, wanted->error, "the configuration '%s'",
                               wanted->configuration->stated.name));
    }
    return gather_warnings(wanted, *plan);
}

/* ---- The plan. */

/* It may leave a plan to free even if it fails. */
static gr_status make_plan(order *wanted, gr_plan **plan)
{
    if (gri_hint_occurs(&wanted->graph->root, wanted->options.hint, "auto"))
        GRI_TRY(gri_choose_placement(wanted->runtime, wanted->graph, &wanted->options,
                                     &wanted->arena, &wanted->placement, wanted->error));
    GRI_TRY(follow_first(wanted));
    bool is_movable = gri_hint_occurs(&wanted->graph->root, wanted->options.hint, "cpu_gpu");
    if (is_movable && count_configurations(wanted) > 1)
        return GRI_FAIL(wanted->error, GR_UNSUPPORTED,
                        "a plan can have the variants of 'cpu_gpu' or those of several "
                        "configurations, but not both; name one configuration to use");
    if (is_movable)
        GRI_TRY(make_movable_variants(wanted, plan));
    else if (wanted->configuration)
        GRI_TRY(make_configured_variants(wanted, plan));
    else
        GRI_TRY(make_variant(wanted, "default", (gri_assignment){0}, true, plan, wanted->error));
    if ((*plan)->variants.count > 0)
        GRI_TRY(gri_make_front_program(*plan, wanted->error));
    return gri_make_balance(*plan, wanted->error);
}

static gr_status compile(gr_runtime *runtime, const gr_graph *graph, bool is_last,
                         const gr_compile_options *options, const gri_placement *placement,
                         gr_plan **plan, gr_error *error)
{
    *plan = NULL;
    if (!runtime)
        return GRI_FAIL(error, GR_INVALID, "the runtime is NULL");
    GRI_TRY(gri_graph_status(graph, error));
    order wanted = {.runtime = runtime,
                    .graph = graph,
                    /* A cache of plans may hold the graph too. */
                    .may_consume_graph = is_last && graph->references == 1,
                    .placement = *placement,
                    .budget = {graph->limits.memory_bytes},
                    .arena = gri_arena_make(&runtime->venue.allocator),
                    .error = error};
    GRI_TRY(gri_sized_read(&wanted.options, sizeof wanted.options, options, error));
    wanted.options.size = sizeof wanted.options;
    gr_plan *made = NULL;
    gr_status status = make_plan(&wanted, &made);
    gri_arena_free(&wanted.arena);
    if (status == GR_OK) {
        atomic_fetch_add(&runtime->references, 1);
        *plan = made;
    } else if (made) {
        gri_plan_free(made);
    }
    return status;
}

gr_status gri_compile_placed(gr_runtime *runtime, const gr_graph *graph,
                             const gr_compile_options *options, const gri_placement *placement,
                             gr_plan **plan, gr_error *error)
{
    return compile(runtime, graph, false, options, placement, plan, error);
}

gr_status gr_compile(gr_runtime *runtime, const gr_graph *graph, const gr_compile_options *options,
                     gr_plan **plan, gr_error *error)
{
    return compile(runtime, graph, false, options, &(gri_placement){0}, plan, error);
}

gr_status gr_compile_and_destroy(gr_runtime *runtime, gr_graph *graph,
                                 const gr_compile_options *options, gr_plan **plan, gr_error *error)
{
    gr_status status = compile(runtime, graph, true, options, &(gri_placement){0}, plan, error);
    gr_graph_destroy(graph);
    return status;
}
