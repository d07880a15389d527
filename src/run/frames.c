/* The way of a frame through a stream: pushed, started, ended, popped, released. Static functions
 * are called with the stream's lock held. */
#include "base/clock.h"
#include "base/sized.h"
#include "run/stream.h"
#include "run/trace.h"
#include "run/variants.h"

#include <math.h>

static gri_frame *frame_at(const gr_stream *stream, uint64_t number)
{
    return &stream->frames[number % stream->frame_capacity];
}

static gr_tensor *inputs_at(const gr_stream *stream, uint64_t number)
{
    return stream->waiting_inputs +
           number % (uint64_t)stream->options.depth * stream->plan->inputs.count;
}

static void steer(gr_stream *stream, gri_frame *frame)
{
    frame->start_time = gr_now();
    frame->rung = stream->controller.rung;
    frame->variant = stream->controller.rungs[frame->rung].variant;
}

static void tell_controller(gr_stream *stream, const gri_frame *frame)
{
    if (frame->status != GR_OK && frame->status != GR_EXPIRED && frame->status != GR_DROPPED)
        return;
    if (!frame->run) {
        gri_report_drop(&stream->controller);
        return;
    }
    /* One that is late before it is pushed shows a backlog outside the stream. */
    double share = INFINITY;
    if (frame->terms.deadline > frame->push_time)
        share = (double)(frame->end_time - frame->push_time) /
                (double)(frame->terms.deadline - frame->push_time);
    gri_report_frame(&stream->controller,
                     (gri_frame_report){frame->rung,
                                        frame->status == GR_OK ? share : fmax(share, 1),
                                        (double)(frame->end_time - frame->start_time)});
}

static void end_frame(gr_stream *stream, gri_frame *frame, gr_status status)
{
    frame->has_ended = true;
    frame->status = status;
    frame->end_time = gr_now();
    frame->missed_deadline = gri_count(&stream->counters, status, frame->push_time, frame->end_time,
                                       frame->terms.deadline);
    stream->has_news = true;
    if (frame->is_steered)
        tell_controller(stream, frame);
}

static void end_oldest_waiting(gr_stream *stream, gr_status status)
{
    end_frame(stream, frame_at(stream, stream->next_to_start++), status);
}

/* Lets go of the lock, and tells whoever may be interested what has changed under it. */
static void publish(gr_stream *stream)
{
    bool calls_back = stream->has_news && stream->options.on_result && !stream->is_muted;
    stream->has_news = false;
    uv_cond_broadcast(&stream->changed);
    uv_mutex_unlock(&stream->lock);
    if (calls_back)
        gri_announce_results(stream);
}

/* A frame that never starts has no run to hold a message, so these are ones that last. */
static const char *refusal_of(const gr_run *run, gr_status status)
{
    if (status == GR_OVER_LIMIT)
        return "an input has to be copied, since it is not aligned or cannot be used in place, and "
               "the copy would be over the memory limit";
    return status == GR_NO_DEVICE ? run->refusal : NULL;
}

static void start_frames(gr_stream *stream)
{
    while (stream->next_to_start < stream->pushed && stream->free_count > 0) {
        gri_frame *frame = frame_at(stream, stream->next_to_start);
        gri_berth *berth = stream->free_berths[stream->free_count - 1];
        if (frame->is_steered)
            steer(stream, frame);
        gr_status status = stream->options.drop_late && gr_now() > frame->terms.deadline
                               ? GR_DROPPED
                               : gri_run_prepare(berth->run, frame->variant,
                                                 inputs_at(stream, stream->next_to_start),
                                                 stream->plan->inputs.count, NULL);
        if (status != GR_OK) {
            frame->refusal = refusal_of(berth->run, status);
            end_oldest_waiting(stream, status);
            continue;
        }
        stream->next_to_start++;
        stream->free_count--;
        berth->frame = frame;
        frame->run = berth->run;
        gr_trace *trace = stream->options.trace;
        gri_run_start(berth->run, frame->terms, trace, gri_trace_next_launch(trace));
    }
}

void gri_finish_frame(gr_run *run)
{
    gri_berth *berth = run->driver.context;
    gr_stream *stream = berth->stream;
    uv_mutex_lock(&stream->lock);
    run->phase = GRI_SETTLED;
    end_frame(stream, berth->frame, run->outcome.status);
    publish(stream);
}

/* Waits for a change. Returns false, at once, if the time is up. */
static bool wait_for_change(gr_stream *stream, uint64_t until)
{
    uint64_t now = gr_now();
    if (now >= until)
        return false;
    uv_cond_timedwait(&stream->changed, &stream->lock, gri_sleep_length(until - now));
    return true;
}

/* Lets go of the lock meanwhile. Returns false if the time is up. */
static bool work_on(gr_stream *stream, const gri_frame *frame, uint64_t until)
{
    gri_job *job = frame->run->job;
    unsigned launch = frame->run->launch;
    uv_mutex_unlock(&stream->lock);
    bool finished = gri_job_wait(job, &launch, until);
    uv_mutex_lock(&stream->lock);
    return finished;
}

/* The input that a frame runs with: its own, the stream's, or NULL. */
static const gr_tensor *input_of(const gr_stream *stream, const gr_frame *frame, size_t index)
{
    if (index < frame->input_count && frame->inputs[index].type != GR_NO_TYPE)
        return &frame->inputs[index];
    return &stream->options.inputs[index];
}

static gr_status check_frame(const gr_stream *stream, const gr_frame *frame, gr_error *error)
{
    const gr_plan *plan = stream->plan;
    GRI_TRY(gri_check_input_count(plan, frame->inputs, frame->input_count, error));
    for (size_t i = 0; i < plan->inputs.count; i++) {
        const gr_tensor *fixed = &stream->options.inputs[i];
        if (fixed->type != GR_NO_TYPE && input_of(stream, frame, i) != fixed)
            return GRI_FAIL(error, GR_INVALID, "input %zu (%s) is fixed for the stream", i,
                            plan->inputs.items[i].name);
        GRI_TRY(gri_check_input(plan, i, input_of(stream, frame, i), error));
    }
    return GR_OK;
}

static const gri_frame *oldest_running(const gr_stream *stream)
{
    for (uint64_t number = stream->popped; number < stream->next_to_start; number++)
        if (!frame_at(stream, number)->has_ended)
            return frame_at(stream, number);
    return NULL;
}

/* A node that pushes may hold the very slot that the frames need, so it works on them instead of
 * sleeping. Returns false if the time is up. */
static bool wait_for_room(gr_stream *stream, uint64_t until)
{
    const gri_frame *running =
        gri_caller_holds_slot(stream->plan->runtime->scheduler) ? oldest_running(stream) : NULL;
    if (running && gr_now() < until && !gri_job_encloses_caller(running->run->job))
        return work_on(stream, running, until);
    return wait_for_change(stream, until);
}

static gr_status make_room(gr_stream *stream, uint64_t until, gr_error *error)
{
    do {
        if (stream->is_closed)
            return GRI_FAIL(error, GR_CLOSED, "the stream is closed");
        if (stream->pushed - stream->popped == stream->frame_capacity)
            continue;
        bool is_full = stream->pushed - stream->next_to_start == (uint64_t)stream->options.depth;
        if (is_full && stream->options.drop_oldest)
            end_oldest_waiting(stream, GR_DROPPED);
        if (!is_full || stream->options.drop_oldest)
            return GR_OK;
    } while (wait_for_room(stream, until));
    return GRI_FAIL(error, GR_TIMED_OUT, "the stream is full: results must be popped and released");
}

static uint64_t time_or_inherit(uint64_t start, uint64_t lag)
{
    return lag > 0 ? gri_time_after(start, lag) : 0;
}

gr_status gr_push(gr_stream *stream, const gr_frame *frame, uint64_t timeout, gr_error *error)
{
    gr_frame known;
    GRI_TRY(gri_sized_read(&known, sizeof known, frame, error));
    if (!stream)
        return GRI_FAIL(error, GR_INVALID, "the stream is NULL");
    GRI_TRY(check_frame(stream, &known, error));
    int variant = GRI_ANY_VARIANT;
    if (known.variant)
        GRI_TRY(gri_find_variant(stream->plan, known.variant, &variant, error));
    const gr_stream_options *options = &stream->options;
    uint64_t now = gr_now();
    uint64_t deadline =
        known.deadline ? known.deadline : time_or_inherit(now, options->deadline_lag);
    gri_terms terms =
        gri_terms_for(options->priority, deadline, time_or_inherit(now, options->expiry_lag));
    bool is_steered = options->max_loss > 0 && !known.variant && terms.deadline != GR_FOREVER;

    uv_mutex_lock(&stream->lock);
    gr_status status = make_room(stream, gri_time_after(now, timeout), error);
    if (status == GR_OK) {
        for (size_t i = 0; i < stream->plan->inputs.count; i++)
            inputs_at(stream, stream->pushed)[i] = *input_of(stream, &known, i);
        *frame_at(stream, stream->pushed++) = (gri_frame){.tag = known.tag,
                                                          .push_time = now,
                                                          .terms = terms,
                                                          .variant = variant,
                                                          .is_steered = is_steered};
        start_frames(stream);
    }
    publish(stream);
    return status;
}

/* For an oldest frame that has no run, and so no job to notice its expiry. */
static bool wait_for_start(gr_stream *stream, const gri_frame *frame, uint64_t until)
{
    if (frame->terms.expiry >= until)
        return wait_for_change(stream, until);
    wait_for_change(stream, frame->terms.expiry);
    return true;
}

static bool was_dropped(const gri_frame *frame)
{
    return !frame->run && frame->status == GR_DROPPED;
}

/* Whether the frame at `swept` is a dropped one that may leave out of turn. A frame is dropped only
 * as it passes next_to_start, so none that has been swept is dropped later. */
static bool sweep_to_dropped(gr_stream *stream)
{
    if (!stream->options.dropped_first)
        return false;
    while (stream->swept < stream->next_to_start && !was_dropped(frame_at(stream, stream->swept)))
        stream->swept++;
    return stream->swept < stream->next_to_start;
}

static gr_status await_result(gr_stream *stream, uint64_t timeout, gr_error *error)
{
    uint64_t until = gri_end_of(timeout);
    for (bool has_time = timeout > 0;;) {
        const gri_frame *oldest =
            stream->popped < stream->pushed ? frame_at(stream, stream->popped) : NULL;
        if (oldest && stream->popped == stream->next_to_start && gr_now() >= oldest->terms.expiry)
            end_oldest_waiting(stream, GR_EXPIRED);
        if (sweep_to_dropped(stream) || (oldest && oldest->has_ended))
            return GR_OK;
        if (!oldest && stream->is_closed)
            return GRI_FAIL(error, GR_CLOSED, "the stream is closed, and has no more results");
        if (!has_time)
            return GRI_FAIL(error, GR_TIMED_OUT, "the stream has no result yet");
        if (oldest && oldest->run && gri_job_encloses_caller(oldest->run->job))
            return GRI_FAIL(error, GR_BUSY, "a frame cannot be waited for from inside itself");
        has_time = !oldest       ? wait_for_change(stream, until)
                   : oldest->run ? work_on(stream, oldest, until)
                                 : wait_for_start(stream, oldest, until);
    }
}

static const char *message_of(const gri_frame *frame)
{
    if (frame->run && frame->status != GR_OK)
        return frame->run->outcome.message;
    return frame->refusal ? frame->refusal : gri_stop_text(frame->status);
}

static void take_result(gr_stream *stream, gr_result *result)
{
    const gri_frame *frame =
        frame_at(stream, sweep_to_dropped(stream) ? stream->swept++ : stream->popped++);
    while (stream->popped < stream->swept && was_dropped(frame_at(stream, stream->popped)))
        stream->popped++;
    gr_result found = {
        .tag = frame->tag,
        .status = frame->status,
        .message = message_of(frame),
        .run = frame->run,
        .latency = frame->end_time - frame->push_time,
        .missed_deadline = frame->missed_deadline,
    };
    if (frame->run)
        ((gri_berth *)frame->run->driver.context)->is_lent = true;
    gri_sized_write(result, &found, sizeof found);
}

gr_status gr_pop(gr_stream *stream, gr_result *result, uint64_t timeout, gr_error *error)
{
    if (!stream)
        return GRI_FAIL(error, GR_INVALID, "the stream is NULL");
    if (!result)
        return GRI_FAIL(error, GR_INVALID, "the result is NULL");
    GRI_TRY(gri_sized_check(GRI_LAYOUT_OF(result), result->size, error));
    uv_mutex_lock(&stream->lock);
    gr_status status = await_result(stream, timeout, error);
    if (status == GR_OK) {
        take_result(stream, result);
        uv_cond_broadcast(&stream->changed);
    }
    uv_mutex_unlock(&stream->lock);
    return status;
}

void gr_release_result(gr_stream *stream, gr_result *result)
{
    gr_run *run = stream && result ? result->run : NULL;
    gri_berth *berth = run && run->driver.on_done == gri_finish_frame ? run->driver.context : NULL;
    if (!berth || berth->stream != stream)
        return;
    result->run = NULL;
    uv_mutex_lock(&stream->lock);
    if (berth->is_lent)
        stream->free_berths[stream->free_count++] = berth;
    berth->is_lent = false;
    start_frames(stream);
    publish(stream);
}

void gr_stream_close(gr_stream *stream)
{
    if (!stream)
        return;
    uv_mutex_lock(&stream->lock);
    stream->has_news = !stream->is_closed;
    stream->is_closed = true;
    publish(stream);
}

void gr_stream_cancel(gr_stream *stream)
{
    if (!stream)
        return;
    uv_mutex_lock(&stream->lock);
    /* The newest first, or a frame could take the thread or the gate that an earlier one gives up,
     * and finish before its turn came here. */
    for (uint64_t number = stream->next_to_start; number-- > stream->popped;)
        if (!frame_at(stream, number)->has_ended)
            gri_job_stop(frame_at(stream, number)->run->job, GR_CANCELLED);
    while (stream->next_to_start < stream->pushed)
        end_oldest_waiting(stream, GR_CANCELLED);
    publish(stream);
}

bool gr_stream_counters(const gr_stream *stream, gr_counters *counters)
{
    if (!stream)
        return false;
    uv_mutex_t *lock = (uv_mutex_t *)&stream->lock;
    uv_mutex_lock(lock);
    bool written = gri_sized_write(counters, &stream->counters, sizeof stream->counters);
    uv_mutex_unlock(lock);
    return written;
}
