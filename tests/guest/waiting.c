/* Who may launch and wait: many of the host's threads at once, and nodes. */
#include "guest/probe.h"

#include <sched.h>

enum {
    CLIENTS = 8,
    LAUNCHES = 100,
};

typedef struct client {
    gr_plan *plan;
    int64_t first;
    int right;
} client;

static void launch_many(void *argument)
{
    client *self = argument;
    for (int64_t x = self->first; x < self->first + LAUNCHES; x += 2) {
        gr_run *run;
        if (gr_run_create(self->plan, &run, NULL) == GR_OK)
            self->right += runs_right(run, x, NULL) + runs_right(run, x + 1, NULL);
        gr_run_destroy(run);
    }
}

static void serve_clients(gr_plan *plan)
{
    client clients[CLIENTS];
    uv_thread_t threads[CLIENTS];
    for (int64_t i = 0; i < CLIENTS; i++) {
        clients[i] = (client){plan, i * LAUNCHES};
        threads[i] = start_thread(launch_many, &clients[i]);
    }
    for (int i = 0; i < CLIENTS; i++)
        join_thread(threads[i]);
    for (int i = 0; i < CLIENTS; i++)
        assert_int_equal(clients[i].right, LAUNCHES);
}

typedef struct crowd {
    int limit;
    atomic_int inside;
} crowd;

static gr_status count_heads(void *user, gr_call *call)
{
    crowd *room = user;
    int inside = ++room->inside;
    sched_yield();
    room->inside--;
    return inside <= room->limit ? GR_OK : gr_call_fail(call, "%d threads compute", inside);
}

TEST(many_threads_launch_one_plan_and_only_so_many_compute)
{
    for (int threads = 0; threads <= 3; threads++) {
        crowd room = {threads > 0 ? threads : 1};
        probe subject = {count_heads, &room};
        probe_start(&subject, threads, NULL);
        serve_clients(subject.plan);
        assert_int_equal(subject.entered, CLIENTS * LAUNCHES);
        probe_stop(&subject);
    }
}

/* ---- Nodes that launch and wait. */

typedef struct nesting {
    probe inner;
    gr_launch_options options;
} nesting;

static gr_status run_inner(void *user, gr_call *call)
{
    nesting *nest = user;
    const int64_t *x = gr_call_input(call, 0)->data;
    gr_run *run;
    bool is_right = gr_run_create(nest->inner.plan, &run, NULL) == GR_OK &&
                    runs_right(run, *x + 1, nest->options.size ? &nest->options : NULL);
    gr_run_destroy(run);
    return is_right ? GR_OK : gr_call_fail(call, "the inner run went wrong");
}

TEST(a_node_launches_and_waits_with_any_number_of_workers)
{
    for (int threads = 0; threads <= 2; threads++) {
        nesting bottom = {0};
        nesting middle = {{run_inner, &bottom}};
        probe top = {run_inner, &middle};
        probe_start(&top, threads, NULL);
        probe_compile(&middle.inner, top.runtime);
        probe_compile(&bottom.inner, top.runtime);
        serve_clients(top.plan);
        assert_int_equal(bottom.inner.entered, CLIENTS * LAUNCHES);
        probe_stop(&bottom.inner);
        probe_stop(&middle.inner);
        probe_stop(&top);
    }
}

TEST(the_only_worker_waits_in_a_node_with_no_help_from_the_host)
{
    nesting nest = {0};
    probe outer = {run_inner, &nest};
    probe_start(&outer, 1, NULL);
    probe_compile(&nest.inner, outer.runtime);
    gr_run *run = make_run(&outer);
    int64_t x = 9;
    assert_int_equal(launch_number(run, &x, NULL), GR_OK);
    AWAIT(outer.left == 1);
    require(gr_wait(run, NULL) == GR_OK && nest.inner.left == 1);
    gr_run_destroy(run);
    probe_stop(&nest.inner);
    probe_stop(&outer);
}

static gr_status stream_inner(void *user, gr_call *call)
{
    const probe *inner = user;
    int64_t numbers[] = {1, 2, 3};
    gr_stream *stream;
    bool is_right = gr_stream_create(inner->plan, NULL, &stream, NULL) == GR_OK;
    for (int i = 0; i < 3; i++)
        is_right = is_right && push_number(stream, &numbers[i]) == GR_OK;
    for (int i = 0; i < 3; i++)
        is_right = is_right && pops_right(stream, GR_FOREVER);
    gr_stream_destroy(stream);
    return is_right ? GR_OK : gr_call_fail(call, "the inner stream went wrong");
}

TEST(a_node_pushes_and_pops_with_any_number_of_workers)
{
    for (int threads = 0; threads <= 2; threads++) {
        probe inner = {0};
        probe outer = {stream_inner, &inner};
        probe_start(&outer, threads, NULL);
        probe_compile(&inner, outer.runtime);
        serve_clients(outer.plan);
        assert_int_equal(inner.entered, 3 * CLIENTS * LAUNCHES);
        probe_stop(&inner);
        probe_stop(&outer);
    }
}

/* Each tile of the inner run, which alone is traced, must have the `expected` priority. */
static void check_inner_priority(int threads, int outer_priority, int inner_priority, int expected)
{
    gr_trace *trace;
    gr_error error;
    assert_ok(gr_trace_create(100, &trace, &error), error);
    nesting nest = {.options = {sizeof nest.options, inner_priority, .trace = trace}};
    probe outer = {run_inner, &nest};
    probe_start(&outer, threads, NULL);
    probe_compile(&nest.inner, outer.runtime);
    gr_run *run = make_run(&outer);
    assert_true(runs_right(run, 2, &(gr_launch_options){sizeof nest.options, outer_priority}));

    size_t count = 0;
    for (gr_event event = {sizeof event}; gr_trace_event(trace, count, &event); count++)
        assert_int_equal(event.priority, expected);
    assert_int_equal(count, 1 + ANSWERS);
    gr_trace_destroy(trace);
    gr_run_destroy(run);
    probe_stop(&nest.inner);
    probe_stop(&outer);
}

TEST(a_launch_from_a_node_inherits_its_priority_unless_it_has_one)
{
    for (int threads = 0; threads <= 2; threads++) {
        check_inner_priority(threads, 7, 0, 7);
        check_inner_priority(threads, -3, 0, -3);
        check_inner_priority(threads, 7, 2, 2);
    }
}

static gr_status wait_for_itself(void *user, gr_call *call)
{
    gr_run **run = user;
    return gr_wait(*run, NULL) == GR_BUSY ? GR_OK : gr_call_fail(call, "it was not refused");
}

TEST(a_node_cannot_wait_for_its_own_run)
{
    gr_run *run;
    probe subject = {wait_for_itself, &run};
    probe_start(&subject, 1, NULL);
    run = make_run(&subject);
    assert_true(runs_right(run, 1, NULL));
    gr_run_destroy(run);
    probe_stop(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_threads_launch_one_plan_and_only_so_many_compute),
        cmocka_unit_test(a_node_launches_and_waits_with_any_number_of_workers),
        cmocka_unit_test(the_only_worker_waits_in_a_node_with_no_help_from_the_host),
        cmocka_unit_test(a_node_pushes_and_pops_with_any_number_of_workers),
        cmocka_unit_test(a_launch_from_a_node_inherits_its_priority_unless_it_has_one),
        cmocka_unit_test(a_node_cannot_wait_for_its_own_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
