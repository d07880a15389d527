/* A stream's state. Frames are numbered as they are pushed, and move through a ring:
 *
 *     popped <= next_to_start <= pushed
 *
 * Those from next_to_start on are waiting. Those before it are running or have ended. */
#ifndef GRI_RUN_STREAM_H
#define GRI_RUN_STREAM_H

#include <graphrun/stream.h>

#include "run/controller.h"
#include "run/run.h"

#include <uv.h>

typedef struct gri_frame {
    void *tag;
    uint64_t push_time;
    uint64_t start_time; /* if it is steered */
    uint64_t end_time;
    gri_terms terms;
    int variant;     /* that it is pinned to, or GRI_ANY_VARIANT */
    bool is_steered; /* by the controller */
    int rung;
    gr_run *run;         /* once it has started */
    const char *refusal; /* why it could not, if its status does not say it all */
    gr_status status;
    bool has_ended;
    bool missed_deadline;
} gri_frame;

/* One of the stream's runs, and what it is doing. */
typedef struct gri_berth {
    gr_stream *stream;
    gr_run *run;
    gri_frame *frame;
    bool is_lent; /* to a result that has been popped */
} gri_berth;

struct gr_stream {
    gri_arena arena;
    gr_plan *plan;
    gr_stream_options options; /* with the defaults filled in, and an entry for every input */
    gri_session *session;
    gri_berth *berths;
    gri_letter letter;

    uv_mutex_t lock; /* taken before the scheduler's, and never held during a callback */
    uv_cond_t
        changed; /* a frame has been pushed, started, dropped or popped, or the stream closed */
    gri_berth **free_berths;
    size_t free_count;
    gri_frame *frames;
    size_t frame_capacity;
    gr_tensor *waiting_inputs; /* a ring of `depth` lists */
    uint64_t popped;
    uint64_t next_to_start;
    uint64_t pushed;
    bool has_news; /* a frame has ended or the stream closed, and on_result has not been told */
    bool is_closed;
    bool is_muted; /* it is being destroyed, and calls nobody back */
    gr_counters counters;
    gri_controller controller; /* zeroed, unless there is a max_loss */
    uint64_t swept; /* with dropped_first: the dropped frames before this one have been popped */
};

/* Calls on_result, or has the mailbox do so. The lock must not be held. */
void gri_announce_results(gr_stream *stream);

/* The driver of a stream's runs; their context is the berth. */
void gri_finish_frame(gr_run *run);

#endif
