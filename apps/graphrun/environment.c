#include "environment.h"

#include "reports/quantization.h"
#include "text.h"
#include "times.h"

#include "stores/configurations.h"

#include <inttypes.h>
#include <unistd.h>

/* The file is then as large as a viewer comfortably opens. Memory is touched only as it fills. */
enum {
    TRACE_EVENTS = 1000000
};

static gr_status load_configurations(environment *shared, gr_error *error)
{
    const options *given = shared->given;
    if (!given->configurations)
        return given->use ? GRI_FAIL(error, WRONG_CALL, "--use needs --config") : GR_OK;
    GRI_TRY(gr_configurations_load(given->configurations, &shared->configurations, error));
    const gri_configuration *used;
    if (given->use &&
        gri_find_configuration(shared->configurations, given->use, &used, error) != GR_OK)
        return WRONG_CALL;
    return GR_OK;
}

gr_status open_environment(const options *given, environment *shared, gr_error *error)
{
    uint64_t start = gr_now();
    *shared = (environment){given};
    GRI_TRY(parse_limits(&given->limits, &shared->limits, error));
    GRI_TRY(parse_recipe(given, &shared->recipe, error));
    GRI_TRY(parse_rounding(given->rounding, &shared->rounding, error));
    GRI_TRY(gr_registry_create(&shared->registry, error));
    for (size_t i = 0; i < given->plugins.count; i++)
        GRI_TRY(gr_registry_add_plugin(shared->registry, given->plugins.items[i], error));
    gr_runtime_options wanted = {
        .size = sizeof wanted,
        .instruction_set = given->instruction_set,
        .opencl_device = given->opencl_device,
        .registry = shared->registry,
    };
    gr_status status = gr_runtime_create(given->threads, &wanted, &shared->runtime, error);
    GRI_TRY(status == GR_INVALID ? WRONG_CALL : status);
    if (given->policy &&
        gr_registry_find_policy(shared->registry, given->policy, &shared->policy, error) != GR_OK)
        return WRONG_CALL;
    if (given->trace)
        GRI_TRY(gr_trace_create(TRACE_EVENTS, &shared->trace, error));
    if (given->costs)
        GRI_TRY(access(given->costs, F_OK) == 0 ? gr_costs_load(given->costs, &shared->costs, error)
                                                : gr_costs_create(&shared->costs, error));
    shared->loaded_costs = gr_costs_count(shared->costs);
    GRI_TRY(load_configurations(shared, error));
    shared->start_ms = ms_since(start);
    return GR_OK;
}

void close_environment(environment *shared)
{
    gr_configurations_destroy(shared->configurations);
    gr_costs_destroy(shared->costs);
    gr_trace_destroy(shared->trace);
    gr_registry_destroy(shared->registry);
    gr_runtime_destroy(shared->runtime);
}

/* The command's own failure, if it had one, is printed now. */
static gr_status fail_again(gr_status outcome, const gr_error *cause, gr_error *error)
{
    if (outcome != GR_OK && error->message[0])
        print_message("%s", error->message);
    *error = *cause;
    return cause->status;
}

gr_status save_costs(const environment *shared, gr_status outcome, gr_error *error)
{
    gr_error cause;
    if (gr_costs_count(shared->costs) > shared->loaded_costs &&
        gr_costs_save(shared->costs, shared->given->costs, &cause) != GR_OK)
        return fail_again(outcome, &cause, error);
    return outcome;
}

gr_status save_trace(const environment *shared, gr_status outcome, gr_error *error)
{
    gr_event first = {.size = sizeof first};
    if (!shared->trace || (outcome != GR_OK && !gr_trace_event(shared->trace, 0, &first)))
        return outcome;
    gr_error cause;
    if (gr_trace_save(shared->trace, shared->given->trace, &cause) != GR_OK)
        return fail_again(outcome, &cause, error);
    if (gr_trace_lost(shared->trace) > 0)
        print_message("warning: %s has only the first %d events; %" PRIu64 " more were lost",
                      shared->given->trace, TRACE_EVENTS, gr_trace_lost(shared->trace));
    return outcome;
}
