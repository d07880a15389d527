/* A stream of numbered frames, whose node can be made to hold or fail any of them. */
#ifndef TESTS_STREAMS_RIG_H
#define TESTS_STREAMS_RIG_H

#include "support/functions.h"
#include "support/ledger.h"

enum {
    RIG_FRAMES = 2048,
    MOMENT = 2000000, /* a timeout that is meant to run out */
};

/* A timeout that runs out only if what is awaited never comes. */
#define PATIENCE UINT64_C(20000000000)

/* A frame's input is its number, and its tag points to that. */
typedef struct rig {
    int64_t numbers[RIG_FRAMES];
    atomic_bool is_held[RIG_FRAMES]; /* the node waits until this is cleared, or it is stopped */
    bool fails[RIG_FRAMES];
    atomic_uint entered; /* calls of the node */
    atomic_uint left;

    ledger books;
    gr_runtime *runtime;
    gr_graph *graph;
    gr_node *square; /* the node: its output is the square of its input */
    gr_plan *plan;
    gr_stream *stream;
} rig;

#define OPTIONS(...) (&(gr_stream_options){.size = sizeof(gr_stream_options), __VA_ARGS__})

/* A rig whose graph has the node's result as its output 0, and can be added to. */
rig *rig_create(void);
void rig_open(rig *self, int workers, const gr_stream_options *options);

/* Both of those. */
rig *rig_start(int workers, const gr_stream_options *options);

/* Also checks that all memory has been returned. */
void rig_stop(rig *self);

/* These make no assertions, and so suit any thread. */
gr_status try_push(rig *self, int number, uint64_t deadline, uint64_t timeout);
int number_of(const gr_result *result);
int64_t output_of(const gr_result *result, int output); /* -1 if there is none */

/* Pushes the frames from `first` up to `end`, for which there must be room. */
void push_range(rig *self, int first, int end);

/* The next result must be of that frame, with that status. */
gr_result pop_held(rig *self, int number, gr_status status);

/* The same for each of the frames, which are then released. */
void pop_range(rig *self, int first, int end, gr_status status);

gr_counters counters_of(const rig *self);

/* Returns once the clock has passed `time`. */
void sleep_past(uint64_t time);

#endif
