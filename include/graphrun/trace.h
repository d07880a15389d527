/* A trace records when and where each tile ran, for the launches and streams that are given it. Any
 * number may share one. Read, clear or destroy it only while none of them is in flight. */
#ifndef GRAPHRUN_TRACE_H
#define GRAPHRUN_TRACE_H

#include <graphrun/common.h>

typedef struct gr_trace gr_trace;

/* The strings last until the trace is cleared or destroyed. */
typedef struct gr_event {
    size_t size;
    const char *node; /* the one that the step works for; others may be fused into it */
    const char *op;   /* or the function's name */
    const char *backend;
    const char *kernel;
    double flops;    /* of the whole step */
    uint64_t step;   /* the same for all events of one step of one plan, and for no others */
    uint64_t launch; /* counts the trace's launches and frames from 0 */
    int priority;
    uint32_t tile;
    uint32_t slot;     /* which of the runtime's threads, from 0; after those, its devices */
    bool is_on_device; /* the times are those between which a device had the step in hand */
    uint64_t start;    /* times of gr_now */
    uint64_t end;
} gr_event;

/* It has room for `capacity` events, at 48 bytes each, and keeps alive the plans that it has seen.
 */
GR_API gr_status gr_trace_create(size_t capacity, gr_trace **trace, gr_error *error);
GR_API void gr_trace_destroy(gr_trace *trace);

/* Forgets the events, and frees the plans that only this trace keeps alive. */
GR_API void gr_trace_clear(gr_trace *trace);

/* Fills `event`, whose size the caller has set. Returns false past the last, or if the size is
 * wrong. */
GR_API bool gr_trace_event(const gr_trace *trace, size_t index, gr_event *event);

/* How many events came after it was full. */
GR_API uint64_t gr_trace_lost(const gr_trace *trace);

/* Writes a timeline that Perfetto opens, in the Trace Event format. An existing file is replaced
 * whole or not at all. */
GR_API gr_status gr_trace_save(const gr_trace *trace, const char *path, gr_error *error);

#endif
