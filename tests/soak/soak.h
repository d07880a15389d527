/* What the parts of the soak share. Whatever goes wrong ends the program with status 1. */
#ifndef TESTS_SOAK_SOAK_H
#define TESTS_SOAK_SOAK_H

#include "support/test_device.h"

#include <graphrun/graphrun.h>

_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
void insist(gr_status status, const gr_error *error);

/* ---- The graphs. Each has one input, and every element of a frame has the same whole value. */

enum {
    CHANNELS = 16,
    SIDE = 12,
    ELEMENTS = CHANNELS * SIDE * SIDE,
    VALUES = 16,
    POISON = 13, /* the C functions fail on this value */
};

typedef enum network {
    CONVOLUTION,
    GATED_CONVOLUTION, /* behind a C function with state */
    MAPPED_SQUARES,    /* a C function with a dynamic output, a map, and a sum */
} network;

gr_graph *build_network(network kind, const char *hint, const gr_allocator *allocator);

bool is_right(network kind, int value, const gr_tensor *output);

/* ---- Lanes: a stream each, with the thread that pushes to it and pops from it. */

enum {
    FRAMES_IN_ROUND = 200
};

typedef struct lane_settings {
    const char *name;
    network kind;
    const char *hint; /* with one, it may meet the device's failures */
    gr_stream_options options;
    bool cancels;
    bool is_rebuilt; /* in each round, and then destroyed with frames in flight */
} lane_settings;

typedef struct tally {
    uint64_t pushed;
    uint64_t popped;
    uint64_t abandoned;
    uint64_t done;
    uint64_t node_failures;
    uint64_t device_failures;
    uint64_t cancelled;
    uint64_t expired;
    uint64_t dropped;
    uint64_t switches; /* of variant, from one frame to the next */
    uint64_t plans;
} tally;

typedef struct world {
    gr_allocator allocator;
    gr_runtime *runtime;
    test_device *device;
    gr_configurations *configurations;
    float frames[VALUES][ELEMENTS];
} world;

typedef struct lane {
    lane_settings settings;
    const world *shared;
    gr_stream *stream;
    unsigned seed;
    uint64_t cancelled_before;     /* the frames below this number may have been cancelled */
    uint64_t turn;                 /* the earliest frame that is still out */
    bool is_back[FRAMES_IN_ROUND]; /* ahead of its turn, by its number in the round */
    const char *variant;
    tally counts;
} lane;

/* A thread's body, given its lane. It leaves no frame in the stream. */
void run_round(void *argument);

/* Also checks the stream's counters against the lane's own. */
void close_lane(lane *self);

#endif
