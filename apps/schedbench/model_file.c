/* A model as a task graph: its units of work as tasks, with the costs that the hint `auto`
 * measures, on a machine that has a processor for each back end. Times are in microseconds. */
#include "extents.h"
#include "plugins.h"
#include "sources.h"
#include "text.h"

#include <graphrun/files.h>

#include "base/tensor.h"
#include "costs/survey.h"

#include <math.h>
#include <unistd.h>

static const double nanoseconds_per_unit = 1000;

typedef struct importer {
    gri_survey survey;
    size_t sites[GRI_MAX_SITES]; /* by processor */
    draft *graph;
    /* A task needs a cost on every processor. Where it cannot run it gets this one, which is longer
     * than the whole graph takes when each task and each copy is at its slowest. */
    double prohibitive;
} importer;

static gr_link link_between(const gri_prices *prices, size_t from, size_t to)
{
    gr_link down = prices->down[from];
    gr_link up = prices->up[to];
    return from == to ? (gr_link){0}
                      : (gr_link){(down.latency + up.latency) / nanoseconds_per_unit,
                                  (down.time_per_byte + up.time_per_byte) / nanoseconds_per_unit};
}

static gr_status make_machine(importer *state, machine *host, gr_error *error)
{
    const gri_prices *prices = &state->survey.prices;
    uint32_t count = 0;
    for (size_t site = 0; site < prices->site_count; site++) {
        bool has_work = site == GRI_HOST_SITE;
        for (size_t i = 0; i < prices->outline->units.count; i++)
            has_work = has_work || isfinite(prices->times[i][site]);
        if (has_work)
            state->sites[count++] = site;
    }
    gri_arena *arena = state->graph->arena;
    *host = (machine){count, count, GRI_NEW(arena, processor_group, count),
                      GRI_NEW(arena, gr_link, (size_t)count * count)};
    if (!host->groups || !host->links)
        return GRI_NO_MEMORY(error);
    for (size_t from = 0; from < count; from++) {
        const char *name =
            gri_arena_string(arena, state->survey.identities[state->sites[from]].name);
        if (!name)
            return GRI_NO_MEMORY(error);
        host->groups[from] = (processor_group){name, 1, 1};
        for (size_t to = 0; to < count; to++)
            host->links[from * count + to] =
                link_between(prices, state->sites[from], state->sites[to]);
    }
    state->graph->processor_count = count;
    return GR_OK;
}

static double slowest_run(const gri_prices *prices)
{
    const gri_outline *outline = prices->outline;
    double total = nanoseconds_per_unit;
    for (size_t site = 0; site < prices->site_count; site++) {
        gr_link trip = {prices->up[site].latency + prices->down[site].latency,
                        prices->up[site].time_per_byte + prices->down[site].time_per_byte};
        for (size_t i = 0; i < outline->units.count; i++)
            total += isfinite(prices->times[i][site]) ? prices->times[i][site] : 0;
        for (size_t i = 0; i < outline->parcels.count; i++)
            total += trip.latency + trip.time_per_byte * outline->parcels.items[i].bytes;
    }
    return total / nanoseconds_per_unit;
}

/* With no unit, it is one that takes no time, and only on the host. */
static gr_status add_task(importer *state, const char *name, const gri_unit *unit, gr_error *error)
{
    draft *graph = state->graph;
    const gri_prices *prices = &state->survey.prices;
    double *costs = GRI_NEW(graph->arena, double, graph->processor_count);
    while (name && gri_names_find(&graph->numbers, name))
        name = gri_arena_format(graph->arena, "%s %zu", name, graph->tasks.count);
    if (!costs || !name)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < graph->processor_count; i++) {
        double time = unit    ? prices->times[unit - prices->outline->units.items][state->sites[i]]
                      : i > 0 ? INFINITY
                              : 0;
        costs[i] = isfinite(time) ? time / nanoseconds_per_unit : state->prohibitive;
    }
    return add_draft_task(
        graph, (draft_task){name, unit ? unit->op : NULL, costs, .deadline = INFINITY}, error);
}

/* Task 0 stands for the inputs, and unit i is task i + 1. */
static gr_status add_edge(importer *state, uint32_t parcel, uint32_t reader, gr_error *error)
{
    const gri_parcel *facts = &state->survey.prices.outline->parcels.items[parcel];
    uint32_t maker = facts->maker == GR_NONE ? 0 : facts->maker + 1;
    return add_draft_edge(state->graph, (gr_dependency){maker, reader, .bytes = facts->bytes},
                          error);
}

static gr_status add_tasks(importer *state, gr_error *error)
{
    const gri_outline *outline = state->survey.prices.outline;
    state->prohibitive = slowest_run(&state->survey.prices);
    GRI_TRY(add_task(state, "(inputs)", NULL, error));
    for (uint32_t i = 0; i < outline->units.count; i++) {
        const gri_unit *unit = &outline->units.items[i];
        GRI_TRY(add_task(state, unit->name, unit, error));
        for (size_t port = 0; port < unit->inputs.count; port++)
            GRI_TRY(add_edge(state, unit->inputs.items[port], i + 1, error));
    }
    GRI_TRY(add_task(state, "(outputs)", NULL, error));
    for (uint32_t i = 0; i < outline->parcels.count; i++)
        if (outline->parcels.items[i].is_output)
            GRI_TRY(add_edge(state, i, (uint32_t)outline->units.count + 1, error));
    return GR_OK;
}

/* As `graphrun bench` does, it takes as 1 the extents that no input settles. Inputs that were
 * declared whole are left zeroed. */
static gr_status assume_shapes(const gr_node *root, gri_arena *arena, gr_compile_options *wanted,
                               gr_error *error)
{
    size_t count = (size_t)gr_node_input_count(root);
    gr_tensor *inputs = GRI_NEW(arena, gr_tensor, count);
    if (!inputs)
        return GRI_NO_MEMORY(error);
    gr_port port = {.size = sizeof port};
    for (int i = 0; gr_node_input(root, i, &port); i++)
        inputs[i] = port.tensor;
    share_extents(root, inputs, inputs);
    for (int i = 0; gr_node_input(root, i, &port); i++) {
        gr_tensor assumed = inputs[i];
        inputs[i] = (gr_tensor){0};
        for (int axis = 0; axis < assumed.rank; axis++)
            if (assumed.shape[axis] == GR_ANY)
                assumed.shape[axis] = 1;
        if (gri_same_shape(&assumed, &port.tensor))
            continue;
        print_message("input '%s' is %s; taking it as %s", port.name,
                      gri_shape_text(&port.tensor).text, gri_shape_text(&assumed).text);
        inputs[i] = assumed;
    }
    wanted->inputs = inputs;
    wanted->input_count = count;
    return GR_OK;
}

static gr_status import(gr_runtime *runtime, gr_graph *model, gr_costs *costs, draft *graph,
                        machine *host, gr_error *error)
{
    importer state = {.graph = graph};
    gri_survey *survey = &state.survey;
    gr_compile_options wanted = {sizeof wanted, .hint = "auto", .costs = costs};
    GRI_TRY(assume_shapes(gr_root(model), graph->arena, &wanted, error));
    GRI_TRY(gri_make_survey(runtime, model, &wanted, graph->arena, survey, error));
    GRI_TRY(gri_price_survey(survey));
    if (survey->failures[GRI_HOST_SITE])
        return GRI_FAIL(error, GR_FAILED, "it failed its rehearsal: %s",
                        survey->failures[GRI_HOST_SITE]);
    if (survey->prices.outline->units.count == 0)
        return GRI_FAIL(error, GR_INVALID, "it has no node that can be measured");
    GRI_TRY(make_machine(&state, host, error));
    return add_tasks(&state, error);
}

static gr_status read_with_costs(const options *given, gr_costs *costs, draft *graph, machine *host,
                                 gr_error *error)
{
    gr_registry *registry;
    gr_runtime *runtime = NULL;
    gr_graph *model = NULL;
    gr_status status = load_plugins(given, &registry, error);
    gr_graph_options loading = {sizeof loading, .registry = registry};
    gr_runtime_options running = {sizeof running, .registry = registry};
    if (status == GR_OK)
        status = gr_graph_load(given->file, &loading, &model, error);
    if (status == GR_OK)
        status = gr_runtime_create(given->threads, &running, &runtime, error);
    if (status == GR_OK && (status = import(runtime, model, costs, graph, host, error)) != GR_OK)
        gri_error_prefix(error, "%s", given->file);
    gr_graph_destroy(model);
    gr_runtime_destroy(runtime);
    gr_registry_destroy(registry);
    return status;
}

gr_status read_model(const options *given, draft *graph, machine *host, gr_error *error)
{
    gr_costs *costs;
    GRI_TRY(access(given->costs, F_OK) == 0 ? gr_costs_load(given->costs, &costs, error)
                                            : gr_costs_create(&costs, error));
    size_t known = gr_costs_count(costs);
    gr_status status = read_with_costs(given, costs, graph, host, error);
    if (status == GR_OK && gr_costs_count(costs) > known)
        status = gr_costs_save(costs, given->costs, error);
    gr_costs_destroy(costs);
    return status;
}
