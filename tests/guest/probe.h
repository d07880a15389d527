/* A small plan that a test can watch and hold up. Its input is one int64, x. The node "probe" is
 * called once in each run; after it, each instance i of the node "answer" gives x * x + i.
 *
 * Only a test's own thread may assert, so callbacks and nodes record what they see. */
#ifndef TESTS_GUEST_PROBE_H
#define TESTS_GUEST_PROBE_H

#include "support/testing.h"

#include <stdatomic.h>
#include <uv.h>

enum {
    ANSWERS = 16
};

typedef struct probe {
    gr_status (*hook)(void *user, gr_call *call); /* what the node does, if anything */
    void *user;
    atomic_bool is_held; /* the node does not return until this is cleared, or its run is stopped */
    atomic_int entered;
    atomic_int left;
    gr_runtime *runtime; /* if the probe has made it */
    gr_plan *plan;
} probe;

void probe_start(probe *self, int threads, const gr_runtime_options *options);
void probe_compile(probe *self, gr_runtime *runtime);
void probe_stop(probe *self);

gr_run *make_run(const probe *self);
gr_stream *make_stream(const probe *self, const gr_stream_options *options);

/* ---- These assert nothing. `x` is borrowed, and is a frame's tag. */

gr_status launch_number(gr_run *run, const int64_t *x, const gr_launch_options *options);
gr_status push_number(gr_stream *stream, int64_t *x);
bool has_answer(gr_run *run, int64_t x);

/* Launches, waits, and checks the answer. */
bool runs_right(gr_run *run, int64_t x, const gr_launch_options *options);

/* Pops and releases a result, which must have the answer for its tag. */
bool pops_right(gr_stream *stream, uint64_t timeout);

/* ---- Other threads. */

/* Polls until the condition holds. The limit, a minute at least, is only there to end a hang. */
#define AWAIT(condition)                                                                           \
    for (int polls = 0; !(condition); polls++)                                                     \
    polls < 60000 ? uv_sleep(1) : stop_test(__FILE__, __LINE__, "never: %s", #condition)

/* Gives other threads the time to do what they must not. A slow machine makes no test fail. */
void give_a_chance(void);

uv_thread_t start_thread(void (*body)(void *), void *argument);
void join_thread(uv_thread_t thread);

#endif
