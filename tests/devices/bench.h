/* A test device called "test", a registry that has it, and a graph to fill. */
#ifndef TESTS_DEVICES_BENCH_H
#define TESTS_DEVICES_BENCH_H

#include "support/backends.h"
#include "support/functions.h"

extern test_device *device;
extern gr_registry *registry;
extern gr_graph *graph;
extern gr_node *root;
extern gr_error error;

void set_up(test_device_settings settings);

/* The device must then hold nothing. */
void tear_down(void);

/* Compiles `graph` with that hint. */
fixture start(int threads, const char *hint);

/* Adds the input x, of [4], and gives the node "first", which is Neg(x). */
gr_node *add_first(void);

/* For that input: 1, -2, 3, -4. */
extern const gr_tensor *const four;

void assert_output(const fixture *running, int output, const float expected[4]);

#define FLOATS(...) ((const float[]){__VA_ARGS__})

#endif
