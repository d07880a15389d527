#include "environment.h"

#include "times.h"

gr_status open_environment(const options *given, environment *shared, gr_error *error)
{
    uint64_t start = gr_now();
    *shared = (environment){given};
    gr_runtime_options wanted = {.size = sizeof wanted, .instruction_set = given->instruction_set};
    gr_status status = gr_runtime_create(given->threads, &wanted, &shared->runtime, error);
    shared->start_ms = ms_since(start);
    return status == GR_INVALID ? WRONG_CALL : status;
}

void close_environment(environment *shared)
{
    gr_runtime_destroy(shared->runtime);
}
