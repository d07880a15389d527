/* The back ends that the suite tries, and how its tests run a graph on one. */
#ifndef TESTS_CONFORMANCE_SUBJECT_H
#define TESTS_CONFORMANCE_SUBJECT_H

#include "support/graphs.h"
#include "support/test_device.h"

typedef struct subject {
    const char *name;
    char hint[80]; /* under which any graph compiles strictly */
    bool has_own_memory;
    bool is_foreign;        /* it comes from a plug-in */
    test_device *simulated; /* or NULL */
} subject;

/* The built-in back ends that this machine can use, the test device in each of its modes, and the
 * back ends of the plug-ins. */
gr_status gather_subjects(char *const *plugins, int count, gr_error *error);
void dismiss_subjects(void);

/* NULL past the last, or if there is none of that name. */
const subject *subject_at(size_t index);
const subject *subject_named(const char *name);

/* The one being tried. */
extern const subject *candidate;

/* A runtime that has them all. `allocator` may be NULL. */
gr_status create_runtime(int threads, const gr_allocator *allocator, gr_runtime **runtime,
                         gr_error *error);

/* Compiles strictly, on a runtime of the fixture's own. */
fixture start_with_hint(const gr_graph *graph, int threads, const char *hint);

/* The steps that compute on a back end: not its copies. */
size_t count_steps_on(const gri_plan_report *report, const char *backend);

void assert_same_tensor(gr_tensor actual, gr_tensor expected, double tolerance);
void assert_same_outputs(const fixture *actual, const fixture *expected, double tolerance);

/* After each test: no test device may hold anything, or have been misused. */
int check_devices(void **state);

/* The parts of the suite. Each gives its number of failures. */
int try_ops(void);
int try_graphs(void);
int try_runs(void);
int try_placements(void); /* of all the subjects together */

#define CHECKED(test) cmocka_unit_test_teardown(test, check_devices)

#endif
