/* schedbench run: checks that a generated graph runs in order, then times it. */
#include "options.h"
#include "plugins.h"
#include "text.h"
#include "timing.h"

#include "base/error.h"

#include <stdio.h>

/* A second run shows that the first left the scheduler's counters fit to use again. */
enum {
    CHECKED_RUNS = 2
};

static gr_status check_order(workload work, gr_error *error)
{
    work.kind = RECORDING;
    runner *checked;
    preparation spent;
    gr_status status = create_runner(&work, &checked, &spent, error);
    for (int i = 0; i < CHECKED_RUNS && status == GR_OK; i++) {
        status = run_once(checked, error);
        if (status == GR_OK)
            status = check_records(work.tasks, work.graph, error);
    }
    destroy_runner(checked);
    return status;
}

/* A plug-in can call its policy anything. */
static void print_json_policy(const options *given)
{
    const char *name = given->policies.count > 0 ? given->policies.items[0] : "steal";
    fputs("\"policy\":\"", stdout);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        printf(*at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    fputs("\",", stdout);
}

static void print_json(const options *given, const dag *graph, const preparation *spent,
                       const timing *result)
{
    printf("{\"ns_per_task\":%.3f,\"ns_per_run\":%.1f,\"min_ns_per_run\":%.1f,\"runs\":%d,"
           "\"batch\":%d,",
           result->median_ns / graph->task_count, result->median_ns, result->min_ns, result->runs,
           result->batch);
    printf("\"shape\":\"%s\",\"tasks\":%d,\"edges\":%zu,\"task_ns\":%d,\"threads\":%d,",
           given->form->name, graph->task_count, graph->edge_count, given->task_ns, spent->threads);
    print_json_policy(given);
    printf("\"build_ms\":%.6f,\"compile_ms\":%.6f}\n", (double)spent->build_ns / 1e6,
           (double)spent->compile_ns / 1e6);
}

static void print_text(const options *given, const dag *graph, const preparation *spent,
                       const timing *result)
{
    printf("%.1f ns per task; median run %.3f us, min %.3f us\n",
           result->median_ns / graph->task_count, result->median_ns / 1e3, result->min_ns / 1e3);
    printf("%s of %d task%s; %d run%s on %d thread%s; built in %.2f ms, compiled in %.2f ms\n",
           given->form->name, graph->task_count, plural((size_t)graph->task_count), result->runs,
           plural((size_t)result->runs), spent->threads, plural((size_t)spent->threads),
           (double)spent->build_ns / 1e6, (double)spent->compile_ns / 1e6);
}

static gr_status measure(const options *given, const workload *work, gr_error *error)
{
    runner *timed;
    preparation spent;
    timing result;
    gr_status status = create_runner(work, &timed, &spent, error);
    if (status == GR_OK)
        status = time_runs(timed, given->runs, &result, error);
    if (status == GR_OK)
        (given->json ? print_json : print_text)(given, work->graph, &spent, &result);
    destroy_runner(timed);
    return status;
}

static gr_status run_under(const options *given, const gr_policy *policy, gr_error *error)
{
    dag graph;
    workload work = {&graph, .kind = given->task_ns ? SPINNING : EMPTY, .threads = given->threads,
                     .policy = policy};
    gr_status status = make_dag(given->form, given->tasks, given->seed, &graph, error);
    if (status == GR_OK)
        status = create_tasks(graph.task_count, (uint64_t)given->task_ns, &work.tasks, error);
    if (status == GR_OK)
        status = check_order(work, error);
    if (status == GR_OK)
        status = measure(given, &work, error);
    destroy_tasks(work.tasks);
    release_dag(&graph);
    return status;
}

gr_status run_command(const options *given, gr_error *error)
{
    if (!given->form)
        return GRI_FAIL(error, WRONG_CALL, "--shape is missing");
    if (given->tasks == NOT_GIVEN)
        return GRI_FAIL(error, WRONG_CALL, "--tasks is missing");
    if (given->task_ns == NOT_GIVEN)
        return GRI_FAIL(error, WRONG_CALL, "--task-ns is missing");

    gr_registry *registry;
    const gr_policy *policy = NULL;
    gr_status status = load_plugins(given, &registry, error);
    if (status == GR_OK && given->policies.count > 0)
        status = choose_policy(registry, given->policies.items[0], &policy, error);
    if (status == GR_OK)
        status = run_under(given, policy, error);
    gr_registry_destroy(registry);
    return status;
}
