/* What the fuzz targets do with whatever a reader has accepted. */
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include <graphrun/graphrun.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Loads, compiles and runs a graph file, under small limits. `first`, if not NULL, is its first
 * input; the others are made up. */
void exercise_graph(const void *data, size_t size, const gr_tensor *first);

/* The same for an ONNX model that is read as from a file, with its large weights apart. Gives false
 * if the skimmer declines it. */
bool exercise_skimming(const void *data, size_t size);

/* Compiles a small convolutional network, and runs each variant. It sets the options' inputs. */
void exercise_network(gr_runtime *runtime, gr_compile_options options);

/* Whether the loader would take the bytes for JSON. */
bool starts_like_json(const uint8_t *data, size_t size);

#endif
