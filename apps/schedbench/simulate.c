/* schedbench simulate: one policy's schedule for one task graph. */
#include "output.h"
#include "plugins.h"
#include "trial.h"

#include "text.h"

static void print_json(const trial *attempt, const gr_policy *policy, const outcome *result)
{
    const scenario *setting = attempt->setting;
    fputs("{\"policy\":", stdout);
    write_json_text(stdout, policy->name);
    for (int i = 0; i < SCHEDULING_MS; i++)
        write_json_member(stdout, measure_names[i], result->measures[i]);
    write_json_member(stdout, "processors", setting->problem.processor_count);
    fputs(",\"schedule\":[", stdout);
    for (uint32_t i = 0; i < setting->problem.task_count; i++) {
        const slot *item = &result->slots[i];
        fputs(i ? ",{\"task\":" : "{\"task\":", stdout);
        write_json_text(stdout, setting->tasks[item->task].name);
        printf(",\"processor\":%u", item->processor);
        write_json_member(stdout, "start", item->start);
        write_json_member(stdout, "end", item->end);
        putchar('}');
    }
    puts("]}");
}

static void print_text(const trial *attempt, const gr_policy *policy, const outcome *result)
{
    const gr_problem *problem = &attempt->setting->problem;
    const double *measures = result->measures;
    printf("%12s %12s %10s  task\n", "start", "end", "processor");
    for (uint32_t i = 0; i < problem->task_count; i++) {
        const slot *item = &result->slots[i];
        printf("%12.7g %12.7g %10u  ", item->start, item->end, item->processor);
        write_plain_text(stdout, attempt->setting->tasks[item->task].name);
        puts(is_late(problem, item) ? " (late)" : "");
    }
    print_line("makespan %.10g with %s: %u task%s on %u processor%s", measures[MAKESPAN],
               policy->name, problem->task_count, plural(problem->task_count),
               problem->processor_count, plural(problem->processor_count));
    printf("%s over the lower bound of %.7g; utilisation %.1f%%; %.0f bytes moved",
           percentage_of(measures[OVER_BOUND]).text, measures[LOWER_BOUND],
           100 * measures[UTILISATION], measures[BYTES_MOVED]);
    if (problem->deadlines)
        printf("; deadlines missed: %.0f", measures[MISSED_DEADLINES]);
    putchar('\n');
}

static gr_status simulate_policy(const options *given, const gr_policy *policy, gr_error *error)
{
    scenario setting;
    trial attempt = {0};
    outcome result = {0};
    gr_status status = make_scenario(given, given->seed, &setting, error);
    if (status == GR_OK)
        status = prepare_trial(&setting, given->seed, given->noise, &attempt, error);
    if (status == GR_OK)
        status = run_trial(&attempt, policy, &result, error);
    if (status == GR_OK)
        (given->json ? print_json : print_text)(&attempt, policy, &result);
    free(result.slots);
    release_trial(&attempt);
    release_scenario(&setting);
    return status;
}

gr_status simulate_command(const options *given, gr_error *error)
{
    if (given->policies.count == 0)
        return GRI_FAIL(error, WRONG_CALL, "--policy is missing");
    gr_registry *registry;
    const gr_policy *policy;
    gr_status status = load_plugins(given, &registry, error);
    if (status == GR_OK)
        status = choose_policy(registry, given->policies.items[0], &policy, error);
    if (status == GR_OK)
        status = simulate_policy(given, policy, error);
    gr_registry_destroy(registry);
    return status;
}
