#include "background.h"

#include "times.h"

#include <math.h>

/* Whole runs would be too coarse a count for a slow model. The run that is in flight at the end
 * finishes with the threads to itself, so the time that it then takes tells how much was left. */
static gr_status count_runs(background *load, gr_error *error)
{
    for (;;) {
        GRI_TRY(await_model(load->looped, error));
        uint64_t now = gr_now();
        uint64_t end = load->end;
        if (now >= end) {
            load->runs += fmax(0, 1 - ms_between(end, now) / load->alone_ms);
            return GR_OK;
        }
        load->runs++;
        GRI_TRY(launch_model(load->looped, &load->terms, error));
    }
}

static void loop(void *argument)
{
    background *load = argument;
    load->outcome.status = count_runs(load, &load->outcome);
}

gr_status start_background(model *looped, gr_trace *trace, background *load, gr_error *error)
{
    *load = (background){
        .looped = looped,
        .terms = {.size = sizeof load->terms, .priority = -1, .trace = trace},
        .end = GR_FOREVER,
    };
    GRI_TRY(warm_up(looped, &load->alone_ms, error));
    load->start = gr_now();
    GRI_TRY(launch_model(looped, &load->terms, error));
    int failure = uv_thread_create(&load->thread, loop, load);
    if (!failure)
        return GR_OK;
    await_model(looped, NULL);
    return GRI_FAIL(error, GR_SYSTEM, "cannot start a thread: %s", uv_strerror(failure));
}

gr_status stop_background(background *load, double *per_second, gr_error *error)
{
    load->end = gr_now();
    uv_thread_join(&load->thread);
    *per_second = load->runs * 1e3 / ms_between(load->start, load->end);
    if (error && load->outcome.status != GR_OK)
        *error = load->outcome;
    return load->outcome.status;
}
