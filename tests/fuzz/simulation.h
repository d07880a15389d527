/* What the targets for schedbench's readers share. */
#ifndef TESTS_FUZZ_SIMULATION_H
#define TESTS_FUZZ_SIMULATION_H

#include "exercise.h"

/* A file that holds these bytes until the next call with the same `which`, 0 or 1. */
const char *file_of(int which, const void *data, size_t bytes);

/* Reads the two files, and simulates the graph under a policy that `choice` picks. A schedule that
 * is not feasible aborts. Without a machine, the graph's own processors serve, or else three. */
void simulate_files(const char *graph, const char *machine_file, size_t choice);

#endif
