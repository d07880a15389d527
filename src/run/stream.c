/* Making and destroying a stream, and calling its owner back. */
#include "run/stream.h"

#include "base/sized.h"
#include "run/session.h"
#include "run/trace.h"

enum {
    DEFAULT_FRAMES = 2,
    /* Results leave in order, so a device that is r times as slow as another is kept busy only with
     * about r + 2 frames in flight. Past r = 10 it has less than a tenth to add. */
    FRAMES_PER_PLACE = 6,
    UNPOPPED_DROPS = 1024,
};

static int default_in_flight(const gr_stream *stream)
{
    int places = 1;
    for (size_t i = 0; i < stream->plan->variants.count; i++)
        places += stream->plan->variants.items[i]->variant.device != NULL;
    bool wants_fresh = stream->options.drop_oldest || stream->options.drop_late;
    return places * (places == 1 || wants_fresh ? DEFAULT_FRAMES : FRAMES_PER_PLACE);
}

static gr_status settle_count(int *count, int fallback, const char *name, gr_error *error)
{
    if (*count < 0 || *count > GR_MAX_FRAMES)
        return GRI_FAIL(error, *count < 0 ? GR_INVALID : GR_OVER_LIMIT,
                        "a stream's %s can be 1 to %d, not %d", name, GR_MAX_FRAMES, *count);
    if (*count == 0)
        *count = fallback;
    return GR_OK;
}

static gr_status fix_inputs(gr_stream *stream, gr_error *error)
{
    const gr_plan *plan = stream->plan;
    gr_stream_options *options = &stream->options;
    GRI_TRY(gri_check_input_count(plan, options->inputs, options->input_count, error));
    gr_tensor *fixed = GRI_NEW(&stream->arena, gr_tensor, plan->inputs.count);
    if (!fixed)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < options->input_count; i++) {
        fixed[i] = options->inputs[i];
        if (fixed[i].type == GR_NO_TYPE)
            continue;
        GRI_TRY(gri_check_input(plan, i, &fixed[i], error));
        if (plan->inputs.items[i].is_written)
            return GRI_FAIL(
                error, GR_INVALID,
                "input %zu (%s) feeds an in-out port, so frames cannot share it; a delay "
                "edge carries a value from frame to frame",
                i, plan->inputs.items[i].name);
    }
    options->inputs = fixed;
    return GR_OK;
}

static gr_status set_up_controller(gr_stream *stream, gr_error *error)
{
    const gr_plan *plan = stream->plan;
    double max_loss = stream->options.max_loss;
    if (max_loss == 0)
        return GR_OK;
    if (!(max_loss > 0))
        return GRI_FAIL(error, GR_INVALID, "a stream's max_loss cannot be %g", max_loss);
    if (!plan->is_configured)
        return GRI_FAIL(error, GR_INVALID,
                        "a stream's max_loss needs a plan whose variants are configurations");
    if (!gri_is_within_loss(plan->variant.configuration.loss, max_loss))
        return GRI_FAIL(error, GR_INVALID,
                        "the plan's first configuration, '%s', loses %g points, and max_loss is %g",
                        plan->variant.configuration.name, plan->variant.configuration.loss,
                        max_loss);
    int count = (int)gri_max(1, plan->variants.count);
    gri_rung *rungs = GRI_NEW(&stream->arena, gri_rung, (size_t)count);
    if (!rungs)
        return GRI_NO_MEMORY(error);
    for (int i = 0; i < count; i++) {
        const gr_configuration *stated = &gri_variant_plan(plan, i)->variant.configuration;
        rungs[i] = (gri_rung){i, stated->speedup, stated->loss};
    }
    stream->controller = gri_make_controller(rungs, count, max_loss);
    return GR_OK;
}

static gr_status make_runs(gr_stream *stream, gr_error *error)
{
    size_t count = (size_t)stream->options.in_flight;
    gri_berth *berths = stream->berths = GRI_NEW(&stream->arena, gri_berth, count);
    stream->free_berths = GRI_NEW(&stream->arena, gri_berth *, count);
    if (!berths || !stream->free_berths)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        berths[i].stream = stream;
        gri_driver driver = {gri_finish_frame, &berths[i]};
        GRI_TRY(gri_run_make(stream->plan, stream->plan->runtime->scheduler, &driver,
                             &berths[i].run, error));
        if (i == 0)
            GRI_TRY(gri_session_create(berths[0].run, count, &stream->session, error));
        berths[i].run->driver.session = stream->session;
        stream->free_berths[stream->free_count++] = &berths[i];
    }
    return GR_OK;
}

static void call_back(void *context)
{
    gr_stream *stream = context;
    stream->options.on_result(stream->options.user, stream);
}

/* The calls of on_result that this thread is inside, other than a mailbox's. */
typedef struct direct_call {
    const gr_stream *stream;
    const struct direct_call *outer;
} direct_call;

static _Thread_local const direct_call *innermost_call;

void gri_announce_results(gr_stream *stream)
{
    if (stream->letter.mailbox) {
        gri_post(&stream->letter);
        return;
    }
    direct_call call = {stream, innermost_call};
    innermost_call = &call;
    call_back(stream);
    innermost_call = call.outer;
}

static gr_status set_up(gr_stream *stream, gr_error *error)
{
    gr_stream_options *options = &stream->options;
    GRI_TRY(settle_count(&options->in_flight, default_in_flight(stream), "in_flight", error));
    GRI_TRY(settle_count(&options->depth, DEFAULT_FRAMES, "depth", error));
    GRI_TRY(fix_inputs(stream, error));
    GRI_TRY(set_up_controller(stream, error));
    GRI_TRY(gri_trace_admit(options->trace, stream->plan, error));
    stream->letter = (gri_letter){options->mailbox, call_back, stream};
    stream->frame_capacity = (size_t)options->in_flight + (size_t)options->depth + UNPOPPED_DROPS;
    stream->frames = GRI_NEW(&stream->arena, gri_frame, stream->frame_capacity);
    stream->waiting_inputs =
        GRI_NEW(&stream->arena, gr_tensor,
                gri_saturating_multiply((size_t)options->depth, stream->plan->inputs.count));
    return stream->frames && stream->waiting_inputs ? make_runs(stream, error)
                                                    : GRI_NO_MEMORY(error);
}

static gr_stream *allocate_stream(const gr_plan *plan)
{
    gri_arena arena = gri_arena_make(&plan->arena.allocator);
    gr_stream *stream = GRI_NEW(&arena, gr_stream, 1);
    if (stream && uv_mutex_init(&stream->lock) == 0) {
        stream->arena = arena;
        if (uv_cond_init(&stream->changed) == 0)
            return stream;
        uv_mutex_destroy(&stream->lock);
    }
    gri_arena_free(&arena);
    return NULL;
}

gr_status gr_stream_create(gr_plan *plan, const gr_stream_options *options, gr_stream **stream,
                           gr_error *error)
{
    *stream = NULL;
    gr_stream_options known;
    GRI_TRY(gri_sized_read(&known, sizeof known, options, error));
    if (!plan)
        return GRI_FAIL(error, GR_INVALID, "the plan is NULL");
    gr_stream *made = allocate_stream(plan);
    if (!made)
        return GRI_NO_MEMORY(error);
    gri_plan_retain(plan);
    made->plan = plan;
    made->options = known;
    gr_status status = set_up(made, error);
    if (status == GR_OK)
        *stream = made;
    else
        gr_stream_destroy(made);
    return status;
}

static size_t run_count(const gr_stream *stream)
{
    size_t count = 0;
    while (stream->berths && count < (size_t)stream->options.in_flight && stream->berths[count].run)
        count++;
    return count;
}

static bool encloses_caller(const gr_stream *stream)
{
    for (const direct_call *call = innermost_call; call; call = call->outer)
        if (call->stream == stream)
            return true;
    for (size_t i = run_count(stream); i-- > 0;)
        if (gri_job_encloses_caller(stream->berths[i].run->job))
            return true;
    return false;
}

/* Oldest first: a frame may be waiting at a gate for the one before it, and with no workers only
 * its own waiter would run that. */
static void drain(gr_stream *stream)
{
    uv_mutex_lock(&stream->lock);
    stream->is_muted = stream->is_closed = true;
    uv_mutex_unlock(&stream->lock);
    gr_stream_cancel(stream);
    gr_result result = {.size = sizeof result};
    while (gr_pop(stream, &result, GR_FOREVER, NULL) == GR_OK)
        continue;
}

gr_status gr_stream_destroy(gr_stream *stream)
{
    if (!stream)
        return GR_OK;
    if (encloses_caller(stream))
        return GR_BUSY;
    drain(stream);
    size_t count = run_count(stream);
    /* All of them first, as a callback that is still running may be using any. */
    for (size_t i = 0; i < count; i++)
        gri_job_quiesce(stream->berths[i].run->job);
    for (size_t i = 0; i < count; i++)
        gri_run_free(stream->berths[i].run);
    gri_withdraw(&stream->letter);
    gri_session_destroy(stream->session);
    uv_cond_destroy(&stream->changed);
    uv_mutex_destroy(&stream->lock);
    gr_plan *plan = stream->plan;
    gri_arena_free(&stream->arena);
    gr_plan_destroy(plan);
    return GR_OK;
}
