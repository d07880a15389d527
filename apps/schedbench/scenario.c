#include "scenario.h"

#include "document.h"
#include "sources.h"

#include <graphrun/runtime.h>

#include "sched/problem.h"

#include <math.h>

static gr_status check_source(const options *given, gr_error *error)
{
    if (!given->file && !given->form)
        return GRI_FAIL(error, WRONG_CALL, "a file or --shape is missing");
    if (given->file && given->shape_flag)
        return GRI_FAIL(error, WRONG_CALL, "--%s is for a generated graph, but '%s' is given",
                        given->shape_flag, given->file);
    if (given->machine && given->processors != NOT_GIVEN)
        return GRI_FAIL(error, WRONG_CALL, "--machine and --processors exclude each other");
    if (given->costs && !given->file)
        return GRI_FAIL(error, WRONG_CALL, "--costs is for a model, not a generated graph");
    if (given->costs && (given->machine || given->processors != NOT_GIVEN))
        return GRI_FAIL(error, WRONG_CALL,
                        "with --costs the back ends are the processors, so it excludes --%s",
                        given->machine ? "machine" : "processors");
    if (!given->costs && given->threads != GR_ALL_CORES)
        return GRI_FAIL(
            error, WRONG_CALL,
            "in a simulation, --threads is for a model with --costs; did you mean --processors?");
    return GR_OK;
}

static gr_status read_any_form(const cJSON *document, draft *graph, gr_error *error)
{
    if (gri_json_get(document, "machine"))
        return GRI_FAIL(error, GR_INVALID, "it describes a machine, so it goes after --machine");
    if (gri_json_get(document, "graphrun"))
        return GRI_FAIL(error, GR_INVALID, "it is a graph of operators, so it needs --costs FILE");
    GRI_TRY(gri_json_get(document, "workflow") ? read_workflow(document, graph, error)
                                               : read_task_file(document, graph, error));
    return refuse_cycles(graph, error);
}

static gr_status read_graph(const char *path, draft *graph, gr_error *error)
{
    cJSON *document;
    GRI_TRY(read_document(path, &document, error));
    gr_status status = read_any_form(document, graph, error);
    cJSON_Delete(document);
    return GRI_IN_CONTEXT(status, error, "%s", path);
}

/* A task's own period and deadline come before the command line's. */
static gr_status apply_periods(const options *given, draft *graph, gr_error *error)
{
    for (size_t i = 0; i < graph->tasks.count; i++) {
        draft_task *item = &graph->tasks.items[i];
        if (item->period == 0)
            item->period = given->period;
        if (isinf(item->deadline))
            item->deadline = given->deadline;
    }
    return unroll_periods(graph, given->frames, error);
}

static gr_status choose_machine(const options *given, const draft *graph, machine *host,
                                gr_error *error)
{
    uint32_t count =
        given->processors == NOT_GIVEN ? graph->processor_count : (uint32_t)given->processors;
    if (!given->machine && count == 0)
        return GRI_FAIL(error, WRONG_CALL,
                        "%s names no processors: give --machine FILE, or --processors N",
                        given->file);
    GRI_TRY(given->machine ? read_machine(given->machine, graph->arena, host, error)
                           : make_uniform_machine(count, graph->arena, host, error));
    if (graph->has_cost_lists && host->processor_count != graph->processor_count)
        return GRI_FAIL(error, GR_INVALID, "%s lists costs for %u processors, but there are %u",
                        given->file, graph->processor_count, host->processor_count);
    return GR_OK;
}

/* Where costs are listed, each processor is a kind of its own. */
static gr_status lay_out_processors(const machine *host, bool are_unlike, scenario *made,
                                    gr_error *error)
{
    gr_processor *processors = GRI_NEW(&made->arena, gr_processor, host->processor_count);
    made->processor_names = GRI_NEW(&made->arena, const char *, host->processor_count);
    if (!processors || !made->processor_names)
        return GRI_NO_MEMORY(error);
    uint32_t number = 0;
    for (uint32_t site = 0; site < host->group_count; site++) {
        const processor_group *group = &host->groups[site];
        for (uint32_t i = 0; i < group->count; i++, number++) {
            processors[number] = (gr_processor){are_unlike ? number : site, site};
            made->processor_names[number] = gri_arena_format(&made->arena, "%s %u", group->name, i);
            if (!made->processor_names[number])
                return GRI_NO_MEMORY(error);
        }
    }
    made->problem.processor_count = host->processor_count;
    made->problem.kind_count = are_unlike ? host->processor_count : host->group_count;
    made->problem.site_count = host->group_count;
    made->problem.processors = processors;
    made->problem.links = host->links;
    return GR_OK;
}

static gr_status tabulate_costs(const draft *graph, const machine *host, scenario *made,
                                gr_error *error)
{
    gr_problem *problem = &made->problem;
    if (graph->tasks.count * problem->kind_count > MAX_DRAFT_COSTS)
        return GRI_FAIL(error, GR_OVER_LIMIT,
                        "%zu tasks on %u kinds of processor are over the limit of %d costs",
                        graph->tasks.count, problem->kind_count, MAX_DRAFT_COSTS);
    double *cost = GRI_NEW(&made->arena, double, graph->tasks.count * problem->kind_count);
    if (!cost)
        return GRI_NO_MEMORY(error);
    problem->costs = cost;
    for (size_t i = 0; i < graph->tasks.count; i++) {
        const draft_task *item = &graph->tasks.items[i];
        for (uint32_t kind = 0; kind < problem->kind_count; kind++) {
            uint32_t site = graph->has_cost_lists ? problem->processors[kind].site : kind;
            *cost++ = item->costs ? item->costs[kind]
                                  : item->work / speed_for(&host->groups[site], item->kind);
        }
    }
    return GR_OK;
}

static gr_status tabulate_times(const draft *graph, scenario *made, gr_error *error)
{
    double *releases = GRI_NEW(&made->arena, double, graph->tasks.count);
    double *deadlines = GRI_NEW(&made->arena, double, graph->tasks.count);
    if (!releases || !deadlines)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < graph->tasks.count; i++) {
        releases[i] = graph->tasks.items[i].release;
        deadlines[i] = releases[i] + graph->tasks.items[i].deadline;
        if (releases[i] > 0)
            made->problem.releases = releases;
        if (isfinite(deadlines[i]))
            made->problem.deadlines = deadlines;
    }
    return GR_OK;
}

gr_status make_scenario(const options *given, uint64_t seed, scenario *made, gr_error *error)
{
    *made = (scenario){0};
    GRI_TRY(check_source(given, error));
    made->title = given->file ? given->file : given->form->name;
    draft graph = {.arena = &made->arena};
    machine host;
    GRI_TRY(given->costs  ? read_model(given, &graph, &host, error)
            : given->file ? read_graph(given->file, &graph, error)
                          : generate_graph(given, seed, &graph, error));
    gr_status status = apply_periods(given, &graph, error);
    GRI_TRY(GRI_IN_CONTEXT(status, error, "%s", made->title));
    if (!given->costs)
        GRI_TRY(choose_machine(given, &graph, &host, error));

    made->tasks = graph.tasks.items;
    made->problem.task_count = (uint32_t)graph.tasks.count;
    made->problem.edge_count = (uint32_t)graph.edges.count;
    made->problem.edges = graph.edges.items;
    GRI_TRY(lay_out_processors(&host, graph.has_cost_lists, made, error));
    GRI_TRY(tabulate_costs(&graph, &host, made, error));
    GRI_TRY(tabulate_times(&graph, made, error));
    return gri_problem_prepare(&made->problem, &made->arena, error);
}

void release_scenario(scenario *self)
{
    gri_arena_free(&self->arena);
}
