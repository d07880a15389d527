/* Running a plan. A run holds the memory of one execution, and is meant to be launched again and
 * again: that allocates nothing, except for dynamic shapes that are new to it. One thread at
 * a time may use a run, but any may cancel it; for executions side by side, make several runs. */
#ifndef GRAPHRUN_RUN_H
#define GRAPHRUN_RUN_H

#include <graphrun/mailbox.h>
#include <graphrun/plan.h>
#include <graphrun/trace.h>

typedef struct gr_run gr_run;

/* Times are those of gr_now. A launch from inside a C function inherits the priority, the deadline
 * and the expiry that it leaves at 0. */
typedef struct gr_launch_options {
    size_t size;
    int priority;      /* higher runs first, and takes threads from lower between two tiles */
    uint64_t deadline; /* within a priority the earliest runs first; a late run still finishes */
    uint64_t expiry;   /* the run is stopped then, with GR_EXPIRED */

    /* Called once the run has its outcome, on the thread that finished it or else through
     * `mailbox`. The run is then the callback's to use: gr_wait returns at once, and it may launch
     * again. */
    void (*on_done)(void *user, gr_run *run);
    void *user;
    gr_mailbox *mailbox;

    gr_trace *trace; /* borrowed, like the mailbox, for as long as the inputs */

    const char *variant; /* one of the plan's, to pin; by default, the one that should end first */
} gr_launch_options;

/* What has become of the launches of a run, or the frames of a stream. */
typedef struct gr_counters {
    size_t size;
    uint64_t done;
    uint64_t failed;
    uint64_t cancelled;
    uint64_t expired;
    uint64_t dropped;
    uint64_t missed_deadlines; /* ended after their deadlines, with any outcome */
    uint64_t total_latency;    /* of those done, from launch or push to the end, in nanoseconds */
    uint64_t worst_latency;
} gr_counters;

/* The run keeps the plan alive. It has its own state for the nodes and delay edges that carry any,
 * and each launch is the next frame to them. */
GR_API gr_status gr_run_create(gr_plan *plan, gr_run **run, gr_error *error);

/* Waits first, if the run is in flight. From one of its own nodes, or a callback that has no
 * mailbox, that would never end: it then does nothing and returns GR_BUSY. So it does for the run
 * of a stream's result, which is the stream's to destroy. */
GR_API gr_status gr_run_destroy(gr_run *run);

/* Starts the run and returns. `inputs` are in declared order; one that has a default may be zeroed
 * or left off the end, and one that was fixed as a constant is not read. Their data is borrowed
 * until gr_wait returns or on_done is called. GR_BUSY: neither has happened for the last launch.
 * GR_NO_DEVICE: each variant that it might take needs a device that has been withdrawn. */
GR_API gr_status gr_launch(gr_run *run, const gr_tensor *inputs, size_t input_count,
                           const gr_launch_options *options, gr_error *error);

/* Works on the run until it has finished, and returns its outcome. A C function may wait for
 * another run, with any number of threads. */
GR_API gr_status gr_wait(gr_run *run, gr_error *error);

/* The same, but after `timeout` nanoseconds, and the tile that it is then running, it gives up with
 * GR_TIMED_OUT. The run goes on, and must still be waited for. */
GR_API gr_status gr_wait_for(gr_run *run, uint64_t timeout, gr_error *error);

/* Skips the tiles that have not started; the outcome is GR_CANCELLED, unless it had one already. */
GR_API void gr_run_cancel(gr_run *run);

/* Describes an output of a run that has succeeded. The data belongs to the run, is read-only, and
 * lasts until the next launch. If it is not in that memory yet, this waits for a copy, and the
 * first time allocates. GR_DEVICE means the device that made it, or else the first that the run
 * used. GR_NO_DEVICE: there is none with memory of its own, and `tensor` has been set to the
 * host's. */
GR_API gr_status gr_request_tensor(gr_run *run, int output, gr_memory where, gr_tensor *tensor,
                                   gr_error *error);

/* The variant that the latest launch took, or a result's frame, owned by the plan; NULL before the
 * first launch. */
GR_API const char *gr_run_variant(const gr_run *run);

/* Fills `counters`, whose size the caller has set. Returns false while the run is in flight, or if
 * the size is wrong. */
GR_API bool gr_run_counters(const gr_run *run, gr_counters *counters);

#endif
