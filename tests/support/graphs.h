/* Building and running graphs in few words. Any failure fails the test. */
#ifndef TESTS_SUPPORT_GRAPHS_H
#define TESTS_SUPPORT_GRAPHS_H

#include "support/testing.h"

#include "plan/report.h"

/* An op fed by output 0 of each of the siblings that follow, in the order of its ports. */
#define add_op(parent, name, op, ...)                                                              \
    add_op_from((parent), (name), (op), (gr_node *[]){__VA_ARGS__},                                \
                sizeof((gr_node *[]){__VA_ARGS__}) / sizeof(gr_node *))
gr_node *add_op_from(gr_node *parent, const char *name, const char *op, gr_node *const *sources,
                     size_t count);

/* A float32 input of `parent`, as a view that edges can start from. */
gr_node *add_source(gr_node *parent, const char *name, const int64_t *shape, int rank);

/* A float32 constant with elements in [low, high), and a list of int64. */
gr_node *add_random(gr_node *parent, uint64_t *seed, float low, float high, const int64_t *shape,
                    int rank);
gr_node *add_ints(gr_node *parent, const int64_t *values, int count);

/* Binds the node's first output to a new output of its parent. */
void add_result(gr_node *parent, gr_node *node, const char *name);

typedef struct fixture {
    gr_runtime *runtime;
    gr_plan *plan;
    gr_run *run;
    const gri_plan_report *report;
} fixture;

fixture fixture_start(const gr_graph *graph, int threads, const gr_compile_options *options);

/* The same with the registry's back ends; and on a runtime that the fixture leaves to the caller.
 */
fixture fixture_start_with(const gr_registry *registry, const gr_graph *graph, int threads,
                           const gr_compile_options *options);
fixture fixture_on(gr_runtime *runtime, const gr_graph *graph, const gr_compile_options *options);

void fixture_run(const fixture *running, const gr_tensor *inputs, size_t count);
gr_tensor fixture_output(const fixture *running, int output);
void fixture_stop(fixture *running);

/* Runs the graph on `input` with the hint "reference", and tuned on 1 and on 3 threads. The outputs
 * must agree, and the tuned ones bit for bit. `inspect`, if not NULL, is shown each plan. */
void assert_matches_reference(const gr_graph *graph, const gr_tensor *input,
                              void (*inspect)(const gr_plan *plan));

/* The back end that the hint "cpu" selects on this processor. */
const char *default_backend(void);

/* How many steps have a kernel whose name starts so. */
size_t count_kernels(const fixture *running, const char *prefix);

/* Compiles the graph, destroys it, and checks that the compilation failed so. */
#define assert_refused(graph, options, expected, text)                                             \
    check_refusal((graph), (options), (expected), (text), __FILE__, __LINE__)
void check_refusal(gr_graph *graph, const gr_compile_options *options, gr_status expected,
                   const char *text, const char *file, int line);

#endif
