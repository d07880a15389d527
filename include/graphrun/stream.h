/* Streams: frames through one plan, several at a time, with results in the order of the pushes.
 * Every frame that a push accepts comes back from exactly one pop. Any threads may use a stream at
 * once. A timeout is in nanoseconds: 0 does not block, and GR_FOREVER does not give up. */
#ifndef GRAPHRUN_STREAM_H
#define GRAPHRUN_STREAM_H

#include <graphrun/run.h>

typedef struct gr_stream gr_stream;

enum {
    GR_MAX_FRAMES = 1 << 16, /* the limit on `in_flight`, and on `depth` */
};

typedef struct gr_stream_options {
    size_t size;
    /* Frames that have started and not been released; each needs a run's memory. By default 2.
     * If `cpu_gpu` has found devices, it is 6 for each and for the host, which keeps all of them
     * busy; or 2 for each in a stream that drops frames, and so wants fresh ones. */
    int in_flight;
    /* Frames that may wait to start. By default 2. With that many, a push waits for room. */
    int depth;
    /* In place of waiting, a push drops the oldest frame that has not started. It waits only once
     * 1,024 dropped frames have not been popped. */
    bool drop_oldest;
    /* A frame whose deadline has passed when its turn comes is dropped. */
    bool drop_late;
    /* A dropped frame comes back ahead of earlier ones, so that its inputs are soon free again. */
    bool dropped_first;

    int priority;          /* as for a launch; 0 inherits at each push */
    uint64_t deadline_lag; /* from a push to its deadline, unless the frame has its own */
    uint64_t expiry_lag;   /* from a push to when the frame is stopped with GR_EXPIRED */

    /* Inputs that are the same in every frame, in declared order, with the others zeroed. They are
     * borrowed until the stream is destroyed, and a frame must not bring them. */
    const gr_tensor *inputs;
    size_t input_count;

    /* Called when there may be results to pop: on a thread that has finished, dropped or cancelled
     * a frame, perhaps on several at once, or else through `mailbox`. Pop with a timeout of 0
     * until none is left, since one call may stand for several; it must not wait for the stream.
     * Without a mailbox it can run inside the caller's own gr_push, gr_pop, gr_release_result,
     * gr_stream_close or gr_stream_cancel, so make those without any lock that it takes. */
    void (*on_result)(void *user, gr_stream *stream);
    void *user;
    gr_mailbox *mailbox;

    gr_trace *trace; /* borrowed, like the mailbox, until the stream is destroyed */

    /* Above 0, frames that have deadlines may take a faster configuration of the plan's, so as to
     * meet them: one whose stated loss is at most this many points. gr_run_variant tells which. */
    double max_loss;
} gr_stream_options;

typedef struct gr_frame {
    size_t size;
    /* As for gr_launch: the array is copied. The data is borrowed until the frame is popped. */
    const gr_tensor *inputs;
    size_t input_count;
    void *tag;           /* comes back in its result */
    uint64_t deadline;   /* a time of gr_now */
    const char *variant; /* as for gr_launch */
} gr_frame;

/* A frame's status is GR_OK, GR_CANCELLED, GR_EXPIRED, or a node's failure. One that never started
 * has GR_DROPPED, GR_CANCELLED or GR_EXPIRED; GR_NO_DEVICE, as for gr_launch; or GR_OVER_LIMIT or
 * GR_NO_MEMORY, if an input had to be copied and there was no room. */
typedef struct gr_result {
    size_t size;
    void *tag;
    gr_status status;
    const char *message; /* the cause, or ""; it lasts until the result is released */
    gr_run *run;         /* only to ask for its tensors and its variant; NULL if it never started */
    uint64_t latency;    /* from the push to the frame's end, in nanoseconds */
    /* It ended after its deadline, with any status. A frame that was dropped, was cancelled or
     * failed before then has not missed it, so to count those done in time, test `status` too. */
    bool missed_deadline;
} gr_result;

/* The stream keeps the plan alive, and has its own state for the nodes and delay edges with any. */
GR_API gr_status gr_stream_create(gr_plan *plan, const gr_stream_options *options,
                                  gr_stream **stream, gr_error *error);

/* Cancels the frames that have not been popped, and waits for them. Results that have not been
 * released die with it: their runs, tensors and messages. No other call on the stream may be in
 * progress. GR_BUSY, as for gr_run_destroy. */
GR_API gr_status gr_stream_destroy(gr_stream *stream);

/* A frame that is refused does not come back: GR_TIMED_OUT, GR_CLOSED, or GR_INVALID for its
 * inputs or its variant. A C function that waits here for room works on the stream's frames
 * meanwhile. */
GR_API gr_status gr_push(gr_stream *stream, const gr_frame *frame, uint64_t timeout,
                         gr_error *error);

/* Works on the oldest frame until it has ended, and fills `result`, whose size the caller has set.
 * GR_OK says only that there is a result. GR_CLOSED: the stream is closed and has been drained.
 * With a timeout of 0 it does no work, so a runtime without workers needs a longer one. */
GR_API gr_status gr_pop(gr_stream *stream, gr_result *result, uint64_t timeout, gr_error *error);

/* Frees the result's run for another frame, and sets it to NULL. Release every result, in any
 * order: once `in_flight` are held, no frame can start. */
GR_API void gr_release_result(gr_stream *stream, gr_result *result);

/* Refuses further pushes, those that are waiting too. The frames in the stream go on.
 * on_result is called, so that a host that pops only there comes to see GR_CLOSED. */
GR_API void gr_stream_close(gr_stream *stream);

/* Cancels the frames that have been pushed and have not ended. The stream stays open. */
GR_API void gr_stream_cancel(gr_stream *stream);

/* Fills `counters`, whose size the caller has set, at any time. Returns false only if the stream is
 * NULL or the size is wrong. */
GR_API bool gr_stream_counters(const gr_stream *stream, gr_counters *counters);

#endif
