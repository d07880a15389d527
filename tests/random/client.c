#include "random/client.h"

#include "random/interpret.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EARLY_FRAMES = 5,
    FRAMES = 8,
};

/* What befalls the early frames. */
typedef enum trouble {
    NO_TROUBLE,
    FAILURES,
    NODE_CANCELS,
    HOST_CANCELS,
} trouble;

typedef struct trial {
    frame actual;
    frame expected;
    array outputs[MAX_OUTPUTS];
    gr_tensor inputs[ROOT_INPUTS + 1];
} trial;

typedef struct session {
    client *client;
    const node *root;
    trouble trouble;
    gr_run *run; /* one of these two */
    gr_stream *stream;
    trial trials[FRAMES];
} session;

static int roll(const session *self, int low, int high)
{
    return random_between(&self->client->seed, low, high);
}

__attribute__((format(printf, 3, 4))) static void complain(const session *self, const trial *about,
                                                           const char *format, ...)
{
    char *text = self->client->complaint;
    if (*text)
        return;
    size_t room = sizeof self->client->complaint;
    int length = snprintf(text, room, "frame %d of a %s, with trouble %d: ", about->actual.number,
                          self->stream ? "stream" : "run", (int)self->trouble);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, room - (size_t)length, format, arguments);
    va_end(arguments);
}

/* ---- Making frames. */

static void cancel(void *target)
{
    const session *self = target;
    gr_run_cancel(self->run);
    gr_stream_cancel(self->stream);
}

static bool may_be_cancelled(const session *self, int number)
{
    return self->trouble >= NODE_CANCELS && number < EARLY_FRAMES;
}

static void draw_inputs(const session *self, trial *next)
{
    next->inputs[0] = gr_tensor_wrap(&next->actual, GR_POINTER, NULL, 0);
    for (int i = 0; i < ROOT_INPUTS; i++) {
        const value *input = self->root->inputs[i];
        cell *cells = next->actual.inputs[i];
        fill_cells(cells, MAX_CELLS, random_bits(&self->client->seed));
        if (input->is_count)
            cells->count = roll(self, 0, MAX_COUNT);
        next->inputs[i + 1] = gr_tensor_wrap(cells, input->is_count ? GR_INT32 : GR_FLOAT32,
                                             input->shape, input->rank);
    }
}

static void prepare_trials(session *self, interpreter *oracle)
{
    const recipe *of = self->client->recipe;
    bool has_victims = self->trouble == FAILURES || self->trouble == NODE_CANCELS;
    for (int number = 0, trusted_since = 0; number < FRAMES; number++) {
        trial *next = &self->trials[number];
        next->actual.number = number;
        next->actual.trusted_since = trusted_since;
        next->actual.cancel = self->trouble == NODE_CANCELS ? cancel : NULL;
        next->actual.target = self;
        if (has_victims && number < EARLY_FRAMES && roll(self, 0, 1))
            next->actual.victim = &of->nodes[roll(self, 1, of->node_count - 1)];
        if (next->actual.victim || may_be_cancelled(self, number))
            trusted_since = number + 1;
        draw_inputs(self, next);
        next->expected = next->actual;
        interpret(oracle, &next->expected, next->outputs);
    }
}

/* ---- Checking them. */

static bool are_equal(const cell *got, const cell *wanted, size_t count, bool is_count)
{
    for (size_t i = 0; i < count; i++)
        if (is_count ? got[i].count != wanted[i].count : got[i].number != wanted[i].number)
            return false;
    return true;
}

static bool is_right(const gr_tensor *got, const array *wanted, const value *like)
{
    if (got->rank != like->rank)
        return false;
    for (int axis = 0; axis < like->rank; axis++)
        if (got->shape[axis] != (axis == 0 ? wanted->rows : like->shape[axis]))
            return false;
    return are_equal(got->data, wanted->cells, wanted->count, like->is_count);
}

static void check_values(const session *self, const trial *done, gr_run *run)
{
    for (int id = 0; id < MAX_NODES; id++)
        if (memcmp(done->actual.marks[id], done->expected.marks[id],
                   sizeof(uint32_t[MAX_INSTANCES])) != 0)
            complain(self, done, "the instances of n%d did something else", id);
    for (int i = 0; i < ROOT_INPUTS; i++)
        if (!are_equal(done->actual.inputs[i], done->expected.inputs[i], MAX_CELLS,
                       self->root->inputs[i]->is_count))
            complain(self, done, "input %d has been left with other values", i + 1);
    for (int i = 0; i < self->root->output_count; i++) {
        gr_tensor got;
        gr_error error;
        if (gr_request_tensor(run, i, GR_HOST, &got, &error) != GR_OK)
            complain(self, done, "%s", error.message);
        else if (!is_right(&got, &done->outputs[i], self->root->results[i]))
            complain(self, done, "output %d is wrong", i);
    }
}

static bool victim_runs(const frame *expected)
{
    for (int i = 0; expected->victim && i < MAX_INSTANCES; i++)
        if (expected->marks[expected->victim->id][i] != 0)
            return true;
    return false;
}

static int write_path(char *text, const node *to)
{
    int length = to->parent->parent ? write_path(text, to->parent) : 0;
    return length + sprintf(text + length, "%sn%d", length > 0 ? "/" : "", to->id);
}

static void check_blame(const session *self, const trial *failed, const char *message)
{
    char path[MAX_DEPTH * 8];
    char wanted[sizeof path + 64];
    write_path(path, failed->actual.victim);
    snprintf(wanted, sizeof wanted, "node '%s' (random): frame %d is unlucky", path,
             failed->actual.number);
    if (!strstr(message, wanted))
        complain(self, failed, "\"%s\" does not say \"%s\"", message, wanted);
}

static void check_outcome(const session *self, const trial *ended, gr_status status,
                          const char *message, gr_run *run)
{
    gr_status wanted = GR_OK;
    if (victim_runs(&ended->expected))
        wanted = self->trouble == FAILURES ? GR_FAILED : GR_CANCELLED;
    else if (status == GR_CANCELLED && may_be_cancelled(self, ended->actual.number) &&
             (self->stream || self->trouble == HOST_CANCELS))
        wanted = GR_CANCELLED;

    if (status != wanted)
        complain(self, ended, "its status is %d (%s), not %d", status, message, wanted);
    else if (status == GR_OK)
        check_values(self, ended, run);
    else if (status == GR_FAILED)
        check_blame(self, ended, message);
    self->client->tally.done += status == GR_OK;
    self->client->tally.failed += status == GR_FAILED;
    self->client->tally.cancelled += status == GR_CANCELLED;
}

/* ---- Sending them. */

static bool host_cancels_now(const session *self, int number)
{
    return self->trouble == HOST_CANCELS && number < EARLY_FRAMES && roll(self, 0, 1);
}

static uint64_t random_moment(const session *self)
{
    return (uint64_t)roll(self, 0, 1 << roll(self, 10, 18));
}

static void launch_and_wait(session *self, const trial *next)
{
    gr_launch_options options = {.size = sizeof options, .priority = roll(self, -1, 1)};
    if (roll(self, 0, 1))
        options.deadline = gr_now() + random_moment(self);
    gr_error error = {0};
    gr_status status = gr_launch(self->run, next->inputs, ROOT_INPUTS + 1, &options, &error);
    if (status == GR_OK && host_cancels_now(self, next->actual.number)) {
        gr_wait_for(self->run, random_moment(self), NULL);
        cancel(self);
    }
    if (status == GR_OK)
        status = gr_wait(self->run, &error);
    check_outcome(self, next, status, error.message, self->run);
}

/* Returns whether there was a result. */
static bool pop(const session *self, const trial *oldest, uint64_t timeout)
{
    gr_result result = {.size = sizeof result};
    if (gr_pop(self->stream, &result, timeout, NULL) != GR_OK)
        return false;
    if (result.tag != oldest)
        complain(self, oldest, "another frame came back in its place");
    check_outcome(self, oldest, result.status, result.message, result.run);
    gr_release_result(self->stream, &result);
    return true;
}

static void stream_trials(session *self, int first, int end)
{
    for (int pushed = first, popped = first; popped < end;) {
        trial *next = &self->trials[pushed < end ? pushed : first];
        gr_frame given = {sizeof given, next->inputs, ROOT_INPUTS + 1, next};
        if (roll(self, 0, 3) == 0)
            given.deadline = gr_now() + random_moment(self);
        gr_error error;
        gr_status status = pushed < end ? gr_push(self->stream, &given, 0, &error) : GR_TIMED_OUT;
        if (status == GR_OK) {
            pushed++;
        } else if (status != GR_TIMED_OUT) {
            complain(self, next, "%s", error.message);
            return;
        } else if (host_cancels_now(self, popped)) {
            popped += pop(self, &self->trials[popped], random_moment(self));
            cancel(self);
        } else {
            popped += pop(self, &self->trials[popped], GR_FOREVER);
        }
    }
}

static gr_status open_session(session *self, gr_error *error)
{
    if (roll(self, 0, 1))
        return gr_run_create(self->client->plan, &self->run, error);
    gr_stream_options options = {.size = sizeof options};
    options.in_flight = roll(self, 1, 4);
    options.depth = roll(self, 1, 3);
    options.priority = roll(self, -1, 1);
    return gr_stream_create(self->client->plan, &options, &self->stream, error);
}

void run_client(void *argument)
{
    session *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    self->client = argument;
    self->root = &self->client->recipe->nodes[0];
    self->trouble = (trouble)roll(self, NO_TROUBLE, HOST_CANCELS);
    interpreter *oracle = interpreter_create(self->client->recipe);
    prepare_trials(self, oracle);
    gr_error error;
    if (open_session(self, &error) != GR_OK)
        complain(self, self->trials, "%s", error.message);
    for (int number = 0; self->run && number < FRAMES; number++)
        launch_and_wait(self, &self->trials[number]);
    if (self->stream) {
        stream_trials(self, 0, EARLY_FRAMES);
        stream_trials(self, EARLY_FRAMES, FRAMES);
    }
    gr_run_destroy(self->run);
    gr_stream_destroy(self->stream);
    interpreter_destroy(oracle);
    free(self);
}
