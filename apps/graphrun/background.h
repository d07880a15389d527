/* The load of `bench --beside`: a model that a thread of its own loops at a low priority. */
#ifndef APP_BACKGROUND_H
#define APP_BACKGROUND_H

#include "model.h"

#include <stdatomic.h>
#include <uv.h>

typedef struct background {
    model *looped;
    gr_launch_options terms;
    double alone_ms; /* a run's time with the threads to itself */
    uv_thread_t thread;
    uint64_t start;
    _Atomic uint64_t end;
    double runs; /* from the start to the end, with the finished part of the last */
    gr_error outcome;
} background;

/* Warms the model up. Its first counted run is in flight on return. `trace` may be NULL. */
gr_status start_background(model *looped, gr_trace *trace, background *load, gr_error *error);

/* Gives the runs per second since the start. Nothing else should be running. */
gr_status stop_background(background *load, double *per_second, gr_error *error);

#endif
