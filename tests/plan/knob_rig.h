/* Running a graph under some of HPVM's knobs, on every back end. */
#ifndef TESTS_PLAN_KNOB_RIG_H
#define TESTS_PLAN_KNOB_RIG_H

#include "support/graphs.h"

/* The knob of the op that has that place in HPVM's count, from 0. A list ends at a NULL kind. */
typedef struct setting {
    size_t op;
    const char *kind;
    long number;
} setting;

#define SETTINGS(...) ((const setting[]){__VA_ARGS__, {0}})

/* The caller destroys it. */
gr_configurations *configure(const gr_graph *graph, const setting *settings);

typedef struct expectation {
    const float *output;
    double tolerance;
    const char *kernel; /* part of the name of one in each tuned plan, or NULL */
    bool is_untuned;    /* a tuned plan may have a step that runs a reference */
    bool tries_all;     /* the other back ends, which take long to start */
} expectation;

/* Runs it as the reference, with each instruction set on 1 and 3 threads, whose bits must agree,
 * and perhaps under the hint of each other back end. Then it destroys the graph. */
void check_knobs(gr_graph *graph, const setting *settings, const gr_tensor *inputs, size_t count,
                 expectation expected);

/* The nearest number in half precision, without the library's help. */
float nearest_half(float value);

#endif
