/* What every part of the API shares: statuses, errors and allocators.
 *
 * These rules hold for all calls:
 *  - Nothing aborts, exits or prints.
 *  - A call that fails returns a status other than GR_OK, fills `error` unless that is NULL, and
 *    sets the handle that it would have made to NULL.
 *  - The caller destroys each handle that it is given, except nodes. Strings and arrays are copied,
 *    unless the call says that it borrows them.
 *  - A handle may be NULL, as a failed call leaves it. A call that returns a status then fails, one
 *    that asks something gives 0, false or NULL (-1 for a port's number), and any other does
 *    nothing. A gr_call or a gr_operation must not be NULL, nor a pointer that receives a result.
 *  - A call such as gr_plan_input gives an item by its number, and one such as gr_plan_find_input
 *    looks it up by its name.
 *  - A struct whose first field is `size` may grow in later releases. Zero it and set `size` to its
 *    sizeof. Zero is every field's default, and NULL stands for a struct of defaults.
 *    A size below that of release 1.0 is refused: with GR_INVALID, or with false from a call that
 *    fills a struct and returns a bool.
 *    New fields start at or past the old sizeof, never in the padding at its end. No other struct
 *    ever changes. An enum may gain values, so expect statuses and types that you do not know.
 *  - A destroy function accepts NULL. No other call on that handle may be under way. */
#ifndef GRAPHRUN_COMMON_H
#define GRAPHRUN_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define GR_API extern "C" __attribute__((visibility("default")))
#else
#define GR_API __attribute__((visibility("default")))
#endif

typedef enum gr_status {
    GR_OK = 0,
    GR_INVALID = 1,     /* a wrong argument, graph or file */
    GR_UNSUPPORTED = 2, /* valid, but beyond what graphrun does */
    GR_OVER_LIMIT = 3,  /* past a stated limit */
    GR_NO_MEMORY = 4,
    GR_SYSTEM = 5, /* the operating system refused a file or a thread */
    GR_BUSY = 6,   /* the object is in use */
    GR_FAILED = 7, /* a C function or a device said so */
    GR_CANCELLED = 8,
    GR_EXPIRED = 9,    /* the run was stopped at its expiry */
    GR_DROPPED = 10,   /* the stream let the frame go unstarted */
    GR_TIMED_OUT = 11, /* the call gave up waiting, and changed nothing */
    GR_CLOSED = 12,    /* the stream takes no more frames, or has no more */
    GR_NO_DEVICE = 13, /* the device that was asked for is not there */
} gr_status;

/* A static name such as "over_limit". For what is no status: "unknown". */
GR_API const char *gr_status_name(gr_status status);

/* A failure, and a sentence that names its cause. The caller owns it; there is nothing to free. */
typedef struct gr_error {
    gr_status status;
    char message[1020];
} gr_error;

/* A source of memory for a graph, or for a runtime with its plans, caches, runs and streams. The
 * other handles, and the libraries that graphrun calls, use the C library's. It may be called from
 * any thread, and must outlive all that it allocated. */
typedef struct gr_allocator {
    /* Returns NULL on failure. `bytes` is a nonzero multiple of `alignment`, a power of two. */
    void *(*allocate)(void *user, size_t bytes, size_t alignment);
    void (*release)(void *user, void *memory);
    void *user;
} gr_allocator;

/* Nanoseconds on the monotonic clock. Safe from any thread. */
GR_API uint64_t gr_now(void);

/* As a timeout: never give up. */
#define GR_FOREVER UINT64_MAX

/* The library's version, such as "1.2.3", as a static string. */
GR_API const char *gr_version(void);

#endif
