/* The back ends that the random graphs are run on, and that nodes are placed on at random. */
#ifndef TESTS_SUPPORT_BACKENDS_H
#define TESTS_SUPPORT_BACKENDS_H

#include "support/test_device.h"
#include "support/testing.h"

typedef struct tested_backend {
    const char *name;
    const char *hint;       /* under which any graph compiles strictly */
    const char *const *ops; /* that it must run in float32, up to a NULL. NULL is for `cpu` */
} tested_backend;

/* Those that can be used on this machine; NULL past the last. */
const tested_backend *tested_backend_at(size_t index);

/* Whether the op, which may be NULL, is in the back end's list. */
bool must_run(const tested_backend *backend, const char *op);

/* No such op may have been left to another back end. */
void assert_runs_its_ops(const tested_backend *backend, const gr_plan *plan);

/* It must have been closed, with everything given back, and never misused. */
void assert_holds_nothing(test_device *device);

#endif
