/* What the fuzz targets do with whatever a reader has accepted. */
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include <graphrun/graphrun.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Loads, compiles and runs a graph file, under small limits. `first`, if not NULL, is its first
 * input; the others are made up. */
void exercise_graph(const void *data, size_t size, const gr_tensor *first);

/* Whether the loader would take the bytes for JSON. */
bool starts_like_json(const uint8_t *data, size_t size);

#endif
