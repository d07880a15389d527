/* One stream's traffic. A frame's tag is its number, so a frame that is lost, repeated or out of
 * order shows at the next pop. */
#include "soak.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAMES_IN_PHASE = 1000, /* of deadlines that cannot be met, or of easy ones */
};

static const uint64_t patience = 120000000000; /* past this, a frame counts as lost */

static int value_in(uint64_t frame)
{
    return (int)(frame * 7 % VALUES);
}

static bool one_in(lane *self, int count)
{
    return rand_r(&self->seed) % count == 0;
}

static void open_lane(lane *self)
{
    const lane_settings *settings = &self->settings;
    gr_compile_options options = {.size = sizeof options};
    if (settings->options.max_loss > 0)
        options.configurations = self->shared->configurations;
    gr_graph *graph = build_network(settings->kind, settings->hint, &self->shared->allocator);
    gr_plan *plan;
    gr_error error;
    insist(gr_compile_and_destroy(self->shared->runtime, graph, &options, &plan, &error), &error);
    gr_stream_options terms = settings->options;
    terms.size = sizeof terms;
    insist(gr_stream_create(plan, &terms, &self->stream, &error), &error);
    gr_plan_destroy(plan);
    self->variant = NULL;
    self->counts.plans++;
}

/* The count that the outcome goes to; NULL if nothing that the lane did could have caused it. */
static uint64_t *explain(lane *self, const gr_result *result, uint64_t frame)
{
    const lane_settings *settings = &self->settings;
    tally *counts = &self->counts;
    switch (result->status) {
    case GR_OK:
        return &counts->done;
    case GR_CANCELLED:
        return frame < self->cancelled_before ? &counts->cancelled : NULL;
    case GR_EXPIRED:
        return settings->options.expiry_lag ? &counts->expired : NULL;
    case GR_DROPPED:
        return settings->options.drop_oldest || settings->options.drop_late ? &counts->dropped
                                                                            : NULL;
    case GR_NO_DEVICE:
        return settings->hint ? &counts->device_failures : NULL;
    default:
        if (value_in(frame) == POISON && strstr(result->message, "poison"))
            return &counts->node_failures;
        return settings->hint && strstr(result->message, TEST_DEVICE_FAILURE)
                   ? &counts->device_failures
                   : NULL;
    }
}

static void check_output(lane *self, gr_run *run, uint64_t frame)
{
    gr_tensor output;
    gr_error error;
    insist(gr_request_tensor(run, 0, GR_HOST, &output, &error), &error);
    if (!is_right(self->settings.kind, value_in(frame), &output))
        give_up("%s: frame %" PRIu64 " has a wrong result", self->settings.name, frame);
    const char *variant = gr_run_variant(run);
    self->counts.switches += self->variant && strcmp(variant, self->variant) != 0;
    self->variant = variant;
}

/* Gives the result's frame. Only with dropped_first may one come back ahead of its turn. */
static uint64_t check_turn(lane *self, const gr_result *result)
{
    uint64_t frame = self->turn + ((uintptr_t)result->tag - (uintptr_t)self->turn);
    bool may_be_early = self->settings.options.dropped_first && result->status == GR_DROPPED;
    uint64_t end = may_be_early ? self->counts.pushed : self->turn + 1;
    if (frame < self->turn || frame >= end || self->is_back[frame % FRAMES_IN_ROUND])
        give_up("%s: frame %" PRIu64 " came back out of turn", self->settings.name, frame);
    self->is_back[frame % FRAMES_IN_ROUND] = true;
    while (self->is_back[self->turn % FRAMES_IN_ROUND])
        self->is_back[self->turn++ % FRAMES_IN_ROUND] = false;
    return frame;
}

static void pop_frame(lane *self)
{
    gr_result result = {.size = sizeof result};
    gr_error error;
    insist(gr_pop(self->stream, &result, patience, &error), &error);
    uint64_t frame = check_turn(self, &result);
    self->counts.popped++;
    uint64_t *count = explain(self, &result, frame);
    if (!count)
        give_up("%s: frame %" PRIu64 " failed for no reason: %s", self->settings.name, frame,
                result.message);
    ++*count;
    if (result.status == GR_OK)
        check_output(self, result.run, frame);
    gr_release_result(self->stream, &result);
}

static uint64_t deadline_of(lane *self)
{
    const gr_stream_options *options = &self->settings.options;
    if (options->max_loss == 0 && !options->drop_late)
        return 0;
    bool is_hard =
        options->drop_late ? one_in(self, 4) : self->counts.pushed / FRAMES_IN_PHASE % 2 == 1;
    return gr_now() + (is_hard ? 1 : patience);
}

static void push_frame(lane *self)
{
    uint64_t number = self->counts.pushed;
    gr_tensor input = gr_tensor_wrap(self->shared->frames[value_in(number)], GR_FLOAT32,
                                     GR_INTS(1, CHANNELS, SIDE, SIDE));
    gr_frame frame = {sizeof frame, .inputs = &input, .input_count = 1,
                      .tag = (void *)(uintptr_t)number, // NOLINT(performance-no-int-to-ptr)
                      .deadline = deadline_of(self)};
    gr_error error;
    gr_status status = gr_push(self->stream, &frame, 0, &error);
    if (status == GR_TIMED_OUT) {
        pop_frame(self);
        return;
    }
    insist(status, &error);
    self->counts.pushed++;
}

static uint64_t frames_out(const lane *self)
{
    return self->counts.pushed - self->counts.popped - self->counts.abandoned;
}

static void abandon_stream(lane *self)
{
    if (gr_stream_destroy(self->stream) != GR_OK)
        give_up("%s: the stream cannot be destroyed", self->settings.name);
    self->stream = NULL;
    self->counts.abandoned += frames_out(self);
    self->turn = self->counts.pushed;
}

void run_round(void *argument)
{
    lane *self = argument;
    if (!self->stream)
        open_lane(self);
    for (uint64_t end = self->counts.pushed + FRAMES_IN_ROUND; self->counts.pushed < end;) {
        push_frame(self);
        if (self->settings.cancels && one_in(self, 20)) {
            self->cancelled_before = self->counts.pushed;
            gr_stream_cancel(self->stream);
        }
        if (frames_out(self) > 0 && one_in(self, 2))
            pop_frame(self);
    }
    if (self->settings.is_rebuilt)
        abandon_stream(self);
    while (frames_out(self) > 0)
        pop_frame(self);
}

void close_lane(lane *self)
{
    if (!self->stream)
        return;
    gr_stream_close(self->stream);
    gr_result result = {.size = sizeof result};
    if (gr_pop(self->stream, &result, patience, NULL) != GR_CLOSED)
        give_up("%s: more frames came back than were pushed", self->settings.name);
    gr_counters told = {.size = sizeof told};
    const tally *seen = &self->counts;
    if (!gr_stream_counters(self->stream, &told) || told.done != seen->done ||
        told.failed != seen->node_failures + seen->device_failures ||
        told.cancelled != seen->cancelled || told.expired != seen->expired ||
        told.dropped != seen->dropped)
        give_up("%s: the stream's counters differ from its results", self->settings.name);
    abandon_stream(self);
}
