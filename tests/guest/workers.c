/* The threads that a runtime starts: how many, the hook that meets them, and how they rest. */
#include "guest/probe.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

enum {
    WORKERS = 3
};

static int count_threads(void)
{
    DIR *folder = opendir("/proc/self/task");
    require(folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static gr_status note_thread(void *user, gr_call *call)
{
    (void)call;
    *(pid_t *)user = gettid();
    return GR_OK;
}

TEST(with_no_workers_there_is_no_thread_and_only_wait_and_pop_do_work)
{
    int threads_before = count_threads();
    pid_t runner = 0;
    probe subject = {note_thread, &runner};
    probe_start(&subject, 0, NULL);
    gr_run *run = make_run(&subject);
    gr_stream *stream = make_stream(&subject, NULL);
    int64_t x = 4;
    assert_int_equal(launch_number(run, &x, NULL), GR_OK);
    for (int i = 0; i < 3; i++)
        assert_int_equal(push_number(stream, &x), GR_OK);
    give_a_chance();
    assert_int_equal(subject.entered, 0);
    assert_int_equal(count_threads(), threads_before);

    require(gr_wait(run, NULL) == GR_OK && has_answer(run, x));
    require(subject.entered == 1 && runner == gettid());
    for (int popped = 1; popped <= 3; popped++) {
        assert_true(pops_right(stream, GR_FOREVER));
        require(subject.entered == 1 + popped && runner == gettid());
    }
    assert_int_equal(count_threads(), threads_before);
    gr_stream_destroy(stream);
    gr_run_destroy(run);
    probe_stop(&subject);
}

typedef struct roster {
    pid_t workers[WORKERS];
    atomic_int calls;
} roster;

static void sign_in(void *user, int worker)
{
    roster *list = user;
    give_a_chance();
    list->workers[worker] = gettid();
    list->calls++;
}

static void start_workers(probe *subject, roster *list)
{
    gr_runtime_options options = {sizeof options, .on_worker_start = sign_in, .user = list};
    probe_start(subject, WORKERS, &options);
}

static bool is_alive(pid_t thread)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d", thread);
    return access(path, F_OK) == 0;
}

TEST(the_hook_meets_each_worker_once_before_the_runtime_is_returned)
{
    pid_t runner = 0;
    roster list = {0};
    probe subject = {note_thread, &runner};
    start_workers(&subject, &list);
    assert_int_equal(list.calls, WORKERS);

    gr_run *run = make_run(&subject);
    int64_t x = 1;
    assert_int_equal(launch_number(run, &x, NULL), GR_OK);
    AWAIT(subject.left == 1);
    int matches = 0;
    for (int i = 0; i < WORKERS; i++) {
        require(is_alive(list.workers[i]) && list.workers[i] != gettid());
        require(list.workers[i] != list.workers[(i + 1) % WORKERS]);
        matches += list.workers[i] == runner;
    }
    assert_int_equal(matches, 1);

    gr_run_destroy(run);
    probe_stop(&subject);
    assert_int_equal(list.calls, WORKERS);
    for (int i = 0; i < WORKERS; i++)
        AWAIT(!is_alive(list.workers[i]));
}

/* How often the thread has left a CPU, or -1 unless it is asleep. */
static long switches_of_sleeper(pid_t thread)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/self/task/%d/status", thread);
    FILE *status = fopen(line, "r");
    require(status);
    char state = 0;
    long voluntary = -1;
    long forced = -1;
    while (fgets(line, sizeof line, status)) {
        sscanf(line, "State: %c", &state);
        sscanf(line, "voluntary_ctxt_switches: %ld", &voluntary);
        sscanf(line, "nonvoluntary_ctxt_switches: %ld", &forced);
    }
    fclose(status);
    require(state && voluntary >= 0 && forced >= 0);
    return state == 'S' ? voluntary + forced : -1;
}

/* Whether each thread sleeps through a quarter of a second without waking. */
static bool are_at_rest(const pid_t *threads, int count)
{
    long before[WORKERS];
    for (int i = 0; i < count; i++)
        before[i] = switches_of_sleeper(threads[i]);
    uv_sleep(250);
    for (int i = 0; i < count; i++)
        if (before[i] < 0 || switches_of_sleeper(threads[i]) != before[i])
            return false;
    return true;
}

static void assert_come_to_rest(const pid_t *threads, int count)
{
    for (int tries = 0; !are_at_rest(threads, count); tries++)
        require(tries < 100);
}

TEST(idle_workers_sleep_and_do_not_poll)
{
    roster list = {0};
    probe subject = {0};
    start_workers(&subject, &list);
    assert_come_to_rest(list.workers, WORKERS);

    gr_run *run = make_run(&subject);
    for (int x = 0; x < 100; x++)
        assert_true(runs_right(run, x, NULL));
    /* Two frames end and are not popped, so the third waits, with times to keep. */
    uint64_t hour = UINT64_C(3600000000000);
    gr_stream_options options = {sizeof options, .deadline_lag = hour, .expiry_lag = hour};
    gr_stream *stream = make_stream(&subject, &options);
    int64_t x = 2;
    for (int i = 0; i < 3; i++)
        assert_int_equal(push_number(stream, &x), GR_OK);
    assert_come_to_rest(list.workers, WORKERS);

    assert_true(pops_right(stream, GR_FOREVER));
    AWAIT(subject.left == 103);
    gr_stream_destroy(stream);
    gr_run_destroy(run);
    probe_stop(&subject);
}

typedef struct blockage {
    _Atomic pid_t in_pop;
    uv_sem_t gate;
    gr_stream *stream;
    bool was_right;
} blockage;

static gr_status block(void *user, gr_call *call)
{
    (void)call;
    blockage *self = user;
    uv_sem_wait(&self->gate);
    return GR_OK;
}

static void pop_one(void *argument)
{
    blockage *self = argument;
    self->in_pop = gettid();
    self->was_right = pops_right(self->stream, GR_FOREVER);
}

TEST(workers_and_callers_sleep_while_they_wait_for_a_frame_or_a_node)
{
    roster list = {0};
    blockage self = {0};
    require(uv_sem_init(&self.gate, 0) == 0);
    probe subject = {block, &self};
    start_workers(&subject, &list);
    self.stream = make_stream(&subject, NULL);
    uv_thread_t other = start_thread(pop_one, &self);
    AWAIT(self.in_pop);
    pid_t caller = self.in_pop;
    assert_come_to_rest(&caller, 1);

    int64_t x = 3;
    assert_int_equal(push_number(self.stream, &x), GR_OK);
    AWAIT(subject.entered == 1);
    assert_come_to_rest(list.workers, WORKERS);
    assert_come_to_rest(&caller, 1);
    uv_sem_post(&self.gate);
    join_thread(other);
    assert_true(self.was_right);
    gr_stream_destroy(self.stream);
    probe_stop(&subject);
    uv_sem_destroy(&self.gate);
}

int main(void)
{
    /* The first counts threads, so it runs before any has been started or is ending. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_workers_there_is_no_thread_and_only_wait_and_pop_do_work),
        cmocka_unit_test(the_hook_meets_each_worker_once_before_the_runtime_is_returned),
        cmocka_unit_test(idle_workers_sleep_and_do_not_poll),
        cmocka_unit_test(workers_and_callers_sleep_while_they_wait_for_a_frame_or_a_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
