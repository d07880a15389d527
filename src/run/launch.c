/* The calls on a user's own run. */
#include "base/clock.h"
#include "base/sized.h"
#include "run/devices.h"
#include "run/session.h"
#include "run/trace.h"
#include "run/variants.h"

static void call_back(void *context)
{
    gr_run *run = context;
    void (*on_done)(void *, gr_run *) = run->on_done;
    void *user = run->user;
    run->phase = GRI_SETTLED;
    on_done(user, run);
}

static void finish_launch(gr_run *run)
{
    gri_count(&run->counters, run->outcome.status, run->launch_time, gr_now(), run->terms.deadline);
    if (run->on_done && run->letter.mailbox)
        gri_post(&run->letter);
    else if (run->on_done)
        call_back(run);
}

static bool is_users(const gr_run *run)
{
    return run->driver.on_done == finish_launch;
}

static gr_status check_handle(const gr_run *run, gr_error *error)
{
    if (!run)
        return GRI_FAIL(error, GR_INVALID, "the run is NULL");
    return is_users(run) ? GR_OK : GRI_FAIL(error, GR_INVALID, "the run belongs to a stream");
}

gr_status gr_run_create(gr_plan *plan, gr_run **run, gr_error *error)
{
    *run = NULL;
    if (!plan)
        return GRI_FAIL(error, GR_INVALID, "the plan is NULL");
    gr_run *made;
    GRI_TRY(
        gri_run_make(plan, plan->runtime->scheduler, &(gri_driver){finish_launch}, &made, error));
    gri_plan_retain(plan);
    made->letter = (gri_letter){.deliver = call_back, .context = made};
    gr_status status = gri_session_create(made, 1, &made->driver.session, error);
    if (status == GR_OK)
        *run = made;
    else
        gr_run_destroy(made);
    return status;
}

gr_status gr_run_destroy(gr_run *run)
{
    if (!run)
        return GR_OK;
    if (!is_users(run) || gri_job_encloses_caller(run->job))
        return GR_BUSY;
    gri_job_quiesce(run->job);
    gri_withdraw(&run->letter);
    gri_session_destroy(run->driver.session);
    gr_plan *plan = run->plan;
    gri_run_free(run);
    gr_plan_destroy(plan);
    return GR_OK;
}

gr_status gr_launch(gr_run *run, const gr_tensor *inputs, size_t input_count,
                    const gr_launch_options *options, gr_error *error)
{
    gr_launch_options known;
    GRI_TRY(gri_sized_read(&known, sizeof known, options, error));
    GRI_TRY(check_handle(run, error));
    if (run->phase == GRI_IN_FLIGHT)
        return GRI_FAIL(error, GR_BUSY, "the run's last launch has not been waited for");
    GRI_TRY(gri_check_inputs(run->plan, inputs, input_count, error));
    GRI_TRY(gri_trace_admit(known.trace, run->plan, error));
    int variant = GRI_ANY_VARIANT;
    if (known.variant)
        GRI_TRY(gri_find_variant(run->plan, known.variant, &variant, error));
    GRI_TRY(gri_run_prepare(run, variant, inputs, input_count, error));
    /* A run that was waited for before its letter was read has no more news. */
    gri_withdraw(&run->letter);
    run->on_done = known.on_done;
    run->user = known.user;
    run->letter.mailbox = known.mailbox;
    run->launch_time = gr_now();
    gri_run_start(run, gri_terms_for(known.priority, known.deadline, known.expiry), known.trace,
                  gri_trace_next_launch(known.trace));
    return GR_OK;
}

static gr_status outcome_of(const gr_run *run, gr_error *error)
{
    gri_run_phase phase = run ? run->phase : GRI_NEVER_LAUNCHED;
    if (phase == GRI_NEVER_LAUNCHED)
        return GRI_FAIL(error, GR_INVALID, "the run has not been launched");
    if (phase == GRI_IN_FLIGHT)
        return GRI_FAIL(error, GR_BUSY, "the run has not been waited for");
    if (error && run->outcome.status != GR_OK)
        *error = run->outcome;
    return run->outcome.status;
}

gr_status gr_wait_for(gr_run *run, uint64_t timeout, gr_error *error)
{
    GRI_TRY(check_handle(run, error));
    if (gri_job_encloses_caller(run->job)) {
        if (run->phase == GRI_IN_FLIGHT)
            return GRI_FAIL(error, GR_BUSY, "a run cannot be waited for from inside itself");
        return outcome_of(run, error);
    }
    if (!gri_job_wait(run->job, NULL, gri_end_of(timeout)))
        return GRI_FAIL(error, GR_TIMED_OUT, "the run has not finished yet");
    if (run->phase == GRI_IN_FLIGHT)
        atomic_store_explicit(&run->phase, GRI_SETTLED, memory_order_relaxed);
    return outcome_of(run, error);
}

gr_status gr_wait(gr_run *run, gr_error *error)
{
    return gr_wait_for(run, GR_FOREVER, error);
}

void gr_run_cancel(gr_run *run)
{
    if (run)
        gri_job_stop(run->job, GR_CANCELLED);
}

gr_status gr_request_tensor(gr_run *run, int output, gr_memory where, gr_tensor *tensor,
                            gr_error *error)
{
    GRI_TRY(outcome_of(run, error));
    if (output < 0 || output >= gr_plan_output_count(run->plan))
        return GRI_FAIL(error, GR_INVALID, "the plan has no output %d%s", output,
                        output == -1 ? ", so probably a name was not found" : "");
    GRI_TRY(gri_check_memory(where, error));
    return gri_bring_output(run->chosen, (size_t)output, where, tensor, error);
}

bool gr_run_counters(const gr_run *run, gr_counters *counters)
{
    return run && run->phase != GRI_IN_FLIGHT &&
           gri_sized_write(counters, &run->counters, sizeof run->counters);
}
