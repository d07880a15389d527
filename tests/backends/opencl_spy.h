/* Stands between the `opencl` back end and the driver, to watch its calls and to change answers. */
#ifndef TESTS_BACKENDS_OPENCL_SPY_H
#define TESTS_BACKENDS_OPENCL_SPY_H

#include "support/graphs.h"

#include "backends/opencl/library.h"

#include <stdatomic.h>

/* The real device under another name. */
typedef struct disguise {
    const char *name;
    cl_device_type type;
    cl_uint compute_units;
    cl_bool is_integrated;
    const char *language; /* NULL for its own */
} disguise;

typedef struct spy_state {
    /* What to pretend. */
    const char *hidden; /* a library or a function that is not there */
    bool has_no_driver;
    bool is_gpu;
    const disguise
        *disguises; /* the devices that there are, if not NULL; they can only be opened */
    cl_uint disguise_count;
    int failing_call;     /* counts `calls`, from 1. It gives CL_OUT_OF_RESOURCES */
    cl_int marker_status; /* for the callbacks */

    /* What has happened. */
    int loads;
    atomic_int calls;   /* of those that can fail */
    atomic_int objects; /* contexts, programs, kernels, queues, buffers and events not released */
    atomic_int compilations;
    atomic_int binaries_loaded;
    atomic_int waits; /* calls that block until the device is done */
    atomic_int writes;
    atomic_int reads;
    atomic_int kernels_started;
} spy_state;

extern spy_state spy;

/* A test that starts with a spy that knows nothing, and must leave no object behind. */
#define SPIED_ON(test) cmocka_unit_test_setup_teardown(test, reset_spy, count_leftovers)
int reset_spy(void **state);
int count_leftovers(void **state);

void skip_without_opencl(void);

static inline gr_compile_options hinted(const char *hint, bool strict)
{
    return (gr_compile_options){.size = sizeof(gr_compile_options), .hint = hint, .strict = strict};
}

#endif
