/* Completion on a host's libuv loop. A loop runs until its mailbox is destroyed. */
#include "guest/probe.h"

enum {
    RUNS = 100,
    ROUNDS = 5,
};

typedef struct host {
    probe subject;
    uv_loop_t loop;
    uv_thread_t thread;
    gr_mailbox *mailbox;
    int calls;
    int unfinished;
    int faults;
} host;

typedef struct errand {
    host *host;
    gr_run *run;
    int64_t x;
    int rounds_left;
} errand;

static void open_host(host *self, int threads)
{
    *self = (host){.thread = uv_thread_self()};
    probe_start(&self->subject, threads, NULL);
    require(uv_loop_init(&self->loop) == 0);
    gr_error error;
    assert_ok(gr_mailbox_create(&self->loop, &self->mailbox, &error), error);
}

/* uv_loop_close fails if the mailbox has left a handle behind. */
static void run_to_the_end(host *self)
{
    require(uv_run(&self->loop, UV_RUN_DEFAULT) == 0 && uv_loop_close(&self->loop) == 0);
    assert_int_equal(self->faults, 0);
}

static void count_call(host *self)
{
    uv_thread_t thread = uv_thread_self();
    self->faults += !uv_thread_equal(&thread, &self->thread);
    self->calls++;
}

static void finish_round(void *user, gr_run *run);

static void start_round(errand *task)
{
    gr_launch_options options = {sizeof options, .on_done = finish_round, .user = task,
                                 .mailbox = task->host->mailbox};
    task->host->faults += launch_number(task->run, &task->x, &options) != GR_OK;
}

/* After its last round a run is destroyed, and after the last run the mailbox. */
static void finish_round(void *user, gr_run *run)
{
    errand *task = user;
    host *self = task->host;
    count_call(self);
    self->faults += run != task->run || !has_answer(run, task->x++);
    if (--task->rounds_left > 0) {
        start_round(task);
        return;
    }
    self->faults += gr_run_destroy(run) != GR_OK;
    if (--self->unfinished == 0)
        gr_mailbox_destroy(self->mailbox);
}

static void start_errand(host *self, errand *task, int64_t x, int rounds)
{
    *task = (errand){self, make_run(&self->subject), x, rounds};
    self->unfinished++;
    start_round(task);
}

TEST(many_runs_share_a_mailbox_and_its_callbacks_destroy_everything)
{
    host self;
    open_host(&self, 2);
    errand tasks[RUNS];
    for (int64_t i = 0; i < RUNS; i++)
        start_errand(&self, &tasks[i], 1000 * i, ROUNDS);
    /* The last callback thus stops the workers too. */
    probe_stop(&self.subject);
    run_to_the_end(&self);
    assert_int_equal(self.calls, RUNS * ROUNDS);
}

TEST(a_callback_waits_for_the_loop_even_if_its_thread_did_the_work)
{
    host self;
    open_host(&self, 0);
    errand task;
    start_errand(&self, &task, 5, 1);
    assert_int_equal(gr_wait(task.run, NULL), GR_OK);
    assert_int_equal(self.calls, 0);
    run_to_the_end(&self);
    assert_int_equal(self.calls, 1);
    probe_stop(&self.subject);
}

TEST(what_has_been_destroyed_is_not_called_back)
{
    host self;
    open_host(&self, 1);
    errand tasks[4];
    for (int i = 0; i < 4; i++)
        start_errand(&self, &tasks[i], i, 1);
    for (int i = 0; i < 3; i++)
        assert_int_equal(gr_wait(tasks[i].run, NULL), GR_OK);
    gr_run_destroy(tasks[0].run);
    gr_run_destroy(tasks[2].run);
    gr_run_destroy(tasks[3].run);
    self.unfinished = 1;
    run_to_the_end(&self);
    require(self.calls == 1 && tasks[1].rounds_left == 0);
    probe_stop(&self.subject);
}

TEST(a_destroyed_mailbox_drops_the_callbacks_that_it_holds)
{
    host self;
    open_host(&self, 1);
    errand task;
    start_errand(&self, &task, 6, 1);
    assert_int_equal(gr_wait(task.run, NULL), GR_OK);
    gr_mailbox_destroy(self.mailbox);
    run_to_the_end(&self);
    assert_int_equal(self.calls, 0);
    assert_true(runs_right(task.run, 7, NULL));
    gr_run_destroy(task.run);
    probe_stop(&self.subject);
}

static void pop_then_destroy(void *user, gr_stream *stream)
{
    host *self = user;
    count_call(self);
    while (self->unfinished > 0 && pops_right(stream, 0))
        self->unfinished--;
    if (self->unfinished > 0)
        return;
    self->faults += gr_stream_destroy(stream) != GR_OK;
    gr_mailbox_destroy(self->mailbox);
}

TEST(a_stream_is_popped_on_the_loop_and_destroyed_there_with_frames_left)
{
    host self;
    open_host(&self, 2);
    gr_stream_options options = {sizeof options, .depth = RUNS, .on_result = pop_then_destroy,
                                 .user = &self, .mailbox = self.mailbox};
    gr_stream *stream = make_stream(&self.subject, &options);
    int64_t numbers[RUNS];
    for (int i = 0; i < RUNS; i++) {
        numbers[i] = i;
        assert_int_equal(push_number(stream, &numbers[i]), GR_OK);
    }
    self.unfinished = RUNS / 2;
    run_to_the_end(&self);
    assert_int_equal(self.unfinished, 0);
    assert_in_range(self.subject.entered, RUNS / 2, RUNS / 2 + 2);
    probe_stop(&self.subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_runs_share_a_mailbox_and_its_callbacks_destroy_everything),
        cmocka_unit_test(a_callback_waits_for_the_loop_even_if_its_thread_did_the_work),
        cmocka_unit_test(what_has_been_destroyed_is_not_called_back),
        cmocka_unit_test(a_destroyed_mailbox_drops_the_callbacks_that_it_holds),
        cmocka_unit_test(a_stream_is_popped_on_the_loop_and_destroyed_there_with_frames_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
