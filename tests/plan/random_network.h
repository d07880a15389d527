/* Seeded random branching networks of odd sizes. */
#ifndef TESTS_PLAN_RANDOM_NETWORK_H
#define TESTS_PLAN_RANDOM_NETWORK_H

#include "support/testing.h"

/* Fills a new graph, and gives its input, which the caller destroys. */
gr_tensor *draw_network(gr_graph *graph, uint64_t round);

#endif
